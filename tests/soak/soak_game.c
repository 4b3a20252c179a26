// The real game with one more module, which starts and ends threads, reports memory every second,
// and at the end checks Weft's counts against its own. tests/soak/soak.sh drives it.
#include "engine/core/thread.h"
#include "game/game.h"
#include "plugin/profiler_module.h"

#include <weft/results.h>

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A frame is counted this long after it ends, by when its GPU zones are in.
enum { COUNTING_DELAY = 16, ZONES_A_THREAD = 1000 };

static struct {
    thread *visitor;
    uint64_t threads, frames;
    uint64_t seen, seen_of_ours; // calls found by walking every frame
    double reported;
    bool balanced;
} soak;

static void visit(void *context) {
    (void)context;
    for (int i = 0; i < ZONES_A_THREAD; i++) {
        WEFT_ZONE("soak", "visit");
    }
}

static bool count_call(void *context, const weft_call *call) {
    (void)context;
    soak.seen += !call->began_earlier;
    soak.seen_of_ours += !call->began_earlier && strcmp(call->source->channel, "soak") == 0;
    return true;
}

static bool start(void *context, error_message *error) {
    (void)context, (void)error;
    weft_channel_set_policy("soak", WEFT_ALWAYS_ON);
    soak.reported = thread_now();
    return true;
}

static void report_memory(void) {
    char line[128] = "", *resident;
    FILE *file = fopen("/proc/self/statm", "r");
    weft_status status;
    if (!file || !fgets(line, sizeof line, file) || fclose(file) || weft_status_get(&status) ||
        !(resident = strchr(line, ' '))) {
        abort();
    }
    const struct mallinfo2 heap = mallinfo2();
    // In KiB: resident, and allocated outside Weft's budget.
    printf("memory %ld %zu %s\n", strtol(resident, NULL, 10) * sysconf(_SC_PAGESIZE) >> 10,
           (heap.uordblks + heap.hblkhd - status.memory_used) >> 10,
           status.zones_aged_out ? "full" : "filling");
    fflush(stdout);
}

static void frame_end(void *context, uint64_t frame) {
    (void)context, (void)frame;
    if (++soak.frames > COUNTING_DELAY) {
        weft_frame_walk(COUNTING_DELAY, count_call, NULL);
    }
    if (soak.visitor) {
        thread_join(soak.visitor);
    }
    soak.visitor = thread_start("Visitor", THREAD_GROUP_OTHER, visit, NULL);
    soak.threads++;
    if (thread_now() >= soak.reported + 1) {
        soak.reported = thread_now();
        report_memory();
    }
}

static void renderer_closing(void *context) {
    (void)context;
    thread_join(soak.visitor);
}

// Modules stop in reverse order, so Weft is still running.
static void stop(void *context) {
    (void)context;
    weft_channel_enable("*", false);
    weft_frame();
    for (unsigned ago = 0; ago <= COUNTING_DELAY; ago++) {
        weft_frame_walk(ago, count_call, NULL);
    }
    weft_status status;
    weft_status_get(&status);
    const uint64_t emitted = soak.threads * ZONES_A_THREAD;
    printf("%" PRIu64 " frames and %" PRIu64 " threads\n", soak.frames, soak.threads);
    printf("zones: %" PRIu64 " kept, %" PRIu64 " aged out, %" PRIu64 " dropped; %" PRIu64
           " seen by walking each frame\n",
           status.zones_kept, status.zones_aged_out, status.zones_dropped, soak.seen);
    printf("the threads made %" PRIu64 ", of which %" PRIu64 " were seen\n", emitted,
           soak.seen_of_ours);
    printf("Weft's memory peaked at %zu of %zu bytes\n", status.memory_peak, status.memory_budget);
    soak.balanced = soak.seen == status.zones_kept + status.zones_aged_out &&
                    emitted - soak.seen_of_ours <= status.zones_dropped &&
                    status.memory_peak <= status.memory_budget;
}

// SOAK_BUDGET is Weft's memory budget in MiB.
int main(int argument_count, char **arguments) {
    const char *budget = getenv("SOAK_BUDGET");
    const weft_config config = {.memory_budget = budget ? strtoul(budget, NULL, 10) << 20 : 0};
    const engine_module module = {.name = "soak",
                                  .start = start,
                                  .frame_end = frame_end,
                                  .renderer_closing = renderer_closing,
                                  .stop = stop};
    const engine_module *modules[] = {profiler_module(&config), &module, NULL};
    const int status = engine_main(argument_count, arguments, &game_definition, modules);
    return status ? status : !soak.balanced;
}
