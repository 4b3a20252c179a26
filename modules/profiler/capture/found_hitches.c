// The hitches and slow periods of a capture that lists none, as an imported one and one from
// release 1.0 do not.
#include "capture/capture.h"
#include "query/pace.h"

typedef struct hitch_search {
    weft_capture *capture;
    weft_hitch_watch watch;
} hitch_search;

static bool search_for_hitches(void *context, weft_frames frames) {
    hitch_search *search = context;
    weft_capture *capture = search->capture;
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        weft_hitch hitch;
        bool is_hitch =
            weft_hitch_watch_frame(&search->watch, &frames.snapshot->frames.items[i], &hitch);
        const weft_recording *recording = &capture->recording;
        if (!is_hitch && recording->names_a_frame && hitch.frame == recording->named_frame) {
            const char *text = weft_details_get(&capture->details, "hitch");
            weft_text_copy(hitch.text, sizeof hitch.text, text ? text : "");
            hitch.reason = WEFT_HITCH_REQUESTED;
            is_hitch = true;
        }
        weft_keeper_replay_frame(&capture->keeper, &frames.snapshot->frames.items[i],
                                 weft_frame_cpu_ns(frames.snapshot, i), is_hitch ? &hitch : NULL);
    }
    return true;
}

bool weft_capture_find_hitches(weft_capture *capture) {
    hitch_search search = {.capture = capture};
    if (!weft_array_reserve(&capture->memory, &capture->keeper.hitches, WEFT_MAX_HITCHES + 1)) {
        return weft_capture_fail_for_memory(capture, capture->recording.name);
    }
    return weft_recording_walk_outline(&capture->recording, (weft_range){0}, search_for_hitches,
                                       &search);
}
