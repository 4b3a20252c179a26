// GPU zones on OpenGL 3.3, and on OpenGL ES 3 with EXT_disjoint_timer_query.
// Make one weft_gpu for each context, record on its
// weft_gpu_immediate list, and use, poll and destroy it only while that context is current.
#ifndef WEFT_GL_H
#define WEFT_GL_H

#include "gpu.h"

WEFT_C_BEGIN_

// A zero field means its default.
typedef struct weft_gl_config {
    const char *name;                        // the lane's
    void *(*get_proc)(const char *function); // such as SDL_GL_GetProcAddress; required
    uint32_t query_count;                    // as in weft_gpu_config
    bool labels; // a debug group around each zone, if the context has KHR_debug
} weft_gl_config;

// Needs weft_init. On failure, as when the driver has no timestamps, the handle is zeroed; see
// weft_last_error.
WEFT_API weft_gpu weft_gl_create(const weft_gl_config *config);

WEFT_C_END_

#if !WEFT_ENABLED
#define weft_gl_create(...) WEFT_SKIP_AS_(gpu, weft_gl_create(__VA_ARGS__))
#endif

#endif
