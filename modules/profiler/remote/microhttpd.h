// The functions of libmicrohttpd that the server uses. They are loaded when it first starts, so
// that a program needs the library only in order to serve, and never to link.
#pragma once

#include "base/compiler.h"

#include <microhttpd.h>
#include <stdbool.h>

// clang-format off
#define WEFT_HTTP_FUNCTIONS(X)                                                         \
    X(start_daemon) X(stop_daemon) X(is_feature_supported) X(lookup_connection_value)  \
    X(create_response_from_buffer) X(create_response_from_callback)                    \
    X(create_response_for_upgrade) X(add_response_header) X(queue_response)            \
    X(destroy_response) X(upgrade_action)
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): the name is being declared
#define WEFT_HTTP_FIELD(name) WEFT_TYPE_OF(MHD_##name) * name;

typedef struct weft_http_functions {
    WEFT_HTTP_FUNCTIONS(WEFT_HTTP_FIELD)
} weft_http_functions;

extern weft_http_functions weft_http;

// Fills in weft_http, once. Sets the error on failure.
bool weft_http_load(void);

// The server's callbacks, in routes.c and page_feed.c. `server` is a weft_server.
enum MHD_Result weft_server_route(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *body,
                                  size_t *body_size, void **state);
void weft_server_end_request(void *server, struct MHD_Connection *connection, void **state,
                             enum MHD_RequestTerminationCode why);
void weft_server_feed_page(void *server, struct MHD_Connection *connection, void *state,
                           const char *early_bytes, size_t early_size, MHD_socket socket,
                           struct MHD_UpgradeResponseHandle *upgrade);
