// Lists the watcher's events.
#include "query/sightings.h"

#include "base/sort.h"

static int compare_sighted_tracks(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(((const weft_sighting *)a)->track, ((const weft_sighting *)b)->track);
}

static weft_sighting read_sighting(const weft_catalog *catalog, const weft_block *block,
                                   const weft_event *event) {
    const weft_queued_sighting stored = weft_sighting_of_event(block, event);
    const weft_source *call = &weft_catalog_site(catalog, stored.call)->source;
    return (weft_sighting){.time = stored.time,
                           .track = stored.track,
                           .owner = stored.owner,
                           .stack = stored.stack,
                           .doing = stored.doing,
                           .call = call->name,
                           .file = call->file};
}

bool weft_sightings_list(weft_frames frames, weft_memory *memory, weft_sighting_list *out) {
    out->count = 0;
    const weft_blocks blocks = weft_frames_blocks(frames);
    for (size_t i = 0; i < blocks.count; i++) {
        const weft_block *block = blocks.items[i];
        for (uint32_t at = 0; block->has_sightings && at < block->event_count; at++) {
            const weft_event *event = &block->events[at];
            if (event->kind == WEFT_EVENT_SIGHTING &&
                !weft_array_append(memory, out,
                                   read_sighting(frames.snapshot->catalog, block, event))) {
                return false;
            }
        }
    }
    return weft_array_sort(memory, out, compare_sighted_tracks, NULL);
}
