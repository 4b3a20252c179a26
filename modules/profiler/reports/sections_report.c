// The "sections" report.
#include "query/pace.h"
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
    weft_pace_meter meter;
} section_walk;

static bool measure_section(void *context, weft_frames frames) {
    section_walk *walk = context;
    return weft_pace_meter_add(&walk->meter, walk->memory, frames) || weft_report_lacks_memory();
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
        const weft_pace pace = weft_pace_meter_read(&walk.meter);
        added = WEFT_ADD_ROW(
            run->rows, weft_text_cell(part->section.name), weft_count_cell(part->range.first_frame),
            weft_count_cell(weft_last_frame_of(run->recording, part->range)),
            weft_integer_cell(pace.duration_ns),
            weft_cell_if(pace.count, weft_integer_cell(pace.median_ns)),
            weft_cell_if(pace.count, weft_integer_cell(pace.p99_ns)),
            weft_cell_if(pace.count, weft_integer_cell(pace.max_ns)), weft_count_cell(hitch_count));
    }
    weft_pace_meter_release(&walk.meter, run->memory);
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
    .help = "Each section's frames, how long they took, and how many hitches it has.",
    .fields = section_fields,
    .run = report_sections,
    .scope = WEFT_ACROSS_SECTIONS,
};
