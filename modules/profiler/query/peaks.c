// Peak N is of the frames from index N * WEFT_FRAMES_IN_A_PEAK on.
#include "query/peaks.h"

#include "base/assert.h"

static void raise_peak(weft_peak *peak, weft_peak other) {
    peak->longest_ns = WEFT_MAX(peak->longest_ns, other.longest_ns);
    peak->gpu_ns = WEFT_MAX(peak->gpu_ns, other.gpu_ns);
    peak->total_ns += other.total_ns;
    peak->gpu_total_ns += other.gpu_total_ns;
    peak->count += other.count;
    peak->gpu_count += other.gpu_count;
    peak->gap |= other.gap;
    peak->gpu_lost |= other.gpu_lost;
}

static weft_peak peak_of_frame(const weft_frame_info *frame) {
    weft_peak peak = {.gap = frame->gap, .gpu_lost = frame->gpu_state == WEFT_GPU_LOST};
    if (!frame->open) {
        peak.longest_ns = peak.total_ns = frame->end - frame->begin;
        peak.gpu_ns = peak.gpu_total_ns = frame->gpu_ns;
        peak.count = 1;
        peak.gpu_count = frame->gpu_block_count != 0;
    }
    return peak;
}

weft_peak weft_peak_of(const weft_peak_list *peaks, weft_frames frames) {
    weft_peak peak = {0};
    for (size_t at = frames.first, end = at + frames.count; at < end;) {
        const size_t index = at / WEFT_FRAMES_IN_A_PEAK;
        const bool whole = at % WEFT_FRAMES_IN_A_PEAK == 0 && end - at >= WEFT_FRAMES_IN_A_PEAK;
        if (whole && index < peaks->count) {
            raise_peak(&peak, peaks->items[index]);
            at += WEFT_FRAMES_IN_A_PEAK;
        } else {
            raise_peak(&peak, peak_of_frame(&frames.snapshot->frames.items[at]));
            at++;
        }
    }
    return peak;
}

void weft_peaks_extend(weft_peak_list *peaks, weft_memory *memory, const weft_snapshot *snapshot) {
    const size_t count = snapshot->frames.count / WEFT_FRAMES_IN_A_PEAK;
    if (!weft_array_reserve(memory, peaks, count)) {
        return;
    }
    for (; peaks->count < count; peaks->count++) {
        const weft_frames frames = {snapshot, peaks->count * WEFT_FRAMES_IN_A_PEAK,
                                    WEFT_FRAMES_IN_A_PEAK};
        peaks->items[peaks->count] = weft_peak_of(peaks, frames);
    }
}

weft_frames weft_column_around(weft_frames frames, size_t size, size_t index) {
    WEFT_ASSERT(size > 0 && index - frames.first < frames.count);
    const bool wide = size >= WEFT_FRAMES_IN_A_PEAK;
    const size_t origin = wide ? 0 : frames.first;
    size -= wide ? size % WEFT_FRAMES_IN_A_PEAK : 0;
    const size_t start = index - (index - origin) % size;
    const size_t first = WEFT_MAX(start, frames.first);
    return (weft_frames){frames.snapshot, first,
                         WEFT_MIN(start + size, frames.first + frames.count) - first};
}
