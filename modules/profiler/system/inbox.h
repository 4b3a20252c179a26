// Holds a tracer's records, on the recording's clock, until the block that they belong to is
// sealed. One thread at a time may use it.
#pragma once

#include "system/namer.h"

// The records of one thread or core.
typedef struct weft_inbox_lane {
    uint64_t subject; // the system's number for the thread, or the core's
    bool is_core;
    bool followed;       // the tracer still has it
    bool guessed;        // its latest state was read, and not recorded as a switch
    uint32_t track;      // a thread's id, once the collector has met it
    weft_switch current; // as of the latest block's end
    WEFT_ARRAY(struct weft_waiting_switch) switches;
    WEFT_ARRAY(weft_sample) samples;
} weft_inbox_lane;

// The tracer's clock and the recording's, at one moment.
typedef struct weft_clock_pair {
    uint64_t tracer_ns;
    int64_t ns;
} weft_clock_pair;

// Start one as {.session = session, .draft.memory = &session->memory}.
typedef struct weft_inbox {
    weft_session *session;
    weft_namer *namer; // needed for samples
    WEFT_ARRAY(weft_inbox_lane) lanes;
    size_t waiting; // records
    uint64_t switches, samples, lost;
    weft_clock_pair earlier, later;
    int64_t known_until; // of a tracer whose records come late; otherwise 0
    int64_t delivered_until;
    uint64_t spare_ns; // of scripts' samples, too little for one more
    weft_system_draft draft;
} weft_inbox;

void weft_inbox_release(weft_inbox *inbox);

// The lane, added if need be. NULL when out of memory. It moves when another is added.
weft_inbox_lane *weft_inbox_lane_for(weft_inbox *inbox, bool is_core, uint64_t subject);

// Call it before a new tracer's first record.
void weft_inbox_meet(weft_inbox *inbox, weft_tracer *tracer);
void weft_inbox_read(weft_inbox *inbox, weft_tracer *tracer);
// Reads a tracer for the last time. From now on, what each thread and core does is not known.
void weft_inbox_part(weft_inbox *inbox, weft_tracer *tracer);

// Takes a sample that is from no tracer, and stands for `weight_ns`. The draft has a period.
void weft_inbox_add_sample(weft_inbox *inbox, uint64_t thread, weft_sample given,
                           uint32_t weight_ns);

// Whether enough is waiting to be worth a block of its own.
bool weft_inbox_is_filling(const weft_inbox *inbox);
// Gives the builder what happened up to `end`, and has `tracer`, unless it is NULL, forget the
// threads that have exited.
void weft_inbox_deliver(weft_inbox *inbox, weft_tracer *tracer, weft_builder *builder, int64_t end);
