// A source of blocks that is one snapshot.
#include "recording/held.h"

#include "base/assert.h"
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

bool weft_recording_hold(weft_held_recording *held, const weft_recording *original,
                         weft_history *blocks, weft_range range, weft_memory *memory) {
    *held = (weft_held_recording){.source = {pin_held_frames, walk_held_frames},
                                  .recording = *original};
    weft_keeper_init(&held->keeper, original->history);
    held->keeper.memory = memory;
    held->recording.source = &held->source;
    held->recording.keeper = &held->keeper;
    held->recording.live = false;
    if (!weft_snapshot_pin(&held->snapshot, blocks, range)) {
        return false;
    }
    held->recording.held = weft_frames_range(weft_frames_all(&held->snapshot));
    return weft_recording_hitches(original, held->recording.held, memory, &held->keeper.hitches);
}

void weft_held_recording_release(weft_held_recording *held) {
    weft_snapshot_release(&held->snapshot);
    weft_keeper_release(&held->keeper);
}
