// Rows of context switches with more frames in view than room for them. Each row's times are added
// up once, a little with each draw, at some steps in and around the view.
#include "overlay/views/timeline.h"

enum { MOST_RUN_STEPS_IN_VIEW = 1024, FEWEST_RUN_STEPS_IN_VIEW = 256 };

void weft_timeline_forget_distant_runs(weft_distant_runs *runs, weft_memory *memory) {
    for (size_t i = 0; i < runs->rows.count; i++) {
        weft_array_release(memory, &runs->rows.items[i].sums);
    }
    weft_array_release(memory, &runs->rows);
    *runs = (weft_distant_runs){0};
}

static void cover_frames_with_steps(weft_distant_runs *runs, weft_memory *memory,
                                    weft_frames shown) {
    const bool covers = runs->step && weft_frames_within(shown, runs->frames).count == shown.count;
    if (covers && shown.count / runs->step >= FEWEST_RUN_STEPS_IN_VIEW) {
        return;
    }
    weft_timeline_forget_distant_runs(runs, memory);
    const size_t before = WEFT_MIN(shown.first, shown.count / 2);
    const weft_frames wider = {shown.snapshot, shown.first - before,
                               before + shown.count + shown.count / 2};
    runs->frames = weft_frames_within(wider, weft_frames_all(shown.snapshot));
    runs->step = shown.count / MOST_RUN_STEPS_IN_VIEW + 1;
}

static weft_distant_row *find_distant_row(weft_distant_runs *runs, weft_memory *memory,
                                          bool is_core, uint32_t id) {
    for (size_t i = 0; i < runs->rows.count; i++) {
        if (runs->rows.items[i].is_core == is_core && runs->rows.items[i].id == id) {
            return &runs->rows.items[i];
        }
    }
    const weft_distant_row fresh = {.is_core = is_core, .id = id};
    return weft_array_append(memory, &runs->rows, fresh) ? &runs->rows.items[runs->rows.count - 1]
                                                         : NULL;
}

// The times of the steps from `first` up to `end`.
static weft_run time_of_steps(const weft_distant_runs *runs, size_t first, size_t end) {
    const weft_frame_info *frames = runs->frames.snapshot->frames.items + runs->frames.first;
    return (weft_run){.begin = frames[first * runs->step].begin,
                      .end = frames[WEFT_MIN(end * runs->step, runs->frames.count) - 1].end};
}

static bool add_distant_step(weft_timeline *timeline, weft_distant_row *row) {
    const weft_distant_runs *runs = &timeline->state->distant.runs;
    weft_run_piece_list *pieces = &timeline->state->run_pieces;
    const size_t step = row->sums.count;
    const weft_run run = time_of_steps(runs, step, step + 1);
    weft_run_pieces_of(&(weft_run_request){runs->frames.snapshot, run.begin, run.end, INT64_MAX,
                                           row->is_core, row->id},
                       timeline->view->memory, pieces);
    weft_run_times sum = step ? row->sums.items[step - 1] : (weft_run_times){{0}};
    for (size_t i = 0; i < pieces->count; i++) {
        for (int state = 0; state < WEFT_RUN_STATES; state++) {
            sum.ns[state] += pieces->items[i].times.ns[state];
        }
    }
    timeline->columns_left -= WEFT_MIN(timeline->columns_left, runs->step);
    return weft_array_append(timeline->view->memory, &row->sums, sum);
}

static void list_distant_pieces(weft_timeline *timeline, const weft_distant_row *row,
                                weft_frames shown) {
    const weft_distant_runs *runs = &timeline->state->distant.runs;
    const size_t offset = shown.first - runs->frames.first;
    const size_t end = WEFT_MIN((offset + shown.count - 1) / runs->step + 1, row->sums.count);
    const size_t columns = (size_t)WEFT_MAX((timeline->x1 - timeline->x0) / WEFT_GRAIN_PIXELS, 1);
    const size_t stride = shown.count / runs->step / columns + 1;
    for (size_t first = offset / runs->step / stride * stride; first < end; first += stride) {
        const size_t after = WEFT_MIN(first + stride, row->sums.count);
        weft_run_piece piece = {time_of_steps(runs, first, after), true,
                                row->sums.items[after - 1]};
        for (int state = 0; first && state < WEFT_RUN_STATES; state++) {
            piece.times.ns[state] -= row->sums.items[first - 1].ns[state];
        }
        if (weft_run_times_known(&piece.times) &&
            !weft_array_append(timeline->view->memory, &timeline->state->run_pieces, piece)) {
            return;
        }
    }
}

void weft_timeline_distant_runs(weft_timeline *timeline, bool is_core, uint32_t id) {
    weft_distant_view *distant = &timeline->state->distant;
    weft_memory *memory = timeline->view->memory;
    const weft_window *window = &timeline->window;
    const weft_frames shown = weft_frames_between(window->snapshot, window->begin, window->end);
    cover_frames_with_steps(&distant->runs, memory, shown);
    weft_distant_row *row = find_distant_row(&distant->runs, memory, is_core, id);
    const size_t steps = (distant->runs.frames.count + distant->runs.step - 1) / distant->runs.step;
    bool has_room = row != NULL;
    while (has_room && timeline->columns_left && row->sums.count < steps) {
        has_room = add_distant_step(timeline, row);
    }
    distant->is_behind |= has_room && row->sums.count < steps;
    timeline->state->run_pieces.count = 0;
    if (row && shown.count) {
        list_distant_pieces(timeline, row, shown);
    }
}
