// Which channels are on.
#include "record/channel.h"

#include "base/text.h"
#include "record/recorder.h"

#include <string.h>

atomic_uint weft_channel_gates[WEFT_MAX_CHANNELS];

static bool should_be_on(const weft_channels *channels, const char *name,
                         weft_channel_policy policy) {
    for (size_t i = channels->rules.count; policy != WEFT_ALWAYS_ON && i-- > 0;) {
        if (weft_text_matches(channels->rules.items[i].pattern, name)) {
            return channels->rules.items[i].enabled;
        }
    }
    return policy != WEFT_OFF_BY_DEFAULT;
}

// The caller holds the lock.
static void set_gates_from(weft_channels *channels, uint32_t first) {
    const uint32_t count = weft_catalog_channel_count(channels->catalog);
    for (uint32_t channel = first; channel < count; channel++) {
        bool on = should_be_on(channels, weft_catalog_channel_name(channels->catalog, channel),
                               channels->policies[channel]);
        const bool was_on = !atomic_exchange_explicit(
            &weft_channel_gates[channel], on ? 0 : channels->session, memory_order_relaxed);
        if (on != was_on && channels->observe) {
            channels->observe(channels->observe_context, channel, on);
        }
    }
    atomic_store(&channels->gates_set, count);
}

static void remove_rules(weft_channels *channels, const char *pattern) {
    const bool all = strcmp(pattern, "*") == 0;
    size_t kept = 0;
    for (size_t i = 0; i < channels->rules.count; i++) {
        const weft_channel_rule rule = channels->rules.items[i];
        if (all || strcmp(rule.pattern, pattern) == 0) {
            weft_memory_release(channels->catalog->memory, rule.pattern, strlen(rule.pattern) + 1);
        } else {
            channels->rules.items[kept++] = rule;
        }
    }
    channels->rules.count = kept;
}

static bool add_rule(weft_channels *channels, const char *pattern, bool enabled) {
    weft_memory *memory = channels->catalog->memory;
    const size_t size = strlen(pattern) + 1;
    char *copy = weft_array_reserve(memory, &channels->rules, channels->rules.count + 1)
                     ? weft_memory_allocate(memory, size)
                     : NULL;
    if (copy) {
        remove_rules(channels, memcpy(copy, pattern, size));
        channels->rules.items[channels->rules.count++] = (weft_channel_rule){copy, enabled};
        set_gates_from(channels, 0);
    }
    return copy != NULL;
}

void weft_channels_init(weft_channels *channels, weft_catalog *catalog, uint32_t session) {
    *channels = (weft_channels){.catalog = catalog, .session = session};
    weft_mutex_init(&channels->lock);
}

void weft_channels_release(weft_channels *channels) {
    // Sites that were off must call in again, to register with the next session.
    for (uint32_t channel = 0; channel < atomic_load(&channels->gates_set); channel++) {
        atomic_store(&weft_channel_gates[channel], 0);
    }
    remove_rules(channels, "*");
    weft_array_release(channels->catalog->memory, &channels->rules);
    weft_mutex_destroy(&channels->lock);
}

const uint32_t *weft_channels_gate(weft_channels *channels, uint32_t channel) {
    if (channel >= atomic_load_explicit(&channels->gates_set, memory_order_acquire)) {
        weft_mutex_lock(&channels->lock);
        set_gates_from(channels, atomic_load(&channels->gates_set));
        weft_mutex_unlock(&channels->lock);
    }
    return (const uint32_t *)&weft_channel_gates[channel];
}

void weft_channels_rules(weft_channels *channels, void (*visit)(void *, const char *, bool),
                         void *context) {
    weft_mutex_lock(&channels->lock);
    for (size_t i = 0; i < channels->rules.count; i++) {
        visit(context, channels->rules.items[i].pattern, channels->rules.items[i].enabled);
    }
    weft_mutex_unlock(&channels->lock);
}

void weft_channels_clear_rules(weft_channels *channels) {
    weft_mutex_lock(&channels->lock);
    remove_rules(channels, "*");
    set_gates_from(channels, 0);
    weft_mutex_unlock(&channels->lock);
}

void weft_channel_enable(const char *pattern, bool enabled) {
    weft_recorder *recorder = pattern ? weft_recorder_hold() : NULL;
    if (!recorder) {
        return;
    }
    weft_mutex_lock(&recorder->channels.lock);
    if (!add_rule(&recorder->channels, pattern, enabled)) {
        weft_recorder_problem(recorder, WEFT_PROBLEM_OUT_OF_MEMORY, 0);
    }
    weft_mutex_unlock(&recorder->channels.lock);
    weft_recorder_let_go();
}

void weft_channel_set_policy(const char *channel, weft_channel_policy policy) {
    weft_recorder *recorder = weft_recorder_hold();
    if (!recorder) {
        return;
    }
    uint32_t site =
        weft_recorder_site(recorder, WEFT_SITE_CHANNEL, &(weft_source){.name = channel});
    if (site) {
        const uint32_t number = weft_catalog_site(&recorder->catalog, site)->channel;
        weft_channels *channels = &recorder->channels;
        weft_mutex_lock(&channels->lock);
        channels->policies[number] = (uint8_t)policy;
        set_gates_from(channels, WEFT_MIN(number, atomic_load(&channels->gates_set)));
        weft_mutex_unlock(&channels->lock);
    }
    weft_recorder_let_go();
}

bool weft_channel_is_enabled(const char *channel) {
    weft_recorder *recorder = channel ? weft_recorder_hold() : NULL;
    if (!recorder) {
        return false;
    }
    const uint32_t site = weft_catalog_find(&recorder->catalog, WEFT_SITE_CHANNEL, NULL, channel);
    weft_channels *channels = &recorder->channels;
    weft_mutex_lock(&channels->lock);
    const bool on =
        should_be_on(channels, channel,
                     site ? channels->policies[weft_catalog_site(&recorder->catalog, site)->channel]
                          : WEFT_ON_BY_DEFAULT);
    weft_mutex_unlock(&channels->lock);
    weft_recorder_let_go();
    return on;
}
