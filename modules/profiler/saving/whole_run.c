// whole_run.h: a stream, and what turns it into the file that was asked for.
#include "saving/whole_run.h"

#include "base/error.h"
#include "base/file_system.h"
#include "base/text.h"
#include "capture/capture.h"
#include "capture/saver.h"
#include "formats/export_job.h"
#include "saving/live_details.h"
#include "saving/page_saver.h"

#define WEFT_UNFINISHED_TAG ".unfinished"

enum { WHOLE_RUN_POLL_US = 200 };

static struct {
    weft_session *session; // NULL unless a run is being saved
    weft_attachment attachment;
    bool is_page;
    bool is_direct; // the stream goes straight to a device or pipe
    char target[WEFT_PATH_SIZE];
    weft_capture_place stream;
    weft_file_hold hold; // keeps other programs off the stream's file after the stream has ended
} whole_run;

static bool turn_whole_run_into_page(void) {
    weft_capture *capture = weft_capture_open(whole_run.stream.path, (weft_capture_options){0});
    if (!capture) {
        return false;
    }
    const bool written = weft_page_save(&(weft_page_order){
        .path = whole_run.target, .recording = &capture->recording, .details = &capture->details});
    weft_capture_close(capture);
    return written ? weft_file_remove(whole_run.stream.path) : false;
}

static bool complete_whole_run(void) {
    if (!weft_capture_task_finish(WEFT_TASK_WHOLE_RUN)) {
        return false;
    }
    if (whole_run.is_direct) {
        return true;
    }
    const bool placed = whole_run.is_page
                            ? turn_whole_run_into_page()
                            : weft_file_replace_capture(whole_run.stream.path, whole_run.target);
    return placed || weft_fail("%s; the run is in %s", weft_last_error(), whole_run.stream.path);
}

static bool end_whole_run(void) {
    const bool completed = complete_whole_run();
    weft_file_hold_release(&whole_run.hold);
    whole_run.session = NULL;
    return completed;
}

static void close_whole_run(weft_attachment *attachment) {
    (void)attachment;
    end_whole_run();
}

static bool aim_whole_run(const char *path, char stream_path[WEFT_PATH_SIZE]) {
    weft_new_file file;
    whole_run.is_page = weft_path_is_html(path);
    if (!whole_run.is_page && !weft_capture_check_name(path)) {
        return false;
    }
    if (!weft_new_file_check(&file, path,
                             whole_run.is_page ? WEFT_FILE_OTHER : WEFT_FILE_CAPTURE)) {
        return false;
    }
    whole_run.is_direct = file.is_device && !whole_run.is_page;
    weft_text_copy(whole_run.target, sizeof whole_run.target, file.path);
    if (whole_run.is_direct) {
        weft_text_copy(stream_path, WEFT_PATH_SIZE, file.path);
    } else {
        weft_path_tag(stream_path, file.path, WEFT_UNFINISHED_TAG);
    }
    return true;
}

bool weft_whole_run_check(const char *path) {
    char stream_path[WEFT_PATH_SIZE];
    return aim_whole_run(path, stream_path);
}

static bool begin_whole_run(weft_session *session, const char *path) {
    char stream_path[WEFT_PATH_SIZE];
    if (whole_run.session) {
        return weft_fail("cannot write %s: the run is already being saved", path);
    }
    if (!aim_whole_run(path, stream_path)) {
        return false;
    }
    const weft_capture_order order = {.path = stream_path, .kind = WEFT_FILE_STREAM};
    if (!weft_capture_task_start(WEFT_TASK_WHOLE_RUN, order, &whole_run.stream)) {
        return false;
    }
    whole_run.hold = weft_file_hold_take(whole_run.stream.path);
    whole_run.session = session;
    whole_run.attachment.close = close_whole_run;
    whole_run.attachment.duty = WEFT_ENDS_FILES;
    weft_session_attach(session, &whole_run.attachment);
    return true;
}

bool weft_whole_run_start(const char *path, weft_capture_place *place) {
    // The details attach first, so that they close after this does.
    weft_session *session = weft_live_details_hold();
    if (!session) {
        return false;
    }
    const bool started = begin_whole_run(session, path);
    weft_session_let_go();
    if (started) {
        *place = whole_run.stream;
    }
    return started;
}

bool weft_whole_run_keep_up(void) {
    if (weft_capture_task_is_far_behind(WEFT_TASK_WHOLE_RUN)) {
        WEFT_BEGIN(zone, "weft", "wait for the capture's writer");
        do {
            weft_os_sleep_us(WHOLE_RUN_POLL_US);
        } while (weft_capture_task_is_far_behind(WEFT_TASK_WHOLE_RUN));
        WEFT_END(zone);
    }
    return !whole_run.session || weft_capture_task_is_running(WEFT_TASK_WHOLE_RUN);
}

bool weft_whole_run_finish(void) {
    if (!whole_run.session || weft_session_is_forked()) {
        return true;
    }
    weft_session_detach(whole_run.session, &whole_run.attachment);
    return end_whole_run();
}

bool weft_whole_run_is_latest(const char *path) {
    weft_new_file file = {.kind = WEFT_FILE_CAPTURE};
    char unfinished[WEFT_PATH_SIZE];
    if (!weft_new_file_locate(&file, path)) {
        return true;
    }
    weft_path_tag(unfinished, file.path, WEFT_UNFINISHED_TAG);
    return !weft_file_is_newer(unfinished, path) ||
           weft_fail("%s is from an earlier run; a later one has not finished, and is in %s", path,
                     unfinished);
}
