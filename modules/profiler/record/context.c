// The stack of open zones of a thread or fiber.
#include "record/context.h"

#include <string.h>

enum { FIRST_STACK_CAPACITY = 16 };

// No handle that Weft gives out, and none that a program is likely to make up, has this value.
uint64_t weft_empty_stack[1] = {0x9e3779b97f4a7c3fu};

static size_t stack_bytes(const weft_recorder *recorder, uint32_t capacity) {
    return (1 + (size_t)capacity * (recorder->has_sink ? 2 : 1)) * sizeof(uint64_t);
}

bool weft_token_is_from(uint64_t token, const weft_recorder *recorder) {
    return ((uint32_t)token ^ weft_zone_tag(recorder->session, 0)) >> WEFT_TAG_SESSION_SHIFT == 0;
}

void weft_context_join(weft_context *context, const weft_recorder *recorder) {
    if (context->session == recorder->session) {
        return;
    }
    context->stack = context->top = weft_empty_stack;
    context->capacity = 0;
    context->session = recorder->session;
    context->lost_events = context->described = false;
}

bool weft_context_grow(weft_context *context, weft_recorder *recorder) {
    const uint32_t old = context->capacity, capacity = old ? old * 2 : FIRST_STACK_CAPACITY;
    uint64_t *stack = weft_memory_allocate(recorder->memory, stack_bytes(recorder, capacity));
    if (!stack) {
        return false;
    }
    memcpy(stack, context->stack, (1 + old) * sizeof *stack);
    if (recorder->has_sink) {
        memcpy(stack + 1 + capacity, context->stack + 1 + old, old * sizeof *stack);
    }
    context->top = stack + (context->top - context->stack);
    weft_context_release(context, recorder);
    context->stack = stack;
    context->capacity = capacity;
    return true;
}

void weft_context_release(weft_context *context, weft_recorder *recorder) {
    if (context->session == recorder->session && context->capacity) {
        weft_memory_release(recorder->memory, context->stack,
                            stack_bytes(recorder, context->capacity));
    }
}

void weft_context_lose_event(weft_context *context, uint32_t depth_left_alone) {
    if (!context->lost_events || depth_left_alone < context->kept_depth) {
        context->kept_depth = depth_left_alone;
    }
    context->lost_events = true;
}
