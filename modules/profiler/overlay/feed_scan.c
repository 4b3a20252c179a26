// Spreads the reading of frames that are in memory over draws.
#include "base/error.h"
#include "overlay/feed.h"

// No more frames than this could be read in one build.
enum { MOST_SCANNED_FRAMES = WEFT_WORK_A_BUILD / WEFT_WORK_FOR_A_BLOCK };

weft_frames weft_feed_afford(weft_feed *feed, weft_frames frames, bool from_last) {
    size_t count = 0;
    for (; count < frames.count && feed->work_left; count++) {
        const size_t index = frames.first + (from_last ? frames.count - 1 - count : count);
        const size_t work = weft_frame_work(frames.snapshot, index);
        feed->work_left -= WEFT_MIN(work, feed->work_left);
    }
    frames.first += from_last ? frames.count - count : 0;
    frames.count = count;
    return frames;
}

// A live snapshot moves on, and may have only the end of its first frame. So from there back,
// frames are pinned from the history, and `part` is cut down to those.
static weft_frames frames_to_scan(weft_feed *feed, weft_range *part, bool from_last) {
    const weft_range shown = weft_frames_range(weft_frames_all(&feed->snapshot));
    uint64_t count = part->end_frame - part->first_frame;
    if (feed->frozen || part->first_frame > shown.first_frame) {
        return weft_frames_numbered(&feed->snapshot, part->first_frame, count);
    }
    count = WEFT_MIN(count, MOST_SCANNED_FRAMES);
    part->first_frame = from_last ? part->end_frame - count : part->first_frame;
    part->end_frame = part->first_frame + count;
    if (!weft_recording_pin(feed->recording, &feed->visited, *part)) {
        weft_notify(feed->ui, WEFT_INK_ERROR, weft_last_error());
    }
    return weft_frames_all(&feed->visited);
}

bool weft_scan_next(weft_feed *feed, weft_range *left, bool from_last, weft_frames *out) {
    while (!weft_scan_is_over(*left) && feed->work_left) {
        weft_range part = *left;
        const weft_frames frames = frames_to_scan(feed, &part, from_last);
        *out = weft_feed_afford(feed, frames, from_last);
        const weft_range read = out->count < frames.count ? weft_frames_range(*out) : part;
        if (from_last) {
            left->end_frame = read.first_frame;
        } else {
            left->first_frame = read.end_frame;
        }
        if (out->count) {
            return true;
        }
    }
    return false;
}

bool weft_scope_scan_restarts(weft_feed *feed, weft_scope_scan *scan, uint64_t key) {
    const weft_due due = weft_feed_due(feed, &scan->refresh, key);
    if (due == WEFT_NOT_DUE || (due == WEFT_DUE_FOR_NEW_FRAMES && scan->running)) {
        return false;
    }
    scan->frames = scan->left = weft_frames_range(feed->scope.loaded);
    scan->running = true;
    scan->urgent = due == WEFT_DUE_NOW;
    return true;
}
