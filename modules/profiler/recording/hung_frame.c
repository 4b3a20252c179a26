// Looks at the last two frames of a recording.
#include "recording/hung_frame.h"

#include "query/call.h"
#include "query/sightings.h"

enum { LEAST_HANG_NS = 250000000, LEAST_HANG_FRAMES = 10 };

static bool is_in_zone_begun_in_frame(const weft_snapshot *snapshot, const weft_frame_info *frame,
                                      uint32_t thread) {
    const size_t last = frame->first_block + frame->block_count - 1;
    const weft_block *block = snapshot->blocks.items[last];
    const weft_track *track = weft_block_track(block, thread);
    for (uint32_t depth = track ? track->column_count : 0; depth-- > 1;) {
        const weft_spans spans = weft_block_column(block, track, depth);
        if (spans.count && (spans.items[spans.count - 1].what & WEFT_SPAN_CONTINUES)) {
            if (weft_site_is_idle(snapshot->catalog,
                                  weft_span_site(&spans.items[spans.count - 1]))) {
                return false;
            }
            const weft_whole_call call = weft_call_at(
                snapshot, (weft_span_place){last, false, thread, depth, spans.count - 1});
            if (call.begin >= frame->begin && frame->end - call.begin >= LEAST_HANG_NS) {
                return true;
            }
        }
    }
    return false;
}

static bool waits_for_marked_lock(weft_frames frame, uint32_t thread) {
    const weft_blocks blocks = weft_frames_blocks(frame);
    for (size_t i = blocks.count; i-- > 0;) {
        const weft_block *block = blocks.items[i];
        for (uint32_t at = block->event_count; at-- > 0;) {
            const weft_event *event = &block->events[at];
            const bool of_lock =
                event->kind >= WEFT_EVENT_LOCK_WAIT && event->kind <= WEFT_EVENT_LOCK_RELEASED;
            if (of_lock && block->tracks[event->track].id == thread) {
                return event->kind == WEFT_EVENT_LOCK_WAIT;
            }
        }
    }
    return false;
}

static bool was_last_seen_behind_an_owner(weft_frames frame, uint32_t thread) {
    weft_memory *memory = frame.snapshot->history->memory;
    weft_sighting_list looks = {0};
    bool behind = false;
    const bool listed = weft_sightings_list(frame, memory, &looks);
    for (size_t i = 0; listed && i < looks.count; i++) {
        behind = looks.items[i].track == thread ? looks.items[i].owner != 0 : behind;
    }
    weft_array_release(memory, &looks);
    return behind;
}

static bool ends_hung(const weft_snapshot *snapshot) {
    if (snapshot->frames.count != 2) {
        return false;
    }
    const weft_frame_info *before = snapshot->frames.items, *last = before + 1;
    const int64_t least =
        WEFT_MAX(LEAST_HANG_NS, LEAST_HANG_FRAMES * (before->end - before->begin));
    if (!last->open || last->excused || !before->track || last->end - last->begin < least) {
        return false;
    }
    const weft_frames frame = {snapshot, 1, 1};
    return is_in_zone_begun_in_frame(snapshot, last, before->track) ||
           waits_for_marked_lock(frame, before->track) ||
           was_last_seen_behind_an_owner(frame, before->track);
}

bool weft_recording_ends_hung(const weft_recording *recording, uint64_t *frame) {
    const uint64_t end = weft_recording_extent(recording).end_frame;
    weft_snapshot snapshot = {0};
    const bool pinned =
        end >= 2 && weft_recording_pin(recording, &snapshot,
                                       (weft_range){.first_frame = end - 2, .end_frame = end});
    const bool hung = pinned && ends_hung(&snapshot);
    weft_snapshot_release(&snapshot);
    *frame = hung ? end - 1 : *frame;
    return hung;
}
