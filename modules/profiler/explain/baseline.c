// Chooses the frames to compare a slow one with.
#include "explain/baseline.h"

#include "query/pace.h"
#include "query/rank.h"

enum {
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
    weft_range range; // they lie in it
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
    if (frame->section != slow->section || !weft_range_has(out->range, frame->number)) {
        return;
    }
    // Frame 0 takes in start-up, so it is the last resort.
    if (!frame->gap && !frame->headless && !frame->open && !frame->excused &&
        (frame->number || snapshot->frames.count <= 3)) {
        out->frames[out->count++] = (baseline_frame){index, length_of_frame(frame)};
    }
}

static void find_baseline(baseline *out, const weft_snapshot *snapshot, size_t frame,
                          weft_range range) {
    const weft_frame_info *slow = &snapshot->frames.items[frame];
    out->count = 0;
    out->range = (weft_range){
        .first_frame =
            WEFT_MAX(range.first_frame, slow->number - WEFT_MIN(slow->number, WEFT_BASELINE_REACH)),
        .end_frame = WEFT_MIN(weft_range_end(range), slow->number + WEFT_BASELINE_REACH + 1)};
    for (size_t step = 1; step <= WEFT_BASELINE_REACH; step++) {
        offer_to_baseline(out, snapshot, slow, frame - step);
        offer_to_baseline(out, snapshot, slow, frame + step);
    }
}

static void take_baseline_medians(baseline *out, const weft_snapshot *snapshot) {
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
static void choose_samples(weft_baseline *out, baseline *from, const weft_snapshot *snapshot,
                           size_t frame) {
    const uint64_t own_zones = zones_of_frame(snapshot, frame);
    const uint64_t limit = WEFT_MAX(SAMPLED_ZONES_FACTOR * own_zones, SAMPLED_ZONES_REGARDLESS);
    for (size_t i = 0; i < from->count; i++) {
        const weft_gpu_state gpu = snapshot->frames.items[from->frames[i].index].gpu_state;
        const int64_t distance = from->frames[i].ns - from->median_ns;
        from->frames[i].ns =
            WEFT_MAX(distance, -distance) +
            (gpu == WEFT_GPU_PENDING || gpu == WEFT_GPU_LOST ? from->median_ns : 0);
    }
    uint64_t zones = 0;
    while (out->sample_count < WEFT_MIN(from->count, WEFT_BASELINE_SAMPLES) &&
           (zones < limit || out->sample_count % 2 == 0)) {
        baseline_frame *nearest = from->frames;
        for (baseline_frame *other = from->frames; other < from->frames + from->count; other++) {
            nearest = other->ns < nearest->ns ? other : nearest;
        }
        nearest->ns = INT64_MAX;
        out->samples[out->sample_count++] = nearest->index;
        zones += zones_of_frame(snapshot, nearest->index);
    }
}

static weft_baseline sample_baseline(baseline *usual, size_t frame_count,
                                     const weft_snapshot *snapshot, size_t frame) {
    weft_baseline out = {.median_ns = usual->median_ns, .median_gpu_ns = usual->median_gpu_ns};
    choose_samples(&out, usual, snapshot, frame);
    out.frame_count = out.sample_count ? frame_count : 0;
    return out;
}

weft_baseline weft_baseline_within(const weft_snapshot *snapshot, size_t frame, weft_range range) {
    baseline usual;
    find_baseline(&usual, snapshot, frame, range);
    if (!usual.count) {
        find_baseline(&usual, snapshot, frame, (weft_range){0});
    }
    take_baseline_medians(&usual, snapshot);
    const size_t frame_count = usual.count;
    keep_frames_in_reach(&usual, snapshot, frame);
    return sample_baseline(&usual, frame_count, snapshot, frame);
}

weft_baseline weft_baseline_of(const weft_snapshot *snapshot, size_t frame) {
    return weft_baseline_within(snapshot, frame, (weft_range){0});
}

weft_baseline weft_baseline_from(const weft_snapshot *snapshot, size_t frame, weft_range range) {
    const weft_frames frames =
        weft_frames_numbered(snapshot, range.first_frame, range.end_frame - range.first_frame);
    baseline usual;
    usual.count = 0;
    usual.range = range;
    for (size_t index = frames.first + frames.count; index-- > frames.first;) {
        if (!snapshot->frames.items[index].outline) {
            offer_to_baseline(&usual, snapshot, &snapshot->frames.items[frame], index);
        }
    }
    take_baseline_medians(&usual, snapshot);
    return sample_baseline(&usual, usual.count, snapshot, frame);
}
