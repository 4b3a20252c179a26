// The POSIX functions that the tests use and MinGW lacks. The Windows build includes this first in
// each test. Under Wine, /tmp is the host's.
#pragma once

#include <direct.h>
#include <errno.h>
#include <io.h>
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

// For reading only, and one at a time. Creating a file for each would be slow under Wine.
static inline FILE *fmemopen(void *bytes, size_t size, const char *mode) {
    static FILE *scratch;
    if (!scratch) {
        char path[64];
        snprintf(path, sizeof path, "/tmp/weft-test-%d", _getpid());
        scratch = fopen(path, "w+bD"); // deleted on exit
    }
    const int descriptor = scratch ? _dup(_fileno(scratch)) : -1;
    _lseek(descriptor, 0, SEEK_SET);
    _write(descriptor, bytes, (unsigned)size);
    _lseek(descriptor, 0, SEEK_SET);
    return _fdopen(descriptor, mode);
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
