// The little of RFC 6455 that a server needs in order to send.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WEFT_WEBSOCKET_ACCEPT_SIZE = 29, WEFT_WEBSOCKET_MAX_HEAD = 10 };

typedef enum weft_websocket_kind {
    WEFT_WEBSOCKET_BINARY = 2,
    WEFT_WEBSOCKET_CLOSE = 8,
} weft_websocket_kind;

// The Sec-WebSocket-Accept for a client's key. False if `key` is NULL or of the wrong length.
bool weft_websocket_accept(const char *key, char out[WEFT_WEBSOCKET_ACCEPT_SIZE]);
// What goes before a whole message of `size` bytes. Returns its length.
size_t weft_websocket_head(weft_websocket_kind kind, uint64_t size,
                           uint8_t out[WEFT_WEBSOCKET_MAX_HEAD]);
