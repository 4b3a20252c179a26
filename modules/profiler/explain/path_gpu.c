// Following the critical path onto the GPU.
#include "explain/path_walker.h"

enum {
    GPU_FRAMES_IN_FLIGHT = 4,
    // As shares of the frame: how soon after the GPU finishes a wait for it ends, and the longest
    // pause of a GPU that counts as busy throughout.
    GPU_WAKE_DIVISOR = 20,
    GPU_PAUSE_DIVISOR = 100,
};

// The GPU block of a frame in flight that is the last to end by `time`, on `track` unless it is 0.
static size_t last_gpu_block_by(const weft_path_walker *walker, int64_t time, uint32_t track) {
    const weft_block *const *blocks = walker->snapshot->gpu_blocks.items;
    size_t best = SIZE_MAX;
    for (size_t i = walker->frame->first_gpu_block + walker->frame->gpu_block_count;
         i-- > 0 && blocks[i]->frame + GPU_FRAMES_IN_FLIGHT >= walker->frame->number;) {
        const bool fits = blocks[i]->track_count && blocks[i]->begin < blocks[i]->end &&
                          blocks[i]->end <= time && (!track || blocks[i]->tracks->id == track);
        best = fits && (best == SIZE_MAX || blocks[i]->end > blocks[best]->end) ? i : best;
    }
    return best;
}

// Whether it is one zone around all of this frame's commands, which went to the GPU as they were
// made. Until the CPU began to wait, such a zone cannot tell a busy GPU from one that had nothing
// to do.
static bool is_whole_frame_zone(const weft_path_walker *walker, const weft_block *block) {
    uint32_t zones = 0, submits = 0;
    for (uint32_t i = 0; i < block->event_count && zones < 2; i++) {
        zones += block->events[i].kind == WEFT_EVENT_GPU_ISSUED;
        submits += block->events[i].kind == WEFT_EVENT_GPU_SUBMITTED && block->events[i].b;
    }
    return block->frame == walker->frame->number && zones == 1 && !submits;
}

// Takes a queue's work back to where it last paused, or to `floor`.
static void take_gpu_work(weft_path_walker *walker, size_t index, int64_t pause, int64_t floor) {
    while (index != SIZE_MAX && walker->time > floor && !walker->failed) {
        const weft_block *block = walker->snapshot->gpu_blocks.items[index];
        const weft_spans spans = weft_block_column(block, block->tracks, 1);
        int64_t begin = walker->time;
        uint32_t left = spans.count;
        for (; left && begin - weft_span_end(block, &spans.items[left - 1]) <= pause; left--) {
            begin = WEFT_MIN(begin, weft_span_begin(block, &spans.items[left - 1]));
        }
        if (begin == walker->time) {
            return;
        }
        weft_walker_add(walker, (weft_path_stretch){.begin = WEFT_MAX(begin, floor),
                                                    .end = walker->time,
                                                    .track = walker->track,
                                                    .block = (uint32_t)index,
                                                    .link = walker->link,
                                                    .state = WEFT_STRETCH_RUNNING,
                                                    .gpu = true});
        index = left ? SIZE_MAX : last_gpu_block_by(walker, begin, walker->track);
    }
}

bool weft_walker_step_through_gpu(weft_path_walker *walker, weft_wait *idle) {
    const int64_t length = walker->frame->end - walker->frame->begin;
    const int64_t pause = length / GPU_PAUSE_DIVISOR;
    const size_t index = idle->spent ? SIZE_MAX : last_gpu_block_by(walker, idle->end + pause, 0);
    if (index == SIZE_MAX || !weft_walker_can_follow(walker) || weft_walker_link(walker)->queued) {
        return false;
    }
    const weft_block *block = walker->snapshot->gpu_blocks.items[index];
    const bool late = walker->hints.usual_ns &&
                      block->end - walker->frame->begin > walker->hints.usual_ns &&
                      weft_site_is_idle(walker->snapshot->catalog, idle->site);
    if (block->end <= idle->begin ||
        (!late && idle->end - block->end > length / GPU_WAKE_DIVISOR)) {
        return false;
    }
    if (block->end < walker->time) {
        weft_walker_take(walker, block->end, WEFT_STRETCH_BLOCKED, WEFT_DELAY_IDLE, idle->site);
        return true;
    }
    idle->spent = true;
    weft_walker_follow(
        walker,
        (weft_path_link){.kind = WEFT_LINK_GPU, .to = block->tracks->id, .site = idle->site});
    if (!walker->failed) {
        const int64_t floor = weft_walker_link(walker)->floor;
        take_gpu_work(walker, index, pause,
                      is_whole_frame_zone(walker, block) ? WEFT_MAX(floor, idle->begin) : floor);
        weft_walker_return(walker);
    }
    return true;
}
