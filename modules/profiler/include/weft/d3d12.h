// GPU zones on Direct3D 12. Make one weft_gpu for each direct, compute or copy queue. Pass each
// ID3D12GraphicsCommandList to weft_gpu_list_open after its Reset, and call weft_gpu_submit just
// before ExecuteCommandLists. weft_gpu_poll puts a small command list of Weft's own on the queue.
// Direct3D allows no timestamps in a bundle, so zones recorded there count as dropped.
#ifndef WEFT_D3D12_H
#define WEFT_D3D12_H

#include "gpu.h"

WEFT_C_BEGIN_

struct ID3D12CommandQueue;

// A zero field means its default.
typedef struct weft_d3d12_config {
    const char *name;                 // the lane's
    struct ID3D12CommandQueue *queue; // required; Weft holds a reference until weft_gpu_destroy
    uint32_t query_count;             // as in weft_gpu_config
    bool labels;                      // an event around each zone, for PIX and RenderDoc
    // Fixes the whole device's clock, at a lower speed, until weft_gpu_destroy. Set it for one
    // queue of a device. Without Windows' Developer Mode, creating fails and the device is
    // unharmed.
    bool stable_power;
} weft_d3d12_config;

// Needs weft_init. On failure, as when a copy queue has no timestamps, the handle is zeroed; see
// weft_last_error. weft_gpu_destroy waits up to 3 s for the queue to finish with Weft's queries.
// Do not execute a command list that holds zones after it.
WEFT_API weft_gpu weft_d3d12_create(const weft_d3d12_config *config);

WEFT_C_END_

#if !WEFT_ENABLED
#define weft_d3d12_create(...) WEFT_SKIP_AS_(gpu, weft_d3d12_create(__VA_ARGS__))
#endif

#endif
