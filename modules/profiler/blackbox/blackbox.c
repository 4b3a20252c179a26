// <weft/blackbox.h>: starting and stopping, and the thread that keeps the file up to date.
#include <weft/blackbox.h>

#include "base/error.h"
#include "base/text.h"
#include "blackbox/box.h"
#include "blackbox/last_words.h"
#include "record/thread.h"
#include "saving/live_capture.h"
#include "saving/live_details.h"
#include "system/code.h"
#include "system/watcher.h"

#include <inttypes.h>

// The file is brought up to date, to within BOX_FRESH_NS, once it is BOX_LAG_NS behind. That leaves
// the thread 50 ms to get a core before a kill would lose more than 200. Most of a period's cost is
// waking to cold caches, so they are as long as they can be.
enum { BOX_LAG_NS = 150000000, BOX_FRESH_NS = 40000000 };
enum { PERIODS_BETWEEN_RETRIES = 20, PERIODS_OF_SURVIVAL = 3 };

#define DEFAULT_BOX_BUDGET (UINT64_C(1) << 30)
#define SMALLEST_BOX_BUDGET (UINT64_C(1) << 20)

weft_box weft_the_box = {.lock = WEFT_MUTEX_INIT};

static struct {
    weft_mutex control; // for starting and stopping
    weft_attachment attachment;
    weft_os_thread thread;
    weft_bell bell;
    atomic_bool stopping;
    weft_box_folder folder;
    uint64_t room;     // that the folder has been cleared for this run
    int64_t period_ns; // from the start of this turn to that of the next
    unsigned periods_stalled;
    struct {
        unsigned crashes, periods_outside, periods_recording;
        uint64_t reading;
    } survival;

    weft_mutex status_lock;
    weft_blackbox_status status;
} flight = {.control = WEFT_MUTEX_INIT, .status_lock = WEFT_MUTEX_INIT};

static void set_box_error(const char *text) {
    weft_mutex_lock(&flight.status_lock);
    weft_text_copy(flight.status.error, sizeof flight.status.error, text);
    weft_mutex_unlock(&flight.status_lock);
}

// ---- The thread ------------------------------------------------------------------------------

static void collect_for_box(weft_session *session, bool restates_fibers) {
    if (weft_recorder_hold()) {
        if (restates_fibers) {
            weft_collector_run(&session->collector, WEFT_COLLECT_MARKED_FRAMES);
            weft_collector_restate_fibers(&session->collector);
        }
        // Sealing up to now, in each period, would leave out much of a late tracer's records.
        const bool waits = !restates_fibers && atomic_load(&session->collector.waits_from);
        weft_collector_run(&session->collector,
                           waits ? WEFT_COLLECT_WHAT_IS_DUE : WEFT_COLLECT_EVERYTHING);
        weft_recorder_let_go();
    }
}

// While frames flow, their own thread collects just before each period ends. So this thread need
// not take the collector's lock, and a frame never waits for it.
static void collect_if_stale(weft_session *session) {
    const weft_collector *collector = &session->collector;
    if (!weft_recorder_hold()) {
        return;
    }
    const int64_t now = weft_session_now(session);
    if (now - atomic_load(&collector->sealed_until) > BOX_FRESH_NS) {
        collect_for_box(session, false);
    }
    const int64_t behind_ns = now - atomic_load(&collector->sealed_until);
    flight.period_ns = BOX_LAG_NS - WEFT_MAX(0, WEFT_MIN(behind_ns, BOX_FRESH_NS));
    atomic_store(&session->batch.needed_at, now + flight.period_ns - BOX_FRESH_NS * 7 / 8);
    weft_recorder_let_go();
}

static void make_room_for_box(void) {
    const weft_scribe *scribe = &weft_the_box.scribe;
    const uint64_t needed = WEFT_MAX(2 * scribe->reel.size, SMALLEST_BOX_BUDGET / 4);
    if (WEFT_MIN(needed, scribe->disk_budget) > flight.room) {
        flight.room = WEFT_MIN(needed + needed / 2, scribe->disk_budget);
        weft_box_folder_prune(&flight.folder, scribe->reel.path, scribe->disk_budget - flight.room);
    }
}

// The caller holds the lock.
static void note_box_outcome(bool written) {
    weft_box *box = &weft_the_box;
    if (written == !box->is_stalled) {
        return;
    }
    box->is_stalled = !written;
    flight.periods_stalled = 0;
    set_box_error(written ? "" : weft_last_error());
    if (!written) {
        weft_box_file_cut(&box->scribe.reel.file, box->scribe.reel.size);
        weft_last_words_write_note(&(weft_death_note){.flags = WEFT_NOTE_STALLED});
        weft_output_failures_add();
    }
}

// Fibers that have long been parked are in no recent block, unless they are put there.
static void begin_box_again(void) {
    weft_box *box = &weft_the_box;
    collect_for_box(box->scribe.session, true);
    weft_folder_create(flight.folder.path);
    weft_mutex_lock(&box->lock);
    if (atomic_load(&box->state) == WEFT_BOX_FLYING) {
        const bool begun = weft_scribe_begin(&box->scribe);
        note_box_outcome(begun);
        weft_reel_drop_spare(&box->scribe.reel);
    }
    weft_mutex_unlock(&box->lock);
}

static void keep_box_up(void) {
    weft_box *box = &weft_the_box;
    weft_scribe *scribe = &box->scribe;
    if (scribe->trim_is_due) {
        collect_for_box(scribe->session, true);
    }
    collect_if_stale(scribe->session);
    weft_mutex_lock(&box->lock);
    if (atomic_load(&box->state) == WEFT_BOX_FLYING) {
        const uint64_t size = scribe->reel.size;
        const bool written =
            weft_scribe_follow(scribe) && weft_scribe_trim(scribe, scribe->reel.size - size);
        note_box_outcome(written);
        if (!written) {
            weft_reel_drop_spare(&scribe->reel);
        }
    }
    weft_mutex_unlock(&box->lock);
    make_room_for_box();
}

// A handler of the program's may mend the fault, or jump away from it. Its thread is then out of
// the handler, or goes on recording.
static bool crash_has_passed(void) {
    const weft_thread *thread = atomic_load(&weft_the_box.crashed_thread);
    const uint64_t reading = thread ? weft_thread_latest_reading(thread) : 0;
    const unsigned crashes = atomic_load(&weft_the_box.crashes);
    if (flight.survival.crashes != crashes) {
        flight.survival.crashes = crashes;
        flight.survival.periods_outside = flight.survival.periods_recording = 0;
        flight.survival.reading = reading;
    }
    flight.survival.periods_outside += weft_crash_was_survived();
    flight.survival.periods_recording += reading != flight.survival.reading;
    flight.survival.reading = reading;
    return flight.survival.periods_outside >= PERIODS_OF_SURVIVAL ||
           flight.survival.periods_recording >= PERIODS_OF_SURVIVAL;
}

static void take_box_turn(void) {
    weft_box *box = &weft_the_box;
    weft_box_state state = atomic_load(&box->state);
    if (state == WEFT_BOX_CRASHED && crash_has_passed() &&
        atomic_compare_exchange_strong(&box->state, &state, WEFT_BOX_FLYING)) {
        weft_crash_forgive();
        begin_box_again();
    }
    if (state != WEFT_BOX_FLYING) {
        return;
    }
    weft_crash_keep_watching();
    if (!box->is_stalled) {
        keep_box_up();
    } else if (flight.periods_stalled++ % PERIODS_BETWEEN_RETRIES == 0) {
        begin_box_again();
    }
}

// It is muted, so it has no lane.
static void run_box(void *argument) {
    (void)argument;
    if (atomic_load(&flight.stopping)) {
        return;
    }
    weft_thread_mute();
    weft_code_name_thread("weft-blackbox");
    atomic_store(&weft_the_box.own_thread, weft_os_thread_id());
    weft_crash_prepare_thread();
    for (uint64_t began = weft_os_monotonic_ns();;) {
        weft_bell_wait(&flight.bell, flight.period_ns - (int64_t)(weft_os_monotonic_ns() - began));
        began = weft_os_monotonic_ns();
        flight.period_ns = BOX_LAG_NS - BOX_FRESH_NS;
        if (atomic_load(&flight.stopping)) {
            return;
        }
        take_box_turn();
    }
}

// ---- Starting and stopping -------------------------------------------------------------------

// A handler of the program's that calls exit comes here too, and its run has died all the same.
static bool turn_box_off(void) {
    for (;;) {
        weft_box_state state = atomic_load(&weft_the_box.state);
        const bool has_died = state == WEFT_BOX_CRASHED && !weft_crash_was_survived();
        if (state != WEFT_BOX_CRASHING &&
            atomic_compare_exchange_strong(&weft_the_box.state, &state, WEFT_BOX_OFF)) {
            return has_died;
        }
        weft_os_sleep_us(1000);
    }
}

static void discard_box(bool keeps_file) {
    weft_scribe *scribe = &weft_the_box.scribe;
    atomic_store(&scribe->session->recorder.prepare_for_crash, NULL);
    weft_crash_unwatch();
    if (!keeps_file) {
        weft_reel_disown(&scribe->reel);
        weft_scribe_release(scribe);
    }
    scribe->session = NULL;
    weft_mutex_lock(&flight.status_lock);
    memset(&flight.status, 0, sizeof flight.status);
    weft_mutex_unlock(&flight.status_lock);
}

// The caller holds `control`, or is weft_shutdown.
static void stop_box(void) {
    if (!weft_the_box.scribe.session) {
        return;
    }
    const bool has_crashed = atomic_load(&weft_the_box.state) == WEFT_BOX_CRASHED;
    const bool has_died = turn_box_off();
    if (has_crashed && !has_died) {
        weft_crash_forgive();
    }
    atomic_store(&flight.stopping, true);
    weft_bell_ring(&flight.bell);
    if (weft_os_thread_id() != atomic_load(&weft_the_box.own_thread)) {
        weft_os_thread_join(&flight.thread);
    }
    discard_box(has_died);
}

static void close_box(weft_attachment *attachment) {
    (void)attachment;
    stop_box();
}

static bool read_box_config(const char *folder, weft_blackbox_config *config) {
    if (!folder || !*folder) {
        return weft_fail("the black box needs a folder");
    }
    if (config->seconds != 0 && !(config->seconds >= 0.1 && config->seconds <= 1e6)) {
        return weft_fail("seconds must be from 0.1 to 1000000, or 0 for the default");
    }
    if (config->disk_budget && config->disk_budget < SMALLEST_BOX_BUDGET) {
        return weft_fail("disk_budget is %" PRIu64 " bytes, and must be at least %" PRIu64,
                         config->disk_budget, SMALLEST_BOX_BUDGET);
    }
    config->seconds = config->seconds ? config->seconds : 10;
    config->disk_budget = config->disk_budget ? config->disk_budget : DEFAULT_BOX_BUDGET;
    return true;
}

static bool prepare_box(weft_session *session, const char *folder, weft_blackbox_config config) {
    weft_scribe *scribe = &weft_the_box.scribe;
    memset(scribe, 0, sizeof *scribe);
    weft_memory_init(&scribe->memory, &session->memory.allocator, SIZE_MAX);
    weft_live_details_copy(&scribe->details);
    if (!weft_box_folder_open(&flight.folder, &scribe->memory, folder,
                              weft_details_get(&scribe->details, "program"))) {
        return false;
    }
    scribe->session = session;
    scribe->span_ns = (int64_t)(config.seconds * 1e9);
    scribe->disk_budget = config.disk_budget;
    scribe->reel.memory = &scribe->memory;
    weft_box_folder_name(&flight.folder, scribe->reel.path, scribe->reel.spare_path);
    weft_checksum_init(&weft_the_box.checksums);
    weft_scribe_set_note(scribe, &(weft_death_note){0}, &weft_the_box.checksums);
    weft_death_note_pack(&(weft_death_note){.flags = WEFT_NOTE_OUTLIVED}, &weft_the_box.checksums,
                         scribe->reel.last_note);
    weft_the_box.is_stalled = false;
    flight.room = 0;
    flight.period_ns = BOX_LAG_NS - BOX_FRESH_NS;
    make_room_for_box();
    return true;
}

static void publish_box_status(void) {
    char last_death[WEFT_PATH_SIZE];
    weft_box_folder_take_death(&flight.folder, last_death);
    weft_mutex_lock(&flight.status_lock);
    flight.status.running = true;
    memcpy(flight.status.path, weft_the_box.scribe.reel.path, sizeof flight.status.path);
    memcpy(flight.status.last_death, last_death, sizeof flight.status.last_death);
    weft_mutex_unlock(&flight.status_lock);
}

static void prepare_thread_for_crash(void) {
    weft_crash_prepare_thread();
    weft_crash_keep_watching();
}

static bool start_box(weft_session *session, const char *folder, weft_blackbox_config config) {
    if (!prepare_box(session, folder, config)) {
        return false;
    }
    collect_for_box(session, true);
    atomic_store(&flight.stopping, false);
    atomic_store(&weft_the_box.own_thread, 0);
    if (!weft_scribe_begin(&weft_the_box.scribe) || !weft_crash_watch() ||
        !weft_os_thread_start(&flight.thread, run_box, NULL, 0)) {
        discard_box(false);
        return false;
    }
    atomic_store(&weft_the_box.state, WEFT_BOX_FLYING);
    publish_box_status();
    weft_crash_prepare_thread();
    atomic_store(&session->recorder.prepare_for_crash, prepare_thread_for_crash);
    weft_threads_summon();
    weft_watch_hangs(session);
    flight.attachment.close = close_box;
    flight.attachment.duty = WEFT_ENDS_FILES;
    weft_session_detach(session, &flight.attachment);
    weft_session_attach(session, &flight.attachment);
    return true;
}

// These two are muted: starting a thread calls malloc, and a mark there would need the locks held.
int weft_blackbox_start(const char *folder, const weft_blackbox_config *given) {
    weft_blackbox_config config = given ? *given : (weft_blackbox_config){0};
    weft_session *session = read_box_config(folder, &config) ? weft_live_details_hold() : NULL;
    if (!session) {
        return -1;
    }
    const int64_t began = weft_session_now(session);
    weft_thread *muted = weft_thread_mute();
    weft_mutex_lock(&flight.control);
    stop_box();
    const bool started = start_box(session, folder, config);
    weft_mutex_unlock(&flight.control);
    weft_thread_unmute(muted);
    weft_session_note_own_time(session, began);
    weft_session_let_go();
    return started ? 0 : -1;
}

void weft_blackbox_stop(void) {
    if (weft_recorder_hold()) {
        weft_thread *muted = weft_thread_mute();
        weft_mutex_lock(&flight.control);
        stop_box();
        weft_watch_hangs_no_more();
        weft_mutex_unlock(&flight.control);
        weft_thread_unmute(muted);
        weft_recorder_let_go();
    }
}

int weft_blackbox_status_get(weft_blackbox_status *out) {
    if (!weft_recorder_hold()) {
        weft_fail("Weft is not running: call weft_init first");
        return -1;
    }
    weft_mutex_lock(&flight.status_lock);
    if (out) {
        *out = flight.status;
    }
    weft_mutex_unlock(&flight.status_lock);
    weft_recorder_let_go();
    return 0;
}
