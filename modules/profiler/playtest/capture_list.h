// The captures under some files and folders, and those of them that turned out to be bad.
#pragma once

#include "base/file.h"

// Offsets in the list's `texts`. A folder's name is kept once, however many files it has.
typedef struct weft_listed_file {
    uint32_t folder, name;
} weft_listed_file;

typedef struct weft_bad_file {
    uint32_t path, error; // likewise
} weft_bad_file;

// Start one as (weft_capture_list){.texts.memory = memory}, with the callbacks that are wanted.
typedef struct weft_capture_list {
    weft_buffer texts;
    WEFT_ARRAY(weft_listed_file) files; // in the order given, and by name within a folder
    WEFT_ARRAY(weft_bad_file) bad;
    void (*complain)(const char *error);                 // is told of each bad one as it is found
    void (*warn)(const char *path, const char *missing); // of each that was cut short, but is used
} weft_capture_list;

typedef struct weft_path_text {
    char text[WEFT_PATH_SIZE];
} weft_path_text;

// Adds a file of any name, or the .weft files in a folder and in those below it. A folder that
// cannot be read is listed as bad. False, with the error set, when out of memory.
bool weft_capture_list_add(weft_capture_list *list, const char *path);
// Lists a path as bad, for the reason in weft_last_error. False as above.
bool weft_capture_list_reject(weft_capture_list *list, const char *path);
// Puts the bad ones in order of path, since threads find them in any. False as above.
bool weft_capture_list_sort_bad(weft_capture_list *list);
void weft_capture_list_release(weft_capture_list *list);

weft_path_text weft_capture_list_path(const weft_capture_list *list, size_t file);
// With ~ for the home folder, for what is passed around. Call weft_home_find first.
weft_path_text weft_shared_text(const char *text);

static inline const char *weft_capture_list_text(const weft_capture_list *list, uint32_t offset) {
    return list->texts.bytes.items + offset;
}
