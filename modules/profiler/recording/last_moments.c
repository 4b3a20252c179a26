// Follows a black box's blocks to their end, since a parked fiber or the last message may be in
// any.
#include "recording/last_moments.h"

#include "base/error.h"
#include "base/map.h"
#include "base/sort.h"
#include "base/text.h"
#include "query/common_function.h"

void weft_last_messages_add_block(weft_last_messages *messages, const weft_catalog *catalog,
                                  const weft_block *block) {
    for (const weft_event *event = block->events; event < block->events + block->event_count;
         event++) {
        if (event->kind != WEFT_EVENT_MESSAGE) {
            continue;
        }
        weft_last_message *message = &messages->items[messages->added++ % WEFT_LAST_MESSAGES];
        weft_track_name room;
        message->time = weft_event_time(block, event);
        message->frame = block->frame;
        message->style = (uint32_t)event->a;
        weft_text_copy(message->track, sizeof message->track,
                       weft_track_label(catalog, &block->tracks[event->track], &room));
        weft_text_copy(message->text, sizeof message->text, weft_event_text(block, event));
    }
}

// It formats nothing, so the copy of a crashed process may call it.
bool weft_zone_path_prepend(char *path, size_t size, const weft_site *zone) {
    static const char more[] = "... > ";
    const char *name = weft_site_shown(zone);
    const size_t old = strlen(path), channel = weft_text_length_within(zone->source.channel, 40);
    const size_t shown = weft_text_length_within(name, 80);
    const bool fits = old + channel + shown + strlen("/ > ") + sizeof more <= size;
    const size_t added = fits ? channel + 1 + shown + (old ? 3 : 0) : strlen(more);
    memmove(path + added, path, old + 1);
    if (!fits) {
        memcpy(path, more, added);
        return false;
    }
    memcpy(path, zone->source.channel, channel);
    path[channel] = '/';
    memcpy(path + channel + 1, name, shown);
    memcpy(path + channel + 1 + shown, more + 3, old ? 3 : 0);
    return true;
}

static const weft_span *span_left_open(const weft_block *block, const weft_track *track,
                                       uint32_t depth) {
    const weft_spans spans = weft_block_column(block, track, depth);
    const bool is_open = spans.count && spans.items[spans.count - 1].what & WEFT_SPAN_CONTINUES;
    return is_open ? &spans.items[spans.count - 1] : NULL;
}

uint32_t weft_zones_left_open(const weft_catalog *catalog, const weft_block *block,
                              const weft_track *track, char *path, size_t path_size) {
    uint32_t innermost = 0;
    bool has_room = path != NULL;
    for (uint32_t depth = track->column_count; depth-- > 1 && (has_room || !innermost);) {
        const weft_span *span = span_left_open(block, track, depth);
        if (!span) {
            continue;
        }
        innermost = innermost ? innermost : weft_span_site(span);
        has_room =
            has_room && weft_zone_path_prepend(path, path_size,
                                               weft_catalog_site(catalog, weft_span_site(span)));
    }
    return innermost;
}

typedef struct moment_search {
    weft_last_moments *out;
    weft_map places; // by track
    uint64_t last_frame;
    const weft_last_messages *earlier; // until they are taken
} moment_search;

static void follow_last_event(moment_search *search, const weft_block *block,
                              const weft_event *event) {
    const bool is_look = event->kind == WEFT_EVENT_SIGHTING && block->frame == search->last_frame;
    if (!is_look && (event->kind < WEFT_EVENT_LOCK_WAIT || event->kind > WEFT_EVENT_LOCK_FAILED)) {
        return;
    }
    const uint32_t track = is_look ? (uint32_t)event->b : block->tracks[event->track].id;
    weft_last_place *place = weft_map_find(&search->places, (weft_map_key){track, 1});
    if (place && is_look) {
        place->was_seen = true;
        place->sighting = weft_sighting_of_event(block, event);
        place->stack = place->sighting.stack ? place->sighting.stack : place->stack;
    } else if (place) {
        place->lock = event->kind == WEFT_EVENT_LOCK_WAIT ? event->site : 0;
    }
}

static bool follow_last_block(moment_search *search, const weft_catalog *catalog,
                              const weft_block *block) {
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        weft_last_place *place = weft_map_insert(&search->places, (weft_map_key){track->id, 1});
        if (!place) {
            return weft_fail("cannot tell what came before the death: out of memory");
        }
        const weft_span *run = span_left_open(block, track, 0);
        place->track = *track;
        place->host =
            run && track->kind == WEFT_TRACK_FIBER ? block->tracks[weft_span_site(run)].id : 0;
        place->path[0] = 0;
        place->zone = weft_zones_left_open(catalog, block, track, place->path, sizeof place->path);
        if (track->ended) {
            weft_map_remove(&search->places, place);
        }
    }
    for (uint32_t i = 0; i < block->event_count; i++) {
        follow_last_event(search, block, &block->events[i]);
    }
    weft_last_messages_add_block(&search->out->messages, catalog, block);
    return true;
}

// The black box's list may go on into the frames that the file has.
static void take_messages_before(moment_search *search, int64_t time) {
    weft_last_messages *out = &search->out->messages;
    for (size_t i = 0; i < weft_last_message_count(search->earlier); i++) {
        const weft_last_message *message = weft_last_message_at(search->earlier, i);
        if (message->time < time) {
            out->items[out->added++] = *message;
        }
    }
    search->earlier = NULL;
}

static bool follow_last_frames(void *context, weft_frames frames) {
    moment_search *search = context;
    const weft_blocks blocks = weft_frames_blocks(frames);
    if (search->earlier && blocks.count) {
        take_messages_before(search, blocks.items[0]->begin);
    }
    for (size_t i = 0; i < blocks.count; i++) {
        if (!follow_last_block(search, frames.snapshot->catalog, blocks.items[i])) {
            return false;
        }
    }
    return true;
}

static int compare_last_places(const void *a, const void *b, void *context) {
    (void)context;
    const weft_track *first = a, *second = b;
    return first->kind != second->kind ? WEFT_ORDER(first->kind, second->kind)
                                       : WEFT_ORDER(first->id, second->id);
}

static bool list_last_places(const moment_search *search, weft_memory *memory) {
    const weft_last_place *place;
    weft_map_key key;
    for (size_t cursor = 0; (place = weft_map_next(&search->places, &cursor, &key));) {
        const bool is_spare = place->track.kind == WEFT_TRACK_FIBER && !place->zone && !place->host;
        if (!is_spare && !weft_array_append(memory, &search->out->places, *place)) {
            return false;
        }
    }
    return weft_array_sort(memory, &search->out->places, compare_last_places, NULL);
}

bool weft_last_moments_read(const weft_recording *recording, weft_memory *memory,
                            weft_last_moments *out) {
    moment_search search = {out, .last_frame = weft_recording_extent(recording).end_frame - 1};
    search.earlier = &recording->black_box->earlier;
    weft_map_init(&search.places, memory, sizeof(weft_last_place), SIZE_MAX);
    bool read = weft_recording_walk(recording, (weft_range){0}, follow_last_frames, &search);
    if (read && !list_last_places(&search, memory)) {
        read = weft_fail("cannot tell what came before the death: out of memory");
    }
    weft_map_release(&search.places);
    return read;
}

void weft_last_moments_release(weft_last_moments *moments, weft_memory *memory) {
    weft_array_release(memory, &moments->places);
}

static const char *name_of_last_place(const weft_last_moments *moments, const weft_catalog *catalog,
                                      uint32_t id, weft_track_name *room) {
    for (size_t i = 0; i < moments->places.count; i++) {
        if (moments->places.items[i].track.id == id) {
            return weft_track_label(catalog, &moments->places.items[i].track, room);
        }
    }
    return "another thread";
}

static void tell_last_sighting(const weft_last_moments *moments, const weft_last_place *place,
                               const weft_catalog *catalog, weft_buffer *out) {
    static const char *const doings[WEFT_DOINGS] = {
        "runs",   "spins",     "waits for a core", "waits for another thread", "waits for input",
        "sleeps", "is blocked"};
    const weft_queued_sighting *look = &place->sighting;
    const weft_source *call = &weft_catalog_site(catalog, look->call)->source;
    weft_track_name room;
    if (look->owner) {
        weft_buffer_printf(out, "%s held by %s", place->lock ? "," : "waits for a mutex",
                           name_of_last_place(moments, catalog, look->owner, &room));
    } else if (!place->lock && look->doing < WEFT_DOINGS) {
        weft_buffer_printf(out, "%s%s%s%s%s", doings[look->doing], *call->name ? " in " : "",
                           call->name, *call->file ? " on " : "", call->file);
    }
    const uint32_t function = weft_stacks_common_function(catalog, &place->stack, 1).site;
    if (function) {
        weft_buffer_printf(out, ", in %s", weft_catalog_shown(catalog, function));
    }
}

void weft_last_place_tell(const weft_last_moments *moments, const weft_last_place *place,
                          const weft_catalog *catalog, weft_buffer *out) {
    weft_track_name room;
    if (place->lock) {
        weft_buffer_printf(out, "waits for lock '%s'", weft_catalog_name(catalog, place->lock));
    } else if (place->host) {
        weft_buffer_printf(out, "is on %s",
                           name_of_last_place(moments, catalog, place->host, &room));
    } else if (place->track.kind == WEFT_TRACK_FIBER) {
        weft_buffer_printf(out, "is suspended");
    }
    if (place->was_seen) {
        tell_last_sighting(moments, place, catalog, out);
    }
}
