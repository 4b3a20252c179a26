// GPU zones. <weft/gl.h>, <weft/vulkan.h>, <weft/d3d11.h>, <weft/d3d12.h> and <weft/cuda.h> each
// make a weft_gpu for their API, and weft_gpu_create makes one for any other. The rest is the same
// for all. A handle that is zeroed, closed or from before weft_shutdown is valid and does nothing.
#ifndef WEFT_GPU_H
#define WEFT_GPU_H

#include "weft.h"

WEFT_C_BEGIN_

// clang-format off
// One queue, context or stream: a lane on the timeline.
typedef struct weft_gpu { uint64_t id; } weft_gpu;
// The zones of one command buffer. One thread at a time may use it, and the thread may change.
typedef struct weft_gpu_list { uint64_t id; } weft_gpu_list;
// `id` is 0 when the zone was muted, or its channel off.
typedef struct weft_gpu_zone { weft_gpu_list list; uint64_t id; } weft_gpu_zone;
// clang-format on

// ---- Queues and lists ------------------------------------------------------------------------

// Takes in the results that are ready, without waiting. Call it once a frame, where the API would
// allow a submit, and not between weft_gpu_submit and the submit that it announces. On OpenGL, call
// it after the swap and before any other command, when a threaded driver has nothing to catch up
// on.
WEFT_API void weft_gpu_poll(weft_gpu gpu);

// Closes the queue's lists, none of which may be in use, takes in the last results, and frees its
// queries. OpenGL and Vulkan wait for the GPU first; elsewhere, zones that it has yet to finish
// count as dropped. Safe after device loss, and needed after weft_shutdown too.
WEFT_API void weft_gpu_destroy(weft_gpu gpu);

// The list of an API whose commands need no submit: OpenGL, CUDA, D3D11's immediate context.
// It is always open. weft_gpu_poll and weft_gpu_submit count as using it.
WEFT_API weft_gpu_list weft_gpu_immediate(weft_gpu gpu);

// Starts a list for `commands`, the API's command buffer. Any thread.
WEFT_API weft_gpu_list weft_gpu_list_open(weft_gpu gpu, void *commands);
// Says that `list` runs `secondary` at this point. A secondary list runs no others.
WEFT_API void weft_gpu_execute(weft_gpu_list list, weft_gpu_list secondary);
// Call it just before each submit of these lists, which are of one queue. Their zones belong to
// the frame being recorded. A list may be submitted in any order, again, or never.
WEFT_API void weft_gpu_submit(const weft_gpu_list *lists, size_t count);
// Call it once the commands will not be submitted again. Results in flight still arrive.
WEFT_API void weft_gpu_list_close(weft_gpu_list list);

// ---- Zones -----------------------------------------------------------------------------------
// These follow the rules of their CPU namesakes. Zones nest up to 64 deep in a list, and end
// before it is executed or submitted.

// Ends with its scope, and needs gcc, clang or C++.
#define WEFT_GPU_ZONE(list, channel, name) \
    WEFT_GPU_OPEN_(WEFT_GPU_SCOPED_, WEFT_UNIQUE_, list, channel, name)
// These declare `zone`, and work with any C11 compiler.
#define WEFT_GPU_BEGIN(zone, list, channel, name) \
    WEFT_GPU_OPEN_(WEFT_GPU_PLAIN_, zone, list, channel, name)
#define WEFT_GPU_BEGINF(zone, list, channel, ...) WEFT_GPU_OPENF_(zone, list, channel, __VA_ARGS__)
#define WEFT_GPU_END(zone) WEFT_IF_((zone).id, weft_gpu_end(zone))

// For details known only at run time. Costs a hash look-up.
WEFT_API weft_gpu_zone weft_gpu_begin(weft_gpu_list list, const weft_source *source);
// Ends `zone`, and any zone inside it whose end was skipped; those are reported as problems.
WEFT_API void weft_gpu_end(weft_gpu_zone zone);
// Adds to a counter of the list's innermost zone.
WEFT_API void weft_gpu_count(weft_gpu_list list, const char *name, double amount);

// ---- Adding an API ---------------------------------------------------------------------------

// Two values that stand in for a timestamp.
#define WEFT_GPU_PENDING_TICKS UINT64_MAX
#define WEFT_GPU_LOST_TICKS (UINT64_MAX - 1) // it will never come, or cannot be trusted

// Consecutive queries, every one of which the submitted commands write.
typedef struct weft_gpu_range {
    uint32_t first, count;
    bool busy; // an earlier submit's results never came from here, so it may still be running
} weft_gpu_range;

// A zero field means its default. Only `write` is
// required. `write` and `label` run on the threads that record; the others run one at a time.
// None may call a weft_gpu function, and none but `wait` and `destroy` should wait for the GPU.
typedef struct weft_gpu_config {
    const char *name;
    double ns_per_tick;   // 1
    unsigned valid_bits;  // 64; timestamps wrap past these
    uint32_t query_count; // WEFT_GPU_DEFAULT_QUERIES; a zone takes two, and a counter one
    void *context;
    // Records a timestamp into a query. `commands` is NULL for the immediate list.
    void (*write)(void *context, void *commands, uint32_t query);
    // Opens a debug label around a zone, or with a NULL `name` closes the innermost.
    void (*label)(void *context, void *commands, const char *name);
    // Runs inside weft_gpu_submit, and for the immediate list some time after its writes.
    void (*submit)(void *context, const weft_gpu_range *ranges, size_t count);
    // Runs inside weft_gpu_poll, after `submit` for the immediate list and before any `read`.
    void (*poll)(void *context);
    // Replaces each WEFT_GPU_PENDING_TICKS in `ticks` whose result is ready. The queries are one
    // range, as last given to `submit`. Without it, results come through weft_gpu_supply.
    void (*read)(void *context, uint32_t first, uint32_t count, uint64_t *ticks);
    // Reads the GPU's clock, or returns false. Runs at creation and then about once a second.
    bool (*now)(void *context, uint64_t *ticks);
    // Runs inside weft_gpu_destroy, or inside weft_gpu_create if that fails.
    void (*destroy)(void *context);
    // Waits for the GPU to finish. Runs inside weft_gpu_destroy, before the last `poll` and `read`.
    void (*wait)(void *context);
} weft_gpu_config;

enum { WEFT_GPU_DEFAULT_QUERIES = 4096 };

// Needs weft_init. On failure the handle is zeroed; see weft_last_error.
WEFT_API weft_gpu weft_gpu_create(const weft_gpu_config *config);

// Says what the GPU's clock reads at this moment, in place of `now`. With neither, Weft lines the
// clocks up by assuming that the promptest work began as soon as it was submitted. Any thread.
WEFT_API void weft_gpu_calibrate(weft_gpu gpu, uint64_t ticks);

// Hands over the results of consecutive queries, in any order and from any thread. They count for
// the latest submit of each. The immediate list's can be taken after the next weft_gpu_poll.
WEFT_API void weft_gpu_supply(weft_gpu gpu, uint32_t first, uint32_t count, const uint64_t *ticks);

// ---- What the macros expand to ---------------------------------------------------------------

WEFT_API weft_gpu_zone weft_gpu_begin_(weft_gpu_list list, weft_site_ *site);
WEFT_API bool weft_gpu_site_is_ready_(weft_site_ *site);
WEFT_API weft_gpu_zone weft_gpu_beginf_(weft_gpu_list list, weft_site_ *site, const char *format,
                                        ...) WEFT_PRINTF_(3);
WEFT_C_END_

WEFT_INLINE_ weft_gpu_zone weft_result_gpu_zone_(void) {
    weft_gpu_zone none = {{0}, 0};
    return none;
}

// `site` and `zone` are names being declared, so they cannot be put in brackets.
// NOLINTBEGIN(bugprone-macro-parentheses)
#if WEFT_ENABLED

WEFT_INLINE_ void weft_gpu_scope_end_(const weft_gpu_zone *zone) {
    WEFT_GPU_END(*zone);
}

#define WEFT_GPU_PLAIN_(zone, value) weft_gpu_zone zone = value
#ifdef __cplusplus
struct weft_gpu_scope_ : weft_gpu_zone {
    explicit weft_gpu_scope_(weft_gpu_zone begun) noexcept : weft_gpu_zone(begun) {
    }
    weft_gpu_scope_(const weft_gpu_scope_ &) = delete;
    weft_gpu_scope_ &operator=(const weft_gpu_scope_ &) = delete;
    ~weft_gpu_scope_() {
        weft_gpu_scope_end_(this);
    }
};
#define WEFT_GPU_SCOPED_(zone, value) weft_gpu_scope_ zone(value)
#else
#define WEFT_GPU_SCOPED_(zone, value) WEFT_ENDING_(weft_gpu_zone, zone, weft_gpu_scope_end_) = value
#endif

#define WEFT_GPU_OPEN_(declare, zone, list, channel, name) \
    WEFT_GPU_OPEN_AT_(declare, zone, WEFT_JOIN_(weft_site_of_, zone), list, channel, name)
#define WEFT_GPU_OPEN_AT_(declare, zone, site, list, channel, name)                \
    WEFT_SITE_HERE_(site, channel, name, 0);                                       \
    declare(zone, (WEFT_ON_(site, channel, name, 0) ? weft_gpu_begin_(list, &site) \
                                                    : weft_result_gpu_zone_()))
#define WEFT_GPU_OPENF_(zone, list, channel, ...) \
    WEFT_GPU_OPENF_AT_(zone, WEFT_JOIN_(weft_site_of_, zone), list, channel, __VA_ARGS__)
#define WEFT_GPU_OPENF_AT_(zone, site, list, channel, ...)                                        \
    WEFT_SITE_HERE_(site, channel, WEFT_NULL_, 0);                                                \
    weft_gpu_zone zone = WEFT_ON_(site, channel, WEFT_NULL_, 0) && weft_gpu_site_is_ready_(&site) \
                             ? weft_gpu_beginf_(list, &site, __VA_ARGS__)                         \
                             : weft_result_gpu_zone_()

#else

WEFT_ZERO_(gpu, weft_gpu)
WEFT_ZERO_(gpu_list, weft_gpu_list)
#define WEFT_GPU_NO_ZONE_(zone, unused)                        \
    weft_gpu_zone zone WEFT_UNUSED_ = weft_result_gpu_zone_(); \
    WEFT_SKIP_(unused)
#define WEFT_GPU_OPEN_(declare, zone, list, channel, name) \
    WEFT_GPU_NO_ZONE_(zone, ((void)(list), (void)(channel), (void)(name)))
#define WEFT_GPU_OPENF_(zone, list, channel, ...) \
    WEFT_GPU_NO_ZONE_(zone, (void)(channel));     \
    WEFT_IF_(1, (void)weft_gpu_beginf_(list, WEFT_NULL_, __VA_ARGS__))
#define weft_gpu_poll(...) WEFT_SKIP_(weft_gpu_poll(__VA_ARGS__))
#define weft_gpu_destroy(...) WEFT_SKIP_(weft_gpu_destroy(__VA_ARGS__))
#define weft_gpu_immediate(...) WEFT_SKIP_AS_(gpu_list, weft_gpu_immediate(__VA_ARGS__))
#define weft_gpu_list_open(...) WEFT_SKIP_AS_(gpu_list, weft_gpu_list_open(__VA_ARGS__))
#define weft_gpu_execute(...) WEFT_SKIP_(weft_gpu_execute(__VA_ARGS__))
#define weft_gpu_submit(...) WEFT_SKIP_(weft_gpu_submit(__VA_ARGS__))
#define weft_gpu_list_close(...) WEFT_SKIP_(weft_gpu_list_close(__VA_ARGS__))
#define weft_gpu_begin(...) WEFT_SKIP_AS_(gpu_zone, weft_gpu_begin(__VA_ARGS__))
#define weft_gpu_end(...) WEFT_SKIP_(weft_gpu_end(__VA_ARGS__))
#define weft_gpu_count(...) WEFT_SKIP_(weft_gpu_count(__VA_ARGS__))
#define weft_gpu_create(...) WEFT_SKIP_AS_(gpu, weft_gpu_create(__VA_ARGS__))
#define weft_gpu_calibrate(...) WEFT_SKIP_(weft_gpu_calibrate(__VA_ARGS__))
#define weft_gpu_supply(...) WEFT_SKIP_(weft_gpu_supply(__VA_ARGS__))

#endif
// NOLINTEND(bugprone-macro-parentheses)

#endif
