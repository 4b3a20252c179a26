// One GPU queue's zones in flight. They form a tree for each outermost zone, and the trees wait
// in the order they were begun, which is also the order of their frames.
#include "gpu/gpu_queue.h"

#include "base/sort.h"

// A result is given up on after this many frames if later ones have come, and after the second
// figure whatever has happened.
enum { OVERTAKEN_FRAMES = 4, GIVE_UP_FRAMES = 240 };

bool weft_gpu_queue_init(weft_gpu_queue *queue, weft_history *history,
                         const weft_gpu_config *config) {
    *queue = (weft_gpu_queue){.config = *config};
    weft_gpu_clock_init(&queue->clock, config->ns_per_tick, config->valid_bits);
    const size_t count = config->query_count / 2;
    if (!weft_builder_init(&queue->builder, history) ||
        !weft_array_reserve(history->memory, &queue->records, count) ||
        !weft_array_reserve(history->memory, &queue->roots, 2 * count)) {
        return false;
    }
    queue->records.count = count;
    for (size_t i = count; i-- > 0;) {
        queue->records.items[i].next = queue->free;
        queue->free = &queue->records.items[i];
    }
    queue->track = weft_builder_track(&queue->builder, WEFT_TRACK_GPU, 0);
    const weft_source name = {.name = config->name};
    weft_builder_describe(
        &queue->builder, queue->track,
        name.name ? weft_catalog_add(history->catalog, WEFT_SITE_TRACK, &name) : 0, 0);
    return queue->track != &queue->builder.no_track;
}

void weft_gpu_queue_release(weft_gpu_queue *queue) {
    weft_array_release(queue->builder.memory, &queue->records);
    weft_array_release(queue->builder.memory, &queue->roots);
    weft_builder_release(&queue->builder);
}

weft_gpu_zone weft_gpu_queue_handle(const weft_gpu_queue *queue, const weft_gpu_record *record) {
    const uint32_t index = (uint32_t)(record - queue->records.items);
    return (weft_gpu_zone){(uint64_t)queue->track->info.id << 32 | record->generation, 2 * index,
                           2 * index + 1};
}

weft_gpu_record *weft_gpu_queue_find(weft_gpu_queue *queue, const weft_gpu_zone *zone) {
    if (!zone || zone->begin_query / 2 >= queue->records.count) {
        return NULL;
    }
    weft_gpu_record *record = &queue->records.items[zone->begin_query / 2];
    return weft_gpu_queue_handle(queue, record).id == zone->id ? record : NULL;
}

weft_gpu_record *weft_gpu_queue_add(weft_gpu_queue *queue, weft_gpu_record *parent,
                                    uint64_t frame) {
    weft_gpu_record *record = queue->free;
    if (!record) {
        return NULL;
    }
    queue->free = record->next;
    *record =
        (weft_gpu_record){.parent = parent, .frame = frame, .generation = record->generation + 1};
    weft_gpu_record **first = parent ? &parent->first_child : &queue->oldest;
    weft_gpu_record **last = parent ? &parent->last_child : &queue->newest;
    *(*first ? &(*last)->next : first) = record;
    return *last = record;
}

// The next zone of the same tree, parents first, or NULL.
static weft_gpu_record *next_in_tree(const weft_gpu_record *record) {
    if (record->first_child) {
        return record->first_child;
    }
    while (record->parent && !record->next) {
        record = record->parent;
    }
    return record->parent ? record->next : NULL;
}

static bool fetch_results(weft_gpu_queue *queue, weft_gpu_record *record) {
    const uint32_t first = weft_gpu_queue_handle(queue, record).begin_query;
    while (record->ended && record->results < 2 &&
           queue->config.read(queue->config.context, first + record->results,
                              &record->ticks[record->results])) {
        record->results++;
    }
    return record->results == 2;
}

// Whether every result of the oldest frame is in. With `thorough`, it goes on past a missing one.
static bool fetch_oldest_frame(weft_gpu_queue *queue, bool thorough) {
    bool complete = true;
    for (weft_gpu_record *root = queue->oldest; root && root->frame == queue->oldest->frame;
         root = root->next) {
        for (weft_gpu_record *record = root; record && (complete || thorough);
             record = next_in_tree(record)) {
            complete &= fetch_results(queue, record);
        }
    }
    return complete;
}

static bool is_oldest_frame_overtaken(weft_gpu_queue *queue) {
    for (weft_gpu_record *root = queue->oldest; root; root = root->next) {
        if (root->frame > queue->oldest->frame + 1 && fetch_results(queue, root)) {
            return true;
        }
    }
    return false;
}

static void convert_times(weft_gpu_queue *queue, weft_gpu_record *record) {
    record->begin = record->end = record->issued;
    if (record->results < 2) {
        return;
    }
    if (!queue->clock.calibrated) {
        weft_gpu_clock_calibrate(&queue->clock, record->ticks[0], record->issued);
    }
    record->begin = weft_gpu_clock_ns(&queue->clock, record->ticks[0], record->issued);
    record->end = weft_gpu_clock_ns(&queue->clock, record->ticks[1], record->begin);
}

static int compare_roots(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER((*(weft_gpu_record *const *)a)->begin, (*(weft_gpu_record *const *)b)->begin);
}

// Takes the oldest frame's trees off the list, in the order in which they ran.
static void take_oldest_frame(weft_gpu_queue *queue) {
    const uint64_t frame = queue->oldest->frame;
    queue->roots.count = 0;
    for (; queue->oldest && queue->oldest->frame == frame; queue->oldest = queue->oldest->next) {
        queue->roots.items[queue->roots.count++] = queue->oldest;
        for (weft_gpu_record *record = queue->oldest; record; record = next_in_tree(record)) {
            convert_times(queue, record);
        }
    }
    weft_sort(queue->roots.items, queue->roots.items + queue->roots.count, queue->roots.count,
              sizeof *queue->roots.items, compare_roots, NULL);
}

// A lane only moves forward, so zones that overlap are set end to end.
static int64_t advance_lane(const weft_gpu_queue *queue, int64_t *lane, int64_t time) {
    time = WEFT_MIN(time, queue->builder.begin + WEFT_BLOCK_MAX_NS);
    return *lane = WEFT_MAX(*lane, time);
}

static void open_gpu_zone(weft_gpu_queue *queue, const weft_gpu_record *record, int64_t shift,
                          int64_t *lane) {
    weft_builder *builder = &queue->builder;
    if (record->results < 2) {
        builder->dropped++;
        weft_problems_add(builder->history->problems, WEFT_PROBLEM_GPU_RESULT_LOST, record->site,
                          1);
        return;
    }
    weft_builder_begin(builder, queue->track, record->site,
                       advance_lane(queue, lane, record->begin + shift), 0);
    weft_event *link =
        weft_builder_event(builder, queue->track, *lane, WEFT_EVENT_GPU_ISSUED, UINT32_MAX);
    if (link) {
        link->a = (uint64_t)record->issued;
        link->other = record->cpu_zone;
    }
}

// Writes a tree into the builder, and frees its records.
static void write_tree(weft_gpu_queue *queue, weft_gpu_record *root, int64_t *lane) {
    // Work cannot begin before it was recorded. If it seems to, the calibration is off by that
    // much.
    const int64_t shift = WEFT_MAX(0, root->issued - root->begin);
    for (weft_gpu_record *record = root, *next; record; record = next) {
        open_gpu_zone(queue, record, shift, lane);
        next = next_in_tree(record);
        for (weft_gpu_record *done = record; done != (next ? next->parent : NULL);
             done = done->parent) {
            if (done->results == 2) {
                weft_builder_end(&queue->builder, queue->track,
                                 advance_lane(queue, lane, done->end + shift), 0);
            }
            done->generation++;
            done->next = queue->free;
            queue->free = done;
        }
    }
}

static void seal_oldest_frame(weft_gpu_queue *queue) {
    const uint64_t frame = queue->oldest->frame;
    take_oldest_frame(queue);
    int64_t lane = WEFT_MAX(queue->builder.begin, queue->roots.items[0]->begin);
    queue->builder.begin = lane;
    for (size_t i = 0; i < queue->roots.count; i++) {
        write_tree(queue, queue->roots.items[i], &lane);
    }
    weft_builder_seal(&queue->builder, lane, frame, WEFT_BLOCK_GPU);
}

void weft_gpu_queue_poll(weft_gpu_queue *queue, uint64_t frame) {
    while (queue->oldest && queue->oldest->frame < frame) {
        const uint64_t age = frame - queue->oldest->frame;
        if (!fetch_oldest_frame(queue, false)) {
            if (age < OVERTAKEN_FRAMES ||
                (age < GIVE_UP_FRAMES && !is_oldest_frame_overtaken(queue))) {
                return;
            }
            fetch_oldest_frame(queue, true);
        }
        seal_oldest_frame(queue);
    }
}

void weft_gpu_queue_abandon(weft_gpu_queue *queue) {
    while (queue->oldest) {
        seal_oldest_frame(queue);
    }
}
