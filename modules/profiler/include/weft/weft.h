// Weft: start-up, channels, and the marks that a program puts in its code.
//
// Unless a comment says otherwise, any thread may call any function at any time, before weft_init
// and after weft_shutdown included, and strings are UTF-8 and are copied. A zeroed handle is valid
// and does nothing. Names that end in an underscore serve the macros and are not for direct use.
// With -DWEFT_ENABLED=0 every call and mark vanishes, and no library is needed.
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include "base.h"

#define WEFT_VERSION_MAJOR 2
#define WEFT_VERSION_MINOR 0
#define WEFT_VERSION_PATCH 0

WEFT_C_BEGIN_

// ---- Start-up --------------------------------------------------------------------------------

// Where Weft's memory comes from. `allocate` returns memory aligned as malloc's is, or NULL. Both
// run on any thread, from inside any Weft call. Marks that they make are ignored, and frames,
// queries and saves are refused. A mark may allocate, so make none while holding their own lock.
typedef struct weft_allocator {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory, size_t size);
    void *context;
} weft_allocator;

// Replaces the CPU's counter, for exact tests. `read` runs on every recording thread.
typedef struct weft_clock {
    uint64_t (*read)(void *context);
    uint64_t ticks_per_second; // 0: the ticks are nanoseconds
    void *context;
} weft_clock;

// Forwards zones to another profiler, on the thread that records them. Begins and ends always
// balance. `source` keeps its address until weft_shutdown. Any function may be NULL.
typedef struct weft_sink {
    uint64_t (*zone_begin)(void *context, const weft_source *source);
    void (*zone_end)(void *context, uint64_t begin_result);
    void (*fiber_enter)(void *context, const char *name);
    void (*fiber_leave)(void *context);
    void (*frame)(void *context);
    void *context;
} weft_sink;

// Who turns recorded events into history. In the first two modes, a recording thread also does
// a little of that work when a quarter of the budget is waiting, or during a long load.
typedef enum weft_collector_mode {
    WEFT_COLLECT_AT_FRAME,  // weft_frame
    WEFT_COLLECT_ON_THREAD, // a thread of Weft's own, every few milliseconds
    WEFT_COLLECT_MANUALLY   // weft_collect
} weft_collector_mode;

// A zero field means its default.
typedef struct weft_config {
    size_t memory_budget; // bytes for the history and its queries: 256 MiB, and at least 256 KiB
    weft_allocator allocator;
    weft_clock clock;
    weft_sink sink;
    weft_collector_mode collector;
    uint64_t collector_affinity; // a bit for each CPU that Weft's own thread may run on
} weft_config;

// Starts recording; frame 0 begins. `config` may be NULL. Returns 0 on success.
WEFT_API int weft_init(const weft_config *config);

// Stops recording, completes saves and streams, and frees everything. Other threads may go on
// making marks. Inside a function that Weft is calling, it only stops recording, and leaves the
// rest to the next weft_shutdown or weft_init. Exiting, or unloading Weft, completes files too.
WEFT_API void weft_shutdown(void);

// Ends a frame and begins the next.
WEFT_API void weft_frame(void);

// This frame and those after it belong to a new section, such as a level, a menu or a test, even if
// the name was used before. Medians, hitches, budgets and comparisons never mix sections.
WEFT_API void weft_section(const char *name);

// Brings the history up to this moment without ending the frame.
WEFT_API void weft_collect(void);

// Writes everything recorded up to this call to a .weft file, which appears whole or not at all.
// Blocks until it is on the disk; <weft/capture.h> has other ways. Returns 0 on success.
WEFT_API int weft_save(const char *path);

// Why this thread's latest failed call failed. Valid until its next one fails.
WEFT_API const char *weft_last_error(void);

// ---- Channels --------------------------------------------------------------------------------

// Switches the channels that match `pattern`, those that appear later included. `*` stands for
// any text and `?` for one character. The latest matching call wins. Needs weft_init.
WEFT_API void weft_channel_enable(const char *pattern, bool enabled);

typedef enum weft_channel_policy {
    WEFT_ON_BY_DEFAULT,  // how every channel starts
    WEFT_OFF_BY_DEFAULT, // off until a weft_channel_enable matches it
    WEFT_ALWAYS_ON       // on whatever weft_channel_enable says
} weft_channel_policy;

// Sets what the program wants for one channel, apart from what its user chooses. Needs weft_init.
WEFT_API void weft_channel_set_policy(const char *channel, weft_channel_policy policy);
WEFT_API bool weft_channel_is_enabled(const char *channel);

// Mutes or unmutes the zones that match, those that appear later included. `pattern` is a
// "channel/name", or a name in any channel, with `*` and `?` as above. The latest matching call
// wins. A zone is recorded while its channel is on and it is not muted. Needs weft_init.
WEFT_API void weft_zone_mute(const char *pattern, bool muted);

// ---- Zones -----------------------------------------------------------------------------------
// In C, `channel`, `name` and `style` are constants. In C++ they may be variables, which cost more.
// A format's arguments are evaluated only while the channel is on. A zone belongs to the thread or
// fiber that began it, and must end there.

// These end with their scope, and need gcc, clang or C++.
#define WEFT_ZONE(channel, name) WEFT_ZONE_STYLED(channel, name, 0)
#define WEFT_FUNCTION(channel) WEFT_ZONE_STYLED(channel, WEFT_FUNCTION_NAME_, WEFT_FUNCTION_STYLE_)
#define WEFT_ZONE_STYLED(channel, name, style) WEFT_SCOPE(WEFT_UNIQUE_, channel, name, style)
#define WEFT_ZONEF(channel, ...) WEFT_SCOPEF_(WEFT_UNIQUE_, channel, __VA_ARGS__)
// As WEFT_ZONE_STYLED, and declares `zone` for WEFT_LABEL_ZONE, WEFT_VALUE_ZONE and WEFT_NEXT.
#define WEFT_SCOPE(zone, channel, name, style) WEFT_OPEN_(WEFT_SCOPED_, zone, channel, name, style)

// These declare `zone`, and work with any C11 compiler.
#define WEFT_BEGIN(zone, channel, name) WEFT_BEGIN_STYLED(zone, channel, name, 0)
#define WEFT_BEGIN_STYLED(zone, channel, name, style) \
    WEFT_OPEN_(WEFT_PLAIN_, zone, channel, name, style)
#define WEFT_BEGINF(zone, channel, ...) WEFT_OPENF_(WEFT_PLAIN_, zone, channel, __VA_ARGS__)
// Ends `zone` and begins another in its place, on one reading of the clock.
#define WEFT_NEXT(zone, channel, name) WEFT_NEXT_(zone, channel, name)
#define WEFT_END(zone) WEFT_END_(zone)

// A zone that several files share: define it once at file scope, and declare it in a header.
#define WEFT_DEFINE_ZONE(shared, channel, name, style) WEFT_DEFINE_(shared, channel, name, style)
#define WEFT_DECLARE_ZONE(shared) WEFT_EXTERN_ weft_site_ shared
#define WEFT_ZONE_SHARED(shared) WEFT_OPEN_SHARED_(WEFT_SCOPED_, WEFT_UNIQUE_, shared)
#define WEFT_BEGIN_SHARED(zone, shared) WEFT_OPEN_SHARED_(WEFT_PLAIN_, zone, shared)

// For scripts and adapters, where every detail is known only at run time. Compares each string.
WEFT_API weft_zone weft_zone_begin(const weft_source *source);
// Ends `zone`, and any zone inside it whose end was skipped; those are reported as problems.
WEFT_API void weft_zone_end(weft_zone zone);

// Text or a number on the innermost zone being recorded; not evaluated when there is none.
#define WEFT_LABEL(...) WEFT_LABEL_INNERMOST_(__VA_ARGS__)
#define WEFT_VALUE(number) WEFT_VALUE_INNERMOST_(number)
// The same on one given zone; not evaluated when that zone was muted or its channel off.
#define WEFT_LABEL_ZONE(zone, ...) WEFT_IF_((zone).id, weft_zone_label_(zone, __VA_ARGS__))
#define WEFT_VALUE_ZONE(zone, number) WEFT_IF_((zone).id, WEFT_NUMBER_(zone, number))

// ---- Counters, plots, messages and other marks -----------------------------------------------

// Adds to a counter of the innermost zone being recorded.
#define WEFT_COUNT(name, amount) WEFT_MARK_(WEFT_MARK_COUNT, name, 0, amount)
#define WEFT_PLOT(name, value) WEFT_PLOT_STYLED(name, 0, value)
#define WEFT_PLOT_STYLED(name, style, value) WEFT_MARK_(WEFT_MARK_PLOT, name, style, value)
#define WEFT_INSTANT(name) WEFT_INSTANT_STYLED(name, 0)
#define WEFT_INSTANT_STYLED(name, style) WEFT_MARK_(WEFT_MARK_INSTANT, name, style, 0)
// Ends a frame of a set that runs beside the main one, such as a 30 Hz simulation.
#define WEFT_FRAME_SET(name) WEFT_MARK_(WEFT_MARK_FRAME_SET, name, 0, 0)

#define WEFT_MESSAGE(...) WEFT_MESSAGE_STYLED(0, __VA_ARGS__)
// Here `style` need not be a constant.
#define WEFT_MESSAGE_STYLED(style, ...) WEFT_IF_(1, weft_message_(style, __VA_ARGS__))

// The run-time form of the four marks above. `source->channel` is not used.
WEFT_API void weft_mark(weft_mark_kind kind, const weft_source *source, double value);

// A flow links the zone that hands work over to each zone that takes it up, on any thread.
WEFT_API weft_flow weft_flow_begin(const char *name);
WEFT_API void weft_flow_end(weft_flow flow);

// ---- Memory pools ----------------------------------------------------------------------------
// A mark's address and size are evaluated only while its pool is on.

// Record an allocation after it is made and a free before it happens. NULL is ignored.
#define WEFT_ALLOC(pool, address, size) \
    WEFT_IN_POOL_(pool, weft_alloc_unless_null_(&weft_here_, WEFT_ADDRESS_(address), size))
#define WEFT_FREE(pool, address) \
    WEFT_IN_POOL_(pool, weft_free_unless_null_(&weft_here_, WEFT_ADDRESS_(address)))
// The same for offsets into a buffer, or handles, of up to 64 bits. Here 0 counts like any other.
#define WEFT_ALLOC_OFFSET(pool, offset, size) \
    WEFT_IN_POOL_(pool, weft_alloc_(&weft_here_, offset, size))
#define WEFT_FREE_OFFSET(pool, offset) WEFT_IN_POOL_(pool, weft_free_(&weft_here_, offset))
// For arenas: frees each allocation that begins in the `size` bytes from an address or offset.
#define WEFT_FREE_RANGE(pool, address, size) \
    WEFT_IN_POOL_(pool, weft_free_range_(&weft_here_, WEFT_ADDRESS_(address), size))
#define WEFT_FREE_ALL(pool) WEFT_IN_POOL_(pool, weft_free_range_(&weft_here_, 0, UINT64_MAX))

// Switches the pools that match, as weft_channel_enable does channels. It collects first. A pool
// forgets its live allocations when it goes off, and from then on its figures say so.
WEFT_API void weft_pool_enable(const char *pattern, bool enabled);
WEFT_API bool weft_pool_is_enabled(const char *pool);

// ---- Threads, fibers and jobs ----------------------------------------------------------------

// Both are optional: a thread registers on its first mark and leaves when it exits.
// Its name is otherwise the system's. Lanes are shown in order of group; the default is 0.
WEFT_API void weft_thread_name(const char *name);
WEFT_API void weft_thread_group(int group);

// Past the limit the handle still works, and that fiber's zones count as dropped.
WEFT_API weft_fiber weft_fiber_create(const char *name, int group);
// Zones still open in it are closed and reported. It must not be running on another thread.
WEFT_API void weft_fiber_destroy(weft_fiber fiber);
// Marks on this thread now belong to `fiber`. Leaves the fiber that was running, if any.
WEFT_API void weft_fiber_enter(weft_fiber fiber);
// Call it before any other thread can resume the fiber.
WEFT_API void weft_fiber_leave(void);

// A job is a zone in the channel "jobs", from start to finish, that knows who submitted it.
WEFT_API weft_job weft_job_submit(const char *name);
WEFT_API weft_zone weft_job_start(weft_job job);
WEFT_API void weft_job_finish(weft_zone started, weft_job job);
// Brackets a wait for jobs. `last` is the job whose finish ended the wait, or a zeroed handle.
WEFT_API weft_zone weft_job_wait_begin(void);
WEFT_API void weft_job_wait_end(weft_zone waiting, weft_job last);

// ---- Locks -----------------------------------------------------------------------------------
// A lock is held by the running fiber, or else by the thread. Its handle owns nothing.

WEFT_API weft_lock weft_lock_create(const char *name);
// Call it before blocking. A try-lock leaves it out.
WEFT_API void weft_lock_wait(weft_lock lock);
#define weft_lock_acquired(lock) weft_lock_acquired_at(lock, false, __FILE__, __LINE__)
#define weft_lock_acquired_shared(lock) weft_lock_acquired_at(lock, true, __FILE__, __LINE__)
// For wrappers, which pass on the place of their own caller.
WEFT_API void weft_lock_acquired_at(weft_lock lock, bool shared, const char *file, int line);
// A try-lock failed, or a wait timed out.
WEFT_API void weft_lock_failed(weft_lock lock);
// Call it before unlocking.
WEFT_API void weft_lock_released(weft_lock lock);

WEFT_C_END_

#include "marks.h"

#endif
