// Guards around the host's callbacks, and what stands in for them.
#include "session/host.h"

#include "base/map.h"
#include "record/thread.h"
#include "session/process.h"

#include <setjmp.h>
#include <stdlib.h>

// For a call of the allocator to return. It never will if it is what called exit.
#define ALLOCATOR_PATIENCE_NS 100000000

typedef struct owed_block {
    weft_allocator allocator;
    void *memory;
    size_t size;
} owed_block;

static struct {
    weft_clock clock;
    weft_sink sink;
    weft_allocator allocator;
    atomic_bool gone;
    _Atomic uint64_t last_reading;
    atomic_uint allocator_calls; // in progress
    void *(*_Atomic after_crash)(size_t size);
    bool (*_Atomic is_from_crash)(const void *memory);

    weft_mutex lock; // for all below
    atomic_bool ever_stood_in;
    weft_memory heap;
    weft_map from_heap; // the addresses that malloc gave in the allocator's place
    WEFT_ARRAY(owed_block) owed;
} the_host = {.lock = WEFT_MUTEX_INIT};

// ---- The allocator ---------------------------------------------------------------------------

static void *allocate_muted(void *context, size_t size) {
    const weft_allocator *host = context;
    weft_thread *muted = weft_thread_mute_for_allocator();
    void *memory = host->allocate(host->context, size);
    weft_thread_unmute(muted);
    return memory;
}

static void release_muted(void *context, void *memory, size_t size) {
    const weft_allocator *host = context;
    weft_thread *muted = weft_thread_mute_for_allocator();
    host->release(host->context, memory, size);
    weft_thread_unmute(muted);
}

weft_allocator weft_muted_allocator(weft_allocator *host) {
    return (weft_allocator){allocate_muted, release_muted, host};
}

static weft_map_key key_of_memory(const void *memory) {
    return (weft_map_key){(uintptr_t)memory, 1};
}

// The program's malloc may make marks too.
static weft_thread *lock_stand_in(void) {
    weft_thread *muted = weft_thread_mute();
    weft_mutex_lock(&the_host.lock);
    if (!atomic_exchange(&the_host.ever_stood_in, true)) {
        weft_memory_init(&the_host.heap, NULL, SIZE_MAX);
        weft_map_init(&the_host.from_heap, &the_host.heap, sizeof(bool), SIZE_MAX);
    }
    return muted;
}

static void unlock_stand_in(weft_thread *muted) {
    weft_mutex_unlock(&the_host.lock);
    weft_thread_unmute(muted);
}

static void *allocate_in_hosts_place(size_t size) {
    weft_thread *muted = lock_stand_in();
    void *memory = malloc(size);
    if (memory && !weft_map_insert(&the_host.from_heap, key_of_memory(memory))) {
        free(memory);
        memory = NULL;
    }
    unlock_stand_in(muted);
    return memory;
}

static bool free_if_from_heap(void *memory) {
    if (!atomic_load(&the_host.ever_stood_in)) {
        return false;
    }
    weft_thread *muted = lock_stand_in();
    void *entry = weft_map_find(&the_host.from_heap, key_of_memory(memory));
    if (entry) {
        weft_map_remove(&the_host.from_heap, entry);
        free(memory);
    }
    if (!the_host.from_heap.count) {
        weft_map_release(&the_host.from_heap);
    }
    unlock_stand_in(muted);
    return entry != NULL;
}

// With no room to note it, the block is never released.
static void put_block_aside(owed_block block) {
    weft_thread *muted = lock_stand_in();
    (void)weft_array_append(&the_host.heap, &the_host.owed, block);
    unlock_stand_in(muted);
}

// If true, end_allocator_call follows.
static bool begin_allocator_call(void) {
    atomic_fetch_add(&the_host.allocator_calls, 1);
    if (atomic_load(&the_host.gone) && the_host.allocator.allocate) {
        atomic_fetch_sub(&the_host.allocator_calls, 1);
        return false;
    }
    return true;
}

static void end_allocator_call(void) {
    atomic_fetch_sub(&the_host.allocator_calls, 1);
}

static WEFT_THREAD_LOCAL jmp_buf *way_out_of_allocator;

// An allocator that yields may come back on another thread.
static WEFT_OUT_OF_LINE void set_way_out(jmp_buf *way) {
    WEFT_OWN_COPY(way_out_of_allocator) = way;
}

// It allocates if `memory` is NULL, and releases otherwise.
static void *call_host_allocator(void *host, void *memory, size_t size) {
    jmp_buf way_out;
    if (setjmp(way_out)) {
        return memory ? NULL : the_host.after_crash(size);
    }
    set_way_out(&way_out);
    void *allocated = NULL;
    if (memory) {
        release_muted(host, memory, size);
    } else {
        allocated = allocate_muted(host, size);
    }
    set_way_out(NULL);
    return allocated;
}

void weft_host_leave_allocator(void) {
    jmp_buf *way_out = WEFT_OWN_COPY(way_out_of_allocator);
    if (way_out && weft_thread_is_in_allocator()) {
        longjmp(*way_out, 1);
    }
}

static void *allocate_guarded(void *host, size_t size) {
    void *(*const after_crash)(size_t) = the_host.after_crash;
    if (after_crash) {
        return after_crash(size);
    }
    if (!begin_allocator_call()) {
        return allocate_in_hosts_place(size);
    }
    void *memory = call_host_allocator(host, NULL, size);
    end_allocator_call();
    return memory;
}

static void release_guarded(void *host, void *memory, size_t size) {
    bool (*const is_from_crash)(const void *) = the_host.is_from_crash;
    if (the_host.after_crash || (is_from_crash && is_from_crash(memory)) ||
        free_if_from_heap(memory)) {
        return;
    }
    if (!begin_allocator_call()) {
        put_block_aside((owed_block){*(weft_allocator *)host, memory, size});
        return;
    }
    call_host_allocator(host, memory, size);
    end_allocator_call();
}

weft_allocator weft_host_allocator(weft_allocator *host) {
    return (weft_allocator){allocate_guarded, release_guarded, host};
}

// ---- The clock and the sink ------------------------------------------------------------------

static bool host_is_there(void) {
    return !atomic_load_explicit(&the_host.gone, memory_order_acquire);
}

static uint64_t read_guarded_clock(void *context) {
    return host_is_there() ? the_host.clock.read(context) : atomic_load(&the_host.last_reading);
}

static uint64_t forward_zone_begin(void *context, const weft_source *source) {
    return host_is_there() ? the_host.sink.zone_begin(context, source) : 0;
}

static void forward_zone_end(void *context, uint64_t begin_result) {
    if (host_is_there()) {
        the_host.sink.zone_end(context, begin_result);
    }
}

static void forward_fiber_enter(void *context, const char *name) {
    if (host_is_there()) {
        the_host.sink.fiber_enter(context, name);
    }
}

static void forward_fiber_leave(void *context) {
    if (host_is_there()) {
        the_host.sink.fiber_leave(context);
    }
}

static void forward_frame(void *context) {
    if (host_is_there()) {
        the_host.sink.frame(context);
    }
}

// ---- Meeting and parting ---------------------------------------------------------------------

void weft_host_meet(weft_config *config) {
    const weft_sink sink = config->sink;
    the_host.clock = config->clock;
    the_host.sink = sink;
    the_host.allocator = config->allocator;
    config->clock.read = config->clock.read ? read_guarded_clock : NULL;
    config->sink = (weft_sink){.zone_begin = sink.zone_begin ? forward_zone_begin : NULL,
                               .zone_end = sink.zone_end ? forward_zone_end : NULL,
                               .fiber_enter = sink.fiber_enter ? forward_fiber_enter : NULL,
                               .fiber_leave = sink.fiber_leave ? forward_fiber_leave : NULL,
                               .frame = sink.frame ? forward_frame : NULL,
                               .context = sink.context};
}

bool weft_host_relies_on_module_at(uintptr_t address) {
    const weft_allocator *allocator = &the_host.allocator;
    const weft_sink *sink = &the_host.sink;
    const uintptr_t places[] = {(uintptr_t)allocator->allocate,    (uintptr_t)allocator->release,
                                (uintptr_t)allocator->context,     (uintptr_t)the_host.clock.read,
                                (uintptr_t)the_host.clock.context, (uintptr_t)sink->zone_begin,
                                (uintptr_t)sink->zone_end,         (uintptr_t)sink->fiber_enter,
                                (uintptr_t)sink->fiber_leave,      (uintptr_t)sink->frame,
                                (uintptr_t)sink->context};
    for (size_t i = 0; host_is_there() && i < WEFT_COUNT_OF(places); i++) {
        if (places[i] && weft_process_module_at(places[i]) == weft_process_module_at(address)) {
            return true;
        }
    }
    return false;
}

static void stop_calling_host(const weft_recorder *recorder) {
    atomic_store(&the_host.last_reading,
                 atomic_load(&recorder->timebase.origin) + weft_recorder_latest(recorder));
    atomic_store(&the_host.gone, true);
}

void weft_host_abandon(const weft_recorder *recorder, void *(*allocate)(size_t size)) {
    the_host.after_crash = allocate;
    stop_calling_host(recorder);
}

void weft_host_return(bool (*is_from_crash)(const void *memory)) {
    the_host.is_from_crash = is_from_crash;
    the_host.after_crash = (void *(*)(size_t))0; // clang converts no constant to an atomic one
    atomic_store(&the_host.gone, false);
}

void weft_host_let_go(const weft_recorder *recorder) {
    if (!host_is_there()) {
        return;
    }
    stop_calling_host(recorder);
    const uint64_t deadline = weft_os_monotonic_ns() + ALLOCATOR_PATIENCE_NS;
    while (the_host.allocator.allocate && atomic_load(&the_host.allocator_calls) &&
           weft_os_monotonic_ns() < deadline) {
        weft_os_sleep_us(50);
    }
}

void weft_host_part(bool allocator_works) {
    if (!atomic_exchange(&the_host.gone, false)) {
        return;
    }
    weft_thread *muted = lock_stand_in();
    for (size_t i = 0; allocator_works && i < the_host.owed.count; i++) {
        const owed_block *block = &the_host.owed.items[i];
        block->allocator.release(block->allocator.context, block->memory, block->size);
    }
    weft_array_release(&the_host.heap, &the_host.owed);
    unlock_stand_in(muted);
}
