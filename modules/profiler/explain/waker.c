// Which stall on another track held this one up. The other must have grown about as much, and have
// ended just before it. How soon that must be depends on how sure it is that this one was waiting.
#include "explain/inference.h"

enum {
    MOST_CASES_TRIED = 64,
    MOST_SUSPECTS = 8,       // the nearest in time are weighed
    WAKE_UP_NS = 500000,     // or a sixteenth of the wait
    SPIN_NOTICE_NS = 200000, // a spinning thread has seen the change by then
    SIGNAL_LEAD_NS = 20000,  // a zone that signals ends within this, unless it goes on working
    FEWEST_POLLS = 3,
};

typedef struct waiter {
    weft_inference *inference;
    const weft_stall *stall;
    weft_stall_case *known;
    weft_usual_pieces usual;
    int64_t end;       // of the part that is still to be accounted for
    bool last_part;    // that is the stall's own end
    bool announced;    // its name, the watcher or a fiber's switch says that it waits
    int64_t prompt_ns; // how long it may take to end once it is free to
} waiter;

typedef struct suspect {
    size_t index;
    const weft_stall *stall;
    int64_t gap_ns; // from its end to the waiter's
    weft_habit habit;
    int64_t begin, grown_ns; // of its track's stalls during the wait
    bool waits, marked;
} suspect;

typedef enum suspicion { CLEARED, COINCIDES, HELD_IT_UP } suspicion;

static int64_t magnitude(int64_t ns) {
    return WEFT_MAX(ns, -ns);
}

// The zone that its track began next, if that is another and began by `time`; otherwise 0.
static uint32_t zone_begun_by(const weft_clues *clues, const weft_stall *stall, int64_t time) {
    const weft_block *block = clues->snapshot->blocks.items[stall->block];
    const weft_track *track = weft_block_track(block, stall->track);
    const weft_spans spans = weft_block_column(block, track, stall->depth);
    const uint32_t next = weft_spans_find(block, spans, stall->end);
    if (next == spans.count || weft_span_begin(block, &spans.items[next]) > time) {
        return 0;
    }
    const uint32_t site =
        weft_catalog_canonical(clues->snapshot->catalog, weft_span_site(&spans.items[next]));
    return site == stall->site ? 0 : site;
}

// That is a zone which fills much of every frame and hands straight on to another. Its thread
// sleeps there or, where that is not known, spends longer there than in the next.
static bool is_wait_for_work(const weft_clues *clues, const weft_stall *stall) {
    const uint32_t next =
        stall->quiet && stall->site ? zone_begun_by(clues, stall, stall->end + WAKE_UP_NS) : 0;
    if (!next) {
        return false;
    }
    const double usual = weft_clues_zone(clues, stall->site)->usual_self_ns;
    const double cpu = (double)weft_usual_cpu_ns(clues, stall->thread);
    const double frame = (double)clues->baseline->median_ns;
    if (cpu < 0) {
        return usual >= frame / 2 && usual > weft_clues_zone(clues, next)->usual_total_ns;
    }
    return usual >= (frame - cpu) / 2 && usual > 2 * cpu;
}

static bool is_a_wait(const waiter *self, const weft_stall *stall, const weft_stall_case *known) {
    const weft_clues *clues = self->inference->clues;
    const weft_doing doing = known->conduct.doing;
    if (known->idle || known->named || known->marked || stall->suspended) {
        return true;
    }
    if (doing == WEFT_DOING_AWAITING || doing == WEFT_DOING_SPINNING) {
        return true;
    }
    return known->conduct.may_sleep && is_wait_for_work(clues, stall);
}

// A wait passes a hold-up on, but is not where one begins. The exception is a wait for something
// outside the program, such as a disk: one that began with a known waiter's, or is usually brief.
// NOLINTNEXTLINE(misc-no-recursion)
static bool may_hold_up(const waiter *self, size_t index) {
    const weft_stall *stall = &self->inference->stalls.items[index];
    const weft_stall_case *known = weft_stall_examine(self->inference, index);
    // One that the path has left for another track is further up this very chain.
    if (known->trying || (known->added && known->waker_count)) {
        return false;
    }
    if (!is_a_wait(self, stall, known) || known->marked) {
        return true;
    }
    if (weft_stall_find_wakers(self->inference, index)->waker_count) {
        return true;
    }
    const weft_clues *clues = self->inference->clues;
    const weft_zone_habits *zone = weft_clues_zone(clues, stall->site);
    const bool unshared = zone->self_ns <= 3 * (stall->end - stall->begin) / 2;
    if (!known->named || known->idle || !unshared || stall->true_end > self->end) {
        return false;
    }
    const bool began_with_it = stall->begin >= self->stall->begin - self->prompt_ns;
    const bool is_usually_brief = 8 * zone->usual_self_ns < (double)clues->baseline->median_ns;
    return (self->announced && began_with_it) ||
           (self->known->conduct.may_sleep && is_usually_brief);
}

// Adds up the track's stalls during the wait, up to the suspect.
// NOLINTNEXTLINE(misc-no-recursion)
static void measure_hold_up(const waiter *self, suspect *one) {
    const weft_stall *stalls = self->inference->stalls.items;
    one->begin = self->end;
    for (size_t i = one->index + 1; i-- > 0 && stalls[i].track == one->stall->track;) {
        const int64_t begin = WEFT_MAX(stalls[i].begin, self->stall->begin);
        const int64_t overlap = WEFT_MIN(stalls[i].end, self->end) - begin;
        if (overlap <= 0 || !may_hold_up(self, i)) {
            return;
        }
        const int64_t grown =
            one->habit >= WEFT_HABIT_HELPS ? stalls[i].grown_ns : stalls[i].unusual_ns;
        if (grown > 0) {
            one->grown_ns += WEFT_MIN(overlap, grown);
            one->begin = begin;
        }
    }
}

static int64_t longest_gap(const waiter *self, bool sure) {
    const int64_t frame = self->inference->clues->baseline->median_ns;
    const int64_t patient = WEFT_MIN(self->stall->grown_ns / 2, frame + self->prompt_ns);
    return sure ? WEFT_MAX(self->prompt_ns, patient) : self->prompt_ns;
}

static int64_t longest_overrun(const waiter *self) {
    return WEFT_MAX(WAKE_UP_NS, self->stall->grown_ns / 8);
}

// Here nothing but the timing says that the waiter was not simply slow by itself.
static suspicion judge_by_timing(const waiter *self, const suspect *one) {
    const weft_conduct *own = &self->known->conduct;
    const weft_conduct *other = &self->inference->cases.items[one->index].conduct;
    const int64_t grown = self->stall->grown_ns;
    const bool at_once = magnitude(one->gap_ns) <= SPIN_NOTICE_NS + self->usual.median_ns;
    if (one->habit == WEFT_HABIT_READY && at_once && one->gap_ns >= -SIGNAL_LEAD_NS) {
        return HELD_IT_UP;
    }
    if (own->state == WEFT_THREAD_UNKNOWN && !own->measured) {
        const bool striking = grown >= self->inference->clues->baseline->median_ns &&
                              one->gap_ns >= 0 && one->gap_ns <= grown / 50;
        return striking ? HELD_IT_UP : COINCIDES;
    }
    const bool polls = own->sleeps >= FEWEST_POLLS;
    if (!own->may_sleep || (own->doing == WEFT_DOING_SLEEPING && !polls)) {
        return COINCIDES;
    }
    // Of two that slept, either may have waited for the other. One that holds a lock begins first,
    // though the thread that it wakes may overtake it. One that is given a job ends first.
    if (other->may_sleep) {
        const bool held =
            one->stall->begin <= self->stall->begin && -one->gap_ns <= self->prompt_ns;
        const bool was_given =
            one->begin <= self->stall->begin + self->prompt_ns || !self->last_part;
        return held || (was_given && one->gap_ns >= -SIGNAL_LEAD_NS) ? HELD_IT_UP : COINCIDES;
    }
    return HELD_IT_UP;
}

// Whether its track went straight on with other zones, and stopped just before the waiter ended.
static bool stopped_work_by(const waiter *self, const suspect *one) {
    const weft_snapshot *snapshot = self->inference->clues->snapshot;
    const weft_block *block = snapshot->blocks.items[one->stall->block];
    const weft_track *track = weft_block_track(block, one->stall->track);
    for (uint32_t depth = 1; depth <= one->stall->depth; depth++) {
        const weft_spans spans = weft_block_column(block, track, depth);
        int64_t busy_until = one->stall->end;
        for (uint32_t i = weft_spans_find(block, spans, busy_until - 1); i < spans.count; i++) {
            const weft_span *span = &spans.items[i];
            if (weft_span_begin(block, span) > busy_until + SPIN_NOTICE_NS ||
                weft_site_is_idle(snapshot->catalog, weft_span_site(span))) {
                break;
            }
            busy_until = weft_span_end(block, span);
        }
        if (busy_until <= self->end + SIGNAL_LEAD_NS && self->end - busy_until <= self->prompt_ns) {
            return true;
        }
    }
    return false;
}

static suspicion judge_suspect(const waiter *self, const suspect *one) {
    const bool habitual = one->habit >= WEFT_HABIT_HELPS;
    // A thread that idles until it is given work may be given it for any reason.
    const bool for_work = self->known->idle && self->stall->track != self->inference->frame_thread;
    const bool slept = self->known->conduct.may_sleep && self->known->conduct.measured;
    const bool used_to_waiting = self->usual.follows_others || one->habit == WEFT_HABIT_READY;
    const bool sure = (self->announced && !for_work) ||
                      (habitual && self->known->conduct.may_sleep) ||
                      (slept && !for_work && (used_to_waiting || stopped_work_by(self, one)));
    if (!one->grown_ns || one->gap_ns > longest_gap(self, sure)) {
        return CLEARED;
    }
    if (self->known->paces && (!habitual || one->waits)) {
        return CLEARED;
    }
    const bool idled = self->inference->cases.items[one->index].idle ||
                       2 * one->stall->waiting_ns > one->stall->grown_ns;
    if ((one->waits && one->gap_ns < 0) || (idled && !habitual && !self->announced)) {
        return CLEARED;
    }
    const bool in_order = self->known->conduct.may_sleep || one->gap_ns >= -SIGNAL_LEAD_NS;
    // Workers that share too few cores are all off the CPU in the same zone, and all end together.
    const weft_thread_state state = self->known->conduct.state;
    if (one->stall->site == self->stall->site && !self->announced && state != WEFT_THREAD_ASLEEP) {
        return CLEARED;
    }
    if (self->announced || (habitual && in_order)) {
        return HELD_IT_UP;
    }
    return self->stall->true_end == INT64_MAX ? CLEARED : judge_by_timing(self, one);
}

// A quiet stall may be several calls in a row, and any of their ends may have woken a thread.
static int64_t end_of_stall_near(const weft_snapshot *snapshot, const weft_stall *stall,
                                 int64_t time) {
    if (!stall->quiet || !stall->depth || time >= stall->end || time <= stall->begin) {
        return stall->true_end;
    }
    const weft_block *block = snapshot->blocks.items[weft_snapshot_block_at(snapshot, time)];
    const weft_track *track = weft_block_track(block, stall->track);
    if (!track) {
        return stall->true_end;
    }
    const weft_spans spans = weft_block_column(block, track, stall->depth);
    const uint32_t next = weft_spans_find(block, spans, time);
    const int64_t ended =
        next && spans.items ? weft_span_end(block, &spans.items[next - 1]) : INT64_MIN;
    return ended > stall->begin && time - ended < stall->end - time ? ended : stall->true_end;
}

// The stalls that end nearest to the waiter, nearest first.
static size_t list_suspects(const waiter *self, suspect out[MOST_SUSPECTS]) {
    const weft_stall_list *stalls = &self->inference->stalls;
    const bool unended = self->last_part && self->stall->true_end == INT64_MAX;
    size_t count = 0;
    for (size_t i = 0; i < stalls->count; i++) {
        const weft_stall *stall = &stalls->items[i];
        const int64_t end = end_of_stall_near(self->inference->clues->snapshot, stall, self->end);
        const int64_t gap = unended && stall->end == self->end ? 0 : self->end - end;
        const bool apart = stall->track != self->stall->track &&
                           (stall->thread != self->stall->thread || self->stall->suspended);
        if (!apart || stall->begin >= self->end || stall->end <= self->stall->begin ||
            gap > longest_gap(self, true) || gap < -longest_overrun(self)) {
            continue;
        }
        size_t at = count;
        for (; at && magnitude(out[at - 1].gap_ns) > magnitude(gap); at--) {
        }
        if (at < MOST_SUSPECTS) {
            count += count < MOST_SUSPECTS;
            memmove(out + at + 1, out + at, (count - 1 - at) * sizeof *out);
            out[at] = (suspect){.index = i, .stall = stall, .gap_ns = gap};
        }
    }
    return count;
}

// What a suspect has going for it, apart from how near its end is.
static int standing_of_suspect(const waiter *self, const suspect *one) {
    const bool accounts =
        2 * one->grown_ns >= self->end - self->stall->begin - self->usual.median_ns;
    return accounts << 5 | one->marked << 4 | (int)WEFT_MIN(one->habit, WEFT_HABIT_HELPS) << 2 |
           !one->waits << 1 | (one->gap_ns >= -SIGNAL_LEAD_NS);
}

// In a pool, the workers that spin for a stuck one end just after it, and look as slow as it does.
static bool is_better_suspect(const waiter *self, const suspect *one, const suspect *best) {
    const int ahead = standing_of_suspect(self, one) - standing_of_suspect(self, best);
    if (ahead || one->habit < WEFT_HABIT_HELPS) {
        return ahead > 0;
    }
    const weft_zone_habits *zone = weft_clues_zone(self->inference->clues, best->stall->site);
    const int64_t usual_call = (int64_t)(zone->usual_total_ns / WEFT_MAX(zone->usual_calls, 1));
    const int64_t lead = one->gap_ns - best->gap_ns;
    return lead > 0 && lead <= usual_call + WEFT_MAX(WAKE_UP_NS, best->grown_ns / 16) &&
           5 * one->grown_ns >= 4 * best->grown_ns;
}

static void note_coincidence(const waiter *self, const suspect *one) {
    weft_inference *inference = self->inference;
    if (!self->last_part || one->waits || !one->stall->site ||
        2 * one->grown_ns < self->stall->grown_ns || magnitude(one->gap_ns) > self->prompt_ns) {
        return;
    }
    const weft_coincidence both = {self->stall->track, self->stall->site, one->stall->track,
                                   one->stall->site};
    inference->failed |=
        !weft_array_append(inference->clues->memory, &inference->coincidences, both);
}

// False if no suspect held up the part of the wait before `self->end`.
// NOLINTNEXTLINE(misc-no-recursion)
static bool choose_suspect(const waiter *self, suspect *best) {
    suspect suspects[MOST_SUSPECTS];
    const size_t count = list_suspects(self, suspects);
    bool found = false;
    for (suspect *one = suspects; one < suspects + count; one++) {
        const weft_stall_case *known = weft_stall_examine(self->inference, one->index);
        one->waits = is_a_wait(self, one->stall, known);
        one->marked = known->marked;
        one->habit = weft_habit_between(self->inference->clues, &self->usual, one->stall);
        measure_hold_up(self, one);
        const suspicion verdict = judge_suspect(self, one);
        if (verdict == COINCIDES) {
            note_coincidence(self, one);
        }
        if (verdict == HELD_IT_UP && (!found || is_better_suspect(self, one, best))) {
            *best = *one;
            found = true;
        }
    }
    return found;
}

// Several may have held it up in turn, as the holders of a lock do.
// NOLINTNEXTLINE(misc-no-recursion)
static void infer_wakers(waiter *self) {
    weft_stall_case *known = self->known;
    const int64_t least = weft_least_stall_ns(self->inference->clues);
    int64_t accounted = 0;
    suspect best;
    while (known->waker_count < WEFT_MAX_WAKERS && self->end - self->stall->begin >= least &&
           choose_suspect(self, &best)) {
        known->wakers[known->waker_count++] =
            (weft_found_wait){.begin = best.begin,
                              .end = WEFT_MIN(best.stall->end, self->end),
                              .track = self->stall->track,
                              .other = best.stall->track,
                              .site = self->stall->site,
                              .kind = WEFT_FOUND_TIMING,
                              .state = known->conduct.state,
                              .habit = best.habit,
                              .named = known->named,
                              .gap_ns = best.gap_ns};
        accounted += best.grown_ns;
        self->end = best.begin;
        self->last_part = false;
    }
    if (2 * accounted < self->stall->grown_ns) {
        known->waker_count = 0;
    }
}

// Each owner has the wait from the look before its first, or from the stall's beginning.
static void take_owners_from_looks(const waiter *self) {
    const weft_stall *stall = self->stall;
    const weft_looks looks =
        weft_clues_looks(self->inference->clues, stall->thread, stall->begin, stall->end);
    weft_stall_case *known = self->known;
    size_t owned = 0;
    weft_found_wait *latest = NULL;
    for (size_t i = looks.count; i-- > 0;) {
        const weft_sighting *look = &looks.items[i];
        if (!look->owner || look->owner == stall->thread) {
            continue;
        }
        owned++;
        if ((latest && latest->other == look->owner) || known->waker_count == WEFT_MAX_WAKERS) {
            continue;
        }
        if (latest) {
            latest->begin = look->time;
        }
        const bool to_the_end = !latest && i + 2 >= looks.count;
        latest = &known->wakers[known->waker_count++];
        *latest = (weft_found_wait){.begin = stall->begin,
                                    .end = to_the_end ? stall->end : look->time,
                                    .track = stall->track,
                                    .other = look->owner,
                                    .site = stall->site,
                                    .kind = WEFT_FOUND_OWNER};
    }
    known->waker_count = 2 * owned >= looks.count ? known->waker_count : 0;
}

static int64_t time_to_notice(const waiter *self) {
    const weft_conduct *conduct = &self->known->conduct;
    const int64_t grown = self->stall->grown_ns;
    const int64_t poll = conduct->sleeps >= FEWEST_POLLS ? grown / (int64_t)conduct->sleeps : 0;
    const int64_t usual = self->known->idle ? 0 : self->usual.median_ns;
    const int64_t own_work = WEFT_MIN(usual + usual / 2, grown / 4);
    return own_work + WEFT_MAX(WAKE_UP_NS, grown / 16) + WEFT_MIN(conduct->ready_ns, grown / 2) +
           poll + poll / 2;
}

// A run of short zones is work, unless they are themselves waits or the thread slept between them.
static bool could_be_waiting(const weft_stall *stall, const weft_stall_case *known) {
    if (known->marked || known->conduct.doing == WEFT_DOING_BLOCKED) {
        return false;
    }
    return stall->quiet || known->named || known->conduct.state == WEFT_THREAD_ASLEEP;
}

// NOLINTNEXTLINE(misc-no-recursion)
weft_stall_case *weft_stall_find_wakers(weft_inference *inference, size_t index) {
    weft_stall_case *known = weft_stall_examine(inference, index);
    const weft_stall *stall = &inference->stalls.items[index];
    if (known->tried || inference->cases_tried == MOST_CASES_TRIED ||
        !could_be_waiting(stall, known)) {
        return known;
    }
    inference->cases_tried++;
    known->tried = known->trying = true;
    waiter *self = weft_memory_allocate_zeroed(inference->clues->memory, sizeof *self);
    if (self) {
        const weft_doing doing = known->conduct.doing;
        self->inference = inference;
        self->stall = stall;
        self->known = known;
        self->end = stall->end;
        self->last_part = true;
        self->announced = known->named || stall->suspended || doing == WEFT_DOING_AWAITING ||
                          doing == WEFT_DOING_SPINNING;
        weft_usual_pieces_of(inference->clues, stall, &self->usual);
        self->prompt_ns = time_to_notice(self);
        take_owners_from_looks(self);
    }
    if (self && !known->waker_count) {
        infer_wakers(self);
    }
    inference->failed |= !self;
    weft_memory_release(inference->clues->memory, self, sizeof *self);
    known->trying = false;
    return known;
}
