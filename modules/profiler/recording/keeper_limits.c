// The budgets that a keeper holds: today's, and those of earlier sections.
#include "base/error.h"
#include "base/sort.h"
#include "recording/keeper.h"

static void forget_limits_of_lost_frames(weft_keeper *keeper) {
    const uint64_t oldest = weft_history_frames(keeper->history).first;
    weft_earlier_limits *earlier = keeper->earlier_limits.items;
    size_t forgotten = 0;
    while (forgotten + 1 < keeper->earlier_limits.count &&
           earlier[forgotten + 1].first_frame < oldest) {
        weft_array_release(keeper->memory, &earlier[forgotten].limits);
        forgotten++;
    }
    if (forgotten) {
        keeper->earlier_limits.count -= forgotten;
        memmove(earlier, earlier + forgotten, keeper->earlier_limits.count * sizeof *earlier);
    }
}

// The caller holds the lock. False, with no change, when out of memory.
static bool replace_limits(weft_keeper *keeper, uint64_t first_frame,
                           const weft_limit_list *limits) {
    weft_limit_list copy = {0};
    const weft_earlier_limits replaced = {keeper->limits_frame, keeper->limits};
    if (!weft_array_reserve(keeper->memory, &keeper->values, 2 * limits->count)) {
        return false;
    }
    if (!weft_limits_copy(&copy, keeper->memory, limits)) {
        return false;
    }
    if (first_frame <= keeper->limits_frame) {
        weft_array_release(keeper->memory, &keeper->limits);
    } else if (!weft_array_append(keeper->memory, &keeper->earlier_limits, replaced)) {
        weft_array_release(keeper->memory, &copy);
        return false;
    }
    keeper->limits = copy;
    keeper->limits_frame = WEFT_MAX(keeper->limits_frame, first_frame);
    return true;
}

bool weft_keeper_set_limits(weft_keeper *keeper, uint64_t first_frame,
                            const weft_limit_list *limits) {
    weft_mutex_lock(&keeper->lock);
    forget_limits_of_lost_frames(keeper);
    const bool set = replace_limits(keeper, first_frame, limits);
    if (set) {
        weft_gauge_release(&keeper->gauge, keeper->memory);
        weft_gauge_start_frame(limits, keeper->values.items);
        keeper->gpu_frame = 0;
        keeper->budget_changes++;
    }
    weft_mutex_unlock(&keeper->lock);
    return set || weft_fail("cannot store the budgets: out of memory");
}

bool weft_keeper_set_live_limits(weft_keeper *keeper, uint64_t first_frame, uint64_t frame,
                                 const weft_limit_list *limits) {
    weft_mutex_lock(&keeper->lock);
    const bool kept = keeper->limits_set_before == frame + 1 ||
                      weft_limits_copy(&keeper->displaced, keeper->memory, &keeper->limits);
    keeper->limits_set_before = kept ? frame + 1 : 0;
    weft_mutex_unlock(&keeper->lock);
    if (!kept) {
        return weft_fail("cannot store the budgets: out of memory");
    }
    return weft_keeper_set_limits(keeper, first_frame, limits);
}

bool weft_keeper_begin_section(weft_keeper *keeper, uint64_t frame) {
    weft_mutex_lock(&keeper->lock);
    const weft_earlier_limits earlier = {keeper->limits_frame, keeper->displaced};
    const bool moves = keeper->limits_set_before == frame + 1 && keeper->limits_frame < frame;
    const bool moved = moves && weft_array_append(keeper->memory, &keeper->earlier_limits, earlier);
    if (moved) {
        keeper->displaced = (weft_limit_list){0};
        keeper->limits_frame = frame;
        keeper->budget_changes++;
    }
    weft_mutex_unlock(&keeper->lock);
    return moved == moves;
}

bool weft_keeper_replace_all_limits(weft_keeper *keeper, const weft_limit_list *limits) {
    if (!weft_keeper_set_limits(keeper, 0, limits)) {
        return false;
    }
    weft_mutex_lock(&keeper->lock);
    keeper->limits_frame = 0;
    keeper->budget_changes++;
    weft_mutex_unlock(&keeper->lock);
    return true;
}

void weft_keeper_each_limits(weft_keeper *keeper,
                             void (*visit)(void *context, uint64_t first_frame,
                                           const weft_limit_list *limits),
                             void *context) {
    weft_mutex_lock(&keeper->lock);
    for (size_t i = 0; i < keeper->earlier_limits.count; i++) {
        const weft_earlier_limits *earlier = &keeper->earlier_limits.items[i];
        visit(context, earlier->first_frame, &earlier->limits);
    }
    visit(context, keeper->limits_frame, &keeper->limits);
    weft_mutex_unlock(&keeper->lock);
}

// The caller holds the lock.
static weft_limit_list limits_at(const weft_keeper *keeper, uint64_t frame) {
    if (frame >= keeper->limits_frame) {
        return keeper->limits;
    }
    const weft_earlier_limits *earlier = keeper->earlier_limits.items;
    size_t after;
    WEFT_SEARCH(after, keeper->earlier_limits.count, earlier[after].first_frame > frame);
    return after ? earlier[after - 1].limits : (weft_limit_list){0};
}

bool weft_keeper_limits(weft_keeper *keeper, uint64_t frame, weft_memory *memory,
                        weft_limit_list *out) {
    weft_mutex_lock(&keeper->lock);
    const weft_limit_list limits = limits_at(keeper, frame);
    const bool copied = weft_limits_copy(out, memory, &limits);
    weft_mutex_unlock(&keeper->lock);
    return copied || weft_fail("cannot read the budgets: out of memory");
}
