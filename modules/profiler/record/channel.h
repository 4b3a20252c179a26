// Which zones are recorded: the user's rules for channels and for zones, the program's policies,
// and the gates that sites test.
#pragma once

#include "base/compiler.h"
#include "record/mute_rules.h"

typedef struct weft_channel_rule {
    char *pattern;
    bool enabled;
} weft_channel_rule;

typedef struct weft_channels {
    weft_catalog *catalog;
    uint32_t session;
    weft_mutex lock;
    WEFT_ARRAY(weft_channel_rule) rules; // oldest first
    WEFT_ARRAY(weft_mute_rule) mutes;    // the same
    atomic_uint gates_set;               // channels below this number have a gate that is right
    // Told of each channel or pattern that goes off or on again, under the lock. It may be NULL.
    void (*observe)(void *context, const weft_site *switched, bool on);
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

// The same kind of gate for a zone that has a static record. It is also shut while the zone is
// muted.
const uint32_t *weft_channels_zone_gate(weft_channels *channels, const weft_site *zone);

// A site's ruling is this count plus a weft_ruling_kind. Each switch moves the count on, so it
// costs nothing for the names that were made at run time, however many there are.
extern atomic_uint weft_ruling_epoch;
typedef enum weft_ruling_kind { WEFT_RULED_ON, WEFT_RULED_OFF } weft_ruling_kind;

// Both kinds are false of a zone that has not been judged since the latest switch.
WEFT_ALWAYS_INLINE bool weft_ruling_is(const weft_site *zone, weft_ruling_kind kind) {
    if (kind == WEFT_RULED_ON) {
        return weft_atomics_are_equal(&weft_ruling_epoch, &zone->ruling);
    }
    return atomic_load_explicit(&zone->ruling, memory_order_relaxed) ==
           atomic_load_explicit(&weft_ruling_epoch, memory_order_relaxed) + kind;
}

bool weft_channels_judge(weft_channels *channels, const weft_site *zone);

// Whether the zone's channel is on, and it is not muted.
WEFT_ALWAYS_INLINE bool weft_channels_want(weft_channels *channels, const weft_site *zone) {
    if (WEFT_LIKELY(weft_ruling_is(zone, WEFT_RULED_ON))) {
        return true;
    }
    return !weft_ruling_is(zone, WEFT_RULED_OFF) && weft_channels_judge(channels, zone);
}

// Each visits its rules oldest first. `visit` must not change any, and its marks are ignored.
typedef void weft_rule_visitor(void *context, const char *pattern, bool enabled);
void weft_channels_rules(weft_channels *channels, weft_rule_visitor *visit, void *context);
void weft_channels_mutes(weft_channels *channels, weft_rule_visitor *visit, void *context);
bool weft_channels_has_mutes(weft_channels *channels);
// Forgets every rule for channels, which puts each back as its policy has it.
void weft_channels_clear_rules(weft_channels *channels);
