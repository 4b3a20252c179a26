// From a tick, through a hook, to a sample.
#include "script/lua_sampler.h"

#include "base/error.h"
#include "lua/census.h"
#include "script/lua_stack.h"
#include "script/lua_zones.h"
#include "system/script_samples.h"
#include "system/ticker.h"

#include <stdio.h>

// Ticks wait while the script is inside one C function. Past this many, the last takes their
// weight.
enum { MOST_WAITING_TICKS = 64 };

// Finding the running thread takes a look at every one, so with more than this, ticks are merged.
enum { THREADS_A_TICK = 512 };

typedef struct waiting_tick {
    uint64_t time; // on the monotonic clock
    uint32_t weight_ns;
} waiting_tick;

typedef struct waiting_ticks {
    waiting_tick items[MOST_WAITING_TICKS];
    size_t count;
} waiting_ticks;

// These are static, since the host may keep the state's allocator, and a signal may come late.
typedef struct weft_lua_sampler {
    lua_Alloc allocate;      // the host's; it never changes once it is set
    _Atomic uintptr_t owner; // the thread that last ran the state, or 0 while stopped
    weft_lua_census census;
    bool is_taken;      // under samplers_lock
    atomic_bool locked; // for the census and all below; a tick that finds it locked is passed over
    weft_prof *prof;
    weft_signal_handler *jit_trigger;
    waiting_ticks ticks;
    size_t merged_ticks;
    uint64_t merged_ns;
    weft_ticker ticker;
    weft_lua_names names;
} weft_lua_sampler;

static weft_lua_sampler samplers[WEFT_MAX_SAMPLED_STATES];
static weft_mutex samplers_lock = WEFT_MUTEX_INIT;

static bool try_lock_sampler(weft_lua_sampler *sampler) {
    return !atomic_exchange_explicit(&sampler->locked, true, memory_order_acquire);
}

static void lock_sampler(weft_lua_sampler *sampler) {
    while (!try_lock_sampler(sampler)) {
    }
}

static void unlock_sampler(weft_lua_sampler *sampler) {
    atomic_store_explicit(&sampler->locked, false, memory_order_release);
}

// For a state that a job system moves about. The sampler is locked.
static void follow_running_thread(weft_lua_sampler *sampler) {
    const uintptr_t owner = atomic_load(&sampler->owner);
    if (owner && owner != weft_ticker_thread()) {
        atomic_store(&sampler->owner, weft_ticker_thread());
        sampler->ticks.count = 0;
        weft_ticker_move_here(&sampler->ticker);
    }
}

// ---- The allocator, which tells of coroutines and of a change of thread ----------------------

static WEFT_NOINLINE void *allocate_and_count(weft_lua_sampler *sampler, void *context, void *block,
                                              size_t old_size, size_t size) {
    lock_sampler(sampler);
    follow_running_thread(sampler);
    const bool counts = atomic_load(&sampler->owner) && weft_lua_linked() != WEFT_LUA_JIT;
    if (counts) {
        weft_lua_census_before(&sampler->census, block, old_size);
    }
    unlock_sampler(sampler);
    void *moved = sampler->allocate(context, block, old_size, size);
    if (!block && counts && atomic_load(&sampler->owner)) {
        weft_lua_census_after(&sampler->census, moved, size);
    }
    return moved;
}

// The context stays the host's, who may look for it, so each sampler has a function of its own.
#define SAMPLER_ALLOCATOR(n)                                                                       \
    static void *allocate_for_##n(void *context, void *block, size_t old_size, size_t size) {      \
        weft_lua_sampler *sampler = &samplers[n];                                                  \
        const bool is_plain =                                                                      \
            atomic_load_explicit(&sampler->owner, memory_order_relaxed) == weft_ticker_thread() && \
            !weft_lua_census_cares(&sampler->census, old_size, size);                              \
        return is_plain ? sampler->allocate(context, block, old_size, size)                        \
                        : allocate_and_count(sampler, context, block, old_size, size);             \
    }
SAMPLER_ALLOCATOR(0)
SAMPLER_ALLOCATOR(1)
SAMPLER_ALLOCATOR(2)
SAMPLER_ALLOCATOR(3)
SAMPLER_ALLOCATOR(4)
SAMPLER_ALLOCATOR(5)
SAMPLER_ALLOCATOR(6)
SAMPLER_ALLOCATOR(7)

static const lua_Alloc sampler_allocators[WEFT_MAX_SAMPLED_STATES] = {
    allocate_for_0, allocate_for_1, allocate_for_2, allocate_for_3,
    allocate_for_4, allocate_for_5, allocate_for_6, allocate_for_7,
};

// ---- Samples ---------------------------------------------------------------------------------

static void take_ticks(weft_lua_sampler *sampler, waiting_ticks *out) {
    follow_running_thread(sampler);
    out->count = sampler->ticks.count;
    memcpy(out->items, sampler->ticks.items, out->count * sizeof *out->items);
    sampler->ticks.count = 0;
}

// Each sample has the time of its tick, which puts it in the zones that were open then.
static void record_samples(weft_lua_sampler *sampler, const waiting_ticks *ticks, lua_State *lua,
                           int level, const char *innermost) {
    weft_recorder *recorder = ticks->count ? weft_recorder_hold() : NULL;
    if (!recorder) {
        return;
    }
    weft_session *session = (weft_session *)recorder;
    const uint64_t monotonic_now = weft_os_monotonic_ns();
    const int64_t now = weft_session_now(session);
    weft_lua_stack stack = {.depth = 0};
    if (innermost) {
        weft_lua_stack_add(&stack, recorder, innermost);
    }
    weft_lua_stack_read(&stack, lua, level, sampler->prof->lua, recorder, &sampler->names);
    for (size_t i = 0; stack.depth && i < ticks->count; i++) {
        const waiting_tick *tick = &ticks->items[i];
        weft_script_samples_add(session,
                                &(weft_script_sample){stack.sites, stack.depth,
                                                      now - (int64_t)(monotonic_now - tick->time),
                                                      tick->weight_ns, weft_ticker_period_ns()});
    }
    weft_recorder_let_go();
}

// A return or a call comes first when the tick fell inside a C function.
static void after_tick(lua_State *lua, lua_Debug *event) {
    weft_prof *prof = weft_prof_find(lua);
    weft_lua_sampler *sampler = prof->sampler;
    weft_lua_trip inherited = prof->latest_trip; // by a thread that was made while it was set
    if (!sampler) {                              // the host saved this hook, and has put it back
        weft_lua_trip_clear(&inherited, lua, event);
        return;
    }
    waiting_ticks ticks;
    lock_sampler(sampler);
    weft_lua_trip *trip = weft_lua_census_trip(&sampler->census, lua);
    const lua_Hook own_hook =
        weft_lua_trip_clear(trip && trip->set_mask ? trip : &inherited, lua, event);
    take_ticks(sampler, &ticks);
    unlock_sampler(sampler);
    record_samples(sampler, &ticks, lua, weft_lua_mask_of(event) == LUA_MASKCALL, NULL);
    if (own_hook) {
        own_hook(lua, event);
    }
}

static void add_waiting_tick(waiting_ticks *ticks, uint32_t weight_ns) {
    if (ticks->count < MOST_WAITING_TICKS) {
        ticks->items[ticks->count++] = (waiting_tick){weft_os_monotonic_ns(), weight_ns};
        return;
    }
    waiting_tick *last = &ticks->items[MOST_WAITING_TICKS - 1];
    last->weight_ns = (uint32_t)WEFT_MIN((uint64_t)last->weight_ns + weight_ns, UINT32_MAX);
}

// LuaJIT calls it at the next safe point, which after a tick outside Lua is the script's start. So
// time in C counts only where a script has already called something.
static void after_jit_tick(void *context, lua_State *lua, int count, int state) {
    weft_lua_sampler *sampler = context;
    waiting_ticks ticks;
    lock_sampler(sampler);
    if (!sampler->jit_trigger) { // LuaJIT has a thread of its own for the ticks
        add_waiting_tick(&sampler->ticks, (uint32_t)count * weft_ticker_period_ns());
    }
    take_ticks(sampler, &ticks);
    unlock_sampler(sampler);
    lua_State *main_thread = sampler->prof->lua;
    weft_lua_frame frame;
    const bool is_inside =
        lua == main_thread ? weft_lua_frame_at(lua, 1, &frame) : weft_lua_is_active(main_thread);
    if (state != 'C' || is_inside) {
        record_samples(sampler, &ticks, lua, 0,
                       state == 'C'   ? "[C]"
                       : state == 'G' ? "[garbage collector]"
                       : state == 'J' ? "[JIT compiler]"
                                      : NULL);
    }
}

// False if no Lua is running. A resumer is active too, and cannot be told from its coroutine.
static bool trip_active_threads(weft_lua_sampler *sampler) {
    bool any = false;
    lua_State *thread;
    weft_lua_trip *trip;
    for (size_t at = 0; (trip = weft_lua_census_next(&sampler->census, &at, &thread));) {
        if (weft_lua_is_active(thread) && !weft_lua_coroutine_has_hook(lua_gethook(thread))) {
            weft_lua_trip_set(trip, thread, after_tick, LUA_MASKCALL | LUA_MASKRET);
            sampler->prof->latest_trip = trip->set_mask ? *trip : sampler->prof->latest_trip;
            any = true;
        }
    }
    return any;
}

static void tick_threads(weft_lua_sampler *sampler, uint32_t weight_ns) {
    sampler->merged_ns += weight_ns;
    if (++sampler->merged_ticks * THREADS_A_TICK < sampler->census.threads.count) {
        return;
    }
    if (trip_active_threads(sampler)) {
        add_waiting_tick(&sampler->ticks, (uint32_t)WEFT_MIN(sampler->merged_ns, UINT32_MAX));
    } else {
        sampler->ticks.count = 0; // an error has unwound what they were in
    }
    sampler->merged_ticks = 0;
    sampler->merged_ns = 0;
}

static void tick_sampler(void *context, uintptr_t thread, uint32_t weight_ns) {
    weft_lua_sampler *sampler = context;
    if (!try_lock_sampler(sampler)) {
        return;
    }
    if (atomic_load(&sampler->owner) != thread || sampler->prof->is_changing_hooks) {
        unlock_sampler(sampler);
        return;
    }
    if (sampler->jit_trigger) {
        add_waiting_tick(&sampler->ticks, weight_ns);
        sampler->jit_trigger(0);
    } else if (weft_lua_linked() != WEFT_LUA_JIT) {
        tick_threads(sampler, weight_ns);
    }
    unlock_sampler(sampler);
}

void weft_lua_sampler_tick(weft_prof *prof, uint32_t weight_ns) {
    if (prof->sampler) {
        tick_sampler(prof->sampler, weft_ticker_thread(), weight_ns);
    }
}

static void release_thread(weft_lua_sampler *sampler, weft_lua_trip *trip, lua_State *thread) {
    weft_lua_trip inherited = sampler->prof->latest_trip;
    if (lua_gethook(thread) == after_tick) {
        weft_lua_trip_clear(trip && trip->set_mask ? trip : &inherited, thread, NULL);
    }
}

void weft_lua_sampler_release(weft_prof *prof, lua_State *thread) {
    weft_lua_sampler *sampler = prof->sampler;
    if (sampler) {
        lock_sampler(sampler);
        release_thread(sampler, weft_lua_census_trip(&sampler->census, thread), thread);
        unlock_sampler(sampler);
    }
}

// ---- Starting and stopping -------------------------------------------------------------------

// LuaJIT's profiler serves one state.
static weft_lua_sampler *take_sampler(lua_Alloc allocate) {
    const size_t count = weft_lua_linked() == WEFT_LUA_JIT ? 1 : WEFT_MAX_SAMPLED_STATES;
    weft_lua_sampler *sampler = NULL;
    weft_mutex_lock(&samplers_lock);
    for (size_t i = 0; i < count && !sampler; i++) {
        const bool fits = !samplers[i].allocate || samplers[i].allocate == allocate ||
                          sampler_allocators[i] == allocate;
        sampler = !samplers[i].is_taken && fits ? &samplers[i] : NULL;
    }
    if (sampler) {
        sampler->is_taken = true;
        sampler->allocate = sampler->allocate ? sampler->allocate : allocate;
    }
    weft_mutex_unlock(&samplers_lock);
    if (!sampler) {
        weft_fail("%s", count == 1 ? "LuaJIT profiles one state at a time"
                                   : "too many other states are being sampled");
    }
    return sampler;
}

static bool start_jit_profiler(weft_lua_sampler *sampler, lua_State *lua) {
    if (!weft_profiling_signal_is_free()) {
        return false;
    }
    char mode[16];
    snprintf(mode, sizeof mode, "li%u", (unsigned)(weft_ticker_period_ns() / 1000000));
    weft_lua_jit_profile_start(lua, mode, after_jit_tick, sampler);
    sampler->jit_trigger = weft_profiling_signal_take_over();
    return true;
}

static void wrap_allocator(const weft_lua_sampler *sampler, lua_State *lua) {
    void *context;
    lua_getallocf(lua, &context);
    lua_setallocf(lua, sampler_allocators[sampler - samplers], context);
}

// A host that has since wrapped the allocator in its own goes on calling it, to no effect.
static void unwrap_allocator(const weft_lua_sampler *sampler, lua_State *lua) {
    void *context;
    if (lua_getallocf(lua, &context) == sampler_allocators[sampler - samplers]) {
        lua_setallocf(lua, sampler->allocate, context);
    }
}

static void stop_census(weft_lua_sampler *sampler) {
    lua_State *thread;
    weft_lua_trip *trip;
    for (size_t at = 0; (trip = weft_lua_census_next(&sampler->census, &at, &thread));) {
        release_thread(sampler, trip, thread);
    }
    weft_lua_census_close(&sampler->census);
}

static void give_sampler_back(weft_lua_sampler *sampler) {
    sampler->prof->sampler = NULL;
    sampler->prof = NULL;
    sampler->jit_trigger = NULL;
    weft_mutex_lock(&samplers_lock);
    sampler->is_taken = false;
    weft_mutex_unlock(&samplers_lock);
}

bool weft_lua_sampler_start(lua_State *lua, weft_prof *prof, bool with_timer) {
    const bool is_jit = weft_lua_linked() == WEFT_LUA_JIT;
    lua_State *newest = lua_newthread(lua); // nothing below makes an object
    lua_pop(lua, 1);
    if (prof->sampler) {
        return true;
    }
    weft_lua_sampler *sampler = take_sampler(lua_getallocf(lua, NULL));
    if (!sampler) {
        return false;
    }
    prof->sampler = sampler;
    sampler->prof = prof;
    sampler->ticks.count = 0;
    sampler->merged_ticks = 0;
    sampler->merged_ns = 0;
    memset(&sampler->names, 0, sizeof sampler->names);
    if (is_jit && !start_jit_profiler(sampler, lua)) {
        give_sampler_back(sampler);
        return false;
    }
    wrap_allocator(sampler, lua);
    bool started = is_jit || weft_lua_census_open(&sampler->census, newest, prof->lua) ||
                   weft_fail("out of memory");
    atomic_store(&sampler->owner, weft_ticker_thread());
    if (started && with_timer && (!is_jit || sampler->jit_trigger)) {
        started = weft_ticker_start(&sampler->ticker, tick_sampler, sampler);
    }
    if (!started) {
        weft_lua_sampler_stop(prof);
    }
    return started;
}

void weft_lua_sampler_stop(weft_prof *prof) {
    weft_lua_sampler *sampler = prof->sampler;
    if (!sampler) {
        return;
    }
    weft_ticker_stop(&sampler->ticker);
    lock_sampler(sampler);
    atomic_store(&sampler->owner, 0);
    const bool is_jit = weft_lua_linked() == WEFT_LUA_JIT;
    if (!is_jit) {
        stop_census(sampler);
    }
    unlock_sampler(sampler);
    if (is_jit) { // it frees memory, which takes the lock
        weft_lua_jit_profile_stop(prof->lua);
    }
    unwrap_allocator(sampler, prof->lua);
    give_sampler_back(sampler);
}
