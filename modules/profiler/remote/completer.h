// One line on its way to the game's thread to be completed, and the answer on its way back.
#pragma once

#include "remote/line_queue.h"

#include <weft/viewer.h>

// A zeroed one is ready.
typedef struct weft_completer {
    atomic_int stage; // says who owns the rest
    char line[WEFT_QUEUED_LINE_SIZE];
    weft_viewer_completion answer;
} weft_completer;

// On a server's thread. It waits for the game, and is false if that does not answer in time.
bool weft_completer_ask(weft_completer *completer, const char *line, weft_viewer_completion *out);
// On the game's thread, which never waits. With nothing asked, it reads one atomic variable.
void weft_completer_serve(weft_completer *completer,
                          void (*complete)(void *, const char *, weft_viewer_completion *),
                          void *context);
