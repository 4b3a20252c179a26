// Preloaded into the game, this kills it at the step of a file's saving that KILL_AT names:
// half way through an fwrite, at the fsync, or at the rename.
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_fatal(const char *step) {
    const char *wanted = getenv("KILL_AT");
    return wanted && strcmp(wanted, step) == 0;
}

size_t fwrite(const void *bytes, size_t size, size_t count, FILE *stream) {
    if (is_fatal("fwrite") && fileno(stream) > STDERR_FILENO &&
        write(fileno(stream), bytes, size * count / 2) >= 0) {
        raise(SIGKILL);
    }
    size_t (*real)(const void *, size_t, size_t, FILE *);
    *(void **)&real = dlsym(RTLD_NEXT, "fwrite");
    return real(bytes, size, count, stream);
}

int fsync(int descriptor) {
    return is_fatal("fsync") ? raise(SIGKILL) : (int)syscall(SYS_fsync, descriptor);
}

int rename(const char *from, const char *to) {
    int (*real)(const char *, const char *);
    *(void **)&real = dlsym(RTLD_NEXT, "rename");
    return is_fatal("rename") ? raise(SIGKILL) : real(from, to);
}
