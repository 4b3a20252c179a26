// The "hitches" report, which is also what prof.hitch.list and `weft explain --json` give.
#include "reports/explanation_rows.h"
#include "reports/report.h"

#include <stdio.h>

static const weft_field hitch_fields[] = {
    WEFT_FIELD("frame", COUNT),
    WEFT_FIELD("begin_ns", DURATION, .heading = "at"),
    WEFT_FIELD("duration_ns", DURATION, .heading = "took"),
    WEFT_FIELD("median_ns", DURATION, .heading = "running median"),
    WEFT_FIELD("excess_ns", DURATION, .heading = ""),
    WEFT_FIELD("reason", TEXT, .heading = ""),
    WEFT_FIELD("slow_frames", COUNT, .heading = "slow frames"),
    WEFT_FIELD("text", TEXT, .heading = "why"),
    WEFT_FIELD("section", TEXT),
    WEFT_FIELD("section_first_frame", COUNT, .heading = ""),
    {0},
};

static void add_hitch_row(weft_rows *rows, const weft_hitch *hitch, weft_section_info section) {
    char at[40];
    snprintf(at, sizeof at, "%s s", weft_format_fixed((double)hitch->begin_ns / 1e9, 1).text);
    WEFT_ADD_ROW(
        rows, weft_count_cell(hitch->frame),
        weft_cell_shown_as(weft_integer_cell(hitch->begin_ns), at),
        weft_integer_cell(hitch->duration_ns),
        weft_cell_shown_as(weft_integer_cell(hitch->median_ns), hitch->median_ns ? NULL : "-"),
        weft_integer_cell(hitch->excess_ns), weft_text_cell(weft_hitch_reason_name(hitch->reason)),
        weft_count_cell(hitch->slow_frames), weft_text_cell(hitch->text),
        weft_text_cell(section.name), weft_count_cell(section.first_frame));
}

// It does not go by the history's frames, since a hitch outlasts them.
bool weft_hitches_asked_for(const weft_recording *recording, weft_range range, const char *section,
                            weft_memory *memory, weft_hitch_array *out) {
    if (!weft_recording_hitches(recording, range, memory, out)) {
        return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++) {
        const char *name =
            weft_sections_at(&recording->history->sections, out->items[i].frame).name;
        if (!section || strcmp(section, name) == 0) {
            out->items[kept++] = out->items[i];
        }
    }
    out->count = kept;
    return true;
}

static bool report_hitches(const weft_report_run *run) {
    weft_sections *sections = &run->recording->history->sections;
    weft_hitch_array list = {0};
    const bool listed =
        weft_hitches_asked_for(run->recording, run->range, run->section, run->memory, &list);
    for (size_t i = 0; listed && i < list.count; i++) {
        add_hitch_row(run->rows, &list.items[i], weft_sections_at(sections, list.items[i].frame));
    }
    weft_array_release(run->memory, &list);
    return listed;
}

const weft_report weft_report_hitches = {
    .name = "hitches",
    .help = "The hitches that have been kept, oldest first.",
    .fields = hitch_fields,
    .run = report_hitches,
    .scope = WEFT_ACROSS_SECTIONS,
};
