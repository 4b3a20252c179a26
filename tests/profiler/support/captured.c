// Scratch files for captures, and comparing histories.
#include "tests/profiler/support/captured.h"

#include "capture/saver.h"
#include "query/call.h"
#include "reports/statistics.h"
#include "session/session.h"

#include <stdlib.h>

static char folder[] = "/tmp/weft-test-XXXXXX";

int scratch_setup(void **state) {
    (void)state;
    return mkdtemp(folder) ? 0 : -1;
}

const char *scratch(const char *name) {
    static char paths[4][512];
    static unsigned next;
    char *path = paths[next++ % 4];
    snprintf(path, sizeof paths[0], "%s/%s", folder, name);
    return path;
}

static void remove_entry(void *context, const char *name) {
    (void)context;
    remove(scratch(name));
}

int scratch_teardown(void **state) {
    (void)state;
    weft_folder_list(folder, remove_entry, NULL);
    return remove(folder);
}

static void count_entry(void *count, const char *name) {
    *(size_t *)count += name != NULL;
}

size_t scratch_file_count(void) {
    size_t count = 0;
    weft_folder_list(folder, count_entry, &count);
    return count;
}

weft_capture *open_capture(const char *path) {
    weft_capture *capture = weft_capture_open(path, (weft_capture_options){0});
    if (!capture) {
        fail_msg("%s", weft_last_error());
        abort();
    }
    return capture;
}

weft_capture *save_and_open(void) {
    if (weft_save(scratch("saved.weft")) != 0) {
        fail_msg("%s", weft_last_error());
    }
    return open_capture(scratch("saved.weft"));
}

weft_capture *save_and_open_indexed(const char *path) {
    weft_saver *saver = weft_saver_create(live_history(), path, 0, UINT64_MAX);
    assert_non_null(saver);
    saver->writer.keeper = live_recording()->keeper;
    saver->writer.compresses = false;
    saver->writer.chunk_bytes = 4096;
    assert_true(weft_saver_pin(saver));
    assert_true(weft_saver_finish(saver));
    weft_saver_destroy(saver);
    weft_capture *capture = weft_capture_open(path, (weft_capture_options){.most_loaded = 1});
    assert_non_null(capture);
    return capture;
}

void assert_last_error_has(const char *text) {
    if (!strstr(weft_last_error(), text)) {
        fail_msg("\"%s\" does not say \"%s\"", weft_last_error(), text);
    }
}

void assert_refused(const char *path, const char *cause) {
    assert_null(weft_capture_open(path, (weft_capture_options){0}));
    assert_last_error_has(cause);
}

void write_plain_copy(weft_capture *capture, const char *path) {
    weft_saver *saver = weft_saver_create(&capture->history, path, 0, UINT64_MAX);
    assert_non_null(saver);
    saver->writer.compresses = false;
    saver->writer.keeper = capture->lists_hitches ? &capture->keeper : NULL;
    assert_true(weft_capture_write_details(&saver->writer, &capture->details) &&
                weft_saver_pin(saver) && weft_saver_finish(saver));
    weft_saver_destroy(saver);
}

const weft_recording *live_recording(void) {
    const weft_session *session = weft_session_hold();
    weft_session_let_go();
    return &session->recording;
}

weft_history *live_history(void) {
    weft_session *session = weft_session_hold();
    weft_session_let_go();
    return &session->history;
}

static weft_snapshot pin_all(weft_history *history) {
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, history, (weft_range){0}));
    return snapshot;
}

history_overview overview_of(weft_history *history) {
    weft_snapshot snapshot = pin_all(history);
    const weft_pace pace = weft_pace_extremes(weft_frames_all(&snapshot));
    const weft_contents contents = weft_contents_of(weft_frames_all(&snapshot));
    weft_snapshot_release(&snapshot);
    return (history_overview){pace.count, pace.frames_with_gaps, contents.zones, pace.duration_ns};
}

zone_summary summary_of(weft_history *history, const char *zone, const char *track) {
    weft_snapshot snapshot = pin_all(history);
    weft_statistics statistics = {0};
    weft_statistics_start(
        &statistics, history->memory,
        (weft_breakdown_request){.catalog = history->catalog, .calls = true, .track = track});
    assert_true(weft_statistics_of_frames(&statistics, weft_frames_all(&snapshot)));
    const uint32_t site = weft_catalog_find_zone(history->catalog, zone);
    const uint32_t row = weft_breakdown_find(&statistics.zones, site);
    const weft_stats stats = weft_breakdown_stats(&statistics.zones, site);
    weft_row_spreads *spreads = &statistics.zones.spreads.items[row];
    const zone_summary found = {stats.calls,         spreads->open_calls,
                                stats.time.total_ns, stats.self.total_ns,
                                stats.suspended_ns,  weft_distribution_spread(&spreads->calls)};
    weft_statistics_release(&statistics);
    weft_snapshot_release(&snapshot);
    if (!row) {
        fail_msg("%s did not run", zone);
    }
    return found;
}

static void assert_same_column(const weft_block *a, const weft_track *track_a, const weft_block *b,
                               const weft_track *track_b, uint32_t column) {
    const weft_spans first = weft_block_column(a, track_a, column);
    const weft_spans second = weft_block_column(b, track_b, column);
    const uint32_t meaningless = column == 1 ? WEFT_SPAN_FIRST_CHILD : 0;
    assert_int_equal(first.count, second.count);
    for (uint32_t i = 0; i < first.count; i++) {
        assert_int_equal(first.items[i].begin, second.items[i].begin);
        assert_int_equal(first.items[i].end, second.items[i].end);
        assert_int_equal(first.items[i].what | meaningless, second.items[i].what | meaningless);
    }
}

static const weft_event *next_event_of(const weft_block *block, uint32_t track, uint32_t *index) {
    while (*index < block->event_count && block->events[*index].track != track) {
        ++*index;
    }
    return *index < block->event_count ? &block->events[(*index)++] : NULL;
}

// Events of different tracks at one time may come in any order.
static void assert_same_events(const weft_block *a, const weft_block *b, uint32_t track) {
    uint32_t index_a = 0, index_b = 0;
    for (const weft_event *first; (first = next_event_of(a, track, &index_a));) {
        const weft_event *second = next_event_of(b, track, &index_b);
        if (!second) {
            fail_msg("an event of kind %d is missing", first->kind);
            return;
        }
        const uint64_t fields[][2] = {
            {first->kind, second->kind}, {first->time, second->time},   {first->site, second->site},
            {first->zone, second->zone}, {first->depth, second->depth}, {first->span, second->span},
            {first->a, second->a},       {first->b, second->b},
        };
        for (size_t i = 0; i < WEFT_COUNT_OF(fields); i++) {
            assert_int_equal(fields[i][0], fields[i][1]);
        }
        if (weft_event_has_text(first->kind)) {
            assert_string_equal(weft_event_text(a, first), weft_event_text(b, second));
        } else {
            assert_int_equal(first->other, second->other);
        }
    }
}

static void assert_same_totals(const weft_block *a, const weft_block *b, bool whole) {
    assert_int_equal(a->total_count, b->total_count);
    for (const weft_total *first = a->totals; first < a->totals + a->total_count; first++) {
        const weft_total *second = b->totals;
        while (second < b->totals + b->total_count - 1 && second->site != first->site) {
            second++;
        }
        assert_memory_equal(first, second,
                            whole ? sizeof *first : offsetof(weft_total, min_call_ns));
    }
}

static void assert_same_block(const weft_block *a, const weft_block *b, bool whole) {
    const uint64_t fields[][2] = {
        {a->frame, b->frame},     {a->flags, b->flags},
        {a->zones, b->zones},     {a->dropped, b->dropped},
        {a->busy_ns, b->busy_ns}, {a->track_count, b->track_count},
        {a->end, b->end},         {a->event_count, b->event_count},
        {a->begin, b->begin},     {a->held_count, b->held_count},
    };
    for (size_t i = 0; i < WEFT_COUNT_OF(fields); i++) {
        assert_int_equal(fields[i][0], fields[i][1]);
    }
    assert_memory_equal(a->held, b->held, a->held_count * sizeof *a->held);
    for (uint32_t i = 0; i < a->track_count; i++) {
        assert_memory_equal(&a->tracks[i], &b->tracks[i], sizeof(weft_track));
        for (uint32_t column = 0; column < a->tracks[i].column_count; column++) {
            assert_same_column(a, &a->tracks[i], b, &b->tracks[i], column);
        }
        assert_same_events(a, b, i);
    }
    assert_same_totals(a, b, whole);
}

void assert_same_blocks(weft_history *original, weft_history *opened, bool whole) {
    weft_snapshot first = pin_all(original), second = pin_all(opened);
    assert_true(second.frames.count > 0);
    const weft_frames all = weft_frames_all(&second);
    const weft_frame_info *start = weft_snapshot_frame(&first, second.frames.items->number);
    assert_non_null(start);
    const weft_frames same = {&first, (size_t)(start - first.frames.items), all.count};
    assert_true(same.first + same.count <= first.frames.count);
    assert_true(!whole || same.count == first.frames.count);
    const weft_blocks lists[][2] = {{weft_frames_blocks(same), weft_frames_blocks(all)},
                                    {weft_frames_gpu_blocks(same), weft_frames_gpu_blocks(all)}};
    for (size_t kind = 0; kind < WEFT_COUNT_OF(lists); kind++) {
        assert_int_equal(lists[kind][0].count, lists[kind][1].count);
        for (size_t i = 0; i < lists[kind][0].count; i++) {
            assert_same_block(lists[kind][0].items[i], lists[kind][1].items[i], whole);
        }
    }
    weft_snapshot_release(&first);
    weft_snapshot_release(&second);
}
