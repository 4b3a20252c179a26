// Measuring frames for budgets, and the verdicts.
#include "query/budget_check.h"

#include "base/assert.h"
#include "base/error.h"
#include "base/sort.h"
#include "history/mutes.h"
#include "query/call.h"
#include "query/rank.h"

#include <math.h>

static bool check_lacks_memory(void) {
    return weft_fail("cannot check the budgets: out of memory");
}

bool weft_budget_check_start(weft_budget_check *check, weft_memory *memory,
                             const weft_limit_list *limits) {
    check->memory = memory;
    check->limits = limits;
    check->results.count = check->frames = check->frames_left_out = 0;
    check->broken = check->unmatched = 0;
    check->still_running = false;
    check->frame_thread = 0;
    weft_gauge_release(&check->gauge, memory);
    if (!weft_array_reserve(memory, &check->results, limits->count) ||
        !weft_array_reserve(memory, &check->progress, limits->count)) {
        return check_lacks_memory();
    }
    for (size_t i = 0; i < limits->count; i++) {
        weft_budget_progress *progress = &check->progress.items[i];
        *progress = (weft_budget_progress){
            .samples = progress->samples, .highest_within = -INFINITY, .lowest_over = INFINITY};
        progress->samples.count = 0;
        check->results.items[check->results.count++] = (weft_budget_result){0};
    }
    return true;
}

void weft_budget_check_release(weft_budget_check *check, weft_memory *memory) {
    for (size_t i = 0; i < check->progress.capacity; i++) {
        weft_array_release(memory, &check->progress.items[i].samples);
    }
    weft_array_release(memory, &check->progress);
    weft_array_release(memory, &check->results);
    weft_gauge_release(&check->gauge, memory);
    *check = (weft_budget_check){0};
}

static void measure_frame(weft_budget_check *check, weft_frames one, double *values) {
    const weft_frame_info *frame = &one.snapshot->frames.items[one.first];
    const weft_blocks both[] = {weft_frames_blocks(one), weft_frames_gpu_blocks(one)};
    weft_gauge_start_frame(check->limits, values);
    for (size_t kind = 0; kind < (frame->gpu_state == WEFT_GPU_COMPLETE ? 2U : 1U); kind++) {
        for (size_t i = 0; i < both[kind].count; i++) {
            weft_gauge_add_block(&check->gauge, one.snapshot->catalog, check->limits,
                                 both[kind].items[i], values);
        }
    }
    for (size_t i = 0; i < check->limits->count; i++) {
        if (check->limits->items[i].kind == WEFT_BUDGET_GPU && !isnan(values[i])) {
            values[i] = (double)frame->gpu_ns;
        }
    }
}

// Whether a thread is inside one call of the zone from before the block until after it.
static bool zone_spans_block(const weft_catalog *catalog, const weft_block *block, uint32_t site) {
    const uint32_t both = WEFT_SPAN_CONTINUED | WEFT_SPAN_CONTINUES;
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        for (uint32_t depth = 1; track->kind == WEFT_TRACK_THREAD; depth++) {
            const weft_spans spans = weft_block_column(block, track, depth);
            if (!spans.count || (spans.items->what & both) != both) {
                break;
            }
            if (weft_catalog_canonical(catalog, weft_span_site(spans.items)) == site) {
                return true;
            }
        }
    }
    return false;
}

// A call that is stuck on another thread takes no longer in any frame than the frame does, so it is
// measured from the first frame that it filled. A fiber's may well be meant to last for ever.
static int64_t time_held_by_one_call(weft_frames one, uint32_t site, int64_t before_ns) {
    const weft_blocks blocks = weft_frames_blocks(one);
    for (size_t i = 0; i < blocks.count; i++) {
        if (!zone_spans_block(one.snapshot->catalog, blocks.items[i], site)) {
            return 0;
        }
    }
    const weft_frame_info *frame = &one.snapshot->frames.items[one.first];
    return before_ns + frame->end - frame->begin;
}

// After its last frame a program tidies up, for as long as it likes. It was in a frame only if the
// thread that ends frames was inside a zone that began since.
static bool was_left_in_mid_frame(const weft_budget_check *check, weft_frames one) {
    const weft_frame_info *frame = &one.snapshot->frames.items[one.first];
    const size_t last = frame->first_block + frame->block_count - 1;
    const weft_block *block = one.snapshot->blocks.items[last];
    const weft_track *track = weft_block_track(block, check->frame_thread);
    for (uint32_t depth = 1; track && !check->still_running; depth++) {
        const weft_spans spans = weft_block_column(block, track, depth);
        if (!spans.count || !(spans.items[spans.count - 1].what & WEFT_SPAN_CONTINUES)) {
            break;
        }
        const weft_span_place place = {last, false, track->id, depth, spans.count - 1};
        const weft_whole_call call = weft_call_at(one.snapshot, place);
        if (call.begin >= frame->begin && !(call.flags & WEFT_SPAN_CONTINUED)) {
            return true;
        }
    }
    return false;
}

// Past WEFT_BUDGET_SAMPLES, each value has the same chance of being among those that are kept.
static bool keep_sample(weft_budget_progress *progress, weft_memory *memory, uint64_t count,
                        double value) {
    if (progress->samples.count < WEFT_BUDGET_SAMPLES) {
        return weft_array_append(memory, &progress->samples, value) || check_lacks_memory();
    }
    const uint64_t slot = weft_text_hash((const char *)&count, sizeof count) % count;
    if (slot < WEFT_BUDGET_SAMPLES) {
        progress->samples.items[slot] = value;
    }
    return true;
}

static bool count_measure(weft_budget_check *check, size_t index, uint64_t frame, double value,
                          bool unfinished) {
    const weft_limit *limit = &check->limits->items[index];
    weft_budget_result *result = &check->results.items[index];
    weft_budget_progress *progress = &check->progress.items[index];
    if (!result->frames++ || value > result->worst) {
        result->site = check->gauge.sites[index];
        result->worst = value;
        result->worst_frame = frame;
        result->worst_is_unfinished = unfinished;
    }
    if (value > limit->limit) {
        result->frames_over++;
        progress->lowest_over = WEFT_MIN(progress->lowest_over, value);
    } else {
        progress->highest_within = WEFT_MAX(progress->highest_within, value);
    }
    return limit->percentile == 100 || keep_sample(progress, check->memory, result->frames, value);
}

static void consider_off_frames(weft_budget_progress *progress, weft_off_frames off, bool is_mute) {
    if (off.first < progress->next_off.first) {
        progress->next_off = off;
        progress->next_is_mute = is_mute;
    }
}

// A channel's time lacks that of any of its zones that is muted, unless it is idle.
static void consider_mutes(weft_budget_progress *progress, const weft_snapshot *snapshot,
                           const weft_site *named, uint64_t frame) {
    if (named->kind != WEFT_SITE_CHANNEL) {
        consider_off_frames(progress, weft_mutes_next(snapshot->history, frame, named), true);
        return;
    }
    const uint32_t count = weft_catalog_count(snapshot->catalog);
    for (uint32_t id = 1; id < count && progress->next_off.first > frame; id++) {
        const weft_site *site = weft_catalog_site(snapshot->catalog, id);
        if (site->channel == named->channel && !(site->source.style & WEFT_IDLE)) {
            consider_off_frames(progress, weft_mutes_next(snapshot->history, frame, site), true);
        }
    }
}

// The earliest, among the sites that it names.
static void find_next_off(weft_budget_check *check, size_t limit, const weft_snapshot *snapshot,
                          uint64_t frame) {
    const weft_gauge *gauge = &check->gauge;
    weft_budget_progress *progress = &check->progress.items[limit];
    const bool has_mutes = weft_mutes_any(snapshot->history, (weft_range){.first_frame = frame});
    progress->next_off = (weft_off_frames){UINT64_MAX, UINT64_MAX};
    for (size_t i = 0; i < gauge->links.count; i++) {
        const weft_gauge_link *link = &gauge->links.items[i];
        if (link->limit != limit || !weft_gauge_link_counts(gauge, link)) {
            continue;
        }
        const weft_site *site = weft_catalog_site(snapshot->catalog, link->site);
        const weft_off_frames off =
            weft_switches_next_off(&snapshot->history->switches, frame, site->channel);
        consider_off_frames(progress, off, false);
        if (has_mutes) {
            consider_mutes(progress, snapshot, site, frame);
        }
    }
}

static void look_for_switch(weft_budget_check *check, size_t index, const weft_snapshot *snapshot,
                            uint64_t frame) {
    const weft_budget_kind kind = check->limits->items[index].kind;
    weft_budget_result *result = &check->results.items[index];
    const weft_budget_progress *progress = &check->progress.items[index];
    const weft_off_frames *next = &progress->next_off;
    if (!result->site || result->off.end || kind == WEFT_BUDGET_PLOT) {
        return;
    }
    if (frame >= next->end) {
        find_next_off(check, index, snapshot, frame);
    }
    if (frame >= next->first) {
        result->off = (weft_off_frames){frame, next->end};
        result->was_muted = progress->next_is_mute;
    }
}

// What has not ended can only grow, so it counts once it is past its limit, and not before.
static bool judge_frame(weft_budget_check *check, weft_frames one) {
    const weft_frame_info *frame = &one.snapshot->frames.items[one.first];
    double values[WEFT_MAX_BUDGETS];
    measure_frame(check, one, values);
    for (size_t i = 0; i < check->limits->count; i++) {
        const weft_limit *limit = &check->limits->items[i];
        int64_t *held_ns = &check->progress.items[i].held_ns;
        const bool may_hold =
            limit->kind == WEFT_BUDGET_ZONE && values[i] >= (double)(frame->end - frame->begin);
        *held_ns = may_hold ? time_held_by_one_call(one, check->gauge.sites[i], *held_ns) : 0;
        const bool held = may_hold && (double)*held_ns > values[i];
        const double value = held ? (double)*held_ns : values[i];
        if (!frame->open) {
            look_for_switch(check, i, one.snapshot, frame->number);
        }
        if (isnan(value) || (frame->open && value <= limit->limit)) {
            continue;
        }
        if (frame->open && limit->kind == WEFT_BUDGET_FRAME && !was_left_in_mid_frame(check, one)) {
            continue;
        }
        if (!count_measure(check, i, frame->number, value, frame->open || held)) {
            return false;
        }
    }
    return true;
}

bool weft_budget_check_add(weft_budget_check *check, weft_frames frames) {
    const weft_catalog *catalog = frames.snapshot->catalog;
    if (!weft_gauge_update(&check->gauge, check->memory, catalog, check->limits)) {
        return check_lacks_memory();
    }
    for (size_t i = 0; i < check->gauge.links.count; i++) {
        const weft_gauge_link *link = &check->gauge.links.items[i];
        const weft_site *site = weft_catalog_site(catalog, link->site);
        weft_budget_result *result = &check->results.items[link->limit];
        if (weft_gauge_link_counts(&check->gauge, link)) {
            result->site = result->site ? result->site : link->site;
            result->style = site->source.style;
            result->names_gpu_zone |= site->kind == WEFT_SITE_GPU_ZONE;
            result->names_several |= link->site != result->site;
        }
    }
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        const bool judged = frame->number && !frame->excused;
        check->frames += judged && !frame->open;
        check->frames_left_out += !judged && !frame->open;
        if (judged && !judge_frame(check, (weft_frames){frames.snapshot, i, 1})) {
            return false;
        }
        check->frame_thread = frame->track;
    }
    for (size_t i = 0; i < check->results.count; i++) {
        weft_budget_result *result = &check->results.items[i];
        const bool told = result->names_several && result->frames;
        result->worst_zone = told ? weft_catalog_shown(catalog, result->site) : NULL;
    }
    return true;
}

static int compare_measures(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(*(const double *)a, *(const double *)b);
}

static bool settle_result(weft_budget_check *check, size_t index) {
    const weft_limit *limit = &check->limits->items[index];
    weft_budget_result *result = &check->results.items[index];
    weft_budget_progress *progress = &check->progress.items[index];
    const size_t within = result->frames - result->frames_over;
    result->broken = weft_percentile_rank(result->frames, limit->percentile) > within;
    result->value = result->worst;
    if (progress->samples.count) {
        if (!weft_array_sort(check->memory, &progress->samples, compare_measures, NULL)) {
            return check_lacks_memory();
        }
        const size_t rank = weft_percentile_rank(progress->samples.count, limit->percentile);
        const double sampled = progress->samples.items[rank - 1];
        result->value = result->broken ? WEFT_MAX(sampled, progress->lowest_over)
                                       : WEFT_MIN(sampled, progress->highest_within);
    }
    WEFT_ASSERT(result->broken == (result->value > limit->limit));
    return true;
}

bool weft_budget_check_finish(weft_budget_check *check) {
    for (size_t i = 0; i < check->results.count; i++) {
        const weft_budget_result *result = &check->results.items[i];
        if (result->frames && !settle_result(check, i)) {
            return false;
        }
        check->broken += result->broken;
        check->unmatched += !result->frames;
    }
    return true;
}

bool weft_budgets_check(weft_budget_check *check, weft_memory *memory, weft_frames frames,
                        const weft_limit_list *limits) {
    if (!weft_budget_check_start(check, memory, limits)) {
        return false;
    }
    check->still_running = true;
    if (!weft_budget_check_add(check, frames)) {
        return false;
    }
    return weft_budget_check_finish(check);
}
