// A game on a scripted clock, for the viewer's tests. It obeys one line of its input at a time, and
// answers each with one line.  Usage: puppet MEMORY_BUDGET_MIB
#include <weft/blackbox.h>
#include <weft/explain.h>
#include <weft/image.h>
#include <weft/system.h>
#include <weft/viewer.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Atomic uint64_t clock_ns;
static _Thread_local bool is_game_thread;

static uint64_t read_clock(void *context) {
    (void)context;
    return clock_ns;
}

// Blue, or for a frame with a load red, but for a white top left corner.
static void add_image(bool loads) {
    uint8_t pixels[6][10][4] = {{{255, 255, 255}}};
    weft_image image = {.pixels = pixels, .width = 10, .height = 6};
    for (int i = 1; i < 60; i++) {
        pixels[i / 10][i % 10][loads ? 0 : 2] = 255;
    }
    if (weft_image_is_wanted(&image.frame)) {
        weft_image_add(&image);
    }
}

// 10 ms: 1 of input, and 9 of an update that holds `leaves` zones of 20 ns. A load makes it longer.
static void play_frame(long leaves, long load_ms) {
    WEFT_BEGIN(zone, "game", "input");
    clock_ns += 1000000;
    WEFT_NEXT(zone, "game", "update");
    const uint64_t end = clock_ns + 9000000;
    for (long i = 0; i < leaves; i++) {
        WEFT_ZONE("game", "leaf");
        clock_ns += 20;
    }
    clock_ns = end;
    if (load_ms) {
        WEFT_ZONE("io", "load");
        WEFT_LABEL("rock.dds");
        clock_ns += (uint64_t)load_ms * 1000000;
    }
    WEFT_END(zone);
    WEFT_PLOT("leaves", (double)leaves);
    add_image(load_ms);
    weft_frame();
}

// A slow frame in which everything that can have a name has this one.
static void play_named_frame(const char *text) {
    weft_thread_name(text);
    const weft_zone zone = weft_zone_begin(&(weft_source){text, text, text, text, 1, 0});
    WEFT_LABEL("%s", text);
    WEFT_VALUE(719000000000000123);
    WEFT_MESSAGE("%s", text);
    weft_hitch_keep(text);
    clock_ns += 50000000;
    weft_zone_end(zone);
    weft_frame();
}

static void play_talking_frames(long frames, long messages) {
    for (long frame = 0; frame < frames; frame++) {
        for (long i = 0; i < messages; i++) {
            WEFT_MESSAGE("%ld %ld", frame, i);
        }
        play_frame(0, 0);
    }
}

static void *run_task(void *unused) {
    WEFT_ZONE("game", "task");
    clock_ns += 30000000;
    return unused;
}

static void play_frames_with_new_threads(long frames) {
    for (long frame = 0; frame < frames; frame++) {
        pthread_t thread;
        pthread_create(&thread, NULL, run_task, NULL);
        pthread_join(thread, NULL);
        play_frame(0, 0);
    }
}

// Each runs for 1 ms before those frames and 1 ms after them, in one call.
static void play_frames_with_parked_fibers(long frames) {
    enum { FIBERS = 20 };
    weft_fiber fibers[FIBERS];
    weft_zone zones[FIBERS];
    for (int i = 0; i < FIBERS; i++) {
        weft_fiber_enter(fibers[i] = weft_fiber_create("actor", 0));
        zones[i] = weft_zone_begin(&(weft_source){.channel = "game", .name = "script"});
        clock_ns += 1000000;
    }
    weft_fiber_leave();
    for (long frame = 0; frame < frames; frame++) {
        play_frame(0, 0);
    }
    for (int i = 0; i < FIBERS; i++) {
        weft_fiber_enter(fibers[i]);
        WEFT_LABEL("woken");
        clock_ns += 1000000;
        weft_zone_end(zones[i]);
        weft_fiber_destroy(fibers[i]);
    }
}

static void *hold_lock(void *lock) {
    weft_thread_name("Loader");
    WEFT_ZONE("io", "fill cache");
    weft_lock_wait(*(weft_lock *)lock);
    weft_lock_acquired(*(weft_lock *)lock);
    clock_ns += 4000000;
    weft_lock_released(*(weft_lock *)lock);
    return NULL;
}

// It waits 4 ms for a lock, runs a job of 2 ms at the end of a flow, and allocates 3 KiB and 1 KiB.
static void play_busy_frame(void) {
    static char room[2];
    weft_lock lock = weft_lock_create("cache");
    WEFT_BEGIN(scene, "render", "scene");
    pthread_t thread;
    weft_lock_wait(lock);
    pthread_create(&thread, NULL, hold_lock, &lock);
    pthread_join(thread, NULL);
    weft_lock_acquired(lock);
    weft_lock_released(lock);
    WEFT_ALLOC_WITH_STACK("heap", room, 3072);
    WEFT_FREE("heap", room);
    const weft_flow flow = weft_flow_begin("request");
    const weft_job job = weft_job_submit("bake");
    WEFT_NEXT(scene, "render", "scenery");
    WEFT_ALLOC_WITH_STACK("heap", room + 1, 1024);
    WEFT_FREE("heap", room + 1);
    const weft_zone started = weft_job_start(job);
    clock_ns += 2000000;
    weft_flow_end(flow);
    weft_job_finish(started, job);
    WEFT_END(scene);
    weft_frame();
}

static void print_command(void *context, const char *line) {
    (void)context;
    printf("[%s%s]", is_game_thread ? "" : "on another thread: ", line);
    WEFT_MESSAGE("ran %s", line);
}

static int serve(const long *numbers, const char *token) {
    const int result = weft_viewer_start(&(weft_viewer_config){.port = (uint32_t)numbers[0],
                                                               .commands = numbers[1],
                                                               .max_viewers = (uint32_t)numbers[2],
                                                               .token = *token ? token : NULL});
    weft_viewer_status status;
    weft_viewer_status_get(&status);
    printf("%s", result ? "" : status.address);
    return result;
}

// A line is a verb, up to three numbers, and text.
static int obey(char *line) {
    char *text = line + strcspn(line, " ");
    *text++ = 0;
    long numbers[3];
    for (int i = 0; i < 3; i++) {
        numbers[i] = strtol(text, &text, 10);
    }
    text += strspn(text, " ");
    if (strcmp(line, "serve") == 0) {
        return serve(numbers, text);
    }
    if (strcmp(line, "save") == 0) {
        return weft_save(text);
    }
    if (strcmp(line, "keep") == 0) {
        return weft_hitch_configure(&(weft_hitch_config){.html = true}) ||
               weft_hitch_save_start(text, 0);
    }
    if (strcmp(line, "blackbox") == 0) {
        return weft_blackbox_start(text, NULL);
    }
    if (strcmp(line, "finish") == 0) {
        return weft_hitch_save_stop();
    }
    if (strcmp(line, "frames") == 0) {
        for (long frame = 0; frame < numbers[0]; frame++) {
            play_frame(numbers[1], numbers[2]);
        }
    } else if (strcmp(line, "threads") == 0) {
        play_frames_with_new_threads(numbers[0]);
    } else if (strcmp(line, "fibers") == 0) {
        play_frames_with_parked_fibers(numbers[0]);
    } else if (strcmp(line, "busy") == 0) {
        play_busy_frame();
    } else if (strcmp(line, "die") == 0) {
        WEFT_ZONE("game", "last act");
        clock_ns += 1000000;
        WEFT_MESSAGE("last words");
        abort();
    } else if (strcmp(line, "talk") == 0) {
        play_talking_frames(numbers[0], numbers[1]);
    } else if (strcmp(line, "quality") == 0) {
        WEFT_PLOT_STYLED("quality", WEFT_STEP, (double)numbers[0]);
    } else if (strcmp(line, "section") == 0) {
        weft_section(text);
    } else if (strcmp(line, "note") == 0) {
        weft_hitch_keep(text);
    } else if (strcmp(line, "images") == 0) {
        weft_image_set_interval(1);
    } else if (strcmp(line, "name") == 0) {
        play_named_frame(text);
    } else if (strcmp(line, "commands") == 0) {
        weft_viewer_run_commands(print_command, NULL);
    } else if (strcmp(line, "viewers") == 0) {
        weft_viewer_status status;
        weft_viewer_status_get(&status);
        printf("%u %s", status.viewers, weft_viewer_is_connected() ? "true" : "false");
    } else if (strcmp(line, "stop") == 0) {
        weft_viewer_stop();
    } else {
        abort();
    }
    return 0;
}

int main(int count, char **words) {
    const size_t budget = count > 1 ? strtoul(words[1], NULL, 10) << 20 : 0;
    if (weft_init(&(weft_config){.memory_budget = budget, .clock.read = read_clock})) {
        return 1;
    }
    is_game_thread = true;
    weft_channel_enable("weft", false);
    weft_thread_name("Main");
    for (char line[4096]; fgets(line, sizeof line - 1, stdin);) {
        const size_t length = strcspn(line, "\n");
        line[length] = line[length + 1] = 0;
        puts(obey(line) ? weft_last_error() : "");
        fflush(stdout);
    }
    weft_shutdown();
    return 0;
}
