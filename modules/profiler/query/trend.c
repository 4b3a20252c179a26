// Zones and plots frame by frame.
#include "query/trend.h"

#include "history/totals.h"
#include "query/events.h"

#include <math.h>

enum { MOST_SPARE_TREND_SLOTS = 1024 };

static bool is_gpu_zone(const weft_snapshot *snapshot, uint32_t site) {
    return weft_catalog_site(snapshot->catalog, site)->kind == WEFT_SITE_GPU_ZONE;
}

weft_frame_share weft_zone_in_frame(const weft_snapshot *snapshot, size_t frame, uint32_t site) {
    const weft_frames one = {snapshot, frame, 1};
    const weft_blocks blocks =
        is_gpu_zone(snapshot, site) ? weft_frames_gpu_blocks(one) : weft_frames_blocks(one);
    site = weft_catalog_canonical(snapshot->catalog, site);
    weft_frame_share share = {0};
    for (size_t i = 0; i < blocks.count; i++) {
        weft_totals_search search = weft_totals_of(snapshot->catalog, blocks.items[i], site);
        while (weft_totals_next(&search)) {
            share.time_ns += search.total->total_ns;
            share.self_ns += search.total->self_ns;
            share.calls += search.total->calls;
        }
    }
    return share;
}

void weft_trend_release(weft_trend *trend, weft_memory *memory) {
    weft_array_release(memory, &trend->stamps);
    weft_array_release(memory, &trend->values);
    *trend = (weft_trend){0};
}

static void set_trend_plot(const uint32_t *sites, size_t count, uint32_t site, double value,
                           double *values) {
    for (size_t i = 0; i < count; i++) {
        values[i] = sites[i] == site ? value : values[i];
    }
}

void weft_trend_read_frame(weft_frames one, const uint32_t *sites, size_t count, double *values) {
    const weft_snapshot *snapshot = one.snapshot;
    const bool has_gpu = snapshot->frames.items[one.first].gpu_block_count;
    bool has_plots = false;
    for (size_t i = 0; i < count; i++) {
        const uint8_t kind = weft_catalog_site(snapshot->catalog, sites[i])->kind;
        const bool timed = kind == WEFT_SITE_ZONE || (kind == WEFT_SITE_GPU_ZONE && has_gpu);
        values[i] = timed ? (double)weft_zone_in_frame(snapshot, one.first, sites[i]).time_ns : NAN;
        has_plots |= kind == WEFT_SITE_PLOT;
    }
    for (weft_event_walk walk = weft_events_of(one); has_plots && weft_events_next(&walk);) {
        if (walk.event->kind != WEFT_EVENT_PLOT) {
            continue;
        }
        const uint32_t site = weft_catalog_canonical(snapshot->catalog, walk.event->site);
        set_trend_plot(sites, count, site, walk.event->number, values);
    }
    const weft_blocks blocks = weft_frames_blocks(one);
    const weft_block *last = blocks.items[blocks.count - 1];
    for (uint32_t i = 0; has_plots && i < last->held_count; i++) {
        set_trend_plot(sites, count, last->held[i].site, last->held[i].value, values);
    }
}

// Where no frame is missing, their numbers are known without reading them.
static bool has_every_number(weft_frames frames) {
    const weft_range range = weft_frames_range(frames);
    return range.end_frame - range.first_frame == frames.count;
}

// A frame that may yet change is read with every update, and so is not counted as work.
static void read_trend_frames(weft_trend *trend, weft_frames frames, size_t work) {
    size_t spent = 0, read = 0;
    const bool consecutive = has_every_number(frames);
    const uint64_t first_number = weft_frames_range(frames).first_frame;
    for (size_t i = frames.first + frames.count; i-- > frames.first;) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        const uint64_t number = consecutive ? first_number + (i - frames.first) : frame->number;
        const size_t slot = number % trend->slot_count;
        double *values = &trend->values.items[slot * trend->series_count];
        if (trend->stamps.items[slot] == number + 1) {
            continue;
        }
        trend->stamps.items[slot] = 0;
        if (read >= 2 && spent >= work) {
            trend->is_behind = true;
            for (size_t series = 0; series < trend->series_count; series++) {
                values[series] = NAN;
            }
            continue;
        }
        weft_trend_read_frame((weft_frames){frames.snapshot, i, 1}, trend->sites,
                              trend->series_count, values);
        if (!frame->open && frame->gpu_state != WEFT_GPU_PENDING) {
            trend->stamps.items[slot] = frame->number + 1;
            spent += weft_frame_work(frames.snapshot, i);
            read++;
        }
    }
}

static bool restart_trend(weft_trend *trend, weft_memory *memory, size_t slot_count) {
    const bool ready = weft_array_reserve(memory, &trend->stamps, slot_count) &&
                       weft_array_reserve(memory, &trend->values, slot_count * trend->series_count);
    trend->slot_count = ready ? slot_count : 0;
    if (ready) {
        memset(trend->stamps.items, 0, slot_count * sizeof *trend->stamps.items);
    }
    return ready;
}

bool weft_trend_update(weft_trend *trend, weft_memory *memory, weft_frames frames,
                       const uint32_t *sites, size_t count, size_t work) {
    trend->is_behind = false;
    count = WEFT_MIN(count, WEFT_TREND_SERIES);
    if (count != trend->series_count || memcmp(sites, trend->sites, count * sizeof *sites) != 0) {
        memcpy(trend->sites, sites, count * sizeof *sites);
        trend->series_count = count;
        trend->slot_count = 0;
    }
    if (!frames.count || !count) {
        return true;
    }
    const weft_frame_info *first = &frames.snapshot->frames.items[frames.first];
    const uint64_t numbers = first[frames.count - 1].number - first->number + 1;
    const size_t slots = (size_t)(numbers + WEFT_MIN(numbers, MOST_SPARE_TREND_SLOTS));
    if ((!trend->slot_count || numbers > trend->slot_count) &&
        (!numbers || numbers > UINT32_MAX || !restart_trend(trend, memory, slots))) {
        trend->slot_count = 0;
        return false;
    }
    read_trend_frames(trend, frames, work);
    return true;
}

double weft_trend_value(const weft_trend *trend, const weft_frame_info *frame, size_t series) {
    return trend->slot_count
               ? trend->values
                     .items[frame->number % trend->slot_count * trend->series_count + series]
               : NAN;
}

weft_trend_summary weft_trend_summarise(const weft_trend *trend, weft_frames frames,
                                        size_t series) {
    weft_trend_summary summary = {NAN, NAN, NAN, NAN};
    double sum = 0;
    size_t count = 0;
    if (!trend->slot_count || !frames.count) {
        return summary;
    }
    const bool consecutive = has_every_number(frames);
    size_t slot = weft_frames_range(frames).first_frame % trend->slot_count;
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const double value =
            consecutive ? trend->values.items[slot * trend->series_count + series]
                        : weft_trend_value(trend, &frames.snapshot->frames.items[i], series);
        slot = slot + 1 == trend->slot_count ? 0 : slot + 1;
        if (!isnan(value)) {
            summary.min = summary.min < value ? summary.min : value;
            summary.max = summary.max > value ? summary.max : value;
            sum += summary.last = value;
            count++;
        }
    }
    summary.average = count ? sum / (double)count : NAN;
    return summary;
}
