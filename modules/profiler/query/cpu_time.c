// Runs: of one track or core, between two times.
#include "query/cpu_time.h"

#include "base/sort.h"
#include "query/call.h"

typedef void run_visitor(void *context, const weft_run *run);

// `schedule` may be NULL.
static void visit_schedule(const weft_block *block, const weft_schedule *schedule, int64_t begin,
                           int64_t end, run_visitor *visit, void *context) {
    if (begin >= end) {
        return;
    }
    if (!schedule) {
        visit(context, &(weft_run){.begin = begin, .end = end});
        return;
    }
    const weft_switch *switches = weft_system_switches(block->system) + schedule->first;
    size_t next;
    WEFT_SEARCH(next, schedule->count, switches[next].time > begin);
    for (; begin < end; next++) {
        const int64_t until = next < schedule->count ? WEFT_MIN(switches[next].time, end) : end;
        const bool wakes = !schedule->is_core && switches[next - 1].state == WEFT_RUN_ASLEEP &&
                           next < schedule->count && switches[next].time == until;
        visit(context,
              &(weft_run){begin, until, switches[next - 1], wakes ? switches[next].who : 0});
        begin = until;
    }
}

void weft_track_runs(const weft_block *block, const weft_track *track, int64_t begin, int64_t end,
                     run_visitor *visit, void *context) {
    begin = WEFT_MAX(begin, block->begin);
    end = WEFT_MIN(end, block->end);
    if (track->kind != WEFT_TRACK_FIBER) {
        visit_schedule(block, weft_system_schedule(block->system, false, track->id), begin, end,
                       visit, context);
        return;
    }
    const weft_spans turns = weft_block_column(block, track, 0);
    for (uint32_t i = weft_spans_find(block, turns, begin);
         i < turns.count && weft_span_begin(block, &turns.items[i]) < end; i++) {
        const weft_span *turn = &turns.items[i];
        const uint32_t host = block->tracks[weft_span_site(turn)].id;
        visit_schedule(block, weft_system_schedule(block->system, false, host),
                       WEFT_MAX(begin, weft_span_begin(block, turn)),
                       WEFT_MIN(end, weft_span_end(block, turn)), visit, context);
    }
}

// A thread with no zone in the block has a schedule there, but no track.
static void visit_runs_in_block(const weft_run_request *request, const weft_block *block,
                                run_visitor *visit, void *context) {
    const weft_schedule *schedule =
        weft_system_schedule(block->system, request->is_core, request->id);
    const weft_track *track =
        schedule || request->is_core ? NULL : weft_block_track(block, request->id);
    if (track) {
        weft_track_runs(block, track, request->begin, request->end, visit, context);
    } else if (schedule) {
        visit_schedule(block, schedule, WEFT_MAX(request->begin, block->begin),
                       WEFT_MIN(request->end, block->end), visit, context);
    }
}

static void visit_runs(const weft_run_request *request, run_visitor *visit, void *context) {
    const weft_snapshot *snapshot = request->snapshot;
    for (size_t i = weft_snapshot_block_at(snapshot, request->begin);
         i < snapshot->blocks.count && snapshot->blocks.items[i]->begin < request->end; i++) {
        visit_runs_in_block(request, snapshot->blocks.items[i], visit, context);
    }
}

static void add_run_time(void *times, const weft_run *run) {
    ((weft_run_times *)times)->ns[run->how.state] += run->end - run->begin;
}

weft_run_times weft_run_times_between(const weft_snapshot *snapshot, uint32_t track, int64_t begin,
                                      int64_t end) {
    weft_run_times times = {{0}};
    visit_runs(&(weft_run_request){snapshot, begin, end, .id = track}, add_run_time, &times);
    return times;
}

// ---- Who had a core --------------------------------------------------------------------------

enum { OCCUPANTS_WEIGHED = 16, OCCUPANT_SEARCH_BLOCKS = 64 };

typedef struct occupant_tally {
    weft_switch occupants[OCCUPANTS_WEIGHED];
    int64_t ns[OCCUPANTS_WEIGHED];
} occupant_tally;

// With more than it has room for, the one with the least time makes way.
static void weigh_occupant(void *context, const weft_run *run) {
    occupant_tally *tally = context;
    size_t least = 0;
    if (run->how.state != WEFT_RUN_TRACK && run->how.state != WEFT_RUN_OTHER) {
        return;
    }
    for (size_t i = 0; i < OCCUPANTS_WEIGHED; i++) {
        if (tally->occupants[i].state == run->how.state &&
            tally->occupants[i].who == run->how.who) {
            tally->ns[i] += run->end - run->begin;
            return;
        }
        least = tally->ns[i] < tally->ns[least] ? i : least;
    }
    tally->occupants[least] = run->how;
    tally->ns[least] = run->end - run->begin;
}

const char *weft_core_occupant(const weft_snapshot *snapshot, uint32_t core, int64_t begin,
                               int64_t end) {
    occupant_tally tally = {.ns = {0}};
    visit_runs(&(weft_run_request){snapshot, begin, end, .is_core = true, .id = core},
               weigh_occupant, &tally);
    size_t most = 0;
    for (size_t i = 1; i < OCCUPANTS_WEIGHED; i++) {
        most = tally.ns[i] > tally.ns[most] ? i : most;
    }
    return tally.ns[most] ? weft_occupant_name(snapshot, tally.occupants[most]) : NULL;
}

typedef struct occupant_visit {
    const weft_snapshot *snapshot;
    void (*visit)(void *context, const char *name, int64_t ns);
    void *context;
} occupant_visit;

static void visit_occupant(void *context, const weft_run *run) {
    const occupant_visit *asked = context;
    if (run->how.state == WEFT_RUN_TRACK || run->how.state == WEFT_RUN_OTHER) {
        asked->visit(asked->context, weft_occupant_name(asked->snapshot, run->how),
                     run->end - run->begin);
    }
}

void weft_core_occupants(const weft_snapshot *snapshot, uint32_t core, int64_t begin, int64_t end,
                         void (*visit)(void *, const char *, int64_t), void *context) {
    visit_runs(&(weft_run_request){snapshot, begin, end, .is_core = true, .id = core},
               visit_occupant, &(occupant_visit){snapshot, visit, context});
}

// A thread is named only in the blocks where it made marks, so those nearby are tried too.
const char *weft_occupant_name(const weft_snapshot *snapshot, weft_switch how) {
    if (how.state != WEFT_RUN_TRACK) {
        return how.state == WEFT_RUN_IDLE ? "idle"
               : how.who                  ? weft_catalog_name(snapshot->catalog, how.who)
                                          : "another process";
    }
    const size_t middle = weft_snapshot_block_at(snapshot, how.time);
    for (size_t step = 0; step < 2 * (size_t)OCCUPANT_SEARCH_BLOCKS; step++) {
        const size_t index = step % 2 ? middle - (step + 1) / 2 : middle + step / 2;
        const weft_track *track = index < snapshot->blocks.count
                                      ? weft_block_track(snapshot->blocks.items[index], how.who)
                                      : NULL;
        if (track && track->name) {
            return weft_catalog_name(snapshot->catalog, track->name);
        }
    }
    return "a thread of the program";
}

const char *weft_waker_name(const weft_snapshot *snapshot, const weft_run *sleep) {
    const weft_switch waker = {.time = sleep->end,
                               .who = sleep->woken_by >> 1,
                               .state = sleep->woken_by & 1 ? WEFT_RUN_TRACK : WEFT_RUN_OTHER};
    return sleep->woken_by ? weft_occupant_name(snapshot, waker) : NULL;
}

// ---- Pieces for drawing ----------------------------------------------------------------------

typedef struct run_piecing {
    int64_t grain;
    weft_memory *memory;
    weft_run_piece_list *out;
} run_piecing;

static void add_run_piece(const run_piecing *piecing, const weft_run_piece *next) {
    weft_run_piece_list *out = piecing->out;
    if (!weft_array_reserve(piecing->memory, out, out->count + 1) || !out->items) {
        return;
    }
    weft_run_piece *last = out->count ? &out->items[out->count - 1] : NULL;
    const weft_switch how = next->run.how;
    const bool same = last && !last->merged && !next->merged && last->run.end == next->run.begin &&
                      last->run.how.state == how.state && last->run.how.who == how.who &&
                      last->run.how.core == how.core;
    if (same || (last && next->run.begin - last->run.begin < piecing->grain &&
                 next->run.end - next->run.begin < piecing->grain)) {
        last->merged = !same;
        last->run.end = next->run.end;
        last->run.woken_by = next->run.woken_by;
        for (int state = 0; state < WEFT_RUN_STATES; state++) {
            last->times.ns[state] += next->times.ns[state];
        }
    } else {
        out->items[out->count++] = *next;
    }
}

static void add_run_as_piece(void *piecing, const weft_run *run) {
    weft_run_piece piece = {.run = *run};
    add_run_time(&piece.times, run);
    if (run->how.state != WEFT_RUN_UNKNOWN) {
        add_run_piece(piecing, &piece);
    }
}

void weft_run_pieces_of(const weft_run_request *request, weft_memory *memory,
                        weft_run_piece_list *out) {
    const weft_snapshot *snapshot = request->snapshot;
    run_piecing piecing = {request->grain, memory, out};
    out->count = 0;
    for (size_t i = weft_snapshot_block_at(snapshot, request->begin);
         i < snapshot->blocks.count && snapshot->blocks.items[i]->begin < request->end; i++) {
        const weft_block *block = snapshot->blocks.items[i];
        const weft_schedule *schedule =
            weft_system_schedule(block->system, request->is_core, request->id);
        if (schedule && schedule->count > 1 && block->end - block->begin < request->grain) {
            weft_run_piece whole = {.run = {.begin = block->begin, .end = block->end},
                                    .merged = true};
            memcpy(whole.times.ns, schedule->state_ns, sizeof whole.times.ns);
            add_run_piece(&piecing, &whole);
        } else if (block->system) {
            visit_runs_in_block(request, block, add_run_as_piece, &piecing);
        }
    }
}

void weft_system_presence_add(weft_system_presence *presence, weft_frames frames) {
    const weft_blocks blocks = weft_frames_blocks(frames);
    for (size_t i = 0; i < blocks.count; i++) {
        const weft_system_data *data = blocks.items[i]->system;
        presence->samples |= data && data->sample_count;
        for (uint32_t at = 0; data && at < data->schedule_count; at++) {
            const weft_schedule *schedule = &weft_system_schedules(data)[at];
            presence->switches = true;
            presence->cores = WEFT_MAX(presence->cores, schedule->is_core ? schedule->id + 1 : 0);
        }
    }
}

weft_system_presence weft_system_presence_in(weft_frames frames) {
    weft_system_presence presence = {0};
    weft_system_presence_add(&presence, frames);
    return presence;
}
