// Counters, plots, labels and warnings that changed with a zone, and slow periods.
#include "scenario.h"

SCENARIO(counter_of_contacts, "counters", .cause = "physics/solve", .state = "working",
         .named = "contacts", .noise = "awake bodies|joints") {
    while (next_frame()) {
        WEFT_ZONE("physics", "solve");
        int contacts = stalling() ? 6000 : (int)between(80, 120);
        WEFT_COUNT("contacts", contacts);
        WEFT_COUNT("awake bodies", (int)between(20, 200));
        WEFT_COUNT("joints", 48);
        work(1.2 + contacts * 0.006);
    }
}

// One noisy plot has wild values in other frames, and one rises all the time.
SCENARIO(plot_set_before_the_zone, "counters", .cause = "fx/simulate", .state = "working",
         .named = "live sparks", .noise = "packet bytes|play time") {
    while (next_frame()) {
        double sparks = stalling() ? 40000 : between(1500, 2500);
        WEFT_PLOT("live sparks", sparks);
        WEFT_PLOT("packet bytes", frame_now() % 3 == 0 || stalling() ? between(4000, 9000) : 60);
        WEFT_PLOT("play time", frame_now() * 8);
        WORK("fx", "simulate", sparks / 1000);
    }
}

SCENARIO(warning_of_a_cache_miss, "counters", .cause = "material/prepare", .state = "working",
         .named = "pipeline cache miss|wet_rock", .noise = "voice limit") {
    while (next_frame()) {
        WEFT_ZONE("material", "prepare");
        WEFT_LABEL("%s", stalling() ? "wet_rock" : "default");
        WEFT_MESSAGE_STYLED(WEFT_WARNING, "voice limit reached");
        if (stalling()) {
            WEFT_MESSAGE_STYLED(WEFT_WARNING, "pipeline cache miss");
        }
        work(or_stall(2));
    }
}

static void search_paths(void *unused) {
    (void)unused;
    WEFT_ZONE("nav", "search");
    int nodes = stalling() ? 52000 : (int)between(900, 2100);
    WEFT_COUNT("nodes opened", nodes);
    WEFT_COUNT("requests", (int)between(2, 12));
    work(nodes / 1400.0);
}

SCENARIO(counter_on_another_thread, "counters", .cause = "nav/search", .state = "working",
         .waits = "nav/results", .named = "nodes opened", .noise = "requests") {
    helper *finder = start_helper("Paths", REST_UNMARKED, search_paths, NULL);
    while (next_frame()) {
        kick(finder);
        WORK("ai", "decide", 2);
        WEFT_ZONE("nav", "results");
        await_helper(finder);
    }
    stop_helper(finder);
}

// Most frames are slow, so the slow ones are the median.
SCENARIO(period_step, "period", .cause = "water/reflections", .state = "working", .period = "step",
         .first_frame = 22, .frames = 56, .frame = 45) {
    cap_frames(0);
    while (next_frame()) {
        WORK("water", "waves", 0.8);
        WORK("water", "reflections", frame_now() >= 22 ? 7.5 : 0.6);
    }
}

SCENARIO(period_plateau, "period", .cause = "fx/smoke", .state = "working", .period = "plateau",
         .first_frame = 24, .frames = 60, .frame = 31) {
    cap_frames(6);
    while (next_frame()) {
        WORK("fx", "sparks", 1);
        if (frame_now() >= 24 && frame_now() < 39) {
            WORK("fx", "smoke", 11);
        }
    }
}

SCENARIO(period_slow_rise, "period", .cause = "events/dispatch", .state = "working",
         .named = "listeners", .period = "rise", .frames = 64, .frame = 61) {
    cap_frames(0);
    while (next_frame()) {
        WORK("quest", "update", 0.7);
        WEFT_ZONE("events", "dispatch");
        WEFT_COUNT("listeners", 20 + frame_now() * 15);
        work(0.2 + frame_now() * 0.15);
    }
}

// A fixed time step falls behind, so each frame takes more steps until the game drops the backlog.
SCENARIO(period_spiral, "period", .cause = "physics/substep", .state = "working",
         .around = "physics/catch up", .period = "spiral", .first_frame = 24, .frames = 44,
         .frame = 29) {
    static const int steps[] = {3, 4, 6, 9, 13, 19};
    cap_frames(0);
    while (next_frame()) {
        WEFT_ZONE("physics", "catch up");
        int since = frame_now() - 24;
        int count = since >= 0 && since < 6 ? steps[since] : 1;
        for (int i = 0; i < count; i++) {
            WORK("physics", "substep", 2);
        }
    }
}

SCENARIO(period_every_tenth_frame, "period", .cause = "stats/upload", .state = "working",
         .period = "periodic", .every = 10, .frames = 56, .frame = 33) {
    while (next_frame()) {
        WORK("stats", "sample", 1.5);
        if (frame_now() % 10 == 3) {
            WORK("stats", "upload", 18);
        }
    }
}

static void blend_crowd(void *unused) {
    (void)unused;
    WORK("crowd", "pick clips", 0.5);
    WORK("crowd", "blend", frame_now() >= 28 ? 10 : 1);
}

SCENARIO(period_step_on_a_worker, "period", .cause = "crowd/blend", .state = "working",
         .waits = "crowd/sync", .period = "step", .first_frame = 28, .frames = 50, .frame = 40) {
    cap_frames(0);
    helper *worker = start_helper("Crowd", REST_IN_IDLE_ZONE, blend_crowd, NULL);
    while (next_frame()) {
        kick(worker);
        WORK("traffic", "update", 1.5);
        WEFT_ZONE("crowd", "sync");
        await_helper(worker);
    }
    stop_helper(worker);
}
