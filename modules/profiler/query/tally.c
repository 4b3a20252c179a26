// Statistics for each zone.
#include "query/tally.h"

#include "base/sort.h"

#include <string.h>

void weft_tally_init(weft_tally *tally, weft_memory *memory, const weft_catalog *catalog) {
    *tally = (weft_tally){.memory = memory, .catalog = catalog};
}

void weft_tally_release(weft_tally *tally) {
    weft_array_release(tally->memory, &tally->rows);
    weft_array_release(tally->memory, &tally->row_of_site);
}

void weft_tally_clear(weft_tally *tally) {
    for (size_t i = 0; i < tally->rows.count; i++) {
        tally->row_of_site.items[tally->rows.items[i].site] = 0;
    }
    tally->rows.count = 0;
    tally->cpu = tally->gpu = (weft_tally_frames){0};
    tally->open_frame_ns = 0;
    tally->incomplete = false;
}

static void index_rows(weft_tally *tally) {
    for (size_t i = 0; i < tally->rows.count; i++) {
        tally->row_of_site.items[tally->rows.items[i].site] = (uint32_t)i + 1;
    }
}

bool weft_tally_copy(weft_tally *to, const weft_tally *from) {
    weft_tally_clear(to);
    if (!weft_array_reserve(to->memory, &to->rows, from->rows.count) ||
        !weft_array_reserve(to->memory, &to->row_of_site, from->row_of_site.capacity)) {
        to->incomplete = true;
        return false;
    }
    for (; to->rows.count < from->rows.count; to->rows.count++) {
        to->rows.items[to->rows.count] = from->rows.items[to->rows.count];
    }
    index_rows(to);
    to->cpu = from->cpu;
    to->gpu = from->gpu;
    to->earlier_gpu = from->earlier_gpu;
    to->gpu_queue = from->gpu_queue;
    to->gpu_queue_ns = from->gpu_queue_ns;
    to->open_frame_ns = from->open_frame_ns;
    to->incomplete = from->incomplete;
    return true;
}

const weft_tally_row *weft_tally_find(const weft_tally *tally, uint32_t site) {
    site = weft_catalog_canonical(tally->catalog, site);
    const uint32_t row = site < tally->row_of_site.capacity ? tally->row_of_site.items[site] : 0;
    return row ? &tally->rows.items[row - 1] : NULL;
}

static weft_tally_row *row_for(weft_tally *tally, uint32_t site, const weft_block *block) {
    const weft_tally_row *found = weft_tally_find(tally, site);
    if (found) {
        return &tally->rows.items[found - tally->rows.items];
    }
    site = weft_catalog_canonical(tally->catalog, site);
    if (tally->only_site && site != tally->only_site) {
        return NULL;
    }
    const bool allowed = !tally->max_rows || tally->rows.count < tally->max_rows;
    weft_tally_row *row =
        allowed && weft_array_reserve(tally->memory, &tally->row_of_site, site + (size_t)1)
            ? weft_array_push(tally->memory, &tally->rows)
            : NULL;
    if (!row) {
        tally->incomplete = true;
        return NULL;
    }
    *row = (weft_tally_row){
        .site = site,
        .gpu = block->flags & WEFT_BLOCK_GPU,
        .frame = block->frame,
        .min_call_ns = INT64_MAX,
        .smallest = {INT64_MAX, INT64_MAX, 0},
    };
    tally->row_of_site.items[site] = (uint32_t)tally->rows.count;
    return row;
}

static void fold_latest_frame(weft_tally_row *row) {
    row->smallest.time_ns = WEFT_MIN(row->smallest.time_ns, row->latest.time_ns);
    row->smallest.self_ns = WEFT_MIN(row->smallest.self_ns, row->latest.self_ns);
    row->largest.time_ns = WEFT_MAX(row->largest.time_ns, row->latest.time_ns);
    row->largest.self_ns = WEFT_MAX(row->largest.self_ns, row->latest.self_ns);
}

static void add_share(weft_frame_share *share, const weft_total *total) {
    share->time_ns += total->total_ns;
    share->self_ns += total->self_ns;
    share->calls += total->calls;
}

static void count_frame(weft_tally_frames *frames, uint64_t number, int64_t ns) {
    frames->min_ns = frames->count ? WEFT_MIN(frames->min_ns, ns) : ns;
    frames->max_ns = WEFT_MAX(frames->max_ns, ns);
    frames->total_ns += frames->last_ns = ns;
    frames->last = number;
    frames->count++;
}

// A frame's GPU time is its busiest queue's.
static void count_gpu_block(weft_tally *tally, const weft_block *block) {
    const bool same_frame = tally->gpu.count && block->frame == tally->gpu.last;
    const uint32_t queue = block->track_count ? block->tracks->id : 0;
    const int64_t so_far = same_frame ? tally->gpu.last_ns : 0;
    tally->gpu_queue_ns =
        block->busy_ns + (same_frame && queue == tally->gpu_queue ? tally->gpu_queue_ns : 0);
    tally->gpu_queue = queue;
    if (same_frame) {
        tally->gpu = tally->earlier_gpu;
    } else {
        tally->earlier_gpu = tally->gpu;
    }
    count_frame(&tally->gpu, block->frame, WEFT_MAX(so_far, tally->gpu_queue_ns));
}

void weft_tally_add_block(weft_tally *tally, const weft_block *block) {
    for (uint32_t i = 0; i < block->total_count; i++) {
        const weft_total *total = &block->totals[i];
        weft_tally_row *row = row_for(tally, total->site, block);
        if (!row) {
            continue;
        }
        if (row->frame < block->frame) {
            fold_latest_frame(row);
            row->before = row->frame + 1 == block->frame ? row->latest : (weft_frame_share){0};
            row->latest = (weft_frame_share){0};
            row->frame = block->frame;
        }
        add_share(&row->latest, total);
        add_share(&row->sum, total);
        row->suspended_ns += total->suspended_ns;
        row->min_call_ns = WEFT_MIN(row->min_call_ns, total->min_call_ns);
        row->max_call_ns = WEFT_MAX(row->max_call_ns, total->max_call_ns);
    }
    if (!(block->flags & WEFT_BLOCK_GPU)) {
        tally->open_frame_ns += block->end - block->begin;
        if (block->flags & WEFT_BLOCK_ENDS_FRAME) {
            count_frame(&tally->cpu, block->frame, tally->open_frame_ns);
            tally->open_frame_ns = 0;
        }
    } else if (!tally->gpu.count || block->frame >= tally->gpu.last) {
        count_gpu_block(tally, block);
    }
}

void weft_tally_add_frames(weft_tally *tally, weft_frames frames) {
    const weft_blocks both[] = {weft_frames_blocks(frames), weft_frames_gpu_blocks(frames)};
    for (size_t kind = 0; kind < WEFT_COUNT_OF(both); kind++) {
        for (size_t i = 0; i < both[kind].count; i++) {
            weft_tally_add_block(tally, both[kind].items[i]);
        }
    }
}

static int64_t mean(int64_t sum, uint64_t count) {
    return count ? sum / (int64_t)count : 0;
}

static int64_t zero_if_unset(int64_t minimum) {
    return minimum == INT64_MAX ? 0 : minimum;
}

weft_stats weft_tally_stats(const weft_tally *tally, const weft_tally_row *stored) {
    weft_tally_row row = *stored;
    const weft_tally_frames *frames = row.gpu ? &tally->gpu : &tally->cpu;
    const bool in_open_frame = !frames->count || row.frame > frames->last;
    weft_frame_share last = {0}, open = {0};
    if (in_open_frame) {
        open = row.latest;
        last = row.before;
    } else {
        fold_latest_frame(&row);
        last = row.frame == frames->last ? row.latest : last;
    }
    const weft_source *source = &weft_catalog_site(tally->catalog, row.site)->source;
    return (weft_stats){
        .channel = source->channel,
        .name = source->name,
        .gpu = row.gpu,
        .frames = frames->count,
        .calls = row.sum.calls,
        .last_calls = last.calls,
        .time = {last.time_ns, mean(row.sum.time_ns - open.time_ns, frames->count),
                 zero_if_unset(row.smallest.time_ns), row.largest.time_ns,
                 mean(row.sum.time_ns, row.sum.calls), row.sum.time_ns},
        .self = {last.self_ns, mean(row.sum.self_ns - open.self_ns, frames->count),
                 zero_if_unset(row.smallest.self_ns), row.largest.self_ns,
                 mean(row.sum.self_ns, row.sum.calls), row.sum.self_ns},
        .suspended_ns = row.suspended_ns,
        .min_call_ns = zero_if_unset(row.min_call_ns),
        .max_call_ns = row.max_call_ns,
    };
}

int weft_compare_channels(const char *a, const char *b) {
    const int own = (strcmp(a, WEFT_OWN_CHANNEL) == 0) - (strcmp(b, WEFT_OWN_CHANNEL) == 0);
    return own ? own : strcmp(a, b);
}

static int compare_tally_rows(const void *left, const void *right, void *context) {
    const weft_tally *tally = context;
    const weft_tally_row *a = left, *b = right;
    const weft_source *first = &weft_catalog_site(tally->catalog, a->site)->source;
    const weft_source *second = &weft_catalog_site(tally->catalog, b->site)->source;
    if (first->channel != second->channel) {
        return weft_compare_channels(first->channel, second->channel);
    }
    const int longer = WEFT_ORDER(b->sum.time_ns, a->sum.time_ns);
    return longer ? longer : strcmp(first->name, second->name);
}

bool weft_tally_sort(weft_tally *tally) {
    const bool sorted = weft_array_sort(tally->memory, &tally->rows, compare_tally_rows, tally);
    index_rows(tally);
    return sorted;
}
