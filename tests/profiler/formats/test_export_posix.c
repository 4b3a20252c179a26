// Exports of zones, flows and jobs that span frames. Each is written twice: from one pin, and from
// runs of one frame that are pinned apart.
#include "tests/profiler/support/captured.h"

#include "formats/export_job.h"

#include <stdlib.h>

static weft_memory memory;
static weft_buffer exported;

static bool walk_frame_by_frame(weft_block_source *source, weft_range range, bool detailed,
                                weft_frames_visitor *visit, void *context) {
    (void)source, (void)detailed;
    const uint64_t end = WEFT_MIN(weft_range_end(range), weft_history_frames(live_history()).end);
    bool going = true;
    for (uint64_t frame = range.first_frame; going && frame < end; frame++) {
        weft_snapshot snapshot = {0};
        const weft_range one = {.first_frame = frame, .end_frame = frame + 1};
        assert_true(weft_snapshot_pin(&snapshot, live_history(), one));
        going = visit(context, weft_frames_all(&snapshot));
        weft_snapshot_release(&snapshot);
    }
    return going;
}

static void export_to(const weft_recording *recording, weft_export_options options,
                      weft_buffer *out) {
    weft_new_file file;
    weft_export job = {
        .recording = recording, .memory = &memory, .options = options, .file = &file};
    const size_t used = memory.used;
    assert_true(weft_new_file_open(&file, scratch("trace.json")));
    assert_true(weft_export_trace(&job));
    assert_true(weft_new_file_commit(&file));
    assert_int_equal(memory.used, used);
    *out = (weft_buffer){.memory = &memory};
    assert_true(weft_file_read(scratch("trace.json"), 1 << 20, out));
}

static void export_both_ways(weft_export_options options) {
    weft_buffer_release(&exported);
    weft_memory_init(&memory, NULL, SIZE_MAX);
    weft_recording in_runs = *live_recording();
    in_runs.source = &(weft_block_source){.walk = walk_frame_by_frame};
    weft_buffer again;
    export_to(live_recording(), options, &exported);
    export_to(&in_runs, options, &again);
    assert_string_equal(weft_buffer_text(&again), weft_buffer_text(&exported));
    weft_buffer_release(&again);
}

// The events of a category in order, a line each, as "PHASE NAME TID TS" and then their other
// fields without the quotes.
static const char *events_of(const char *category) {
    static char lines[2048];
    size_t length = 0;
    for (const char *at = weft_buffer_text(&exported); (at = strchr(at, '\n')); at++) {
        char line[256] = "", phase, its_category[64], name[64], rest[200];
        unsigned tid;
        for (size_t from = 1, to = 0; at[from] && at[from] != '\n' && to + 1 < sizeof line;
             from++) {
            line[to] = at[from];
            to += at[from] != '"';
        }
        char *number = strstr(line, ",tid:");
        if (!number ||
            sscanf(line, "{ph:%c,cat:%63[^,],name:%63[^,]", &phase, its_category, name) != 3 ||
            strcmp(its_category, category) != 0) {
            continue;
        }
        tid = (unsigned)strtoul(number + 5, &number, 10);
        snprintf(rest, sizeof rest, "%s", number + strlen(",ts:"));
        *strrchr(rest, '}') = 0;
        length += (size_t)snprintf(lines + length, sizeof lines - length, "%c %s %u %s\n", phase,
                                   name, tid, rest);
        assert_true(length < sizeof lines);
    }
    lines[length] = 0;
    return lines;
}

static void at_us(int64_t us) {
    at(us * 1000);
}

static void frame_at(int64_t us) {
    at_us(us);
    weft_frame();
}

static weft_zone begin_at(int64_t us, const char *name) {
    at_us(us);
    return weft_zone_begin(&(weft_source){.channel = "c", .name = name});
}

static void end_at(int64_t us, weft_zone zone) {
    at_us(us);
    weft_zone_end(zone);
}

static void a_zone_across_frames_is_one_slice_with_all_its_details(void **state) {
    (void)state;
    const weft_zone load = begin_at(1, "load");
    WEFT_LABEL("first");
    WEFT_COUNT("files", 2);
    frame_at(10);
    frame_at(20);
    WEFT_LABEL("last");
    WEFT_COUNT("files", 3);
    WEFT_VALUE(7);
    end_at(25, load);
    frame_at(30);
    export_both_ways((weft_export_options){0});
    assert_string_equal(
        events_of("c"),
        "X load 1 1,dur:24,args:{label:first\\u000alast,value:7,counts:{files:5}}\n");
    export_both_ways((weft_export_options){.range = {.first_frame = 1, .end_frame = 2}});
    assert_string_equal(events_of("c"), "X load 1 10,dur:10,args:{open:true}\n");
}

static void an_integer_value_keeps_every_digit(void **state) {
    (void)state;
    const weft_zone zone = begin_at(1, "spawn");
    WEFT_VALUE(719000000000000123);
    end_at(2, zone);
    frame_at(10);
    export_both_ways((weft_export_options){0});
    assert_string_equal(events_of("c"), "X spawn 1 1,dur:1,args:{value:719000000000000123}\n");
}

static void a_range_starts_with_what_step_plots_hold(void **state) {
    (void)state;
    WEFT_PLOT_STYLED("textures", WEFT_STEP, 64);
    WEFT_PLOT("line", 5);
    frame_at(10);
    frame_at(20);
    frame_at(30);
    export_both_ways((weft_export_options){.range = {.first_frame = 1}});
    assert_string_equal(events_of("weft.plot"), "C textures 0 10,args:{value:64}\n");
}

static void a_child_that_begins_with_its_parent_comes_after_it(void **state) {
    (void)state;
    const weft_zone parent = begin_at(1, "parent");
    end_at(2, begin_at(1, "child"));
    frame_at(10);
    end_at(15, parent);
    frame_at(20);
    export_both_ways((weft_export_options){0});
    assert_string_equal(events_of("c"), "X parent 1 1,dur:14,args:{}\n"
                                        "X child 1 1,dur:1,args:{}\n");
}

static void a_fibers_first_slice_has_the_label_that_it_gets_later(void **state) {
    (void)state;
    const weft_fiber fiber = weft_fiber_create("f", 0);
    weft_fiber_enter(fiber);
    const weft_zone think = begin_at(1, "think");
    at_us(3);
    weft_fiber_leave();
    frame_at(10);
    frame_at(20);
    at_us(28);
    weft_fiber_enter(fiber);
    frame_at(30);
    WEFT_LABEL("done");
    end_at(34, think);
    weft_fiber_leave();
    frame_at(40);
    export_both_ways((weft_export_options){0});
    assert_string_equal(events_of("c"), "X think 1 1,dur:2,args:{fiber:f,label:done}\n"
                                        "X think 1 28,dur:6,args:{fiber:f,resumed:true}\n");
}

static void arrows_join_frames(void **state) {
    (void)state;
    at_us(2);
    const weft_flow flow = weft_flow_begin("ready");
    const weft_job job = weft_job_submit("bake");
    frame_at(10);
    at_us(12);
    weft_flow_end(flow);
    const weft_zone baking = weft_job_start(job);
    frame_at(20);
    at_us(23);
    weft_job_finish(baking, job);
    weft_flow_end(flow);
    frame_at(30);
    export_both_ways((weft_export_options){0});
    assert_string_equal(events_of("weft.flow"), "s ready 1 2,id:1,args:{}\n"
                                                "f ready 1 12,id:1,bp:e,args:{}\n"
                                                "s ready 1 2,id:3,args:{}\n"
                                                "f ready 1 23,id:3,bp:e,args:{}\n");
    assert_string_equal(events_of("weft.job"), "s bake 1 2,id:2,args:{}\n"
                                               "f bake 1 12,id:2,bp:e,args:{}\n");
    export_both_ways((weft_export_options){.range.first_frame = 1});
    assert_string_equal(events_of("weft.flow"), "");
    assert_string_equal(events_of("weft.job"), "");
}

// Kept all at once, their beginnings would take 96 MiB as their table grew.
static void a_flow_is_whole_after_a_million_others(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 256 << 20});
    at_us(1);
    const weft_flow flow = weft_flow_begin("old");
    const weft_job job = weft_job_submit("late");
    for (int i = 1; i <= 1000000; i++) {
        weft_flow_begin("never taken up");
        if (i % 5000 == 0) {
            frame_at(i / 5000 + 1);
        }
    }
    at_us(500);
    weft_flow_end(flow);
    weft_job_finish(weft_job_start(job), job);
    frame_at(510);
    export_both_ways((weft_export_options){0});
    assert_string_equal(events_of("weft.flow"), "s old 1 1,id:2,args:{}\n"
                                                "f old 1 500,id:2,bp:e,args:{}\n");
    assert_string_equal(events_of("weft.job"), "s late 1 1,id:1,args:{}\n"
                                               "f late 1 500,id:1,bp:e,args:{}\n");
    assert_in_range(memory.peak, 0, 24 << 20);
}

static void a_counter_is_zero_in_the_frames_that_do_not_count(void **state) {
    (void)state;
    frame_at(10);
    WEFT_COUNT("spawns", 40);
    frame_at(20);
    frame_at(30);
    frame_at(40);
    WEFT_COUNT("spawns", 2);
    frame_at(50);
    export_both_ways((weft_export_options){0});
    assert_string_equal(events_of("weft.count"), "C spawns 0 0,args:{value:0}\n"
                                                 "C spawns 0 10,args:{value:40}\n"
                                                 "C spawns 0 20,args:{value:0}\n"
                                                 "C spawns 0 40,args:{value:2}\n");
}

static void a_plot_and_a_counter_of_one_name_are_two_tracks(void **state) {
    (void)state;
    WEFT_PLOT("draws", 5);
    WEFT_PLOT("draws (count)", 6);
    WEFT_COUNT("draws", 7);
    frame_at(10);
    export_both_ways((weft_export_options){0});
    assert_string_equal(events_of("weft.plot"), "C draws 0 0,args:{value:5}\n"
                                                "C draws (count) 0 0,args:{value:6}\n");
    assert_string_equal(events_of("weft.count"), "C draws (count) (count) 0 0,args:{value:7}\n");
}

static void short_zones_go_with_their_jobs_arrows(void **state) {
    (void)state;
    const weft_zone across = begin_at(8, "across");
    const weft_job job = weft_job_submit("brief");
    weft_job_finish(weft_job_start(job), job);
    frame_at(10);
    end_at(13, across);
    end_at(18, begin_at(14, "short"));
    frame_at(20);
    export_both_ways((weft_export_options){.min_duration_ns = 5000});
    assert_string_equal(events_of("c"), "X across 1 8,dur:5,args:{}\n");
    assert_string_equal(events_of("jobs"), "");
    assert_string_equal(events_of("weft.job"), "");
}

static void a_zone_is_cut_where_other_sections_are_left_out(void **state) {
    (void)state;
    weft_section("menu");
    const weft_zone music = begin_at(1, "music");
    frame_at(10);
    weft_section("level");
    frame_at(20);
    weft_section("menu");
    end_at(25, music);
    frame_at(30);
    export_both_ways((weft_export_options){.section = "menu"});
    assert_string_equal(events_of("c"), "X music 1 1,dur:9,args:{open:true}\n"
                                        "X music 1 20,dur:5,args:{}\n");
    assert_string_equal(events_of("weft.section"), "i menu 0 0,s:g,args:{frame:0}\n"
                                                   "i menu 0 20,s:g,args:{frame:2}\n");
    export_both_ways((weft_export_options){0});
    assert_string_equal(events_of("c"), "X music 1 1,dur:24,args:{}\n");
}

static int release_everything(void **state) {
    weft_buffer_release(&exported);
    return scratch_teardown(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(a_zone_across_frames_is_one_slice_with_all_its_details),
        SCRIPTED_TEST(an_integer_value_keeps_every_digit),
        SCRIPTED_TEST(a_range_starts_with_what_step_plots_hold),
        SCRIPTED_TEST(a_child_that_begins_with_its_parent_comes_after_it),
        SCRIPTED_TEST(a_fibers_first_slice_has_the_label_that_it_gets_later),
        SCRIPTED_TEST(arrows_join_frames),
        SCRIPTED_TEST_OWN_START(a_flow_is_whole_after_a_million_others),
        SCRIPTED_TEST(a_counter_is_zero_in_the_frames_that_do_not_count),
        SCRIPTED_TEST(a_plot_and_a_counter_of_one_name_are_two_tracks),
        SCRIPTED_TEST(short_zones_go_with_their_jobs_arrows),
        SCRIPTED_TEST(a_zone_is_cut_where_other_sections_are_left_out),
    };
    return cmocka_run_group_tests(tests, scratch_setup, release_everything);
}
