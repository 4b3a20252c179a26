// Other profilers' zones: those that start Weft, are renamed while open, or end with no token.
#include "compat/compat_zones.h"

#include "compat/compat_names.h"
#include "record/fiber.h"
#include "record/zone.h"

// ---- Renaming --------------------------------------------------------------------------------
// A recorded begin cannot change, so a new name is a zone inside the old one. It is known by this
// in place of a function.

static const char renamed_function[] = "(named while open)";

static const weft_source *source_at_depth(const weft_thread *thread, uint32_t depth) {
    const uint32_t site = weft_token_site(thread->context->stack[depth]);
    return &weft_catalog_site(&thread->recorder->catalog, site)->source;
}

// The depth of the innermost zone that is not just another's new name.
static uint32_t depth_without_new_name(const weft_thread *thread) {
    const uint32_t depth = weft_thread_depth(thread);
    return depth - (depth && !strcmp(source_at_depth(thread, depth)->function, renamed_function));
}

// Returns the zone's depth if it is the innermost, which has then lost its new name, or else 0.
static uint32_t end_new_name_of(weft_thread *thread, weft_zone zone) {
    const uint32_t depth = depth_without_new_name(thread);
    if (!depth || thread->context->stack[depth] != zone.id) {
        return 0;
    }
    if (depth != weft_thread_depth(thread)) {
        weft_zones_end(thread, (weft_zone){*thread->top});
    }
    return depth;
}

WEFT_OUT_OF_LINE void weft_compat_rename_(weft_zone zone, const char *name, size_t size) {
    char text[WEFT_COMPAT_TEXT_SIZE_];
    weft_compat_copy_(text, name, size);
    weft_thread *thread = zone.id && text[0] ? weft_thread_enter() : NULL;
    if (!thread) {
        return;
    }
    const uint32_t depth = end_new_name_of(thread, zone);
    if (depth && strcmp(source_at_depth(thread, depth)->name, text) != 0) {
        weft_source source = *source_at_depth(thread, depth);
        source.name = text;
        source.function = renamed_function;
        weft_zones_begin(thread, weft_recorder_site(thread->recorder, WEFT_SITE_ZONE, &source));
    }
    weft_thread_leave(thread);
    if (!depth) {
        weft_zone_label_(zone, "%s", text);
    }
}

// ---- Zones with tokens -----------------------------------------------------------------------

static WEFT_NOINLINE weft_zone start_and_begin(weft_site_ *site) {
    weft_compat_start();
    return weft_zone_begin_(site);
}

WEFT_OUT_OF_LINE weft_zone weft_compat_begin_(weft_site_ *site) {
    weft_zone zone;
    return weft_compat_short_begin(site, &zone) ? zone : start_and_begin(site);
}

WEFT_OUT_OF_LINE weft_zone weft_compat_begin_named_(const weft_source *source) {
    weft_compat_start();
    return weft_zone_begin(source);
}

static WEFT_NOINLINE void end_with_new_name(weft_zone zone) {
    weft_thread *thread = zone.id ? weft_thread_enter() : NULL;
    if (thread) {
        end_new_name_of(thread, zone);
        weft_zones_end(thread, zone);
        weft_thread_leave(thread);
    }
}

WEFT_OUT_OF_LINE void weft_compat_end_(weft_zone zone) {
    if (!weft_compat_short_end(zone)) {
        end_with_new_name(zone);
    }
}

bool weft_compat_bind_(weft_site_ *site, const char *channel, bool is_on_by_default) {
    weft_compat_start();
    if (!is_on_by_default) {
        weft_compat_name_list(
            weft_compat_name_of(WEFT_COMPAT_OFF_CHANNEL, &(weft_source){.name = channel}, 0));
        weft_compat_apply_policies();
    }
    if (!site) {
        return false;
    }
    _Atomic(const char *) *place = (_Atomic(const char *) *)&site->source.channel;
    const char *had = atomic_load(place);
    return (!had && atomic_compare_exchange_strong(place, &had, channel)) || had == channel;
}

// ---- Zones without tokens --------------------------------------------------------------------

enum { SKIPPED_DEPTHS = 15 };

// The zones that a thread or fiber has entered and is not recording, by the depth that they are at.
typedef struct skipped_zones {
    uint32_t count;
    struct {
        uint16_t depth, zones;
    } runs[SKIPPED_DEPTHS];
} skipped_zones;

// For each thread's slot, and then each fiber's.
static skipped_zones all_skipped_zones[WEFT_MAX_THREADS + WEFT_MAX_FIBERS];

// Whether a leave must look further than the top of the stack, by a context's address. Each counts
// the runs of the contexts that share it, and has a bit for good once one's zone may be renamed.
#define MAY_BE_RENAMED 0x80000000u
static atomic_uintptr_t leave_cares[4096];

WEFT_ALWAYS_INLINE atomic_uintptr_t *cares_of(const weft_context *context) {
    return &leave_cares[(uintptr_t)context / 64 % WEFT_COUNT_OF(leave_cares)];
}

static void drop_latest_run(const weft_thread *thread, skipped_zones *skipped) {
    skipped->count--;
    atomic_fetch_sub(cares_of(thread->context), 1);
}

static skipped_zones *skipped_zones_of(const weft_thread *thread) {
    unsigned count;
    return &all_skipped_zones[thread->fiber
                                  ? WEFT_MAX_THREADS + (thread->fiber - weft_fiber_slot_at(0))
                                  : thread - weft_thread_slots(&count)];
}

// Whether the latest run is at the running depth. Any that are deeper have lost their leaves.
static bool has_skipped_here(const weft_thread *thread, skipped_zones *skipped) {
    const uint32_t depth = weft_thread_depth(thread);
    while (skipped->count && skipped->runs[skipped->count - 1].depth > depth) {
        drop_latest_run(thread, skipped);
    }
    return skipped->count && skipped->runs[skipped->count - 1].depth == depth;
}

// NULL too in a fiber that Weft cannot follow, where no zone is ever open.
static weft_thread *enter_followed_context(void) {
    weft_thread *thread = weft_thread_enter();
    if (thread && thread->context == &weft_void_context) {
        weft_thread_leave(thread);
        return NULL;
    }
    return thread;
}

WEFT_OUT_OF_LINE void weft_compat_enter_nothing_(void) {
    weft_thread *thread = enter_followed_context();
    if (!thread) {
        return;
    }
    skipped_zones *skipped = skipped_zones_of(thread);
    if (has_skipped_here(thread, skipped)) {
        skipped->runs[skipped->count - 1].zones++;
    } else if (skipped->count < SKIPPED_DEPTHS) {
        skipped->runs[skipped->count].depth = (uint16_t)weft_thread_depth(thread);
        skipped->runs[skipped->count++].zones = 1;
        atomic_fetch_add(cares_of(thread->context), 1);
    } else {
        weft_recorder_problem(thread->recorder, WEFT_PROBLEM_TOO_DEEP, 0);
    }
    weft_thread_leave(thread);
}

static WEFT_NOINLINE void start_and_enter(weft_site_ *site) {
    if (!start_and_begin(site).id) {
        weft_compat_enter_nothing_();
    }
}

WEFT_OUT_OF_LINE void weft_compat_enter_(weft_site_ *site) {
    weft_zone zone;
    if (!weft_compat_short_begin(site, &zone)) {
        start_and_enter(site);
    }
}

WEFT_OUT_OF_LINE void weft_compat_enter_named_(const weft_source *source) {
    if (!weft_compat_begin_named_(source).id) {
        weft_compat_enter_nothing_();
    }
}

static weft_zone entered_zone(const weft_thread *thread) {
    const uint32_t depth = depth_without_new_name(thread);
    return (weft_zone){depth ? thread->context->stack[depth] : 0};
}

WEFT_OUT_OF_LINE weft_zone weft_compat_entered_(void) {
    weft_zone zone = {0};
    weft_thread *thread = enter_followed_context();
    if (thread) {
        atomic_fetch_or(cares_of(thread->context), MAY_BE_RENAMED);
        zone = has_skipped_here(thread, skipped_zones_of(thread)) ? zone : entered_zone(thread);
        weft_thread_leave(thread);
    }
    return zone;
}

static WEFT_NOINLINE void leave_with_care(void) {
    weft_thread *thread = enter_followed_context();
    if (!thread) {
        return;
    }
    weft_zone zone = {0};
    skipped_zones *skipped = skipped_zones_of(thread);
    if (has_skipped_here(thread, skipped)) {
        if (--skipped->runs[skipped->count - 1].zones == 0) {
            drop_latest_run(thread, skipped);
        }
    } else if (!(zone = entered_zone(thread)).id) {
        weft_recorder_problem(thread->recorder, WEFT_PROBLEM_EXTRA_END, 0);
    }
    weft_thread_leave(thread);
    if (zone.id) {
        weft_compat_end_(zone);
    }
}

WEFT_OUT_OF_LINE void weft_compat_leave_(void) {
    weft_short_mark mark;
    if (weft_short_enter(&mark)) {
        const weft_context *context = mark.thread->context;
        if (WEFT_UNLIKELY(mark.thread->top == context->stack) ||
            WEFT_UNLIKELY(weft_atomic_is_set(cares_of(context)))) {
            weft_thread_leave(mark.thread);
        } else if (weft_compat_short_pop(&mark)) {
            return;
        }
    }
    leave_with_care();
}
