// Starting and stopping the recorder while other threads use it, and registering sites.
#include "record/recorder.h"

#include "base/error.h"
#include "base/privacy.h"
#include "record/fiber.h"
#include "record/thread.h"

_Atomic(weft_recorder *) weft_running_recorder;
static atomic_uint recorder_holds;

bool weft_recorder_init(weft_recorder *recorder, weft_memory *memory, const weft_config *config) {
    static uint32_t sessions;
    if (!weft_timebase_init(&recorder->timebase, &config->clock)) {
        return false;
    }
    if (!weft_catalog_init(&recorder->catalog, memory, memory->budget / 3)) {
        return weft_fail("cannot start: out of memory");
    }
    weft_home_find();
    recorder->catalog.hides_private_text = true;
    const weft_sink *sink = &config->sink;
    recorder->session = ++sessions;
    recorder->memory = memory;
    recorder->sink = *sink;
    recorder->has_sink = sink->zone_begin || sink->zone_end;
    weft_pool_init(&recorder->pool, memory, memory->budget / 3);
    weft_problems_init(&recorder->problems);
    weft_channels_init(&recorder->channels, &recorder->catalog, recorder->session);
    return true;
}

void weft_recorder_start(weft_recorder *recorder) {
    atomic_store(&weft_running_recorder, recorder);
}

void weft_recorder_stop(void) {
    atomic_store(&weft_running_recorder, NULL);
    while (atomic_load(&recorder_holds)) {
        weft_os_sleep_us(50);
    }
    weft_threads_stop();
}

void weft_recorder_release(weft_recorder *recorder) {
    weft_threads_release(recorder);
    weft_fibers_release(recorder);
    weft_channels_release(&recorder->channels);
    weft_problems_release(&recorder->problems);
    weft_pool_release(&recorder->pool);
    weft_catalog_release(&recorder->catalog);
}

weft_recorder *weft_recorder_hold(void) {
    // Looking first keeps a stream of callers from holding up a stop for ever.
    if (!atomic_load(&weft_running_recorder)) {
        return NULL;
    }
    atomic_fetch_add(&recorder_holds, 1);
    weft_recorder *recorder = atomic_load(&weft_running_recorder);
    if (!recorder) {
        weft_recorder_let_go();
    }
    return recorder;
}

void weft_recorder_let_go(void) {
    atomic_fetch_sub(&recorder_holds, 1);
}

uint64_t weft_recorder_now(weft_recorder *recorder) {
    const uint64_t latest = weft_threads_latest_tick(recorder);
    const uint64_t now = weft_timebase_ticks(&recorder->timebase);
    return (int64_t)(now - latest) < 0 ? latest : now;
}

uint32_t weft_recorder_site(weft_recorder *recorder, weft_site_kind kind,
                            const weft_source *source) {
    const uint32_t id = weft_catalog_add(&recorder->catalog, kind, source);
    if (!id) {
        weft_recorder_problem(recorder, WEFT_PROBLEM_TOO_MANY_NAMES, 0);
    }
    return id;
}

uint32_t weft_recorder_register(weft_recorder *recorder, weft_site_kind kind, weft_site_ *site) {
    if (WEFT_LIKELY(weft_site_session(site) == recorder->session)) {
        return weft_site_id(site);
    }
    // Threads that race here all store the same values.
    const uint32_t id = weft_recorder_site(recorder, kind, &site->source);
    if (!id) {
        return 0;
    }
    if (kind == WEFT_SITE_ZONE || kind == WEFT_SITE_GPU_ZONE) {
        const uint32_t channel = weft_catalog_site(&recorder->catalog, id)->channel;
        atomic_store((_Atomic(const uint32_t *) *)&site->gate,
                     weft_channels_gate(&recorder->channels, channel));
    }
    atomic_store((_Atomic uint32_t *)&site->id, id);
    atomic_store((_Atomic uint32_t *)&site->session, recorder->session);
    return id;
}

bool weft_recorder_wants(weft_recorder *recorder, uint32_t site) {
    if (!site) {
        weft_recorder_drop_zone(recorder);
        return false;
    }
    return weft_channels_is_on(&recorder->channels,
                               weft_catalog_site(&recorder->catalog, site)->channel);
}

void weft_recorder_problem(weft_recorder *recorder, weft_problem_kind kind, uint32_t site) {
    weft_problems_add(&recorder->problems, kind, site, 1);
}

void weft_recorder_drop_zone(weft_recorder *recorder) {
    atomic_fetch_add_explicit(&recorder->dropped_zones, 1, memory_order_relaxed);
}
