// A run of random zones, and its figures by a naive model.
#include "tests/cli/support/random_run.h"

#include "tests/profiler/support/compared.h"
#include "tests/profiler/support/screen.h"

#include <weft/explain.h>
#include <weft/marks.h>

#include <stdio.h>

enum { DEEPEST = 4 };

typedef struct player {
    uint64_t random;
    int64_t now;
    weft_lock lock;
    model_section *section;
    int open[RUN_ZONES];
    int64_t frame_ns[RUN_ZONES];
} player;

static int draw_below(player *self, int count) {
    return (int)(draw_unit(&self->random) * count);
}

static void play_call(player *self, int depth) {
    const int index = draw_below(self, RUN_ZONES);
    const int64_t begin = self->now;
    char name[32];
    snprintf(name, sizeof name, "game/zone%d", index);
    const weft_zone zone = begin_at(begin, name);
    self->open[index]++;
    const int64_t own_ns = 1 + draw_below(self, 90000);
    for (int children = depth < DEEPEST ? draw_below(self, 3) : 0; children--;) {
        play_call(self, depth + 1);
    }
    end_at(self->now += own_ns, zone);
    model_zone *model = &self->section->zones[index];
    model->calls++;
    model->self_ns += own_ns;
    if (--self->open[index] == 0) {
        self->frame_ns[index] += self->now - begin;
    }
}

static void play_thread(void *argument) {
    player *self = argument;
    weft_lock_wait(self->lock);
    at(self->now += draw_below(self, 5000));
    weft_lock_acquired(self->lock);
    for (int calls = 1 + draw_below(self, 3); calls--;) {
        play_call(self, 1);
    }
    weft_lock_released(self->lock);
    WEFT_COUNT("sprites", draw_below(self, 100));
}

static void play_frame(player *self, uint64_t frame) {
    const int64_t end = self->now + 10 * MS + draw_below(self, 500) * US;
    WEFT_PLOT("enemies", draw_below(self, 1000) / 8.0);
    WEFT_MESSAGE("frame %d", (int)frame);
    const void *address = (const void *)(uintptr_t)(64 * (frame + 1));
    WEFT_ALLOC("heap", address, 1 + (size_t)draw_below(self, 5000));
    if (draw_below(self, 2)) {
        WEFT_FREE("heap", address);
    }
    on_thread(0, play_thread, self);
    play_thread(self);
    self->now = end;
    if (frame == self->section->slow_frame) {
        self->now += (40 + draw_below(self, 40)) * MS;
        zone_between(end, self->now, "io/stall");
    }
    if (frame == self->section->kept_frame) {
        assert_int_equal(weft_hitch_keep("marked"), 0);
    }
    frame_at(self->now);
    for (int i = 0; i < RUN_ZONES; i++) {
        model_zone *model = &self->section->zones[i];
        model->total_ns += self->frame_ns[i];
        if (self->frame_ns[i] > model->frame_max_ns) {
            model->frame_max_ns = self->frame_ns[i];
        }
        self->frame_ns[i] = 0;
    }
}

run_model record_random_run(uint64_t seed) {
    static const char *const names[MOST_RUN_SECTIONS] = {"town", "cave", "menu"};
    player self = {.random = seed, .lock = weft_lock_create("queue")};
    run_model model = {.count = 1 + (size_t)draw_below(&self, MOST_RUN_SECTIONS)};
    uint64_t frame = 0;
    for (size_t i = 0; i < model.count && i < MOST_RUN_SECTIONS; i++) {
        model_section *section = &model.sections[i];
        section->name = names[i];
        section->first_frame = frame;
        section->frames = 45 + (uint64_t)draw_below(&self, 15);
        section->kept_frame = frame + 3 + (uint64_t)draw_below(&self, 20);
        section->slow_frame = frame + 32 + (uint64_t)draw_below(&self, 10);
        self.section = section;
        weft_section(section->name);
        for (; frame < section->first_frame + section->frames; frame++) {
            play_frame(&self, frame);
        }
    }
    return model;
}
