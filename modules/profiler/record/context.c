// The stack of open zones of a thread or fiber.
#include "record/context.h"

#include <string.h>

enum { FIRST_STACK_CAPACITY = 16, TOKEN_SESSION_MASK = 63 };

static size_t stack_bytes(const weft_recorder *recorder, uint32_t capacity) {
    return capacity * sizeof(uint64_t) * (recorder->has_sink ? 2 : 1);
}

bool weft_token_is_from(uint64_t token, const weft_recorder *recorder) {
    return ((token >> WEFT_TOKEN_SESSION_SHIFT ^ recorder->session) & TOKEN_SESSION_MASK) == 0;
}

void weft_context_join(weft_context *context, const weft_recorder *recorder) {
    if (context->session == recorder->session) {
        return;
    }
    // Starting each context at its own serial number keeps their tokens apart.
    const uint64_t start = (uintptr_t)context * 0x9e3779b97f4a7c15u >> WEFT_TOKEN_SERIAL_SHIFT;
    context->serial =
        start << WEFT_TOKEN_SERIAL_SHIFT | (uint64_t)(recorder->session & TOKEN_SESSION_MASK)
                                               << WEFT_TOKEN_SESSION_SHIFT;
    context->stack = NULL;
    context->depth = context->capacity = 0;
    context->session = recorder->session;
    context->lost_events = context->described = false;
}

bool weft_context_grow(weft_context *context, weft_recorder *recorder) {
    const uint32_t old = context->capacity, capacity = old ? old * 2 : FIRST_STACK_CAPACITY;
    uint64_t *stack = weft_memory_allocate(recorder->memory, stack_bytes(recorder, capacity));
    if (!stack) {
        return false;
    }
    if (old) {
        memcpy(stack, context->stack, old * sizeof *stack);
        if (recorder->has_sink) {
            memcpy(stack + capacity, context->stack + old, old * sizeof *stack);
        }
    }
    weft_context_release(context, recorder);
    context->stack = stack;
    context->capacity = capacity;
    return true;
}

void weft_context_release(weft_context *context, weft_recorder *recorder) {
    if (context->session == recorder->session) {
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
