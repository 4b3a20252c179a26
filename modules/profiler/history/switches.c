// The list of channels' switches, in the order they were made.
#include "history/switches.h"

#include "base/compiler.h"
#include "base/sort.h"

void weft_switches_init(weft_switches *switches, weft_memory *memory) {
    *switches = (weft_switches){.memory = memory};
    weft_mutex_init(&switches->lock);
}

void weft_switches_release(weft_switches *switches) {
    weft_array_release(switches->memory, &switches->list);
    weft_mutex_destroy(&switches->lock);
}

_Static_assert(WEFT_MAX_PATTERNS <= WEFT_MAX_CHANNELS, "patterns are numbered as channels are");

static void thin_out_older_switches(weft_switches *switches) {
    weft_channel_switch *list = switches->list.items;
    uint8_t seen[WEFT_MAX_CHANNELS / 8] = {0};
    size_t first_kept = switches->list.count / 2;
    for (size_t i = first_kept; i-- > 0;) {
        const unsigned channel = list[i].channel;
        if (!(seen[channel / 8] >> channel % 8 & 1)) {
            seen[channel / 8] |= (uint8_t)(1 << channel % 8);
            list[--first_kept] = list[i];
        }
    }
    switches->list.count -= first_kept;
    memmove(list, list + first_kept, switches->list.count * sizeof *list);
}

bool weft_switches_add(weft_switches *switches, uint64_t frame, const weft_site *site, bool on) {
    weft_mutex_lock(&switches->lock);
    const size_t count = switches->list.count;
    const weft_channel_switch latest =
        count ? switches->list.items[count - 1] : (weft_channel_switch){0};
    if (switches->most && count == switches->most) {
        thin_out_older_switches(switches);
    }
    const weft_channel_switch change = {latest.serial + 1, WEFT_MAX(frame, latest.frame), site->id,
                                        site->channel, on};
    const bool added = weft_array_append(switches->memory, &switches->list, change);
    weft_mutex_unlock(&switches->lock);
    return added;
}

bool weft_switches_next(weft_switches *switches, weft_channel_switch *change) {
    weft_mutex_lock(&switches->lock);
    size_t next;
    WEFT_SEARCH(next, switches->list.count, switches->list.items[next].serial > change->serial);
    const bool found = next < switches->list.count;
    if (found) {
        *change = switches->list.items[next];
    }
    weft_mutex_unlock(&switches->lock);
    return found;
}

// The index of the first switch from `frame` on. The caller holds the lock.
static size_t first_switch_from(const weft_switches *switches, uint64_t frame) {
    size_t at;
    WEFT_SEARCH(at, switches->list.count, switches->list.items[at].frame >= frame);
    return at;
}

static bool is_switch_of_channel(const weft_channel_switch *change, const void *channel) {
    return change->channel == *(const uint32_t *)channel;
}

static bool is_on_before(const weft_switches *switches, size_t index, weft_switch_test *applies,
                         const void *subject) {
    while (index-- > 0) {
        if (applies(&switches->list.items[index], subject)) {
            return switches->list.items[index].on;
        }
    }
    return true;
}

bool weft_switches_is_on(weft_switches *switches, uint64_t frame, uint32_t channel) {
    weft_mutex_lock(&switches->lock);
    const size_t after =
        frame == UINT64_MAX ? switches->list.count : first_switch_from(switches, frame + 1);
    const bool on = is_on_before(switches, after, is_switch_of_channel, &channel);
    weft_mutex_unlock(&switches->lock);
    return on;
}

weft_off_frames weft_switches_next_off(weft_switches *switches, uint64_t frame, uint32_t channel) {
    return weft_switches_next_off_of(switches, frame, is_switch_of_channel, &channel);
}

weft_off_frames weft_switches_next_off_of(weft_switches *switches, uint64_t frame,
                                          weft_switch_test *applies, const void *subject) {
    weft_mutex_lock(&switches->lock);
    size_t at = first_switch_from(switches, frame);
    weft_off_frames off = {is_on_before(switches, at, applies, subject) ? UINT64_MAX : frame,
                           UINT64_MAX};
    for (; at < switches->list.count && off.end == UINT64_MAX; at++) {
        const weft_channel_switch *change = &switches->list.items[at];
        if (!applies(change, subject)) {
            continue;
        }
        if (!change->on) {
            off.first = WEFT_MIN(off.first, change->frame);
        } else if (off.first != UINT64_MAX) {
            off.end = change->frame + 1;
        }
    }
    weft_mutex_unlock(&switches->lock);
    return off;
}
