// Searching the timeline: counting the calls that match, and stepping from one to the next.
#include "overlay/views/timeline.h"

// A GPU runs a frame's calls up to this many frames after the CPU has.
enum { SEARCH_MARGIN_FRAMES = 16, MOST_STEPPED_FRAMES = 1024 };

static bool count_swept_matches(void *context, weft_frames frames) {
    const weft_view *view = context;
    weft_timeline_state *state = view->state;
    const weft_snapshot *shown = &view->feed->snapshot;
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const uint64_t calls =
            weft_search_count((weft_frames){frames.snapshot, i, 1}, &state->search);
        const weft_frame_info *frame =
            weft_snapshot_frame(shown, frames.snapshot->frames.items[i].number);
        state->match_count += calls;
        if (frame && state->frames_with_match.count) {
            state->frames_with_match.items[frame - shown->frames.items] = calls > 0;
        }
    }
    return true;
}

static void update_frozen_search(weft_view *view) {
    weft_timeline_state *state = view->state;
    const char *text = weft_value(view->options, WEFT_OPTION_SEARCH)->text;
    const uint64_t key = weft_text_hash(text, strlen(text)) + view->feed->epoch;
    weft_name_filter_update(&state->search, view->feed->snapshot.catalog, view->memory, text);
    const weft_frames all = weft_frames_all(&view->feed->snapshot);
    if (key != state->search_key) {
        state->search_key = key;
        state->match_count = 0;
        state->search_sweep = weft_sweep_of(all);
        const bool room = weft_array_reserve(view->memory, &state->frames_with_match, all.count);
        state->frames_with_match.count = room ? all.count : 0;
        for (size_t i = 0; i < state->frames_with_match.count; i++) {
            state->frames_with_match.items[i] = false;
        }
    }
    weft_sweep_advance(view->feed, &state->search_sweep, count_swept_matches, view);
}

void weft_timeline_update_search(weft_timeline *timeline) {
    weft_view *view = timeline->view;
    weft_timeline_state *state = timeline->state;
    const char *text = weft_value(view->options, WEFT_OPTION_SEARCH)->text;
    const uint64_t key = weft_text_hash(text, strlen(text));
    timeline->searching = *text;
    if (!*text) {
        state->match_step = 0;
        return;
    }
    if (view->feed->frozen) {
        update_frozen_search(view);
        return;
    }
    weft_name_filter_update(&state->search, view->feed->snapshot.catalog, view->memory, text);
    if (weft_feed_due(view->feed, &state->search_refresh, key)) {
        state->search_sweep = (weft_sweep){0};
        state->match_count =
            weft_search_count(weft_frames_all(&view->feed->snapshot), &state->search);
    }
}

static void show_match(weft_view *view, weft_search_cursor cursor, weft_time_span span) {
    weft_timeline_state *state = view->state;
    state->match = cursor;
    state->marked = weft_call_at(&view->feed->snapshot, cursor.place);
    view->ui->pinned.shown = false;
    state->reveal_match = true;
    const double length =
        WEFT_MAX((double)(state->marked.end - cursor.begin), WEFT_SHORTEST_SPAN_NS);
    const bool legible = length > span.length / 100 && length < 0.9 * span.length;
    const double shown = legible ? span.length : 5 * length;
    weft_zoom_to_span(view, (weft_time_span){(double)cursor.begin + (length - shown) / 2, shown});
}

// The nearest frame with a match from `from` on, going round at the ends. False if there is none,
// or if the search has not got far enough to tell.
static bool find_frame_with_match(const weft_timeline_state *state, size_t from, bool forward,
                                  size_t *index) {
    const size_t count = state->frames_with_match.count;
    const size_t swept = count - WEFT_MIN(count, state->search_sweep.left.count);
    const bool *matches = state->frames_with_match.items;
    size_t at = count ? from % count : 0;
    for (size_t step = 0; step < count && at < swept; step++) {
        if (matches[at]) {
            *index = at;
            return true;
        }
        at = forward ? (at + 1 < count ? at + 1 : 0) : (at ? at : count) - 1;
    }
    return false;
}

static weft_frames frames_near(weft_frames frames) {
    const size_t before = WEFT_MIN(frames.first, SEARCH_MARGIN_FRAMES);
    const weft_frames wider = {frames.snapshot, frames.first - before,
                               before + frames.count + SEARCH_MARGIN_FRAMES};
    return weft_frames_within(wider, weft_frames_all(frames.snapshot));
}

static weft_search_cursor cursor_before_all(bool forward) {
    return (weft_search_cursor){.begin = forward ? INT64_MIN : INT64_MAX};
}

// Reads only the frames near the cursor, and near the next that the sweep found a match in. The
// step waits if the sweep has not got that far.
static bool step_in_long_history(weft_view *view, weft_search_cursor *cursor) {
    weft_timeline_state *state = view->state;
    const weft_snapshot *snapshot = &view->feed->snapshot;
    const bool forward = state->match_step > 0;
    const size_t count = snapshot->frames.count;
    const size_t at = WEFT_MIN(weft_snapshot_frame_at(snapshot, cursor->begin), count - 1);
    const weft_frames here = frames_near((weft_frames){snapshot, at, 1});
    if (weft_search_step(here, &state->search, forward, cursor)) {
        return true;
    }
    size_t index;
    const size_t from = forward ? here.first + here.count : here.first + count - 1;
    if (!find_frame_with_match(state, from, forward, &index)) {
        return false;
    }
    *cursor = cursor_before_all(forward);
    return weft_search_step((weft_frames){snapshot, index, 1}, &state->search, forward, cursor);
}

static bool step_in_few_frames(weft_view *view, weft_search_cursor *cursor) {
    const weft_timeline_state *state = view->state;
    const weft_frames all = weft_frames_all(&view->feed->snapshot);
    const bool forward = state->match_step > 0;
    if (weft_search_step(all, &state->search, forward, cursor)) {
        return true;
    }
    *cursor = cursor_before_all(forward);
    return weft_search_step(all, &state->search, forward, cursor);
}

// Goes to a frame whose zones may not be loaded. The step is taken from there once they are.
static void go_to_frame_with_match(weft_view *view, size_t from, bool forward) {
    weft_timeline_state *state = view->state;
    size_t index;
    if (!find_frame_with_match(state, from, forward, &index)) {
        state->match_step = state->search_sweep.left.count ? state->match_step : 0;
        return;
    }
    const weft_frame_info *frame = &view->feed->snapshot.frames.items[index];
    state->match = (weft_search_cursor){0};
    state->match_is_near = true;
    weft_zoom_to_span(view, (weft_time_span){(double)frame->begin,
                                             (double)WEFT_MAX(frame->end - frame->begin, 1)});
}

static void step_in_long_capture(weft_view *view, weft_search_cursor cursor, weft_time_span span) {
    weft_timeline_state *state = view->state;
    const weft_snapshot *snapshot = &view->feed->snapshot;
    const weft_frames loaded = view->feed->loaded;
    const bool forward = state->match_step > 0, is_near = state->match_is_near;
    const size_t count = snapshot->frames.count;
    size_t from = WEFT_MIN(weft_snapshot_frame_at(snapshot, cursor.begin), count - 1);
    state->match_is_near = false;
    if (is_near || from - loaded.first < loaded.count) {
        const bool found = weft_search_step(frames_near(loaded), &state->search, forward, &cursor);
        if (found && (is_near || weft_snapshot_frame_at(snapshot, cursor.begin) - loaded.first <
                                     loaded.count)) {
            state->match_step = 0;
            show_match(view, cursor, span);
            return;
        }
        from = forward ? loaded.first + loaded.count : loaded.first + count - 1;
    }
    if (is_near) {
        state->match_step = 0;
        return;
    }
    go_to_frame_with_match(view, from, forward);
}

void weft_timeline_step_to_match(weft_view *view, weft_time_span span) {
    weft_timeline_state *state = view->state;
    const weft_snapshot *snapshot = &view->feed->snapshot;
    const bool forward = state->match_step > 0;
    weft_search_cursor cursor = state->match;
    if (!view->feed->frozen || !snapshot->frames.count ||
        !*weft_value(view->options, WEFT_OPTION_SEARCH)->text) {
        state->match_step = 0;
        return;
    }
    if (!cursor.place.track || (double)cursor.begin < span.begin ||
        (double)cursor.begin > span.begin + span.length) {
        cursor = (weft_search_cursor){.begin = (int64_t)(span.begin + (forward ? 0 : span.length))};
    }
    if (view->feed->recording->source) {
        // The window moves only when drawing.
        if (view->ui->drawing) {
            step_in_long_capture(view, cursor, span);
        }
        return;
    }
    const bool is_long = snapshot->frames.count > MOST_STEPPED_FRAMES;
    if (is_long) {
        update_frozen_search(view);
    }
    const bool found =
        is_long ? step_in_long_history(view, &cursor) : step_in_few_frames(view, &cursor);
    if (found || !is_long || !state->search_sweep.left.count) {
        state->match_step = 0;
    }
    if (found) {
        show_match(view, cursor, span);
    }
}
