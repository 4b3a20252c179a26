// How long frames took.
#include "query/pace.h"

#include "base/sort.h"
#include "query/rank.h"

weft_pace weft_pace_extremes(weft_frames frames) {
    weft_pace pace = {.slowest = frames.first};
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        if (frame->open) {
            continue;
        }
        const int64_t ns = frame->end - frame->begin;
        pace.count++;
        pace.average_ns += ns;
        pace.slowest = ns > pace.max_ns ? i : pace.slowest;
        pace.max_ns = WEFT_MAX(pace.max_ns, ns);
        pace.gpu_count += frame->gpu_block_count != 0;
        pace.gpu_average_ns += frame->gpu_ns;
        pace.gpu_max_ns = WEFT_MAX(pace.gpu_max_ns, frame->gpu_ns);
    }
    if (pace.count > 1) {
        pace.average_ns /= (int64_t)pace.count;
    }
    if (pace.gpu_count > 1) {
        pace.gpu_average_ns /= (int64_t)pace.gpu_count;
    }
    return pace;
}

weft_pace weft_pace_of(weft_frames frames, weft_memory *memory, weft_time_list *scratch) {
    weft_pace pace = weft_pace_extremes(frames);
    pace.median_ns = pace.average_ns;
    pace.low_ns = pace.max_ns;
    if (!pace.count || !weft_array_reserve(memory, scratch, pace.count)) {
        return pace;
    }
    // Negated, so that the slowest end up in front.
    for (size_t i = 0; i < pace.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[frames.first + i];
        scratch->items[i] = frame->begin - frame->end;
    }
    pace.median_ns = -weft_percentile(scratch->items, pace.count, 50);
    weft_percentile(scratch->items, pace.count, 1);
    const size_t slow_count = (pace.count + 99) / 100;
    int64_t sum = 0;
    for (size_t i = 0; i < slow_count; i++) {
        sum -= scratch->items[i];
    }
    pace.low_ns = sum / (int64_t)WEFT_MAX(slow_count, 1);
    return pace;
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
