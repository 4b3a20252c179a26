// Tracy's C++ marks as projects write them, with no call to Weft. It ends three frames.
#include <tracy/Tracy.hpp>

#include <cstdlib>
#include <shared_mutex>
#include <string>
#include <thread>

// The first mark of all comes before main.
static char early_block[24];
static const struct Early {
    Early() noexcept {
        TracyAllocN(early_block, sizeof early_block, "early");
    }
} early;

namespace game {
struct Physics {
    void step() {
        ZoneScopedC(tracy::Color::Red3);
        std::lock_guard<LockableBase(std::mutex)> guard(bodies);
        LockMark(bodies);
        LockableName(bodies, "not while it is held", 20);
    }
    TracyLockable(std::mutex, bodies);
};
} // namespace game

static TracySharedLockableN(std::shared_timed_mutex, assets, "asset table");

static void load(const std::string &file) {
    // clang-format off
    ZoneScoped // as older programs have it, with no semicolon
    ZoneName(file.data(), file.size());
    // clang-format on
    ZoneText("bytes and more", 5);
    ZoneValue(UINT64_C(9007199254740993));
    {
        ZoneScopedNC("parse", 0x00ff00);
        ZoneTextF("%d%% of %s", 50, file.c_str());
    }
    (void)file;
}

static void run_named_zones(int frame) {
    const std::string name = "level " + std::to_string(frame % 2);
    ZoneTransientN(level, name.c_str(), true);
    ZoneNamedN(inactive, "inactive", frame < 0);
    ZoneTextV(inactive, "unseen", 6);
    ZoneNamedN(renamed, "renamed twice", true);
    ZoneNameVF(renamed, "first %d", 1);
    ZoneNameV(renamed, "second", 6);
    ZoneNameV(level, "too late", 8);
}

#ifdef TRACY_ENABLE
static void use_classes() {
    static constexpr tracy::SourceLocationData place{"by class", TracyFunction, TracyFile,
                                                     TracyLine, 0};
    const tracy::ScopedZone zone(&place, true), off(&place, false), old_off(&place, 0, false);
    const tracy::ScopedZone sized(1, "a.lua", 5, "update", 6, "sized name", 5, true);
    static tracy::LockableCtx context(&place);
    context.CustomName("spin lock", 4);
    if (context.BeforeLock()) {
        context.AfterLock();
    }
    context.AfterUnlock();
    context.AfterTryLock(false);
}
#else
static void use_classes() {
}
#endif

static void go_on_with_fiber(const char *name) {
    tracy::SetThreadName("worker");
    ZoneScopedN("work");
    TracyFiberEnter(name);
    { ZoneScopedN("job part"); }
    TracyFiberLeave;
    (void)name;
}

// The zone is open in two turns, on two threads.
static void run_fiber() {
    static const char name[] = "job fiber";
    TracyFiberEnter(name);
    ZoneScopedN("job");
    TracyFiberLeave;
    std::thread(go_on_with_fiber, name).join();
    TracyFiberEnter(name);
    (void)name;
}

static void use_memory() {
    static char heap[3], arena[2];
    TracyAlloc(&heap[0], 100);
    TracyAlloc(&heap[1], 20);
    TracySecureAlloc(&heap[2], 3);
    TracyFree(&heap[1]);
    TracyAllocN(&arena[0], 7, "arena");
    TracyAllocNS(&arena[1], 8, 5, "arena");
    TracyMemoryDiscard("arena");
    (void)heap, (void)arena;
}

int main() {
    tracy::SetThreadName("main");
    TracyPlotConfig("bytes", tracy::PlotFormatType::Memory, true, false, 0);
    TracySetProgramName("game");
    run_fiber();
    TracyFiberLeave;
    use_memory();
    const uint32_t section = TracySectionEnter("level %d", 7);
    game::Physics physics;
    for (int frame = 0; frame < 3; frame++) {
        physics.step();
        load("a.png");
        run_named_zones(frame);
        use_classes();
        { const std::shared_lock<SharedLockableBase(std::shared_timed_mutex)> reading(assets); }
        if (frame == 1)
            TracyMessageL("100% literal");
        else
            TracyPlot("speed", frame + 0.5);
        TracyPlot("bytes", int64_t{1024});
        FrameMarkNamed("simulation");
        FrameMark;
    }
    TracyMessageC("coloured text", 8, tracy::Color::Teal);
    TracyLogString(tracy::MessageSeverity::Warning, 0, 0, "low");
    TracySectionLeave(section);
    static const unsigned char image[4 * 4 * 4] = {};
    FrameImage(image, 4, 4, 1, true);
    (void)section, (void)image;
    return EXIT_SUCCESS;
}
