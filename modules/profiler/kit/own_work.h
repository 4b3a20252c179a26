// What drawing the kit costs, such as a driver's compiling of its shaders. It is Weft's own time,
// so it makes no hitch and is no cause. The overlay accounts for itself, and must not be inside
// this.
#pragma once

#include <weft/weft.h>

typedef struct weft_own_work {
    weft_zone zone;
    int64_t began; // negative if Weft was not running
} weft_own_work;

// `name` is that of a zone in Weft's own channel.
weft_own_work weft_own_work_begin(const char *name);
void weft_own_work_end(weft_own_work work);
