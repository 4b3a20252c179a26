// Follows slow periods, and gives each no more than one entry in the list of hitches.
#include "recording/keeper_periods.h"

#include "base/text.h"
#include "recording/keeper_copies.h"

#include <stdio.h>

// A step is known for one before its frames have been hitches for this long.
enum { LONGEST_BURST_FRAMES = 40 };

static weft_hitch *entry_of_period(const weft_keeper *keeper, const weft_period *period) {
    return (weft_hitch *)(period->hitch_frame
                              ? weft_hitches_find(&keeper->hitches, period->hitch_frame)
                              : NULL);
}

static void list_entry_of_period(weft_keeper *keeper, weft_period *period, weft_hitch entry) {
    if (entry.reason == WEFT_HITCH_MEDIAN) {
        snprintf(entry.text, sizeof entry.text, "frames %s from %s to %s",
                 period->kind == WEFT_PERIOD_RISE ? "slowed by degrees" : "went",
                 weft_format_duration(period->usual_ns).text,
                 weft_format_duration(period->slow_ns).text);
    }
    period->hitch_frame = entry.frame;
    weft_keeper_list_hitch(keeper, &entry, 0);
}

// A spiral's first frames stand out from its later ones too, but not from its first.
static bool stands_out_of_onset(const weft_keeper *keeper, const weft_hitch *hitch,
                                weft_paced_frame onset) {
    return hitch->reason == WEFT_HITCH_REQUESTED ||
           (hitch->frame > onset.number + WEFT_HITCH_BURST_FRAMES &&
            hitch->duration_ns > (onset.end - onset.begin) / 5 * 7 &&
            weft_level_watch_is_spike(&keeper->levels, hitch->duration_ns));
}

// The hitches that were listed before the period was known become one, at its beginning.
static void fold_hitches_into(weft_keeper *keeper, weft_period *period, weft_paced_frame onset) {
    weft_hitch_array *list = &keeper->hitches;
    weft_hitch entry = {0};
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        weft_hitch hitch = list->items[i];
        const bool burst = hitch.frame == keeper->burst.entry_frame;
        if (hitch.frame < onset.number || hitch.frame == period->hitch_frame) {
            list->items[kept++] = hitch;
        } else if (!stands_out_of_onset(keeper, &hitch, onset)) {
            entry = entry.frame ? entry : hitch;
        } else {
            entry =
                !entry.frame && burst && keeper->burst.first_frame <= onset.number ? hitch : entry;
            hitch.slow_frames = 1;
            list->items[kept++] = hitch;
        }
    }
    list->count = kept;
    keeper->burst.entry_frame = 0;
    if (entry.frame && !entry_of_period(keeper, period)) {
        entry.copied &= entry.frame == onset.number;
        entry.frame = onset.number;
        entry.begin_ns = onset.begin;
        entry.duration_ns = onset.end - onset.begin;
        entry.excess_ns = WEFT_MAX(onset.ns, period->slow_ns) - period->usual_ns;
        list_entry_of_period(keeper, period, entry);
    }
    weft_keeper_drop_unlisted_copies(keeper);
    keeper->hitch_changes++;
}

// Readers are told each time a count has doubled, so that a stream does not repeat the list
// forever.
static void count_slow_frames(weft_keeper *keeper, const weft_period *period) {
    weft_hitch *entry = period ? entry_of_period(keeper, period) : NULL;
    if (!entry) {
        return;
    }
    const uint64_t last = WEFT_MAX(period->last_frame, entry->frame);
    const uint32_t count = (uint32_t)WEFT_MIN(last - entry->frame + 1, UINT32_MAX);
    if ((count ^ entry->slow_frames) > entry->slow_frames) {
        keeper->hitch_changes++;
    }
    entry->slow_frames = count;
}

static void count_all_slow_frames(weft_keeper *keeper, uint64_t frame) {
    for (size_t i = 0; i < keeper->periods.count; i++) {
        const weft_period *period = &keeper->periods.items[i];
        if (period->ongoing || period->last_frame + 2 * (uint64_t)WEFT_PACED_FRAMES > frame) {
            count_slow_frames(keeper, period);
        }
    }
}

// A zone may break its budget in a frame that is no slower than those around it.
static bool period_takes_in(const weft_keeper *keeper, const weft_hitch *hitch, int64_t net_ns) {
    const bool follows_another = keeper->burst.last_frame &&
                                 hitch->frame <= keeper->burst.last_frame + WEFT_HITCH_BURST_FRAMES;
    if (hitch->reason == WEFT_HITCH_REQUESTED ||
        (hitch->reason == WEFT_HITCH_BUDGET && !follows_another)) {
        return false;
    }
    return !weft_level_watch_is_spike(&keeper->levels, net_ns);
}

static void list_in_burst(weft_keeper *keeper, const weft_frame_info *frame,
                          const weft_hitch *hitch, int64_t net_ns) {
    const bool continues = keeper->burst.entry_frame &&
                           hitch->frame <= keeper->burst.last_frame + WEFT_HITCH_BURST_FRAMES;
    if (continues && hitch->frame < keeper->burst.first_frame + LONGEST_BURST_FRAMES) {
        weft_keeper_list_hitch(keeper, hitch, keeper->burst.entry_frame);
    } else {
        weft_keeper_list_hitch(keeper, hitch, 0);
        keeper->burst.first_frame = hitch->frame;
    }
    if (weft_hitches_find(&keeper->hitches, hitch->frame)) {
        keeper->burst.entry_frame = hitch->frame;
    }
    weft_hitch beat = *hitch;
    beat.excess_ns = net_ns - hitch->median_ns;
    if (!continues && hitch->median_ns && beat.excess_ns > hitch->median_ns / 4 &&
        weft_beat_watch_hitch(&keeper->beats, &keeper->periods, frame->section, &beat)) {
        keeper->period_changes++;
    }
}

static void take_hitch(weft_keeper *keeper, const weft_frame_info *frame, const weft_hitch *hitch,
                       int64_t net_ns) {
    if (hitch->reason == WEFT_HITCH_REQUESTED) {
        weft_keeper_list_hitch(keeper, hitch, 0);
        return;
    }
    weft_period *period =
        frame->section == keeper->levels.section ? weft_level_watch_period(&keeper->levels) : NULL;
    if (!period || keeper->levels.interrupted || !period_takes_in(keeper, hitch, net_ns)) {
        list_in_burst(keeper, frame, hitch, net_ns);
    } else {
        keeper->burst.entry_frame = 0;
        if (!period->hitch_frame) {
            list_entry_of_period(keeper, period, *hitch);
        }
    }
    keeper->burst.last_frame = hitch->frame;
}

void weft_keeper_follow_periods(weft_keeper *keeper, const weft_frame_info *frame,
                                weft_frame_times times, const weft_hitch *hitch) {
    if (frame->section != keeper->levels.section) {
        keeper->burst.entry_frame = 0;
        keeper->period_changes += weft_beat_watch_expire(&keeper->beats, frame);
    }
    if (hitch) {
        take_hitch(keeper, frame, hitch, times.net_ns);
    }
    const weft_level_news news = weft_level_watch_frame(&keeper->levels, &keeper->periods, frame,
                                                        times.net_ns, times.work_ns);
    if (!news.judged) {
        count_slow_frames(keeper, weft_level_watch_period(&keeper->levels));
        return;
    }
    if (news.raised) {
        fold_hitches_into(keeper, news.raised, news.onset);
    }
    const bool goes_on = weft_level_watch_period(&keeper->levels) != NULL;
    if (news.changed || goes_on) {
        count_all_slow_frames(keeper, frame->number);
        keeper->hitch_changes += news.changed;
        keeper->period_changes++;
    }
    keeper->period_changes += weft_beat_watch_expire(&keeper->beats, frame);
    keeper->references_are_due |= news.changed;
    if (keeper->frames_ended) { // it is live
        weft_keeper_review_references(keeper);
    }
}

void weft_keeper_replay_frame(weft_keeper *keeper, const weft_frame_info *frame, int64_t work_ns,
                              const weft_hitch *hitch) {
    weft_mutex_lock(&keeper->lock);
    weft_keeper_follow_periods(keeper, frame,
                               (weft_frame_times){frame->end - frame->begin, work_ns}, hitch);
    weft_mutex_unlock(&keeper->lock);
}

void weft_keeper_periods(weft_keeper *keeper, weft_period_list *out) {
    weft_mutex_lock(&keeper->lock);
    out->count = keeper->periods.count;
    memcpy(out->items, keeper->periods.items, out->count * sizeof *out->items);
    weft_mutex_unlock(&keeper->lock);
}
