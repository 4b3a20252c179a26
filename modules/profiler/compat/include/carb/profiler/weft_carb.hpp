// The names in carb::profiler that go with Carbonite's marks, and the functions behind those.
#ifndef WEFT_CARB_HPP
#define WEFT_CARB_HPP

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "../../weft_compat_gpu.h"

#ifndef CARB_PROFILING
#define CARB_PROFILING WEFT_ENABLED
#endif

#if CARB_PROFILING && WEFT_ENABLED
#define WEFT_CARB_IS_ON_ 1
#define WEFT_CARB_OR_(off, ...) __VA_ARGS__
#else
#define WEFT_CARB_IS_ON_ 0
#define WEFT_CARB_OR_(off, ...) off
#endif
#define WEFT_CARB_DO_(...) WEFT_CARB_OR_(void(), __VA_ARGS__)

namespace carb {
namespace profiler {

using ZoneId = size_t;
using GpuContextId = uint8_t;
using LockableId = uint64_t;
using StaticStringType = const char *;

constexpr uint64_t kCaptureMaskNone = 0, kCaptureMaskAll = UINT64_MAX;
constexpr uint64_t kCaptureMaskDefault = UINT64_C(1) << 63, kCaptureMaskProfiler = UINT64_C(1)
                                                                                   << 62;
constexpr ZoneId kUnknownZoneId = 0, kNoZoneId = SIZE_MAX;
constexpr GpuContextId kInvalidGpuContextId = UINT8_MAX;
constexpr LockableId kInvalidLockableId = UINT64_MAX;
constexpr StaticStringType kInvalidStaticString = nullptr;

enum class InstantType : uint8_t { Thread, Process };
enum class FlowType : uint8_t { Begin, End };
enum class LockableOperationType : uint8_t {
    BeforeLock,
    AfterLock,
    AfterUnlock,
    AfterSuccessfulTryLock,
    BeforeLockShared,
    AfterLockShared,
    AfterUnlockShared,
    AfterSuccessfulTryLockShared
};

class Channel {
  public:
    constexpr Channel(uint64_t its_mask, bool is_on_by_default, const char *its_name)
        : mask(its_mask), name(its_name), enabled(is_on_by_default) {
    }
    constexpr uint64_t getMask() const {
        return mask;
    }
    constexpr const char *getName() const {
        return name;
    }
    // Whether it starts on. From there the switch is Weft's.
    constexpr bool isEnabled() const {
        return enabled;
    }

  private:
    uint64_t mask;
    const char *name;
    bool enabled;
};

inline void registerProfilerForClient() noexcept {
}
inline void deregisterProfilerForClient() noexcept {
}
inline ZoneId weft_no_id_() {
    return kNoZoneId;
}

#if WEFT_CARB_IS_ON_

// Every mask is of one channel.
struct weft_mask_ {
    const char *name;
    const char *getName() const {
        return name;
    }
    bool isEnabled() const {
        return true;
    }
};

WEFT_INLINE_ weft_mask_ weft_channel_of_(uint64_t, const char *name) {
    return weft_mask_{name};
}

WEFT_INLINE_ const Channel &weft_channel_of_(const Channel &channel, const char *) {
    return channel;
}

// A name is a format only if arguments follow it. The result lasts as long as this object.
struct weft_text_ {
    // NOLINTNEXTLINE(clang-analyzer-optin.cplusplus.UninitializedObject): it is filled when used
    weft_text_() {
    }
    const char *of(const char *name) {
        return name;
    }
    template <class First, class... Rest>
    const char *of(const char *format, First first, Rest... rest) {
        return formatted(format, first, rest...);
    }
    const char *formatted(const char *format, ...) {
        va_list arguments;
        va_start(arguments, format);
        weft_compat_vformat_(text, format, arguments);
        va_end(arguments);
        return text;
    }
    char text[WEFT_COMPAT_TEXT_SIZE_];
};

WEFT_INLINE_ bool weft_is_on_(uint64_t) {
    return true;
}

WEFT_INLINE_ bool weft_is_on_(const Channel &channel) {
    weft_compat_bind_(nullptr, channel.getName(), channel.isEnabled());
    return weft_channel_is_enabled(channel.getName());
}

// False if the site first came with another channel, and so cannot serve this call.
template <class In> WEFT_INLINE_ bool weft_serves_(weft_site_ &site, const In &channel) {
    return WEFT_COMPAT_ACQUIRE_(&site.source.channel) == channel.getName() ||
           weft_compat_bind_(&site, channel.getName(), channel.isEnabled());
}

template <class In, class... Text>
static weft_zone weft_begin_named_(const weft_site_ &site, const In channel, Text... text) {
    weft_compat_bind_(nullptr, channel.getName(), channel.isEnabled());
    weft_text_ name;
    const weft_source source = {channel.getName(),    name.of(text...), site.source.file,
                                site.source.function, site.source.line, site.source.style};
    return weft_compat_begin_named_(&source);
}

template <class In, class... Rest>
WEFT_INLINE_ weft_zone weft_begin_(weft_site_ &site, bool is_constant, const In &channel,
                                   const char *name, Rest... rest) {
    if (sizeof...(rest) || !is_constant || !weft_serves_(site, channel)) {
        return weft_begin_named_(site, channel, name, rest...);
    }
    return weft_site_is_on_(&site) ? weft_compat_begin_(&site) : weft_no_zone_();
}

template <class In, class... Rest>
WEFT_INLINE_ ZoneId weft_enter_(weft_site_ &site, bool is_constant, const In &channel,
                                const char *name, Rest... rest) {
    if (sizeof...(rest) || !is_constant || !weft_serves_(site, channel)) {
        if (weft_begin_named_(site, channel, name, rest...).id) {
            return kUnknownZoneId;
        }
    } else if (weft_site_is_on_(&site)) {
        weft_compat_enter_(&site);
        return kUnknownZoneId;
    }
    // Not kNoZoneId, for which a caller may leave out the end that this has been counted for.
    weft_compat_enter_nothing_();
    return kUnknownZoneId;
}

// Only a thread itself can give its name.
inline void weft_name_thread_(uint64_t thread, const char *name) {
    if (!thread || thread == weft_compat_thread_id_()) {
        weft_compat_thread_name_(name);
    }
}

inline void weft_frame_with_image_(const void *rgba, uint64_t size, uint64_t width,
                                   uint64_t height) {
    if (width <= UINT16_MAX && height <= UINT16_MAX && size >= width * height * 4) {
        weft_compat_image_(rgba, static_cast<int>(width), static_cast<int>(height), 0, false);
    }
    weft_compat_frame_("frame with image", "", "frame with image");
}

inline LockableId weft_new_lock_(const char *name) {
    return weft_lock_create(name).id;
}

inline void weft_operate_(LockableId id, LockableOperationType operation) {
    using Type = LockableOperationType;
    const weft_lock lock = {id};
    weft_compat_start_();
    if (operation == Type::BeforeLock || operation == Type::BeforeLockShared) {
        weft_lock_wait(lock);
    } else if (operation == Type::AfterUnlock || operation == Type::AfterUnlockShared) {
        weft_lock_released(lock);
    } else {
        weft_lock_acquired_at(lock, operation > Type::BeforeLockShared, nullptr, 0);
    }
}

inline unsigned weft_slot_of_(GpuContextId context) {
    return WEFT_COMPAT_CARB_CONTEXTS_ + unsigned{context};
}

inline GpuContextId weft_new_gpu_(const char *name, double ns_per_tick) {
    weft_compat_gpu_ *gpu = weft_compat_gpu_for_queries_(ns_per_tick);
    weft_compat_gpu_name_(gpu, name, SIZE_MAX);
    return weft_compat_gpu_keep_anywhere_(WEFT_COMPAT_CARB_CONTEXTS_, gpu);
}

inline bool weft_calibrate_(GpuContextId context, uint64_t ticks) {
    weft_compat_gpu_ *gpu = weft_compat_gpu_in_(weft_slot_of_(context));
    weft_compat_gpu_calibrate_(gpu, ticks);
    return gpu != nullptr;
}

template <class In>
void weft_gpu_begin_(weft_compat_gpu_ *gpu, uint32_t query, const In &channel, weft_source source) {
    weft_compat_bind_(nullptr, channel.getName(), channel.isEnabled());
    source.channel = channel.getName();
    weft_compat_gpu_begin_(gpu, &source, nullptr, query);
}

#endif

template <class Mutex> class ProfiledMutex {
  public:
    ProfiledMutex(uint64_t, WEFT_UNUSED_ const char *name)
        : inner(), id(WEFT_CARB_OR_(0, weft_new_lock_(name))) {
    }
    ProfiledMutex(const Channel &channel, const char *name)
        : ProfiledMutex(channel.getMask(), name) {
    }

    void lock() {
        note(Type::BeforeLock);
        inner.lock();
        note(Type::AfterLock);
    }
    bool try_lock() {
        return inner.try_lock() && note(Type::AfterSuccessfulTryLock);
    }
    // A release is recorded first, since the next holder's turn must come after it.
    void unlock() {
        note(Type::AfterUnlock);
        inner.unlock();
    }
    Mutex &getMutex() {
        return inner;
    }
    const Mutex &getMutex() const {
        return inner;
    }

  protected:
    using Type = LockableOperationType;
    bool note(WEFT_UNUSED_ Type operation) {
        WEFT_CARB_DO_(weft_operate_(id, operation));
        return true;
    }

    Mutex inner;
    LockableId id;
};

template <class Mutex> class ProfiledSharedMutex : public ProfiledMutex<Mutex> {
    using Type = LockableOperationType;

  public:
    using ProfiledMutex<Mutex>::ProfiledMutex;

    void lock_shared() {
        this->note(Type::BeforeLockShared);
        this->inner.lock_shared();
        this->note(Type::AfterLockShared);
    }
    bool try_lock_shared() {
        return this->inner.try_lock_shared() && this->note(Type::AfterSuccessfulTryLockShared);
    }
    void unlock_shared() {
        this->note(Type::AfterUnlockShared);
        this->inner.unlock_shared();
    }
};

} // namespace profiler
} // namespace carb

#endif
