// Binds the marks of engine/trace.h to Weft.
#pragma once

#include <weft/weft.h>

typedef weft_zone trace_zone;
typedef weft_fiber trace_fiber;
typedef weft_lock trace_lock;
typedef weft_job trace_job;
typedef weft_flow trace_flow;

// `zone` is a name being declared, so it cannot be put in brackets.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TRACE_BEGIN(zone, channel, name) WEFT_BEGIN(zone, channel, name)
#define TRACE_BEGIN_IDLE(zone, channel, name) WEFT_BEGIN_STYLED(zone, channel, name, WEFT_IDLE)
#define TRACE_BEGIN_NAMED(zone, channel, runtime_name) \
    trace_zone zone =                                  \
        weft_zone_begin(&(weft_source){channel, runtime_name, __FILE__, __func__, __LINE__, 0})
#define TRACE_NEXT(zone, channel, name) WEFT_NEXT(zone, channel, name)
#define TRACE_END(zone) WEFT_END(zone)

#define TRACE_LABEL(zone, ...) WEFT_LABEL_ZONE(zone, __VA_ARGS__)
#define TRACE_VALUE(zone, number) WEFT_VALUE_ZONE(zone, number)
#define TRACE_COUNT(name, amount) WEFT_COUNT(name, amount)

#define TRACE_PLOT(name, value) WEFT_PLOT_STYLED(name, WEFT_STEP, value)
#define TRACE_PLOT_BYTES(name, value) WEFT_PLOT_STYLED(name, WEFT_BYTES | WEFT_FILL, value)
#define TRACE_INSTANT(name) WEFT_INSTANT_STYLED(name, WEFT_PROCESS)
#define TRACE_FRAME_SET(name) WEFT_FRAME_SET(name)

#define TRACE_FLOW_BEGIN(flow, name) ((flow) = weft_flow_begin(name))
#define TRACE_FLOW_END(flow) weft_flow_end(flow)

#define TRACE_ALLOC(pool, address, size) WEFT_ALLOC(pool, address, size)
#define TRACE_FREE(pool, address) WEFT_FREE(pool, address)

#define TRACE_THREAD(name, group) (weft_thread_name(name), weft_thread_group(group))
#define TRACE_FIBER_CREATE(name, group) weft_fiber_create(name, group)
#define TRACE_FIBER_DESTROY(fiber) weft_fiber_destroy(fiber)
#define TRACE_FIBER_ENTER(fiber) weft_fiber_enter(fiber)
#define TRACE_FIBER_LEAVE() weft_fiber_leave()

#define TRACE_JOB_SUBMIT(name) weft_job_submit(name)
#define TRACE_JOB_START(zone, job) trace_zone zone = weft_job_start(job)
#define TRACE_JOB_FINISH(zone, job) weft_job_finish(zone, job)
#define TRACE_JOB_WAIT_BEGIN(zone) trace_zone zone = weft_job_wait_begin()
#define TRACE_JOB_WAIT_END(zone, last_job) weft_job_wait_end(zone, last_job)

#define TRACE_LOCK_CREATE(name) weft_lock_create(name)
#define TRACE_LOCK_WAIT(lock) weft_lock_wait(lock)
#define TRACE_LOCK_ACQUIRED(lock, file, line) weft_lock_acquired_at(lock, false, file, line)
#define TRACE_LOCK_RELEASED(lock) weft_lock_released(lock)
// NOLINTEND(bugprone-macro-parentheses)
