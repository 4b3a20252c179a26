// weft_save and <weft/capture.h>: saving the running session now, in the background or as a stream.
#include <weft/capture.h>

#include "base/error.h"
#include "base/text.h"
#include "capture/machine.h"
#include "capture/saver.h"
#include "formats/export_job.h"
#include "saving/live_capture.h"
#include "saving/live_details.h"
#include "saving/page_saver.h"
#include "session/session.h"

#include <inttypes.h>

enum { STREAM_POLL_US = 10000, STREAM_POLLS_A_FLUSH = 50 };

// A save or a stream on a thread of its own.
typedef struct capture_task {
    weft_mutex lock; // for starting and joining
    bool started;    // and not yet joined
    atomic_bool running, stopping, is_hosts;
    weft_session *session;
    weft_saver *saver;
    weft_page_saver *page;     // one of the two is NULL
    _Atomic uint64_t progress; // see weft_saver
    weft_os_thread thread;
    char path[WEFT_PATH_SIZE];
    char error[400]; // empty unless it failed
} capture_task;

static struct {
    weft_mutex lock; // for the details, `attached` and `saved_path`
    bool attached;
    weft_attachment attachment;
    weft_details details;
    uint64_t details_version;
    capture_task save, stream, whole_run;
    weft_capture_place stream_place; // of the latest weft_capture_stream_start
    atomic_uint saves_made;
    char saved_path[WEFT_PATH_SIZE];
} live_capture = {.lock = WEFT_MUTEX_INIT,
                  .save.lock = WEFT_MUTEX_INIT,
                  .stream.lock = WEFT_MUTEX_INIT,
                  .whole_run.lock = WEFT_MUTEX_INIT};

static atomic_uint output_failures;

void weft_output_failures_add(void) {
    atomic_fetch_add(&output_failures, 1);
}

unsigned weft_output_failures(void) {
    return atomic_load(&output_failures);
}

static capture_task *find_capture_task(weft_capture_task which) {
    capture_task *const tasks[] = {&live_capture.save, &live_capture.stream,
                                   &live_capture.whole_run};
    return tasks[which];
}

// The caller holds the task's lock.
static bool join_capture_task(capture_task *task) {
    if (!task->started) {
        return true;
    }
    atomic_store(&task->stopping, true);
    weft_os_thread_join(&task->thread);
    task->started = false;
    return !task->error[0] || weft_fail("%s", task->error);
}

static bool finish_capture_task(capture_task *task) {
    if (weft_session_is_forked()) {
        return false;
    }
    weft_mutex_lock(&task->lock);
    const bool succeeded = join_capture_task(task);
    weft_mutex_unlock(&task->lock);
    return succeeded;
}

static void close_live_capture(weft_attachment *attachment) {
    (void)attachment;
    finish_capture_task(&live_capture.save);
    finish_capture_task(&live_capture.stream);
    finish_capture_task(&live_capture.whole_run);
    live_capture.attached = false;
    live_capture.details.count = 0;
}

// As weft_session_hold, and sees to it that weft_shutdown finishes what is started here.
static weft_session *hold_for_capture(void) {
    weft_session *session = weft_session_hold();
    weft_mutex_lock(&live_capture.lock);
    if (session && !live_capture.attached) {
        live_capture.attached = true;
        live_capture.attachment.close = close_live_capture;
        live_capture.attachment.duty = WEFT_ENDS_FILES;
        weft_session_attach(session, &live_capture.attachment);
        weft_details_describe_machine(&live_capture.details);
        live_capture.details_version++;
    }
    weft_mutex_unlock(&live_capture.lock);
    return session;
}

weft_session *weft_live_details_hold(void) {
    return hold_for_capture();
}

void weft_live_details_copy(weft_details *out) {
    weft_mutex_lock(&live_capture.lock);
    *out = live_capture.details;
    weft_mutex_unlock(&live_capture.lock);
}

bool weft_live_details_copy_if_changed(weft_details *out, uint64_t *version) {
    weft_mutex_lock(&live_capture.lock);
    const bool changed = *version != live_capture.details_version;
    if (changed) {
        *out = live_capture.details;
    }
    *version = live_capture.details_version;
    weft_mutex_unlock(&live_capture.lock);
    return changed;
}

// They are copied first, so that a stalled disk does not hold up whoever sets one.
static bool write_changed_details(weft_saver *saver, uint64_t *version) {
    weft_details changed;
    return !weft_live_details_copy_if_changed(&changed, version) ||
           weft_capture_write_details(&saver->writer, &changed);
}

static bool check_frames_pinned(const weft_saver *saver, weft_session *session) {
    if (weft_saver_has_frames(saver)) {
        return true;
    }
    const uint64_t frame = atomic_load(&session->collector.frames_marked);
    return (!saver->first_frame && saver->end_frame == UINT64_MAX) ||
           weft_fail("cannot save from frame %" PRIu64 ": those frames %s; this is frame %" PRIu64,
                     saver->first_frame,
                     saver->first_frame > frame ? "have not begun" : "have left the history",
                     frame);
}

static uint64_t end_of_frames(uint64_t first_frame, uint64_t frame_count) {
    return frame_count && frame_count < UINT64_MAX - first_frame ? first_frame + frame_count
                                                                 : UINT64_MAX;
}

// A page's figures need all its frames at once, so the oldest are left free to make way for new
// ones.
static weft_page_saver *begin_page(weft_session *session, const char *path, uint64_t first_frame,
                                   uint64_t frame_count) {
    weft_collector_run_for_save(&session->collector);
    weft_mutex_lock(&live_capture.lock);
    weft_page_saver *page = weft_page_saver_create(&(weft_page_order){
        .path = path,
        .recording = &session->recording,
        .details = &live_capture.details,
        .blocks = &session->history,
        .range = {first_frame, end_of_frames(first_frame, frame_count), 0,
                  session->memory.budget / 4 * 3},
    });
    weft_mutex_unlock(&live_capture.lock);
    return page;
}

// Opens the file, and pins what has been recorded up to now.
static weft_saver *begin_capture(weft_session *session, weft_capture_order order) {
    weft_saver *saver = weft_saver_create_as(&session->history, order.path ? order.path : "",
                                             order.kind, order.first_frame,
                                             end_of_frames(order.first_frame, order.frame_count));
    if (!saver) {
        return NULL;
    }
    saver->writer.keeper = &session->keeper;
    weft_collector_run_for_save(&session->collector);
    uint64_t version = 0;
    weft_saver_hold(saver);
    if (!check_frames_pinned(saver, session) || !write_changed_details(saver, &version)) {
        weft_saver_destroy(saver);
        return NULL;
    }
    return saver;
}

int weft_save(const char *path) {
    weft_session *session = hold_for_capture();
    if (!session) {
        return -1;
    }
    const bool html = path && weft_path_is_html(path);
    weft_page_saver *page = html ? begin_page(session, path, 0, 0) : NULL;
    weft_saver *saver =
        html
            ? NULL
            : begin_capture(session, (weft_capture_order){.path = path, .kind = WEFT_FILE_CAPTURE});
    const bool saved = page ? weft_page_saver_finish(page) : saver && weft_saver_finish(saver);
    weft_page_saver_destroy(page);
    if (saver) {
        weft_saver_destroy(saver);
    }
    weft_session_let_go();
    return saved ? 0 : -1;
}

static void end_capture_task(capture_task *task, bool succeeded) {
    weft_text_copy(task->error, sizeof task->error, succeeded ? "" : weft_last_error());
    weft_page_saver_destroy(task->page);
    if (task->saver) {
        weft_saver_destroy(task->saver);
    }
    atomic_fetch_sub(&task->session->batch.followers, task != &live_capture.save);
    atomic_store(&task->running, false);
}

static void end_capture_thread(capture_task *task, bool succeeded) {
    if (!succeeded) {
        weft_output_failures_add();
    }
    end_capture_task(task, succeeded);
}

static void run_background_save(void *argument) {
    capture_task *task = argument;
    const bool saved =
        task->page ? weft_page_saver_finish(task->page) : weft_saver_finish(task->saver);
    if (saved) {
        weft_mutex_lock(&live_capture.lock);
        memcpy(live_capture.saved_path, task->path, sizeof task->path);
        atomic_fetch_add(&live_capture.saves_made, 1);
        weft_mutex_unlock(&live_capture.lock);
    }
    end_capture_thread(task, saved);
}

unsigned weft_capture_saves_made(char *path) {
    if (path) {
        weft_mutex_lock(&live_capture.lock);
        weft_text_copy(path, WEFT_PATH_SIZE, live_capture.saved_path);
        weft_mutex_unlock(&live_capture.lock);
    }
    return atomic_load(&live_capture.saves_made);
}

// A program that hangs, or loads with no frame marks, should still reach the disk.
static void collect_for_stream(const capture_task *task) {
    if (task->session->mode == WEFT_COLLECT_AT_FRAME && weft_recorder_hold()) {
        weft_collector_run(&task->session->collector, WEFT_COLLECT_WHAT_IS_DUE);
        weft_recorder_let_go();
    }
}

static void run_stream(void *argument) {
    capture_task *task = argument;
    weft_saver *saver = task->saver;
    uint64_t version = 0, serial_at_flush = 0;
    bool going = weft_saver_write_pinned(saver);
    for (unsigned polls = 1; going && !atomic_load(&task->stopping); polls++) {
        weft_os_sleep_us(STREAM_POLL_US);
        const bool flushes = polls % STREAM_POLLS_A_FLUSH == 0;
        if (flushes && saver->next_serial == serial_at_flush) {
            collect_for_stream(task);
        }
        going = weft_saver_pin(saver) && weft_saver_write_pinned(saver);
        if (going && flushes) {
            serial_at_flush = saver->next_serial;
            going = write_changed_details(saver, &version) &&
                    weft_capture_writer_publish(&saver->writer);
        }
    }
    weft_keeper_judge_all(&task->session->keeper);
    going = going && write_changed_details(saver, &version);
    going = going && weft_saver_pin(saver);
    going = going && weft_saver_finish(saver);
    end_capture_thread(task, going);
}

// A stream takes its name here, and so may fail.
static bool place_capture_task(capture_task *task, const char *given, weft_capture_place *place) {
    weft_saver *saver = task->saver;
    if (task != &live_capture.save && !weft_capture_writer_publish(&saver->writer)) {
        return false;
    }
    weft_text_copy(task->path, sizeof task->path, saver ? saver->writer.file.path : given);
    if (place) {
        weft_text_copy(place->path, sizeof place->path, task->path);
        weft_text_copy(place->notice, sizeof place->notice, saver ? saver->writer.file.notice : "");
    }
    return true;
}

// The caller holds the session, and the task's lock.
static bool launch_capture_task(capture_task *task, weft_session *session, weft_capture_order order,
                                weft_capture_place *place) {
    const bool streams = task != &live_capture.save;
    const bool html = order.path && weft_path_is_html(order.path);
    if (atomic_load(&task->running)) {
        return weft_fail("cannot write %s: another %s is still running",
                         order.path ? order.path : "", streams ? "stream" : "save");
    }
    if (streams && html) {
        return weft_fail(
            "cannot stream to %s: a stream is a .weft file, which `weft export` turns into HTML",
            order.path);
    }
    weft_page_saver *page =
        html ? begin_page(session, order.path, order.first_frame, order.frame_count) : NULL;
    weft_saver *saver = html ? NULL : begin_capture(session, order);
    if (!page && !saver) {
        return false;
    }
    join_capture_task(task);
    task->session = session;
    task->saver = saver;
    task->page = page;
    if (saver) {
        saver->progress = &task->progress;
    }
    atomic_store(&task->progress, 0);
    atomic_store(&task->is_hosts, order.is_hosts);
    atomic_store(&task->stopping, false);
    atomic_store(&task->running, true);
    atomic_fetch_add(&session->batch.followers, streams);
    task->started =
        place_capture_task(task, order.path, place) &&
        weft_os_thread_start(&task->thread, streams ? run_stream : run_background_save, task, 0);
    if (!task->started) {
        end_capture_task(task, false);
    }
    return task->started;
}

bool weft_capture_task_start(weft_capture_task which, weft_capture_order order,
                             weft_capture_place *place) {
    weft_session *session = hold_for_capture();
    if (!session) {
        return false;
    }
    capture_task *task = find_capture_task(which);
    weft_mutex_lock(&task->lock);
    const bool started = launch_capture_task(task, session, order, place);
    weft_mutex_unlock(&task->lock);
    weft_session_let_go();
    return started;
}

bool weft_capture_task_is_running(weft_capture_task which) {
    return atomic_load(&find_capture_task(which)->running) && !weft_session_is_forked();
}

bool weft_capture_task_is_hosts(weft_capture_task which) {
    return atomic_load(&find_capture_task(which)->is_hosts);
}

bool weft_capture_task_finish(weft_capture_task which) {
    if (which != WEFT_TASK_SAVE && weft_capture_task_is_running(which)) {
        weft_collect();
    }
    return finish_capture_task(find_capture_task(which));
}

bool weft_capture_task_is_far_behind(weft_capture_task which) {
    weft_session *session = weft_capture_task_is_running(which) ? weft_session_hold() : NULL;
    if (!session) {
        return false;
    }
    const bool behind = weft_history_half_fills_from(
        &session->history, atomic_load(&find_capture_task(which)->progress));
    weft_session_let_go();
    return behind;
}

int weft_capture_save_start(const char *path, uint64_t first_frame, uint64_t frame_count) {
    const weft_capture_order order = {path, WEFT_FILE_CAPTURE, first_frame, frame_count, true};
    return weft_capture_task_start(WEFT_TASK_SAVE, order, NULL) ? 0 : -1;
}

bool weft_capture_save_is_running(void) {
    return weft_capture_task_is_running(WEFT_TASK_SAVE);
}

int weft_capture_save_wait(void) {
    return weft_capture_task_finish(WEFT_TASK_SAVE) ? 0 : -1;
}

int weft_capture_stream_start(const char *path) {
    const weft_capture_order order = {.path = path, .kind = WEFT_FILE_STREAM, .is_hosts = true};
    return weft_capture_task_start(WEFT_TASK_STREAM, order, &live_capture.stream_place) ? 0 : -1;
}

const char *weft_capture_stream_notice(void) {
    return live_capture.stream_place.notice[0] ? live_capture.stream_place.notice : NULL;
}

bool weft_capture_stream_is_running(void) {
    return weft_capture_task_is_running(WEFT_TASK_STREAM);
}

int weft_capture_stream_stop(void) {
    return weft_capture_task_finish(WEFT_TASK_STREAM) ? 0 : -1;
}

int weft_capture_set_detail(const char *key, const char *value) {
    if (!hold_for_capture()) {
        return -1;
    }
    weft_mutex_lock(&live_capture.lock);
    const bool set = weft_details_set(&live_capture.details, key ? key : "", value ? value : "");
    live_capture.details_version++;
    weft_mutex_unlock(&live_capture.lock);
    weft_session_let_go();
    return set ? 0 : -1;
}
