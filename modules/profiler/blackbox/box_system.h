// All that the black box asks of an operating system: its files, and word of a crash.
#pragma once

#include "base/file.h"

// ---- Files -----------------------------------------------------------------------------------
// These allocate nothing and set no error, so a signal handler may call them. After a failure,
// weft_box_fail has the cause.

// A zeroed one is closed.
typedef struct weft_box_file {
    bool is_open;
    intptr_t handle;
    uint64_t device, inode;
} weft_box_file;

// A new file, which is held as by weft_file_hold_take, and which weft_machine_is_writing knows.
bool weft_box_file_create(weft_box_file *file, const char *path);
bool weft_box_file_write(const weft_box_file *file, uint64_t offset, const void *bytes,
                         size_t size);
bool weft_box_file_read(const weft_box_file *file, uint64_t offset, void *bytes, size_t size);
bool weft_box_file_cut(const weft_box_file *file, uint64_t size);
// Renames in one step. `replaced` was made at `to` if it is open. The system may have to close it.
bool weft_box_file_replace(const char *from, weft_box_file *replaced, const char *to);
void weft_box_file_close(weft_box_file *file);
void weft_box_file_delete(const char *path);

// Sets the error for the latest failure above on this thread, and returns false.
bool weft_box_fail(const char *path);
// The absolute path of a folder that exists, or the error.
bool weft_box_folder_locate(const char *folder, char out[WEFT_PATH_SIZE]);

// ---- Crashes ---------------------------------------------------------------------------------
// Each system's handler takes the steps in last_words.h, and then lets the crash go on as it would.

// Sets the error on failure.
bool weft_crash_watch(void);
// Gets in front of any handler that the program has installed since. Any thread, at any time.
void weft_crash_keep_watching(void);
void weft_crash_unwatch(void);
// Gives the calling thread what it needs for its own stack's overflow to be noted.
void weft_crash_prepare_thread(void);
// Whether the thread that crashed has left the program's handler, as far as the system can tell.
bool weft_crash_was_survived(void);
// The program went on, so it may make a habit of that fault.
void weft_crash_forgive(void);
