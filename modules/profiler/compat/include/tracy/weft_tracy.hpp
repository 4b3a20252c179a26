// The names in Tracy's namespace that programs use. C++11 is enough.
#ifndef WEFT_TRACY_HPP
#define WEFT_TRACY_HPP

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "weft_tracy.h"

#include <weft_colors.h>

// Programs count on Tracy's header for these.
#include <atomic>
#include <mutex>

#ifndef tracy_force_inline
#ifdef __GNUC__
#define tracy_force_inline __attribute__((always_inline)) inline
#else
#define tracy_force_inline inline
#endif
#endif

namespace tracy {

struct Color {
#define WEFT_COLOR_(name, capitals, rgb) name = (rgb),
    enum ColorType { WEFT_COLORS_ };
#undef WEFT_COLOR_
};

enum class PlotFormatType : uint8_t { Number, Memory, Percentage, Watt };
enum class MessageSeverity : uint8_t { Trace, Debug, Info, Warning, Error, Fatal };

struct SourceLocationData {
    const char *name, *function, *file;
    uint32_t line, color;
};

static inline void SetThreadName(WEFT_UNUSED_ const char *name) {
    WEFT_TRACY_(weft_compat_thread_name_(name));
}

static inline void SetThreadNameWithHint(const char *name, WEFT_UNUSED_ int32_t group) {
    SetThreadName(name);
    WEFT_TRACY_(weft_thread_group(group));
}

static inline uint32_t GetThreadHandle() {
    return WEFT_TRACY_OR_(0, static_cast<uint32_t>(weft_compat_thread_id_()));
}

#if WEFT_TRACY_IS_ON_

inline void StartupProfiler() {
    weft_compat_start_();
}
inline void ShutdownProfiler() {
}
inline bool IsProfilerStarted() {
    return true;
}
inline bool ProfilerAvailable() {
    return true;
}
inline bool BeginSamplingProfiling() {
    return false;
}
inline void EndSamplingProfiling() {
}

tracy_force_inline weft_source weft_source_of_(const SourceLocationData *place) {
    return weft_tracy_source_(WEFT_TRACY_CHANNEL_, place->name, place->function, place->file,
                              place->line, place->color);
}

class ScopedZone {
  public:
    tracy_force_inline explicit ScopedZone(weft_zone begun) noexcept : zone(begun) {
    }
    tracy_force_inline ScopedZone(const SourceLocationData *place, int32_t depth,
                                  bool active = true)
        : zone(weft_tracy_with_stack_(active ? weft_compat_begin_source_(weft_source_of_(place))
                                             : weft_no_zone_(),
                                      depth)) {
    }
    // Before release 0.12, the second argument could be whether it is active.
    template <class Flag, typename std::enable_if<std::is_same<Flag, bool>::value, int>::type = 0>
    tracy_force_inline ScopedZone(const SourceLocationData *place, Flag active)
        : ScopedZone(place, 0, active) {
    }
    tracy_force_inline explicit ScopedZone(const SourceLocationData *place) : ScopedZone(place, 0) {
    }
    ScopedZone(uint32_t line, const char *file, size_t file_size, const char *function,
               size_t function_size, const char *name, size_t name_size, uint32_t color,
               int32_t depth = 0, bool active = true)
        : zone() {
        weft_tracy_texts_ texts;
        if (active) {
            zone = weft_compat_begin_source_(
                weft_tracy_sized_source_(&texts, WEFT_TRACY_CHANNEL_, line, file, file_size,
                                         function, function_size, name, name_size, color));
            weft_tracy_with_stack_(zone, depth);
        }
    }
    // The forms with no colour, which end in a depth, or whether it is active, or both.
    template <class Depth, typename std::enable_if<std::is_signed<Depth>::value, int>::type = 0>
    ScopedZone(uint32_t line, const char *file, size_t file_size, const char *function,
               size_t function_size, const char *name, size_t name_size, Depth depth, bool active)
        : ScopedZone(line, file, file_size, function, function_size, name, name_size, 0u,
                     static_cast<int32_t>(depth), active) {
    }
    template <class Flag = bool,
              typename std::enable_if<std::is_same<Flag, bool>::value, int>::type = 0>
    ScopedZone(uint32_t line, const char *file, size_t file_size, const char *function,
               size_t function_size, const char *name, size_t name_size, Flag active = true)
        : ScopedZone(line, file, file_size, function, function_size, name, name_size, 0u, 0,
                     active) {
    }
    tracy_force_inline ~ScopedZone() {
        if (zone.id) {
            weft_compat_end_(zone);
        }
    }
    ScopedZone(const ScopedZone &) = delete;
    ScopedZone &operator=(const ScopedZone &) = delete;

    tracy_force_inline void Text(const char *text, size_t size) const {
        weft_compat_label_(zone, text, size);
    }
    tracy_force_inline void Name(const char *name, size_t size) const {
        weft_compat_rename_(zone, name, size);
    }
    WEFT_PRINTF_(2) void TextFmt(const char *format, ...) const {
        char text[WEFT_COMPAT_TEXT_SIZE_];
        va_list arguments;
        va_start(arguments, format);
        Text(zone.id ? weft_compat_vformat_(text, format, arguments) : nullptr, SIZE_MAX);
        va_end(arguments);
    }
    WEFT_PRINTF_(2) void NameFmt(const char *format, ...) const {
        char text[WEFT_COMPAT_TEXT_SIZE_];
        va_list arguments;
        va_start(arguments, format);
        Name(zone.id ? weft_compat_vformat_(text, format, arguments) : nullptr, SIZE_MAX);
        va_end(arguments);
    }
    tracy_force_inline void Value(uint64_t value) const {
        weft_tracy_value_(zone, value);
    }
    tracy_force_inline void Color(uint32_t) const {
    }
    tracy_force_inline bool IsActive() const {
        return zone.id != 0;
    }

  private:
    weft_zone zone;
};

class LockableCtx {
  public:
    LockableCtx(const SourceLocationData *place) : LockableCtx(weft_source_of_(place).name) {
    }
    explicit LockableCtx(const char *name) : state() {
        CustomName(name, SIZE_MAX);
    }
    LockableCtx(const LockableCtx &) = delete;
    LockableCtx &operator=(const LockableCtx &) = delete;

    bool BeforeLock() {
        weft_compat_lock_step_(&state, WEFT_COMPAT_WAITS_);
        return true;
    }
    void AfterLock() {
        weft_compat_lock_step_(&state, WEFT_COMPAT_HOLDS_);
    }
    void AfterUnlock() {
        weft_compat_lock_step_(&state, WEFT_COMPAT_RELEASES_);
    }
    void AfterTryLock(bool acquired) {
        weft_tracy_tried_(&state, acquired, false);
    }
    void Mark(const SourceLocationData *) const {
    }
    void CustomName(const char *name, size_t size) {
        weft_compat_lock_name_(&state, name, size);
    }

  protected:
    weft_compat_lock_ state;
};

class SharedLockableCtx : public LockableCtx {
  public:
    using LockableCtx::LockableCtx;

    bool BeforeLockShared() {
        return BeforeLock();
    }
    void AfterLockShared() {
        weft_compat_lock_step_(&state, WEFT_COMPAT_SHARES_);
    }
    void AfterUnlockShared() {
        AfterUnlock();
    }
    void AfterTryLockShared(bool acquired) {
        weft_tracy_tried_(&state, acquired, true);
    }
};

// A release is recorded first, since the next holder's turn must come after it.
template <class Mutex> class Lockable {
  public:
    Lockable(const SourceLocationData *place) : inner(), context(place) {
    }
    explicit Lockable(const char *name) : inner(), context(name) {
    }

    void lock() {
        context.BeforeLock();
        inner.lock();
        context.AfterLock();
    }
    void unlock() {
        context.AfterUnlock();
        inner.unlock();
    }
    bool try_lock() {
        const bool taken = inner.try_lock();
        context.AfterTryLock(taken);
        return taken;
    }
    void Mark(const SourceLocationData *) const {
    }
    void CustomName(const char *name, size_t size) {
        context.CustomName(name, size);
    }

  protected:
    Mutex inner;
    SharedLockableCtx context;
};

template <class Mutex> class SharedLockable : public Lockable<Mutex> {
  public:
    using Lockable<Mutex>::Lockable;

    void lock_shared() {
        this->context.BeforeLockShared();
        this->inner.lock_shared();
        this->context.AfterLockShared();
    }
    void unlock_shared() {
        this->context.AfterUnlockShared();
        this->inner.unlock_shared();
    }
    bool try_lock_shared() {
        const bool taken = this->inner.try_lock_shared();
        this->context.AfterTryLockShared(taken);
        return taken;
    }
};

// The part of it that programs call in place of the macros.
class Profiler {
  public:
    bool IsConnected() const {
        return true;
    }
    void RequestShutdown() {
    }
    bool HasShutdownFinished() const {
        return true;
    }
    void SetProgramName(const char *) {
    }
    static int64_t GetTime() {
        return static_cast<int64_t>(weft_compat_now_ns_());
    }
    static void SendFrameMark(const char *name) {
        weft_tracy_frame_(name, "SendFrameMark", "SendFrameMark");
    }
    static void SendFrameImage(const void *image, uint16_t width, uint16_t height, uint8_t offset,
                               bool flip) {
        weft_compat_image_(image, width, height, offset, flip);
    }
    template <class Number> static void PlotData(const char *name, const Number &value) {
        weft_tracy_plot_(name, static_cast<double>(value));
    }
    static void ConfigurePlot(const char *name, PlotFormatType type, bool step = false,
                              bool fill = true, uint32_t color = 0) {
        weft_tracy_plot_style_(name, static_cast<int>(type), step, fill, color);
    }
    static void Message(const char *text, size_t size, int32_t depth) {
        WEFT_TRACY_INFO_(text, size, 0, depth);
    }
    static void Message(const char *text, int32_t depth) {
        WEFT_TRACY_INFO_(text, SIZE_MAX, 0, depth);
    }
    static void MessageColor(const char *text, size_t size, uint32_t color, int32_t depth) {
        WEFT_TRACY_INFO_(text, size, color, depth);
    }
    static void MessageColor(const char *text, uint32_t color, int32_t depth) {
        WEFT_TRACY_INFO_(text, SIZE_MAX, color, depth);
    }
    static void MessageAppInfo(const char *text, size_t size) {
        WEFT_TRACY_INFO_(text, size, 0, 0);
    }
    static void MemAlloc(const void *address, size_t size, bool = false) {
        weft_compat_alloc_(nullptr, address, size, false);
    }
    static void MemFree(const void *address, bool = false) {
        weft_compat_free_(nullptr, address);
    }
    static void EnterFiber(const char *name, int32_t group = 0) {
        weft_compat_fiber_enter_(name, group);
    }
    static void LeaveFiber() {
        weft_fiber_leave();
    }
};

static inline Profiler &GetProfiler() {
    static Profiler stateless;
    return stateless;
}

tracy_force_inline void weft_log_(MessageSeverity severity, uint32_t color, int32_t depth,
                                  size_t size, const char *text) {
    weft_tracy_message_(static_cast<int>(severity), color, depth, size, text);
}
tracy_force_inline void weft_log_(MessageSeverity severity, uint32_t color, int32_t depth,
                                  const char *text) {
    weft_log_(severity, color, depth, SIZE_MAX, text);
}

WEFT_PRINTF_(1) inline uint32_t weft_section_enter_(const char *format, ...) {
    char text[WEFT_COMPAT_TEXT_SIZE_];
    va_list arguments;
    va_start(arguments, format);
    const uint32_t span = weft_compat_span_(weft_compat_vformat_(text, format, arguments), 0);
    va_end(arguments);
    weft_compat_span_mark_(span, false);
    return span;
}

#endif

} // namespace tracy

#endif
