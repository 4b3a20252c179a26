// Every query and view, on a history that may hold anything that a reader lets through.
#include "tests/profiler/support/exercise.h"

#include "capture/checksum.h"
#include "capture/format.h"
#include "capture/wire.h"
#include "overlay/settings.h"
#include "query/compare.h"
#include "query/explain.h"
#include "query/overview.h"
#include "query/report.h"
#include "query/segments.h"
#include "query/zone_summary.h"

#include <stdlib.h>

static void count_row(void *count, const weft_cell *cells) {
    *(size_t *)count += cells != NULL;
}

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
    for (size_t i = 0; weft_report_at(i); i++) {
        weft_report_at(i)->run(&(weft_report_run){frames, memory, count_row, &count});
    }
    for (size_t i = 0; i < frames.count; i++) {
        weft_calls_walk(frames.snapshot, frames.first + i, memory, count_call, &count);
    }
    for (int gpu = 0; gpu < 2; gpu++) {
        const weft_blocks blocks =
            gpu ? weft_frames_gpu_blocks(frames) : weft_frames_blocks(frames);
        for (size_t i = 0; i < blocks.count; i++) {
            weft_segments_walk(frames, gpu, i, memory, count_segment, &count);
        }
    }
    weft_overview overview;
    weft_zone_summary_list zones = {0};
    weft_overview_of(frames, memory, &overview);
    weft_zones_summarise(frames, (weft_zone_filter){"*", "*"}, memory, &zones);
    count += zones.count;
    weft_array_release(memory, &zones);
    return count;
}

// Whatever the history holds, a critical path covers its frame exactly.
static size_t explain_and_compare(weft_frames frames, weft_memory *memory) {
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
    weft_profile profile = {0};
    weft_comparison comparison = {0};
    if (weft_profile_make(&profile, memory, frames) &&
        weft_compare_runs(&comparison, memory, (weft_runs){&profile, 1}, (weft_runs){&profile, 1},
                          0)) {
        weft_comparison_print(&comparison, true, SIZE_MAX, &text);
    }
    const size_t count = text.bytes.count;
    weft_comparison_release(&comparison);
    weft_profile_release(&profile);
    weft_findings_release(&findings, memory);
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
static size_t draw_views(weft_history *history) {
    static const weft_font font = {.cell = measure_plain_cell, .glyph = make_plain_glyph};
    const weft_screen screen = {.width = 800, .height = 480, .seconds = 1, .font = &font};
    weft_overlay *overlay = weft_overlay_create();
    if (!overlay) {
        return 0;
    }
    size_t count = 0;
    weft_overlay_show_history(overlay, history, "exercise");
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

size_t exercise_history(weft_history *history) {
    weft_snapshot snapshot = {0};
    size_t count = 0;
    if (weft_snapshot_pin(&snapshot, history, (weft_range){0})) {
        count += run_queries(weft_frames_all(&snapshot), history->memory);
        count += explain_and_compare(weft_frames_all(&snapshot), history->memory);
        count += run_queries(weft_frames_latest(&snapshot, 1), history->memory);
    }
    weft_snapshot_release(&snapshot);
    return count + draw_views(history);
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
