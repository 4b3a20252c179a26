// A context is a thread or a fiber: something with a name and a stack of open zones.
#pragma once

#include "record/recorder.h"

enum { WEFT_MAX_DEPTH = 512, WEFT_CONTEXT_NAME_SIZE = 128 };

// Only the thread that runs the context touches it.
typedef struct weft_context {
    // The token of each open zone. With a sink, what it returned for each follows at `capacity`.
    uint64_t *stack;
    uint32_t depth, capacity;
    uint64_t serial;     // the upper part of the latest token
    uint32_t session;    // all of the above is stale when this is not the running session
    uint32_t kept_depth; // while `lost_events`: how many open zones the collector has right
    bool lost_events;
    bool described; // the collector knows the name and group
    int group;
    char name[WEFT_CONTEXT_NAME_SIZE];
} weft_context;

// A token holds, from the top: a serial number, the session's low bits, the site, and the depth
// counted from 1. An end is honoured only if the stack has that very token at that depth.
enum { WEFT_TOKEN_SITE_SHIFT = 10, WEFT_TOKEN_SESSION_SHIFT = 30, WEFT_TOKEN_SERIAL_SHIFT = 36 };

WEFT_ALWAYS_INLINE uint32_t weft_token_depth(uint64_t token) {
    return token & ((1u << WEFT_TOKEN_SITE_SHIFT) - 1);
}

WEFT_ALWAYS_INLINE uint32_t weft_token_site(uint64_t token) {
    return token >> WEFT_TOKEN_SITE_SHIFT & (WEFT_MAX_SITES - 1);
}

// The stack has room.
WEFT_ALWAYS_INLINE uint64_t weft_context_push(weft_context *context, uint32_t depth,
                                              uint32_t site) {
    context->serial += (uint64_t)1 << WEFT_TOKEN_SERIAL_SHIFT;
    const uint64_t token = context->serial | site << WEFT_TOKEN_SITE_SHIFT | (depth + 1);
    context->stack[depth] = token;
    context->depth = depth + 1;
    return token;
}

static inline bool weft_context_has(const weft_context *context, uint64_t token) {
    const uint32_t index = weft_token_depth(token) - 1;
    return index < context->depth && context->stack[index] == token;
}

bool weft_token_is_from(uint64_t token, const weft_recorder *recorder);

// Empties the context if it was last used in an earlier session.
void weft_context_join(weft_context *context, const weft_recorder *recorder);
bool weft_context_grow(weft_context *context, weft_recorder *recorder);
void weft_context_release(weft_context *context, weft_recorder *recorder);
// Call it before a change to the stack that could not be recorded.
void weft_context_lose_event(weft_context *context, uint32_t depth_left_alone);
