// Chrome's trace events as text.
#include "base/assert.h"
#include "formats/export_trace.h"

// Readers add and subtract `ts` and `dur` as doubles. With decimal fractions the last bit then goes
// astray, and slices that end together seem to overlap. So times go on a binary grid, where sums
// are exact. It is fine enough that each still rounds to its nanosecond.
typedef struct grid_time {
    int64_t microseconds, steps; // steps are from 0 up to GRID_STEPS
} grid_time;

enum { GRID_STEPS = 4096, GRID_DECIMALS = 12 };
#define GRID_STEP_DIGITS UINT64_C(244140625) // one step, in units of the twelfth decimal

static grid_time on_grid(int64_t ns) {
    const int64_t rest = (ns % 1000 + 1000) % 1000;
    return (grid_time){(ns - rest) / 1000, (rest * GRID_STEPS + 500) / 1000};
}

// Writes at least `least` digits so that they end at `end`, and returns where they start.
static char *put_digits_before(char *end, uint64_t number, int least) {
    for (; number || least > 0; number /= 10, least--) {
        *--end = (char)('0' + number % 10);
    }
    return end;
}

static void add_time_between(weft_json_writer *json, const char *key, int64_t from_ns,
                             int64_t to_ns) {
    const grid_time low = on_grid(WEFT_MIN(from_ns, to_ns));
    const grid_time high = on_grid(WEFT_MAX(from_ns, to_ns));
    const bool borrows = high.steps < low.steps;
    uint64_t fraction =
        (uint64_t)(high.steps - low.steps + (borrows ? GRID_STEPS : 0)) * GRID_STEP_DIGITS;
    char text[48], *start = text + sizeof text - 1;
    *start = 0;
    if (fraction) {
        int decimals = GRID_DECIMALS;
        for (; fraction % 10 == 0; fraction /= 10) {
            decimals--;
        }
        start = put_digits_before(start, fraction, decimals);
        *--start = '.';
    }
    start = put_digits_before(start, (uint64_t)(high.microseconds - low.microseconds - borrows), 1);
    if (to_ns < from_ns) {
        *--start = '-';
    }
    weft_json_literal(json, key, start);
}

void trace_open_event(trace_writer *writer, const char *phase, const char *category,
                      const char *name, trace_spot spot) {
    weft_json_writer *json = &writer->json;
    weft_json_new_line(json);
    weft_json_open(json, NULL, '{');
    weft_json_text(json, "ph", phase);
    weft_json_text(json, "cat", category);
    weft_json_text(json, "name", name);
    weft_json_literal(json, "pid", "1");
    weft_json_count(json, "tid", spot.lane);
    add_time_between(json, "ts", 0, spot.time);
}

void trace_add_duration(trace_writer *writer, int64_t begin, int64_t end) {
    WEFT_ASSERT(begin <= end);
    add_time_between(&writer->json, "dur", begin, end);
}

void trace_open_arguments(trace_writer *writer) {
    weft_json_open(&writer->json, "args", '{');
}

// Every event has arguments, even if none: DevTools counts on it.
void trace_close_event(trace_writer *writer) {
    weft_json_close(&writer->json, '}');
    weft_json_close(&writer->json, '}');
    writer->job->records++;
    if (writer->failed) {
        writer->json.text.bytes.count = 0;
        return;
    }
    writer->failed = !weft_export_write(writer->job, &writer->json.text, false);
}
