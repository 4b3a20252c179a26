// What the web viewer costs: a connected page's toll on the game's thread, and the size of a file.
#include "tests/bench/support/measure.h"

#include "capture/capture.h"
#include "formats/html/packet.h"

#include <weft/viewer.h>

#include <arpa/inet.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ZONES_PER_FRAME = 10000, ROUNDS = 21, FRAMES_PER_ROUND = 100 };

static char folder[] = "/tmp/weft-bench-XXXXXX", page_path[64], capture_path[64];

// About 2 ms, of which the zones are a small part. Each has uneven work in it.
static double time_frame(void) {
    static volatile uint64_t state = 1;
    const double start = thread_ns();
    for (int i = 0; i < ZONES_PER_FRAME / 5; i++) {
        WEFT_ZONE("bench", "entity");
        for (int part = 0; part < 4; part++) {
            WEFT_ZONE("bench", "part");
            for (uint64_t left = 10 + (state >> 57); left; left--) {
                state = state * 6364136223846793005u + 1;
            }
        }
    }
    weft_frame();
    return thread_ns() - start;
}

static double mean_frame(void) {
    double sum = 0;
    for (int i = 0; i < FRAMES_PER_ROUND; i++) {
        sum += time_frame();
    }
    return sum / FRAMES_PER_ROUND;
}

// Stands in for a page: it takes all that it is sent, on a thread of its own.
typedef struct fake_page {
    int link;
    double received;
    weft_os_thread thread;
} fake_page;

static void drain_link(void *argument) {
    static char bytes[1 << 16];
    fake_page *page = argument;
    for (ssize_t size; (size = read(page->link, bytes, sizeof bytes)) > 0;) {
        page->received += (double)size;
    }
}

static void open_page(fake_page *page, const char *address) {
    const struct sockaddr_in server = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)strtoul(strrchr(address, ':') + 1, NULL, 10)),
        .sin_addr = {htonl(INADDR_LOOPBACK)}};
    page->link = socket(AF_INET, SOCK_STREAM, 0);
    require(connect(page->link, (const struct sockaddr *)&server, sizeof server) == 0,
            "connecting");
    dprintf(page->link,
            "GET /live%s HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\n"
            "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n",
            strchr(address, '?'));
    require(weft_os_thread_start(&page->thread, drain_link, page, 0), "starting a page");
}

static void close_page(fake_page *page) {
    shutdown(page->link, SHUT_RDWR);
    weft_os_thread_join(&page->thread);
    close(page->link);
}

static void wait_for_connection(bool wanted) {
    for (int tries = 0; weft_viewer_is_connected() != wanted; tries++) {
        require(tries < 10000, "a page connects and leaves");
        time_frame();
    }
}

// Rounds with a page connected alternate with rounds without one.
static void measure_connected_page(void) {
    double ratios[ROUNDS];
    fake_page page = {0};
    weft_viewer_status status;
    require(weft_init(&(weft_config){.memory_budget = 64 << 20}) == 0 &&
                weft_viewer_start(NULL) == 0,
            "serving");
    weft_viewer_status_get(&status);
    for (int frame = 0; frame < 600; frame++) {
        time_frame();
    }
    for (int round = 0; round < ROUNDS; round++) {
        open_page(&page, status.address);
        wait_for_connection(true);
        const double watched = mean_frame();
        close_page(&page);
        wait_for_connection(false);
        ratios[round] = watched / mean_frame();
    }
    weft_shutdown();
    require(page.received > 2.0 * ROUNDS * FRAMES_PER_ROUND * ZONES_PER_FRAME,
            "the page gets the zones");
    report("connected viewer, 10,000 zones a frame: added to the game",
           100 * (median(ratios, ROUNDS) - 1), "%", 2);
}

static double file_size(const char *path) {
    struct stat status;
    require(stat(path, &status) == 0, path);
    return (double)status.st_size;
}

static void measure_file(void) {
    require(weft_init(NULL) == 0, "starting");
    weft_channel_enable("weft", false);
    for (int frame = 0; frame < 1000000 / ZONES_PER_FRAME; frame++) {
        time_frame();
    }
    const double start = thread_ns();
    require(weft_save(page_path) == 0, "saving");
    report("HTML of 1,000,000 zones: writing it, a zone", (thread_ns() - start) / 1e6 / floor_ns(),
           "floors", 0);
    report("HTML of 1,000,000 zones", file_size(page_path) / 1e6, "MB", 8);
    weft_shutdown();
}

// A level takes minutes to make a million zones, so the data of fewer is scaled up.
static void measure_level(const char *game, const char *level) {
    char line[128];
    snprintf(line, sizeof line, "prof.save('%s') prof.wait()", page_path);
    const pid_t child = fork();
    if (!child) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execl(game, game, "--headless", "--size", "320x180", "--user-dir", folder, "--frames",
              "2000", "--level", level, "--exec-at-exit", line, "--capture", capture_path,
              (char *)NULL);
        _exit(127);
    }
    int status = 1;
    require(waitpid(child, &status, 0) == child && status == 0, game);
    weft_capture *capture = weft_capture_open(capture_path, (weft_capture_options){0});
    require(capture, "opening");
    const double zones = (double)weft_history_count(&capture->history).kept;
    const double page = (double)weft_viewer_page_size;
    weft_capture_close(capture);
    snprintf(line, sizeof line, "HTML of %s, scaled up to 1,000,000 zones", level);
    report(line, (file_size(page_path) - page) / zones + page / 1e6, "MB", 8);
}

// The game is beside this program.
int main(int count, char **words) {
    const char *slash = count ? strrchr(words[0], '/') : NULL;
    char game[4096];
    snprintf(game, sizeof game, "%.*sweft-game", slash ? (int)(slash + 1 - words[0]) : 0, words[0]);
    require(mkdtemp(folder), "making a scratch folder");
    snprintf(page_path, sizeof page_path, "%s/bench.html", folder);
    snprintf(capture_path, sizeof capture_path, "%s/bench.weft", folder);
    printf("Web viewer\n");
    fflush(stdout);
    measure_connected_page();
    measure_file();
    measure_level(game, "swarm");
    measure_level(game, "caverns");
    measure_level(game, "fireworks");
    remove(page_path);
    remove(capture_path);
    remove(folder);
    return bench_status();
}
