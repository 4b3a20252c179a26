// What the black box costs a zone and a frame, and how much a kill loses.
#include "tests/bench/support/measure.h"
#include "tests/bench/support/zone_trees.h"

#include "capture/capture.h"

#include <weft/blackbox.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 7, FRAMES = 150, ZONES_A_FRAME = 2000, FRAME_US = 4000, KILLS = 24 };

static char folder[] = "/tmp/weft-bench-XXXXXX";

typedef struct frame_costs {
    double zone_ns, worst_frame_ns;
} frame_costs;

static frame_costs play_round(void) {
    double zones[FRAMES], worst = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        const double began = thread_ns();
        record_zone_trees(ZONES_A_FRAME);
        const double recorded = thread_ns();
        weft_frame();
        worst = WEFT_MAX(worst, thread_ns() - recorded);
        zones[frame] = (recorded - began) / ZONES_A_FRAME;
        usleep(FRAME_US);
    }
    return (frame_costs){median(zones, FRAMES), worst};
}

// It keeps so little that it is trimmed in each round.
static void measure_frames(void) {
    double zones[ROUNDS], added[ROUNDS];
    require(weft_init(&(weft_config){.memory_budget = 8 << 20}) == 0, "Weft starts");
    play_round();
    for (int round = 0; round < ROUNDS; round++) {
        const frame_costs off = play_round();
        const weft_blackbox_config config = {.seconds = 0.1, .disk_budget = 1 << 20};
        require(weft_blackbox_start(folder, &config) == 0, "the black box starts");
        const frame_costs on = play_round();
        weft_blackbox_stop();
        zones[round] = on.zone_ns / off.zone_ns;
        added[round] = (on.worst_frame_ns - off.worst_frame_ns) / 1000;
    }
    weft_shutdown();
    report("a zone with the black box on", median(zones, ROUNDS), "times", 1.02);
    report("added to the worst weft_frame", median(added, ROUNDS), "us", 100);
}

typedef struct shared_run {
    volatile double began_ns; // at about the time 0 of Weft
    weft_blackbox_status status;
    volatile bool is_ready;
} shared_run;

static _Noreturn void run_until_killed(shared_run *run, bool has_frames) {
    weft_init(NULL);
    run->began_ns = wall_ns();
    weft_blackbox_start(folder, NULL);
    weft_blackbox_status_get(&run->status);
    for (run->is_ready = true;; usleep(16000)) {
        record_zone_trees(100);
        if (has_frames) {
            weft_frame();
        }
    }
}

static bool note_last_end(void *end, weft_frames frames) {
    *(int64_t *)end = frames.snapshot->frames.items[frames.first + frames.count - 1].end;
    return true;
}

static double milliseconds_lost(shared_run *run, bool has_frames, unsigned life_us) {
    run->is_ready = false;
    const pid_t child = fork();
    if (!child) {
        run_until_killed(run, has_frames);
    }
    while (!run->is_ready) {
        usleep(1000);
    }
    usleep(life_us);
    const double killed_ns = wall_ns() - run->began_ns;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    weft_capture *capture = weft_capture_open(run->status.path, (weft_capture_options){0});
    int64_t end = 0;
    require(capture &&
                weft_recording_walk(&capture->recording, (weft_range){0}, note_last_end, &end),
            "a killed run's capture opens");
    weft_capture_close(capture);
    unlink(run->status.path);
    return (killed_ns - (double)end) / 1e6;
}

static void measure_kills(bool has_frames) {
    shared_run *run =
        mmap(NULL, sizeof *run, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    double most = 0;
    for (unsigned i = 0; i < KILLS; i++) {
        const double lost = milliseconds_lost(run, has_frames, 300000 + 150000 * i / KILLS);
        most = WEFT_MAX(most, lost);
    }
    report(has_frames ? "the most that a kill lost, at 60 frames a second" : "and with no frames",
           most, "ms", 200);
    munmap(run, sizeof *run);
}

int main(void) {
    require(mkdtemp(folder), "there is a folder");
    measure_kills(true);
    measure_kills(false);
    measure_frames();
    rmdir(folder);
    return bench_status();
}
