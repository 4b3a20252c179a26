// os.h on POSIX systems.
#include "base/os.h"

#include "base/compiler.h"
#include "base/error.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <link.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#endif

static unsigned process_forks; // changes only in a new child, which has one thread
static pthread_mutex_t renewal_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned mutexes_held;
static _Thread_local bool is_own_thread;

void weft_os_renew_mutexes(void) {
    process_forks++;
    pthread_mutex_init(&renewal_lock, NULL);
}

WEFT_AT_LOAD static void begin_counting_forks(void) {
    pthread_atfork(NULL, NULL, weft_os_renew_mutexes);
}

static pthread_mutex_t *lock_in_this_process(weft_mutex *mutex) {
    if (WEFT_LIKELY(atomic_load(&mutex->forks) == process_forks)) {
        return &mutex->lock;
    }
    pthread_mutex_lock(&renewal_lock);
    if (atomic_load(&mutex->forks) != process_forks) {
        weft_mutex_init(mutex);
    }
    pthread_mutex_unlock(&renewal_lock);
    return &mutex->lock;
}

void weft_mutex_init(weft_mutex *mutex) {
    pthread_mutex_init(&mutex->lock, NULL);
    atomic_store(&mutex->forks, process_forks);
}

void weft_mutex_destroy(weft_mutex *mutex) {
    pthread_mutex_destroy(&mutex->lock);
}

// The count spans the whole of the hold, for the sake of a signal handler that calls exit.
WEFT_OUT_OF_LINE void weft_mutex_lock(weft_mutex *mutex) {
    mutexes_held++;
    pthread_mutex_lock(lock_in_this_process(mutex));
}

WEFT_OUT_OF_LINE bool weft_mutex_try_lock(weft_mutex *mutex) {
    mutexes_held++;
    const bool locked = pthread_mutex_trylock(lock_in_this_process(mutex)) == 0;
    mutexes_held -= !locked;
    return locked;
}

WEFT_OUT_OF_LINE void weft_mutex_unlock(weft_mutex *mutex) {
    pthread_mutex_unlock(&mutex->lock);
    mutexes_held--;
}

WEFT_OUT_OF_LINE bool weft_mutex_any_is_held(void) {
    return mutexes_held != 0;
}

static atomic_uint own_thread_count;

unsigned weft_os_own_thread_count(void) {
    return atomic_load(&own_thread_count);
}

// Held while a new thread is given its CPUs. If that fails, it is left with nothing to run.
static weft_mutex placing_lock = WEFT_MUTEX_INIT;

static void *run_os_thread(void *argument) {
    weft_os_thread *thread = argument;
    is_own_thread = true;
    atomic_fetch_add(&own_thread_count, 1);
    thread->run(thread->argument);
    atomic_fetch_sub(&own_thread_count, 1);
    return NULL;
}

static void *run_placed_thread(void *argument) {
    const weft_os_thread *thread = argument;
    weft_mutex_lock(&placing_lock);
    weft_mutex_unlock(&placing_lock);
    return thread->run ? run_os_thread(argument) : NULL;
}

WEFT_OUT_OF_LINE bool weft_os_thread_is_own(void) {
    return is_own_thread;
}

#ifdef __linux__
static int add_thread_locals(struct dl_phdr_info *module, size_t size, void *total) {
    (void)size;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_TLS) {
            *(size_t *)total += segment->p_memsz + segment->p_align;
        }
    }
    return 0;
}
#endif

size_t weft_os_stack_size(void) {
    const size_t largest_page = 64 << 10;
    size_t size = 8 << 20; // as Linux gives the main thread, since the host's callbacks run here
#ifdef __linux__
    dl_iterate_phdr(add_thread_locals, &size);
#endif
    return (size + largest_page - 1) / largest_page * largest_page;
}

// musl cannot do this through the thread's attributes. Returns 0, or an errno value.
static int set_affinity(pthread_t thread, uint64_t affinity) {
#ifdef CPU_SET
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (int cpu = 0; cpu < 64; cpu++) {
        if (affinity >> cpu & 1) {
            CPU_SET(cpu, &cpus);
        }
    }
    return pthread_setaffinity_np(thread, sizeof cpus, &cpus);
#else
    (void)thread, (void)affinity;
    return 0;
#endif
}

void weft_os_without_signals(void (*run)(void *), void *argument) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < WEFT_COUNT_OF(faults); i++) {
        sigdelset(&blocked, faults[i]);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    run(argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

typedef struct os_thread_launch {
    weft_os_thread *thread;
    void *(*start)(void *);
    pthread_attr_t attributes;
    int failure;
} os_thread_launch;

static void launch_os_thread(void *argument) {
    os_thread_launch *launch = argument;
    launch->failure =
        pthread_create(&launch->thread->handle, &launch->attributes, launch->start, launch->thread);
}

static void launch_placed_thread(os_thread_launch *launch, uint64_t affinity) {
    launch->start = run_placed_thread;
    weft_mutex_lock(&placing_lock);
    weft_os_without_signals(launch_os_thread, launch);
    const int refusal = launch->failure ? 0 : set_affinity(launch->thread->handle, affinity);
    if (refusal) {
        launch->thread->run = NULL;
    }
    weft_mutex_unlock(&placing_lock);
    if (refusal) {
        weft_os_thread_join(launch->thread);
        launch->failure = refusal;
    }
}

bool weft_os_thread_start(weft_os_thread *thread, void (*run)(void *), void *argument,
                          uint64_t affinity) {
    *thread = (weft_os_thread){.run = run, .argument = argument};
    os_thread_launch launch = {.thread = thread, .start = run_os_thread};
    pthread_attr_init(&launch.attributes);
    pthread_attr_setstacksize(&launch.attributes, weft_os_stack_size());
    if (affinity) {
        launch_placed_thread(&launch, affinity);
    } else {
        weft_os_without_signals(launch_os_thread, &launch);
    }
    pthread_attr_destroy(&launch.attributes);
    if (launch.failure) {
        return weft_fail("cannot start a thread%s: %s", affinity ? " on the chosen CPUs" : "",
                         strerror(launch.failure));
    }
    return true;
}

void weft_os_thread_join(weft_os_thread *thread) {
    pthread_join(thread->handle, NULL);
}

static pthread_key_t exit_key;
static atomic_bool exit_key_exists;
static void (*_Atomic exit_callback)(void *);

static void call_exit_callback(char *value) {
    atomic_load (&exit_callback)(value - (uintptr_t)value % 2);
}

// Destructors run in rounds. Waiting one round lets the program's own destructors record first. An
// odd value has waited; a thread-local could not say so, since emulated ones are freed meanwhile.
static void run_exit_callback(void *value) {
    if ((uintptr_t)value % 2 || pthread_setspecific(exit_key, (char *)value + 1) != 0) {
        call_exit_callback(value);
    }
}

static void create_exit_key(void) {
    atomic_store(&exit_key_exists, pthread_key_create(&exit_key, run_exit_callback) == 0);
}

// Once the library is unloaded, an exiting thread must not call into it.
WEFT_LAST_AT_UNLOAD static void delete_exit_key(void) {
    if (atomic_exchange(&exit_key_exists, false)) {
        pthread_key_delete(exit_key);
    }
}

bool weft_os_at_thread_exit(void (*callback)(void *), void *value) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    atomic_store(&exit_callback, callback);
    pthread_once(&once, create_exit_key);
    if (!atomic_load(&exit_key_exists)) {
        return false;
    }
    // A thread whose emulated thread-locals have been freed comes back as if it were new.
    void *earlier = pthread_getspecific(exit_key);
    if (earlier) {
        call_exit_callback(earlier);
    }
    return pthread_setspecific(exit_key, value) == 0;
}

void weft_os_barrier_all_threads(void) {
#ifdef __linux__
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0 &&
        syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0) {
        return;
    }
#endif
    // Longer than a scheduler tick, which drains every core's pending stores.
    weft_os_sleep_us(20000);
}

uint64_t weft_os_thread_id(void) {
#ifdef __linux__
    return (uint64_t)syscall(SYS_gettid);
#else
    return 0;
#endif
}

uint64_t weft_os_monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

void weft_os_sleep_us(unsigned microseconds) {
    struct timespec span = {microseconds / 1000000, (long)(microseconds % 1000000) * 1000};
    nanosleep(&span, NULL);
}
