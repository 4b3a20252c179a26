// Reads threads' CPU clocks into events.
#include "record/usage.h"

#include "record/writer.h"

#include <errno.h>

static bool is_on_system_clock(const weft_thread *thread) {
    return !thread->recorder->timebase.clock.read;
}

// Both halves are in microseconds, and wrap.
static bool take_usage_reading(uint64_t os_thread, uint64_t *out) {
    uint64_t cpu_ns;
    if (!weft_os_thread_cpu_ns(os_thread, &cpu_ns)) {
        return false;
    }
    *out = weft_os_monotonic_ns() / 1000 << 32 | (uint32_t)(cpu_ns / 1000);
    return true;
}

void weft_usage_begin(weft_thread *thread) {
    uint64_t reading = 0;
    if (is_on_system_clock(thread)) {
        take_usage_reading(thread->stream->os_thread, &reading);
    }
    atomic_store(&thread->usage.os_thread, thread->stream->os_thread);
    atomic_store(&thread->usage.reading, reading);
    atomic_store(&thread->usage.read_cursor, NULL);
    atomic_store(&thread->usage.track, thread->stream->track);
}

// The subject may be exiting, and its slot may pass to another thread, while this reads it.
static bool record_cpu_used(weft_thread *writer, weft_thread_usage *subject) {
    const uint32_t track = atomic_load(&subject->track);
    uint64_t before = atomic_load(&subject->reading), now;
    if (!track || !before || !take_usage_reading(atomic_load(&subject->os_thread), &now)) {
        return false;
    }
    if (!atomic_compare_exchange_strong(&subject->reading, &before, now)) {
        return false;
    }
    const uint32_t span = (uint32_t)((now >> 32) - (before >> 32));
    const uint32_t step = WEFT_CPU_CLOCK_STEP_NS / 1000;
    const uint64_t used = WEFT_MIN((uint32_t)(now - before), (uint64_t)span + step);
    weft_writer_event(writer, WEFT_EVENT_CPU_USED, 0, weft_usage_pair(track, step),
                      weft_usage_pair(used, span), true);
    return true;
}

void weft_usage_end(weft_thread *thread) {
    record_cpu_used(thread, &thread->usage);
}

// A thread that has made no mark is left until it does, and that reading covers the whole time.
static void record_other_threads(weft_thread *writer) {
    for (weft_thread *other = NULL; (other = weft_threads_next_awake(other));) {
        uint64_t *cursor = weft_writer_cursor(other);
        if (other == writer || cursor == atomic_load(&other->usage.read_cursor)) {
            continue;
        }
        atomic_store(&other->usage.read_cursor, cursor);
        if (atomic_load(&other->session) == writer->recorder->session) {
            record_cpu_used(writer, &other->usage);
        }
    }
}

static void record_schedule(weft_thread *thread, weft_usage_meter *meter) {
    const uint32_t track = atomic_load(&thread->usage.track);
    const bool follows = meter->track == track;
    if (!follows) {
        weft_os_schedule_close(&meter->reader);
        weft_os_schedule_open(&meter->reader);
    }
    const weft_os_schedule before = meter->latest, *now = &meter->latest;
    meter->track = weft_os_schedule_read(&meter->reader, &meter->latest) ? track : 0;
    if (!follows || !meter->track) {
        return;
    }
    const bool knows_ready = before.knows_ready && now->knows_ready;
    const uint64_t ready = knows_ready ? 1 + (now->ready_ns - before.ready_ns) / 1000 : 0;
    weft_writer_event(
        thread, WEFT_EVENT_SCHEDULED, 0, weft_usage_pair(ready, now->sleeps - before.sleeps),
        weft_usage_pair(now->faults - before.faults, now->disk_faults - before.disk_faults), false);
}

// Very short frames share a reading of a coarse clock, which would mostly not have moved.
static bool is_reading_due(weft_usage_meter *meter) {
    if (!WEFT_CPU_CLOCK_STEP_NS) {
        return true;
    }
    const uint64_t now = weft_os_monotonic_ns();
    if (now < meter->next_ns) {
        return false;
    }
    meter->next_ns = now + WEFT_CPU_CLOCK_STEP_NS / 4;
    return true;
}

static void record_readings(weft_thread *thread, weft_usage_meter *meter) {
    const int host_errno = errno;
    record_other_threads(thread);
    if (record_cpu_used(thread, &thread->usage)) {
        record_schedule(thread, meter);
    }
    errno = host_errno;
}

WEFT_OUT_OF_LINE void weft_usage_end_frame(weft_usage_meter *meter) {
    weft_thread *thread = weft_thread_enter();
    if (!thread) {
        return;
    }
    // A thread in a gap would only report the gap again.
    if (is_on_system_clock(thread) && !thread->in_gap && !atomic_exchange(&meter->busy, true)) {
        if (is_reading_due(meter)) {
            record_readings(thread, meter);
        }
        atomic_store(&meter->busy, false);
    }
    weft_thread_leave(thread);
}

void weft_usage_meter_release(weft_usage_meter *meter) {
    weft_os_schedule_close(&meter->reader);
}
