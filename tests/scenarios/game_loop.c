// The ordinary game around every scenario: its frame, its background threads and its clocks.
#include "playing.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { USUAL_FRAMES = 36, MOST_FRAMES = 256 };

static struct {
    uint32_t seed;
    int frames;
    int stall_frame;
    double cap_ms;
    int64_t frame_begin_ns;
    int64_t frame_ns[MOST_FRAMES];
    atomic_int frame;
    atomic_uint streams; // of random numbers, one for each thread
    _Atomic int64_t lost_ns;
    atomic_bool over;
} game;

static _Thread_local int adopted_frame;

void require(bool succeeded, const char *what) {
    if (!succeeded) {
        perror(what);
        _Exit(2);
    }
}

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t wall_ns(void) {
    return read_clock(CLOCK_MONOTONIC);
}

int64_t thread_cpu_ns(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

double between(double low, double high) {
    static _Thread_local uint64_t state;
    if (state == 0) {
        state = game.seed + 0x9E3779B97F4A7C15U * (atomic_fetch_add(&game.streams, 1) + 1);
    }
    state = state * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(state >> 40) / (1 << 24);
}

void adopt_frame(int frame) {
    adopted_frame = frame;
}

int frame_now(void) {
    return adopted_frame ? adopted_frame : atomic_load(&game.frame);
}

bool stalls_in(int frames) {
    return frame_now() + frames == game.stall_frame;
}

bool stalling(void) {
    return stalls_in(0);
}

double stall_ms(void) {
    return 30 + (game.seed >> 8) % 21;
}

double or_stall(double usual_ms) {
    return stalling() ? usual_ms + stall_ms() : usual_ms;
}

void cap_frames(double ms) {
    game.cap_ms = ms;
}

static void note_loss(int64_t lost_ns) {
    if (atomic_load(&game.frame) != game.stall_frame) {
        return;
    }
    int64_t most = atomic_load(&game.lost_ns);
    while (lost_ns > most && !atomic_compare_exchange_weak(&game.lost_ns, &most, lost_ns)) {
    }
}

void work(double ms) {
    int64_t wanted_ns = (int64_t)(ms * between(0.9, 1.1) * 1e6);
    int64_t began_ns = wall_ns();
    int64_t until_ns = thread_cpu_ns() + wanted_ns;
    volatile uint32_t sum = 1;
    while (thread_cpu_ns() < until_ns) {
        for (int i = 0; i < 4000; i++) {
            sum = sum * 31 + 7;
        }
    }
    note_loss(wall_ns() - began_ns - wanted_ns);
}

void doze(double ms) {
    int64_t wanted_ns = (int64_t)(ms * 1e6);
    int64_t began_ns = wall_ns();
    struct timespec left = {wanted_ns / 1000000000, wanted_ns % 1000000000};
    require(nanosleep(&left, NULL) == 0, "a sleep was disturbed");
    note_loss(wall_ns() - began_ns - wanted_ns);
}

static void *mix_audio(void *unused) {
    weft_thread_name("Audio");
    while (!atomic_load(&game.over)) {
        WEFT_BEGIN(zone, "audio", "mix");
        WEFT_COUNT("samples mixed", 256);
        work(0.2);
        WEFT_END(zone);
        WEFT_ZONE_STYLED("audio", "wait for device", WEFT_IDLE);
        doze(5.1);
    }
    return unused;
}

static void *pump_network(void *unused) {
    weft_thread_name("Network");
    while (!atomic_load(&game.over)) {
        WORK("net", "pump", 0.1);
        WEFT_PLOT("ping ms", between(18, 70));
        doze(between(6, 16));
    }
    return unused;
}

static void update(void) {
    WORK("input", "poll", 0.15);
    WEFT_ZONE("game", "update");
    for (int i = 0; i < 4; i++) {
        WORK("game", "tick actors", 0.2);
    }
    WORK("game", "camera", 0.25);
    WEFT_PLOT("heap MiB", between(410, 450));
}

static void draw(void) {
    WEFT_ZONE("render", "draw");
    WEFT_BEGIN(phase, "render", "cull");
    WEFT_COUNT("visible actors", (int)between(150, 260));
    work(0.4);
    WEFT_NEXT(phase, "render", "record");
    WEFT_COUNT("draw calls", (int)between(700, 1300));
    work(0.8);
    WEFT_END(phase);
}

static void limit_frame_rate(void) {
    if (game.cap_ms == 0) {
        return;
    }
    WEFT_ZONE_STYLED("render", "frame limiter", WEFT_IDLE);
    double left_ms = game.cap_ms - (double)(wall_ns() - game.frame_begin_ns) / 1e6;
    if (left_ms > 0) {
        doze(left_ms);
    }
}

bool next_frame(void) {
    int frame = atomic_load(&game.frame);
    draw();
    limit_frame_rate();
    int64_t now_ns = wall_ns();
    weft_frame();
    game.frame_ns[frame] = now_ns - game.frame_begin_ns;
    game.frame_begin_ns = now_ns;
    atomic_store(&game.frame, frame + 1);
    if (frame + 1 == game.frames) {
        return false;
    }
    update();
    return true;
}

static int compare_times(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a;
    int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

outcome play_game(const char *name, const truth *declared, void (*play)(void)) {
    game.seed = 2166136261U;
    for (const char *letter = name; *letter; letter++) {
        game.seed = (game.seed ^ (uint8_t)*letter) * 16777619U;
    }
    game.frames = declared->frames ? declared->frames : USUAL_FRAMES;
    game.stall_frame = declared->frame ? declared->frame : 20 + (int)(game.seed >> 16) % 9;
    game.cap_ms = (game.seed >> 4) % 2 ? 8 : 0;
    errno = ERANGE;
    require(game.stall_frame < game.frames && game.frames <= MOST_FRAMES, "frames");

    weft_thread_name("Main");
    pthread_t audio;
    pthread_t network;
    require(pthread_create(&audio, NULL, mix_audio, NULL) == 0, "pthread_create");
    require(pthread_create(&network, NULL, pump_network, NULL) == 0, "pthread_create");
    game.frame_begin_ns = wall_ns();
    play();
    atomic_store(&game.over, true);
    pthread_join(audio, NULL);
    pthread_join(network, NULL);

    outcome result = {.frame = game.stall_frame,
                      .frame_ns = game.frame_ns[game.stall_frame],
                      .lost_ns = atomic_load(&game.lost_ns)};
    qsort(game.frame_ns, (size_t)game.frames, sizeof *game.frame_ns, compare_times);
    result.median_ns = game.frame_ns[game.frames / 2];
    return result;
}
