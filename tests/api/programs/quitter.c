// Records 30 frames into a stream, a background save and a hitch file, and quits in the way that
// its argument names, mostly with no weft_shutdown. Its allocator, clock and sink end the process
// with status 9 if they are called once they have been destroyed.
#include <weft/capture.h>
#include <weft/explain.h>
#include <weft/results.h>
#include <weft/watch.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *way;
static atomic_bool destroyed, waiting;
static atomic_long live_blocks;
static _Atomic uint64_t ticks;
static _Thread_local bool quit_in_allocator, quit_in_sink;

static bool is_way(const char *name) {
    return strcmp(way, name) == 0;
}

static void check_alive(void) {
    if (atomic_load(&destroyed)) {
        _exit(9);
    }
}

static void *allocate(void *context, size_t size) {
    (void)context;
    check_alive();
    if (quit_in_allocator) {
        quit_in_allocator = false;
        exit(0);
    }
    live_blocks++;
    return malloc(size);
}

static void release(void *context, void *memory, size_t size) {
    (void)context, (void)size;
    check_alive();
    live_blocks--;
    free(memory);
}

static uint64_t read_clock(void *context) {
    (void)context;
    check_alive();
    return atomic_load(&ticks);
}

static uint64_t begin_in_sink(void *context, const weft_source *source) {
    (void)context, (void)source;
    check_alive();
    if (quit_in_sink) {
        quit_in_sink = false;
        exit(0);
    }
    return 0;
}

// As the destructor of a static object that was made before weft_init.
static void destroy_host(void) {
    if (is_way("late-shutdown")) {
        weft_shutdown();
        _exit(live_blocks ? 8 : 0);
    }
    atomic_store(&destroyed, true);
    for (int i = 0; i < 20000; i++) {
        WEFT_ZONE("host", "destroy");
    }
    WEFT_MESSAGE("said by a destructor");
}

static void *mark_for_ever(void *unused) {
    for (unsigned i = 1; i; i++) {
        { WEFT_ZONE("work", "job"); }
        if (i % 256 == 0) {
            usleep(100);
        }
    }
    return unused;
}

static void *quit(void *unused) {
    (void)unused;
    exit(0);
}

static bool quit_in_visitor(void *context, const weft_call *call) {
    (void)context, (void)call;
    exit(0);
}

static bool wait_in_visitor(void *context, const weft_call *call) {
    (void)context, (void)call;
    for (atomic_store(&waiting, true); atomic_load(&waiting);) {
        usleep(1000);
    }
    return false;
}

static void *walk_for_ever(void *unused) {
    weft_frame_walk(0, wait_in_visitor, NULL);
    return unused;
}

static void record_frames(void) {
    for (int frame = 0; frame < 30; frame++) {
        for (int i = 0; i < 1000; i++) {
            WEFT_ZONE("game", "entity");
            ticks += 1000;
        }
        if (frame == 29) {
            weft_hitch_keep("the last frame");
        }
        weft_frame();
    }
}

static void quit_by_way(void) {
    pthread_t thread;
    if (is_way("thread")) {
        pthread_create(&thread, NULL, mark_for_ever, NULL);
        pthread_create(&thread, NULL, quit, NULL);
        mark_for_ever(NULL);
    } else if (is_way("last-thread")) {
        if (weft_watch_start(NULL) == 0) {
            pthread_exit(NULL);
        }
    } else if (is_way("stuck")) {
        pthread_create(&thread, NULL, walk_for_ever, NULL);
        while (!atomic_load(&waiting)) {
            usleep(1000);
        }
    } else if (is_way("visitor") || is_way("visitor-shutdown")) {
        weft_frame_walk(0, quit_in_visitor, NULL);
    } else if (is_way("sink")) {
        quit_in_sink = true;
        WEFT_ZONE("game", "fatal");
    } else if (is_way("allocator")) {
        weft_collect();
        for (int i = 0; i < 100000; i++) {
            WEFT_ZONE("game", "needs room");
        }
        quit_in_allocator = true; // which the collector then calls under its lock
        weft_collect();
    }
    const bool returns_here = is_way("stuck") || is_way("exit");
    exit(returns_here ? 0 : 7);
}

int main(int count, char **arguments) {
    way = count == 2 ? arguments[1] : "";
    atexit(destroy_host);
    const weft_config callbacks = {.allocator = {allocate, release, NULL},
                                   .clock.read = read_clock,
                                   .sink.zone_begin = begin_in_sink};
    if (weft_init(is_way("thread") || is_way("last-thread") ? NULL : &callbacks) ||
        weft_capture_stream_start("stream.weft") || weft_hitch_save_start("hitches", 0)) {
        return 1;
    }
    if (is_way("visitor-shutdown")) {
        atexit(weft_shutdown);
    }
    record_frames();
    weft_zone_begin(&(weft_source){.channel = "game", .name = "left open"});
    WEFT_MESSAGE("last words");
    if (weft_capture_save_start("saved.weft", 0, 30)) {
        return 1;
    }
    WEFT_MESSAGE("after the save");
    if (!is_way("return") && !is_way("late-shutdown")) {
        quit_by_way();
    }
    return 0;
}
