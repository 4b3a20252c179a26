// The frame's own thread works, sleeps, reads, faults or loses its core.
#include "scenario.h"

#include <poll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

// It has its own loop, so that it is the innermost function.
__attribute__((noinline)) static void flood_fill_rooms(double ms) {
    int64_t until_ns = thread_cpu_ns() + (int64_t)(ms * 1e6);
    volatile uint32_t cell = 1;
    while (thread_cpu_ns() < until_ns) {
        for (int i = 0; i < 40000; i++) {
            cell = cell * 5 + 1;
        }
    }
}

SCENARIO(own_zone_is_slower, "own_work", .cause = "level/portals", .state = "working",
         .around = "level/update|level/visibility", .function = "flood_fill_rooms") {
    while (next_frame()) {
        WEFT_ZONE("level", "update");
        WORK("level", "doors", 1);
        WEFT_ZONE("level", "visibility");
        WORK("level", "frustum", 0.6);
        WEFT_ZONE("level", "portals");
        flood_fill_rooms(or_stall(1));
    }
}

SCENARIO(own_zone_is_called_more, "own_work", .cause = "combat/raycast", .state = "working",
         .around = "combat/resolve") {
    while (next_frame()) {
        WEFT_ZONE("combat", "resolve");
        int rays = (int)(or_stall(between(1, 2)) * 10);
        for (int i = 0; i < rays; i++) {
            WORK("combat", "raycast", 0.1);
        }
        WORK("combat", "damage", 1);
    }
}

SCENARIO(own_work_is_new, "own_work", .cause = "script/collect garbage", .state = "working",
         .around = "script/update") {
    while (next_frame()) {
        WEFT_ZONE("script", "update");
        WORK("script", "events", stalling() ? 4 : 2);
        if (stalling()) {
            WORK("script", "collect garbage", stall_ms());
        }
    }
}

SCENARIO(own_work_outside_any_zone, "own_work", .cause = OUTSIDE_ZONES, .state = "working") {
    while (next_frame()) {
        WORK("anim", "update", 1.5);
        work(or_stall(0.1));
        WORK("fx", "update", 1);
    }
}

__attribute__((noinline)) static void back_off_and_retry(double ms) {
    require(nanosleep(&(struct timespec){0, (long)(ms * 1e6)}, NULL) == 0, "nanosleep");
}

SCENARIO(sleep_in_a_zone_that_works, "sleep", .cause = "pad/enumerate", .state = "asleep",
         .call = "sleep", .function = "back_off_and_retry") {
    while (next_frame()) {
        WORK("player", "move", 1.5);
        WEFT_ZONE("pad", "enumerate");
        work(0.8);
        if (stalling()) {
            back_off_and_retry(stall_ms());
        }
    }
}

SCENARIO(sleep_in_many_short_naps, "sleep", .cause = "store/retry", .state = "asleep",
         .around = "store/sync") {
    while (next_frame()) {
        WEFT_ZONE("store", "sync");
        work(2);
        for (int i = 0; stalling() && i < (int)(stall_ms() / 2); i++) {
            WEFT_ZONE("store", "retry");
            work(0.05);
            doze(2);
        }
    }
}

SCENARIO(read_from_a_slow_file, "read", .cause = "pak/read entry", .state = "asleep",
         .around = "world/stream", .call = "read", .call_file = "caverns.pak") {
    int fd = open_slow_file("caverns.pak");
    while (next_frame()) {
        if (stalling()) {
            answer_later(fd, stall_ms());
        } else {
            require(write(fd, "x", 1) == 1, "write");
        }
        WEFT_ZONE("world", "stream");
        work(1.5);
        WEFT_ZONE("pak", "read entry");
        char byte;
        require(read(fd, &byte, 1) == 1, "read");
        work(0.4);
    }
}

SCENARIO(read_from_a_socket, "read", .cause = "lockstep/inputs", .state = "asleep",
         .call = "recv") {
    int ends[2];
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "socketpair");
    while (next_frame()) {
        answer_later(ends[1], or_stall(between(0.5, 2)));
        WORK("lockstep", "predict", 1);
        WEFT_BEGIN(phase, "lockstep", "inputs");
        char byte;
        require(recv(ends[0], &byte, 1, 0) == 1, "recv");
        WEFT_NEXT(phase, "lockstep", "advance");
        work(1.2);
        WEFT_END(phase);
    }
}

SCENARIO(faults_as_a_pool_grows, "faults", .cause = "fx/grow pool", .state = "working",
         .around = "fx/spawn", .faults = 200) {
    while (next_frame()) {
        WEFT_ZONE("fx", "spawn");
        work(2);
        if (stalling()) {
            WEFT_ZONE("fx", "grow pool");
            touch_fresh_pages(stall_ms());
        }
    }
}

SCENARIO(faults_in_a_usual_zone, "faults", .cause = "replay/append", .state = "working",
         .faults = 200) {
    while (next_frame()) {
        WORK("replay", "diff", 1.5);
        WEFT_ZONE("replay", "append");
        work(0.7);
        if (stalling()) {
            touch_fresh_pages(stall_ms());
        }
    }
}

static void work_or_be_crowded(double ms) {
    if (stalling()) {
        work_in_a_crowd(ms);
    } else {
        work(ms);
    }
}

SCENARIO(preempted_on_the_main_thread, "preempted", .cause = "crowd/simulate",
         .state = "preempted") {
    while (next_frame()) {
        WEFT_ZONE("crowd", "simulate");
        work_or_be_crowded(5);
    }
}

static void step_vehicles(void *unused) {
    (void)unused;
    WEFT_ZONE("vehicles", "step");
    work_or_be_crowded(5);
}

SCENARIO(preempted_on_a_worker, "preempted", .cause = "vehicles/step", .state = "preempted",
         .waits = "vehicles/fetch results") {
    helper *worker = start_helper("Vehicles", REST_IN_IDLE_ZONE, step_vehicles, NULL);
    while (next_frame()) {
        kick(worker);
        WEFT_ZONE("vehicles", "fetch results");
        await_helper(worker);
    }
    stop_helper(worker);
}
