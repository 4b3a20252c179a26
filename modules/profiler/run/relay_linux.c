// Takes the marks of a program that has a Weft of its own. See record/relay.h.
#include "record/relay.h"

#include "base/map.h"
#include "base/text.h"
#include "record/thread.h"
#include "record/writer.h"
#include "run/hooks.h"
#include "run/host.h"
#include "run/process.h"
#include "run/threads.h"

#include <errno.h>
#include <weft/explain.h>

// ---- Zones and events --------------------------------------------------------------------------

static uint64_t begin_relayed_zone(void *context, const weft_source *source) {
    (void)context;
    return weft_zone_begin(source).id;
}

static void end_relayed_zone(void *context, uint64_t zone) {
    (void)context;
    weft_zone_end((weft_zone){zone});
}

// Returns false if the event's site or zone is not being recorded here.
static bool find_argument(weft_thread *thread, const weft_relayed_event *event,
                          uint32_t *argument) {
    weft_recorder *recorder = thread->recorder;
    if (event->kind == WEFT_EVENT_LABEL || event->kind == WEFT_EVENT_VALUE) {
        *argument = event->zone ? weft_thread_find_zone(thread, (weft_zone){event->zone}) : 0;
        return *argument != 0;
    }
    *argument = event->source ? weft_recorder_site(recorder, event->site_kind, event->source) : 0;
    if (!event->source || !*argument) {
        return !event->source;
    }
    if (event->site_kind == WEFT_SITE_POOL) {
        return weft_pool_switches_is_on(&recorder->pool_switches, *argument);
    }
    return event->site_kind != WEFT_SITE_ZONE || weft_recorder_wants(recorder, *argument);
}

static void write_relayed_event(const weft_relayed_event *event) {
    weft_thread *thread = weft_thread_enter();
    uint32_t argument;
    if (!thread) {
        return;
    }
    if (!find_argument(thread, event, &argument)) {
        weft_thread_leave(thread);
        return;
    }
    if (event->text) {
        weft_writer_text(thread, event->kind, argument, event->a, event->text);
    } else {
        weft_writer_event(thread, event->kind, argument, event->a, event->b, event->is_timed);
    }
    weft_thread_leave(thread);
}

// ---- Fibers ----------------------------------------------------------------------------------
// The program's Weft gives a fiber's name at one address for as long as the fiber lives.

typedef struct relayed_fiber {
    weft_fiber fiber;
    uint64_t name_hash;
} relayed_fiber;

static struct {
    weft_mutex lock;
    weft_memory memory;
    weft_map by_address;
} fibers = {.lock = WEFT_MUTEX_INIT};

static void enter_relayed_fiber(void *context, const char *name) {
    (void)context;
    const weft_map_key key = {(uintptr_t)name, 1};
    const uint64_t hash = weft_text_hash(name, strlen(name));
    weft_fiber fiber = {0}, replaced = {0};
    weft_mutex_lock(&fibers.lock);
    if (!fibers.by_address.count) {
        weft_memory_init(&fibers.memory, NULL, SIZE_MAX);
        weft_map_init(&fibers.by_address, &fibers.memory, sizeof(relayed_fiber), SIZE_MAX);
    }
    relayed_fiber *known = weft_map_insert(&fibers.by_address, key);
    if (known && (!known->fiber.id || known->name_hash != hash)) {
        replaced = known->fiber;
        *known = (relayed_fiber){weft_fiber_create(name, 0), hash};
    }
    fiber = known ? known->fiber : fiber;
    weft_mutex_unlock(&fibers.lock);
    weft_fiber_destroy(replaced);
    weft_fiber_enter(fiber);
}

static void leave_relayed_fiber(void *context) {
    (void)context;
    weft_fiber_leave();
}

static void end_relayed_frame(void *context) {
    (void)context;
    weft_run_frame_marked();
}

// ---- Joining ---------------------------------------------------------------------------------

__attribute__((visibility("default"))) const weft_relay *
weft_run_join_(const weft_relay_guest *guest) {
    static const weft_relay relay = {
        .sink = {begin_relayed_zone, end_relayed_zone, enter_relayed_fiber, leave_relayed_fiber,
                 end_relayed_frame, NULL},
        .event = write_relayed_event,
        .name_thread = weft_thread_name,
        .begin_section = weft_section,
        .excuse_frame = weft_hitch_excuse,
    };
    if (guest->copy == &weft_running_recorder) {
        return NULL;
    }
    if (guest->version != WEFT_RELAY_VERSION || guest->has_sink) {
        weft_run_say("the marks of %s are not shown, because %s", program_invocation_short_name,
                     guest->version != WEFT_RELAY_VERSION ? "it has another version of Weft"
                                                          : "it sends them to a sink of its own");
        return NULL;
    }
    if (!weft_run_start_recording()) {
        return NULL;
    }
    weft_run_threads_defer_to_marks();
    return &relay;
}
