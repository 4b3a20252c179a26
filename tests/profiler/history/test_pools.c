// Memory pools: offsets, arenas, switches and great numbers of marks, live and in a capture.
#include "tests/profiler/support/captured.h"

#include "reports/report.h"
#include "session/session.h"

#include <stdio.h>

static char rows[4096];

static bool append_row(weft_rows *to, const weft_cell *cell) {
    const weft_report *report = to->context;
    for (const weft_field *field = report->fields; field->key; field++, cell++) {
        const size_t length = strlen(rows);
        snprintf(rows + length, sizeof rows - length, "%s%s",
                 cell->kind == WEFT_CELL_ABSENT ? "-"
                 : cell->kind == WEFT_CELL_TEXT ? cell->text
                                                : weft_cell_digits(cell).text,
                 field[1].key ? "|" : "\n");
    }
    return true;
}

static const char *rows_of(const weft_recording *recording, const weft_report *report) {
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    const weft_report_fields fields = weft_report_fields_of(report);
    rows[0] = 0;
    assert_true(weft_report_add_rows(
        &(weft_report_request){.report = report, .recording = recording, .memory = &memory},
        &(weft_rows){.fields = fields.items, .put = append_row, .context = (void *)report}));
    return rows;
}

// Ends the frame. The running program and a capture of it must both give these rows.
static void assert_report(const weft_report *report, const char *expected) {
    weft_frame();
    assert_string_equal(rows_of(live_recording(), report), expected);
    weft_capture *capture = save_and_open();
    assert_string_equal(rows_of(&capture->recording, report), expected);
    weft_capture_close(capture);
}

// Each row is: pool|zone|live bytes|live|peak|allocations|their bytes|frees|their bytes|state
static void assert_memory(const char *expected) {
    assert_report(&weft_report_memory, expected);
}

// For a pool that is used outside any zone.
static void assert_pool(const char *name, const char *figures) {
    char expected[512];
    snprintf(expected, sizeof expected, "%s|*|%s\n%s||%s\n", name, figures, name, figures);
    assert_memory(expected);
}

static void an_offset_of_zero_counts_and_a_null_pointer_does_not(void **state) {
    (void)state;
    WEFT_ALLOC_OFFSET("vram", 0, 4096);
    WEFT_ALLOC_OFFSET("vram", 4096, 1000);
    WEFT_ALLOC("vram", NULL, 7);
    WEFT_FREE("vram", NULL);
    assert_pool("vram", "5096|2|5096|2|5096|0|0|exact");
    WEFT_ALLOC_OFFSET("vram", UINT64_MAX, 1);
    assert_report(&weft_report_allocations,
                  "vram||0x0|4096|0\nvram||0x1000|1000|0\nvram||0xffffffffffffffff|1|0\n");
    WEFT_FREE_OFFSET("vram", 0);
    assert_pool("vram", "1001|2|5097|3|5097|1|4096|exact");
    WEFT_FREE_ALL("vram");
    assert_pool("vram", "0|0|5097|3|5097|3|5097|exact");
    assert_int_equal(status_now().problems, 0);
}

static void an_arena_is_emptied_by_one_mark(void **state) {
    (void)state;
    static char arena[16384];
    size_t used = 0, peak = 0, all = 0;
    for (int frame = 0; frame < 200; frame++) {
        weft_frame();
        if (frame % 2) {
            WEFT_FREE_ALL("arena");
        } else {
            WEFT_FREE_RANGE("arena", arena, sizeof arena);
        }
        used = 0;
        for (int i = 0; i < 10; i++) {
            const size_t size = 100 + 16 * (size_t)((frame * 7 + i * 3) % 50);
            WEFT_ALLOC("arena", arena + used, size);
            used += size;
        }
        peak = WEFT_MAX(peak, used);
        all += used;
    }
    char figures[128];
    snprintf(figures, sizeof figures, "4440|10|%zu|2000|%zu|1990|%zu|exact", peak, all, all - used);
    assert_pool("arena", figures);
    assert_int_equal(status_now().problems, 0);
}

static void a_range_frees_what_begins_in_it_from_the_zones_that_made_it(void **state) {
    (void)state;
    {
        WEFT_ZONE("io", "load");
        WEFT_ALLOC("heap", 99, 50);
        WEFT_ALLOC("heap", 100, 1);
        WEFT_ALLOC("other", 150, 8);
    }
    WEFT_ALLOC("heap", 199, 2);
    WEFT_ALLOC("heap", 200, 4);
    WEFT_FREE_RANGE("heap", 200, 0);
    WEFT_FREE_RANGE("heap", 100, 100);
    WEFT_FREE_RANGE("heap", 201, SIZE_MAX - 1);
    WEFT_FREE_ALL("unused");
    assert_memory("heap|*|54|2|57|4|57|2|3|exact\nheap|io/load|50|1|51|2|51|1|1|exact\n"
                  "heap||4|1|6|2|6|1|2|exact\n"
                  "other|*|8|1|8|1|8|0|0|exact\nother|io/load|8|1|8|1|8|0|0|exact\n");
    assert_int_equal(status_now().problems, 0);
    WEFT_FREE("heap", 100);
    weft_frame();
    assert_int_equal(problem_count("unmatched_free", "heap"), 1);
}

static int64_t now;

// Each thread frees the block of the other, and takes its address again.
static void take_turn(void *unused) {
    (void)unused;
    at(++now);
    WEFT_FREE("heap", 64);
    WEFT_ALLOC("heap", 64, 10);
}

static void marks_of_several_threads_are_paired_in_order_of_time(void **state) {
    (void)state;
    now = 0;
    WEFT_ALLOC("heap", 64, 10);
    for (int turn = 0; turn < 3000; turn++) {
        on_thread(turn % 3, take_turn, NULL);
    }
    assert_pool("heap", "10|1|10|3001|30010|3000|30000|exact");
    assert_int_equal(status_now().problems, 0);
}

static size_t bytes_of_blocks(void) {
    size_t bytes = 0;
    for (const weft_block *block = live_history()->newest_block; block; block = block->previous) {
        bytes += block->size;
    }
    return bytes;
}

static void make_pairs(uint64_t count) {
    WEFT_ZONE("game", "spawn");
    for (uint64_t i = 1; i <= count; i++) {
        WEFT_ALLOC("heap", i * 40503 % 131072 + 1, 48);
    }
    for (uint64_t i = 1; i <= count; i++) {
        WEFT_FREE("heap", i * 40503 % 131072 + 1);
    }
}

static void a_frame_of_100000_pairs_takes_little_history_and_then_no_more_memory(void **state) {
    (void)state;
    make_pairs(100000);
    weft_frame();
    assert_true(bytes_of_blocks() < 8192);
    make_pairs(100000);
    weft_frame();
    const size_t before = heap.allocations;
    make_pairs(100000);
    weft_frame();
    assert_int_equal(heap.allocations, before);
    assert_memory("heap|*|0|0|4800000|300000|14400000|300000|14400000|exact\n"
                  "heap|game/spawn|0|0|4800000|300000|14400000|300000|14400000|exact\n");
}

static void the_ledger_grows_a_little_each_frame_and_a_capture_has_all_of_it(void **state) {
    (void)state;
    enum { A_FRAME = 1000, LIVE = 400000 };
    size_t before = 0;
    for (uint64_t i = 0; i < LIVE; i++) {
        WEFT_ALLOC_OFFSET("heap", i * 40503 % LIVE * 64, 1);
        if (i % A_FRAME == A_FRAME - 1) {
            weft_frame();
            assert_true(!before || heap.peak_bytes - before < (size_t)A_FRAME * 1100);
            before = heap.peak_bytes;
        }
    }
    assert_int_equal(status_now().problems, 0);
    weft_capture *capture = save_and_open();
    weft_allocation_cursor cursor = {0};
    weft_allocation some[100];
    uint64_t count = 0;
    for (size_t found;
         (found = weft_pool_ledger_list(&capture->history.pools, &cursor, some, 100));) {
        for (size_t i = 0; i < found; i++) {
            assert_int_equal(some[i].address, 64 * count++);
        }
    }
    assert_int_equal(count, LIVE);
    weft_capture_close(capture);
}

// As a save lists them, while the game goes on.
static void what_stays_live_is_listed_once_while_the_ledger_changes(void **state) {
    (void)state;
    for (uint64_t i = 1; i <= 3000; i++) {
        WEFT_ALLOC("heap", i * 100, 1);
    }
    weft_frame();
    weft_allocation_cursor cursor = {0};
    weft_allocation some[WEFT_LEAF_ENTRIES];
    uint64_t lasting = 0, round = 0;
    for (size_t found;
         (found = weft_pool_ledger_list(&live_history()->pools, &cursor, some, 32));) {
        for (size_t i = 0; i < found; i++) {
            lasting += some[i].bytes == 1;
            assert_true(some[i].bytes != 1 || some[i].address == lasting * 100);
        }
        for (uint64_t i = 1; i <= 3000; i++) {
            if (round % 2) {
                WEFT_FREE("heap", i * 100 + 1);
            } else {
                WEFT_ALLOC("heap", i * 100 + 1, 2);
            }
        }
        round++;
        weft_frame();
    }
    assert_int_equal(lasting, 3000);
}

static int evaluated;

static void allocate(uintptr_t address, size_t size) {
    WEFT_ALLOC("lua", address, (evaluated++, size));
}

static void a_switched_pool_says_what_its_figures_lack(void **state) {
    (void)state;
    allocate(1, 100);
    allocate(2, 20);
    WEFT_FREE("lua", 2);
    weft_pool_enable("l*", false);
    assert_false(weft_pool_is_enabled("lua"));
    evaluated = 0;
    WEFT_FREE("lua", 1);
    allocate(3, 4000);
    assert_int_equal(evaluated, 0);
    assert_pool("lua", "-|-|120|2|120|1|20|off");
    assert_report(&weft_report_allocations, "");
    weft_pool_enable("lua", true);
    allocate(1, 7);
    WEFT_FREE("lua", 3);
    assert_pool("lua", "7|1|120|3|127|2|20|partial");
    assert_int_equal(status_now().problems, 0);
}

static void the_latest_rule_wins_and_reaches_pools_that_appear_later(void **state) {
    (void)state;
    weft_pool_enable("*", false);
    weft_pool_enable("gpu ?", true);
    assert_true(weft_pool_is_enabled("gpu 1") && !weft_pool_is_enabled("lua"));
    allocate(1, 100);
    WEFT_ALLOC("gpu 1", 1, 5);
    weft_pool_enable("gpu 1", true);
    weft_channel_enable("*", false);
    WEFT_ALLOC("gpu 1", 2, 5);
    assert_memory("lua|*|-|-|0|0|0|0|0|off\n"
                  "gpu 1|*|10|2|10|2|10|0|0|exact\ngpu 1||10|2|10|2|10|0|0|exact\n");
}

static void the_next_session_starts_with_every_pool_on(void **state) {
    (void)state;
    weft_pool_enable("lua", false);
    allocate(1, 100);
    weft_shutdown();
    scripted_start((weft_config){0});
    weft_pool_enable("other", false);
    WEFT_ALLOC("other", 1, 1); // it may take the gate that "lua" had
    allocate(1, 100);
    assert_memory("other|*|-|-|0|0|0|0|0|off\n"
                  "lua|*|100|1|100|1|100|0|0|exact\nlua||100|1|100|1|100|0|0|exact\n");
}

static void a_pool_past_the_limit_stays_on(void **state) {
    (void)state;
    weft_pool_enable("*", false);
    for (int i = 0; i < WEFT_MAX_SWITCHED_POOLS; i++) {
        char name[32];
        snprintf(name, sizeof name, "pool %d", i);
        weft_alloc_(&(weft_site_)WEFT_SITE_(NULL, name, NULL, 0), 1, 1);
    }
    allocate(1, 100);
    assert_true(weft_pool_is_enabled("lua") && !weft_pool_is_enabled("pool 1023"));
    assert_report(&weft_report_allocations, "lua||0x1|100|0\n");
}

static void figures_say_when_marks_were_lost(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 1 << 20, .collector = WEFT_COLLECT_MANUALLY});
    for (int i = 0; i < 20000; i++) {
        allocate(1, 1);
        WEFT_FREE("lua", 1);
    }
    weft_frame();
    weft_collect();
    assert_non_null(strstr(rows_of(live_recording(), &weft_report_memory), "|inexact\n"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(an_offset_of_zero_counts_and_a_null_pointer_does_not),
        SCRIPTED_TEST(an_arena_is_emptied_by_one_mark),
        SCRIPTED_TEST(a_range_frees_what_begins_in_it_from_the_zones_that_made_it),
        SCRIPTED_TEST(marks_of_several_threads_are_paired_in_order_of_time),
        SCRIPTED_TEST(a_frame_of_100000_pairs_takes_little_history_and_then_no_more_memory),
        SCRIPTED_TEST(the_ledger_grows_a_little_each_frame_and_a_capture_has_all_of_it),
        SCRIPTED_TEST(what_stays_live_is_listed_once_while_the_ledger_changes),
        SCRIPTED_TEST(a_switched_pool_says_what_its_figures_lack),
        SCRIPTED_TEST(the_latest_rule_wins_and_reaches_pools_that_appear_later),
        SCRIPTED_TEST(the_next_session_starts_with_every_pool_on),
        SCRIPTED_TEST(a_pool_past_the_limit_stays_on),
        SCRIPTED_TEST_OWN_START(figures_say_when_marks_were_lost),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
