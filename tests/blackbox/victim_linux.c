// The fates that need signals, glibc's heap or Linux's limits.
#undef NDEBUG
#include "victim.h"

#include <assert.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

void throw_uncaught(void);
void throw_number(void);
void fault_in_lambda(void);
void abort_while_catching(void);

static void throw_on_worker(void) {
    on_named_thread("Worker", throw_uncaught, true);
}

static void fail_assertion(void) {
    volatile int health = -1;
    assert(health >= 0);
}

static void trap(void) {
    __builtin_trap();
}

static void raise_bus_error(void) {
    raise(SIGBUS);
}

// malloc aborts with its lock held.
__attribute__((noinline)) static void corrupt_heap(void) {
    LEAVE_OPEN("game", "doomed");
    WEFT_MESSAGE("last words");
    for (int i = 0; i < 1000; i++) {
        char *volatile block = malloc(100000);
        memset(block, 0xff, 100000 + 64); // NOLINT(clang-analyzer-unix.Malloc)
    }
}

static void overflow_in_fiber(void) {
    enum { GUARD = 64 << 10, SIZE = 128 << 10 };
    static ucontext_t fiber, back;
    char *stack = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(stack, GUARD, PROT_NONE);
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack + GUARD, .ss_size = SIZE - GUARD};
    makecontext(&fiber, overflow_stack, 0);
    weft_fiber_enter(weft_fiber_create("running", 0));
    swapcontext(&back, &fiber);
}

// ---- The host's handlers ---------------------------------------------------------------------

static struct sigaction earlier_action;

static void handle(void (*handler)(int, siginfo_t *, void *), int flags) {
    const struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    sigaction(SIGSEGV, &action, &earlier_action);
}

static void report(int number, siginfo_t *about, void *context) {
    (void)number, (void)context;
    printf("handler %p\n", about->si_addr);
    fflush(stdout);
}

#define REPORTER(name, ending, flags)                                         \
    static void name##_handler(int number, siginfo_t *about, void *context) { \
        report(number, about, context);                                       \
        ending;                                                               \
    }                                                                         \
    static void name(void) {                                                  \
        handle(name##_handler, flags);                                        \
    }
REPORTER(report_and_raise, (signal(number, SIG_DFL), raise(number)), 0)
REPORTER(report_and_exit, exit(7), 0)
REPORTER(report_and_abort, abort(), 0)
REPORTER(report_once, (void)0, SA_RESETHAND)
REPORTER(report_and_chain, earlier_action.sa_sigaction(number, about, context), 0)

static void fault_once_weft_is_in_front(void (*install)(void)) {
    struct sigaction own, current;
    install();
    sigaction(SIGSEGV, NULL, &own);
    for (current = own; current.sa_sigaction == report_and_raise_handler ||
                        current.sa_sigaction == report_and_chain_handler;
         usleep(1000)) {
        sigaction(SIGSEGV, NULL, &current);
    }
    fault_in_zone();
}

static void raise_from_late_handler(void) {
    fault_once_weft_is_in_front(report_and_raise);
}

static void chain_from_late_handler(void) {
    fault_once_weft_is_in_front(report_and_chain);
}

static char *guarded_page;
static sigjmp_buf way_back;

static void mend_or_give_up(int number, siginfo_t *about, void *context) {
    (void)context;
    if (about->si_addr == guarded_page) {
        mprotect(guarded_page, 4096, PROT_READ | PROT_WRITE);
    } else {
        signal(number, SIG_DFL);
    }
}

static void jump_back(int number, siginfo_t *about, void *context) {
    (void)number, (void)about, (void)context;
    siglongjmp(way_back, 1);
}

static void install_mender(void) {
    handle(mend_or_give_up, 0);
}

static void install_jumper(void) {
    handle(jump_back, 0);
}

static void mend_many_faults(void) {
    guarded_page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < 5000; i++) {
        mprotect(guarded_page, 4096, PROT_NONE);
        *(volatile char *)guarded_page = 1;
    }
}

static void mend_and_fault(void) {
    mend_many_faults();
    play_frames(5);
    fault_in_zone();
}

static void jump_from_fault(void) {
    if (!sigsetjmp(way_back, 1)) {
        fault_in_zone();
    }
}

static void jump_and_wait(void) {
    jump_from_fault();
    WEFT_MESSAGE("survived");
    for (say("waiting");; usleep(2000)) {
        weft_frame();
    }
}

// ---- The process -----------------------------------------------------------------------------

static void fault_in_child(void) {
    if (!fork()) {
        fault_in_zone();
    }
    wait(NULL);
}

static void leave_child_and_fault(void) {
    const pid_t parent = getpid();
    if (!fork()) {
        while (getppid() == parent) {
            usleep(1000);
        }
        getchar();
        _exit(0);
    }
    raise(SIGKILL);
}

static void exit_quickly(void) {
    quick_exit(0);
}

static void play_until_error(bool wanted) {
    weft_blackbox_status status;
    do {
        play_frames(1);
        usleep(2000);
        weft_blackbox_status_get(&status);
    } while ((*status.error != 0) != wanted);
    say(status.error);
}

static void limit_file_size(rlim_t bytes) {
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, RLIM_INFINITY});
}

static void leave_no_room(void) {
    limit_file_size(1000);
}

static void fault_with_full_disk(void) {
    limit_file_size(17 << 10);
    play_until_error(true);
    fault_in_zone();
}

static void fault_after_full_disk(void) {
    limit_file_size(17 << 10);
    play_until_error(true);
    limit_file_size(RLIM_INFINITY);
    play_until_error(false);
    fault_in_zone();
}

// The numbers go to a file of the program's, which must stay empty.
static void fault_after_closing_all(void) {
    const char *path = getenv("VICTIM_FILE");
    const int own = path ? open(path, O_RDWR) : -1;
    for (int descriptor = 3; descriptor < 64; descriptor++) {
        dup2(own, descriptor);
    }
    fault_in_zone();
}

static void fault_with_no_descriptors(void) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64});
    while (open("/dev/null", O_RDONLY) >= 0) {
    }
    fault_in_zone();
}

static void fault_with_no_addresses(void) {
    setrlimit(RLIMIT_AS, &(struct rlimit){4L << 30, 4L << 30});
    for (size_t size = 1 << 30; size >= 4096; size /= 2) {
        while (mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) {
        }
    }
    fault_in_zone();
}

static void use_small_budget(void) {
    box_config.disk_budget = 1 << 20;
}

static void fault_when_large(void) {
    for (int i = 0; i < 200; i++) {
        WEFT_MESSAGE("%0900d", i);
        weft_frame();
    }
    fault_in_zone();
}

const fate system_fates[] = {
    {"exception", throw_on_worker, NULL},
    {"thrown_number", throw_number, NULL},
    {"caught", abort_while_catching, NULL},
    {"assertion", fail_assertion, NULL},
    {"trap", trap, NULL},
    {"raised", raise_bus_error, NULL},
    {"corrupt_heap", corrupt_heap, NULL},
    {"fiber_overflow", overflow_in_fiber, NULL},
    {"handler_raises", fault_in_zone, report_and_raise},
    {"handler_exits", fault_in_zone, report_and_exit},
    {"handler_aborts", fault_in_zone, report_and_abort},
    {"handler_resets", fault_in_zone, report_once},
    {"late_handler_raises", raise_from_late_handler, NULL},
    {"late_handler_chains", chain_from_late_handler, NULL},
    {"mended", mend_many_faults, install_mender},
    {"mended_then_fault", mend_and_fault, install_mender},
    {"jumped", jump_from_fault, install_jumper},
    {"jumped_then_killed", jump_and_wait, install_jumper},
    {"child_fault", fault_in_child, NULL},
    {"orphan", leave_child_and_fault, NULL},
    {"quick_exit", exit_quickly, NULL},
    {"no_room", fault_in_zone, leave_no_room},
    {"full_disk", fault_with_full_disk, NULL},
    {"disk_freed", fault_after_full_disk, NULL},
    {"closed_all", fault_after_closing_all, NULL},
    {"no_descriptors", fault_with_no_descriptors, NULL},
    {"no_addresses", fault_with_no_addresses, NULL},
    {"lambda", fault_in_lambda, NULL},
    {"large", fault_when_large, use_small_budget},
    {0},
};
