// Looks for new hitches a few times a second, and explains at most one every few seconds.
#include "overlay/hitch_notices.h"

#include "overlay/hitch_summary.h"

#include <inttypes.h>

#define SECONDS_BETWEEN_LOOKS 0.2f
#define SECONDS_BETWEEN_HITCH_NOTICES 2.0f

// Explaining a larger frame could be felt, so that is left until it is asked for.
enum { MOST_ZONES_EXPLAINED_UNASKED = 50000, MOST_EVENTS_EXPLAINED_UNASKED = 15000 };

bool weft_hitch_notices_are_due(weft_hitch_notices *notices, float seconds) {
    notices->seconds_to_wait -= seconds > 0 ? seconds : 1.0f / 60;
    if (notices->seconds_to_wait > 0) {
        return false;
    }
    notices->seconds_to_wait = SECONDS_BETWEEN_LOOKS;
    return true;
}

static weft_hitch_summary summarise_unasked(const weft_feed *feed, uint64_t frame) {
    weft_hitch_summary summary = {0};
    weft_snapshot snapshot = {0};
    size_t index;
    if (weft_recording_pin_frame(feed->recording, &snapshot, frame, &index) &&
        weft_frame_work(&snapshot, index) <= MOST_EVENTS_EXPLAINED_UNASKED &&
        weft_frames_zone_count((weft_frames){&snapshot, index, 1}) <=
            MOST_ZONES_EXPLAINED_UNASKED) {
        summary = weft_summarise_hitch(feed, &snapshot, index);
    }
    weft_snapshot_release(&snapshot);
    return summary;
}

// The key explains the worst recent hitch, which need not be the latest.
static weft_line_text say_what_key_does(const weft_hitch_notices *notices, const weft_feed *feed,
                                        uint64_t frame) {
    uint64_t worst;
    if (!notices->key[0] || !weft_recording_worst(feed->recording, &worst)) {
        return weft_show("prof.explain(%" PRIu64 ") shows more", frame);
    }
    if (worst != frame) {
        return weft_show("%s shows a worse one, frame %" PRIu64, notices->key, worst);
    }
    return weft_show("%s shows more", notices->key);
}

static void tell_of_hitch(weft_hitch_notices *notices, weft_feed *feed, const weft_hitch *hitch) {
    WEFT_BEGIN(zone, WEFT_OWN_CHANNEL, "hitch notice");
    const weft_hitch_summary cause = summarise_unasked(feed, hitch->frame);
    const weft_line_text text =
        weft_show("Hitch of %s: %s. %s.", weft_show_time((double)hitch->duration_ns).text,
                  cause.found ? cause.text : hitch->text,
                  say_what_key_does(notices, feed, hitch->frame).text);
    weft_notify_on_topic(feed->ui, notices, WEFT_INK_WARNING, text.text);
    notices->seconds_to_wait = SECONDS_BETWEEN_HITCH_NOTICES;
    WEFT_END(zone);
}

static const weft_hitch *worst_unrequested(weft_hitch_array hitches) {
    const weft_hitch *worst = NULL;
    for (size_t i = 0; i < hitches.count; i++) {
        const weft_hitch *hitch = &hitches.items[i];
        if (hitch->reason != WEFT_HITCH_REQUESTED &&
            (!worst || weft_hitch_is_worse(hitch, worst))) {
            worst = hitch;
        }
    }
    return worst;
}

void weft_hitch_notices_look(weft_hitch_notices *notices, weft_feed *feed) {
    const weft_recording *recording = feed->recording;
    const uint64_t changes = atomic_load(&recording->keeper->hitch_changes);
    if (!recording->live || changes == notices->changes) {
        return;
    }
    weft_feed_begin_own_time(feed);
    const weft_range section = weft_recording_current(recording).range;
    const weft_range fresh = {.first_frame = WEFT_MAX(notices->next_frame, section.first_frame)};
    weft_hitch_array hitches = {0};
    const bool wanted = weft_flag(feed->options, WEFT_OPTION_HITCH_NOTICES) &&
                        !weft_flag(feed->options, WEFT_OPTION_PAUSED);
    if (wanted) {
        weft_recording_hitches(recording, fresh, feed->memory, &hitches);
    }
    const weft_hitch *worst = worst_unrequested(hitches);
    if (!worst || weft_hitch_is_settled(recording, worst)) {
        notices->changes = changes;
        notices->next_frame = hitches.count ? hitches.items[hitches.count - 1].frame + 1
                              : wanted      ? notices->next_frame
                                            : weft_recording_extent(recording).end_frame;
        if (worst) {
            tell_of_hitch(notices, feed, worst);
        }
    }
    weft_array_release(feed->memory, &hitches);
    weft_feed_end_own_time(feed);
}

#undef SECONDS_BETWEEN_LOOKS
#undef SECONDS_BETWEEN_HITCH_NOTICES
