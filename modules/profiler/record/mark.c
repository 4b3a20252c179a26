// Labels, values, counters, plots, messages, instants, frame sets and flows.
#include "base/text.h"
#include "record/short_path.h"

#include <string.h>

static const struct {
    weft_site_kind site;
    weft_event_kind event;
} mark_kinds[] = {
    [WEFT_MARK_COUNT] = {WEFT_SITE_COUNTER, WEFT_EVENT_COUNT},
    [WEFT_MARK_PLOT] = {WEFT_SITE_PLOT, WEFT_EVENT_PLOT},
    [WEFT_MARK_INSTANT] = {WEFT_SITE_INSTANT, WEFT_EVENT_INSTANT},
    [WEFT_MARK_FRAME_SET] = {WEFT_SITE_FRAME_SET, WEFT_EVENT_FRAME_SET},
};

static uint64_t bits_of_number(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static void write_at_site(weft_thread *thread, weft_event_kind kind, uint32_t site, uint64_t a,
                          uint64_t b) {
    if (site) {
        weft_writer_event(thread, kind, site, a, b, true);
    }
}

static WEFT_NOINLINE void record_in_general(weft_event_kind kind, weft_site_kind site_kind,
                                            weft_site_ *site, uint64_t a, uint64_t b) {
    weft_thread *thread = weft_thread_enter();
    if (thread) {
        write_at_site(thread, kind, weft_recorder_register(thread->recorder, site_kind, site), a,
                      b);
        weft_thread_leave(thread);
    }
}

WEFT_ALWAYS_INLINE void record_at_static_site(weft_event_kind kind, weft_site_kind site_kind,
                                              weft_site_ *site, uint64_t a, uint64_t b) {
    if (!weft_short_event_at(site, kind, a, b)) {
        record_in_general(kind, site_kind, site, a, b);
    }
}

// A label's `zone` must be open in this context; a message has none.
static void record_text(weft_event_kind kind, weft_zone zone, uint32_t style, const char *format,
                        va_list arguments) {
    weft_thread *thread = weft_thread_enter();
    if (!thread) {
        return;
    }
    const uint32_t depth = zone.id ? weft_thread_find_zone(thread, zone) : 0;
    if (kind == WEFT_EVENT_MESSAGE || depth) {
        char text[WEFT_MAX_TEXT + 1];
        weft_text_vformat(text, sizeof text, format, arguments);
        weft_writer_text(thread, kind, depth, style, text);
    }
    weft_thread_leave(thread);
}

WEFT_OUT_OF_LINE void weft_zone_label_(weft_zone zone, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record_text(WEFT_EVENT_LABEL, zone, 0, format, arguments);
    va_end(arguments);
}

WEFT_OUT_OF_LINE void weft_message_(uint32_t style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record_text(WEFT_EVENT_MESSAGE, (weft_zone){0}, style, format, arguments);
    va_end(arguments);
}

static void record_value(weft_zone zone, double number, uint64_t integer) {
    weft_thread *thread = weft_thread_enter();
    if (!thread) {
        return;
    }
    const uint32_t depth = weft_thread_find_zone(thread, zone);
    if (depth) {
        weft_writer_event(thread, WEFT_EVENT_VALUE, depth, bits_of_number(number), integer, true);
    }
    weft_thread_leave(thread);
}

WEFT_OUT_OF_LINE void weft_zone_value_(weft_zone zone, double number) {
    record_value(zone, number, 0);
}

WEFT_OUT_OF_LINE void weft_zone_integer_(weft_zone zone, uint64_t bits, bool is_signed) {
    const bool negative = is_signed && bits > INT64_MAX;
    const uint64_t size = negative ? 0 - bits : bits;
    record_value(zone, negative ? -(double)size : (double)size,
                 size > UINT64_C(1) << 53 ? bits : 0);
}

WEFT_OUT_OF_LINE void weft_mark_(weft_mark_kind kind, weft_site_ *site, double value) {
    record_at_static_site(mark_kinds[kind].event, mark_kinds[kind].site, site,
                          bits_of_number(value), 0);
}

WEFT_OUT_OF_LINE void weft_mark(weft_mark_kind kind, const weft_source *source, double value) {
    const bool valid = source && (size_t)kind < WEFT_COUNT_OF(mark_kinds);
    weft_thread *thread = valid ? weft_thread_enter() : NULL;
    if (thread) {
        const uint32_t site = weft_recorder_site(thread->recorder, mark_kinds[kind].site, source);
        write_at_site(thread, mark_kinds[kind].event, site, bits_of_number(value), 0);
        weft_thread_leave(thread);
    }
}

WEFT_OUT_OF_LINE weft_flow weft_flow_begin(const char *name) {
    weft_flow flow = {0};
    weft_thread *thread = weft_thread_enter();
    if (thread) {
        const uint32_t site =
            weft_recorder_site(thread->recorder, WEFT_SITE_FLOW, &(weft_source){.name = name});
        flow.id = site ? weft_thread_new_id(thread, site) : 0;
        write_at_site(thread, WEFT_EVENT_FLOW_BEGIN, site, flow.id, 0);
        weft_thread_leave(thread);
    }
    return flow;
}

WEFT_OUT_OF_LINE void weft_flow_end(weft_flow flow) {
    weft_thread *thread = weft_thread_enter();
    if (thread) {
        const uint32_t site = weft_id_site(flow.id, thread->recorder, WEFT_SITE_FLOW);
        write_at_site(thread, WEFT_EVENT_FLOW_END, site, flow.id, 0);
        weft_thread_leave(thread);
    }
}
