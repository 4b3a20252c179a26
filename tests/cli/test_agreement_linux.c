// Seeded random runs, live and saved, through the C API, Lua, the overlay, the command and the
// page. Each must give the figures of a naive model, and every report must be the same in all that
// print it.
#include "tests/cli/support/random_run.h"
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/lua_host.h"
#include "tests/profiler/support/screen.h"

#include "base/show.h"

#include <weft/capture.h>
#include <weft/explain.h>

#include <inttypes.h>
#include <stdio.h>

enum { RUNS = 6 };

static void run_lua_of(const char *format, ...) {
    char script[1024];
    va_list arguments;
    va_start(arguments, format);
    weft_text_vformat(script, sizeof script, format, arguments);
    va_end(arguments);
    run_lua(script);
}

static void give_model_to_lua(const run_model *model) {
    run_lua("MODEL = {}");
    for (const model_section *at = model->sections; at < model->sections + model->count; at++) {
        run_lua_of("MODEL[#MODEL + 1] = { name = '%s', slow_frame = %" PRIu64
                   ", kept_frame = %" PRIu64 ", zones = {} }",
                   at->name, at->slow_frame, at->kept_frame);
        for (int i = 0; i < RUN_ZONES; i++) {
            const model_zone *zone = &at->zones[i];
            run_lua_of("MODEL[#MODEL].zones.zone%d = { count = %" PRId64 ", total_ns = %" PRId64
                       ", self_ns = %" PRId64 ", frame_max_ns = %" PRId64 " }",
                       i, zone->calls, zone->total_ns, zone->self_ns, zone->frame_max_ns);
        }
    }
}

static void check_c_calls(const run_model *model) {
    const model_section *last = &model->sections[model->count - 1];
    for (int i = 0; i < RUN_ZONES; i++) {
        char name[32];
        weft_stats stats;
        snprintf(name, sizeof name, "game/zone%d", i);
        assert_int_equal(weft_stats_get(name, 60, &stats), 0);
        assert_int_equal(stats.frames, last->frames);
        assert_int_equal(stats.calls, last->zones[i].calls);
        assert_int_equal(stats.time.total_ns, last->zones[i].total_ns);
        assert_int_equal(stats.self.total_ns, last->zones[i].self_ns);
        assert_int_equal(stats.time.frame_max_ns, last->zones[i].frame_max_ns);
    }
    weft_hitch hitches[2 * MOST_RUN_SECTIONS];
    assert_int_equal(weft_hitch_list(hitches, 2 * model->count), 2 * model->count);
    for (size_t i = 0; i < 2 * model->count; i++) {
        weft_explanation said;
        weft_cause cause = {0};
        assert_int_equal(weft_explain(hitches[i].frame, &said, &cause, 1), 0);
        run_lua_of("local causes = ALL.causes[%zu] same(causes.frame, %" PRIu64
                   ") same(causes.median_ns, %" PRId64 ") same(#causes, %u)"
                   "same((causes[1] or { extra_ns = 0 }).extra_ns, %" PRId64 ")",
                   i + 1, said.frame, said.median_ns, said.cause_count, cause.extra_ns);
    }
}

static void assert_bars_row(const model_section *section, int index) {
    const model_zone *zone = &section->zones[index];
    const double frames = (double)section->frames;
    char name[16], average[48], max_and_self[96];
    snprintf(name, sizeof name, "zone%d", index);
    snprintf(average, sizeof average, " %s ", weft_show_time((double)zone->total_ns / frames).text);
    snprintf(max_and_self, sizeof max_and_self, " %s %s ",
             weft_show_time((double)zone->frame_max_ns).text,
             weft_show_time((double)zone->self_ns / frames).text);
    const char *line = line_of(name);
    if (!strstr(line, average) || !strstr(line, max_and_self)) {
        fail_msg("\"%s\" lacks \"%s\" or \"%s\"", line, average, max_and_self);
    }
}

// NULL stands for the running program.
static void check_overlay(const run_model *model, const weft_recording *recording) {
    screen_open();
    weft_overlay_show_recording(screen.overlay, recording, recording ? "saved" : NULL);
    for (const model_section *at = model->sections; at < model->sections + model->count; at++) {
        set("section", at->name);
        set("view", "bars");
        draw();
        for (int i = 0; i < RUN_ZONES; i++) {
            assert_bars_row(at, i);
        }
        set("view", "hitches");
        draw();
        for (int i = 0; i < 2; i++) {
            char text[32];
            snprintf(text, sizeof text, "Frame %" PRIu64, i ? at->slow_frame : at->kept_frame);
            assert_true(shows(text));
        }
    }
    weft_overlay_destroy(screen.overlay);
}

static void every_surface_gives_the_same_figures(void **state) {
    for (uint64_t seed = 1; seed <= RUNS; seed++) {
        assert_int_equal(lua_host_setup(state), 0);
        run_lua("collectgarbage('stop')"); // a cycle would be marked between two readings
        const run_model model = record_random_run(seed);
        give_model_to_lua(&model);
        run_lua("AGREEMENT = dofile('tests/cli/agreement.lua') ALL = AGREEMENT.read_all()");
        run_lua("AGREEMENT.check_model(ALL, MODEL)");
        check_c_calls(&model);
        check_overlay(&model, NULL);
        assert_int_equal(weft_save(scratch("live.html")), 0);
        run_lua_of("AGREEMENT.check_page(ALL, MODEL, '%s')", scratch("live.html"));

        // One is loaded whole, and one is read a few frames at a time.
        const char *path = scratch("run.weft");
        weft_capture *captures[] = {save_and_open(), save_and_open_indexed(path)};
        for (size_t i = 0; i < WEFT_COUNT_OF(captures); i++) {
            check_overlay(&model, &captures[i]->recording);
            weft_capture_close(captures[i]);
        }
        run_lua_of("AGREEMENT.check_capture(ALL, '%s')", path);
        run_lua_of("AGREEMENT.check_command(ALL, MODEL, '%s')", path);
        run_lua_of("AGREEMENT.check_exported_page(ALL, MODEL, '%s')", path);
        assert_int_equal(lua_host_teardown(state), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_surface_gives_the_same_figures)};
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
