// Adds each block to the figures since reset as it is sealed.
#include "session/since_reset.h"

enum { ROWS_SHARE_OF_BUDGET = 16 };

void weft_since_reset_init(weft_since_reset *since, weft_memory *memory,
                           const weft_catalog *catalog) {
    weft_mutex_init(&since->lock);
    const size_t max_rows = memory->budget / ROWS_SHARE_OF_BUDGET / sizeof(weft_breakdown_row);
    weft_breakdown_start(&since->zones, memory,
                         &(weft_breakdown_request){.catalog = catalog, .max_rows = max_rows});
}

void weft_since_reset_release(weft_since_reset *since) {
    weft_array_release(since->zones.memory, &since->idle_threads);
    weft_breakdown_release(&since->zones);
    weft_mutex_destroy(&since->lock);
}

void weft_since_reset_restart(weft_since_reset *since, uint64_t first_frame) {
    weft_mutex_lock(&since->lock);
    const weft_breakdown_request request = since->zones.request;
    weft_breakdown_start(&since->zones, since->zones.memory, &request);
    since->pace = (weft_pace){0};
    since->open &= since->frame >= first_frame;
    since->gpu_end_frame = 0;
    atomic_store(&since->first_frame, first_frame);
    weft_mutex_unlock(&since->lock);
}

// Without the memory, the rows go on growing as any array does.
static void make_room_for_every_row(weft_breakdown *zones) {
    const size_t size = zones->rows.capacity * sizeof *zones->rows.items;
    const size_t most = WEFT_MIN(zones->request.max_rows, WEFT_MAX_SITES);
    if (size >= WEFT_LARGEST_COPIED_ARRAY && zones->rows.capacity < most &&
        weft_array_move(zones->memory, &zones->rows.items, size,
                        most * sizeof *zones->rows.items)) {
        zones->rows.capacity = most;
    }
}

// Looks among the first `count`, from `start` on and then round from the beginning.
static weft_idle_thread *find_idle_thread(const weft_since_reset *since, uint32_t track,
                                          size_t start, size_t count) {
    for (size_t i = 0; i < count; i++) {
        weft_idle_thread *thread = &since->idle_threads.items[(start + i) % count];
        if (thread->track == track) {
            return thread;
        }
    }
    return NULL;
}

// Only a frame's last block says which thread ended it, so every thread's idle time is kept.
// Waiting threads keep their order from block to block, so each is found at once.
static void add_idle_threads(weft_since_reset *since, const weft_block *block) {
    const size_t of_earlier_blocks = since->idle_threads.count;
    size_t next = 0;
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        if (!track->idle_ns) {
            continue;
        }
        weft_idle_thread *known = find_idle_thread(since, track->id, next, of_earlier_blocks);
        const weft_idle_thread first = {track->id, track->idle_ns};
        if (known) {
            known->ns += track->idle_ns;
            next = (size_t)(known - since->idle_threads.items) + 1;
        } else if (!weft_array_append(since->zones.memory, &since->idle_threads, first)) {
            since->zones.incomplete = true;
        }
    }
}

static void end_frame_since_reset(weft_since_reset *since, uint32_t thread) {
    const weft_idle_thread *idle = find_idle_thread(since, thread, 0, since->idle_threads.count);
    const int64_t ns = since->end - since->begin;
    weft_pace_add_length(&since->pace, since->frame, ns);
    weft_pace_add_cpu(&since->pace, ns, idle ? idle->ns : 0);
    since->open = false;
}

static void add_cpu_block_to_pace(weft_since_reset *since, const weft_block *block) {
    if (since->open && since->frame != block->frame) { // the block that ended it was lost
        end_frame_since_reset(since, 0);
    }
    if (!since->open) {
        since->open = true;
        since->frame = block->frame;
        since->begin = block->begin;
        since->idle_threads.count = 0;
    }
    since->end = block->end;
    add_idle_threads(since, block);
    if (block->flags & WEFT_BLOCK_ENDS_FRAME) {
        end_frame_since_reset(since, block->flags >> WEFT_BLOCK_TRACK_SHIFT);
    }
}

// A queue's blocks of one frame come one after another.
static void add_gpu_block_to_pace(weft_since_reset *since, const weft_block *block) {
    if (block->frame + 1 < since->gpu_end_frame) {
        return;
    }
    if (block->frame >= since->gpu_end_frame) {
        if (since->gpu_end_frame) {
            weft_pace_add_gpu(&since->pace, since->gpu_ns);
        }
        since->gpu_end_frame = block->frame + 1;
        since->gpu_ns = since->gpu_queue_ns = 0;
    }
    const uint32_t queue = weft_block_queue(block);
    since->gpu_queue_ns = block->busy_ns + (queue == since->gpu_queue ? since->gpu_queue_ns : 0);
    since->gpu_queue = queue;
    since->gpu_ns = WEFT_MAX(since->gpu_ns, since->gpu_queue_ns);
}

void weft_since_reset_add(weft_since_reset *since, const weft_block *block) {
    weft_mutex_lock(&since->lock);
    if (block->frame >= atomic_load(&since->first_frame) && !(block->flags & WEFT_BLOCK_IMAGE)) {
        make_room_for_every_row(&since->zones);
        weft_breakdown_add_block(&since->zones, block);
        if (block->flags & WEFT_BLOCK_GPU) {
            add_gpu_block_to_pace(since, block);
        } else {
            add_cpu_block_to_pace(since, block);
        }
    }
    weft_mutex_unlock(&since->lock);
}

weft_pace weft_since_reset_read(weft_since_reset *since, weft_memory *memory,
                                weft_breakdown *zones) {
    weft_mutex_lock(&since->lock);
    weft_pace pace = since->pace;
    if (since->gpu_end_frame) {
        weft_pace_add_gpu(&pace, since->gpu_ns);
    }
    if (zones) {
        weft_breakdown_copy(zones, memory, &since->zones);
    }
    weft_mutex_unlock(&since->lock);
    if (zones) {
        weft_breakdown_finish(zones);
    }
    weft_pace_average(&pace);
    return pace;
}

bool weft_since_reset_stats(weft_since_reset *since, uint32_t site, weft_stats *out) {
    weft_mutex_lock(&since->lock);
    const bool known = !since->zones.incomplete || weft_breakdown_find(&since->zones, site);
    *out = weft_breakdown_stats(&since->zones, site);
    weft_mutex_unlock(&since->lock);
    return known;
}

weft_frames weft_since_reset_frames(const weft_since_reset *since, weft_frames frames) {
    const uint64_t first = atomic_load(&since->first_frame);
    const size_t end = frames.first + frames.count;
    const size_t from = weft_frames_numbered(frames.snapshot, first, 0).first;
    frames.first = WEFT_MIN(WEFT_MAX(frames.first, from), end);
    frames.count = end - frames.first;
    return frames;
}
