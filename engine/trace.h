// The engine's instrumentation. Every mark is empty unless the build defines
// ENGINE_TRACE_BINDING, which binds them to a profiler through <trace_binding.h>.
// Channel and name arguments are string literals unless a comment says otherwise.
#pragma once

#ifdef ENGINE_TRACE_BINDING
#include <trace_binding.h>
#else

// Handles are plain values. A zeroed one is valid and does nothing.
typedef int trace_zone;
typedef int trace_fiber;
typedef int trace_lock;
typedef int trace_job;
typedef int trace_flow;

// Never defined: naming it inside sizeof uses the arguments without evaluating them.
int trace_ignore(int first, ...);
#define TRACE_IGNORE(...) ((void)sizeof(trace_ignore(0, __VA_ARGS__)))

// Zones. BEGIN declares `zone`; NEXT ends it and begins another under the same variable.
#define TRACE_BEGIN(zone, channel, name) trace_zone zone = 0
#define TRACE_BEGIN_IDLE(zone, channel, name) trace_zone zone = 0
#define TRACE_BEGIN_NAMED(zone, channel, runtime_name) \
    trace_zone zone = (TRACE_IGNORE(runtime_name), 0)
#define TRACE_NEXT(zone, channel, name) TRACE_IGNORE(zone)
#define TRACE_END(zone) TRACE_IGNORE(zone)

// Details of an open zone: printf-style text, a number, and a counter of the innermost one.
#define TRACE_LABEL(zone, ...) TRACE_IGNORE(zone, __VA_ARGS__)
#define TRACE_VALUE(zone, number) TRACE_IGNORE(zone, number)
#define TRACE_COUNT(name, amount) TRACE_IGNORE(amount)

#define TRACE_PLOT(name, value) TRACE_IGNORE(value)
#define TRACE_PLOT_BYTES(name, value) TRACE_IGNORE(value)
#define TRACE_INSTANT(name) ((void)0)
#define TRACE_FRAME_SET(name) ((void)0)

// A flow links the zone that hands work over to the zone that takes it up.
#define TRACE_FLOW_BEGIN(flow, name) ((flow) = 0)
#define TRACE_FLOW_END(flow) TRACE_IGNORE(flow)

// Record an allocation after it is made and a free before it happens, outside any lock.
#define TRACE_ALLOC(pool, address, size) TRACE_IGNORE(address, size)
#define TRACE_FREE(pool, address) TRACE_IGNORE(address)

// Names here may be made at run time, and are copied. Lanes are shown in order of group.
#define TRACE_THREAD(name, group) TRACE_IGNORE(name, group)
#define TRACE_FIBER_CREATE(name, group) (TRACE_IGNORE(name, group), 0)
#define TRACE_FIBER_DESTROY(fiber) TRACE_IGNORE(fiber)
// ENTER and LEAVE run on the thread that hosts the fiber, LEAVE before another can resume it.
#define TRACE_FIBER_ENTER(fiber) TRACE_IGNORE(fiber)
#define TRACE_FIBER_LEAVE() ((void)0)

// A job is a zone of its name from START to FINISH. The name may be made at run time.
#define TRACE_JOB_SUBMIT(name) (TRACE_IGNORE(name), 0)
#define TRACE_JOB_START(zone, job) trace_zone zone = (TRACE_IGNORE(job), 0)
#define TRACE_JOB_FINISH(zone, job) TRACE_IGNORE(zone, job)
// `last_job` is the job whose finish ended the wait.
#define TRACE_JOB_WAIT_BEGIN(zone) trace_zone zone = 0
#define TRACE_JOB_WAIT_END(zone, last_job) TRACE_IGNORE(zone, last_job)

// WAIT comes before blocking, and is left out when a try-lock succeeds. RELEASED comes before
// the unlock. ACQUIRED takes the place in the caller's source that took the lock.
#define TRACE_LOCK_CREATE(name) (TRACE_IGNORE(name), 0)
#define TRACE_LOCK_WAIT(lock) TRACE_IGNORE(lock)
#define TRACE_LOCK_ACQUIRED(lock, file, line) TRACE_IGNORE(lock, file, line)
#define TRACE_LOCK_RELEASED(lock) TRACE_IGNORE(lock)

#endif
