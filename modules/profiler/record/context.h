// A context is a thread or a fiber: something with a name and a stack of open zones.
#pragma once

#include "record/recorder.h"

enum { WEFT_MAX_DEPTH = 512, WEFT_CONTEXT_NAME_SIZE = 128 };

// Only the thread that runs the context touches it.
typedef struct weft_context {
    // A floor, which is no token, and then the token of the zone open at each depth from 1. With a
    // sink, what it returned for each zone is `capacity` further on.
    uint64_t *stack;
    uint64_t *top; // the innermost token, or the floor; the thread has it while the context runs
    uint32_t capacity;
    uint32_t session;    // all of the above is stale when this is not the running session
    uint32_t kept_depth; // while `lost_events`: how many open zones the collector has right
    bool lost_events;
    bool described; // the collector knows the name and group
    int group;
    char name[WEFT_CONTEXT_NAME_SIZE];
} weft_context;

// A token has the tag of the word that began its zone, under 32 bits that tell it from other calls:
// that word's stamp, or a serial number. An end is honoured only if the stack has that very token.
WEFT_ALWAYS_INLINE uint32_t weft_token_site(uint64_t token) {
    return weft_word_argument(token);
}

// The stack of every context that has no room for zones. Nothing is ever written there.
extern uint64_t weft_empty_stack[1];

bool weft_token_is_from(uint64_t token, const weft_recorder *recorder);

// Empties the context if it was last used in an earlier session.
void weft_context_join(weft_context *context, const weft_recorder *recorder);
// The context must not be running, for this or for joining.
bool weft_context_grow(weft_context *context, weft_recorder *recorder);
void weft_context_release(weft_context *context, weft_recorder *recorder);
// Call it before a change to the stack that could not be recorded.
void weft_context_lose_event(weft_context *context, uint32_t depth_left_alone);
