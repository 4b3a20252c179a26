// Weft's own CPU cost for a GPU zone, from recording it to its place in the history. The back end
// does the least that one can. Frames have 1,000 zones in trees of 10, with results a frame late.
#include "tests/bench/support/measure.h"

#include <weft/gpu.h>
#include <weft/results.h>

#include <stdio.h>

enum { ZONES = 1000, ZONES_PER_TREE = 10, TREES_PER_LIST = 10, QUERIES = 8192, FRAMES = 2001 };

typedef enum style { IMMEDIATE, COMMAND_BUFFERS, NAMED_AT_RUN_TIME } style;

static uint64_t timestamps[QUERIES], gpu_now, gpu_done;

static void write_timestamp(void *context, void *commands, uint32_t query) {
    (void)context, (void)commands;
    timestamps[query] = gpu_now += 3;
}

static void read_timestamps(void *context, uint32_t first, uint32_t count, uint64_t *ticks) {
    (void)context;
    for (uint32_t i = 0; i < count && timestamps[first + i] <= gpu_done; i++) {
        ticks[i] = timestamps[first + i];
    }
}

static void record_tree(weft_gpu_list list) {
    WEFT_GPU_ZONE(list, "gpu", "pass");
    for (int child = 0; child < 3; child++) {
        WEFT_GPU_ZONE(list, "gpu", "material");
        for (int leaf = 0; leaf < 2; leaf++) {
            WEFT_GPU_ZONE(list, "gpu", "mesh");
        }
    }
}

static void record_named_tree(weft_gpu_list list) {
    const weft_gpu_zone pass =
        weft_gpu_begin(list, &(weft_source){.channel = "gpu", .name = "pass"});
    for (int leaf = 1; leaf < ZONES_PER_TREE; leaf++) {
        weft_gpu_end(weft_gpu_begin(list, &(weft_source){.channel = "gpu", .name = "mesh"}));
    }
    weft_gpu_end(pass);
}

static void record_frame(weft_gpu gpu, style how) {
    for (int done = 0; done < ZONES; done += ZONES_PER_TREE * TREES_PER_LIST) {
        WEFT_ZONE("render", "record");
        const weft_gpu_list list =
            how == IMMEDIATE ? weft_gpu_immediate(gpu) : weft_gpu_list_open(gpu, NULL);
        for (int tree = 0; tree < TREES_PER_LIST; tree++) {
            (how == NAMED_AT_RUN_TIME ? record_named_tree : record_tree)(list);
        }
        if (how != IMMEDIATE) {
            weft_gpu_submit(&list, 1);
            weft_gpu_list_close(list);
        }
    }
}

static void measure(const char *title, style how, double limit) {
    static double recording[FRAMES], polling[FRAMES], whole[FRAMES];
    require(weft_init(&(weft_config){.memory_budget = 32 << 20}) == 0, "Weft starts");
    const weft_gpu gpu = weft_gpu_create(&(weft_gpu_config){
        .query_count = QUERIES, .write = write_timestamp, .read = read_timestamps});
    for (int frame = 0; frame < FRAMES; frame++) {
        gpu_done = gpu_now;
        const double floor = floor_over(2000), start = thread_ns();
        record_frame(gpu, how);
        weft_frame();
        const double recorded = thread_ns();
        weft_gpu_poll(gpu);
        polling[frame] = (thread_ns() - recorded) / ZONES / floor;
        recording[frame] = (recorded - start) / ZONES / floor;
        whole[frame] = recording[frame] + polling[frame];
    }
    gpu_done = gpu_now;
    weft_gpu_poll(gpu);
    weft_stats pass;
    weft_status status;
    require(weft_stats_get("gpu/pass", WEFT_SINCE_RESET, &pass) == 0 &&
                pass.calls == (uint64_t)FRAMES * ZONES / ZONES_PER_TREE &&
                weft_status_get(&status) == 0 && !status.zones_dropped && !status.problems,
            "every zone arrives");
    printf("  %s\n", title);
    report("  a GPU zone in all", median(whole, FRAMES), "floors", limit);
    report("    recording and submitting", median(recording, FRAMES), "floors", 0);
    report("    taking in its results", median(polling, FRAMES), "floors", 0);
    weft_gpu_destroy(gpu);
    weft_shutdown();
}

int main(void) {
    measure("on an immediate list", IMMEDIATE, 3);
    measure("in command buffers of 100", COMMAND_BUFFERS, 3);
    measure("the same, named at run time", NAMED_AT_RUN_TIME, 0);
    return bench_status();
}
