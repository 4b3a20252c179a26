// GPU zones, for any graphics API. Weft hands out query numbers and asks for their results; the
// caller writes a timestamp into each. Nothing here waits for the GPU. Any thread may call these.
// A zeroed handle, or one from before weft_shutdown, is valid and does nothing.
#ifndef WEFT_GPU_H
#define WEFT_GPU_H

#include "weft.h"

WEFT_C_BEGIN_

// One queue of one device: a lane on the timeline.
typedef struct weft_gpu {
    uint64_t id;
} weft_gpu;

// A zero field means its default. Later releases add fields only at the end.
typedef struct weft_gpu_config {
    const char *name;
    double ns_per_tick;   // 1
    unsigned valid_bits;  // 64; timestamps wrap past these
    uint32_t query_count; // 4,096; a zone takes two until its results are in
    // Stores a query's timestamp if it is ready, without waiting. Runs inside weft_gpu_poll.
    bool (*read)(void *context, uint32_t query, uint64_t *ticks);
    void *context;
} weft_gpu_config;

// If `id` is 0 the zone is not being recorded. Otherwise write a timestamp into `begin_query`
// where its work begins, and into `end_query` where it ends.
typedef struct weft_gpu_zone {
    uint64_t id;
    uint32_t begin_query, end_query;
} weft_gpu_zone;

// Needs weft_init. On failure the handle is zeroed; see weft_last_error.
WEFT_API weft_gpu weft_gpu_create_(const weft_gpu_config *config, size_t config_size);
#define weft_gpu_create(...) weft_gpu_create_((__VA_ARGS__), sizeof(weft_gpu_config))
// Zones still in flight count as dropped. `read` is not called, so it is safe after device loss.
WEFT_API void weft_gpu_destroy(weft_gpu gpu);

// Says what the GPU's clock reads at this moment. Call it at the start and about once a second.
// Without it, Weft assumes that the first zone began when it was recorded.
WEFT_API void weft_gpu_calibrate(weft_gpu gpu, uint64_t ticks);

// `parent` is the zone around this one in the same command buffer, or NULL. A zone belongs to the
// frame in which its outermost parent was begun.
WEFT_API weft_gpu_zone weft_gpu_begin(weft_gpu gpu, const weft_gpu_zone *parent,
                                      const weft_source *source);
// Call it once the end timestamp has been recorded.
WEFT_API void weft_gpu_end(weft_gpu gpu, weft_gpu_zone zone);

// Puts the frames whose results are in into the history. Call it once a frame.
WEFT_API void weft_gpu_poll(weft_gpu gpu);

WEFT_C_END_

#if !WEFT_ENABLED
WEFT_ZERO_(gpu, weft_gpu)
WEFT_INLINE_ weft_gpu_zone weft_result_gpu_zone_(void) {
    weft_gpu_zone zero = {0, 0, 0};
    return zero;
}
#define weft_gpu_create_(...) WEFT_SKIP_AS_(gpu, weft_gpu_create_(__VA_ARGS__))
#define weft_gpu_destroy(...) WEFT_SKIP_(weft_gpu_destroy(__VA_ARGS__))
#define weft_gpu_calibrate(...) WEFT_SKIP_(weft_gpu_calibrate(__VA_ARGS__))
#define weft_gpu_begin(...) WEFT_SKIP_AS_(gpu_zone, weft_gpu_begin(__VA_ARGS__))
#define weft_gpu_end(...) WEFT_SKIP_(weft_gpu_end(__VA_ARGS__))
#define weft_gpu_poll(...) WEFT_SKIP_(weft_gpu_poll(__VA_ARGS__))
#endif

#endif
