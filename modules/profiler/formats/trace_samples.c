// Gives each stack sample its thread and its stack, once the whole trace has been read: a trace may
// list its frames, its samples and its threads in any order.
#include "base/sort.h"
#include "formats/trace.h"

enum { DEFAULT_SAMPLE_PERIOD_NS = 1000000 };

typedef WEFT_ARRAY(trace_stack_frame *) frame_chain;

static trace_stack_frame *find_stack_frame(const trace *trace, uint64_t id) {
    return weft_map_find(&trace->stack_frames, (weft_map_key){id, 1});
}

// Adds a frame to the capture's stacks after its callers. A caller that is not in the trace, or
// that closes a loop, ends the stack.
static bool number_stack_frame(trace *trace, trace_stack_frame *frame, frame_chain *chain) {
    chain->count = 0;
    while (frame && !frame->seen) {
        frame->seen = true;
        if (!weft_array_append(trace->memory, chain, frame)) {
            return false;
        }
        frame = frame->has_caller ? find_stack_frame(trace, frame->caller) : NULL;
    }
    for (uint32_t caller = frame ? frame->number : 0; chain->count; caller = frame->number) {
        frame = chain->items[--chain->count];
        frame->number = weft_stacks_add(&trace->capture->catalog.stacks, trace->memory,
                                        (weft_stack_frame){caller, frame->site});
        if (!frame->number) {
            return false;
        }
    }
    return true;
}

static bool give_samples_stacks(trace *trace, frame_chain *chain) {
    size_t kept = 0;
    for (size_t i = 0; i < trace->samples.count; i++) {
        trace_sample sample = trace->samples.items[i];
        trace_stack_frame *frame = find_stack_frame(trace, sample.stack);
        if (!frame) {
            trace->report.notes[NOTE_SAMPLE]++;
            continue;
        }
        if (!number_stack_frame(trace, frame, chain)) {
            return false;
        }
        sample.stack = 2 * (uint64_t)frame->number;
        if (!trace->owners.items[sample.owner].has_pid) {
            sample.owner = trace_owner_in_any_process(trace, sample.owner);
        }
        trace->samples.items[kept++] = sample;
    }
    trace->samples.count = kept;
    return true;
}

static int compare_samples(const void *left, const void *right, void *context) {
    const trace_sample *a = left, *b = right;
    (void)context;
    return a->owner != b->owner ? WEFT_ORDER(a->owner, b->owner) : WEFT_ORDER(a->time, b->time);
}

static int compare_periods(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

// The format does not state it, so it is the median time from one sample to a thread's next.
static bool find_sample_period(trace *trace) {
    if (!weft_array_sort(trace->memory, &trace->samples, compare_samples, NULL)) {
        return false;
    }
    WEFT_ARRAY(uint32_t) periods = {0};
    bool listed = true;
    for (size_t i = 1; listed && i < trace->samples.count; i++) {
        const trace_sample *sample = &trace->samples.items[i];
        if (sample->owner == sample[-1].owner && sample->time > sample[-1].time) {
            const uint32_t period = (uint32_t)WEFT_MIN(sample->time - sample[-1].time, UINT32_MAX);
            listed = weft_array_append(trace->memory, &periods, period);
        }
    }
    listed = listed && weft_array_sort(trace->memory, &periods, compare_periods, NULL);
    trace->sample_period_ns =
        periods.count ? periods.items[(periods.count - 1) / 2] : DEFAULT_SAMPLE_PERIOD_NS;
    weft_array_release(trace->memory, &periods);
    return listed;
}

bool trace_resolve_samples(trace *trace) {
    frame_chain chain = {0};
    const bool given = give_samples_stacks(trace, &chain);
    weft_array_release(trace->memory, &chain);
    if (!given || !find_sample_period(trace)) {
        return trace_lacks_memory(trace);
    }
    return true;
}
