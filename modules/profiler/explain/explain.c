// Ranks a slow frame's causes, and comes to a verdict.
#include "explain/explain.h"

#include "base/error.h"
#include "explain/blame.h"
#include "explain/cause_system.h"
#include "history/mutes.h"

enum { FEW_BASELINE_FRAMES = 5 };

// The slow frame's path is found last, so that it is the one left in `path`.
static bool inquire(weft_inquiry *inquiry, weft_path *path, weft_path_hints hints) {
    for (size_t sample = inquiry->sample_count; sample-- > 0;) {
        if (!weft_path_find(path, inquiry->memory, inquiry->snapshot, inquiry->frames[sample],
                            hints) ||
            !weft_path_costs_add(&inquiry->costs, path, sample)) {
            return false;
        }
    }
    return weft_inquiry_blame(inquiry);
}

// Stores the nodes that added most, largest first, and returns how many.
static size_t rank_nodes(const weft_inquiry *inquiry, uint32_t ranked[WEFT_MAX_CAUSES]) {
    const weft_blame *blames = inquiry->blames.items;
    size_t count = 0;
    for (uint32_t node = 1; node < inquiry->blames.count; node++) {
        size_t at = count;
        for (; at && blames[ranked[at - 1]].extra_ns < blames[node].extra_ns; at--) {
        }
        if (blames[node].extra_ns > 0 && at < WEFT_MAX_CAUSES) {
            count += count < WEFT_MAX_CAUSES;
            memmove(ranked + at + 1, ranked + at, (count - 1 - at) * sizeof *ranked);
            ranked[at] = node;
        }
    }
    return count;
}

static uint32_t top_node(const weft_inquiry *inquiry) {
    uint32_t ranked[WEFT_MAX_CAUSES];
    return rank_nodes(inquiry, ranked) ? ranked[0] : 0;
}

// A fence or a present need not be marked idle. If the zone that grew most may have been waiting
// for a GPU that had grown about as much, the path is found again through that zone.
static bool inquire_into_gpu(weft_inquiry *inquiry, weft_path *path, weft_path_hints hints,
                             int64_t median_gpu_ns) {
    const uint32_t node = top_node(inquiry);
    const weft_cost_node suspect = inquiry->costs.nodes.items[node];
    const int64_t extra_ns = inquiry->blames.items[node].extra_ns;
    int64_t gpu_ns = 0;
    for (size_t back = 0; back <= WEFT_MIN(inquiry->frames[0], 3); back++) {
        gpu_ns =
            WEFT_MAX(gpu_ns, inquiry->snapshot->frames.items[inquiry->frames[0] - back].gpu_ns);
    }
    if (!suspect.site || suspect.gpu || suspect.delay || 2 * (gpu_ns - median_gpu_ns) < extra_ns) {
        return true;
    }
    weft_path_hints through = hints;
    through.gpu_wait = suspect.site;
    if (!inquire(inquiry, path, through)) {
        return false;
    }
    const uint32_t other = top_node(inquiry);
    return (inquiry->costs.nodes.items[other].gpu &&
            2 * inquiry->blames.items[other].extra_ns >= extra_ns) ||
           inquire(inquiry, path, hints);
}

static weft_verdict verdict_of(const weft_inquiry *inquiry, const weft_findings *findings) {
    const weft_blame *top = &inquiry->blames.items[top_node(inquiry)];
    if (!findings->baseline_frames) {
        return WEFT_VERDICT_NO_BASELINE;
    }
    if (inquiry->excess_ns <= findings->median_ns / 20) {
        return WEFT_VERDICT_USUAL;
    }
    if (top->extra_ns > top->noise_ns && top->extra_ns >= inquiry->added_ns / 4 &&
        top->extra_ns >= inquiry->excess_ns / 10) {
        return WEFT_VERDICT_FOUND;
    }
    return inquiry->extra_idle_ns >= inquiry->excess_ns / 2 ? WEFT_VERDICT_IDLE
                                                            : WEFT_VERDICT_SPREAD;
}

static unsigned caveats_of(const weft_findings *findings, const weft_frame_info *frame) {
    const bool few = findings->baseline_frames && findings->baseline_frames < FEW_BASELINE_FRAMES;
    const bool unmarked =
        findings->path.state_ns[WEFT_STRETCH_UNKNOWN] > (frame->end - frame->begin) / 4;
    return (frame->gap || frame->headless ? WEFT_CAVEAT_GAP : 0) |
           (frame->open ? WEFT_CAVEAT_OPEN : 0) | (few ? WEFT_CAVEAT_FEW_FRAMES : 0) |
           (frame->gpu_state == WEFT_GPU_PENDING ? WEFT_CAVEAT_GPU_PENDING : 0) |
           (frame->gpu_state == WEFT_GPU_LOST ? WEFT_CAVEAT_GPU_LOST : 0) |
           (unmarked ? WEFT_CAVEAT_UNMARKED : 0) |
           (!frame->track && !frame->open && findings->path.track ? WEFT_CAVEAT_THREAD_GUESSED
                                                                  : 0) |
           (!frame->number ? WEFT_CAVEAT_START_UP : 0) | (frame->excused ? WEFT_CAVEAT_EXCUSED : 0);
}

// Causes after the first are left out once they are too small to matter.
static bool list_causes(const weft_inquiry *inquiry, weft_findings *findings) {
    uint32_t ranked[WEFT_MAX_CAUSES];
    const size_t count = rank_nodes(inquiry, ranked);
    const int64_t least = (findings->end - findings->begin) / 200;
    for (size_t i = 0; i < count && (!i || inquiry->blames.items[ranked[i]].extra_ns >= least);
         i++) {
        if (!weft_inquiry_describe(inquiry, ranked[i], &findings->causes[i],
                                   &findings->places[i])) {
            return false;
        }
        findings->cause_count++;
    }
    return true;
}

static bool make_inquiry(weft_inquiry *inquiry, weft_findings *findings, weft_path_hints hints,
                         int64_t usual_gpu_ns) {
    if (!weft_path_costs_init(&inquiry->costs, inquiry->memory, inquiry->snapshot)) {
        return false;
    }
    if (!inquire(inquiry, &findings->path, hints)) {
        return false;
    }
    if (!inquire_into_gpu(inquiry, &findings->path, hints, usual_gpu_ns)) {
        return false;
    }
    if (!list_causes(inquiry, findings)) {
        return false;
    }
    const size_t usual_frame = inquiry->sample_count > 1 ? inquiry->frames[1] : SIZE_MAX;
    if (!weft_findings_add_system(findings, inquiry->memory, inquiry->snapshot, usual_frame)) {
        return false;
    }
    return weft_worker_use_of(&findings->path, inquiry->memory, &findings->workers);
}

bool weft_findings_make(weft_findings *findings, weft_memory *memory, const weft_snapshot *snapshot,
                        size_t frame) {
    const weft_frame_info *info = &snapshot->frames.items[frame];
    const weft_baseline usual = weft_baseline_of(snapshot, frame);
    findings->frame = info->number;
    findings->section = weft_sections_at(&snapshot->history->sections, info->number).name;
    findings->begin = info->begin;
    findings->end = info->end;
    findings->median_ns = usual.median_ns;
    findings->baseline_frames = usual.frame_count;
    findings->cause_count = 0;
    weft_inquiry inquiry = {.memory = memory,
                            .snapshot = snapshot,
                            .path = &findings->path,
                            .frames = {frame},
                            .excess_ns = info->end - info->begin - usual.median_ns};
    memcpy(inquiry.frames + 1, usual.samples, usual.sample_count * sizeof *usual.samples);
    inquiry.sample_count = 1 + usual.sample_count;
    const weft_path_hints hints = {.track = weft_frame_thread(snapshot, frame),
                                   .usual_ns = usual.median_ns};
    const bool made = make_inquiry(&inquiry, findings, hints, usual.median_gpu_ns);
    if (made) {
        findings->verdict = verdict_of(&inquiry, findings);
        findings->caveats = caveats_of(findings, info);
        const weft_range compared = weft_frames_range(weft_frames_to_explain(snapshot, frame));
        findings->caveats |= weft_mutes_any(snapshot->history, compared) ? WEFT_CAVEAT_MUTED : 0;
        findings->extra_idle_ns = inquiry.extra_idle_ns;
        findings->idle_zone =
            inquiry.idle_site ? weft_catalog_site(snapshot->catalog, inquiry.idle_site) : NULL;
    }
    weft_wait_index_release(&findings->path.index, memory);
    weft_array_release(memory, &inquiry.blames);
    weft_path_costs_release(&inquiry.costs);
    return made || weft_fail("cannot explain the frame: out of memory");
}

void weft_findings_release(weft_findings *findings, weft_memory *memory) {
    weft_path_release(&findings->path, memory);
}
