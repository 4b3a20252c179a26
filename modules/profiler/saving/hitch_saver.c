// Saves the copies of hitches as captures, on a thread of its own and under a cap on disk use.
#include "saving/hitch_saver.h"

#include "base/error.h"
#include "capture/saver.h"
#include "saving/hitch_folder.h"
#include "saving/live_capture.h"
#include "saving/live_details.h"
#include "saving/page_saver.h"
#include "session/session.h"

#include <inttypes.h>

enum { HITCH_SAVER_POLL_US = 20000, POLLS_BEFORE_COLLECTING = 10 };

static const uint64_t usual_hitch_disk_budget = 256 << 20;

static struct {
    weft_mutex lock; // for starting and finishing
    bool started, attached;
    atomic_bool running, stopping, is_unasked;
    weft_attachment attachment;
    weft_session *session;
    weft_os_thread thread;
    uint64_t disk_budget;
    char folder[WEFT_PATH_SIZE - WEFT_HITCH_NAME_SIZE];
    char error[400]; // empty unless it failed
    weft_details details;
    weft_mutex skip_lock;
    unsigned skips; // since they were last taken
    char skip[400]; // the latest
} hitch_saver = {.lock = WEFT_MUTEX_INIT, .skip_lock = WEFT_MUTEX_INIT};

static void note_skipped_hitch(const char *name, uint64_t bytes) {
    weft_fail("%s is skipped: it takes %s, more than the disk budget of %s for %s", name,
              weft_format_bytes((double)bytes).text,
              weft_format_bytes((double)hitch_saver.disk_budget).text, hitch_saver.folder);
    weft_mutex_lock(&hitch_saver.skip_lock);
    weft_text_copy(hitch_saver.skip, sizeof hitch_saver.skip, weft_last_error());
    hitch_saver.skips++;
    weft_mutex_unlock(&hitch_saver.skip_lock);
}

bool weft_hitch_saver_take_skip(void) {
    weft_mutex_lock(&hitch_saver.skip_lock);
    const unsigned skips = hitch_saver.skips;
    if (skips == 1) {
        weft_fail("%s", hitch_saver.skip);
    } else if (skips) {
        weft_fail("%s; that makes %u", hitch_saver.skip, skips);
    }
    hitch_saver.skips = 0;
    weft_mutex_unlock(&hitch_saver.skip_lock);
    return skips != 0;
}

// Makes room for a file that has been written, unless it would take the hitch's files, which
// `*bytes` adds up, past the whole budget. That one is deleted, and costs no others their place.
static bool admit_hitch_file(weft_hitch_folder *folder, const char *path, uint64_t *bytes) {
    const char *name = strrchr(path, '/') + 1;
    uint64_t size = 0;
    if (!weft_file_starts_with(path, "", &size)) { // another game has pruned it already
        return true;
    }
    *bytes += size;
    if (*bytes > folder->disk_budget) {
        note_skipped_hitch(name, *bytes);
        return weft_file_prune(path, "");
    }
    return weft_hitch_folder_add(folder, name, size) && weft_hitch_folder_prune(folder);
}

// `path` is the capture's, and becomes the page's.
static bool save_hitch_page(weft_excerpt *excerpt, const weft_hitch *hitch, char *path) {
    weft_recording recording = hitch_saver.session->recording;
    recording.names_a_frame = true;
    recording.named_frame = hitch->frame;
    memcpy(strrchr(path, '.'), ".html", sizeof ".html");
    return weft_page_save(&(weft_page_order){.path = path,
                                             .recording = &recording,
                                             .details = &hitch_saver.details,
                                             .blocks = &excerpt->history});
}

// Takes the first number from `number` on whose name no other game has taken.
static weft_saver *open_hitch_file(weft_excerpt *excerpt, const weft_hitch *hitch, uint64_t number,
                                   char path[WEFT_PATH_SIZE]) {
    for (;; number++) {
        snprintf(path, WEFT_PATH_SIZE, "%s/hitch-%06" PRIu64 "-frame%" PRIu64 "-%" PRId64 "ms.weft",
                 hitch_saver.folder, number, hitch->frame, (hitch->duration_ns + 500000) / 1000000);
        weft_saver *saver =
            weft_saver_create_as(&excerpt->history, path, WEFT_FILE_NEW_CAPTURE, 0, UINT64_MAX);
        if (!saver || strcmp(saver->writer.file.path, path) == 0) {
            return saver;
        }
        weft_saver_destroy(saver);
    }
}

static bool save_hitch_capture(weft_excerpt *excerpt, const weft_hitch *hitch, uint64_t number,
                               char path[WEFT_PATH_SIZE]) {
    char frame[24];
    snprintf(frame, sizeof frame, "%" PRIu64, hitch->frame);
    weft_live_details_copy(&hitch_saver.details);
    // With no room for these, the capture is still whole.
    weft_details_set(&hitch_saver.details, "hitch_frame", frame);
    weft_details_set(&hitch_saver.details, "hitch", hitch->text);
    weft_saver *saver = open_hitch_file(excerpt, hitch, number, path);
    if (!saver) {
        return false;
    }
    saver->writer.keeper = &hitch_saver.session->keeper;
    saver->ending.first_frame_asked = excerpt->first_frame;
    bool saved = weft_capture_write_details(&saver->writer, &hitch_saver.details);
    saved = saved && weft_saver_pin(saver);
    saved = saved && weft_saver_finish(saver);
    weft_saver_destroy(saver);
    return saved;
}

static bool save_one_hitch(weft_hitch_folder *folder, weft_excerpt *excerpt,
                           const weft_hitch *hitch) {
    char path[WEFT_PATH_SIZE];
    uint64_t bytes = 0;
    if (!weft_hitch_folder_refresh(folder, weft_os_monotonic_ns())) {
        return false;
    }
    if (!save_hitch_capture(excerpt, hitch, folder->newest_number + 1, path)) {
        return false;
    }
    if (!admit_hitch_file(folder, path, &bytes)) {
        return false;
    }
    if (bytes > folder->disk_budget || !weft_keeper_config(&hitch_saver.session->keeper).html) {
        return true;
    }
    if (!save_hitch_page(excerpt, hitch, path)) {
        return false;
    }
    return admit_hitch_file(folder, path, &bytes);
}

typedef struct frame_pause {
    uint64_t frames_marked;
    unsigned polls;
} frame_pause;

// A program that stops marking frames may leave a hitch among those that wait in a batch.
static void collect_if_paused(weft_session *session, frame_pause *pause) {
    const uint64_t marked = atomic_load(&session->collector.frames_marked);
    *pause = (frame_pause){marked, marked == pause->frames_marked ? pause->polls + 1 : 0};
    if (pause->polls == POLLS_BEFORE_COLLECTING && weft_recorder_hold()) {
        weft_session_collect_batch(session);
        weft_recorder_let_go();
    }
}

static bool save_hitches_until_stopped(weft_keeper *keeper, weft_hitch_folder *folder) {
    for (frame_pause pause = {0};;) {
        const bool last_round = atomic_load(&hitch_saver.stopping);
        weft_hitch hitch;
        weft_excerpt *excerpt = weft_keeper_next_to_save(keeper, &hitch);
        if (!excerpt && last_round) {
            break;
        }
        if (!excerpt) {
            weft_os_sleep_us(HITCH_SAVER_POLL_US);
            collect_if_paused(hitch_saver.session, &pause);
            continue;
        }
        const bool saved = save_one_hitch(folder, excerpt, &hitch);
        weft_excerpt_release(excerpt);
        if (!saved) {
            return false;
        }
    }
    // Other games may have added files since the last survey.
    return !folder->has_additions ||
           (weft_hitch_folder_refresh(folder, UINT64_MAX) && weft_hitch_folder_prune(folder));
}

static void run_hitch_saver(void *argument) {
    weft_keeper *keeper = argument;
    weft_memory memory; // outside the budget, as a save's is
    weft_memory_init(&memory, &keeper->memory->allocator, SIZE_MAX);
    weft_hitch_folder folder = {
        .memory = &memory, .path = hitch_saver.folder, .disk_budget = hitch_saver.disk_budget};
    if (!save_hitches_until_stopped(keeper, &folder)) {
        weft_text_copy(hitch_saver.error, sizeof hitch_saver.error, weft_last_error());
        weft_output_failures_add();
    }
    weft_hitch_folder_release(&folder);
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
    if (atomic_load(&hitch_saver.running) && !atomic_load(&hitch_saver.is_unasked)) {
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
    weft_mutex_lock(&hitch_saver.skip_lock);
    hitch_saver.skips = 0;
    weft_mutex_unlock(&hitch_saver.skip_lock);
    atomic_store(&hitch_saver.stopping, false);
    atomic_store(&hitch_saver.running, true);
    hitch_saver.started =
        weft_os_thread_start(&hitch_saver.thread, run_hitch_saver, &session->keeper, 0);
    if (!hitch_saver.started) {
        atomic_store(&hitch_saver.running, false);
    }
    return hitch_saver.started;
}

static bool start_hitch_saver(const char *folder, uint64_t disk_budget, bool is_unasked) {
    // The details attach first, so that they close after this does.
    weft_session *session = weft_live_details_hold();
    if (!session) {
        return false;
    }
    weft_mutex_lock(&hitch_saver.lock);
    const bool started = launch_hitch_saver(session, folder, disk_budget);
    if (started) {
        atomic_store(&hitch_saver.is_unasked, is_unasked);
    }
    weft_mutex_unlock(&hitch_saver.lock);
    weft_session_let_go();
    return started;
}

int weft_hitch_save_start(const char *folder, uint64_t disk_budget) {
    return start_hitch_saver(folder, disk_budget, false) ? 0 : -1;
}

bool weft_hitch_saver_start_unasked(const char *folder, uint64_t disk_budget) {
    return start_hitch_saver(folder, disk_budget, true);
}

bool weft_hitch_saver_is_unasked(void) {
    return weft_hitch_save_is_running() && atomic_load(&hitch_saver.is_unasked);
}

bool weft_hitch_save_is_running(void) {
    return atomic_load(&hitch_saver.running) && !weft_session_is_forked();
}

bool weft_hitch_saver_stop(void) {
    if (weft_session_is_forked()) {
        return false;
    }
    if (weft_hitch_save_is_running()) {
        weft_collect();
    }
    weft_mutex_lock(&hitch_saver.lock);
    const bool succeeded = join_hitch_saver();
    weft_mutex_unlock(&hitch_saver.lock);
    return succeeded;
}

int weft_hitch_save_stop(void) {
    if (!weft_hitch_saver_stop()) {
        return -1;
    }
    return weft_hitch_saver_take_skip() ? -1 : 0;
}
