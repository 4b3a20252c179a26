// What the fuzz targets for captures and traces share.
#pragma once

#include "capture/capture.h"
#include "capture/saver.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define FUZZ_MEMORY_LIMIT ((size_t)128 << 20)

// Saves a capture to memory and opens that. Aborts unless it opens with as many zones.
static inline void check_resave(weft_capture *capture) {
    if (capture->index) { // its blocks stay in the file, so its history has none to save
        return;
    }
    const int descriptor = memfd_create("saved", 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    weft_saver *saver = weft_saver_create(&capture->history, path, 0, UINT64_MAX);
    bool saved = false;
    if (saver) {
        saver->writer.compresses = false;
        saved = weft_saver_pin(saver) && weft_saver_finish(saver);
        weft_saver_destroy(saver);
    }
    if (saved) {
        weft_capture *again = weft_capture_open(path, (weft_capture_options){0});
        if (!again || again->history.counts.kept != capture->history.counts.kept) {
            fprintf(stderr, "%s\n", again ? "the saved copy has other zones" : weft_last_error());
            abort();
        }
        weft_capture_close(again);
    }
    close(descriptor);
}
