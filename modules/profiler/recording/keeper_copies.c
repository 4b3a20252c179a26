// The copies of hitches: when they are made, which make way, and which has a frame.
#include "recording/keeper_copies.h"

#include "recording/keeper_judging.h"

enum {
    // A frame's share of copying is this much, or two of an excerpt's parts if that is more.
    HITCH_COPY_BYTES_A_FRAME = 256 << 10,
    HITCH_COPY_PARTS_A_FRAME = 2,
    // Neighbours are left out until a copy takes no more than this part of the budget.
    HITCH_COPY_BUDGET_DIVISOR = 4,
    // A hitch of several frames takes up to this many more after its worst.
    HITCH_COPY_MOST_LATER_FRAMES = 4,
};

size_t weft_keeper_budget_for_copies(const weft_keeper *keeper) {
    const size_t chosen = keeper->watch.config.memory_budget;
    return chosen ? chosen : keeper->memory->budget / 8;
}

static weft_hitch *listed_hitch(const weft_keeper *keeper, uint64_t frame) {
    return (weft_hitch *)weft_hitches_find(&keeper->hitches, frame);
}

static void drop_hitch_copy(weft_keeper *keeper, weft_hitch_copy *copy) {
    weft_hitch *hitch = listed_hitch(keeper, copy->frame);
    if (hitch) {
        hitch->copied = false;
    }
    keeper->copy_bytes -= copy->excerpt ? copy->excerpt->bytes : 0;
    weft_excerpt_release(copy->excerpt);
    copy->excerpt = NULL;
    keeper->hitch_changes++;
}

static void abandon_hitch_copy(weft_keeper *keeper) {
    drop_hitch_copy(keeper, &keeper->making.copy);
    weft_snapshot_unpin(&keeper->making.snapshot);
}

void weft_keeper_drop_unlisted_copies(weft_keeper *keeper) {
    for (size_t i = keeper->copies.count; i-- > 0;) {
        if (!listed_hitch(keeper, keeper->copies.items[i].frame)) {
            drop_hitch_copy(keeper, &keeper->copies.items[i]);
            keeper->copies.items[i] = keeper->copies.items[--keeper->copies.count];
        }
    }
    if (keeper->making.copy.excerpt && !listed_hitch(keeper, keeper->making.copy.frame)) {
        abandon_hitch_copy(keeper);
    }
}

// The worst recent hitch is the one that will be asked about, so it outranks all others.
static bool hitch_outranks(const weft_keeper *keeper, const weft_hitch *a, const weft_hitch *b) {
    const weft_hitch *recent = weft_hitches_worst_recent(&keeper->hitches);
    return b != recent && (a == recent || weft_hitch_is_worse(a, b));
}

static void drop_copies_down_to(weft_keeper *keeper, size_t bytes) {
    while (keeper->copy_bytes > bytes) {
        weft_hitch_copy *mildest = NULL;
        for (size_t i = 0; i < keeper->copies.count; i++) {
            weft_hitch_copy *copy = &keeper->copies.items[i];
            if (copy->excerpt &&
                (!mildest || hitch_outranks(keeper, listed_hitch(keeper, mildest->frame),
                                            listed_hitch(keeper, copy->frame)))) {
                mildest = copy;
            }
        }
        if (mildest) {
            drop_hitch_copy(keeper, mildest);
        } else {
            abandon_hitch_copy(keeper);
        }
    }
}

void weft_keeper_fit_copies(weft_keeper *keeper) {
    drop_copies_down_to(keeper, weft_keeper_budget_for_copies(keeper));
}

// What is left of the budget once the copies of all milder hitches have made way.
static size_t room_for_hitch(const weft_keeper *keeper, const weft_hitch *hitch) {
    size_t room = weft_keeper_budget_for_copies(keeper) - keeper->copy_bytes;
    for (size_t i = 0; i < keeper->copies.count; i++) {
        const weft_hitch_copy *copy = &keeper->copies.items[i];
        if (copy->excerpt && hitch_outranks(keeper, hitch, listed_hitch(keeper, copy->frame))) {
            room += copy->excerpt->bytes;
        }
    }
    return room;
}

// Leaves out the neighbours that are farthest from the hitch, at `index`, until it fits `bytes`.
static weft_frames frames_to_copy(const weft_snapshot *snapshot, size_t index, size_t bytes) {
    weft_frames frames = weft_frames_latest(snapshot, SIZE_MAX);
    while (frames.count > 1 && weft_excerpt_bytes(frames) > bytes) {
        frames.count--;
        frames.first += index - frames.first > frames.first + frames.count - index;
    }
    return frames;
}

static uint64_t last_frame_to_copy(const weft_hitch *hitch) {
    return hitch->frame + WEFT_FRAMES_AFTER_HITCH +
           WEFT_MIN(hitch->slow_frames - 1, HITCH_COPY_MOST_LATER_FRAMES);
}

// Whatever comes of it, the hitch is entered among the copies, so that it is not tried again.
static bool begin_hitch_copy(weft_keeper *keeper, const weft_hitch *hitch) {
    weft_snapshot *snapshot = &keeper->making.snapshot;
    const weft_range range = {.first_frame =
                                  hitch->frame - WEFT_MIN(hitch->frame, WEFT_FRAMES_BEFORE_HITCH),
                              .end_frame = last_frame_to_copy(hitch) + 1};
    keeper->making.copy = (weft_hitch_copy){.frame = hitch->frame};
    if (!weft_array_append(keeper->memory, &keeper->copies, keeper->making.copy)) {
        return false;
    }
    const weft_frame_info *frame = weft_snapshot_pin(snapshot, keeper->history, range)
                                       ? weft_snapshot_frame(snapshot, hitch->frame)
                                       : NULL;
    const size_t budget = weft_keeper_budget_for_copies(keeper);
    if (frame && !frame->headless && frame->begin == hitch->begin_ns) {
        const weft_frames frames = frames_to_copy(
            snapshot, (size_t)(frame - snapshot->frames.items), budget / HITCH_COPY_BUDGET_DIVISOR);
        const size_t bytes = weft_excerpt_bytes(frames);
        if (bytes <= room_for_hitch(keeper, hitch)) {
            drop_copies_down_to(keeper, budget - bytes);
            keeper->making.left = frames;
            keeper->making.copy.excerpt = weft_excerpt_create(frames);
            keeper->copy_bytes += keeper->making.copy.excerpt ? bytes : 0;
        }
    }
    if (!keeper->making.copy.excerpt) {
        weft_snapshot_unpin(snapshot);
    }
    return true;
}

static weft_hitch_copy *copy_of_hitch(const weft_keeper *keeper, uint64_t frame) {
    for (size_t i = 0; i < keeper->copies.count; i++) {
        if (keeper->copies.items[i].frame == frame) {
            return &keeper->copies.items[i];
        }
    }
    return NULL;
}

// Returns how many bytes it copied.
static size_t copy_next_part(weft_keeper *keeper) {
    weft_frames *left = &keeper->making.left;
    size_t bytes;
    if (!weft_excerpt_add_part(keeper->making.copy.excerpt, left, &bytes)) {
        abandon_hitch_copy(keeper);
    } else if (!left->count) {
        *copy_of_hitch(keeper, keeper->making.copy.frame) = keeper->making.copy;
        listed_hitch(keeper, keeper->making.copy.frame)->copied = true;
        keeper->making.copy.excerpt = NULL;
        keeper->hitch_changes++;
        weft_snapshot_unpin(&keeper->making.snapshot);
    }
    return bytes;
}

// Once its later neighbours have ended, and their GPU results and images are in or overdue.
static bool hitch_has_settled(const weft_keeper *keeper, const weft_hitch *hitch) {
    const bool may_grow = hitch->frame == keeper->burst.entry_frame;
    const uint64_t last =
        WEFT_MAX(last_frame_to_copy(hitch),
                 may_grow ? keeper->burst.last_frame + WEFT_HITCH_BURST_FRAMES : 0);
    const uint64_t images_end = atomic_load(&keeper->history->images_end);
    const bool awaits_image = images_end && images_end <= hitch->frame &&
                              images_end + WEFT_FRAMES_AWAITING_GPU > hitch->frame;
    return keeper->frames_ended > last &&
           ((atomic_load(&keeper->history->gpu_pending_frame) > last && !awaits_image) ||
            keeper->frames_ended > last + WEFT_FRAMES_AWAITING_GPU);
}

// The oldest goes first, as it is the nearest to leaving the history. False if none is ready.
static bool begin_next_copy(weft_keeper *keeper, bool at_once) {
    for (size_t i = 0; keeper->copies_are_due && i < keeper->hitches.count; i++) {
        const weft_hitch *hitch = &keeper->hitches.items[i];
        if (!copy_of_hitch(keeper, hitch->frame)) {
            return (at_once || hitch_has_settled(keeper, hitch)) && begin_hitch_copy(keeper, hitch);
        }
    }
    return keeper->copies_are_due = false;
}

static void make_hitch_copies(weft_keeper *keeper, bool at_once) {
    size_t bytes = 0, parts = 0;
    while (at_once || bytes < HITCH_COPY_BYTES_A_FRAME || parts < HITCH_COPY_PARTS_A_FRAME) {
        if (keeper->making.copy.excerpt) {
            bytes += copy_next_part(keeper);
            parts++;
        } else if (!begin_next_copy(keeper, at_once)) {
            return;
        }
    }
}

void weft_keeper_advance_copies(weft_keeper *keeper) {
    make_hitch_copies(keeper, false);
}

void weft_keeper_flush(weft_keeper *keeper) {
    weft_mutex_lock(&keeper->lock);
    weft_keeper_judge_waiting(keeper, true);
    make_hitch_copies(keeper, true);
    weft_mutex_unlock(&keeper->lock);
}

weft_excerpt *weft_keeper_excerpt(weft_keeper *keeper, uint64_t frame) {
    weft_excerpt *found = NULL;
    weft_mutex_lock(&keeper->lock);
    for (size_t i = 0; i < keeper->copies.count; i++) {
        const weft_hitch_copy *copy = &keeper->copies.items[i];
        if (copy->excerpt && frame >= copy->excerpt->first_frame &&
            frame < copy->excerpt->history.extent.end && (!found || copy->frame == frame)) {
            found = copy->excerpt;
        }
    }
    weft_excerpt_retain(found);
    weft_mutex_unlock(&keeper->lock);
    return found;
}

bool weft_keeper_add_copy(weft_keeper *keeper, uint64_t frame, weft_excerpt *excerpt) {
    const weft_hitch_copy copy = {.frame = frame, .excerpt = excerpt};
    weft_mutex_lock(&keeper->lock);
    const bool added = weft_array_append(keeper->memory, &keeper->copies, copy);
    if (added) {
        excerpt->first_frame = excerpt->history.extent.first;
        keeper->copy_bytes += weft_excerpt_retain(excerpt)->bytes;
    }
    weft_mutex_unlock(&keeper->lock);
    return added;
}

weft_excerpt *weft_keeper_next_to_save(weft_keeper *keeper, weft_hitch *hitch) {
    weft_excerpt *next = NULL;
    weft_mutex_lock(&keeper->lock);
    for (size_t i = 0; !next && i < keeper->hitches.count; i++) {
        *hitch = keeper->hitches.items[i];
        weft_hitch_copy *copy = hitch->copied ? copy_of_hitch(keeper, hitch->frame) : NULL;
        if (copy && !copy->saved) {
            copy->saved = true;
            next = weft_excerpt_retain(copy->excerpt);
        }
    }
    weft_mutex_unlock(&keeper->lock);
    return next;
}
