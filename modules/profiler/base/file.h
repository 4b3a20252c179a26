// Files and folders by UTF-8 path. A function that fails sets the error, with path and cause.
#pragma once

#include "base/buffer.h"

#include <stdio.h>

enum { WEFT_PATH_SIZE = 4096 };

// A file that replaces `path` all at once, or not at all. It has a buffer of its own, because
// exit() in a forked child would flush a copy of stdio's into the parent's file.
typedef struct weft_new_file {
    bool is_open;
    intptr_t handle; // a descriptor, or a HANDLE
    size_t waiting;  // bytes in `buffer`
    char buffer[4096];
    char path[WEFT_PATH_SIZE];
    char temporary[WEFT_PATH_SIZE]; // empty when `path` is a device or pipe, written directly
} weft_new_file;

bool weft_new_file_open(weft_new_file *file, const char *path);
bool weft_new_file_write(weft_new_file *file, const void *bytes, size_t size);
// Flushes, and lets the file take the place of `path` now, for one that should outlive a crash.
// Writing may go on, and discarding then only closes it.
bool weft_new_file_publish(weft_new_file *file);
// One of these follows every successful open. Commit flushes to the disk first.
bool weft_new_file_commit(weft_new_file *file);
void weft_new_file_discard(weft_new_file *file);

bool weft_file_write(const char *path, const void *bytes, size_t size);
// Appends a regular file's contents to `out`. Refuses one of more than `max_size` bytes.
bool weft_file_read(const char *path, size_t max_size, weft_buffer *out);
// Opens a regular file for reading, or returns NULL. The caller closes it.
FILE *weft_file_open(const char *path, uint64_t *size);
bool weft_file_exists(const char *path);
bool weft_file_rename(const char *from, const char *to);
bool weft_file_remove(const char *path);

// Creates the missing parents too.
bool weft_folder_create(const char *path);
// Calls `visit` with each entry's name, in no order. A missing folder has no entries.
void weft_folder_list(const char *path, void (*visit)(void *context, const char *name),
                      void *context);
