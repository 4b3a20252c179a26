// weft compare: what changed between two captures.
#include "base/error.h"
#include "cli/figures.h"
#include "cli/terminal.h"
#include "query/compare.h"

#include <math.h>

// Each capture is closed before the next is opened, so only one need fit in memory.
static bool profile_capture(const arguments *arguments, const char *path, weft_memory *memory,
                            weft_profile *out) {
    input input = {0};
    const bool made =
        input_open(&input, arguments, path) && weft_profile_make(out, memory, input.frames) &&
        (out->frames[0] >= WEFT_FEWEST_COMPARED_FRAMES ||
         weft_fail("%s has %zu frames to compare, and %d are needed to tell a change from noise",
                   path, out->frames[0], WEFT_FEWEST_COMPARED_FRAMES));
    if (made) {
        input_warn(&input);
    }
    input_close(&input);
    return made;
}

static void json_delta_times(weft_json_writer *json, const weft_delta *delta) {
    weft_json_text(json, "result", weft_shift_name(delta->shift));
    weft_json_number(json, "before_ns", round(delta->ns[0]));
    weft_json_number(json, "after_ns", round(delta->ns[1]));
    weft_json_number(json, "noise_ns", round(delta->noise_ns));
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
    weft_json_close(json, '}');
}

static bool print_comparison(const weft_comparison *comparison, const arguments *arguments,
                             weft_memory *memory) {
    weft_json_writer json = {.text.memory = memory};
    if (!arguments->given[OPTION_JSON]) {
        weft_comparison_print(comparison, arguments->given[OPTION_ALL], arguments->top, &json.text);
        return terminal_print(&json.text);
    }
    weft_json_open(&json, NULL, '{');
    weft_json_count(&json, "before_frames", comparison->frames[0]);
    weft_json_count(&json, "after_frames", comparison->frames[1]);
    for (int gpu = 0; gpu < 2; gpu++) {
        weft_json_open(&json, gpu ? "gpu" : "frame", '{');
        json_delta_times(&json, gpu ? &comparison->gpu : &comparison->frame);
        weft_json_close(&json, '}');
    }
    weft_json_open(&json, "zones", '[');
    for (size_t i = 0; i < WEFT_MIN(comparison->zones.count, arguments->top); i++) {
        json_zone_delta(&json, &comparison->zones.items[i]);
    }
    weft_json_close(&json, ']');
    return figures_json_print(&json);
}

static int run_compare(const arguments *arguments) {
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    weft_profile before = {0}, after = {0};
    weft_comparison comparison = {0};
    const double least_percent = arguments->given[OPTION_MIN_CHANGE] ? (double)arguments->min_change
                                                                     : WEFT_USUAL_CHANGE_PERCENT;
    const bool shown =
        profile_capture(arguments, arguments->files[0], &memory, &before) &&
        profile_capture(arguments, arguments->files[1], &memory, &after) &&
        weft_compare_profiles(&comparison, &memory, &before, &after, least_percent) &&
        print_comparison(&comparison, arguments, &memory);
    const bool failed = arguments->given[OPTION_CHECK] && weft_comparison_slower(&comparison);
    weft_array_release(&memory, &comparison.zones);
    weft_profile_release(&before);
    weft_profile_release(&after);
    return !shown ? STATUS_BAD_INPUT : failed ? STATUS_CHECK_FAILED : STATUS_FINE;
}

const command compare_command = {
    .name = "compare",
    .usage = "BEFORE.weft AFTER.weft [OPTIONS]",
    .summary = "what got slower or faster between two captures",
    .description =
        "Matches zones by name, and lists those that are new, have vanished, or have changed by\n"
        "more than the frame-to-frame noise of the two runs. Times are a frame's worth.",
    .file_count = 2,
    .options = 1 << OPTION_FRAMES | 1 << OPTION_TOP | 1 << OPTION_ALL | 1 << OPTION_MIN_CHANGE |
               1 << OPTION_CHECK,
    .run = run_compare,
};
