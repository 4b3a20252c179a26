// Which channels are on, and which zones are muted.
#include "record/channel.h"

#include "base/text.h"
#include "record/thread.h"

#include <string.h>

atomic_uint weft_channel_gates[WEFT_MAX_CHANNELS];
atomic_uint weft_ruling_epoch = 2; // even, and never the 0 that a new site has

// By site. Only those of zones with static records are touched. Each channel's site heads a list of
// those zones, through `next_gated`.
static atomic_uint zone_gates[WEFT_MAX_SITES];

enum { END_OF_GATED = WEFT_MAX_SITES };

// ---- Gates and rulings. The caller holds the lock -------------------------------------------

// The catalog leaves three fields of a site to this file.
static weft_site *switched_site(const weft_channels *channels, uint32_t id) {
    return &channels->catalog->pages[id / WEFT_SITES_PER_PAGE][id % WEFT_SITES_PER_PAGE];
}

// The first after a channel's site, the next after a zone's, or NULL.
static weft_site *next_gated_zone(const weft_channels *channels, const weft_site *site) {
    const uint32_t next = site->next_gated;
    return next && next != END_OF_GATED ? switched_site(channels, next) : NULL;
}

static weft_site *site_of_channel(const weft_channels *channels, uint32_t channel) {
    return switched_site(channels, channels->catalog->channels[channel]);
}

static void set_zone_gate(const weft_channels *channels, const weft_site *zone) {
    const bool off = zone->is_muted || atomic_load(&weft_channel_gates[zone->channel]);
    atomic_store_explicit(&zone_gates[zone->id], off ? channels->session : 0, memory_order_relaxed);
}

static void outdate_rulings(void) {
    const unsigned next = atomic_load(&weft_ruling_epoch) + 2;
    atomic_store(&weft_ruling_epoch, next ? next : 2);
}

static void switch_one_channel(weft_channels *channels, uint32_t channel, bool on) {
    if (on == !atomic_load(&weft_channel_gates[channel])) {
        return;
    }
    atomic_store(&weft_channel_gates[channel], on ? 0 : channels->session);
    for (const weft_site *zone = site_of_channel(channels, channel);
         (zone = next_gated_zone(channels, zone));) {
        set_zone_gate(channels, zone);
    }
    outdate_rulings();
    if (channels->observe) {
        channels->observe(channels->observe_context, site_of_channel(channels, channel), on);
    }
}

static bool is_muted_now(const weft_channels *channels, const weft_site *zone) {
    return weft_mute_rules_silence(channels->catalog, channels->mutes.items, channels->mutes.count,
                                   zone);
}

static bool should_be_on(const weft_channels *channels, const char *name,
                         weft_channel_policy policy) {
    for (size_t i = channels->rules.count; policy != WEFT_ALWAYS_ON && i-- > 0;) {
        if (weft_text_matches(channels->rules.items[i].pattern, name)) {
            return channels->rules.items[i].enabled;
        }
    }
    return policy != WEFT_OFF_BY_DEFAULT;
}

static void apply_every_rule(weft_channels *channels, uint32_t channel) {
    const char *name = weft_catalog_channel_name(channels->catalog, channel);
    switch_one_channel(channels, channel,
                       should_be_on(channels, name, channels->policies[channel]));
}

static void set_gates_from(weft_channels *channels, uint32_t first) {
    const uint32_t count = weft_catalog_channel_count(channels->catalog);
    for (uint32_t channel = first; channel < count; channel++) {
        apply_every_rule(channels, channel);
    }
    atomic_store(&channels->gates_set, count);
}

static void apply_newest_rule(weft_channels *channels, const char *pattern, bool enabled) {
    const uint32_t known = atomic_load(&channels->gates_set);
    for (uint32_t channel = 0; channel < known; channel++) {
        if (channels->policies[channel] != WEFT_ALWAYS_ON &&
            weft_text_matches(pattern, weft_catalog_channel_name(channels->catalog, channel))) {
            switch_one_channel(channels, channel, enabled);
        }
    }
    set_gates_from(channels, known);
}

// ---- Rules. The caller holds the lock --------------------------------------------------------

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
        apply_newest_rule(channels, copy, enabled);
    }
    return copy != NULL;
}

static bool add_mute(weft_channels *channels, const weft_site *pattern, bool muted) {
    if (!muted && !channels->mutes.count) {
        return true;
    }
    if (!weft_array_reserve(channels->catalog->memory, &channels->mutes,
                            channels->mutes.count + 1)) {
        return false;
    }
    channels->mutes.count =
        weft_mute_rules_add(channels->catalog, channels->mutes.items, channels->mutes.count,
                            (weft_mute_rule){pattern->id, muted});
    for (uint32_t channel = 0; channel < atomic_load(&channels->gates_set); channel++) {
        for (weft_site *zone = site_of_channel(channels, channel);
             (zone = next_gated_zone(channels, zone));) {
            if (zone->is_muted != muted && weft_zone_fits(zone, pattern->source.name)) {
                zone->is_muted = muted;
                set_zone_gate(channels, zone);
            }
        }
    }
    outdate_rulings();
    if (channels->observe) {
        channels->observe(channels->observe_context, pattern, !muted);
    }
    return true;
}

// ---- For any thread --------------------------------------------------------------------------

void weft_channels_init(weft_channels *channels, weft_catalog *catalog, uint32_t session) {
    *channels = (weft_channels){.catalog = catalog, .session = session};
    weft_mutex_init(&channels->lock);
}

void weft_channels_release(weft_channels *channels) {
    // Sites that were off must call in again, to register with the next session.
    for (uint32_t channel = 0; channel < atomic_load(&channels->gates_set); channel++) {
        atomic_store(&weft_channel_gates[channel], 0);
        for (const weft_site *zone = site_of_channel(channels, channel);
             (zone = next_gated_zone(channels, zone));) {
            atomic_store(&zone_gates[zone->id], 0);
        }
    }
    weft_array_release(channels->catalog->memory, &channels->mutes);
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

const uint32_t *weft_channels_zone_gate(weft_channels *channels, const weft_site *zone) {
    weft_mutex_lock(&channels->lock);
    set_gates_from(channels, atomic_load(&channels->gates_set));
    if (!zone->next_gated) {
        weft_site *head = site_of_channel(channels, zone->channel);
        weft_site *added = switched_site(channels, zone->id);
        added->next_gated = head->next_gated ? head->next_gated : END_OF_GATED;
        added->is_muted = is_muted_now(channels, zone);
        head->next_gated = zone->id;
        set_zone_gate(channels, zone);
    }
    weft_mutex_unlock(&channels->lock);
    return (const uint32_t *)&zone_gates[zone->id];
}

bool weft_channels_judge(weft_channels *channels, const weft_site *zone) {
    weft_mutex_lock(&channels->lock);
    set_gates_from(channels, atomic_load(&channels->gates_set));
    const bool on =
        !atomic_load(&weft_channel_gates[zone->channel]) && !is_muted_now(channels, zone);
    atomic_store(&switched_site(channels, zone->id)->ruling,
                 atomic_load(&weft_ruling_epoch) + (on ? WEFT_RULED_ON : WEFT_RULED_OFF));
    weft_mutex_unlock(&channels->lock);
    return on;
}

// A visitor may allocate, and a zone in the host's allocator would wait for the lock.
void weft_channels_rules(weft_channels *channels, weft_rule_visitor *visit, void *context) {
    weft_thread *thread = weft_thread_mute();
    weft_mutex_lock(&channels->lock);
    for (size_t i = 0; i < channels->rules.count; i++) {
        visit(context, channels->rules.items[i].pattern, channels->rules.items[i].enabled);
    }
    weft_mutex_unlock(&channels->lock);
    weft_thread_unmute(thread);
}

void weft_channels_mutes(weft_channels *channels, weft_rule_visitor *visit, void *context) {
    weft_thread *thread = weft_thread_mute();
    weft_mutex_lock(&channels->lock);
    for (size_t i = 0; i < channels->mutes.count; i++) {
        const weft_mute_rule rule = channels->mutes.items[i];
        visit(context, weft_catalog_name(channels->catalog, rule.pattern), !rule.muted);
    }
    weft_mutex_unlock(&channels->lock);
    weft_thread_unmute(thread);
}

bool weft_channels_has_mutes(weft_channels *channels) {
    weft_mutex_lock(&channels->lock);
    const bool any = channels->mutes.count;
    weft_mutex_unlock(&channels->lock);
    return any;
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
        set_gates_from(channels, atomic_load(&channels->gates_set));
        apply_every_rule(channels, number);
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

void weft_zone_mute(const char *pattern, bool muted) {
    weft_recorder *recorder = pattern && *pattern ? weft_recorder_hold() : NULL;
    if (!recorder) {
        return;
    }
    // A pattern that is too long to keep still takes in the zone that it names.
    char text[WEFT_MAX_TEXT + 1];
    const size_t length = weft_text_copy(text, sizeof text - 1, pattern);
    text[length] = pattern[length] ? '*' : 0;
    text[length + 1] = 0;
    const uint32_t id =
        weft_recorder_site(recorder, WEFT_SITE_PATTERN, &(weft_source){.name = text});
    weft_mutex_lock(&recorder->channels.lock);
    if (id && !add_mute(&recorder->channels, weft_catalog_site(&recorder->catalog, id), muted)) {
        weft_recorder_problem(recorder, WEFT_PROBLEM_OUT_OF_MEMORY, 0);
    }
    weft_mutex_unlock(&recorder->channels.lock);
    weft_recorder_let_go();
}
