// The made-up games. Every zone has a meaningless name, so nothing can be learned from names.
// Jitter is a hash of the seed, frame and call, so a run with and without its plant differ in
// nothing else.
#include "tests/profiler/support/planted.h"

#include "base/compiler.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_ZONES = 160, MAX_PHASES = 7, GPU_PASSES = 4, PLANTED_FRAMES = 30 };
enum { CACHE_LOCK, SECOND_LOCK, DECOY_LOCK };
enum { BATCH_COUNTER, CHAIN_COUNTER, NESTED_COUNTER, BACKGROUND_COUNTER };
enum { WAKE_HELPER, HELPER_DONE, WAKE_LOADER }; // and one more for each further loader
enum { LOADERS = 3 };

typedef enum pacing { UNCAPPED, FRAME_LIMIT, VSYNC, IDLE_FENCE, PLAIN_FENCE, PACINGS } pacing;

typedef struct zone {
    char name[16];
    int64_t self_ns;
    int calls, first_child, child_count;
    double jitter;
} zone;

typedef struct game {
    uint64_t random, run_seed;
    zone zones[MAX_ZONES];
    int zone_count;
    stage_setup setup;
    pacing pacing;
    int phases, first_phase, batch_size;
    bool helper_wait_is_idle, job_takes_lock;
    // Zones:
    int batch, first_link, second_link, nested, helper, cache_user, loader, collector, first_pass;
    int fresh, holder, bystander, decoy, noisy;
    int regular_count; // those below it run in every frame, on the path or beside it

    plant_kind kind;
    bool planted;
    int slow_frame, target, host; // `host` is the zone that new work appears in
    int64_t size;
    int small_target, earlier_frame; // decoys: a lesser slowdown, and another hitch
    unsigned decoys;

    int frame;
    uint64_t serials[MAX_ZONES];
    stage *stage;
    script *helper_thread, *loaders[LOADERS];
} game;

enum { LONG_TASK = 1, OTHER_LOCK = 2, BACKGROUND_JOB = 4, GPU_SPIKE = 8, SMALL_SLOWDOWN = 16 };

const char *plant_name(plant_kind kind) {
    static const char *const names[] = {
        "a slower zone",        "more calls",      "new work",          "a lock convoy",
        "a chain of two locks", "a starved queue", "a late dependency", "GPU-bound",
        "a Lua collection"};
    return names[kind];
}

static uint64_t mix(uint64_t value) {
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9u;
    value = (value ^ value >> 27) * 0x94d049bb133111ebu;
    return value ^ value >> 31;
}

static double unit_of(uint64_t bits) {
    return (double)(bits >> 11) / (double)((uint64_t)1 << 53);
}

static double between(game *self, double low, double high) {
    return low + (high - low) * unit_of(mix(self->random += 0x9e3779b97f4a7c15u));
}

static int whole_between(game *self, int low, int high) {
    return (int)between(self, low, high + 1);
}

// From 0 to 1, the same whenever it is asked for in this run.
static double chance(const game *self, int frame, uint64_t a, uint64_t b) {
    return unit_of(mix(mix(mix(self->run_seed + (uint64_t)frame) + a) + b));
}

// About normal, with a deviation of 1.
static double wobble(const game *self, int frame, uint64_t a, uint64_t b) {
    return 2 * (chance(self, frame, a, 3 * b) + chance(self, frame, a, 3 * b + 1) +
                chance(self, frame, a, 3 * b + 2) - 1.5);
}

// ---- Making up a game ----

static int add_zones(game *self, int count) {
    for (int i = self->zone_count; i < self->zone_count + count; i++) {
        self->zones[i] = (zone){.calls = 1, .jitter = between(self, 0.03, 0.2)};
        snprintf(self->zones[i].name, sizeof self->zones[i].name, "z%05x%02x",
                 (unsigned)whole_between(self, 0, 0xfffff), (unsigned)i & 0xff);
    }
    return (self->zone_count += count) - count;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void grow_tree(game *self, int index, double ns, int levels) {
    const int children = levels ? whole_between(self, 0, 3) : 0;
    const double own = children ? between(self, 0.05, 0.5) : 1;
    self->zones[index].self_ns = (int64_t)(ns * own);
    self->zones[index].child_count = children;
    const int first = self->zones[index].first_child = add_zones(self, children);
    for (int child = first; child < first + children; child++) {
        const int calls = whole_between(self, 0, 2) ? 1 : whole_between(self, 2, 6);
        self->zones[child].calls = calls;
        grow_tree(self, child, ns * (1 - own) / children / calls, levels - 1);
    }
}

static int add_tree(game *self, double low_ms, double high_ms, int levels) {
    const int root = add_zones(self, 1);
    grow_tree(self, root, between(self, low_ms, high_ms) * (double)MS, levels);
    return root;
}

static void make_up_zones(game *self) {
    self->phases = whole_between(self, 4, MAX_PHASES);
    self->first_phase = add_zones(self, self->phases);
    const int heavy = whole_between(self, 0, self->phases - 1);
    for (int i = 0; i < self->phases; i++) {
        const double ms = i == heavy ? between(self, 3, 6) : between(self, 0.2, 1);
        grow_tree(self, self->first_phase + i, ms * (double)MS, 2);
    }
    self->batch = add_tree(self, 0.2, 0.8, 1);
    self->regular_count = self->setup.workers ? self->zone_count : self->batch;
    self->first_link = add_tree(self, 0.3, 1, 0);
    self->second_link = add_tree(self, 0.3, 1, 1);
    self->nested = add_tree(self, 0.1, 0.4, 0);
    self->helper = add_tree(self, 0.5, 2.5, 0);
    self->cache_user = add_tree(self, 0.02, 0.1, 0);
    self->loader = add_tree(self, 0.02, 0.3, 0);
    self->collector = add_tree(self, 0.02, 0.3, 0);
    self->noisy = add_tree(self, 0.4, 0.8, 0);
    self->zones[self->noisy].jitter = 0.6;
    self->first_pass = add_zones(self, GPU_PASSES);
    for (int i = 0; i < GPU_PASSES; i++) {
        self->zones[self->first_pass + i].self_ns = (int64_t)(between(self, 0.2, 1.5) * (double)MS);
    }
    self->fresh = add_zones(self, 2);
    self->holder = whole_between(self, 0, 1) ? self->loader : add_zones(self, 1);
    self->bystander = add_zones(self, 1);
    self->decoy = add_zones(self, 1);
}

static int choose_target(game *self) {
    switch (self->kind) {
    case PLANT_NEW_WORK:
        return self->fresh;
    case PLANT_LOCK_CONVOY:
    case PLANT_LOCK_CHAIN:
        return self->holder;
    case PLANT_STARVED_QUEUE:
        return self->fresh;
    case PLANT_LATE_DEPENDENCY:
        return self->setup.workers && whole_between(self, 0, 1) ? self->first_link : self->helper;
    case PLANT_GPU_BOUND:
        return self->first_pass + whole_between(self, 0, GPU_PASSES - 1);
    case PLANT_LUA_COLLECTION:
        return self->collector;
    default:
        return whole_between(self, 0, self->regular_count - 1);
    }
}

static void make_up_game(game *self, plant_kind kind, uint64_t seed, bool zones_only) {
    *self = (game){.random = mix(seed), .run_seed = mix(~seed), .kind = kind};
    const int style = whole_between(self, kind == PLANT_STARVED_QUEUE, 2); // plain, pool, fibers
    self->setup = (stage_setup){.workers = style ? whole_between(self, 2, 4) : 0,
                                .fibers = style == 2 && !zones_only,
                                .zones_only = zones_only,
                                .metered = zones_only};
    self->setup.wake_ns = whole_between(self, 2, 60) * US;
    self->pacing = (pacing)whole_between(self, kind == PLANT_GPU_BOUND ? VSYNC : 0, PACINGS - 1);
    self->batch_size = whole_between(self, 3, 8);
    self->helper_wait_is_idle = whole_between(self, 0, 1);
    self->job_takes_lock = style && whole_between(self, 0, 1);
    make_up_zones(self);
    self->slow_frame = whole_between(self, 6, PLANTED_FRAMES - 5);
    self->size = (int64_t)(3 * pow(20, between(self, 0, 1)) * (double)MS);
    self->target = choose_target(self);
    self->host = whole_between(self, 0, self->regular_count - 1);
    self->small_target = whole_between(self, 0, self->regular_count - 1);
    self->earlier_frame = self->slow_frame - whole_between(self, 3, 5);
    self->decoys = (unsigned)whole_between(self, 0, 31) | LONG_TASK;
}

// ---- Writing its scripts ----

static bool is_planted_now(const game *self, plant_kind kind) {
    return self->planted && self->kind == kind && self->frame == self->slow_frame;
}

static bool has_decoy_now(const game *self, unsigned decoy) {
    return (self->decoys & decoy) && self->frame == self->slow_frame;
}

// Each call jitters, and so does each zone from frame to frame, and the whole machine more slowly.
static int64_t jittered(game *self, int index) {
    const zone *which = &self->zones[index];
    const double own = wobble(self, self->frame, (uint64_t)index, ++self->serials[index]) +
                       wobble(self, self->frame, (uint64_t)index, 0) / 2;
    const double machine = 0.02 * wobble(self, self->frame / 8, MAX_ZONES, 0);
    return (int64_t)((double)which->self_ns * exp(which->jitter * own + machine));
}

// What is added to the zone's first call of this frame.
static int64_t slowdown_of(const game *self, int index) {
    const bool planted = is_planted_now(self, PLANT_SLOWER_ZONE) ||
                         is_planted_now(self, PLANT_LATE_DEPENDENCY) ||
                         is_planted_now(self, PLANT_GPU_BOUND);
    int64_t added = planted && index == self->target ? self->size : 0;
    if (index == self->small_target && index != self->target) {
        added += has_decoy_now(self, SMALL_SLOWDOWN) ? self->size * 2 / 5 : 0;
        added += self->decoys && self->frame == self->earlier_frame ? self->size : 0;
    }
    return self->serials[index] ? 0 : added;
}

// NOLINTNEXTLINE(misc-no-recursion)
static int64_t usual_call_ns(const game *self, int index) {
    const zone *which = &self->zones[index];
    int64_t ns = which->self_ns;
    for (int child = which->first_child; child < which->first_child + which->child_count; child++) {
        ns += self->zones[child].calls * usual_call_ns(self, child);
    }
    return ns;
}

// New work appears inside its host. So does the collector, which steps wherever memory is taken.
static void write_visitors(game *self, script *into, int index) {
    if (is_planted_now(self, PLANT_NEW_WORK) && index == self->host) {
        const int64_t inner = (int64_t)(chance(self, 0, 0, 1) * (double)self->size);
        do_begin(into, "game", self->zones[self->fresh].name, 0);
        do_zone(into, "game", self->zones[self->fresh + 1].name, inner);
        do_work(into, self->size - inner);
        do_end(into);
    }
    const bool full = is_planted_now(self, PLANT_LUA_COLLECTION) && index == self->host;
    if (full || chance(self, self->frame, (uint64_t)index, 1 << 20) < 0.05) {
        do_zone(into, "game", self->zones[self->collector].name,
                full ? self->size : self->zones[self->collector].self_ns);
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static void write_zone(game *self, script *into, int index) {
    const zone *which = &self->zones[index];
    const bool first = !self->serials[index];
    int calls = which->calls;
    if (first && is_planted_now(self, PLANT_MORE_CALLS) && index == self->target) {
        calls += (int)(self->size / usual_call_ns(self, index)) + 1;
    }
    for (int call = 0; call < calls; call++) {
        do_begin(into, "game", which->name, 0);
        const int64_t slowdown = slowdown_of(self, index);
        do_work(into, slowdown + jittered(self, index));
        if (first && !call) {
            write_visitors(self, into, index);
        }
        for (int i = 0; i < which->child_count; i++) {
            write_zone(self, into, which->first_child + i);
        }
        do_end(into);
    }
}

static script *wake_loader(game *self, script *waker, int loader) {
    do_signal(waker, WAKE_LOADER + loader, NULL);
    do_await(self->loaders[loader], WAKE_LOADER + loader, "wait for request", WEFT_IDLE);
    return self->loaders[loader];
}

static void write_hold(game *self, script *into, int index, int lock, int64_t ns) {
    do_begin(into, "game", self->zones[index].name, 0);
    do_lock(into, lock);
    do_work(into, ns);
    do_unlock(into, lock);
    do_end(into);
}

// Whoever uses the cache first gives the loaders the time to get to its lock.
static void write_cache_use(game *self, script *into) {
    if (is_planted_now(self, PLANT_LOCK_CONVOY)) {
        for (int i = 0; i < LOADERS; i++) {
            write_hold(self, wake_loader(self, into, i), self->holder, CACHE_LOCK,
                       self->size / LOADERS);
        }
    } else if (is_planted_now(self, PLANT_LOCK_CHAIN)) {
        write_hold(self, wake_loader(self, into, 0), self->holder, SECOND_LOCK, self->size);
        script *middle = wake_loader(self, into, 1);
        do_begin(middle, "game", self->zones[self->bystander].name, 0);
        do_lock(middle, CACHE_LOCK);
        do_work(middle, 20 * US);
        write_hold(self, middle, self->cache_user, SECOND_LOCK, 50 * US);
        do_unlock(middle, CACHE_LOCK);
        do_end(middle);
    } else {
        write_hold(self, wake_loader(self, into, 0), self->loader, CACHE_LOCK,
                   jittered(self, self->loader));
    }
    do_zone(into, "game", self->zones[self->bystander].name, 100 * US);
    write_hold(self, into, self->cache_user, CACHE_LOCK, jittered(self, self->cache_user));
}

static void write_jobs(game *self, script *main) {
    for (int i = 0; is_planted_now(self, PLANT_STARVED_QUEUE) && i < self->setup.workers; i++) {
        do_zone(do_submit(main, "background", BACKGROUND_COUNTER), "game",
                self->zones[self->fresh].name, self->size + i * self->size / 4);
    }
    script *link = do_submit(main, "first link", CHAIN_COUNTER);
    write_zone(self, link, self->first_link);
    link = do_submit(link, "second link", CHAIN_COUNTER);
    write_zone(self, link, self->second_link);
    if (self->setup.fibers) {
        write_zone(self, do_submit(link, "nested", NESTED_COUNTER), self->nested);
        do_wait(link, NESTED_COUNTER);
    }
    if (self->job_takes_lock) {
        write_cache_use(self, link);
    }
    for (int i = 0; i < self->batch_size; i++) {
        write_zone(self, do_submit(main, "batch", BATCH_COUNTER), self->batch);
    }
}

// Work that begins in the slow frame, is longer than the plant, and holds nothing up.
static void write_decoys(game *self, script *main) {
    const char *name = self->zones[self->decoy].name;
    const bool loaders_needed = self->kind == PLANT_LOCK_CONVOY || self->kind == PLANT_LOCK_CHAIN;
    if (has_decoy_now(self, OTHER_LOCK) && !loaders_needed) {
        write_hold(self, wake_loader(self, main, 1), self->decoy, DECOY_LOCK, 2 * self->size);
        write_hold(self, wake_loader(self, main, 2), self->bystander, DECOY_LOCK, 50 * US);
    } else if (has_decoy_now(self, LONG_TASK) && self->kind != PLANT_LOCK_CONVOY) {
        do_zone(wake_loader(self, main, 2), "game", name, 2 * self->size);
    }
    if (has_decoy_now(self, BACKGROUND_JOB) && self->setup.workers > 2 &&
        self->kind != PLANT_STARVED_QUEUE) {
        do_zone(do_submit(main, "background", BACKGROUND_COUNTER), "game", name, 2 * self->size);
    }
}

static void write_present(game *self, script *main) {
    static const char *const names[] = {"", "frame limit", "vsync", "fence", "present"};
    for (int pass = self->first_pass; pass < self->first_pass + GPU_PASSES; pass++) {
        const bool spike =
            has_decoy_now(self, GPU_SPIKE) && self->pacing < VSYNC && pass == self->first_pass;
        const int64_t added = slowdown_of(self, pass) + (spike ? 2 * self->size : 0);
        do_gpu_pass(main, self->zones[pass].name, added + jittered(self, pass));
    }
    write_zone(self, main, self->noisy);
    if (self->pacing == UNCAPPED) {
        return;
    }
    do_begin(main, "render", names[self->pacing], self->pacing == PLAIN_FENCE ? 0 : WEFT_IDLE);
    if (self->pacing >= VSYNC) {
        do_await_gpu(main, 0);
    }
    if (self->pacing <= VSYNC) {
        do_pace(main, 16667 * US, self->pacing == VSYNC);
    }
    do_end(main);
}

static void write_frame(game *self) {
    script *main = stage_main(self->stage);
    memset(self->serials, 0, sizeof self->serials);
    write_decoys(self, main);
    do_signal(main, WAKE_HELPER, "request");
    do_await(self->helper_thread, WAKE_HELPER, "wait for request", WEFT_IDLE);
    write_zone(self, self->helper_thread, self->helper);
    do_signal(self->helper_thread, HELPER_DONE, "result");
    for (int phase = 0; phase < self->phases; phase++) {
        if (phase == 1 && self->setup.workers) {
            write_jobs(self, main);
        }
        write_zone(self, main, self->first_phase + phase);
        do_work(main, 10 * US);
        if (phase == 1 && !self->job_takes_lock) {
            write_cache_use(self, main);
        }
        if (phase == 2) {
            do_await(main, HELPER_DONE, "wait for result",
                     self->helper_wait_is_idle ? WEFT_IDLE : 0);
        }
        if (phase == 2 && self->setup.workers) {
            do_wait(main, BATCH_COUNTER);
            do_wait(main, CHAIN_COUNTER);
        }
    }
    write_present(self, main);
    do_frame(main);
}

static stage *simulate_game(game *self, int frames) {
    static const char *const loaders[LOADERS] = {"Loader 1", "Loader 2", "Loader 3"};
    self->stage = stage_create(self->setup);
    self->helper_thread = stage_thread(self->stage, "Helper");
    for (int i = 0; i < LOADERS; i++) {
        self->loaders[i] = stage_thread(self->stage, loaders[i]);
    }
    for (self->frame = 0; self->frame < frames; self->frame++) {
        write_frame(self);
    }
    stage_simulate(self->stage);
    return self->stage;
}

static int64_t simulate_slow_frame(game *self) {
    stage *simulated = simulate_game(self, self->slow_frame + 1);
    const int64_t ns = stage_frame_ns(simulated, (size_t)self->slow_frame);
    stage_destroy(simulated);
    return ns;
}

// Slack can swallow a plant, and then it is no cause. A game is kept if its plant adds at least
// 2 ms to the frame, and more than the decoys do. That is settled before anything is recorded.
planted_run record_planted_run(plant_kind kind, uint64_t seed, bool zones_only) {
    static game self;
    planted_run run = {0};
    for (;; run.redraws++) {
        make_up_game(&self, kind, mix(seed * PLANT_KINDS + kind) + (uint64_t)run.redraws,
                     zones_only);
        const unsigned decoys = self.decoys;
        const int64_t unplanted = simulate_slow_frame(&self);
        self.decoys = 0;
        const int64_t clean = simulate_slow_frame(&self);
        self.planted = true;
        const int64_t alone = simulate_slow_frame(&self) - clean;
        self.decoys = decoys;
        run.added_ns = simulate_slow_frame(&self) - unplanted;
        if (WEFT_MIN(run.added_ns, alone) >= WEFT_MAX(2 * MS, unplanted - clean + 1)) {
            break;
        }
    }
    stage *simulated = simulate_game(&self, PLANTED_FRAMES);
    stage_record(simulated);
    stage_destroy(simulated);
    run.frame = (uint64_t)self.slow_frame;
    memcpy(run.names[0], self.zones[self.target].name, sizeof run.names[0]);
    memcpy(run.names[1], self.zones[self.target + (kind == PLANT_NEW_WORK)].name,
           sizeof run.names[1]);
    return run;
}
