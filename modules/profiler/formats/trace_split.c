// Finds where each event begins and ends in a trace's text, and has json-c parse that one event.
// Only one is in memory at a time, and what surrounds the events is skipped without being kept.
#include "base/error.h"
#include "base/text.h"
#include "formats/trace.h"
#include "formats/trace_source.h"

#include <inttypes.h>
#include <json-c/json.h>

enum { MAX_JSON_DEPTH = 256, MAX_KEY_SIZE = 1024, HEAD_SIZE = 4096 };

typedef struct splitter {
    trace *trace;
    trace_source source;
    json_tokener *parser;
    weft_buffer value; // the one in hand, unless it was too large to keep
    bool too_large;
    uint64_t line, value_line;
    bool found_events; // or the frames of samples
    // The outermost object's members that an event has, in case it turns out to be the first of
    // events with no brackets around them.
    weft_buffer first_event;
    bool first_has_phase, first_too_large;
    size_t head_size;
    char head[HEAD_SIZE + 1]; // how the text starts
} splitter;

typedef bool item_reader(trace *trace, json_object *item);

// Where the scan of one value stands.
typedef struct value_scan {
    uint64_t depth;
    bool in_string, escaped, ended;
    bool cut; // by a zero
} value_scan;

// A failure to read is the real cause of whatever then seems wrong with the text.
static bool reject_text(const splitter *splitter, uint64_t line, const char *cause) {
    return !splitter->source.failed && weft_fail("%s:%" PRIu64 ": not valid JSON: %s",
                                                 splitter->trace->options.name, line, cause);
}

// A writer that maps its file into memory, or one on a machine that crashed, leaves zeros.
static bool is_blank(int byte) {
    return byte == 0 || byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

// The next byte that is not a blank, which stays unread, or -1.
static int peek_token(splitter *splitter) {
    int byte;
    while (is_blank(byte = trace_source_peek(&splitter->source))) {
        splitter->line += byte == '\n';
        splitter->source.at++;
    }
    return byte;
}

// Returns where the value ends in this piece, or `end`.
static const char *scan_piece(value_scan *scan, const char *at, const char *end, uint64_t *line) {
    for (; at < end && !scan->ended; at++) {
        const char byte = *at;
        if (!byte) {
            scan->cut = true;
            break;
        }
        if (scan->in_string) {
            scan->in_string = scan->escaped || byte != '"';
            scan->escaped = !scan->escaped && byte == '\\';
            scan->ended = !scan->in_string && !scan->depth;
        } else if (byte == '"') {
            scan->in_string = true;
        } else if (byte == '{' || byte == '[') {
            scan->depth++;
        } else if (scan->depth && (byte == '}' || byte == ']')) {
            scan->ended = --scan->depth == 0;
        } else if (!scan->depth && (is_blank(byte) || strchr(",:]}", byte))) {
            scan->ended = true; // a number or a word, which this byte is not part of
            break;
        }
        *line += byte == '\n';
    }
    return at;
}

// Reads one value, keeping it if it has at most `limit` bytes. False if the text ends inside it.
static bool scan_value(splitter *splitter, size_t limit) {
    trace_source *source = &splitter->source;
    value_scan scan = {0};
    splitter->value.bytes.count = 0;
    splitter->too_large = false;
    splitter->value_line = splitter->line;
    while (!scan.ended && !scan.cut && trace_source_peek(source) >= 0) {
        const char *start = source->at;
        source->at = scan_piece(&scan, start, source->end, &splitter->line);
        const size_t size = (size_t)(source->at - start);
        splitter->too_large |= size > limit - splitter->value.bytes.count;
        weft_buffer_append(&splitter->value, start, splitter->too_large ? 0 : size);
    }
    return scan.ended;
}

// The caller lets go of `*out`, which is NULL for a JSON null.
static bool parse_value(splitter *splitter, weft_buffer *value, json_object **out) {
    *out = NULL;
    if (value->failed) {
        return trace_lacks_memory(splitter->trace);
    }
    const char *text = weft_buffer_text(value);
    const size_t size = value->bytes.count;
    json_tokener_reset(splitter->parser);
    *out = json_tokener_parse_ex(splitter->parser, text, (int)size + 1);
    const enum json_tokener_error error = json_tokener_get_error(splitter->parser);
    const size_t parsed = WEFT_MIN(json_tokener_get_parse_end(splitter->parser), size);
    if (error == json_tokener_success && parsed == size) {
        return true;
    }
    uint64_t line = splitter->value_line;
    for (size_t i = 0; i < parsed; i++) {
        line += text[i] == '\n';
    }
    return reject_text(splitter, line,
                       error && size ? json_tokener_error_desc(error) : "unexpected character");
}

static bool read_item(splitter *splitter, weft_buffer *value, item_reader *read) {
    json_object *item;
    bool done = parse_value(splitter, value, &item);
    if (done) {
        done = read(splitter->trace, item);
    }
    json_object_put(item);
    return done;
}

// Whether the value in hand is sound as far as it goes.
static bool is_start_of_value(splitter *splitter) {
    json_tokener_reset(splitter->parser);
    json_object_put(json_tokener_parse_ex(splitter->parser, weft_buffer_text(&splitter->value),
                                          (int)splitter->value.bytes.count));
    return json_tokener_get_error(splitter->parser) == json_tokener_continue;
}

static bool split_item(splitter *splitter, item_reader *read) {
    weft_import_report *report = &splitter->trace->report;
    report->events++;
    if (!scan_value(splitter, TRACE_MAX_EVENT_SIZE)) {
        // A lost bracket or quote also runs on to the end, and takes good events with it.
        if (splitter->too_large) {
            return reject_text(
                splitter, splitter->value_line,
                "an event that starts here passes the limit of 16 MiB, and never ends");
        }
        if (!is_start_of_value(splitter)) {
            return reject_text(splitter, splitter->value_line,
                               "an event that starts here never ends");
        }
        report->notes[NOTE_CUT_OFF]++;
        report->unclosed = true;
        return true;
    }
    if (splitter->too_large) {
        report->notes[NOTE_OVERSIZED]++;
        return true;
    }
    return read_item(splitter, &splitter->value, read);
}

// From just after the opening bracket, if there is one: with none, commas are optional too. A
// writer that was stopped leaves the list open, with or without a comma or part of an event.
static bool split_list(splitter *splitter, bool has_bracket, item_reader *read) {
    for (bool after_item = false;;) {
        const int next = peek_token(splitter);
        if (next < 0) {
            splitter->trace->report.unclosed |= has_bracket;
            return true;
        }
        if (next == ']') {
            splitter->source.at++;
            return true;
        }
        if (next == ',') {
            splitter->source.at++;
            after_item = false;
            continue;
        }
        if (after_item && has_bracket) {
            return reject_text(splitter, splitter->line, "expected a comma between two events");
        }
        after_item = true;
        if (!split_item(splitter, read)) {
            return false;
        }
    }
}

// Reads the value of an object's member, which comes next.
typedef bool member_splitter(splitter *splitter, json_object *key);

static bool split_member(splitter *splitter, member_splitter *split, json_object **key) {
    const bool whole = scan_value(splitter, MAX_KEY_SIZE);
    if (!whole || peek_token(splitter) < 0) {
        return true;
    }
    if (splitter->too_large) {
        splitter->value.bytes.count = 0;
        weft_buffer_printf(&splitter->value, "\"(a long key)\"");
    }
    if (!parse_value(splitter, &splitter->value, key)) {
        return false;
    }
    if (*splitter->source.at++ != ':') {
        return reject_text(splitter, splitter->line, "expected a colon after a key");
    }
    if (peek_token(splitter) < 0) {
        return true;
    }
    return split(splitter, *key);
}

// From just after the opening brace.
static bool split_object(splitter *splitter, member_splitter *split) {
    for (;;) {
        const int next = peek_token(splitter);
        if (next < 0) {
            splitter->trace->report.unclosed = true;
            return true;
        }
        if (next == ',' || next == '}') {
            splitter->source.at++;
            if (next == '}') {
                return true;
            }
            continue;
        }
        if (next != '"') {
            return reject_text(splitter, splitter->line, "expected a key in quotes");
        }
        json_object *key = NULL;
        const bool done = split_member(splitter, split, &key);
        json_object_put(key);
        if (!done) {
            return false;
        }
    }
}

static bool split_stack_frame(splitter *splitter, json_object *id) {
    if (!scan_value(splitter, TRACE_MAX_EVENT_SIZE) || splitter->too_large) {
        return true; // its samples are counted as skipped
    }
    json_object *frame;
    bool done = parse_value(splitter, &splitter->value, &frame);
    if (done) {
        done = trace_read_stack_frame(splitter->trace, id, frame);
    }
    json_object_put(frame);
    return done;
}

static bool is_among(const char *word, const char *const *words) {
    while (*words && strcmp(word, *words) != 0) {
        words++;
    }
    return *words != NULL;
}

static void note_left_out(splitter *splitter, const char *key) {
    static const char *const empty[] = {"\"\"", "[]", "{}", "null", NULL};
    weft_import_report *report = &splitter->trace->report;
    const bool is_empty =
        !splitter->too_large && is_among(weft_buffer_text(&splitter->value), empty);
    if (is_empty || strcmp(key, "displayTimeUnit") == 0) {
        return;
    }
    const bool fits = report->left_out_count < WEFT_MAX_LEFT_OUT;
    report->left_out_count += fits;
    weft_text_copy(report->left_out[report->left_out_count - 1], sizeof *report->left_out,
                   fits ? key : "...");
}

static bool split_outer_member(splitter *splitter, json_object *key) {
    static const char *const event_keys[] = {
        "ph",  "name",  "cat", "ts", "dur",     "pid",     "tid",      "args", "id",
        "id2", "scope", "s",   "bp", "bind_id", "flow_in", "flow_out", "sf",   NULL};
    const char *name = json_object_get_string(key);
    const char opening = *splitter->source.at;
    const bool has_events = strcmp(name, "traceEvents") == 0;
    if (opening == '[' && (has_events || strcmp(name, "samples") == 0)) {
        splitter->source.at++;
        splitter->found_events |= has_events;
        return split_list(splitter, true, has_events ? trace_read_event : trace_read_sample);
    }
    if (opening == '{' && strcmp(name, "stackFrames") == 0) {
        splitter->source.at++;
        splitter->found_events = true;
        return split_object(splitter, split_stack_frame);
    }
    const bool of_event = !splitter->found_events && is_among(name, event_keys);
    scan_value(splitter, of_event ? TRACE_MAX_EVENT_SIZE : MAX_KEY_SIZE);
    note_left_out(splitter, name);
    if (of_event) {
        weft_buffer *event = &splitter->first_event;
        weft_buffer_printf(event, "%c\"%s\":%s", event->bytes.count ? ',' : '{', name,
                           weft_buffer_text(&splitter->value));
        splitter->first_has_phase |= strcmp(name, "ph") == 0;
        splitter->first_too_large |=
            splitter->too_large || event->bytes.count > TRACE_MAX_EVENT_SIZE;
        event->bytes.count = splitter->first_too_large ? 0 : event->bytes.count;
    }
    return true;
}

// The outermost object was only the first of a list with no brackets, such as JSON Lines.
static bool split_bare_events(splitter *splitter, uint64_t first_line) {
    weft_import_report *report = &splitter->trace->report;
    splitter->found_events = true;
    splitter->value_line = first_line;
    report->left_out_count = 0;
    report->events++;
    weft_buffer_printf(&splitter->first_event, "}");
    if (report->unclosed) {
        report->notes[NOTE_CUT_OFF]++;
    } else if (splitter->first_too_large) {
        report->notes[NOTE_OVERSIZED]++;
    } else if (!splitter->first_has_phase) {
        report->notes[NOTE_NOT_AN_EVENT]++;
    } else if (!read_item(splitter, &splitter->first_event, trace_read_event)) {
        return false;
    }
    return split_list(splitter, false, trace_read_event);
}

static bool split_outer_object(splitter *splitter) {
    const uint64_t first_line = splitter->line;
    if (!split_object(splitter, split_outer_member)) {
        return false;
    }
    if (splitter->found_events || splitter->source.failed) {
        return true;
    }
    const int next = peek_token(splitter);
    if (splitter->first_has_phase || next == '{' || next == ',') {
        return split_bare_events(splitter, first_line);
    }
    return trace_refuse_unknown_file(splitter->trace, "it has no \"traceEvents\" list");
}

static bool split_outer_value(splitter *splitter) {
    const trace_source *source = &splitter->source;
    const int first = peek_token(splitter);
    if (source->failed) {
        return false;
    }
    if (first < 0) {
        return weft_fail(source->cut ? "%s is cut short: its gzip data holds nothing"
                                     : "%s is empty",
                         source->name);
    }
    splitter->source.at++;
    if (first == '{') {
        return split_outer_object(splitter);
    }
    if (first == '[' || first == ',') {
        return split_list(splitter, first == '[', trace_read_event);
    }
    return trace_refuse_unknown_file(splitter->trace, "it does not start with { or [");
}

static bool split_document(splitter *splitter) {
    trace_source *source = &splitter->source;
    if (trace_source_peek(source) >= 0) {
        splitter->head_size = WEFT_MIN((size_t)(source->end - source->at), HEAD_SIZE);
        memcpy(splitter->head, source->at, splitter->head_size);
    }
    if (!split_outer_value(splitter)) {
        return false;
    }
    const bool has_more = peek_token(splitter) >= 0;
    splitter->trace->report.unclosed |= source->cut;
    if (source->failed) {
        return false;
    }
    if (has_more) {
        return reject_text(splitter, splitter->line, "more follows the end of the trace");
    }
    return true;
}

static bool open_and_split(splitter *splitter) {
    trace *trace = splitter->trace;
    splitter->source.progress = trace->options.progress;
    if (!trace_source_open(&splitter->source, trace->options.descriptor, trace->options.name)) {
        return false;
    }
    splitter->parser = json_tokener_new_ex(MAX_JSON_DEPTH);
    if (!splitter->parser) {
        return trace_lacks_memory(trace);
    }
    const bool split = split_document(splitter);
    json_tokener_free(splitter->parser);
    if (!split && !trace->owners.count) {
        trace_name_foreign_file(trace, splitter->head, splitter->head_size);
    }
    return split;
}

bool trace_split(trace *trace) {
    splitter splitter = {.trace = trace, .line = 1};
    splitter.value.memory = splitter.first_event.memory = trace->memory;
    const bool split = open_and_split(&splitter);
    trace_source_close(&splitter.source);
    weft_buffer_release(&splitter.value);
    weft_buffer_release(&splitter.first_event);
    return split;
}
