// A source of blocks that is one snapshot.
#include "recording/held.h"

#include "base/assert.h"
#include "base/error.h"
#include "query/pace.h"

static weft_frames held_frames(weft_block_source *source, weft_range range) {
    WEFT_ASSERT(!range.max_frames && !range.max_bytes);
    const uint64_t end = WEFT_MAX(weft_range_end(range), range.first_frame);
    return weft_frames_numbered(&((weft_held_recording *)source)->snapshot, range.first_frame,
                                end - range.first_frame);
}

static bool pin_held_frames(weft_block_source *source, weft_snapshot *snapshot, weft_range range,
                            weft_range detailed) {
    (void)detailed;
    return weft_snapshot_borrow(snapshot, held_frames(source, range));
}

static bool walk_held_frames(weft_block_source *source, weft_range range, bool detailed,
                             weft_frames_visitor *visit, void *context) {
    (void)detailed;
    return visit(context, held_frames(source, range));
}

static bool hold_periods(weft_keeper *held, weft_keeper *original) {
    weft_keeper_periods(original, &held->periods);
    bool kept = true;
    for (size_t i = 0; kept && i < held->periods.count; i++) {
        const weft_period *period = &held->periods.items[i];
        weft_excerpt *copy = weft_keeper_reference(original, period);
        kept = !copy || weft_keeper_add_reference(held, period->usual_end_frame, copy);
        weft_excerpt_release(copy);
    }
    return kept || weft_fail("cannot list the slow periods: out of memory");
}

bool weft_recording_hold(weft_held_recording *held, const weft_recording *original,
                         weft_history *blocks, weft_range range, weft_memory *memory) {
    *held = (weft_held_recording){.source = {pin_held_frames, walk_held_frames},
                                  .recording = *original};
    weft_keeper_init(&held->keeper, original->history);
    held->keeper.memory = memory;
    held->recording.source = &held->source;
    held->recording.keeper = &held->keeper;
    held->recording.live = false;
    held->range = range;
    held->hold = weft_hold_range(blocks, range);
    if (!hold_periods(&held->keeper, original->keeper)) {
        return false;
    }
    return weft_recording_hitches(original, range, memory, &held->keeper.hitches);
}

bool weft_held_recording_has_frames(const weft_held_recording *held) {
    return weft_hold_has_frames(&held->hold, held->range.first_frame, weft_range_end(held->range));
}

bool weft_held_recording_open(weft_held_recording *held) {
    const bool pinned = weft_snapshot_pin_held(&held->snapshot, &held->hold, held->range);
    weft_hold_let_go(&held->hold);
    held->recording.held = weft_frames_range(weft_frames_all(&held->snapshot));
    weft_hitch_array *hitches = &held->keeper.hitches;
    size_t kept = 0;
    for (size_t i = 0; i < hitches->count; i++) {
        if (weft_range_has(held->recording.held, hitches->items[i].frame)) {
            hitches->items[kept++] = hitches->items[i];
        }
    }
    hitches->count = kept;
    return pinned;
}

void weft_held_recording_release(weft_held_recording *held) {
    weft_hold_let_go(&held->hold);
    weft_snapshot_release(&held->snapshot);
    weft_keeper_release(&held->keeper);
}
