// The watcher: a thread that looks at the program's threads only while a frame is overdue. It notes
// the call that each is asleep in and its file, a mutex's owner, and call stacks, for weft_explain.
// It needs no privilege. Except on Linux and Windows, starting fails, and all else goes on.
// Any thread may call these. Those that return int return 0 on success; see weft_last_error.
#ifndef WEFT_WATCH_H
#define WEFT_WATCH_H

#include "weft.h"

WEFT_C_BEGIN_

// A zero field means its default.
typedef struct weft_watch_config {
    // A frame is overdue after this long. By default that follows the running median and
    // weft_hitch_configure, and is a little over a usual frame.
    double overdue_ms;
    // A running thread hands over its stack in a handler of SIGURG, on an alternate signal stack.
    // With this the watcher sets up neither, and has the stacks only of threads that are asleep.
    bool no_signal;
} weft_watch_config;

// Starts it, or starts it again with another `config`, which may be NULL. It fails on a clock of
// the program's own. weft_shutdown stops it too.
WEFT_API int weft_watch_start(const weft_watch_config *config);
WEFT_API void weft_watch_stop(void);

typedef struct weft_watch_status {
    bool running;
    int64_t overdue_ns;               // after which it would look at the current frame
    uint64_t frames, sightings, lost; // since weft_init; the frames are those that it looked at
    char refusal[256]; // why it did not start, or has no stacks of running threads; or ""
} weft_watch_status;

WEFT_API int weft_watch_status_get(weft_watch_status *out);

WEFT_C_END_

#if !WEFT_ENABLED
#define weft_watch_start(...) WEFT_SKIP_AS_(int, weft_watch_start(__VA_ARGS__))
#define weft_watch_stop() WEFT_SKIP_(weft_watch_stop())
#define weft_watch_status_get(...) WEFT_SKIP_AS_(failure, weft_watch_status_get(__VA_ARGS__))
#endif

#endif
