// Decides who may talk to the server.
#pragma once

#include <stdbool.h>

enum { WEFT_MIN_TOKEN = 16, WEFT_MAX_TOKEN = 64 };

typedef struct weft_guard {
    char token[WEFT_MAX_TOKEN + 1];
    bool loopback;    // the server listens on nothing else
    char machine[80]; // this machine's name, by which others may reach it unless `loopback`
} weft_guard;

// Sets the error unless it is long enough, and safe in an address.
bool weft_guard_set_token(weft_guard *guard, const char *token);

// Why a request is refused, or NULL if it is not. Each argument is NULL if the request lacks it.
const char *weft_guard_refusal(const weft_guard *guard, const char *host, const char *origin,
                               const char *token);
