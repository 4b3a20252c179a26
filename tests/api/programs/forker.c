// Forks while Weft is busy on other threads. `forker running` forks in the middle of a session, and
// `forker daemon` before and after one. It prints what went wrong, and fails.
#include <weft/capture.h>
#include <weft/explain.h>
#include <weft/gpu.h>
#include <weft/lua.h>
#include <weft/overlay.h>
#include <weft/system.h>
#include <weft/viewer.h>
#include <weft/watch.h>

#include <fcntl.h>
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FRAMES = 100, CHILD_PATIENCE_S = 20 };

#define REQUIRE(condition) require(condition, #condition)
#define REFUSED(call) require((call) != 0 && strstr(weft_last_error(), "fork"), #call)

static atomic_bool stopping;
static weft_overlay *overlay;
static weft_gpu gpu;
static lua_State *lua;
static int back_end_calls;

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "not so: %s (%s)\n", what, weft_last_error());
        _exit(1);
    }
}

// These take Weft's static locks, whether or not it is running.
static void make_marks(void) {
    WEFT_ZONEF("work", "job %d", 1);
    weft_lock_create("lock");
    const weft_fiber fiber = weft_fiber_create("fiber", 0);
    weft_fiber_enter(fiber);
    weft_fiber_leave();
    weft_fiber_destroy(fiber);
}

static void *mark_until_stopped(void *pause) {
    while (!atomic_load(&stopping)) {
        for (int i = 0; i < 100; i++) {
            make_marks();
        }
        if (pause) {
            usleep(500);
        }
    }
    return NULL;
}

static void wait_for_success(pid_t child) {
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child);
    REQUIRE(status == 0);
}

static void write_timestamp(void *context, void *commands, uint32_t query) {
    (void)context, (void)commands, (void)query;
    back_end_calls++;
}

static void call_back_end(void *context) {
    (void)context;
    back_end_calls++;
}

static void check_child_does_nothing(void) {
    alarm(CHILD_PATIENCE_S);
    make_marks();
    weft_frame();
    weft_collect();
    REFUSED(weft_init(NULL));
    REFUSED(weft_save("child.weft"));
    REFUSED(weft_capture_save_start("child.weft", 0, 0));
    REFUSED(weft_capture_save_wait());
    REFUSED(weft_capture_stream_stop());
    REFUSED(weft_hitch_save_stop());
    REFUSED(weft_viewer_start(NULL));
    REFUSED(weft_system_start(NULL));
    REFUSED(weft_watch_start(NULL));
    REFUSED(weft_overlay_explain(overlay, 1));
    REFUSED(weft_overlay_set(overlay, "view", "timeline"));
    REQUIRE(!weft_capture_stream_is_running() && !weft_hitch_save_is_running());
    REQUIRE(luaL_dostring(lua, "prof.preset.save('child')"));
    REQUIRE(strstr(lua_tostring(lua, -1), "fork"));
    REQUIRE(!luaL_dostring(lua, "assert(prof.zone('z', math.abs, -2) == 2)"));
    weft_viewer_status viewer;
    weft_viewer_status_get(&viewer);
    REQUIRE(!viewer.serving);
    weft_viewer_stop();
    weft_system_stop();
    weft_watch_stop();
    back_end_calls = 0;
    { WEFT_GPU_ZONE(weft_gpu_immediate(gpu), "gpu", "pass"); }
    weft_gpu_poll(gpu);
    weft_gpu_destroy(gpu);
    REQUIRE(back_end_calls == 0);
    weft_overlay_toggle_pause(overlay);
    lua_close(lua);
    weft_overlay_destroy(overlay);
    weft_shutdown();
}

// In the child, returning runs this thread's destructors and then exit.
static void *fork_from_thread(void *unused) {
    make_marks();
    const pid_t child = fork();
    if (child) {
        wait_for_success(child);
    } else {
        check_child_does_nothing();
    }
    return unused;
}

static int count_inheritable_descriptors(void) {
    int count = 0;
    for (int descriptor = 0; descriptor < 1024; descriptor++) {
        count += fcntl(descriptor, F_GETFD) == 0;
    }
    return count;
}

// The child has the listening socket open throughout.
static void serve_again_beside_a_child(void) {
    weft_viewer_status viewer;
    weft_viewer_status_get(&viewer);
    const weft_viewer_config same_port = {.port = (uint32_t)atoi(strrchr(viewer.address, ':') + 1)};
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    const pid_t child = fork();
    if (!child) {
        close(ends[1]);
        exit((int)read(ends[0], &(char){0}, 1));
    }
    REQUIRE(weft_viewer_start(&same_port) != 0);
    weft_viewer_stop();
    REQUIRE(weft_viewer_start(&same_port) == 0);
    close(ends[1]);
    wait_for_success(child);
}

static void fork_while_running(void) {
    const int inheritable = count_inheritable_descriptors();
    REQUIRE(weft_init(&(weft_config){.collector = WEFT_COLLECT_ON_THREAD}) == 0);
    atexit(weft_shutdown);
    REQUIRE(weft_capture_stream_start("stream.weft") == 0);
    REQUIRE(weft_hitch_save_start("hitches", 0) == 0);
    REQUIRE(weft_viewer_start(NULL) == 0);
    overlay = weft_overlay_create();
    gpu = weft_gpu_create(&(weft_gpu_config){
        .write = write_timestamp, .poll = call_back_end, .destroy = call_back_end});
    luaL_openlibs(lua = luaL_newstate());
    REQUIRE(weft_lua_open(lua, &(weft_lua_config){.overlay = overlay, .user_dir = "child"}) == 0);
    REQUIRE(count_inheritable_descriptors() == inheritable);
    weft_system_start(&(weft_system_config){.sample_hz = 100}); // where the system allows it
    weft_watch_start(&(weft_watch_config){.overdue_ms = 0.1});
    pthread_t worker, forking;
    pthread_create(&worker, NULL, mark_until_stopped, "with pauses");
    for (int frame = 1; frame <= FRAMES; frame++) {
        for (int i = 0; i < 2000; i++) {
            WEFT_ZONE("game", "entity");
        }
        weft_frame();
        if (frame % 10 == 0) {
            REQUIRE(weft_capture_save_start("saved.weft", 0, 0) == 0);
            pthread_create(&forking, NULL, fork_from_thread, NULL);
            pthread_join(forking, NULL);
            REQUIRE(weft_capture_save_wait() == 0);
        }
    }
    // The thread that names samples may be reading a file of the system's just now.
    for (int ms = 0; count_inheritable_descriptors() != inheritable; ms++) {
        REQUIRE(ms < 1000 * CHILD_PATIENCE_S);
        usleep(1000);
    }
    serve_again_beside_a_child();
    atomic_store(&stopping, true);
    pthread_join(worker, NULL);
    REQUIRE(weft_capture_stream_stop() == 0);
}

static void record_in_child(const char *path) {
    const pid_t child = fork();
    if (child) {
        wait_for_success(child);
        return;
    }
    alarm(CHILD_PATIENCE_S);
    REQUIRE(weft_init(NULL) == 0);
    REQUIRE(weft_capture_stream_start(path) == 0);
    make_marks();
    weft_frame();
    weft_shutdown();
    exit(0);
}

static void fork_as_a_daemon(void) {
    pthread_t worker;
    pthread_create(&worker, NULL, mark_until_stopped, NULL);
    for (int i = 0; i < 10; i++) {
        record_in_child("before.weft");
    }
    REQUIRE(weft_init(NULL) == 0);
    weft_shutdown();
    for (int i = 0; i < 10; i++) {
        record_in_child("after.weft");
    }
}

int main(int count, char **arguments) {
    REQUIRE(count == 2);
    (strcmp(arguments[1], "daemon") == 0 ? fork_as_a_daemon : fork_while_running)();
    return 0;
}
