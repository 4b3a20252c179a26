// A comparison as text.
#include "query/compare.h"
#include "query/table.h"

#include <math.h>
#include <stdio.h>

enum { WIDEST_COMPARED_NAME = 60 };

const char *weft_shift_name(weft_shift shift) {
    static const char *const names[] = {"slower",      "faster", "new",     "vanished",
                                        "cannot tell", "same",   "unjudged"};
    return names[shift];
}

weft_short_text weft_delta_percent(const weft_delta *delta) {
    const double *ns = weft_delta_shown_ns(delta);
    weft_short_text text = {"-"};
    if (delta->shift == WEFT_SHIFT_NEW || delta->shift == WEFT_SHIFT_VANISHED) {
        snprintf(text.text, sizeof text.text, "%s", weft_shift_name(delta->shift));
    } else if (ns[0] > 0) {
        const double percent = 100 * (ns[1] - ns[0]) / ns[0];
        snprintf(text.text, sizeof text.text, "%s%.24s%%", percent <= -0.05 ? "-" : "+",
                 weft_format_fixed(fabs(percent), fabs(percent) < 99.95).text);
    }
    return text;
}

weft_delta_title weft_delta_title_of(const weft_delta *delta) {
    const int channel = (int)weft_text_length_within(delta->channel, WIDEST_COMPARED_NAME);
    const int name = (int)weft_text_length_within(delta->name, WIDEST_COMPARED_NAME);
    weft_delta_title title;
    snprintf(title.text, sizeof title.text, "%.*s%s%.*s%s%s", channel, delta->channel,
             delta->zone ? "/" : "", name, delta->name, delta->name[name] ? "..." : "",
             delta->zone && delta->gpu ? " (GPU)" : "");
    return title;
}

static void add_time_change(weft_table *table, const double pair[2]) {
    const int64_t change = (int64_t)round(WEFT_MAX(-9e18, WEFT_MIN(pair[1] - pair[0], 9e18)));
    weft_table_cell(table, "%s%s", change < 0 ? "-" : "+",
                    weft_format_duration(WEFT_MAX(change, -change)).text);
}

static weft_short_text format_calls(double calls) {
    const bool whole = fabs(calls - round(calls)) < 1e-9;
    return weft_format_fixed(calls, whole || calls >= 100 ? 0 : calls < 1 ? 3 : 1);
}

weft_short_text weft_delta_calls(const weft_delta *delta) {
    weft_short_text text;
    snprintf(text.text, sizeof text.text, "%.13s -> %.13s", format_calls(delta->calls[0]).text,
             format_calls(delta->calls[1]).text);
    return text;
}

static void add_delta_row(weft_table *table, const weft_delta *delta) {
    const double *ns = weft_delta_shown_ns(delta);
    const bool in[] = {delta->shift != WEFT_SHIFT_NEW, delta->shift != WEFT_SHIFT_VANISHED};
    weft_table_text(table, weft_shift_name(delta->shift));
    weft_table_cell(table, "%s%s", weft_delta_title_of(delta).text,
                    delta->decided_by == WEFT_READING_BEST ? " (best frames)" : "");
    for (int run = 0; run < 2; run++) {
        weft_table_text(table, in[run] ? weft_format_duration((int64_t)round(ns[run])).text : "-");
    }
    add_time_change(table, ns);
    weft_table_text(table, in[0] && in[1] ? weft_delta_percent(delta).text : "-");
    weft_table_text(
        table,
        in[0] && in[1] && delta->shift != WEFT_SHIFT_UNJUDGED
            ? weft_format_duration((int64_t)WEFT_MIN(weft_delta_shown_noise_ns(delta), 9e18)).text
            : "-");
    if (delta->zone) {
        add_time_change(table, delta->self_ns);
        weft_table_text(table, weft_delta_calls(delta).text);
    } else {
        weft_table_heading(table, "-|-");
    }
}

static bool is_worth_listing(const weft_delta *delta) {
    return delta->shift < WEFT_SHIFT_UNDECIDED || delta->stops_pass ||
           delta->calls_shift == WEFT_SHIFT_SLOWER || delta->calls_shift == WEFT_SHIFT_FASTER;
}

static void print_compared_frames(const weft_comparison *comparison, weft_buffer *out) {
    const size_t *frames = comparison->frames, *compared = comparison->compared_frames;
    weft_buffer_printf(out, "%zu frames before, %zu after", frames[0], frames[1]);
    if (comparison->runs[0] + comparison->runs[1] > 2) {
        weft_buffer_printf(out, ", in %zu and %zu runs", comparison->runs[0], comparison->runs[1]);
    }
    if (!comparison->paired) {
        weft_buffer_printf(out, ", not paired");
    } else if (compared[0] == frames[0] && compared[1] == frames[1]) {
        weft_buffer_printf(out, ", paired");
    } else {
        weft_buffer_printf(out, ", of which %zu and %zu are paired", compared[0], compared[1]);
    }
    weft_buffer_printf(out, ". Figures are a frame's worth.\n\n");
}

// A pass says how much it leaves open, since on a noisy machine that can be a lot.
static void print_pass(const weft_comparison *comparison, weft_buffer *out) {
    const weft_delta *frame = &comparison->frame;
    weft_buffer_printf(out, "Passed: nothing was found to be slower.");
    if (frame->shift == WEFT_SHIFT_UNDECIDED && frame->ns[0] > 0 && frame->worst_ns > 0) {
        weft_buffer_printf(out, " The noise could hide a frame that is up to %s%% slower.",
                           weft_format_fixed(ceil(100 * frame->worst_ns / frame->ns[0]), 0).text);
    }
    weft_buffer_printf(out, "\n");
}

static void print_outcome(const weft_comparison *comparison, weft_buffer *out) {
    const weft_comparison_outcome outcome = weft_comparison_outcome_of(comparison);
    if (outcome == WEFT_COMPARISON_PASSED) {
        print_pass(comparison, out);
        return;
    }
    weft_buffer_printf(out, "%s:\n", outcome == WEFT_COMPARISON_FAILED ? "Failed" : "Cannot tell");
    weft_table table = weft_table_start(out->memory, "l");
    for (const char *reason = NULL; (reason = weft_comparison_next_reason(comparison, reason));) {
        weft_table_cell(&table, "  %s", reason);
    }
    weft_table_finish(&table, out);
    if (outcome == WEFT_COMPARISON_CANNOT_TELL && !comparison->unlike && comparison->too_noisy) {
        weft_buffer_printf(out, "More runs narrow the noise: give `weft compare` a folder of five "
                                "or more for each side.\n");
    }
}

void weft_comparison_print(const weft_comparison *comparison, bool all, size_t top,
                           weft_buffer *out) {
    print_compared_frames(comparison, out);
    weft_table table = weft_table_start(out->memory, "llrrrrrrr");
    weft_table_heading(&table, "result|zone|before|after|change|%|noise|self change|calls");
    add_delta_row(&table, &comparison->frame);
    if (comparison->gpu.ns[0] > 0 && comparison->gpu.ns[1] > 0) {
        add_delta_row(&table, &comparison->gpu);
    }
    size_t listed = 0;
    for (size_t i = 0; i < comparison->zones.count; i++) {
        const weft_delta *delta = &comparison->zones.items[i];
        if ((all || is_worth_listing(delta)) && listed++ < top) {
            add_delta_row(&table, delta);
        }
    }
    weft_table_finish(&table, out);
    if (listed > top) {
        weft_buffer_printf(out, "... and %zu more\n", listed - top);
    }
    for (int shift = 0; shift < WEFT_SHIFTS; shift++) {
        weft_buffer_printf(out, "%s%zu %s", shift ? ", " : "\nZones: ", comparison->counts[shift],
                           weft_shift_name((weft_shift)shift));
    }
    weft_buffer_printf(out, ".\n");
    print_outcome(comparison, out);
}
