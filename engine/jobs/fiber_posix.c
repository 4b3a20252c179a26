// Fibers on Boost.Context's fcontext, with each switch announced to the sanitizers.
#include "engine/jobs/fiber.h"

#include "engine/core/compiler.h"
#include "engine/core/error.h"
#include "engine/core/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#ifdef COMPILER_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#define WITH_ASAN(call) call
#else
#define WITH_ASAN(call) ((void)0)
#endif

#ifdef COMPILER_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#define WITH_TSAN(call) call
#else
#define WITH_TSAN(call) ((void)0)
#endif

// Boost declares these only for C++.
typedef struct fcontext_transfer {
    void *from;
    void *data;
} fcontext_transfer;
fcontext_transfer jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_top, size_t size, void (*entry)(fcontext_transfer));

// One end of a switch: the fiber, or the thread that is running it.
typedef struct side {
    void *registers;
    const void *stack;
    size_t stack_size;
    void *asan_state;
    void *tsan_state;
} side;

struct fiber {
    side own, host;
    char *mapping;
    size_t mapping_size;
    void (*function)(void *);
    void *context;
};

static void arrive(side *here, side *from, fcontext_transfer transfer) {
    (void)here;
    WITH_ASAN(__sanitizer_finish_switch_fiber(here->asan_state, &from->stack, &from->stack_size));
    from->registers = transfer.from;
}

static void switch_sides(fiber *fiber, side *here, side *there) {
    void *registers = there->registers;
    WITH_ASAN(__sanitizer_start_switch_fiber(&here->asan_state, there->stack, there->stack_size));
    WITH_TSAN(__tsan_switch_to_fiber(there->tsan_state, 0));
    arrive(here, there, jump_fcontext(registers, fiber));
}

static void fiber_main(fcontext_transfer transfer) {
    fiber *self = transfer.data;
    arrive(&self->own, &self->host, transfer);
    self->function(self->context);
}

fiber *fiber_create(size_t stack_size, void (*function)(void *), void *context) {
    size_t guard_size = (size_t)sysconf(_SC_PAGESIZE) * 16;
    size_t size = guard_size + stack_size;
    char *mapping = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping + guard_size, stack_size, PROT_READ | PROT_WRITE))
        error_fatal("out of memory for fiber stacks");

    fiber *created = memory_allocate(sizeof *created);
    *created = (fiber){
        .own = {.registers = make_fcontext(mapping + size, stack_size, fiber_main),
                .stack = mapping + guard_size,
                .stack_size = stack_size},
        .mapping = mapping,
        .mapping_size = size,
        .function = function,
        .context = context,
    };
    WITH_TSAN(created->own.tsan_state = __tsan_create_fiber(0));
    return created;
}

void fiber_destroy(fiber *fiber) {
    WITH_TSAN(__tsan_destroy_fiber(fiber->own.tsan_state));
    WITH_ASAN(__asan_unpoison_memory_region(fiber->own.stack, fiber->own.stack_size));
    munmap(fiber->mapping, fiber->mapping_size);
    memory_free(fiber);
}

void fiber_resume(fiber *fiber) {
    WITH_TSAN(fiber->host.tsan_state = __tsan_get_current_fiber());
    switch_sides(fiber, &fiber->host, &fiber->own);
}

void fiber_yield(fiber *self) {
    switch_sides(self, &self->own, &self->host);
}
