// weft explain: why one frame was slow, and which others were.
#include "base/error.h"
#include "cli/files.h"
#include "cli/terminal.h"
#include "recording/explanation.h"
#include "recording/hung_frame.h"
#include "reports/death_json.h"
#include "reports/explanation_rows.h"
#include "reports/period_rows.h"
#include "reports/report.h"

#include <inttypes.h>

enum { OTHER_HITCHES_NAMED = 8 };

static bool pin_frame_asked_for(const input *input, uint64_t frame, weft_snapshot *snapshot,
                                size_t *index) {
    const weft_range extent = weft_recording_extent(input->recording);
    if (frame < extent.end_frame &&
        weft_recording_pin_frame(input->recording, snapshot, frame, index)) {
        return true;
    }
    if (weft_range_has(extent, frame)) {
        return false;
    }
    return weft_fail("%s has no frame %" PRIu64 ": its frames are %" PRIu64 "-%" PRIu64,
                     input->path, frame, extent.first_frame, extent.end_frame - 1);
}

// A saved hitch need not be the slowest frame of its capture, so the capture names it.
static bool pin_frame_to_explain(const input *input, const arguments *arguments,
                                 weft_snapshot *snapshot, size_t *index) {
    const weft_recording *recording = input->recording;
    const weft_range extent = weft_recording_extent(recording);
    if (!extent.end_frame) {
        return weft_fail("%s has no frames", input->path);
    }
    if (arguments->given[OPTION_FRAME]) {
        const char *section =
            weft_sections_at(&recording->history->sections, arguments->frame).name;
        if (input->section && strcmp(section, input->section) != 0) {
            return weft_fail("frame %" PRIu64 " is in the section \"%s\", and not in \"%s\"",
                             arguments->frame, section, input->section);
        }
        return pin_frame_asked_for(input, arguments->frame, snapshot, index);
    }
    uint64_t frame = recording->named_frame;
    const bool narrowed = arguments->given[OPTION_FRAMES] || input->section;
    const bool named = recording->names_a_frame && !narrowed && weft_range_has(extent, frame);
    const bool is_last = !named && !narrowed &&
                         (weft_recording_ends_in_death(recording, &frame) ||
                          weft_recording_ends_hung(recording, &frame));
    if (!named && !is_last &&
        !weft_recording_slowest(recording, input->range, input->section, &frame)) {
        return false;
    }
    return weft_recording_pin_frame(recording, snapshot, frame, index);
}

static bool print_explanation_json(const input *input, const weft_findings *findings,
                                   const weft_snapshot *snapshot) {
    const weft_report_request hitches = {.report = &weft_report_hitches,
                                         .recording = input->recording,
                                         .range = input->range,
                                         .section = input->section,
                                         .memory = input->memory};
    weft_json_writer json = {.text.memory = input->memory};
    weft_json_open(&json, NULL, '{');
    if (!weft_death_write_json(input->recording, input->memory, &json)) {
        weft_buffer_release(&json.text);
        return false;
    }
    weft_findings_write_json(findings, snapshot, &json);
    weft_period_write_json(findings, &json);
    weft_json_open(&json, "hitches", '[');
    weft_rows rows = weft_rows_as_json(weft_report_hitches.fields, &json);
    if (!weft_report_add_rows(&hitches, &rows)) {
        weft_buffer_release(&json.text);
        return false;
    }
    weft_buffer_printf(&json.text, "]}\n");
    return terminal_print(&json.text);
}

static bool hitch_is_explained(const weft_hitch *hitch, const weft_findings *findings) {
    const weft_period *period = &findings->period;
    if (hitch->frame == findings->frame) {
        return true;
    }
    if (period->kind == WEFT_PERIOD_NONE || period->kind == WEFT_PERIOD_PERIODIC ||
        findings->story.spike) {
        return false;
    }
    return period->usual_end_frame ? hitch->frame == period->hitch_frame
                                   : weft_range_has(weft_period_range(period), hitch->frame);
}

// Worst first. It uses the list up.
static void name_other_hitches(weft_hitch_array *hitches, const weft_findings *findings,
                               weft_buffer *out) {
    size_t named = 0;
    while (hitches->count && named < OTHER_HITCHES_NAMED) {
        weft_hitch *worst = hitches->items;
        for (weft_hitch *hitch = worst; hitch < hitches->items + hitches->count; hitch++) {
            worst = weft_hitch_is_worse(hitch, worst) ? hitch : worst;
        }
        if (!hitch_is_explained(worst, findings)) {
            weft_buffer_printf(out, "%s%" PRIu64 " (%s)",
                               named++ ? ", " : "\nOther hitches, for --frame: ", worst->frame,
                               weft_format_duration(worst->duration_ns).text);
        }
        *worst = hitches->items[--hitches->count];
    }
    weft_buffer_printf(out, "%s", !named ? "" : hitches->count ? ", ...\n" : "\n");
}

static bool print_explanation_text(const input *input, const weft_findings *findings) {
    weft_hitch_array hitches = {0};
    weft_buffer out = {.memory = input->memory};
    out.failed = !weft_hitches_asked_for(input->recording, input->range, input->section,
                                         input->memory, &hitches);
    weft_findings_print(findings, &out);
    name_other_hitches(&hitches, findings, &out);
    weft_array_release(input->memory, &hitches);
    return terminal_print(&out);
}

static bool explain_pinned_frame(const input *input, const arguments *arguments,
                                 const weft_snapshot *snapshot, size_t index) {
    weft_findings findings = {0};
    weft_explained_frames frames = {0};
    bool shown = weft_recording_explain(input->recording, snapshot, index, input->memory, &findings,
                                        &frames);
    if (shown) {
        shown = arguments->given[OPTION_JSON]
                    ? print_explanation_json(input, &findings, frames.snapshot)
                    : print_explanation_text(input, &findings);
    }
    weft_explained_frames_release(&frames);
    weft_findings_release(&findings, input->memory);
    return shown;
}

static bool show_explanation(const input *input, const arguments *arguments) {
    weft_snapshot snapshot = {0};
    size_t index = 0;
    bool shown = pin_frame_to_explain(input, arguments, &snapshot, &index);
    if (shown) {
        input_warn(input);
        shown = explain_pinned_frame(input, arguments, &snapshot, index);
    }
    weft_snapshot_release(&snapshot);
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
        "or else the one furthest above its section's median, leaving out frame 0 and excused\n"
        "frames. Where a slow period matters more, it is a frame of that, and is compared with\n"
        "frames from before the period. A black box's capture is explained by how its run died.",
    .file_count = 1,
    .options = 1 << OPTION_FRAME | 1 << OPTION_FRAMES,
    .run = run_explain,
};
