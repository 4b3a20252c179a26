// The time and memory that `weft hitches` takes on 1,000 and 10,000 saved hitches, all different.
#include "tests/bench/support/child.h"
#include "tests/bench/support/measure.h"
#include "tests/bench/support/zone_trees.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/capture.h>
#include <weft/explain.h>

enum { HITCHES_A_RUN = 25, FRAMES_A_HITCH = 16, ZONES_A_FRAME = 200, ROUNDS = 5 };

static char folder[] = "/tmp/weft-bench-XXXXXX", command[4096];
static uint64_t now;

static uint64_t read_clock(void *context) {
    (void)context;
    return now += 1000;
}

static void play_frame(const char *slow_zone) {
    record_zone_trees(ZONES_A_FRAME);
    if (slow_zone) {
        const weft_zone zone = weft_zone_begin(&(weft_source){.channel = "io", .name = slow_zone});
        now += 40000000;
        weft_zone_end(zone);
    }
    WEFT_ZONE_STYLED("render", "vsync", WEFT_IDLE);
    now += 16000000;
}

// A tenth of the runs are in "few", and the rest beside it.
static void record_run(int run) {
    char text[96];
    require(weft_init(&(weft_config){.clock.read = read_clock}) == 0, "starting");
    snprintf(text, sizeof text, "%s/%s/run-%d", folder, run % 10 ? "more" : "few", run);
    require(weft_hitch_save_start(text, 0) == 0, "saving hitches");
    snprintf(text, sizeof text, "build %d", run % 7);
    weft_capture_set_detail("build", text);
    for (int hitch = 0; hitch < HITCHES_A_RUN; hitch++) {
        snprintf(text, sizeof text, "level %d", hitch / 5);
        weft_section(text);
        snprintf(text, sizeof text, "load %d", (run + hitch) % 20);
        for (int frame = 0; frame < FRAMES_A_HITCH; frame++) {
            play_frame(frame == FRAMES_A_HITCH - 4 ? text : NULL);
            weft_frame();
        }
    }
    require(weft_hitch_save_stop() == 0, "saving hitches");
    weft_shutdown();
}

typedef struct measured {
    double cpu_ns, wall_ns, peak_bytes;
} measured;

static void require_counts(const char *path, int files) {
    char start[128], wanted[128];
    FILE *file = fopen(path, "r");
    require(file && fgets(start, sizeof start, file), "reading the ranking");
    fclose(file);
    snprintf(wanted, sizeof wanted, "%d files of %d runs: %d hitches,", files,
             files / HITCHES_A_RUN, files);
    require(strncmp(start, wanted, strlen(wanted)) == 0, wanted);
}

// The medians of several rounds.
static measured measure(const char *inside, int files) {
    char input[64], output[64];
    snprintf(input, sizeof input, "%s/%s", folder, inside);
    snprintf(output, sizeof output, "%s/ranking.txt", folder);
    run_child(NULL, 0, (char *const[]){command, "hitches", input, "-o", output, NULL});
    require_counts(output, files);
    double cpu_ns[ROUNDS], walls_ns[ROUNDS], peak_bytes[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        const double start = wall_ns();
        const cost run = run_child(NULL, 0, (char *const[]){command, "hitches", input, NULL});
        walls_ns[round] = wall_ns() - start;
        cpu_ns[round] = run.cpu_ns;
        peak_bytes[round] = run.peak_bytes;
    }
    const measured all = {median(cpu_ns, ROUNDS), median(walls_ns, ROUNDS),
                          median(peak_bytes, ROUNDS)};
    printf("weft hitches, %d files\n", files);
    report("  CPU time", all.cpu_ns / 1e9, "s", 0);
    report("  cores in use", all.cpu_ns / all.wall_ns, "", 0);
    report("  peak memory", all.peak_bytes / 1e6, "MB", 0);
    return all;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

// The command is beside this program.
int main(int count, char **words) {
    const char *slash = count ? strrchr(words[0], '/') : NULL;
    snprintf(command, sizeof command, "%.*sweft", slash ? (int)(slash + 1 - words[0]) : 0,
             words[0]);
    require(mkdtemp(folder), "making a scratch folder");
    for (int run = 0; run < 10000 / HITCHES_A_RUN; run++) {
        run_child(record_run, run, NULL);
    }
    const measured few = measure("few", 1000), all = measure("", 10000);
    report("  CPU time, against 1,000", all.cpu_ns / few.cpu_ns, "x", 11);
    report("  peak memory, against 1,000", all.peak_bytes / few.peak_bytes, "x", 1.1);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return bench_status();
}
