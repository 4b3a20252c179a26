// The bars view, driven by scripted input over a scripted history.
#include "tests/profiler/support/screen.h"

// Frames of 10 ms. In each, update takes 4 ms and calls think twice for 1 ms; draw takes 2 ms, and
// 5 ms in the last.
static void play(int frames) {
    for (int i = 0; i < frames; i++) {
        const int64_t start = i * (10 * MS);
        const weft_zone update = begin_at(start, "game/update");
        zone_between(start + 1 * MS, start + 2 * MS, "ai/think");
        zone_between(start + 2 * MS, start + 3 * MS, "ai/think");
        end_at(start + 4 * MS, update);
        const weft_zone zone = begin_at(start + 4 * MS, "game/draw");
        WEFT_COUNT("sprites", 30);
        end_at(start + (i == frames - 1 ? 9 : 6) * MS, zone);
        frame_at(start + 10 * MS);
    }
}

static void each_zone_has_its_figures_with_nothing_chosen(void **state) {
    (void)state;
    play(10);
    draw();
    assert_string_equal(line_of("draw"), "draw 5.00 ms 2.30 ms 2.00 ms 5.00 ms 2.30 ms 1 2.30 ms");
    assert_string_equal(line_of("update"),
                        "update 4.00 ms 4.00 ms 4.00 ms 4.00 ms 2.00 ms 1 4.00 ms");
    assert_true(shows("Last 10 frames"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(each_zone_has_its_figures_with_nothing_chosen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
