// What Tracy's GPU headers share.
#ifndef WEFT_TRACY_GPU_HPP
#define WEFT_TRACY_GPU_HPP

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "Tracy.hpp"

#if WEFT_TRACY_IS_ON_

namespace tracy {

// A context of any API. With no queue it records nothing.
class weft_gpu_context_ {
  public:
    explicit weft_gpu_context_(weft_compat_gpu_ *made = nullptr) : queue(made) {
    }
    ~weft_gpu_context_() {
        weft_compat_gpu_destroy_(queue);
    }
    weft_gpu_context_(const weft_gpu_context_ &) = delete;
    weft_gpu_context_ &operator=(const weft_gpu_context_ &) = delete;

    void Name(const char *name, size_t size) {
        weft_compat_gpu_name_(queue, name, size);
    }
    void Collect(void *commands = nullptr) {
        weft_compat_gpu_collect_(queue, commands);
    }
    void NewFrame() {
    }

    weft_compat_gpu_ *queue;
};

inline weft_compat_gpu_ *weft_queue_of_(const weft_gpu_context_ *context) {
    return context ? context->queue : nullptr;
}

inline weft_source weft_gpu_source_of_(const SourceLocationData *place) {
    return weft_tracy_source_("gpu", place->name, place->function, place->file, place->line,
                              place->color);
}

} // namespace tracy

// NOLINTBEGIN(bugprone-macro-parentheses): `var` is a name being declared
#define WEFT_TRACY_GPU_ZONE_(var, queue, commands, name, color, active)                         \
    WEFT_TRACY_MAY_SHADOW_                                                                      \
    weft_compat_gpu_scope_ var(queue, WEFT_COMPAT_HERE_("gpu", name, color), commands, active); \
    WEFT_TRACY_SHADOWED_
// NOLINTEND(bugprone-macro-parentheses)

#else
#define WEFT_TRACY_GPU_ZONE_(...)
#endif

// These are statements that, as in Tracy, bring their own semicolons.
#define WEFT_TRACY_GPU_NAME_(ctx, name, size) \
    WEFT_TRACY_(weft_compat_gpu_name_(::tracy::weft_queue_of_(ctx), name, size);)
#define WEFT_TRACY_GPU_COLLECT_(ctx, commands) \
    WEFT_TRACY_(weft_compat_gpu_collect_(::tracy::weft_queue_of_(ctx), commands);)
#define WEFT_TRACY_GPU_DESTROY_(ctx) WEFT_TRACY_(delete (ctx);)
#define WEFT_TRACY_GPU_IGNORE_(...) WEFT_TRACY_(weft_compat_ignore_(__VA_ARGS__);)
// For an API whose zones are not recorded.
#define WEFT_TRACY_GPU_NOTHING_(...) \
    WEFT_TRACY_OR_(nullptr, (weft_compat_ignore_(__VA_ARGS__), new ::tracy::weft_gpu_context_()))

#endif
