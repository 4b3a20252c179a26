// Finds where each event begins and ends in a trace's text, and has json-c parse that one event.
// Only one is in memory at a time, and what surrounds the events is skipped without being kept.
#include "base/error.h"
#include "capture/format.h"
#include "formats/trace.h"
#include "formats/trace_source.h"

#include <inttypes.h>
#include <json-c/json.h>

enum { MAX_JSON_DEPTH = 256 };

typedef struct splitter {
    trace *trace;
    trace_source source;
    json_tokener *parser;
    weft_buffer value; // the one in hand, unless it was too large to keep
    bool too_large;
    uint64_t line, value_line;
    bool found_events;
} splitter;

// Where the scan of one value stands.
typedef struct value_scan {
    uint64_t depth;
    bool in_string, escaped, ended;
} value_scan;

// A failure to read is the real cause of whatever then seems wrong with the text.
static bool reject_text(const splitter *splitter, uint64_t line, const char *cause) {
    return !splitter->source.failed && weft_fail("%s:%" PRIu64 ": not valid JSON: %s",
                                                 splitter->trace->options.name, line, cause);
}

static bool is_blank(int byte) {
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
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
    while (!scan.ended && trace_source_peek(source) >= 0) {
        const char *start = source->at;
        source->at = scan_piece(&scan, start, source->end, &splitter->line);
        const size_t size = (size_t)(source->at - start);
        splitter->too_large |= size > limit - splitter->value.bytes.count;
        weft_buffer_append(&splitter->value, start, splitter->too_large ? 0 : size);
    }
    return scan.ended;
}

static bool parse_event(splitter *splitter) {
    trace *trace = splitter->trace;
    if (splitter->value.failed) {
        return trace_lacks_memory(trace);
    }
    const char *text = weft_buffer_text(&splitter->value);
    const size_t size = splitter->value.bytes.count;
    json_tokener_reset(splitter->parser);
    json_object *event = json_tokener_parse_ex(splitter->parser, text, (int)size + 1);
    const enum json_tokener_error error = json_tokener_get_error(splitter->parser);
    const size_t parsed = WEFT_MIN(json_tokener_get_parse_end(splitter->parser), size);
    if (error != json_tokener_success || parsed < size) {
        uint64_t line = splitter->value_line;
        for (size_t i = 0; i < parsed; i++) {
            line += text[i] == '\n';
        }
        json_object_put(event);
        return reject_text(splitter, line,
                           error && size ? json_tokener_error_desc(error) : "unexpected character");
    }
    const bool read = trace_read_event(trace, event);
    json_object_put(event);
    return read;
}

// Whether the value in hand is sound as far as it goes.
static bool is_start_of_value(splitter *splitter) {
    json_tokener_reset(splitter->parser);
    json_object_put(json_tokener_parse_ex(splitter->parser, weft_buffer_text(&splitter->value),
                                          (int)splitter->value.bytes.count));
    return json_tokener_get_error(splitter->parser) == json_tokener_continue;
}

// From just after the opening bracket. A writer that was stopped leaves the list open, with or
// without a comma or part of an event at its end.
static bool split_events(splitter *splitter) {
    trace *trace = splitter->trace;
    splitter->found_events = true;
    for (bool after_event = false;;) {
        const int next = peek_token(splitter);
        if (next < 0 || next == ']' || next == ',') {
            splitter->source.at += next >= 0;
            trace->report.unclosed = next < 0;
            after_event = false;
            if (next != ',') {
                return true;
            }
            continue;
        }
        if (after_event) {
            return reject_text(splitter, splitter->line, "expected a comma between two events");
        }
        after_event = true;
        trace->report.events++;
        if (!scan_value(splitter, TRACE_MAX_EVENT_SIZE)) {
            // A lost bracket or quote also runs on to the end, and takes good events with it.
            if (splitter->too_large || !is_start_of_value(splitter)) {
                return reject_text(splitter, splitter->value_line,
                                   "an event that starts here never ends");
            }
            trace->report.notes[NOTE_CUT_OFF]++;
        } else if (splitter->too_large) {
            trace->report.notes[NOTE_OVERSIZED]++;
        } else if (!parse_event(splitter)) {
            return false;
        }
    }
}

// From just after the opening brace.
static bool split_object(splitter *splitter) {
    for (;;) {
        const int next = peek_token(splitter);
        if (next == ',' || next == '}') {
            splitter->source.at++;
            if (next == '}') {
                return true;
            }
            continue;
        }
        if (next >= 0 && next != '"') {
            return reject_text(splitter, splitter->line, "expected a key in quotes");
        }
        if (next < 0 || !scan_value(splitter, 64) || peek_token(splitter) < 0) {
            splitter->trace->report.unclosed = true;
            return true;
        }
        const bool has_events = !splitter->too_large &&
                                strcmp(weft_buffer_text(&splitter->value), "\"traceEvents\"") == 0;
        if (*splitter->source.at++ != ':') {
            return reject_text(splitter, splitter->line, "expected a colon after a key");
        }
        if (peek_token(splitter) == '[' && has_events) {
            splitter->source.at++;
            if (!split_events(splitter)) {
                return false;
            }
        } else {
            scan_value(splitter, 0);
        }
    }
}

static bool reject_other_file(const splitter *splitter, int first) {
    const trace_source *source = &splitter->source;
    const char *name = splitter->trace->options.name;
    if (source->failed) {
        return false;
    }
    if (first < 0) {
        return weft_fail(
            source->cut ? "%s is cut short: its gzip data holds nothing" : "%s is empty", name);
    }
    if (source->end - source->at >= 5 && memcmp(source->at, WEFT_CAPTURE_MAGIC, 5) == 0) {
        return weft_fail("%s is a Weft capture already; `weft info` reads it", name);
    }
    return weft_fail("%s is not a Chrome JSON trace: it does not start with { or [", name);
}

static bool split_document(splitter *splitter) {
    const int first = peek_token(splitter);
    if (first != '[' && first != '{') {
        return reject_other_file(splitter, first);
    }
    splitter->source.at++;
    if (!(first == '[' ? split_events(splitter) : split_object(splitter))) {
        return false;
    }
    const bool has_more = peek_token(splitter) >= 0;
    splitter->trace->report.unclosed |= splitter->source.cut;
    if (splitter->source.failed) {
        return false;
    }
    if (!splitter->found_events) {
        return weft_fail("%s is not a Chrome JSON trace: it has no \"traceEvents\" list",
                         splitter->trace->options.name);
    }
    return !has_more || reject_text(splitter, splitter->line, "more follows the end of the trace");
}

bool trace_split(trace *trace) {
    splitter splitter = {.trace = trace, .value.memory = trace->memory, .line = 1};
    splitter.source.progress = trace->options.progress;
    splitter.parser = json_tokener_new_ex(MAX_JSON_DEPTH);
    const bool split =
        trace_source_open(&splitter.source, trace->options.descriptor, trace->options.name) &&
        (splitter.parser || trace_lacks_memory(trace)) && split_document(&splitter);
    trace_source_close(&splitter.source);
    if (splitter.parser) {
        json_tokener_free(splitter.parser);
    }
    weft_buffer_release(&splitter.value);
    return split;
}
