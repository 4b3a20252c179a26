// What each system's file supplies to new_file.c, which has the rules.
#pragma once

#include "base/file.h"

// Only WEFT_NAMING_FAILED sets the error.
typedef enum weft_naming { WEFT_NAMING_DONE, WEFT_NAMING_TAKEN, WEFT_NAMING_FAILED } weft_naming;

// Sets `path` and `is_device`. Through a symbolic link, `path` is the file that it points to.
bool weft_new_file_locate(weft_new_file *file, const char *path);
// These two set `handle`. A pipe with no reader is an error.
bool weft_new_file_open_device(weft_new_file *file);
// Creates `temporary`, held, and with the permissions of the file that it is to replace.
weft_naming weft_new_file_create(weft_new_file *file);
// Writes past the buffer. A broken pipe or a limit on file size is an error, and never a signal.
bool weft_new_file_send(weft_new_file *file, const char *bytes, size_t size);
bool weft_new_file_sync(weft_new_file *file);

// The length of the folder at the start of `path`, with its last separator.
size_t weft_path_folder_length(const char *path);
unsigned long weft_process_number(void);

typedef enum weft_target_state {
    WEFT_TARGET_ABSENT,
    WEFT_TARGET_CLAIMED,
    WEFT_TARGET_HELD,
    WEFT_TARGET_READ_ONLY,
    WEFT_TARGET_FAILED, // the error is set
} weft_target_state;

// A file that is about to be replaced, moved or deleted.
typedef struct weft_target {
    weft_target_state state;
    weft_file_hold claim; // keeps other claims and holds out; the caller releases it
    char start[17];       // once claimed, its first bytes and a zero
    bool is_empty;
} weft_target;

// Does not wait. Another's claim looks like a hold.
weft_target weft_target_claim(const char *path);
// Renames `from` over the claimed file at `to`. It may release the claim first.
bool weft_target_replace(weft_target *target, const char *from, const char *to);
// Renames without replacing anything.
weft_naming weft_file_move(const char *from, const char *to);

// A claim lasts for a few system calls, so whoever meets one tries this often, 1 ms apart.
enum { WEFT_CLAIM_TRIES = 20 };
