// Worker use and time in queue.
#include "explain/workers.h"

#include "base/sort.h"
#include "query/call.h"
#include "query/events.h"

// A worker that sat this frame out shows itself in the frames on either side.
enum { WORKER_SEARCH_FRAMES = 2 };

typedef WEFT_ARRAY(uint32_t) worker_list;

static bool note_worker(worker_list *workers, weft_memory *memory, const weft_track *track) {
    size_t at;
    WEFT_SEARCH(at, workers->count, workers->items[at] >= track->id);
    return track->kind != WEFT_TRACK_THREAD ||
           (at < workers->count && workers->items[at] == track->id) ||
           weft_array_insert(memory, workers, at, track->id);
}

static bool list_workers(weft_frames frames, weft_memory *memory, worker_list *workers) {
    const weft_blocks blocks = weft_frames_blocks(frames);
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

// A thread's runs of fibers; or with none, its outermost column of jobs.
static int64_t worker_busy_ns(const weft_catalog *catalog, const weft_block *block,
                              const weft_track *track) {
    int64_t busy = 0;
    uint32_t site = 0;
    bool job = false;
    for (uint32_t column = 0; !busy && column < track->column_count; column++) {
        const weft_spans spans = weft_block_column(block, track, column);
        for (const weft_span *span = spans.items; span < spans.items + spans.count; span++) {
            if (column && weft_span_site(span) != site) {
                site = weft_span_site(span);
                job = weft_site_is_job(catalog, site);
            }
            busy += !column || job ? weft_span_end(block, span) - weft_span_begin(block, span) : 0;
        }
    }
    return busy;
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
    const size_t first = frame - WEFT_MIN(frame, WORKER_SEARCH_FRAMES);
    const size_t end = WEFT_MIN(frame + WORKER_SEARCH_FRAMES + 1, snapshot->frames.count);
    worker_list workers = {0};
    const bool listed = list_workers((weft_frames){snapshot, first, end - first}, memory, &workers);
    *out = (weft_worker_use){.workers = (uint32_t)workers.count};
    const weft_blocks blocks = weft_frames_blocks((weft_frames){snapshot, frame, 1});
    for (size_t i = 0; i < blocks.count; i++) {
        for (size_t worker = 0; worker < workers.count; worker++) {
            const weft_track *track = weft_block_track(blocks.items[i], workers.items[worker]);
            out->busy_ns += track ? worker_busy_ns(snapshot->catalog, blocks.items[i], track) : 0;
        }
    }
    add_queue_times(&path->index, out);
    weft_array_release(memory, &workers);
    return listed;
}
