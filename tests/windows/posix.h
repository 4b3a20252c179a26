// The POSIX functions that the tests use and MinGW lacks. The Windows build includes this first in
// each test. Under Wine, /tmp is the host's.
#pragma once

#include <direct.h>
#include <errno.h>
#include <process.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

static inline char *mkdtemp(char *pattern) {
    for (unsigned serial = (unsigned)_getpid() * 997u;; serial++) {
        snprintf(pattern + strlen(pattern) - 6, 7, "%06x", serial & 0xffffffu);
        if (_mkdir(pattern) == 0) {
            return pattern;
        }
        if (errno != EEXIST) {
            return NULL;
        }
    }
}

// For reading only.
static inline FILE *fmemopen(void *bytes, size_t size, const char *mode) {
    static unsigned serial;
    char path[64];
    (void)mode;
    snprintf(path, sizeof path, "/tmp/weft-test-%d-%u", _getpid(), serial++);
    FILE *stream = fopen(path, "w+bD"); // deleted on closing
    if (stream) {
        fwrite(bytes, 1, size, stream);
        rewind(stream);
    }
    return stream;
}

static inline int remove_file_or_folder(const char *path) {
    return remove(path) == 0 ? 0 : _rmdir(path);
}
#define remove remove_file_or_folder

#define gettid() ((int)__threadid())

// Stands in for a test that needs fork, a FIFO or a limit on file size.
#define NEEDS_POSIX(test)            \
    static void test(void **state) { \
        (void)state;                 \
        skip();                      \
    }
