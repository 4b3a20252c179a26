// Alternate signal stacks. A thread may be on a fiber, whose stack has no room for the kilobytes of
// registers that the kernel saves with a signal.
#include "system/probe_private.h"

#include "base/compiler.h"
#include "base/os.h"

#include <sys/auxv.h>
#include <sys/mman.h>

// The program's handlers that ask for an alternate stack will run here too. Pages that are never
// used cost nothing.
enum { SIGNAL_STACK_BYTES = 1 << 20, SIGNAL_STACK_GUARD = 64 << 10 };

static pthread_key_t signal_stack_key;
static atomic_bool signal_stack_key_exists;
static atomic_size_t least_signal_stack;

static void free_signal_stack(void *mapping) {
    stack_t current;
    sigaltstack(NULL, &current);
    const bool is_set = current.ss_sp == (char *)mapping + SIGNAL_STACK_GUARD;
    if (!is_set || sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0) {
        munmap(mapping, SIGNAL_STACK_GUARD + SIGNAL_STACK_BYTES);
    }
}

// Threads that outlive the library keep their stacks, since only they could give them up.
WEFT_LAST_AT_UNLOAD static void delete_signal_stack_key(void) {
    if (atomic_exchange(&signal_stack_key_exists, false)) {
        pthread_key_delete(signal_stack_key);
    }
}

// There must be room for the watcher's signal on top of one of the program's, and for its handler.
void weft_signal_stacks_open(void) {
    const size_t signal_frame = getauxval(AT_MINSIGSTKSZ);
    atomic_store(&least_signal_stack, 2 * WEFT_MAX(signal_frame, 4096) + 8192);
    if (!atomic_load(&signal_stack_key_exists)) {
        atomic_store(&signal_stack_key_exists,
                     pthread_key_create(&signal_stack_key, free_signal_stack) == 0);
    }
}

bool weft_signal_stack_is_roomy(const stack_t *stack) {
    return !(stack->ss_flags & SS_DISABLE) && stack->ss_size >= atomic_load(&least_signal_stack);
}

static char *map_signal_stack(void) {
    char *mapping = mmap(NULL, SIGNAL_STACK_GUARD + SIGNAL_STACK_BYTES, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) {
        return NULL;
    }
    if (mprotect(mapping + SIGNAL_STACK_GUARD, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE) != 0 ||
        pthread_setspecific(signal_stack_key, mapping) != 0) {
        munmap(mapping, SIGNAL_STACK_GUARD + SIGNAL_STACK_BYTES);
        return NULL;
    }
    return mapping;
}

bool weft_signal_stack_set_up(void) {
    stack_t stack;
    if (!atomic_load(&signal_stack_key_exists) || sigaltstack(NULL, &stack) != 0) {
        return false;
    }
    if (!(stack.ss_flags & SS_DISABLE)) {
        return weft_signal_stack_is_roomy(&stack);
    }
    char *mapping = pthread_getspecific(signal_stack_key);
    mapping = mapping ? mapping : map_signal_stack();
    if (!mapping) {
        return false;
    }
    stack = (stack_t){.ss_sp = mapping + SIGNAL_STACK_GUARD, .ss_size = SIGNAL_STACK_BYTES};
    return sigaltstack(&stack, NULL) == 0;
}
