// GPU zones on CUDA, through the driver API's events. Make one weft_gpu for each stream, record on
// its weft_gpu_immediate list, and use, poll and destroy it only while the stream's context is
// current and no stream is being captured into a graph. This header needs none of CUDA's.
#ifndef WEFT_CUDA_H
#define WEFT_CUDA_H

#include "gpu.h"

WEFT_C_BEGIN_

// A zero field means its default.
typedef struct weft_cuda_config {
    const char *name; // the lane's
    // Finds a function that the driver exports, as dlsym does in libcuda.so.1; required.
    void *(*get_proc)(const char *function);
    struct CUstream_st *stream; // a CUstream or a cudaStream_t; NULL is the legacy default stream
    uint32_t query_count;       // as in weft_gpu_config; each is an event
} weft_cuda_config;

// Needs weft_init. On failure the handle is zeroed; see weft_last_error.
WEFT_API weft_gpu weft_cuda_create(const weft_cuda_config *config);

WEFT_C_END_

#if !WEFT_ENABLED
#define weft_cuda_create(...) WEFT_SKIP_AS_(gpu, weft_cuda_create(__VA_ARGS__))
#endif

#endif
