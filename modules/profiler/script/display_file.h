// display.lua in the user's folder, which keeps the personal settings from one run to the next.
#pragma once

#include "base/memory.h"
#include "overlay/settings.h"

// Both set the error if false. With no folder they do nothing, and a missing file is no error.
// A bad file changes nothing.
bool weft_display_file_load(weft_memory *memory, const char *user_dir, weft_overlay *overlay);
// Changes one setting in the file and keeps the rest. It refuses a file that it cannot read.
bool weft_display_file_keep(weft_memory *memory, const char *user_dir, const weft_setting *setting,
                            const weft_setting_value *value);
