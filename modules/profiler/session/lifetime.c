// How a session begins, and each way that it ends: weft_shutdown, exit, an unload, or a fork.
#include "base/error.h"
#include "record/thread.h"
#include "session/process.h"
#include "session/session.h"

#include <stdlib.h>

#define DEFAULT_BUDGET ((size_t)256 << 20)
#define SMALLEST_BUDGET ((size_t)256 << 10)

// How long exit waits for what may never come, such as a thread whose callback needs a lock that
// the exiting thread holds.
enum { SHORT_PATIENCE_MS = 500, CALL_PATIENCE_MS = 5000, FILE_PATIENCE_MS = 10000 };

static struct {
    weft_mutex lock;
    // It has stopped recording if exit has begun, or a callback called weft_shutdown.
    _Atomic(weft_session *) session;
    atomic_bool in_use;           // from before the session is made until after it is freed
    atomic_bool forked;           // the session is a copy of the parent's
    atomic_bool abandoned;        // threads are stuck in it, so it can never be freed
    void (*_Atomic caller)(void); // stands for the module that called weft_init
    bool has_ever_begun;
    void (*replaced)(void); // set while the session is one that the program did not ask for
} lifetime = {.lock = WEFT_MUTEX_INIT};

bool weft_session_is_forked(void) {
    if (!atomic_load_explicit(&lifetime.forked, memory_order_relaxed)) {
        return false;
    }
    weft_fail("Weft does nothing in this process: its parent was running Weft when it called fork");
    return true;
}

void weft_lifetime_forked(void) {
    atomic_store(&lifetime.forked, atomic_load(&lifetime.in_use));
    weft_recorder_forget_other_threads();
}

static bool session_is_out_of_reach(void) {
    return atomic_load(&lifetime.forked) || atomic_load(&lifetime.abandoned) ||
           !weft_process_can_wait();
}

// ---- Ending ----------------------------------------------------------------------------------

// `duties` has a bit for each that is wanted.
static weft_attachment *take_attachment(weft_session *session, unsigned duties) {
    weft_mutex_lock(&session->attachments_lock);
    weft_attachment **link = &session->attachments;
    while (*link && !(duties >> (*link)->duty & 1)) {
        link = &(*link)->next;
    }
    weft_attachment *taken = *link;
    if (taken) {
        *link = taken->next;
    }
    weft_mutex_unlock(&session->attachments_lock);
    return taken;
}

static void collect_last_events(void *session) {
    weft_collector_run(&((weft_session *)session)->collector, WEFT_COLLECT_EVERYTHING);
}

// No thread is using the recorder.
static void close_attachments(weft_session *session, unsigned duties) {
    if (session->attachments) {
        collect_last_events(session);
    }
    for (weft_attachment *attachment; (attachment = take_attachment(session, duties));) {
        attachment->close(attachment);
    }
}

// The caller holds the lock.
static void end_session(bool allocator_works) {
    weft_session *session = atomic_load(&lifetime.session);
    if (!session) {
        return;
    }
    weft_session_join_collector(session);
    weft_recorder_stop(UINT64_MAX);
    close_attachments(session, ~0u);
    atomic_store(&lifetime.session, NULL);
    weft_session_release(session);
    weft_host_part(allocator_works);
    atomic_store(&lifetime.in_use, false);
}

// The call that this thread is in still needs the session, so the rest is left to the next
// weft_shutdown or weft_init, or to the exit.
static void shut_down_inside_call(void) {
    weft_thread *muted = weft_thread_mute(); // as the allocator could take no hold
    const weft_recorder *recorder = weft_recorder_hold();
    weft_thread_unmute(muted);
    if (recorder) {
        weft_host_let_go(recorder);
        weft_recorder_stop(0);
        weft_recorder_let_go();
    }
}

void weft_shutdown(void) {
    if (session_is_out_of_reach()) {
        return;
    }
    if (weft_recorder_is_in_call()) {
        shut_down_inside_call();
        return;
    }
    weft_mutex_lock(&lifetime.lock);
    end_session(true);
    weft_mutex_unlock(&lifetime.lock);
}

// ---- Ending with no weft_shutdown ------------------------------------------------------------

static uint64_t deadline_after(unsigned milliseconds) {
    return weft_os_monotonic_ns() + milliseconds * UINT64_C(1000000);
}

typedef struct risky_step {
    weft_os_thread thread;
    void (*run)(void *argument);
    void *argument;
    atomic_bool done;
} risky_step;

static void run_risky_step(void *argument) {
    risky_step *step = argument;
    step->run(step->argument);
    atomic_store(&step->done, true);
}

// Runs a step that may block for ever on a thread of its own, and leaves that behind if it does.
static void try_risky_step(void (*run)(void *), void *argument, unsigned patience_ms) {
    risky_step *step = calloc(1, sizeof *step);
    if (!step) {
        return;
    }
    step->run = run;
    step->argument = argument;
    if (!weft_os_thread_start(&step->thread, run_risky_step, step, 0)) {
        free(step);
        return;
    }
    for (const uint64_t deadline = deadline_after(patience_ms); !atomic_load(&step->done);) {
        if (weft_os_monotonic_ns() >= deadline) {
            return; // NOLINT(clang-analyzer-unix.Malloc): the thread still has it
        }
        weft_os_sleep_us(1000);
    }
    weft_os_thread_join(&step->thread);
    free(step);
}

static void close_one_attachment(void *attachment) {
    ((weft_attachment *)attachment)->close(attachment);
}

// A call that will never return may hold any lock, so each step is tried alone.
static void rescue_files(weft_session *session, bool holds_locks) {
    atomic_store(&lifetime.abandoned, true);
    if (session->attachments) {
        try_risky_step(collect_last_events, session,
                       holds_locks ? SHORT_PATIENCE_MS : CALL_PATIENCE_MS);
    }
    for (weft_attachment *file; (file = take_attachment(session, 1u << WEFT_ENDS_FILES));) {
        try_risky_step(close_one_attachment, file, FILE_PATIENCE_MS);
    }
}

// Another thread may be part-way through weft_shutdown, and this one may be too.
static bool lock_lifetime_within(unsigned patience_ms) {
    const uint64_t deadline = deadline_after(patience_ms);
    while (!weft_mutex_try_lock(&lifetime.lock)) {
        if (weft_os_monotonic_ns() >= deadline) {
            return false;
        }
        weft_os_sleep_us(1000);
    }
    return true;
}

void weft_lifetime_host_leaves(void) {
    if (session_is_out_of_reach()) {
        return;
    }
    if (!lock_lifetime_within(weft_recorder_is_in_call() ? SHORT_PATIENCE_MS : FILE_PATIENCE_MS)) {
        return;
    }
    const weft_session *session = atomic_load(&lifetime.session);
    if (session) {
        weft_host_let_go(&session->recorder);
    }
    weft_mutex_unlock(&lifetime.lock);
}

static bool has_files_to_end(weft_session *session) {
    weft_mutex_lock(&session->attachments_lock);
    const weft_attachment *attachment = session->attachments;
    while (attachment && attachment->duty != WEFT_ENDS_FILES) {
        attachment = attachment->next;
    }
    weft_mutex_unlock(&session->attachments_lock);
    return attachment != NULL;
}

// The caller holds the lock.
static void end_abruptly(weft_session *session, bool unloading, bool in_call, bool holds_locks) {
    weft_host_let_go(&session->recorder);
    if (!unloading && !has_files_to_end(session)) {
        weft_recorder_stop(0);
        return;
    }
    const bool quiet =
        weft_recorder_stop(deadline_after(holds_locks ? SHORT_PATIENCE_MS : CALL_PATIENCE_MS));
    if (in_call || !quiet) {
        rescue_files(session, holds_locks);
    } else if (unloading) {
        end_session(false);
    } else {
        weft_session_join_collector(session);
        close_attachments(session, ~(1u << WEFT_FREES_MEMORY));
    }
}

static void end_unasked(bool unloading) {
    const bool in_call = weft_recorder_is_in_call(), holds_locks = weft_mutex_any_is_held();
    if (session_is_out_of_reach()) {
        return;
    }
    if (!lock_lifetime_within(in_call ? SHORT_PATIENCE_MS : FILE_PATIENCE_MS)) {
        return;
    }
    weft_session *session = atomic_load(&lifetime.session);
    if (session) {
        end_abruptly(session, unloading, in_call, holds_locks);
    }
    weft_mutex_unlock(&lifetime.lock);
}

void weft_lifetime_exit(void) {
    end_unasked(false);
}

void weft_lifetime_unload(void) {
    end_unasked(true);
}

// Weft may stay loaded after the library that started it, but not call into it.
void weft_caller_leaves_(void (*caller)(void)) {
    if (caller != atomic_load(&lifetime.caller)) {
        return;
    }
    if (weft_process_ends_with(caller) || weft_host_relies_on_module_at((uintptr_t)caller)) {
        weft_lifetime_exit();
    }
}

// ---- Beginning -------------------------------------------------------------------------------

static bool read_config(const weft_config *given, weft_config *config) {
    *config = given ? *given : (weft_config){0};
    config->memory_budget = config->memory_budget ? config->memory_budget : DEFAULT_BUDGET;
    if (config->memory_budget < SMALLEST_BUDGET) {
        return weft_fail("memory_budget is %zu bytes, and must be at least %zu",
                         config->memory_budget, SMALLEST_BUDGET);
    }
    if (!config->allocator.allocate != !config->allocator.release) {
        return weft_fail("allocator needs both allocate and release");
    }
    if ((unsigned)config->collector > WEFT_COLLECT_MANUALLY) {
        return weft_fail("collector is %d, which is not a weft_collector_mode", config->collector);
    }
    return true;
}

static bool config_has_sink(const weft_config *config) {
    const weft_sink *sink = &config->sink;
    return sink->zone_begin || sink->zone_end || sink->fiber_enter || sink->fiber_leave ||
           sink->frame;
}

// Under `weft run`, it becomes the session's sink.
static const weft_relay *find_relay(weft_config *config) {
    const weft_relay_guest guest = {WEFT_RELAY_VERSION, config_has_sink(config),
                                    &weft_running_recorder};
    weft_relay_join *join = weft_process_find_relay();
    const weft_relay *relay = join ? join(&guest) : NULL;
    config->sink = relay ? relay->sink : config->sink;
    return relay;
}

static bool is_default_config(const weft_config *config) {
    return config->memory_budget == DEFAULT_BUDGET && !config->allocator.allocate &&
           !config->clock.read && !config_has_sink(config) &&
           config->collector == WEFT_COLLECT_AT_FRAME;
}

// The caller holds the lock.
static bool begin_session(weft_config *config, void (*caller)(void)) {
    if (atomic_load(&weft_running_recorder) && !lifetime.replaced) {
        return weft_fail("Weft is already running: call weft_shutdown first");
    }
    end_session(lifetime.replaced != NULL);
    lifetime.replaced = NULL;
    lifetime.has_ever_begun = true;
    atomic_store(&lifetime.in_use, true);
    const weft_relay *relay = find_relay(config);
    weft_host_meet(config);
    weft_session *session = weft_session_create(config);
    if (!session) {
        atomic_store(&lifetime.in_use, false);
        return false;
    }
    session->recorder.relay = relay;
    atomic_store(&lifetime.session, session);
    atomic_store(&lifetime.caller, caller);
    weft_process_watch();
    weft_recorder_start(&session->recorder);
    return true;
}

static bool check_can_begin(void) {
    if (weft_session_is_forked()) {
        return false;
    }
    if (session_is_out_of_reach()) {
        return weft_fail("cannot start: the process is exiting");
    }
    if (weft_recorder_is_in_call()) {
        return weft_fail("cannot start inside a function that Weft is calling");
    }
    return true;
}

int weft_init_from_(const weft_config *given, void (*caller)(void)) {
    weft_config config;
    if (!read_config(given, &config) || !check_can_begin()) {
        return -1;
    }
    weft_mutex_lock(&lifetime.lock);
    void (*const replaced)(void) = atomic_load(&weft_running_recorder) ? lifetime.replaced : NULL;
    const bool adopts = replaced && is_default_config(&config);
    if (adopts) {
        lifetime.replaced = NULL;
        atomic_store(&lifetime.caller, caller);
    }
    const bool started = adopts || begin_session(&config, caller);
    weft_mutex_unlock(&lifetime.lock);
    if (started && replaced && !adopts) {
        replaced();
    }
    return started ? 0 : -1;
}

bool weft_lifetime_begin_unasked(void (*replaced)(void)) {
    weft_config config;
    if (!read_config(NULL, &config) || !check_can_begin()) {
        return false;
    }
    weft_mutex_lock(&lifetime.lock);
    const bool is_wanted = !lifetime.has_ever_begun;
    const bool started = is_wanted && begin_session(&config, NULL);
    if (started) {
        lifetime.replaced = replaced;
    }
    weft_mutex_unlock(&lifetime.lock);
    return started || !is_wanted;
}

int(weft_init)(const weft_config *given) {
    return weft_init_from_(given, NULL);
}
