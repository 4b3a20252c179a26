// The timeline with more frames in view than it has room for. Each lane's zones are merged
// once, a little with each draw.
#include "overlay/views/timeline.h"
#include "query/rank.h"

enum {
    FEWEST_DISTANT_FRAMES = 1024,
    FRAMES_IN_A_PART = 256,
    COLUMNS_READ_A_DRAW = 4096,
};

// A part's grain, in usual frames. The view's must be coarser still.
static const double distant_grain_frames = 1.5;

void weft_timeline_forget_distant(weft_distant_view *distant, weft_memory *memory) {
    for (size_t i = 0; i < distant->lanes.count; i++) {
        weft_distant_release(&distant->lanes.items[i].own, memory);
        weft_distant_release(&distant->lanes.items[i].hosted, memory);
    }
    weft_array_release(memory, &distant->lanes);
    weft_timeline_forget_distant_runs(&distant->runs, memory);
}

void weft_timeline_judge_distance(weft_timeline *timeline, weft_frames frames) {
    weft_feed *feed = timeline->view->feed;
    weft_distant_view *distant = &timeline->state->distant;
    const int fibers = weft_choice(feed->options, WEFT_OPTION_FIBERS);
    if (distant->pin != feed->pin || distant->fibers != fibers) {
        weft_timeline_forget_distant(distant, feed->memory);
        distant->pin = feed->pin;
        distant->fibers = fibers;
    }
    const double grains = timeline->state->span / (double)WEFT_MAX(timeline->window.grain, 1);
    const bool many =
        (double)frames.count > WEFT_MAX(distant_grain_frames * grains, FEWEST_DISTANT_FRAMES);
    timeline->is_distant = many && feed->frozen && !feed->recording->source;
    timeline->is_reading =
        weft_feed_is_listing(feed) || (timeline->is_distant && distant->is_behind);
    if (timeline->ui->drawing) {
        distant->is_behind = false;
        timeline->columns_left = COLUMNS_READ_A_DRAW;
    }
}

static weft_window window_of_part(weft_frames part) {
    const weft_frame_info *frames = &part.snapshot->frames.items[part.first];
    int64_t lengths[FRAMES_IN_A_PART];
    for (size_t i = 0; i < part.count; i++) {
        lengths[i] = frames[i].end - frames[i].begin;
    }
    const double usual_ns = (double)weft_percentile(lengths, part.count, 50);
    return (weft_window){part.snapshot, frames->begin, frames[part.count - 1].end,
                         (int64_t)(distant_grain_frames * usual_ns)};
}

static void add_part_to_lane(weft_timeline *timeline, weft_distant_lane *lane,
                             const weft_lane *shown) {
    weft_timeline_state *state = timeline->state;
    weft_memory *memory = timeline->view->memory;
    const weft_snapshot *snapshot = timeline->window.snapshot;
    const weft_frames part = {
        snapshot, lane->next_frame,
        WEFT_MIN(FRAMES_IN_A_PART, snapshot->frames.count - lane->next_frame)};
    const weft_window window = window_of_part(part);
    weft_stretches_of_lane(&window, &timeline->view->feed->tracks.known, shown->index, memory,
                           &state->own);
    weft_distant_add(&lane->own, &window, &state->own, memory, &state->pieces);
    size_t columns = weft_frames_blocks(part).count * (state->own.depth + 1);
    if (shown->planned.track.kind == WEFT_TRACK_THREAD &&
        state->distant.fibers == WEFT_FIBERS_ON_WORKERS) {
        weft_stretches_hosted(&window, &state->own, memory, &state->runs, &state->hosted);
        weft_distant_add(&lane->hosted, &window, &state->hosted, memory, &state->pieces);
        columns += state->hosted.stretches.count * (state->hosted.depth + 1);
    }
    lane->next_frame += part.count;
    timeline->columns_left -= WEFT_MIN(timeline->columns_left, columns);
}

const weft_distant_lane *weft_timeline_distant_lane(weft_timeline *timeline,
                                                    const weft_lane *shown) {
    weft_distant_view *distant = &timeline->state->distant;
    size_t at = 0;
    while (at < distant->lanes.count && distant->lanes.items[at].index != shown->index) {
        at++;
    }
    if (at == distant->lanes.count &&
        !weft_array_append(timeline->view->memory, &distant->lanes,
                           (weft_distant_lane){.index = shown->index})) {
        return NULL;
    }
    weft_distant_lane *lane = &distant->lanes.items[at];
    const size_t frame_count = timeline->window.snapshot->frames.count;
    while (timeline->columns_left && lane->next_frame < frame_count) {
        add_part_to_lane(timeline, lane, shown);
    }
    distant->is_behind |= lane->next_frame < frame_count;
    return lane;
}
