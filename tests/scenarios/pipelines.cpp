// Job pools, a render thread, chains of three threads, and two waits in one frame.
#include "threads.hpp"

#include <future>

SCENARIO(pool_waiter_sleeps, "pool", .cause = "jobs/ragdoll", .state = "working",
         .waits = "jobs/wait for all") {
    Pool pool(2, REST_IN_IDLE_ZONE);
    while (next_frame()) {
        pool.submit([] { WORK("jobs", "animate", 0.3); }, 4);
        pool.submit([] { WORK("jobs", "ragdoll", or_stall(0.4)); });
        pool.submit([] { WORK("jobs", "particles", 0.3); }, 6);
        WEFT_ZONE("jobs", "wait for all");
        pool.sleep_until_done();
    }
}

SCENARIO(pool_waiter_spins, "pool", .cause = "jobs/load clip", .state = "asleep",
         .around = "jobs/complete|jobs/animate") {
    Pool pool(2, REST_UNMARKED);
    while (next_frame()) {
        pool.submit([] {
            WEFT_ZONE("jobs", "animate");
            work(0.3);
            if (stalling()) {
                DOZE("jobs", "load clip", stall_ms());
            }
        });
        pool.submit([] { WORK("jobs", "animate", 0.3); }, 7);
        WEFT_ZONE("jobs", "complete");
        pool.spin_until_done();
    }
}

SCENARIO(pool_waiter_helps, "pool", .cause = "jobs/solve island", .state = "working",
         .waits = "physics/step") {
    Pool pool(2, REST_IN_PLAIN_ZONE);
    while (next_frame()) {
        WEFT_ZONE("physics", "step");
        pool.submit_to_worker([] { WORK("jobs", "solve island", or_stall(0.3)); });
        pool.submit([] { WORK("jobs", "solve island", 0.3); }, 8);
        pool.submit([] { WORK("jobs", "integrate", 0.2); }, 6);
        pool.help();
        pool.sleep_until_done();
    }
}

// The frame's own jobs are as short as ever, but a long one from earlier has the only worker.
SCENARIO(pool_is_starved, "pool", .cause = "jobs/bake probe", .state = "working",
         .waits = "cull/gather") {
    Pool pool(1, REST_IN_IDLE_ZONE);
    while (next_frame()) {
        pool.submit([] { WORK("jobs", "cull cell", 0.3); }, 6);
        {
            WEFT_ZONE("cull", "gather");
            pool.sleep_until_done();
        }
        if (stalls_in(1)) {
            pool.submit([] { WORK("jobs", "bake probe", stall_ms() + 6); });
        }
    }
}

SCENARIO(render_thread_builds_a_pipeline, "render_thread", .cause = "gfx/create pipeline",
         .state = "working", .waits = "gfx/hand over", .around = "gfx/frame|gfx/opaque") {
    Helper renderer("Render", REST_IN_IDLE_ZONE, [] {
        WEFT_ZONE("gfx", "frame");
        WORK("gfx", "shadows", 1);
        {
            WEFT_ZONE("gfx", "opaque");
            work(1.2);
            if (stalls_in(1)) {
                WORK("gfx", "create pipeline", stall_ms() + 6);
            }
        }
        WORK("gfx", "post", 0.7);
    });
    kick(renderer);
    while (next_frame()) {
        WORK("world", "simulate", 2);
        WEFT_ZONE("gfx", "hand over");
        await_helper(renderer);
        kick(renderer);
    }
}

// The render thread sets the pace, so the main thread waits for it in every frame.
SCENARIO(render_thread_sleeps_in_the_driver, "render_thread", .cause = "gfx/map buffer",
         .state = "asleep", .waits = "gfx/wait for render thread", .around = "gfx/frame") {
    cap_frames(0);
    Helper renderer("Render", REST_IN_PLAIN_ZONE, [] {
        WEFT_ZONE("gfx", "frame");
        DOZE("gfx", "map buffer", stalls_in(1) ? stall_ms() : 0.2);
        WORK("gfx", "submit", 2.5);
        WEFT_ZONE_STYLED("gfx", "present", WEFT_IDLE);
        doze(3.5);
    });
    kick(renderer);
    while (next_frame()) {
        WORK("world", "simulate", 1);
        WEFT_ZONE_STYLED("gfx", "wait for render thread", WEFT_IDLE);
        await_helper(renderer);
        kick(renderer);
    }
}

SCENARIO(chain_job_then_mutex, "chain", .cause = "stream/unpack", .state = "working",
         .waits = "jobs/wait|anim/get clip", .around = "jobs/animate") {
    std::mutex clips;
    Helper streamer("Streamer", REST_UNMARKED, [&] {
        std::lock_guard held(clips);
        ready();
        WORK("stream", "unpack", or_stall(0.3));
    });
    Pool pool(2, REST_IN_IDLE_ZONE);
    while (next_frame()) {
        kick_until_ready(streamer);
        pool.submit([&] {
            WEFT_ZONE("jobs", "animate");
            {
                WEFT_ZONE("anim", "get clip");
                std::lock_guard held(clips);
            }
            work(1);
        });
        pool.submit([] { WORK("jobs", "steer", 0.3); }, 4);
        WEFT_ZONE("jobs", "wait");
        pool.sleep_until_done();
    }
}

SCENARIO(chain_of_two_mutexes, "chain", .cause = "disk/seek", .state = "asleep",
         .waits = "ui/get icon|atlas/insert") {
    std::mutex atlas;
    std::mutex archive;
    Helper disk("Disk", REST_IN_IDLE_ZONE, [&] {
        std::lock_guard held(archive);
        ready();
        DOZE("disk", "seek", or_stall(0.2));
    });
    Helper packer("Atlas", REST_IN_IDLE_ZONE, [&] {
        WEFT_ZONE("atlas", "insert");
        std::lock_guard outer(atlas);
        ready();
        std::lock_guard inner(archive);
        work(0.5);
    });
    while (next_frame()) {
        kick_until_ready(disk);
        kick_until_ready(packer);
        WORK("ui", "layout", 2);
        WEFT_ZONE("ui", "get icon");
        std::lock_guard held(atlas);
    }
}

// The thread in the middle has 3 ms of its usual work to do after its own wait.
SCENARIO(chain_of_requests, "chain", .cause = "vis/rasterise", .state = "working",
         .waits = "scene/finish|scene/get visibility", .around = "scene/build") {
    Helper occluder("Occlusion", REST_IN_PLAIN_ZONE,
                    [] { WORK("vis", "rasterise", or_stall(0.7)); });
    Helper builder("Scene", REST_IN_PLAIN_ZONE, [&] {
        WEFT_ZONE("scene", "build");
        {
            WEFT_ZONE("scene", "get visibility");
            kick(occluder);
            await_helper(occluder);
        }
        WORK("scene", "batch", 3);
    });
    while (next_frame()) {
        kick(builder);
        WORK("sound", "place", 0.6);
        WEFT_ZONE("scene", "finish");
        await_helper(builder);
    }
}

SCENARIO(chain_mutex_then_future, "chain", .cause = "font/rasterise glyphs", .state = "working",
         .waits = "chat/draw|text/shape") {
    std::mutex glyphs;
    Helper shaper("Text", REST_UNMARKED, [&] {
        WEFT_ZONE("text", "shape");
        std::lock_guard held(glyphs);
        ready();
        work(0.4);
        if (stalling()) {
            std::async(std::launch::async, [] {
                WORK("font", "rasterise glyphs", stall_ms());
            }).get();
        }
    });
    while (next_frame()) {
        kick_until_ready(shaper);
        WORK("chat", "filter", 1.8);
        WEFT_ZONE("chat", "draw");
        std::lock_guard held(glyphs);
        work(0.3);
    }
}

SCENARIO(two_waits_mutex_then_jobs, "two_waits", .cause = "stream/evict", .state = "working",
         .second = "jobs/pathfind", .second_state = "working", .waits = "assets/touch|jobs/wait") {
    std::mutex cache;
    Helper streamer("Streamer", REST_UNMARKED, [&] {
        std::lock_guard held(cache);
        ready();
        WORK("stream", "evict", stalling() ? 28 : 0.3);
    });
    Pool pool(2, REST_IN_IDLE_ZONE);
    while (next_frame()) {
        kick_until_ready(streamer);
        WORK("lod", "select", 1);
        {
            WEFT_ZONE("assets", "touch");
            std::lock_guard held(cache);
        }
        pool.submit([] { WORK("jobs", "pathfind", stalling() ? 18 : 0.5); });
        pool.submit([] { WORK("jobs", "sense", 0.3); }, 5);
        WEFT_ZONE("jobs", "wait");
        pool.sleep_until_done();
    }
}

SCENARIO(two_waits_in_one_zone, "two_waits", .cause = "cloud/fetch profile", .state = "asleep",
         .second = "avatar/build", .second_state = "working", .waits = "lobby/add players") {
    Helper cloud("Cloud", REST_IN_PLAIN_ZONE,
                 [] { DOZE("cloud", "fetch profile", stalling() ? 26 : 0.3); });
    Helper tailor("Avatars", REST_IN_IDLE_ZONE,
                  [] { WORK("avatar", "build", stalling() ? 19 : 0.7); });
    while (next_frame()) {
        WEFT_ZONE("lobby", "add players");
        kick(cloud);
        await_helper(cloud);
        work(1);
        kick(tailor);
        await_helper(tailor);
    }
}
