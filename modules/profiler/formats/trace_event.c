// Reads one parsed event into the trace's records, according to its phase.
#include "base/error.h"
#include "base/text.h"
#include "formats/trace.h"
#include "formats/trace_fields.h"
#include "formats/trace_names.h"

#define DEFAULT_CHANNEL "trace"

enum { KNOWN_THREAD = 1, KNOWN_TID, KNOWN_ASYNC, KNOWN_PROCESS_NAME, KNOWN_COUNTER };

typedef struct event {
    trace *trace;
    json_object *fields, *arguments;
    char phase;
    const char *name, *category; // NULL if absent
    trace_time microseconds;
    int64_t time;
    uint64_t process;
    bool failed; // out of memory
    char name_text[2 * WEFT_MAX_TEXT], category_text[2 * WEFT_MAX_TEXT];
} event;

// Async slices and flows are matched by category, scope and id; a local id only in its process.
static uint64_t group_of(const event *event) {
    json_object *id2 = field_of(event->fields, "id2"), *local = field_of(id2, "local");
    json_object *id = local ? local : id2 ? field_of(id2, "global") : field_of(event->fields, "id");
    uint64_t hash = mix_hash(local ? event->process : 0, event->category ? event->category : "");
    return mix_id(mix_hash(hash, text_or(field_of(event->fields, "scope"), "")), id);
}

static uint32_t keep_text(event *event, const char *text) {
    weft_buffer *texts = &event->trace->texts;
    const size_t offset = texts->bytes.count;
    weft_buffer_append(texts, text, weft_text_length_within(text, WEFT_MAX_TEXT));
    weft_buffer_append(texts, "", 1);
    event->failed |= texts->failed || offset > UINT32_MAX;
    return (uint32_t)offset;
}

static const char *channel_of(const event *event) {
    return event->category ? event->category : DEFAULT_CHANNEL;
}

// Threads are first known by their tid alone too, for the samples that give no pid.
static void note_tid(event *event, uint64_t tid) {
    uint64_t *known = weft_map_insert(&event->trace->known, (weft_map_key){tid, KNOWN_TID});
    event->failed |= !known;
    if (known && !*known) {
        *known = event->trace->owners.count;
    }
}

static uint32_t owner_of(event *event, bool async) {
    trace *trace = event->trace;
    json_object *tid = field_of(event->fields, "tid");
    const weft_map_key key = {async ? mix_hash(event->process, channel_of(event))
                                    : mix_id(event->process, tid),
                              async ? KNOWN_ASYNC : KNOWN_THREAD};
    uint64_t *known = weft_map_insert(&trace->known, key);
    if (known && *known) {
        return (uint32_t)*known - 1;
    }
    json_object *pid = field_of(event->fields, "pid");
    const trace_owner owner = {
        .process = event->process,
        .tid = mix_id(0, tid),
        .pid = keep_text(event, text_or(pid, "0")),
        .id = keep_text(event, async ? channel_of(event) : text_or(tid, "0")),
        .has_pid = pid != NULL,
        .async = async,
    };
    if (!known || !weft_array_append(trace->memory, &trace->owners, owner)) {
        event->failed = true;
        return 0;
    }
    *known = trace->owners.count;
    if (pid && !async) {
        note_tid(event, owner.tid);
    }
    return (uint32_t)trace->owners.count - 1;
}

uint32_t trace_find_thread(const trace *trace, uint64_t thread) {
    const uint64_t *known = weft_map_find(&trace->known, (weft_map_key){thread, KNOWN_THREAD});
    return known ? (uint32_t)*known : 0;
}

uint32_t trace_owner_in_any_process(const trace *trace, uint32_t owner) {
    const weft_map_key key = {trace->owners.items[owner].tid, KNOWN_TID};
    const uint64_t *known = weft_map_find(&trace->known, key);
    return known ? (uint32_t)*known - 1 : owner;
}

static uint32_t site_of(event *event, weft_site_kind kind, const char *name, uint32_t style) {
    const weft_source source = {channel_of(event), name ? name : "(unnamed)", .style = style};
    const uint32_t site = trace_site(event->trace, kind, source);
    event->failed |= !site;
    return site;
}

// "key=value, key=value", or the text alone where that is all there is.
static uint32_t label_of(event *event) {
    weft_buffer *label = &event->trace->scratch;
    if (!event->arguments || !json_object_object_length(event->arguments)) {
        return 0;
    }
    label->bytes.count = 0;
    json_object_object_foreach(event->arguments, key, value) {
        if (json_object_object_length(event->arguments) > 1 ||
            (strcmp(key, "label") != 0 && strcmp(key, "detail") != 0)) {
            weft_buffer_printf(label, "%s%s=", label->bytes.count ? ", " : "", key);
        }
        weft_buffer_printf(label, "%s", text_or(value, "null"));
    }
    event->failed |= label->failed;
    return keep_text(event, weft_buffer_text(label));
}

static void add_point(event *event, trace_point point) {
    point.time = event->time;
    point.owner = owner_of(event, false);
    event->failed |= !weft_array_append(event->trace->memory, &event->trace->points, point);
}

static void add_flow(event *event, uint64_t id, unsigned role) {
    add_point(event, (trace_point){.value = id,
                                   .site = site_of(event, WEFT_SITE_FLOW, event->name, 0),
                                   .kind = WEFT_EVENT_FLOW_BEGIN,
                                   .flow_role = (uint8_t)role});
}

static void end_frame(event *event, uint32_t flags) {
    const trace_frame_end end = {event->time,
                                 mix_id(event->process, field_of(event->fields, "tid")), flags};
    event->failed |= !weft_array_append(event->trace->memory, &event->trace->frame_ends, end);
}

static void check_frame_mark(event *event) {
    if (event->trace->options.frame_mark && event->name &&
        strcmp(event->name, event->trace->options.frame_mark) == 0) {
        end_frame(event, 0);
    }
}

// Chrome leaves out the duration of a slice that was still open, and Perfetto writes -1.
static bool read_end(const event *event, int64_t *end) {
    json_object *given = field_of(event->fields, "dur");
    trace_time duration = {-1, 0};
    if (given && !read_time(given, &duration)) {
        return false;
    }
    *end = TRACE_NEVER;
    const trace_time sum = {event->microseconds.whole + duration.whole,
                            event->microseconds.fraction + duration.fraction};
    return duration.whole + duration.fraction < 0 || to_nanoseconds(sum, end);
}

static void read_slice(event *event, trace_edge edge, bool async) {
    if (strcmp(channel_of(event), TRACE_ANCHOR_CATEGORY) == 0) {
        return;
    }
    trace_slice slice = {.begin = event->time, .end = TRACE_NEVER, .edge = (uint8_t)edge};
    if (edge == EDGE_WHOLE && !read_end(event, &slice.end)) {
        event->trace->report.notes[NOTE_BAD_TIME]++;
        return;
    }
    slice.owner = owner_of(event, async);
    slice.group = async ? group_of(event) : slice.owner;
    const bool named = edge != EDGE_END || (event->name && *event->name);
    slice.site = named ? site_of(event, WEFT_SITE_ZONE, event->name, 0) : 0;
    slice.labels[0] = label_of(event);
    event->failed |= !weft_array_append(event->trace->memory, &event->trace->slices, slice);
    if (edge == EDGE_END) {
        return;
    }
    check_frame_mark(event);
    json_object *flow = field_of(event->fields, "bind_id");
    const unsigned role =
        (json_object_get_boolean(field_of(event->fields, "flow_out")) ? FLOW_STARTS : 0) |
        (json_object_get_boolean(field_of(event->fields, "flow_in")) ? FLOW_ENDS : 0);
    if (flow && role) {
        add_flow(event, mix_id(0, flow), role);
    }
}

static uint32_t style_of_severity(const char *severity) {
    return !strcmp(severity, "verbose")   ? WEFT_VERBOSE
           : !strcmp(severity, "warning") ? WEFT_WARNING
           : !strcmp(severity, "error")   ? WEFT_ERROR
                                          : 0;
}

static void read_instant(event *event) {
    if (strcmp(channel_of(event), TRACE_FRAME_CATEGORY) == 0) {
        if (!event->trace->options.frame_mark) {
            const bool excused = json_object_get_boolean(field_of(event->arguments, "excused"));
            const bool gap = json_object_get_boolean(field_of(event->arguments, "gap"));
            end_frame(event, (excused ? WEFT_BLOCK_EXCUSED : 0) | (gap ? WEFT_BLOCK_GAP : 0));
        }
    } else if (strcmp(channel_of(event), TRACE_SECTION_CATEGORY) == 0) {
        const trace_section section = {event->time,
                                       site_of(event, WEFT_SITE_SECTION, event->name, 0)};
        event->failed |= !weft_array_append(event->trace->memory, &event->trace->sections, section);
    } else if (strcmp(channel_of(event), TRACE_MESSAGE_CATEGORY) == 0) {
        add_point(event, (trace_point){.value = style_of_severity(
                                           text_or(field_of(event->arguments, "severity"), "")),
                                       .text = keep_text(event, event->name ? event->name : ""),
                                       .kind = WEFT_EVENT_MESSAGE});
    } else {
        const char scope = *text_or(field_of(event->fields, "s"), "t");
        const uint32_t style = scope == 'g' || scope == 'p' ? WEFT_PROCESS : 0;
        add_point(event,
                  (trace_point){.site = site_of(event, WEFT_SITE_INSTANT, event->name, style),
                                .kind = WEFT_EVENT_INSTANT});
        check_frame_mark(event);
    }
}

// "name", "name.series" or "name[id].series". A second process with that name adds its pid.
static uint32_t plot_of(event *event, const char *series) {
    weft_buffer *name = &event->trace->scratch;
    json_object *id = field_of(event->fields, "id");
    name->bytes.count = 0;
    weft_buffer_printf(name, "%s", event->name ? event->name : "counter");
    if (id) {
        weft_buffer_printf(name, "[%s]", json_object_get_string(id));
    }
    if (strcmp(series, "value") != 0 && strcmp(series, weft_buffer_text(name)) != 0) {
        weft_buffer_printf(name, ".%s", series);
    }
    const weft_map_key key = {mix_hash(0, weft_buffer_text(name)), KNOWN_COUNTER};
    uint64_t *first_process = weft_map_insert(&event->trace->known, key);
    if (first_process && !*first_process) {
        *first_process = event->process | 1;
    } else if (first_process && *first_process != (event->process | 1)) {
        weft_buffer_printf(name, " (pid %s)", text_or(field_of(event->fields, "pid"), "0"));
    }
    event->failed |= !first_process || name->failed;
    return site_of(event, WEFT_SITE_PLOT, weft_buffer_text(name), WEFT_STEP);
}

static void read_counter(event *event) {
    uint64_t *skipped = &event->trace->report.notes[NOTE_COUNTER_WITHOUT_NUMBER];
    *skipped += !event->arguments || !json_object_object_length(event->arguments);
    if (event->arguments) {
        json_object_object_foreach(event->arguments, series, value) {
            double number;
            if (read_number(value, &number)) {
                trace_point point = {.site = plot_of(event, series), .kind = WEFT_EVENT_PLOT};
                memcpy(&point.value, &number, sizeof number);
                add_point(event, point);
            } else {
                ++*skipped;
            }
        }
    }
}

const char *trace_process_name(const trace *trace, uint64_t process) {
    const uint64_t *name =
        weft_map_find(&trace->known, (weft_map_key){process, KNOWN_PROCESS_NAME});
    return name ? trace_text(trace, (uint32_t)*name) : NULL;
}

static void read_metadata(event *event) {
    trace *trace = event->trace;
    const char *kind = event->name ? event->name : "";
    char room[2 * WEFT_MAX_TEXT];
    const char *name = name_from(field_of(event->arguments, "name"), room, sizeof room);
    const bool names_thread = name && strcmp(kind, "thread_name") == 0;
    if (name && strcmp(kind, "process_name") == 0) {
        uint64_t *known =
            weft_map_insert(&trace->known, (weft_map_key){event->process, KNOWN_PROCESS_NAME});
        event->failed |= !known;
        if (known) {
            *known = keep_text(event, name);
        }
    } else if (names_thread || strcmp(kind, "thread_sort_index") == 0) {
        const uint32_t owner = owner_of(event, false);
        if (!event->failed && names_thread) {
            trace->owners.items[owner].name = *name ? keep_text(event, name) : 0;
        } else if (!event->failed) {
            trace->owners.items[owner].order =
                json_object_get_int(field_of(event->arguments, "sort_index"));
        }
    } else {
        trace->report.notes[NOTE_OTHER_METADATA]++;
    }
}

static void read_sample(event *event) {
    trace *trace = event->trace;
    json_object *frame = field_of(event->fields, "sf"), *given = field_of(event->fields, "weight");
    if (!frame) {
        trace->report.notes[NOTE_SAMPLE]++;
        return;
    }
    const double weight = given ? json_object_get_double(given) : 1;
    trace->sample_weight = trace->samples.count ? trace->sample_weight : weight;
    trace->report.notes[NOTE_SAMPLE_WEIGHT] += weight != trace->sample_weight;
    const trace_sample sample = {
        .time = event->time, .stack = mix_id(0, frame), .owner = owner_of(event, false)};
    event->failed |= !weft_array_append(trace->memory, &trace->samples, sample);
}

bool trace_read_stack_frame(trace *trace, json_object *id, json_object *fields) {
    char room[2 * WEFT_MAX_TEXT];
    const char *name = name_from(field_of(fields, "name"), room, sizeof room);
    const weft_source source = {.name = name ? name : "(unnamed)",
                                .function = text_or(field_of(fields, "category"), "")};
    json_object *caller = field_of(fields, "parent");
    const trace_stack_frame frame = {.caller = mix_id(0, caller),
                                     .site = trace_site(trace, WEFT_SITE_CODE, source),
                                     .has_caller = caller != NULL};
    trace_stack_frame *kept =
        weft_map_insert(&trace->stack_frames, (weft_map_key){mix_id(0, id), 1});
    if (!kept || !frame.site) {
        return trace_lacks_memory(trace);
    }
    *kept = frame;
    return true;
}

static void read_timed_event(event *event) {
    const char phase = event->phase;
    if (strchr("XBE", phase)) {
        read_slice(event, phase == 'X' ? EDGE_WHOLE : phase == 'B' ? EDGE_BEGIN : EDGE_END, false);
    } else if (strchr("bSeF", phase)) {
        read_slice(event, phase == 'b' || phase == 'S' ? EDGE_BEGIN : EDGE_END, true);
    } else if (phase == 'P') {
        read_sample(event);
    } else if (phase == 'C') {
        read_counter(event);
    } else if (phase == 's' || phase == 't') {
        add_flow(event, group_of(event), phase == 's' ? FLOW_STARTS : FLOW_STARTS | FLOW_ENDS);
    } else if (phase == 'f') {
        const bool enclosing = *text_or(field_of(event->fields, "bp"), "") == 'e';
        add_flow(event, group_of(event), enclosing ? FLOW_ENDS : FLOW_ENDS | FLOW_BINDS_TO_NEXT);
    } else {
        read_instant(event);
    }
}

static weft_import_note note_for_phase(char phase) {
    return !phase                 ? NOTE_NOT_AN_EVENT
           : strchr("NOD", phase) ? NOTE_OBJECT
           : strchr("Vv", phase)  ? NOTE_MEMORY_DUMP
                                  : NOTE_OTHER_PHASE;
}

static bool read_fields(trace *trace, json_object *fields, const char *phase) {
    event event;
    event.trace = trace;
    event.fields = fields;
    event.failed = false;
    event.phase = *phase && phase[1] ? '?' : *phase;
    event.name = name_from(field_of(fields, "name"), event.name_text, sizeof event.name_text);
    event.category =
        name_from(field_of(fields, "cat"), event.category_text, sizeof event.category_text);
    event.arguments = field_of(fields, "args");
    event.arguments =
        json_object_is_type(event.arguments, json_type_object) ? event.arguments : NULL;
    event.process = mix_id(0, field_of(fields, "pid"));
    if (event.phase == 'M') {
        read_metadata(&event);
    } else if (!event.phase || !strchr("XBEbSeFCstfiIRnTpP", event.phase)) {
        trace->report.notes[note_for_phase(event.phase)]++;
    } else if (read_time(field_of(fields, "ts"), &event.microseconds) &&
               to_nanoseconds(event.microseconds, &event.time)) {
        read_timed_event(&event);
    } else {
        trace->report.notes[NOTE_BAD_TIME]++;
    }
    if (trace->owners.count > TRACE_MAX_LANES ||
        trace->slices.count + trace->points.count + trace->samples.count > INT32_MAX) {
        return weft_fail("%s is too large: the limits are %d threads and %d events",
                         trace->options.name, TRACE_MAX_LANES, INT32_MAX);
    }
    return !event.failed || trace_lacks_memory(trace);
}

bool trace_read_event(trace *trace, json_object *event) {
    return read_fields(trace, event, text_or(field_of(event, "ph"), ""));
}

bool trace_read_sample(trace *trace, json_object *sample) {
    return read_fields(trace, sample, "P");
}
