// Reading the history's list of mutes.
#include "history/mutes.h"

#include "base/sort.h"
#include "history/excerpt.h"

// A bit for each pattern, by its number.
typedef struct pattern_set {
    uint8_t bits[WEFT_MAX_PATTERNS / 8];
} pattern_set;

// False if it was there already.
static bool add_to_pattern_set(pattern_set *set, unsigned number) {
    const bool is_new = !(set->bits[number / 8] >> number % 8 & 1);
    set->bits[number / 8] |= (uint8_t)(1 << number % 8);
    return is_new;
}

static weft_switches *mutes_of(weft_history *history) {
    return history->excerpt ? &history->excerpt->source->mutes : &history->mutes;
}

// The caller holds the lock.
static size_t mutes_before_frame(const weft_switches *mutes, uint64_t frame) {
    size_t count;
    WEFT_SEARCH(count, mutes->list.count, mutes->list.items[count].frame >= frame);
    return count;
}

// As they were when the frame began.
static void list_before_frame(weft_history *history, uint64_t frame, weft_mute_list *out) {
    weft_switches *mutes = mutes_of(history);
    pattern_set seen = {0};
    size_t first = WEFT_MAX_PATTERNS; // each pattern's latest goes at the far end, in order
    weft_mutex_lock(&mutes->lock);
    for (size_t i = mutes_before_frame(mutes, frame); i-- > 0;) {
        const weft_channel_switch *change = &mutes->list.items[i];
        if (add_to_pattern_set(&seen, change->channel)) {
            out->rules[--first] = (weft_mute_rule){change->site, !change->on};
        }
    }
    weft_mutex_unlock(&mutes->lock);
    for (out->count = 0; first < WEFT_MAX_PATTERNS; first++) {
        out->count =
            weft_mute_rules_add(history->catalog, out->rules, out->count, out->rules[first]);
    }
}

void weft_mutes_list(weft_history *history, uint64_t frame, weft_mute_list *out) {
    list_before_frame(history, frame == UINT64_MAX ? frame : frame + 1, out);
}

bool weft_mutes_silence(weft_history *history, uint64_t frame, const weft_site *zone) {
    weft_mute_list list;
    weft_mutes_list(history, frame, &list);
    return weft_mute_rules_silence(history->catalog, list.rules, list.count, zone);
}

void weft_mutes_visit(weft_history *history, weft_range frames,
                      void (*visit)(void *context, const char *pattern), void *context) {
    pattern_set seen = {0};
    weft_mute_list list;
    list_before_frame(history, frames.first_frame, &list);
    for (size_t i = 0; i < list.count; i++) {
        const weft_site *pattern = weft_catalog_site(history->catalog, list.rules[i].pattern);
        if (list.rules[i].muted && add_to_pattern_set(&seen, pattern->channel)) {
            visit(context, pattern->source.name);
        }
    }
    weft_switches *mutes = mutes_of(history);
    weft_mutex_lock(&mutes->lock);
    const size_t before = mutes_before_frame(mutes, frames.first_frame);
    weft_channel_switch change = {.serial = before ? mutes->list.items[before - 1].serial : 0};
    weft_mutex_unlock(&mutes->lock);
    const uint64_t end = frames.end_frame ? frames.end_frame : UINT64_MAX;
    while (weft_switches_next(mutes, &change) && change.frame < end) {
        if (!change.on && add_to_pattern_set(&seen, change.channel)) {
            visit(context, weft_catalog_name(history->catalog, change.site));
        }
    }
}

static void note_any_mute(void *found, const char *pattern) {
    (void)pattern;
    *(bool *)found = true;
}

bool weft_mutes_any(weft_history *history, weft_range frames) {
    bool found = false;
    weft_mutes_visit(history, frames, note_any_mute, &found);
    return found;
}

typedef struct zone_in_catalog {
    const weft_catalog *catalog;
    const weft_site *zone;
} zone_in_catalog;

static bool switch_fits_zone(const weft_channel_switch *change, const void *subject) {
    const zone_in_catalog *asked = subject;
    return weft_zone_fits(asked->zone, weft_catalog_name(asked->catalog, change->site));
}

weft_off_frames weft_mutes_next(weft_history *history, uint64_t frame, const weft_site *zone) {
    const zone_in_catalog asked = {history->catalog, zone};
    return weft_switches_next_off_of(mutes_of(history), frame, switch_fits_zone, &asked);
}
