// Level files, their scripts, and the shipped levels played on the null renderer.
#include "tests/engine/support/support.h"

#include "engine/core/memory.h"
#include "engine/jobs/job.h"
#include "engine/platform/folders.h"
#include "game/game.h"
#include "game/level_script.h"

static int start(void **state) {
    job_system_start(2);
    *state = script_create(&(script_limits){.seconds = 1e6});
    return 0;
}

static int stop(void **state) {
    int left_on_stack = lua_gettop(script_get_lua(*state));
    script_destroy(*state);
    job_system_stop();
    return left_on_stack || memory_get_usage().live_bytes ? -1 : 0;
}

static level load(script *script, const char *source) {
    level loaded;
    error_message error;
    if (!level_load(&loaded, script, scratch_file("level.lua", source), &error))
        fail_msg("%s", error.text);
    return loaded;
}

static void keys_are_read_and_the_rest_take_defaults(void **state) {
    level read = load(*state, "return { title = 'T', width = 500, scenery = 0x102030,"
                              "flocks = { {}, { speed = 20 } }, waves = { { flock = 2 } } }");
    assert_string_equal(read.title, "T");
    assert_true(read.width == 500 && read.height == 1100 && !read.has_caverns);
    assert_int_equal(read.scenery, RENDER_RGBA(0x10, 0x20, 0x30, 255));
    assert_true(read.flock_count == 2 && read.flocks[1].speed == 20 && read.waves[0].flock == 2);
}

static void a_bad_level_names_its_file_and_the_cause(void **state) {
    const char *cases[][2] = {
        {"\nreturn {", "bad.lua:2:"},
        {"error('no')", "bad.lua:1: no"},
        {"", "bad.lua: the level must be a table, not nil"},
        {"return {}", "'title' must be a string"},
        {"return { widht = 500 }", "no key 'widht'; did you mean 'width'?"},
        {"return { width = '500' }", "'width' of the level must be a number from 400 to 4000"},
        {"return { trails = 0/0 }", "'trails' of the level must be a number"},
        {"return { flocks = { { population = 1.5 } } }", "of flocks[1] must be a whole number"},
        {"return { flocks = { {}, {}, {}, {}, {} } }", "at most 4"},
        {"return { waves = { {} } }", "waves[1] names flock 1, which the level lacks"},
        {"return { title = '', caverns = true }", "caverns must be a table"},
        {"return { title = '', update = 1 }", "'update' must be a function"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        level read;
        error_message error;
        assert_false(level_load(&read, *state, scratch_file("bad.lua", cases[i][0]), &error));
        assert_contains(error.text, cases[i][1]);
    }
}

static void a_script_acts_on_the_world_and_fails_only_once(void **state) {
    level read =
        load(*state, "return { title = '', flocks = { {} }, update = function(world)\n"
                     "kept = world world.steer(1, 30, world.seconds)\n"
                     "world.launch(0, 0, 0xffffff, 10, 100, 1, 0) world.steer(2, 0, 0) end }");
    level_script runner;
    level_script_init(&runner, *state);
    world *played = world_create(&read);
    capture_log();
    level_script_update(&runner, played, 0.25F);
    level_script_update(&runner, played, 0.5F);
    assert_true(played->flocks[0].goal.x == 30 && played->flocks[0].goal.y == 0.25F);
    assert_int_equal(played->particles.rocket_count, 1);
    assert_contains(captured_log(),
                    "level.lua:3: bad argument #1 to 'steer' (must be from 1 to 1)");
    world_destroy(played);
    assert_false(script_run_line(*state, "kept.steer(1, 0, 0)"));
}

static void play(void *game, renderer *renderer, int frames) {
    engine_frame frame = {
        .seconds = 1.0F / ENGINE_TICK_RATE, .width = 1280, .height = 720, .scale = 1};
    for (int i = 0; i < frames; i++) {
        game_definition.tick(game);
        game_definition.update(game, &frame);
        renderer_begin_frame(renderer, frame.width, frame.height);
        game_definition.draw(game, &frame);
        renderer_end_frame(renderer);
    }
}

static void shipped_levels_play_themselves_without_allocating(void **state) {
    error_message error;
    file_path assets, path;
    assert_true(folders_find_assets(&assets, &error));
    renderer *renderer = renderer_create(&(renderer_config){.kind = RENDERER_NULL}, &error);
    void *game = game_definition.create(renderer, *state);
    const char *files[] = {"levels/swarm.lua", "levels/caverns.lua", "levels/fireworks.lua"};
    for (int i = 0; i < COUNT_OF(files); i++) {
        assert_true(file_join(&path, assets.text, files[i], &error));
        assert_true(game_definition.load_level(game, path.text, &error));
        capture_log();
        play(game, renderer, 1);
        // The pool of fibers grows, by two blocks each, whenever more jobs overlap than before.
        size_t before = memory_get_usage().allocations - 2 * (size_t)job_system_fiber_count();
        play(game, renderer, 130);
        assert_int_equal(memory_get_usage().allocations - 2 * (size_t)job_system_fiber_count(),
                         before);
        assert_true(script_run_line(*state, "game.player().autopilot, game.player().x ~= 0"));
        assert_string_equal(captured_log(), "true\ttrue\n");
    }
    game_definition.destroy(game);
    renderer_destroy(renderer);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(keys_are_read_and_the_rest_take_defaults),
        TEST(a_bad_level_names_its_file_and_the_cause),
        TEST(a_script_acts_on_the_world_and_fails_only_once),
        TEST(shipped_levels_play_themselves_without_allocating),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
