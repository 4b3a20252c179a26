// Tracy's CUDA marks, which compile and record nothing. See docs/migrating.md.
#ifndef WEFT_TRACY_CUDA_HPP
#define WEFT_TRACY_CUDA_HPP

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "weft_tracy_gpu.hpp"

#if WEFT_TRACY_IS_ON_
namespace tracy {
using CUDACtx = weft_gpu_context_;
} // namespace tracy
#endif
using TracyCUDACtx = WEFT_TRACY_OR_(void, tracy::CUDACtx) *;

#define TracyCUDAContext() WEFT_TRACY_GPU_NOTHING_()
#define TracyCUDAContextDestroy WEFT_TRACY_GPU_DESTROY_
#define TracyCUDAContextName WEFT_TRACY_GPU_IGNORE_
#define TracyCUDAStartProfiling WEFT_TRACY_GPU_IGNORE_
#define TracyCUDAStopProfiling WEFT_TRACY_GPU_IGNORE_
#define TracyCUDACollect WEFT_TRACY_GPU_IGNORE_

#endif
