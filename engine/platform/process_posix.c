// Settings of the whole process on POSIX systems.
#include "engine/platform/process.h"

#include <stdlib.h>

void process_prepare(bool headless) {
    (void)headless; // text passes through as bytes here, and SDL follows the display's scale
}

bool process_has_offscreen_video(void) {
    return true;
}

const char *process_get_variable(const char *name) {
    return getenv(name);
}
