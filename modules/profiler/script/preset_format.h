// What is inside a preset: a version, the settings that differ from their initial values, and the
// channel rules.
#pragma once

#include "overlay/settings.h"
#include "script/data.h"

enum { WEFT_PRESET_VERSION = 1 };

#define WEFT_PRESET_HEADING \
    "-- A Weft view preset. A setting that is left out has its initial value."

typedef struct weft_preset_reading {
    weft_overlay *overlay; // gets the preset if all of it is valid; NULL only checks it
    weft_buffer unknown;   // gets the fields that this release does not know, as text
    weft_buffer warnings;  // gets a line for each
} weft_preset_reading;

// A weft_data_user for a weft_preset_reading.
void weft_preset_read(const weft_data *data, void *reading);
// Puts every setting and channel back as it starts, or as the user has it if it is personal.
void weft_preset_apply_initial(weft_overlay *overlay);
void weft_preset_write(const weft_overlay *overlay, const char *unknown, weft_buffer *out);

// Converts and checks the Lua value at `index`, and pushes one value that the result depends on.
// Sets the error on failure.
bool weft_setting_from_lua(lua_State *lua, int index, const weft_setting *setting,
                           weft_setting_value *out);
// Appends the value as a Lua literal.
void weft_setting_write(const weft_setting *setting, const weft_setting_value *value,
                        weft_buffer *out);
