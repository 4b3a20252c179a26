// Tracy's C marks, recorded by Weft. See docs/migrating.md.
#ifndef WEFT_TRACY_C_H
#define WEFT_TRACY_C_H

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "weft_tracy_c.h"

// As in Tracy, these bring their own semicolons.

#if WEFT_TRACY_IS_ON_
// NOLINTBEGIN(bugprone-macro-parentheses): `ctx` and `site` are names being declared
#define WEFT_TRACY_C_ZONE_(ctx, name, style, depth, active) \
    WEFT_TRACY_C_ZONE_AT_(ctx, WEFT_COMPAT_UNIQUE_, name, style, depth, active)
#define WEFT_TRACY_C_ZONE_AT_(ctx, site, name, style, depth, active) \
    WEFT_SITE_HERE_(site, WEFT_TRACY_CHANNEL_, name, style);         \
    TracyCZoneCtx ctx = weft_tracy_context_(WEFT_TRACY_BEGIN_(site, name, style, depth, active));
// NOLINTEND(bugprone-macro-parentheses)
#else
#define WEFT_TRACY_C_ZONE_(...)
#endif

#define TracyCZoneNCS(ctx, name, color, depth, active) \
    WEFT_TRACY_C_ZONE_(ctx, name, WEFT_COMPAT_RGB_(color), depth, active)
#define TracyCZoneCS(ctx, color, depth, active) \
    WEFT_TRACY_C_ZONE_(ctx, WEFT_TRACY_FUNCTION_, WEFT_TRACY_FUNCTION_IN_(color), depth, active)
#define TracyCZoneNS(ctx, name, depth, active) TracyCZoneNCS(ctx, name, 0, depth, active)
#define TracyCZoneS(ctx, depth, active) TracyCZoneCS(ctx, 0, depth, active)
#define TracyCZoneNC(ctx, name, color, active) \
    TracyCZoneNCS(ctx, name, color, TRACY_CALLSTACK, active)
#define TracyCZoneN(ctx, name, active) TracyCZoneNC(ctx, name, 0, active)
#define TracyCZoneC(ctx, color, active) TracyCZoneCS(ctx, color, TRACY_CALLSTACK, active)
#define TracyCZone(ctx, active) TracyCZoneC(ctx, 0, active)
#define TracyCZoneEnd(ctx) WEFT_TRACY_(___tracy_emit_zone_end(ctx);)

#define TracyCZoneText(ctx, txt, size) WEFT_TRACY_(___tracy_emit_zone_text(ctx, txt, size);)
#define TracyCZoneTextF(ctx, ...) WEFT_TRACY_(___tracy_emit_zone_text_fmt(ctx, __VA_ARGS__);)
#define TracyCZoneName(ctx, txt, size) WEFT_TRACY_(___tracy_emit_zone_name(ctx, txt, size);)
#define TracyCZoneNameF(ctx, ...) WEFT_TRACY_(___tracy_emit_zone_name_fmt(ctx, __VA_ARGS__);)
#define TracyCZoneColor(ctx, color) WEFT_TRACY_(___tracy_emit_zone_color(ctx, color);)
#define TracyCZoneValue(ctx, value) WEFT_TRACY_(___tracy_emit_zone_value(ctx, value);)

#define TracyCAllocNS(ptr, size, depth, name) \
    WEFT_TRACY_(weft_compat_alloc_(name, ptr, size, (depth) > 0);)
#define TracyCAllocN(ptr, size, name) TracyCAllocNS(ptr, size, TRACY_CALLSTACK, name)
#define TracyCAllocS(ptr, size, depth) TracyCAllocNS(ptr, size, depth, WEFT_NULL_)
#define TracyCAlloc(ptr, size) TracyCAllocN(ptr, size, WEFT_NULL_)
#define TracyCFreeN(ptr, name) WEFT_TRACY_(weft_compat_free_(name, ptr);)
#define TracyCFreeNS(ptr, depth, name) TracyCFreeN(ptr, ((void)(depth), name))
#define TracyCFreeS(ptr, depth) TracyCFreeNS(ptr, depth, WEFT_NULL_)
#define TracyCFree(ptr) TracyCFreeN(ptr, WEFT_NULL_)
#define TracyCMemoryDiscard(name) WEFT_TRACY_(weft_compat_free_all_(name);)
#define TracyCMemoryDiscardS(name, depth) TracyCMemoryDiscard(((void)(depth), name))
#define TracyCSecureAlloc TracyCAlloc
#define TracyCSecureAllocN TracyCAllocN
#define TracyCSecureAllocS TracyCAllocS
#define TracyCSecureAllocNS TracyCAllocNS
#define TracyCSecureFree TracyCFree
#define TracyCSecureFreeN TracyCFreeN
#define TracyCSecureFreeS TracyCFreeS
#define TracyCSecureFreeNS TracyCFreeNS
#define TracyCSecureMemoryDiscard TracyCMemoryDiscard
#define TracyCSecureMemoryDiscardS TracyCMemoryDiscardS

#define TracyCFrameMark WEFT_TRACY_(WEFT_TRACY_FRAME_;)
#define TracyCFrameMarkNamed(name) WEFT_TRACY_(WEFT_TRACY_FRAME_OF_(name);)
#define TracyCFrameMarkStart(name) WEFT_TRACY_(___tracy_emit_frame_mark_start(name);)
#define TracyCFrameMarkEnd(name) WEFT_TRACY_(___tracy_emit_frame_mark_end(name);)
#define TracyCFrameImage(image, width, height, offset, flip) \
    WEFT_TRACY_(___tracy_emit_frame_image(image, width, height, offset, flip);)

#define TracyCPlot(name, val) WEFT_TRACY_(___tracy_emit_plot(name, val);)
#define TracyCPlotF(name, val) WEFT_TRACY_(___tracy_emit_plot_float(name, val);)
#define TracyCPlotI(name, val) WEFT_TRACY_(___tracy_emit_plot_int(name, val);)
#define TracyCPlotConfig(name, type, step, fill, color) \
    WEFT_TRACY_(___tracy_emit_plot_config(name, type, step, fill, color);)

#define TracyCMessageCS(txt, size, color, depth) \
    WEFT_TRACY_(WEFT_TRACY_INFO_(txt, size, color, depth);)
#define TracyCMessageLCS(txt, color, depth) TracyCMessageCS(txt, SIZE_MAX, color, depth)
#define TracyCMessageS(txt, size, depth) TracyCMessageCS(txt, size, 0, depth)
#define TracyCMessageLS(txt, depth) TracyCMessageLCS(txt, 0, depth)
#define TracyCMessageC(txt, size, color) TracyCMessageCS(txt, size, color, TRACY_CALLSTACK)
#define TracyCMessageLC(txt, color) TracyCMessageC(txt, SIZE_MAX, color)
#define TracyCMessage(txt, size) TracyCMessageC(txt, size, 0)
#define TracyCMessageL(txt) TracyCMessageLC(txt, 0)
#define TracyCAppInfo(txt, size) TracyCMessageS(txt, size, 0)

#define TracyCLockAnnounce(lock) WEFT_TRACY_((lock) = weft_tracy_new_lock_(#lock);)
#define TracyCLockTerminate(lock) WEFT_TRACY_(___tracy_terminate_lockable_ctx(lock);)
#define TracyCLockBeforeLock(lock) WEFT_TRACY_(___tracy_before_lock_lockable_ctx(lock);)
#define TracyCLockAfterLock(lock) WEFT_TRACY_(___tracy_after_lock_lockable_ctx(lock);)
#define TracyCLockAfterUnlock(lock) WEFT_TRACY_(___tracy_after_unlock_lockable_ctx(lock);)
#define TracyCLockAfterTryLock(lock, acquired) \
    WEFT_TRACY_(___tracy_after_try_lock_lockable_ctx(lock, acquired);)
#define TracyCLockMark(lock) WEFT_TRACY_((void)(lock);)
#define TracyCLockCustomName(lock, name, size) \
    WEFT_TRACY_(___tracy_custom_name_lockable_ctx(lock, name, size);)
#define TracyCSharedLockAnnounce TracyCLockAnnounce
#define TracyCSharedLockTerminate TracyCLockTerminate
#define TracyCSharedLockBeforeLock TracyCLockBeforeLock
#define TracyCSharedLockAfterLock TracyCLockAfterLock
#define TracyCSharedLockAfterUnlock TracyCLockAfterUnlock
#define TracyCSharedLockAfterTryLock TracyCLockAfterTryLock
#define TracyCSharedLockBeforeSharedLock TracyCLockBeforeLock
#define TracyCSharedLockAfterSharedLock(lock) \
    WEFT_TRACY_(weft_tracy_step_(lock, WEFT_COMPAT_SHARES_);)
#define TracyCSharedLockAfterSharedUnlock TracyCLockAfterUnlock
#define TracyCSharedLockAfterTrySharedLock(lock, acquired) \
    WEFT_TRACY_(weft_tracy_tried_lock_(lock, acquired, true);)
#define TracyCSharedLockMark TracyCLockMark
#define TracyCSharedLockCustomName TracyCLockCustomName

#define TracyCSetThreadName(name) WEFT_TRACY_(___tracy_set_thread_name(name);)
#define TracyCFiberEnter(fiber) WEFT_TRACY_(___tracy_fiber_enter(fiber);)
#define TracyCFiberLeave WEFT_TRACY_(___tracy_fiber_leave();)
#define TracyCIsConnected WEFT_TRACY_IS_ON_
#define TracyCIsStarted WEFT_TRACY_IS_ON_
#define TracyCBeginSamplingProfiling() 0
#define TracyCEndSamplingProfiling() ((void)0)

#endif
