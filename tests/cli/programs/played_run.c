// Plays a run on a scripted clock, a word of its arguments at a time. A usual frame takes 10 ms, in
// which "engine/update" runs twice for a length that wanders from 1 to 2 ms, and the rest is idle.
//   frames N             N usual frames
//   slow N ZONE MS       N frames that are longer by a call of ZONE, a "channel/name"
//   section NAME         detail KEY VALUE      excuse      keep
//   hitches FOLDER       saves each hitch there
//   save FILE FIRST      saves the frames from FIRST on
#include <weft/capture.h>
#include <weft/explain.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t now;

static uint64_t read_clock(void *context) {
    (void)context;
    return now;
}

static weft_zone begin_zone(const char *path) {
    char channel[64];
    const size_t length = strcspn(path, "/");
    snprintf(channel, sizeof channel, "%.*s", (int)length, path);
    return weft_zone_begin(&(weft_source){.channel = channel, .name = path + length + 1});
}

static void play_usual_work(void) {
    static uint32_t seed = 1;
    const uint64_t end = now + 10000000;
    for (int i = 0; i < 2; i++) {
        WEFT_ZONE("engine", "update");
        seed = seed * 1664525 + 1013904223;
        now += 1000000 + (seed >> 8) % 1000000;
    }
    WEFT_ZONE_STYLED("render", "vsync", WEFT_IDLE);
    now = end;
}

static void play(const char *count, const char *zone, const char *ms) {
    for (long left = strtol(count, NULL, 10); left > 0; left--) {
        if (zone) {
            const weft_zone slow = begin_zone(zone);
            now += strtoull(ms, NULL, 10) * 1000000;
            weft_zone_end(slow);
        }
        play_usual_work();
        weft_frame();
    }
}

static void require(int status) {
    if (status != 0) {
        fprintf(stderr, "%s\n", weft_last_error());
        exit(2);
    }
}

// Returns how many words it took.
static int obey(char **words) {
    const char *verb = words[0];
    if (strcmp(verb, "frames") == 0) {
        play(words[1], NULL, NULL);
        return 2;
    }
    if (strcmp(verb, "slow") == 0) {
        play(words[1], words[2], words[3]);
        return 4;
    }
    if (strcmp(verb, "section") == 0) {
        weft_section(words[1]);
        return 2;
    }
    if (strcmp(verb, "detail") == 0) {
        require(weft_capture_set_detail(words[1], words[2]));
        return 3;
    }
    if (strcmp(verb, "excuse") == 0) {
        weft_hitch_excuse();
        return 1;
    }
    if (strcmp(verb, "keep") == 0) {
        require(weft_hitch_keep(NULL));
        return 1;
    }
    if (strcmp(verb, "hitches") == 0) {
        require(weft_hitch_save_start(words[1], 0));
        return 2;
    }
    if (strcmp(verb, "save") == 0) {
        require(weft_capture_save_start(words[1], strtoull(words[2], NULL, 10), 0));
        require(weft_capture_save_wait());
        return 3;
    }
    exit(2);
}

int main(int count, char **words) {
    require(weft_init(&(weft_config){.clock.read = read_clock}));
    for (int i = 1; i < count;) {
        i += obey(words + i);
    }
    weft_shutdown();
    return 0;
}
