// MicroProfile's types and functions. Where its generations differ, these take both.
#ifndef WEFT_MICROPROFILE_FUNCTIONS_H
#define WEFT_MICROPROFILE_FUNCTIONS_H

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#ifdef MICROPROFILE_USE_CONFIG
#include "microprofile.config.h"
#endif

#include "weft_compat_gpu.h"

#include <weft/capture.h>
#include <weft/results.h>
#include <weft_colors.h>

#include <stdio.h>

#ifndef MICROPROFILE_ENABLED
#define MICROPROFILE_ENABLED WEFT_ENABLED
#endif

#if MICROPROFILE_ENABLED && WEFT_ENABLED
#define WEFT_MP_IS_ON_ 1
#define WEFT_MP_(...) __VA_ARGS__
#define WEFT_MP_OR_(off, ...) __VA_ARGS__
#else
#define WEFT_MP_IS_ON_ 0
#define WEFT_MP_(...)
#define WEFT_MP_OR_(off, ...) off
#endif
#define WEFT_MP_DO_(...) WEFT_MP_OR_((void)0, __VA_ARGS__)

// A zone's is its site, and a counter's its variable.
typedef uint64_t MicroProfileToken;
typedef uint16_t MicroProfileGroupId;
typedef uint32_t MicroProfileTimelineToken;
typedef uint64_t MicroProfileThreadIdType;
typedef void (*MicroProfileOnFreeze)(int is_frozen);
struct MicroProfileThreadLogGpu;

#define MICROPROFILE_INVALID_TOKEN UINT64_MAX
#define MICROPROFILE_INVALID_TICK UINT64_MAX
#define MICROPROFILE_FLIP_FLAG_START_WEBSERVER 1
#define MICROPROFILE_FLIP_FLAG_DEFAULT 1
#define MICROPROFILE_CSV_FLAG_FRAME_NUMBERS 0
#define MICROPROFILE_CSV_FLAG_FRAME_TIME 1

typedef enum MicroProfileTokenType {
    MicroProfileTokenTypeCpu,
    MicroProfileTokenTypeGpu
} MicroProfileTokenType;
enum MicroProfileCounterFormat {
    MICROPROFILE_COUNTER_FORMAT_DEFAULT,
    MICROPROFILE_COUNTER_FORMAT_BYTES
};
enum MicroProfileCounterFlags {
    MICROPROFILE_COUNTER_FLAG_NONE,
    MICROPROFILE_COUNTER_FLAG_DETAILED,
    MICROPROFILE_COUNTER_FLAG_DETAILED_GRAPH
};

#define WEFT_COLOR_(name, capitals, rgb) MP_##capitals = (rgb),
enum { WEFT_COLORS_ MP_AUTO = 0 };
#undef WEFT_COLOR_

// Each function does nothing, and returns zero, while MicroProfile is compiled out.
// NOLINTBEGIN(bugprone-macro-parentheses): these are parts of declarations
#define WEFT_MP_CALL_(name, parameters, ...)          \
    WEFT_INLINE_ void MicroProfile##name parameters { \
        WEFT_MP_(__VA_ARGS__;)                        \
    }
#define WEFT_MP_GET_(type, name, parameters, ...)     \
    WEFT_INLINE_ type MicroProfile##name parameters { \
        return WEFT_MP_OR_(0, __VA_ARGS__);           \
    }
// NOLINTEND(bugprone-macro-parentheses)
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif

// ---- Zones -----------------------------------------------------------------------------------

#if WEFT_MP_IS_ON_

WEFT_INLINE_ MicroProfileToken weft_mp_token_(weft_source source) {
    return (uintptr_t)weft_compat_zone_site_(&source);
}

// A token is 0 until its file's statics are made, and an invalid one is negative.
WEFT_INLINE_ bool weft_mp_is_valid_(MicroProfileToken token) {
    return (int64_t)token > 0;
}

WEFT_INLINE_ weft_zone weft_mp_begin_(MicroProfileToken token) {
    weft_site_ *site = (weft_site_ *)(uintptr_t)token;
    return weft_mp_is_valid_(token) && weft_site_is_on_(site) ? weft_compat_begin_(site)
                                                              : weft_no_zone_();
}

WEFT_INLINE_ void weft_mp_enter_at_(weft_site_ *site) {
    weft_site_is_on_(site) ? weft_compat_enter_(site) : weft_compat_enter_nothing_();
}

WEFT_INLINE_ uint64_t weft_mp_enter_(MicroProfileToken token) {
    weft_mp_is_valid_(token) ? weft_mp_enter_at_((weft_site_ *)(uintptr_t)token)
                             : weft_compat_enter_nothing_();
    return 0;
}

WEFT_INLINE_ double weft_mp_update_(MicroProfileToken token, weft_compat_change_ change,
                                    double value) {
    return weft_mp_is_valid_(token)
               ? weft_compat_update_((weft_compat_name_ *)(uintptr_t)token, change, value)
               : 0;
}

WEFT_INLINE_ uint32_t weft_mp_span_begin_(uint32_t color, const char *name) {
    const uint32_t span = weft_compat_span_(name, color);
    weft_compat_span_mark_(span, false);
    return span;
}

WEFT_INLINE_ float weft_mp_last_ms_(const char *group, const char *name) {
    char path[WEFT_COMPAT_TEXT_SIZE_];
    weft_stats stats;
    const bool is_known =
        weft_stats_get(weft_compat_format_(path, "%s/%s", group, name), 1, &stats) == 0;
    return is_known ? (float)stats.time.last_ns / 1e6f : 0;
}

WEFT_INLINE_ bool weft_mp_is_page_(const char *path) {
    const char *extension = path ? strrchr(path, '.') : WEFT_NULL_;
    return extension && (!strcmp(extension, ".html") || !strcmp(extension, ".htm"));
}

// Only the global log's zones are on a context that Weft can time.
WEFT_INLINE_ weft_compat_gpu_ *weft_mp_queue_(const struct MicroProfileThreadLogGpu *log) {
    return (uintptr_t)log == 1 ? weft_compat_gpu_in_(WEFT_COMPAT_MICROPROFILE_GPU_) : WEFT_NULL_;
}

WEFT_INLINE_ uint64_t weft_mp_gpu_enter_(const struct MicroProfileThreadLogGpu *log,
                                         MicroProfileToken token) {
    const weft_source *source =
        weft_mp_is_valid_(token) ? &((weft_site_ *)(uintptr_t)token)->source : WEFT_NULL_;
    weft_compat_gpu_push_(weft_mp_queue_(log), source, WEFT_NULL_);
    return 0;
}

WEFT_INLINE_ void weft_mp_flip_(void) {
    weft_compat_sample_();
    weft_compat_frame_("MicroProfile", "MicroProfileFlip", "MicroProfileFlip");
    weft_compat_gpu_collect_(weft_compat_gpu_in_(WEFT_COMPAT_MICROPROFILE_GPU_), WEFT_NULL_);
}

#endif

// In C, a macro does the work of an overload or a default argument.
#ifdef __cplusplus
#define WEFT_MP_ANY_(name, ...)                                                \
    extern "C++" {                                                             \
    template <class... Any> WEFT_MP_CALL_(name, (const Any &...), __VA_ARGS__) \
    }
WEFT_MP_ANY_(Flip, weft_mp_flip_())
WEFT_MP_ANY_(Flip_CB, weft_mp_flip_())
WEFT_MP_ANY_(Leave, weft_compat_leave_())
#else
#define MicroProfileFlip(...) WEFT_MP_DO_(weft_mp_flip_())
#define MicroProfileFlip_CB MicroProfileFlip
#define MicroProfileLeave(...) WEFT_MP_DO_(weft_compat_leave_())
#endif

WEFT_MP_GET_(MicroProfileToken, GetToken,
             (const char *group, const char *name, uint32_t color,
              MicroProfileTokenType type WEFT_COMPAT_DEFAULT_(MicroProfileTokenTypeCpu),
              uint32_t flags WEFT_COMPAT_DEFAULT_(0)),
             weft_mp_token_(weft_compat_source_(group, name, WEFT_NULL_, WEFT_NULL_, 0, color)))
WEFT_MP_GET_(MicroProfileToken, FindToken, (const char *group, const char *name),
             MicroProfileGetToken(group, name, 0, MicroProfileTokenTypeCpu, 0))
#define MicroProfileGetTokenC(token, group, name, color, ...)                         \
    WEFT_MP_DO_(*(token) = MicroProfileGetToken(group, name, WEFT_COMPAT_U32_(color), \
                                                MicroProfileTokenTypeCpu, 0))
WEFT_MP_GET_(uint64_t, Enter, (MicroProfileToken token), weft_mp_enter_(token))
WEFT_MP_GET_(uint64_t, EnterInternal, (MicroProfileToken token), weft_mp_enter_(token))
WEFT_MP_CALL_(LeaveInternal, (MicroProfileToken token, uint64_t tick), weft_compat_leave_())
WEFT_MP_CALL_(EnterSection, (const char *name, uint32_t color),
              weft_compat_enter_source_(weft_compat_source_("sections", name, WEFT_NULL_,
                                                            WEFT_NULL_, 0, color)))
WEFT_MP_CALL_(LeaveSection, (void), weft_compat_leave_())
WEFT_MP_GET_(float, GetTime, (const char *group, const char *name), weft_mp_last_ms_(group, name))

WEFT_MP_CALL_(RegisterGroup, (const char *group, const char *category, uint32_t color),
              weft_compat_categorize_(group, category))
WEFT_MP_CALL_(EnableCategory, (const char *category), weft_compat_switch_category_(category, true))
WEFT_MP_CALL_(DisableCategory, (const char *category),
              weft_compat_switch_category_(category, false))
WEFT_MP_CALL_(ForceEnableGroup, (const char *group, MicroProfileTokenType type),
              weft_compat_start_(), weft_channel_set_policy(group, WEFT_ALWAYS_ON))
WEFT_MP_CALL_(ForceDisableGroup, (const char *group, MicroProfileTokenType type),
              weft_compat_start_(), weft_channel_set_policy(group, WEFT_ON_BY_DEFAULT))

// ---- The timeline and counters ---------------------------------------------------------------

WEFT_MP_GET_(MicroProfileTimelineToken, TimelineEnter, (uint32_t color, const char *name),
             weft_mp_span_begin_(color, name))
WEFT_MP_CALL_(TimelineEnterStatic, (uint32_t color, const char *name),
              weft_mp_span_begin_(color, name))
WEFT_MP_CALL_(TimelineLeave, (MicroProfileTimelineToken token), weft_compat_span_mark_(token, true))
WEFT_MP_CALL_(TimelineLeaveStatic, (const char *name),
              weft_compat_span_mark_(weft_compat_span_(name, 0), true))

WEFT_PRINTF_(2)
WEFT_UNUSED_ static inline MicroProfileTimelineToken
MicroProfileTimelineEnterf(uint32_t color, const char *format, ...) {
    char name[WEFT_COMPAT_TEXT_SIZE_] = "";
    va_list arguments;
    va_start(arguments, format);
    WEFT_MP_(weft_compat_vformat_(name, format, arguments);)
    va_end(arguments);
    return MicroProfileTimelineEnter(color, name);
}

WEFT_MP_GET_(MicroProfileToken, GetCounterToken,
             (const char *name, uint32_t flags WEFT_COMPAT_DEFAULT_(0)),
             (uintptr_t)weft_compat_variable_(name, WEFT_STEP))
WEFT_MP_CALL_(CounterAdd, (MicroProfileToken token, int64_t count),
              weft_mp_update_(token, WEFT_COMPAT_ADD_, (double)count))
WEFT_MP_CALL_(CounterSet, (MicroProfileToken token, int64_t count),
              weft_mp_update_(token, WEFT_COMPAT_SET_, (double)count))
WEFT_MP_CALL_(CounterSetDouble, (MicroProfileToken token, double count),
              weft_mp_update_(token, WEFT_COMPAT_SET_, count))
WEFT_MP_GET_(double, CounterGetDouble, (MicroProfileToken token),
             weft_mp_update_(token, WEFT_COMPAT_READ_, 0))
WEFT_MP_GET_(int64_t, CounterGet, (MicroProfileToken token),
             (int64_t)MicroProfileCounterGetDouble(token))
WEFT_MP_CALL_(CounterSetPtr, (const char *name, const void *address, uint32_t size),
              weft_compat_follow_(weft_compat_variable_(name, WEFT_STEP), address, size))
WEFT_MP_CALL_(CounterFetchCounters, (void), weft_compat_sample_())
WEFT_MP_CALL_(CounterConfig, (const char *name, uint32_t format, int64_t limit, uint32_t flags),
              weft_compat_style_(
                  name, WEFT_STEP | (format == MICROPROFILE_COUNTER_FORMAT_BYTES ? WEFT_BYTES : 0)))

// ---- Threads, time, files and the GPU --------------------------------------------------------

WEFT_MP_CALL_(Init, (void), weft_compat_start_())
WEFT_MP_CALL_(OnThreadCreate, (const char *name), weft_compat_thread_name_(name))
WEFT_MP_CALL_(StartAutoFlip, (uint32_t milliseconds), weft_compat_frames_every_(milliseconds))
WEFT_MP_CALL_(StopAutoFlip, (void), weft_compat_frames_every_(0))
WEFT_MP_GET_(uint64_t, Tick, (void), weft_compat_now_ns_())
WEFT_MP_GET_(int64_t, TicksPerSecondCpu, (void), 1000000000)
WEFT_MP_GET_(float, TickToMsMultiplierCpu, (void), 1e-6f)
WEFT_MP_GET_(float, TickToMsMultiplier, (int64_t ticks_per_second),
             1000.f / (float)ticks_per_second)
#define MP_TICK() MicroProfileTick()

// These save the web viewer. One that waits for a spike does nothing.
WEFT_MP_CALL_(DumpFileImmediately,
              (const char *html, const char *csv, void *context,
               uint32_t frames WEFT_COMPAT_DEFAULT_(0)),
              (void)(weft_mp_is_page_(html) && weft_save(html)))
WEFT_MP_CALL_(DumpFile,
              (const char *html, const char *csv, float cpu_spike WEFT_COMPAT_DEFAULT_(-1),
               float gpu_spike WEFT_COMPAT_DEFAULT_(-1), uint32_t frames WEFT_COMPAT_DEFAULT_(0)),
              (void)(cpu_spike <= 0 && gpu_spike <= 0 && weft_mp_is_page_(html) &&
                     weft_capture_save_start(html, 0, 0)))

WEFT_MP_CALL_(GpuInitGL, (void),
              weft_compat_gpu_keep_(WEFT_COMPAT_MICROPROFILE_GPU_, weft_compat_gpu_for_gl_()))
WEFT_MP_CALL_(GpuInitD3D11, (void *device, void *context WEFT_COMPAT_DEFAULT_(nullptr)),
              weft_compat_gpu_keep_(WEFT_COMPAT_MICROPROFILE_GPU_,
                                    weft_compat_gpu_for_d3d11_(device)))
WEFT_MP_CALL_(GpuShutdown, (void), weft_compat_gpu_keep_(WEFT_COMPAT_MICROPROFILE_GPU_, WEFT_NULL_))
WEFT_MP_CALL_(GpuShutdownD3D11, (void), MicroProfileGpuShutdown())
WEFT_MP_GET_(struct MicroProfileThreadLogGpu *, GetGlobalGpuThreadLog, (void),
             (struct MicroProfileThreadLogGpu *)(uintptr_t)1)
WEFT_MP_GET_(struct MicroProfileThreadLogGpu *, ThreadLogGpuAlloc, (void),
             (struct MicroProfileThreadLogGpu *)(uintptr_t)2)
WEFT_MP_CALL_(EnterGpu, (MicroProfileToken token, struct MicroProfileThreadLogGpu *log),
              weft_mp_gpu_enter_(log, token))
WEFT_MP_CALL_(LeaveGpu, (struct MicroProfileThreadLogGpu * log), weft_compat_gpu_pop_())
WEFT_MP_GET_(uint64_t, GpuEnter, (MicroProfileToken token),
             weft_mp_gpu_enter_(MicroProfileGetGlobalGpuThreadLog(), token))
WEFT_MP_CALL_(GpuLeave, (MicroProfileToken token, uint64_t tick), weft_compat_gpu_pop_())

// ---- These do nothing ------------------------------------------------------------------------

WEFT_MP_GET_(int, Enabled, (void), 1)
WEFT_MP_GET_(int, GetEnableAllGroups, (void), 1)
WEFT_MP_GET_(int, GetForceEnable, (void), 1)
WEFT_MP_GET_(int, GetForceMetaCounters, (void), 1)
WEFT_MP_GET_(int, IsFrozen, (void), 0)
WEFT_MP_GET_(int, PlatformMarkersGetEnabled, (void), 0)
WEFT_MP_GET_(int, GetAggregateFrames, (void), 0)
WEFT_MP_GET_(int, GetCurrentAggregateFrames, (void), 0)
WEFT_MP_GET_(uint32_t, WebServerPort, (void), 0)
WEFT_MP_GET_(int, InitGpuQueue, (const char *name), 0)
WEFT_MP_GET_(int, GetGpuQueue, (const char *name), 0)
WEFT_MP_GET_(int, GetGlobalGpuQueue, (void), 0)
WEFT_MP_GET_(uint64_t, GpuEnd, (struct MicroProfileThreadLogGpu * log), 0)

#ifdef __cplusplus
#define WEFT_MP_NOTHING_(...) WEFT_MP_DO_(weft_compat_ignore_(__VA_ARGS__))
#else
#define WEFT_MP_NOTHING_(...) ((void)0)
#endif
#define MicroProfileShutdown WEFT_MP_NOTHING_
#define MicroProfileOnThreadExit WEFT_MP_NOTHING_
#define MicroProfileInitThreadLog WEFT_MP_NOTHING_
#define MicroProfileSetEnableAllGroups WEFT_MP_NOTHING_
#define MicroProfileSetForceEnable WEFT_MP_NOTHING_
#define MicroProfileSetForceMetaCounters WEFT_MP_NOTHING_
#define MicroProfileEnableMetaCounter WEFT_MP_NOTHING_
#define MicroProfileDisableMetaCounter WEFT_MP_NOTHING_
#define MicroProfileSetAggregateFrames WEFT_MP_NOTHING_
#define MicroProfileTogglePause WEFT_MP_NOTHING_
#define MicroProfileToggleFrozen WEFT_MP_NOTHING_
#define MicroProfileToggleAllGroups WEFT_MP_NOTHING_
#define MicroProfileDumpTimers WEFT_MP_NOTHING_
#define MicroProfileStartContextSwitchTrace WEFT_MP_NOTHING_
#define MicroProfileStopContextSwitchTrace WEFT_MP_NOTHING_
#define MicroProfileWebServerStart WEFT_MP_NOTHING_
#define MicroProfileWebServerStop WEFT_MP_NOTHING_
#define MicroProfileSetWebServerPort WEFT_MP_NOTHING_
#define MicroProfileCounterSetLimit WEFT_MP_NOTHING_
#define MicroProfileCounterSetLimitDouble WEFT_MP_NOTHING_
#define MicroProfileCounterConfigToken WEFT_MP_NOTHING_
#define MicroProfileCsvConfigBegin WEFT_MP_NOTHING_
#define MicroProfileCsvConfigAddTimer WEFT_MP_NOTHING_
#define MicroProfileCsvConfigAddGroup WEFT_MP_NOTHING_
#define MicroProfileCsvConfigAddCounter WEFT_MP_NOTHING_
#define MicroProfileCsvConfigEnd WEFT_MP_NOTHING_
#define MicroProfileUpdateSettingsPath WEFT_MP_NOTHING_
#define MicroProfileEnableFrameExtraCounterData WEFT_MP_NOTHING_
#define MicroProfilePlatformMarkersSetEnabled WEFT_MP_NOTHING_
#define MicroProfileGpuInitD3D12 WEFT_MP_NOTHING_
#define MicroProfileGpuShutdownD3D12 WEFT_MP_NOTHING_
#define MicroProfileSetCurrentNodeD3D12 WEFT_MP_NOTHING_
#define MicroProfileGpuInitVulkan WEFT_MP_NOTHING_
#define MicroProfileGpuShutdownVulkan WEFT_MP_NOTHING_
#define MicroProfileSetCurrentNodeVulkan WEFT_MP_NOTHING_
#define MicroProfileGpuBegin WEFT_MP_NOTHING_
#define MicroProfileGpuSetContext WEFT_MP_NOTHING_
#define MicroProfileGpuSubmit WEFT_MP_NOTHING_
#define MicroProfileFreeGpuQueue WEFT_MP_NOTHING_
#define MicroProfileThreadLogGpuFree WEFT_MP_NOTHING_
#define MicroProfileThreadLogGpuReset WEFT_MP_NOTHING_

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

#if defined(__cplusplus) && WEFT_MP_IS_ON_
extern "C++" {
#include <atomic>

struct weft_mp_local_ {
    const char *name;
    std::atomic<int64_t> value;
};

struct weft_mp_span_ {
    ~weft_mp_span_() {
        weft_compat_span_mark_(token, true);
    }
    MicroProfileTimelineToken token;
};

struct weft_mp_gpu_scope_ {
    weft_mp_gpu_scope_(const MicroProfileThreadLogGpu *log, const weft_source &source) {
        weft_compat_gpu_push_(weft_mp_queue_(log), &source, nullptr);
    }
    weft_mp_gpu_scope_(const MicroProfileThreadLogGpu *log, MicroProfileToken token) {
        weft_mp_gpu_enter_(log, token);
    }
    ~weft_mp_gpu_scope_() {
        weft_compat_gpu_pop_();
    }
    weft_mp_gpu_scope_(const weft_mp_gpu_scope_ &) = delete;
};

struct MicroProfileScopeHandler : weft_scope_ {
    explicit MicroProfileScopeHandler(MicroProfileToken token)
        : weft_scope_(weft_mp_begin_(token)) {
    }
};
}
#endif

#endif
