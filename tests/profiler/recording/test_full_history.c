// Readers do as much work over a long history as over a short one. Work is counted in blocks.
#include "history/snapshot.h"
#include "history/totals.h"
#include "saving/page_saver.h"
#include "tests/profiler/support/captured.h"

#include <weft/capture.h>

#include <stdio.h>

enum { LONG_HISTORY = 20000 };

static void play_empty_frames(int count) {
    for (int frame = 1; frame <= count; frame++) {
        WEFT_BEGIN(zone, "game", "update");
        at(frame * INT64_C(1000000));
        WEFT_END(zone);
        weft_frame();
    }
}

static uint32_t next_random(uint32_t *seed) {
    return (*seed = *seed * 1664525 + 1013904223) >> 8;
}

// Every fifth block is late, as a GPU's are, and a few are very late.
static void seeking_finds_the_block_that_a_plain_walk_does(void **state) {
    (void)state;
    enum { COUNT = 3000 };
    static weft_block blocks[COUNT];
    weft_chain_runs runs = {0};
    uint32_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        const size_t most_lag = i % 500 ? 20 : 900;
        const size_t lag = i % 5 ? 0 : next_random(&seed) % most_lag;
        blocks[i] = (weft_block){.serial = i,
                                 .frame = (i - WEFT_MIN(i, lag)) / 2,
                                 .previous = i ? &blocks[i - 1] : NULL};
        weft_chain_link(&runs, &blocks[i]);
    }
    for (int round = 0; round < 5000; round++) {
        size_t end = 1 + next_random(&seed) % COUNT;
        const size_t first = next_random(&seed) % end;
        const uint64_t end_frame = next_random(&seed) % (COUNT / 2);
        weft_chain chain = {&blocks[end - 1], end - first};
        assert_in_range(weft_chain_seek(&chain, end_frame), 0, 12 * 12);
        while (end > first && blocks[end - 1].frame >= end_frame) {
            end--;
        }
        assert_int_equal(chain.count, end - first);
        assert_true(!chain.count || chain.block == &blocks[end - 1]);
    }
}

static void pinning_old_frames_reads_few_others(void **state) {
    (void)state;
    play_empty_frames(LONG_HISTORY);
    weft_history *history = live_recording()->history;
    weft_snapshot snapshot = {0};
    for (uint64_t first = 0; first < LONG_HISTORY - 10; first += 1777) {
        const uint64_t before = history->blocks_read;
        const weft_range range = {.first_frame = first, .end_frame = first + 10};
        assert_true(weft_snapshot_pin(&snapshot, history, range));
        assert_int_equal(snapshot.frames.count, 10);
        assert_int_equal(snapshot.frames.items[0].number, first);
        assert_in_range(history->blocks_read - before, 10, 250);
    }
    weft_snapshot_release(&snapshot);
}

static void held_blocks_outlast_their_place_in_the_history(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 4 << 20});
    play_empty_frames(100);
    weft_history *history = live_recording()->history;
    weft_hold hold = weft_hold_range(history, (weft_range){.first_frame = 40, .end_frame = 60});
    for (int frame = 0; frame < 2 * LONG_HISTORY; frame++) {
        weft_frame();
    }
    assert_true(weft_history_frames(history).first > 100);
    assert_true(weft_hold_has_frames(&hold, 40, 60));
    assert_false(weft_hold_has_frames(&hold, 60, 70));
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin_held(&snapshot, &hold, (weft_range){.first_frame = 40}));
    weft_hold_let_go(&hold);
    assert_int_equal(snapshot.frames.count, 20);
    assert_int_equal(snapshot.frames.items[19].end, 60 * 1000000);
    weft_snapshot_release(&snapshot);
}

static void slabs_that_a_reader_outlasted_are_reused_and_not_freed_at_once(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 4 << 20});
    play_empty_frames(3000);
    weft_history *history = live_history();
    weft_hold hold = weft_hold_range(history, (weft_range){0});
    for (int frame = 0; frame < 2 * LONG_HISTORY; frame++) {
        weft_frame();
    }
    const size_t held_bytes = heap.live_bytes, history_bytes = weft_history_count(history).bytes;
    const size_t allocations = heap.allocations;
    weft_hold_let_go(&hold);
    assert_int_equal(heap.live_bytes, held_bytes);
    // Unrolled, it would end frames from two places, and Weft allocates a little to look into that.
    for (volatile int frame = 0; frame < 2 * LONG_HISTORY; frame++) {
        weft_frame();
    }
    assert_int_equal(heap.allocations, allocations);
    assert_true(weft_history_count(history).bytes > history_bytes);
    assert_true(heap.live_bytes <= (4 << 20) / 8 * 7);
}

static void starting_a_page_leaves_its_frames_to_whoever_writes_it(void **state) {
    (void)state;
    static const weft_details details;
    play_empty_frames(LONG_HISTORY);
    const weft_recording *recording = live_recording();
    const uint64_t before = recording->history->blocks_read;
    weft_page_saver *saver =
        weft_page_saver_create(&(weft_page_order){.path = scratch("full.html"),
                                                  .recording = recording,
                                                  .details = &details,
                                                  .blocks = recording->history});
    assert_non_null(saver);
    assert_int_equal(recording->history->blocks_read, before);
    weft_page_saver_destroy(saver);
}

// The name "z7" is marked in two places, and the even names only in the first frame.
static void one_zone_is_found_among_thousands_without_reading_them(void **state) {
    (void)state;
    enum { NAMES = 3000 };
    int64_t now = 0;
    for (int frame = 0; frame < 2; frame++) {
        for (int name = frame; name < NAMES; name += 1 + frame) {
            WEFT_ZONEF("a", "z%d", name);
            at(now += name);
        }
        WEFT_BEGIN(again, "a", "z7");
        at(now += 100);
        WEFT_END(again);
        weft_frame();
    }
    for (int name = 0; name < NAMES; name++) {
        char path[16];
        weft_stats stats;
        snprintf(path, sizeof path, "a/z%d", name);
        assert_int_equal(weft_stats_get(path, 2, &stats), 0);
        assert_int_equal(stats.calls, name == 7 ? 4 : 1 + name % 2);
        assert_int_equal(stats.time.total_ns, name == 7 ? 214 : name * (1 + name % 2));
    }
    const weft_history *history = live_history();
    const uint32_t site = weft_catalog_find_zone(history->catalog, "a/z2999");
    weft_totals_search search = weft_totals_of(history->catalog, history->newest_block, site);
    const size_t first_slot = search.next;
    assert_true(weft_totals_next(&search));
    assert_in_range(search.next - first_slot, 1, 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seeking_finds_the_block_that_a_plain_walk_does),
        SCRIPTED_TEST(one_zone_is_found_among_thousands_without_reading_them),
        SCRIPTED_TEST(pinning_old_frames_reads_few_others),
        SCRIPTED_TEST_OWN_START(held_blocks_outlast_their_place_in_the_history),
        SCRIPTED_TEST_OWN_START(slabs_that_a_reader_outlasted_are_reused_and_not_freed_at_once),
        SCRIPTED_TEST(starting_a_page_leaves_its_frames_to_whoever_writes_it),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
