// The time and memory that the `weft` command takes on captures of 50 and 500 million zones.
#include "tests/bench/support/child.h"
#include "tests/bench/support/long_run.h"
#include "tests/bench/support/measure.h"

#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/weft-bench-XXXXXX", capture[64], budgets[64], command[4096];

static void record(int frames) {
    record_long_run(capture, frames);
}

static cost measure(const char *what, double most_megabytes, char *const *words) {
    char line[80];
    const cost run = run_child(NULL, 0, words);
    snprintf(line, sizeof line, "  weft %s: peak memory", what);
    report(line, run.peak_bytes / 1e6, "MB", most_megabytes);
    report("    time", run.cpu_ns / 1e9, "s", 0);
    return run;
}
#define MEASURE(what, most, ...) measure(what, most, (char *const[]){command, __VA_ARGS__, NULL})

static void measure_commands(int tenfold) {
    printf("%d million zones\n", tenfold ? 500 : 50);
    fflush(stdout);
    run_child(record, FRAMES_OF_50_MILLION_ZONES * (tenfold ? 10 : 1), NULL);
    const cost stats = MEASURE("stats", 256, "stats", capture);
    const cost explain = MEASURE("explain --frame", 64, "explain", capture, "--frame", "20500");
    report("    against stats", explain.cpu_ns / stats.cpu_ns, "x", 0.1);
    MEASURE("explain", 256, "explain", capture);
    MEASURE("check", 256, "check", capture, "--budgets", budgets);
    MEASURE("compare", 256, "compare", capture, capture, "--check");
    MEASURE("export, CSV", 256, "export", capture, "--format", "csv", "-o", "/dev/null");
    MEASURE("export, trace", 256, "export", capture, "--format", "json", "-o", "/dev/null");

    struct stat status;
    require(stat(capture, &status) == 0 && truncate(capture, status.st_size / 10 * 9) == 0,
            "cutting the file");
    MEASURE("explain --frame, cut file", 64, "explain", capture, "--frame", "20500");
    remove(capture);
}

// The command is beside this program.
int main(int count, char **words) {
    static const char limits[] = "return { version = 1, frame_ms = { p99 = 20 }, "
                                 "zone_ms = { ['ai/think'] = { p95 = 20 } } }";
    const char *slash = count ? strrchr(words[0], '/') : NULL;
    snprintf(command, sizeof command, "%.*sweft", slash ? (int)(slash + 1 - words[0]) : 0,
             words[0]);
    require(mkdtemp(folder), "making a scratch folder");
    snprintf(capture, sizeof capture, "%s/long.weft", folder);
    snprintf(budgets, sizeof budgets, "%s/budgets.lua", folder);
    require(weft_file_write(budgets, limits, strlen(limits)), budgets);
    measure_commands(0);
    measure_commands(1);
    remove(budgets);
    remove(folder);
    return bench_status();
}
