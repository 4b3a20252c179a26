// A thread of Weft's that suspends the other for a moment. It does so also while that one waits.
#include "system/ticker.h"

#include "base/compiler.h"
#include "base/win32.h"

enum { TICKER_PERIOD_US = 2000, HEAVIEST_TICK_NS = 20000000 };

uint32_t weft_ticker_period_ns(void) {
    return TICKER_PERIOD_US * 1000;
}

uintptr_t weft_ticker_thread(void) {
    return GetCurrentThreadId();
}

// Once a thread has exited, its number may be another process's.
static HANDLE open_ticked_thread(DWORD id) {
    HANDLE thread = OpenThread(
        THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_LIMITED_INFORMATION, FALSE, id);
    if (thread && GetProcessIdOfThread(thread) != GetCurrentProcessId()) {
        CloseHandle(thread);
        return NULL;
    }
    return thread;
}

static void interrupt_thread(weft_ticker *ticker, uint32_t weight_ns) {
    const DWORD id = (DWORD)atomic_load(&ticker->os_thread);
    HANDLE thread = open_ticked_thread(id);
    if (!thread) {
        return;
    }
    if (SuspendThread(thread) != (DWORD)-1) {
        CONTEXT registers = {.ContextFlags = CONTEXT_CONTROL};
        if (GetThreadContext(thread, &registers)) { // which waits until it has really stopped
            ticker->tick(ticker->context, id, weight_ns);
        }
        ResumeThread(thread);
    }
    CloseHandle(thread);
}

static void run_ticker(void *argument) {
    weft_ticker *ticker = argument;
    uint64_t before = weft_os_monotonic_ns();
    while (atomic_load(&ticker->running)) {
        weft_os_sleep_us(TICKER_PERIOD_US);
        const uint64_t now = weft_os_monotonic_ns();
        interrupt_thread(ticker, (uint32_t)WEFT_MIN(now - before, HEAVIEST_TICK_NS));
        before = now;
    }
}

bool weft_ticker_start(weft_ticker *ticker, weft_tick *tick, void *context) {
    ticker->tick = tick;
    ticker->context = context;
    weft_ticker_move_here(ticker);
    atomic_store(&ticker->running, true);
    const bool started = weft_os_thread_start(&ticker->worker, run_ticker, ticker, 0);
    atomic_store(&ticker->running, started);
    return started;
}

void weft_ticker_move_here(weft_ticker *ticker) {
    atomic_store(&ticker->os_thread, GetCurrentThreadId());
}

void weft_ticker_stop(weft_ticker *ticker) {
    if (atomic_exchange(&ticker->running, false)) {
        weft_os_thread_join(&ticker->worker);
    }
}

bool weft_profiling_signal_is_free(void) {
    return true;
}

weft_signal_handler *weft_profiling_signal_take_over(void) {
    return NULL;
}
