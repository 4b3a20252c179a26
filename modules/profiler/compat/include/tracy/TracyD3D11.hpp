// Tracy's Direct3D 11 zones, recorded by Weft. See docs/migrating.md.
#ifndef WEFT_TRACY_D3D11_HPP
#define WEFT_TRACY_D3D11_HPP

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "weft_tracy_gpu.hpp"

#if WEFT_TRACY_IS_ON_
namespace tracy {
using D3D11Ctx = weft_gpu_context_;
} // namespace tracy
#endif
using TracyD3D11Ctx = WEFT_TRACY_OR_(void, tracy::D3D11Ctx) *;

#define TracyD3D11Context(device, context)                 \
    WEFT_TRACY_OR_(nullptr, (weft_compat_ignore_(context), \
                             new ::tracy::D3D11Ctx(weft_compat_gpu_for_d3d11_(device)));)
#define TracyD3D11Destroy WEFT_TRACY_GPU_DESTROY_
#define TracyD3D11ContextName WEFT_TRACY_GPU_NAME_
#define TracyD3D11NewFrame WEFT_TRACY_GPU_IGNORE_
#define TracyD3D11Collect(ctx) WEFT_TRACY_GPU_COLLECT_(ctx, nullptr)

#define TracyD3D11NamedZoneC(ctx, var, name, color, active) \
    WEFT_TRACY_GPU_ZONE_(var, ::tracy::weft_queue_of_(ctx), nullptr, name, color, active)
#define TracyD3D11NamedZone(ctx, var, name, active) TracyD3D11NamedZoneC(ctx, var, name, 0, active)
#define TracyD3D11ZoneC(ctx, name, color) \
    TracyD3D11NamedZoneC(ctx, ___tracy_gpu_zone, name, color, true)
#define TracyD3D11Zone(ctx, name) TracyD3D11ZoneC(ctx, name, 0)
#define TracyD3D11ZoneTransient TracyD3D11NamedZone
#define TracyD3D11NamedZoneCS(ctx, var, name, color, depth, active) \
    TracyD3D11NamedZoneC(ctx, var, name, color, active)
#define TracyD3D11NamedZoneS(ctx, var, name, depth, active) \
    TracyD3D11NamedZone(ctx, var, name, active)
#define TracyD3D11ZoneCS(ctx, name, color, ...) TracyD3D11ZoneC(ctx, name, color)
#define TracyD3D11ZoneS(ctx, name, ...) TracyD3D11Zone(ctx, name)
#define TracyD3D11ZoneTransientS TracyD3D11NamedZoneS

#endif
