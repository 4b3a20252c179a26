// Where presets live. A name is looked up among the user's presets for the level, the level's
// shipped ones, the user's global ones and the shipped global ones, in that order.
// Functions that fail set the error.
#pragma once

#include "base/file.h"
#include "script/preset_format.h"

enum { WEFT_FILE_NAME_SIZE = 201 };

typedef enum weft_preset_place {
    WEFT_PRESET_USER_LEVEL,
    WEFT_PRESET_SHIPPED_LEVEL,
    WEFT_PRESET_USER_GLOBAL,
    WEFT_PRESET_SHIPPED_GLOBAL,
    WEFT_PRESET_PLACES
} weft_preset_place;

typedef struct weft_presets {
    weft_memory *memory;
    weft_overlay *overlay;
    char user_dir[WEFT_PATH_SIZE / 2], assets_dir[WEFT_PATH_SIZE / 2]; // empty if there is none
    char level_folder[WEFT_FILE_NAME_SIZE];                            // empty outside any level
    bool has_entered_level;
    bool keeps_first_view; // the first level, if it has no default preset, leaves the view alone
    char path[WEFT_PATH_SIZE]; // of the file last loaded, saved or deleted
    weft_buffer unknown;       // the fields of the preset last loaded that this release lacks
    void (*warn)(void *context, const char *lines); // optional
    void *warn_context;
} weft_presets;

bool weft_presets_init(weft_presets *presets, weft_memory *memory, weft_overlay *overlay,
                       const char *user_dir, const char *assets_dir);
void weft_presets_release(weft_presets *presets);

// Loads the level's "default", or the initial settings if there is none. Entering the same level
// again keeps the view, and only checks the file.
bool weft_presets_enter_level(weft_presets *presets, const char *level);

bool weft_presets_exists(weft_presets *presets, const char *name);
// A bad file changes nothing.
bool weft_presets_load(weft_presets *presets, const char *name);
// Refuses to replace a file that it cannot read.
bool weft_presets_save(weft_presets *presets, const char *name, bool global);
// Only the user's own can be deleted.
bool weft_presets_delete(weft_presets *presets, const char *name);

// Visits each name once, in order, with the place that it would be loaded from.
bool weft_presets_list(weft_presets *presets,
                       void (*visit)(void *context, const char *name, weft_preset_place place),
                       void *context);

// Visits each level that has a preset of this name, the user's or a shipped one: once, and in
// order.
void weft_presets_list_levels(weft_presets *presets, const char *name,
                              void (*visit)(void *context, const char *level), void *context);

static inline bool weft_preset_is_own(weft_preset_place place) {
    return place == WEFT_PRESET_USER_LEVEL || place == WEFT_PRESET_USER_GLOBAL;
}
