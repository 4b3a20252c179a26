// Files and folders. Paths are UTF-8.
#pragma once

#include "engine/core/error.h"

#include <stddef.h>

enum { FILE_MAX_READ_SIZE = 16 << 20 };

typedef struct file_path {
    char text[1024];
} file_path;

// Fails when the result would not fit.
bool file_join(file_path *path, const char *folder, const char *name, error_message *error);

bool file_exists(const char *path);

// Reads a regular file of at most 16 MiB and adds a zero byte. Free the result with memory_free.
char *file_read(const char *path, size_t *size, error_message *error);

// Replaces the file in one step: a reader, or a crash, sees the old contents or the new.
bool file_write_atomic(const char *path, const void *data, size_t size, error_message *error);

// Makes the folder and any missing parents.
bool file_make_folder(const char *path, error_message *error);

// Visits the names in a folder in byte order. A missing folder has none.
void file_list(const char *folder, void (*visit)(void *context, const char *name), void *context);
