// os.h on Windows.
#include "base/os.h"

#include "base/compiler.h"
#include "base/error.h"
#include "base/win32.h"

#include <stdatomic.h>

_Static_assert(sizeof(weft_mutex) == sizeof(SRWLOCK), "a weft_mutex holds an SRWLOCK");

static WEFT_THREAD_LOCAL int mutexes_held;
static atomic_int mutexes_held_by_all;
static WEFT_THREAD_LOCAL weft_os_thread *own_thread;

void weft_mutex_init(weft_mutex *mutex) {
    InitializeSRWLock((SRWLOCK *)mutex);
}

void weft_mutex_destroy(weft_mutex *mutex) {
    (void)mutex; // an SRWLOCK owns nothing
}

static void count_mutexes(int change) {
    WEFT_OWN_COPY(mutexes_held) += change;
    atomic_fetch_add(&mutexes_held_by_all, change);
}

WEFT_OUT_OF_LINE void weft_mutex_lock(weft_mutex *mutex) {
    count_mutexes(1);
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

WEFT_OUT_OF_LINE bool weft_mutex_try_lock(weft_mutex *mutex) {
    count_mutexes(1);
    if (TryAcquireSRWLockExclusive((SRWLOCK *)mutex)) {
        return true;
    }
    count_mutexes(-1);
    return false;
}

WEFT_OUT_OF_LINE void weft_mutex_unlock(weft_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
    count_mutexes(-1);
}

WEFT_OUT_OF_LINE bool weft_mutex_any_is_held(void) {
    return WEFT_OWN_COPY(mutexes_held) != 0;
}

bool weft_mutex_any_is_held_by_any_thread(void) {
    return atomic_load(&mutexes_held_by_all) != 0;
}

bool weft_os_other_threads_are_gone(void) {
    BOOLEAN(NTAPI * is_exiting)
    (void) = (BOOLEAN(NTAPI *)(void))weft_win32_system_function("RtlDllShutdownInProgress");
    return is_exiting && is_exiting();
}

// A thread cannot end while a DLL is being unloaded, so whoever joins it waits for an event. The
// call that sets the event never returns here, since by then this code may be gone.
static DWORD WINAPI run_os_thread(void *argument) {
    weft_os_thread *thread = WEFT_OWN_COPY(own_thread) = argument;
    atomic_store(&thread->handle.began, true);
    if (thread->run) {
        thread->run(thread->argument);
    }
    WEFT_OWN_COPY(own_thread) = NULL;
    if (QueueUserAPC((PAPCFUNC)(void (*)(void))ExitThread, GetCurrentThread(), 0)) {
        SignalObjectAndWait(thread->handle.finished, GetCurrentThread(), INFINITE, TRUE);
    }
    return 0;
}

WEFT_OUT_OF_LINE bool weft_os_thread_is_own(void) {
    return WEFT_OWN_COPY(own_thread) != NULL;
}

// Nor can a thread begin during an unload. Inside DllMain it cannot begin yet, hence the limit.
static void wait_for_beginning(const weft_os_thread *thread) {
    const uint64_t deadline = weft_os_monotonic_ns() + 250000000;
    while (!atomic_load(&thread->handle.began) && weft_os_monotonic_ns() < deadline) {
        SwitchToThread();
    }
}

// As on other systems, CPUs that the process may not use are ignored, so long as one is left.
static bool set_affinity(HANDLE thread, uint64_t affinity) {
    DWORD_PTR allowed, present;
    return GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) &&
           (allowed & affinity) && SetThreadAffinityMask(thread, allowed & (DWORD_PTR)affinity);
}

// Not by _beginthreadex, whose threads keep their DLL from being unloaded.
static bool create_suspended_thread(weft_os_thread *thread) {
    weft_os_handle *handle = &thread->handle;
    handle->finished = CreateEventW(NULL, TRUE, FALSE, NULL);
    if (handle->finished) {
        handle->thread = CreateThread(NULL, 0, run_os_thread, thread, CREATE_SUSPENDED, NULL);
    }
    if (handle->thread) {
        return true;
    }
    weft_fail("cannot start a thread: %s", weft_win32_cause(GetLastError()).text);
    if (handle->finished) {
        CloseHandle(handle->finished);
    }
    return false;
}

bool weft_os_thread_start(weft_os_thread *thread, void (*run)(void *), void *argument,
                          uint64_t affinity) {
    *thread = (weft_os_thread){.argument = argument};
    if (!create_suspended_thread(thread)) {
        return false;
    }
    const bool placed = !affinity || set_affinity(thread->handle.thread, affinity);
    thread->run = placed ? run : NULL;
    ResumeThread(thread->handle.thread);
    wait_for_beginning(thread);
    if (!placed) {
        weft_os_thread_join(thread);
        return weft_fail("cannot start a thread on the chosen CPUs: the process may use none");
    }
    return true;
}

void weft_os_thread_join(weft_os_thread *thread) {
    const DWORD time_to_end_ms = 20;
    const HANDLE either[] = {thread->handle.finished, thread->handle.thread};
    WaitForMultipleObjects(WEFT_COUNT_OF(either), either, FALSE, INFINITE);
    WaitForSingleObject(thread->handle.thread, time_to_end_ms);
    CloseHandle(thread->handle.thread);
    CloseHandle(thread->handle.finished);
    if (atomic_load(&thread->handle.asleep)) {
        thread->run(thread->argument);
    }
}

static void (*_Atomic exit_callback)(void *);
static WEFT_THREAD_LOCAL void *exit_value;

// Fiber-local storage has callbacks too, but they follow a fiber, and run when it is deleted.
static void NTAPI on_thread_event(void *module, DWORD event, void *reserved) {
    (void)module, (void)reserved;
    void *value = event == DLL_THREAD_DETACH ? WEFT_OWN_COPY(exit_value) : NULL;
    if (value) {
        void (*callback)(void *) = atomic_load(&exit_callback);
        callback(value);
    }
}

WEFT_THREAD_CALLBACK(PIMAGE_TLS_CALLBACK, weft_thread_event_entry) = on_thread_event;

bool weft_os_at_thread_exit(void (*callback)(void *), void *value) {
    atomic_store(&exit_callback, callback);
    WEFT_OWN_COPY(exit_value) = value;
    return true;
}

void weft_os_barrier_all_threads(void) {
    FlushProcessWriteBuffers();
    // Wine's does nothing. A running core drains its pending stores long before this is over.
    if (weft_win32_wine_version()) {
        weft_os_sleep_us(1000);
    }
}

uint64_t weft_os_thread_id(void) {
    return GetCurrentThreadId();
}

uint64_t weft_os_monotonic_ns(void) {
    LARGE_INTEGER now;
    QueryPerformanceCounter(&now);
    return weft_win32_counter_ns((uint64_t)now.QuadPart);
}

static void sleep_precisely(unsigned microseconds) {
    // Sleep rounds up to the system's tick of 15.6 ms. Windows 10 1803 added this kind of timer.
    const DWORD high_resolution = 2;
    const LARGE_INTEGER from_now = {.QuadPart = -10 * (LONGLONG)microseconds};
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, high_resolution, TIMER_ALL_ACCESS);
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE)) {
        WaitForSingleObject(timer, INFINITE);
    } else {
        Sleep((microseconds + 999) / 1000);
    }
    if (timer) {
        CloseHandle(timer);
    }
}

WEFT_OUT_OF_LINE void weft_os_sleep_us(unsigned microseconds) {
    weft_os_thread *thread = WEFT_OWN_COPY(own_thread);
    if (thread) {
        atomic_store(&thread->handle.asleep, true);
    }
    sleep_precisely(microseconds);
    if (thread) {
        atomic_store(&thread->handle.asleep, false);
    }
}
