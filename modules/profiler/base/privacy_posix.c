// The home folder on POSIX systems: HOME as it is given, and with its links followed, which is how
// the kernel names a library's file.
#include "base/privacy.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

bool weft_home_read(int spelling, char *out, size_t size) {
    char resolved[PATH_MAX];
    const char *home = getenv("HOME");
    if (home && spelling > 0) {
        home = realpath(home, resolved);
    }
    return home && (size_t)snprintf(out, size, "%s", home) < size;
}

bool weft_path_bytes_match(char a, char b) {
    return a == b;
}
