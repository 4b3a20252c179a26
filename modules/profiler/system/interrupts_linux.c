// Has a running thread copy its own stack, in a signal handler.
//
// A signal that reaches a thread inside a sleep, a poll or a timed wait cuts it short, and a thread
// that was seen running may be in one by the time that a signal is sent. So the watcher sends none.
// It sets a timer on the thread's CPU clock. The kernel notices at a tick that this has expired,
// and has the thread raise the signal itself as it next returns to user mode, when its call is
// over.
#include "system/probe_private.h"

#include "base/error.h"
#include "base/thread_usage.h"
#include "record/thread.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

typedef enum interrupt_state {
    INTERRUPT_FREE,
    INTERRUPT_REQUESTED,
    INTERRUPT_ANSWERING,
    INTERRUPT_ANSWERED,
} interrupt_state;

typedef struct interrupt_place {
    _Atomic uint64_t state; // the thread, shifted left by 2, and an interrupt_state
    bool in_use;            // requested, and not yet withdrawn
    unsigned slot;
    int timer;
    weft_interrupt_answer answer;
} interrupt_place;

// It is all static, so that a late handler never writes to memory that has been freed.
static struct {
    interrupt_place places[WEFT_INTERRUPTS];
    _Atomic uint32_t ready[WEFT_MAX_THREADS]; // by slot, the thread that has an alternate stack
    uint32_t asked[WEFT_MAX_THREADS];         // and the thread that was last sent a request
    uint64_t next_ring_search;                // on the monotonic clock
    bool handling;
} interrupts;

static uint64_t interrupt_word(uint64_t thread, interrupt_state state) {
    return thread << 2 | state;
}

// ---- The handler -----------------------------------------------------------------------------

#if defined(__x86_64__)
enum { FIRST_SAFE_KERNEL = 510 };

static void copy_interrupted_registers(const ucontext_t *context, weft_stack_copy *out) {
    static const uint8_t order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                    REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15};
    for (size_t i = 0; i < WEFT_COUNT_OF(order); i++) {
        out->registers[i] = (uint64_t)context->uc_mcontext.gregs[order[i]];
    }
    out->known = 0xffff;
    out->instruction = (uint64_t)context->uc_mcontext.gregs[REG_RIP];
}

// At a pause, just after one, or just back from sched_yield.
static bool is_at_spin(const weft_stack_copy *copy) {
    const uint64_t yield_call = 0x050f00000000b800 | SYS_sched_yield << 16, pause_code = 0x90f3;
    uint64_t code[2] = {0};
    weft_memory_peek(copy->instruction - 8, code, 10);
    return code[0] >> 48 == pause_code || code[1] == pause_code || code[0] >> 8 == yield_call >> 8;
}
#elif defined(__aarch64__)
enum { FIRST_SAFE_KERNEL = 516 };

static void copy_interrupted_registers(const ucontext_t *context, weft_stack_copy *out) {
    for (size_t i = 0; i < WEFT_STACK_REGISTER; i++) {
        out->registers[i] = context->uc_mcontext.regs[i];
    }
    out->registers[WEFT_STACK_REGISTER] = context->uc_mcontext.sp;
    out->known = UINT32_MAX;
    out->instruction = context->uc_mcontext.pc;
}

static bool is_at_spin(const weft_stack_copy *copy) {
    const uint32_t yield = 0xd503203f, wait_for_event = 0xd503205f, call = 0xd4000001;
    uint32_t code[2] = {0};
    weft_memory_peek(copy->instruction - 4, code, sizeof code);
    return code[0] == yield || code[1] == yield || code[0] == wait_for_event ||
           (code[0] == call && copy->registers[8] == SYS_sched_yield);
}
#else
enum { FIRST_SAFE_KERNEL = INT32_MAX };

static void copy_interrupted_registers(const ucontext_t *context, weft_stack_copy *out) {
    (void)context, (void)out;
}

static bool is_at_spin(const weft_stack_copy *copy) {
    return !copy;
}
#endif

static void answer_interrupt(interrupt_place *place, const ucontext_t *context) {
    const uint64_t thread = weft_os_thread_id();
    uint64_t requested = interrupt_word(thread, INTERRUPT_REQUESTED);
    if (!atomic_compare_exchange_strong(&place->state, &requested,
                                        interrupt_word(thread, INTERRUPT_ANSWERING))) {
        return;
    }
    if (!weft_signal_stack_is_roomy(&context->uc_stack)) { // the program has changed it
        atomic_store(&interrupts.ready[place->slot], 0);
    }
    weft_interrupt_answer *answer = &place->answer;
    answer->ticks = weft_cpu_ticks();
    copy_interrupted_registers(context, &answer->stack);
    weft_stack_copy_fill(&answer->stack);
    answer->spinning = is_at_spin(&answer->stack);
    atomic_store(&place->state, interrupt_word(thread, INTERRUPT_ANSWERED));
    weft_alarm_ring();
}

// Any other SIGURG is ignored, as it was before.
static void handle_interrupt(int number, siginfo_t *about, void *context) {
    (void)number;
    const uintptr_t offset = (uintptr_t)about->si_value.sival_ptr - (uintptr_t)interrupts.places;
    if (about->si_code == SI_TIMER && offset < sizeof interrupts.places) {
        const int host_errno = errno;
        answer_interrupt(&interrupts.places[offset / sizeof *interrupts.places], context);
        errno = host_errno;
    }
}

void weft_interrupts_prepare(unsigned slot) {
    const int host_errno = errno;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    const bool is_ready =
        !sigismember(&blocked, WEFT_INTERRUPT_SIGNAL) && weft_signal_stack_set_up();
    atomic_store(&interrupts.ready[slot], is_ready ? (uint32_t)weft_os_thread_id() : 0);
    errno = host_errno;
}

// ---- Requests --------------------------------------------------------------------------------

static bool start_cpu_timer(interrupt_place *place, uint64_t thread) {
    if (!weft_timer_create(weft_os_thread_clock(thread), thread, WEFT_INTERRUPT_SIGNAL, place,
                           &place->timer)) {
        return false;
    }
    // A relative time has never passed already. One that had would send the signal from here.
    weft_timer_set(place->timer, 1000);
    return true;
}

int weft_interrupt_request(unsigned slot, uint64_t thread) {
    if (!interrupts.handling || atomic_load(&interrupts.ready[slot]) != thread) {
        return -1;
    }
    for (int i = 0; i < WEFT_INTERRUPTS; i++) {
        interrupt_place *place = &interrupts.places[i];
        if (place->in_use || (atomic_load(&place->state) & 3) == INTERRUPT_ANSWERING) {
            continue;
        }
        place->slot = slot;
        interrupts.asked[slot] = (uint32_t)thread;
        atomic_store(&place->state, interrupt_word(thread, INTERRUPT_REQUESTED));
        place->in_use = start_cpu_timer(place, thread);
        if (place->in_use) {
            return i;
        }
        weft_interrupt_withdraw(i);
        break;
    }
    return -1;
}

const weft_interrupt_answer *weft_interrupt_answer_to(int interrupt) {
    const interrupt_place *place = &interrupts.places[interrupt];
    return (atomic_load(&place->state) & 3) == INTERRUPT_ANSWERED ? &place->answer : NULL;
}

// A handler that has begun keeps its place until it has finished.
void weft_interrupt_withdraw(int interrupt) {
    interrupt_place *place = &interrupts.places[interrupt];
    if (place->in_use) {
        weft_timer_delete(place->timer);
    }
    place->in_use = false;
    uint64_t requested = interrupt_word(atomic_load(&place->state) >> 2, INTERRUPT_REQUESTED);
    atomic_compare_exchange_strong(&place->state, &requested, INTERRUPT_FREE);
}

// ---- Opening and closing ---------------------------------------------------------------------

// Older kernels send the signal from the tick itself, which may come inside a call.
static bool kernel_defers_cpu_timers(void) {
    struct utsname system;
    char *rest;
    if (uname(&system) != 0) {
        return false;
    }
    const long major = strtol(system.release, &rest, 10);
    return *rest == '.' && major * 100 + strtol(rest + 1, NULL, 10) >= FIRST_SAFE_KERNEL;
}

static bool is_own_handler_set(void) {
    struct sigaction action;
    sigaction(WEFT_INTERRUPT_SIGNAL, NULL, &action);
    return action.sa_sigaction == handle_interrupt;
}

static bool refuse_taken_signal(void) {
    return weft_fail(
        "cannot take the stacks of running threads: the program has its own use for SIGURG");
}

static bool is_any_ring_open(void) {
    static const char ring[] = "anon_inode:[io_uring]";
    DIR *descriptors = opendir("/proc/thread-self/fd");
    bool found = false;
    for (const struct dirent *entry; descriptors && !found && (entry = readdir(descriptors));) {
        char link[sizeof ring] = "";
        const ssize_t length = readlinkat(dirfd(descriptors), entry->d_name, link, sizeof link - 1);
        found = length > 0 && strcmp(link, ring) == 0;
    }
    if (descriptors) {
        closedir(descriptors);
    }
    return found;
}

// A wait on an io_uring does the thread's deferred work, timers included, and so could be cut
// short. With many descriptors the search is made less often, so as to take a twentieth of the
// time.
static bool check_no_ring_is_open(void) {
    const uint64_t now = weft_os_monotonic_ns(), thread = weft_os_thread_id();
    uint64_t cpu_before = 0, cpu_after = 0;
    if (now < interrupts.next_ring_search) {
        return true;
    }
    weft_os_thread_cpu_ns(thread, &cpu_before);
    if (is_any_ring_open()) {
        return weft_fail("cannot take the stacks of running threads: the program uses io_uring, "
                         "whose waits that could cut short");
    }
    weft_os_thread_cpu_ns(thread, &cpu_after);
    interrupts.next_ring_search = now + 20 * (cpu_after - cpu_before);
    return true;
}

bool weft_cpu_timers_are_harmless(void) {
    if (!kernel_defers_cpu_timers()) {
        return weft_fail("that needs Linux %d.%d or later", FIRST_SAFE_KERNEL / 100,
                         FIRST_SAFE_KERNEL % 100);
    }
    return !is_any_ring_open() ||
           weft_fail("the program uses io_uring, whose waits that could cut short");
}

bool weft_interrupts_open(void) {
    if (!weft_cpu_timers_are_harmless()) {
        return weft_fail("cannot take the stacks of running threads: %s", weft_last_error());
    }
    struct sigaction action;
    sigaction(WEFT_INTERRUPT_SIGNAL, NULL, &action);
    if (action.sa_handler != SIG_DFL && !is_own_handler_set()) {
        return refuse_taken_signal();
    }
    interrupts.next_ring_search = 0;
    weft_signal_stacks_open();
    action = (struct sigaction){.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    action.sa_sigaction = handle_interrupt;
    sigfillset(&action.sa_mask);
    interrupts.handling = sigaction(WEFT_INTERRUPT_SIGNAL, &action, NULL) == 0;
    return interrupts.handling || refuse_taken_signal();
}

bool weft_interrupts_still_work(void) {
    return is_own_handler_set() ? check_no_ring_is_open() : refuse_taken_signal();
}

// The library may be unloaded next. The signal is blocked from before the handler's first
// instruction until after its last, and a thread that has not run may be about to enter it.
static void wait_out_handler(uint64_t thread, uint64_t deadline) {
    uint64_t before, now;
    weft_waking state;
    if (thread == weft_os_thread_id() || !weft_os_thread_cpu_ns(thread, &before)) {
        return;
    }
    while (weft_os_thread_cpu_ns(thread, &now) && weft_probe_waking(thread, &state)) {
        const bool is_out = state.is_idle || (now - before > 20000 && !state.blocks_interrupts);
        if (is_out || weft_os_monotonic_ns() > deadline) {
            return;
        }
        weft_os_sleep_us(100);
    }
}

void weft_interrupts_close(void) {
    if (!interrupts.handling) {
        return;
    }
    interrupts.handling = false;
    for (int i = 0; i < WEFT_INTERRUPTS; i++) {
        weft_interrupt_withdraw(i);
    }
    if (is_own_handler_set()) { // this also discards those that are pending
        signal(WEFT_INTERRUPT_SIGNAL, SIG_DFL);
    }
    const uint64_t deadline = weft_os_monotonic_ns() + 1000000000;
    for (unsigned slot = 0; slot < WEFT_MAX_THREADS; slot++) {
        if (interrupts.asked[slot]) {
            wait_out_handler(interrupts.asked[slot], deadline);
            interrupts.asked[slot] = 0;
        }
    }
}
