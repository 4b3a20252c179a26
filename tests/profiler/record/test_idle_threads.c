// Threads that have gone quiet: the collector passes over them, and they give back their chunks.
#include "tests/profiler/support/scripted.h"

#include "record/thread.h"
#include "session/session.h"

#include <pthread.h>
#include <semaphore.h>

enum { SLEEPERS = 300 };

static struct {
    pthread_t threads[SLEEPERS];
    sem_t asked[SLEEPERS], answered;
    int zones; // that each is to make; 0 to exit
} sleepers;

static void *sleep_between_rounds(void *asked) {
    while (sem_wait(asked) == 0 && sleepers.zones) {
        for (int i = 0; i < sleepers.zones; i++) {
            WEFT_ZONE("pool", "task");
        }
        sem_post(&sleepers.answered);
    }
    return NULL;
}

static void start_sleepers(void) {
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    sem_init(&sleepers.answered, 0, 0);
    for (int i = 0; i < SLEEPERS; i++) {
        sem_init(&sleepers.asked[i], 0, 0);
        assert_int_equal(
            pthread_create(&sleepers.threads[i], &small, sleep_between_rounds, &sleepers.asked[i]),
            0);
    }
}

// One after another.
static void run_round(int zones) {
    sleepers.zones = zones;
    for (int i = 0; i < SLEEPERS; i++) {
        sem_post(&sleepers.asked[i]);
        if (zones) {
            sem_wait(&sleepers.answered);
        } else {
            pthread_join(sleepers.threads[i], NULL);
        }
    }
}

static void play(int frames) {
    for (int i = 0; i < frames; i++) {
        { WEFT_ZONE("game", "tick"); }
        weft_frame();
    }
}

static size_t streams_being_read(void) {
    size_t count = 0;
    const weft_stream *stream = weft_session_hold()->collector.streams;
    for (; stream; stream = stream->next) {
        count++;
    }
    weft_session_let_go();
    return count;
}

// Their chunks would take more than the whole budget. The real clock takes the short path.
static void sleepers_leave_room_for_a_later_thread_and_record_again(void **state) {
    for (int real_clock = 0; real_clock < 2; real_clock++) {
        weft_config config = scripted_config((weft_config){.memory_budget = 4 << 20});
        config.clock.read = real_clock ? NULL : config.clock.read;
        assert_int_equal(weft_init(&config), 0);
        start_sleepers();
        run_round(1);
        play(100);
        run_round(50);
        play(100);
        run_round(1);
        run_round(0);
        assert_int_equal(stats_of("game/tick").calls, 200);
        assert_int_equal(stats_of("pool/task").calls, SLEEPERS * 52);
        assert_int_equal(status_now().zones_dropped, 0);
        assert_int_equal(status_now().problems, 0);
        assert_int_equal(scripted_teardown(state), 0);
    }
}

static void a_frame_reads_only_the_threads_that_have_lately_recorded(void **state) {
    (void)state;
    start_sleepers();
    run_round(1);
    play(100);
    assert_int_equal(streams_being_read(), 1);
    run_round(2);
    play(1);
    weft_stats stats;
    assert_int_equal(weft_stats_get("pool/task", 1, &stats), 0);
    assert_int_equal(stats.calls, 2 * SLEEPERS);
    play(100);
    run_round(0);
    play(2);
    assert_int_equal(streams_being_read(), 1);
}

static weft_zone long_wait;

static void begin_wait(void *unused) {
    (void)unused;
    weft_thread_name("T");
    long_wait = weft_zone_begin(&(weft_source){.channel = "pool", .name = "wait"});
}

static void end_wait(void *unused) {
    (void)unused;
    weft_zone_end(long_wait);
}

static void a_zone_stays_open_while_its_thread_rests(void **state) {
    (void)state;
    on_thread(0, begin_wait, NULL);
    for (int frame = 1; frame <= 50; frame++) {
        at(100 * frame);
        weft_frame();
    }
    assert_int_equal(streams_being_read(), 0);
    at(5020);
    on_thread(0, end_wait, NULL);
    weft_frame();
    assert_string_equal(frame_text(0), "T:0 wait <5000-5020;");
    assert_int_equal(stats_of("pool/wait").max_call_ns, 5020);
}

static void a_thread_that_only_ends_frames_is_still_known_as_theirs(void **state) {
    (void)state;
    weft_thread_name("Main");
    for (int frame = 0; frame < 50; frame++) {
        weft_frame();
    }
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, &weft_session_hold()->history, (weft_range){0}));
    for (size_t i = 0; i < snapshot.frames.count; i++) {
        assert_int_equal(snapshot.frames.items[i].track, 1);
    }
    weft_snapshot_release(&snapshot);
    weft_session_let_go();
}

enum { RACERS = 12, RACING_ZONES = 400 };
static atomic_int racers_done;

static void *mark_in_fits(void *unused) {
    for (unsigned i = 0; i < RACING_ZONES; i++) {
        { WEFT_ZONE("pool", "task"); }
        weft_os_sleep_us(i * 37 % 200);
    }
    atomic_fetch_add(&racers_done, 1);
    return unused;
}

// The pool has five chunks, so they change hands all the time.
static void no_zone_goes_uncounted_while_chunks_are_taken_from_running_threads(void **state) {
    (void)state;
    assert_int_equal(weft_init(&(weft_config){.memory_budget = 256 << 10}), 0);
    weft_channel_enable("weft", false);
    pthread_t racers[RACERS];
    for (int i = 0; i < RACERS; i++) {
        assert_int_equal(pthread_create(&racers[i], NULL, mark_in_fits, NULL), 0);
    }
    while (atomic_load(&racers_done) < RACERS) {
        weft_frame();
    }
    for (int i = 0; i < RACERS; i++) {
        pthread_join(racers[i], NULL);
    }
    const weft_status status = status_now();
    assert_int_equal(status.zones_kept + status.zones_aged_out + status.zones_dropped,
                     RACERS * RACING_ZONES);
    assert_true(status.zones_kept + status.zones_aged_out > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST_OWN_START(sleepers_leave_room_for_a_later_thread_and_record_again),
        SCRIPTED_TEST(a_frame_reads_only_the_threads_that_have_lately_recorded),
        SCRIPTED_TEST(a_zone_stays_open_while_its_thread_rests),
        SCRIPTED_TEST(a_thread_that_only_ends_frames_is_still_known_as_theirs),
        SCRIPTED_TEST_OWN_START(no_zone_goes_uncounted_while_chunks_are_taken_from_running_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
