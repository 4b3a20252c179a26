// Lays what the system reported along the critical path, and charges it to the causes.
#include "explain/observations.h"

#include "query/flame.h"
#include "query/segments.h"

typedef struct path_watch {
    weft_findings *findings;
    const weft_inquiry *inquiry;
    const weft_block *block;
    const weft_track *track;
    bool waiting; // the stretch is a marked wait, in which sleep is no news
    bool failed;
    weft_observations seen[WEFT_MAX_CAUSES];
} path_watch;

// The innermost of the causes that are open at this time, or NULL.
static weft_observations *cause_open_at(path_watch *watch, int64_t time) {
    weft_observations *found = NULL;
    for (size_t i = 0; i < watch->findings->cause_count; i++) {
        weft_observations *seen = &watch->seen[i];
        const uint32_t open =
            weft_zone_open_at(watch->block, watch->track, WEFT_MAX(seen->depth, 1), time);
        if (!watch->findings->places[i].span.gpu &&
            weft_catalog_canonical(watch->inquiry->snapshot->catalog, open) == seen->site &&
            (!found || seen->depth > found->depth)) {
            found = seen;
        }
    }
    return found;
}

// With more than there is room for, the one with the least time makes way.
static void weigh_occupant_share(void *context, const char *name, int64_t ns) {
    struct weft_occupant_share *shares = ((weft_observations *)context)->occupants, *least = shares;
    for (struct weft_occupant_share *at = shares; at < shares + WEFT_OCCUPANTS_WEIGHED; at++) {
        if (at->name && strcmp(at->name, name) == 0) {
            at->ns += ns;
            return;
        }
        least = at->ns < least->ns ? at : least;
    }
    *least = (struct weft_occupant_share){name, ns};
}

// No zone begins or ends while its thread is off the CPU, so any moment of the run tells its zone.
static void charge_run_to_cause(void *context, const weft_run *run) {
    path_watch *watch = context;
    const weft_run_state state = run->how.state;
    const bool preempted = state == WEFT_RUN_PREEMPTED;
    if (!preempted && (state != WEFT_RUN_ASLEEP || watch->waiting)) {
        return;
    }
    const int64_t ns = run->end - run->begin;
    watch->findings->preempted_ns += preempted ? ns : 0;
    weft_observations *seen = cause_open_at(watch, run->begin + ns / 2);
    if (seen) {
        seen->traced.ns[state] += ns;
    }
    if (seen && !preempted && ns > seen->longest_sleep_ns) {
        seen->longest_sleep_ns = ns;
        seen->waker = weft_waker_name(watch->inquiry->snapshot, run);
    }
    if (seen && preempted) {
        weft_core_occupants(watch->inquiry->snapshot, run->how.core, run->begin, run->end,
                            weigh_occupant_share, seen);
    }
}

// The cause that the thread was in at this time, if it was running the stretch's track.
static weft_observations *cause_of_thread_at(path_watch *watch, const weft_path_stretch *stretch,
                                             uint32_t thread, int64_t time) {
    if (time < stretch->begin || time >= stretch->end) {
        return NULL;
    }
    const weft_track *running = weft_running_track(watch->block, thread, time);
    return (running ? running->id : thread) == stretch->track ? cause_open_at(watch, time) : NULL;
}

static void charge_samples_to_causes(path_watch *watch, const weft_path_stretch *stretch) {
    const weft_system_data *data = watch->block->system;
    for (uint32_t i = 0; data && i < data->sample_count; i++) {
        const weft_sample *sample = &weft_system_samples(data)[i];
        weft_observations *seen = cause_of_thread_at(watch, stretch, sample->track, sample->time);
        if (seen) {
            watch->failed |=
                !weft_array_append(watch->inquiry->memory, &seen->samples, sample->stack);
        }
    }
}

static void charge_looks_to_causes(path_watch *watch, const weft_path_stretch *stretch) {
    const uint32_t thread =
        watch->track ? weft_track_lane(watch->block, watch->track, stretch->begin) : stretch->track;
    const weft_looks looks =
        weft_clues_looks(&watch->inquiry->clues, thread, stretch->begin, stretch->end);
    for (const weft_sighting *look = looks.items; look && look < looks.items + looks.count;
         look++) {
        weft_observations *seen = cause_of_thread_at(watch, stretch, thread, look->time);
        if (seen) {
            seen->question.seen[look->doing]++;
            watch->failed |= !weft_array_append(watch->inquiry->memory, &seen->looks, look);
        }
    }
}

static void watch_stretch(path_watch *watch, const weft_path_stretch *stretch) {
    const weft_block *block = watch->block = watch->inquiry->snapshot->blocks.items[stretch->block];
    // A thread that is outside any zone may have no track in the block.
    const weft_track absent = {.id = stretch->track};
    watch->track = weft_block_track(block, stretch->track);
    watch->waiting = stretch->delay != WEFT_DELAY_NONE;
    if (block->system) {
        weft_track_runs(block, watch->track ? watch->track : &absent, stretch->begin, stretch->end,
                        charge_run_to_cause, watch);
    }
    charge_samples_to_causes(watch, stretch);
    charge_looks_to_causes(watch, stretch);
}

static int64_t path_time_on_thread(const weft_inquiry *inquiry, uint32_t thread) {
    int64_t ns = 0;
    for (size_t i = 0; i < inquiry->path->stretches.count; i++) {
        const weft_path_stretch *stretch = &inquiry->path->stretches.items[i];
        const weft_block *block =
            stretch->gpu ? NULL : inquiry->snapshot->blocks.items[stretch->block];
        const weft_track *track = block ? weft_block_track(block, stretch->track) : NULL;
        const uint32_t lane =
            track ? weft_track_lane(block, track, stretch->begin) : stretch->track;
        ns += lane == thread ? stretch->end - stretch->begin : 0;
    }
    return ns;
}

static weft_observations start_observing(const weft_inquiry *inquiry, const weft_cause *cause,
                                         const weft_cause_place *place) {
    if (place->span.gpu) {
        return (weft_observations){0};
    }
    const weft_block *block = inquiry->snapshot->blocks.items[place->span.block];
    const weft_track *track = weft_block_track(block, place->span.track);
    const uint32_t thread = track ? weft_track_lane(block, track, place->begin) : place->span.track;
    weft_observations seen = {
        .depth = place->span.depth,
        .question = {.thread = thread,
                     .begin = place->begin,
                     .end = place->end,
                     .extra_ns = WEFT_MIN(cause->extra_ns, path_time_on_thread(inquiry, thread))}};
    if (track && seen.depth) {
        const weft_span *span =
            &weft_block_column(block, track, seen.depth).items[place->span.index];
        seen.site = weft_catalog_canonical(inquiry->snapshot->catalog, weft_span_site(span));
    }
    return seen;
}

// The thread's other causes, and the waits in which it may have spun.
static int64_t extra_time_elsewhere(const path_watch *watch, size_t cause) {
    const uint32_t thread = watch->seen[cause].question.thread;
    int64_t ns = 0;
    for (size_t i = 0; i < watch->findings->cause_count; i++) {
        const weft_conduct_question *other = &watch->seen[i].question;
        ns += i != cause && other->thread == thread ? other->extra_ns : 0;
    }
    const weft_found_wait_list *waits = &watch->inquiry->inference.waits;
    for (const weft_found_wait *wait = waits->items; wait && wait < waits->items + waits->count;
         wait++) {
        const bool slept = wait->kind != WEFT_FOUND_TIMING || wait->state == WEFT_THREAD_ASLEEP ||
                           wait->state == WEFT_THREAD_OFF_CPU;
        ns += wait->track == thread && !slept ? wait->end - wait->begin : 0;
    }
    return ns;
}

// Only what goes beyond the zone's usual time off the CPU counts, and the rest was work.
static void take_traced_extra(const weft_inquiry *inquiry, const weft_cpu_report *usual,
                              weft_observations *seen) {
    weft_conduct_question *question = &seen->question;
    const weft_run_times longest_piece =
        weft_run_times_between(inquiry->snapshot, question->thread, question->begin, question->end);
    if (!weft_run_times_known(&longest_piece) ||
        8 * longest_piece.ns[WEFT_RUN_UNKNOWN] > question->end - question->begin) {
        return;
    }
    const weft_run_times before = weft_cpu_report_zone(usual, seen->site);
    int64_t left = question->extra_ns;
    for (int state = WEFT_RUN_PREEMPTED; state <= WEFT_RUN_ASLEEP; state++) {
        const int64_t more = WEFT_MAX(seen->traced.ns[state] - before.ns[state], 0);
        question->traced.ns[state] = WEFT_MIN(more, left);
        left -= question->traced.ns[state];
    }
    question->traced.ns[WEFT_RUN_ON_CPU] = left;
}

static bool is_first_on_thread(const path_watch *watch, size_t cause) {
    for (size_t i = 0; i < cause; i++) {
        if (watch->seen[i].question.thread == watch->seen[cause].question.thread) {
            return false;
        }
    }
    return true;
}

// A delay is a wait whose nature the marks have given already.
static bool tell_observations(path_watch *watch, bool traced) {
    const weft_inquiry *inquiry = watch->inquiry;
    weft_cpu_report usual = {0};
    bool told = !traced || inquiry->sample_count < 2 ||
                weft_cpu_report_make((weft_frames){inquiry->snapshot, inquiry->frames[1], 1},
                                     inquiry->memory, &usual);
    for (size_t i = 0; told && i < watch->findings->cause_count; i++) {
        weft_observations *seen = &watch->seen[i];
        weft_cause *cause = &watch->findings->causes[i];
        if (!seen->question.thread || cause->change == WEFT_CHANGE_LONGER_WAIT) {
            continue;
        }
        seen->question.elsewhere_ns = extra_time_elsewhere(watch, i);
        if (traced) {
            take_traced_extra(inquiry, &usual, seen);
        }
        told = weft_observations_tell(inquiry, seen, is_first_on_thread(watch, i), cause);
    }
    weft_cpu_report_release(&usual, inquiry->memory);
    return told;
}

// Without context switches, it is known only for the frame's thread as a whole.
static int64_t ready_time_of_frame(const weft_inquiry *inquiry) {
    const weft_frame_info *frame = inquiry->clues.frame;
    const weft_conduct_question whole = {.thread = inquiry->path->track,
                                         .begin = frame->begin,
                                         .end = frame->end,
                                         .extra_ns = frame->end - frame->begin};
    return weft_conduct_of(&inquiry->clues, &whole).ready_ns;
}

bool weft_findings_add_observations(weft_findings *findings, const weft_inquiry *inquiry) {
    path_watch *watch = weft_memory_allocate_zeroed(inquiry->memory, sizeof *watch);
    if (!watch) {
        return false;
    }
    watch->findings = findings;
    watch->inquiry = inquiry;
    findings->preempted_ns = 0;
    for (size_t i = 0; i < findings->cause_count; i++) {
        watch->seen[i] = start_observing(inquiry, &findings->causes[i], &findings->places[i]);
    }
    bool traced = false;
    for (size_t i = 0; i < inquiry->path->stretches.count; i++) {
        const weft_path_stretch *stretch = &inquiry->path->stretches.items[i];
        const bool has_system =
            !stretch->gpu && inquiry->snapshot->blocks.items[stretch->block]->system;
        if (has_system || (!stretch->gpu && inquiry->clues.sightings.count)) {
            watch_stretch(watch, stretch);
        }
        traced |= has_system;
    }
    findings->preempted_ns = traced ? findings->preempted_ns : ready_time_of_frame(inquiry);
    const bool told = !watch->failed && tell_observations(watch, traced);
    for (size_t i = 0; i < findings->cause_count; i++) {
        weft_array_release(inquiry->memory, &watch->seen[i].looks);
        weft_array_release(inquiry->memory, &watch->seen[i].samples);
    }
    weft_memory_release(inquiry->memory, watch, sizeof *watch);
    return told;
}
