// A thread's zones may add up to more than its CPU time. Over a batch of readings, the zones whose
// self time best accounts for the difference are taken to be asleep.
#include "explain/sleepers.h"

#include <string.h>

enum {
    SLEEPER_SUSPECTS = 8, // a thread's zones with the most self time in a batch
    SLEEPER_BATCH = 32,   // readings
    SLEEPER_STEPS = 8,    // of a coarse clock, whose readings are joined until they have so many
    SLEEPER_TALLIES = 16, // zones that are followed between two readings
};

typedef struct self_tally {
    int64_t ns;
    uint32_t site;
    bool outlasts; // a call of it spans a whole block, as a thread's main loop does
} self_tally;

typedef struct sleep_reading {
    int64_t cpu_ns, off_ns; // the second is how much more time the zones took
    int64_t ready_ns;       // waiting for a core, in any zone; 0 if that is not known
    self_tally largest[SLEEPER_SUSPECTS / 2];
} sleep_reading;

typedef struct read_thread {
    uint32_t name;
    bool ended;
    int64_t zones_ns, cpu_ns; // since the last reading, like the tallies
    self_tally tallies[SLEEPER_TALLIES];
    size_t reading_count;
    sleep_reading readings[SLEEPER_BATCH];
} read_thread;

typedef struct sleep_vote {
    int64_t asleep_ns, awake_ns;
} sleep_vote;

void weft_sleepers_init(weft_sleepers *sleepers, weft_memory *memory, const weft_catalog *catalog) {
    *sleepers = (weft_sleepers){.walk = {.memory = memory, .catalog = catalog}};
    weft_map_init(&sleepers->threads, memory, sizeof(read_thread), SIZE_MAX);
    weft_map_init(&sleepers->votes, memory, sizeof(sleep_vote), SIZE_MAX);
}

void weft_sleepers_clear(weft_sleepers *sleepers) {
    weft_map_clear(&sleepers->threads);
    weft_map_clear(&sleepers->votes);
    sleepers->walk.unended.count = 0;
    sleepers->has_any = false;
}

void weft_sleepers_release(weft_sleepers *sleepers) {
    weft_array_release(sleepers->walk.memory, &sleepers->readings);
    weft_map_release(&sleepers->threads);
    weft_map_release(&sleepers->votes);
    weft_busy_walk_release(&sleepers->walk);
}

// In a full table, the smallest makes way for a larger.
static void add_self_tally(self_tally *tallies, size_t count, self_tally added) {
    self_tally *least = tallies;
    for (self_tally *tally = tallies; tally < tallies + count; tally++) {
        if (tally->site == added.site) {
            tally->ns += added.ns;
            tally->outlasts |= added.outlasts;
            return;
        }
        least = tally->ns < least->ns ? tally : least;
    }
    *least = least->ns < added.ns ? added : *least;
}

static void tally_busy_piece(void *context, const weft_busy_piece *piece) {
    const uint32_t throughout = WEFT_SPAN_CONTINUED | WEFT_SPAN_CONTINUES;
    const weft_busy_level *zone = &piece->levels[piece->depth];
    read_thread *thread = context;
    const int64_t ns = piece->end - piece->begin;
    thread->zones_ns += ns;
    add_self_tally(thread->tallies, SLEEPER_TALLIES,
                   (self_tally){ns, zone->site, (zone->flags & throughout) == throughout});
}

static int64_t self_time_in(const sleep_reading *reading, uint32_t site) {
    int64_t ns = 0;
    for (size_t i = 0; i < WEFT_COUNT_OF(reading->largest); i++) {
        ns += reading->largest[i].site == site ? reading->largest[i].ns : 0;
    }
    return ns;
}

static bool is_lower_case_letter(char letter) {
    return letter >= 'a' && letter <= 'z';
}

// As a word of its own, so that "joint" and "spark" do not count.
static bool name_suggests_wait(const char *name) {
    static const char *const words[] = {"wait", "waiting", "await",   "sleep", "idle", "join",
                                        "sync", "vsync",   "barrier", "fence", "park"};
    for (const char *at = name; *at;) {
        char word[16] = {(char)(*at | 0x20)};
        size_t length = 1;
        const bool in_capitals = !is_lower_case_letter(at[0]) && at[1] >= 'A' && at[1] <= 'Z';
        for (at++; is_lower_case_letter(word[0]) &&
                   (in_capitals ? *at >= 'A' && *at <= 'Z' : is_lower_case_letter(*at));
             at++) {
            word[WEFT_MIN(length, sizeof word - 2)] = (char)(*at | 0x20);
            length++;
        }
        for (size_t i = 0; i < WEFT_COUNT_OF(words); i++) {
            if (strcmp(word, words[i]) == 0) {
                return true;
            }
        }
    }
    return false;
}

// How much better the readings are accounted for if the zone sleeps; 0 if they do not show that it
// does. Its name or its length only decides between zones that the readings leave open. Losing the
// CPU in its work makes a zone fit loosely at best.
static double gain_if_asleep(const weft_catalog *catalog, const read_thread *thread,
                             self_tally suspect) {
    const bool likely =
        suspect.outlasts || name_suggests_wait(weft_catalog_name(catalog, suspect.site));
    double self = 0, covered = 0, beyond_cpu = 0, error_before = 0, error_after = 0;
    for (const sleep_reading *reading = thread->readings;
         reading < thread->readings + thread->reading_count; reading++) {
        const double ns = (double)self_time_in(reading, suspect.site);
        const int64_t ready_ns = likely ? 0 : reading->ready_ns; // a wait includes its waking
        const double off = (double)(reading->off_ns - ready_ns);
        self += ns;
        covered += WEFT_MAX(WEFT_MIN(ns, off), 0);
        beyond_cpu += WEFT_MAX(ns - (double)(reading->cpu_ns + ready_ns), 0);
        error_before += off * off;
        error_after += (off - ns) * (off - ns);
    }
    const bool shown = beyond_cpu >= 0.6 * self || error_after <= 0.02 * error_before;
    if (covered < 0.8 * self || !(likely || shown)) {
        return 0;
    }
    return (error_before - error_after) * (likely ? 3 : 1);
}

static bool cast_sleep_vote(weft_sleepers *sleepers, const read_thread *thread, self_tally zone,
                            bool asleep) {
    const uint64_t tags[] = {1, (uint64_t)thread->name + 2};
    for (size_t i = 0; i < WEFT_COUNT_OF(tags); i++) {
        sleep_vote *vote = weft_map_insert(&sleepers->votes, (weft_map_key){zone.site, tags[i]});
        if (!vote) {
            return false;
        }
        *(asleep ? &vote->asleep_ns : &vote->awake_ns) += zone.ns;
    }
    sleepers->has_any |= asleep;
    return true;
}

static self_tally *likeliest_sleeper(const weft_catalog *catalog, const read_thread *thread,
                                     self_tally suspects[SLEEPER_SUSPECTS]) {
    self_tally *best = NULL;
    double most = 0;
    for (self_tally *suspect = suspects; suspect < suspects + SLEEPER_SUSPECTS; suspect++) {
        const double gain = suspect->ns ? gain_if_asleep(catalog, thread, *suspect) : 0;
        if (gain > most) {
            most = gain;
            best = suspect;
        }
    }
    return best;
}

static bool judge_sleep_readings(weft_sleepers *sleepers, read_thread *thread) {
    self_tally suspects[SLEEPER_SUSPECTS] = {0};
    for (size_t i = 0; i < thread->reading_count; i++) {
        for (size_t at = 0; at < WEFT_COUNT_OF(thread->readings[i].largest); at++) {
            add_self_tally(suspects, SLEEPER_SUSPECTS, thread->readings[i].largest[at]);
        }
    }
    for (self_tally *sleeper;
         (sleeper = likeliest_sleeper(sleepers->walk.catalog, thread, suspects));) {
        if (!cast_sleep_vote(sleepers, thread, *sleeper, true)) {
            return false;
        }
        for (size_t i = 0; i < thread->reading_count; i++) {
            thread->readings[i].off_ns -= self_time_in(&thread->readings[i], sleeper->site);
        }
        sleeper->ns = 0;
    }
    thread->reading_count = 0;
    for (size_t i = 0; i < SLEEPER_SUSPECTS; i++) {
        if (suspects[i].ns && !cast_sleep_vote(sleepers, thread, suspects[i], false)) {
            return false;
        }
    }
    return true;
}

static bool take_sleep_reading(weft_sleepers *sleepers, const weft_usage *usage) {
    read_thread *thread = weft_map_find(&sleepers->threads, (weft_map_key){usage->track, 1});
    if (!thread || !thread->zones_ns) {
        return true;
    }
    thread->cpu_ns += usage->cpu_ns;
    if (thread->zones_ns < SLEEPER_STEPS * usage->step_ns) {
        return true;
    }
    sleep_reading *reading = &thread->readings[thread->reading_count++];
    *reading = (sleep_reading){.cpu_ns = thread->cpu_ns,
                               .off_ns = thread->zones_ns - thread->cpu_ns,
                               .ready_ns = usage->has_ready ? usage->ready_ns : 0};
    for (size_t i = 0; i < SLEEPER_TALLIES; i++) {
        add_self_tally(reading->largest, WEFT_COUNT_OF(reading->largest), thread->tallies[i]);
    }
    memset(thread->tallies, 0, sizeof thread->tallies);
    thread->zones_ns = thread->cpu_ns = 0;
    return thread->reading_count < SLEEPER_BATCH || judge_sleep_readings(sleepers, thread);
}

static bool tally_threads_of(weft_sleepers *sleepers, const weft_block *block) {
    if (!weft_busy_walk_enter(&sleepers->walk, block)) {
        return false;
    }
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        if (track->kind != WEFT_TRACK_THREAD || track->id == sleepers->ignored_thread) {
            continue;
        }
        read_thread *thread = weft_map_insert(&sleepers->threads, (weft_map_key){track->id, 1});
        if (!thread) {
            return false;
        }
        thread->name = track->name;
        weft_busy_walk_thread(&sleepers->walk, track, block->begin, block->end, tally_busy_piece,
                              thread);
    }
    return true;
}

static bool retire_ended_threads(weft_sleepers *sleepers, const weft_block *block) {
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        read_thread *thread =
            track->ended ? weft_map_find(&sleepers->threads, (weft_map_key){track->id, 1}) : NULL;
        if (!thread) {
            continue;
        }
        if (!judge_sleep_readings(sleepers, thread)) {
            return false;
        }
        weft_map_remove(&sleepers->threads, thread);
    }
    return true;
}

static bool add_frame_to_sleepers(weft_sleepers *sleepers, weft_frames frame) {
    const weft_blocks blocks = weft_frames_blocks(frame);
    sleepers->readings.count = 0;
    bool added = weft_usage_add(frame, sleepers->walk.memory, &sleepers->readings);
    if (!sleepers->readings.count && !sleepers->threads.count) {
        return added; // as on a clock of the program's own
    }
    for (size_t i = 0; added && i < blocks.count; i++) {
        added = tally_threads_of(sleepers, blocks.items[i]);
    }
    for (size_t i = 0; added && i < sleepers->readings.count; i++) {
        added = take_sleep_reading(sleepers, &sleepers->readings.items[i]);
    }
    for (size_t i = 0; added && i < blocks.count; i++) {
        added = retire_ended_threads(sleepers, blocks.items[i]);
    }
    return added;
}

bool weft_sleepers_add(weft_sleepers *sleepers, weft_frames frames) {
    for (size_t i = 0; i < frames.count; i++) {
        if (!add_frame_to_sleepers(sleepers, (weft_frames){frames.snapshot, frames.first + i, 1})) {
            return false;
        }
    }
    return true;
}

bool weft_sleepers_finish(weft_sleepers *sleepers) {
    size_t cursor = 0;
    weft_map_key key;
    for (read_thread *thread; (thread = weft_map_next(&sleepers->threads, &cursor, &key));) {
        if (!judge_sleep_readings(sleepers, thread)) {
            return false;
        }
    }
    weft_map_clear(&sleepers->threads);
    return true;
}

bool weft_sleepers_have(const weft_sleepers *sleepers, const weft_track *thread, uint32_t site) {
    if (!sleepers->has_any) {
        return false;
    }
    const sleep_vote *vote =
        weft_map_find(&sleepers->votes, (weft_map_key){site, (uint64_t)thread->name + 2});
    vote = vote ? vote : weft_map_find(&sleepers->votes, (weft_map_key){site, 1});
    return vote && vote->asleep_ns > vote->awake_ns;
}
