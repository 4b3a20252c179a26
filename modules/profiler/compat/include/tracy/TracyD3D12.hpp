// Tracy's Direct3D 12 marks, which compile and record nothing. See docs/migrating.md.
#ifndef WEFT_TRACY_D3D12_HPP
#define WEFT_TRACY_D3D12_HPP

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "weft_tracy_gpu.hpp"

#if WEFT_TRACY_IS_ON_
namespace tracy {
using D3D12QueueCtx = weft_gpu_context_;
} // namespace tracy
#endif
using TracyD3D12Ctx = WEFT_TRACY_OR_(void, tracy::D3D12QueueCtx) *;

#define TracyD3D12Context WEFT_TRACY_GPU_NOTHING_
#define TracyD3D12Destroy WEFT_TRACY_GPU_DESTROY_
#define TracyD3D12ContextName WEFT_TRACY_GPU_IGNORE_
#define TracyD3D12NewFrame WEFT_TRACY_GPU_IGNORE_
#define TracyD3D12Collect WEFT_TRACY_GPU_IGNORE_
#define TracyD3D12Zone WEFT_TRACY_GPU_IGNORE_
#define TracyD3D12ZoneC WEFT_TRACY_GPU_IGNORE_
#define TracyD3D12ZoneS WEFT_TRACY_GPU_IGNORE_
#define TracyD3D12ZoneCS WEFT_TRACY_GPU_IGNORE_
#define TracyD3D12NamedZone(ctx, var, ...) WEFT_TRACY_GPU_IGNORE_(ctx, __VA_ARGS__)
#define TracyD3D12NamedZoneC(ctx, var, ...) WEFT_TRACY_GPU_IGNORE_(ctx, __VA_ARGS__)
#define TracyD3D12NamedZoneS(ctx, var, ...) WEFT_TRACY_GPU_IGNORE_(ctx, __VA_ARGS__)
#define TracyD3D12NamedZoneCS(ctx, var, ...) WEFT_TRACY_GPU_IGNORE_(ctx, __VA_ARGS__)
#define TracyD3D12ZoneTransient(ctx, var, ...) WEFT_TRACY_GPU_IGNORE_(ctx, __VA_ARGS__)
#define TracyD3D12ZoneTransientS(ctx, var, ...) WEFT_TRACY_GPU_IGNORE_(ctx, __VA_ARGS__)

#endif
