// Reading files and taking paths apart, in the same way on every system.
#include "base/file.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

bool weft_path_ends_in(const char *path, const char *ending) {
    const size_t length = strlen(path), size = strlen(ending);
    for (size_t i = 0; length >= size && i < size; i++) {
        const char letter = path[length - size + i];
        if ((letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter) != ending[i]) {
            return false;
        }
    }
    return length >= size;
}

void weft_path_tag(char out[WEFT_PATH_SIZE], const char *path, const char *tag) {
    const size_t stem = strlen(path) - (weft_path_ends_in(path, ".weft") ? strlen(".weft") : 0);
    snprintf(out, WEFT_PATH_SIZE, "%.*s%s.weft", (int)stem, path, tag);
}

bool weft_file_starts_with(const char *path, const char *start, uint64_t *size) {
    FILE *stream = weft_file_open(path, size);
    if (!stream) {
        return false;
    }
    char found[17] = "";
    const size_t count = fread(found, 1, sizeof found - 1, stream);
    fclose(stream);
    return count >= strlen(start) && strncmp(found, start, strlen(start)) == 0;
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
