// A comparison as rows, and as text.
#include "reports/comparison_report.h"

#include "base/show.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

const weft_field weft_delta_fields[] = {
    WEFT_FIELD("result", TEXT),
    WEFT_FIELD("zone", TEXT),
    WEFT_FIELD("before_ns", DURATION),
    WEFT_FIELD("after_ns", DURATION),
    WEFT_FIELD("change_ns", DURATION),
    WEFT_FIELD("percent", NUMBER, .heading = "%"),
    WEFT_FIELD("noise_ns", DURATION),
    WEFT_FIELD("self_change_ns", DURATION, .heading = "self change"),
    WEFT_FIELD("calls", NUMBER),
    WEFT_FIELD("notable", FLAG, .heading = ""),
    {0},
};

static int64_t delta_whole_ns(double ns) {
    return (int64_t)round(WEFT_MAX(-9e18, WEFT_MIN(ns, 9e18)));
}

static weft_line_text signed_time(int64_t ns) {
    return weft_show("%s%s", ns < 0 ? "-" : "+", weft_format_duration(WEFT_MAX(ns, -ns)).text);
}

static bool is_worth_listing(const weft_delta *delta) {
    return delta->shift < WEFT_SHIFT_UNDECIDED || delta->stops_pass ||
           delta->calls_shift == WEFT_SHIFT_SLOWER || delta->calls_shift == WEFT_SHIFT_FASTER;
}

bool weft_delta_add_row(const weft_delta *delta, weft_rows *rows) {
    const double *ns = weft_delta_shown_ns(delta);
    const bool before = delta->shift != WEFT_SHIFT_NEW, after = delta->shift != WEFT_SHIFT_VANISHED;
    const int64_t change = delta_whole_ns(ns[1] - ns[0]);
    const int64_t self_change = delta_whole_ns(delta->self_ns[1] - delta->self_ns[0]);
    const int64_t noise = (int64_t)WEFT_MIN(weft_delta_shown_noise_ns(delta), 9e18);
    const weft_cell percent = weft_number_cell(ns[0] > 0 ? 100 * (ns[1] / ns[0] - 1) : 0);
    const weft_cell calls = weft_number_cell(delta->calls[1] - delta->calls[0]);
    char title[sizeof(weft_delta_title) + 16];
    snprintf(title, sizeof title, "%s%s", weft_delta_title_of(delta).text,
             delta->decided_by == WEFT_READING_BEST ? " (best frames)" : "");
    return WEFT_ADD_ROW(
        rows, weft_text_cell(weft_shift_name(delta->shift)), weft_text_cell(title),
        weft_cell_if(before, weft_integer_cell(delta_whole_ns(ns[0]))),
        weft_cell_if(after, weft_integer_cell(delta_whole_ns(ns[1]))),
        weft_cell_shown_as(weft_integer_cell(change), signed_time(change).text),
        weft_cell_if(before && after, weft_cell_shown_as(percent, weft_delta_percent(delta).text)),
        weft_cell_if(before && after && delta->shift != WEFT_SHIFT_UNJUDGED,
                     weft_integer_cell(noise)),
        weft_cell_if(delta->zone, weft_cell_shown_as(weft_integer_cell(self_change),
                                                     signed_time(self_change).text)),
        weft_cell_if(delta->zone, weft_cell_shown_as(calls, weft_delta_calls(delta).text)),
        weft_flag_cell(!delta->zone || is_worth_listing(delta)));
}

void weft_comparison_describe_frames(const weft_comparison *comparison, weft_buffer *out) {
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
    weft_buffer_printf(out, ". Figures are a frame's worth.");
}

static void print_comparison_table(const weft_comparison *comparison, bool all, size_t top,
                                   weft_buffer *out) {
    weft_comparison_describe_frames(comparison, out);
    weft_buffer_printf(out, "\n\n");
    weft_rows rows = weft_rows_as_table(weft_delta_fields, out);
    weft_delta_add_row(&comparison->frame, &rows);
    if (comparison->gpu.ns[0] > 0 && comparison->gpu.ns[1] > 0) {
        weft_delta_add_row(&comparison->gpu, &rows);
    }
    size_t listed = 0;
    for (size_t i = 0; i < comparison->zones.count; i++) {
        const weft_delta *delta = &comparison->zones.items[i];
        if ((all || is_worth_listing(delta)) && listed++ < top) {
            weft_delta_add_row(delta, &rows);
        }
    }
    weft_rows_finish(&rows);
    if (listed > top) {
        weft_buffer_printf(out, "... and %zu more\n", listed - top);
    }
    for (int shift = 0; shift < WEFT_SHIFTS; shift++) {
        weft_buffer_printf(out, "%s%zu %s", shift ? ", " : "\nZones: ", comparison->counts[shift],
                           weft_shift_name((weft_shift)shift));
    }
    weft_buffer_printf(out, ".\n");
}

static void print_differing_details(const weft_side_details sides[2], weft_buffer *out) {
    weft_detail_difference difference;
    size_t cursor = 0;
    if (!weft_details_next_difference(sides, &cursor, &difference)) {
        return;
    }
    weft_table table = weft_table_start(out->memory, "lll");
    weft_table_heading(&table, "differs|before|after");
    do {
        weft_table_text(&table, difference.key);
        for (int side = 0; side < 2; side++) {
            weft_table_text(&table, difference.values[side][0] ? difference.values[side] : "-");
        }
    } while (weft_details_next_difference(sides, &cursor, &difference));
    weft_table_finish(&table, out);
    weft_buffer_printf(out, "\n");
}

// A pass says how much it leaves open, since on a noisy machine that can be a lot.
static void print_pass(const weft_compared_runs *runs, weft_buffer *out) {
    double hidden = 0;
    for (size_t i = 0; i < runs->sections.count; i++) {
        const weft_delta *frame = &runs->sections.items[i].comparison.frame;
        if (frame->shift == WEFT_SHIFT_UNDECIDED && frame->ns[0] > 0) {
            hidden = WEFT_MAX(hidden, frame->worst_ns / frame->ns[0]);
        }
    }
    weft_buffer_printf(out, "Passed: nothing was found to be slower.");
    if (hidden > 0) {
        weft_buffer_printf(out, " The noise could hide a frame that is up to %s%% slower.",
                           weft_format_fixed(ceil(100 * hidden), 0).text);
    }
    weft_buffer_printf(out, "\n");
}

static void print_reasons(const weft_compared_runs *runs, weft_buffer *out) {
    weft_buffer_printf(out, "%s:\n", runs->outcome == WEFT_FAILED ? "Failed" : "Cannot tell");
    weft_table table = weft_table_start(out->memory, "l");
    for (const char *reason = NULL; (reason = weft_next_reason(&runs->reasons, reason));) {
        weft_table_cell(&table, "  %s", reason);
    }
    weft_table_finish(&table, out);
    bool too_noisy = false;
    for (size_t i = 0; i < runs->sections.count; i++) {
        const weft_comparison *comparison = &runs->sections.items[i].comparison;
        too_noisy |= comparison->too_noisy && !comparison->unlike;
    }
    if (runs->outcome == WEFT_CANNOT_TELL && too_noisy) {
        weft_buffer_printf(out, "More runs narrow the noise: give `weft compare` a folder of five "
                                "or more for each side.\n");
    }
}

void weft_compared_runs_print_outcome(const weft_compared_runs *runs, weft_buffer *out) {
    if (runs->outcome == WEFT_PASSED) {
        print_pass(runs, out);
    } else {
        print_reasons(runs, out);
    }
}

static void print_section_heading(const weft_compared_section *section, weft_buffer *out) {
    const weft_range *ranges = section->ranges;
    weft_table table = weft_table_start(out->memory, "l");
    weft_table_cell(&table,
                    "Section \"%s\": frames %" PRIu64 "-%" PRIu64 " before, %" PRIu64 "-%" PRIu64
                    " after",
                    section->name, ranges[0].first_frame, ranges[0].end_frame - 1,
                    ranges[1].first_frame, ranges[1].end_frame - 1);
    weft_table_finish(&table, out);
}

void weft_compared_runs_print(const weft_compared_runs *runs, bool all, size_t top,
                              weft_buffer *out) {
    const bool has_several = runs->sections.count > 1;
    print_differing_details(runs->details, out);
    for (size_t i = 0; i < runs->sections.count; i++) {
        const weft_compared_section *section = &runs->sections.items[i];
        if (has_several || *section->name) {
            print_section_heading(section, out);
        }
        print_comparison_table(&section->comparison, all, top, out);
        weft_buffer_printf(out, "%s", has_several ? "\n" : "");
    }
    weft_compared_runs_print_outcome(runs, out);
}
