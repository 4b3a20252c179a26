// The handler itself does next to nothing. It copies the process, which stops every other thread
// there and leaves the original as it was for its core dump. That copy runs each step in a copy of
// its own, so a step that faults or hangs on corrupt memory costs only itself.
#include "base/error.h"
#include "base/text.h"
#include "blackbox/box.h"
#include "blackbox/crash_linux.h"
#include "blackbox/last_words.h"
#include "system/probe_private.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STEP_STACK_BYTES = 8 << 20, STEP_POLL_US = 500 };
// Addresses below that stack, which a copy gives back, since the program may have used up its
// limit.
enum { SPARE_BYTES = 56 << 20 };
enum { STEP_PATIENCE_MS = 10000, ALL_STEPS_PATIENCE_MS = 30000 };
// A step has one thread, so if it is seen asleep this many times in a row, no one will wake it.
enum { POLLS_OF_A_STUCK_STEP = 100 };

static struct {
    weft_crash_findings *findings; // shared, so what a step has found outlives it
    char *stack;                   // the handler's own may be small
    ucontext_t *context;
    bool collects, afresh;
} copies;

bool weft_crash_copies_prepare(void) {
    if (copies.findings) {
        return true;
    }
    char *spare = mmap(NULL, SPARE_BYTES + STEP_STACK_BYTES, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    void *shared = mmap(NULL, sizeof *copies.findings, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (spare == MAP_FAILED || shared == MAP_FAILED ||
        mprotect(spare + SPARE_BYTES, STEP_STACK_BYTES, PROT_READ | PROT_WRITE) != 0) {
        munmap(spare, SPARE_BYTES + STEP_STACK_BYTES);
        munmap(shared, sizeof *copies.findings);
        return weft_fail("cannot start the black box: out of memory");
    }
    copies.stack = spare + SPARE_BYTES;
    copies.findings = shared;
    return true;
}

// ---- Running a step --------------------------------------------------------------------------

// Unlike fork, it takes no lock, runs no handler and sends no SIGCHLD.
static pid_t copy_process(void) {
    return (pid_t)syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
}

static _Noreturn void end_copy(int number) {
    (void)number;
    for (;;) {
        syscall(SYS_exit_group, 0L);
    }
}

static bool copy_is_asleep(pid_t copy) {
    char text[128] = "/proc/", digits[16];
    size_t length = strlen(text), count = 0;
    for (; copy; copy /= 10) {
        digits[count++] = (char)('0' + copy % 10);
    }
    while (count) {
        text[length++] = digits[--count];
    }
    memcpy(text + length, "/stat", sizeof "/stat");
    const int file = open(text, O_RDONLY);
    const ssize_t size = file < 0 ? 0 : read(file, text, sizeof text - 1);
    close(file);
    text[size > 0 ? size : 0] = 0;
    const char *name_end = strrchr(text, ')');
    return name_end && name_end[1] && name_end[2] == 'S';
}

static void await_copy(pid_t copy, unsigned patience_ms, bool may_sleep) {
    const uint64_t deadline = weft_os_monotonic_ns() + patience_ms * UINT64_C(1000000);
    for (unsigned asleep = 0; copy > 0 && waitpid(copy, NULL, WNOHANG | __WALL) == 0;) {
        asleep = !may_sleep && copy_is_asleep(copy) ? asleep + 1 : 0;
        if (asleep > POLLS_OF_A_STUCK_STEP || weft_os_monotonic_ns() >= deadline) {
            kill(copy, SIGKILL);
            waitpid(copy, NULL, __WALL);
            return;
        }
        weft_os_sleep_us(STEP_POLL_US);
    }
}

typedef struct crash_step {
    void (*run)(weft_crash_findings *findings);
} crash_step;

static int run_crash_step(void *step) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    ((crash_step *)step)->run(copies.findings);
    end_copy(0);
}

static void take_step(void (*run)(weft_crash_findings *findings)) {
    await_copy(clone(run_crash_step, copies.stack + STEP_STACK_BYTES, 0, &(crash_step){run}),
               STEP_PATIENCE_MS, false);
}

static void take_step_on_this_stack(void (*run)(weft_crash_findings *findings), bool may_sleep) {
    const pid_t copy = copy_process();
    if (!copy) {
        run_crash_step(&(crash_step){run});
    }
    await_copy(copy, STEP_PATIENCE_MS, may_sleep);
}

// ---- The steps -------------------------------------------------------------------------------

static void describe_place_of_crash(weft_crash_findings *findings) {
    weft_last_words_describe_place(&findings->note);
}

static void unwind_crashed_stack(weft_crash_findings *findings) {
    weft_crash_unwind(findings, copies.context);
}

static void write_note_of_crash(weft_crash_findings *findings) {
    weft_last_words_write_note(&findings->note);
}

static void write_frames_of_crash(weft_crash_findings *findings) {
    findings->note.flags &= ~(uint32_t)WEFT_NOTE_STALLED;
    findings->has_frames =
        weft_last_words_write_frames(&findings->note, copies.collects, copies.afresh);
}

static void write_frames_after_collection(void) {
    weft_the_box.scribe.session->collector.after_run = NULL;
    weft_os_renew_mutexes();
    take_step(write_frames_of_crash);
    end_copy(0);
}

// With a corrupt heap, malloc may fail inside a collection. That goes on from where it called.
static void finish_collection_and_write(weft_crash_findings *findings) {
    (void)findings;
    weft_collector *collector = &weft_the_box.scribe.session->collector;
    collector->after_run = write_frames_after_collection;
    collector->before_seal = NULL;
    weft_host_leave_allocator();
}

static void write_frames_somehow(bool afresh) {
    copies.afresh = afresh;
    copies.collects = true;
    if (!copies.findings->has_frames && weft_last_words_collection_was_cut_short()) {
        take_step_on_this_stack(finish_collection_and_write, true);
    } else if (!copies.findings->has_frames) {
        take_step(write_frames_of_crash);
    }
    copies.collects = false;
    if (!copies.findings->has_frames) {
        take_step(write_frames_of_crash);
    }
}

static void *allocate_after_crash(size_t size) {
    enum { LEAST_MAPPING = 1 << 20 };
    static char *next;
    static size_t left;
    size = (size + 63) & ~(size_t)63;
    if (size > left) {
        left = WEFT_MAX(size, LEAST_MAPPING);
        next = mmap(NULL, left, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    if (next == MAP_FAILED) {
        left = 0;
        return NULL;
    }
    left -= size;
    next += size;
    return next - size;
}

// A copy prints nothing, dumps no core, and has descriptors to spare.
static void silence_copy(void) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
    sigset_t unblocked;
    sigemptyset(&unblocked);
    for (size_t i = 0; i < WEFT_COUNT_OF(faults); i++) {
        sigaddset(&unblocked, faults[i]);
        sigaction(faults[i], &(struct sigaction){.sa_handler = end_copy}, NULL);
    }
    sigprocmask(SIG_UNBLOCK, &unblocked, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    for (int descriptor = 0; descriptor < 32; descriptor++) {
        if (descriptor != weft_the_box.scribe.reel.file.handle) {
            close(descriptor);
        }
    }
    for (int i = 0; i <= STDERR_FILENO; i++) {
        open("/dev/null", O_RDWR);
    }
}

static _Noreturn void take_all_steps(void) {
    silence_copy();
    munmap(copies.stack - SPARE_BYTES, SPARE_BYTES);
    weft_os_renew_mutexes();
    weft_host_abandon(&weft_the_box.scribe.session->recorder, allocate_after_crash);
    take_step(describe_place_of_crash);
    take_step_on_this_stack(unwind_crashed_stack, false);
    take_step(weft_crash_name_plainly);
    if (copies.findings->note.kind == WEFT_DEATH_ABORT) {
        take_step(weft_crash_read_words);
    }
    take_step(write_note_of_crash);
    write_frames_somehow(false);
    take_step(weft_crash_name_fully);
    copies.findings->note.flags |= copies.findings->has_frames ? 0 : WEFT_NOTE_STALLED;
    take_step(write_note_of_crash);
    write_frames_somehow(true);
    end_copy(0);
}

// ---- The handler -----------------------------------------------------------------------------

static const char *name_of_crash_signal(int number) {
    static const char *const names[] = {
        [SIGSEGV] = "SIGSEGV", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE", [SIGILL] = "SIGILL",
        [SIGABRT] = "SIGABRT", [SIGTRAP] = "SIGTRAP", [SIGSYS] = "SIGSYS"};
    return names[number];
}

// The fault is just below the stack pointer, or that has itself left the stack.
static bool is_stack_overflow(uint64_t address, uint64_t stack_pointer) {
    enum { MOST_BELOW = 4096, MOST_ABOVE = 8 << 20 };
    char byte;
    return stack_pointer - address - 1 < MOST_BELOW ||
           (address - stack_pointer < MOST_ABOVE && !weft_memory_peek(stack_pointer, &byte, 1));
}

static void note_signal(weft_death_note *note, int number, const siginfo_t *about,
                        const ucontext_t *context) {
    const bool was_sent = about->si_code <= 0;
    const bool has_address =
        !was_sent && about->si_code != SI_KERNEL && (number == SIGSEGV || number == SIGBUS);
    note->flags = (was_sent ? WEFT_NOTE_SENT : 0) | (has_address ? WEFT_NOTE_HAS_ADDRESS : 0);
    note->address = has_address ? (uintptr_t)about->si_addr : 0;
    note->kind = number == SIGABRT ? WEFT_DEATH_ABORT : WEFT_DEATH_FAULT;
    if (has_address && is_stack_overflow(note->address, WEFT_CRASH_STACK_POINTER(context))) {
        note->kind = WEFT_DEATH_STACK_OVERFLOW;
    }
    weft_text_copy(note->signal, sizeof note->signal, name_of_crash_signal(number));
    note->os_thread = weft_os_thread_id();
    prctl(PR_GET_NAME, note->thread);
}

void weft_crash_record(int number, const siginfo_t *about, ucontext_t *context) {
    memset(copies.findings, 0, sizeof *copies.findings);
    note_signal(&copies.findings->note, number, about, context);
    copies.context = context;
    weft_last_words_hold_still(&copies.findings->note);
    const pid_t copy = copy_process();
    if (!copy) {
        take_all_steps();
    }
    weft_last_words_let_go();
    await_copy(copy, ALL_STEPS_PATIENCE_MS, true);
    weft_last_words_end();
}
