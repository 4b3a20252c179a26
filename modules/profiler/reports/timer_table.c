// The timer table.
#include "reports/timer_table.h"

#include "base/text.h"
#include "reports/table.h"

#include <inttypes.h>

static weft_short_text milliseconds(int64_t ns) {
    return weft_format_fixed((double)ns / 1e6, 3);
}

static void print_frame_times(const char *title, const weft_tally_frames *frames,
                              weft_buffer *out) {
    if (frames->count) {
        weft_buffer_printf(out, "%s: %s ms on average, %s to %s, over %" PRIu64 " frame%s\n", title,
                           milliseconds(frames->total_ns / (int64_t)frames->count).text,
                           milliseconds(frames->min_ns).text, milliseconds(frames->max_ns).text,
                           frames->count, frames->count == 1 ? "" : "s");
    }
}

static void add_timer_row(weft_table *table, const weft_stats *stats) {
    const int64_t times[] = {
        stats->time.last_ns,      stats->time.average_ns, stats->time.frame_min_ns,
        stats->time.frame_max_ns, stats->time.call_ns,    stats->self.average_ns,
        stats->self.frame_max_ns, stats->time.total_ns,
    };
    weft_table_cell(table, "%s/%s", stats->channel, stats->name);
    weft_table_text(
        table,
        weft_format_fixed((double)stats->calls / (double)WEFT_MAX(stats->frames, 1), 1).text);
    for (size_t i = 0; i < WEFT_COUNT_OF(times); i++) {
        weft_table_text(table, milliseconds(times[i]).text);
    }
}

void weft_tally_print(const weft_tally *tally, weft_buffer *out) {
    print_frame_times("Frame", &tally->cpu, out);
    print_frame_times("GPU", &tally->gpu, out);
    weft_table table = weft_table_start(out->memory, "lrrrrrrrrr");
    weft_table_heading(&table, "zone (ms)|calls|last|average|min|max|a call|self|self max|total");
    for (size_t i = 0; i < tally->rows.count; i++) {
        const weft_stats stats = weft_tally_stats(tally, &tally->rows.items[i]);
        add_timer_row(&table, &stats);
    }
    weft_table_finish(&table, out);
    if (tally->incomplete) {
        weft_buffer_printf(
            out, "Some zones are left out: there are more names than the memory budget allows.\n");
    }
}
