// Fibers on Windows' own.
#include "engine/jobs/fiber.h"

#include "engine/core/error.h"
#include "engine/core/memory.h"

#include <windows.h>

struct fiber {
    void *own, *host;
    void (*function)(void *);
    void *context;
};

static void WINAPI fiber_main(void *argument) {
    fiber *self = argument;
    self->function(self->context);
}

fiber *fiber_create(size_t stack_size, void (*function)(void *), void *context) {
    fiber *created = memory_allocate(sizeof *created);
    *created = (fiber){.function = function, .context = context};
    created->own = CreateFiberEx(0, stack_size, FIBER_FLAG_FLOAT_SWITCH, fiber_main, created);
    if (!created->own)
        error_fatal("out of memory for fiber stacks");
    return created;
}

void fiber_destroy(fiber *fiber) {
    DeleteFiber(fiber->own);
    memory_free(fiber);
}

void fiber_resume(fiber *fiber) {
    // Only a fiber can switch to another. Windows frees this one when its thread exits.
    static _Thread_local void *thread_as_fiber;
    if (!thread_as_fiber)
        thread_as_fiber = ConvertThreadToFiberEx(NULL, FIBER_FLAG_FLOAT_SWITCH);
    if (!thread_as_fiber)
        error_fatal("cannot run fibers on a thread");
    fiber->host = thread_as_fiber;
    SwitchToFiber(fiber->own);
}

void fiber_yield(fiber *self) {
    SwitchToFiber(self->host);
}
