// What captures cost: bytes on disk, a background save's toll on the frame's thread, and the time
// and memory that the `weft` command takes to open, summarise and import.
#include "tests/bench/support/child.h"
#include "tests/bench/support/measure.h"

#include "capture/capture.h"
#include "query/contents.h"

#include <weft/capture.h>
#include <weft/results.h>

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAMES = 100, ZONES_PER_TREE = 10, ZONES_PER_FRAME = 10000, RUNS = 5 };

static weft_site_ sites[NAMES];
static char names[NAMES][16];
static char folder[] = "/tmp/weft-bench-XXXXXX", capture_path[64], trace_path[64];
static char command_path[4096], game_path[4096];

static void make_sites(void) {
    for (int i = 0; i < NAMES; i++) {
        snprintf(names[i], sizeof names[i], "zone %d", i);
        sites[i] = (weft_site_)WEFT_SITE_("bench", names[i], __func__, 0);
    }
}

// Each tree is a root with three children, each of which has two.
static void record_frame(void) {
    for (int tree = 0; tree < ZONES_PER_FRAME / ZONES_PER_TREE; tree++) {
        weft_site_ *site = &sites[tree % (NAMES / ZONES_PER_TREE) * ZONES_PER_TREE];
        WEFT_ZONE_SHARED(site[0]);
        for (int child = 0; child < 3; child++) {
            WEFT_ZONE_SHARED(site[1 + 3 * child]);
            for (int leaf = 0; leaf < 2; leaf++) {
                WEFT_ZONE_SHARED(site[2 + 3 * child + leaf]);
            }
        }
    }
    weft_frame();
}

static double file_size(const char *path) {
    struct stat status;
    require(stat(path, &status) == 0, path);
    return (double)status.st_size;
}

static void measure_level(const char *level) {
    char *const words[] = {game_path,   "--headless", "--size", "640x360", "--user-dir",
                           folder,      "--frames",   "1200",   "--level", (char *)level,
                           "--capture", capture_path, NULL};
    run_child(NULL, 0, words);
    weft_capture *capture = weft_capture_open(capture_path, (weft_capture_options){0});
    weft_snapshot snapshot = {0};
    require(capture && weft_snapshot_pin(&snapshot, &capture->history, (weft_range){0}), "opening");
    const weft_contents contents = weft_contents_of(weft_frames_all(&snapshot));
    const double zones = (double)(contents.zones + contents.own_zones),
                 size = file_size(capture_path);
    char what[80];
    snprintf(what, sizeof what, "on disk, %s: a zone, with all its events", level);
    report(what, size / zones, "bytes", 4);
    snprintf(what, sizeof what, "on disk, %s: a zone or an event", level);
    report(what, size / (zones + (double)contents.events), "bytes", 0);
    weft_snapshot_release(&snapshot);
    weft_capture_close(capture);
}

static void save_zones(int millions) {
    require(weft_init(&(weft_config){.memory_budget = (size_t)millions * 20000000}) == 0,
            "starting");
    weft_channel_enable("weft", false);
    for (int frame = 0; frame < millions * (1000000 / ZONES_PER_FRAME); frame++) {
        record_frame();
    }
    require(weft_save(capture_path) == 0, "saving");
    weft_status status;
    require(weft_status_get(&status) == 0 && status.zones_kept == (uint64_t)millions * 1000000,
            "every zone is kept");
}

// Returns the floors that each zone takes.
static double measure_stats(int millions) {
    const double zones = millions * 1e6;
    char *const words[] = {command_path, "stats", capture_path, NULL};
    double floors[RUNS];
    run_child(save_zones, millions, NULL);
    for (int i = 0; i < RUNS; i++) {
        const double floor = floor_ns();
        floors[i] = run_child(NULL, 0, words).cpu_ns / zones / floor;
    }
    char what[80];
    snprintf(what, sizeof what, "on disk, %d million empty zones: a zone", millions);
    report(what, file_size(capture_path) / zones, "bytes", 4);
    snprintf(what, sizeof what, "weft stats, %d million zones: a zone", millions);
    report(what, median(floors, RUNS), "floors", 2);
    return median(floors, RUNS);
}

// Each event has `padding` bytes that import has no use for.
static cost run_import(int slices, int padding) {
    FILE *trace = fopen(trace_path, "w");
    require(trace, trace_path);
    for (int i = 0; i < slices; i++) {
        fprintf(trace,
                "%c{\"ph\":\"X\",\"cat\":\"bench\",\"name\":\"%s\",\"pid\":1,\"tid\":%d,"
                "\"ts\":%d.5,\"dur\":%d,\"unused\":\"%0*d\"}\n",
                i ? ',' : '[', names[i % NAMES], i % 4, i, 1 + i % 3, padding, 0);
    }
    fclose(trace);
    char *const words[] = {command_path, "import", trace_path, "-o", capture_path, NULL};
    const cost run = run_child(NULL, 0, words);
    remove(trace_path);
    return run;
}

// Read one event at a time, a trace with five times the text takes no more memory.
static void measure_import(int slices) {
    const cost lean = run_import(slices, 1), padded = run_import(slices, 400);
    report("weft import, events of 490 bytes: an event", padded.cpu_ns / slices / 1000, "us", 0);
    report("weft import: peak memory an event", padded.peak_bytes / slices, "bytes", 0);
    report("weft import, events of 490 bytes against 90: peak memory",
           padded.peak_bytes / lean.peak_bytes, "x", 1.1);
}

// A frame's worth of arithmetic beside its zones, about 2 ms in all.
static double time_frame(void) {
    static volatile uint64_t state = 1;
    const double start = thread_ns();
    for (int i = 0; i < 600000; i++) {
        state = state * 6364136223846793005u + 1;
    }
    record_frame();
    return thread_ns() - start;
}

// Rounds of frames during a save of the full history alternate with as many frames without one.
// The call that starts the save is charged to the first kind.
static void measure_background_save(void) {
    double ratios[15], starts[15];
    require(weft_init(&(weft_config){.memory_budget = 64 << 20}) == 0, "starting");
    for (int frame = 0; frame < 600; frame++) {
        record_frame();
    }
    for (size_t round = 0; round < WEFT_COUNT_OF(ratios); round++) {
        const double start = thread_ns();
        require(weft_capture_save_start(capture_path, 0, 0) == 0, "starting a save");
        double saving = starts[round] = thread_ns() - start, idle = 0;
        int frames = 0;
        for (; weft_capture_save_is_running(); frames++) {
            saving += time_frame();
        }
        require(weft_capture_save_wait() == 0 && frames, "saving in the background");
        while (frames--) {
            idle += time_frame();
        }
        ratios[round] = saving / idle;
    }
    weft_shutdown();
    report("background save: starting it", median(starts, WEFT_COUNT_OF(starts)) / 1000, "us", 0);
    report("background save: added to the frame's thread",
           100 * (median(ratios, WEFT_COUNT_OF(ratios)) - 1), "%", 2);
}

// The command and the game are beside this program.
int main(int count, char **words) {
    const char *slash = count ? strrchr(words[0], '/') : NULL;
    const int length = slash ? (int)(slash + 1 - words[0]) : 0;
    snprintf(command_path, sizeof command_path, "%.*sweft", length, words[0]);
    snprintf(game_path, sizeof game_path, "%.*sweft-game", length, words[0]);
    require(mkdtemp(folder), "making a scratch folder");
    snprintf(capture_path, sizeof capture_path, "%s/bench.weft", folder);
    snprintf(trace_path, sizeof trace_path, "%s/bench.json", folder);
    make_sites();
    printf("Captures\n");
    fflush(stdout);
    const double small = measure_stats(5);
    const double large = measure_stats(50);
    report("50 million zones against 5: time a zone", large / small, "x", 1.25);
    measure_import(300000);
    measure_background_save();
    measure_level("swarm");
    measure_level("caverns");
    measure_level("fireworks");
    remove(capture_path);
    remove(folder);
    return bench_status();
}
