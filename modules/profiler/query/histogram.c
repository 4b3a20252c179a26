// The spread of one zone's calls.
#include "base/sort.h"
#include "query/call.h"
#include "query/rank.h"
#include "query/trend.h"

#include <math.h>

typedef struct call_sampling {
    const weft_snapshot *snapshot;
    uint32_t site;
    weft_memory *memory;
    weft_time_list *times;
    size_t zones_seen;
    bool failed;
} call_sampling;

static void sample_column(call_sampling *sampling, const weft_block *block, const weft_track *track,
                          weft_span_place place) {
    const weft_spans spans = weft_block_column(block, track, place.depth);
    sampling->zones_seen += spans.count;
    for (; place.index < spans.count && !sampling->failed; place.index++) {
        const weft_span *span = &spans.items[place.index];
        if (span->what & (WEFT_SPAN_CONTINUED | WEFT_SPAN_BROKEN) ||
            weft_catalog_canonical(sampling->snapshot->catalog, weft_span_site(span)) !=
                sampling->site) {
            continue;
        }
        weft_whole_call call = {0};
        if (span->what & WEFT_SPAN_CONTINUES) {
            call = weft_call_at(sampling->snapshot, place);
        } else {
            call.running_ns = weft_track_running_ns(block, track, weft_span_begin(block, span),
                                                    weft_span_end(block, span));
        }
        sampling->failed =
            !call.flags && !weft_array_append(sampling->memory, sampling->times, call.running_ns);
    }
}

static void sample_frame(call_sampling *sampling, size_t index) {
    const weft_snapshot *snapshot = sampling->snapshot;
    const weft_frame_info *frame = &snapshot->frames.items[index];
    if (!weft_zone_in_frame(snapshot, index, sampling->site).calls) {
        return;
    }
    const bool gpu =
        weft_catalog_site(snapshot->catalog, sampling->site)->kind == WEFT_SITE_GPU_ZONE;
    const size_t first = gpu ? frame->first_gpu_block : frame->first_block;
    for (size_t at = first; at < first + (gpu ? frame->gpu_block_count : frame->block_count);
         at++) {
        const weft_block *block = (gpu ? snapshot->gpu_blocks.items : snapshot->blocks.items)[at];
        for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
             track++) {
            for (uint32_t depth = 1; depth < track->column_count; depth++) {
                sample_column(sampling, block, track,
                              (weft_span_place){at, gpu, track->id, depth, 0});
            }
        }
    }
}

static double histogram_log_range(const weft_histogram *histogram) {
    const double range =
        log((double)WEFT_MAX(histogram->max_ns, 1) / (double)WEFT_MAX(histogram->min_ns, 1));
    return WEFT_MAX(range, 1e-6);
}

double weft_histogram_position(const weft_histogram *histogram, int64_t ns) {
    return log((double)WEFT_MAX(ns, 1) / (double)WEFT_MAX(histogram->min_ns, 1)) /
           histogram_log_range(histogram) * WEFT_HISTOGRAM_BINS;
}

double weft_histogram_time(const weft_histogram *histogram, double position) {
    return (double)WEFT_MAX(histogram->min_ns, 1) *
           exp(position / WEFT_HISTOGRAM_BINS * histogram_log_range(histogram));
}

static void fill_histogram_bins(weft_histogram *histogram, const weft_time_list *times) {
    double edges[WEFT_HISTOGRAM_BINS];
    for (size_t bin = 0; bin < WEFT_HISTOGRAM_BINS; bin++) {
        edges[bin] = weft_histogram_time(histogram, (double)bin + 1);
    }
    for (size_t i = 0; i < times->count; i++) {
        size_t bin;
        WEFT_SEARCH(bin, WEFT_HISTOGRAM_BINS - 1, edges[bin] > (double)times->items[i]);
        histogram->bins[bin]++;
    }
}

weft_histogram weft_histogram_of(weft_frames frames, uint32_t site, size_t most_zones,
                                 weft_memory *memory, weft_time_list *scratch) {
    call_sampling sampling = {.snapshot = frames.snapshot,
                              .site = weft_catalog_canonical(frames.snapshot->catalog, site),
                              .memory = memory,
                              .times = scratch};
    weft_histogram histogram = {0};
    scratch->count = 0;
    while (histogram.frame_count < frames.count && sampling.zones_seen < most_zones &&
           !sampling.failed) {
        sample_frame(&sampling, frames.first + frames.count - ++histogram.frame_count);
    }
    histogram.calls = scratch->count;
    histogram.min_ns = weft_percentile(scratch->items, scratch->count, 0);
    histogram.p50_ns = weft_percentile(scratch->items, scratch->count, 50);
    histogram.p95_ns = weft_percentile(scratch->items, scratch->count, 95);
    histogram.p99_ns = weft_percentile(scratch->items, scratch->count, 99);
    histogram.max_ns = weft_percentile(scratch->items, scratch->count, 100);
    fill_histogram_bins(&histogram, scratch);
    return histogram;
}
