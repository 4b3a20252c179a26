// The frame waits for a condition, a future, a barrier, a latch or an atomic.
#include "threads.hpp"

#include <barrier>
#include <future>
#include <latch>
#include <semaphore>

SCENARIO(condition_in_idle_zone, "condition", .cause = "physics/narrow phase", .state = "working",
         .waits = "physics/wait for step", .around = "physics/step") {
    std::mutex mutex;
    std::condition_variable stepped;
    int done = 0;
    Helper physics("Physics", REST_IN_IDLE_ZONE, [&] {
        {
            WEFT_ZONE("physics", "step");
            WORK("physics", "broad phase", 0.6);
            WORK("physics", "narrow phase", or_stall(1));
            WORK("physics", "solve", 1.2);
        }
        std::lock_guard held(mutex);
        done = frame_now();
        stepped.notify_one();
    });
    while (next_frame()) {
        kick(physics);
        WORK("ui", "layout", 1.2);
        WEFT_ZONE_STYLED("physics", "wait for step", WEFT_IDLE);
        std::unique_lock held(mutex);
        stepped.wait(held, [&] { return done == frame_now(); });
    }
}

// The wait wakes every few milliseconds, and the signal comes from inside a zone that goes on.
SCENARIO(condition_with_timeouts, "condition", .cause = "db/query", .state = "asleep",
         .waits = "inventory/refresh", .around = "db/serve") {
    std::mutex mutex;
    std::condition_variable replied;
    int done = 0;
    Helper database("Database", REST_IN_PLAIN_ZONE, [&] {
        WEFT_ZONE("db", "serve");
        DOZE("db", "query", or_stall(0.6));
        {
            std::lock_guard held(mutex);
            done = frame_now();
        }
        replied.notify_one();
        WORK("db", "trim cache", 1);
    });
    while (next_frame()) {
        WEFT_ZONE("inventory", "refresh");
        kick(database);
        std::unique_lock held(mutex);
        while (done != frame_now()) {
            replied.wait_for(held, std::chrono::milliseconds(3));
        }
        work(1);
    }
}

SCENARIO(semaphore_of_free_buffers, "condition", .cause = "video/encode", .state = "working",
         .waits = "video/grab") {
    std::counting_semaphore<2> free_buffers(2);
    Helper encoder("Encoder", REST_UNMARKED, [&] {
        WORK("video", "encode", stalls_in(2) ? stall_ms() + 16 : 1.5);
        free_buffers.release();
    });
    while (next_frame()) {
        WORK("hud", "compose", 1.5);
        WEFT_ZONE("video", "grab");
        free_buffers.acquire();
        work(0.4);
        kick(encoder);
    }
}

// Each frame has a new thread, which has no name.
SCENARIO(future_from_async, "future", .cause = "ai/plan", .state = "working",
         .waits = "ai/collect") {
    while (next_frame()) {
        auto plan = std::async(std::launch::async, [] { WORK("ai", "plan", or_stall(1.5)); });
        WORK("anim", "blend", 2);
        WEFT_ZONE("ai", "collect");
        plan.get();
        work(0.2);
    }
}

SCENARIO(future_of_a_shader, "future", .cause = "shader/optimise", .state = "working",
         .waits = "material/bind", .around = "shader/compile|shader/back end") {
    std::promise<void> compiled;
    std::future<void> shader = compiled.get_future();
    Helper compiler("Shaders", REST_IN_PLAIN_ZONE, [&] {
        WEFT_ZONE("shader", "compile");
        WORK("shader", "parse", 2);
        {
            WEFT_ZONE("shader", "back end");
            WORK("shader", "optimise", stall_ms());
            WORK("shader", "emit", 2);
        }
        compiled.set_value();
    });
    while (next_frame()) {
        for (int i = 0; i < 12; i++) {
            WEFT_ZONE("material", "bind");
            if (stalling() && i == 7) {
                kick(compiler);
                shader.get();
            }
            work(0.2);
        }
    }
}

// The other worker waits at the barrier for as long as the frame does, and leaves with it.
SCENARIO(barrier_with_a_straggler, "barrier", .cause = "cloth/solve", .state = "working",
         .waits = "sim/sync|sim/worker sync") {
    std::barrier<> step(3);
    auto meet = [&] {
        WEFT_ZONE("sim", "worker sync");
        step.arrive_and_wait();
    };
    Helper cloth("Sim 1", REST_UNMARKED, [&] {
        WORK("cloth", "solve", or_stall(1));
        meet();
    });
    Helper water("Sim 2", REST_UNMARKED, [&] {
        WORK("water", "solve", 1.2);
        meet();
    });
    while (next_frame()) {
        kick(cloth);
        kick(water);
        WORK("rope", "solve", 1.2);
        WEFT_ZONE("sim", "sync");
        step.arrive_and_wait();
    }
}

// Both threads run the same zone, and one of them sleeps in it.
SCENARIO(latch_with_a_sleeper, "barrier", .cause = "chunk/fetch", .state = "asleep",
         .track = "Chunks 2", .waits = "chunk/finish") {
    std::deque<std::latch> latches;
    std::latch *fetched = nullptr;
    auto fetch = [&](double ms) {
        DOZE("chunk", "fetch", ms);
        WORK("chunk", "mesh", 0.6);
        fetched->count_down();
    };
    Helper first("Chunks 1", REST_IN_IDLE_ZONE, [&] { fetch(0.5); });
    Helper second("Chunks 2", REST_IN_IDLE_ZONE, [&] { fetch(or_stall(0.5)); });
    while (next_frame()) {
        fetched = &latches.emplace_back(2);
        kick(first);
        kick(second);
        WORK("chunk", "sort", 1);
        WEFT_ZONE("chunk", "finish");
        fetched->wait();
    }
}

SCENARIO(atomic_wait_for_skinning, "atomic", .cause = "anim/skin", .state = "working",
         .waits = "anim/fence") {
    std::atomic<int> skinned = 0;
    Helper animator("Animation", REST_UNMARKED, [&] {
        WORK("anim", "sample", 0.7);
        WORK("anim", "skin", or_stall(1));
        skinned = frame_now();
        skinned.notify_one();
    });
    while (next_frame()) {
        kick(animator);
        WORK("fx", "trails", 2);
        WEFT_ZONE("anim", "fence");
        skinned.wait(frame_now() - 1);
    }
}

// The other thread makes many more calls, each as short as usual.
SCENARIO(atomic_wait_for_many_rays, "atomic", .cause = "sound/trace ray", .state = "working",
         .waits = "sound/apply", .around = "sound/occlusion") {
    std::atomic<int> traced = 0;
    Helper tracer("Acoustics", REST_IN_IDLE_ZONE, [&] {
        {
            WEFT_ZONE("sound", "occlusion");
            for (int i = 0; i < (int)(or_stall(1.5) * 10); i++) {
                WORK("sound", "trace ray", 0.1);
            }
        }
        traced = frame_now();
        traced.notify_one();
    });
    while (next_frame()) {
        kick(tracer);
        WORK("quest", "check", 1.2);
        WEFT_ZONE("sound", "apply");
        traced.wait(frame_now() - 1);
        work(0.5);
    }
}
