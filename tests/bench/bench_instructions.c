// What marks cost in instructions, the caller's loop included. For each workload this program runs
// itself under callgrind, which counts only inside `counted`. With a workload's number as its
// argument, it is that run.
#include "tests/bench/support/child.h"
#include "tests/bench/support/measure.h"
#include "tests/bench/support/zone_trees.h"

#include "session/session.h"

#include <weft/explain.h>
#include <weft/results.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OPERATIONS = 10000, WARM_UP_FRAMES = 3, COUNTED_FRAMES = 20, NAMES = 100, CHANNELS = 1000 };
// The smallest whose blocks are as large as the default budget's, so that it fills soonest.
#define BUDGET ((size_t)128 << 20)

static char names[NAMES][16], channels[CHANNELS][16];

static void zones(void) {
    for (int i = 0; i < OPERATIONS; i++) {
        WEFT_ZONE("bench", "empty");
    }
}

static void nested_zones(void) {
    record_zone_trees(OPERATIONS);
}

static void chained_zones(void) {
    WEFT_BEGIN(zone, "bench", "chained");
    for (int i = 1; i < OPERATIONS; i++) {
        WEFT_NEXT(zone, "bench", "chained");
    }
    WEFT_END(zone);
}

static void recursive_zones(void) {
    enum { DEPTH = 10 };
    for (int tree = 0; tree < OPERATIONS / DEPTH; tree++) {
        weft_zone open[DEPTH];
        for (int i = 0; i < DEPTH; i++) {
            WEFT_BEGIN(zone, "bench", "recursive");
            open[i] = zone;
        }
        for (int i = DEPTH; i-- > 0;) {
            WEFT_END(open[i]);
        }
    }
}

static void jobs(void) {
    for (int i = 0; i < OPERATIONS; i++) {
        const weft_job job = weft_job_submit("update");
        weft_job_finish(weft_job_start(job), job);
    }
}

static void locks(void) {
    const weft_lock lock = weft_lock_create("queue");
    for (int i = 0; i < OPERATIONS; i++) {
        weft_lock_wait(lock);
        weft_lock_acquired(lock);
        weft_lock_released(lock);
    }
}

static void plots(void) {
    for (int i = 0; i < OPERATIONS; i++) {
        WEFT_PLOT("speed", i);
    }
}

static void allocations(void) {
    static char heap[OPERATIONS];
    for (int i = 0; i < OPERATIONS; i++) {
        WEFT_ALLOC("heap", &heap[i], 1);
        WEFT_FREE("heap", &heap[i]);
    }
}

static void named_zones(void) {
    for (int round = 0; round < OPERATIONS / NAMES; round++) {
        for (int i = 0; i < NAMES; i++) {
            weft_zone_end(weft_zone_begin(&(weft_source){.channel = "bench", .name = names[i]}));
        }
    }
}

static void named_zones_with_places(void) {
    weft_source source = {.channel = "bench", .file = __FILE__, .function = __func__, .line = 1};
    for (int i = 0; i < OPERATIONS; i++) {
        source.name = names[i % NAMES];
        weft_zone_end(weft_zone_begin(&source));
    }
}

// These two are as in a shared library, whose constants must be compared as text.
static void named_zones_in_a_changeable_channel(void) {
    static char channel[] = "bench";
    for (int round = 0; round < OPERATIONS / NAMES; round++) {
        for (int i = 0; i < NAMES; i++) {
            weft_zone_end(weft_zone_begin(&(weft_source){.channel = channel, .name = names[i]}));
        }
    }
}

static void named_zones_with_changeable_places(void) {
    static char channel[] = "bench", file[] = __FILE__, function[] = "named_zones_with_places";
    weft_source source = {.channel = channel, .file = file, .function = function, .line = 1};
    for (int i = 0; i < OPERATIONS; i++) {
        source.name = names[i % NAMES];
        weft_zone_end(weft_zone_begin(&source));
    }
}

static void named_zones_in_one_buffer(void) {
    char name[sizeof names[0]];
    for (int i = 0; i < OPERATIONS; i++) {
        memcpy(name, names[i % NAMES], sizeof name);
        weft_zone_end(weft_zone_begin(&(weft_source){.channel = "bench", .name = name}));
    }
}

static void one_name_in_many_channels(void) {
    for (int i = 0; i < OPERATIONS; i++) {
        weft_zone_end(
            weft_zone_begin(&(weft_source){.channel = channels[i % CHANNELS], .name = "update"}));
    }
}

static void switch_channel_off(void) {
    weft_channel_enable("bench", false);
}

static void switch_pool_off(void) {
    weft_pool_enable("heap", false);
}

// As many marks as the other workloads have zones.
static void lone_allocations(void) {
    for (int i = 0; i < OPERATIONS; i++) {
        WEFT_ALLOC("heap", names, 1);
    }
}

static void mute_zones(void) {
    weft_zone_mute("bench/*", true);
}

typedef struct workload {
    const char *what;
    void (*run)(void);
    double limit;
    uint64_t zones, events; // that each operation records
    bool counts_frame;      // weft_frame is counted, and not the marks
} workload;

static const workload workloads[] = {
    {"a zone in a fiber", zones, 60, 1, 0, false},
    {"weft_frame, a zone: one name, not nested", zones, 50, 1, 0, true},
    {"weft_frame, a zone: 100 names, nested three deep", nested_zones, 50, 1, 0, true},
    {"weft_frame, a zone: WEFT_NEXT", chained_zones, 0, 1, 0, true},
    {"weft_frame, a zone: one name, ten deep", recursive_zones, 0, 1, 0, true},
    {"a job's submit, start and finish", jobs, 300, 1, 3, false},
    {"a lock's wait, acquire and release", locks, 200, 0, 3, false},
    {"a plot", plots, 60, 0, 1, false},
    {"an allocation and its free", allocations, 120, 0, 2, false},
    {"a zone named at run time", named_zones, 150, 1, 0, false},
    {"  with a file and a function too", named_zones_with_places, 150, 1, 0, false},
    {"  with no constant of the executable", named_zones_in_a_changeable_channel, 0, 1, 0, false},
    {"  the same, with a file and a function", named_zones_with_changeable_places, 0, 1, 0, false},
    {"  from one buffer, whose text changes each time", named_zones_in_one_buffer, 0, 1, 0, false},
    {"  one name in 1,000 channels", one_name_in_many_channels, 0, 1, 0, false},
};

// These record nothing.
static const struct {
    const char *what;
    void (*run)(void), (*silence)(void);
} silenced[] = {
    {"a zone whose channel is off", zones, switch_channel_off},
    {"  a muted one", zones, mute_zones},
    {"  an allocation whose pool is off", lone_allocations, switch_pool_off},
    {"a zone named at run time, whose channel is off", named_zones, switch_channel_off},
    {"  a muted one", named_zones, mute_zones},
};

// Callgrind finds it by name.
WEFT_OUT_OF_LINE void counted(void (*run)(void));
WEFT_OUT_OF_LINE void counted(void (*run)(void)) {
    run();
    __asm__ volatile(""); // no tail call
}

static weft_status current_status(void) {
    weft_status status;
    require(weft_status_get(&status) == 0, "Weft is running");
    return status;
}

static uint64_t events_in_history(void) {
    weft_session *session = weft_session_hold();
    uint64_t events = 0;
    for (const weft_block *block = session->history.newest_block; block; block = block->previous) {
        for (const weft_event *event = block->events; event < block->events + block->event_count;
             event++) {
            const uint64_t summed = weft_event_allocations(event) + weft_event_frees(event);
            events += summed ? summed : event->kind <= WEFT_EVENT_JOB_WAIT_END; // those of marks
        }
    }
    weft_session_let_go();
    return events;
}

// `silence` may be NULL.
static void run_workload(const workload *work, void (*silence)(void)) {
    for (int i = 0; i < CHANNELS; i++) {
        snprintf(channels[i], sizeof channels[i], "script %d", i);
    }
    for (int i = 0; i < NAMES; i++) {
        snprintf(names[i], sizeof names[i], "script %d", i);
    }
    require(weft_init(&(weft_config){.memory_budget = BUDGET}) == 0, "Weft starts");
    // Under callgrind a frame may be slow enough to pass for a load, in which marks collect.
    weft_session_hold()->recorder.relieve = NULL;
    weft_session_let_go();
    weft_channel_enable(WEFT_OWN_CHANNEL, false);
    if (silence) {
        silence();
    }
    // Frames under callgrind are uneven, and copying a hitch would be counted.
    require(weft_hitch_configure(&(weft_hitch_config){.median_factor = -1}) == 0, "no hitches");
    weft_fiber_enter(weft_fiber_create("bench", 0));
    uint64_t operations = 0;
    for (int frame = 0; frame < WARM_UP_FRAMES; operations += OPERATIONS) {
        work->run();
        weft_frame();
        frame += !work->counts_frame || current_status().zones_aged_out;
    }
    for (int frame = 0; frame < COUNTED_FRAMES; frame++, operations += OPERATIONS) {
        if (work->counts_frame) {
            work->run();
            counted(weft_frame);
        } else {
            counted(work->run);
            weft_frame();
        }
    }
    const weft_status status = current_status();
    require(!status.zones_dropped && !status.problems, "nothing is dropped");
    require(status.zones_kept + status.zones_aged_out == operations * work->zones,
            "every zone is recorded");
    require(work->counts_frame || events_in_history() == operations * work->events,
            "every event is recorded");
    weft_shutdown();
}

static double read_total(const char *path) {
    FILE *file = fopen(path, "r");
    require(file != NULL, "callgrind writes its counts");
    static const char label[] = "totals:";
    double total = 0;
    for (char line[256]; fgets(line, sizeof line, file);) {
        if (strncmp(line, label, strlen(label)) == 0) {
            total = strtod(line + strlen(label), NULL);
        }
    }
    fclose(file);
    require(total > 0, "callgrind counts something");
    return total;
}

static double count_instructions(char *program, size_t index) {
    char path[] = "/tmp/weft-callgrind-XXXXXX", output[64], number[24];
    const int file = mkstemp(path);
    require(file >= 0, "a scratch file is made");
    close(file);
    snprintf(output, sizeof output, "--callgrind-out-file=%s", path);
    snprintf(number, sizeof number, "%zu", index);
    run_child(NULL, 0,
              (char *[]){"/usr/bin/env", "valgrind", "--quiet", "--tool=callgrind",
                         "--toggle-collect=counted", output, program, number, NULL});
    const double total = read_total(path);
    remove(path);
    return total / (OPERATIONS * COUNTED_FRAMES);
}

int main(int count, char **words) {
    if (count > 1) {
        const size_t index = strtoul(words[1], NULL, 10);
        const size_t quiet = index - WEFT_COUNT_OF(workloads);
        if (index < WEFT_COUNT_OF(workloads)) {
            run_workload(&workloads[index], NULL);
            return 0;
        }
        require(quiet < WEFT_COUNT_OF(silenced), "there is such a workload");
        run_workload(&(workload){.run = silenced[quiet].run}, silenced[quiet].silence);
        return 0;
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(workloads); i++) {
        report(workloads[i].what, count_instructions(words[0], i), "instructions",
               workloads[i].limit);
    }
    // The limit for the indented rows that follow it, give or take how strcmp finds text aligned.
    double channel_off = 0;
    for (size_t i = 0; i < WEFT_COUNT_OF(silenced); i++) {
        const double counted_here = count_instructions(words[0], WEFT_COUNT_OF(workloads) + i);
        const bool follows = silenced[i].what[0] == ' ';
        report(silenced[i].what, counted_here, "instructions", follows ? channel_off * 1.03 : 0);
        channel_off = follows ? channel_off : counted_here;
    }
    return bench_status();
}
