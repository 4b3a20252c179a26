// The alarm is a timer, and a signal that only the watcher's thread is sent. That thread blocks it
// and takes it by waiting, so it has no handler. Unlike a timerfd, a host cannot close it.
#include "system/probe_private.h"

#include "base/compiler.h"
#include "base/os.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// The kernel never sends this one, so the wait takes nothing that was meant for the program.
#ifdef SIGSTKFLT
#define ALARM_SIGNAL SIGSTKFLT
#else
#define ALARM_SIGNAL SIGEMT
#endif

static struct {
    _Atomic uint64_t thread; // 0 while closed
    weft_mutex lock;         // keeps the timer from being deleted while it is set
    bool has_timer;
    int timer;
} watch_alarm = {.lock = WEFT_MUTEX_INIT};

// The kernel's struct, which libc's headers spell in several ways.
typedef struct thread_signal_event {
    void *value;
    int number, how, thread, padding[11];
} thread_signal_event;

bool weft_timer_create(int32_t clock, uint64_t thread, int signal_number, void *value, int *out) {
    const thread_signal_event event = {value, signal_number, SIGEV_THREAD_ID, (int)thread, {0}};
    return syscall(SYS_timer_create, (long)clock, &event, out) == 0;
}

static struct timespec span_of_ns(int64_t ns) {
    return (struct timespec){ns / 1000000000, ns % 1000000000};
}

void weft_timer_set(int timer, int64_t after_ns) {
    const struct itimerspec when = {.it_value = span_of_ns(WEFT_MAX(after_ns, 1))};
    syscall(SYS_timer_settime, (long)timer, 0L, &when, NULL);
}

void weft_timer_delete(int timer) {
    syscall(SYS_timer_delete, (long)timer);
}

void weft_alarm_open(void) {
    const uint64_t thread = weft_os_thread_id();
    int timer = 0;
    const bool has_timer = weft_timer_create(CLOCK_MONOTONIC, thread, ALARM_SIGNAL, NULL, &timer);
    weft_mutex_lock(&watch_alarm.lock);
    watch_alarm.has_timer = has_timer;
    watch_alarm.timer = timer;
    weft_mutex_unlock(&watch_alarm.lock);
    atomic_store(&watch_alarm.thread, thread);
}

void weft_alarm_close(void) {
    atomic_store(&watch_alarm.thread, 0);
    weft_mutex_lock(&watch_alarm.lock);
    if (watch_alarm.has_timer) {
        weft_timer_delete(watch_alarm.timer);
    }
    watch_alarm.has_timer = false;
    weft_mutex_unlock(&watch_alarm.lock);
}

bool weft_alarm_set(int64_t after_ns) {
    if (!weft_mutex_try_lock(&watch_alarm.lock)) {
        return false;
    }
    const bool has_timer = watch_alarm.has_timer;
    if (has_timer) {
        weft_timer_set(watch_alarm.timer, after_ns);
    }
    weft_mutex_unlock(&watch_alarm.lock);
    return has_timer;
}

void weft_alarm_ring(void) {
    const uint64_t thread = atomic_load(&watch_alarm.thread);
    if (thread) {
        syscall(SYS_tgkill, syscall(SYS_getpid), (long)thread, (long)ALARM_SIGNAL);
    }
}

void weft_alarm_wait(int64_t longest_ns) {
    const uint64_t signals = UINT64_C(1) << (ALARM_SIGNAL - 1);
    const struct timespec longest = span_of_ns(WEFT_MAX(longest_ns, 0));
    syscall(SYS_rt_sigtimedwait, &signals, NULL, &longest, sizeof signals);
}
