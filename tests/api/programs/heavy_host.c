// A host with 16 MiB of thread-locals, more than a thread's usual stack, and a handler of its own
// for every signal. It asks its own viewer for pages, and hangs up on some.
#include <weft/capture.h>
#include <weft/system.h>
#include <weft/viewer.h>

#include <arpa/inet.h>
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REQUIRE(condition) require(condition, #condition)

static _Thread_local volatile char scratch[16 << 20];
static volatile sig_atomic_t signals_taken;
static weft_viewer_status viewer;

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "not so: %s (%s)\n", what, weft_last_error());
        _exit(1);
    }
}

static void take_signal(int number) {
    (void)number;
    signals_taken++;
}

static const int handled[] = {SIGPIPE, SIGCHLD, SIGINT, SIGHUP, SIGALRM, SIGUSR1};

static void check_handlers(void) {
    for (size_t i = 0; i < sizeof handled / sizeof *handled; i++) {
        struct sigaction action;
        sigaction(handled[i], NULL, &action);
        REQUIRE(action.sa_handler == take_signal);
    }
    REQUIRE(signals_taken == 0);
}

// Returns how many there are.
static int check_other_threads_block_signals(void) {
    int count = 0;
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *entry; (entry = readdir(threads));) {
        char text[300];
        snprintf(text, sizeof text, "/proc/self/task/%s/status", entry->d_name);
        const int thread = atoi(entry->d_name);
        FILE *status = thread && thread != getpid() ? fopen(text, "r") : NULL;
        unsigned long long blocked = 0;
        while (status && fgets(text, sizeof text, status)) {
            count += sscanf(text, "SigBlk: %llx", &blocked) == 1;
        }
        for (size_t i = 0; status && i < sizeof handled / sizeof *handled; i++) {
            REQUIRE(blocked >> (handled[i] - 1) & 1);
        }
        if (status) {
            fclose(status);
        }
    }
    closedir(threads);
    return count;
}

// Returns the socket, once the start of the reply has come.
static int ask(const char *path, const char *expected) {
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port =
                                            htons((uint16_t)atoi(strrchr(viewer.address, ':') + 1)),
                                        .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int client = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(connect(client, (const struct sockaddr *)&address, sizeof address) == 0);
    dprintf(client, "GET %s%s HTTP/1.1\r\nHost: localhost\r\n%s\r\n", path,
            strchr(viewer.address, '?'),
            strcmp(path, "/live") ? ""
                                  : "Connection: Upgrade\r\nUpgrade: websocket\r\n"
                                    "Sec-WebSocket-Version: 13\r\n"
                                    "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n");
    char reply[sizeof "HTTP/1.1 200"] = "";
    recv(client, reply, sizeof reply - 1, MSG_WAITALL);
    REQUIRE(strcmp(reply + strlen("HTTP/1.1 "), expected) == 0);
    return client;
}

int main(void) {
    scratch[0] = 1;
    for (size_t i = 0; i < sizeof handled / sizeof *handled; i++) {
        sigaction(handled[i], &(struct sigaction){.sa_handler = take_signal}, NULL);
    }
    REQUIRE(weft_init(&(weft_config){.collector = WEFT_COLLECT_ON_THREAD}) == 0);
    REQUIRE(weft_capture_stream_start("stream.weft") == 0);
    REQUIRE(weft_viewer_start(NULL) == 0);
    weft_viewer_status_get(&viewer);
    for (int frame = 0; frame < 10; frame++) {
        WEFT_MESSAGE_WITH_STACK(0, "frame %d", frame);
        for (int i = 0; i < 50000; i++) {
            WEFT_ZONE("game", "entity");
        }
        weft_frame();
    }
    weft_collect();
    const int page = ask("/live", "101");
    // The collector, the stream, the namer of stacks, the listener and the page's.
    REQUIRE(check_other_threads_block_signals() == 5);
    close(ask("/", "200"));
    close(ask("/live", "101"));
    close(ask("/explanation", "200"));
    close(ask("/capture.html", "200"));
    close(ask("/ping", "200"));
    check_handlers();
    weft_shutdown();
    close(page);
    check_handlers();
    return scratch[0] != 1;
}
