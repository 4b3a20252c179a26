// The black boxes in a folder, which other programs may share.
#pragma once

#include "base/file.h"

typedef struct weft_box_folder {
    weft_memory *memory;
    char path[WEFT_PATH_SIZE]; // absolute
    char program[32];          // this one's name, as files have it
} weft_box_folder;

// Creates it if need be. Sets the error on failure.
bool weft_box_folder_open(weft_box_folder *folder, weft_memory *memory, const char *path,
                          const char *program);
// A path that no file has, and another for its spare.
void weft_box_folder_name(const weft_box_folder *folder, char path[WEFT_PATH_SIZE],
                          char spare[WEFT_PATH_SIZE]);
// Gives the path of this program's latest death that no earlier call has found.
void weft_box_folder_take_death(const weft_box_folder *folder, char out[WEFT_PATH_SIZE]);
// Deletes the spares that dead runs left, and the oldest captures until those other than `own` take
// no more than `bytes`. It passes over files that are renamed, read-only or in use.
void weft_box_folder_prune(const weft_box_folder *folder, const char *own, uint64_t bytes);
