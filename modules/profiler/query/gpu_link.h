// What joins a GPU zone to the CPU: the zone that recorded it, and its submit.
#pragma once

#include "query/call.h"
#include "query/events.h"

// Times and zones are always known; a track only while the snapshot has that part of the CPU's.
typedef struct weft_gpu_link {
    weft_moment recorded, submitted; // with no submit, as in OpenGL, the two are the same
    weft_moment began;               // on the GPU; its track is 0 if there is no link
    bool has_submit;
} weft_gpu_link;

// The link of a GPU zone, or of the first one that a CPU zone recorded or submitted.
// A zeroed call has none.
weft_gpu_link weft_gpu_link_of(const weft_snapshot *snapshot, const weft_whole_call *call);

// The link of the zone that a WEFT_EVENT_GPU_ISSUED is in.
weft_gpu_link weft_gpu_link_at(const weft_snapshot *snapshot, const weft_block *block,
                               const weft_event *issued);

// How long the zone waited for the GPU.
static inline int64_t weft_gpu_latency_ns(const weft_gpu_link *link) {
    return WEFT_MAX(link->began.time - link->submitted.time, 0);
}
