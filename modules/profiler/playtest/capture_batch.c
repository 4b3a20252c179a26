// A thread for each core takes the next file until none is left.
#include "playtest/capture_batch.h"

#include "base/error.h"
#include "base/text.h"
#include "base/workers.h"

enum { WHOLE_FILE = 1000 };

typedef struct weft_batch {
    const weft_batch_order *order;
    size_t count;
    weft_mutex lock; // for all below, and for the list
    size_t next;
    uint64_t thousandths_done;
    char fatal_error[1024]; // empty unless it has failed
} weft_batch;

void weft_batch_lock(weft_batch_task *task) {
    weft_mutex_lock(&task->batch->lock);
}

void weft_batch_unlock(weft_batch_task *task) {
    weft_mutex_unlock(&task->batch->lock);
}

// The caller holds the lock.
static void fail_batch(weft_batch *batch, const char *error) {
    if (!batch->fatal_error[0]) {
        weft_text_copy(batch->fatal_error, sizeof batch->fatal_error, error);
    }
}

bool weft_batch_advance(weft_batch_task *task, uint64_t done, uint64_t total) {
    weft_batch *batch = task->batch;
    const weft_batch_options *options = &batch->order->options;
    const uint64_t thousandths = WEFT_MIN(done, total) * WHOLE_FILE / WEFT_MAX(total, 1);
    weft_batch_lock(task);
    if (thousandths > task->thousandths_done) {
        batch->thousandths_done += thousandths - task->thousandths_done;
        task->thousandths_done = thousandths;
        weft_progress_show(options->progress, batch->order->activity, batch->thousandths_done,
                           (uint64_t)batch->count * WHOLE_FILE);
    }
    if (options->stop && atomic_load(options->stop)) {
        fail_batch(batch, "interrupted");
    }
    const bool goes_on = !batch->fatal_error[0] || weft_fail("%s", batch->fatal_error);
    weft_batch_unlock(task);
    return goes_on;
}

static bool take_next_file(weft_batch_task *task, weft_path_text *path) {
    weft_batch *batch = task->batch;
    const weft_batch_order *order = batch->order;
    weft_batch_lock(task);
    const bool taken = batch->next < batch->count && !batch->fatal_error[0];
    if (taken) {
        task->place = batch->next++;
        task->file = order->files ? order->files[task->place] : task->place;
        *path = weft_capture_list_path(order->list, task->file);
    }
    weft_batch_unlock(task);
    return taken;
}

static bool use_file(weft_batch_task *task, const char *path) {
    const weft_batch_order *order = task->batch->order;
    const weft_capture_options options = {.memory_limit = order->options.memory_limit,
                                          .only_details = order->only_details};
    task->capture = weft_capture_open(path, options);
    if (!task->capture) {
        return false;
    }
    const bool used = order->use(order->context, task);
    if (!used && !task->is_fatal && atomic_load(&task->capture->over_limit)) {
        weft_capture_fail_for_memory(task->capture, path);
    }
    if (used && task->capture->missing[0] && order->list->warn && !order->is_again) {
        weft_batch_lock(task);
        order->list->warn(path, task->capture->missing);
        weft_batch_unlock(task);
    }
    weft_capture_close(task->capture);
    return used;
}

static void note_failure(weft_batch_task *task, const char *path) {
    weft_batch *batch = task->batch;
    if (!task->is_fatal && !strstr(weft_last_error(), path)) {
        weft_fail("%s: %s", path, weft_last_error());
    }
    weft_batch_lock(task);
    bool goes_on = !task->is_fatal;
    if (goes_on && !batch->fatal_error[0] && !batch->order->is_again) {
        goes_on = weft_capture_list_reject(batch->order->list, path);
    }
    if (!goes_on) {
        fail_batch(batch, weft_last_error());
    }
    weft_batch_unlock(task);
}

static void end_task(weft_batch_task *task) {
    const weft_batch_order *order = task->batch->order;
    weft_batch_lock(task);
    if (order->end && !order->end(order->context, task)) {
        fail_batch(task->batch, weft_last_error());
    }
    weft_batch_unlock(task);
    weft_batch_advance(task, 1, 1);
}

static void work_on_batch(void *batch) {
    for (;;) {
        weft_batch_task task = {.batch = batch};
        weft_path_text path;
        if (!take_next_file(&task, &path)) {
            return;
        }
        if (!use_file(&task, path.text)) {
            note_failure(&task, path.text);
        }
        end_task(&task);
    }
}

// The calling thread is one of them, so the work is done even where no other can be started.
static void run_on_threads(weft_batch *batch, size_t wanted) {
    weft_memory *memory = batch->order->list->texts.memory;
    weft_os_thread *threads = weft_memory_allocate_zeroed(memory, wanted * sizeof *threads);
    size_t started = 0;
    while (threads && started + 1 < wanted &&
           weft_os_thread_start(&threads[started], work_on_batch, batch, 0)) {
        started++;
    }
    work_on_batch(batch);
    while (started) {
        weft_os_thread_join(&threads[--started]);
    }
    weft_memory_release(memory, threads, wanted * sizeof *threads);
}

bool weft_batch_run(const weft_batch_order *order) {
    weft_batch batch = {.order = order};
    batch.count = order->files ? order->file_count : order->list->files.count;
    const size_t threads =
        order->options.threads ? order->options.threads : (size_t)weft_os_core_count();
    weft_mutex_init(&batch.lock);
    run_on_threads(&batch, WEFT_MAX(WEFT_MIN(threads, batch.count), 1));
    weft_mutex_destroy(&batch.lock);
    if (batch.fatal_error[0]) {
        return weft_fail("%s", batch.fatal_error);
    }
    return weft_capture_list_sort_bad(order->list);
}
