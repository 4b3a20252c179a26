// What collecting costs, and how large the history is. Frames have 100 names nested three deep,
// and the history is full, so each new block takes the place of an old one.
#include "tests/bench/support/measure.h"
#include "tests/bench/support/zone_trees.h"

#include "session/session.h"

#include <stdio.h>

enum { MAX_FRAMES = 2001 };

static weft_status current_status(void) {
    weft_status status;
    require(weft_status_get(&status) == 0, "Weft is running");
    return status;
}

static double history_bytes_per_zone(void) {
    weft_session *session = weft_session_hold();
    const weft_history_counts counts = weft_history_count(&session->history);
    weft_session_let_go();
    return (double)counts.bytes / (double)counts.kept;
}

static void measure(int zones, int frames, double limit) {
    static double recording[MAX_FRAMES], collecting[MAX_FRAMES];
    require(weft_init(NULL) == 0, "Weft starts");
    weft_channel_enable("weft", false);
    uint64_t emitted = 0;
    double worst = 0, worst_while_filling = 0;
    for (int frame = 0; frame < frames; emitted += (uint64_t)zones) {
        const bool full = current_status().zones_aged_out > 0;
        const double floor = floor_over(10000), start = thread_ns();
        record_zone_trees(zones);
        const double recorded = thread_ns();
        weft_frame();
        const double took = thread_ns() - recorded;
        double *longest = full ? &worst : &worst_while_filling;
        *longest = took > *longest ? took : *longest;
        recording[frame] = (recorded - start) / zones / floor;
        collecting[frame] = took / zones / floor;
        frame += full;
    }
    const weft_status status = current_status();
    require(status.zones_kept + status.zones_aged_out == emitted && !status.problems,
            "every zone is recorded");
    printf("  %d zones a frame\n", zones);
    report("  recording, a zone", median(recording, (size_t)frames), "floors", 0);
    report("  collecting, a zone", median(collecting, (size_t)frames), "floors", limit);
    report("  history, a zone", history_bytes_per_zone(), "bytes", 14);
    report("  the worst weft_frame", worst / 1e6, "ms", 0);
    report("  the worst while the history was still growing", worst_while_filling / 1e6, "ms", 0);
    weft_shutdown();
}

int main(void) {
    measure(10000, MAX_FRAMES, 0.35);
    measure(100000, 201, 0.35);
    measure(1000000, 21, 0);
    return bench_status();
}
