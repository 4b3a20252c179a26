// Kept aside while the rules are made: decoys and innocent frames.
#include "threads.hpp"

SCENARIO(aside_decoy_1, "decoy", .cause = "save/sync", .state = "asleep", .waits = "save/commit") {
    Helper packer("Packer", REST_UNMARKED, [] { WORK("cache", "compact", stall_ms() * 1.6); });
    Helper saver("Saver", REST_IN_IDLE_ZONE, [] { DOZE("save", "sync", or_stall(0.3)); });
    while (next_frame()) {
        if (stalling()) {
            kick(packer);
        }
        kick(saver);
        WORK("rules", "apply", 2);
        WEFT_ZONE("save", "commit");
        await_helper(saver);
    }
}

SCENARIO(aside_decoy_2, "decoy", .cause = "clipboard/get", .state = "asleep") {
    Helper indexer("Indexer", REST_IN_PLAIN_ZONE,
                   [] { WORK("search", "index", stall_ms() * 0.6); });
    while (next_frame()) {
        if (stalling()) {
            kick(indexer);
        }
        WORK("editor", "gizmos", 2);
        DOZE("clipboard", "get", or_stall(0.1));
    }
}

SCENARIO(aside_decoy_3, "decoy", .cause = "task/ik", .state = "working", .waits = "task/finish") {
    std::atomic<bool> solved = false;
    Helper watchdog("Watchdog", REST_UNMARKED, [&] {
        WEFT_ZONE("watchdog", "observe");
        solved.wait(false);
    });
    Pool pool(2, REST_IN_PLAIN_ZONE);
    while (next_frame()) {
        if (stalls_in(3)) {
            kick(watchdog);
        }
        pool.submit([&] {
            WORK("task", "ik", or_stall(0.5));
            if (stalling()) {
                solved = true;
                solved.notify_one();
            }
            WORK("task", "write pose", 0.3);
        });
        pool.submit([] { WORK("task", "morph", 0.4); }, 5);
        WEFT_ZONE("task", "finish");
        pool.sleep_until_done();
    }
}

SCENARIO(aside_innocent_1, "innocent", .cause = nullptr) {
    cap_frames(8);
    while (next_frame()) {
        WORK("script", "tick", stalls_in(4) ? stall_ms() : 2);
        WEFT_PLOT("coins", stalling() ? 9000 : 12);
    }
}

SCENARIO(aside_innocent_2, "innocent", .cause = nullptr) {
    cap_frames(0);
    Helper physics("Physics", REST_IN_PLAIN_ZONE, [] { WORK("physics", "step", 3.5); });
    Helper mailer("Mail", REST_UNMARKED, [] { DOZE("mail", "fetch", 30); });
    while (next_frame()) {
        if (stalls_in(4)) {
            kick(mailer);
        }
        kick(physics);
        WEFT_ZONE("physics", "wait");
        await_helper(physics);
    }
}
