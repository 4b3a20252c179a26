// The rows of a breakdown, and adding blocks to them.
#include "base/assert.h"
#include "base/text.h"
#include "history/totals.h"
#include "query/breakdown_rows.h"
#include "query/call.h"
#include "query/rank.h"

#include <math.h>

enum { WORK_FOR_A_ZONE = 3, SAMPLE_SHARE_OF_BUDGET = 10, SAMPLES_BEFORE_A_SPILL = 32 };

static bool has_time_window(const weft_breakdown *breakdown) {
    return breakdown->request.end > breakdown->request.begin;
}

void weft_breakdown_release(weft_breakdown *breakdown) {
    weft_memory *memory = breakdown->memory;
    if (memory) {
        for (size_t i = 0; i < breakdown->spreads.capacity; i++) {
            weft_distribution_release(&breakdown->spreads.items[i].frames, memory);
            weft_distribution_release(&breakdown->spreads.items[i].calls, memory);
        }
        weft_array_release(memory, &breakdown->rows);
        weft_array_release(memory, &breakdown->spreads);
        weft_array_release(memory, &breakdown->samples);
        weft_array_release(memory, &breakdown->counter_sums);
        weft_array_release(memory, &breakdown->row_of_site);
        weft_array_release(memory, &breakdown->paths);
        weft_array_release(memory, &breakdown->path_of_span);
        weft_map_release(&breakdown->children);
        weft_open_calls_release(&breakdown->open_calls);
    }
    *breakdown = (weft_breakdown){0};
}

// ---- Rows ------------------------------------------------------------------------------------

static void give_up_percentiles(weft_breakdown *breakdown) {
    breakdown->request.percentiles = false;
    breakdown->incomplete = true;
}

// Percentiles are given up, rather than crowd out the history.
static bool prepare_row_spreads(weft_breakdown *breakdown, size_t index) {
    weft_memory *memory = breakdown->memory;
    if (!breakdown->request.percentiles && !breakdown->request.calls) {
        return true;
    }
    if (!weft_array_reserve(memory, &breakdown->spreads, index + 1)) {
        return false;
    }
    weft_row_spreads *spreads = &breakdown->spreads.items[index];
    weft_distribution_clear(&spreads->frames);
    weft_distribution_clear(&spreads->calls);
    spreads->open_calls = 0;
    if (!breakdown->request.percentiles) {
        return true;
    }
    const size_t samples = WEFT_MIN(breakdown->request.frames.count, WEFT_EXACT_SAMPLES);
    if ((index + 1) * samples > memory->budget / SAMPLE_SHARE_OF_BUDGET / sizeof(int64_t) ||
        !weft_array_reserve(memory, &breakdown->samples, (index + 1) * breakdown->sample_room)) {
        give_up_percentiles(breakdown);
    }
    return true;
}

static uint32_t add_breakdown_row(weft_breakdown *breakdown, uint32_t parent, uint32_t site) {
    const size_t index = breakdown->rows.count;
    const size_t sum_count = breakdown->request.counters ? WEFT_BREAKDOWN_COUNTERS : 0;
    bool reserved = index < breakdown->request.max_rows;
    reserved = reserved && weft_array_reserve(breakdown->memory, &breakdown->counter_sums,
                                              (index + 1) * sum_count);
    reserved = reserved && weft_array_reserve(breakdown->memory, &breakdown->rows, index + 1);
    reserved = reserved && prepare_row_spreads(breakdown, index);
    if (!reserved) {
        breakdown->incomplete = true;
        return 0;
    }
    for (size_t i = 0; i < sum_count; i++) {
        breakdown->counter_sums.items[index * sum_count + i] = NAN;
    }
    const weft_site *known = weft_catalog_site(breakdown->catalog, site);
    breakdown->rows.items[breakdown->rows.count++] = (weft_breakdown_row){
        .site = site,
        .parent = parent,
        .gpu = known->kind == WEFT_SITE_GPU_ZONE,
        .channel = known->kind == WEFT_SITE_CHANNEL,
        .idle = known->source.style & WEFT_IDLE,
        .min_call_ns = INT64_MAX,
        .min_ns = INT64_MAX,
        .self_min_ns = INT64_MAX,
    };
    return (uint32_t)index;
}

void weft_breakdown_start(weft_breakdown *breakdown, weft_memory *memory,
                          const weft_breakdown_request *request) {
    WEFT_ASSERT(!breakdown->memory || breakdown->memory == memory);
    WEFT_ASSERT(request->shape == WEFT_BY_CHANNEL || (!request->calls && !request->only_site));
    if (!breakdown->memory) {
        weft_map_init(&breakdown->children, memory, sizeof(uint32_t), SIZE_MAX);
    }
    weft_map_clear(&breakdown->children);
    weft_open_calls_start(&breakdown->open_calls, memory);
    if (breakdown->row_of_site.capacity) {
        memset(breakdown->row_of_site.items, 0, breakdown->row_of_site.capacity * sizeof(uint32_t));
    }
    breakdown->memory = memory;
    const weft_snapshot *snapshot = request->frames.snapshot;
    breakdown->catalog = snapshot && !request->catalog ? snapshot->catalog : request->catalog;
    breakdown->request = *request;
    breakdown->request.max_rows = request->max_rows ? request->max_rows : WEFT_BREAKDOWN_ROWS;
    breakdown->rows.count = breakdown->paths.count = breakdown->counter_count = 0;
    breakdown->next_frame = breakdown->next_block = breakdown->next_row = 0;
    breakdown->frame_count = breakdown->gpu_frame_count = 0;
    breakdown->end_frame = breakdown->gpu_end_frame = 0;
    breakdown->frame_is_open = breakdown->incomplete = false;
    const size_t frames = request->frames.count;
    breakdown->sample_room =
        frames && frames <= WEFT_EXACT_SAMPLES ? frames : SAMPLES_BEFORE_A_SPILL;
    breakdown->done = false;
}

static bool has_root_row(weft_breakdown *breakdown) {
    if (!breakdown->rows.count) {
        add_breakdown_row(breakdown, 0, 0);
    }
    return breakdown->rows.count;
}

void weft_breakdown_copy(weft_breakdown *to, weft_memory *memory, const weft_breakdown *from) {
    WEFT_ASSERT(from->request.shape == WEFT_BY_CHANNEL);
    const weft_breakdown_request request = {.catalog = from->catalog, .max_rows = SIZE_MAX};
    weft_breakdown_start(to, memory, &request);
    bool reserved = has_root_row(to);
    reserved = reserved && weft_array_reserve(memory, &to->rows, from->rows.count);
    reserved = reserved && weft_array_reserve(memory, &to->row_of_site, from->row_of_site.capacity);
    if (!reserved) {
        to->rows.count = 0;
        to->incomplete = to->done = true;
        return;
    }
    for (to->rows.count = 1; to->rows.count < from->rows.count; to->rows.count++) {
        const weft_breakdown_row *row = &from->rows.items[to->rows.count];
        to->rows.items[to->rows.count] = *row;
        to->row_of_site.items[row->site] = (uint32_t)to->rows.count;
    }
    to->frame_count = from->frame_count;
    to->gpu_frame_count = from->gpu_frame_count;
    to->end_frame = from->end_frame;
    to->gpu_end_frame = from->gpu_end_frame;
    to->frame_is_open = from->frame_is_open;
    to->incomplete = from->incomplete;
}

uint32_t weft_breakdown_add_zone_row(weft_breakdown *breakdown, uint32_t site) {
    const weft_site *known = weft_catalog_site(breakdown->catalog, site);
    const bool zone = known->kind == WEFT_SITE_ZONE || known->kind == WEFT_SITE_GPU_ZONE;
    if (zone && breakdown->request.only_site && known->canonical != breakdown->request.only_site) {
        return 0;
    }
    const bool is_refused =
        site && known->canonical == site && breakdown->rows.count >= breakdown->request.max_rows;
    if (is_refused ||
        !weft_array_reserve(breakdown->memory, &breakdown->row_of_site, site + (size_t)1)) {
        breakdown->incomplete = true;
        return 0;
    }
    uint32_t row;
    if (known->canonical != site) {
        row = weft_breakdown_zone_row(breakdown, known->canonical);
    } else if (zone) {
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

// ---- Adding ----------------------------------------------------------------------------------

void weft_breakdown_spill_samples(weft_breakdown *breakdown, uint32_t index) {
    weft_breakdown_row *row = &breakdown->rows.items[index];
    const int64_t *samples = &breakdown->samples.items[index * breakdown->sample_room];
    for (uint32_t i = 0; i < row->sample_count; i++) {
        if (!weft_distribution_add(&breakdown->spreads.items[index].frames, breakdown->memory,
                                   samples[i])) {
            give_up_percentiles(breakdown);
        }
    }
    row->sample_count = 0;
}

void weft_breakdown_count(weft_breakdown *breakdown, uint32_t row, const weft_event *event) {
    const uint32_t counter = weft_catalog_canonical(breakdown->catalog, event->site);
    size_t slot = 0;
    for (; slot < breakdown->counter_count && breakdown->counters[slot] != counter; slot++) {
    }
    if (slot < WEFT_BREAKDOWN_COUNTERS) {
        breakdown->counters[slot] = counter;
        breakdown->counter_count += slot == breakdown->counter_count;
        double *sum = &breakdown->counter_sums.items[row * WEFT_BREAKDOWN_COUNTERS + slot];
        *sum = isnan(*sum) ? event->number : *sum + event->number;
    }
}

bool weft_breakdown_wants_track(const weft_breakdown *breakdown, const weft_track *track) {
    weft_track_name room;
    const char *pattern = breakdown->request.track;
    return !pattern ||
           weft_text_matches(pattern, weft_track_label(breakdown->catalog, track, &room));
}

WEFT_ALWAYS_INLINE void add_total_to_row(weft_breakdown *breakdown, const weft_total *total,
                                         uint64_t frame, bool with_extreme_calls) {
    const uint32_t index = weft_breakdown_zone_row(breakdown, total->site);
    if (!index) {
        return;
    }
    weft_breakdown_row *row = weft_breakdown_row_in_frame(breakdown, index, frame);
    weft_row_charge(row, total);
    if (with_extreme_calls) {
        row->min_call_ns = WEFT_MIN(row->min_call_ns, total->min_call_ns);
        row->max_call_ns = WEFT_MAX(row->max_call_ns, total->max_call_ns);
    }
}

static void add_totals_to_rows(weft_breakdown *breakdown, const weft_block *block) {
    const uint64_t frame = breakdown->frame;
    const uint32_t only_site = breakdown->request.only_site;
    const bool with_extreme_calls = !breakdown->request.frames.snapshot;
    if (only_site) {
        weft_totals_search search = weft_totals_of(breakdown->catalog, block, only_site);
        while (weft_totals_next(&search)) {
            add_total_to_row(breakdown, search.total, frame, with_extreme_calls);
        }
    } else {
        for (const weft_total *total = block->totals; total < block->totals + block->total_count;
             total++) {
            add_total_to_row(breakdown, total, frame, with_extreme_calls);
        }
    }
    for (uint32_t i = 0; breakdown->request.counters && i < block->event_count; i++) {
        const weft_event *event = &block->events[i];
        if (event->kind == WEFT_EVENT_COUNT && event->zone) {
            weft_breakdown_count(breakdown, weft_breakdown_zone_row(breakdown, event->zone), event);
        }
    }
}

static void end_open_frame(weft_breakdown *breakdown) {
    breakdown->frame_count += breakdown->frame_is_open;
    breakdown->frame_is_open = false;
}

static void enter_frame_of_block(weft_breakdown *breakdown, const weft_block *block) {
    const bool window = has_time_window(breakdown);
    const uint64_t frame = breakdown->frame = window ? 0 : block->frame;
    if (block->flags & WEFT_BLOCK_GPU) {
        breakdown->gpu_frame_count += frame >= breakdown->gpu_end_frame;
        breakdown->gpu_end_frame = WEFT_MAX(breakdown->gpu_end_frame, frame + 1);
        return;
    }
    if (frame >= breakdown->end_frame) {
        end_open_frame(breakdown); // if the block that ended it was lost
        breakdown->end_frame = frame + 1;
        breakdown->frame_is_open = true;
    }
    if (!window && (block->flags & WEFT_BLOCK_ENDS_FRAME)) {
        end_open_frame(breakdown);
    }
}

// Returns the work done.
static size_t add_breakdown_block(weft_breakdown *breakdown, const weft_block *block) {
    const weft_breakdown_request *request = &breakdown->request;
    if (!has_root_row(breakdown) || (block->flags & (WEFT_BLOCK_OUTLINE | WEFT_BLOCK_IMAGE))) {
        return 0;
    }
    WEFT_ASSERT(!breakdown->done);
    enter_frame_of_block(breakdown, block);
    const bool whole = !has_time_window(breakdown) ||
                       (block->begin >= request->begin && block->end < request->end);
    size_t work = request->counters ? block->event_count : 0;
    if (request->shape == WEFT_BY_CHANNEL && whole && !request->track) {
        add_totals_to_rows(breakdown, block);
        work += block->total_count;
    } else {
        work += WORK_FOR_A_ZONE * weft_call_paths_add(breakdown, block);
    }
    if (request->calls) {
        weft_call_lengths_add(breakdown, block);
        work += (size_t)block->zones;
    }
    return work;
}

void weft_breakdown_add_block(weft_breakdown *breakdown, const weft_block *block) {
    add_breakdown_block(breakdown, block);
}

void weft_breakdown_add_frames(weft_breakdown *breakdown, weft_frames frames) {
    const weft_blocks both[] = {weft_frames_blocks(frames), weft_frames_gpu_blocks(frames)};
    for (size_t kind = 0; kind < WEFT_COUNT_OF(both); kind++) {
        for (size_t i = 0; i < both[kind].count; i++) {
            add_breakdown_block(breakdown, both[kind].items[i]);
        }
    }
}

static size_t add_next_block(weft_breakdown *breakdown) {
    const weft_snapshot *snapshot = breakdown->request.frames.snapshot;
    const weft_frame_info *frame =
        &snapshot->frames.items[breakdown->request.frames.first + breakdown->next_frame];
    const size_t at = breakdown->next_block++;
    if (breakdown->next_block == (size_t)frame->block_count + frame->gpu_block_count) {
        breakdown->next_frame++;
        breakdown->next_block = 0;
    }
    return add_breakdown_block(
        breakdown,
        at < frame->block_count
            ? snapshot->blocks.items[frame->first_block + at]
            : snapshot->gpu_blocks.items[frame->first_gpu_block + at - frame->block_count]);
}

// ---- Finishing -------------------------------------------------------------------------------

// Returns the work done.
static size_t finish_breakdown_row(weft_breakdown *breakdown, uint32_t index) {
    weft_breakdown_row_in_frame(
        breakdown, index, weft_breakdown_open_frame(breakdown, &breakdown->rows.items[index]));
    if (!breakdown->request.percentiles) {
        return 2;
    }
    static const double percents[] = {50, 95, 99};
    weft_row_spreads *spreads = &breakdown->spreads.items[index];
    int64_t *samples = &breakdown->samples.items[index * breakdown->sample_room];
    const uint32_t count = breakdown->rows.items[index].sample_count;
    const bool spilled = spreads->frames.count;
    if (spilled) {
        weft_breakdown_spill_samples(breakdown, index);
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(percents); i++) {
        int64_t *found = &spreads->frame_percentiles[i];
        if (spilled) {
            *found = weft_distribution_percentile(&spreads->frames, percents[i]);
        } else {
            *found = count ? weft_percentile(samples, count, percents[i]) : -1;
        }
    }
    return 2 + 3 * (size_t)(spilled ? WEFT_EXACT_SAMPLES : count);
}

static void add_self_to_share(weft_frame_share *share, const weft_frame_share *zone) {
    share->time_ns = share->self_ns += zone->self_ns;
    share->calls += zone->calls;
}

static void add_up_channels(weft_breakdown *breakdown) {
    for (size_t i = 1; i < breakdown->rows.count; i++) {
        weft_breakdown_row *row = &breakdown->rows.items[i];
        weft_breakdown_row *channel = &breakdown->rows.items[row->parent];
        if (row->channel) {
            row->sum = row->last = row->open = (weft_frame_share){0};
            row->gpu = true;
        } else if (channel->channel && !row->idle) {
            channel->gpu &= row->gpu;
            add_self_to_share(&channel->sum, &row->sum);
            add_self_to_share(&channel->last, &row->last);
            add_self_to_share(&channel->open, &row->open);
        }
    }
}

static size_t finish_next_row(weft_breakdown *breakdown) {
    if (has_root_row(breakdown) && breakdown->next_row < breakdown->rows.count) {
        return finish_breakdown_row(breakdown, (uint32_t)breakdown->next_row++);
    }
    add_up_channels(breakdown);
    weft_call_lengths_count_open(breakdown);
    breakdown->done = true;
    return 0;
}

void weft_breakdown_finish(weft_breakdown *breakdown) {
    while (!breakdown->done) {
        finish_next_row(breakdown);
    }
}

bool weft_breakdown_advance(weft_breakdown *breakdown, size_t work) {
    for (size_t spent = 0; !breakdown->done && spent < work;) {
        if (breakdown->next_frame < breakdown->request.frames.count) {
            spent += 1 + add_next_block(breakdown);
        } else {
            end_open_frame(breakdown);
            spent += finish_next_row(breakdown);
        }
    }
    return breakdown->done;
}
