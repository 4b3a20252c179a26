// Which channels are on: the user's rules, the program's policies, and the gates that sites test.
#pragma once

#include "record/catalog.h"

typedef struct weft_channel_rule {
    char *pattern;
    bool enabled;
} weft_channel_rule;

typedef struct weft_channels {
    weft_catalog *catalog;
    uint32_t session;
    weft_mutex lock;
    WEFT_ARRAY(weft_channel_rule) rules; // oldest first
    atomic_uint gates_set;               // channels below this number have a gate that is right
    // Told of each channel that goes off or on again, under the lock. It may be NULL.
    void (*observe)(void *context, uint32_t channel, bool on);
    void *observe_context;
    uint8_t policies[WEFT_MAX_CHANNELS];
} weft_channels;

void weft_channels_init(weft_channels *channels, weft_catalog *catalog, uint32_t session);
void weft_channels_release(weft_channels *channels);

// Holds the session's number while the channel is off, and 0 while it is on. Gates are static, so
// a site may keep the pointer for ever.
const uint32_t *weft_channels_gate(weft_channels *channels, uint32_t channel);

// The gates by channel. One is right once weft_channels_gate has returned it in this session.
extern atomic_uint weft_channel_gates[WEFT_MAX_CHANNELS];

static inline bool weft_channels_is_on(weft_channels *channels, uint32_t channel) {
    return !WEFT_LOAD_(weft_channels_gate(channels, channel));
}

// Visits the rules oldest first. `visit` must not change channels.
void weft_channels_rules(weft_channels *channels,
                         void (*visit)(void *context, const char *pattern, bool enabled),
                         void *context);
// Forgets every rule, which puts each channel back as its policy has it.
void weft_channels_clear_rules(weft_channels *channels);
