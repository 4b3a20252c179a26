// compat_gpu.h, and the calls of weft_compat_gpu.h.
#include "compat/compat_gpu.h"

#include "base/error.h"
#include "compat/compat_loader.h"
#include "compat/compat_start.h"
#include "record/thread.h"
#include "session/session.h"

#include <weft/d3d11.h>
#include <weft/gl.h>

#include <stdlib.h>

enum { QUEUE_IS_NEW, QUEUE_IS_BEING_MADE, QUEUE_IS_MADE };

// ---- Making a queue --------------------------------------------------------------------------

static weft_compat_gpu_ *new_compat_gpu(const char *name, weft_gpu (*create)(weft_compat_gpu_ *)) {
    weft_compat_start();
    weft_compat_gpu_ *self = calloc(1, sizeof *self);
    if (self) {
        self->create = create;
        weft_compat_copy_(self->name, name, SIZE_MAX);
    }
    return self;
}

static weft_gpu create_compat_gl(weft_compat_gpu_ *self) {
    return weft_gl_create(
        &(weft_gl_config){.name = self->name, .get_proc = weft_compat_gl_function});
}

weft_compat_gpu_ *weft_compat_gpu_for_gl_(void) {
    return new_compat_gpu("OpenGL", create_compat_gl);
}

static weft_gpu create_compat_d3d11(weft_compat_gpu_ *self) {
#ifdef _WIN32
    return weft_d3d11_create(&(weft_d3d11_config){.name = self->name, .device = self->device});
#else
    weft_fail("%s needs Windows", self->name);
    return (weft_gpu){0};
#endif
}

weft_compat_gpu_ *weft_compat_gpu_for_d3d11_(void *device) {
    weft_compat_gpu_ *self = new_compat_gpu("Direct3D 11", create_compat_d3d11);
    if (self) {
        self->device = device;
    }
    return self;
}

static void write_numbered_query(void *context, void *commands, uint32_t query) {
    const weft_compat_gpu_ *self = context;
    weft_compat_list *list = commands;
    const bool is_written =
        !self->vulkan || weft_compat_timestamps_write(self->vulkan, list->commands, &list->number);
    weft_compat_queries *queries = self->queries;
    atomic_store(&queries->numbers[query], is_written ? list->number + UINT64_C(1) : 0);
    atomic_store(&queries->ticks[query], is_written ? WEFT_GPU_PENDING_TICKS : WEFT_GPU_LOST_TICKS);
    if (is_written) {
        atomic_store(&queries->by_number[list->number % WEFT_COMPAT_QUERY_NUMBERS],
                     (uint16_t)query);
    }
}

// For the results that came while a zone around them was still open.
static void read_numbered_queries(void *context, uint32_t first, uint32_t count, uint64_t *ticks) {
    const weft_compat_gpu_ *self = context;
    for (uint32_t i = 0; i < count; i++) {
        if (ticks[i] == WEFT_GPU_PENDING_TICKS) {
            ticks[i] = atomic_load(&self->queries->ticks[first + i]);
        }
    }
}

static weft_gpu create_numbered_queue(weft_compat_gpu_ *self) {
    return weft_gpu_create(&(weft_gpu_config){.name = self->name,
                                              .ns_per_tick = self->ns_per_tick,
                                              .query_count = WEFT_COMPAT_QUERIES,
                                              .context = self,
                                              .write = write_numbered_query,
                                              .read = read_numbered_queries});
}

weft_compat_gpu_ *weft_compat_gpu_for_queries_(double ns_per_tick) {
    weft_compat_gpu_ *self = new_compat_gpu("GPU", create_numbered_queue);
    if (!self) {
        return NULL;
    }
    self->ns_per_tick = ns_per_tick;
    self->queries = calloc(1, sizeof *self->queries);
    if (!self->queries) {
        free(self);
        return NULL;
    }
    return self;
}

weft_compat_gpu_ *weft_compat_gpu_for_vulkan_(const weft_compat_vulkan_ *vulkan) {
    weft_compat_gpu_ *self = weft_compat_gpu_for_queries_(1);
    if (!self) {
        return NULL;
    }
    weft_compat_gpu_name_(self, "Vulkan", SIZE_MAX);
    self->vulkan = weft_compat_timestamps_create(vulkan, &self->ns_per_tick);
    if (!self->vulkan) {
        weft_compat_complain("GPU zones are not recorded", weft_last_error());
        weft_compat_gpu_destroy_(self);
        return NULL;
    }
    return self;
}

void weft_compat_gpu_name_(weft_compat_gpu_ *self, const char *name, size_t size) {
    if (self && atomic_load(&self->stage) == QUEUE_IS_NEW) {
        weft_compat_copy_(self->name, name, size);
    }
}

static weft_gpu queue_of(weft_compat_gpu_ *self) {
    unsigned stage = atomic_load(&self->stage);
    if (stage == QUEUE_IS_NEW &&
        atomic_compare_exchange_strong(&self->stage, &stage, QUEUE_IS_BEING_MADE)) {
        self->gpu = self->create(self);
        if (!self->gpu.id && atomic_load(&weft_running_recorder)) {
            weft_compat_complain("GPU zones are not recorded", weft_last_error());
        }
        atomic_store(&self->stage, QUEUE_IS_MADE);
    }
    while (atomic_load(&self->stage) != QUEUE_IS_MADE) {
        weft_os_sleep_us(50);
    }
    return self->gpu;
}

static bool is_made(const weft_compat_gpu_ *self) {
    return self && atomic_load(&self->stage) == QUEUE_IS_MADE;
}

void weft_compat_gpu_destroy_(weft_compat_gpu_ *self) {
    if (!self) {
        return;
    }
    weft_compat_gpu_collect_(self, NULL);
    weft_gpu_destroy(self->gpu);
    weft_compat_timestamps_destroy(self->vulkan);
    free(self->queries);
    free(self);
}

// ---- Results ---------------------------------------------------------------------------------

void weft_compat_gpu_collect_(weft_compat_gpu_ *self, void *commands) {
    if (!is_made(self)) {
        return;
    }
    if (self->vulkan) {
        weft_compat_timestamps_read(self->vulkan, self, commands);
    }
    weft_gpu_poll(self->gpu);
}

// Most profilers have no call for this.
static void collect_once_a_frame(weft_compat_gpu_ *self) {
    const weft_session *session = (weft_session *)weft_recorder_hold();
    if (!session) {
        return;
    }
    const uint64_t frame = atomic_load(&session->collector.frames_marked);
    weft_recorder_let_go();
    if (atomic_exchange(&self->collected_in, frame) != frame) {
        weft_compat_gpu_collect_(self, NULL);
    }
}

void weft_compat_gpu_supply_(weft_compat_gpu_ *self, uint32_t number, uint64_t ticks) {
    if (!is_made(self) || !self->queries) {
        return;
    }
    weft_compat_queries *queries = self->queries;
    const uint32_t query = atomic_load(&queries->by_number[number % WEFT_COMPAT_QUERY_NUMBERS]);
    uint64_t expected = number + UINT64_C(1);
    if (atomic_compare_exchange_strong(&queries->numbers[query], &expected, 0)) {
        atomic_store(&queries->ticks[query], ticks);
        weft_gpu_supply(self->gpu, query, 1, &ticks);
    }
}

void weft_compat_gpu_calibrate_(weft_compat_gpu_ *self, uint64_t ticks_now) {
    if (self) {
        weft_gpu_calibrate(queue_of(self), ticks_now);
    }
}

// ---- Zones -----------------------------------------------------------------------------------

enum { PUSHED_GPU_ZONES = 64 };

typedef struct pushed_gpu_zone {
    weft_compat_gpu_ *gpu;
    void *commands;
} pushed_gpu_zone;

typedef struct thread_gpu_state {
    weft_compat_gpu_ *slots[WEFT_COMPAT_REMOTERY_GL_];
    uint32_t depth;
    pushed_gpu_zone *pushed; // NULL if the thread cannot record
} thread_gpu_state;

static WEFT_THREAD_LOCAL thread_gpu_state own_gpu_state;

// Not thread-local, since the shared library's thread-locals must fit the loader's small reserve.
static pushed_gpu_zone *find_pushed_gpu_zones(void) {
    static pushed_gpu_zone stacks[WEFT_MAX_THREADS][PUSHED_GPU_ZONES];
    weft_thread *thread = weft_thread_enter_always();
    if (!thread) {
        return NULL;
    }
    weft_thread_leave(thread);
    unsigned count;
    return stacks[thread - weft_thread_slots(&count)];
}

static uintptr_t owner_of(void *commands) {
    return (uintptr_t)(commands ? commands : &WEFT_OWN_COPY(own_gpu_state));
}

static weft_compat_list *find_open_list(weft_compat_gpu_ *self, uintptr_t owner) {
    for (size_t i = 0; self && i < WEFT_COMPAT_OPEN_LISTS; i++) {
        if (atomic_load_explicit(&self->lists[i].owner, memory_order_acquire) == owner) {
            return &self->lists[i];
        }
    }
    return NULL;
}

static weft_compat_list *open_compat_list(weft_compat_gpu_ *self, void *commands) {
    const weft_gpu gpu = queue_of(self);
    collect_once_a_frame(self);
    for (size_t i = 0; i < WEFT_COMPAT_OPEN_LISTS; i++) {
        weft_compat_list *list = &self->lists[i];
        if (atomic_compare_exchange_strong(&list->owner, &(uintptr_t){0}, owner_of(commands))) {
            list->list = self->queries ? weft_gpu_list_open(gpu, list) : weft_gpu_immediate(gpu);
            list->commands = commands;
            return list;
        }
    }
    weft_recorder *recorder = weft_recorder_hold();
    if (recorder) {
        weft_recorder_drop_zone(recorder);
        weft_recorder_problem(recorder, WEFT_PROBLEM_TOO_MANY_GPU_LISTS, 0);
        weft_recorder_let_go();
    }
    return NULL;
}

WEFT_OUT_OF_LINE void weft_compat_gpu_begin_(weft_compat_gpu_ *self, const weft_source *source,
                                             void *commands, uint32_t query) {
    weft_compat_list *list = find_open_list(self, owner_of(commands));
    list = list || !self ? list : open_compat_list(self, commands);
    if (!list) {
        return;
    }
    list->number = query;
    const weft_gpu_zone zone = weft_gpu_begin(list->list, source); // which reports one too deep
    if (list->depth < WEFT_COMPAT_GPU_DEPTH) {
        list->zones[list->depth] = zone;
    } else {
        weft_gpu_end(zone);
    }
    list->depth++;
}

WEFT_OUT_OF_LINE void weft_compat_gpu_end_(weft_compat_gpu_ *self, void *commands, uint32_t query) {
    weft_compat_list *list = find_open_list(self, owner_of(commands));
    if (!list) {
        return;
    }
    list->number = query;
    if (--list->depth < WEFT_COMPAT_GPU_DEPTH) {
        weft_gpu_end(list->zones[list->depth]);
    }
    if (list->depth) {
        return;
    }
    if (self->queries) {
        weft_gpu_submit(&list->list, 1);
        weft_gpu_list_close(list->list);
    }
    atomic_store(&list->owner, 0);
}

WEFT_OUT_OF_LINE void weft_compat_gpu_push_(weft_compat_gpu_ *self, const weft_source *source,
                                            void *commands) {
    thread_gpu_state *own = &WEFT_OWN_COPY(own_gpu_state);
    if (!own->depth) {
        own->pushed = find_pushed_gpu_zones();
    }
    if (own->pushed && own->depth < PUSHED_GPU_ZONES) {
        own->pushed[own->depth].gpu = self;
        own->pushed[own->depth].commands = commands;
        weft_compat_gpu_begin_(self, source, commands, 0);
    }
    own->depth++;
}

WEFT_OUT_OF_LINE void weft_compat_gpu_pop_(void) {
    thread_gpu_state *own = &WEFT_OWN_COPY(own_gpu_state);
    if (own->depth && --own->depth < PUSHED_GPU_ZONES && own->pushed) {
        weft_compat_gpu_end_(own->pushed[own->depth].gpu, own->pushed[own->depth].commands, 0);
    }
}

WEFT_OUT_OF_LINE void weft_compat_gpu_count_(weft_compat_gpu_ *self, const char *name,
                                             double amount) {
    const weft_compat_list *list = find_open_list(self, owner_of(NULL));
    if (list) {
        weft_gpu_count(list->list, name, amount);
    }
}

// ---- Queues that marks do not name -----------------------------------------------------------

static _Atomic(weft_compat_gpu_ *) shared_gpu_slots[WEFT_COMPAT_GPU_SLOTS_];

WEFT_OUT_OF_LINE weft_compat_gpu_ *weft_compat_gpu_in_(unsigned slot) {
    return slot < WEFT_COMPAT_REMOTERY_GL_ ? WEFT_OWN_COPY(own_gpu_state).slots[slot]
                                           : atomic_load(&shared_gpu_slots[slot]);
}

WEFT_OUT_OF_LINE void weft_compat_gpu_keep_(unsigned slot, weft_compat_gpu_ *gpu) {
    weft_compat_gpu_ *replaced = weft_compat_gpu_in_(slot);
    thread_gpu_state *own = &WEFT_OWN_COPY(own_gpu_state);
    if (slot < WEFT_COMPAT_REMOTERY_GL_) {
        own->slots[slot] = gpu;
    } else {
        atomic_store(&shared_gpu_slots[slot], gpu);
    }
    // A scope may outlast the call that unbinds its queue.
    for (uint32_t i = 0; i < WEFT_MIN(own->depth, PUSHED_GPU_ZONES); i++) {
        own->pushed[i].gpu = own->pushed[i].gpu == replaced ? NULL : own->pushed[i].gpu;
    }
    // Tracy's new context may be another, in which the old queries' numbers mean something else.
    if (slot != WEFT_COMPAT_TRACY_GL_) {
        weft_compat_gpu_destroy_(replaced);
    }
}

uint8_t weft_compat_gpu_keep_anywhere_(unsigned first, weft_compat_gpu_ *gpu) {
    for (uint8_t i = 0; gpu && i < UINT8_MAX; i++) {
        weft_compat_gpu_ *none = NULL;
        if (atomic_compare_exchange_strong(&shared_gpu_slots[first + i], &none, gpu)) {
            return i;
        }
    }
    weft_compat_gpu_destroy_(gpu);
    return UINT8_MAX;
}
