// Private to jobs/: a stack that any thread can run until it yields.
#pragma once

#include <stddef.h>

typedef struct fiber fiber;

// `function` never returns. An overflow of the stack hits a guard page.
fiber *fiber_create(size_t stack_size, void (*function)(void *), void *context);
void fiber_destroy(fiber *fiber);

// Runs the fiber on this thread until it yields.
void fiber_resume(fiber *fiber);
void fiber_yield(fiber *self);
