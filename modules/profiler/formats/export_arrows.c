// Flows, and jobs from their submit to their start, as a trace's arrows.
#include "formats/export_trace.h"
#include "query/segments.h"

// In each of the two maps, which then takes 8 MiB.
enum { ORIGINS_KEPT = 3 << 16 };

static weft_map_key key_of_origin(uint64_t id, bool of_job) {
    return (weft_map_key){id, 1 + of_job};
}

static bool is_origin(const weft_event *event) {
    return event->kind == WEFT_EVENT_FLOW_BEGIN || event->kind == WEFT_EVENT_JOB_SUBMIT;
}

static trace_spot spot_of_origin(const weft_block *block, const weft_event *event) {
    const int64_t time = weft_event_time(block, event);
    return (trace_spot){time, weft_track_lane(block, &block->tracks[event->track], time)};
}

void trace_arrows_init(trace_arrows *arrows, trace_writer *writer) {
    *arrows = (trace_arrows){.writer = writer};
    for (size_t i = 0; i < WEFT_COUNT_OF(arrows->origins); i++) {
        weft_map_init(&arrows->origins[i], writer->job->memory, sizeof(trace_spot), SIZE_MAX);
    }
}

void trace_arrows_release(trace_arrows *arrows) {
    weft_map_release(&arrows->origins[0]);
    weft_map_release(&arrows->origins[1]);
    weft_array_release(arrows->writer->job->memory, &arrows->waiting);
}

static void keep_origin(trace_arrows *arrows, weft_map_key key, trace_spot spot) {
    if (arrows->origins[0].count == ORIGINS_KEPT) {
        const weft_map older = arrows->origins[1];
        arrows->forgot |= older.count != 0;
        arrows->origins[1] = arrows->origins[0];
        arrows->origins[0] = older;
        weft_map_clear(&arrows->origins[0]);
    }
    trace_spot *kept = weft_map_insert(&arrows->origins[0], key);
    if (trace_check_memory(arrows->writer, kept != NULL)) {
        *kept = spot;
    }
}

void trace_arrows_note_origins(trace_arrows *arrows, const weft_block *block) {
    for (const weft_event *event = block->events; event < block->events + block->event_count;
         event++) {
        if (is_origin(event)) {
            keep_origin(arrows, key_of_origin(event->a, event->kind == WEFT_EVENT_JOB_SUBMIT),
                        spot_of_origin(block, event));
        }
    }
}

// A job starts once, so it is let go. A flow that is in use stays among the newer.
static bool take_origin(trace_arrows *arrows, const trace_arrow *arrow, trace_spot *out) {
    const weft_map_key key = key_of_origin(arrow->id, arrow->of_job);
    for (size_t i = 0; i < WEFT_COUNT_OF(arrows->origins); i++) {
        trace_spot *origin = weft_map_find(&arrows->origins[i], key);
        if (!origin) {
            continue;
        }
        *out = *origin;
        if (arrow->of_job) {
            weft_map_remove(&arrows->origins[i], origin);
        } else if (i) {
            keep_origin(arrows, key, *out);
        }
        return true;
    }
    return false;
}

// Perfetto binds an arrow to the slice that began last on its thread, even if that has ended, and
// turns it round if it leads to a slice that began earlier. An empty slice at its very time
// prevents both. Each arrow has an id of its own, even where several leave one place.
static void write_arrow_point(trace_arrows *arrows, const trace_arrow *arrow, trace_spot spot,
                              bool is_end) {
    trace_writer *writer = arrows->writer;
    const char *name = weft_catalog_name(writer->catalog, arrow->site);
    if (!is_end || !arrow->of_job) { // a job's own slice begins where its arrow ends
        trace_open_event(writer, "X", TRACE_ANCHOR_CATEGORY,
                         arrow->of_job ? "submit"
                         : is_end      ? "flow ends"
                                       : "flow begins",
                         spot);
        trace_add_duration(writer, spot.time, spot.time);
        trace_open_arguments(writer);
        trace_close_event(writer);
    }
    arrows->count += !is_end;
    trace_open_event(writer, is_end ? "f" : "s",
                     arrow->of_job ? TRACE_JOB_CATEGORY : TRACE_FLOW_CATEGORY, name, spot);
    weft_json_count(&writer->json, "id", arrows->count);
    if (is_end) {
        weft_json_text(&writer->json, "bp", "e");
    }
    trace_open_arguments(writer);
    trace_close_event(writer);
}

bool trace_arrow_start(trace_arrows *arrows, const trace_arrow *arrow) {
    trace_spot origin;
    if (take_origin(arrows, arrow, &origin)) {
        write_arrow_point(arrows, arrow, origin, false);
        return true;
    }
    if (arrows->forgot) {
        weft_memory *memory = arrows->writer->job->memory;
        trace_check_memory(arrows->writer, weft_array_append(memory, &arrows->waiting, *arrow));
    }
    return false;
}

void trace_arrow_end(trace_arrows *arrows, const trace_arrow *arrow) {
    write_arrow_point(arrows, arrow, arrow->to, true);
}

void trace_arrow_drop(trace_arrows *arrows, const trace_arrow *arrow) {
    take_origin(arrows, arrow, &(trace_spot){0});
}

static bool find_wanted_origins(void *wanted, weft_frames frame) {
    const weft_blocks blocks = weft_frames_blocks(frame);
    for (size_t i = 0; i < blocks.count; i++) {
        const weft_block *block = blocks.items[i];
        for (const weft_event *event = block->events; event < block->events + block->event_count;
             event++) {
            const weft_map_key key = key_of_origin(event->a, event->kind == WEFT_EVENT_JOB_SUBMIT);
            trace_spot *origin = is_origin(event) ? weft_map_find(wanted, key) : NULL;
            if (origin) {
                *origin = spot_of_origin(block, event);
            }
        }
    }
    return true;
}

void trace_arrows_finish(trace_arrows *arrows) {
    trace_writer *writer = arrows->writer;
    weft_map *wanted = &arrows->origins[0];
    weft_map_clear(wanted);
    for (size_t i = 0; i < arrows->waiting.count; i++) {
        const trace_arrow *arrow = &arrows->waiting.items[i];
        trace_check_memory(
            writer, weft_map_insert(wanted, key_of_origin(arrow->id, arrow->of_job)) != NULL);
    }
    if (writer->failed || !wanted->count) {
        return;
    }
    writer->failed = !weft_export_walk(writer->job, "Finding flows", find_wanted_origins, wanted);
    for (size_t i = 0; i < arrows->waiting.count && !writer->failed; i++) {
        const trace_arrow *arrow = &arrows->waiting.items[i];
        const trace_spot *origin = weft_map_find(wanted, key_of_origin(arrow->id, arrow->of_job));
        if (origin->lane) {
            write_arrow_point(arrows, arrow, *origin, false);
            trace_arrow_end(arrows, arrow);
        }
    }
}
