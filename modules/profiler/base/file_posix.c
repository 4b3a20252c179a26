// file.h on POSIX systems.
#include "base/file.h"

#include "base/error.h"
#include "base/file_system.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_on(const char *action, const char *path) {
    return weft_fail("cannot %s %s: %s", action, path, strerror(errno));
}

// Leaves room for the name of a temporary file beside it.
static bool path_fits(const char *path) {
    return strlen(path) < WEFT_PATH_SIZE - 64 || weft_fail("the path is too long: %.80s...", path);
}

static int create_temporary(weft_new_file *file) {
    static atomic_uint serial;
    const char *slash = strrchr(file->path, '/');
    int folder_length = slash ? (int)(slash + 1 - file->path) : 0, descriptor;
    do {
        snprintf(file->temporary, sizeof file->temporary, "%.*s.weft-%ld-%u.tmp", folder_length,
                 file->path, (long)getpid(), atomic_fetch_add(&serial, 1));
        descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

bool weft_new_file_open(weft_new_file *file, const char *path) {
    file->is_open = false;
    file->waiting = 0;
    file->temporary[0] = 0;
    if (!*path) {
        return weft_fail("cannot write a file with an empty name");
    }
    struct stat status;
    const bool exists = stat(path, &status) == 0, direct = exists && !S_ISREG(status.st_mode);
    // Through a symbolic link, replace the file that it points to and keep the link.
    const bool is_link = !direct && readlink(path, file->path, 1) > 0;
    if (!is_link || !realpath(path, file->path)) {
        weft_text_copy(file->path, sizeof file->path, path);
    }
    if (!path_fits(file->path)) {
        return false;
    }
    int descriptor = direct ? open(path, O_WRONLY | O_CLOEXEC) : create_temporary(file);
    if (descriptor < 0) {
        return fail_on("write", path);
    }
    if (exists && !direct) {
        fchmod(descriptor, status.st_mode & 0777);
    }
    file->handle = descriptor;
    file->is_open = true;
    return true;
}

// Returns 0, or the cause of the failure.
static int write_all_bytes(int descriptor, const char *bytes, size_t size) {
    while (size) {
        const ssize_t count = write(descriptor, bytes, size);
        if (count < 0 && errno != EINTR) {
            return errno;
        }
        if (count > 0) {
            bytes += count;
            size -= (size_t)count;
        }
    }
    return 0;
}

// Takes a blocked signal that a write has raised. One that was pending before is the host's.
static void take_raised_signal(int number, const sigset_t *pending_before) {
    sigset_t pending, wanted;
    sigpending(&pending);
    if (sigismember(&pending, number) && !sigismember(pending_before, number)) {
        sigemptyset(&wanted);
        sigaddset(&wanted, number);
        sigwait(&wanted, &number);
    }
}

bool weft_new_file_send(weft_new_file *file, const char *bytes, size_t size) {
    sigset_t blocked, mask_before, pending_before;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, &mask_before);
    sigpending(&pending_before);
    const int cause = write_all_bytes((int)file->handle, bytes, size);
    if (cause == EPIPE || cause == EFBIG) {
        take_raised_signal(cause == EPIPE ? SIGPIPE : SIGXFSZ, &pending_before);
    }
    pthread_sigmask(SIG_SETMASK, &mask_before, NULL);
    errno = cause;
    return !cause || fail_on("write", file->path);
}

bool weft_new_file_publish(weft_new_file *file) {
    if (!weft_new_file_flush(file)) {
        return false;
    }
    if (file->temporary[0] && rename(file->temporary, file->path) != 0) {
        return fail_on("write", file->path);
    }
    file->temporary[0] = 0;
    return true;
}

static bool complete_new_file(weft_new_file *file) {
    if (!weft_new_file_flush(file)) {
        return false;
    }
    if (file->temporary[0] && fsync((int)file->handle) != 0) {
        return fail_on("write", file->path);
    }
    file->is_open = false;
    if (close((int)file->handle) != 0) {
        return fail_on("write", file->path);
    }
    return weft_new_file_publish(file);
}

bool weft_new_file_commit(weft_new_file *file) {
    const bool completed = complete_new_file(file);
    weft_new_file_discard(file);
    return completed;
}

void weft_new_file_discard(weft_new_file *file) {
    if (file->is_open) {
        close((int)file->handle);
        file->is_open = false;
    }
    if (file->temporary[0]) {
        unlink(file->temporary);
        file->temporary[0] = 0;
    }
}

FILE *weft_file_open(const char *path, uint64_t *size) {
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        fail_on("read", path);
        return NULL;
    }
    struct stat status;
    const bool regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    FILE *stream = regular ? fdopen(descriptor, "rb") : NULL;
    if (!stream) {
        weft_fail("cannot read %s: %s", path,
                  regular ? strerror(errno) : "it is not a regular file");
        close(descriptor);
        return NULL;
    }
    *size = (uint64_t)status.st_size;
    return stream;
}

bool weft_file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool weft_file_rename(const char *from, const char *to) {
    return rename(from, to) == 0 || fail_on("rename", from);
}

bool weft_file_remove(const char *path) {
    return unlink(path) == 0 || fail_on("delete", path);
}

bool weft_folder_create(const char *path) {
    if (!path_fits(path)) {
        return false;
    }
    char prefix[WEFT_PATH_SIZE];
    const size_t length = weft_text_copy(prefix, sizeof prefix, path);
    for (size_t end = 1; end <= length; end++) {
        if (end == length || path[end] == '/') {
            prefix[end] = 0;
            if (!weft_file_exists(prefix) && mkdir(prefix, 0777) != 0 && errno != EEXIST) {
                return fail_on("create the folder", prefix);
            }
            prefix[end] = path[end];
        }
    }
    return true;
}

void weft_folder_list(const char *path, void (*visit)(void *context, const char *name),
                      void *context) {
    DIR *folder = opendir(path);
    if (!folder) {
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            visit(context, entry->d_name);
        }
    }
    closedir(folder);
}
