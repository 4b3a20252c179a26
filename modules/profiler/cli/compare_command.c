// weft compare: what changed between two captures, or two folders of them.
#include "base/error.h"
#include "cli/compare_sides.h"
#include "cli/figures.h"
#include "cli/terminal.h"
#include "reports/comparison_report.h"

static bool print_comparison(const weft_compared_runs *runs, const arguments *arguments) {
    weft_json_writer json = {.text.memory = runs->reasons.memory};
    if (!arguments->given[OPTION_JSON]) {
        weft_compared_runs_print(runs, arguments->given[OPTION_ALL], arguments->top, &json.text);
        return terminal_print(&json.text);
    }
    weft_json_open(&json, NULL, '{');
    weft_compared_runs_as_json(runs, arguments->top, &json);
    return figures_json_print(&json);
}

static int compare_and_print(compared_side sides[2], weft_compared_runs *runs, weft_memory *memory,
                             const arguments *arguments) {
    for (int i = 0; i < 2; i++) {
        if (!compared_side_load(&sides[i], memory, arguments, arguments->files[i])) {
            return STATUS_BAD_INPUT;
        }
        runs->runs[i] = sides[i].items;
        runs->run_counts[i] = sides[i].count;
    }
    const double least_percent = arguments->given[OPTION_MIN_CHANGE] ? (double)arguments->min_change
                                                                     : WEFT_USUAL_CHANGE_PERCENT;
    if (!weft_compared_runs_judge(runs, memory, least_percent)) {
        return STATUS_BAD_INPUT;
    }
    if (!print_comparison(runs, arguments)) {
        return STATUS_BAD_INPUT;
    }
    if (!arguments->given[OPTION_CHECK]) {
        return STATUS_FINE;
    }
    if (runs->outcome == WEFT_CANNOT_TELL) {
        weft_fail("cannot tell: %s", weft_next_reason(&runs->reasons, NULL));
    }
    return (int)runs->outcome;
}

static int run_compare(const arguments *arguments) {
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    compared_side sides[2] = {{0}};
    weft_compared_runs runs = {0};
    const int status = compare_and_print(sides, &runs, &memory, arguments);
    weft_compared_runs_release(&runs);
    compared_side_release(&sides[0], &memory);
    compared_side_release(&sides[1], &memory);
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
