// The functions of libmicrohttpd that the server uses. They are loaded when it first starts, so
// that a program needs the library only in order to serve, and never to link.
#pragma once

#include <microhttpd.h>
#include <stdbool.h>

// clang-format off
#define WEFT_HTTP_FUNCTIONS(X)                                                         \
    X(start_daemon) X(stop_daemon) X(is_feature_supported) X(lookup_connection_value)  \
    X(create_response_from_buffer) X(create_response_from_callback)                    \
    X(create_response_for_upgrade) X(add_response_header) X(queue_response)            \
    X(destroy_response) X(upgrade_action)
// clang-format on

// C11 cannot take these types from the library's header, so microhttpd.c checks them against it.
typedef struct weft_http_functions {
    struct MHD_Daemon *(*start_daemon)(unsigned flags, uint16_t port, MHD_AcceptPolicyCallback,
                                       void *, MHD_AccessHandlerCallback, void *, ...);
    void (*stop_daemon)(struct MHD_Daemon *);
    enum MHD_Result (*is_feature_supported)(enum MHD_FEATURE);
    const char *(*lookup_connection_value)(struct MHD_Connection *, enum MHD_ValueKind,
                                           const char *key);
    struct MHD_Response *(*create_response_from_buffer)(size_t size, void *bytes,
                                                        enum MHD_ResponseMemoryMode);
    struct MHD_Response *(*create_response_from_callback)(uint64_t size, size_t block_size,
                                                          MHD_ContentReaderCallback, void *,
                                                          MHD_ContentReaderFreeCallback);
    struct MHD_Response *(*create_response_for_upgrade)(MHD_UpgradeHandler, void *);
    enum MHD_Result (*add_response_header)(struct MHD_Response *, const char *name,
                                           const char *value);
    enum MHD_Result (*queue_response)(struct MHD_Connection *, unsigned status,
                                      struct MHD_Response *);
    void (*destroy_response)(struct MHD_Response *);
    enum MHD_Result (*upgrade_action)(struct MHD_UpgradeResponseHandle *, enum MHD_UpgradeAction,
                                      ...);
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
