// A timer on the thread's CPU clock, which fires at each of the kernel's ticks that finds the
// thread running. interrupts_linux.c says why that disturbs no call.
#include "system/ticker.h"

#include "base/error.h"
#include "base/thread_usage.h"
#include "system/probe_private.h"

#include <errno.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { TICKER_TIMER_NS = 1000, MOST_TICKERS = 16 };

static struct {
    weft_mutex lock;
    _Atomic(weft_ticker *) running[MOST_TICKERS];
    unsigned count;
} tickers = {.lock = WEFT_MUTEX_INIT};

uint32_t weft_ticker_period_ns(void) {
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return tick.tv_nsec >= 1000000 ? (uint32_t)tick.tv_nsec : 10000000;
}

uintptr_t weft_ticker_thread(void) {
    return (uintptr_t)pthread_self();
}

static void handle_tick(int number, siginfo_t *about, void *registers) {
    (void)number, (void)registers;
    const int host_errno = errno;
    for (size_t i = 0; about->si_code == SI_TIMER && i < MOST_TICKERS; i++) {
        weft_ticker *ticker = atomic_load(&tickers.running[i]);
        if (ticker && ticker == about->si_value.sival_ptr) {
            ticker->tick(ticker->context, weft_ticker_thread(), weft_ticker_period_ns());
            weft_timer_set(about->si_timerid, TICKER_TIMER_NS);
        }
    }
    errno = host_errno;
}

static void delete_ticker_timer(weft_ticker *ticker) {
    if (ticker->has_timer && ticker->process == getpid()) { // a child of fork has no timers
        weft_timer_delete(ticker->timer);
    }
    ticker->has_timer = false;
}

static bool start_ticker_timer(weft_ticker *ticker) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (sigismember(&blocked, SIGVTALRM)) {
        return weft_fail("this thread blocks SIGVTALRM");
    }
    if (!weft_signal_stack_set_up()) {
        return weft_fail("this thread has no room for a signal on an alternate stack");
    }
    const uint64_t thread = weft_os_thread_id();
    ticker->process = getpid();
    ticker->has_timer =
        weft_timer_create(weft_os_thread_clock(thread), thread, SIGVTALRM, ticker, &ticker->timer);
    if (!ticker->has_timer) {
        return weft_fail("the system refused a timer");
    }
    weft_timer_set(ticker->timer, TICKER_TIMER_NS);
    return true;
}

static bool is_tick_handler_set(void) {
    struct sigaction action;
    sigaction(SIGVTALRM, NULL, &action);
    return action.sa_sigaction == handle_tick;
}

// The caller holds the lock.
static bool add_ticker(weft_ticker *ticker) {
    struct sigaction action;
    sigaction(SIGVTALRM, NULL, &action);
    if (action.sa_handler != SIG_DFL && !is_tick_handler_set()) {
        return weft_fail("the program has its own use for SIGVTALRM");
    }
    if (tickers.count == MOST_TICKERS) {
        return weft_fail("%d timers are running already", MOST_TICKERS);
    }
    weft_signal_stacks_open();
    action = (struct sigaction){.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    action.sa_sigaction = handle_tick;
    sigfillset(&action.sa_mask);
    sigaction(SIGVTALRM, &action, NULL);
    size_t place = 0;
    while (atomic_load(&tickers.running[place])) {
        place++;
    }
    atomic_store(&tickers.running[place], ticker);
    tickers.count++;
    return true;
}

bool weft_ticker_start(weft_ticker *ticker, weft_tick *tick, void *context) {
    if (!weft_cpu_timers_are_harmless()) {
        return false;
    }
    ticker->tick = tick;
    ticker->context = context;
    weft_mutex_lock(&tickers.lock);
    const bool added = add_ticker(ticker);
    weft_mutex_unlock(&tickers.lock);
    atomic_store(&ticker->running, added);
    if (added && !start_ticker_timer(ticker)) {
        weft_ticker_stop(ticker);
        return false;
    }
    return added;
}

void weft_ticker_move_here(weft_ticker *ticker) {
    const int host_errno = errno;
    delete_ticker_timer(ticker);
    if (atomic_load(&ticker->running) && ticker->process == getpid()) {
        start_ticker_timer(ticker);
    }
    errno = host_errno;
}

void weft_ticker_stop(weft_ticker *ticker) {
    if (!atomic_exchange(&ticker->running, false)) {
        return;
    }
    delete_ticker_timer(ticker);
    weft_mutex_lock(&tickers.lock);
    for (size_t i = 0; i < MOST_TICKERS; i++) {
        weft_ticker *expected = ticker;
        atomic_compare_exchange_strong(&tickers.running[i], &expected, NULL);
    }
    if (--tickers.count == 0 && is_tick_handler_set()) {
        signal(SIGVTALRM, SIG_IGN); // this discards any that is pending
        signal(SIGVTALRM, SIG_DFL);
    }
    weft_mutex_unlock(&tickers.lock);
}

bool weft_profiling_signal_is_free(void) {
    struct sigaction action;
    sigaction(SIGPROF, NULL, &action);
    return action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN ||
           weft_fail("another profiler is using SIGPROF");
}

weft_signal_handler *weft_profiling_signal_take_over(void) {
    struct sigaction action;
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    sigaction(SIGPROF, NULL, &action);
    return action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN ? NULL : action.sa_handler;
}
