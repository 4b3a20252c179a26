// threads.h, through the C library's threads. A lock that is free costs one try, and no mark.
#include "run/threads.h"

#include "base/compiler.h"
#include "base/os.h"
#include "record/recorder.h"
#include "run/hooks.h"
#include "run/process.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// A frame limiter sleeps for no longer than a frame at 30 Hz, in one piece or many.
enum { LONGEST_PACING_NS = 34000000 };
enum { MOST_EARLY_WAITS = 64 }; // marked on each thread before the first frame

typedef enum wait_kind {
    WAIT_MUTEX,
    WAIT_RWLOCK,
    WAIT_CONDITION, // from here on, one ends a piece of a worker's work
    WAIT_SEMAPHORE,
    WAIT_BARRIER,
    WAIT_JOIN,
    WAIT_SLEEP,
    WAIT_KINDS
} wait_kind;

#define WAIT_SITES(name) \
    { WEFT_RUN_SITE("threads", name, 0), WEFT_RUN_SITE("idle", name, WEFT_IDLE) }

static weft_site_ frame_site = WEFT_RUN_SITE("program", "frame", 0),
                  work_site = WEFT_RUN_SITE("program", "work", 0);
// Each has a second form, for when the wait is meant to happen.
static weft_site_ wait_sites[WAIT_KINDS][2] = {
    [WAIT_MUTEX] = WAIT_SITES("mutex lock"),
    [WAIT_RWLOCK] = WAIT_SITES("read-write lock"),
    [WAIT_CONDITION] = WAIT_SITES("wait for a condition"),
    [WAIT_SEMAPHORE] = WAIT_SITES("wait for a semaphore"),
    [WAIT_BARRIER] = WAIT_SITES("wait at a barrier"),
    [WAIT_JOIN] = WAIT_SITES("wait for a thread"),
    [WAIT_SLEEP] = WAIT_SITES("sleep"),
};

static atomic_bool has_frames, has_own_marks;

static _Thread_local struct {
    bool is_followed, ends_frames;
    bool has_slept, slept_before; // in this frame, and in the one before
    int64_t paced_ns;             // that it has asked to sleep in this frame
    bool is_unnamed_main;
    uint64_t waits;
    weft_zone work;
} this_thread;

// ---- Zones -----------------------------------------------------------------------------------

static weft_zone begin_at(weft_site_ *site) {
    if (!atomic_load_explicit(&weft_running_recorder, memory_order_relaxed)) {
        return (weft_zone){0};
    }
    if (this_thread.is_unnamed_main && !atomic_load(&has_own_marks)) {
        this_thread.is_unnamed_main = false;
        weft_thread_name("Main");
    }
    return weft_site_is_on_(site) ? weft_zone_begin_(site) : (weft_zone){0};
}

static void begin_work(void) {
    if (!this_thread.work.id && !atomic_load_explicit(&has_own_marks, memory_order_relaxed)) {
        this_thread.work = begin_at(this_thread.ends_frames ? &frame_site : &work_site);
    }
}

// A script's zone may be open inside it.
void weft_run_work_end(void) {
    if (this_thread.work.id && weft_zone_innermost_().id == this_thread.work.id) {
        weft_zone_end(this_thread.work);
        this_thread.work.id = 0;
    }
}

void weft_run_frame_work_begin(void) {
    this_thread.is_followed = this_thread.ends_frames = true;
    this_thread.slept_before = this_thread.has_slept;
    this_thread.has_slept = false;
    this_thread.paced_ns = 0;
    begin_work();
}

void weft_run_threads_start(void) {
    atomic_store(&has_frames, true);
}

void weft_run_threads_defer_to_marks(void) {
    atomic_store(&has_own_marks, true);
    weft_run_work_end();
}

weft_zone weft_run_call_begin(weft_site_ *site) {
    const int error = errno;
    const bool is_marked = !weft_run_depth && weft_run_start_recording();
    weft_run_depth++;
    const weft_zone zone = is_marked ? begin_at(site) : (weft_zone){0};
    errno = error;
    return zone;
}

void weft_run_call_end(weft_zone zone) {
    const int error = errno;
    WEFT_END(zone);
    weft_run_depth--;
    errno = error;
}

// ---- Threads ---------------------------------------------------------------------------------

typedef struct thread_start {
    void *(*run)(void *);
    void *argument;
} thread_start;

// It runs for a thread that is cancelled, or calls pthread_exit, too.
static void end_thread(void *unused) {
    (void)unused;
    this_thread.is_followed = false;
    WEFT_END(this_thread.work);
}

// pthread_cleanup_push is a setjmp, so it has a function to itself. Among other calls, gcc 14 warns
// that the macro's own variables may be clobbered.
static WEFT_NOINLINE void *run_to_thread_end(thread_start start) {
    void *result;
    pthread_cleanup_push(end_thread, NULL);
    result = start.run(start.argument);
    pthread_cleanup_pop(true);
    return result;
}

static void *run_followed_thread(void *copy) {
    const thread_start start = *(thread_start *)copy;
    free(copy);
    this_thread.is_followed = true;
    begin_work();
    return run_to_thread_end(start);
}

// A driver's threads are many and wait often, and the program's call into it is a zone already.
static bool is_of_graphics_driver(const void *code) {
    static const char *const names[] = {"_dri.so",    "libgallium", "libvulkan_", "libnvidia",
                                        "_nvidia.so", "_mesa.so",   "libVkLayer", "amdvlk"};
    const char *library = weft_run_library_at(code);
    for (size_t i = 0; i < WEFT_COUNT_OF(names); i++) {
        if (strstr(library, names[i])) {
            return true;
        }
    }
    return false;
}

static bool wants_thread(const void *code) {
    if (weft_run_depth || atomic_load(&has_own_marks) || weft_run_is_own_code(code)) {
        return false;
    }
    return !is_of_graphics_driver(code) && weft_run_start_recording();
}

WEFT_RUN_WRAP(int, pthread_create,
              (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *),
               void *argument),
              (thread, attributes, run, argument)) {
    thread_start *start = wants_thread((const void *)run) ? malloc(sizeof *start) : NULL;
    if (!start) {
        return real(thread, attributes, run, argument);
    }
    *start = (thread_start){run, argument};
    const int failure = real(thread, attributes, run_followed_thread, start);
    if (failure) {
        free(start);
    }
    return failure;
}

WEFT_AT_LOAD static void follow_main_thread(void) {
    this_thread.is_followed = this_thread.is_unnamed_main = true;
}

// ---- Waits -----------------------------------------------------------------------------------

// A process that never draws must stay cheap, but a thread may begin its longest wait at once.
WEFT_ALWAYS_INLINE bool is_marking(void) {
    if (!this_thread.is_followed || weft_run_depth || atomic_load(&has_own_marks)) {
        return false;
    }
    return (atomic_load(&has_frames) || this_thread.waits < MOST_EARLY_WAITS) &&
           !weft_mutex_any_is_held();
}

// A wait of the frame's thread is a part of its frame. Another thread's ends a piece of its work.
static weft_zone begin_wait(wait_kind kind, bool is_pacing) {
    const bool is_rest = kind >= WAIT_CONDITION && !this_thread.ends_frames;
    const int error = errno;
    weft_run_depth++;
    if (is_rest) {
        weft_run_work_end();
    }
    this_thread.waits++;
    const weft_zone zone = begin_at(&wait_sites[kind][is_rest || is_pacing]);
    weft_run_depth--;
    errno = error;
    return zone;
}

static int end_wait(weft_zone zone, int result) {
    const int error = errno;
    weft_run_depth++;
    WEFT_END(zone);
    if (!this_thread.ends_frames) {
        begin_work();
    }
    weft_run_depth--;
    errno = error;
    return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses): these are parts of declarations
#define MARK_WAIT(kind, name, parameters, arguments)    \
    WEFT_RUN_WRAP(int, name, parameters, arguments) {   \
        if (!is_marking()) {                            \
            return real arguments;                      \
        }                                               \
        const weft_zone zone = begin_wait(kind, false); \
        return end_wait(zone, real arguments);          \
    }

#define MARK_LOCK(kind, name, try_name, type)           \
    WEFT_RUN_WRAP(int, name, (type * lock), (lock)) {   \
        if (!is_marking()) {                            \
            return real(lock);                          \
        }                                               \
        const int tried = try_name(lock);               \
        if (tried != EBUSY) {                           \
            return tried;                               \
        }                                               \
        const weft_zone zone = begin_wait(kind, false); \
        return end_wait(zone, real(lock));              \
    }
// NOLINTEND(bugprone-macro-parentheses)

MARK_LOCK(WAIT_MUTEX, pthread_mutex_lock, pthread_mutex_trylock, pthread_mutex_t)
MARK_LOCK(WAIT_RWLOCK, pthread_rwlock_rdlock, pthread_rwlock_tryrdlock, pthread_rwlock_t)
MARK_LOCK(WAIT_RWLOCK, pthread_rwlock_wrlock, pthread_rwlock_trywrlock, pthread_rwlock_t)
MARK_WAIT(WAIT_CONDITION, pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t *lock),
          (condition, lock))
MARK_WAIT(WAIT_CONDITION, pthread_cond_timedwait,
          (pthread_cond_t * condition, pthread_mutex_t *lock, const struct timespec *end),
          (condition, lock, end))
MARK_WAIT(WAIT_CONDITION, pthread_cond_clockwait,
          (pthread_cond_t * condition, pthread_mutex_t *lock, clockid_t clock,
           const struct timespec *end),
          (condition, lock, clock, end))
MARK_WAIT(WAIT_SEMAPHORE, sem_wait, (sem_t * semaphore), (semaphore))
MARK_WAIT(WAIT_SEMAPHORE, sem_timedwait, (sem_t * semaphore, const struct timespec *end),
          (semaphore, end))
MARK_WAIT(WAIT_SEMAPHORE, sem_clockwait,
          (sem_t * semaphore, clockid_t clock, const struct timespec *end), (semaphore, clock, end))
MARK_WAIT(WAIT_BARRIER, pthread_barrier_wait, (pthread_barrier_t * barrier), (barrier))
MARK_WAIT(WAIT_JOIN, pthread_join, (pthread_t thread, void **result), (thread, result))

// ---- Sleeps ----------------------------------------------------------------------------------

// A short sleep in frame after frame is how a game keeps its pace.
static weft_zone begin_sleep(int64_t seconds, int64_t ns) {
    const int64_t length_ns = WEFT_MAX(0, WEFT_MAX(WEFT_MIN(seconds, 2), -2) * 1000000000 + ns);
    const bool is_short = this_thread.paced_ns + length_ns <= LONGEST_PACING_NS;
    this_thread.paced_ns += is_short ? length_ns : 0;
    this_thread.has_slept |= is_short;
    return begin_wait(WAIT_SLEEP, is_short && this_thread.slept_before);
}

WEFT_RUN_WRAP(int, nanosleep, (const struct timespec *length, struct timespec *left),
              (length, left)) {
    if (!is_marking() || !length || length->tv_sec < 0) {
        return real(length, left);
    }
    const weft_zone zone = begin_sleep(length->tv_sec, length->tv_nsec);
    return end_wait(zone, real(length, left));
}

WEFT_RUN_WRAP(int, clock_nanosleep,
              (clockid_t clock, int flags, const struct timespec *until, struct timespec *left),
              (clock, flags, until, left)) {
    struct timespec from = {0};
    if (!is_marking() || !until || until->tv_sec < 0) {
        return real(clock, flags, until, left);
    }
    if (flags & TIMER_ABSTIME) {
        clock_gettime(clock, &from);
    }
    const weft_zone zone = begin_sleep(until->tv_sec - from.tv_sec, until->tv_nsec - from.tv_nsec);
    return end_wait(zone, real(clock, flags, until, left));
}

WEFT_RUN_WRAP(int, usleep, (useconds_t length), (length)) {
    if (!is_marking()) {
        return real(length);
    }
    const weft_zone zone = begin_sleep(0, (int64_t)length * 1000);
    return end_wait(zone, real(length));
}
