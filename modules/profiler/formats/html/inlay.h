// Writes the page with bytes inside it: in base 85, and deflated in a build that defines
// WEFT_WITH_ZLIB. Functions that fail set the error.
#pragma once

#include "base/file.h"

typedef struct weft_inlay {
    weft_new_file *file;
    uint64_t size; // of what has been written to the file
    void *deflater;
    size_t waiting_count;
    uint8_t waiting[4 * 4096];
    char text[5 * 4096];
} weft_inlay;

// Release it even if this fails. zlib's working memory comes from malloc.
bool weft_inlay_start(weft_inlay *inlay, weft_new_file *file);
void weft_inlay_release(weft_inlay *inlay);
bool weft_inlay_write(weft_inlay *inlay, const void *bytes, size_t size);
bool weft_inlay_finish(weft_inlay *inlay);
