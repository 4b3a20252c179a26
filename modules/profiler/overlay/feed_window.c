// A long capture's snapshot has every frame of a section in outline, and zones only for a window.
// This moves the window, and sweeps over the frames outside it.
#include "base/error.h"
#include "overlay/feed.h"

// A sweep reads this share of a window with each draw.
enum { SWEEP_SHARE_OF_WINDOW = 4 };
// The timeline looks this far to each side for the ends of waits and flows.
enum { WINDOW_MARGIN_FRAMES = 8 };

// Once its zones are loaded.
static size_t bytes_of_frame(const weft_snapshot *snapshot, size_t index) {
    const weft_frames one = {snapshot, index, 1};
    const weft_blocks both[] = {weft_frames_blocks(one), weft_frames_gpu_blocks(one)};
    size_t bytes = 0;
    for (size_t kind = 0; kind < WEFT_COUNT_OF(both); kind++) {
        for (size_t i = 0; i < both[kind].count; i++) {
            bytes += both[kind].items[i]->size;
        }
    }
    return bytes;
}

// As many of the frames as fit, from the first or from the last, and at least one.
static weft_frames frames_that_fit(weft_frames frames, size_t room, bool from_last) {
    size_t count = 0;
    for (size_t bytes = 0; count < frames.count; count++) {
        bytes += bytes_of_frame(frames.snapshot,
                                frames.first + (from_last ? frames.count - 1 - count : count));
        if (count && bytes > room) {
            break;
        }
    }
    return (weft_frames){frames.snapshot, frames.first + (from_last ? frames.count - count : 0),
                         count};
}

// Adds a frame to each side in turn, up to `most` a side, while they fit.
static weft_frames grow_window(weft_frames frames, size_t room, size_t most) {
    const weft_snapshot *snapshot = frames.snapshot;
    size_t bytes = 0;
    for (size_t i = 0; i < frames.count; i++) {
        bytes += bytes_of_frame(snapshot, frames.first + i);
    }
    for (size_t step = 0; step < most; step++) {
        const size_t end = frames.first + frames.count;
        const size_t before = frames.first > 0, after = end < snapshot->frames.count;
        bytes += before ? bytes_of_frame(snapshot, frames.first - 1) : 0;
        bytes += after ? bytes_of_frame(snapshot, end) : 0;
        if (bytes > room || before + after == 0) {
            break;
        }
        frames.first -= before;
        frames.count += before + after;
    }
    return frames;
}

static bool has_all_of(weft_frames frames, weft_frames part) {
    return weft_frames_within(frames, part).count == part.count;
}

// Where it is going, and not where it is: it eases there past frames that are not worth loading.
static weft_frames frames_in_timeline(const weft_feed *feed) {
    const weft_snapshot *snapshot = &feed->snapshot;
    const int64_t begin = weft_nanoseconds(feed->options, WEFT_OPTION_ZOOM_START_MS);
    const int64_t length = weft_nanoseconds(feed->options, WEFT_OPTION_ZOOM_MS);
    if (length > 0) {
        return weft_frames_between(snapshot, begin, begin + length);
    }
    const weft_frames selected = weft_selected_frames(feed);
    if (selected.count) {
        return selected;
    }
    const int64_t end = snapshot->frames.items[snapshot->frames.count - 1].end;
    const int64_t span = weft_nanoseconds(feed->options, WEFT_OPTION_TIMELINE_MS);
    return weft_frames_between(snapshot, end - span - 1, end);
}

static weft_frames choose_window(const weft_feed *feed) {
    const bool timeline = weft_shows_view(feed->options, WEFT_VIEW_TIMELINE);
    const weft_frames wanted = timeline ? frames_in_timeline(feed) : feed->scope.frames;
    const size_t room = feed->window_bytes;
    if (!wanted.count) {
        return feed->loaded;
    }
    const weft_frames tail = frames_that_fit(wanted, room, true);
    if (tail.count == wanted.count) {
        const weft_frames needed = grow_window(wanted, room, timeline ? WINDOW_MARGIN_FRAMES : 0);
        // Half a window is quicker to load, and leaves room enough to move in.
        return has_all_of(feed->loaded, needed)
                   ? feed->loaded
                   : grow_window(grow_window(needed, room / 2, SIZE_MAX), room, needed.count / 2);
    }
    if (!timeline) {
        return tail;
    }
    const weft_frames middle = {wanted.snapshot, wanted.first + wanted.count / 2, 1};
    const bool in_sight = feed->loaded.count && has_all_of(wanted, feed->loaded);
    return in_sight || has_all_of(feed->loaded, middle) ? feed->loaded
                                                        : grow_window(middle, room, SIZE_MAX);
}

void weft_feed_move_window(weft_feed *feed) {
    if (!feed->snapshot.frames.count) {
        return;
    }
    const weft_frames window = choose_window(feed);
    const bool same = window.first == feed->loaded.first && window.count == feed->loaded.count;
    const weft_range detailed = weft_frames_range(window);
    if (same || memcmp(&detailed, &feed->unreadable, sizeof detailed) == 0) {
        return;
    }
    const weft_range all = weft_frames_range(weft_frames_all(&feed->snapshot));
    feed->pin++;
    feed->loaded = window;
    if (weft_recording_pin_outline(feed->recording, &feed->snapshot, all, detailed)) {
        return;
    }
    weft_notify(feed->ui, WEFT_INK_ERROR, weft_last_error());
    feed->unreadable = detailed;
    feed->loaded.count = 0;
    if (!weft_recording_pin_outline(feed->recording, &feed->snapshot, all, WEFT_NO_FRAMES)) {
        feed->epoch++;
    }
}

void weft_sweep_advance(weft_feed *feed, weft_sweep *sweep, weft_frames_visitor *visit,
                        void *context) {
    weft_frames run = sweep->left;
    const bool loaded = has_all_of(feed->loaded, run);
    if (!run.count || (!loaded && (!feed->ui->drawing || sweep->draw == feed->draws))) {
        return;
    }
    sweep->draw = feed->draws;
    bool read;
    if (loaded) {
        run = feed->frozen ? weft_feed_afford(feed, run, sweep->from_last) : run;
        read = !run.count || visit(context, run);
    } else {
        run = frames_that_fit(run, feed->window_bytes / SWEEP_SHARE_OF_WINDOW, sweep->from_last);
        read = weft_recording_walk(feed->recording, weft_frames_range(run), visit, context);
    }
    sweep->left.first += sweep->from_last ? 0 : run.count;
    sweep->left.count -= run.count;
    if (!read) {
        weft_notify(feed->ui, WEFT_INK_ERROR, weft_last_error());
        sweep->failed = true;
        sweep->left.count = 0;
    }
}

weft_line_text weft_sweep_progress(const weft_sweep *sweep, const char *doing) {
    if (sweep->failed) {
        return weft_show("Some frames cannot be read");
    }
    const size_t done = sweep->count - sweep->left.count;
    return weft_show("%s… %d%%", doing, (int)(100 * done / WEFT_MAX(sweep->count, 1)));
}
