// The handlers of a crash's signals. Each stands in front of what the program had, with the same
// flags and mask, so the program's handler runs as it would have.
#include "blackbox/box.h"
#include "blackbox/crash_linux.h"
#include "blackbox/last_words.h"
#include "system/probe_private.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};

// The program may put a handler in front of Weft's, which then calls Weft's. So each time that
// Weft gets in front again it uses another function, which knows whom to call next.
enum { HANDLER_LAYERS = 4, CRASH_SIGNAL_LIMIT = 32 };

static struct {
    _Atomic pid_t process; // that is watched, or 0
    atomic_flag is_installing;
    struct sigaction next[CRASH_SIGNAL_LIMIT][HANDLER_LAYERS];
    unsigned layers[CRASH_SIGNAL_LIMIT];    // in use
    atomic_bool mended[CRASH_SIGNAL_LIMIT]; // the program has survived one

    // The crash that the black box has:
    atomic_int number;
    _Atomic uint64_t thread;
    atomic_bool is_blocked, is_on_signal_stack; // while the program's handler runs
    atomic_bool has_returned;                   // that handler has, and nothing fatal follows
} catcher = {.is_installing = ATOMIC_FLAG_INIT};

// ---- Surviving -------------------------------------------------------------------------------

// `interrupted` is a handler's context, or NULL.
static bool handler_was_left(const void *interrupted) {
    const ucontext_t *context = interrupted;
    const int number = atomic_load(&catcher.number);
    const uint64_t thread = atomic_load(&catcher.thread);
    const bool is_own = thread == weft_os_thread_id();
    if (atomic_load(&catcher.has_returned)) {
        return true;
    }
    if (is_own && atomic_load(&catcher.is_on_signal_stack)) {
        stack_t stack;
        sigaltstack(NULL, &stack);
        const uintptr_t place =
            context ? (uintptr_t)WEFT_CRASH_STACK_POINTER(context) : (uintptr_t)&stack;
        return place - (uintptr_t)stack.ss_sp >= stack.ss_size;
    }
    if (!atomic_load(&catcher.is_blocked) || context) {
        return false;
    }
    weft_waking state;
    return weft_probe_waking(thread, &state) && !(state.blocked_signals >> (number - 1) & 1);
}

bool weft_crash_was_survived(void) {
    return handler_was_left(NULL);
}

void weft_crash_forgive(void) {
    atomic_store(&catcher.mended[atomic_load(&catcher.number)], true);
}

// ---- Handling --------------------------------------------------------------------------------

static bool record_crash(int number, const siginfo_t *about, ucontext_t *context) {
    sigset_t all, before;
    stack_t stack;
    if (getpid() != atomic_load(&catcher.process)) {
        return false;
    }
    const int host_errno = errno;
    int cancelling;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const bool is_taken = weft_last_words_begin(handler_was_left, context);
    if (is_taken) {
        sigaltstack(NULL, &stack);
        atomic_store(&catcher.number, number);
        atomic_store(&catcher.thread, weft_os_thread_id());
        atomic_store(&catcher.is_blocked, sigismember(&before, number));
        atomic_store(&catcher.is_on_signal_stack, stack.ss_flags & SS_ONSTACK);
        atomic_store(&catcher.has_returned, false);
        weft_crash_record(number, about, context);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_setcancelstate(cancelling, NULL);
    errno = host_errno;
    return is_taken;
}

// The process dies where it was interrupted, once the handler returns. Most faults simply recur.
static void die_as_without_weft(int number, siginfo_t *about) {
    const bool recurs = about->si_code > 0 && about->si_code != SI_KERNEL && number != SIGTRAP &&
                        number != SIGSYS && !(number == SIGBUS && about->si_code > BUS_OBJERR);
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, number);
    pthread_sigmask(SIG_BLOCK, &own, NULL);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (!recurs &&
        syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), number, about) != 0) {
        raise(number);
    }
}

static bool has_no_handler(int number) {
    struct sigaction current;
    sigaction(number, NULL, &current);
    return current.sa_handler == SIG_DFL;
}

// A program that has mended a fault may do so thousands of times a frame, as garbage collectors do.
// So its handler goes first from then on, and the crash is recorded if that gives up.
static void handle_crash(unsigned layer, int number, siginfo_t *about, void *context) {
    const struct sigaction *next = &catcher.next[number][layer];
    if (next->sa_handler == SIG_DFL) {
        record_crash(number, about, context);
        die_as_without_weft(number, about);
        return;
    }
    const bool defers = atomic_load(&catcher.mended[number]) && number != SIGABRT;
    const bool is_recorded = !defers && record_crash(number, about, context);
    if (next->sa_flags & SA_SIGINFO) {
        next->sa_sigaction(number, about, context);
    } else {
        next->sa_handler(number);
    }
    if (has_no_handler(number)) {
        record_crash(number, about, context);
    } else if (is_recorded) {
        atomic_store(&catcher.has_returned, true);
        atomic_store(&catcher.mended[number], true);
    }
}

#define CRASH_HANDLER(layer)                                                        \
    static void handle_crash_##layer(int number, siginfo_t *about, void *context) { \
        handle_crash(layer, number, about, context);                                \
    }
CRASH_HANDLER(0)
CRASH_HANDLER(1)
CRASH_HANDLER(2)
CRASH_HANDLER(3)
#undef CRASH_HANDLER

static void (*const crash_handlers[HANDLER_LAYERS])(int, siginfo_t *, void *) = {
    handle_crash_0, handle_crash_1, handle_crash_2, handle_crash_3};

// ---- Installing ------------------------------------------------------------------------------

static unsigned layer_of_action(const struct sigaction *action) {
    unsigned layer = 0;
    while (layer < HANDLER_LAYERS && action->sa_sigaction != crash_handlers[layer]) {
        layer++;
    }
    return layer;
}

static void install_crash_layer(int number, unsigned layer, const struct sigaction *expected) {
    struct sigaction own = catcher.next[number][layer], found;
    own.sa_sigaction = crash_handlers[layer];
    own.sa_flags |= SA_SIGINFO | SA_ONSTACK;
    sigaction(number, &own, &found);
    if (found.sa_handler != expected->sa_handler) { // the program was just installing another
        sigaction(number, &found, NULL);
    }
    catcher.layers[number] = layer + 1;
}

static void get_in_front_of(int number) {
    struct sigaction current;
    sigaction(number, NULL, &current);
    unsigned layer = layer_of_action(&current);
    if (layer < HANDLER_LAYERS) {
        catcher.layers[number] = layer + 1;
        if (!(current.sa_flags & SA_SIGINFO)) { // the program has put it back with signal()
            install_crash_layer(number, layer, &current);
        }
        return;
    }
    // A handler that has been installed again gets the layer that it had.
    for (layer = 0; layer < catcher.layers[number] &&
                    catcher.next[number][layer].sa_handler != current.sa_handler;) {
        layer++;
    }
    if (current.sa_handler != SIG_IGN && layer < HANDLER_LAYERS) {
        catcher.next[number][layer] = current;
        install_crash_layer(number, layer, &current);
    }
}

void weft_crash_keep_watching(void) {
    if (atomic_flag_test_and_set(&catcher.is_installing)) {
        return;
    }
    for (size_t i = 0; atomic_load(&catcher.process) && i < WEFT_COUNT_OF(crash_signals); i++) {
        get_in_front_of(crash_signals[i]);
    }
    atomic_flag_clear(&catcher.is_installing);
}

// A child would keep the file's locks, and its parent would seem to run for as long as it did.
static void leave_box_to_parent(void) {
    weft_box_file_close(&weft_the_box.scribe.reel.file);
    weft_box_file_close(&weft_the_box.scribe.reel.spare);
}

static void delete_box_at_quick_exit(void) {
    const bool has_died = atomic_load(&weft_the_box.state) > WEFT_BOX_FLYING;
    if (getpid() == atomic_load(&catcher.process) && (!has_died || weft_crash_was_survived())) {
        atomic_store(&weft_the_box.state, WEFT_BOX_OFF);
        weft_box_file_delete(weft_the_box.scribe.reel.spare_path);
        weft_reel_disown(&weft_the_box.scribe.reel);
    }
}

static void follow_process_endings(void) {
    pthread_atfork(NULL, NULL, leave_box_to_parent);
    at_quick_exit(delete_box_at_quick_exit);
}

bool weft_crash_watch(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!weft_crash_copies_prepare()) {
        return false;
    }
    pthread_once(&once, follow_process_endings);
    weft_crash_names_prepare();
    weft_signal_stacks_open();
    atomic_store(&catcher.process, getpid());
    weft_crash_keep_watching();
    return true;
}

// A layer that the program has since put a handler in front of stays, and only passes signals on.
void weft_crash_unwatch(void) {
    atomic_store(&catcher.process, 0);
    while (atomic_flag_test_and_set(&catcher.is_installing)) {
        weft_os_sleep_us(100);
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(crash_signals); i++) {
        const int number = crash_signals[i];
        struct sigaction current;
        sigaction(number, NULL, &current);
        const unsigned layer = layer_of_action(&current);
        if (layer < HANDLER_LAYERS) {
            sigaction(number, &catcher.next[number][layer], NULL);
            catcher.layers[number] = layer;
        }
    }
    atomic_flag_clear(&catcher.is_installing);
}

void weft_crash_prepare_thread(void) {
    const int host_errno = errno;
    weft_signal_stack_set_up();
    errno = host_errno;
}
