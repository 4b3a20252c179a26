// The web server, in a build that defines WEFT_WITH_MICROHTTPD. In others, starting it fails.
#pragma once

#include "remote/completer.h"
#include "remote/guard.h"
#include "remote/line_queue.h"
#include "remote/subject.h"

#include <weft/viewer.h>

#include <stdio.h>

enum { WEFT_CLIENT_PATIENCE_S = 10 }; // for one that sends nothing, or takes nothing

// Start one as {.inbox.lock = WEFT_MUTEX_INIT}. It may be started again after it has stopped.
// `viewers`, `inbox` and `completer` may be used from any thread at any time.
typedef struct weft_server {
    weft_subject *subject;
    weft_guard guard;
    uint32_t max_viewers;
    uint32_t ip; // in network order
    uint16_t port;
    char address[sizeof(((weft_viewer_status *)NULL)->address)];
    struct MHD_Daemon *daemon; // NULL unless it is serving
    int listener;              // the daemon's, which closes it
    atomic_bool stopping, downloading;
    FILE *download; // a running program's; it belongs to whoever set `downloading`
    atomic_uint viewers;
    weft_line_queue inbox;
    weft_completer completer;
} weft_server;

// The subject must outlive it. With no token in `config`, it keeps the one it had before, so that
// open pages can come back. Sets the error on failure.
bool weft_server_start(weft_server *server, weft_subject *subject,
                       const weft_viewer_config *config);
void weft_server_stop(weft_server *server);
