// The history's lock and permissions on POSIX systems.
#include "console/history_file.h"

#include "base/error.h"
#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// Closes the descriptor too, if it is one.
static bool fail_on(const char *action, const char *path, int descriptor) {
    weft_fail("cannot %s %s: %s", action, path,
              errno == EWOULDBLOCK ? "another program holds it" : strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return false;
}

bool weft_history_file_lock(const char *path, intptr_t *lock) {
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return fail_on("write", path, descriptor);
    for (int tries = 1; flock(descriptor, LOCK_EX | LOCK_NB) != 0; tries++) {
        if (errno != EWOULDBLOCK || tries == HISTORY_LOCK_TRIES)
            return fail_on("lock", path, descriptor);
        weft_os_sleep_us(HISTORY_LOCK_PAUSE_US);
    }
    *lock = descriptor;
    return true;
}

// Closing alone would leave it held by a child that was forked meanwhile.
void weft_history_file_unlock(intptr_t lock) {
    flock((int)lock, LOCK_UN);
    close((int)lock);
}

bool weft_history_file_make_private(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0600);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return fail_on("write", path, descriptor);
    if ((status.st_mode & 077) && fchmod(descriptor, status.st_mode & 0600) != 0)
        return fail_on("keep other users from reading", path, descriptor);
    close(descriptor);
    return true;
}
