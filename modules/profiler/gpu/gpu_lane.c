// A run is first laid out as steps in order, with times on the CPU's axis, and then played into
// the builder.
#include "gpu/gpu_lane.h"

#include "base/sort.h"

#define GPU_NO_TIME INT64_MAX
enum { GPU_STEPS_BETWEEN_SIZE_CHECKS = 64 };

bool weft_gpu_lane_init(weft_gpu_lane *lane, weft_history *history, const weft_gpu_config *config) {
    *lane = (weft_gpu_lane){0};
    weft_gpu_clock_init(&lane->clock, config->ns_per_tick, config->valid_bits);
    if (!weft_builder_init(&lane->builder, history)) {
        return false;
    }
    lane->track = weft_builder_track(&lane->builder, WEFT_TRACK_GPU, 0);
    const weft_source name = {.name = config->name};
    weft_builder_describe(
        &lane->builder, lane->track,
        name.name ? weft_catalog_add(history->catalog, WEFT_SITE_TRACK, &name) : 0, 0);
    return lane->track != &lane->builder.no_track;
}

void weft_gpu_lane_release(weft_gpu_lane *lane) {
    weft_array_release(lane->builder.memory, &lane->steps);
    weft_array_release(lane->builder.memory, &lane->turns);
    weft_builder_release(&lane->builder);
}

// ---- Laying a run out ------------------------------------------------------------------------

typedef struct gpu_mark_reader {
    const weft_gpu_results *results;
    unsigned mark, query; // the next of that page
    uint64_t serial;
} gpu_mark_reader;

typedef struct gpu_layout {
    weft_gpu_lane *lane;
    const weft_gpu_run *run;
    int64_t latest; // the latest step's time
    int64_t slack;  // the least that any zone seems to have waited
    uint64_t ticks; // the latest timestamp
    unsigned depth;
    uint32_t open[2 * WEFT_GPU_MAX_DEPTH];
} gpu_layout;

// The marks are all of one page. This works on copies, which the compiler can keep in registers.
static void lay_out_gpu_page(gpu_layout *layout, gpu_mark_reader *reader, unsigned count) {
    weft_gpu_step *steps = layout->lane->steps.items;
    const weft_gpu_clock clock = layout->lane->clock;
    const weft_gpu_run *run = layout->run;
    const weft_gpu_mark *mark = &reader->results->page->marks[reader->mark];
    const uint64_t *next_ticks = &reader->results->ticks[reader->query], serial = reader->serial;
    const int64_t submitted = run->list->immediate ? 0 : run->submitted;
    int64_t latest = layout->latest, slack = layout->slack;
    uint64_t latest_ticks = layout->ticks;
    uint32_t index = (uint32_t)layout->lane->steps.count, *open = layout->open + layout->depth;
    for (const uint32_t end = index + count; index < end; index++, mark++) {
        const weft_gpu_mark_kind kind = weft_gpu_kind_of(mark);
        const bool has_query = weft_gpu_mark_has_query(mark);
        latest_ticks = has_query ? *next_ticks++ : latest_ticks;
        const uint64_t ticks = kind <= WEFT_GPU_MARK_UNWIND ? latest_ticks : WEFT_GPU_LOST_TICKS;
        int64_t time = kind == WEFT_GPU_MARK_CUT ? latest : GPU_NO_TIME;
        if (kind == WEFT_GPU_MARK_BEGIN) {
            *open++ = index;
            if (WEFT_LIKELY(ticks < WEFT_GPU_LOST_TICKS)) {
                const int64_t release = WEFT_MAX(submitted, has_query ? mark->recorded : 0);
                latest = time = weft_gpu_clock_ns(&clock, ticks, WEFT_MAX(release, latest));
                slack = WEFT_MIN(slack, time - release);
            }
        } else if (kind != WEFT_GPU_MARK_COUNT) {
            weft_gpu_step *begin = &steps[*--open];
            if (WEFT_LIKELY(ticks < WEFT_GPU_LOST_TICKS && begin->time != GPU_NO_TIME)) {
                latest = time = weft_gpu_clock_ns(&clock, ticks, latest);
            }
            begin->end = time;
        }
        steps[index] = (weft_gpu_step){mark, time, serial, 0};
    }
    layout->lane->steps.count = index;
    layout->latest = latest;
    layout->slack = slack;
    layout->ticks = latest_ticks;
    layout->depth = (unsigned)(open - layout->open);
    reader->mark += count;
    reader->query = (unsigned)(next_ticks - reader->results->ticks);
}

static void lay_out_gpu_marks(gpu_layout *layout, gpu_mark_reader *reader, uint32_t count) {
    while (count && reader->results) {
        const unsigned taken = WEFT_MIN(count, WEFT_GPU_PAGE_SIZE - reader->mark);
        lay_out_gpu_page(layout, reader, taken);
        count -= taken;
        if (reader->mark == WEFT_GPU_PAGE_SIZE) {
            *reader = (gpu_mark_reader){reader->results->next, 0, 0, reader->serial};
        }
    }
}

static const weft_gpu_results *skip_gpu_results(const weft_gpu_results *results,
                                                const weft_gpu_recording *list) {
    for (uint32_t marks = 0; results && marks < list->mark_count; marks += WEFT_GPU_PAGE_SIZE) {
        results = results->next;
    }
    return results;
}

static bool lay_out_gpu_run(gpu_layout *layout) {
    const weft_gpu_recording *list = layout->run->list;
    size_t count = list->mark_count;
    for (size_t i = 0; i < list->calls.count; i++) {
        count += list->calls.items[i].secondary->mark_count;
    }
    layout->lane->steps.count = 0;
    if (!weft_array_reserve(layout->lane->builder.memory, &layout->lane->steps, count)) {
        return false;
    }
    gpu_mark_reader own = {layout->run->results, 0, 0, weft_gpu_list_serial(list->id)};
    const weft_gpu_results *next = skip_gpu_results(own.results, list);
    uint32_t done = 0;
    for (size_t i = 0; i < list->calls.count; i++) {
        const weft_gpu_call *call = &list->calls.items[i];
        lay_out_gpu_marks(layout, &own, call->after - done);
        done = call->after;
        gpu_mark_reader called = {next, 0, 0, weft_gpu_list_serial(call->secondary->id)};
        lay_out_gpu_marks(layout, &called, call->secondary->mark_count);
        next = skip_gpu_results(next, call->secondary);
    }
    lay_out_gpu_marks(layout, &own, list->mark_count - done);
    return true;
}

// ---- Playing it ------------------------------------------------------------------------------

static void seal_gpu_block(weft_gpu_lane *lane, uint64_t frame) {
    weft_builder_seal(&lane->builder, lane->time, frame, WEFT_BLOCK_GPU);
    lane->submit_told = false;
}

// Zones that overlap lose the overlap, since a lane only moves forward.
WEFT_ALWAYS_INLINE int64_t advance_gpu_lane(weft_gpu_lane *lane, uint64_t frame, int64_t time) {
    lane->time = WEFT_MAX(lane->time, time);
    if (WEFT_UNLIKELY(!lane->block_begun)) {
        lane->builder.begin = lane->time;
        lane->block_begun = true;
    } else if (WEFT_UNLIKELY(lane->time - lane->builder.begin > WEFT_BLOCK_MAX_NS)) {
        seal_gpu_block(lane, frame);
    }
    return lane->time;
}

// This is weft_builder_event, less the checks that a zone which has just begun can do without.
WEFT_ALWAYS_INLINE void add_gpu_link(weft_gpu_lane *lane, weft_event_kind kind, int64_t time,
                                     uint32_t cpu_zone, uint64_t serial) {
    weft_builder *builder = &lane->builder;
    const weft_open_track *track = lane->track;
    weft_event *event =
        track->lost_depth ? NULL : weft_array_push(builder->memory, &builder->events);
    if (WEFT_UNLIKELY(!event)) {
        builder->failed |= !track->lost_depth;
        return;
    }
    const weft_open_level *level = &track->levels.items[track->depth];
    *event = (weft_event){.time = level->begin,
                          .zone = level->what & WEFT_SPAN_SITE_MASK,
                          .span = weft_level_span_count(level),
                          .other = cpu_zone,
                          .depth = (uint16_t)track->depth,
                          .kind = (uint8_t)kind,
                          .a = (uint64_t)time,
                          .b = serial};
}

static void begin_gpu_step(weft_gpu_lane *lane, const weft_gpu_run *run, const weft_gpu_step *step,
                           int64_t shift) {
    // A shared timestamp was written before the zone was recorded, and the GPU may have been idle.
    const int64_t earliest = weft_gpu_mark_has_query(step->mark) ? 0 : step->mark->recorded;
    const int64_t time = advance_gpu_lane(lane, run->frame, WEFT_MAX(step->time + shift, earliest));
    weft_builder_begin(&lane->builder, lane->track, step->mark->what >> 8, time, 0);
    if (!lane->submit_told) {
        const bool none = run->list->immediate;
        add_gpu_link(lane, WEFT_EVENT_GPU_SUBMITTED, none ? 0 : run->submitted, run->cpu_zone,
                     none ? 0 : weft_gpu_list_serial(run->list->id));
        lane->submit_told = true;
    }
    add_gpu_link(lane, WEFT_EVENT_GPU_ISSUED, step->mark->recorded, step->mark->cpu_zone,
                 step->serial);
}

static void count_gpu_step(weft_gpu_lane *lane, const weft_gpu_mark *mark) {
    if (weft_event_is_not_finite(&(weft_event){.kind = WEFT_EVENT_COUNT, .number = mark->amount})) {
        weft_problems_add(lane->builder.history->problems, WEFT_PROBLEM_NOT_FINITE, mark->what >> 8,
                          1);
        return;
    }
    weft_event *event =
        weft_builder_event(&lane->builder, lane->track, lane->time, WEFT_EVENT_COUNT, UINT32_MAX);
    if (event) {
        event->site = mark->what >> 8;
        event->number = mark->amount;
    }
}

static void lose_gpu_zone(weft_gpu_lane *lane, const weft_gpu_mark *begin, weft_problem_kind why) {
    if (lane->is_forgotten) {
        return;
    }
    lane->builder.dropped++;
    weft_problems_add(lane->builder.history->problems, why, begin->what >> 8, 1);
}

// A step after `limit` is not to be believed.
static void play_gpu_steps(weft_gpu_lane *lane, const weft_gpu_run *run, int64_t shift,
                           int64_t limit) {
    bool kept[2 * WEFT_GPU_MAX_DEPTH + 1] = {false};
    unsigned depth = 0;
    lane->submit_told = false;
    for (size_t i = 0; i < lane->steps.count; i++) {
        const weft_gpu_step *step = &lane->steps.items[i];
        const weft_gpu_mark_kind kind = weft_gpu_kind_of(step->mark);
        if (i % GPU_STEPS_BETWEEN_SIZE_CHECKS == 0 && lane->block_begun &&
            weft_builder_is_full(&lane->builder)) {
            seal_gpu_block(lane, run->frame);
        }
        if (kind == WEFT_GPU_MARK_BEGIN) {
            kept[++depth] = step->time <= limit && step->end <= limit;
            if (kept[depth]) {
                begin_gpu_step(lane, run, step, shift);
            } else {
                lose_gpu_zone(lane, step->mark, WEFT_PROBLEM_GPU_RESULT_LOST);
            }
        } else if (kind == WEFT_GPU_MARK_COUNT) {
            if (kept[depth]) {
                count_gpu_step(lane, step->mark);
            }
        } else if (kept[depth--]) {
            weft_builder_end(&lane->builder, lane->track,
                             advance_gpu_lane(lane, run->frame, step->time + shift),
                             kind == WEFT_GPU_MARK_END ? 0 : WEFT_SPAN_BROKEN);
        }
    }
}

// An immediate list that only runs others has no mark of its own to go by.
static int64_t release_of_gpu_run(const weft_gpu_run *run) {
    const weft_gpu_page *page = run->list->first_page;
    return run->list->immediate && page && page->mark_count ? page->marks->recorded
                                                            : run->submitted;
}

static void write_gpu_run(weft_gpu_lane *lane, const weft_gpu_run *run, int64_t now) {
    gpu_layout layout;
    layout.lane = lane;
    layout.run = run;
    layout.latest = layout.depth = 0;
    layout.slack = GPU_NO_TIME;
    layout.ticks = WEFT_GPU_LOST_TICKS;
    if (lay_out_gpu_run(&layout)) {
        const int64_t shift =
            layout.slack == GPU_NO_TIME
                ? 0
                : weft_gpu_clock_fit(
                      &lane->clock,
                      (weft_gpu_work){release_of_gpu_run(run), layout.slack, layout.latest}, now);
        play_gpu_steps(lane, run, shift, now + WEFT_GPU_JUMP_NS - shift);
        return;
    }
    for (const weft_gpu_results *results = run->results; results; results = results->next) {
        for (unsigned i = 0; i < results->page->mark_count; i++) {
            if (weft_gpu_kind_of(&results->page->marks[i]) == WEFT_GPU_MARK_BEGIN) {
                lose_gpu_zone(lane, &results->page->marks[i], WEFT_PROBLEM_OUT_OF_MEMORY);
            }
        }
    }
}

// By its first zone that has a time. That also anchors a clock that has nothing else to go by.
static int64_t gpu_run_begin(weft_gpu_clock *clock, const weft_gpu_run *run) {
    for (const weft_gpu_results *results = run->results; results; results = results->next) {
        const weft_gpu_page *page = results->page;
        const uint64_t *ticks = results->ticks;
        for (const weft_gpu_mark *mark = page->marks; mark < page->marks + page->mark_count;
             mark++) {
            if ((uint8_t)mark->what == WEFT_GPU_MARK_BEGIN && *ticks < WEFT_GPU_LOST_TICKS) {
                const int64_t release = run->list->immediate ? mark->recorded : run->submitted;
                weft_gpu_clock_guess(clock, *ticks, release);
                return weft_gpu_clock_ns(clock, *ticks, release);
            }
            ticks += weft_gpu_mark_has_query(mark);
        }
    }
    return run->submitted;
}

static int compare_gpu_turns(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(((const weft_gpu_turn *)a)->begin, ((const weft_gpu_turn *)b)->begin);
}

static bool order_gpu_runs(weft_gpu_lane *lane, const weft_gpu_run *run, const weft_gpu_run *end) {
    weft_memory *memory = lane->builder.memory;
    bool listed = true;
    for (lane->turns.count = 0; run != end; run = run->next) {
        const weft_gpu_turn turn = {run, gpu_run_begin(&lane->clock, run)};
        listed = listed && weft_array_append(memory, &lane->turns, turn);
    }
    return listed && weft_array_sort(memory, &lane->turns, compare_gpu_turns, NULL);
}

void weft_gpu_lane_write(weft_gpu_lane *lane, const weft_gpu_run *first, const weft_gpu_run *end,
                         int64_t now) {
    const bool ordered = order_gpu_runs(lane, first, end);
    lane->block_begun = false;
    size_t turn = 0;
    for (const weft_gpu_run *run = first; run != end; run = run->next) {
        write_gpu_run(lane, ordered ? lane->turns.items[turn++].run : run, now);
    }
    if (!lane->block_begun && !first->list->immediate) {
        advance_gpu_lane(lane, first->frame, first->submitted);
    }
    seal_gpu_block(lane, first->frame);
}
