// Holds a file open, and notices if it is written over.
#include "remote/served_file.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

#ifdef WEFT_WITH_MICROHTTPD
#include "remote/server_system.h"
#else
#define weft_scratch_file_open tmpfile
#endif

// A stream that is still being written only grows, which leaves this as it was.
static uint64_t digest_served_file(const weft_served_file *file) {
    char ends[2][4096] = {{0}};
#ifdef WEFT_WITH_MICROHTTPD
    const size_t size = (size_t)WEFT_MIN(file->size, sizeof ends[0]);
    if (weft_stream_read_at(file->stream, ends[0], size, 0) < 0 ||
        weft_stream_read_at(file->stream, ends[1], size, file->size - size) < 0) {
        return 0;
    }
#else
    (void)file;
#endif
    return weft_text_hash((const char *)ends, sizeof ends);
}

// Closes the original. The copy has no name.
static FILE *copy_served_file(FILE *original) {
    FILE *copy = weft_scratch_file_open();
    char piece[16384];
    for (size_t size; copy && (size = fread(piece, 1, sizeof piece, original));) {
        fwrite(piece, 1, size, copy);
    }
    if (copy && (ferror(original) || fflush(copy) != 0 || ferror(copy))) {
        fclose(copy);
        copy = NULL;
    }
    const int cause = errno;
    fclose(original);
    errno = cause;
    return copy;
}

bool weft_served_file_open(weft_served_file *file, const char *path, bool copies) {
    file->stream = weft_file_open(path, &file->size);
    if (!file->stream) {
        return false;
    }
    if (copies && !(file->stream = copy_served_file(file->stream))) {
        return weft_fail("cannot make a temporary copy of %s: %s", path, strerror(errno));
    }
    file->digest = digest_served_file(file);
    return true;
}

bool weft_served_file_is_intact(const weft_served_file *file, const char *path) {
    if (!file->stream || digest_served_file(file) == file->digest) {
        return true;
    }
    return weft_fail("%s has been written over since it was opened; run `weft view` again", path);
}

void weft_served_file_close(weft_served_file *file) {
    if (file->stream) {
        fclose(file->stream);
        file->stream = NULL;
    }
}
