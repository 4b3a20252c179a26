// The "zones" report.
#include "query/tally.h"
#include "reports/report.h"

static const weft_field zones_fields[] = {
    WEFT_FIELD("channel", TEXT),
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("count", COUNT),
    WEFT_FIELD("total_ns", DURATION),
    WEFT_FIELD("self_ns", DURATION),
    WEFT_FIELD("suspended_ns", DURATION),
    WEFT_FIELD("average_ns", DURATION),
    WEFT_FIELD("frame_min_ns", DURATION),
    WEFT_FIELD("frame_max_ns", DURATION),
    WEFT_FIELD("call_ns", DURATION),
    WEFT_FIELD("self_average_ns", DURATION),
    {0},
};

static bool tally_zones(void *tally, weft_frames frames) {
    weft_tally_add_frames(tally, frames);
    return true;
}

static bool add_zone_rows(const weft_report_run *run, weft_tally *tally) {
    if (!weft_recording_walk(run->recording, run->range, tally_zones, tally)) {
        return false;
    }
    if (tally->incomplete || !weft_tally_sort(tally)) {
        return weft_report_lacks_memory();
    }
    for (size_t i = 0; i < tally->rows.count; i++) {
        const weft_stats zone = weft_tally_stats(tally, &tally->rows.items[i]);
        WEFT_ADD_ROW(run->rows, weft_text_cell(zone.channel), weft_text_cell(zone.name),
                     weft_count_cell(zone.calls), weft_integer_cell(zone.time.total_ns),
                     weft_integer_cell(zone.self.total_ns), weft_integer_cell(zone.suspended_ns),
                     weft_integer_cell(zone.time.average_ns),
                     weft_integer_cell(zone.time.frame_min_ns),
                     weft_integer_cell(zone.time.frame_max_ns),
                     weft_integer_cell(zone.time.call_ns), weft_integer_cell(zone.self.average_ns));
    }
    return true;
}

static bool report_zones(const weft_report_run *run) {
    weft_tally tally;
    weft_tally_init(&tally, run->memory, run->recording->history->catalog);
    const bool done = add_zone_rows(run, &tally);
    weft_tally_release(&tally);
    return done;
}

const weft_report weft_report_zones = {
    .name = "zones",
    .help = "Each zone's totals, and its average, min and max a frame.",
    .fields = zones_fields,
    .run = report_zones,
};
