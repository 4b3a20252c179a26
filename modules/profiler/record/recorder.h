// What all recording threads share, from weft_init to weft_shutdown.
#pragma once

#include "record/catalog.h"
#include "record/channel.h"
#include "record/clock.h"
#include "record/event.h"
#include "record/pool.h"
#include "record/pool_switches.h"
#include "record/problem.h"

enum { WEFT_PLACE_COUNTERS = 1024 };

typedef struct weft_recorder {
    uint32_t session; // counts up from 1 with each weft_init
    weft_timebase timebase;
    weft_mutex clock_lock;              // for mending the clock
    _Atomic uint64_t reached;           // ticks that the recording's time is known to have reached
    const _Atomic int64_t *frame_began; // in nanoseconds; set with `relieve`
    weft_sink sink;
    bool has_sink;
    const struct weft_relay *relay; // or NULL; see relay.h
    weft_memory *memory;
    // Collects some of the backlog on a recording thread, unless a collection is under way.
    void (*relieve)(void *context);
    void *relieve_context;
    // If set, runs on each thread before its first event is recorded.
    void (*_Atomic thread_began)(uint64_t os_thread);
    // If set, runs on each thread at its first mark, and at its next after weft_threads_summon.
    void (*_Atomic summons)(unsigned slot);
    void (*_Atomic prepare_for_crash)(void); // the same, for the black box
    atomic_uint *last_track_id;              // the history's
    weft_pool pool;
    _Atomic uint64_t dropped_zones; // since the collector last took the count
    weft_problems problems;
    weft_channels channels;
    weft_pool_switches pool_switches;
    weft_catalog catalog;
    // How many names each place in the source has made at run time; see record/sites.c.
    _Atomic uint16_t names_made[WEFT_PLACE_COUNTERS];
    atomic_uint folded_places;
} weft_recorder;

// These four are called in this order, and never two at once.
bool weft_recorder_init(weft_recorder *recorder, weft_memory *memory, const weft_config *config);
void weft_recorder_start(weft_recorder *recorder);
// Returns true once no other thread is using the recorder, and none can begin to. It gives up at
// `deadline`, on the clock of weft_os_monotonic_ns, and may be called again.
bool weft_recorder_stop(uint64_t deadline);
void weft_recorder_release(weft_recorder *recorder);

// Whether this thread is in the middle of a call: it is in a callback, or in a signal handler.
bool weft_recorder_is_in_call(void);
// For when this is the only thread left, as in a child of fork. Nothing more is recorded, and no
// stop waits for the calls that the others were in.
void weft_recorder_forget_other_threads(void);

// The running recorder, or NULL. It stays valid until weft_recorder_let_go. Holds may nest.
// This writes to shared memory, so recording uses weft_thread_enter instead.
weft_recorder *weft_recorder_hold(void);
void weft_recorder_let_go(void);
extern _Atomic(weft_recorder *) weft_running_recorder;

// Ticks now, and never fewer than the latest.
uint64_t weft_recorder_now(weft_recorder *recorder);
// The most ticks that any thread has recorded or been told.
uint64_t weft_recorder_latest(const weft_recorder *recorder);
void weft_recorder_reach(weft_recorder *recorder, uint64_t ticks);
// If the clock has stepped back, moves its origin so that time goes on from the latest.
void weft_recorder_mend_clock(weft_recorder *recorder);

// The site of a name that was made at run time. Where there is no room for it, that is a problem,
// and the site is one that stands for the place's other names, or else 0.
uint32_t weft_recorder_site(weft_recorder *recorder, weft_site_kind kind,
                            const weft_source *source);
// The same, but a 0 is left for the caller to report.
uint32_t weft_recorder_try_site(weft_recorder *recorder, weft_site_kind kind,
                                const weft_source *source);
// The site of a mark's static record, which remembers the answer.
uint32_t weft_recorder_register(weft_recorder *recorder, weft_site_kind kind, weft_site_ *site);

// Whether a zone at this site is to be recorded. With no site, it counts the zone as dropped.
bool weft_recorder_wants(weft_recorder *recorder, uint32_t site);

void weft_recorder_problem(weft_recorder *recorder, weft_problem_kind kind, uint32_t site);
void weft_recorder_drop_zone(weft_recorder *recorder);

// weft_site_ is in a header that C++ reads too, so its shared fields are not declared atomic.
WEFT_ALWAYS_INLINE uint32_t weft_site_session(const weft_site_ *site) {
    return atomic_load_explicit((const _Atomic uint32_t *)&site->session, memory_order_acquire);
}

WEFT_ALWAYS_INLINE uint32_t weft_site_id(const weft_site_ *site) {
    return atomic_load_explicit((const _Atomic uint32_t *)&site->id, memory_order_relaxed);
}

_Static_assert((int)WEFT_SITE_BITS <= WEFT_ARGUMENT_BITS, "a site must fit a word's argument");

// What a site's `key` holds once it is registered. The lower half is left for an epoch.
WEFT_ALWAYS_INLINE uint64_t weft_session_key(uint32_t session) {
    return (uint64_t)session << 32;
}
