// A ring of sightings, and their events.
#include "history/sighting_queue.h"

#include "record/fiber.h"

enum { SIGHTING_BUDGET_DIVISOR = 256, FEWEST_QUEUED_SIGHTINGS = 128, MOST_QUEUED_SIGHTINGS = 8192 };

bool weft_sighting_queue_open(weft_sighting_queue *queue, weft_memory *memory) {
    if (queue->items) {
        return true;
    }
    const size_t share = memory->budget / SIGHTING_BUDGET_DIVISOR / sizeof *queue->items;
    const size_t capacity =
        WEFT_MIN(WEFT_MAX(share, FEWEST_QUEUED_SIGHTINGS), MOST_QUEUED_SIGHTINGS);
    queue->items = weft_memory_allocate(memory, capacity * sizeof *queue->items);
    queue->capacity = queue->items ? capacity : 0;
    return queue->items != NULL;
}

void weft_sighting_queue_release(weft_sighting_queue *queue, weft_memory *memory) {
    weft_memory_release(memory, queue->items, queue->capacity * sizeof *queue->items);
}

bool weft_sighting_queue_add(weft_sighting_queue *queue, const weft_queued_sighting *sighting) {
    const uint64_t added = atomic_load(&queue->added);
    if (added - atomic_load(&queue->taken) == queue->capacity) {
        return false;
    }
    queue->items[added % queue->capacity] = *sighting;
    atomic_store(&queue->added, added + 1);
    return true;
}

bool weft_sighting_queue_is_filling(const weft_sighting_queue *queue) {
    return atomic_load(&queue->added) - atomic_load(&queue->taken) > queue->capacity / 2;
}

const weft_queued_sighting *weft_sighting_queue_next(const weft_sighting_queue *queue) {
    const uint64_t taken = atomic_load(&queue->taken);
    return taken < atomic_load(&queue->added) ? &queue->items[taken % queue->capacity] : NULL;
}

void weft_sighting_queue_deliver(weft_sighting_queue *queue, weft_builder *builder,
                                 weft_stream *stream) {
    const weft_queued_sighting sighting = *weft_sighting_queue_next(queue);
    atomic_fetch_add(&queue->taken, 1);
    if (!stream) {
        return;
    }
    struct weft_stream_reader *reader = &stream->reader;
    if (sighting.time < WEFT_MAX(reader->time, builder->begin)) {
        return;
    }
    reader->time = sighting.time; // so that a word that is published late does not come before it
    weft_open_track *running = reader->fiber ? reader->fiber->reader.track : reader->thread;
    weft_event *event =
        weft_builder_event(builder, running, sighting.time, WEFT_EVENT_SIGHTING, UINT32_MAX);
    if (event) {
        builder->has_sightings = true;
        event->site = sighting.call;
        event->a = (uint64_t)sighting.doing << 32 | sighting.stack;
        event->b = (uint64_t)sighting.owner << 32 | sighting.track;
    }
}
