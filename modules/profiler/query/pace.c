// How long frames took.
#include "query/pace.h"

#include "base/sort.h"
#include "query/call.h"

enum { LOW_PERCENT = 1 };

static int64_t idle_time_of_frame(const weft_snapshot *snapshot, const weft_frame_info *frame) {
    int64_t ns = 0;
    for (uint32_t i = 0; i < frame->block_count; i++) {
        const weft_track *thread =
            weft_block_track(snapshot->blocks.items[frame->first_block + i], frame->track);
        ns += thread ? thread->idle_ns : 0;
    }
    return ns;
}

// A fiber's idle zone goes to the thread that it ends on, which may not have run all of it.
static int64_t time_not_idle(int64_t frame_ns, int64_t idle_ns) {
    return WEFT_MAX(frame_ns - idle_ns, 0);
}

int64_t weft_frame_cpu_ns(const weft_snapshot *snapshot, size_t index) {
    const weft_frame_info *frame = &snapshot->frames.items[index];
    return time_not_idle(frame->end - frame->begin, idle_time_of_frame(snapshot, frame));
}

void weft_pace_add_length(weft_pace *pace, uint64_t frame, int64_t ns) {
    pace->first_frame = pace->count ? pace->first_frame : frame;
    pace->last_frame = frame;
    pace->min_ns = pace->count++ ? WEFT_MIN(pace->min_ns, ns) : ns;
    pace->max_ns = WEFT_MAX(pace->max_ns, ns);
    pace->total_ns += ns;
}

void weft_pace_add_cpu(weft_pace *pace, int64_t frame_ns, int64_t idle_ns) {
    const int64_t ns = time_not_idle(frame_ns, idle_ns);
    pace->cpu_min_ns = pace->cpu_count++ ? WEFT_MIN(pace->cpu_min_ns, ns) : ns;
    pace->cpu_max_ns = WEFT_MAX(pace->cpu_max_ns, ns);
    pace->cpu_total_ns += ns;
}

void weft_pace_add_gpu(weft_pace *pace, int64_t ns) {
    pace->gpu_min_ns = pace->gpu_count++ ? WEFT_MIN(pace->gpu_min_ns, ns) : ns;
    pace->gpu_max_ns = WEFT_MAX(pace->gpu_max_ns, ns);
    pace->gpu_total_ns += ns;
}

static int64_t average_of_frames(int64_t total, uint64_t count) {
    return count > 1 ? total / (int64_t)count : total;
}

void weft_pace_average(weft_pace *pace) {
    pace->average_ns = average_of_frames(pace->total_ns, pace->count);
    pace->cpu_average_ns = average_of_frames(pace->cpu_total_ns, pace->cpu_count);
    pace->gpu_average_ns = average_of_frames(pace->gpu_total_ns, pace->gpu_count);
}

WEFT_ALWAYS_INLINE void add_frames_to_pace(weft_pace *pace, weft_frames frames, bool with_cpu) {
    pace->slowest = frames.first;
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        const int64_t ns = frame->end - frame->begin;
        pace->duration_ns += ns;
        pace->frames_with_gaps += frame->gap;
        if (frame->open) {
            pace->unfinished = true;
            continue;
        }
        pace->slowest = ns > pace->max_ns ? i : pace->slowest;
        weft_pace_add_length(pace, frame->number, ns);
        if (frame->gpu_block_count) {
            weft_pace_add_gpu(pace, frame->gpu_ns);
        }
        if (with_cpu && !frame->outline) {
            weft_pace_add_cpu(pace, ns, idle_time_of_frame(frames.snapshot, frame));
        }
    }
    weft_pace_average(pace);
}

weft_pace weft_pace_extremes(weft_frames frames) {
    weft_pace pace = {0};
    add_frames_to_pace(&pace, frames, false);
    return pace;
}

static bool add_frame_lengths(weft_distribution *lengths, weft_memory *memory, weft_frames frames,
                              bool only_regular) {
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        const bool wanted = only_regular ? weft_frame_is_regular(frame) : !frame->open;
        if (wanted && !weft_distribution_add(lengths, memory, frame->end - frame->begin)) {
            return false;
        }
    }
    return true;
}

static void read_frame_percentiles(weft_pace *pace, weft_distribution *lengths) {
    const weft_spread spread = weft_distribution_spread(lengths);
    pace->median_ns = spread.p50_ns;
    pace->p95_ns = spread.p95_ns;
    pace->p99_ns = spread.p99_ns;
}

weft_pace weft_pace_of(weft_frames frames, weft_memory *memory, weft_time_list *scratch) {
    weft_pace pace = {0};
    add_frames_to_pace(&pace, frames, true);
    weft_distribution lengths = {.values = *scratch};
    add_frame_lengths(&lengths, memory, frames, false);
    read_frame_percentiles(&pace, &lengths);
    weft_distribution_clear(&lengths);
    add_frame_lengths(&lengths, memory, frames, true);
    pace.low_ns = weft_distribution_longest(&lengths, LOW_PERCENT);
    *scratch = lengths.values;
    return pace;
}

void weft_pace_add_frames(weft_pace *pace, weft_frames frames) {
    add_frames_to_pace(pace, frames, true);
}

bool weft_pace_meter_add(weft_pace_meter *meter, weft_memory *memory, weft_frames frames) {
    add_frames_to_pace(&meter->sums, frames, true);
    if (!add_frame_lengths(&meter->lengths, memory, frames, false)) {
        return false;
    }
    return add_frame_lengths(&meter->regular_lengths, memory, frames, true);
}

weft_pace weft_pace_meter_read(weft_pace_meter *meter) {
    weft_pace pace = meter->sums;
    read_frame_percentiles(&pace, &meter->lengths);
    pace.low_ns = weft_distribution_longest(&meter->regular_lengths, LOW_PERCENT);
    return pace;
}

void weft_pace_meter_release(weft_pace_meter *meter, weft_memory *memory) {
    weft_distribution_release(&meter->lengths, memory);
    weft_distribution_release(&meter->regular_lengths, memory);
    meter->sums = (weft_pace){0};
}

weft_frames weft_frames_between(const weft_snapshot *snapshot, int64_t begin, int64_t end) {
    const size_t first = weft_snapshot_frame_at(snapshot, begin);
    size_t after;
    WEFT_SEARCH(after, snapshot->frames.count, snapshot->frames.items[after].begin >= end);
    return (weft_frames){snapshot, first, after > first ? after - first : 0};
}

weft_frames weft_frames_numbered(const weft_snapshot *snapshot, uint64_t first, uint64_t count) {
    const weft_frame_info *frames = snapshot->frames.items;
    size_t from, after;
    WEFT_SEARCH(from, snapshot->frames.count, frames[from].number >= first);
    WEFT_SEARCH(after, snapshot->frames.count, frames[after].number >= first + count);
    return (weft_frames){snapshot, from, after - from};
}
