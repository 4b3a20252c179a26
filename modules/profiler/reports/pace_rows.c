// Prints a pace.
#include "reports/pace_rows.h"

#include "reports/rows.h"

#include <inttypes.h>

static const weft_field pace_extent_fields[] = {
    WEFT_FIELD("frames", COUNT),
    WEFT_FIELD("first_frame", COUNT),
    WEFT_FIELD("last_frame", COUNT),
    WEFT_FIELD("duration_ns", DURATION),
    {0},
};

static const weft_field frame_time_fields[] = {
    WEFT_FIELD("min_ns", DURATION), WEFT_FIELD("average_ns", DURATION),
    WEFT_FIELD("p50_ns", DURATION), WEFT_FIELD("p95_ns", DURATION),
    WEFT_FIELD("p99_ns", DURATION), WEFT_FIELD("max_ns", DURATION),
    WEFT_FIELD("low_ns", DURATION), {0},
};

static const weft_field frame_cpu_fields[] = {
    WEFT_FIELD("min_ns", DURATION),
    WEFT_FIELD("average_ns", DURATION),
    WEFT_FIELD("max_ns", DURATION),
    {0},
};

// A failure to grow stays with the writer's buffer.
void weft_pace_add_json(const weft_pace *pace, weft_json_writer *json) {
    weft_rows rows = weft_row_as_json_keys(pace_extent_fields, json);
    WEFT_ADD_ROW(&rows, weft_count_cell(pace->count),
                 weft_cell_if(pace->count, weft_count_cell(pace->first_frame)),
                 weft_cell_if(pace->count, weft_count_cell(pace->last_frame)),
                 weft_integer_cell(pace->duration_ns));

    weft_json_open(json, "frame_time", '{');
    rows = weft_row_as_json_keys(frame_time_fields, json);
    WEFT_ADD_ROW(&rows, weft_integer_cell(pace->min_ns), weft_integer_cell(pace->average_ns),
                 weft_integer_cell(pace->median_ns), weft_integer_cell(pace->p95_ns),
                 weft_integer_cell(pace->p99_ns), weft_integer_cell(pace->max_ns),
                 weft_integer_cell(pace->low_ns));
    weft_json_close(json, '}');

    weft_json_open(json, "cpu_time", '{');
    rows = weft_row_as_json_keys(frame_cpu_fields, json);
    WEFT_ADD_ROW(&rows, weft_integer_cell(pace->cpu_min_ns),
                 weft_integer_cell(pace->cpu_average_ns), weft_integer_cell(pace->cpu_max_ns));
    weft_json_close(json, '}');
}

void weft_pace_describe_frames(const weft_pace *pace, weft_buffer *out) {
    weft_buffer_printf(out, "%" PRIu64, pace->count);
    if (pace->count) {
        weft_buffer_printf(out, " (%" PRIu64 "-%" PRIu64 ")", pace->first_frame, pace->last_frame);
    }
    weft_buffer_printf(out, "%s in %s", pace->unfinished ? " and one unfinished," : "",
                       weft_format_duration(pace->duration_ns).text);
}

void weft_pace_describe_times(const weft_pace *pace, weft_buffer *out) {
    weft_buffer_printf(
        out, "median %s, p95 %s, p99 %s, max %s; CPU %s on average",
        weft_format_duration(pace->median_ns).text, weft_format_duration(pace->p95_ns).text,
        weft_format_duration(pace->p99_ns).text, weft_format_duration(pace->max_ns).text,
        weft_format_duration(pace->cpu_average_ns).text);
}
