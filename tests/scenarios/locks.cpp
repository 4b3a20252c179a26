// The frame waits for a mutex or a read-write lock.
#include "threads.hpp"

#include <shared_mutex>

SCENARIO(mutex_holder_works, "mutex", .cause = "stream/decode texture", .state = "working",
         .waits = "assets/lookup") {
    std::mutex cache;
    Helper streamer("Streamer", REST_UNMARKED, [&] {
        std::lock_guard held(cache);
        ready();
        WORK("stream", "decode texture", or_stall(0.4));
    });
    while (next_frame()) {
        kick_until_ready(streamer);
        WORK("anim", "pose", 1.5);
        WEFT_ZONE("assets", "lookup");
        std::lock_guard held(cache);
        work(0.5);
    }
}

SCENARIO(mutex_holder_sleeps, "mutex", .cause = "log/flush", .state = "asleep",
         .waits = "log/lock queue", .around = "script/run|log/drain") {
    std::mutex queue;
    Helper logger("Logger", REST_IN_IDLE_ZONE, [&] {
        WEFT_ZONE("log", "drain");
        std::lock_guard held(queue);
        ready();
        WORK("log", "format", 0.2);
        DOZE("log", "flush", or_stall(0.2));
    });
    while (next_frame()) {
        kick_until_ready(logger);
        WEFT_ZONE("script", "run");
        work(2);
        WEFT_ZONE("log", "lock queue");
        std::lock_guard held(queue);
    }
}

// The holder began two frames earlier, and its outer zone goes on after it unlocks.
SCENARIO(mutex_taken_frames_ago, "mutex", .cause = "nav/rebuild tiles", .state = "working",
         .waits = "ai/find path", .around = "nav/refresh") {
    std::mutex mesh;
    Helper builder("Navmesh", REST_IN_PLAIN_ZONE, [&] {
        WEFT_ZONE("nav", "refresh");
        {
            std::lock_guard held(mesh);
            ready();
            WORK("nav", "rebuild tiles", stall_ms() + 16);
        }
        WORK("nav", "save cache", 6);
    });
    while (next_frame()) {
        if (stalls_in(2)) {
            kick_until_ready(builder);
        }
        WORK("ai", "steer", 1.5);
        if (stalls_in(3) || stalls_in(6) || stalls_in(9) || stalling() || stalls_in(-3)) {
            WEFT_ZONE("ai", "find path");
            std::lock_guard held(mesh);
            work(0.5);
        }
    }
}

// The holder's last zone before it unlocks is a short one.
SCENARIO(mutex_held_over_three_zones, "mutex", .cause = "save/compress", .state = "working",
         .waits = "world/spawn", .around = "save/autosave") {
    std::mutex world;
    Helper saver("Saver", REST_UNMARKED, [&] {
        WEFT_ZONE("save", "autosave");
        std::lock_guard held(world);
        ready();
        WORK("save", "gather", 2);
        WORK("save", "compress", stall_ms());
        WORK("save", "checksum", 1.5);
    });
    while (next_frame()) {
        if (stalling()) {
            kick_until_ready(saver);
        }
        WORK("world", "triggers", 1);
        for (int i = 0; i < 6; i++) {
            WEFT_ZONE("world", "spawn");
            std::lock_guard held(world);
            work(0.2);
        }
    }
}

SCENARIO(rwlock_writer_blocks_reader, "rwlock", .cause = "scene/rebuild octree", .state = "working",
         .waits = "scene/query") {
    std::shared_mutex scene;
    Helper editor("Scene", REST_IN_IDLE_ZONE, [&] {
        std::unique_lock held(scene);
        ready();
        WORK("scene", "rebuild octree", or_stall(0.3));
    });
    while (next_frame()) {
        kick_until_ready(editor);
        WORK("fx", "emit", 1);
        for (int i = 0; i < 10; i++) {
            WEFT_ZONE("scene", "query");
            std::shared_lock held(scene);
            work(0.15);
        }
    }
}

SCENARIO(rwlock_slowest_reader_blocks_writer, "rwlock", .cause = "map/bake minimap",
         .state = "working", .waits = "terrain/apply edits") {
    std::shared_mutex terrain;
    Helper mapper("Minimap", REST_UNMARKED, [&] {
        std::shared_lock held(terrain);
        ready();
        WORK("map", "bake minimap", or_stall(0.4));
    });
    Helper planter("Foliage", REST_UNMARKED, [&] {
        std::shared_lock held(terrain);
        ready();
        WORK("foliage", "scatter", 1.2);
    });
    while (next_frame()) {
        kick_until_ready(mapper);
        kick_until_ready(planter);
        WORK("terrain", "collect edits", 1);
        WEFT_ZONE("terrain", "apply edits");
        std::unique_lock held(terrain);
        work(0.6);
    }
}
