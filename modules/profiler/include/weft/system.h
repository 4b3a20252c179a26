// What the operating system did: context switches, stack samples, and call stacks on request.
// Linux has all three, and Windows no samples. Starting fails if it asks for what is not there.
// Any thread may call these. Those that return int return 0 on success; see weft_last_error.
#ifndef WEFT_SYSTEM_H
#define WEFT_SYSTEM_H

#include "weft.h"

WEFT_C_BEGIN_

// ---- Tracing ---------------------------------------------------------------------------------

#define WEFT_MAX_SAMPLE_HZ 10000

// A zeroed one records the context switches of each thread that has made a mark.
typedef struct weft_system_config {
    uint32_t sample_hz; // stack samples for each second that a thread runs
    bool cores;         // also what ran on each core, which needs a privilege
} weft_system_config;

// Starts tracing, or starts it again with another `config`, which may be NULL. If the system
// refuses, the error names the setting that allows it. If it refuses only `cores`, this succeeds
// without them, and the status has the reason. weft_shutdown stops it too.
WEFT_API int weft_system_start(const weft_system_config *config);
WEFT_API void weft_system_stop(void);

typedef struct weft_system_status {
    bool running;
    uint32_t sample_hz;
    uint32_t threads, cores;          // being traced now
    uint64_t switches, samples, lost; // records since weft_init
    char refusal[256];                // what the system refused since the latest start, or ""
} weft_system_status;

WEFT_API int weft_system_status_get(weft_system_status *out);

// How the system scheduled a zone's running time. The four add up to its total time.
typedef struct weft_cpu_time {
    int64_t on_cpu_ns;
    int64_t preempted_ns; // ready to run, while something else had the core
    int64_t asleep_ns;    // sleeping, or blocked in the kernel
    int64_t untraced_ns;
} weft_cpu_time;

// The sum for `zone`, "channel/name", over the last `frames` frames; 0 means the whole history.
WEFT_API int weft_cpu_time_get(const char *zone, unsigned frames, weft_cpu_time *out);

// ---- Call stacks -----------------------------------------------------------------------------
// Each is the mark of <weft/weft.h>, with the stack that led to it. They take microseconds, and
// need neither weft_system_start nor a privilege.

#define WEFT_ZONE_WITH_STACK(channel, name) WEFT_SCOPE_WITH_STACK_(WEFT_UNIQUE_, channel, name)
#define WEFT_BEGIN_WITH_STACK(zone, channel, name) \
    WEFT_BEGIN(zone, channel, name);               \
    WEFT_IF_((zone).id, WEFT_IN_FRAME_(weft_zone_stack_(zone)))
#define WEFT_ALLOC_WITH_STACK(pool, address, size) \
    WEFT_ALLOC_STACK_(pool, WEFT_ADDRESS_(address), size, false)
#define WEFT_ALLOC_OFFSET_WITH_STACK(pool, offset, size) WEFT_ALLOC_STACK_(pool, offset, size, true)
#define WEFT_MESSAGE_WITH_STACK(style, ...) \
    WEFT_IF_(1, WEFT_IN_FRAME_(weft_message_stack_(style, __VA_ARGS__)))

#define WEFT_SCOPE_WITH_STACK_(zone, channel, name) \
    WEFT_SCOPE(zone, channel, name, 0);             \
    WEFT_IF_((zone).id, WEFT_IN_FRAME_(weft_zone_stack_(zone)))
#define WEFT_ALLOC_STACK_(pool, address, size, is_offset) \
    WEFT_IN_POOL_(pool, WEFT_IN_FRAME_(weft_alloc_stack_(&weft_here_, address, size, is_offset)))
WEFT_API void weft_zone_stack_(weft_zone zone);
WEFT_API void weft_alloc_stack_(weft_site_ *pool, uint64_t address, uint64_t size, bool is_offset);
WEFT_API void weft_message_stack_(uint32_t style, const char *format, ...) WEFT_PRINTF_(2);

// As its last act, a function would jump to the call, and be missing from the stack.
#define WEFT_IN_FRAME_(call) (call, weft_keep_frame_())
WEFT_INLINE_ void weft_keep_frame_(void) {
#if defined(__GNUC__) && WEFT_ENABLED
    __asm__ volatile("");
#endif
}

WEFT_C_END_

#if !WEFT_ENABLED
#define weft_system_start(...) WEFT_SKIP_AS_(int, weft_system_start(__VA_ARGS__))
#define weft_system_stop() WEFT_SKIP_(weft_system_stop())
#define weft_system_status_get(...) WEFT_SKIP_AS_(failure, weft_system_status_get(__VA_ARGS__))
#define weft_cpu_time_get(...) WEFT_SKIP_AS_(failure, weft_cpu_time_get(__VA_ARGS__))
#endif

#endif
