// What tracing costs a game: frames of fixed work, 24 calls deep, with and without it in turn.
#include "tests/bench/support/measure.h"

#include "base/compiler.h"
#include "base/os.h"
#include "system/perf_ring.h"

#include <weft/system.h>

#include <stdio.h>
#include <time.h>

enum { ROUNDS = 81, FRAMES = 3, ZONES = 500, STEPS = 5000, DEPTH = 24, CALLS = 20000 };

static volatile uint64_t sink;
static uint32_t table[1 << 16];

// Weft's own threads count too.
static double process_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static WEFT_OUT_OF_LINE void compute(void) {
    uint64_t state = sink;
    for (int i = 0; i < STEPS; i++) {
        state = state * 6364136223846793005u + 1;
        table[state >> 48]++;
    }
    sink = state;
}

static void play_frame(void) {
    for (int i = 0; i < ZONES; i++) {
        WEFT_ZONE("bench", "work");
        compute();
    }
    weft_frame();
}

static void ask_for_stack(void) {
    WEFT_ZONE_WITH_STACK("bench", "with stack");
}

// Asking for the frame's address makes the compiler keep a frame pointer.
static WEFT_OUT_OF_LINE void descend(int depth, void (*work)(void)) {
    if (depth) {
        descend(depth - 1, work);
    } else {
        work();
    }
    sink += (uintptr_t)__builtin_frame_address(0) & 1;
}

typedef struct cost {
    double cpu_ns, wall_ns;
} cost;

static cost play_round(void) {
    descend(DEPTH, play_frame);
    const cost start = {process_ns(), wall_ns()};
    for (int frame = 0; frame < FRAMES; frame++) {
        descend(DEPTH, play_frame);
    }
    return (cost){process_ns() - start.cpu_ns, wall_ns() - start.wall_ns};
}

// The kernel's timer with no stack and no reader: what any sampling profiler pays on this machine.
static cost play_round_under_bare_timer(uint32_t sample_hz) {
    const struct perf_event_attr timer = {.type = PERF_TYPE_SOFTWARE,
                                          .config = PERF_COUNT_SW_CPU_CLOCK,
                                          .sample_period = 1000000000 / sample_hz,
                                          .exclude_kernel = 1};
    weft_perf_ring ring;
    require(weft_perf_ring_open(&ring, timer, 0, -1, 0) == 0, "the timer starts");
    const cost took = play_round();
    weft_perf_ring_close(&ring);
    return took;
}

static weft_system_status system_status(void) {
    weft_system_status status;
    require(weft_system_status_get(&status) == 0, "Weft is running");
    return status;
}

static void measure_slowdown(uint32_t sample_hz, double limit) {
    double cpu[ROUNDS], wall[ROUNDS], bare[ROUNDS], traced_ns = 0;
    const weft_system_status before = system_status();
    for (int round = 0; round < ROUNDS; round++) {
        const cost timed = sample_hz ? play_round_under_bare_timer(sample_hz) : (cost){0};
        const cost plain = play_round();
        require(weft_system_start(&(weft_system_config){.sample_hz = sample_hz}) == 0,
                "tracing starts");
        const cost traced = play_round();
        weft_system_stop();
        cpu[round] = 100 * (traced.cpu_ns / plain.cpu_ns - 1);
        wall[round] = 100 * (traced.wall_ns / plain.wall_ns - 1);
        bare[round] = 100 * (timed.cpu_ns / plain.cpu_ns - 1);
        traced_ns += traced.cpu_ns;
    }
    const weft_system_status after = system_status();
    require((double)(after.samples - before.samples) >= 0.8 * traced_ns / 1e9 * sample_hz &&
                after.lost == before.lost,
            "every sample is taken");
    printf("  context switches, and %u samples a second\n", (unsigned)sample_hz);
    report("  added to the process's CPU time", median(cpu, ROUNDS), "%", limit);
    if (sample_hz) {
        report("  what the kernel's timer alone adds to it", median(bare, ROUNDS), "%", 0);
    }
    report("  added on the wall", median(wall, ROUNDS), "%", 0);
}

static double sleeping_ns(void) {
    const double start = process_ns();
    for (int i = 0; i < 200; i++) {
        weft_os_sleep_us(20);
    }
    weft_frame();
    return (process_ns() - start) / 200;
}

static void measure_switches(uint32_t sample_hz) {
    double added[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        const double plain = sleeping_ns();
        require(weft_system_start(&(weft_system_config){.sample_hz = sample_hz}) == 0,
                "tracing starts");
        added[round] = (sleeping_ns() - plain) / 1e3;
        weft_system_stop();
    }
    report("  added to leaving a core and coming back", median(added, ROUNDS), "us", 0);
}

static void measure_call_stacks(void) {
    const double start = thread_ns();
    for (int i = 0; i < CALLS; i++) {
        descend(DEPTH, ask_for_stack);
    }
    report("a zone with its call stack, 30 deep", (thread_ns() - start) / CALLS / 1e3, "us", 0);
}

int main(void) {
    require(weft_init(NULL) == 0, "Weft starts");
    if (weft_system_start(NULL) == 0) {
        weft_system_stop();
        const uint32_t rates[] = {0, 1000};
        for (size_t i = 0; i < WEFT_COUNT_OF(rates); i++) {
            measure_slowdown(rates[i], 3);
            measure_switches(rates[i]);
        }
    } else {
        printf("  tracing is skipped: %s\n", weft_last_error());
    }
    measure_call_stacks();
    weft_shutdown();
    return bench_status();
}
