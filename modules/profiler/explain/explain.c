// Ranks a slow frame's causes, and comes to a verdict.
#include "explain/explain.h"

#include "base/error.h"
#include "explain/blame.h"
#include "explain/changes.h"
#include "explain/deadlock.h"
#include "explain/hitches.h"
#include "explain/notes.h"
#include "explain/observations.h"

enum { MOST_ROUNDS_OF_INFERENCE = 8, ZONES_AN_EVENT = 2, SAMPLED_COST_OF_HITCH = 100000 };

// Each round follows the waits that the one before found, and may come to further ones.
static bool find_slow_path(weft_inquiry *inquiry, weft_path *path, weft_path_hints hints) {
    weft_inference *inference = &inquiry->inference;
    hints.found = &inference->waits;
    for (size_t round = 1;; round++) {
        const size_t known = inference->waits.count;
        if (!weft_path_find(path, inquiry->memory, inquiry->snapshot, inquiry->frames[0], hints)) {
            return false;
        }
        if (round < MOST_ROUNDS_OF_INFERENCE && !weft_inference_extend(inference, path)) {
            return false;
        }
        if (inference->waits.count == known) {
            return true;
        }
    }
}

// The slow frame's path is found last, so that it is the one left in `path`.
static bool inquire(weft_inquiry *inquiry, weft_path *path, weft_path_hints hints) {
    for (size_t sample = inquiry->sample_count; sample-- > 1;) {
        if (!weft_path_find(path, inquiry->memory, inquiry->snapshot, inquiry->frames[sample],
                            hints)) {
            return false;
        }
        if (!weft_path_costs_add(&inquiry->costs, path, sample)) {
            return false;
        }
    }
    if (!find_slow_path(inquiry, path, hints) || !weft_path_costs_add(&inquiry->costs, path, 0)) {
        return false;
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

// The zone of the frame's thread that the node's time was spent in, if no mark says that it waited.
static uint32_t zone_that_may_wait(const weft_inquiry *inquiry, const weft_cost_node *node) {
    const weft_path *path = inquiry->path;
    const weft_path_link *link = &path->links.items[path->stretches.items[node->stretch].link];
    if (link->kind == WEFT_LINK_FOUND && !link->parent) {
        return link->site;
    }
    return node->gpu || node->delay ? 0 : node->site;
}

// A fence or a present need not be marked idle. If the zone that grew most may have been waiting
// for a GPU that had grown about as much, the path is found again through that zone.
static bool inquire_into_gpu(weft_inquiry *inquiry, weft_path *path, weft_path_hints hints,
                             int64_t median_gpu_ns) {
    const uint32_t node = top_node(inquiry);
    const uint32_t suspect =
        node ? zone_that_may_wait(inquiry, &inquiry->costs.nodes.items[node]) : 0;
    const int64_t extra_ns = inquiry->blames.items[node].extra_ns;
    int64_t gpu_ns = 0;
    for (size_t back = 0; back <= WEFT_MIN(inquiry->frames[0], 3); back++) {
        gpu_ns =
            WEFT_MAX(gpu_ns, inquiry->snapshot->frames.items[inquiry->frames[0] - back].gpu_ns);
    }
    if (!suspect || 2 * (gpu_ns - median_gpu_ns) < extra_ns) {
        return true;
    }
    weft_path_hints through = hints;
    through.gpu_wait = suspect;
    if (!inquire(inquiry, path, through)) {
        return false;
    }
    const uint32_t other = top_node(inquiry);
    return (inquiry->costs.nodes.items[other].gpu &&
            2 * inquiry->blames.items[other].extra_ns >= extra_ns) ||
           inquire(inquiry, path, hints);
}

// A driver may compile a shader inside a present. So an idle zone in which the thread usually
// sleeps, and this time worked, is blamed like any other.
static bool inquire_into_idling(weft_inquiry *inquiry, weft_path *path, weft_path_hints *hints) {
    const weft_clues *clues = &inquiry->clues;
    const int64_t usual_cpu = weft_usual_cpu_ns(clues, path->track);
    if (!inquiry->idle_site || 4 * inquiry->extra_idle_ns < inquiry->excess_ns || usual_cpu < 0) {
        return true;
    }
    int64_t usual_idle = 0, grown = 0, elsewhere = inquiry->own_ns;
    for (size_t i = 1; i < inquiry->blames.count; i++) {
        const weft_cost_node *node = &inquiry->costs.nodes.items[i];
        const weft_blame *blame = &inquiry->blames.items[i];
        const bool suspect = node->idle && node->site == inquiry->idle_site;
        usual_idle += suspect ? blame->usual_ns : 0;
        grown += suspect ? node->self_ns[0] - blame->usual_ns : 0;
        elsewhere += blame->extra_ns;
    }
    const weft_conduct_question question = {.thread = path->track,
                                            .begin = clues->frame->begin,
                                            .end = clues->frame->end,
                                            .extra_ns = grown,
                                            .elsewhere_ns = elsewhere};
    const bool usually_spins = usual_cpu > clues->baseline->median_ns - usual_idle / 2 &&
                               usual_idle > clues->baseline->median_ns / 8;
    if (usually_spins || 4 * weft_conduct_of(clues, &question).cpu_ns < grown) {
        return true;
    }
    hints->busy_idle = inquiry->idle_site;
    for (size_t i = 1; i < inquiry->costs.nodes.count; i++) {
        inquiry->costs.nodes.items[i].idle &=
            inquiry->costs.nodes.items[i].site != hints->busy_idle;
    }
    return inquire(inquiry, path, *hints);
}

static weft_verdict verdict_of(const weft_inquiry *inquiry, const weft_findings *findings) {
    const uint32_t node = top_node(inquiry);
    const weft_blame *top = &inquiry->blames.items[node];
    if (inquiry->costs.nodes.items[node].delay == WEFT_DELAY_DEADLOCK) {
        return WEFT_VERDICT_DEADLOCK;
    }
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

static bool find_causes(weft_inquiry *inquiry, weft_findings *findings, weft_path_hints hints) {
    weft_inference *inference = &inquiry->inference;
    if (!weft_path_costs_init(&inquiry->costs, inquiry->memory, inquiry->snapshot)) {
        return false;
    }
    if (!weft_inference_start(inference, &inquiry->clues, hints.track)) {
        return false;
    }
    if (!weft_deadlock_find(inference) || !inquire(inquiry, &findings->path, hints)) {
        return false;
    }
    if (!inquire_into_idling(inquiry, &findings->path, &hints)) {
        return false;
    }
    const int64_t usual_gpu_ns = inquiry->clues.baseline->median_gpu_ns;
    if (!inquire_into_gpu(inquiry, &findings->path, hints, usual_gpu_ns)) {
        return false;
    }
    findings->verdict = verdict_of(inquiry, findings);
    findings->extra_idle_ns = inquiry->extra_idle_ns;
    findings->idle_zone = inquiry->idle_site
                              ? weft_catalog_site(inquiry->snapshot->catalog, inquiry->idle_site)
                              : NULL;
    return list_causes(inquiry, findings);
}

static bool add_evidence(const weft_inquiry *inquiry, weft_findings *findings) {
    if (!weft_findings_add_observations(findings, inquiry)) {
        return false;
    }
    if (!weft_findings_add_changes(findings, inquiry)) {
        return false;
    }
    if (!weft_findings_add_notes(findings, inquiry)) {
        return false;
    }
    return weft_worker_use_of(&findings->path, inquiry->memory, &findings->workers);
}

static uint64_t cost_of_walking(const weft_snapshot *snapshot, size_t frame) {
    const weft_blocks blocks = weft_frames_blocks((weft_frames){snapshot, frame, 1});
    uint64_t cost = 0;
    for (size_t i = 0; i < blocks.count; i++) {
        cost += blocks.items[i]->zones + ZONES_AN_EVENT * (uint64_t)blocks.items[i]->event_count;
    }
    return cost;
}

// A frame that is far above the median is far above the noise too, so fewer large samples will do.
// Their number stays odd.
static size_t samples_to_walk(const weft_snapshot *snapshot, size_t frame,
                              const weft_baseline *usual) {
    const weft_frame_info *info = &snapshot->frames.items[frame];
    if (!usual->sample_count || !weft_length_is_hitch(info->end - info->begin, usual->median_ns)) {
        return usual->sample_count;
    }
    const uint64_t each = 1 + cost_of_walking(snapshot, usual->samples[0]);
    return WEFT_MIN(usual->sample_count, (size_t)(SAMPLED_COST_OF_HITCH / each) | 1);
}

bool weft_findings_make(weft_findings *findings, weft_memory *memory, const weft_snapshot *snapshot,
                        size_t frame) {
    const weft_baseline usual = weft_baseline_of(snapshot, frame);
    return weft_findings_make_against(findings, memory, snapshot, frame, &usual, 0);
}

bool weft_findings_make_against(weft_findings *findings, weft_memory *memory,
                                const weft_snapshot *snapshot, size_t frame,
                                const weft_baseline *baseline, int64_t ago_ns) {
    const weft_frame_info *info = &snapshot->frames.items[frame];
    const weft_baseline usual = *baseline;
    findings->period = (weft_period){0};
    findings->story = (weft_period_story){0};
    findings->death[0] = 0;
    findings->death_says_all = false;
    findings->ago_ns = ago_ns;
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
    inquiry.sample_count = 1 + samples_to_walk(snapshot, frame, &usual);
    const weft_path_hints hints = {.track = weft_frame_thread(snapshot, frame),
                                   .usual_ns = usual.median_ns};
    bool made = weft_clues_gather(&inquiry.clues, memory, snapshot, frame, &usual);
    made = made && find_causes(&inquiry, findings, hints);
    made = made && (findings->causes_only || add_evidence(&inquiry, findings));
    weft_inference_release(&inquiry.inference, memory);
    weft_clues_release(&inquiry.clues);
    weft_wait_index_release(&findings->path.index, memory);
    weft_array_release(memory, &inquiry.blames);
    weft_path_costs_release(&inquiry.costs);
    return made || weft_fail("cannot explain the frame: out of memory");
}

void weft_findings_release(weft_findings *findings, weft_memory *memory) {
    weft_path_release(&findings->path, memory);
}
