// Walks a recording for the figures of its frames and zones.
#include "reports/statistics.h"

#include "base/error.h"

// How much further back each search for the beginnings of calls reads than the one before.
enum { LOOK_BACK_GROWTH = 4 };

static bool fail_to_add_up(void) {
    return weft_fail("cannot add up the frames: out of memory");
}

void weft_statistics_start(weft_statistics *statistics, weft_memory *memory,
                           weft_breakdown_request request) {
    request.max_rows = SIZE_MAX;
    weft_breakdown_start(&statistics->zones, memory, &request);
    weft_pace_meter_release(&statistics->meter, memory);
    weft_cpu_report_release(&statistics->cpu, memory);
    statistics->cpu.track = request.track;
    statistics->traced = false;
}

void weft_statistics_release(weft_statistics *statistics) {
    weft_pace_meter_release(&statistics->meter, statistics->zones.memory);
    weft_cpu_report_release(&statistics->cpu, statistics->zones.memory);
    weft_breakdown_release(&statistics->zones);
}

static bool add_run_to_statistics(weft_statistics *statistics, weft_frames frames) {
    weft_memory *memory = statistics->zones.memory;
    weft_breakdown_add_frames(&statistics->zones, frames);
    if (statistics->zones.incomplete || !weft_pace_meter_add(&statistics->meter, memory, frames)) {
        return fail_to_add_up();
    }
    if (!statistics->zones.request.calls || !weft_system_presence_in(frames).switches) {
        return true;
    }
    statistics->traced = true;
    return weft_cpu_report_add(frames, memory, &statistics->cpu) ? true : fail_to_add_up();
}

static bool add_run_to_both(void *context, weft_frames frames) {
    weft_statistics *const *both = context;
    if (!add_run_to_statistics(both[0], frames)) {
        return false;
    }
    return both[1] ? add_run_to_statistics(both[1], frames) : true;
}

static bool follow_open_calls(void *calls, weft_frames frames) {
    weft_open_calls_add_frames(calls, frames);
    return true;
}

// Reads back until every headless call has its beginning, or is seen to have none.
static bool find_beginnings(weft_breakdown *zones, const weft_recording *recording) {
    const uint64_t oldest = weft_recording_extent(recording).first_frame;
    weft_open_calls earlier = {0};
    bool read = true;
    for (uint64_t count = 1; read && zones->open_calls.headless.count;
         count = count * LOOK_BACK_GROWTH + 1) {
        const uint64_t frame = zones->open_calls.headless.items[0].frame;
        count = WEFT_MIN(count, frame - WEFT_MIN(oldest, frame));
        weft_open_calls_start(&earlier, zones->memory);
        if (count) {
            const weft_range range = {.first_frame = frame - count, .end_frame = frame};
            read = weft_recording_walk(recording, range, follow_open_calls, &earlier);
        }
        weft_breakdown_add_beginnings(zones, &earlier, frame);
    }
    weft_open_calls_release(&earlier);
    return read;
}

bool weft_statistics_add_range(weft_statistics *statistics, weft_statistics *also,
                               const weft_recording *recording, weft_range range) {
    weft_statistics *both[] = {statistics, also};
    if (!weft_recording_walk(recording, range, add_run_to_both, (void *)both)) {
        return false;
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(both) && both[i]; i++) {
        if (!find_beginnings(&both[i]->zones, recording)) {
            return false;
        }
    }
    return true;
}

bool weft_statistics_finish(weft_statistics *statistics) {
    weft_breakdown_finish(&statistics->zones);
    statistics->pace = weft_pace_meter_read(&statistics->meter);
    if (statistics->zones.incomplete) {
        return fail_to_add_up();
    }
    if (statistics->traced &&
        !weft_cpu_report_finish(statistics->zones.catalog, &statistics->cpu)) {
        return fail_to_add_up();
    }
    return true;
}

bool weft_statistics_of_range(weft_statistics *statistics, const weft_recording *recording,
                              weft_range range) {
    if (!weft_statistics_add_range(statistics, NULL, recording, range)) {
        return false;
    }
    return weft_statistics_finish(statistics);
}

bool weft_statistics_of_frames(weft_statistics *statistics, weft_frames frames) {
    if (!add_run_to_statistics(statistics, frames)) {
        return false;
    }
    if (statistics->zones.open_calls.headless.count) {
        weft_open_calls earlier = {0};
        weft_open_calls_start(&earlier, statistics->zones.memory);
        weft_open_calls_add_frames(&earlier, (weft_frames){frames.snapshot, 0, frames.first});
        weft_breakdown_add_beginnings(&statistics->zones, &earlier,
                                      weft_frames_range(frames).first_frame);
        weft_open_calls_release(&earlier);
    }
    return weft_statistics_finish(statistics);
}
