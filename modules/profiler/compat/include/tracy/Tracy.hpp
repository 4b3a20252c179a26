// Tracy's C++ marks, recorded by Weft. See docs/migrating.md.
#ifndef WEFT_TRACY_MARKS_HPP
#define WEFT_TRACY_MARKS_HPP

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "weft_tracy.hpp"

// A zone in an inner scope has the same variable as the one around it.
#if defined(__GNUC__)
#define WEFT_TRACY_MAY_SHADOW_ \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"")
#define WEFT_TRACY_SHADOWED_ _Pragma("GCC diagnostic pop")
#elif defined(_MSC_VER)
#define WEFT_TRACY_MAY_SHADOW_ __pragma(warning(push)) __pragma(warning(disable : 4456))
#define WEFT_TRACY_SHADOWED_ __pragma(warning(pop))
#else
#define WEFT_TRACY_MAY_SHADOW_
#define WEFT_TRACY_SHADOWED_
#endif

// A zone brings its own semicolon, as in Tracy.
#if WEFT_TRACY_IS_ON_
// NOLINTBEGIN(bugprone-macro-parentheses): `var` and `site` are names being declared
#define WEFT_TRACY_ZONE_(var, name, style, depth, active) \
    WEFT_TRACY_ZONE_AT_(var, WEFT_COMPAT_UNIQUE_, name, style, depth, active)
#define WEFT_TRACY_ZONE_AT_(var, site, name, style, depth, active)                \
    WEFT_SITE_HERE_(site, WEFT_TRACY_CHANNEL_, name, style);                      \
    WEFT_TRACY_MAY_SHADOW_                                                        \
    ::tracy::ScopedZone var(WEFT_TRACY_BEGIN_(site, name, style, depth, active)); \
    WEFT_TRACY_SHADOWED_
// NOLINTEND(bugprone-macro-parentheses)
#else
#define WEFT_TRACY_ZONE_(...)
#endif

#define WEFT_TRACY_DO_(...) WEFT_TRACY_OR_(static_cast<void>(0), __VA_ARGS__)

#define TracyNoop WEFT_TRACY_DO_(static_cast<void>(0))

#define ZoneNamedNCS(var, name, color, depth, active) \
    WEFT_TRACY_ZONE_(var, name, WEFT_COMPAT_RGB_(color), depth, active)
#define ZoneNamedCS(var, color, depth, active) \
    WEFT_TRACY_ZONE_(var, WEFT_TRACY_FUNCTION_, WEFT_TRACY_FUNCTION_IN_(color), depth, active)
#define ZoneNamedNS(var, name, depth, active) ZoneNamedNCS(var, name, 0, depth, active)
#define ZoneNamedS(var, depth, active) ZoneNamedCS(var, 0, depth, active)
#define ZoneNamedNC(var, name, color, active) \
    ZoneNamedNCS(var, name, color, TRACY_CALLSTACK, active)
#define ZoneNamedN(var, name, active) ZoneNamedNC(var, name, 0, active)
#define ZoneNamedC(var, color, active) ZoneNamedCS(var, color, TRACY_CALLSTACK, active)
#define ZoneNamed(var, active) ZoneNamedC(var, 0, active)

// Any of Weft's zones may have a name that is made at run time.
#define ZoneTransient ZoneNamed
#define ZoneTransientN ZoneNamedN
#define ZoneTransientNC ZoneNamedNC
#define ZoneTransientS ZoneNamedS
#define ZoneTransientNS ZoneNamedNS

#define ZoneScoped ZoneNamed(___tracy_scoped_zone, true)
#define ZoneScopedN(name) ZoneNamedN(___tracy_scoped_zone, name, true)
#define ZoneScopedC(color) ZoneNamedC(___tracy_scoped_zone, color, true)
#define ZoneScopedNC(name, color) ZoneNamedNC(___tracy_scoped_zone, name, color, true)
#define ZoneScopedS(depth) ZoneNamedS(___tracy_scoped_zone, depth, true)
#define ZoneScopedNS(name, depth) ZoneNamedNS(___tracy_scoped_zone, name, depth, true)
#define ZoneScopedCS(color, depth) ZoneNamedCS(___tracy_scoped_zone, color, depth, true)
#define ZoneScopedNCS(name, color, depth) \
    ZoneNamedNCS(___tracy_scoped_zone, name, color, depth, true)

#define ZoneTextV(var, txt, size) WEFT_TRACY_DO_((var).Text(txt, size))
#define ZoneTextVF(var, ...) WEFT_TRACY_DO_((var).TextFmt(__VA_ARGS__))
#define ZoneNameV(var, txt, size) WEFT_TRACY_DO_((var).Name(txt, size))
#define ZoneNameVF(var, ...) WEFT_TRACY_DO_((var).NameFmt(__VA_ARGS__))
#define ZoneColorV(var, color) WEFT_TRACY_DO_((var).Color(color))
#define ZoneValueV(var, value) WEFT_TRACY_DO_((var).Value(value))
#define ZoneIsActiveV(var) WEFT_TRACY_OR_(false, (var).IsActive())
#define ZoneText(txt, size) ZoneTextV(___tracy_scoped_zone, txt, size)
#define ZoneTextF(...) ZoneTextVF(___tracy_scoped_zone, __VA_ARGS__)
#define ZoneName(txt, size) ZoneNameV(___tracy_scoped_zone, txt, size)
#define ZoneNameF(...) ZoneNameVF(___tracy_scoped_zone, __VA_ARGS__)
#define ZoneColor(color) ZoneColorV(___tracy_scoped_zone, color)
#define ZoneValue(value) ZoneValueV(___tracy_scoped_zone, value)
#define ZoneIsActive ZoneIsActiveV(___tracy_scoped_zone)

#define FrameMark WEFT_TRACY_DO_(WEFT_TRACY_FRAME_)
#define FrameMarkNamed(name) WEFT_TRACY_DO_(WEFT_TRACY_FRAME_OF_(name))
#define FrameMarkStart(name) WEFT_TRACY_DO_(weft_compat_mark_(WEFT_MARK_INSTANT, name, 0, 0))
#define FrameMarkEnd(name) WEFT_TRACY_DO_(weft_compat_mark_(WEFT_MARK_FRAME_SET, name, 0, 0))
#define FrameImage(image, width, height, offset, flip) \
    WEFT_TRACY_DO_(::tracy::Profiler::SendFrameImage(image, width, height, offset, flip))

// NOLINTBEGIN(bugprone-macro-parentheses): these are parts of declarations
#define LockableBase(type) WEFT_TRACY_OR_(type, ::tracy::Lockable<type>)
#define SharedLockableBase(type) WEFT_TRACY_OR_(type, ::tracy::SharedLockable<type>)
#define TracyLockableN(type, var, description) LockableBase(type) var WEFT_TRACY_({description})
#define TracySharedLockableN(type, var, description) \
    SharedLockableBase(type) var WEFT_TRACY_({description})
#define TracyLockable(type, var) TracyLockableN(type, var, #var)
#define TracySharedLockable(type, var) TracySharedLockableN(type, var, #var)
// NOLINTEND(bugprone-macro-parentheses)
#define LockMark(var) static_cast<void>(var)
#define LockableName(var, txt, size) WEFT_TRACY_DO_((var).CustomName(txt, size))

#define TracyPlot(name, value) WEFT_TRACY_DO_(weft_tracy_plot_(name, WEFT_CAST_(double, value)))
#define TracyPlotConfig(...) WEFT_TRACY_DO_(::tracy::Profiler::ConfigurePlot(__VA_ARGS__))

#define TracyLogString(...) WEFT_TRACY_DO_(::tracy::weft_log_(__VA_ARGS__))
#define TracyMessageCS(txt, size, color, depth) \
    WEFT_TRACY_DO_(WEFT_TRACY_INFO_(txt, size, color, depth))
#define TracyMessageLCS(txt, color, depth) TracyMessageCS(txt, SIZE_MAX, color, depth)
#define TracyMessageS(txt, size, depth) TracyMessageCS(txt, size, 0, depth)
#define TracyMessageLS(txt, depth) TracyMessageLCS(txt, 0, depth)
#define TracyMessageC(txt, size, color) TracyMessageCS(txt, size, color, TRACY_CALLSTACK)
#define TracyMessageLC(txt, color) TracyMessageC(txt, SIZE_MAX, color)
#define TracyMessage(txt, size) TracyMessageC(txt, size, 0)
#define TracyMessageL(txt) TracyMessageLC(txt, 0)
#define TracyAppInfo(txt, size) TracyMessageS(txt, size, 0)

#define TracyAllocNS(ptr, size, depth, name) \
    WEFT_TRACY_DO_(weft_compat_alloc_(name, ptr, size, (depth) > 0))
#define TracyAllocN(ptr, size, name) TracyAllocNS(ptr, size, TRACY_CALLSTACK, name)
#define TracyAllocS(ptr, size, depth) TracyAllocNS(ptr, size, depth, nullptr)
#define TracyAlloc(ptr, size) TracyAllocN(ptr, size, nullptr)
#define TracyFreeN(ptr, name) WEFT_TRACY_DO_(weft_compat_free_(name, ptr))
#define TracyFreeNS(ptr, depth, name) TracyFreeN(ptr, (static_cast<void>(depth), name))
#define TracyFreeS(ptr, depth) TracyFreeNS(ptr, depth, nullptr)
#define TracyFree(ptr) TracyFreeN(ptr, nullptr)
#define TracyMemoryDiscard(name) WEFT_TRACY_DO_(weft_compat_free_all_(name))
#define TracyMemoryDiscardS(name, depth) TracyMemoryDiscard((static_cast<void>(depth), name))
#define TracySecureAlloc TracyAlloc
#define TracySecureAllocN TracyAllocN
#define TracySecureAllocS TracyAllocS
#define TracySecureAllocNS TracyAllocNS
#define TracySecureFree TracyFree
#define TracySecureFreeN TracyFreeN
#define TracySecureFreeS TracyFreeS
#define TracySecureFreeNS TracyFreeNS
#define TracySecureMemoryDiscard TracyMemoryDiscard
#define TracySecureMemoryDiscardS TracyMemoryDiscardS

#define TracySectionEnter(...) WEFT_TRACY_OR_(0u, ::tracy::weft_section_enter_(__VA_ARGS__))
#define TracySectionEnterCategory(category, ...) \
    WEFT_TRACY_OR_(0u, (static_cast<void>(category), TracySectionEnter(__VA_ARGS__)))
#define TracySectionLeave(id) WEFT_TRACY_DO_(weft_compat_span_mark_(id, true))

#define TracyFiberEnterHint(fiber, group) WEFT_TRACY_DO_(weft_compat_fiber_enter_(fiber, group))
#define TracyFiberEnter(fiber) TracyFiberEnterHint(fiber, 0)
#define TracyFiberLeave WEFT_TRACY_DO_(weft_fiber_leave())

#define TracyIsConnected WEFT_TRACY_OR_(false, true)
#define TracyIsStarted WEFT_TRACY_OR_(false, true)

// These record nothing.
#define TracySectionSetup(...) WEFT_TRACY_DO_(weft_compat_ignore_(__VA_ARGS__))
#define TracySetProgramName(name) WEFT_TRACY_DO_(weft_compat_ignore_(name))
#define TracySourceCallbackRegister(...) WEFT_TRACY_DO_(weft_compat_ignore_(__VA_ARGS__))
#define TracyParameterRegister(...) WEFT_TRACY_DO_(weft_compat_ignore_(__VA_ARGS__))
#define TracyParameterSetup(...) WEFT_TRACY_DO_(weft_compat_ignore_(__VA_ARGS__))
#define TracyParamTypeInt 0
#define TracyParamTypeBool 1
#define TracyParamTypeTrigger 2

#endif
