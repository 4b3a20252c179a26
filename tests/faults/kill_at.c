// Preloaded into the game, this kills it at the step of a file's saving that KILL_AT names:
// half way through a write, at the fsync, or at the rename.
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_fatal(const char *step) {
    const char *wanted = getenv("KILL_AT");
    return wanted && strcmp(wanted, step) == 0;
}

ssize_t write(int descriptor, const void *bytes, size_t size) {
    struct stat status;
    if (is_fatal("write") && descriptor > STDERR_FILENO && fstat(descriptor, &status) == 0 &&
        S_ISREG(status.st_mode)) {
        syscall(SYS_write, descriptor, bytes, size / 2);
        raise(SIGKILL);
    }
    return syscall(SYS_write, descriptor, bytes, size);
}

int fsync(int descriptor) {
    return is_fatal("fsync") ? raise(SIGKILL) : (int)syscall(SYS_fsync, descriptor);
}

int rename(const char *from, const char *to) {
    int (*real)(const char *, const char *);
    *(void **)&real = dlsym(RTLD_NEXT, "rename");
    const char *is_of_save = strstr(from, ".tmp"); // the black box renames its file too
    return is_fatal("rename") && is_of_save ? raise(SIGKILL) : real(from, to);
}
