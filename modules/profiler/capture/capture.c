// A capture's lifetime and its memory.
#include "capture/capture.h"

#include "base/error.h"
#include "base/text.h"
#include "capture/capture_index.h"
#include "capture/machine.h"
#include "recording/death_note.h"

#include <stdlib.h>

#define CAPTURE_FALLBACK_LIMIT ((size_t)2 << 30)

// The limit is kept here and not as a budget, under which the history would evict its oldest
// blocks rather than fail. `used` takes in this allocation already.
static void *allocate_for_capture(void *context, size_t size) {
    weft_capture *capture = context;
    if (atomic_load(&capture->memory.used) > capture->memory_limit) {
        atomic_store(&capture->over_limit, true);
        return NULL;
    }
    return malloc(size);
}

static void release_for_capture(void *context, void *memory, size_t size) {
    (void)context, (void)size;
    free(memory);
}

weft_capture *weft_capture_create(size_t memory_limit) {
    weft_capture *capture = calloc(1, sizeof *capture);
    if (!capture) {
        weft_fail("cannot load a capture: out of memory");
        return NULL;
    }
    memory_limit = memory_limit ? memory_limit : weft_machine_memory() / 2;
    capture->memory_limit = memory_limit ? memory_limit : CAPTURE_FALLBACK_LIMIT;
    const weft_allocator limited = {allocate_for_capture, release_for_capture, capture};
    weft_memory_init(&capture->memory, &limited, SIZE_MAX);
    if (!weft_catalog_init(&capture->catalog, &capture->memory, SIZE_MAX)) {
        weft_capture_fail_for_memory(capture, "a capture");
        free(capture);
        return NULL;
    }
    weft_problems_init(&capture->problems);
    weft_history_init(&capture->history, &capture->memory, &capture->catalog, &capture->problems);
    weft_keeper_init(&capture->keeper, &capture->history);
    capture->recording = (weft_recording){.history = &capture->history,
                                          .keeper = &capture->keeper,
                                          .name = capture->path,
                                          .cut = capture->missing};
    return capture;
}

void weft_capture_drop_reader(weft_capture *capture) {
    if (capture->reader) {
        weft_chunk_reader_release(capture->reader);
        weft_memory_release(&capture->memory, capture->reader, sizeof *capture->reader);
        capture->reader = NULL;
    }
}

void weft_capture_close(weft_capture *capture) {
    if (capture) {
        weft_capture_index_destroy(capture->index);
        weft_capture_drop_reader(capture);
        weft_keeper_release(&capture->keeper);
        weft_memory_release(&capture->memory, capture->black_box, sizeof *capture->black_box);
        weft_file_hold_release(&capture->hold);
        weft_history_release(&capture->history);
        weft_problems_release(&capture->problems);
        weft_catalog_release(&capture->catalog);
        free(capture);
    }
}

bool weft_capture_fail_for_memory(const weft_capture *capture, const char *name) {
    if (atomic_load(&capture->over_limit)) {
        return weft_fail("%s is too large: it needs more than the memory limit of %s", name,
                         weft_format_bytes((double)capture->memory_limit).text);
    }
    return weft_fail("cannot load %s: out of memory", name);
}
