// An empty zone in Weft against one in Tracy's C++ macro, in turns in one program. Both are linked
// statically, and both are emptied between rounds. Tracy's client listens and broadcasts as soon as
// it is loaded, so scripts/bench.sh runs this with a network of its own.
#include <weft/results.h>

extern "C" {
#define _Noreturn [[noreturn]] // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#include "tests/bench/support/measure.h"
}

#include <common/TracyProtocol.hpp>
#include <common/TracyVersion.hpp>
#include <tracy/Tracy.hpp>

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <thread>

namespace {

constexpr int rounds = 401, warm_up_rounds = 50, operations = 10000, tracy_port = 8086;

std::atomic<size_t> drained;

// Stands in for Tracy's viewer. Without one, the client's queue grows and page faults are measured.
void drain() {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(tracy_port);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    const int client = socket(AF_INET, SOCK_STREAM, 0);
    for (int tries = 0; connect(client, reinterpret_cast<sockaddr *>(&address), sizeof address);) {
        require(++tries < 500, "Tracy listens");
        usleep(10000);
    }
    const uint32_t version = tracy::ProtocolVersion;
    require(write(client, tracy::HandshakeShibboleth, tracy::HandshakeShibbolethSize) > 0 &&
                write(client, &version, sizeof version) > 0,
            "Tracy is greeted");
    static char bytes[1 << 16];
    for (ssize_t count; (count = read(client, bytes, sizeof bytes)) > 0;) {
        drained += static_cast<size_t>(count);
    }
}

[[gnu::noinline]] void tracy_zones() {
    for (int i = 0; i < operations; i++) {
        ZoneScopedN("empty");
    }
}

[[gnu::noinline]] void weft_zones() {
    for (int i = 0; i < operations; i++) {
        WEFT_ZONE("bench", "empty");
    }
}

// The pause is the rest of the frame, in which Tracy's sender catches up.
double ns_a_zone(void (*zones)()) {
    usleep(3000);
    floor_over(operations); // the core wakes up
    const double start = wall_ns();
    zones();
    return (wall_ns() - start) / operations;
}

bool is_intel() {
#ifdef __x86_64__
    return __builtin_cpu_is("intel");
#else
    return false;
#endif
}

} // namespace

int main() {
    std::thread(drain).detach();
    for (int tries = 0; !TracyIsConnected; usleep(10000)) {
        require(++tries < 1000, "Tracy accepts the greeting");
    }
    require(weft_init(nullptr) == 0, "Weft starts");
    weft_fiber_enter(weft_fiber_create("bench", 0));
    static double tracy_ns[rounds], weft_ns[rounds], ratios[rounds];
    for (int round = -warm_up_rounds; round < rounds; round++) {
        const int at = round < 0 ? 0 : round;
        tracy_ns[at] = ns_a_zone(tracy_zones);
        weft_ns[at] = ns_a_zone(weft_zones);
        ratios[at] = weft_ns[at] / tracy_ns[at];
        weft_frame();
    }
    weft_stats stats;
    require(weft_stats_get("bench/empty", WEFT_SINCE_RESET, &stats) == 0 &&
                stats.calls == uint64_t{operations} * (rounds + warm_up_rounds),
            "Weft records every zone");
    require(drained > size_t{operations} * rounds / 100, "Tracy sends what it records");
    std::printf("Tracy %d.%d.%d\n", tracy::Version::Major, tracy::Version::Minor,
                tracy::Version::Patch);
    report("a zone in Tracy's C++ macro, with no fibers", median(tracy_ns, rounds), "ns", 0);
    report("a zone in Weft, in a fiber", median(weft_ns, rounds), "ns", 0);
    report("Weft against Tracy", median(ratios, rounds), "times", is_intel() ? 1.10 : 1.05);
    _exit(bench_status()); // Tracy's destructor would wait for the viewer's answers
}
