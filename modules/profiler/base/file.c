// The parts of file.h that are the same on every system.
#include "base/file.h"

#include "base/error.h"
#include "base/file_system.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

bool weft_new_file_flush(weft_new_file *file) {
    const size_t size = file->waiting;
    file->waiting = 0;
    return weft_new_file_send(file, file->buffer, size);
}

bool weft_new_file_write(weft_new_file *file, const void *bytes, size_t size) {
    if (size > sizeof file->buffer - file->waiting && !weft_new_file_flush(file)) {
        return false;
    }
    if (size > sizeof file->buffer) {
        return weft_new_file_send(file, bytes, size);
    }
    if (size) {
        memcpy(file->buffer + file->waiting, bytes, size);
        file->waiting += size;
    }
    return true;
}

bool weft_file_write(const char *path, const void *bytes, size_t size) {
    weft_new_file file;
    if (!weft_new_file_open(&file, path)) {
        return false;
    }
    if (!weft_new_file_write(&file, bytes, size)) {
        weft_new_file_discard(&file);
        return false;
    }
    return weft_new_file_commit(&file);
}

static bool append_stream(FILE *stream, const char *path, size_t max_size, weft_buffer *out) {
    char piece[4096];
    for (size_t size, total = 0; (size = fread(piece, 1, sizeof piece, stream)) > 0;) {
        total += size;
        if (total > max_size) {
            return weft_fail("cannot read %s: it is larger than %s", path,
                             weft_format_bytes((double)max_size).text);
        }
        weft_buffer_append(out, piece, size);
    }
    if (ferror(stream)) {
        return weft_fail("cannot read %s: %s", path, strerror(errno));
    }
    return !out->failed || weft_fail("cannot read %s: out of memory", path);
}

bool weft_file_read(const char *path, size_t max_size, weft_buffer *out) {
    uint64_t size;
    FILE *stream = weft_file_open(path, &size);
    if (!stream) {
        return false;
    }
    const bool done = append_stream(stream, path, max_size, out);
    fclose(stream);
    return done;
}
