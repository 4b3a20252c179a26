// The black box: a run that dies leaves one capture, which says how, and a clean run leaves none.
// Any thread may call these. Those that return int return 0 on success; see weft_last_error.
#ifndef WEFT_BLACKBOX_H
#define WEFT_BLACKBOX_H

#include "weft.h"

WEFT_C_BEGIN_

// A zero field means its default.
typedef struct weft_blackbox_config {
    double seconds; // the least that a capture goes back; 10 by default
    // For the black box's files in the folder, from all runs: 1 GiB by default, and at least 1 MiB.
    // The oldest make way. A run keeps fewer seconds if those take more than a quarter of it.
    uint64_t disk_budget;
} weft_blackbox_config;

// Creates the folder if need be, and keeps a file there until weft_blackbox_stop, weft_shutdown or
// exit deletes it. `config` may be NULL. Starting again replaces the earlier folder and settings.
// It handles the signals of a crash, and then passes each on to the program's own handler.
WEFT_API int weft_blackbox_start(const char *folder, const weft_blackbox_config *config);
WEFT_API void weft_blackbox_stop(void);

typedef struct weft_blackbox_status {
    bool running;
    char path[4096]; // of this run's file
    // The capture of this program's latest death in the folder, if no earlier start found it; or
    // "".
    char last_death[4096];
    char error[400]; // why the file is not being kept up, such as a full disk; or "". It tries
                     // again.
} weft_blackbox_status;

WEFT_API int weft_blackbox_status_get(weft_blackbox_status *out);

WEFT_C_END_

#if !WEFT_ENABLED
#define weft_blackbox_start(...) WEFT_SKIP_AS_(int, weft_blackbox_start(__VA_ARGS__))
#define weft_blackbox_stop() WEFT_SKIP_(weft_blackbox_stop())
#define weft_blackbox_status_get(...) WEFT_SKIP_AS_(failure, weft_blackbox_status_get(__VA_ARGS__))
#endif

#endif
