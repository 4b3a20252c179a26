// Every query and view, on a history that may hold anything that a reader lets through.
#include "tests/profiler/support/exercise.h"

#include "capture/checksum.h"
#include "capture/format.h"
#include "capture/wire.h"
#include "explain/explain.h"
#include "overlay/settings.h"
#include "query/contents.h"
#include "query/segments.h"
#include "reports/comparison_report.h"
#include "reports/report.h"
#include "reports/statistics.h"

#include <stdlib.h>

static bool count_call(void *count, const weft_call *call) {
    *(size_t *)count += call->end_ns >= call->begin_ns;
    return true;
}

static void count_segment(void *count, const weft_segment *segment) {
    if (segment->end < segment->begin) {
        abort();
    }
    ++*(size_t *)count;
}

static size_t run_queries(weft_frames frames, weft_memory *memory) {
    size_t count = 0;
    for (size_t i = 0; i < frames.count; i++) {
        weft_calls_walk(frames.snapshot, frames.first + i, memory, count_call, &count);
    }
    for (int gpu = 0; gpu < 2; gpu++) {
        const weft_blocks blocks =
            gpu ? weft_frames_gpu_blocks(frames) : weft_frames_blocks(frames);
        for (size_t i = 0; i < blocks.count; i++) {
            weft_segments_walk(blocks.items[i], memory, count_segment, &count);
        }
    }
    weft_statistics statistics = {0};
    weft_statistics_start(
        &statistics, memory,
        (weft_breakdown_request){.catalog = frames.snapshot->catalog, .calls = true, .track = "*"});
    weft_statistics_of_frames(&statistics, frames);
    count += statistics.zones.rows.count + weft_contents_of(frames).open_zones;
    weft_statistics_release(&statistics);
    return count;
}

static size_t print_reports(const weft_recording *recording, weft_range range) {
    weft_buffer text = {.memory = recording->history->memory};
    weft_report_request request = {.recording = recording, .range = range, .memory = text.memory};
    for (size_t i = 0; (request.report = weft_report_at(i)); i++) {
        weft_report_print(&request, &text);
    }
    const size_t count = text.bytes.count;
    weft_buffer_release(&text);
    return count;
}

// Whatever the history holds, a critical path covers its frame exactly.
static size_t explain_frames(weft_frames frames, weft_memory *memory) {
    weft_buffer text = {.memory = memory};
    weft_findings findings = {0};
    for (size_t i = frames.first; i < frames.first + WEFT_MIN(frames.count, 8); i++) {
        if (weft_findings_make(&findings, memory, frames.snapshot, i)) {
            int64_t time = findings.begin;
            for (size_t at = 0; at < findings.path.stretches.count; at++) {
                const weft_path_stretch *stretch = &findings.path.stretches.items[at];
                time = stretch->begin == time ? stretch->end : INT64_MIN;
            }
            if (time != findings.end) {
                abort();
            }
            weft_findings_print(&findings, &text);
        }
    }
    const size_t count = text.bytes.count;
    weft_findings_release(&findings, memory);
    weft_buffer_release(&text);
    return count;
}

static size_t compare_with_itself(const weft_recording *recording) {
    weft_buffer text = {.memory = recording->history->memory};
    weft_run_profile run = {0};
    weft_compared_runs runs = {.runs = {&run, &run}, .run_counts = {1, 1}};
    if (weft_run_profile_read(&run, text.memory, recording, (weft_range){0}, NULL) &&
        weft_compared_runs_judge(&runs, text.memory, 0)) {
        weft_compared_runs_print(&runs, true, SIZE_MAX, &text);
    }
    const size_t count = text.bytes.count;
    weft_compared_runs_release(&runs);
    weft_run_profile_release(&run);
    weft_buffer_release(&text);
    return count;
}

static void measure_plain_cell(void *context, int pixel_size, int *width, int *height) {
    (void)context;
    *width = pixel_size * 6 / 10;
    *height = pixel_size * 13 / 10;
}

static weft_quad make_plain_glyph(void *context, uint32_t character, int pixel_size) {
    (void)context, (void)character;
    return (weft_quad){.x1 = (float)pixel_size / 2, .y1 = (float)pixel_size};
}

// Draws each view, and then again with the pointer on a few places, for their tooltips.
static size_t draw_views(const weft_recording *recording) {
    static const weft_font font = {.cell = measure_plain_cell, .glyph = make_plain_glyph};
    const weft_screen screen = {.width = 800, .height = 480, .seconds = 1, .font = &font};
    weft_overlay *overlay = weft_overlay_create();
    if (!overlay) {
        return 0;
    }
    size_t count = 0;
    weft_overlay_show_recording(overlay, recording, "exercise");
    weft_overlay_toggle(overlay);
    for (const char *const *view = weft_setting_find("view")->choices; *view; view++) {
        weft_overlay_set(overlay, "view", *view);
        for (int y = 0; y < 240; y += 48) {
            const weft_quad *quads;
            count += weft_overlay_draw(overlay, &screen, &quads);
            weft_overlay_input(
                overlay,
                &(weft_input){.kind = WEFT_INPUT_MOUSE_MOVE, .x = 400, .y = (float)y + 50});
        }
    }
    if (weft_overlay_explain(overlay, WEFT_WORST_FRAME) == 0) {
        const weft_quad *quads;
        count += weft_overlay_draw(overlay, &screen, &quads);
    }
    weft_overlay_destroy(overlay);
    return count;
}

size_t exercise_recording(const weft_recording *recording) {
    weft_history *history = recording->history;
    weft_snapshot snapshot = {0};
    size_t count = 0;
    if (weft_recording_pin(recording, &snapshot, (weft_range){0})) {
        count += run_queries(weft_frames_all(&snapshot), history->memory);
        count += explain_frames(weft_frames_all(&snapshot), history->memory);
        count += run_queries(weft_frames_latest(&snapshot, 1), history->memory);
    }
    weft_snapshot_release(&snapshot);
    const uint64_t end = weft_recording_extent(recording).end_frame;
    count += print_reports(recording, (weft_range){0});
    count += print_reports(recording, (weft_range){.first_frame = end - 1});
    count += compare_with_itself(recording);
    return count + draw_views(recording);
}

void repair_checksums(uint8_t *bytes, size_t size) {
    static weft_checksum_table table;
    if (!table.slices[0][1]) {
        weft_checksum_init(&table);
    }
    for (size_t at = WEFT_CAPTURE_HEADER_SIZE; at + WEFT_CHUNK_HEADER_SIZE <= size;) {
        uint8_t *header = bytes + at;
        const size_t stored_size = weft_load_32(header + 8);
        at += WEFT_CHUNK_HEADER_SIZE;
        if (stored_size <= size - at) {
            weft_store_32(header + 16, weft_checksum(&table, bytes + at, stored_size));
        }
        weft_store_32(header + 20, weft_checksum(&table, header, 20));
        at += stored_size;
    }
}
