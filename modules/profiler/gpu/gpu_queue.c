// Submits in flight. They wait in the order they were made, which is also the order of their
// frames, and a frame is sealed once its results are in or given up on.
#include "gpu/gpu_queue.h"

// A result is given up on when later ones have come and it is late by either of these,
enum { GPU_OVERTAKEN_FRAMES = 4, GPU_OVERTAKEN_MS = 1000 };
// or whatever has happened when it is late by both of these.
enum { GPU_GIVE_UP_FRAMES = 240, GPU_GIVE_UP_MS = 10000 };
// A frame that goes on for this long is sealed in parts.
enum { GPU_LONG_FRAME_MS = 250 };
// How many submits of each page may be in flight, on average.
enum { GPU_RESULTS_PER_PAGE = 4 };
// Runs that are ready wait for a batch only while less than this part of the pages is in flight.
enum { GPU_WAITING_PAGES_DIVISOR = 4 };
#define GPU_NOT_READY (-1)

bool weft_gpu_queue_init(weft_gpu_queue *queue, weft_session *session,
                         const weft_gpu_config *config) {
    queue->config = *config;
    queue->session = session;
    queue->immediate_frame = UINT64_MAX;
    queue->submit_count = 1;
    const bool has_pool = weft_gpu_pool_init(&queue->pool, &session->memory, config->query_count);
    return weft_gpu_lane_init(&queue->lane, &session->history, config) && has_pool &&
           weft_array_reserve(&session->memory, &queue->ranges, queue->pool.page_count);
}

void weft_gpu_queue_release(weft_gpu_queue *queue) {
    weft_memory *memory = &queue->session->memory;
    for (weft_gpu_run *run = queue->free_runs, *next; run; run = next) {
        next = run->next;
        weft_memory_release(memory, run, sizeof *run);
    }
    for (weft_gpu_results *results = queue->free_results, *next; results; results = next) {
        next = results->next;
        weft_memory_release(memory, results, sizeof *results);
    }
    weft_array_release(memory, &queue->ranges);
    weft_gpu_lane_release(&queue->lane);
    weft_gpu_pool_release(&queue->pool);
}

// ---- Results ---------------------------------------------------------------------------------

static bool has_all_gpu_results(const weft_gpu_results *results) {
    bool pending = false;
    for (unsigned i = 0; i < results->page->query_count; i++) {
        pending |= results->ticks[i] == WEFT_GPU_PENDING_TICKS;
    }
    return !pending;
}

static bool fetch_gpu_results(const weft_gpu_queue *queue, weft_gpu_results *results) {
    if (!results->settled) {
        const weft_gpu_page *page = results->page;
        if (results->is_kept && queue->keeper) {
            queue->keeper->confirm(queue->config.context, results->kept, results->note,
                                   page->query_count, results->ticks);
        } else if (queue->config.read && page->query_count) {
            queue->config.read(queue->config.context, page->first_query, page->query_count,
                               results->ticks);
        }
        results->settled = has_all_gpu_results(results);
    }
    return results->settled;
}

// Stops waiting for the page's results.
static void settle_gpu_page(weft_gpu_page *page) {
    if (page->awaited) {
        page->busy |= !page->awaited->settled && !has_all_gpu_results(page->awaited);
        page->awaited->settled = true;
        page->awaited = NULL;
    }
}

static void supersede_gpu_page(const weft_gpu_queue *queue, weft_gpu_page *page) {
    weft_gpu_results *results = page->submit != queue->submit_count ? page->awaited : NULL;
    if (results && !fetch_gpu_results(queue, results) && queue->keeper) {
        results->is_kept = queue->keeper->keep(queue->config.context, page->first_query,
                                               page->query_count, results->kept, &results->note);
        page->awaited = results->is_kept ? NULL : results;
    }
    settle_gpu_page(page);
}

void weft_gpu_queue_supersede(weft_gpu_queue *queue, const weft_gpu_recording *list) {
    for (weft_gpu_page *page = list->first_page; page; page = page->next) {
        supersede_gpu_page(queue, page);
    }
}

void weft_gpu_queue_supply(weft_gpu_queue *queue, uint32_t query, uint64_t ticks) {
    const uint32_t index = query / WEFT_GPU_PAGE_SIZE;
    weft_gpu_results *results =
        index < queue->pool.page_count ? queue->pool.pages[index].awaited : NULL;
    if (results && ticks != WEFT_GPU_PENDING_TICKS) {
        results->ticks[query % WEFT_GPU_PAGE_SIZE] = ticks;
    }
}

// ---- Submitting ------------------------------------------------------------------------------

static weft_gpu_results *take_gpu_results(weft_gpu_queue *queue) {
    weft_gpu_results *results = queue->free_results;
    if (results) {
        queue->free_results = results->next;
    } else if (queue->results_made < (size_t)GPU_RESULTS_PER_PAGE * queue->pool.page_count) {
        results = weft_memory_allocate(&queue->session->memory, sizeof *results);
        queue->results_made += results != NULL;
    }
    queue->results_used += results != NULL;
    return results;
}

static weft_gpu_run *take_gpu_run(weft_gpu_queue *queue) {
    weft_gpu_run *run = queue->free_runs;
    if (!run) {
        return weft_memory_allocate(&queue->session->memory, sizeof *run);
    }
    queue->free_runs = run->next;
    return run;
}

static void release_gpu_results(weft_gpu_queue *queue, weft_gpu_results *first) {
    for (weft_gpu_results *results = first, *next; results; results = next) {
        next = results->next;
        if (results->page->awaited == results) {
            settle_gpu_page(results->page);
        }
        results->next = queue->free_results;
        queue->free_results = results;
        queue->results_used--;
    }
}

// Links a place for each page's results at `link`, and returns the next link: NULL if `link` was,
// or there was no room. The back end hears of every page either way, as the GPU will write them.
static weft_gpu_results **submit_gpu_pages(weft_gpu_queue *queue, const weft_gpu_recording *list,
                                           weft_gpu_results **link) {
    for (weft_gpu_page *page = list->first_page; page && page->mark_count; page = page->next) {
        supersede_gpu_page(queue, page);
        if (page->submit != queue->submit_count && page->query_count) {
            queue->ranges.items[queue->ranges.count++] =
                (weft_gpu_range){page->first_query, page->query_count, page->busy};
        }
        page->submit = queue->submit_count;
        weft_gpu_results *results = link ? take_gpu_results(queue) : NULL;
        page->awaited = results;
        page->busy = !results;
        if (results) {
            results->page = page;
            results->next = NULL;
            results->settled = results->is_kept = false;
            memset(results->ticks, 0xff, sizeof results->ticks);
            *link = results;
        }
        link = results ? &results->next : NULL;
    }
    return link;
}

static void drop_gpu_zones(weft_gpu_queue *queue, const weft_gpu_recording *list) {
    for (const weft_gpu_page *page = list->first_page; page; page = page->next) {
        for (unsigned i = 0; i < page->mark_count; i++) {
            if (weft_gpu_kind_of(&page->marks[i]) == WEFT_GPU_MARK_BEGIN) {
                weft_recorder_drop_zone(&queue->session->recorder);
                weft_recorder_problem(&queue->session->recorder, WEFT_PROBLEM_GPU_QUERIES_FULL,
                                      page->marks[i].what >> 8);
            }
        }
    }
}

void weft_gpu_queue_add(weft_gpu_queue *queue, weft_gpu_recording *list, int64_t now,
                        uint32_t cpu_zone) {
    weft_gpu_results *first = NULL, **link = submit_gpu_pages(queue, list, &first);
    for (size_t i = 0; i < list->calls.count; i++) {
        link = submit_gpu_pages(queue, list->calls.items[i].secondary, link);
    }
    weft_gpu_run *run = link && first ? take_gpu_run(queue) : NULL;
    if (!run) {
        release_gpu_results(queue, first);
        drop_gpu_zones(queue, list);
        for (size_t i = 0; i < list->calls.count; i++) {
            drop_gpu_zones(queue, list->calls.items[i].secondary);
        }
        return;
    }
    atomic_fetch_add_explicit(&list->references, 1, memory_order_relaxed);
    const uint64_t frame = list->immediate ? list->frame : weft_gpu_queue_frame(queue);
    *run = (weft_gpu_run){.list = list,
                          .results = first,
                          .frame = queue->oldest ? WEFT_MAX(frame, queue->newest->frame) : frame,
                          .submitted = now,
                          .ready_at = GPU_NOT_READY,
                          .cpu_zone = cpu_zone};
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = run;
    queue->newest = run;
}

void weft_gpu_queue_announce(weft_gpu_queue *queue) {
    if (queue->config.submit && queue->ranges.count) {
        queue->config.submit(queue->config.context, queue->ranges.items, queue->ranges.count);
    }
    queue->ranges.count = 0;
    queue->submit_count++;
}

void weft_gpu_queue_flush(weft_gpu_queue *queue) {
    if (queue->immediate_frame == UINT64_MAX) {
        return;
    }
    weft_gpu_recording *list = weft_gpu_pool_find(&queue->pool, queue->immediate);
    if (!list->depth && weft_gpu_pool_renew(&queue->pool, list)) {
        weft_gpu_queue_add(queue, list, weft_session_now(queue->session), 0);
        weft_gpu_queue_announce(queue);
        weft_gpu_pool_let_go(&queue->pool, list);
        queue->immediate_frame = UINT64_MAX;
    }
}

// ---- Sealing ---------------------------------------------------------------------------------

// Whether every result of the run is in. With `thorough`, it goes on past a missing one.
static bool fetch_gpu_run(const weft_gpu_queue *queue, const weft_gpu_run *run, bool thorough) {
    bool complete = true;
    for (weft_gpu_results *results = run->results; results && (complete || thorough);
         results = results->next) {
        complete &= fetch_gpu_results(queue, results);
    }
    return complete;
}

// A run that was superseded has no true results, and so shows nothing of the GPU's progress.
static bool has_gpu_reached(const weft_gpu_queue *queue, const weft_gpu_run *run) {
    return fetch_gpu_run(queue, run, false) && has_all_gpu_results(run->results);
}

static bool is_gpu_run_hopeless(const weft_gpu_queue *queue, const weft_gpu_run *run,
                                uint64_t frame, int64_t now) {
    const uint64_t frames = frame - run->frame;
    const int64_t ms = (now - run->submitted) / 1000000;
    if (frames >= GPU_GIVE_UP_FRAMES && ms >= GPU_GIVE_UP_MS) {
        return true;
    }
    if (frames < GPU_OVERTAKEN_FRAMES && ms < GPU_OVERTAKEN_MS) {
        return false;
    }
    for (const weft_gpu_run *later = run->next; later; later = later->next) {
        const bool much_later = later->frame > run->frame + 1 ||
                                (later->submitted - run->submitted) / 1000000 >= GPU_LONG_FRAME_MS;
        if (much_later && has_gpu_reached(queue, later)) {
            return true;
        }
    }
    return false;
}

// Seals the runs before `end`, which are of one frame.
static void seal_gpu_runs(weft_gpu_queue *queue, weft_gpu_run *end, int64_t now) {
    weft_gpu_lane_write(&queue->lane, queue->oldest, end, now);
    while (queue->oldest != end) {
        weft_gpu_run *run = queue->oldest;
        queue->oldest = run->next;
        release_gpu_results(queue, run->results);
        weft_gpu_pool_let_go(&queue->pool, run->list);
        run->next = queue->free_runs;
        queue->free_runs = run;
    }
}

void weft_gpu_queue_seal_ready(weft_gpu_queue *queue) {
    if (!queue->last_ready) {
        return;
    }
    weft_session_collect_batch(queue->session);
    const weft_gpu_run *end = queue->last_ready->next;
    while (queue->oldest != end) {
        const weft_gpu_run *last = queue->oldest;
        while (last->ready_at == GPU_NOT_READY) {
            last = last->next;
        }
        seal_gpu_runs(queue, last->next, last->ready_at);
    }
    queue->last_ready = NULL;
    atomic_store(&queue->slot->has_ready_runs, false);
}

// Of the runs from `first` on in its frame, the last before one that is still worth waiting for.
static weft_gpu_run *last_settled_gpu_run(const weft_gpu_queue *queue, weft_gpu_run *first,
                                          uint64_t frame, int64_t now) {
    weft_gpu_run *last = NULL;
    for (weft_gpu_run *run = first; run && run->frame == first->frame; run = run->next) {
        if (!fetch_gpu_run(queue, run, false)) {
            if (!is_gpu_run_hopeless(queue, run, frame, now)) {
                break;
            }
            fetch_gpu_run(queue, run, true);
        }
        last = run;
    }
    return last;
}

// Takes what can be sealed of the oldest frame that is not ready yet. False if that is nothing.
static bool find_ready_gpu_runs(weft_gpu_queue *queue, uint64_t frame) {
    weft_gpu_run *first = queue->last_ready ? queue->last_ready->next : queue->oldest;
    if (!first) {
        return false;
    }
    const int64_t now = weft_session_now(queue->session);
    weft_gpu_run *last = last_settled_gpu_run(queue, first, frame, now);
    if (!last) {
        return false;
    }
    const bool whole = first->frame < WEFT_MIN(frame, queue->immediate_frame) &&
                       (!last->next || last->next->frame != first->frame);
    const bool is_long = (now - first->submitted) / 1000000 >= GPU_LONG_FRAME_MS;
    if (!whole && !is_long && !weft_gpu_pool_is_half_used(&queue->pool)) {
        return false;
    }
    // The clock is read again, so that it is later than every result.
    last->ready_at = weft_session_now(queue->session);
    queue->last_ready = last;
    return true;
}

void weft_gpu_queue_poll(weft_gpu_queue *queue) {
    const weft_session *session = queue->session;
    const uint64_t frame = weft_gpu_queue_frame(queue);
    const bool may_wait = weft_batch_is_waiting(&session->batch, &session->collector) &&
                          queue->results_used < queue->pool.page_count / GPU_WAITING_PAGES_DIVISOR;
    do {
        if (!may_wait) {
            weft_gpu_queue_seal_ready(queue);
        }
    } while (find_ready_gpu_runs(queue, frame));
    atomic_store(&queue->slot->has_ready_runs, queue->last_ready != NULL);
}

void weft_gpu_queue_drain(weft_gpu_queue *queue) {
    weft_gpu_queue_flush(queue);
    if (!queue->oldest) {
        return;
    }
    if (queue->config.wait) {
        queue->config.wait(queue->config.context);
    }
    if (queue->config.poll) {
        queue->config.poll(queue->config.context);
    }
    for (const weft_gpu_run *run = queue->oldest; run; run = run->next) {
        fetch_gpu_run(queue, run, true);
    }
}

void weft_gpu_queue_abandon(weft_gpu_queue *queue) {
    queue->config.read = NULL;
    queue->keeper = NULL;
    queue->config.submit = NULL;
    if (queue->immediate_frame != UINT64_MAX) {
        weft_gpu_list_freeze(queue, weft_gpu_pool_find(&queue->pool, queue->immediate));
        weft_gpu_queue_flush(queue);
        queue->immediate_frame = UINT64_MAX;
    }
    weft_session_collect_batch(queue->session);
    weft_gpu_queue_seal_ready(queue);
    while (queue->oldest) {
        weft_gpu_run *end = queue->oldest;
        while (end && end->frame == queue->oldest->frame) {
            end = end->next;
        }
        seal_gpu_runs(queue, end, weft_session_now(queue->session));
    }
}
