// Watching sealed blocks for hitches, and the list of them.
#include "recording/keeper_copies.h"

#include "base/error.h"
#include "base/privacy.h"
#include "query/call.h"
#include "recording/keeper_judging.h"
#include "recording/keeper_periods.h"

#include <math.h>

void weft_keeper_init(weft_keeper *keeper, weft_history *history) {
    *keeper = (weft_keeper){.history = history, .memory = history->memory};
    weft_mutex_init(&keeper->lock);
}

void weft_keeper_release(weft_keeper *keeper) {
    weft_keeper_clear(keeper);
    weft_keeper_release_references(keeper);
    weft_snapshot_release(&keeper->making.snapshot);
    weft_gauge_release(&keeper->gauge, keeper->memory);
    weft_array_release(keeper->memory, &keeper->hitches);
    weft_array_release(keeper->memory, &keeper->requests);
    for (size_t i = 0; i < keeper->earlier_limits.count; i++) {
        weft_array_release(keeper->memory, &keeper->earlier_limits.items[i].limits);
    }
    weft_array_release(keeper->memory, &keeper->earlier_limits);
    weft_array_release(keeper->memory, &keeper->limits);
    weft_array_release(keeper->memory, &keeper->displaced);
    weft_array_release(keeper->memory, &keeper->values);
    weft_array_release(keeper->memory, &keeper->copies);
    weft_mutex_destroy(&keeper->lock);
}

// Nanoseconds are in the low bits, and as much of the frame's number as fits is above them.
enum { OWN_TIME_BITS = 40 };
static const uint64_t own_time_mask = (UINT64_C(1) << OWN_TIME_BITS) - 1;

static uint64_t own_time_in_slot(uint64_t slot, uint64_t frame) {
    return (slot & ~own_time_mask) == frame << OWN_TIME_BITS ? slot & own_time_mask : 0;
}

void weft_keeper_add_own_time(weft_keeper *keeper, uint64_t frame, int64_t ns) {
    if (ns <= 0) {
        return;
    }
    _Atomic uint64_t *slot = &keeper->own_times[frame % WEFT_OWN_TIME_FRAMES];
    uint64_t old = atomic_load(slot), fresh;
    do {
        const uint64_t sum = own_time_in_slot(old, frame) + (uint64_t)ns;
        fresh = frame << OWN_TIME_BITS | WEFT_MIN(sum, own_time_mask);
    } while (!atomic_compare_exchange_weak(slot, &old, fresh));
}

// Empties the slot, so that its time cannot come round again with the frame's bits.
static int64_t take_own_time(weft_keeper *keeper, uint64_t frame) {
    _Atomic uint64_t *slot = &keeper->own_times[frame % WEFT_OWN_TIME_FRAMES];
    uint64_t value = atomic_load(slot);
    const uint64_t ns = own_time_in_slot(value, frame);
    if (ns) {
        atomic_compare_exchange_strong(slot, &value, 0);
    }
    return (int64_t)ns;
}

void weft_keeper_list_hitch(weft_keeper *keeper, const weft_hitch *hitch, uint64_t joins) {
    weft_hitches_add(&keeper->hitches, keeper->memory, hitch, joins);
    weft_keeper_drop_unlisted_copies(keeper);
    keeper->copies_are_due = true;
    keeper->hitch_changes++;
}

static void measure_for_budgets(weft_keeper *keeper, const weft_block *block, double *values) {
    if (keeper->limits.count) {
        const weft_catalog *catalog = keeper->history->catalog;
        weft_gauge_update(&keeper->gauge, keeper->memory, catalog, &keeper->limits);
        weft_gauge_add_block(&keeper->gauge, catalog, &keeper->limits, block, values);
    }
}

// A request for a frame that has gone by, or was lost, falls to this one.
static bool apply_hitch_requests(weft_keeper *keeper, weft_hitch *hitch) {
    size_t waiting = 0;
    for (size_t i = 0; i < keeper->requests.count; i++) {
        const weft_hitch *request = &keeper->requests.items[i];
        if (request->frame > hitch->frame) {
            keeper->requests.items[waiting++] = *request;
        } else {
            hitch->reason = WEFT_HITCH_REQUESTED;
            memcpy(hitch->text, request->text, sizeof hitch->text);
        }
    }
    keeper->requests.count = waiting;
    return hitch->reason == WEFT_HITCH_REQUESTED;
}

static void judge_ended_frame(weft_keeper *keeper) {
    weft_ended_frame *ended = &keeper->frame;
    const weft_frame_info *frame = &ended->info;
    const bool regular = weft_frame_is_regular(frame);
    ended->own_ns = take_own_time(keeper, frame->number);
    ended->other.frame = frame->number;
    ended->other.excess_ns = 0;
    ended->other.reason = WEFT_HITCH_BUDGET;
    ended->has_other = regular && weft_hitch_apply_budgets(&ended->other, &keeper->limits,
                                                           keeper->values.items, 0);
    ended->has_other |= apply_hitch_requests(keeper, &ended->other);
    const size_t slot = frame->number % WEFT_COUNT_OF(keeper->recent);
    keeper->recent[slot].number = regular ? frame->number : 0;
    keeper->recent[slot].begin_ns = frame->begin;
    keeper->recent[slot].duration_ns = frame->end - frame->begin;
    keeper->recent[slot].median_ns = weft_hitch_watch_median(&keeper->watch, frame->section);
    weft_keeper_judge(keeper, ended);
}

static void watch_cpu_block(weft_keeper *keeper, const weft_block *block) {
    weft_frame_info *frame = &keeper->frame.info;
    if (!frame->open || frame->number != block->frame) {
        *frame = (weft_frame_info){.number = block->frame, .begin = block->begin};
        weft_gauge_start_frame(&keeper->limits, keeper->values.items);
        keeper->frame.idle_ns = 0;
    }
    if (block->flags & WEFT_BLOCK_ENDS_FRAME) {
        keeper->frame_track = block->flags >> WEFT_BLOCK_TRACK_SHIFT;
    }
    const weft_track *thread = weft_block_track(block, keeper->frame_track);
    keeper->frame.idle_ns += thread ? thread->idle_ns : 0;
    frame->end = block->end;
    frame->gap |= (block->flags & WEFT_BLOCK_GAP) != 0;
    frame->excused = block->flags & WEFT_BLOCK_EXCUSED;
    frame->open = !(block->flags & WEFT_BLOCK_ENDS_FRAME);
    measure_for_budgets(keeper, block, keeper->values.items);
    if (!frame->open) {
        frame->section = weft_sections_at(&keeper->history->sections, frame->number).first_frame;
        judge_ended_frame(keeper);
        weft_keeper_advance_copies(keeper);
        weft_keeper_advance_reference(keeper);
    }
}

// GPU results come after their frame has been judged, and may yet make it a hitch.
static void watch_gpu_block(weft_keeper *keeper, const weft_block *block) {
    const size_t slot = block->frame % WEFT_COUNT_OF(keeper->recent);
    const int64_t own_ns = weft_keeper_note_own_passes(keeper, block);
    if (!keeper->limits.count || !block->frame || keeper->recent[slot].number != block->frame) {
        return;
    }
    double *values = keeper->values.items + keeper->limits.count;
    const uint32_t queue = weft_block_queue(block);
    if (keeper->gpu_frame != block->frame || keeper->gpu_queue != queue) {
        keeper->gpu_frame = block->frame;
        keeper->gpu_queue = queue;
        weft_gauge_start_frame(&keeper->limits, values);
    }
    measure_for_budgets(keeper, block, values);
    weft_hitch hitch = {.frame = block->frame,
                        .begin_ns = keeper->recent[slot].begin_ns,
                        .duration_ns = keeper->recent[slot].duration_ns,
                        .median_ns = keeper->recent[slot].median_ns,
                        .slow_frames = 1};
    if (weft_hitch_apply_budgets(&hitch, &keeper->limits, values, own_ns)) {
        weft_keeper_list_hitch(keeper, &hitch, 0);
    }
}

bool weft_keeper_observe(weft_keeper *keeper, const weft_block *block) {
    weft_mutex_lock(&keeper->lock);
    (block->flags & WEFT_BLOCK_GPU ? watch_gpu_block : watch_cpu_block)(keeper, block);
    const bool is_busy = keeper->copies_are_due || !weft_hitch_watch_has_median(&keeper->watch);
    weft_mutex_unlock(&keeper->lock);
    return is_busy;
}

bool weft_keeper_configure(weft_keeper *keeper, weft_hitch_config config) {
    const size_t most = keeper->memory->budget / 4;
    if (!(config.threshold_ms >= 0 && config.threshold_ms <= 1e9)) {
        return weft_fail("threshold_ms must be from 0, for none, to 1000000000");
    }
    if (!(config.median_factor <= 0 ||
          (config.median_factor > 1 && isfinite(config.median_factor)))) {
        return weft_fail("median_factor must be above 1");
    }
    if (config.memory_budget > most) {
        return weft_fail("hitches may take at most %s, a quarter of Weft's memory budget",
                         weft_format_bytes((double)most).text);
    }
    weft_mutex_lock(&keeper->lock);
    keeper->watch.config = config;
    weft_keeper_fit_copies(keeper);
    weft_keeper_fit_references(keeper);
    weft_mutex_unlock(&keeper->lock);
    return true;
}

weft_hitch_config weft_keeper_config(weft_keeper *keeper) {
    weft_mutex_lock(&keeper->lock);
    const weft_hitch_config config = keeper->watch.config;
    weft_mutex_unlock(&keeper->lock);
    return config;
}

bool weft_keeper_request(weft_keeper *keeper, uint64_t frame, const char *note) {
    weft_hitch request = {.frame = frame};
    weft_text_copy(request.text, sizeof request.text, note && *note ? note : "kept on request");
    weft_privacy_hide(request.text, WEFT_SECRET_SUSPECTED);
    weft_mutex_lock(&keeper->lock);
    const bool taken = weft_hitches_find(&keeper->requests, frame) ||
                       (keeper->requests.count < WEFT_MAX_HITCH_REQUESTS &&
                        weft_array_append(keeper->memory, &keeper->requests, request));
    weft_mutex_unlock(&keeper->lock);
    return taken || weft_fail("cannot keep the frame: out of memory");
}

void weft_keeper_clear(weft_keeper *keeper) {
    weft_mutex_lock(&keeper->lock);
    keeper->hitches.count = 0;
    weft_keeper_drop_unlisted_copies(keeper);
    keeper->hitch_changes++;
    weft_mutex_unlock(&keeper->lock);
}

// `memory` may run the program's own code, so the lock is not held while it allocates.
bool weft_keeper_hitches(weft_keeper *keeper, weft_range range, weft_memory *memory,
                         weft_hitch_array *out) {
    out->count = 0;
    if (!weft_array_reserve(memory, out, WEFT_MAX_HITCHES)) {
        return weft_fail("cannot list the hitches: out of memory");
    }
    weft_mutex_lock(&keeper->lock);
    for (size_t i = 0; i < keeper->hitches.count; i++) {
        if (weft_range_has(range, keeper->hitches.items[i].frame)) {
            out->items[out->count++] = keeper->hitches.items[i];
        }
    }
    weft_mutex_unlock(&keeper->lock);
    return true;
}

uint64_t weft_keeper_slow_frames(weft_keeper *keeper, weft_range range) {
    uint64_t count = 0;
    weft_mutex_lock(&keeper->lock);
    for (size_t i = 0; i < keeper->hitches.count; i++) {
        const weft_hitch *hitch = &keeper->hitches.items[i];
        count += weft_range_has(range, hitch->frame) ? hitch->slow_frames : 0;
    }
    weft_mutex_unlock(&keeper->lock);
    return count;
}

bool weft_keeper_worst_recent(weft_keeper *keeper, uint64_t first_frame, weft_hitch *out) {
    weft_mutex_lock(&keeper->lock);
    weft_hitch_array later = keeper->hitches;
    for (; later.count && later.items->frame < first_frame; later.count--) {
        later.items++;
    }
    const weft_hitch *worst = weft_hitches_worst_recent(&later);
    if (worst) {
        *out = *worst;
    }
    weft_mutex_unlock(&keeper->lock);
    return worst != NULL;
}
