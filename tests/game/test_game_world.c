// The rules of the game.
#include "tests/engine/support/support.h"

#include "engine/jobs/job.h"
#include "game/controls.h"

#include <sched.h>

static const level arena = {
    .width = 1600,
    .height = 1000,
    .flocks = {{.population = 400, .speed = 10, .size = 6},
               {.population = 300, .speed = 150, .size = 6, .chase = 1}},
    .flock_count = 2,
};

static int start(void **state) {
    job_system_start(2);
    world *played = *state = world_create(&arena);
    played->autopilot = false;
    return 0;
}

static int stop(void **state) {
    world_destroy(*state);
    job_system_stop();
    return 0;
}

static void play(world *played, int steps, float seconds) {
    for (int i = 0; i < steps; i++) {
        world_tick(played, seconds);
        world_update(played, seconds);
    }
}

static void add_agent(world *played, float x, float y) {
    flock *slow = &played->flocks[0];
    slow->agents[slow->count++] = (agent){.position = {x, y}};
}

static void a_shot_destroys_what_it_meets_even_in_a_slow_frame(void **state) {
    world *played = *state;
    add_agent(played, 200, 0);
    add_agent(played, -200, 0);
    played->orders.aim = (vector){1, 0};
    play(played, 5, 0.1F);
    assert_int_equal(played->score, 10);
    assert_int_equal(world_agent_count(played), 1);
    assert_true(played->flocks[0].agents[0].position.x < 0);
}

static void the_nova_needs_its_charge_and_has_a_reach(void **state) {
    world *played = *state;
    add_agent(played, 0, 300);
    add_agent(played, 0, 420);
    played->orders.nova = true;
    play(played, 60, 1.0F / 60);
    assert_int_equal(world_agent_count(played), 2);
    played->player.nova_charge = 1;
    play(played, 60, 1.0F / 60);
    assert_int_equal(world_agent_count(played), 1);
}

static void losing_the_shield_loses_the_score_but_not_the_best(void **state) {
    world *played = *state;
    for (int i = 0; i < 17; i++) // each takes 6% of the shield
        add_agent(played, 1, 1);
    play(played, 1, 0.001F);
    assert_int_equal(played->score, 0);
    assert_int_equal(played->best_score, 170);
}

static void the_wall_stops_the_ship(void **state) {
    world *played = *state;
    played->orders.move = (vector){0, 1};
    play(played, 40, 0.1F);
    assert_float_equal(played->player.position.y, 500 - 12, 0.01);
}

static void sparks_past_the_capacity_are_dropped_and_counted(void **state) {
    world *played = *state;
    particles_burst(&played->particles, &(burst){.count = PARTICLE_CAPACITY + 5, .lifetime = 1});
    assert_int_equal(played->particles.dropped, 5);
    play(played, 11, 0.1F);
    assert_int_equal(played->particles.count, 0);
}

static void the_number_of_workers_does_not_change_the_game(void **state) {
    (void)state;
    level busy = arena;
    busy.waves[0] = (wave_settings){1, 100, 0.2F};
    busy.waves[1] = (wave_settings){2, 100, 0.2F};
    busy.wave_count = 2;
    world *runs[2];
    for (int i = 0; i < 2; i++) {
        job_system_stop();
        job_system_start(2 + 3 * i);
        runs[i] = world_create(&busy);
        assert_int_equal(world_agent_count(runs[i]), 700);
        play(runs[i], 120, 1.0F / 30);
    }
    assert_true(runs[0]->best_score > 0);
    assert_int_equal(runs[0]->best_score, runs[1]->best_score);
    assert_memory_equal(&runs[0]->player, &runs[1]->player, sizeof(player));
    world_destroy(runs[0]);
    world_destroy(runs[1]);
}

static void caverns_stream_in_around_the_player_and_come_back_the_same(void **state) {
    (void)state;
    caverns *caves = caverns_create(&(cavern_settings){3, 1, 1, 1, 1});
    float at_origin = caverns_rock(caves, (vector){0});
    assert_true(at_origin < 0);
    // This lies in the same slot of the cache as the origin. Rock not yet streamed reads as 0.1.
    vector distant = {-16.0F * CHUNK_SIZE, 0};
    vector visits[] = {distant, {0, 0}};
    for (int i = 0; i < COUNT_OF(visits); i++) {
        assert_true(caverns_rock(caves, visits[i]) == 0.1F);
        while (caverns_rock(caves, visits[i]) == 0.1F) {
            caverns_tick(caves, visits[i], 0.01F);
            caverns_gather(caves, visits[i]);
            sched_yield();
        }
    }
    assert_true(caverns_rock(caves, (vector){0}) == at_origin);
    caverns_destroy(caves);
}

static void only_a_game_key_takes_over_and_a_short_tap_counts(void **state) {
    (void)state;
    controls hands = {0};
    controls_handle(&hands, &(input_event){.kind = INPUT_KEY_DOWN, .key = KEY_F1});
    controls_handle(&hands, &(input_event){.kind = INPUT_KEY_UP, .key = KEY_W});
    assert_false(hands.used);
    controls_handle(&hands, &(input_event){.kind = INPUT_KEY_DOWN, .key = KEY_W});
    controls_handle(&hands, &(input_event){.kind = INPUT_KEY_UP, .key = KEY_W});
    controls_handle(&hands,
                    &(input_event){INPUT_MOUSE_DOWN, .x = 30, .y = 10, .button = INPUT_LEFT});
    orders given = controls_take_orders(&hands, (vector){10, 10});
    assert_true(hands.used && given.move.y == -1 && given.aim.x == 20 && given.aim.y == 0);
    assert_true(controls_take_orders(&hands, (vector){0}).move.y == 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_shot_destroys_what_it_meets_even_in_a_slow_frame),
        TEST(the_nova_needs_its_charge_and_has_a_reach),
        TEST(losing_the_shield_loses_the_score_but_not_the_best),
        TEST(the_wall_stops_the_ship),
        TEST(sparks_past_the_capacity_are_dropped_and_counted),
        TEST(the_number_of_workers_does_not_change_the_game),
        TEST(caverns_stream_in_around_the_player_and_come_back_the_same),
        TEST(only_a_game_key_takes_over_and_a_short_tap_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
