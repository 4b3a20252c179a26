// Names the files that people take for a Chrome trace, so that the refusal says what they have.
#include "base/error.h"
#include "base/file.h"
#include "capture/wire.h"
#include "formats/trace.h"

#include <ctype.h>
#include <string.h>

#define WHAT_IS_READ "Weft imports Chrome Trace Event JSON, plain or gzipped"
#define UNPACK_IT ", so unpack it first"

static const struct {
    const char *start, *what, *advice;
} foreign_starts[] = {
    {"PK\3\4", "a zip archive", UNPACK_IT},
    {"\x28\xb5\x2f\xfd", "compressed with zstd", UNPACK_IT},
    {"\3757zXZ", "compressed with xz", UNPACK_IT},
    {"BZh", "compressed with bzip2", UNPACK_IT},
    {"7z\xbc\xaf", "a 7-Zip archive", UNPACK_IT},
    {"PERFILE2", "a perf.data recording", ""},
    {"# tracer:", "ftrace text", ""},
    {"<!doctype html", "a web page", ""},
};

static bool starts_in_any_case(const char *head, const char *start) {
    size_t same = 0;
    while (start[same] &&
           tolower((unsigned char)head[same]) == tolower((unsigned char)start[same])) {
        same++;
    }
    return !start[same];
}

static bool refuse_foreign(const trace *trace, const char *what, const char *advice) {
    weft_fail("%s is %s; " WHAT_IS_READ "%s", trace->options.name, what, advice);
    return true;
}

// Perfetto's trace is a run of packets, each a byte of 10, a length and that many bytes. Text may
// begin with a line feed too, but it has no other control characters.
static bool is_perfetto_protobuf(const char *head, size_t size) {
    weft_cursor in = {(const uint8_t *)head, (const uint8_t *)head + size, false};
    while (weft_cursor_has_more(&in)) {
        if (*in.at++ != 10) {
            return false;
        }
        weft_take_bytes(&in, weft_take_number(&in));
    }
    for (size_t i = 0; i < size; i++) {
        if ((unsigned char)head[i] < ' ' && !strchr("\t\r\n", head[i])) {
            return true;
        }
    }
    return false;
}

static bool line_has(const char *line, const char *word) {
    const char *found = strstr(line, word);
    return found && found < line + strcspn(line, "\n");
}

// After any comments comes a line such as "game 4021 [003] 5120.250113: 250000 cycles:".
static bool is_perf_script(const char *head) {
    static const char digits[] = "0123456789";
    if (strncmp(head, "# ========\n", 11) == 0) {
        return true;
    }
    while (*head == '#' || *head == '\n') {
        head += strcspn(head, "\n");
        head += *head != 0;
    }
    for (; *head && *head != '\n' && *head != '"'; head++) {
        const char *point = head + 1 + strspn(head + 1, digits);
        if (*head != ' ' || *point != '.') {
            continue;
        }
        const size_t decimals = strspn(point + 1, digits);
        if (decimals >= 6 && point[1 + decimals] == ':') {
            return true;
        }
    }
    return false;
}

static bool left_out_key(const trace *trace, const char *key) {
    for (size_t i = 0; i < trace->report.left_out_count; i++) {
        if (strcmp(trace->report.left_out[i], key) == 0) {
            return true;
        }
    }
    return false;
}

static bool name_foreign_json(const trace *trace, const char *head) {
    if (strstr(head, "speedscope.app") ||
        (left_out_key(trace, "shared") && left_out_key(trace, "profiles"))) {
        return refuse_foreign(trace, "a speedscope profile", "");
    }
    if (left_out_key(trace, "nodes") || left_out_key(trace, "timeDeltas")) {
        return refuse_foreign(trace, "a V8 cpuprofile",
                              ", which node --trace-events-enabled writes");
    }
    if (left_out_key(trace, "meta") && left_out_key(trace, "threads")) {
        return refuse_foreign(trace, "a Firefox profile", "");
    }
    return false;
}

bool trace_name_foreign_file(const trace *trace, const char *head, size_t size) {
    if (strncmp(head, WEFT_CAPTURE_MAGIC, 5) == 0) {
        weft_fail("%s is a Weft capture already; `weft info` reads it", trace->options.name);
        return true;
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(foreign_starts); i++) {
        if (starts_in_any_case(head, foreign_starts[i].start)) {
            return refuse_foreign(trace, foreign_starts[i].what, foreign_starts[i].advice);
        }
    }
    if (is_perfetto_protobuf(head, size)) {
        return refuse_foreign(trace, "a Perfetto protobuf trace",
                              ", which Perfetto's `traceconv json` makes of it");
    }
    if (line_has(head, "Application") && line_has(head, "SwapChainAddress")) {
        return refuse_foreign(trace, "a PresentMon CSV table", "");
    }
    if (is_perf_script(head)) {
        return refuse_foreign(trace, "the output of `perf script`", "");
    }
    return name_foreign_json(trace, head);
}

bool trace_refuse_unknown_file(const trace *trace, const char *cause) {
    return weft_fail("%s is not a Chrome JSON trace: %s; " WHAT_IS_READ, trace->options.name,
                     cause);
}
