// file.h on POSIX systems.
#include "base/file.h"

#include "base/error.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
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
    file->stream = NULL;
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
    file->stream = fdopen(descriptor, "wb");
    if (!file->stream) {
        fail_on("write", path);
        close(descriptor);
        weft_new_file_discard(file);
    }
    return file->stream != NULL;
}

bool weft_new_file_publish(weft_new_file *file) {
    if (fflush(file->stream) != 0 || (file->temporary[0] && rename(file->temporary, file->path))) {
        return fail_on("write", file->path);
    }
    file->temporary[0] = 0;
    return true;
}

bool weft_new_file_commit(weft_new_file *file) {
    const bool replacing = file->temporary[0];
    bool written = fflush(file->stream) == 0 && !ferror(file->stream) &&
                   (!replacing || fsync(fileno(file->stream)) == 0);
    if (written) {
        written = fclose(file->stream) == 0 && (!replacing || !rename(file->temporary, file->path));
        file->stream = NULL;
    }
    if (!written) {
        fail_on("write", file->path);
        weft_new_file_discard(file);
    }
    return written;
}

void weft_new_file_discard(weft_new_file *file) {
    if (file->stream) {
        fclose(file->stream);
        file->stream = NULL;
    }
    if (file->temporary[0]) {
        unlink(file->temporary);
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
