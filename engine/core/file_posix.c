// Files and folders on POSIX systems.
#include "engine/core/file.h"

#include "engine/core/memory.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

char *file_read(const char *path, size_t *size, error_message *error) {
    struct stat status = {0};
    if (stat(path, &status) == 0 &&
        (!S_ISREG(status.st_mode) || status.st_size > FILE_MAX_READ_SIZE)) {
        error_set(error, "cannot read %s: not a regular file of at most 16 MiB", path);
        return NULL;
    }
    FILE *file = fopen(path, "rb");
    if (!file) {
        error_set(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    char *contents = memory_allocate((size_t)status.st_size + 1);
    *size = fread(contents, 1, (size_t)status.st_size, file);
    if (ferror(file)) {
        error_set(error, "cannot read %s: %s", path, strerror(errno));
        memory_free(contents);
        contents = NULL;
    }
    fclose(file);
    return contents;
}

static bool write_whole(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool written = fwrite(data, 1, size, file) == size && !fflush(file) && !fsync(fileno(file));
    return fclose(file) == 0 && written;
}

bool file_write_atomic(const char *path, const void *data, size_t size, error_message *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, "cannot write %s: not a regular file", path);
    file_path temporary;
    int length = snprintf(temporary.text, sizeof temporary.text, "%s.%d.tmp", path, (int)getpid());
    if (length >= (int)sizeof temporary.text)
        return error_set(error, "path too long: %s", path);
    if (write_whole(temporary.text, data, size) && rename(temporary.text, path) == 0)
        return true;
    error_set(error, "cannot write %s: %s", path, strerror(errno));
    unlink(temporary.text);
    return false;
}

bool file_make_folder(const char *path, error_message *error) {
    file_path partial;
    if (!file_join(&partial, path, "", error))
        return false;
    for (char *slash = strchr(partial.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial.text, 0777) != 0 && errno != EEXIST)
            return error_set(error, "cannot make folder %s: %s", partial.text, strerror(errno));
        *slash = '/';
    }
    // With its final slash, the path names nothing unless it is a folder.
    return file_exists(partial.text) || error_set(error, "%s is not a folder", path);
}

void file_list(const char *folder, void (*visit)(void *context, const char *name), void *context) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return;
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            visit(context, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}
