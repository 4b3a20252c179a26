// A comparison as JSON.
#include "reports/comparison_report.h"
#include "reports/gate_report.h"

#include <math.h>

static const char *json_shift_name(weft_shift shift) {
    return shift == WEFT_SHIFT_UNDECIDED ? "cannot_tell" : weft_shift_name(shift);
}

static void json_delta_times(weft_json_writer *json, const weft_delta *delta) {
    weft_json_text(json, "result", json_shift_name(delta->shift));
    weft_json_number(json, "before_ns", round(delta->ns[0]));
    weft_json_number(json, "after_ns", round(delta->ns[1]));
    weft_json_number(json, "noise_ns", round(delta->noise_ns));
    weft_json_number(json, "worst_change_ns", round(delta->worst_ns));
    weft_json_text(json, "decided_by",
                   delta->decided_by == WEFT_READING_BEST    ? "best_frames"
                   : delta->decided_by == WEFT_READING_CALLS ? "calls"
                                                             : "time");
    if (delta->decided_by == WEFT_READING_BEST) {
        weft_json_number(json, "before_best_ns", round(delta->best_ns[0]));
        weft_json_number(json, "after_best_ns", round(delta->best_ns[1]));
    }
    weft_json_flag(json, "stops_pass", delta->stops_pass);
}

static void json_zone_delta(weft_json_writer *json, const weft_delta *delta) {
    weft_json_new_line(json);
    weft_json_open(json, NULL, '{');
    weft_json_text(json, "channel", delta->channel);
    weft_json_text(json, "name", delta->name);
    weft_json_flag(json, "gpu", delta->gpu);
    json_delta_times(json, delta);
    weft_json_number(json, "before_self_ns", round(delta->self_ns[0]));
    weft_json_number(json, "after_self_ns", round(delta->self_ns[1]));
    weft_json_number(json, "before_calls", delta->calls[0]);
    weft_json_number(json, "after_calls", delta->calls[1]);
    weft_json_text(json, "calls_result",
                   delta->calls_shift == WEFT_SHIFT_SLOWER   ? "more"
                   : delta->calls_shift == WEFT_SHIFT_FASTER ? "fewer"
                                                             : json_shift_name(delta->calls_shift));
    weft_json_close(json, '}');
}

static void json_differing_details(weft_json_writer *json, const weft_side_details sides[2]) {
    weft_json_open(json, "differing_details", '{');
    weft_detail_difference difference;
    for (size_t cursor = 0; weft_details_next_difference(sides, &cursor, &difference);) {
        weft_json_open(json, difference.key, '{');
        weft_json_text(json, "before", difference.values[0]);
        weft_json_text(json, "after", difference.values[1]);
        weft_json_close(json, '}');
    }
    weft_json_close(json, '}');
}

static void json_compared_section(weft_json_writer *json, const weft_compared_section *section,
                                  size_t top) {
    const weft_comparison *comparison = &section->comparison;
    weft_json_text(json, "section", section->name);
    weft_json_count(json, "first_frame", section->ranges[1].first_frame);
    weft_json_count(json, "last_frame", section->ranges[1].end_frame - 1);
    weft_json_count(json, "before_frames", comparison->frames[0]);
    weft_json_count(json, "after_frames", comparison->frames[1]);
    weft_json_flag(json, "paired", comparison->paired);
    weft_json_count(json, "before_compared_frames", comparison->compared_frames[0]);
    weft_json_count(json, "after_compared_frames", comparison->compared_frames[1]);
    for (int gpu = 0; gpu < 2; gpu++) {
        weft_json_open(json, gpu ? "gpu" : "frame", '{');
        json_delta_times(json, gpu ? &comparison->gpu : &comparison->frame);
        weft_json_close(json, '}');
    }
    weft_json_open(json, "zones", '[');
    for (size_t i = 0; i < WEFT_MIN(comparison->zones.count, top); i++) {
        json_zone_delta(json, &comparison->zones.items[i]);
    }
    weft_json_close(json, ']');
}

static void json_missing_frames(weft_json_writer *json, const weft_compared_runs *runs) {
    weft_json_open(json, "incomplete_runs", '[');
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < runs->run_counts[side]; i++) {
            const weft_run_profile *run = &runs->runs[side][i];
            if (run->coverage.holes.count) {
                weft_json_open(json, NULL, '{');
                weft_json_text(json, "file", weft_run_profile_name(run));
                weft_coverage_as_json(&run->coverage, json);
                weft_json_close(json, '}');
            }
        }
    }
    weft_json_close(json, ']');
}

void weft_compared_runs_as_json(const weft_compared_runs *runs, size_t top,
                                weft_json_writer *json) {
    weft_json_text(json, "outcome", weft_outcome_name(runs->outcome));
    weft_json_open(json, "reasons", '[');
    for (const char *reason = NULL; (reason = weft_next_reason(&runs->reasons, reason));) {
        weft_json_text(json, NULL, reason);
    }
    weft_json_close(json, ']');
    json_missing_frames(json, runs);
    json_differing_details(json, runs->details);
    weft_json_count(json, "before_runs", runs->run_counts[0]);
    weft_json_count(json, "after_runs", runs->run_counts[1]);
    if (runs->sections.count) {
        json_compared_section(json, &runs->sections.items[runs->deciding], top);
    }
    weft_json_open(json, "sections", '[');
    for (size_t i = 0; i < runs->sections.count; i++) {
        const weft_compared_section *section = &runs->sections.items[i];
        const weft_outcome outcome = weft_comparison_outcome_of(&section->comparison);
        weft_json_new_line(json);
        weft_json_open(json, NULL, '{');
        weft_json_text(json, "outcome", weft_outcome_name(outcome));
        json_compared_section(json, section, top);
        weft_json_close(json, '}');
    }
    weft_json_close(json, ']');
}
