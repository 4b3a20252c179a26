// Zones. Each call first tries a short path with no calls in it, and falls back on the general
// one for anything unusual: a new site, a full chunk, a custom clock, a sink, or misuse.
#include "record/zone.h"

#include "base/text.h"
#include "record/writer.h"

// ---- The general path ------------------------------------------------------------------------

static bool make_stack_room(weft_thread *thread, uint32_t site) {
    weft_context *context = thread->context;
    if (context->depth < context->capacity) {
        return true;
    }
    if (context == &weft_void_context) {
        return false;
    }
    const bool too_deep = context->depth == WEFT_MAX_DEPTH;
    if (!too_deep && weft_context_grow(context, thread->recorder)) {
        return true;
    }
    weft_recorder_problem(thread->recorder,
                          too_deep ? WEFT_PROBLEM_TOO_DEEP : WEFT_PROBLEM_OUT_OF_MEMORY, site);
    return false;
}

static weft_zone push_zone(weft_thread *thread, uint32_t site, bool timed) {
    weft_recorder *recorder = thread->recorder;
    weft_context *context = thread->context;
    if (!weft_recorder_wants(recorder, site)) {
        return (weft_zone){0};
    }
    if (!make_stack_room(thread, site)) {
        weft_recorder_drop_zone(recorder);
        return (weft_zone){0};
    }
    if (recorder->has_sink) {
        const weft_sink *sink = &recorder->sink;
        const weft_source *source = &weft_catalog_site(&recorder->catalog, site)->source;
        context->stack[context->capacity + context->depth] =
            sink->zone_begin ? sink->zone_begin(sink->context, source) : 0;
    }
    if (weft_writer_reserve(thread, 1)) {
        const uint64_t delta = timed ? weft_writer_tick(thread) : 0;
        weft_writer_put(thread, weft_word(delta, WEFT_OP_BEGIN, site));
    } else {
        weft_context_lose_event(context, context->depth);
        weft_recorder_drop_zone(recorder);
    }
    return (weft_zone){weft_context_push(context, context->depth, site)};
}

static void pop_zone(weft_thread *thread, weft_op op) {
    weft_context *context = thread->context;
    if (weft_writer_reserve(thread, 1)) {
        weft_writer_put(thread, weft_word(weft_writer_tick(thread), op, 0));
    } else {
        weft_context_lose_event(context, context->depth - 1);
    }
    context->depth--;
    const weft_sink *sink = &thread->recorder->sink;
    if (sink->zone_end) {
        sink->zone_end(sink->context, context->stack[context->capacity + context->depth]);
    }
}

weft_zone weft_zones_begin(weft_thread *thread, uint32_t site) {
    return push_zone(thread, site, true);
}

void weft_zones_unwind(weft_thread *thread, uint32_t depth, weft_problem_kind problem) {
    const weft_context *context = thread->context;
    while (context->depth > depth) {
        const uint32_t site = weft_token_site(context->stack[context->depth - 1]);
        weft_recorder_problem(thread->recorder, problem, site);
        pop_zone(thread, WEFT_OP_UNWIND);
    }
}

void weft_zones_end(weft_thread *thread, weft_zone zone) {
    weft_recorder *recorder = thread->recorder;
    if (weft_context_has(thread->context, zone.id)) {
        weft_zones_unwind(thread, weft_token_depth(zone.id), WEFT_PROBLEM_MISSING_END);
        pop_zone(thread, WEFT_OP_END);
    } else if (zone.id && weft_token_is_from(zone.id, recorder)) {
        const uint32_t site = weft_token_site(zone.id);
        weft_recorder_problem(recorder, WEFT_PROBLEM_EXTRA_END,
                              site < weft_catalog_count(&recorder->catalog) ? site : 0);
    }
}

// Ends `previous`, which may be zeroed, and begins a zone at `site`.
static WEFT_NOINLINE weft_zone next_in_general(weft_zone previous, weft_site_ *site) {
    weft_thread *thread = weft_thread_enter();
    if (!thread) {
        weft_thread_refused_zone(site, NULL);
        return (weft_zone){0};
    }
    const uint32_t id = weft_recorder_register(thread->recorder, WEFT_SITE_ZONE, site);
    const bool ends_one = weft_context_has(thread->context, previous.id);
    weft_zones_end(thread, previous);
    const weft_zone zone = push_zone(thread, id, !ends_one);
    weft_thread_leave(thread);
    return zone;
}

static WEFT_NOINLINE void end_in_general(weft_zone zone) {
    weft_thread *thread = zone.id ? weft_thread_enter() : NULL;
    if (thread) {
        weft_zones_end(thread, zone);
        weft_thread_leave(thread);
    }
}

// ---- The short path --------------------------------------------------------------------------

WEFT_ALWAYS_INLINE bool is_busy(const weft_thread *thread) {
    return atomic_load_explicit(&thread->busy, memory_order_relaxed);
}

WEFT_ALWAYS_INLINE uint32_t fast_session(const weft_thread *thread) {
    return atomic_load_explicit(&thread->fast_session, memory_order_relaxed);
}

WEFT_ALWAYS_INLINE bool is_innermost(const weft_context *context, weft_zone zone) {
    return WEFT_LIKELY(context->depth) &&
           WEFT_LIKELY(context->stack[context->depth - 1] == zone.id);
}

// Writes one word stamped now, unless the chunk is full or the clock has jumped.
WEFT_ALWAYS_INLINE bool try_put(weft_thread *thread, weft_op op, uint32_t site) {
    uint64_t *cursor = weft_writer_cursor(thread);
    if (WEFT_UNLIKELY(cursor >= thread->limit)) {
        return false;
    }
    // The collector read this chunk last, perhaps on another core.
    WEFT_PREFETCH(cursor, 256);
    const uint64_t last = atomic_load_explicit(&thread->last, memory_order_relaxed);
    const uint64_t now = weft_cpu_ticks();
    if (WEFT_UNLIKELY((now - last) >> 32)) {
        return false;
    }
    atomic_store_explicit(&thread->last, now, memory_order_relaxed);
    *cursor = weft_word(now - last, op, site);
    weft_writer_publish(thread, cursor + 1);
    return true;
}

WEFT_OUT_OF_LINE weft_zone weft_zone_begin_(weft_site_ *site) {
    weft_thread *thread = weft_this_thread;
    if (WEFT_LIKELY(!is_busy(thread))) {
        weft_thread_set_busy(thread);
        if (WEFT_LIKELY(weft_site_session(site) == fast_session(thread))) {
            weft_context *context = thread->context;
            const uint32_t id = weft_site_id(site), depth = context->depth;
            if (WEFT_LIKELY(depth < context->capacity) && try_put(thread, WEFT_OP_BEGIN, id)) {
                const weft_zone zone = {weft_context_push(context, depth, id)};
                weft_thread_leave(thread);
                return zone;
            }
        }
        weft_thread_leave(thread);
    }
    return next_in_general((weft_zone){0}, site);
}

WEFT_OUT_OF_LINE void weft_zone_end(weft_zone zone) {
    weft_thread *thread = weft_this_thread;
    if (WEFT_LIKELY(!is_busy(thread))) {
        weft_thread_set_busy(thread);
        weft_context *context = thread->context;
        if (WEFT_LIKELY(fast_session(thread)) && is_innermost(context, zone) &&
            try_put(thread, WEFT_OP_END, 0)) {
            context->depth--;
            weft_thread_leave(thread);
            return;
        }
        weft_thread_leave(thread);
    }
    end_in_general(zone);
}

WEFT_OUT_OF_LINE weft_zone weft_zone_next_(weft_zone zone, weft_site_ *site) {
    weft_thread *thread = weft_this_thread;
    if (WEFT_LIKELY(!is_busy(thread))) {
        weft_thread_set_busy(thread);
        if (WEFT_LIKELY(weft_site_session(site) == fast_session(thread))) {
            weft_context *context = thread->context;
            const uint32_t id = weft_site_id(site), depth = context->depth;
            if (is_innermost(context, zone) && try_put(thread, WEFT_OP_NEXT, id)) {
                const weft_zone next = {weft_context_push(context, depth - 1, id)};
                weft_thread_leave(thread);
                return next;
            }
        }
        weft_thread_leave(thread);
    }
    return next_in_general(zone, site);
}

// ---- Zones named at run time -----------------------------------------------------------------

WEFT_OUT_OF_LINE weft_zone weft_zone_begin(const weft_source *source) {
    if (!source) {
        return (weft_zone){0};
    }
    weft_thread *thread = weft_thread_enter();
    if (!thread) {
        weft_thread_refused_zone(NULL, source);
        return (weft_zone){0};
    }
    const weft_zone zone =
        weft_zones_begin(thread, weft_recorder_site(thread->recorder, WEFT_SITE_ZONE, source));
    weft_thread_leave(thread);
    return zone;
}

// Registers the site before its format's arguments are evaluated, to learn if its channel is on.
WEFT_OUT_OF_LINE bool weft_site_is_ready_(weft_site_ *site) {
    weft_thread *thread = weft_thread_enter();
    if (!thread) {
        weft_thread_refused_zone(site, NULL);
        return false;
    }
    weft_recorder *recorder = thread->recorder;
    const bool ready =
        weft_recorder_wants(recorder, weft_recorder_register(recorder, WEFT_SITE_ZONE, site));
    weft_thread_leave(thread);
    return ready;
}

weft_zone weft_zone_beginf_(weft_site_ *site, const char *format, ...) {
    char name[WEFT_MAX_TEXT + 1];
    va_list arguments;
    va_start(arguments, format);
    weft_text_vformat(name, sizeof name, format, arguments);
    va_end(arguments);
    weft_source source = site->source;
    source.name = name;
    return weft_zone_begin(&source);
}

WEFT_OUT_OF_LINE weft_zone weft_zone_innermost_(void) {
    weft_zone zone = {0};
    weft_thread *thread = weft_thread_enter();
    if (thread) {
        const weft_context *context = thread->context;
        zone.id = context->depth ? context->stack[context->depth - 1] : 0;
        weft_thread_leave(thread);
    }
    return zone;
}

WEFT_OUT_OF_LINE bool weft_zone_is_open(weft_zone zone) {
    weft_thread *thread = weft_thread_enter();
    const bool open = thread && weft_context_has(thread->context, zone.id);
    if (thread) {
        weft_thread_leave(thread);
    }
    return open;
}
