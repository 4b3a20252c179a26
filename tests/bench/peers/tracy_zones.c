// What an empty zone costs in Tracy's client, measured as bench_zones measures Weft's.
// The client broadcasts as soon as it is loaded, so scripts/bench.sh runs this with no network.
#include "tests/bench/support/measure.h"

#include <tracy/TracyC.h>

#include <arpa/inet.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

enum { ROUNDS = 301, WARM_UP_ROUNDS = 50, OPERATIONS = 10000, TRACY_PORT = 8086 };

static atomic_size_t drained;

// Stands in for Tracy's viewer. Without one, the client's queue grows and page faults are measured.
static void *drain(void *unused) {
    static const char handshake[12] = "TracyPrf\x4c"; // protocol 76, as a little-endian word
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(TRACY_PORT), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int client = socket(AF_INET, SOCK_STREAM, 0);
    for (int tries = 0; connect(client, (const struct sockaddr *)&address, sizeof address);) {
        require(++tries < 500, "Tracy listens");
        usleep(10000);
    }
    require(write(client, handshake, sizeof handshake) == sizeof handshake, "Tracy is greeted");
    static char bytes[1 << 16];
    for (ssize_t count; (count = read(client, bytes, sizeof bytes)) > 0;) {
        drained += (size_t)count;
    }
    return unused;
}

int main(void) {
    pthread_t viewer;
    require(pthread_create(&viewer, NULL, drain, NULL) == 0, "a thread starts");
    for (int tries = 0; !TracyCIsConnected; usleep(10000)) {
        require(++tries < 1000, "Tracy accepts protocol 76");
    }
    double ratios[ROUNDS];
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
        const double floor = floor_over(OPERATIONS), start = wall_ns();
        for (int i = 0; i < OPERATIONS; i++) {
            TracyCZoneN(zone, "empty", 1);
            TracyCZoneEnd(zone);
        }
        ratios[round < 0 ? 0 : round] = (wall_ns() - start) / OPERATIONS / floor;
        usleep(3000); // the rest of the frame, in which its sender catches up
    }
    require(drained > OPERATIONS, "Tracy sends what it records");
    report("zone through the C API, 1 thread, no fibers", median(ratios, ROUNDS), "floors", 0);
    _exit(0); // its destructor would wait for the viewer's answers
}
