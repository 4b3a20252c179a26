// GPU zones on Direct3D 11. Record on the weft_gpu_immediate list for the immediate context. For a
// deferred context, pass its ID3D11DeviceContext to weft_gpu_list_open, and call weft_gpu_submit
// just before ExecuteCommandList. Creating, polling and destroying all use the immediate context.
#ifndef WEFT_D3D11_H
#define WEFT_D3D11_H

#include "gpu.h"

WEFT_C_BEGIN_

struct ID3D11Device;

// A zero field means its default.
typedef struct weft_d3d11_config {
    const char *name;            // the lane's
    struct ID3D11Device *device; // required; Weft holds a reference until weft_gpu_destroy
    uint32_t query_count;        // as in weft_gpu_config
    bool labels;                 // an ID3DUserDefinedAnnotation event around each zone
    bool flush; // after each timestamp, which a software driver needs to keep zones apart
} weft_d3d11_config;

// Needs weft_init. On failure the handle is zeroed; see weft_last_error. If the GPU's clock changes
// between two calls of weft_gpu_poll, the zones between them count as dropped.
WEFT_API weft_gpu weft_d3d11_create(const weft_d3d11_config *config);

WEFT_C_END_

#if !WEFT_ENABLED
#define weft_d3d11_create(...) WEFT_SKIP_AS_(gpu, weft_d3d11_create(__VA_ARGS__))
#endif

#endif
