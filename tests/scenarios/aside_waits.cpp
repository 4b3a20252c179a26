// Kept aside while the rules are made: waits for another thread.
#include "threads.hpp"

#include <barrier>
#include <future>
#include <shared_mutex>

SCENARIO(aside_mutex_1, "mutex", .cause = "bank/resample", .state = "working", .waits = "sfx/play",
         .around = "bank/load|sfx/update") {
    std::recursive_mutex banks;
    Helper loader("Banks", REST_IN_PLAIN_ZONE, [&] {
        WEFT_ZONE("bank", "load");
        std::lock_guard held(banks);
        ready();
        for (int i = 0; i < 14; i++) {
            WORK("bank", "resample", stall_ms() / 14);
            WORK("bank", "index", 0.1);
        }
    });
    while (next_frame()) {
        WEFT_ZONE("sfx", "update");
        work(1.5);
        if (stalling()) {
            kick_until_ready(loader);
        }
        for (int i = 0; i < 4; i++) {
            WEFT_ZONE("sfx", "play");
            std::lock_guard held(banks);
            work(0.2);
        }
    }
}

SCENARIO(aside_mutex_2, "mutex", .cause = "config/write file", .state = "asleep",
         .waits = "cvar/get") {
    std::timed_mutex settings;
    Helper writer("Config", REST_UNMARKED, [&] {
        WEFT_ZONE("config", "write file");
        {
            std::lock_guard held(settings);
            ready();
            doze(stall_ms());
        }
        work(0.4);
    });
    while (next_frame()) {
        if (stalling()) {
            kick_until_ready(writer);
        }
        WORK("menu", "animate", 2);
        WEFT_ZONE("cvar", "get");
        while (!settings.try_lock_for(std::chrono::milliseconds(10))) {
        }
        settings.unlock();
    }
}

SCENARIO(aside_rwlock_1, "rwlock", .cause = "reload/read table", .state = "asleep",
         .waits = "locale/translate", .around = "reload/strings") {
    std::shared_mutex strings;
    Helper reloader("Reload", REST_IN_IDLE_ZONE, [&] {
        WEFT_ZONE("reload", "strings");
        std::unique_lock held(strings);
        ready();
        DOZE("reload", "read table", stall_ms());
        WORK("reload", "parse", 3);
    });
    while (next_frame()) {
        if (stalling()) {
            kick_until_ready(reloader);
        }
        for (int i = 0; i < 20; i++) {
            WEFT_ZONE("locale", "translate");
            std::shared_lock held(strings);
            work(0.1);
        }
    }
}

SCENARIO(aside_condition_1, "condition", .cause = "voxel/march", .state = "working",
         .waits = "voxel/take mesh", .around = "voxel/remesh") {
    std::mutex mutex;
    std::condition_variable produced;
    int meshes = 0;
    Helper mesher("Mesher", REST_UNMARKED, [&] {
        for (int i = 0; i < 4; i++) {
            WEFT_ZONE("voxel", "remesh");
            WORK("voxel", "march", stalling() ? stall_ms() / 4 : 0.4);
            std::lock_guard held(mutex);
            meshes++;
            produced.notify_one();
        }
    });
    while (next_frame()) {
        kick(mesher);
        for (int i = 0; i < 4; i++) {
            {
                WEFT_ZONE("voxel", "take mesh");
                std::unique_lock held(mutex);
                produced.wait(held, [&] { return meshes > 0; });
                meshes--;
            }
            WORK("voxel", "upload", 0.4);
        }
    }
}

SCENARIO(aside_condition_2, "condition", .cause = "xr/locate hands", .state = "asleep",
         .waits = "xr/block") {
    Helper tracker("Tracking", REST_IN_PLAIN_ZONE, [] {
        DOZE("xr", "locate hands", or_stall(1));
        WORK("xr", "filter", 0.8);
    });
    while (next_frame()) {
        kick(tracker);
        WORK("xr", "menus", 1);
        WEFT_ZONE_STYLED("xr", "block", WEFT_IDLE);
        await_helper(tracker);
    }
}

SCENARIO(aside_future_1, "future", .cause = "gen/erode", .state = "working",
         .waits = "world/enter cell", .around = "gen/cell") {
    std::future<void> cell;
    while (next_frame()) {
        if (stalls_in(2)) {
            cell = std::async(std::launch::async, [] {
                weft_thread_name("Generator");
                WEFT_ZONE("gen", "cell");
                WORK("gen", "noise", 4);
                WORK("gen", "erode", stall_ms() + 12);
                WORK("gen", "props", 2);
            });
        }
        WORK("world", "tick", 2);
        if (stalling()) {
            WEFT_ZONE("world", "enter cell");
            cell.get();
            work(1);
        }
    }
}

SCENARIO(aside_barrier_1, "barrier", .cause = "fluid/pressure", .state = "working",
         .track = "Fluid", .waits = "fluid/phase end", .around = "fluid/step") {
    std::barrier<> phase(2);
    auto step = [&](double extra_ms) {
        WEFT_ZONE("fluid", "step");
        for (int i = 0; i < 3; i++) {
            WORK("fluid", "advect", 0.3);
            WORK("fluid", "pressure", i == 1 ? 0.5 + extra_ms : 0.5);
            WEFT_ZONE("fluid", "phase end");
            phase.arrive_and_wait();
        }
    };
    Helper partner("Fluid", REST_UNMARKED, [&] { step(or_stall(0)); });
    while (next_frame()) {
        kick(partner);
        step(0);
    }
}

SCENARIO(aside_atomic_1, "atomic", .cause = "vt/read page", .state = "asleep",
         .waits = "vt/resolve") {
    std::atomic<int> pending = 0;
    Helper pager("Pager", REST_IN_PLAIN_ZONE, [&] {
        for (int i = 0; i < 3; i++) {
            DOZE("vt", "read page", i == 0 ? or_stall(0.2) : 0.2);
            WORK("vt", "transcode", 0.3);
            pending--;
            pending.notify_one();
        }
    });
    while (next_frame()) {
        pending = 3;
        kick(pager);
        WORK("vt", "feedback", 1.5);
        WEFT_ZONE("vt", "resolve");
        for (int left = pending; left > 0; left = pending) {
            pending.wait(left);
        }
    }
}

SCENARIO(aside_pool_1, "pool", .cause = "task/tessellate", .state = "working", .waits = "graph/run",
         .around = "task/execute") {
    Pool pool(2, REST_UNMARKED);
    while (next_frame()) {
        WEFT_ZONE("graph", "run");
        pool.submit(
            [] {
                WEFT_ZONE("task", "execute");
                WORK("task", "tessellate", 0.25);
            },
            stalling() ? 260 : 10);
        pool.sleep_until_done();
    }
}

SCENARIO(aside_pool_2, "pool", .cause = "script/on hit", .state = "asleep",
         .around = "task/contacts|world/parallel for") {
    Pool pool(3, REST_IN_PLAIN_ZONE);
    auto contacts = [](double nap_ms) {
        WEFT_ZONE("task", "contacts");
        work(0.25);
        WEFT_ZONE("script", "on hit");
        work(0.05);
        if (nap_ms > 0) {
            doze(nap_ms);
        }
    };
    while (next_frame()) {
        WEFT_ZONE("world", "parallel for");
        pool.submit_to_worker([&] { contacts(or_stall(0)); });
        pool.submit([&] { contacts(0); }, 11);
        pool.help();
        pool.spin_until_done();
    }
}

SCENARIO(aside_render_thread_1, "render_thread", .cause = "rhi/upload mip", .state = "working",
         .waits = "rhi/enqueue", .around = "rhi/execute") {
    Helper renderer("RHI", REST_UNMARKED, [] {
        WEFT_ZONE("rhi", "execute");
        for (int i = 0; i < (stalls_in(2) ? 110 : 2); i++) {
            WORK("rhi", "upload mip", 0.45);
        }
        WORK("rhi", "draw", 1.8);
    });
    kick(renderer);
    kick(renderer);
    while (next_frame()) {
        WORK("world", "simulate", 2);
        WEFT_ZONE("rhi", "enqueue");
        await_helper(renderer);
        kick(renderer);
    }
}

SCENARIO(aside_chain_1, "chain", .cause = "task/sort draws", .state = "working",
         .waits = "frame/sync|gfx/gather", .around = "gfx/frame") {
    Pool pool(2, REST_IN_PLAIN_ZONE);
    Helper renderer("Render", REST_IN_IDLE_ZONE, [&] {
        WEFT_ZONE("gfx", "frame");
        double sort_ms = stalls_in(1) ? stall_ms() + 6 : 0.4;
        pool.submit([sort_ms] { WORK("task", "sort draws", sort_ms); });
        pool.submit([] { WORK("task", "fill constants", 0.2); }, 4);
        {
            WEFT_ZONE("gfx", "gather");
            pool.sleep_until_done();
        }
        WORK("gfx", "submit", 1);
    });
    kick(renderer);
    while (next_frame()) {
        WORK("world", "simulate", 1.5);
        WEFT_ZONE_STYLED("frame", "sync", WEFT_IDLE);
        await_helper(renderer);
        kick(renderer);
    }
}

SCENARIO(aside_chain_2, "chain", .cause = "http/receive", .state = "asleep",
         .waits = "shop/open|catalog/refresh") {
    std::atomic<int> refreshed = 0;
    Helper http("HTTP", REST_UNMARKED, [] { DOZE("http", "receive", stall_ms()); });
    Helper catalog("Catalog", REST_IN_IDLE_ZONE, [&] {
        {
            WEFT_ZONE("catalog", "refresh");
            kick(http);
            await_helper(http);
        }
        WORK("catalog", "parse", 1.5);
        refreshed = 1;
    });
    while (next_frame()) {
        WORK("shop", "idle animation", 2);
        if (stalling()) {
            WEFT_ZONE("shop", "open");
            kick(catalog);
            while (refreshed == 0) {
                doze(0.5);
            }
        }
    }
}

SCENARIO(aside_two_waits_1, "two_waits", .cause = "debris/fracture", .state = "working",
         .second = "decal/clip", .second_state = "working", .waits = "debris/get|decal/lock") {
    std::mutex decals;
    Helper clipper("Decals", REST_IN_IDLE_ZONE, [&] {
        std::lock_guard held(decals);
        ready();
        WORK("decal", "clip", stalling() ? 17 : 0.3);
    });
    while (next_frame()) {
        auto pieces = std::async(std::launch::async,
                                 [] { WORK("debris", "fracture", stalling() ? 27 : 0.6); });
        {
            WEFT_ZONE("debris", "get");
            pieces.get();
        }
        kick_until_ready(clipper);
        WORK("debris", "place", 1.2);
        WEFT_ZONE("decal", "lock");
        std::lock_guard held(decals);
    }
}
