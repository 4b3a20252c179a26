// Files and folders by UTF-8 path. A function that fails sets the error, with path and cause.
#pragma once

#include "base/buffer.h"

#include <stdio.h>

enum { WEFT_PATH_SIZE = 4096 };

// The first bytes of a capture. They are here because no other kind of file may replace one.
#define WEFT_CAPTURE_MAGIC "\x89WEFT\r\n\x1a"

// What a new file is, and so what it does about a file that has its name. None of them replaces a
// file that is read-only or held.
typedef enum weft_file_kind {
    WEFT_FILE_OTHER,       // replaces it unless it is a capture; the name may not end in .weft
    WEFT_FILE_CAPTURE,     // replaces it
    WEFT_FILE_NEW_CAPTURE, // has a made-up name, and opens as NAME-2.weft or so if that is taken
    // Moves it to NAME.earlier-1.weft or so when first published. If it is read-only or held, the
    // stream becomes NAME.other-1.weft or so. The stream itself is held until it is closed.
    WEFT_FILE_STREAM,
} weft_file_kind;

// Which file a descriptor was opened on. A host may close every descriptor, and use the numbers
// again.
typedef struct weft_file_identity {
    uint64_t device, inode;
} weft_file_identity;

// A file that appears at `path` all at once, or not at all. It has a buffer of its own, because
// exit() in a forked child would flush a copy of stdio's into the parent's file.
typedef struct weft_new_file {
    weft_file_kind kind;
    bool is_open;
    bool is_device;  // or a pipe; it is written directly
    intptr_t handle; // a descriptor, or a HANDLE
    weft_file_identity identity;
    size_t waiting; // bytes in `buffer`
    char buffer[4096];
    char path[WEFT_PATH_SIZE];
    char temporary[WEFT_PATH_SIZE]; // empty once the file is at `path`, and for a device
    char notice[1024];              // what a stream did about a file under its name, or empty
} weft_new_file;

bool weft_new_file_open_as(weft_new_file *file, const char *path, weft_file_kind kind);
// As WEFT_FILE_OTHER.
bool weft_new_file_open(weft_new_file *file, const char *path);
// Fails where opening would, and leaves `file` closed, with its `path` and `is_device` set. A
// device or pipe is not opened, since its reader would take the closing for the end.
bool weft_new_file_check(weft_new_file *file, const char *path, weft_file_kind kind);
bool weft_new_file_write(weft_new_file *file, const void *bytes, size_t size);
// Flushes, and lets the file take its name now, for one that should outlive a crash.
// Writing may go on, and discarding then only closes it.
bool weft_new_file_publish(weft_new_file *file);
// One of these follows every successful open. Commit flushes to the disk first.
bool weft_new_file_commit(weft_new_file *file);
void weft_new_file_discard(weft_new_file *file);

// While any process holds a file, Weft does not replace, move or prune it. A zeroed hold is empty.
typedef struct weft_file_hold {
    bool is_held;
    intptr_t handle;
    weft_file_identity identity;
} weft_file_hold;

// The hold is empty for anything but a regular file.
weft_file_hold weft_file_hold_take(const char *path);
void weft_file_hold_release(weft_file_hold *hold);

// Renames a finished capture, under the rules of WEFT_FILE_CAPTURE.
bool weft_file_replace_capture(const char *from, const char *to);
// Deletes a regular file that starts with `start`, unless it is read-only or held. To leave a file
// alone, or to find none, is no failure.
bool weft_file_prune(const char *path, const char *start);
// Whether it is a regular file that starts with `start`, which has up to 16 bytes.
bool weft_file_starts_with(const char *path, const char *start, uint64_t *size);

// In any letter case. `ending` is in lower case.
bool weft_path_ends_in(const char *path, const char *ending);
// Puts `tag` before the .weft ending, which it adds if there is none. `path` is one that a new file
// has accepted, so a tag of up to 32 bytes fits.
void weft_path_tag(char out[WEFT_PATH_SIZE], const char *path, const char *tag);

// As WEFT_FILE_OTHER.
bool weft_file_write(const char *path, const void *bytes, size_t size);
// Appends a regular file's contents to `out`. Refuses one of more than `max_size` bytes.
bool weft_file_read(const char *path, size_t max_size, weft_buffer *out);
// Opens a regular file for reading, or returns NULL. The caller closes it.
FILE *weft_file_open(const char *path, uint64_t *size);
bool weft_file_exists(const char *path);
// Whether both exist, and the first was written later.
bool weft_file_is_newer(const char *path, const char *other);
bool weft_file_remove(const char *path);

// Creates the missing parents too.
bool weft_folder_create(const char *path);
// Calls `visit` with each entry's name, in no order. A missing folder has no entries.
void weft_folder_list(const char *path, void (*visit)(void *context, const char *name),
                      void *context);
