// Plays shaped frames, and explains them.
#include "tests/profiler/support/paced.h"

#include <weft/capture.h>

#include <stdio.h>

paced_game game;
static weft_findings paced_findings;
static char paced_printed[4096];

void paced_start(uint64_t seed, bool vsync, size_t memory_budget) {
    scripted_start((weft_config){.memory_budget = memory_budget});
    weft_thread_name("Main");
    game = (paced_game){.random = seed * 7919 + 1, .vsync = vsync, .jitter = 0.02};
}

double paced_random(void) {
    uint64_t bits = game.random += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (double)((bits ^ bits >> 31) >> 11) / (double)(UINT64_C(1) << 53);
}

void paced_spend(double ms) {
    at(game.now += (int64_t)(ms * 1e6 * (1 + game.jitter * (2 * paced_random() - 1))));
}

void paced_play(uint64_t frames, void (*shape)(uint64_t frame)) {
    for (const uint64_t end = game.frame + frames; game.frame < end; game.frame++) {
        PACED_ZONE("game", "update", 2);
        shape(game.frame);
        if (game.vsync) {
            WEFT_ZONE_STYLED("render", "vsync", WEFT_IDLE);
            at(game.now += VSYNC_NS - game.now % VSYNC_NS);
        }
        weft_frame();
    }
}

const weft_findings *paced_explain(const weft_recording *recording, uint64_t frame) {
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    weft_snapshot snapshot = {0};
    size_t index;
    if (!weft_recording_pin_frame(recording, &snapshot, frame, &index) ||
        !weft_recording_explain(recording, &snapshot, index, &memory, &paced_findings, NULL)) {
        fail_msg("%s", weft_last_error());
    }
    weft_buffer text = {.memory = &memory};
    weft_findings_print(&paced_findings, &text);
    snprintf(paced_printed, sizeof paced_printed, "%s", weft_buffer_text(&text));
    weft_buffer_release(&text);
    weft_findings_release(&paced_findings, &memory);
    weft_snapshot_release(&snapshot);
    assert_int_equal(memory.used, 0);
    return &paced_findings;
}

const char *paced_text(void) {
    return paced_printed;
}

const weft_findings *paced_explain_everywhere(uint64_t frame) {
    char live[sizeof paced_printed];
    const uint64_t number = paced_explain(live_recording(), frame)->frame;
    memcpy(live, paced_printed, sizeof live);
    for (int indexed = 0; indexed < 2; indexed++) {
        const char *path = scratch("paced.weft");
        assert_int_equal(weft_save(path), 0);
        weft_capture *capture =
            weft_capture_open(path, (weft_capture_options){.most_loaded = (uint64_t)indexed});
        assert_non_null(capture);
        paced_explain(&capture->recording, frame);
        assert_string_equal(paced_printed, live);
        uint64_t slowest;
        if (frame == WEFT_WORST_FRAME && paced_findings.period.kind != WEFT_PERIOD_PERIODIC) {
            assert_true(
                weft_recording_slowest(&capture->recording, (weft_range){0}, NULL, &slowest));
            assert_int_equal(slowest, number);
        }
        weft_capture_close(capture);
    }
    return paced_explain(live_recording(), frame);
}

size_t paced_period_count(void) {
    static weft_period_list list;
    weft_keeper_periods(live_recording()->keeper, &list);
    return list.count;
}
