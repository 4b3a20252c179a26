// A week of play on a scripted clock, at ten frames a second. Memory must stay flat, and no call on
// the game's thread may be slow.  Usage: bench_week [DAYS]
#include "tests/bench/support/measure.h"

#include "session/session.h"

#include <weft/explain.h>
#include <weft/results.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MS INT64_C(1000000)
#define DAY_NS (86400000 * MS)
#define FRAME_NS (100 * MS)
#define HITCH_NS (400 * MS)

enum { DAYS = 7, LEVELS = 12, ASSETS = 500, LOAD_ZONES = 50000, ACTORS = 500, LIVE_BLOCKS = 1000 };
// Periods, in frames.
enum { LEVEL = 12000, HITCH = 3001, THREAD = 100, NEW_ACTOR = 10, MESSAGE = 50, QUERY = 600 };

typedef enum call { FRAME, FRAME_AFTER_LOAD, MARKS, LOAD_MARKS, READING, CALLS } call;

static const char *const call_names[CALLS] = {
    "the dearest weft_frame",
    "the dearest that ends a load",
    "the dearest frame's worth of marks",
    "the dearest 100 zones of a load",
    "the dearest reading of figures and hitches",
};

typedef struct actor {
    weft_fiber fiber;
    weft_zone script, wait;
} actor;

static struct {
    uint64_t counter; // what the clock reads
    int64_t played_ns;
    uint64_t frames, zones, suspends;
    actor actors[ACTORS];
    weft_lock lock;
    double dearest_ns[CALLS], frames_ns;
    uint64_t dearest_frame[CALLS];
} game;

static uint64_t read_clock(void *context) {
    (void)context;
    return game.counter;
}

static void pass(int64_t ns) {
    game.counter += (uint64_t)ns;
    game.played_ns += ns;
}

// Returns the thread's time now.
static double note_cost(call what, double began) {
    const double now = thread_ns();
    if (now - began > game.dearest_ns[what]) {
        game.dearest_ns[what] = now - began;
        game.dearest_frame[what] = game.frames;
    }
    return now;
}

static weft_zone begin_zone(const char *name) {
    game.zones++;
    return weft_zone_begin(&(weft_source){.channel = "game", .name = name});
}

static void spend(const char *name, int64_t ns) {
    const weft_zone zone = begin_zone(name);
    pass(ns);
    weft_zone_end(zone);
}

static void replace_actor(actor *who) {
    if (who->fiber.id) {
        weft_fiber_enter(who->fiber);
        weft_zone_end(who->wait);
        weft_zone_end(who->script);
        weft_fiber_destroy(who->fiber);
    }
    weft_fiber_enter(who->fiber = weft_fiber_create("actor", 0));
    who->script = begin_zone("script");
    who->wait = begin_zone("wait");
    weft_fiber_leave();
}

static void wake_actor(actor *who) {
    weft_fiber_enter(who->fiber);
    weft_zone_end(who->wait);
    spend("think", MS);
    who->wait = begin_zone("wait");
    weft_fiber_leave();
}

static void *decode(void *unused) {
    spend("decode", 2 * MS);
    return unused;
}

static void run_short_thread(void) {
    pthread_t thread;
    require(pthread_create(&thread, NULL, decode, NULL) == 0, "a thread starts");
    pthread_join(thread, NULL);
}

static void mark_memory_and_lock(void) {
    const uintptr_t address = 64 * (1 + game.frames % LIVE_BLOCKS);
    static bool is_live[LIVE_BLOCKS];
    weft_lock_wait(game.lock);
    weft_lock_acquired(game.lock);
    if (is_live[game.frames % LIVE_BLOCKS]) {
        WEFT_FREE("heap", address);
    }
    WEFT_ALLOC("heap", address, 48);
    is_live[game.frames % LIVE_BLOCKS] = true;
    weft_lock_released(game.lock);
}

static void mark_frame(void) {
    const weft_zone update = begin_zone("update");
    spend("physics", 20 * MS + (int64_t)(game.frames * 7919 % 1000) * 1000);
    wake_actor(&game.actors[game.frames * 7 % ACTORS]);
    mark_memory_and_lock();
    { WEFT_ZONEF("game", "entity %llu", (unsigned long long)game.frames); }
    game.zones++;
    if (game.frames % NEW_ACTOR == 0) {
        replace_actor(&game.actors[game.frames / NEW_ACTOR % ACTORS]);
    }
    if (game.frames % MESSAGE == 0) {
        WEFT_MESSAGE("wave %llu", (unsigned long long)game.frames);
    }
    if (game.frames % HITCH == 0) {
        spend("stall", HITCH_NS);
    }
    weft_zone_end(update);
    WEFT_PLOT("entities", (double)(game.frames % 97));
    spend("render", 75 * MS);
}

static void end_frame(call what, double began) {
    weft_frame();
    game.frames_ns += note_cost(what, began) - began;
    game.frames++;
}

// Five seconds with no frame. Every other load is left to count as a hitch.
static void load_level(void) {
    const unsigned level = (unsigned)(game.frames / LEVEL % LEVELS);
    char name[32];
    snprintf(name, sizeof name, "level %u", level);
    if (level % 2) {
        weft_hitch_excuse();
    }
    double began = thread_ns();
    weft_section(name);
    for (unsigned i = 1; i <= LOAD_ZONES; i++) {
        snprintf(name, sizeof name, "asset %u of %u", i % ASSETS, level);
        spend(name, 5000 * MS / LOAD_ZONES);
        if (i % 100 == 0) {
            replace_actor(&game.actors[i / 100 % ACTORS]);
            began = note_cost(LOAD_MARKS, began);
        }
    }
    end_frame(FRAME_AFTER_LOAD, began);
}

static void read_figures(void) {
    const double began = thread_ns();
    weft_stats recent, all;
    weft_status status;
    weft_hitch latest;
    require(weft_stats_get("game/render", 60, &recent) == 0, "a zone has figures");
    require(weft_stats_get("game/render", WEFT_SINCE_RESET, &all) == 0, "and since the start");
    require(weft_status_get(&status) == 0, "Weft is running");
    weft_hitch_list(&latest, 1);
    note_cost(READING, began);
    require(recent.time.last_ns == 75 * MS, "its time is right");
}

static void play_frame(void) {
    if (game.frames % LEVEL == 0) {
        load_level();
    }
    const int64_t end = game.played_ns + FRAME_NS;
    if (game.frames % THREAD == 0) {
        run_short_thread();
    }
    const double began = thread_ns();
    mark_frame();
    pass(WEFT_MAX(end - game.played_ns, 0));
    end_frame(FRAME, note_cost(MARKS, began));
    if (game.frames % QUERY == QUERY / 2) {
        read_figures();
    }
}

typedef struct day {
    double frame_ns, other_mib, resident_mib, frames_kept;
} day;

static double resident_mib(void) {
    char text[64] = "", *pages;
    FILE *file = fopen("/proc/self/statm", "r");
    require(file && fgets(text, sizeof text, file), "the system gives resident memory");
    fclose(file);
    strtoul(text, &pages, 10);
    return strtod(pages, NULL) * (double)sysconf(_SC_PAGESIZE) / (1 << 20);
}

// It ends with a suspend, after which the counter starts again.
static day play_day(void) {
    const uint64_t first = game.frames;
    const int64_t end = game.played_ns + DAY_NS;
    game.frames_ns = 0;
    while (game.played_ns < end) {
        play_frame();
    }
    game.counter = 0;
    game.suspends++;
    weft_session *session = weft_session_hold();
    const weft_history_extent kept = weft_history_frames(&session->history);
    const size_t other =
        atomic_load(&session->memory.used) - weft_history_count(&session->history).bytes;
    weft_session_let_go();
    return (day){game.frames_ns / (double)(game.frames - first), (double)other / (1 << 20),
                 resident_mib(), (double)(kept.end - kept.first)};
}

// Running out of names is the game's own fault.
static void check_problem(void *context, const char *kind, const weft_source *source,
                          uint64_t count) {
    (void)context, (void)source;
    const bool of_suspends = strcmp(kind, "clock_backwards") == 0 && count == game.suspends;
    require(of_suspends || strcmp(kind, "too_many_names") == 0, kind);
}

static void require_all_recorded(void) {
    do {
        play_frame();
    } while (game.frames % HITCH != 100 || game.frames % LEVEL < 1000);
    weft_status status;
    weft_status_get(&status);
    require(!status.zones_dropped, "nothing is dropped");
    require(status.zones_kept + status.zones_aged_out == game.zones, "every zone is counted");
    weft_problems_walk(check_problem, NULL);
    weft_explanation worst;
    weft_cause cause;
    require(weft_explain(WEFT_WORST_FRAME, &worst, &cause, 1) == 0, "a hitch is explained");
    require(worst.frame % HITCH == 0 && strstr(worst.text, "game/stall"), "by its true cause");
}

int main(int count, char **words) {
    const long days = count > 1 ? strtol(words[1], NULL, 10) : DAYS;
    require(days >= 2, "there are two days to compare");
    require(weft_init(&(weft_config){.clock.read = read_clock}) == 0, "Weft starts");
    weft_channel_enable(WEFT_OWN_CHANNEL, false);
    game.lock = weft_lock_create("heap");
    day second = {0}, last = {0};
    for (long i = 1; i <= days; i++) {
        last = play_day();
        second = i == 2 ? last : second;
        printf("  day %ld: weft_frame %.2f us; %.0f frames kept; %.1f MiB besides them; "
               "%.0f MiB resident\n",
               i, last.frame_ns / 1000, last.frames_kept, last.other_mib, last.resident_mib);
    }
    require_all_recorded();
    printf("  %llu frames and %llu zones\n", (unsigned long long)game.frames,
           (unsigned long long)game.zones);
    report("resident memory, against the second day", last.resident_mib / second.resident_mib,
           "times", 1.02);
    report("Weft's memory besides the history, the same", last.other_mib / second.other_mib,
           "times", 1.05);
    report("the average weft_frame, the same", last.frame_ns / second.frame_ns, "times", 1.5);
    for (call what = 0; what < CALLS; what++) {
        char unit[48];
        snprintf(unit, sizeof unit, "ms, in frame %llu",
                 (unsigned long long)game.dearest_frame[what]);
        report(call_names[what], game.dearest_ns[what] / 1e6, unit, 2);
    }
    weft_shutdown();
    return bench_status();
}
