// An empty zone through each of the other profilers' headers, against Weft's own. With no argument
// it times them by turns. With one, it has callgrind count each.
#include <Remotery.h>
#include <carb/profiler/Profile.h>
#include <microprofile.h>
#include <tracy/Tracy.hpp>
#include <tracy/TracyC.h>

#include "tests/compat/programs/jolt_like.hpp"

extern "C" {
#define _Noreturn [[noreturn]] // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#include "tests/bench/support/measure.h"
}

#include <valgrind/callgrind.h>

#include <cstdio>
#include <utility>

MICROPROFILE_DEFINE(Defined, "bench", "defined", MP_RED);
CARB_PROFILE_DECLARE_CHANNEL("bench", 1, true, channel);

namespace {

constexpr int operations = 10000, warm_up_rounds = 20, rounds = 301, jolt_names = 75;

#define LOOP(...)                              \
    [] {                                       \
        for (int i = 0; i < operations; i++) { \
            __VA_ARGS__;                       \
        }                                      \
    }

// As many signatures as Jolt has, and as long.
template <int> const char *signature() {
    return __PRETTY_FUNCTION__;
}
template <int... numbers> const char *const *signatures(std::integer_sequence<int, numbers...>) {
    static const char *const all[] = {signature<numbers>()...};
    return all;
}

void many_jolt_names() {
    const char *const *names = signatures(std::make_integer_sequence<int, jolt_names>());
    for (int done = 0; done < operations; done += jolt_names) {
        for (int i = 0, end = operations - done < jolt_names ? operations - done : jolt_names;
             i < end; i++) {
            const JPH::ExternalProfileMeasurement zone(names[i]);
        }
    }
}

// NOLINTBEGIN(bugprone-lambda-function-name): no zone here is named by its function
const struct {
    const char *what;
    double limit;
    void (*run)();
} workloads[] = {
    {"WEFT_ZONE", 0, LOOP(WEFT_ZONE("bench", "native"))},
    {"ZoneScopedN", 1.15, LOOP(ZoneScopedN("tracy"))},
    {"TracyCZoneN, TracyCZoneEnd", 1.15, LOOP(TracyCZoneN(zone, "c", 1); TracyCZoneEnd(zone))},
    {"MICROPROFILE_SCOPEI", 1.15, LOOP(MICROPROFILE_SCOPEI("bench", "scope", 0))},
    {"MICROPROFILE_SCOPE", 1.15, LOOP(MICROPROFILE_SCOPE(Defined))},
    {"MICROPROFILE_ENTERI, MICROPROFILE_LEAVE", 1.15,
     LOOP(MICROPROFILE_ENTERI("bench", "enter", 0); MICROPROFILE_LEAVE())},
    {"rmt_ScopedCPUSample", 1.15, LOOP(rmt_ScopedCPUSample(Scoped, 0))},
    {"rmt_BeginCPUSample, rmt_EndCPUSample", 1.15,
     LOOP(rmt_BeginCPUSample(Begun, 0); rmt_EndCPUSample())},
    {"CARB_PROFILE_ZONE", 1.15, LOOP(CARB_PROFILE_ZONE(channel, "carb"))},
    {"CARB_PROFILE_BEGIN, CARB_PROFILE_END", 1.15,
     LOOP(CARB_PROFILE_BEGIN(1, "begun"); CARB_PROFILE_END(1))},
    {"Jolt's hook", 1.5, LOOP(const JPH::ExternalProfileMeasurement zone("jolt"))},
    {"Jolt's hook, with 75 signatures", 1.5, many_jolt_names},
};
// NOLINTEND(bugprone-lambda-function-name)
constexpr size_t workload_count = sizeof workloads / sizeof *workloads;

void require_all_recorded(uint64_t runs) {
    weft_status status;
    require(weft_status_get(&status) == 0 && !status.zones_dropped && !status.problems,
            "nothing is dropped");
    require(status.zones_kept + status.zones_aged_out == runs * workload_count * operations,
            "every zone is recorded");
}

double time_of(void (*run)()) {
    const double began = thread_ns();
    run();
    const double taken = thread_ns() - began;
    weft_frame();
    return taken;
}

int time_them() {
    static double ratios[workload_count][rounds];
    for (int round = -warm_up_rounds; round < rounds; round++) {
        const double native = time_of(workloads[0].run);
        for (size_t i = 1; i < workload_count; i++) {
            ratios[i][round < 0 ? 0 : round] = time_of(workloads[i].run) / native;
        }
    }
    require_all_recorded(warm_up_rounds + rounds);
    for (size_t i = 1; i < workload_count; i++) {
        report(workloads[i].what, median(ratios[i], rounds), "native zones' time",
               workloads[i].limit);
    }
    return bench_status();
}

// Callgrind writes a file for each dump, with the workload's limit and name in it.
int count_them() {
    constexpr int runs = 3;
    for (const auto &workload : workloads) {
        for (int run = 1; run <= runs; run++) {
            CALLGRIND_ZERO_STATS;
            workload.run();
            char label[128];
            std::snprintf(label, sizeof label, "%g %s", workload.limit, workload.what);
            if (run == runs) {
                CALLGRIND_DUMP_STATS_AT(label);
            }
            weft_collect();
        }
    }
    require_all_recorded(runs);
    return 0;
}

} // namespace

int main(int count, char **) {
    weft_config config{};
    // Under callgrind a run is slow enough to pass for a load, in which marks collect.
    config.collector = count > 1 ? WEFT_COLLECT_MANUALLY : WEFT_COLLECT_AT_FRAME;
    require(weft_init(&config) == 0, "Weft starts");
    weft_channel_enable("weft", false);
    // A group that is off must not make the others' ends dearer.
    weft_channel_enable("off", false);
    MICROPROFILE_ENTERI("off", "off", 0);
    MICROPROFILE_LEAVE();
    return count > 1 ? count_them() : time_them();
}
