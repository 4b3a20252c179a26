// A ring of replies under a lock that is held only for a copy.
#include "remote/replies.h"

#include "base/compiler.h"

void weft_replies_keep(weft_replies *replies, const weft_reply *reply) {
    weft_mutex_lock(&replies->lock);
    replies->latest[replies->count++ % WEFT_KEPT_REPLIES] = *reply;
    weft_mutex_unlock(&replies->lock);
}

bool weft_replies_read(weft_replies *replies, uint64_t *next, weft_reply *out) {
    weft_mutex_lock(&replies->lock);
    const bool any = *next < replies->count;
    if (any) {
        *next = replies->count - WEFT_MIN(replies->count - *next, WEFT_KEPT_REPLIES);
        *out = replies->latest[(*next)++ % WEFT_KEPT_REPLIES];
    }
    weft_mutex_unlock(&replies->lock);
    return any;
}

void weft_replies_clear(weft_replies *replies) {
    weft_mutex_lock(&replies->lock);
    replies->count = 0;
    weft_mutex_unlock(&replies->lock);
}
