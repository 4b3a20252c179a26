// Bystanders that look guilty, and frames in which nothing went wrong.
#include "threads.hpp"

// The bystander begins before the wait and ends after it.
SCENARIO(decoy_is_longer, "decoy", .cause = "stream/decode", .state = "working",
         .waits = "assets/acquire") {
    std::mutex cache;
    Helper uploader("Telemetry", REST_UNMARKED, [] { DOZE("telemetry", "post", stall_ms() * 2); });
    Helper streamer("Streamer", REST_UNMARKED, [&] {
        std::lock_guard held(cache);
        ready();
        WORK("stream", "decode", or_stall(0.3));
    });
    while (next_frame()) {
        if (stalls_in(1)) {
            kick(uploader);
        }
        kick_until_ready(streamer);
        WORK("anim", "pose", 2);
        WEFT_ZONE("assets", "acquire");
        std::lock_guard held(cache);
    }
}

// The main thread works, and a bystander's long zone ends just before it does.
SCENARIO(decoy_ends_with_own_work, "decoy", .cause = "ai/influence map", .state = "working") {
    std::atomic<bool> nearly_done = false;
    Helper baker("Baker", REST_IN_IDLE_ZONE, [&] {
        WEFT_ZONE("bake", "lightmap");
        while (!nearly_done) {
            work(0.05);
        }
    });
    while (next_frame()) {
        if (stalling()) {
            kick(baker);
        }
        WORK("ai", "senses", 1);
        WEFT_ZONE("ai", "influence map");
        work(or_stall(1));
        nearly_done = stalling() || nearly_done;
        work(0.15);
    }
}

// The main thread sleeps by itself, while another's usual zones end every 2 ms.
SCENARIO(decoy_does_its_usual_work, "decoy", .cause = "window/set title", .state = "asleep") {
    std::atomic<bool> playing = true;
    Helper decoder("Movie", REST_UNMARKED, [&] {
        while (playing) {
            WORK("movie", "decode slice", 1.5);
            doze(0.4);
        }
    });
    kick(decoder);
    while (next_frame()) {
        WORK("menu", "update", 2);
        DOZE("window", "set title", or_stall(0.1));
    }
    playing = false;
}

// Another victim of the same lock gets it first, so its zone is the last to end before the wait
// does.
SCENARIO(decoy_is_a_fellow_waiter, "decoy", .cause = "registry/rehash", .state = "working",
         .waits = "entity/create|voice/find emitter") {
    std::mutex registry;
    Helper keeper("Registry", REST_UNMARKED, [&] {
        std::lock_guard held(registry);
        ready();
        WORK("registry", "rehash", or_stall(0.2));
    });
    Helper voices("Voices", REST_UNMARKED, [&] {
        WEFT_ZONE("voice", "find emitter");
        ready();
        std::lock_guard held(registry);
        work(0.2);
    });
    while (next_frame()) {
        kick_until_ready(keeper);
        kick_until_ready(voices);
        WORK("entity", "plan spawns", 2);
        WEFT_ZONE("entity", "create");
        std::lock_guard held(registry);
        work(0.2);
    }
}

// A bystander takes as long as it always does, and ends at the same moment as the cause.
SCENARIO(decoy_usual_zone_ends_with_the_cause, "decoy", .cause = "cloth/collide",
         .state = "working", .waits = "cloth/join") {
    Helper reporter("Presence", REST_UNMARKED, [] { DOZE("presence", "publish", 40); });
    Helper cloth("Cloth", REST_IN_IDLE_ZONE, [&] {
        WEFT_ZONE("cloth", "collide");
        int64_t until_ns = wall_ns() + 40000000;
        work(1);
        while (stalling() && wall_ns() < until_ns) {
            work(0.05);
        }
    });
    cap_frames(8);
    while (next_frame()) {
        if (stalling() || stalls_in(6) || stalls_in(12) || stalls_in(18)) {
            kick(reporter);
        }
        kick(cloth);
        WORK("hair", "simulate", 1.5);
        WEFT_ZONE("cloth", "join");
        await_helper(cloth);
    }
}

// Two other threads contend for a lock that the frame never takes.
SCENARIO(decoy_contention_elsewhere, "decoy", .cause = "ui/reflow", .state = "working") {
    std::mutex patches;
    Helper patcher("Patcher", REST_UNMARKED, [&] {
        std::lock_guard held(patches);
        ready();
        DOZE("patch", "download", or_stall(0.2));
    });
    Helper checker("Checker", REST_UNMARKED, [&] {
        WEFT_ZONE("patch", "wait for lock");
        std::lock_guard held(patches);
    });
    while (next_frame()) {
        kick_until_ready(patcher);
        kick(checker);
        WORK("ui", "reflow", or_stall(2));
    }
}

SCENARIO(innocent_plain_frame, "innocent", .cause = nullptr) {
    cap_frames(0);
    while (next_frame()) {
        WORK("ai", "think", between(1.6, 2));
        WORK("physics", "step", between(1.8, 2.2));
    }
}

SCENARIO(innocent_beside_a_long_job, "innocent", .cause = nullptr) {
    Helper baker("Baker", REST_IN_IDLE_ZONE, [] { WORK("bake", "navmesh", stall_ms()); });
    cap_frames(8);
    while (next_frame()) {
        if (stalls_in(2)) {
            kick(baker);
        }
        WORK("ai", "think", 2);
    }
}

// A zone takes three times as long, and the frame limiter absorbs it.
SCENARIO(innocent_within_the_limiter, "innocent", .cause = nullptr) {
    cap_frames(9);
    while (next_frame()) {
        WORK("physics", "step", stalling() ? 3 : 1);
    }
}

// The window is in the background for a frame, and the game sleeps on purpose.
SCENARIO(innocent_throttled_frame, "innocent", .cause = nullptr) {
    Pool pool(2, REST_IN_IDLE_ZONE);
    while (next_frame()) {
        pool.submit([] { WORK("jobs", "animate", 0.4); }, 6);
        {
            WEFT_ZONE("jobs", "wait");
            pool.sleep_until_done();
        }
        cap_frames(stalling() ? stall_ms() : 8);
    }
}
