// The frame spins, polls, reads a pipe, joins a thread or takes a semaphore.
#include "scenario.h"

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

static atomic_int finished_frame;

static void sort_particles(void *unused) {
    (void)unused;
    WORK("fx", "sort particles", or_stall(1.2));
    atomic_store(&finished_frame, frame_now());
}

SCENARIO(spin_on_a_flag, "spin", .cause = "fx/sort particles", .state = "working",
         .around = "fx/wait for sort") {
    helper *sorter = start_helper("Particles", REST_UNMARKED, sort_particles, NULL);
    while (next_frame()) {
        kick(sorter);
        WORK("fx", "decals", 1.8);
        WEFT_ZONE("fx", "wait for sort");
        while (atomic_load(&finished_frame) != frame_now()) {
            sched_yield();
        }
    }
    stop_helper(sorter);
}

static void map_pages(void *heap) {
    pthread_spin_lock(heap);
    ready();
    DOZE("heap", "map pages", or_stall(0.1));
    pthread_spin_unlock(heap);
}

SCENARIO(spin_lock_with_a_sleeping_holder, "spin", .cause = "heap/map pages", .state = "asleep",
         .around = "heap/allocate") {
    pthread_spinlock_t heap;
    pthread_spin_init(&heap, PTHREAD_PROCESS_PRIVATE);
    helper *loader = start_helper("Loader", REST_IN_IDLE_ZONE, map_pages, (void *)&heap);
    while (next_frame()) {
        kick_until_ready(loader);
        WORK("world", "stream", 2);
        WEFT_ZONE("heap", "allocate");
        pthread_spin_lock(&heap);
        work(0.2);
        pthread_spin_unlock(&heap);
    }
    stop_helper(loader);
}

static void inflate_level(void *unused) {
    (void)unused;
    WEFT_BEGIN(request, "load", "request");
    WORK("load", "inflate", stall_ms());
    WORK("load", "fix pointers", 1);
    WEFT_END(request);
    atomic_store(&finished_frame, frame_now());
}

SCENARIO(poll_every_millisecond, "poll", .cause = "load/inflate", .state = "working",
         .waits = "load/flush", .around = "load/request") {
    helper *loader = start_helper("Loader", REST_IN_PLAIN_ZONE, inflate_level, NULL);
    while (next_frame()) {
        WORK("world", "tick", 2.5);
        if (stalling()) {
            WEFT_ZONE("load", "flush");
            kick(loader);
            while (atomic_load(&finished_frame) != frame_now()) {
                doze(1);
            }
        }
    }
    stop_helper(loader);
}

static void cook_collision(void *unused) {
    (void)unused;
    WORK("physics", "cook mesh", or_stall(0.5));
    atomic_store(&finished_frame, frame_now());
}

// Each nap is a zone of its own, and the wait ends up to 4 ms after the work does.
SCENARIO(poll_with_long_naps, "poll", .cause = "physics/cook mesh", .state = "working",
         .waits = "sys/sleep|physics/add bodies") {
    helper *cook = start_helper("Cook", REST_UNMARKED, cook_collision, NULL);
    while (next_frame()) {
        kick(cook);
        WORK("physics", "move bodies", 2.5);
        WEFT_ZONE("physics", "add bodies");
        while (atomic_load(&finished_frame) != frame_now()) {
            DOZE("sys", "sleep", 4);
        }
        work(0.3);
    }
    stop_helper(cook);
}

static void run_mod_script(void *fd) {
    WORK("mod", "on tick", or_stall(0.8));
    require(write(*(int *)fd, "x", 1) == 1, "write");
}

SCENARIO(pipe_reply_is_late, "pipe", .cause = "mod/on tick", .state = "working",
         .waits = "mod/call") {
    int ends[2];
    require(pipe(ends) == 0, "pipe");
    helper *sandbox = start_helper("Sandbox", REST_IN_PLAIN_ZONE, run_mod_script, &ends[1]);
    while (next_frame()) {
        WORK("rules", "score", 1.5);
        WEFT_ZONE("mod", "call");
        kick(sandbox);
        char reply;
        require(read(ends[0], &reply, 1) == 1, "read");
    }
    stop_helper(sandbox);
}

static void read_block(void *fd) {
    WEFT_ZONE("io", "request");
    DOZE("io", "read block", or_stall(0.5));
    WORK("io", "decrypt", 0.4);
    require(eventfd_write(*(int *)fd, 1) == 0, "eventfd_write");
}

SCENARIO(eventfd_under_poll, "pipe", .cause = "io/read block", .state = "asleep",
         .waits = "io/wait for completion", .around = "io/request") {
    int fd = eventfd(0, 0);
    require(fd >= 0, "eventfd");
    helper *reader = start_helper("IO", REST_IN_IDLE_ZONE, read_block, &fd);
    while (next_frame()) {
        kick(reader);
        WORK("lod", "select", 2);
        WEFT_ZONE_STYLED("io", "wait for completion", WEFT_IDLE);
        require(poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1) == 1, "poll");
        eventfd_t count;
        require(eventfd_read(fd, &count) == 0, "eventfd_read");
    }
    stop_helper(reader);
}

static void *write_screenshot(void *unused) {
    weft_thread_name("Screenshot");
    WORK("shot", "flip rows", 1);
    WORK("shot", "deflate", stall_ms());
    return unused;
}

SCENARIO(join_a_thread_that_runs_once, "join", .cause = "shot/deflate", .state = "working",
         .waits = "shot/take") {
    while (next_frame()) {
        WORK("hud", "update", 2.5);
        if (stalling()) {
            WEFT_ZONE("shot", "take");
            pthread_t thread;
            require(pthread_create(&thread, NULL, write_screenshot, NULL) == 0, "pthread_create");
            pthread_join(thread, NULL);
        }
    }
}

static void *bin_lights(void *unused) {
    WORK("light", "bin", or_stall(1));
    return unused;
}

static void *fit_cascades(void *unused) {
    WORK("light", "fit cascades", 1.3);
    return unused;
}

SCENARIO(join_two_threads_each_frame, "join", .cause = "light/bin", .state = "working",
         .waits = "light/prepare") {
    while (next_frame()) {
        WEFT_ZONE("light", "prepare");
        pthread_t threads[2];
        require(pthread_create(&threads[0], NULL, fit_cascades, NULL) == 0, "pthread_create");
        require(pthread_create(&threads[1], NULL, bin_lights, NULL) == 0, "pthread_create");
        pthread_join(threads[0], NULL);
        pthread_join(threads[1], NULL);
    }
}

static void think_for_squads(void *unused) {
    (void)unused;
    for (int squad = 0; squad < 5; squad++) {
        WEFT_ZONE("ai", "squad");
        WORK("ai", "sense", 0.15);
        WORK("ai", "choose cover", squad == 1 ? or_stall(0.2) : 0.2);
    }
}

// The wait is in no zone at all.
SCENARIO(semaphore_outside_any_zone, "condition", .cause = "ai/choose cover", .state = "working",
         .waits = OUTSIDE_ZONES, .around = "ai/squad") {
    helper *thinker = start_helper("AI", REST_UNMARKED, think_for_squads, NULL);
    while (next_frame()) {
        kick(thinker);
        WORK("weapons", "fire", 2);
        await_helper(thinker);
    }
    stop_helper(thinker);
}
