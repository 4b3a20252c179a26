// Kept aside while the rules are made: the scenarios in C.
#include "scenario.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <unistd.h>

static atomic_int published_frame;

static void build_commands(void *unused) {
    (void)unused;
    WEFT_BEGIN(list, "cmd", "build");
    WORK("cmd", "validate", or_stall(0.6));
    WORK("cmd", "pack", 0.6);
    WEFT_END(list);
    atomic_store(&published_frame, frame_now());
}

SCENARIO(aside_spin_1, "spin", .cause = "cmd/validate", .state = "working",
         .around = "cmd/build|cmd/consume") {
    helper *builder = start_helper("Commands", REST_IN_PLAIN_ZONE, build_commands, NULL);
    while (next_frame()) {
        kick(builder);
        WORK("sky", "update", 1.8);
        WEFT_ZONE("cmd", "consume");
        while (atomic_load(&published_frame) != frame_now()) {
        }
        work(0.3);
    }
    stop_helper(builder);
}

static void open_device(void *unused) {
    (void)unused;
    DOZE("mic", "open device", stall_ms());
    atomic_store(&published_frame, frame_now());
}

SCENARIO(aside_poll_1, "poll", .cause = "mic/open device", .state = "asleep",
         .waits = "voice/start") {
    helper *opener = start_helper("Devices", REST_UNMARKED, open_device, NULL);
    while (next_frame()) {
        WORK("voice", "meter", 2);
        if (stalling()) {
            WEFT_ZONE("voice", "start");
            kick(opener);
            for (int naps = 0; atomic_load(&published_frame) != frame_now(); naps++) {
                doze(naps < 10 ? 0.2 : 2);
            }
        }
    }
    stop_helper(opener);
}

static void tick_server(void *fd) {
    WEFT_BEGIN(tick, "server", "tick");
    WORK("server", "rules", 0.6);
    WORK("server", "snapshot", or_stall(0.6));
    WEFT_END(tick);
    require(eventfd_write(*(int *)fd, 1) == 0, "eventfd_write");
}

SCENARIO(aside_pipe_1, "pipe", .cause = "server/snapshot", .state = "working",
         .waits = "client/receive", .around = "server/tick") {
    int fd = eventfd(0, 0);
    int set = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    require(epoll_ctl(set, EPOLL_CTL_ADD, fd, &event) == 0, "epoll_ctl");
    helper *server = start_helper("Server", REST_UNMARKED, tick_server, &fd);
    while (next_frame()) {
        kick(server);
        WEFT_ZONE("client", "receive");
        require(epoll_wait(set, &event, 1, -1) == 1, "epoll_wait");
        eventfd_t count;
        require(eventfd_read(fd, &count) == 0, "eventfd_read");
        work(1);
    }
    stop_helper(server);
}

static void *close_session(void *unused) {
    weft_thread_name("Session");
    WEFT_ZONE("session", "close");
    DOZE("session", "linger", stall_ms() + 8);
    return unused;
}

SCENARIO(aside_join_1, "join", .cause = "session/linger", .state = "asleep", .waits = "match/leave",
         .around = "session/close") {
    pthread_t thread = {0};
    while (next_frame()) {
        WORK("match", "update", 2);
        if (stalls_in(1)) {
            require(pthread_create(&thread, NULL, close_session, NULL) == 0, "pthread_create");
        }
        if (stalling()) {
            WEFT_ZONE("match", "leave");
            pthread_join(thread, NULL);
        }
    }
}

SCENARIO(aside_own_work_1, "own_work", .cause = "ecs/flush", .state = "working") {
    while (next_frame()) {
        WEFT_ZONE("ecs", "flush");
        WORK("ecs", "destroy", 1);
        work(or_stall(0.2));
        WORK("ecs", "create", 1);
    }
}

static void lay_out(int depth) {
    WEFT_ZONE("ui", "widget");
    if (depth == 0) {
        WORK("ui", "measure text", stalling() ? stall_ms() / 8 : 0.25);
        return;
    }
    lay_out(depth - 1);
    lay_out(depth - 1);
}

SCENARIO(aside_own_work_2, "own_work", .cause = "ui/measure text", .state = "working",
         .around = "ui/widget") {
    while (next_frame()) {
        lay_out(3);
    }
}

SCENARIO(aside_sleep_1, "sleep", .cause = "drm/check", .state = "asleep", .call = "select") {
    while (next_frame()) {
        WORK("world", "tick", 2);
        if (stalling()) {
            WEFT_ZONE("drm", "check");
            work(4);
            struct timeval timeout = {0, (long)(stall_ms() * 1000)};
            require(select(0, NULL, NULL, NULL, &timeout) == 0, "select");
        }
    }
}

static void read_dialogue(void *fd) {
    answer_later(*(int *)fd, or_stall(0.2));
    WEFT_ZONE("vo", "read line");
    char byte;
    require(read(*(int *)fd, &byte, 1) == 1, "read");
}

SCENARIO(aside_read_1, "read", .cause = "vo/read line", .state = "asleep", .waits = "vo/start",
         .call = "read", .call_file = "dialogue.bnk") {
    int fd = open_slow_file("dialogue.bnk");
    helper *reader = start_helper("Dialogue", REST_IN_IDLE_ZONE, read_dialogue, &fd);
    while (next_frame()) {
        kick(reader);
        WORK("story", "advance", 2);
        WEFT_ZONE("vo", "start");
        await_helper(reader);
    }
    stop_helper(reader);
}

static void fill_staging(void *unused) {
    (void)unused;
    WEFT_ZONE("upload", "fill staging");
    work(1);
    if (stalling()) {
        touch_fresh_pages(stall_ms());
    }
}

SCENARIO(aside_faults_1, "faults", .cause = "upload/fill staging", .state = "working",
         .waits = "upload/flush", .faults = 200) {
    helper *uploader = start_helper("Upload", REST_UNMARKED, fill_staging, NULL);
    while (next_frame()) {
        kick(uploader);
        WORK("mesh", "select", 2);
        WEFT_ZONE("upload", "flush");
        await_helper(uploader);
    }
    stop_helper(uploader);
}

static void refit_tree(void *mutex) {
    pthread_mutex_lock(mutex);
    ready();
    WEFT_BEGIN(zone, "bvh", "refit");
    (stalling() ? work_in_a_crowd : work)(5);
    WEFT_END(zone);
    pthread_mutex_unlock(mutex);
}

SCENARIO(aside_preempted_1, "preempted", .cause = "bvh/refit", .state = "preempted",
         .waits = "bvh/pick") {
    pthread_mutex_t tree = PTHREAD_MUTEX_INITIALIZER;
    helper *fitter = start_helper("BVH", REST_UNMARKED, refit_tree, &tree);
    while (next_frame()) {
        WEFT_ZONE("bvh", "pick");
        kick_until_ready(fitter);
        pthread_mutex_lock(&tree);
        pthread_mutex_unlock(&tree);
    }
    stop_helper(fitter);
}

SCENARIO(aside_counters_1, "counters", .cause = "repl/apply", .state = "working",
         .named = "dirty fields", .noise = "peers|acks") {
    while (next_frame()) {
        WEFT_ZONE("repl", "apply");
        int batches = stalling() ? 300 : (int)between(10, 20);
        for (int i = 0; i < batches; i++) {
            WEFT_COUNT("dirty fields", 16);
            work(0.12);
        }
        WEFT_COUNT("acks", frame_now() % 2 ? 0 : (int)between(1, 400));
        WEFT_PLOT_STYLED("peers", WEFT_STEP, frame_now() < 9 ? 7 : 8);
    }
}

SCENARIO(aside_counters_2, "counters", .cause = "gpu heap/defragment", .state = "working",
         .around = "gpu heap/allocate", .named = "out of blocks",
         .noise = "late packet|wind speed") {
    while (next_frame()) {
        WEFT_PLOT("wind speed", between(0, 1) * between(0, 90));
        if (frame_now() % 2 == 0 || stalling()) {
            WEFT_MESSAGE_STYLED(WEFT_WARNING, "late packet %d", frame_now() * 7);
        }
        WEFT_ZONE("gpu heap", "allocate");
        work(2);
        if (stalling()) {
            WEFT_MESSAGE_STYLED(WEFT_WARNING, "out of blocks");
            WORK("gpu heap", "defragment", stall_ms());
        }
    }
}

static void flush_journal(void *mutex) {
    pthread_mutex_lock(mutex);
    ready();
    DOZE("journal", "flush", 20);
    pthread_mutex_unlock(mutex);
}

SCENARIO(aside_period_1, "period", .cause = "journal/flush", .state = "asleep",
         .waits = "journal/add", .period = "periodic", .every = 8, .frames = 52, .frame = 29) {
    pthread_mutex_t journal = PTHREAD_MUTEX_INITIALIZER;
    helper *writer = start_helper("Journal", REST_IN_IDLE_ZONE, flush_journal, &journal);
    while (next_frame()) {
        if (frame_now() % 8 == 5) {
            kick_until_ready(writer);
        }
        WORK("economy", "tick", 1.5);
        WEFT_ZONE("journal", "add");
        pthread_mutex_lock(&journal);
        pthread_mutex_unlock(&journal);
    }
    stop_helper(writer);
}

SCENARIO(aside_period_2, "period", .cause = "corpse/tick", .state = "working",
         .around = "corpse/all", .period = "rise", .frames = 70, .frame = 66) {
    cap_frames(0);
    while (next_frame()) {
        WEFT_ZONE("corpse", "all");
        for (int i = 0; i < frame_now() - 12; i++) {
            WORK("corpse", "tick", 0.15);
        }
    }
}

SCENARIO(aside_period_3, "period", .cause = "overlay/hook", .state = "asleep", .period = "plateau",
         .first_frame = 18, .frames = 54, .frame = 34) {
    cap_frames(0);
    while (next_frame()) {
        WORK("hud", "update", 1.2);
        DOZE("overlay", "hook", frame_now() >= 18 && frame_now() < 38 ? between(7, 10) : 0.1);
    }
}
