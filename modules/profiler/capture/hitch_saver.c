// Saves the copies of hitches as captures, on a thread of its own and under a cap on disk use.
#include "base/error.h"
#include "capture/html.h"
#include "capture/live_details.h"
#include "capture/saver.h"
#include "session/session.h"

#include <inttypes.h>
#include <stdlib.h>

enum { HITCH_SAVER_POLL_US = 20000, HITCH_FILE_NAME_SIZE = 96 };

static const uint64_t usual_hitch_disk_budget = 256 << 20;

static struct {
    weft_mutex lock; // for starting and finishing
    bool started, attached;
    atomic_bool running, stopping;
    weft_attachment attachment;
    weft_session *session;
    weft_os_thread thread;
    uint64_t disk_budget;
    char folder[WEFT_PATH_SIZE - HITCH_FILE_NAME_SIZE];
    char error[400]; // empty unless it failed
    weft_details details;
} hitch_saver = {.lock = WEFT_MUTEX_INIT};

// Of the files that are named as this one names them, whichever run they are from.
typedef struct hitch_folder {
    uint64_t bytes, oldest_number, newest_number;
    char oldest[HITCH_FILE_NAME_SIZE];
} hitch_folder;

static void path_of_hitch_file(const char *name, char out[WEFT_PATH_SIZE]) {
    snprintf(out, WEFT_PATH_SIZE, "%s/%.*s", hitch_saver.folder, HITCH_FILE_NAME_SIZE - 1, name);
}

// "hitch-000017-frame2000-86ms.weft" gives 17. Any other form, such as a file that somebody has
// renamed in order to keep it, gives 0.
static uint64_t number_of_hitch_file(const char *name) {
    static const char *const parts[] = {"hitch-", "-frame", "-"};
    const char *rest = name;
    for (size_t i = 0; i < WEFT_COUNT_OF(parts); i++) {
        const size_t length = strlen(parts[i]);
        const size_t digits =
            strncmp(rest, parts[i], length) ? 0 : strspn(rest + length, "0123456789");
        if (!digits || digits > 18) {
            return 0;
        }
        rest += length + digits;
    }
    return strcmp(rest, "ms.weft") == 0 || strcmp(rest, "ms.html") == 0
               ? strtoull(name + strlen(parts[0]), NULL, 10)
               : 0;
}

static void count_hitch_file(void *context, const char *name) {
    hitch_folder *folder = context;
    const uint64_t number = number_of_hitch_file(name);
    char path[WEFT_PATH_SIZE];
    path_of_hitch_file(name, path);
    uint64_t size;
    FILE *file = number ? weft_file_open(path, &size) : NULL;
    if (!file) {
        return;
    }
    fclose(file);
    folder->bytes += size;
    folder->newest_number = WEFT_MAX(folder->newest_number, number);
    if (!folder->oldest_number || number < folder->oldest_number) {
        folder->oldest_number = number;
        weft_text_copy(folder->oldest, sizeof folder->oldest, name);
    }
}

static hitch_folder survey_hitch_folder(void) {
    hitch_folder folder = {0};
    weft_folder_list(hitch_saver.folder, count_hitch_file, &folder);
    return folder;
}

// A file that could never fit must not cost the others their place.
static bool fit_hitch_folder(const char *newest) {
    uint64_t size;
    FILE *file = weft_file_open(newest, &size);
    if (file) {
        fclose(file);
    }
    if (file && size > hitch_saver.disk_budget) {
        return weft_file_remove(newest) &&
               weft_fail("a hitch takes %s, more than the disk budget of %s for %s",
                         weft_format_bytes((double)size).text,
                         weft_format_bytes((double)hitch_saver.disk_budget).text,
                         hitch_saver.folder);
    }
    for (hitch_folder folder; (folder = survey_hitch_folder()).bytes > hitch_saver.disk_budget;) {
        char path[WEFT_PATH_SIZE];
        path_of_hitch_file(folder.oldest, path);
        if (!weft_file_remove(path)) {
            return false;
        }
    }
    return true;
}

// `path` is the capture's, and becomes the page's.
static bool save_hitch_page(weft_excerpt *excerpt, char *path) {
    memcpy(strrchr(path, '.'), ".html", sizeof ".html");
    weft_html_saver *saver = weft_html_saver_create(&(weft_html_request){
        .path = path, .history = &excerpt->history, .details = &hitch_saver.details});
    const bool saved = saver && weft_html_saver_finish(saver, NULL);
    weft_html_saver_destroy(saver);
    return saved && fit_hitch_folder(path);
}

static bool save_one_hitch(weft_excerpt *excerpt, const weft_hitch *hitch) {
    char name[HITCH_FILE_NAME_SIZE], path[WEFT_PATH_SIZE], frame[24];
    snprintf(frame, sizeof frame, "%" PRIu64, hitch->frame);
    snprintf(name, sizeof name, "hitch-%06" PRIu64 "-frame%s-%" PRId64 "ms.weft",
             survey_hitch_folder().newest_number + 1, frame,
             (hitch->duration_ns + 500000) / 1000000);
    path_of_hitch_file(name, path);
    weft_live_details_copy(&hitch_saver.details);
    // With no room for these, the capture is still whole.
    weft_details_set(&hitch_saver.details, "hitch_frame", frame);
    weft_details_set(&hitch_saver.details, "hitch", hitch->text);
    weft_saver *saver = weft_saver_create(&excerpt->history, path, 0, UINT64_MAX);
    const bool saved = saver && weft_capture_write_details(&saver->writer, &hitch_saver.details) &&
                       weft_saver_pin(saver) && weft_saver_finish(saver);
    if (saver) {
        weft_saver_destroy(saver);
    }
    return saved && fit_hitch_folder(path) &&
           (!weft_keeper_config(&hitch_saver.session->keeper).html ||
            save_hitch_page(excerpt, path));
}

static void run_hitch_saver(void *argument) {
    weft_keeper *keeper = argument;
    for (bool going = true; going;) {
        const bool last_round = atomic_load(&hitch_saver.stopping);
        weft_hitch hitch;
        weft_excerpt *excerpt = weft_keeper_next_to_save(keeper, &hitch);
        going = excerpt ? save_one_hitch(excerpt, &hitch) : !last_round;
        if (excerpt && !going) {
            weft_text_copy(hitch_saver.error, sizeof hitch_saver.error, weft_last_error());
        } else if (!excerpt && going) {
            weft_os_sleep_us(HITCH_SAVER_POLL_US);
        }
        weft_excerpt_release(excerpt);
    }
    atomic_store(&hitch_saver.running, false);
}

// The caller holds the lock.
static bool join_hitch_saver(void) {
    if (!hitch_saver.started) {
        return true;
    }
    weft_keeper_flush(&hitch_saver.session->keeper);
    atomic_store(&hitch_saver.stopping, true);
    weft_os_thread_join(&hitch_saver.thread);
    hitch_saver.started = false;
    return !hitch_saver.error[0] || weft_fail("%s", hitch_saver.error);
}

static void close_hitch_saver(weft_attachment *attachment) {
    (void)attachment;
    weft_mutex_lock(&hitch_saver.lock);
    join_hitch_saver();
    hitch_saver.attached = false;
    weft_mutex_unlock(&hitch_saver.lock);
}

// The caller holds the session and the lock.
static bool launch_hitch_saver(weft_session *session, const char *folder, uint64_t disk_budget) {
    if (atomic_load(&hitch_saver.running)) {
        return weft_fail("hitches are already being saved to %s", hitch_saver.folder);
    }
    if (!folder || !*folder || strlen(folder) >= sizeof hitch_saver.folder) {
        return weft_fail("hitches need a folder, with a path of up to %zu bytes",
                         sizeof hitch_saver.folder - 1);
    }
    char inside[WEFT_PATH_SIZE]; // so that a file in the folder's place is an error now
    snprintf(inside, sizeof inside, "%s/.", folder);
    if (!weft_folder_create(inside)) {
        return false;
    }
    join_hitch_saver();
    if (!hitch_saver.attached) {
        hitch_saver.attached = true;
        hitch_saver.attachment.close = close_hitch_saver;
        hitch_saver.attachment.duty = WEFT_ENDS_FILES;
        weft_session_attach(session, &hitch_saver.attachment);
    }
    weft_text_copy(hitch_saver.folder, sizeof hitch_saver.folder, folder);
    hitch_saver.disk_budget = disk_budget ? disk_budget : usual_hitch_disk_budget;
    hitch_saver.session = session;
    hitch_saver.error[0] = 0;
    atomic_store(&hitch_saver.stopping, false);
    atomic_store(&hitch_saver.running, true);
    hitch_saver.started =
        weft_os_thread_start(&hitch_saver.thread, run_hitch_saver, &session->keeper, 0);
    if (!hitch_saver.started) {
        atomic_store(&hitch_saver.running, false);
    }
    return hitch_saver.started;
}

int weft_hitch_save_start(const char *folder, uint64_t disk_budget) {
    // The details attach first, so that they close after this does.
    weft_session *session = weft_live_details_hold();
    if (!session) {
        return -1;
    }
    weft_mutex_lock(&hitch_saver.lock);
    const bool started = launch_hitch_saver(session, folder, disk_budget);
    weft_mutex_unlock(&hitch_saver.lock);
    weft_session_let_go();
    return started ? 0 : -1;
}

bool weft_hitch_save_is_running(void) {
    return atomic_load(&hitch_saver.running) && !weft_session_is_forked();
}

int weft_hitch_save_stop(void) {
    if (weft_session_is_forked()) {
        return -1;
    }
    if (weft_hitch_save_is_running()) {
        weft_collect();
    }
    weft_mutex_lock(&hitch_saver.lock);
    const bool succeeded = join_hitch_saver();
    weft_mutex_unlock(&hitch_saver.lock);
    return succeeded ? 0 : -1;
}
