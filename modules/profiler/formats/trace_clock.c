// Puts a trace's actions on the capture's clock, which starts at the first of them.
#include "base/error.h"
#include "base/text.h"
#include "capture/format.h"
#include "formats/trace.h"

// No program is silent for this long. Such a gap lies between a time since 1970, and one of 0 or
// since the machine started.
#define CLOCK_GAP_NS (INT64_C(365) * 24 * 3600 * 1000000000)

bool trace_set_clock(trace *trace) {
    const int64_t first = trace->actions.items->time;
    int64_t origin = first, previous = first;
    uint64_t open = 0, endless = 0;
    double sum = 0; // of the trace's length and every slice's
    for (size_t i = 0; i < trace->actions.count; i++) {
        trace_action *action = &trace->actions.items[i];
        const int64_t step = action->time - previous;
        // A slice that ends beyond the gap has a length, which closing the gap would falsify.
        if (step > CLOCK_GAP_NS && open == endless) {
            origin += step;
            trace->report.notes[NOTE_CLOCK_GAP]++;
        } else {
            sum += (double)step * (double)(open + 1);
        }
        previous = action->time;
        action->time -= origin;
        if (action->kind == ACTION_BEGIN) {
            open++;
            endless += trace->slices.items[action->index].end == TRACE_NEVER;
        } else if (action->kind == ACTION_END) {
            open--;
        }
    }
    // A capture's reader demands that every sum of times is far inside 64 bits.
    if (sum >= (double)WEFT_CAPTURE_MAX_NUMBER) {
        return weft_fail(
            "%s cannot be imported: its events are %s apart, and its slices add up to more "
            "than 36 years; \"ts\" and \"dur\" are in microseconds, all on one clock",
            trace->options.name, weft_format_duration(previous - first).text);
    }
    return true;
}
