// Serves the running program's history to a web browser, from threads of Weft's own. It needs a
// build with libmicrohttpd. For a page that opens from disk, save a capture to a name that ends in
// .html. Any thread may call these. Those that return int return 0 on success; see weft_last_error.
#ifndef WEFT_VIEWER_H
#define WEFT_VIEWER_H

#include "weft.h"

WEFT_C_BEGIN_

// A zero field means its default. Strings are copied.
typedef struct weft_viewer_config {
    const char *host;     // the IPv4 address to listen on: "127.0.0.1"
    const char *token;    // 16 to 64 letters, digits, - and _; the last server's, or a random one
    uint32_t port;        // by default any free one
    uint32_t max_viewers; // 4, and at most 32
    bool commands;        // whether the page's console line is accepted
} weft_viewer_config;

typedef struct weft_viewer_status {
    bool serving;
    uint32_t viewers;  // pages that are connected
    char address[192]; // to open in a browser; it holds the token, so whoever has it is let in
} weft_viewer_status;

// `config` may be NULL. One server runs at a time, until weft_viewer_stop or weft_shutdown.
WEFT_API int weft_viewer_start(const weft_viewer_config *config);
// Waits for the server's threads. With no server, it does nothing.
WEFT_API void weft_viewer_stop(void);

// With no server, `out` is zeroed.
WEFT_API void weft_viewer_status_get(weft_viewer_status *out);
// Reads one atomic variable.
WEFT_API bool weft_viewer_is_connected(void);

// Calls `run`, on this thread, with each console line that has arrived, oldest first. Call it once
// a frame; with nothing waiting it reads one atomic variable. A line has up to 4095 bytes, and
// lasts until `run` returns. `run` may call any function of Weft's. Its reply is a WEFT_MESSAGE.
WEFT_API void weft_viewer_run_commands(void (*run)(void *context, const char *line), void *context);

// What Tab offers in the page's console line.
typedef struct weft_viewer_completion {
    uint32_t start;        // the offset of the first byte of the line that is replaced
    char replacement[128]; // for the text from there on
    char choices[2048];    // shown under the line
} weft_viewer_completion;

// If Tab has been pressed, calls `complete` on this thread with the line up to the cursor. `out`
// starts as leaving the line alone. Call it beside weft_viewer_run_commands, or never.
WEFT_API void weft_viewer_complete(void (*complete)(void *context, const char *line,
                                                    weft_viewer_completion *out),
                                   void *context);

WEFT_C_END_

#if !WEFT_ENABLED
// There is nothing to serve, so starting fails.
WEFT_INLINE_ void weft_viewer_status_clear_(weft_viewer_status *out) {
    const weft_viewer_status none = {WEFT_EMPTY_};
    *out = none;
}
#define weft_viewer_start(...) WEFT_SKIP_AS_(failure, weft_viewer_start(__VA_ARGS__))
#define weft_viewer_stop() WEFT_SKIP_(weft_viewer_stop())
#define weft_viewer_status_get(...) weft_viewer_status_clear_(__VA_ARGS__)
#define weft_viewer_is_connected() WEFT_SKIP_AS_(bool, weft_viewer_is_connected())
#define weft_viewer_run_commands(...) WEFT_SKIP_(weft_viewer_run_commands(__VA_ARGS__))
#define weft_viewer_complete(...) WEFT_SKIP_(weft_viewer_complete(__VA_ARGS__))
#endif

#endif
