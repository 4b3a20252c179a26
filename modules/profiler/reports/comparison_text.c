// A comparison as text.
#include "reports/comparison_report.h"
#include "reports/table.h"

#include <inttypes.h>
#include <math.h>

static void add_time_change(weft_table *table, const double pair[2]) {
    const int64_t change = (int64_t)round(WEFT_MAX(-9e18, WEFT_MIN(pair[1] - pair[0], 9e18)));
    weft_table_cell(table, "%s%s", change < 0 ? "-" : "+",
                    weft_format_duration(WEFT_MAX(change, -change)).text);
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

static void print_comparison_table(const weft_comparison *comparison, bool all, size_t top,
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
    if (runs->outcome == WEFT_PASSED) {
        print_pass(runs, out);
    } else {
        print_reasons(runs, out);
    }
}
