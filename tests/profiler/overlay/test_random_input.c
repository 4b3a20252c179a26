// Seeded random input and settings at odd window sizes, over a history that keeps growing. Nothing
// may crash, leak, be drawn off the screen, or be written over other text.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/screen.h"
#include "tests/profiler/support/scripted_gpu.h"

#include "overlay/state.h"
#include "ui/ui.h"

#include <weft/explain.h>

#include <math.h>
#include <stdlib.h>

enum { SEEDS = 12, STEPS = 1200 };

static uint64_t seed;
static struct {
    int64_t now;
    weft_fiber fiber;
    weft_zone in_fiber, long_zone;
    weft_lock lock;
    weft_gpu gpu;
} game;

static int pick(int count) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (int)((seed >> 33) % (unsigned)count);
}
#define PICK(array) (array)[pick((int)WEFT_COUNT_OF(array))]

static const char *const names[] = {
    "game/update",
    "ai/think",
    "io/load",
    "物理/физика 🎮",
    "a/b",
    "bad/\xff\xfe",
    "x/tab\there",
    "render/a name that is a good deal longer than any column or lane that could have room for it",
};

static int64_t later(void) {
    at(game.now += pick(50) ? pick(300000) : pick(30000000));
    return game.now;
}

static void record_mark(void) {
    static const double values[] = {0, 1, -5, 0.001, 1e12, -1e300, 1e308, INFINITY, NAN};
    WEFT_PLOT("wild", PICK(values));
    WEFT_PLOT_STYLED("heap", WEFT_BYTES | WEFT_FILL, pick(1 << 30));
    WEFT_COUNT("items", PICK(values));
    WEFT_LABEL("%s", PICK(names));
    WEFT_FRAME_SET("simulation");
    WEFT_MESSAGE_STYLED(pick(2) ? WEFT_WARNING : 0, "%s", PICK(names));
    WEFT_ALLOC("pool", 16 * (1 + pick(40)), (size_t)pick(5000));
    WEFT_FREE("pool", 16 * (1 + pick(40)));
}

static void record_zones(int depth) {
    for (int count = pick(3); count >= 0; count--) {
        const weft_zone zone = begin_at(later(), PICK(names));
        if (depth < 4 && !pick(3)) {
            record_zones(depth + 1);
        } else if (!pick(12)) {
            record_mark();
        }
        end_at(later(), zone);
    }
}

typedef struct handed_over {
    weft_job job;
    weft_flow flow;
} handed_over;

static void work(void *argument) {
    const handed_over *task = argument;
    weft_fiber_enter(game.fiber);
    weft_zone_end(game.in_fiber);
    game.in_fiber = begin_at(later(), "ai/plan");
    const weft_zone job = weft_job_start(task->job);
    weft_flow_end(task->flow);
    weft_lock_acquired(game.lock);
    record_zones(2);
    weft_lock_released(game.lock);
    weft_job_finish(job, task->job);
    weft_fiber_leave();
}

static void record_frame(void) {
    const weft_gpu_zone pass = scripted_gpu_begin(weft_gpu_immediate(game.gpu), "scene", later());
    record_zones(0);
    scripted_gpu_end(pass, later());
    if (!pick(4)) {
        handed_over task = {weft_job_submit("job"), weft_flow_begin("flow")};
        const weft_zone waiting = weft_job_wait_begin();
        weft_lock_wait(game.lock);
        on_thread(pick(2), work, &task);
        weft_lock_acquired(game.lock);
        weft_lock_released(game.lock);
        weft_job_wait_end(waiting, task.job);
    }
    if (!pick(10)) {
        weft_zone_end(game.long_zone);
        game.long_zone = pick(2) ? begin_at(later(), "game/level") : (weft_zone){0};
    }
    if (!pick(60)) {
        weft_section(PICK(names));
    }
    later();
    pick(8) ? weft_frame() : weft_collect();
    weft_gpu_poll(game.gpu);
}

static void change_setting(void) {
    const weft_setting *setting = weft_setting_at((size_t)pick((int)weft_setting_count()));
    int choice_count = 0;
    for (; setting->choices && setting->choices[choice_count]; choice_count++) {
    }
    const char *items[4];
    for (size_t i = 0; i < WEFT_COUNT_OF(items); i++) {
        items[i] = choice_count ? setting->choices[pick(choice_count)]
                   : pick(3)    ? PICK(names)
                   : pick(2)    ? "wild"
                                : "";
    }
    const double numbers[] = {setting->min, setting->max, setting->initial.number, 1,
                              0.00001,      pick(100)};
    const weft_setting_value value = {.flag = pick(4),
                                      .number = PICK(numbers),
                                      .text = items[0],
                                      .items = items,
                                      .count = (size_t)pick(5)};
    weft_overlay_set_value(screen.overlay, setting, &value);
}

// Half the time it is on something that was drawn, or most events would miss.
static void move_pointer(weft_input *input) {
    static const float far_off[] = {-1, -1e9f, 1e9f, NAN};
    const weft_quad *quad = screen.count && pick(2) ? &screen.quads[pick((int)screen.count)] : NULL;
    input->x = quad ? quad->x0 : pick(40) ? (float)pick(screen.width + 1) : PICK(far_off);
    input->y = quad ? quad->y0 : pick(40) ? (float)pick(screen.height + 1) : PICK(far_off);
}

static void send_events(void) {
    static const float notches[] = {1, -1, 1, -1, 0.1f, 8, -8, 1e9f, NAN, 0};
    static const int keys[] = {WEFT_KEY_A,
                               WEFT_KEY_D,
                               WEFT_KEY_F,
                               WEFT_KEY_N,
                               WEFT_KEY_S,
                               WEFT_KEY_W,
                               WEFT_KEY_RETURN,
                               WEFT_KEY_ESCAPE,
                               WEFT_KEY_BACKSPACE,
                               WEFT_KEY_HOME,
                               WEFT_KEY_END,
                               WEFT_KEY_PAGE_UP,
                               WEFT_KEY_PAGE_DOWN,
                               WEFT_KEY_UP,
                               WEFT_KEY_DOWN,
                               WEFT_KEY_TAB,
                               WEFT_KEY_F1,
                               WEFT_KEY_F2,
                               -1,
                               9999};
    weft_input input = {0};
    move_pointer(&input);
    input.kind = (weft_input_kind)pick(WEFT_INPUT_PAD_UP + 2);
    input.modifiers = pick(4) ? 0 : (unsigned)pick(8);
    input.button = pick(2) ? WEFT_MOUSE_LEFT : pick(5);
    input.button = input.kind >= WEFT_INPUT_PAD_DOWN ? pick(WEFT_PAD_RIGHT + 3) - 1 : input.button;
    input.wheel_x = pick(4) ? 0 : PICK(notches);
    input.wheel_y = PICK(notches);
    input.key = PICK(keys);
    input.text = pick(2) ? "a" : pick(8) ? PICK(names) : NULL;
    weft_overlay_input(screen.overlay, &input);
    if (input.kind == WEFT_INPUT_MOUSE_DOWN && pick(4)) {
        input.kind = WEFT_INPUT_MOUSE_UP;
        weft_overlay_input(screen.overlay, &input);
    }
}

static void resize(void) {
    static const int widths[] = {0, 1, 7, 63, 211, 333, 641, 1023, 1281, 1367, 2561};
    static const int heights[] = {0, 1, 19, 181, 359, 479, 719, 767, 1081, 2001};
    static const float scales[] = {0, 1, 1, 1, 0.5f, 1.25f, 1.5f, 2, 3.7f};
    screen.width = PICK(widths);
    screen.height = PICK(heights);
    screen.scale = PICK(scales);
    weft_overlay_set(screen.overlay, "scale", "1");
    weft_overlay_set(screen.overlay, "visible", "true");
}

static void lay_out_panels(void) {
    static const char *const endings[] = {"", "", " fit", " folded"};
    weft_line_text layout = {""};
    for (int count = 1 + pick(4), view = pick(WEFT_VIEW_COUNT); count--; view += 1 + pick(3)) {
        const int x = 25 * pick(4), y = 25 * pick(4);
        const int width = pick(4) ? 25 * (1 + pick(4 - x / 25)) : 1 + pick(25);
        const int height = pick(4) ? 25 * (1 + pick(4 - y / 25)) : 1 + pick(25);
        layout = weft_show("%s%s %d %d %d %d%s\n", layout.text,
                           weft_setting_find("view")->choices[view % WEFT_VIEW_COUNT], x, y, width,
                           height, PICK(endings));
    }
    weft_overlay_set(screen.overlay, "panels", layout.text);
}

static void click_both_sticks(void) {
    for (int button = WEFT_PAD_LEFT_STICK; button <= WEFT_PAD_RIGHT_STICK; button++) {
        weft_overlay_input(screen.overlay, &(weft_input){WEFT_INPUT_PAD_DOWN, .button = button});
    }
    weft_overlay_input(screen.overlay,
                       &(weft_input){WEFT_INPUT_PAD_UP, .button = WEFT_PAD_LEFT_STICK});
}

static void take_step(bool check_text) {
    const int choice = pick(100);
    if (choice < 4) {
        lay_out_panels();
    } else if (choice < 7 && !screen.overlay->navigation.active) {
        click_both_sticks();
    } else if (choice < 60) {
        send_events();
    } else if (choice < 78) {
        record_frame();
    } else if (choice < 88) {
        change_setting();
    } else if (choice < 91) {
        resize();
    } else if (choice < 94) {
        weft_overlay_next_view(screen.overlay);
    } else if (choice < 95) {
        weft_overlay_explain(screen.overlay, pick(2) ? WEFT_WORST_FRAME : (uint64_t)pick(400));
    } else if (choice < 96) {
        static const char *const sections[] = {"", "*", "*", "@0", "@100", "ai/think"};
        weft_overlay_set(screen.overlay, "section", PICK(sections));
    } else if (choice < 98) {
        weft_overlay_set(screen.overlay, "view", "timeline");
    } else {
        weft_overlay_toggle_pause(screen.overlay);
    }
    // Sometimes several events come between two draws. The quads last only until the next call.
    screen.count = 0;
    if (pick(4)) {
        draw_after(pick(2) ? 1.0f / 60 : (float)pick(2));
    }
    if (check_text) {
        assert_no_text_overlaps();
    }
}

// The game goes on behind it.
static weft_capture *show_through_a_window(void) {
    weft_capture *capture = save_and_open_indexed(scratch("random.weft"));
    screen.overlay->feed.window_bytes = (size_t)1 << (10 + pick(8));
    weft_overlay_show_recording(screen.overlay, &capture->recording, "random.weft");
    return capture;
}

static void run_seed(int number, size_t memory_budget, bool failing, bool windowed) {
    seed = (uint64_t)number;
    scripted_start((weft_config){.memory_budget = memory_budget});
    screen_open();
    memset(&game, 0, sizeof game);
    game.fiber = weft_fiber_create("fiber", 0);
    game.lock = weft_lock_create("lock");
    game.gpu = scripted_gpu_create(NULL);
    for (int frames = number % 3 * 150; frames; frames--) {
        record_frame();
    }
    weft_capture *capture = windowed ? show_through_a_window() : NULL;
    for (int step = 0; step < STEPS; step++) {
        if (failing && step % 20 == 0) {
            heap.fail_from = heap.allocations + 1 + (size_t)pick(3);
            heap.fail_to = heap.fail_from + (size_t)pick(6);
        }
        take_step(step % 4 == 0);
    }
    weft_overlay_show_recording(screen.overlay, NULL, NULL);
    weft_capture_close(capture);
    weft_gpu_destroy(game.gpu);
    assert_int_equal(screen_teardown(NULL), 0);
}

// After a failure, the session is still running.
static int clean_up(void **state) {
    return screen.overlay ? screen_teardown(state) : 0;
}

// WEFT_SEEDS asks for a longer run.
static void run_seeds(int first, size_t memory_budget, bool failing, bool windowed) {
    const char *wanted = getenv("WEFT_SEEDS");
    const int count = wanted ? (int)strtol(wanted, NULL, 10) : SEEDS;
    for (int number = first; number < first + count; number++) {
        run_seed(number, memory_budget, failing, windowed);
    }
}

static void with_memory_to_spare(void **state) {
    (void)state;
    run_seeds(0, 0, false, false);
}

static void with_a_history_that_keeps_ageing_out(void **state) {
    (void)state;
    run_seeds(100000, 1 << 20, false, false);
}

static void with_allocations_that_fail(void **state) {
    (void)state;
    run_seeds(200000, 0, true, false);
}

static void with_a_capture_that_is_read_through_a_window(void **state) {
    (void)state;
    run_seeds(300000, 0, false, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(with_memory_to_spare, clean_up),
        cmocka_unit_test_teardown(with_a_history_that_keeps_ageing_out, clean_up),
        cmocka_unit_test_teardown(with_allocations_that_fail, clean_up),
        cmocka_unit_test_teardown(with_a_capture_that_is_read_through_a_window, clean_up),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
