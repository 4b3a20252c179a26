// Worker use and time in queue.
#include "explain/workers.h"

#include "base/sort.h"
#include "explain/baseline.h"
#include "explain/thread_use.h"
#include "query/call.h"
#include "query/events.h"

enum {
    // A worker that sat this frame out shows itself in the frames on either side.
    WORKER_SEARCH_FRAMES = 120,
    SLEEPER_SEARCH_FRAMES = 16,
    LARGE_FRAME_GRAINS = 256,   // a frame larger than the next is read no finer than this
    WORKER_SEARCH_SIZE = 30000, // the search stops after this many events or zones
};

typedef WEFT_ARRAY(uint32_t) worker_list;

static bool note_worker(worker_list *workers, weft_memory *memory, const weft_track *track) {
    size_t at;
    WEFT_SEARCH(at, workers->count, workers->items[at] >= track->id);
    return track->kind != WEFT_TRACK_THREAD ||
           (at < workers->count && workers->items[at] == track->id) ||
           weft_array_insert(memory, workers, at, track->id);
}

static bool add_workers_of(weft_frames frame, weft_memory *memory, worker_list *workers) {
    const weft_blocks blocks = weft_frames_blocks(frame);
    bool listed = true;
    for (size_t i = 0; i < blocks.count; i++) {
        const weft_block *block = blocks.items[i];
        for (uint32_t at = 0; listed && at < block->track_count; at++) {
            listed = !weft_block_column(block, &block->tracks[at], 0).count ||
                     note_worker(workers, memory, &block->tracks[at]);
        }
        for (uint32_t at = 0; listed && at < block->event_count; at++) {
            listed = block->events[at].kind != WEFT_EVENT_JOB_START ||
                     note_worker(workers, memory, &block->tracks[block->events[at].track]);
        }
    }
    return listed;
}

static uint64_t size_to_search(const weft_snapshot *snapshot, size_t frame, bool with_zones) {
    const weft_blocks blocks = weft_frames_blocks((weft_frames){snapshot, frame, 1});
    uint64_t size = 0;
    for (size_t i = 0; i < blocks.count; i++) {
        const weft_block *block = blocks.items[i];
        size += block->event_count + block->track_count + (with_zones ? block->zones : 0);
    }
    return size;
}

// The frame, and as many of its section on both sides as `reach` and WORKER_SEARCH_SIZE allow.
static weft_frames frames_to_search(const weft_snapshot *snapshot, size_t frame, size_t reach,
                                    bool with_zones) {
    const weft_frames most = weft_frames_to_explain(snapshot, frame);
    const weft_frame_info *all = snapshot->frames.items;
    size_t first = frame, last = frame;
    uint64_t size = size_to_search(snapshot, frame, with_zones);
    for (size_t step = 0; step < reach && size < WORKER_SEARCH_SIZE; step++) {
        if (first > most.first && all[first - 1].section == all[frame].section &&
            all[first - 1].number + 1 == all[first].number) {
            size += size_to_search(snapshot, --first, with_zones);
        }
        if (last + 1 < most.first + most.count && all[last + 1].section == all[frame].section) {
            size += size_to_search(snapshot, ++last, with_zones);
        }
    }
    return (weft_frames){snapshot, first, last - first + 1};
}

static void remove_worker(worker_list *workers, uint32_t id) {
    size_t kept = 0;
    for (size_t i = 0; i < workers->count; i++) {
        workers->items[kept] = workers->items[i];
        kept += workers->items[i] != id;
    }
    workers->count = kept;
}

// A thread that exits in `blocks` and did nothing in the frame's `own` may not have existed then.
static void remove_short_lived(worker_list *workers, weft_blocks blocks, weft_blocks own) {
    for (size_t i = 0; i < blocks.count; i++) {
        const weft_block *block = blocks.items[i];
        for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
             track++) {
            bool stays = !track->ended || track->kind != WEFT_TRACK_THREAD;
            for (size_t at = 0; !stays && at < own.count; at++) {
                stays = weft_block_track(own.items[at], track->id) != NULL;
            }
            if (!stays) {
                remove_worker(workers, track->id);
            }
        }
    }
}

// The frame's own thread is one only if it is alone.
static bool list_workers(const weft_path *path, size_t frame, weft_memory *memory,
                         worker_list *workers) {
    const weft_snapshot *snapshot = path->index.snapshot;
    const weft_frames searched = frames_to_search(snapshot, frame, WORKER_SEARCH_FRAMES, false);
    if (!add_workers_of(searched, memory, workers)) {
        return false;
    }
    remove_short_lived(workers, weft_frames_blocks(searched),
                       weft_frames_blocks((weft_frames){snapshot, frame, 1}));
    if (workers->count > 1) {
        remove_worker(workers, path->track);
    }
    return true;
}

static bool add_busy_time(weft_frames frame, const worker_list *workers, weft_sleepers *sleepers,
                          weft_worker_use *use) {
    const weft_frame_info *info = &frame.snapshot->frames.items[frame.first];
    const bool is_large = size_to_search(frame.snapshot, frame.first, true) > WORKER_SEARCH_SIZE;
    sleepers->walk.grain_ns = is_large ? (info->end - info->begin) / LARGE_FRAME_GRAINS : 0;
    if (!weft_sleepers_add(
            sleepers, frames_to_search(frame.snapshot, frame.first, SLEEPER_SEARCH_FRAMES, true))) {
        return false;
    }
    if (!weft_sleepers_finish(sleepers)) {
        return false;
    }
    const weft_blocks blocks = weft_frames_blocks(frame);
    for (size_t i = 0; i < blocks.count; i++) {
        if (!weft_busy_walk_enter(&sleepers->walk, blocks.items[i])) {
            return false;
        }
        for (size_t worker = 0; worker < workers->count; worker++) {
            const weft_track *track = weft_block_track(blocks.items[i], workers->items[worker]);
            use->busy_ns += track ? weft_thread_busy_ns(&sleepers->walk, sleepers, track) : 0;
        }
    }
    return true;
}

static void add_queue_times(const weft_wait_index *index, weft_worker_use *use) {
    for (size_t i = 0; i < index->waits.count; i++) {
        const weft_wait *start = &index->waits.items[i];
        if (start->kind == WEFT_WAIT_JOB_START) {
            const weft_signal *submit = weft_signal_find(index, WEFT_EVENT_JOB_SUBMIT, start->id);
            const int64_t since = submit ? submit->end : index->frame->begin;
            const int64_t queued = WEFT_MAX(start->end - since, 0);
            use->jobs++;
            use->queued_ns += queued;
            use->max_queued_ns = WEFT_MAX(use->max_queued_ns, queued);
        }
    }
}

bool weft_worker_use_of(const weft_path *path, weft_memory *memory, weft_worker_use *out) {
    const weft_snapshot *snapshot = path->index.snapshot;
    const size_t frame = (size_t)(path->index.frame - snapshot->frames.items);
    worker_list workers = {0};
    weft_sleepers sleepers;
    weft_sleepers_init(&sleepers, memory, snapshot->catalog);
    bool measured = list_workers(path, frame, memory, &workers);
    *out = (weft_worker_use){.workers = (uint32_t)workers.count};
    if (measured && workers.count) {
        sleepers.ignored_thread = workers.items[0] == path->track ? 0 : path->track;
        measured = add_busy_time((weft_frames){snapshot, frame, 1}, &workers, &sleepers, out);
    }
    add_queue_times(&path->index, out);
    weft_sleepers_release(&sleepers);
    weft_array_release(memory, &workers);
    return measured;
}
