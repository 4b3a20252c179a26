// The functions of civetweb that the server uses. They are loaded when it first starts, so that a
// program needs civetweb only in order to serve, and never to link.
#pragma once

#include <civetweb.h>
#include <stdbool.h>

// clang-format off
#define WEFT_CIVET_FUNCTIONS(X) \
    X(struct mg_context *, start, (const struct mg_callbacks *, void *, const char **)) \
    X(void, stop, (struct mg_context *)) \
    X(void, set_websocket_handler, (struct mg_context *, const char *, mg_websocket_connect_handler, \
                                    mg_websocket_ready_handler, mg_websocket_data_handler, \
                                    mg_websocket_close_handler, void *)) \
    X(int, get_server_ports, (const struct mg_context *, int, struct mg_server_port *)) \
    X(struct mg_context *, get_context, (const struct mg_connection *)) \
    X(void *, get_user_data, (const struct mg_context *)) \
    X(const struct mg_request_info *, get_request_info, (const struct mg_connection *)) \
    X(const char *, get_header, (const struct mg_connection *, const char *)) \
    X(int, get_var, (const char *, size_t, const char *, char *, size_t)) \
    X(const char *, get_response_code_text, (const struct mg_connection *, int)) \
    X(void, disable_connection_keep_alive, (struct mg_connection *)) \
    X(int, read, (struct mg_connection *, void *, size_t)) \
    X(int, write, (struct mg_connection *, const void *, size_t)) \
    X(int, websocket_write, (struct mg_connection *, int, const char *, size_t))
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration
#define WEFT_CIVET_FIELD(result, name, parameters) result(*name) parameters;

typedef struct weft_civet_functions {
    WEFT_CIVET_FUNCTIONS(WEFT_CIVET_FIELD)
} weft_civet_functions;

extern weft_civet_functions weft_civet;

// Fills in weft_civet, once. Sets the error on failure.
bool weft_civet_load(void);
