// Pausing a running program. A long history is too much to list in one draw, so the frames being
// looked at are shown at once, and all the others join them once they have been listed.
#include "base/error.h"
#include "overlay/feed.h"

enum {
    PAUSED_SHARE_OF_BUDGET = 2,
    FRAMES_LISTED_AT_ONCE = 1024,
    FRAMES_LISTED_A_DRAW = 512,
    SELECTION_MARGIN_FRAMES = WEFT_BASELINE_REACH + 1,
};

void weft_feed_stop_listing(weft_feed *feed) {
    weft_listing *listing = &feed->listing;
    weft_hold_let_go(&listing->hold);
    weft_snapshot_release(&listing->whole);
    weft_lane_plan_release(&listing->lanes, feed->memory);
    weft_array_release(feed->memory, &listing->peaks);
    *listing = (weft_listing){0};
}

// The selection with the frames that it is explained against, or else the latest frames.
static weft_range frames_to_show_first(const weft_feed *feed) {
    weft_range range = feed->listing.range;
    const double selected = weft_number(feed->options, WEFT_OPTION_FRAME);
    range.max_frames = WEFT_MAX(weft_feed_frames_needed(feed), WEFT_HUD_FRAMES);
    if (selected >= 0 && weft_range_has(range, (uint64_t)selected)) {
        const uint64_t count = (uint64_t)weft_number(feed->options, WEFT_OPTION_FRAME_COUNT);
        range.end_frame =
            WEFT_MIN(range.end_frame, (uint64_t)selected + count + SELECTION_MARGIN_FRAMES);
        range.max_frames = WEFT_MAX(range.max_frames, count + 2 * SELECTION_MARGIN_FRAMES);
    }
    return range;
}

static bool pin_first_frames(weft_feed *feed) {
    feed->listing.pinned = frames_to_show_first(feed);
    return weft_snapshot_pin_held(&feed->snapshot, &feed->listing.hold, feed->listing.pinned);
}

bool weft_feed_pin_paused(weft_feed *feed, weft_history *history, weft_range range) {
    weft_listing *listing = &feed->listing;
    weft_feed_stop_listing(feed);
    range.max_bytes = feed->memory->budget / PAUSED_SHARE_OF_BUDGET;
    listing->hold = weft_hold_range(history, range);
    const weft_block *oldest = listing->hold.oldest_block;
    const uint64_t end = WEFT_MIN(weft_range_end(range), listing->hold.end_frame);
    const uint64_t first = oldest ? WEFT_MAX(range.first_frame, oldest->frame) : end;
    if (history->excerpt || end <= first + FRAMES_LISTED_AT_ONCE) {
        weft_feed_stop_listing(feed);
        return weft_snapshot_pin(&feed->snapshot, history, range);
    }
    // A hold begins with a slab, and so may have only part of its first frame.
    const bool is_cut = !listing->hold.has_oldest && first > range.first_frame;
    listing->range = (weft_range){.first_frame = first + is_cut, .end_frame = end};
    listing->next_frame = listing->range.first_frame;
    listing->draw = feed->draws;
    return pin_first_frames(feed);
}

static bool list_more_frames(weft_feed *feed) {
    weft_listing *listing = &feed->listing;
    const weft_range all = listing->range;
    if (!listing->whole.history && !weft_snapshot_make_room(&listing->whole, &listing->hold,
                                                            all.end_frame - all.first_frame)) {
        return false;
    }
    const weft_range part = {
        .first_frame = listing->next_frame,
        .end_frame = WEFT_MIN(listing->next_frame + FRAMES_LISTED_A_DRAW, all.end_frame)};
    if (!weft_snapshot_pin_held(&feed->visited, &listing->hold, part)) {
        return false;
    }
    const weft_frames frames = weft_frames_all(&feed->visited);
    listing->next_frame = part.end_frame;
    weft_system_presence_add(&listing->presence, frames);
    if (!weft_lane_plan_add(&listing->lanes, feed->memory, frames)) {
        return weft_fail("cannot read the history: out of memory");
    }
    if (!weft_snapshot_append(&listing->whole, &feed->visited)) {
        return false;
    }
    weft_peaks_extend(&listing->peaks, feed->memory, &listing->whole);
    return true;
}

static void note_other_frames(weft_feed *feed) {
    weft_feed_stop_adding(feed);
    feed->epoch++;
    feed->pin++;
    feed->loaded = weft_frames_all(&feed->snapshot);
}

static void show_listed_frames(weft_feed *feed) {
    weft_listing *listing = &feed->listing;
    const weft_snapshot first = feed->snapshot;
    feed->snapshot = listing->whole;
    listing->whole = first;
    note_other_frames(feed);
    const weft_peak_list first_peaks = feed->peaks;
    feed->peaks = listing->peaks;
    feed->peaks_epoch = feed->epoch;
    listing->peaks = first_peaks;
    weft_feed_take_lanes(feed, &listing->lanes, listing->presence);
    weft_feed_stop_listing(feed);
}

static void follow_selection(weft_feed *feed) {
    const weft_range wanted = frames_to_show_first(feed), pinned = feed->listing.pinned;
    if (wanted.end_frame == pinned.end_frame && wanted.max_frames <= pinned.max_frames) {
        return;
    }
    const weft_frames selected = weft_selected_frames(feed);
    const bool has_selection =
        selected.count >= (size_t)weft_number(feed->options, WEFT_OPTION_FRAME_COUNT);
    const bool has_margin = selected.first >= SELECTION_MARGIN_FRAMES;
    if (has_selection && has_margin && wanted.end_frame <= pinned.end_frame) {
        return;
    }
    if (!pin_first_frames(feed)) {
        weft_notify(feed->ui, WEFT_INK_ERROR, weft_last_error());
    }
    note_other_frames(feed);
}

void weft_feed_go_on_listing(weft_feed *feed) {
    weft_listing *listing = &feed->listing;
    if (!weft_feed_is_listing(feed)) {
        return;
    }
    follow_selection(feed);
    if (listing->draw == feed->draws) {
        return;
    }
    listing->draw = feed->draws;
    if (listing->next_frame == listing->range.end_frame) {
        show_listed_frames(feed);
    } else if (!list_more_frames(feed)) {
        weft_notify(feed->ui, WEFT_INK_ERROR, weft_last_error());
        weft_feed_stop_listing(feed);
    }
}

weft_feed_times weft_feed_reach(const weft_feed *feed) {
    const weft_snapshot *snapshot = &feed->snapshot;
    if (weft_feed_is_listing(feed)) {
        const weft_hold *hold = &feed->listing.hold;
        const weft_range range = feed->listing.range;
        const weft_block *before = weft_hold_last_block(hold, range.first_frame);
        const weft_block *last = weft_hold_last_block(hold, range.end_frame);
        return (weft_feed_times){before ? before->end : hold->oldest_block->begin,
                                 last ? last->end : 0};
    }
    if (!snapshot->frames.count) {
        return (weft_feed_times){0};
    }
    return (weft_feed_times){snapshot->frames.items[0].begin,
                             snapshot->frames.items[snapshot->frames.count - 1].end};
}
