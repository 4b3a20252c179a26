// The rows of a breakdown and their figures.
#include "query/breakdown.h"

#include "query/rank.h"

#include <math.h>

enum { PERCENTILE_COUNT = 3, WORK_FOR_A_ZONE = 3, SAMPLE_SHARE_OF_BUDGET = 16 };

static bool has_time_window(const weft_breakdown *breakdown) {
    return breakdown->request.end > breakdown->request.begin;
}

void weft_breakdown_release(weft_breakdown *breakdown) {
    weft_memory *memory = breakdown->memory;
    if (memory) {
        weft_array_release(memory, &breakdown->rows);
        weft_array_release(memory, &breakdown->samples);
        weft_array_release(memory, &breakdown->counter_sums);
        weft_array_release(memory, &breakdown->row_of_site);
        weft_array_release(memory, &breakdown->paths);
        weft_array_release(memory, &breakdown->path_of_span);
        weft_array_release(memory, &breakdown->walk_room);
        weft_map_release(&breakdown->children);
    }
    *breakdown = (weft_breakdown){0};
}

// Percentiles are given up, rather than crowd out the history.
static void make_room_for_samples(weft_breakdown *breakdown, size_t row_count) {
    const size_t needed = row_count * breakdown->sample_frames;
    if (needed > breakdown->memory->budget / SAMPLE_SHARE_OF_BUDGET / sizeof(int64_t) ||
        !weft_array_reserve(breakdown->memory, &breakdown->samples, needed)) {
        breakdown->sample_frames = 0;
        breakdown->incomplete = true;
    }
}

static uint32_t add_breakdown_row(weft_breakdown *breakdown, uint32_t parent, uint32_t site) {
    const size_t index = breakdown->rows.count;
    const size_t sum_count = breakdown->request.counters ? WEFT_BREAKDOWN_COUNTERS : 0;
    if (index == WEFT_BREAKDOWN_ROWS ||
        !weft_array_reserve(breakdown->memory, &breakdown->counter_sums, (index + 1) * sum_count) ||
        !weft_array_reserve(breakdown->memory, &breakdown->rows, index + 1)) {
        breakdown->incomplete = true;
        return 0;
    }
    for (size_t i = 0; i < sum_count; i++) {
        breakdown->counter_sums.items[index * sum_count + i] = NAN;
    }
    if (breakdown->sample_frames) {
        make_room_for_samples(breakdown, index + 1);
    }
    const weft_site *known = weft_catalog_site(breakdown->catalog, site);
    breakdown->rows.items[breakdown->rows.count++] = (weft_breakdown_row){
        .site = site,
        .parent = parent,
        .gpu = known->kind == WEFT_SITE_GPU_ZONE,
        .channel = known->kind == WEFT_SITE_CHANNEL,
        .idle = known->source.style & WEFT_IDLE,
        .min_ns = INT64_MAX,
        .self_min_ns = INT64_MAX,
    };
    return (uint32_t)index;
}

void weft_breakdown_start(weft_breakdown *breakdown, weft_memory *memory,
                          const weft_breakdown_request *request) {
    if (!breakdown->memory) {
        weft_map_init(&breakdown->children, memory, sizeof(uint32_t), SIZE_MAX);
    }
    weft_map_clear(&breakdown->children);
    if (breakdown->row_of_site.capacity) {
        memset(breakdown->row_of_site.items, 0, breakdown->row_of_site.capacity * sizeof(uint32_t));
    }
    breakdown->memory = memory;
    breakdown->catalog = request->frames.snapshot->catalog;
    breakdown->request = *request;
    breakdown->rows.count = breakdown->paths.count = breakdown->counter_count = 0;
    breakdown->next_frame = breakdown->next_block = breakdown->next_row = 0;
    breakdown->gpu_frame_count = breakdown->last_gpu_frame = 0;
    breakdown->frame_count = has_time_window(breakdown) ? 1 : request->frames.count;
    breakdown->counted_frames = breakdown->frame_count;
    const size_t sampled = WEFT_MIN(breakdown->frame_count, WEFT_PERCENTILE_FRAMES);
    breakdown->sample_frames = request->percentiles ? WEFT_MAX(sampled, PERCENTILE_COUNT) : 0;
    breakdown->incomplete = false;
    add_breakdown_row(breakdown, 0, 0);
    breakdown->done = !breakdown->rows.count;
}

uint32_t weft_breakdown_zone_row(weft_breakdown *breakdown, uint32_t site) {
    if (!weft_array_reserve(breakdown->memory, &breakdown->row_of_site, site + (size_t)1)) {
        breakdown->incomplete = true;
        return 0;
    }
    if (breakdown->row_of_site.items[site]) {
        return breakdown->row_of_site.items[site];
    }
    const weft_site *known = weft_catalog_site(breakdown->catalog, site);
    uint32_t row;
    if (known->canonical != site) {
        row = weft_breakdown_zone_row(breakdown, known->canonical);
    } else if (known->kind == WEFT_SITE_ZONE || known->kind == WEFT_SITE_GPU_ZONE) {
        const uint32_t channel = breakdown->catalog->channels[known->channel];
        row = add_breakdown_row(breakdown, weft_breakdown_zone_row(breakdown, channel), site);
    } else {
        row = site ? add_breakdown_row(breakdown, 0, site) : 0;
    }
    return breakdown->row_of_site.items[site] = row;
}

uint32_t weft_breakdown_child_row(weft_breakdown *breakdown, uint32_t parent, uint32_t site) {
    uint32_t *row =
        weft_map_insert(&breakdown->children, (weft_map_key){(uint64_t)parent << 32 | site, 1});
    if (row && !*row) {
        *row = add_breakdown_row(breakdown, parent, site);
    }
    breakdown->incomplete |= !row;
    return row ? *row : 0;
}

static void close_row_frame(weft_breakdown *breakdown, uint32_t index) {
    weft_breakdown_row *row = &breakdown->rows.items[index];
    if (!row->frame) {
        return;
    }
    row->min_ns = WEFT_MIN(row->min_ns, row->latest.time_ns);
    row->max_ns = WEFT_MAX(row->max_ns, row->latest.time_ns);
    row->self_min_ns = WEFT_MIN(row->self_min_ns, row->latest.self_ns);
    row->self_max_ns = WEFT_MAX(row->self_max_ns, row->latest.self_ns);
    row->sum.time_ns += row->latest.time_ns;
    row->sum.self_ns += row->latest.self_ns;
    row->sum.calls += row->latest.calls;
    if (row->frame + breakdown->sample_frames > breakdown->frame_count) {
        breakdown->samples.items[index * breakdown->sample_frames + row->sample_count++] =
            row->latest.time_ns;
    }
}

void weft_breakdown_charge(weft_breakdown *breakdown, uint32_t index, const weft_total *total) {
    weft_breakdown_row *row = &breakdown->rows.items[index];
    if (row->frame != breakdown->frame) {
        close_row_frame(breakdown, index);
        row->frame = breakdown->frame;
        row->latest = (weft_frame_share){0};
    }
    row->latest.time_ns += total->total_ns;
    row->latest.self_ns += total->self_ns;
    row->latest.calls += total->calls;
    row->suspended_ns += total->suspended_ns;
}

static void add_to_counter_sum(double *sum, double amount) {
    *sum = isnan(*sum) ? amount : *sum + amount;
}

void weft_breakdown_count(weft_breakdown *breakdown, uint32_t row, const weft_event *event) {
    const uint32_t counter = weft_catalog_canonical(breakdown->catalog, event->site);
    size_t slot = 0;
    for (; slot < breakdown->counter_count && breakdown->counters[slot] != counter; slot++) {
    }
    if (slot < WEFT_BREAKDOWN_COUNTERS) {
        breakdown->counters[slot] = counter;
        breakdown->counter_count += slot == breakdown->counter_count;
        add_to_counter_sum(&breakdown->counter_sums.items[row * WEFT_BREAKDOWN_COUNTERS + slot],
                           event->number);
    }
}

// Returns the work done.
static size_t add_breakdown_block(weft_breakdown *breakdown, const weft_block *block) {
    const size_t event_count = breakdown->request.counters ? block->event_count : 0;
    const bool whole = !has_time_window(breakdown) || (block->begin >= breakdown->request.begin &&
                                                       block->end < breakdown->request.end);
    if (breakdown->request.shape != WEFT_BY_CHANNEL || !whole) {
        return WORK_FOR_A_ZONE * weft_call_paths_add(breakdown, block) + event_count;
    }
    for (const weft_total *total = block->totals; total < block->totals + block->total_count;
         total++) {
        const uint32_t known = total->site < breakdown->row_of_site.capacity
                                   ? breakdown->row_of_site.items[total->site]
                                   : 0;
        weft_breakdown_charge(
            breakdown, known ? known : weft_breakdown_zone_row(breakdown, total->site), total);
    }
    for (const weft_event *event = block->events; event < block->events + event_count; event++) {
        if (event->kind == WEFT_EVENT_COUNT && event->zone) {
            weft_breakdown_count(breakdown, weft_breakdown_zone_row(breakdown, event->zone), event);
        }
    }
    return block->total_count + event_count;
}

static size_t add_next_block(weft_breakdown *breakdown) {
    const weft_frames frames = breakdown->request.frames;
    const weft_frame_info *frame =
        &frames.snapshot->frames.items[frames.first + breakdown->next_frame];
    breakdown->frame = has_time_window(breakdown) ? 1 : (uint32_t)breakdown->next_frame + 1;
    const size_t at = breakdown->next_block++;
    if (breakdown->next_block == (size_t)frame->block_count + frame->gpu_block_count) {
        breakdown->next_frame++;
        breakdown->next_block = 0;
    }
    if (at < frame->block_count) {
        return add_breakdown_block(breakdown,
                                   frames.snapshot->blocks.items[frame->first_block + at]);
    }
    breakdown->gpu_frame_count += breakdown->last_gpu_frame != breakdown->frame;
    breakdown->last_gpu_frame = breakdown->frame;
    return add_breakdown_block(
        breakdown,
        frames.snapshot->gpu_blocks.items[frame->first_gpu_block + at - frame->block_count]);
}

static size_t finish_breakdown_row(weft_breakdown *breakdown, uint32_t index) {
    static const unsigned percents[PERCENTILE_COUNT] = {50, 95, 99};
    close_row_frame(breakdown, index);
    weft_breakdown_row *row = &breakdown->rows.items[index];
    if (row->frame != (row->gpu ? breakdown->last_gpu_frame : breakdown->frame_count)) {
        row->latest = (weft_frame_share){0};
    }
    if (!breakdown->sample_frames) {
        return 2;
    }
    int64_t *samples = &breakdown->samples.items[index * breakdown->sample_frames];
    int64_t found[PERCENTILE_COUNT];
    for (size_t i = 0; i < PERCENTILE_COUNT; i++) {
        found[i] = weft_percentile(samples, row->sample_count, percents[i]);
    }
    memcpy(samples, found, sizeof found);
    return 2 + 3 * (size_t)row->sample_count;
}

static void add_up_channels(weft_breakdown *breakdown) {
    for (size_t i = 1; i < breakdown->rows.count; i++) {
        weft_breakdown_row *row = &breakdown->rows.items[i];
        weft_breakdown_row *channel = &breakdown->rows.items[row->parent];
        if (row->channel) {
            row->sum = row->latest = (weft_frame_share){0};
            row->gpu = true;
        } else if (channel->channel && !row->idle) {
            channel->gpu &= row->gpu;
            channel->sum.time_ns = channel->sum.self_ns += row->sum.self_ns;
            channel->latest.time_ns = channel->latest.self_ns += row->latest.self_ns;
            channel->sum.calls += row->sum.calls;
        }
    }
}

bool weft_breakdown_advance(weft_breakdown *breakdown, size_t work) {
    for (size_t spent = 0; !breakdown->done && spent < work;) {
        if (breakdown->next_frame < breakdown->request.frames.count) {
            spent += 1 + add_next_block(breakdown);
        } else if (breakdown->next_row < breakdown->rows.count) {
            spent += finish_breakdown_row(breakdown, (uint32_t)breakdown->next_row++);
        } else {
            add_up_channels(breakdown);
            breakdown->done = true;
        }
    }
    return breakdown->done;
}

void weft_breakdown_adopt(weft_breakdown *breakdown, const weft_tally *tally) {
    if (!breakdown->rows.count) {
        return;
    }
    for (size_t i = 0; i < breakdown->rows.count; i++) {
        breakdown->rows.items[i].sum = breakdown->rows.items[i].latest = (weft_frame_share){0};
        breakdown->rows.items[i].min_ns = INT64_MAX;
    }
    for (size_t i = 0; i < tally->rows.count; i++) {
        const weft_stats stats = weft_tally_stats(tally, &tally->rows.items[i]);
        const uint32_t index = weft_breakdown_zone_row(breakdown, tally->rows.items[i].site);
        weft_breakdown_row *row = &breakdown->rows.items[index];
        row->sum = tally->rows.items[i].sum;
        row->latest = (weft_frame_share){stats.time.last_ns, stats.self.last_ns, stats.last_calls};
        row->suspended_ns = stats.suspended_ns;
        row->min_ns = stats.time.frame_min_ns;
        row->max_ns = stats.time.frame_max_ns;
        row->self_min_ns = stats.self.frame_min_ns;
        row->self_max_ns = stats.self.frame_max_ns;
    }
    breakdown->frame_count = tally->cpu.count;
    breakdown->gpu_frame_count = tally->gpu.count;
    breakdown->incomplete |= tally->incomplete;
    add_up_channels(breakdown);
}

static double share_of(double amount, uint64_t count) {
    return count ? amount / (double)count : NAN;
}

static double measure_of_sums(const weft_breakdown *breakdown, const weft_breakdown_row *row,
                              unsigned measure) {
    const uint64_t covered = row->gpu ? breakdown->gpu_frame_count : breakdown->frame_count;
    const uint64_t frames = WEFT_MAX(covered, 1), calls = row->channel ? 0 : row->sum.calls;
    switch (measure) {
    case WEFT_MEASURE_LAST:
        return (double)row->latest.time_ns;
    case WEFT_MEASURE_SELF_LAST:
        return (double)row->latest.self_ns;
    case WEFT_MEASURE_AVERAGE:
        return share_of((double)row->sum.time_ns, frames);
    case WEFT_MEASURE_SELF:
        return share_of((double)row->sum.self_ns, frames);
    case WEFT_MEASURE_CALLS:
        return share_of((double)row->sum.calls, frames);
    case WEFT_MEASURE_CALL:
        return share_of((double)row->sum.time_ns, calls);
    case WEFT_MEASURE_SELF_CALL:
        return share_of((double)row->sum.self_ns, calls);
    case WEFT_MEASURE_SUSPENDED:
        return row->suspended_ns ? share_of((double)row->suspended_ns, frames) : NAN;
    default:
        return (double)row->sum.time_ns;
    }
}

double weft_breakdown_measure(const weft_breakdown *breakdown, uint32_t index, unsigned measure) {
    const weft_breakdown_row *row = &breakdown->rows.items[index];
    if (measure >= WEFT_MEASURE_COUNTER) {
        const size_t slot = measure - WEFT_MEASURE_COUNTER;
        return slot < breakdown->counter_count
                   ? share_of(breakdown->counter_sums.items[index * WEFT_BREAKDOWN_COUNTERS + slot],
                              breakdown->counted_frames)
                   : NAN;
    }
    const bool ran = row->min_ns != INT64_MAX;
    switch (measure) {
    case WEFT_MEASURE_MIN:
        return ran ? (double)row->min_ns : NAN;
    case WEFT_MEASURE_MAX:
        return ran ? (double)row->max_ns : NAN;
    case WEFT_MEASURE_SELF_MIN:
        return ran ? (double)row->self_min_ns : NAN;
    case WEFT_MEASURE_SELF_MAX:
        return ran ? (double)row->self_max_ns : NAN;
    case WEFT_MEASURE_P50:
    case WEFT_MEASURE_P95:
    case WEFT_MEASURE_P99:
        return breakdown->sample_frames && row->sample_count
                   ? (double)breakdown->samples
                         .items[index * breakdown->sample_frames + measure - WEFT_MEASURE_P50]
                   : NAN;
    default:
        return measure_of_sums(breakdown, row, measure);
    }
}
