// weft compare: what changed between two captures, or two folders of them.
#include "base/error.h"
#include "cli/compare_runs.h"
#include "cli/figures.h"
#include "cli/terminal.h"

#include <math.h>

static const char *json_shift_name(weft_shift shift) {
    return shift == WEFT_SHIFT_UNDECIDED ? "cannot_tell" : weft_shift_name(shift);
}

static void json_delta_times(json_writer *json, const weft_delta *delta) {
    json_text(json, "result", json_shift_name(delta->shift));
    json_number(json, "before_ns", round(delta->ns[0]));
    json_number(json, "after_ns", round(delta->ns[1]));
    json_number(json, "noise_ns", round(delta->noise_ns));
    json_number(json, "worst_change_ns", round(delta->worst_ns));
    json_text(json, "decided_by",
              delta->decided_by == WEFT_READING_BEST    ? "best_frames"
              : delta->decided_by == WEFT_READING_CALLS ? "calls"
                                                        : "time");
    if (delta->decided_by == WEFT_READING_BEST) {
        json_number(json, "before_best_ns", round(delta->best_ns[0]));
        json_number(json, "after_best_ns", round(delta->best_ns[1]));
    }
    json_flag(json, "stops_pass", delta->stops_pass);
}

static void json_zone_delta(json_writer *json, const weft_delta *delta) {
    json_new_line(json);
    json_open(json, NULL, '{');
    json_text(json, "channel", delta->channel);
    json_text(json, "name", delta->name);
    json_flag(json, "gpu", delta->gpu);
    json_delta_times(json, delta);
    json_number(json, "before_self_ns", round(delta->self_ns[0]));
    json_number(json, "after_self_ns", round(delta->self_ns[1]));
    json_number(json, "before_calls", delta->calls[0]);
    json_number(json, "after_calls", delta->calls[1]);
    json_text(json, "calls_result",
              delta->calls_shift == WEFT_SHIFT_SLOWER   ? "more"
              : delta->calls_shift == WEFT_SHIFT_FASTER ? "fewer"
                                                        : json_shift_name(delta->calls_shift));
    json_close(json, '}');
}

static void json_comparison_outcome(json_writer *json, const weft_comparison *comparison) {
    static const char *const outcomes[] = {[WEFT_COMPARISON_PASSED] = "passed",
                                           [WEFT_COMPARISON_FAILED] = "failed",
                                           [WEFT_COMPARISON_CANNOT_TELL] = "cannot_tell"};
    json_text(json, "outcome", outcomes[weft_comparison_outcome_of(comparison)]);
    json_open(json, "reasons", '[');
    for (const char *reason = NULL; (reason = weft_comparison_next_reason(comparison, reason));) {
        json_text(json, NULL, reason);
    }
    json_close(json, ']');
}

static void json_differing_details(json_writer *json, const weft_side_details sides[2]) {
    json_open(json, "differing_details", '{');
    weft_detail_difference difference;
    for (size_t cursor = 0; weft_details_next_difference(sides, &cursor, &difference);) {
        json_open(json, difference.key, '{');
        json_text(json, "before", difference.values[0]);
        json_text(json, "after", difference.values[1]);
        json_close(json, '}');
    }
    json_close(json, '}');
}

static bool print_comparison(const weft_comparison *comparison, const compared_runs *runs,
                             const arguments *arguments) {
    json_writer json = {.text.memory = runs->doubts.memory};
    if (!arguments->given[OPTION_JSON]) {
        weft_details_print_differences(runs->details, &json.text);
        weft_comparison_print(comparison, arguments->given[OPTION_ALL], arguments->top, &json.text);
        return terminal_print(&json.text);
    }
    json_open(&json, NULL, '{');
    json_comparison_outcome(&json, comparison);
    json_differing_details(&json, runs->details);
    json_count(&json, "before_runs", comparison->runs[0]);
    json_count(&json, "after_runs", comparison->runs[1]);
    json_count(&json, "before_frames", comparison->frames[0]);
    json_count(&json, "after_frames", comparison->frames[1]);
    json_flag(&json, "paired", comparison->paired);
    json_count(&json, "before_compared_frames", comparison->compared_frames[0]);
    json_count(&json, "after_compared_frames", comparison->compared_frames[1]);
    for (int gpu = 0; gpu < 2; gpu++) {
        json_open(&json, gpu ? "gpu" : "frame", '{');
        json_delta_times(&json, gpu ? &comparison->gpu : &comparison->frame);
        json_close(&json, '}');
    }
    json_open(&json, "zones", '[');
    for (size_t i = 0; i < WEFT_MIN(comparison->zones.count, arguments->top); i++) {
        json_zone_delta(&json, &comparison->zones.items[i]);
    }
    json_close(&json, ']');
    return figures_json_print(&json);
}

static bool judge_loaded_runs(weft_comparison *comparison, const compared_runs *runs,
                              const arguments *arguments) {
    const double least_percent = arguments->given[OPTION_MIN_CHANGE] ? (double)arguments->min_change
                                                                     : WEFT_USUAL_CHANGE_PERCENT;
    const weft_runs before = {runs->profiles[0].items, runs->profiles[0].count};
    const weft_runs after = {runs->profiles[1].items, runs->profiles[1].count};
    if (!weft_compare_runs(comparison, runs->doubts.memory, before, after, least_percent)) {
        return false;
    }
    weft_comparison_check_details(comparison, runs->details);
    const char *doubts = runs->doubts.bytes.items;
    for (size_t at = 0; !runs->doubts.failed && at < runs->doubts.bytes.count;
         at += strlen(doubts + at) + 1) {
        weft_comparison_add_reason(comparison, "%s", doubts + at);
    }
    if (runs->doubts.failed || comparison->reasons.failed) {
        return weft_fail("cannot compare: out of memory");
    }
    return true;
}

static int status_of_check(const weft_comparison *comparison) {
    const weft_comparison_outcome outcome = weft_comparison_outcome_of(comparison);
    if (outcome == WEFT_COMPARISON_CANNOT_TELL) {
        weft_fail("cannot tell: %s", weft_comparison_next_reason(comparison, NULL));
        return STATUS_BAD_INPUT;
    }
    return outcome == WEFT_COMPARISON_FAILED ? STATUS_CHECK_FAILED : STATUS_FINE;
}

static int compare_and_print(compared_runs *runs, weft_comparison *comparison,
                             const arguments *arguments) {
    if (!compared_runs_load(runs, arguments)) {
        return STATUS_BAD_INPUT;
    }
    if (!judge_loaded_runs(comparison, runs, arguments)) {
        return STATUS_BAD_INPUT;
    }
    if (!print_comparison(comparison, runs, arguments)) {
        return STATUS_BAD_INPUT;
    }
    return arguments->given[OPTION_CHECK] ? status_of_check(comparison) : STATUS_FINE;
}

static int run_compare(const arguments *arguments) {
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    compared_runs runs = {.doubts.memory = &memory};
    weft_comparison comparison = {0};
    const int status = compare_and_print(&runs, &comparison, arguments);
    weft_comparison_release(&comparison);
    compared_runs_release(&runs);
    return status;
}

const command compare_command = {
    .name = "compare",
    .usage = "BEFORE AFTER [OPTIONS]",
    .summary = "what got slower or faster between two captures, or folders of them",
    .description =
        "Each side is a capture, or a folder of .weft files that are runs of one build. Matches\n"
        "zones by name, and lists those that are new, have vanished, or have changed by more than\n"
        "the noise. Times are a frame's worth. For a gate, record five runs a side, in turns.",
    .file_count = 2,
    .options = 1 << OPTION_FRAMES | 1 << OPTION_TOP | 1 << OPTION_ALL | 1 << OPTION_MIN_CHANGE |
               1 << OPTION_CHECK,
    .run = run_compare,
};
