// How a format tells its caller how far it has got.
#pragma once

#include <stdint.h>

// A zeroed one tells nobody.
typedef struct weft_progress {
    // `activity` is a word such as "Reading". `total` is 0 if it is not known.
    void (*show)(void *context, const char *activity, uint64_t done, uint64_t total);
    void *context;
} weft_progress;

static inline void weft_progress_show(weft_progress progress, const char *activity, uint64_t done,
                                      uint64_t total) {
    if (progress.show) {
        progress.show(progress.context, activity, done, total);
    }
}
