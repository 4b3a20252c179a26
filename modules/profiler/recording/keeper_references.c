// References: copies of the few frames from before a slow period, which its own frames are compared
// with for as long as it lasts. While the pace is steady, none is made.
#include "recording/keeper_copies.h"
#include "recording/keeper_periods.h"

enum {
    // An anchor that has stood for this long may be what a rise will be compared with.
    STALE_ANCHOR_FRAMES = 512,
    MOST_REFERENCE_BYTES = 16 << 20, // so that it fits one chunk of a capture
};

static size_t budget_for_references(const weft_keeper *keeper) {
    return weft_keeper_budget_for_copies(keeper) / 2;
}

static weft_reference *reference_ending_at(const weft_keeper *keeper, uint64_t end_frame) {
    for (size_t i = 0; i < keeper->references.count; i++) {
        if (keeper->references.items[i].end_frame == end_frame) {
            return &keeper->references.items[i];
        }
    }
    return NULL;
}

// What it would cost to lose the reference: 0 if nothing needs it.
static double worth_of_reference(const weft_keeper *keeper, uint64_t end_frame) {
    const double indispensable = 1e30;
    double worth = 0;
    for (size_t i = 0; i < keeper->periods.count; i++) {
        const weft_period *period = &keeper->periods.items[i];
        if (weft_period_is_lasting(period) && period->usual_end_frame == end_frame) {
            worth =
                WEFT_MAX(worth, period->ongoing ? indispensable : 1 + (double)period->last_frame);
        }
    }
    for (size_t i = 0; i <= keeper->levels.top; i++) {
        worth = keeper->levels.tiers[i].anchor.end_frame == end_frame ? indispensable : worth;
    }
    return worth;
}

static void drop_reference_copy(weft_keeper *keeper, weft_reference *reference) {
    if (keeper->referring.end_frame == reference->end_frame) {
        weft_snapshot_unpin(&keeper->referring.snapshot);
        keeper->referring.end_frame = 0;
    }
    keeper->reference_bytes -= reference->excerpt ? reference->excerpt->bytes : 0;
    weft_excerpt_release(reference->excerpt);
    reference->excerpt = NULL;
}

static void drop_references_down_to(weft_keeper *keeper, size_t bytes) {
    while (keeper->reference_bytes > bytes) {
        weft_reference *least = NULL;
        double least_worth = 0;
        for (size_t i = 0; i < keeper->references.count; i++) {
            weft_reference *reference = &keeper->references.items[i];
            const double worth = worth_of_reference(keeper, reference->end_frame);
            if (reference->excerpt && (!least || worth < least_worth)) {
                least = reference;
                least_worth = worth;
            }
        }
        if (!least) {
            return;
        }
        drop_reference_copy(keeper, least);
    }
}

void weft_keeper_fit_references(weft_keeper *keeper) {
    drop_references_down_to(keeper, budget_for_references(keeper));
}

static void drop_needless_references(weft_keeper *keeper) {
    for (size_t i = keeper->references.count; i-- > 0;) {
        weft_reference *reference = &keeper->references.items[i];
        if (worth_of_reference(keeper, reference->end_frame) == 0) {
            drop_reference_copy(keeper, reference);
            *reference = keeper->references.items[--keeper->references.count];
        }
    }
}

// Leaves out the earliest, and then the period's own, until they fit.
static weft_frames frames_for_reference(const weft_keeper *keeper, const weft_snapshot *snapshot,
                                        uint64_t usual_end_frame) {
    const size_t most = WEFT_MIN(budget_for_references(keeper) / 2, MOST_REFERENCE_BYTES);
    weft_frames frames = weft_frames_all(snapshot);
    while (frames.count && weft_excerpt_bytes(frames) > most) {
        const bool has_other_usual =
            frames.count > 1 && snapshot->frames.items[frames.first + 1].number < usual_end_frame;
        frames.first += has_other_usual;
        frames.count--;
    }
    return frames;
}

// Whatever comes of it, it is entered among the references, so that it is not tried again.
static void begin_reference(weft_keeper *keeper, weft_range range, uint64_t usual_end_frame) {
    weft_snapshot *snapshot = &keeper->referring.snapshot;
    weft_reference *reference = weft_array_push(keeper->memory, &keeper->references);
    if (!reference) {
        return;
    }
    *reference = (weft_reference){.end_frame = usual_end_frame};
    // The history's first frame may have lost its beginning.
    range.first_frame =
        WEFT_MAX(range.first_frame, weft_history_frames(keeper->history).first_whole);
    if (range.first_frame >= usual_end_frame ||
        !weft_snapshot_pin(snapshot, keeper->history, range)) {
        return;
    }
    const weft_frames frames = frames_for_reference(keeper, snapshot, usual_end_frame);
    if (frames.count) {
        drop_references_down_to(keeper, budget_for_references(keeper) - weft_excerpt_bytes(frames));
        reference->excerpt = weft_excerpt_create(frames);
    }
    if (!reference->excerpt) {
        weft_snapshot_unpin(snapshot);
        return;
    }
    keeper->reference_bytes += reference->excerpt->bytes;
    keeper->referring.end_frame = usual_end_frame;
    keeper->referring.left = frames;
}

// It has stood for long, or is in the older half of a history that is full.
static bool anchor_needs_copy(const weft_keeper *keeper, weft_range anchor) {
    const uint64_t age = keeper->frames_ended - WEFT_MIN(anchor.end_frame, keeper->frames_ended);
    if (!anchor.end_frame || age < 2 * (uint64_t)WEFT_WINDOW_FRAMES ||
        reference_ending_at(keeper, anchor.end_frame)) {
        return false;
    }
    const bool filling = atomic_load(&keeper->memory->used) > keeper->memory->budget / 2;
    return age >= STALE_ANCHOR_FRAMES ||
           (filling && anchor.first_frame < weft_history_frames(keeper->history).first + age);
}

void weft_keeper_review_references(weft_keeper *keeper) {
    if (keeper->referring.end_frame) {
        return;
    }
    const weft_range anchor = keeper->levels.tiers[keeper->levels.top].anchor;
    if (keeper->references_are_due) {
        drop_needless_references(keeper);
        for (size_t i = 0; i < keeper->periods.count; i++) {
            const weft_period *period = &keeper->periods.items[i];
            if (weft_period_is_lasting(period) &&
                !reference_ending_at(keeper, period->usual_end_frame)) {
                begin_reference(keeper, weft_period_reference(period), period->usual_end_frame);
                return;
            }
        }
    }
    // A step leaves the anchors under it standing.
    for (size_t i = 0; i < keeper->levels.top; i++) {
        const weft_range lower = keeper->levels.tiers[i].anchor;
        if (anchor_needs_copy(keeper, lower)) {
            begin_reference(keeper, lower, lower.end_frame);
            return;
        }
    }
    keeper->references_are_due = false;
    if (anchor_needs_copy(keeper, anchor)) {
        drop_needless_references(keeper);
        begin_reference(keeper, anchor, anchor.end_frame);
    }
}

bool weft_keeper_advance_reference(weft_keeper *keeper) {
    if (!keeper->referring.end_frame) {
        return false;
    }
    weft_reference *reference = reference_ending_at(keeper, keeper->referring.end_frame);
    weft_frames *left = &keeper->referring.left;
    size_t bytes;
    if (!weft_excerpt_add_part(reference->excerpt, left, &bytes)) {
        drop_reference_copy(keeper, reference);
    } else if (!left->count) {
        weft_snapshot_unpin(&keeper->referring.snapshot);
        keeper->referring.end_frame = 0;
    }
    return true;
}

void weft_keeper_release_references(weft_keeper *keeper) {
    for (size_t i = 0; i < keeper->references.count; i++) {
        drop_reference_copy(keeper, &keeper->references.items[i]);
    }
    weft_array_release(keeper->memory, &keeper->references);
    weft_snapshot_release(&keeper->referring.snapshot);
}

weft_excerpt *weft_keeper_reference(weft_keeper *keeper, const weft_period *period) {
    weft_mutex_lock(&keeper->lock);
    const weft_reference *reference = reference_ending_at(keeper, period->usual_end_frame);
    const bool whole = reference && keeper->referring.end_frame != reference->end_frame;
    weft_excerpt *excerpt = weft_excerpt_retain(whole ? reference->excerpt : NULL);
    weft_mutex_unlock(&keeper->lock);
    return excerpt;
}

bool weft_keeper_add_reference(weft_keeper *keeper, uint64_t usual_end_frame,
                               weft_excerpt *excerpt) {
    const weft_reference reference = {usual_end_frame, excerpt};
    weft_mutex_lock(&keeper->lock);
    const bool added = weft_array_append(keeper->memory, &keeper->references, reference);
    if (added) {
        keeper->reference_bytes += weft_excerpt_retain(excerpt)->bytes;
    }
    weft_mutex_unlock(&keeper->lock);
    return added;
}
