// zlib reads plain and gzipped files alike, and iconv turns UTF-16 into UTF-8.
#include "formats/trace_source.h"

#include "base/error.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool trace_source_open(trace_source *source, int descriptor, const char *name) {
    struct stat status;
    source->name = name;
    source->size =
        fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
    source->file = gzdopen(descriptor, "rb");
    if (!source->file) {
        close(descriptor);
    }
    return source->file || weft_fail("cannot read %s: out of memory", name);
}

void trace_source_close(trace_source *source) {
    if (source->file) {
        gzclose(source->file);
    }
    if (source->converts) {
        iconv_close(source->converter);
    }
}

// Adds to `raw`, and returns whether there was anything to add.
static bool read_raw(trace_source *source) {
    const int count = gzread(source->file, source->raw + source->raw_count,
                             (unsigned)(sizeof source->raw - source->raw_count));
    int cause;
    gzerror(source->file, &cause);
    source->cut = cause == Z_BUF_ERROR;
    if (count < 0) {
        source->failed = true;
        return cause == Z_ERRNO
                   ? weft_fail("cannot read %s: %s", source->name, strerror(errno))
                   : weft_fail("%s is corrupt: its gzip data does not decompress", source->name);
    }
    source->raw_count += (size_t)count;
    weft_progress_show(source->progress, "Reading", (uint64_t)gzoffset(source->file), source->size);
    return count > 0;
}

// Returns the size of the byte order mark.
static size_t detect_encoding(trace_source *source) {
    if (source->raw_count >= 3 && memcmp(source->raw, "\xef\xbb\xbf", 3) == 0) {
        return 3;
    }
    const bool little = memcmp(source->raw, "\xff\xfe", 2) == 0;
    if (source->raw_count < 2 || (!little && memcmp(source->raw, "\xfe\xff", 2) != 0)) {
        return 0;
    }
    source->converter = iconv_open("UTF-8", little ? "UTF-16LE" : "UTF-16BE");
    source->converts = (intptr_t)source->converter != -1;
    source->failed =
        !source->converts && !weft_fail("%s is UTF-16: save it as UTF-8", source->name);
    return 2;
}

static void convert_raw(trace_source *source, size_t skipped) {
    char *in = source->raw + skipped, *out = source->converted;
    size_t left = source->raw_count - skipped, room = sizeof source->converted;
    if (iconv(source->converter, &in, &left, &out, &room) == (size_t)-1 && errno == EILSEQ) {
        source->failed = !weft_fail("%s starts as UTF-16, but is not valid UTF-16", source->name);
    }
    memmove(source->raw, in, left);
    source->raw_count = left;
    source->at = source->converted;
    source->end = out;
}

bool trace_source_refill(trace_source *source) {
    while (!source->failed && source->at == source->end && read_raw(source)) {
        const size_t skipped = source->started ? 0 : detect_encoding(source);
        source->started = true;
        if (source->converts) {
            convert_raw(source, skipped);
        } else {
            source->at = source->raw + skipped;
            source->end = source->raw + source->raw_count;
            source->raw_count = 0;
        }
    }
    if (source->failed) {
        source->at = source->end;
    }
    return source->at < source->end;
}
