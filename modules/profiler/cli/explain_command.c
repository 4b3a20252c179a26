// weft explain: why one frame was slow, and which others were.
#include "base/error.h"
#include "cli/explain_json.h"
#include "cli/figures.h"
#include "cli/terminal.h"
#include "explain/hitches.h"

#include <inttypes.h>
#include <stdlib.h>

enum { OTHER_HITCHES_NAMED = 8 };

// A saved hitch need not be the slowest frame of its capture, so the capture names it.
static bool choose_frame(const input *input, const arguments *arguments, size_t *index) {
    const weft_snapshot *snapshot = &input->snapshot;
    if (!snapshot->frames.count) {
        return weft_fail("%s has no frames", input->path);
    }
    const weft_frame_info *first = snapshot->frames.items, *chosen = NULL;
    const char *saved = weft_details_get(&input->capture->details, "hitch_frame");
    if (arguments->given[OPTION_FRAME]) {
        if (!(chosen = weft_snapshot_frame(snapshot, arguments->frame))) {
            return weft_fail("%s has no frame %" PRIu64 ": its frames are %" PRIu64 "-%" PRIu64,
                             input->path, arguments->frame, first->number,
                             first[snapshot->frames.count - 1].number);
        }
    } else if (saved && !arguments->given[OPTION_FRAMES]) {
        chosen = weft_snapshot_frame(snapshot, strtoull(saved, NULL, 10));
    }
    *index = chosen ? (size_t)(chosen - first) : weft_frames_slowest(input->frames);
    return true;
}

static bool print_explanation_json(const input *input, const weft_findings *findings,
                                   const weft_hitch_array *hitches) {
    weft_json_writer json = {.text.memory = input->memory};
    weft_json_open(&json, NULL, '{');
    json_findings(&json, findings, &input->snapshot);
    weft_json_open(&json, "hitches", '[');
    for (size_t i = 0; i < hitches->count; i++) {
        weft_json_new_line(&json);
        weft_json_open(&json, NULL, '{');
        json_hitch(&json, &hitches->items[i]);
        weft_json_close(&json, '}');
    }
    weft_json_close(&json, ']');
    return figures_json_print(&json);
}

// Worst first. It uses the list up.
static void name_other_hitches(weft_hitch_array *hitches, uint64_t explained, weft_buffer *out) {
    size_t named = 0;
    while (hitches->count && named < OTHER_HITCHES_NAMED) {
        weft_hitch *worst = hitches->items;
        for (weft_hitch *hitch = worst; hitch < hitches->items + hitches->count; hitch++) {
            worst = weft_hitch_is_worse(hitch, worst) ? hitch : worst;
        }
        if (worst->frame != explained) {
            weft_buffer_printf(out, "%s%" PRIu64 " (%s)",
                               named++ ? ", " : "\nOther hitches, for --frame: ", worst->frame,
                               weft_format_duration(worst->duration_ns).text);
        }
        *worst = hitches->items[--hitches->count];
    }
    weft_buffer_printf(out, "%s", !named ? "" : hitches->count ? ", ...\n" : "\n");
}

static bool print_explanation_text(const input *input, const weft_findings *findings,
                                   weft_hitch_array *hitches) {
    weft_buffer out = {.memory = input->memory};
    weft_findings_print(findings, &out);
    name_other_hitches(hitches, findings->frame, &out);
    return terminal_print(&out);
}

static bool show_explanation(const input *input, const arguments *arguments) {
    weft_findings findings = {0};
    weft_hitch_array hitches = {0};
    size_t index = 0;
    bool shown =
        choose_frame(input, arguments, &index) &&
        ((weft_findings_make(&findings, input->memory, &input->snapshot, index) &&
          weft_hitches_of(input->frames, (weft_hitch_config){0}, input->memory, &hitches)) ||
         input_lacks_memory(input));
    if (shown) {
        input_warn(input);
        shown = arguments->given[OPTION_JSON] ? print_explanation_json(input, &findings, &hitches)
                                              : print_explanation_text(input, &findings, &hitches);
    }
    weft_findings_release(&findings, input->memory);
    weft_array_release(input->memory, &hitches);
    return shown;
}

static int run_explain(const arguments *arguments) {
    return input_use(arguments, show_explanation);
}

const command explain_command = {
    .name = "explain",
    .usage = "FILE.weft [--frame N] [OPTIONS]",
    .summary = "why a frame was slow",
    .description =
        "Compares a frame's critical path with that of the median frame, and ranks the causes by\n"
        "the time they added. By default the frame is the hitch that the capture was saved for,\n"
        "or else the slowest, leaving out frame 0 and excused frames.",
    .file_count = 1,
    .options = 1 << OPTION_FRAME | 1 << OPTION_FRAMES,
    .run = run_explain,
};
