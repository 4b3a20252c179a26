// Which thread ended a frame, for recordings that do not say.
#include "explain/critical_path.h"

enum { FRAME_THREAD_VOTERS = 31 };

// The thread whose last zone to end in the frame's last block ends latest.
static uint32_t last_thread_to_finish(const weft_snapshot *snapshot, const weft_frame_info *frame) {
    const weft_block *block = snapshot->blocks.items[frame->first_block + frame->block_count - 1];
    uint32_t best = 0;
    int64_t best_end = -1;
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        for (uint32_t depth = 1; track->kind == WEFT_TRACK_THREAD && depth < track->column_count;
             depth++) {
            const weft_spans spans = weft_block_column(block, track, depth);
            uint32_t ended = spans.count;
            ended -= ended && (spans.items[ended - 1].what & WEFT_SPAN_CONTINUES);
            const int64_t end = ended ? spans.items[ended - 1].end : 0;
            if (end > best_end || (end == best_end && track->id < best)) {
                best = track->id;
                best_end = end;
            }
        }
    }
    return best;
}

uint32_t weft_frame_thread(const weft_snapshot *snapshot, size_t frame) {
    const weft_frame_info *frames = snapshot->frames.items;
    if (frames[frame].track) {
        return frames[frame].track;
    }
    const size_t first = frame - WEFT_MIN(frame, FRAME_THREAD_VOTERS / 2);
    const size_t count = WEFT_MIN(snapshot->frames.count - first, FRAME_THREAD_VOTERS);
    uint32_t votes[FRAME_THREAD_VOTERS], winner = 0;
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        const weft_frame_info *voter = &frames[first + i];
        votes[i] = voter->track ? voter->track : last_thread_to_finish(snapshot, voter);
        size_t same = 0;
        for (size_t earlier = 0; votes[i] && earlier <= i; earlier++) {
            same += votes[earlier] == votes[i];
        }
        winner = same > most ? votes[i] : winner;
        most = WEFT_MAX(most, same);
    }
    return winner;
}
