// Zones as a trace's slices. A slice states its length and its call's labels, so one that reaches
// past its block is held, as a copy, until a later block completes it.
#include "base/assert.h"
#include "base/sort.h"
#include "formats/export_trace.h"
#include "query/events.h"
#include "query/segments.h"

#include <math.h>

typedef struct held_slice {
    weft_segment segment; // without its pointers
    weft_track track;
    bool growing;   // the next block may make it longer
    bool gathering; // the next block may have more of its call's details
    // Of the whole call, which its first slice shows:
    weft_buffer labels;
    weft_short_text value; // as JSON, or ""
    weft_counter_list counts;
    trace_arrow job; // that it runs; `id` is 0 for none
} held_slice;

// The kinds of key in `known`.
enum { KNOWN_TRACK = 1, KNOWN_GROWING, KNOWN_BEGINNING };

static weft_map_key key_of_growing(uint32_t track, uint32_t depth) {
    return (weft_map_key){(uint64_t)track << 32 | depth, KNOWN_GROWING};
}

static weft_map_key key_of_beginning(const weft_segment *segment) {
    return (weft_map_key){(uint64_t)segment->begin, (uint64_t)segment->lane << 8 | KNOWN_BEGINNING};
}

static weft_memory *memory_of(const trace_slices *slices) {
    return slices->writer->job->memory;
}

static void make_known(trace_slices *slices, weft_map_key key, size_t index) {
    size_t *known = weft_map_insert(&slices->known, key);
    if (trace_check_memory(slices->writer, known != NULL)) {
        *known = index;
    }
}

static void release_held(trace_slices *slices, held_slice *slice) {
    weft_buffer_release(&slice->labels);
    weft_array_release(memory_of(slices), &slice->counts);
}

// ---- Details ---------------------------------------------------------------------------------

static int compare_details(const void *left, const void *right, void *context) {
    const weft_event *a = left, *b = right;
    (void)context;
    if (a->track != b->track) {
        return WEFT_ORDER(a->track, b->track);
    }
    return a->depth != b->depth ? WEFT_ORDER(a->depth, b->depth) : WEFT_ORDER(a->span, b->span);
}

static bool list_details(trace_slices *slices) {
    const weft_block *block = slices->block;
    slices->details.count = 0;
    for (uint32_t i = 0; i < block->event_count; i++) {
        const weft_event *event = &block->events[i];
        const bool shown = event->kind == WEFT_EVENT_LABEL || event->kind == WEFT_EVENT_VALUE ||
                           event->kind == WEFT_EVENT_COUNT || event->kind == WEFT_EVENT_JOB_START;
        if (shown && !weft_array_append(memory_of(slices), &slices->details, *event)) {
            return false;
        }
    }
    return weft_array_sort(memory_of(slices), &slices->details, compare_details, NULL);
}

static void add_to_count(trace_slices *slices, held_slice *slice, const weft_event *event) {
    const uint32_t counter = weft_catalog_canonical(slices->writer->catalog, event->site);
    for (size_t i = 0; i < slice->counts.count; i++) {
        if (slice->counts.items[i].counter == counter) {
            slice->counts.items[i].sum += event->number;
            return;
        }
    }
    const weft_counter_sum first = {.counter = counter, .sum = event->number};
    trace_check_memory(slices->writer, weft_array_append(memory_of(slices), &slice->counts, first));
}

static weft_short_text spell_json_value(double number, uint32_t style) {
    (void)style;
    return isfinite(number) ? weft_format_exact(number) : (weft_short_text){""};
}

static void add_detail(trace_slices *slices, held_slice *slice, const weft_event *event) {
    const weft_block *block = slices->block;
    if (event->kind == WEFT_EVENT_LABEL) {
        weft_buffer_append(&slice->labels, "\n", slice->labels.bytes.count != 0);
        weft_buffer_append(&slice->labels, weft_event_text(block, event), event->b);
        trace_check_memory(slices->writer, !slice->labels.failed);
    } else if (event->kind == WEFT_EVENT_VALUE) {
        slice->value = weft_value_text(event, spell_json_value);
    } else if (event->kind == WEFT_EVENT_COUNT) {
        add_to_count(slices, slice, event);
    } else {
        const int64_t time = weft_event_time(block, event);
        const uint32_t lane = weft_track_lane(block, &block->tracks[event->track], time);
        slice->job = (trace_arrow){event->a, event->site, true, {time, lane}};
    }
}

// Takes what the block in hand has of the slice's call, which is its `index`th span at that depth.
static void gather_details(trace_slices *slices, held_slice *slice, const weft_track *track,
                           uint32_t index) {
    const weft_event wanted = {.track = (uint32_t)(track - slices->block->tracks),
                               .depth = (uint16_t)slice->segment.depth,
                               .span = index};
    const weft_event *details = slices->details.items;
    size_t at;
    WEFT_SEARCH(at, slices->details.count, compare_details(&details[at], &wanted, NULL) >= 0);
    for (; at < slices->details.count && !compare_details(&details[at], &wanted, NULL); at++) {
        add_detail(slices, slice, &details[at]);
    }
    const weft_spans spans = weft_block_column(slices->block, track, slice->segment.depth);
    WEFT_ASSERT(index < spans.count);
    slice->gathering = spans.items[index].what & WEFT_SPAN_CONTINUES;
}

// ---- Writing ---------------------------------------------------------------------------------

static void add_slice_arguments(trace_writer *writer, held_slice *slice) {
    weft_json_writer *json = &writer->json;
    if (slice->track.kind == WEFT_TRACK_FIBER) {
        weft_track_name fallback;
        weft_json_text(json, "fiber", weft_track_label(writer->catalog, &slice->track, &fallback));
    }
    if (slice->segment.resumed) {
        weft_json_flag(json, "resumed", true);
    }
    if (slice->labels.bytes.count) {
        weft_json_text(json, "label", weft_buffer_text(&slice->labels));
    }
    if (*slice->value.text) {
        weft_json_literal(json, "value", slice->value.text);
    }
    if (slice->counts.count) {
        weft_json_open(json, "counts", '{');
        for (size_t i = 0; i < slice->counts.count; i++) {
            const weft_counter_sum *count = &slice->counts.items[i];
            weft_json_number(json, weft_catalog_name(writer->catalog, count->counter), count->sum);
        }
        weft_json_close(json, '}');
    }
    if (slice->segment.open) {
        weft_json_flag(json, "open", true);
    }
    if (slice->segment.broken) {
        weft_json_flag(json, "broken", true);
    }
}

// A job's slice comes between the two ends of its arrow, in case their times are the same.
static void write_slice(trace_slices *slices, held_slice *slice) {
    trace_writer *writer = slices->writer;
    const weft_segment *segment = &slice->segment;
    if (segment->end - segment->begin < writer->job->options.min_duration_ns) {
        writer->job->too_short++;
        if (slice->job.id) {
            trace_arrow_drop(slices->arrows, &slice->job);
        }
        return;
    }
    const bool has_arrow = slice->job.id && trace_arrow_start(slices->arrows, &slice->job);
    const weft_source *source = &weft_catalog_site(writer->catalog, segment->site)->source;
    trace_open_event(writer, "X", source->channel, source->name,
                     (trace_spot){segment->begin, segment->lane});
    trace_add_duration(writer, segment->begin, segment->end);
    trace_open_arguments(writer);
    add_slice_arguments(writer, slice);
    trace_close_event(writer);
    if (has_arrow) {
        trace_arrow_end(slices->arrows, &slice->job);
    }
}

// Readers take the first of two slices that begin together for the parent, so one that begins
// with a held slice waits for it.
static bool must_wait(const trace_slices *slices, const held_slice *slice) {
    return slice->growing || slice->gathering ||
           weft_map_find(&slices->known, key_of_beginning(&slice->segment));
}

static void write_completed(trace_slices *slices) {
    weft_map_clear(&slices->known);
    size_t kept = 0;
    for (size_t i = 0; i < slices->held.count; i++) {
        held_slice *slice = &slices->held.items[i];
        if (must_wait(slices, slice)) {
            make_known(slices, key_of_beginning(&slice->segment), 0);
            slices->held.items[kept++] = *slice;
        } else {
            write_slice(slices, slice);
            release_held(slices, slice);
        }
    }
    slices->held.count = kept;
}

// ---- Joining ---------------------------------------------------------------------------------

static bool extend_held(trace_slices *slices, const weft_segment *segment) {
    const size_t *index =
        weft_map_find(&slices->known, key_of_growing(segment->track->id, segment->depth));
    if (!index) {
        return false;
    }
    held_slice *slice = &slices->held.items[*index];
    slice->segment.end = segment->end;
    slice->segment.broken |= segment->broken;
    slice->segment.open = slice->growing = segment->open;
    return true;
}

static void add_segment(void *context, const weft_segment *segment) {
    trace_slices *slices = context;
    if (segment->continued && extend_held(slices, segment)) {
        return;
    }
    held_slice slice = {.segment = *segment,
                        .track = *segment->track,
                        .growing = segment->open,
                        .labels.memory = memory_of(slices)};
    slice.segment.track = NULL;
    if (!segment->resumed) {
        gather_details(slices, &slice, segment->track, segment->index);
    }
    if (!must_wait(slices, &slice)) {
        write_slice(slices, &slice);
    } else if (trace_check_memory(slices->writer,
                                  weft_array_append(memory_of(slices), &slices->held, slice))) {
        make_known(slices, key_of_beginning(segment), 0);
        return;
    }
    release_held(slices, &slice);
}

// The track on which the block in hand carries on the slice's call, or NULL.
static const weft_track *track_that_carries_on(const trace_slices *slices,
                                               const held_slice *slice) {
    const size_t *index =
        weft_map_find(&slices->known, (weft_map_key){slice->track.id, KNOWN_TRACK});
    if (!index) {
        return NULL;
    }
    const weft_track *track = &slices->block->tracks[*index];
    const weft_spans spans = weft_block_column(slices->block, track, slice->segment.depth);
    const bool carries_on = spans.count && (spans.items->what & WEFT_SPAN_CONTINUED) &&
                            weft_span_site(spans.items) == slice->segment.site;
    return carries_on ? track : NULL;
}

static void carry_held_into_block(trace_slices *slices) {
    for (uint32_t i = 0; slices->held.count && i < slices->block->track_count; i++) {
        make_known(slices, (weft_map_key){slices->block->tracks[i].id, KNOWN_TRACK}, i);
    }
    for (size_t i = 0; i < slices->held.count; i++) {
        held_slice *slice = &slices->held.items[i];
        const weft_track *track = track_that_carries_on(slices, slice);
        if (track && slice->growing) {
            make_known(slices, key_of_growing(track->id, slice->segment.depth), i);
        }
        slice->growing = false;
        const bool parked =
            slice->track.kind == WEFT_TRACK_FIBER &&
            !weft_map_find(&slices->known, (weft_map_key){slice->track.id, KNOWN_TRACK});
        slice->gathering &= track || parked;
        if (slice->gathering && track) {
            gather_details(slices, slice, track, 0);
        }
    }
}

void trace_slices_add(trace_slices *slices, const weft_block *block) {
    if (block->begin != slices->end) {
        trace_slices_finish(slices);
    }
    slices->block = block;
    slices->end = block->end;
    if (!trace_check_memory(slices->writer, list_details(slices))) {
        return;
    }
    carry_held_into_block(slices);
    trace_check_memory(slices->writer,
                       weft_segments_walk(block, memory_of(slices), add_segment, slices));
    write_completed(slices);
    slices->block = NULL;
}

void trace_slices_finish(trace_slices *slices) {
    for (size_t i = 0; i < slices->held.count; i++) {
        slices->held.items[i].growing = slices->held.items[i].gathering = false;
    }
    write_completed(slices);
    WEFT_ASSERT(!slices->held.count);
}

void trace_slices_init(trace_slices *slices, trace_writer *writer, trace_arrows *arrows) {
    *slices = (trace_slices){.writer = writer, .arrows = arrows};
    weft_map_init(&slices->known, memory_of(slices), sizeof(size_t), SIZE_MAX);
}

void trace_slices_release(trace_slices *slices) {
    for (size_t i = 0; i < slices->held.count; i++) {
        release_held(slices, &slices->held.items[i]);
    }
    weft_array_release(memory_of(slices), &slices->held);
    weft_array_release(memory_of(slices), &slices->details);
    weft_map_release(&slices->known);
}
