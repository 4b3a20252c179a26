// What Weft's own hosts and back ends use beyond <weft/gpu.h>. Not public.
#pragma once

#include <string.h>
#include <weft/gpu.h>

// `renderer` is OpenGL's GL_RENDERER.
static inline bool weft_gl_renderer_is_software(const char *renderer) {
    return strstr(renderer, "llvmpipe") || strstr(renderer, "softpipe");
}

// As weft_gpu_begin and weft_gpu_end, where the GPU has been given no work since `neighbour` began
// or ended. The two then share one timestamp. With a zeroed neighbour, they share nothing.
weft_gpu_zone weft_gpu_begin_beside(weft_gpu_list list, const weft_source *source,
                                    weft_gpu_zone neighbour);
void weft_gpu_end_beside(weft_gpu_zone zone, weft_gpu_zone neighbour);

// Whether none of the queue's zones has yet to reach the history. It takes no lock.
bool weft_gpu_is_idle(weft_gpu gpu);

// As weft_gpu_destroy, for a queue whose API may no longer be called. Its context must be from
// weft_gpu_backend_allocate. The zones in flight went with the queue, and are no loss of Weft's.
void weft_gpu_forget(weft_gpu gpu);

// As weft_gpu_poll, with no zone of its own.
void weft_gpu_poll_unmarked(weft_gpu gpu);

// For an API whose timestamps are ready before what makes sense of them is. Each gets the context.
typedef struct weft_gpu_keeper {
    // Copies out a range that is about to be written again, and a note on it. False if not ready.
    bool (*keep)(void *context, uint32_t first, uint32_t count, uint64_t *kept, uint64_t *note);
    // Turns such a copy into results, if it can yet.
    void (*confirm)(void *context, const uint64_t *kept, uint64_t note, uint32_t count,
                    uint64_t *ticks);
} weft_gpu_keeper;
void weft_gpu_set_keeper(weft_gpu gpu, const weft_gpu_keeper *keeper);

// Gets each run of a list's queries, and returns whether they can be used.
typedef bool weft_gpu_preparer(const weft_gpu_config *config, void *commands, uint32_t first,
                               uint32_t count);
// As weft_gpu_list_open, but the list takes `queries` now, and never any more. With none, its zones
// are dropped as those of a bad list.
weft_gpu_list weft_gpu_list_open_fixed(weft_gpu gpu, void *commands, uint32_t queries,
                                       weft_gpu_preparer *prepare);
