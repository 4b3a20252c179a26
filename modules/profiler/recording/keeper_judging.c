// Judges each frame by what the game took of it. Weft's own time is on the CPU, and in GPU zones of
// its channel, which a software driver makes frames wait for.
#include "recording/keeper_judging.h"

#include "recording/keeper_periods.h"
#include "recording/overdue.h"

static bool is_own_pass(const weft_catalog *catalog, uint32_t id) {
    const weft_site *site = weft_catalog_site(catalog, id);
    return site->kind == WEFT_SITE_GPU_ZONE && strcmp(site->source.channel, WEFT_OWN_CHANNEL) == 0;
}

// A zone is named as it is recorded, which is before its results come.
static bool has_own_passes(weft_keeper *keeper) {
    const weft_catalog *catalog = keeper->history->catalog;
    const uint32_t count = weft_catalog_count(catalog);
    while (!keeper->own_gpu.exists && keeper->own_gpu.sites_seen < count) {
        keeper->own_gpu.exists = is_own_pass(catalog, keeper->own_gpu.sites_seen++);
    }
    return keeper->own_gpu.exists;
}

static int64_t note_own_passes_of(weft_keeper *keeper, const weft_block *block,
                                  const weft_track *queue, uint32_t site) {
    int64_t ns = 0;
    for (uint32_t depth = 1; !ns && depth < queue->column_count; depth++) {
        const weft_spans spans = weft_block_column(block, queue, depth);
        for (const weft_span *span = spans.items; span < spans.items + spans.count; span++) {
            if (weft_span_site(span) == site) {
                const weft_own_pass pass = {weft_span_begin(block, span),
                                            weft_span_end(block, span)};
                keeper->own_gpu.passes[keeper->own_gpu.pass_count++ % WEFT_OWN_PASSES] = pass;
                ns += pass.end - pass.begin;
            }
        }
    }
    return ns;
}

int64_t weft_keeper_note_own_passes(weft_keeper *keeper, const weft_block *block) {
    int64_t ns = 0;
    for (uint32_t i = 0; block->track_count && has_own_passes(keeper) && i < block->total_count;
         i++) {
        if (is_own_pass(keeper->history->catalog, block->totals[i].site)) {
            ns += note_own_passes_of(keeper, block, block->tracks, block->totals[i].site);
        }
    }
    return ns;
}

static int64_t own_gpu_time_in(const weft_keeper *keeper, const weft_frame_info *frame) {
    int64_t ns = 0;
    for (size_t i = 0; i < WEFT_MIN(keeper->own_gpu.pass_count, WEFT_OWN_PASSES); i++) {
        const weft_own_pass pass = keeper->own_gpu.passes[i];
        ns += WEFT_MAX(WEFT_MIN(pass.end, frame->end) - WEFT_MAX(pass.begin, frame->begin), 0);
    }
    return ns;
}

// The frame need not have waited for a pass, so that accounts for no more than its excess. Under
// vsync, a little of Weft's time can cost a whole interval.
static int64_t own_time_of(const weft_keeper *keeper, const weft_ended_frame *ended) {
    const int64_t ns = ended->info.end - ended->info.begin;
    const int64_t cpu_ns = WEFT_MIN(ended->own_ns, ns);
    const int64_t usual_ns = weft_hitch_watch_net_median(&keeper->watch, ended->info.section);
    if (!usual_ns || ns - cpu_ns <= usual_ns + usual_ns / 8) {
        return cpu_ns;
    }
    const int64_t own_ns = cpu_ns + own_gpu_time_in(keeper, &ended->info);
    const int64_t work_ns = ns - ended->idle_ns;
    const bool tipped_over = work_ns > usual_ns && work_ns - own_ns < usual_ns - usual_ns / 16 &&
                             ended->idle_ns < usual_ns + own_ns;
    return tipped_over ? ns - usual_ns : WEFT_MIN(own_ns, ns - usual_ns);
}

// False unless the budgets or a request make it a hitch.
static bool apply_other_reasons(const weft_keeper *keeper, const weft_ended_frame *ended,
                                int64_t own_ns, weft_hitch *hitch) {
    const weft_hitch *other = &ended->other;
    const bool judged = weft_frame_is_regular(&ended->info) && hitch->frame >= keeper->limits_frame;
    const bool over = judged && weft_hitch_apply_frame_budgets(hitch, &keeper->limits, own_ns);
    if (ended->has_other &&
        (other->reason == WEFT_HITCH_REQUESTED || other->excess_ns > hitch->excess_ns)) {
        hitch->reason = other->reason;
        hitch->excess_ns = WEFT_MAX(hitch->excess_ns, other->excess_ns);
        memcpy(hitch->text, other->text, sizeof hitch->text);
    }
    return over || ended->has_other;
}

// Only frames that are as long as each other, or ever shorter, can fill the list. The history
// must then lose them all before the answer is less than exact.
static void note_among_slowest(weft_keeper *keeper, const weft_frame_info *frame, int64_t ns) {
    size_t count = frame->section == keeper->slowest.section ? keeper->slowest.count : 0;
    while (count && keeper->slowest.frames[count - 1].ns < ns) {
        count--;
    }
    if (count == WEFT_SLOWEST_FRAMES) {
        count--;
        if (keeper->slowest.frames[0].number < weft_history_frames(keeper->history).first) {
            memmove(keeper->slowest.frames, keeper->slowest.frames + 1,
                    count * sizeof *keeper->slowest.frames);
        }
    }
    keeper->slowest.frames[count].number = frame->number;
    keeper->slowest.frames[count].ns = ns;
    keeper->slowest.count = count + 1;
    keeper->slowest.section = frame->section;
}

bool weft_keeper_slowest(weft_keeper *keeper, uint64_t first_frame, uint64_t *frame) {
    const uint64_t first = WEFT_MAX(first_frame, weft_history_frames(keeper->history).first_whole);
    bool found = false;
    weft_mutex_lock(&keeper->lock);
    for (size_t i = 0; !found && i < keeper->slowest.count; i++) {
        found = keeper->slowest.frames[i].number >= first;
        *frame = found ? keeper->slowest.frames[i].number : *frame;
    }
    weft_mutex_unlock(&keeper->lock);
    return found;
}

static void judge_frame_now(weft_keeper *keeper, const weft_ended_frame *ended) {
    const weft_frame_info *frame = &ended->info;
    const int64_t own_ns = own_time_of(keeper, ended);
    weft_hitch hitch;
    bool is_hitch = weft_hitch_watch_net_frame(&keeper->watch, frame, own_ns, &hitch);
    is_hitch |= apply_other_reasons(keeper, ended, own_ns, &hitch);
    const int64_t overdue_ns = weft_overdue_after(&keeper->watch, &keeper->limits);
    if (overdue_ns) {
        atomic_store_explicit(&keeper->overdue_ns, overdue_ns, memory_order_relaxed);
    }
    const int64_t net_ns = hitch.duration_ns - own_ns;
    const int64_t work_ns = hitch.duration_ns - ended->idle_ns - ended->own_ns;
    keeper->frames_ended = frame->number + 1;
    if (weft_frame_is_regular(frame)) {
        note_among_slowest(keeper, frame, net_ns);
    }
    weft_keeper_follow_periods(keeper, frame,
                               (weft_frame_times){net_ns, WEFT_MAX(WEFT_MIN(work_ns, net_ns), 0)},
                               is_hitch ? &hitch : NULL);
}

static bool awaits_own_passes(weft_keeper *keeper, uint64_t frame) {
    return atomic_load(&keeper->history->gpu_pending_frame) <= frame && has_own_passes(keeper);
}

static void judge_first_waiting(weft_keeper *keeper) {
    judge_frame_now(keeper, &keeper->own_gpu.waiting[keeper->own_gpu.first]);
    keeper->own_gpu.first = (keeper->own_gpu.first + 1) % WEFT_FRAMES_AWAITING_OWN_GPU;
    keeper->own_gpu.count--;
}

void weft_keeper_judge_waiting(weft_keeper *keeper, bool at_once) {
    while (keeper->own_gpu.count) {
        const uint64_t frame = keeper->own_gpu.waiting[keeper->own_gpu.first].info.number;
        if (!at_once && awaits_own_passes(keeper, frame)) {
            return;
        }
        judge_first_waiting(keeper);
    }
}

void weft_keeper_judge_all(weft_keeper *keeper) {
    weft_mutex_lock(&keeper->lock);
    weft_keeper_judge_waiting(keeper, true);
    weft_mutex_unlock(&keeper->lock);
}

void weft_keeper_judge(weft_keeper *keeper, const weft_ended_frame *ended) {
    weft_keeper_judge_waiting(keeper, false);
    if (!keeper->own_gpu.count && !awaits_own_passes(keeper, ended->info.number)) {
        judge_frame_now(keeper, ended);
        return;
    }
    if (keeper->own_gpu.count == WEFT_FRAMES_AWAITING_OWN_GPU) {
        judge_first_waiting(keeper);
    }
    const size_t slot = keeper->own_gpu.first + keeper->own_gpu.count++;
    keeper->own_gpu.waiting[slot % WEFT_FRAMES_AWAITING_OWN_GPU] = *ended;
}
