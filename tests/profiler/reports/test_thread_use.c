// Thread use: busy shares, parallelism and serial phases, worked out by hand for staged games.
#include "recording/explanation.h"
#include "reports/report.h"
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/findings.h"
#include "tests/profiler/support/stage.h"

#include <stdio.h>

enum { FRAMES = 101 };

static char rows[8192];

static bool append_row(weft_rows *to, const weft_cell *cell) {
    for (const weft_field *field = ((weft_report *)to->context)->fields; field->key;
         field++, cell++) {
        const size_t length = strlen(rows);
        char *end = rows + length;
        const char *joint = field[1].key ? "|" : "\n";
        if (cell->kind == WEFT_CELL_TEXT || cell->kind == WEFT_CELL_ABSENT) {
            snprintf(end, sizeof rows - length, "%s%s",
                     cell->kind == WEFT_CELL_TEXT ? cell->text : "-", joint);
        } else {
            const double unit = field->type == WEFT_AS_DURATION ? MS : 1;
            snprintf(end, sizeof rows - length, "%.4g%s", weft_cell_number(cell) / unit, joint);
        }
    }
    return true;
}

// Times are in milliseconds.
static const char *rows_in(const weft_recording *recording, const char *name, uint64_t first,
                           uint64_t end) {
    const weft_report_request request = {.report = weft_report_find(name),
                                         .recording = recording,
                                         .range = {.first_frame = first, .end_frame = end},
                                         .memory = recording->history->memory};
    const weft_report_fields fields = weft_report_fields_of(request.report);
    rows[0] = 0;
    assert_true(weft_report_add_rows(&request, &(weft_rows){.fields = fields.items,
                                                            .put = append_row,
                                                            .context = (void *)request.report}));
    return rows;
}

static const char *rows_of(const char *name) {
    return rows_in(live_recording(), name, 1, FRAMES);
}

static void assert_has_row(const char *name, const char *row) {
    if (!strstr(rows_of(name), row)) {
        fail_msg("%s is not in:\n%s", row, rows);
    }
}

// Each frame of 20 ms: 4 alone, jobs of 6 and 2 side by side, 3 alone, and 7 idle.
static void play_fork_and_join(stage_setup setup) {
    setup.workers = 2;
    stage *game = stage_create(setup);
    script *main = stage_main(game);
    for (int frame = 0; frame < FRAMES; frame++) {
        do_begin(main, "game", "update", 0);
        do_work(main, 1 * MS);
        do_zone(main, "game", "scripts", 3 * MS);
        do_end(main);
        do_zone(do_submit(main, "animate", 0), "anim", "skin", 6 * MS);
        do_zone(do_submit(main, "cull", 0), "render", "frustum", 2 * MS);
        do_wait(main, 0);
        do_zone(main, "render", "submit", 3 * MS);
        do_pace(main, 20 * MS, false);
        do_frame(main);
    }
    stage_play(game);
}

static void assert_fork_and_join(const char *main_row) {
    assert_has_row("thread_use", main_row);
    assert_has_row("thread_use", "|600|0.3|400|");
    assert_has_row("thread_use", "|200|0.1|0|");
    assert_has_row("parallelism", "1|2|20|40|0.75|2|0.55|0.35|");
    assert_has_row("parallelism", "\n99|100|1980|40|0.75|2|0.55|0.35|");
    assert_has_row("serial_phases", "|400|0.2|400|4|1|");
    assert_memory_equal(rows, "anim/skin|Worker", strlen("anim/skin|Worker"));
    assert_has_row("serial_phases", "game/update|Main|100|0.05|400|4|1|");
    assert_has_row("serial_phases", "render/submit|Main|300|0.15|300|3|1|");
    assert_null(strstr(rows, "frustum"));
}

static void marked_waits_and_idle_zones_are_not_busy(void **state) {
    (void)state;
    play_fork_and_join((stage_setup){0});
    assert_fork_and_join("Main|700|0.35|700|-|-|zones only\n");
}

static void a_fibers_work_is_its_hosts(void **state) {
    (void)state;
    play_fork_and_join((stage_setup){.fibers = true});
    assert_fork_and_join("Main|700|0.35|700|-|-|zones only\n");
}

static void a_plain_zone_that_sleeps_is_not_busy(void **state) {
    (void)state;
    play_fork_and_join((stage_setup){.zones_only = true, .metered = true});
    assert_fork_and_join("Main|700|0.35|700|700|600|zones and CPU time\n");
    assert_has_row("parallelism", "|0.75|zones and CPU time\n");
}

static void without_readings_it_is_and_the_row_says_why(void **state) {
    (void)state;
    play_fork_and_join((stage_setup){.zones_only = true});
    assert_has_row("thread_use", "Main|1300|0.65|700|-|-|zones only\n");
}

static void a_plain_zone_that_spins_is_busy(void **state) {
    (void)state;
    play_fork_and_join((stage_setup){.zones_only = true, .metered = true, .main_spins = true});
    assert_has_row("thread_use", "Main|1300|0.65|700|1300|0|zones and CPU time\n");
}

// Neither name says which zone waits, and on average they take the same time.
static void a_loop_zone_and_a_nameless_wait_are_found(void **state) {
    (void)state;
    stage *game = stage_create((stage_setup){.zones_only = true, .metered = true});
    script *main = stage_main(game), *audio = stage_thread(game, "Audio");
    do_begin(audio, "audio", "thread", 0);
    for (int frame = 0; frame < FRAMES; frame++) {
        do_sleep(audio, 5 * MS);
        do_zone(audio, "audio", "mix", 10 * MS);
        do_sleep(audio, 5 * MS);
        do_zone(main, "game", "update", (frame % 2 ? 4 : 6) * MS);
        do_begin(main, "render", "get buffer", 0);
        do_sleep(main, (frame % 4 < 2 ? 3 : 7) * MS);
        do_end(main);
        do_pace(main, 20 * MS, false);
        do_frame(main);
    }
    do_end(audio);
    stage_play(game);
    assert_has_row("thread_use", "Main|500|0.25|450|500|500|zones and CPU time\n");
    assert_has_row("thread_use", "Audio|1000|0.5|950|1000|1000|zones and CPU time\n");
}

static void work_that_loses_its_core_now_and_then_stays_busy(void **state) {
    (void)state;
    stage *game = stage_create((stage_setup){.metered = true});
    script *main = stage_main(game), *worker = stage_thread(game, "Baker");
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int part = 0; part < 2; part++) {
            do_begin(worker, "bake", part ? "solve joints" : "AsyncSparks", 0);
            do_work(worker, 4 * MS);
            do_lose_core(worker, (frame + part) % 2 ? 0 : 8 * MS);
            do_end(worker);
        }
        do_sleep(worker, 4 * MS);
        do_pace(main, 20 * MS, false);
        do_frame(main);
    }
    stage_play(game);
    assert_has_row("thread_use", "Baker|1600|0.8|1600|800|0|zones and CPU time\n");
}

// On a busy machine, much of a short wait is spent waiting for a core after it.
static void a_wait_that_is_slow_to_wake_is_still_a_wait(void **state) {
    (void)state;
    stage *game = stage_create((stage_setup){.zones_only = true, .metered = true});
    script *main = stage_main(game);
    for (int frame = 0; frame < FRAMES; frame++) {
        do_zone(main, "game", "update", 4 * MS);
        do_begin(main, "game", "JobSystem::WaitAll", 0);
        do_sleep(main, 1 * MS);
        do_lose_core(main, 3 * MS);
        do_end(main);
        do_pace(main, 20 * MS, false);
        do_frame(main);
    }
    stage_play(game);
    assert_has_row("thread_use", "Main|400|0.2|400|400|400|zones and CPU time\n");
}

static void a_wait_for_a_lock_is_not_busy_across_frames(void **state) {
    (void)state;
    stage *game = stage_create((stage_setup){0});
    script *main = stage_main(game), *loader = stage_thread(game, "Loader");
    stage_name_lock(game, 0, "cache");
    do_lock(main, 0);
    do_sleep(loader, 25 * MS);
    do_begin(loader, "io", "load", 0);
    do_work(loader, 5 * MS);
    do_lock(loader, 0);
    do_work(loader, 7 * MS);
    do_unlock(loader, 0);
    do_end(loader);
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame == 10) {
            do_unlock(main, 0);
        }
        do_pace(main, 20 * MS, false);
        do_frame(main);
    }
    stage_play(game);
    assert_has_row("thread_use", "Loader|12|0.006|12|-|-|zones only\n");
}

static void a_capture_in_pieces_gives_the_same_rows(void **state) {
    (void)state;
    static const char *const names[] = {"thread_use", "parallelism", "serial_phases"};
    static char live[sizeof rows];
    play_fork_and_join((stage_setup){.fibers = true, .zones_only = true, .metered = true});
    weft_capture *capture = save_and_open_indexed(scratch("use.weft"));
    for (size_t i = 0; i < WEFT_COUNT_OF(names); i++) {
        memcpy(live, rows_in(live_recording(), names[i], 7, 90), sizeof live);
        assert_true(strlen(live) > 40);
        assert_string_equal(rows_in(&capture->recording, names[i], 7, 90), live);
    }
    weft_capture_close(capture);
}

// All four take a job in frame 1, and after that there is only one a frame.
static void the_workers_line_counts_workers_that_sat_out(void **state) {
    (void)state;
    stage *game = stage_create((stage_setup){.workers = 4});
    script *main = stage_main(game);
    for (int frame = 0; frame < 60; frame++) {
        for (int job = 0; job < (frame == 1 ? 4 : 1); job++) {
            do_work(do_submit(main, "animate", 0), 16 * MS);
        }
        do_wait(main, 0);
        do_pace(main, 20 * MS, false);
        do_frame(main);
    }
    stage_play(game);
    for (uint64_t frame = 2; frame < 60; frame += 19) {
        findings_of(frame);
        assert_non_null(strstr(findings_text(), "4 workers, 20% busy."));
    }
    forget_findings();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(marked_waits_and_idle_zones_are_not_busy),
        SCRIPTED_TEST(a_fibers_work_is_its_hosts),
        SCRIPTED_TEST(a_plain_zone_that_sleeps_is_not_busy),
        SCRIPTED_TEST(without_readings_it_is_and_the_row_says_why),
        SCRIPTED_TEST(a_plain_zone_that_spins_is_busy),
        SCRIPTED_TEST(a_loop_zone_and_a_nameless_wait_are_found),
        SCRIPTED_TEST(work_that_loses_its_core_now_and_then_stays_busy),
        SCRIPTED_TEST(a_wait_that_is_slow_to_wake_is_still_a_wait),
        SCRIPTED_TEST(a_wait_for_a_lock_is_not_busy_across_frames),
        SCRIPTED_TEST(a_capture_in_pieces_gives_the_same_rows),
        SCRIPTED_TEST(the_workers_line_counts_workers_that_sat_out),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
