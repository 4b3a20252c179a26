// The one table of view settings, and what scripts and presets may ask of an overlay.
// Menus, prof.set, completion, help, presets and the reference page all derive from the table.
#pragma once

#include "history/history.h"
#include "recording/recording.h"

#include <weft/overlay.h>

typedef enum weft_setting_type {
    WEFT_SETTING_FLAG,    // flag
    WEFT_SETTING_NUMBER,  // number, from min to max
    WEFT_SETTING_INTEGER, // the same, and whole
    WEFT_SETTING_CHOICE,  // text, one of `choices`
    WEFT_SETTING_TEXT,    // text
    WEFT_SETTING_LIST,    // items; each is one of `choices`, if there are any
} weft_setting_type;

// What a text or a list's items name, for completion. Names that have not appeared yet are valid.
typedef enum weft_setting_names {
    WEFT_NAMES_NOTHING,
    WEFT_NAMES_ZONES, // "channel/name"
    WEFT_NAMES_PLOTS,
    WEFT_NAMES_CHANNELS,
    WEFT_NAMES_TRACKS,
    WEFT_NAMES_POOLS,
} weft_setting_names;

typedef struct weft_setting_value {
    bool flag;
    double number;
    const char *text;
    const char *const *items;
    size_t count;
} weft_setting_value;

typedef struct weft_setting {
    const char *name;
    weft_setting_type type;
    weft_setting_value initial;
    double min, max;            // for a list, `max` is the most items
    const char *const *choices; // ends with NULL
    weft_setting_names names;
    bool transient; // of the moment, like "visible" and "paused": presets leave it alone
    bool personal;  // the user's, like "scale": only a preset that names it changes it
    const char *help;
} weft_setting;

// In the order that presets and the reference list them.
size_t weft_setting_count(void);
const weft_setting *weft_setting_at(size_t index);
const weft_setting *weft_setting_find(const char *name);
// Sets the error, naming the setting and what it takes, if the value is not allowed.
bool weft_setting_check(const weft_setting *setting, const weft_setting_value *value);

// Its strings last until the setting next changes.
weft_setting_value weft_overlay_get_value(const weft_overlay *overlay, const weft_setting *setting);
// Checks and copies the value. On failure it sets the error and changes nothing.
bool weft_overlay_set_value(weft_overlay *overlay, const weft_setting *setting,
                            const weft_setting_value *value);

// The same for a value that the user chose: that of a personal setting becomes their own.
bool weft_overlay_choose_value(weft_overlay *overlay, const weft_setting *setting,
                               const weft_setting_value *value);
// Of a personal setting. A preset may have put another in its place for now.
weft_setting_value weft_overlay_get_own_value(const weft_overlay *overlay,
                                              const weft_setting *setting);
// After some frames in sight, it gives a notice for each zone or plot in the settings that has not
// appeared, if one of nearly that name has.
void weft_overlay_check_names(weft_overlay *overlay);

// What the presets menu calls. Those that fail set the error, which the overlay shows.
typedef struct weft_preset_menu {
    // `own` is true for the user's presets, which can be deleted.
    void (*list)(void *context, void (*visit)(void *list, const char *name, bool own), void *list);
    bool (*load)(void *context, const char *name);
    bool (*save)(void *context, const char *name);
    bool (*remove)(void *context, const char *name);
    void *context;
    // Optional. The user's own value of a personal setting has changed.
    void (*keep)(void *context, const weft_setting *setting);
} weft_preset_menu;

// What F2 does with 1, and Shift+F2 with -1. The panels take the place of the one with the focus.
void weft_overlay_step_view(weft_overlay *overlay, int step);

// What Shift+F1 does.
void weft_overlay_toggle_navigation(weft_overlay *overlay);
// For a host whose user can bind keys: the overlay no longer takes Shift+F1 and Shift+F2 itself.
void weft_overlay_leave_chords_to_host(weft_overlay *overlay);

// Copies `menu`. NULL takes the presets menu away.
void weft_overlay_set_preset_menu(weft_overlay *overlay, const weft_preset_menu *menu);

// Between these two the overlay's settings stay valid, even after weft_overlay_destroy.
void weft_overlay_retain(weft_overlay *overlay);
void weft_overlay_release(weft_overlay *overlay);

// Shows an opened capture under `title`, or the running program again if NULL. The recording
// must last until it is replaced or the overlay is destroyed.
void weft_overlay_show_recording(weft_overlay *overlay, const weft_recording *recording,
                                 const char *title);

// Names the key that explains a hitch, for notices: "F4" at first, and "" if none does.
void weft_overlay_set_explain_key(weft_overlay *overlay, const char *key);
// Whether a notice is on the screen, or would be at the next draw.
bool weft_overlay_has_notices(const weft_overlay *overlay);
