// From a tracer's records to each block's schedules and samples.
#include "system/inbox.h"

typedef struct weft_waiting_switch {
    weft_switch change;
    uint64_t thread; // that a core went to, or that woke a thread
} waiting_switch;

// Waiting records may take this share of the budget; any more are lost.
enum { INBOX_BUDGET_DIVISOR = 16 };

static weft_memory *inbox_memory(const weft_inbox *inbox) {
    return &inbox->session->memory;
}

static size_t inbox_capacity(const weft_inbox *inbox) {
    return inbox_memory(inbox)->budget / INBOX_BUDGET_DIVISOR / sizeof(waiting_switch);
}

static void remove_inbox_lane(weft_inbox *inbox, size_t index) {
    weft_inbox_lane *lane = &inbox->lanes.items[index];
    inbox->waiting -= lane->switches.count + lane->samples.count;
    weft_array_release(inbox_memory(inbox), &lane->switches);
    weft_array_release(inbox_memory(inbox), &lane->samples);
    memmove(lane, lane + 1, (--inbox->lanes.count - index) * sizeof *lane);
}

void weft_inbox_release(weft_inbox *inbox) {
    while (inbox->lanes.count) {
        remove_inbox_lane(inbox, inbox->lanes.count - 1);
    }
    weft_array_release(inbox_memory(inbox), &inbox->lanes);
    weft_system_draft_release(&inbox->draft);
}

static weft_inbox_lane *find_inbox_lane(const weft_inbox *inbox, bool is_core, uint64_t subject) {
    for (size_t i = 0; i < inbox->lanes.count; i++) {
        weft_inbox_lane *lane = &inbox->lanes.items[i];
        if (lane->subject == subject && lane->is_core == is_core) {
            return lane;
        }
    }
    return NULL;
}

weft_inbox_lane *weft_inbox_lane_for(weft_inbox *inbox, bool is_core, uint64_t subject) {
    weft_inbox_lane *lane = find_inbox_lane(inbox, is_core, subject);
    if (!lane && (lane = weft_array_push(inbox_memory(inbox), &inbox->lanes))) {
        *lane = (weft_inbox_lane){.subject = subject, .is_core = is_core, .followed = is_core};
    }
    return lane;
}

// ---- Taking records in -----------------------------------------------------------------------

// Keeps the tightest of a few tries, so that an interruption does not spoil it.
static weft_clock_pair read_clock_pair(const weft_inbox *inbox, weft_tracer *tracer) {
    weft_clock_pair best = {0};
    int64_t best_width = INT64_MAX;
    for (int i = 0; i < 3; i++) {
        const int64_t before = weft_session_now(inbox->session);
        const uint64_t tracer_ns = tracer->now(tracer);
        const int64_t width = weft_session_now(inbox->session) - before;
        if (width < best_width) {
            best_width = width;
            best = (weft_clock_pair){tracer_ns, before + width / 2};
        }
    }
    return best;
}

// The two clocks drift apart, so each record is placed between the readings before and after it.
static int64_t recording_time(const weft_inbox *inbox, uint64_t tracer_ns) {
    const int64_t ago = (int64_t)(inbox->later.tracer_ns - tracer_ns);
    const int64_t span = (int64_t)(inbox->later.tracer_ns - inbox->earlier.tracer_ns);
    const int64_t drift = inbox->later.ns - inbox->earlier.ns - span;
    const double share = ago <= 0 ? 0 : ago >= span ? 1 : (double)ago / (double)span;
    return inbox->later.ns - ago - (int64_t)(share * (double)drift);
}

static void count_lost_records(weft_inbox *inbox, uint64_t count) {
    inbox->lost += count;
    weft_problems_add(&inbox->session->recorder.problems, WEFT_PROBLEM_SYSTEM_RECORDS_LOST, 0,
                      count);
}

static weft_switch *latest_switch(weft_inbox_lane *lane) {
    return lane->switches.count ? &lane->switches.items[lane->switches.count - 1].change
                                : &lane->current;
}

// With no room, the state before it is taken to be unknown, since its end is.
static void queue_switch(weft_inbox *inbox, weft_inbox_lane *lane, waiting_switch next) {
    if (inbox->waiting < inbox_capacity(inbox) &&
        weft_array_append(inbox_memory(inbox), &lane->switches, next)) {
        inbox->waiting++;
    } else {
        *latest_switch(lane) = (weft_switch){.time = latest_switch(lane)->time};
        count_lost_records(inbox, 1);
    }
}

static void take_switch(weft_inbox *inbox, weft_inbox_lane *lane, const weft_trace_record *record) {
    waiting_switch next = {{.time = recording_time(inbox, record->time),
                            .core = (uint16_t)record->core,
                            .state = (uint8_t)record->state},
                           lane->is_core ? record->thread : record->waker};
    weft_switch *latest = latest_switch(lane);
    if (record->name && record->state == (lane->is_core ? WEFT_RUN_OTHER : WEFT_RUN_ON_CPU)) {
        const uint32_t site = weft_recorder_site(&inbox->session->recorder, WEFT_SITE_PROCESS,
                                                 &(weft_source){.name = record->name});
        next.change.who = lane->is_core ? site : site << 1;
    }
    if (!lane->is_core && lane->guessed && latest->state == WEFT_RUN_ON_CPU &&
        record->state == WEFT_RUN_ON_CPU) {
        latest->state = WEFT_RUN_PREEMPTED; // it was found ready to run, and only now does
        latest->who = 0;
    }
    lane->guessed = latest->state == WEFT_RUN_UNKNOWN;
    inbox->switches++;
    queue_switch(inbox, lane, next);
}

// In order of time, since a script's samples come sooner than the tracer's. NULL with no room.
static weft_sample *queue_sample(weft_inbox *inbox, weft_inbox_lane *lane, int64_t time) {
    weft_sample *sample = lane && inbox->waiting < inbox_capacity(inbox)
                              ? weft_array_push(inbox_memory(inbox), &lane->samples)
                              : NULL;
    if (!sample) {
        count_lost_records(inbox, 1);
        return NULL;
    }
    for (; sample > lane->samples.items && sample[-1].time > time; sample--) {
        *sample = sample[-1];
    }
    *sample = (weft_sample){.time = time};
    inbox->waiting++;
    return sample;
}

static void take_sample(weft_inbox *inbox, weft_inbox_lane *lane, const weft_trace_record *record) {
    weft_sample *sample = queue_sample(inbox, lane, recording_time(inbox, record->time));
    inbox->samples++;
    if (sample) {
        sample->stack = weft_namer_stack(inbox->namer, record->stack);
    }
}

// A block's samples all weigh the same, so this becomes as many as its weight is worth.
void weft_inbox_add_sample(weft_inbox *inbox, uint64_t thread, weft_sample given,
                           uint32_t weight_ns) {
    if (given.time < inbox->delivered_until) {
        return;
    }
    weft_inbox_lane *lane = weft_inbox_lane_for(inbox, false, thread);
    const uint32_t period_ns = inbox->draft.sample_period_ns;
    for (inbox->spare_ns += weight_ns; inbox->spare_ns >= period_ns; inbox->spare_ns -= period_ns) {
        weft_sample *sample = queue_sample(inbox, lane, given.time);
        if (sample) {
            sample->stack = given.stack;
        }
    }
}

static void take_record(void *context, const weft_trace_record *record) {
    weft_inbox *inbox = context;
    weft_inbox_lane *lane = record->kind == WEFT_TRACE_LOST ? NULL
                            : record->kind == WEFT_TRACE_CORE
                                ? weft_inbox_lane_for(inbox, true, record->core)
                                : find_inbox_lane(inbox, false, record->thread);
    if (!lane) {
        count_lost_records(inbox, record->kind == WEFT_TRACE_LOST ? record->count : 1);
    } else if (record->kind == WEFT_TRACE_SAMPLE) {
        take_sample(inbox, lane, record);
    } else {
        lane->followed = true;
        take_switch(inbox, lane, record);
    }
}

static void note_what_is_known(weft_inbox *inbox, weft_tracer *tracer) {
    inbox->known_until =
        tracer->known_until ? WEFT_MAX(recording_time(inbox, tracer->known_until(tracer)), 1) : 0;
}

void weft_inbox_meet(weft_inbox *inbox, weft_tracer *tracer) {
    inbox->earlier = inbox->later = read_clock_pair(inbox, tracer);
    note_what_is_known(inbox, tracer);
}

void weft_inbox_read(weft_inbox *inbox, weft_tracer *tracer) {
    inbox->earlier = inbox->later;
    inbox->later = read_clock_pair(inbox, tracer);
    tracer->read(tracer, take_record, inbox);
    note_what_is_known(inbox, tracer);
}

void weft_inbox_part(weft_inbox *inbox, weft_tracer *tracer) {
    weft_inbox_read(inbox, tracer);
    const waiting_switch unknown = {
        .change.time = inbox->known_until ? inbox->known_until : weft_session_now(inbox->session)};
    inbox->known_until = 0;
    for (size_t i = 0; i < inbox->lanes.count; i++) {
        inbox->lanes.items[i].followed = false;
        queue_switch(inbox, &inbox->lanes.items[i], unknown);
    }
}

bool weft_inbox_is_filling(const weft_inbox *inbox) {
    return inbox->waiting * sizeof(weft_switch) >= inbox->session->history.slab_size / 16;
}

// ---- Handing them to a block -----------------------------------------------------------------

static const weft_open_track *open_track_of(const weft_builder *builder, uint64_t thread) {
    const weft_open_track *track = builder->tracks;
    while (track && track->os_thread != thread) {
        track = track->next;
    }
    return track;
}

static bool track_ended_in_block(const weft_builder *builder, uint32_t id) {
    const weft_open_track *track = builder->first_in_block;
    while (track && track->info.id != id) {
        track = track->next_in_block;
    }
    return track && track->info.ended;
}

// A core's switch to a thread that has a lane of its own points at that, as does a waking by one.
static weft_switch finished_switch(const weft_inbox *inbox, const weft_inbox_lane *lane,
                                   const waiting_switch *waiting) {
    weft_switch change = waiting->change;
    const bool names_thread = lane->is_core ? change.state == WEFT_RUN_OTHER : change.who != 0;
    const weft_inbox_lane *own =
        names_thread ? find_inbox_lane(inbox, false, waiting->thread) : NULL;
    if (own && own->track && lane->is_core) {
        change.state = WEFT_RUN_TRACK;
        change.who = own->track;
    } else if (own && own->track) {
        change.who = own->track << 1 | 1;
    }
    return change;
}

// A thread that the collector has yet to meet has made no mark, and has no lane to show them in.
static void deliver_switches(weft_inbox *inbox, weft_inbox_lane *lane, int64_t begin, int64_t end) {
    size_t count = 0;
    while (count < lane->switches.count && lane->switches.items[count].change.time < end) {
        count++;
    }
    lane->current.time = begin;
    const uint32_t id = lane->is_core ? (uint32_t)lane->subject : lane->track;
    const bool wanted = (lane->is_core || lane->track) && (count || lane->current.state);
    const bool kept = wanted && weft_system_draft_begin(&inbox->draft, lane->is_core, id,
                                                        lane->current, count + 1);
    for (size_t i = 0; i < count; i++) {
        lane->current = finished_switch(inbox, lane, &lane->switches.items[i]);
        if (kept) {
            weft_system_draft_switch(&inbox->draft, lane->current);
        }
    }
    // The block could not wait for the rest. They will still put the next one right.
    if (kept && inbox->known_until && inbox->known_until < end) {
        weft_system_draft_switch(&inbox->draft, (weft_switch){.time = inbox->known_until});
    }
    if (count) {
        lane->switches.count -= count;
        inbox->waiting -= count;
        memmove(lane->switches.items, lane->switches.items + count,
                lane->switches.count * sizeof *lane->switches.items);
    }
    if (count && wanted && !kept) {
        count_lost_records(inbox, count);
    }
}

static void deliver_samples(weft_inbox *inbox, weft_inbox_lane *lane, int64_t begin, int64_t end) {
    size_t count = 0;
    for (; begin < end && count < lane->samples.count && lane->samples.items[count].time < end;
         count++) {
        begin = WEFT_MAX(begin, lane->samples.items[count].time);
        const weft_sample sample = {begin, lane->track, lane->samples.items[count].stack};
        if (lane->track && !weft_array_append(inbox_memory(inbox), &inbox->draft.samples, sample)) {
            count_lost_records(inbox, 1);
        }
    }
    if (count) {
        lane->samples.count -= count;
        inbox->waiting -= count;
        memmove(lane->samples.items, lane->samples.items + count,
                lane->samples.count * sizeof *lane->samples.items);
    }
}

void weft_inbox_deliver(weft_inbox *inbox, weft_tracer *tracer, weft_builder *builder,
                        int64_t end) {
    weft_system_draft_clear(&inbox->draft);
    inbox->delivered_until = end;
    for (size_t i = 0; i < inbox->lanes.count; i++) {
        weft_inbox_lane *lane = &inbox->lanes.items[i];
        const weft_open_track *track =
            lane->is_core || lane->track ? NULL : open_track_of(builder, lane->subject);
        lane->track = track ? track->info.id : lane->track;
    }
    for (size_t i = 0; i < inbox->lanes.count; i++) {
        deliver_switches(inbox, &inbox->lanes.items[i], builder->begin, end);
        deliver_samples(inbox, &inbox->lanes.items[i], builder->begin, end);
    }
    for (size_t i = inbox->lanes.count; i-- > 0;) {
        const weft_inbox_lane *lane = &inbox->lanes.items[i];
        const bool exited = lane->track && track_ended_in_block(builder, lane->track);
        if (exited && lane->followed && tracer) {
            tracer->forget(tracer, lane->subject);
        }
        if (exited || (!lane->followed && !lane->switches.count && !lane->samples.count)) {
            remove_inbox_lane(inbox, i);
        }
    }
    const bool any = inbox->draft.schedules.count || inbox->draft.samples.count;
    builder->system = any ? &inbox->draft : NULL;
}
