// Linked into the game with --wrap for each function that it wraps, this reads the clock around
// every call that a frame makes into Weft, and around every call that Weft makes into OpenGL. At
// the end it prints what each took, in microseconds a frame, for bench_overhead.sh.
#include "plugin/profiler_module.h"
#include "tests/bench/support/measure.h"
#include "tests/bench/support/zone_trees.h"

#include "base/compiler.h"
#include "base/text.h"
#include "session/session.h"

#include <weft/results.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Names are being learnt in the first frames.
enum { WARM_UP_FRAMES = 20 };
// A mark or a hook that takes longer than this was preempted, and is counted apart.
enum { PREEMPTED_NS = 100000 };

typedef struct account {
    const char *name;
    atomic_llong ns, calls;
    struct account *next;
    atomic_bool listed;
} account;

static _Atomic(account *) accounts;
static atomic_bool counting;
static uint64_t frames_counted;
static double ns_per_tick, idle_ticks;

// Weft calls its own marks too, and those belong to the outer call. No mark switches fibers.
static _Thread_local struct {
    unsigned depth;
    uint64_t since;
    account *payer;
} stopwatch;

// Earlier loads have finished, and later ones have not begun.
static uint64_t fenced_ticks(void) {
#ifdef WEFT_X86_64
    __builtin_ia32_lfence();
    const uint64_t ticks = weft_cpu_ticks();
    __builtin_ia32_lfence();
    return ticks;
#else
    return weft_cpu_ticks();
#endif
}

static void charge(account *payer, double ns) {
    if (!atomic_load(&counting)) {
        return;
    }
    if (!atomic_exchange(&payer->listed, true)) {
        payer->next = atomic_exchange(&accounts, payer);
    }
    payer->ns += (long long)ns;
    payer->calls++;
}

static void charge_stopwatch(uint64_t now) {
    static account preempted = {.name = "preempted"};
    const double ns = ((double)(now - stopwatch.since) - idle_ticks) * ns_per_tick;
    charge(ns < PREEMPTED_NS ? stopwatch.payer : &preempted, ns);
}

WEFT_ALWAYS_INLINE void start_stopwatch(account *payer) {
    if (!stopwatch.depth++) {
        stopwatch.payer = payer;
        stopwatch.since = fenced_ticks();
    }
}

WEFT_ALWAYS_INLINE void stop_stopwatch(void) {
    const uint64_t now = fenced_ticks();
    if (!--stopwatch.depth) {
        charge_stopwatch(now);
    }
}

// What may be long, or may wake the driver's threads, is measured in the thread's CPU time.
#define BY_CPU_TIME(payer, call)                         \
    do {                                                 \
        charge_stopwatch(fenced_ticks());                \
        const double before = thread_ns();               \
        const double began = thread_ns();                \
        call;                                            \
        const double ended = thread_ns();                \
        charge(payer, ended - began - (began - before)); \
        stopwatch.since = fenced_ticks();                \
    } while (0)

#define BY_STOPWATCH(label, call)                 \
    do {                                          \
        static account payer = {.name = (label)}; \
        start_stopwatch(&payer);                  \
        call;                                     \
        stop_stopwatch();                         \
    } while (0)

// ---- Marks -----------------------------------------------------------------------------------

// The linker gives these their names. Each wrapper is checked against Weft's own declaration.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name

#define TIMED(type, name, parameters, arguments)                       \
    WRAPPED(name);                                                     \
    type __wrap_##name parameters {                                    \
        type result;                                                   \
        BY_STOPWATCH("mark " #name, result = __real_##name arguments); \
        return result;                                                 \
    }

#define TIMED_VOID(name, parameters, arguments)               \
    WRAPPED(name);                                            \
    void __wrap_##name parameters {                           \
        BY_STOPWATCH("mark " #name, __real_##name arguments); \
    }

TIMED(weft_zone, weft_zone_begin_, (weft_site_ * site), (site))
TIMED(weft_zone, weft_zone_begin, (const weft_source *source), (source))
TIMED(weft_zone, weft_zone_next_, (weft_zone zone, weft_site_ *site), (zone, site))
TIMED_VOID(weft_zone_end, (weft_zone zone), (zone))
TIMED_VOID(weft_zone_integer_, (weft_zone zone, uint64_t bits, bool sign), (zone, bits, sign))
TIMED_VOID(weft_mark_, (weft_mark_kind kind, weft_site_ *site, double value), (kind, site, value))
TIMED_VOID(weft_alloc_, (weft_site_ * pool, uint64_t address, uint64_t size), (pool, address, size))
TIMED_VOID(weft_free_, (weft_site_ * pool, uint64_t address), (pool, address))
TIMED(weft_flow, weft_flow_begin, (const char *name), (name))
TIMED_VOID(weft_flow_end, (weft_flow flow), (flow))
TIMED_VOID(weft_fiber_enter, (weft_fiber fiber), (fiber))
TIMED_VOID(weft_fiber_leave, (void), ())
TIMED(weft_job, weft_job_submit, (const char *name), (name))
TIMED(weft_zone, weft_job_start, (weft_job job), (job))
TIMED_VOID(weft_job_finish, (weft_zone zone, weft_job job), (zone, job))
TIMED(weft_zone, weft_job_wait_begin, (void), ())
TIMED_VOID(weft_job_wait_end, (weft_zone zone, weft_job job), (zone, job))
TIMED_VOID(weft_lock_wait, (weft_lock lock), (lock))
TIMED_VOID(weft_lock_acquired_at, (weft_lock lock, bool shared, const char *file, int line),
           (lock, shared, file, line))
TIMED_VOID(weft_lock_released, (weft_lock lock), (lock))

WRAPPED(weft_zone_label_);
void __wrap_weft_zone_label_(weft_zone zone, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    weft_text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    BY_STOPWATCH("mark weft_zone_label_", __real_weft_zone_label_(zone, "%s", text));
}

// The part of weft_frame that asks the system about threads has an account of its own.
static account frame_account = {.name = "frame weft_frame"};

WRAPPED(weft_usage_end_frame);
void __wrap_weft_usage_end_frame(weft_usage_meter *meter) {
    static account payer = {.name = "usage weft_usage_end_frame"};
    const double before = thread_ns();
    const double began = thread_ns();
    __real_weft_usage_end_frame(meter);
    const double ended = thread_ns(), reading = began - before;
    charge(&payer, ended - began - reading);
    charge(&frame_account, -(ended - before + reading));
}

WRAPPED(weft_frame);
void __wrap_weft_frame(void) {
    BY_CPU_TIME(&frame_account, __real_weft_frame());
}

// ---- The driver ------------------------------------------------------------------------------

static void *(*find_gl_function)(const char *name);

#define TIMED_GL(kind, function, parameters, arguments)      \
    static void(*real_##function) parameters;                \
    static void timed_##function parameters {                \
        static account payer = {.name = kind " " #function}; \
        if (stopwatch.depth) {                               \
            BY_CPU_TIME(&payer, real_##function arguments);  \
        } else {                                             \
            real_##function arguments;                       \
        }                                                    \
    }

TIMED_GL("flush", glFlush, (void), ())
TIMED_GL("driver", glQueryCounter, (unsigned query, unsigned target), (query, target))
TIMED_GL("driver", glGetQueryObjectiv, (unsigned query, unsigned name, int *out),
         (query, name, out))
TIMED_GL("driver", glGetQueryObjectui64v, (unsigned query, unsigned name, uint64_t *out),
         (query, name, out))
TIMED_GL("driver", glGetIntegerv, (unsigned name, int *out), (name, out))
TIMED_GL("driver", glGetInteger64v, (unsigned name, int64_t *out), (name, out))
TIMED_GL("driver", glPushDebugGroup, (unsigned source, unsigned id, int length, const char *text),
         (source, id, length, text))
TIMED_GL("driver", glPopDebugGroup, (void), ())

#define GL_ROW(name) \
    { #name, &real_##name, (void (*)(void))timed_##name }

static void *find_timed_gl_function(const char *name) {
    static const struct {
        const char *name;
        void *real;
        void (*timed)(void);
    } functions[] = {
        GL_ROW(glFlush),
        GL_ROW(glQueryCounter),
        GL_ROW(glGetQueryObjectiv),
        GL_ROW(glGetQueryObjectui64v),
        GL_ROW(glGetIntegerv),
        GL_ROW(glGetInteger64v),
        GL_ROW(glPushDebugGroup),
        GL_ROW(glPopDebugGroup),
    };
    void *address = find_gl_function(name);
    for (size_t i = 0; address && i < WEFT_COUNT_OF(functions); i++) {
        if (strcmp(name, functions[i].name) == 0) {
            memcpy(functions[i].real, &address, sizeof address);
            memcpy(&address, &functions[i].timed, sizeof address);
        }
    }
    return address;
}

// ---- The plug-in's hooks ---------------------------------------------------------------------

static engine_module plugin;
static account watcher_account = {.name = "watcher thread"};

static void calibrate_stopwatch(void) {
    const double began = wall_ns();
    const uint64_t first = fenced_ticks();
    double pairs[10001];
    for (size_t i = 0; i < WEFT_COUNT_OF(pairs); i++) {
        const uint64_t before = fenced_ticks();
        pairs[i] = (double)(fenced_ticks() - before);
    }
    ns_per_tick = (wall_ns() - began) / (double)(fenced_ticks() - first);
    // The counter may move in steps, so this is the mean of all but the interrupted pairs.
    median(pairs, WEFT_COUNT_OF(pairs));
    const size_t kept = WEFT_COUNT_OF(pairs) * 9 / 10;
    for (size_t i = 0; i < kept; i++) {
        idle_ticks += pairs[i] / (double)kept;
    }
}

static void timed_renderer_ready(void *context, const renderer_info *renderer) {
    renderer_info timed = *renderer;
    find_gl_function = renderer->gl_get_proc;
    timed.gl_get_proc = find_timed_gl_function;
    plugin.renderer_ready(context, &timed);
}

static void timed_render_event(void *context, const render_event *event) {
    BY_STOPWATCH("hook render_event", plugin.render_event(context, event));
}

static void timed_overlay(void *context, const module_overlay *overlay) {
    BY_STOPWATCH("hook overlay", plugin.overlay(context, overlay));
}

// The watcher's thread is Weft's own code too.
static double watching_ns(void) {
    const weft_session *session = (weft_session *)atomic_load(&weft_running_recorder);
    uint64_t ns = 0;
    weft_os_thread_cpu_ns(atomic_load(&session->cost_meter.watching_thread), &ns);
    return (double)ns;
}

static void timed_frame_end(void *context, uint64_t frame) {
    BY_STOPWATCH("hook frame_end", plugin.frame_end(context, frame));
    frames_counted += atomic_exchange(&counting, frame + 1 >= WARM_UP_FRAMES);
    if (frame + 1 == WARM_UP_FRAMES) {
        charge(&watcher_account, -watching_ns());
    }
}

static void print_accounts(void *context) {
    (void)context;
    charge(&watcher_account, watching_ns());
    atomic_store(&counting, false);
    for (const account *payer = accounts; payer; payer = payer->next) {
        printf("timed %.3f %.3f %s\n", (double)payer->ns / 1000 / (double)frames_counted,
               (double)payer->calls / (double)frames_counted, payer->name);
    }
}

// A history that is still growing takes fresh pages, whose cost depends on the system.
static bool start_with_full_history(void *context, error_message *error) {
    weft_status status = {0};
    const bool started = plugin.start(context, error);
    while (started && !status.zones_aged_out) {
        record_zone_trees(100000);
        __real_weft_frame();
        weft_status_get(&status);
    }
    return started;
}

WRAPPED(profiler_module);
const engine_module *__wrap_profiler_module(const weft_config *config) {
    static engine_module timed;
    calibrate_stopwatch();
    timed = plugin = *__real_profiler_module(config);
    timed.start = getenv("FULL_HISTORY") ? start_with_full_history : plugin.start;
    timed.renderer_ready = timed_renderer_ready;
    timed.render_event = timed_render_event;
    timed.overlay = timed_overlay;
    timed.frame_end = timed_frame_end;
    timed.frames_finished = print_accounts;
    return &timed;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
