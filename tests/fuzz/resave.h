// What the fuzz targets for captures and traces share.
#pragma once

#include "capture/capture.h"
#include "capture/saver.h"

#include <stdlib.h>

#define FUZZ_MEMORY_LIMIT ((size_t)128 << 20)

// Saves a capture to memory and opens that. Aborts unless it opens with as many zones.
static inline void check_resave(weft_capture *capture) {
    char *bytes = NULL;
    size_t size = 0;
    weft_saver *saver = weft_saver_create(&capture->history, "/dev/null", 0, UINT64_MAX);
    if (!saver) {
        return;
    }
    FILE *memory = open_memstream(&bytes, &size);
    fclose(saver->writer.file.stream);
    saver->writer.file.stream = memory;
    saver->writer.compresses = false;
    fwrite(WEFT_CAPTURE_MAGIC "\1\0\0\0", 1, WEFT_CAPTURE_HEADER_SIZE, memory);
    const bool saved = weft_saver_pin(saver) && weft_saver_finish(saver);
    weft_saver_destroy(saver);
    if (saved) {
        FILE *stream = fmemopen(bytes, size, "rb");
        weft_capture *again =
            weft_capture_read(stream, size, "the saved copy", (weft_capture_options){0});
        if (!again || again->history.counts.kept != capture->history.counts.kept) {
            fprintf(stderr, "%s\n", again ? "the saved copy has other zones" : weft_last_error());
            abort();
        }
        weft_capture_close(again);
    }
    free(bytes);
}
