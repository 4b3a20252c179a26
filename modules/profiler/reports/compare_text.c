// A comparison as text.
#include "query/compare.h"
#include "reports/table.h"

#include <math.h>
#include <stdio.h>

enum { WIDEST_COMPARED_NAME = 60 };

const char *weft_shift_name(weft_shift shift) {
    static const char *const names[] = {"slower", "faster", "new", "vanished", "same", "unjudged"};
    return names[shift];
}

weft_short_text weft_delta_percent(const weft_delta *delta) {
    weft_short_text text = {"-"};
    if (delta->shift == WEFT_SHIFT_NEW || delta->shift == WEFT_SHIFT_VANISHED) {
        snprintf(text.text, sizeof text.text, "%s", weft_shift_name(delta->shift));
    } else if (delta->ns[0] > 0) {
        const double percent = 100 * (delta->ns[1] - delta->ns[0]) / delta->ns[0];
        snprintf(text.text, sizeof text.text, "%s%.24s%%", percent <= -0.05 ? "-" : "+",
                 weft_format_fixed(fabs(percent), fabs(percent) < 100).text);
    }
    return text;
}

static void add_time_change(weft_table *table, const double pair[2]) {
    const int64_t change = (int64_t)round(pair[1] - pair[0]);
    weft_table_cell(table, "%s%s", change < 0 ? "-" : "+",
                    weft_format_duration(WEFT_MAX(change, -change)).text);
}

static weft_short_text format_calls(double calls) {
    return weft_format_fixed(calls, calls == floor(calls) || calls >= 100 ? 0 : calls < 1 ? 3 : 1);
}

static void add_delta_row(weft_table *table, const weft_delta *delta, bool zone) {
    const bool in[] = {delta->shift != WEFT_SHIFT_NEW, delta->shift != WEFT_SHIFT_VANISHED};
    const int length = (int)weft_text_length_within(delta->name, WIDEST_COMPARED_NAME);
    weft_table_text(table, weft_shift_name(delta->shift));
    weft_table_cell(table, "%s%s%.*s%s%s", delta->channel, zone ? "/" : "", length, delta->name,
                    delta->name[length] ? "..." : "", zone && delta->gpu ? " (GPU)" : "");
    for (int run = 0; run < 2; run++) {
        weft_table_text(table,
                        in[run] ? weft_format_duration((int64_t)round(delta->ns[run])).text : "-");
    }
    add_time_change(table, delta->ns);
    weft_table_text(table, in[0] && in[1] ? weft_delta_percent(delta).text : "-");
    weft_table_text(table, in[0] && in[1] && delta->shift != WEFT_SHIFT_UNJUDGED
                               ? weft_format_duration((int64_t)WEFT_MIN(delta->noise_ns, 9e18)).text
                               : "-");
    if (zone) {
        add_time_change(table, delta->self_ns);
        weft_table_cell(table, "%s -> %s", format_calls(delta->calls[0]).text,
                        format_calls(delta->calls[1]).text);
    } else {
        weft_table_heading(table, "-|-");
    }
}

void weft_comparison_print(const weft_comparison *comparison, bool all, size_t top,
                           weft_buffer *out) {
    const size_t *counts = comparison->counts;
    const size_t listed =
        comparison->zones.count - (all ? 0 : counts[WEFT_SHIFT_SAME] + counts[WEFT_SHIFT_UNJUDGED]);
    weft_buffer_printf(out, "%zu frames before, %zu after. Figures are a frame's worth.\n\n",
                       comparison->frames[0], comparison->frames[1]);
    weft_table table = weft_table_start(out->memory, "llrrrrrrr");
    weft_table_heading(&table, "result|zone|before|after|change|%|noise|self change|calls");
    add_delta_row(&table, &comparison->frame, false);
    if (comparison->gpu.ns[0] > 0 && comparison->gpu.ns[1] > 0) {
        add_delta_row(&table, &comparison->gpu, false);
    }
    for (size_t i = 0; i < WEFT_MIN(listed, top); i++) {
        add_delta_row(&table, &comparison->zones.items[i], true);
    }
    weft_table_finish(&table, out);
    if (listed > top) {
        weft_buffer_printf(out, "... and %zu more\n", listed - top);
    }
    for (int shift = 0; shift < WEFT_SHIFTS; shift++) {
        weft_buffer_printf(out, "%s%zu %s", shift ? ", " : "\nZones: ", counts[shift],
                           weft_shift_name((weft_shift)shift));
    }
    weft_buffer_printf(out, ".\n");
}
