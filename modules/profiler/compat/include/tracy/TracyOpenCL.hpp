// Tracy's OpenCL marks, which compile and record nothing. See docs/migrating.md.
#ifndef WEFT_TRACY_OPENCL_HPP
#define WEFT_TRACY_OPENCL_HPP

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "weft_tracy_gpu.hpp"

#if WEFT_TRACY_IS_ON_
namespace tracy {
using OpenCLCtx = weft_gpu_context_;
} // namespace tracy
#endif
using TracyCLCtx = WEFT_TRACY_OR_(void, tracy::OpenCLCtx) *;

#define TracyCLContext WEFT_TRACY_GPU_NOTHING_
#define TracyCLDestroy WEFT_TRACY_GPU_DESTROY_
#define TracyCLContextName WEFT_TRACY_GPU_IGNORE_
#define TracyCLCollect WEFT_TRACY_GPU_IGNORE_
#define TracyCLZoneSetEvent WEFT_TRACY_GPU_IGNORE_
#define TracyCLNamedZoneSetEvent(var, event) WEFT_TRACY_GPU_IGNORE_(event)
#define TracyCLZone WEFT_TRACY_GPU_IGNORE_
#define TracyCLZoneC WEFT_TRACY_GPU_IGNORE_
#define TracyCLZoneS WEFT_TRACY_GPU_IGNORE_
#define TracyCLZoneCS WEFT_TRACY_GPU_IGNORE_
#define TracyCLNamedZone(ctx, var, ...) WEFT_TRACY_GPU_IGNORE_(ctx, __VA_ARGS__)
#define TracyCLNamedZoneC(ctx, var, ...) WEFT_TRACY_GPU_IGNORE_(ctx, __VA_ARGS__)
#define TracyCLNamedZoneS(ctx, var, ...) WEFT_TRACY_GPU_IGNORE_(ctx, __VA_ARGS__)
#define TracyCLNamedZoneCS(ctx, var, ...) WEFT_TRACY_GPU_IGNORE_(ctx, __VA_ARGS__)
#define TracyCLZoneTransient(ctx, var, ...) WEFT_TRACY_GPU_IGNORE_(ctx, __VA_ARGS__)
#define TracyCLZoneTransientS(ctx, var, ...) WEFT_TRACY_GPU_IGNORE_(ctx, __VA_ARGS__)

#endif
