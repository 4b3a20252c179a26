// <weft/watch.h>: the watcher's thread, and when it looks.
#include <weft/watch.h>

#include "base/error.h"
#include "base/text.h"
#include "base/thread_usage.h"
#include "recording/overdue.h"
#include "system/lookout.h"
#include "system/watcher.h"

#include <stdlib.h>

// No shorter frame is a hitch by the median.
#define LEAST_OVERDUE_NS INT64_C(2000000)
// A frame that the program has excused is watched only once it looks like a hang.
#define EXCUSED_OVERDUE_NS INT64_C(1000000000)

// Only a frame that is this late is suspected of having no thread left to end it.
#define LEAST_ENDED_NS INT64_C(100000000)

// If the watcher's own alarm cannot wake it for this long, the whole process is not running.
#define LEAST_STOP_NS INT64_C(1000000000)

enum { LEAST_LOOK_INTERVAL_NS = 500000, USUAL_LOOK_INTERVAL_NS = 2000000 };
// Looks are this fraction of a usual frame apart, or of how late the frame is if that is more. So
// the looks at a hung frame grow only with the logarithm of its length.
enum { LOOK_INTERVAL_DIVISOR = 16 };
// After a look, the watcher rests for this many times the CPU time that it took.
enum { REST_FACTOR = 4 };
enum { HANG_OVERDUE_MS = 200 };

static struct {
    weft_mutex control; // for starting and stopping
    weft_attachment attachment;
    weft_os_thread thread;
    struct weft_thread *unmuted; // that thread's state, for the program's exit handlers
    atomic_bool running, stopping;
    atomic_bool is_for_hangs;         // the program has not asked for it
    _Atomic int64_t fixed_overdue_ns; // or 0
    _Atomic int64_t alarm_time;       // as the latest frame set it
    _Atomic int64_t asleep_until;     // as its own thread set it, or 0 while that is awake
    _Atomic int64_t overslept_ns;     // the last time that was long, until a frame ends
    _Atomic uint64_t frames;
    weft_lookout lookout; // has a session once attached

    weft_mutex refusal_lock;
    char refusal[256];
} watcher = {.control = WEFT_MUTEX_INIT, .refusal_lock = WEFT_MUTEX_INIT};

static void set_watch_refusal(const char *text) {
    weft_mutex_lock(&watcher.refusal_lock);
    weft_text_copy(watcher.refusal, sizeof watcher.refusal, text);
    weft_mutex_unlock(&watcher.refusal_lock);
}

// ---- The thread ------------------------------------------------------------------------------
// Each frame puts the alarm off as it begins, so in usual frames the thread never wakes.

static int64_t usual_overdue_ns(const weft_session *session) {
    const int64_t fixed = atomic_load(&watcher.fixed_overdue_ns);
    const int64_t learnt = atomic_load(&session->keeper.overdue_ns);
    return fixed ? fixed : learnt ? WEFT_MAX(learnt, LEAST_OVERDUE_NS) : WEFT_FIRST_OVERDUE_NS;
}

static int64_t current_overdue_ns(const weft_session *session) {
    const int64_t usual = usual_overdue_ns(session);
    return atomic_load(&session->collector.excusing) ? WEFT_MAX(usual, EXCUSED_OVERDUE_NS) : usual;
}

// On the frame's thread. Very short frames share a setting, and the alarm is then a little early.
static void put_off_alarm(weft_session *session) {
    const int64_t overdue_ns = usual_overdue_ns(session);
    const int64_t due = atomic_load(&session->collector.frame_began) + overdue_ns;
    const int64_t early_ns = due - atomic_load(&watcher.alarm_time);
    if ((early_ns < 0 || early_ns > overdue_ns / 16) && weft_alarm_set(overdue_ns)) {
        atomic_store(&watcher.alarm_time, due);
    }
}

// 0 unless it is long.
static int64_t measure_oversleep(int64_t now) {
    const int64_t until = atomic_load(&watcher.asleep_until);
    const int64_t late_ns = now - WEFT_MAX(until, atomic_load(&watcher.alarm_time));
    return until && late_ns >= LEAST_STOP_NS ? late_ns : 0;
}

// On the frame's thread, which may go on before the watcher's does. No zone is to blame for a stop.
static void excuse_stop(weft_session *session) {
    const int64_t now = weft_session_now(session), late_ns = measure_oversleep(now);
    const int64_t noted_ns = atomic_exchange(&watcher.overslept_ns, 0);
    const int64_t ns = WEFT_MAX(late_ns, noted_ns);
    if (ns && ns <= now - atomic_load(&session->collector.frame_began)) {
        atomic_store(&session->collector.excusing, true);
        WEFT_MESSAGE_STYLED(WEFT_WARNING,
                            "The whole process stood still for %s, as under a debugger or SIGSTOP",
                            weft_format_duration(ns).text);
    }
}

static void give_up_interrupts(weft_lookout *lookout) {
    set_watch_refusal(weft_last_error());
    atomic_store(&lookout->session->recorder.summons, NULL);
    weft_lookout_end(lookout);
    lookout->interrupts = false;
}

// With no frame to end, nothing else would make room.
static void relieve_sighting_queue(weft_session *session) {
    if (weft_sighting_queue_is_filling(&session->collector.sightings) &&
        session->mode == WEFT_COLLECT_AT_FRAME && weft_recorder_hold()) {
        weft_collector_run(&session->collector, WEFT_COLLECT_EVERYTHING);
        weft_recorder_let_go();
    }
}

// Returns the time until the next.
static int64_t take_a_look(weft_lookout *lookout, int64_t late_ns) {
    const uint64_t cpu_before = weft_os_own_cpu_ns();
    if (lookout->interrupts && !weft_interrupts_still_work()) {
        give_up_interrupts(lookout);
    }
    weft_lookout_look(lookout);
    const uint64_t cpu_after = weft_os_own_cpu_ns();
    relieve_sighting_queue(lookout->session);
    const int64_t usual = WEFT_MIN(usual_overdue_ns(lookout->session) / LOOK_INTERVAL_DIVISOR,
                                   USUAL_LOOK_INTERVAL_NS);
    const int64_t backed_off = WEFT_MAX(usual, late_ns / LOOK_INTERVAL_DIVISOR);
    const int64_t rest = REST_FACTOR * (int64_t)(cpu_after - cpu_before);
    return WEFT_MAX(WEFT_MAX(backed_off, rest), LEAST_LOOK_INTERVAL_NS);
}

typedef struct watch_progress {
    uint64_t frame;
    bool watching; // that frame
    int64_t next_look;
} watch_progress;

// Does what is due, and returns the time until something next may be.
static int64_t advance_watch(weft_lookout *lookout, watch_progress *progress) {
    weft_session *session = lookout->session;
    const int64_t now = weft_session_now(session);
    const uint64_t frame = atomic_load(&session->collector.frames_marked);
    const int64_t overdue_at =
        atomic_load(&session->collector.frame_began) + current_overdue_ns(session);
    if (frame != progress->frame) {
        weft_lookout_end(lookout);
        *progress = (watch_progress){.frame = frame};
    }
    if (!progress->watching && now < overdue_at) {
        return overdue_at - now;
    }
    if (!progress->watching) {
        weft_lookout_begin(lookout, frame);
        watcher.frames++;
        *progress = (watch_progress){.frame = frame, .watching = true, .next_look = now};
    }
    weft_lookout_take_answers(lookout);
    if (now >= progress->next_look) {
        // The C library would do this itself, but for Weft's threads.
        if (now - overdue_at >= LEAST_ENDED_NS && weft_probe_program_has_ended()) {
            weft_thread_unmute(watcher.unmuted);
            exit(0);
        }
        const int64_t interval = take_a_look(lookout, now - overdue_at);
        progress->next_look = weft_session_now(session) + interval;
    }
    return progress->next_look - weft_session_now(session);
}

// Where the system gives no timer, the thread wakes in time for each frame by itself.
static void sleep_until_due(weft_session *session, const watch_progress *progress,
                            int64_t wait_ns) {
    atomic_store(&watcher.alarm_time, 0);
    const int64_t longest = WEFT_MAX(usual_overdue_ns(session), LEAST_OVERDUE_NS);
    const bool is_set = weft_alarm_set(wait_ns);
    // A frame that began meanwhile may have lost its own setting to this one.
    if (atomic_load(&session->collector.frames_marked) == progress->frame) {
        atomic_store(&watcher.asleep_until, weft_session_now(session) + WEFT_MAX(wait_ns, 1));
        weft_alarm_wait(is_set ? INT64_MAX : WEFT_MIN(wait_ns, longest));
        const int64_t late_ns = measure_oversleep(weft_session_now(session));
        if (late_ns) {
            atomic_store(&watcher.overslept_ns, late_ns);
        }
        atomic_store(&watcher.asleep_until, 0);
    }
}

// It is muted, so it has no lane, and the program's malloc makes no marks here.
static void run_watcher(void *argument) {
    weft_lookout *lookout = argument;
    watch_progress progress = {0};
    watcher.unmuted = weft_thread_mute();
    weft_code_name_thread("weft-watcher");
    weft_alarm_open();
    weft_lookout_warm_up(lookout);
    weft_probe_wake_promptly();
    atomic_store(&lookout->session->cost_meter.watching_thread, weft_os_thread_id());
    while (!atomic_load(&watcher.stopping)) {
        if (atomic_load(&weft_running_recorder) == &lookout->session->recorder) {
            sleep_until_due(lookout->session, &progress, advance_watch(lookout, &progress));
        } else { // the process is exiting, or Weft is shutting down
            weft_lookout_end(lookout);
            weft_alarm_wait(INT64_MAX);
        }
    }
    weft_lookout_end(lookout);
    weft_alarm_close();
    atomic_store(&lookout->session->cost_meter.watching_thread, 0);
}

// ---- Starting and stopping -------------------------------------------------------------------

// The caller holds `control`, or is weft_shutdown.
static void stop_watcher(void) {
    if (atomic_exchange(&watcher.running, false)) {
        atomic_store(&watcher.stopping, true);
        weft_alarm_ring();
        weft_os_thread_join(&watcher.thread);
    }
    if (watcher.lookout.session) {
        atomic_store(&watcher.lookout.session->recorder.summons, NULL);
        atomic_store(&watcher.lookout.session->frame_begins, NULL);
        atomic_store(&watcher.lookout.session->frame_ends, NULL);
    }
    weft_interrupts_close();
}

static void forget_lookout(void) {
    if (watcher.lookout.session) {
        weft_lookout_release(&watcher.lookout);
    }
    memset(&watcher.lookout, 0, sizeof watcher.lookout);
}

static void close_watcher(weft_attachment *attachment) {
    (void)attachment;
    stop_watcher();
    forget_lookout();
    atomic_store(&watcher.frames, 0);
    atomic_store(&watcher.fixed_overdue_ns, 0);
    set_watch_refusal("");
}

// Attachments close newest first, and the watcher must stop before the namer does.
static void attach_watcher(weft_session *session) {
    atomic_store(&session->watch_status, weft_watch_status_get);
    watcher.attachment.close = close_watcher;
    weft_session_detach(session, &watcher.attachment);
    weft_session_attach(session, &watcher.attachment);
}

static bool check_can_watch(weft_session *session) {
    if (session->recorder.timebase.clock.read) {
        return weft_fail("cannot watch on a clock of the program's own: the watcher needs real "
                         "time to tell when a frame is overdue");
    }
    if (!weft_probe_is_available()) {
        return false;
    }
    if (!watcher.lookout.session && !weft_lookout_init(&watcher.lookout, session)) {
        forget_lookout();
        return false;
    }
    return true;
}

static bool start_watcher(weft_session *session, weft_watch_config config) {
    weft_lookout *lookout = &watcher.lookout;
    if (!check_can_watch(session)) {
        return false;
    }
    lookout->interrupts = !config.no_signal && weft_interrupts_open();
    set_watch_refusal(config.no_signal || lookout->interrupts ? "" : weft_last_error());
    if (lookout->interrupts) {
        atomic_store(&session->recorder.summons, weft_interrupts_prepare);
        weft_threads_summon();
    }
    const int64_t fixed_ns = (int64_t)(config.overdue_ms * 1e6);
    atomic_store(&watcher.fixed_overdue_ns, fixed_ns);
    atomic_store(&watcher.stopping, false);
    if (!weft_os_thread_start(&watcher.thread, run_watcher, lookout, 0)) {
        stop_watcher();
        return false;
    }
    atomic_store(&session->frame_begins, put_off_alarm);
    atomic_store(&session->frame_ends, excuse_stop);
    atomic_store(&watcher.running, true);
    return true;
}

// These two are muted: starting a thread calls malloc, and a mark there would need the locks held.
static bool restart_watcher(weft_session *session, weft_watch_config config, bool for_hangs) {
    weft_thread *muted = weft_thread_mute();
    weft_mutex_lock(&watcher.control);
    bool started = for_hangs && atomic_load(&watcher.running);
    if (!started) {
        stop_watcher();
        atomic_store(&watcher.is_for_hangs, for_hangs);
        started = start_watcher(session, config);
        if (!started) {
            set_watch_refusal(weft_last_error());
        }
        attach_watcher(session);
    }
    weft_mutex_unlock(&watcher.control);
    weft_thread_unmute(muted);
    return started;
}

static void end_watch(bool only_if_for_hangs) {
    if (weft_recorder_hold()) {
        weft_thread *muted = weft_thread_mute();
        weft_mutex_lock(&watcher.control);
        if (!only_if_for_hangs || atomic_load(&watcher.is_for_hangs)) {
            stop_watcher();
        }
        weft_mutex_unlock(&watcher.control);
        weft_thread_unmute(muted);
        weft_recorder_let_go();
    }
}

int weft_watch_start(const weft_watch_config *given) {
    const weft_watch_config config = given ? *given : (weft_watch_config){0};
    if (config.overdue_ms != 0 && !(config.overdue_ms >= 0.1 && config.overdue_ms <= 1e9)) {
        weft_fail("overdue_ms must be from 0.1 to 1000000000, or 0 to follow the running median");
        return -1;
    }
    weft_session *session = weft_session_hold();
    if (!session) {
        return -1;
    }
    const bool started = restart_watcher(session, config, false);
    weft_session_let_go();
    return started ? 0 : -1;
}

void weft_watch_stop(void) {
    end_watch(false);
}

void weft_watch_hangs(weft_session *session) {
    restart_watcher(session, (weft_watch_config){.overdue_ms = HANG_OVERDUE_MS}, true);
}

void weft_watch_hangs_no_more(void) {
    end_watch(true);
}

int weft_watch_status_get(weft_watch_status *out) {
    const weft_session *session = weft_session_hold();
    if (!session) {
        return -1;
    }
    weft_watch_status status = {.running = atomic_load(&watcher.running) &&
                                           !atomic_load(&watcher.is_for_hangs),
                                .overdue_ns = current_overdue_ns(session),
                                .frames = atomic_load(&watcher.frames),
                                .sightings = atomic_load(&watcher.lookout.sightings),
                                .lost = atomic_load(&watcher.lookout.lost)};
    weft_mutex_lock(&watcher.refusal_lock);
    weft_text_copy(status.refusal, sizeof status.refusal, watcher.refusal);
    weft_mutex_unlock(&watcher.refusal_lock);
    weft_session_let_go();
    if (out) {
        *out = status;
    }
    return 0;
}
