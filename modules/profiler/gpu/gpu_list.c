// Recording zones into lists. A zone takes no lock and writes nothing that another thread does;
// the thread's busy flag holds off the session's end.
#include "base/text.h"
#include "gpu/gpu_extras.h"
#include "gpu/gpu_queue.h"
#include "record/writer.h"

// A token holds, from the top: a serial number, the site, whether it has a mark, and its depth.
enum { GPU_TOKEN_MARKED = 128, GPU_TOKEN_SITE_SHIFT = 8, GPU_TOKEN_SERIAL_SHIFT = 28 };

static uint32_t gpu_token_depth(uint64_t token) {
    return token & (GPU_TOKEN_MARKED - 1);
}

static uint32_t gpu_token_site(uint64_t token) {
    return token >> GPU_TOKEN_SITE_SHIFT & (WEFT_MAX_SITES - 1);
}

typedef struct gpu_access {
    weft_thread *thread;
    weft_gpu_queue *queue;
    weft_gpu_recording *list;
} gpu_access;

// If true, weft_thread_leave follows.
WEFT_ALWAYS_INLINE bool enter_gpu_list(gpu_access *access, weft_gpu_list list) {
    weft_thread *thread = list.id ? weft_thread_enter_always() : NULL;
    if (!thread) {
        return false;
    }
    weft_gpu_slot *slot = &weft_gpu_slots[list.id % WEFT_GPU_MAX_QUEUES];
    weft_gpu_queue *queue =
        thread->recorder ? atomic_load_explicit(&slot->queue, memory_order_acquire) : NULL;
    *access = (gpu_access){thread, queue, queue ? weft_gpu_pool_find(&queue->pool, list) : NULL};
    if (!access->list) {
        weft_thread_leave(thread);
    }
    return access->list != NULL;
}

WEFT_ALWAYS_INLINE int64_t gpu_recording_time(const weft_recorder *recorder) {
    const uint64_t ticks = weft_timebase_ticks(&recorder->timebase);
    return (int64_t)ticks < 0 ? 0 : weft_timebase_ns(&recorder->timebase, ticks);
}

// ---- Marks -----------------------------------------------------------------------------------

// Makes room for `count` marks besides the ends of the open zones.
WEFT_ALWAYS_INLINE bool reserve_gpu_marks(const gpu_access *access, uint32_t count) {
    return WEFT_LIKELY(access->list->room >= access->list->open_count + count) ||
           weft_gpu_pool_add_page(&access->queue->pool, access->list);
}

WEFT_ALWAYS_INLINE weft_gpu_mark *put_gpu_mark(weft_gpu_recording *list, weft_gpu_mark_kind kind,
                                               uint32_t site) {
    if (list->page->mark_count == WEFT_GPU_PAGE_SIZE) {
        list->page = list->page->next;
    }
    list->room--;
    list->mark_count++;
    weft_gpu_mark *mark = &list->page->marks[list->page->mark_count++];
    mark->what = site << 8 | kind;
    return mark;
}

// Gives the newest mark, which is the zone's with `token`, its timestamp. A list with no zone open
// may have been put in flight since its last, and one that runs others has their timestamps too.
WEFT_ALWAYS_INLINE void time_gpu_mark(const gpu_access *access, weft_gpu_mark *mark, uint64_t token,
                                      uint64_t neighbour) {
    const weft_gpu_config *config = &access->queue->config;
    weft_gpu_recording *list = access->list;
    if (neighbour && neighbour == list->timed_zone && list->mark_count > 1 && !list->calls.count) {
        mark->what |= WEFT_GPU_MARK_SHARES;
    } else {
        weft_gpu_page *page = list->page;
        config->write(config->context, list->commands, page->first_query + page->query_count++);
    }
    list->timed_zone = token;
}

// The immediate list holds one frame's zones at a time.
static WEFT_NOINLINE void turn_immediate_list(gpu_access *access) {
    weft_gpu_queue *queue = access->queue;
    weft_mutex_lock(&queue->slot->lock);
    weft_gpu_queue_flush(queue);
    access->list = weft_gpu_pool_find(&queue->pool, queue->immediate);
    if (queue->immediate_frame == UINT64_MAX) {
        queue->immediate_frame = access->list->frame = weft_gpu_queue_frame(queue);
    }
    weft_gpu_queue_publish(queue);
    weft_mutex_unlock(&queue->slot->lock);
}

WEFT_ALWAYS_INLINE void start_outermost_gpu_work(gpu_access *access) {
    const weft_gpu_recording *list = access->list;
    if (list->immediate && !list->depth &&
        WEFT_UNLIKELY(!list->mark_count || list->frame != weft_gpu_queue_frame(access->queue))) {
        turn_immediate_list(access);
    }
}

static WEFT_NOINLINE void drop_gpu_zone(weft_recorder *recorder, weft_problem_kind why,
                                        uint32_t site) {
    weft_recorder_drop_zone(recorder);
    weft_recorder_problem(recorder, why, site);
}

WEFT_ALWAYS_INLINE weft_gpu_zone push_gpu_zone(gpu_access *access, uint32_t site,
                                               uint64_t neighbour) {
    weft_recorder *recorder = access->thread->recorder;
    start_outermost_gpu_work(access);
    weft_gpu_recording *list = access->list;
    if (WEFT_UNLIKELY(list->frozen || list->depth == WEFT_GPU_MAX_DEPTH)) {
        drop_gpu_zone(recorder, list->frozen ? WEFT_PROBLEM_BAD_GPU_LIST : WEFT_PROBLEM_TOO_DEEP,
                      site);
        return weft_result_gpu_zone_();
    }
    const weft_gpu_config *config = &access->queue->config;
    if (config->label) {
        config->label(config->context, list->commands, weft_catalog_name(&recorder->catalog, site));
    }
    uint64_t token = ++list->zone_serial << GPU_TOKEN_SERIAL_SHIFT | site << GPU_TOKEN_SITE_SHIFT |
                     (list->depth + 1);
    if (reserve_gpu_marks(access, 2)) {
        const uint64_t cpu_zone = weft_thread_innermost_zone(access->thread).id;
        if (cpu_zone != list->linked_zone && (list->linked_zone = cpu_zone)) {
            weft_writer_event(access->thread, WEFT_EVENT_GPU_RECORDING, 0,
                              weft_gpu_list_serial(list->id), 0, false);
        }
        weft_gpu_mark *mark = put_gpu_mark(list, WEFT_GPU_MARK_BEGIN, site);
        mark->cpu_zone = weft_token_site(cpu_zone);
        mark->recorded = gpu_recording_time(recorder);
        list->open_count++;
        token |= GPU_TOKEN_MARKED;
        time_gpu_mark(access, mark, token, neighbour);
    } else {
        drop_gpu_zone(recorder, WEFT_PROBLEM_GPU_QUERIES_FULL, site);
    }
    list->stack[list->depth++] = token;
    return (weft_gpu_zone){{list->id}, token};
}

WEFT_ALWAYS_INLINE void pop_gpu_zone(const gpu_access *access, weft_gpu_mark_kind kind,
                                     uint64_t neighbour) {
    weft_gpu_recording *list = access->list;
    const uint64_t token = list->stack[--list->depth];
    if (token & GPU_TOKEN_MARKED) {
        list->open_count--;
        time_gpu_mark(access, put_gpu_mark(list, kind, 0), token, neighbour);
    }
    const weft_gpu_config *config = &access->queue->config;
    if (config->label) {
        config->label(config->context, list->commands, NULL);
    }
}

void weft_gpu_list_freeze(weft_gpu_queue *queue, weft_gpu_recording *list) {
    list->frozen = true;
    while (list->depth) {
        const uint64_t token = list->stack[--list->depth];
        weft_recorder_problem(&queue->session->recorder, WEFT_PROBLEM_MISSING_END,
                              gpu_token_site(token));
        if (token & GPU_TOKEN_MARKED) {
            put_gpu_mark(list, WEFT_GPU_MARK_CUT, 0);
        }
    }
}

// ---- Zones -----------------------------------------------------------------------------------

WEFT_OUT_OF_LINE weft_gpu_zone weft_gpu_begin_(weft_gpu_list list, weft_site_ *site) {
    weft_gpu_zone zone = weft_result_gpu_zone_();
    gpu_access access;
    if (enter_gpu_list(&access, list)) {
        weft_recorder *recorder = access.thread->recorder;
        // The caller has tested the gate of a site that is registered.
        const bool is_known = WEFT_LIKELY(weft_site_session(site) == recorder->session);
        const uint32_t id = is_known ? weft_site_id(site)
                                     : weft_recorder_register(recorder, WEFT_SITE_GPU_ZONE, site);
        if (is_known || weft_recorder_wants(recorder, id)) {
            zone = push_gpu_zone(&access, id, 0);
        }
        weft_thread_leave(access.thread);
    }
    return zone;
}

WEFT_OUT_OF_LINE weft_gpu_zone weft_gpu_begin_beside(weft_gpu_list list, const weft_source *source,
                                                     weft_gpu_zone neighbour) {
    weft_gpu_zone zone = weft_result_gpu_zone_();
    gpu_access access;
    if (source && enter_gpu_list(&access, list)) {
        weft_recorder *recorder = access.thread->recorder;
        const uint32_t site = weft_recorder_site(recorder, WEFT_SITE_GPU_ZONE, source);
        if (weft_recorder_wants(recorder, site)) {
            zone = push_gpu_zone(&access, site, neighbour.id);
        }
        weft_thread_leave(access.thread);
    }
    return zone;
}

weft_gpu_zone weft_gpu_begin(weft_gpu_list list, const weft_source *source) {
    return weft_gpu_begin_beside(list, source, weft_result_gpu_zone_());
}

// Registers the site before its format's arguments are evaluated, to learn if its channel is on.
WEFT_OUT_OF_LINE bool weft_gpu_site_is_ready_(weft_site_ *site) {
    weft_thread *thread = weft_thread_enter();
    if (!thread) {
        return false;
    }
    weft_recorder *recorder = thread->recorder;
    const bool ready =
        weft_recorder_wants(recorder, weft_recorder_register(recorder, WEFT_SITE_GPU_ZONE, site));
    weft_thread_leave(thread);
    return ready;
}

weft_gpu_zone weft_gpu_beginf_(weft_gpu_list list, weft_site_ *site, const char *format, ...) {
    char name[WEFT_FORMATTED_NAME_SIZE];
    va_list arguments;
    va_start(arguments, format);
    weft_text_vformat(name, sizeof name, format, arguments);
    va_end(arguments);
    weft_source source = site->source;
    source.name = name;
    return weft_gpu_begin(list, &source);
}

static WEFT_NOINLINE void end_misplaced_gpu_zone(gpu_access access, uint64_t token) {
    weft_recorder *recorder = access.thread->recorder;
    const weft_gpu_recording *list = access.list;
    const uint32_t index = gpu_token_depth(token) - 1, site = gpu_token_site(token);
    if (index >= list->depth || list->stack[index] != token) {
        weft_recorder_problem(recorder, WEFT_PROBLEM_EXTRA_END,
                              site < weft_catalog_count(&recorder->catalog) ? site : 0);
        return;
    }
    while (list->depth > index + 1) {
        weft_recorder_problem(recorder, WEFT_PROBLEM_MISSING_END,
                              gpu_token_site(list->stack[list->depth - 1]));
        pop_gpu_zone(&access, WEFT_GPU_MARK_UNWIND, 0);
    }
    pop_gpu_zone(&access, WEFT_GPU_MARK_END, 0);
}

WEFT_OUT_OF_LINE void weft_gpu_end_beside(weft_gpu_zone zone, weft_gpu_zone neighbour) {
    gpu_access access;
    if (zone.id && enter_gpu_list(&access, zone.list)) {
        const weft_gpu_recording *list = access.list;
        if (WEFT_LIKELY(list->depth && list->stack[list->depth - 1] == zone.id)) {
            pop_gpu_zone(&access, WEFT_GPU_MARK_END, neighbour.id);
        } else {
            end_misplaced_gpu_zone(access, zone.id);
        }
        weft_thread_leave(access.thread);
    }
}

void weft_gpu_end(weft_gpu_zone zone) {
    weft_gpu_end_beside(zone, weft_result_gpu_zone_());
}

WEFT_OUT_OF_LINE void weft_gpu_count(weft_gpu_list list, const char *name, double amount) {
    gpu_access access;
    if (!enter_gpu_list(&access, list)) {
        return;
    }
    weft_recorder *recorder = access.thread->recorder;
    const uint32_t depth = access.list->depth;
    if (depth && (access.list->stack[depth - 1] & GPU_TOKEN_MARKED)) {
        const uint32_t site =
            weft_recorder_site(recorder, WEFT_SITE_COUNTER, &(weft_source){.name = name});
        if (site && reserve_gpu_marks(&access, 1)) {
            put_gpu_mark(access.list, WEFT_GPU_MARK_COUNT, site)->amount = amount;
        } else if (site) {
            weft_recorder_problem(recorder, WEFT_PROBLEM_GPU_QUERIES_FULL, site);
        }
    }
    weft_thread_leave(access.thread);
}

// ---- Whole lists -----------------------------------------------------------------------------

static void call_gpu_list(gpu_access *access, weft_gpu_recording *secondary) {
    weft_gpu_queue *queue = access->queue;
    weft_recorder *recorder = access->thread->recorder;
    if (!secondary || secondary == access->list || secondary->immediate || secondary->calls.count ||
        access->list->frozen) {
        weft_recorder_problem(recorder, WEFT_PROBLEM_BAD_GPU_LIST, 0);
        return;
    }
    weft_gpu_list_freeze(queue, secondary);
    if (!secondary->mark_count) {
        return;
    }
    if (access->list->immediate) {
        start_outermost_gpu_work(access);
        weft_mutex_lock(&queue->slot->lock);
        weft_gpu_queue_supersede(queue, secondary);
        weft_mutex_unlock(&queue->slot->lock);
    }
    const weft_gpu_call call = {access->list->mark_count, secondary};
    if (weft_array_append(recorder->memory, &access->list->calls, call)) {
        atomic_fetch_add_explicit(&secondary->references, 1, memory_order_relaxed);
    } else {
        weft_recorder_problem(recorder, WEFT_PROBLEM_OUT_OF_MEMORY, 0);
    }
}

WEFT_OUT_OF_LINE void weft_gpu_execute(weft_gpu_list list, weft_gpu_list secondary) {
    gpu_access access;
    if (secondary.id && enter_gpu_list(&access, list)) {
        call_gpu_list(&access, weft_gpu_pool_find(&access.queue->pool, secondary));
        weft_thread_leave(access.thread);
    }
}

static void submit_gpu_lists(const gpu_access *access, const weft_gpu_list *lists, size_t count) {
    weft_gpu_queue *queue = access->queue;
    const uint32_t cpu_zone = weft_token_site(weft_thread_innermost_zone(access->thread).id);
    weft_gpu_queue_flush(queue);
    for (size_t i = 0; i < count; i++) {
        weft_gpu_recording *list = weft_gpu_pool_find(&queue->pool, lists[i]);
        if (list && !list->immediate) {
            weft_writer_event(access->thread, WEFT_EVENT_GPU_SUBMIT, 0,
                              weft_gpu_list_serial(list->id), 0, true);
            weft_gpu_list_freeze(queue, list);
            weft_gpu_queue_add(queue, list, gpu_recording_time(access->thread->recorder), cpu_zone);
        } else if (lists[i].id && !list) {
            weft_recorder_problem(access->thread->recorder, WEFT_PROBLEM_BAD_GPU_LIST, 0);
        }
    }
    weft_gpu_queue_announce(queue);
    weft_gpu_queue_publish(queue);
}

WEFT_OUT_OF_LINE void weft_gpu_submit(const weft_gpu_list *lists, size_t count) {
    gpu_access access = {0};
    size_t first = 0;
    while (first < count && !enter_gpu_list(&access, lists[first])) {
        first++;
    }
    if (first == count) {
        return;
    }
    weft_gpu_queue *queue = access.queue;
    weft_mutex_lock(&queue->slot->lock);
    access.list = queue->immediate.id ? weft_gpu_pool_find(&queue->pool, queue->immediate) : NULL;
    const bool inside_immediate_zone = access.list && access.list->depth;
    if (!inside_immediate_zone) {
        submit_gpu_lists(&access, lists + first, count - first);
    }
    weft_mutex_unlock(&queue->slot->lock);
    for (size_t i = first; inside_immediate_zone && i < count; i++) {
        if (lists[i].id) {
            call_gpu_list(&access, weft_gpu_pool_find(&queue->pool, lists[i]));
        }
    }
    weft_thread_leave(access.thread);
}

WEFT_OUT_OF_LINE weft_gpu_list weft_gpu_list_open(weft_gpu gpu, void *commands) {
    weft_gpu_list opened = {0};
    weft_thread *thread = gpu.id ? weft_thread_enter() : NULL;
    if (!thread) {
        return opened;
    }
    const unsigned slot = gpu.id % WEFT_GPU_MAX_QUEUES;
    weft_gpu_queue *queue = atomic_load_explicit(&weft_gpu_slots[slot].queue, memory_order_acquire);
    if (queue && queue->id == gpu.id) {
        const weft_gpu_recording *list = weft_gpu_pool_open(&queue->pool, slot, commands);
        if (list) {
            opened.id = list->id;
        } else {
            weft_recorder_problem(thread->recorder, WEFT_PROBLEM_TOO_MANY_GPU_LISTS, 0);
        }
    }
    weft_thread_leave(thread);
    return opened;
}

WEFT_OUT_OF_LINE weft_gpu_list weft_gpu_list_open_fixed(weft_gpu gpu, void *commands,
                                                        uint32_t queries,
                                                        weft_gpu_preparer *prepare) {
    const weft_gpu_list opened = weft_gpu_list_open(gpu, commands);
    gpu_access access;
    if (!enter_gpu_list(&access, opened)) {
        return opened;
    }
    weft_gpu_recording *list = access.list;
    list->frozen = !queries;
    while (!list->frozen && list->room < queries &&
           weft_gpu_pool_add_page(&access.queue->pool, list)) {
        list->frozen = !prepare(&access.queue->config, commands, list->last_page->first_query,
                                WEFT_GPU_PAGE_SIZE);
    }
    list->fixed = true;
    weft_thread_leave(access.thread);
    return opened;
}

WEFT_OUT_OF_LINE void weft_gpu_list_close(weft_gpu_list list) {
    gpu_access access;
    if (enter_gpu_list(&access, list)) {
        if (!access.list->immediate) {
            weft_gpu_pool_close(&access.queue->pool, access.list);
        }
        weft_thread_leave(access.thread);
    }
}
