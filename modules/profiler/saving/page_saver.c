// page_saver.h: an export to HTML, with a file, memory and frames of its own.
#include "saving/page_saver.h"

#include "base/error.h"
#include "formats/export_job.h"
#include "recording/held.h"

struct weft_page_saver {
    weft_memory memory; // the history's allocator, outside its budget
    weft_held_recording held;
    weft_details details;
    weft_new_file file;
    weft_export job;
};

#ifdef WEFT_WITH_VIEWER
static bool (*const write_saved_page)(weft_export *job) = weft_export_html;
#else
static bool (*const write_saved_page)(weft_export *job) = NULL;
#endif

static bool begin_saved_page(weft_page_saver *saver, const weft_page_order *order) {
    if (!weft_new_file_open(&saver->file, order->path)) {
        return false;
    }
    if (!order->recording->live) {
        return true;
    }
    saver->job.recording = &saver->held.recording;
    if (!weft_recording_hold(&saver->held, order->recording, order->blocks, order->range,
                             &saver->memory)) {
        return false;
    }
    if (!weft_held_recording_has_frames(&saver->held)) {
        return weft_fail("cannot write %s: the history has none of those frames", order->path);
    }
    return true;
}

weft_page_saver *weft_page_saver_create(const weft_page_order *order) {
    if (!write_saved_page) {
        weft_fail("cannot write %s: this build of Weft has no web viewer", order->path);
        return NULL;
    }
    const weft_allocator *allocator = &order->recording->history->memory->allocator;
    weft_page_saver *saver = allocator->allocate(allocator->context, sizeof *saver);
    if (!saver) {
        weft_fail("cannot write %s: out of memory", order->path);
        return NULL;
    }
    memset(saver, 0, sizeof *saver);
    weft_memory_init(&saver->memory, allocator, SIZE_MAX);
    saver->details = *order->details;
    saver->job = (weft_export){.recording = order->recording,
                               .memory = &saver->memory,
                               .options = {.details = &saver->details, .keeps_newest = true},
                               .file = &saver->file};
    if (!begin_saved_page(saver, order)) {
        weft_page_saver_destroy(saver);
        return NULL;
    }
    return saver;
}

bool weft_page_saver_finish(weft_page_saver *saver) {
    const bool is_held = saver->job.recording == &saver->held.recording;
    if (is_held && !weft_held_recording_open(&saver->held)) {
        return false;
    }
    if (!write_saved_page(&saver->job)) {
        return false;
    }
    return weft_new_file_commit(&saver->file);
}

void weft_page_saver_destroy(weft_page_saver *saver) {
    if (!saver) {
        return;
    }
    if (saver->file.is_open) {
        weft_new_file_discard(&saver->file);
    }
    if (saver->job.recording == &saver->held.recording) {
        weft_held_recording_release(&saver->held);
    }
    const weft_allocator allocator = saver->memory.allocator;
    allocator.release(allocator.context, saver, sizeof *saver);
}

bool weft_page_save(const weft_page_order *order) {
    weft_page_saver *saver = weft_page_saver_create(order);
    if (!saver) {
        return false;
    }
    const bool saved = weft_page_saver_finish(saver);
    weft_page_saver_destroy(saver);
    return saved;
}
