// Bin N is of the frames from index N * bin_frames on, counted from the first that it is for.
#include "query/trend_bins.h"

#include <math.h>

void weft_trend_bins_release(weft_trend_bins *bins, weft_memory *memory) {
    weft_memory_release(memory, bins->items, bins->capacity * sizeof *bins->items);
    *bins = (weft_trend_bins){0};
}

bool weft_trend_bins_start(weft_trend_bins *bins, weft_memory *memory, weft_frames frames,
                           size_t bin_frames, const uint32_t *sites, size_t count) {
    const size_t series_count = WEFT_MIN(count, WEFT_TREND_SERIES);
    const size_t needed = (frames.count / bin_frames + 1) * series_count;
    if (needed > bins->capacity) {
        weft_trend_bins_release(bins, memory);
        bins->items = weft_memory_allocate(memory, needed * sizeof *bins->items);
        bins->capacity = bins->items ? needed : 0;
    }
    memcpy(bins->sites, sites, series_count * sizeof *sites);
    bins->series_count = series_count;
    bins->frames = frames;
    bins->bin_frames = bin_frames;
    bins->begun = 0;
    return needed <= bins->capacity;
}

static void add_to_trend_bin(weft_trend_bin *bin, double value) {
    if (!isnan(value)) {
        bin->min = bin->count && bin->min < value ? bin->min : value;
        bin->max = bin->count && bin->max > value ? bin->max : value;
        bin->sum += bin->last = value;
        bin->count++;
    }
}

// Past its last if it is not one of them.
static size_t place_among_binned(const weft_trend_bins *bins, weft_frames one) {
    const weft_snapshot *own = bins->frames.snapshot;
    if (one.snapshot == own) {
        return one.first - bins->frames.first;
    }
    const weft_frame_info *frame =
        weft_snapshot_frame(own, one.snapshot->frames.items[one.first].number);
    return frame ? (size_t)(frame - own->frames.items) - bins->frames.first : SIZE_MAX;
}

bool weft_trend_bins_add(void *context, weft_frames frames) {
    weft_trend_bins *bins = context;
    const size_t count = bins->series_count;
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const weft_frames one = {frames.snapshot, i, 1};
        const size_t place = place_among_binned(bins, one), bin = place / bins->bin_frames;
        if (place >= bins->frames.count) {
            continue;
        }
        for (; bins->begun <= bin; bins->begun++) {
            memset(&bins->items[bins->begun * count], 0, count * sizeof *bins->items);
        }
        double values[WEFT_TREND_SERIES];
        weft_trend_read_frame(one, bins->sites, count, values);
        for (size_t series = 0; series < count; series++) {
            add_to_trend_bin(&bins->items[bin * count + series], values[series]);
        }
    }
    return true;
}

weft_frames weft_trend_bins_around(const weft_trend_bins *bins, weft_frames frames) {
    const size_t size = bins->bin_frames, offset = frames.first - bins->frames.first;
    const size_t first = offset - offset % size;
    const size_t end = (offset + frames.count + size - 1) / size * size;
    return (weft_frames){frames.snapshot, bins->frames.first + first,
                         WEFT_MIN(end, bins->frames.count) - first};
}

weft_trend_summary weft_trend_bins_summarise(const weft_trend_bins *bins, weft_frames frames,
                                             size_t series) {
    const size_t size = bins->bin_frames, offset = frames.first - bins->frames.first;
    const size_t end = WEFT_MIN((offset + frames.count + size - 1) / size, bins->begun);
    weft_trend_summary summary = {NAN, NAN, NAN, NAN};
    double sum = 0;
    size_t count = 0;
    for (size_t at = offset / size; at < end; at++) {
        const weft_trend_bin *bin = &bins->items[at * bins->series_count + series];
        if (bin->count) {
            summary.min = summary.min < bin->min ? summary.min : bin->min;
            summary.max = summary.max > bin->max ? summary.max : bin->max;
            summary.last = bin->last;
            sum += bin->sum;
            count += bin->count;
        }
    }
    summary.average = count ? sum / (double)count : NAN;
    return summary;
}
