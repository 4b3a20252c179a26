// Interrupts one thread every few milliseconds, with no privilege, and without cutting short any
// call that the thread is in.
#pragma once

#include "base/os.h"

// It runs as a signal handler does: on Linux it is one, and on Windows the thread is suspended.
// `thread` is of weft_ticker_thread, and `weight_ns` is the time that this tick stands for.
typedef void weft_tick(void *context, uintptr_t thread, uint32_t weight_ns);

// It must be static, since a last signal may come after it has stopped.
typedef struct weft_ticker {
    weft_tick *tick;
    void *context;
    atomic_bool running;
    _Atomic uint64_t os_thread;
#ifdef _WIN32
    weft_os_thread worker;
#else
    bool has_timer;
    int timer, process;
#endif
} weft_ticker;

// For the calling thread. Sets the error on failure.
bool weft_ticker_start(weft_ticker *ticker, weft_tick *tick, void *context);
// From now on it interrupts the calling thread. One thread at a time may call it.
void weft_ticker_move_here(weft_ticker *ticker);
void weft_ticker_stop(weft_ticker *ticker);

// The usual time between ticks.
uint32_t weft_ticker_period_ns(void);
// Tells the calling thread from the others, in a few instructions.
uintptr_t weft_ticker_thread(void);

// For a library that profiles with SIGPROF, whose timer counts every thread's time and cuts their
// sleeps short. The first fails, with the error set, if the signal is in use already. The second
// stops that timer and returns the handler, for a tick to call; or NULL where there are no signals.
typedef void weft_signal_handler(int number);
bool weft_profiling_signal_is_free(void);
weft_signal_handler *weft_profiling_signal_take_over(void);
