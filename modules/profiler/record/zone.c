// Zones: the general path, and the short one that each call tries first.
#include "record/zone.h"

#include "base/text.h"
#include "record/hints.h"
#include "record/short_path.h"

// ---- The general path ------------------------------------------------------------------------

static bool make_stack_room(weft_thread *thread, uint32_t site) {
    weft_context *context = thread->context;
    if (thread->top != thread->ceiling) {
        return true;
    }
    if (context == &weft_void_context) {
        return false;
    }
    const bool too_deep = context->capacity == WEFT_MAX_DEPTH;
    weft_thread_park(thread);
    const bool grew = !too_deep && weft_context_grow(context, thread->recorder);
    weft_thread_run(thread, context);
    if (grew) {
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
        thread->top[1 + context->capacity] =
            sink->zone_begin ? sink->zone_begin(sink->context, source) : 0;
    }
    const uint32_t tag = weft_zone_tag(recorder->session, site);
    if (weft_writer_reserve(thread, 1)) {
        const uint64_t stamp = timed ? weft_writer_tick(thread) : 0;
        weft_writer_put(thread, stamp << 32 | tag);
    } else {
        weft_context_lose_event(context, weft_thread_depth(thread));
        weft_recorder_drop_zone(recorder);
    }
    *++thread->top = weft_thread_new_token(thread, tag);
    return (weft_zone){*thread->top};
}

static void pop_zone(weft_thread *thread, weft_op op) {
    weft_context *context = thread->context;
    if (weft_writer_reserve(thread, 1)) {
        weft_writer_put(thread, weft_word(weft_writer_tick(thread), op, 0));
    } else {
        weft_context_lose_event(context, weft_thread_depth(thread) - 1);
    }
    thread->top--;
    const weft_sink *sink = &thread->recorder->sink;
    if (sink->zone_end) {
        sink->zone_end(sink->context, thread->top[1 + context->capacity]);
    }
}

weft_zone weft_zones_begin(weft_thread *thread, uint32_t site) {
    return push_zone(thread, site, true);
}

void weft_zones_unwind(weft_thread *thread, uint32_t depth, weft_problem_kind problem) {
    while (weft_thread_depth(thread) > depth) {
        const uint32_t site = weft_token_site(*thread->top);
        weft_recorder_problem(thread->recorder, problem, site);
        pop_zone(thread, WEFT_OP_UNWIND);
    }
}

void weft_zones_end(weft_thread *thread, weft_zone zone) {
    weft_recorder *recorder = thread->recorder;
    const uint32_t depth = zone.id ? weft_thread_find_zone(thread, zone) : 0;
    if (depth) {
        weft_zones_unwind(thread, depth, WEFT_PROBLEM_MISSING_END);
        pop_zone(thread, WEFT_OP_END);
    } else if (zone.id && weft_token_is_from(zone.id, recorder)) {
        const uint32_t site = weft_token_site(zone.id);
        weft_recorder_problem(recorder, WEFT_PROBLEM_EXTRA_END,
                              site < weft_catalog_count(&recorder->catalog) ? site : 0);
    }
}

// Ends `previous`, which may be zeroed, and begins a zone at `site`.
static WEFT_NOINLINE weft_zone next_in_general(weft_site_ *site, weft_zone previous) {
    weft_thread *thread = weft_thread_enter();
    if (!thread) {
        weft_thread_refused_zone(site, NULL);
        return (weft_zone){0};
    }
    const uint32_t id = weft_recorder_register(thread->recorder, WEFT_SITE_ZONE, site);
    const bool ends_one = previous.id && weft_thread_find_zone(thread, previous);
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

WEFT_OUT_OF_LINE weft_zone weft_zone_begin_(weft_site_ *site) {
    weft_short_mark mark;
    if (weft_short_enter(&mark)) {
        uint64_t *top = mark.thread->top;
        if (WEFT_LIKELY(top != mark.thread->ceiling) && weft_short_tick_at(&mark, site)) {
            const weft_zone zone =
                weft_short_put_begin(&mark, top, weft_short_word_at(&mark, site));
            weft_short_finish(&mark, 1);
            return zone;
        }
        weft_thread_leave(mark.thread);
    }
    return next_in_general(site, (weft_zone){0});
}

WEFT_OUT_OF_LINE void weft_zone_end(weft_zone zone) {
    weft_short_mark mark;
    if (weft_short_enter(&mark)) {
        if (WEFT_LIKELY(*mark.thread->top == zone.id) && weft_short_tick(&mark)) {
            *mark.cursor = weft_short_word(&mark) | WEFT_OP_END;
            mark.thread->top--;
            weft_short_finish(&mark, 1);
            return;
        }
        weft_thread_leave(mark.thread);
    }
    end_in_general(zone);
}

WEFT_OUT_OF_LINE weft_zone weft_zone_next_(weft_zone zone, weft_site_ *site) {
    weft_short_mark mark;
    if (weft_short_enter(&mark)) {
        uint64_t *top = mark.thread->top;
        if (WEFT_LIKELY(*top == zone.id) && weft_short_tick_at(&mark, site)) {
            const uint64_t word = weft_short_word_at(&mark, site);
            const weft_zone next = {weft_short_token(&mark, word)};
            WEFT_PREFETCH(mark.cursor, 256);
            *mark.cursor = word + (WEFT_OP_NEXT - WEFT_OP_BEGIN);
            *top = next.id;
            weft_short_finish(&mark, 1);
            return next;
        }
        weft_thread_leave(mark.thread);
    }
    return next_in_general(site, zone);
}

// ---- Zones named at run time -----------------------------------------------------------------

static WEFT_NOINLINE weft_zone begin_named_in_general(const weft_source *source) {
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

// Out of line, so that a zone whose place is known by address does not pay for its registers.
static WEFT_NOINLINE bool is_place_of(const weft_site *site, const weft_source *source) {
    return weft_hint_file_is(site->source.file, source->file) &&
           weft_hint_text_is(site->source.function, source->function);
}

WEFT_ALWAYS_INLINE bool is_site_of(const weft_site *site, const weft_source *source) {
    const weft_source *stored = &site->source;
    if (WEFT_UNLIKELY(stored->line != source->line || stored->style != source->style)) {
        return false;
    }
    if (WEFT_UNLIKELY(!weft_hint_text_is(stored->name, source->name))) {
        return false;
    }
    if (WEFT_UNLIKELY(!weft_hint_text_is(stored->channel, source->channel))) {
        return false;
    }
    const bool gives_place = (uintptr_t)source->file | (uintptr_t)source->function;
    if (WEFT_LIKELY(!gives_place) && WEFT_LIKELY(!site->has_place)) {
        return true;
    }
    if (WEFT_LIKELY(weft_hint_is_alias(stored->file, source->file)) &&
        WEFT_LIKELY(weft_hint_is_alias(stored->function, source->function))) {
        return true;
    }
    return is_place_of(site, source);
}

WEFT_ALWAYS_INLINE weft_hint *hint_for(const weft_source *source) {
    const uintptr_t key = (uintptr_t)source->name + (uintptr_t)source->channel + source->line;
    return &weft_hints.zones[weft_hint_index(key, WEFT_ZONE_HINT_BITS)];
}

// These two finish a mark that has entered the short path.
WEFT_ALWAYS_INLINE weft_zone begin_at_site(weft_thread *thread, const weft_site *site,
                                           const weft_source *source) {
    if (WEFT_UNLIKELY(!weft_ruling_is(site, WEFT_RULED_ON))) {
        const bool is_off = weft_ruling_is(site, WEFT_RULED_OFF);
        weft_thread_leave(thread);
        return is_off ? (weft_zone){0} : begin_named_in_general(source);
    }
    weft_short_mark mark = weft_short_resume(thread);
    uint64_t *top = thread->top;
    if (WEFT_UNLIKELY(top == thread->ceiling) || !weft_short_tick(&mark)) {
        weft_thread_leave(thread);
        return begin_named_in_general(source);
    }
    const weft_zone zone = weft_short_put_begin(&mark, top, weft_short_begin_word(&mark, site->id));
    weft_short_finish(&mark, 1);
    return zone;
}

static weft_hint *hint_for_text(const weft_source *source) {
    const uint64_t name = source->name ? weft_text_hash(source->name, strlen(source->name)) : 0;
    const uintptr_t key = name + (uintptr_t)source->channel + source->line;
    return &weft_hints.zones_by_text[weft_hint_index(key, WEFT_TEXT_HINT_BITS)];
}

static WEFT_NOINLINE weft_zone learn_and_begin(weft_thread *thread, const weft_source *source) {
    weft_hint *by_text = hint_for_text(source);
    const weft_site *site = weft_hint_guess(by_text);
    if (!site->id || !is_site_of(site, source)) {
        site = weft_hint_learn(by_text, thread->recorder, WEFT_SITE_ZONE, source);
    }
    if (!site) {
        weft_thread_leave(thread);
        return begin_named_in_general(source);
    }
    weft_hint_set(hint_for(source), site);
    return begin_at_site(thread, site, source);
}

WEFT_OUT_OF_LINE weft_zone weft_zone_begin(const weft_source *source) {
    weft_short_mark mark;
    if (WEFT_UNLIKELY(!source) || !weft_short_enter(&mark)) {
        return begin_named_in_general(source);
    }
    const weft_site *site = weft_hint_guess(hint_for(source));
    if (WEFT_UNLIKELY(!is_site_of(site, source))) {
        return learn_and_begin(mark.thread, source);
    }
    return begin_at_site(mark.thread, site, source);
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
    char name[WEFT_FORMATTED_NAME_SIZE];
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
        zone = weft_thread_innermost_zone(thread);
        weft_thread_leave(thread);
    }
    return zone;
}

WEFT_OUT_OF_LINE bool weft_zone_is_open(weft_zone zone) {
    weft_thread *thread = weft_thread_enter();
    const bool open = thread && weft_thread_find_zone(thread, zone);
    if (thread) {
        weft_thread_leave(thread);
    }
    return open;
}
