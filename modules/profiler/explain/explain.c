// Chooses the frames to compare a slow one with, ranks its causes, and comes to a verdict.
#include "explain/explain.h"

#include "base/error.h"
#include "base/sort.h"
#include "explain/blame.h"
#include "explain/cause_system.h"
#include "query/rank.h"

enum {
    FEW_BASELINE_FRAMES = 5,
    // Frames are sampled until they hold this many times the slow one's zones, which bounds the
    // cost. Small frames are all sampled regardless.
    SAMPLED_ZONES_FACTOR = 3,
    SAMPLED_ZONES_REGARDLESS = 100000,
    // Samples are taken from no further away, on each side, than so many zones or so many frames,
    // whichever reaches further. That bounds what is read of a capture.
    SAMPLE_REACH_ZONES = 500000,
    SAMPLE_REACH_FRAMES = 8,
    // A path may lead back into the frames before its own.
    PATH_REACH_FRAMES = 4,
};

typedef struct baseline_frame {
    size_t index;
    int64_t ns;
} baseline_frame;

typedef struct baseline {
    baseline_frame frames[WEFT_BASELINE_FRAMES]; // nearest first
    size_t count;
    int64_t median_ns, median_gpu_ns;
} baseline;

static int64_t length_of_frame(const weft_frame_info *frame) {
    return frame->end - frame->begin;
}

// Lower is a better frame to explain.
static int standing_of_frame(const weft_frame_info *frame) {
    return 2 * frame->open + (frame->excused || frame->number == 0);
}

bool weft_frame_outranks(const weft_frame_info *a, const weft_frame_info *b) {
    if (standing_of_frame(a) != standing_of_frame(b)) {
        return standing_of_frame(a) < standing_of_frame(b);
    }
    return length_of_frame(a) > length_of_frame(b);
}

size_t weft_frames_slowest(weft_frames frames) {
    const weft_frame_info *all = frames.snapshot->frames.items;
    size_t slowest = frames.first;
    for (size_t i = frames.first + 1; i < frames.first + frames.count; i++) {
        slowest = weft_frame_outranks(&all[i], &all[slowest]) ? i : slowest;
    }
    return slowest;
}

static void offer_to_baseline(baseline *out, const weft_snapshot *snapshot,
                              const weft_frame_info *slow, size_t index) {
    if (index >= snapshot->frames.count || out->count == WEFT_BASELINE_FRAMES) {
        return;
    }
    const weft_frame_info *frame = &snapshot->frames.items[index];
    const uint64_t distance =
        WEFT_MAX(frame->number, slow->number) - WEFT_MIN(frame->number, slow->number);
    if (frame->section != slow->section || distance > WEFT_BASELINE_REACH) {
        return;
    }
    // Frame 0 takes in start-up, so it is the last resort.
    if (!frame->gap && !frame->open && !frame->excused &&
        (frame->number || snapshot->frames.count <= 3)) {
        out->frames[out->count++] = (baseline_frame){index, length_of_frame(frame)};
    }
}

static void find_baseline(baseline *out, const weft_snapshot *snapshot, size_t frame) {
    const weft_frame_info *slow = &snapshot->frames.items[frame];
    out->count = 0;
    for (size_t step = 1; step <= WEFT_BASELINE_REACH; step++) {
        offer_to_baseline(out, snapshot, slow, frame - step);
        offer_to_baseline(out, snapshot, slow, frame + step);
    }
    int64_t lengths[WEFT_BASELINE_FRAMES], gpu_lengths[WEFT_BASELINE_FRAMES];
    for (size_t i = 0; i < out->count; i++) {
        lengths[i] = out->frames[i].ns;
        gpu_lengths[i] = snapshot->frames.items[out->frames[i].index].gpu_ns;
    }
    out->median_ns = weft_percentile(lengths, out->count, 50);
    out->median_gpu_ns = weft_percentile(gpu_lengths, out->count, 50);
}

static uint64_t zones_of_frame(const weft_snapshot *snapshot, size_t frame) {
    const weft_blocks blocks = weft_frames_blocks((weft_frames){snapshot, frame, 1});
    uint64_t zones = 0;
    for (size_t i = 0; i < blocks.count; i++) {
        zones += blocks.items[i]->zones;
    }
    return zones;
}

// How many frames on one side of `frame` may be sampled. `direction` is 1, or SIZE_MAX for back.
static size_t sample_reach(const weft_snapshot *snapshot, size_t frame, size_t direction) {
    size_t reach = 0;
    uint64_t zones = 0;
    for (size_t at = frame + direction; at < snapshot->frames.count; at += direction) {
        if (reach == WEFT_BASELINE_REACH ||
            (reach >= SAMPLE_REACH_FRAMES && zones >= SAMPLE_REACH_ZONES)) {
            break;
        }
        zones += zones_of_frame(snapshot, at);
        reach++;
    }
    return reach;
}

weft_frames weft_frames_to_explain(const weft_snapshot *snapshot, size_t frame) {
    const size_t before = sample_reach(snapshot, frame, SIZE_MAX) + PATH_REACH_FRAMES;
    const size_t after = sample_reach(snapshot, frame, 1) + PATH_REACH_FRAMES;
    const size_t first = frame - WEFT_MIN(frame, before);
    const size_t end = WEFT_MIN(frame + after + 1, snapshot->frames.count);
    return (weft_frames){snapshot, first, end - first};
}

static void keep_frames_in_reach(baseline *from, const weft_snapshot *snapshot, size_t frame) {
    const size_t first = frame - sample_reach(snapshot, frame, SIZE_MAX);
    const size_t last = frame + sample_reach(snapshot, frame, 1);
    size_t kept = 0;
    for (size_t i = 0; i < from->count; i++) {
        if (from->frames[i].index >= first && from->frames[i].index <= last) {
            from->frames[kept++] = from->frames[i];
        }
    }
    from->count = kept;
}

// The "median frame" is the median, node by node, of the frames whose length is nearest the median.
// Those whose GPU results are missing come last.
static void choose_samples(weft_inquiry *inquiry, baseline *from) {
    const weft_snapshot *snapshot = inquiry->snapshot;
    const uint64_t own_zones = zones_of_frame(snapshot, inquiry->frames[0]);
    const uint64_t limit = WEFT_MAX(SAMPLED_ZONES_FACTOR * own_zones, SAMPLED_ZONES_REGARDLESS);
    keep_frames_in_reach(from, snapshot, inquiry->frames[0]);
    for (size_t i = 0; i < from->count; i++) {
        const weft_gpu_state gpu = snapshot->frames.items[from->frames[i].index].gpu_state;
        const int64_t distance = from->frames[i].ns - from->median_ns;
        from->frames[i].ns =
            WEFT_MAX(distance, -distance) +
            (gpu == WEFT_GPU_PENDING || gpu == WEFT_GPU_LOST ? from->median_ns : 0);
    }
    uint64_t zones = 0;
    inquiry->sample_count = 1;
    while (inquiry->sample_count <= WEFT_MIN(from->count, WEFT_COST_SAMPLES - 1) &&
           (zones < limit || inquiry->sample_count % 2)) {
        baseline_frame *nearest = from->frames;
        for (baseline_frame *other = from->frames; other < from->frames + from->count; other++) {
            nearest = other->ns < nearest->ns ? other : nearest;
        }
        nearest->ns = INT64_MAX;
        inquiry->frames[inquiry->sample_count++] = nearest->index;
        zones += zones_of_frame(snapshot, nearest->index);
    }
}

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
        findings->path.state_ns[WEFT_STRETCH_UNKNOWN] > length_of_frame(frame) / 4;
    return (frame->gap ? WEFT_CAVEAT_GAP : 0) | (frame->open ? WEFT_CAVEAT_OPEN : 0) |
           (few ? WEFT_CAVEAT_FEW_FRAMES : 0) |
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
    baseline usual;
    find_baseline(&usual, snapshot, frame);
    findings->frame = info->number;
    findings->section = weft_sections_at(&snapshot->history->sections, info->number).name;
    findings->begin = info->begin;
    findings->end = info->end;
    findings->median_ns = usual.median_ns;
    findings->baseline_frames = usual.count;
    findings->cause_count = 0;
    weft_inquiry inquiry = {.memory = memory,
                            .snapshot = snapshot,
                            .path = &findings->path,
                            .frames = {frame},
                            .excess_ns = length_of_frame(info) - usual.median_ns};
    choose_samples(&inquiry, &usual);
    findings->baseline_frames = usual.count ? findings->baseline_frames : 0;
    const weft_path_hints hints = {.track = weft_frame_thread(snapshot, frame),
                                   .usual_ns = usual.median_ns};
    const bool made = make_inquiry(&inquiry, findings, hints, usual.median_gpu_ns);
    if (made) {
        findings->verdict = verdict_of(&inquiry, findings);
        findings->caveats = caveats_of(findings, info);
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
