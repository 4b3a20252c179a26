// Tracy's OpenGL zones, recorded by Weft. See docs/migrating.md.
#ifndef WEFT_TRACY_OPENGL_HPP
#define WEFT_TRACY_OPENGL_HPP

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "weft_tracy_gpu.hpp"

#define WEFT_TRACY_GL_ weft_compat_gpu_in_(WEFT_COMPAT_TRACY_GL_)

#define TracyGpuContext \
    WEFT_TRACY_(weft_compat_gpu_keep_(WEFT_COMPAT_TRACY_GL_, weft_compat_gpu_for_gl_());)
#define TracyGpuContextName(name, size) \
    WEFT_TRACY_(weft_compat_gpu_name_(WEFT_TRACY_GL_, name, size);)
#define TracyGpuCollect WEFT_TRACY_(weft_compat_gpu_collect_(WEFT_TRACY_GL_, nullptr);)

#define TracyGpuNamedZoneC(var, name, color, active) \
    WEFT_TRACY_GPU_ZONE_(var, WEFT_TRACY_GL_, nullptr, name, color, active)
#define TracyGpuNamedZone(var, name, active) TracyGpuNamedZoneC(var, name, 0, active)
#define TracyGpuZoneC(name, color) TracyGpuNamedZoneC(___tracy_gpu_zone, name, color, true)
#define TracyGpuZone(name) TracyGpuZoneC(name, 0)
#define TracyGpuZoneTransient TracyGpuNamedZone
#define TracyGpuNamedZoneCS(var, name, color, depth, active) \
    TracyGpuNamedZoneC(var, name, color, active)
#define TracyGpuNamedZoneS(var, name, depth, active) TracyGpuNamedZone(var, name, active)
#define TracyGpuZoneCS(name, color, depth) TracyGpuZoneC(name, color)
#define TracyGpuZoneS(name, depth) TracyGpuZone(name)
#define TracyGpuZoneTransientS TracyGpuNamedZoneS

namespace tracy {

class GpuCtxScope WEFT_TRACY_( : public weft_compat_gpu_scope_) {
  public:
    GpuCtxScope(WEFT_UNUSED_ const SourceLocationData *place, WEFT_UNUSED_ bool active) WEFT_TRACY_(
        : weft_compat_gpu_scope_(WEFT_TRACY_GL_, weft_gpu_source_of_(place), nullptr, active)) {
    }
    GpuCtxScope(const SourceLocationData *place, int32_t, bool active)
        : GpuCtxScope(place, active) {
    }
};

} // namespace tracy

#endif
