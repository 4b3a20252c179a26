// The timer table.
#include "reports/timer_table.h"

#include "reports/zone_rows.h"

#include <inttypes.h>

static const weft_field timer_fields[] = {
    WEFT_FIELD("zone", TEXT, .heading = "zone (ms)"),
    WEFT_FIELD("frame_count", NUMBER, .heading = "calls/frame"),
    WEFT_FIELD("last_ns", DURATION),
    WEFT_FIELD("frame_average_ns", DURATION, .heading = "average/frame"),
    WEFT_FIELD("frame_min_ns", DURATION, .heading = "min/frame"),
    WEFT_FIELD("frame_max_ns", DURATION, .heading = "max/frame"),
    WEFT_FIELD("call_ns", DURATION, .heading = "average/call"),
    WEFT_FIELD("self_average_ns", DURATION, .heading = "self/frame"),
    WEFT_FIELD("self_max_ns", DURATION, .heading = "self max/frame"),
    WEFT_FIELD("total_ns", DURATION),
    {0},
};

static weft_short_text milliseconds(int64_t ns) {
    return weft_format_fixed((double)ns / 1e6, 3);
}

static void print_frame_times(const char *title, uint64_t count, int64_t average_ns, int64_t min_ns,
                              int64_t max_ns, weft_buffer *out) {
    if (count) {
        weft_buffer_printf(out, "%s: %s ms on average, %s to %s, over %" PRIu64 " frame%s\n", title,
                           milliseconds(average_ns).text, milliseconds(min_ns).text,
                           milliseconds(max_ns).text, count, count == 1 ? "" : "s");
    }
}

void weft_timer_table_print(weft_statistics *statistics, weft_buffer *out) {
    const weft_pace *pace = &statistics->pace;
    print_frame_times("Frame", pace->count, pace->average_ns, pace->min_ns, pace->max_ns, out);
    print_frame_times("CPU", pace->cpu_count, pace->cpu_average_ns, pace->cpu_min_ns,
                      pace->cpu_max_ns, out);
    print_frame_times("GPU", pace->gpu_count, pace->gpu_average_ns, pace->gpu_min_ns,
                      pace->gpu_max_ns, out);
    const weft_zone_listing listing = {.order = WEFT_ZONES_BY_CHANNEL, .in_milliseconds = true};
    weft_rows rows = weft_rows_as_table(timer_fields, out);
    out->failed |= !weft_zone_rows_add(statistics, &listing, &rows);
    weft_rows_finish(&rows);
    if (statistics->zones.incomplete) {
        weft_buffer_printf(
            out, "Some zones are left out: there are more names than the memory budget allows.\n");
    }
}
