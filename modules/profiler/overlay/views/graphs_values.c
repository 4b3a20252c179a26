// Where the graphs' values come from. A few frames in memory are read one by one, and remembered.
// Any others are swept into bins.
#include "overlay/views/graphs.h"

enum { MOST_UNBINNED_FRAMES = 1024, MOST_BINS_IN_VIEW = 2048, FEWEST_BINS_IN_VIEW = 400 };

static bool bins_suit(const weft_trend_bins *bins, weft_frames frames) {
    return weft_frames_within(frames, bins->frames).count == frames.count &&
           (bins->bin_frames == 1 || frames.count / bins->bin_frames >= FEWEST_BINS_IN_VIEW);
}

// They take in a quarter more on each side, so that a little zooming or scrolling reads nothing.
static void start_bins(weft_view *view, weft_frames frames, const uint32_t *sites, size_t count) {
    weft_graphs_state *state = view->state;
    const weft_frames all = weft_frames_in_section(weft_frames_latest(frames.snapshot, SIZE_MAX),
                                                   view->feed->scope.section);
    const size_t before = WEFT_MIN(frames.first, frames.count / 4);
    const weft_frames wider = {frames.snapshot, frames.first - before,
                               before + frames.count + frames.count / 4};
    const weft_frames swept = weft_frames_within(wider, all);
    state->sweep = weft_sweep_of(swept);
    if (!weft_trend_bins_start(&state->bins, view->memory, swept,
                               (frames.count - 1) / MOST_BINS_IN_VIEW + 1, sites, count)) {
        weft_notify(view->ui, WEFT_INK_ERROR, "The memory budget has no room for these graphs.");
        state->sweep = (weft_sweep){.failed = true};
    }
}

weft_frames weft_graphs_read(weft_view *view, weft_frames frames, const uint32_t *sites,
                             size_t count) {
    weft_graphs_state *state = view->state;
    weft_feed *feed = view->feed;
    state->is_binned =
        feed->recording->source || (feed->frozen && frames.count > MOST_UNBINNED_FRAMES);
    if (!state->is_binned) {
        state->sweep = (weft_sweep){0};
        state->sweep_key = 0;
        weft_trend_update(&state->trend, view->memory, frames, sites, count, WEFT_WORK_A_BUILD);
        return frames;
    }
    const uint64_t key = weft_text_hash((const char *)sites, count * sizeof *sites) + feed->epoch;
    if (key != state->sweep_key || !bins_suit(&state->bins, frames)) {
        state->sweep_key = key;
        start_bins(view, frames, sites, count);
    }
    weft_sweep_advance(feed, &state->sweep, weft_trend_bins_add, &state->bins);
    return weft_graphs_column(state, frames);
}

weft_frames weft_graphs_column(const weft_graphs_state *state, weft_frames frames) {
    return state->is_binned ? weft_trend_bins_around(&state->bins, frames) : frames;
}

weft_trend_summary weft_graphs_summarise(const weft_graphs_state *state, weft_frames frames,
                                         size_t series) {
    return state->is_binned ? weft_trend_bins_summarise(&state->bins, frames, series)
                            : weft_trend_summarise(&state->trend, frames, series);
}
