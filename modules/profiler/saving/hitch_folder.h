// The saved hitches in a folder, from any run, and deleting the oldest to keep under a cap. Other
// programs may add and delete files there at any time. Functions that fail set the error.
#pragma once

#include "base/file.h"

enum { WEFT_HITCH_NAME_SIZE = 96 };

typedef struct weft_hitch_file {
    uint64_t number, bytes;
    char name[WEFT_HITCH_NAME_SIZE];
} weft_hitch_file;

// Set the first three and zero the rest.
typedef struct weft_hitch_folder {
    weft_memory *memory;
    const char *path; // leaves room for a name
    uint64_t disk_budget;
    WEFT_ARRAY(weft_hitch_file) files; // oldest first
    size_t first;                      // those before it have been pruned
    uint64_t bytes, newest_number;
    size_t additions_left;  // before the next survey
    uint64_t survey_due_ns; // on the caller's clock
    uint64_t files_examined;
    bool has_additions, lacks_memory;
} weft_hitch_folder;

void weft_hitch_folder_release(weft_hitch_folder *folder);
// Reads the folder again if that is due, which is less often the more files it has. A `now_ns` of
// UINT64_MAX makes it due.
bool weft_hitch_folder_refresh(weft_hitch_folder *folder, uint64_t now_ns);
// Takes note of a file that has just been saved there.
bool weft_hitch_folder_add(weft_hitch_folder *folder, const char *name, uint64_t bytes);
// Deletes the oldest files until the rest fit. It passes over those that are read-only or open.
bool weft_hitch_folder_prune(weft_hitch_folder *folder);
