// The "sections" report.
#include "query/distribution.h"
#include "reports/report.h"

static const weft_field section_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("first_frame", COUNT),
    WEFT_FIELD("last_frame", COUNT),
    WEFT_FIELD("duration_ns", DURATION),
    WEFT_FIELD("median_ns", DURATION),
    WEFT_FIELD("p99_ns", DURATION),
    WEFT_FIELD("max_ns", DURATION),
    WEFT_FIELD("hitches", COUNT),
    {0},
};

typedef struct section_walk {
    weft_memory *memory;
    int64_t duration_ns;
    weft_distribution lengths; // of the regular frames
} section_walk;

static bool measure_section(void *context, weft_frames frames) {
    section_walk *walk = context;
    for (size_t i = 0; i < frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[frames.first + i];
        const int64_t ns = frame->end - frame->begin;
        walk->duration_ns += frame->open ? 0 : ns;
        if (weft_frame_is_regular(frame) &&
            !weft_distribution_add(&walk->lengths, walk->memory, ns)) {
            return weft_report_lacks_memory();
        }
    }
    return true;
}

static bool add_section_row(const weft_report_run *run, const weft_part *part,
                            const weft_hitch_array *hitches) {
    uint64_t hitch_count = 0;
    for (size_t i = 0; i < hitches->count; i++) {
        hitch_count += weft_range_has(part->range, hitches->items[i].frame);
    }
    section_walk walk = {.memory = run->memory};
    bool added = weft_recording_walk_outline(run->recording, part->range, measure_section, &walk);
    if (added) {
        const bool timed = walk.lengths.count > 0;
        const weft_spread spread = weft_distribution_spread(&walk.lengths);
        added = WEFT_ADD_ROW(
            run->rows, weft_text_cell(part->section.name), weft_count_cell(part->range.first_frame),
            weft_count_cell(weft_last_frame_of(run->recording, part->range)),
            weft_integer_cell(walk.duration_ns),
            weft_cell_if(timed, weft_integer_cell(spread.p50_ns)),
            weft_cell_if(timed, weft_integer_cell(spread.p99_ns)),
            weft_cell_if(timed, weft_integer_cell(spread.max_ns)), weft_count_cell(hitch_count));
    }
    weft_distribution_release(&walk.lengths, run->memory);
    return added;
}

static bool report_sections(const weft_report_run *run) {
    weft_hitch_array hitches = {0};
    bool added = weft_recording_hitches(run->recording, run->range, run->memory, &hitches);
    weft_part part = {0};
    while (added && weft_recording_next_part(run->recording, run->range, run->section, &part)) {
        added = add_section_row(run, &part, &hitches);
    }
    weft_array_release(run->memory, &hitches);
    return added;
}

const weft_report weft_report_sections = {
    .name = "sections",
    .help =
        "Each section's frames, their times without start-up and excused ones, and its hitches.",
    .fields = section_fields,
    .run = report_sections,
    .scope = WEFT_ACROSS_SECTIONS,
};
