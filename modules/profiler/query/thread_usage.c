// Unpacks the events of record/usage.h.
#include "query/thread_usage.h"

#include "query/events.h"

static void add_schedule_counts(weft_usage *usage, const weft_event *event) {
    const uint32_t ready = (uint32_t)event->a;
    usage->has_counts = true;
    usage->has_ready = ready != 0;
    usage->ready_ns = ready ? (ready - INT64_C(1)) * 1000 : 0;
    usage->sleeps = (uint32_t)(event->a >> 32);
    usage->faults = (uint32_t)event->b;
    usage->disk_faults = (uint32_t)(event->b >> 32);
}

bool weft_usage_add(weft_frames frames, weft_memory *memory, weft_usage_list *out) {
    size_t latest = SIZE_MAX; // that the thread which ends frames may add counts to
    uint32_t writer = 0;
    for (weft_event_walk walk = weft_events_of(frames); weft_events_next(&walk);) {
        const weft_event *event = walk.event;
        if (event->kind == WEFT_EVENT_SCHEDULED && latest != SIZE_MAX && walk.track == writer) {
            add_schedule_counts(&out->items[latest], event);
        }
        if (event->kind != WEFT_EVENT_CPU_USED) {
            continue;
        }
        const weft_usage usage = {.begin = walk.time - (int64_t)(event->b >> 32) * 1000,
                                  .end = walk.time,
                                  .cpu_ns = (int64_t)(uint32_t)event->b * 1000,
                                  .step_ns = (int64_t)(event->a >> 32) * 1000,
                                  .track = (uint32_t)event->a};
        latest = out->count;
        writer = walk.track;
        if (!weft_array_append(memory, out, usage)) {
            return false;
        }
    }
    return true;
}
