// A small game that meets the fate that it is given. Usage: victim FOLDER FATE
#include "victim.h"

#include <weft/capture.h>
#include <weft/explain.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

weft_config session_config;
weft_blackbox_config box_config;
static const char *box_folder;
static int frames_played;

void play_frames(int count) {
    for (int i = 0; i < count; i++) {
        WEFT_BEGIN(update, "game", "update");
        WEFT_BEGIN(brief, "game", "think");
        WEFT_END(brief);
        WEFT_MESSAGE("frame %d", frames_played++);
        WEFT_END(update);
        weft_frame();
    }
}

__attribute__((noinline)) void fault_in_zone(void) {
    LEAVE_OPEN("game", "doomed");
    WEFT_MESSAGE("last words");
    int *volatile wild = (int *)16;
    *wild = 1;
    say("went on");
}

void say(const char *line) {
    puts(line);
    fflush(stdout);
}

void say_and_wait(const char *line) {
    say(line);
    for (;;) {
        sleep(1);
    }
}

typedef struct thread_order {
    const char *name;
    void (*run)(void);
} thread_order;

static void *run_named_thread(void *argument) {
    const thread_order order = *(thread_order *)argument;
    free(argument);
    if (order.name) {
        weft_thread_name(order.name);
    }
    order.run();
    return NULL;
}

void on_named_thread(const char *name, void (*run)(void), bool joins) {
    pthread_t thread;
    thread_order *order = malloc(sizeof *order);
    *order = (thread_order){name, run};
    pthread_create(&thread, NULL, run_named_thread, order);
    if (joins) {
        pthread_join(thread, NULL);
    }
}

static void end_cleanly(void) {
    weft_shutdown();
}

static void exit_inside_zone(void) {
    LEAVE_OPEN("game", "quit");
    exit(3);
}

static void stop_and_fault(void) {
    weft_blackbox_stop();
    fault_in_zone();
}

static void fault_on_worker(void) {
    LEAVE_OPEN("game", "join");
    on_named_thread("Worker", fault_in_zone, true);
}

static void fault_unmarked(void) {
    int *volatile wild = (int *)16;
    *wild = 1;
}

static void fault_on_stranger(void) {
    on_named_thread(NULL, fault_unmarked, true);
}

static atomic_int threads_ready;

static void fault_with_others(void) {
    for (threads_ready++; threads_ready < 4;) {
        usleep(100);
    }
    fault_in_zone();
}

static void fault_on_four_threads(void) {
    for (int i = 0; i < 4; i++) {
        on_named_thread("Worker", fault_with_others, i == 3);
    }
}

static void fault_in_fiber(void) {
    weft_fiber_enter(weft_fiber_create("parked", 0));
    LEAVE_OPEN("jobs", "waiting");
    weft_fiber_leave();
    play_frames(5);
    weft_fiber_enter(weft_fiber_create("running", 0));
    fault_in_zone();
}

static void call_abort(void) {
    LEAVE_OPEN("game", "doomed");
    abort();
}

static volatile int recursion_limit = -1;

__attribute__((noinline)) static int recurse(int depth) {
    volatile char frame[256];
    frame[0] = (char)depth;
    return depth == recursion_limit ? 0 : recurse(depth + 1) + frame[0];
}

void overflow_stack(void) {
    LEAVE_OPEN("game", "doomed");
    recurse(0);
}

static void overflow_on_worker(void) {
    on_named_thread("Worker", overflow_stack, true);
}

__attribute__((noinline)) static void call_nothing(void) {
    void (*volatile nothing)(void) = NULL;
    nothing(); // NOLINT(clang-analyzer-core.CallAndMessage)
    say("went on");
}

static void fault_inside_weft(void) {
    const char *volatile wild = (const char *)16;
    LEAVE_OPEN("game", "doomed");
    WEFT_MESSAGE("%.5s", wild);
}

static _Thread_local bool allocator_faults;

static void *allocate_or_fault(void *context, size_t size) {
    (void)context;
    if (allocator_faults) {
        fault_unmarked();
    }
    return malloc(size);
}

static void release_plainly(void *context, void *memory, size_t size) {
    (void)context, (void)size;
    free(memory);
}

static void use_own_allocator(void) {
    session_config.allocator = (weft_allocator){allocate_or_fault, release_plainly, NULL};
}

// A frame with so many zones makes the collector grow.
static void fault_in_collection(void) {
    for (;;) {
        for (int i = 0; i < 5000; i++) {
            WEFT_BEGIN(brief, "game", "many");
            WEFT_END(brief);
        }
        WEFT_MESSAGE("last words");
        allocator_faults = true;
        weft_frame();
        allocator_faults = false;
    }
}

static void load_with_no_frames(void) {
    LEAVE_OPEN("game", "load");
    WEFT_MESSAGE("last words");
    say_and_wait("waiting");
}

static void play_for_ever(void) {
    for (say("waiting");; usleep(2000)) {
        play_frames(1);
    }
}

static pthread_mutex_t first_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t second_mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock_in_order(pthread_mutex_t *first, pthread_mutex_t *second) {
    pthread_mutex_lock(first);
    for (threads_ready++; threads_ready < 2;) {
        usleep(100);
    }
    say("waiting");
    pthread_mutex_lock(second);
}

static void lock_backwards(void) {
    LEAVE_OPEN("audio", "mix");
    lock_in_order(&second_mutex, &first_mutex);
}

static void deadlock(void) {
    on_named_thread("Audio", lock_backwards, false);
    LEAVE_OPEN("game", "doomed");
    lock_in_order(&first_mutex, &second_mutex);
}

static void hang_until_told(void) {
    WEFT_BEGIN(zone, "game", "stuck");
    say("waiting");
    getchar();
    WEFT_END(zone);
    weft_frame();
    play_for_ever();
}

static _Atomic uint64_t fast_time;

static uint64_t read_fast_clock(void *context) {
    (void)context;
    return fast_time;
}

static void use_fast_clock(void) {
    session_config.clock = (weft_clock){.read = read_fast_clock, .ticks_per_second = 1000};
}

static void play_timed_frame(int milliseconds, int zones) {
    WEFT_BEGIN(zone, "game", "usual");
    for (int i = 0; i < zones; i++) {
        WEFT_BEGIN(brief, "game", "many");
        WEFT_END(brief);
    }
    fast_time += 10;
    WEFT_END(zone);
    if (milliseconds > 10) {
        WEFT_ZONE("game", "slow");
        fast_time += (uint64_t)milliseconds - 10;
    }
    weft_frame();
}

long size_of_box(void) {
    weft_blackbox_status status;
    weft_blackbox_status_get(&status);
    FILE *file = fopen(status.path, "rb");
    const long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    if (file) {
        fclose(file);
    }
    return size;
}

// A hitch, a message and a parked fiber.
static void play_early_section(void) {
    weft_section("early");
    for (int i = 0; i < 100; i++) {
        play_timed_frame(i == 60 ? 300 : 10, 0);
    }
    WEFT_MESSAGE("long ago");
    weft_fiber_enter(weft_fiber_create("parked", 0));
    LEAVE_OPEN("jobs", "waiting");
    weft_fiber_leave();
    weft_section("late");
}

static void fault_after_late_start(void) {
    play_early_section();
    for (int i = 0; i < 100; i++) {
        play_timed_frame(10, 0);
    }
    weft_blackbox_start(box_folder, &(weft_blackbox_config){.seconds = 0.2});
    fault_in_zone();
}

// It goes on until the file has twice been trimmed.
static void fault_after_long_run(void) {
    play_early_section();
    for (long trims = 0, size = 0; trims < 2; usleep(20000)) {
        for (int i = 0; i < 400; i++) {
            play_timed_frame(10, 100);
        }
        const long before = size;
        size = size_of_box();
        trims += size && size < before;
    }
    if (getenv("VICTIM_WAITS")) {
        say_and_wait("waiting");
    }
    fault_in_zone();
}

static void use_fast_clock_and_small_budget(void) {
    use_fast_clock();
    box_config.disk_budget = 1 << 20;
}

// One frame goes on until the file has twice been cut. It prints its length in milliseconds.
static void loop_past_budget(void) {
    LEAVE_OPEN("game", "stuck");
    for (long cuts = 0, size = 0; cuts < 2; usleep(20000)) {
        for (int i = 0; i < 200; i++) {
            WEFT_MESSAGE("%0100d", i);
            fast_time++;
        }
        const long before = size;
        size = size_of_box();
        cuts += size && size < before;
    }
    printf("%lld\n", (long long)fast_time);
    if (getenv("VICTIM_WAITS")) {
        say_and_wait("waiting");
    }
    fflush(stdout);
    fault_in_zone();
}

static void start_late_in_loop(void) {
    LEAVE_OPEN("game", "stuck");
    for (int i = 0; i < 5000; i++) {
        WEFT_MESSAGE("%0500d", i);
        fast_time++;
        weft_collect();
    }
    weft_blackbox_start(box_folder, &box_config);
    say_and_wait("waiting");
}

static void pass_five_seconds_and_wait(void) {
    fast_time += 5000;
    WEFT_MESSAGE("last words");
    say_and_wait("waiting");
}

static void idle_in_menu(void) {
    WEFT_BEGIN_STYLED(zone, "menu", "wait for a key", WEFT_IDLE);
    (void)zone;
    pass_five_seconds_and_wait();
}

static void load_level_for_long(void) {
    weft_hitch_excuse();
    LEAVE_OPEN("game", "load");
    pass_five_seconds_and_wait();
}

static void play_until_told(void) {
    say("waiting");
    getchar();
    fast_time += 5000;
    play_frames(1);
    weft_save(getenv("VICTIM_FILE"));
}

static void tell_last_death(void) {
    weft_blackbox_status status;
    weft_blackbox_status_get(&status);
    printf("last death: %s\n", status.last_death);
}

static const fate fates[] = {
    {"clean", end_cleanly, NULL},
    {"exit", exit_inside_zone, NULL},
    {"stopped", stop_and_fault, NULL},
    {"tell", tell_last_death, NULL},
    {"fault", fault_in_zone, NULL},
    {"worker", fault_on_worker, NULL},
    {"stranger", fault_on_stranger, NULL},
    {"four_threads", fault_on_four_threads, NULL},
    {"fiber", fault_in_fiber, NULL},
    {"abort", call_abort, NULL},
    {"overflow", overflow_stack, NULL},
    {"worker_overflow", overflow_on_worker, NULL},
    {"null_call", call_nothing, NULL},
    {"inside_weft", fault_inside_weft, NULL},
    {"in_collection", fault_in_collection, use_own_allocator},
    {"no_frames", load_with_no_frames, NULL},
    {"play", play_for_ever, NULL},
    {"deadlock", deadlock, NULL},
    {"hang", hang_until_told, NULL},
    {"late_start", fault_after_late_start, use_fast_clock},
    {"long_run", fault_after_long_run, use_fast_clock},
    {"endless_loop", loop_past_budget, use_fast_clock_and_small_budget},
    {"late_in_loop", start_late_in_loop, use_fast_clock_and_small_budget},
    {"idle", idle_in_menu, use_fast_clock},
    {"long_load", load_level_for_long, use_fast_clock},
    {"until_told", play_until_told, use_fast_clock},
    {0},
};

static const fate *find_fate(const fate *list, const char *name) {
    while (list->name && strcmp(list->name, name) != 0) {
        list++;
    }
    return list->name ? list : NULL;
}

int main(int count, char **words) {
    const fate *chosen = count == 3 ? find_fate(fates, words[2]) : NULL;
    chosen = chosen || count != 3 ? chosen : find_fate(system_fates, words[2]);
    if (!chosen) {
        return 2;
    }
    box_folder = words[1];
    if (chosen->before_start) {
        chosen->before_start();
    }
    if (weft_init(&session_config) != 0 || weft_blackbox_start(words[1], &box_config) != 0) {
        say(weft_last_error());
        return 2;
    }
    weft_thread_name("Main");
    weft_capture_set_detail("level", "caverns");
    play_frames(chosen->run == load_with_no_frames ? 0 : 20);
    chosen->run();
    return 0;
}
