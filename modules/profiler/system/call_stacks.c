// The marks that ask for a call stack. Each records its ordinary event, and a stack event after it.
#include "base/text.h"
#include "record/writer.h"
#include "system/code.h"
#include "system/namer.h"

// 0 where there is no way, or no room.
static uint32_t stack_of_caller(weft_thread *thread, const void *return_address) {
    weft_raw_stack raw;
    weft_code_backtrace(return_address, &raw);
    weft_namer *namer = raw.depth ? weft_namer_of((weft_session *)thread->recorder) : NULL;
    return namer ? weft_namer_stack(namer, &raw) : 0;
}

// It shares the time of the event before it.
static void write_stack_event(weft_thread *thread, uint32_t stack, uint32_t pool, uint64_t owner) {
    if (stack) {
        weft_writer_event(thread, WEFT_EVENT_STACK, pool, stack, owner, false);
    }
}

WEFT_OUT_OF_LINE void weft_zone_stack_(weft_zone zone) {
    weft_thread *thread = weft_thread_enter();
    if (!thread) {
        return;
    }
    if (weft_thread_find_zone(thread, zone)) {
        write_stack_event(thread, stack_of_caller(thread, WEFT_RETURN_ADDRESS), 0,
                          WEFT_STACK_OF_ZONE);
    }
    weft_thread_leave(thread);
}

WEFT_OUT_OF_LINE void weft_alloc_stack_(weft_site_ *site, uint64_t address, uint64_t size,
                                        bool is_offset) {
    weft_thread *thread = address || is_offset ? weft_thread_enter() : NULL;
    if (!thread) {
        return;
    }
    const uint32_t pool = weft_recorder_register(thread->recorder, WEFT_SITE_POOL, site);
    if (pool && weft_pool_switches_is_on(&thread->recorder->pool_switches, pool)) {
        const uint32_t stack = stack_of_caller(thread, WEFT_RETURN_ADDRESS);
        weft_writer_event(thread, WEFT_EVENT_ALLOC, pool, address, size, true);
        write_stack_event(thread, stack, pool, address);
    }
    weft_thread_leave(thread);
}

WEFT_OUT_OF_LINE void weft_message_stack_(uint32_t style, const char *format, ...) {
    weft_thread *thread = weft_thread_enter();
    if (!thread) {
        return;
    }
    const uint32_t stack = stack_of_caller(thread, WEFT_RETURN_ADDRESS);
    char text[WEFT_MAX_TEXT + 1];
    va_list arguments;
    va_start(arguments, format);
    weft_text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    weft_writer_text(thread, WEFT_EVENT_MESSAGE, 0, style, text);
    write_stack_event(thread, stack, 0, WEFT_STACK_OF_MESSAGE);
    weft_thread_leave(thread);
}
