// The "zones" report.
#include "reports/report.h"
#include "reports/zone_rows.h"

static const weft_field zones_fields[] = {
    WEFT_FIELD("channel", TEXT),
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("count", COUNT),
    WEFT_FIELD("total_ns", DURATION),
    WEFT_FIELD("self_ns", DURATION, .heading = "total self"),
    WEFT_FIELD("suspended_ns", DURATION),
    WEFT_FIELD("average_ns", DURATION, .heading = "average/frame"),
    WEFT_FIELD("frame_min_ns", DURATION, .heading = "min/frame"),
    WEFT_FIELD("frame_max_ns", DURATION, .heading = "max/frame"),
    WEFT_FIELD("call_ns", DURATION, .heading = "average/call"),
    WEFT_FIELD("self_average_ns", DURATION, .heading = "self/frame"),
    WEFT_FIELD("idle", FLAG),
    WEFT_FIELD("gpu", FLAG, .heading = ""),
    WEFT_FIELD("open", COUNT, .heading = ""),
    WEFT_FIELD("frame_average_ns", DURATION, .heading = ""),
    WEFT_FIELD("self_max_ns", DURATION, .heading = ""),
    WEFT_FIELD("self_call_ns", DURATION, .heading = ""),
    WEFT_FIELD("min_ns", DURATION, .heading = ""),
    WEFT_FIELD("p50_ns", DURATION, .heading = ""),
    WEFT_FIELD("p95_ns", DURATION, .heading = ""),
    WEFT_FIELD("p99_ns", DURATION, .heading = ""),
    WEFT_FIELD("max_ns", DURATION, .heading = ""),
    {0},
};

static bool report_zones(const weft_report_run *run) {
    weft_statistics statistics = {0};
    weft_statistics_start(
        &statistics, run->memory,
        (weft_breakdown_request){.catalog = run->recording->history->catalog, .calls = true});
    bool done = weft_statistics_of_range(&statistics, run->recording, run->range);
    if (done) {
        const weft_zone_listing listing = {.order = WEFT_ZONES_BY_CHANNEL};
        done = weft_zone_rows_add(&statistics, &listing, run->rows);
    }
    weft_statistics_release(&statistics);
    return done;
}

const weft_report weft_report_zones = {
    .name = "zones",
    .help = "Each zone's totals, and its time a frame and a call.",
    .fields = zones_fields,
    .run = report_zones,
};
