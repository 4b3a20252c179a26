// A level, as read from its Lua file. The keys are listed in docs/game.md.
#pragma once

#include "engine/render/commands.h"
#include "engine/script/script.h"

enum { LEVEL_MAX_FLOCKS = 4, LEVEL_MAX_WAVES = 32, FLOCK_CAPACITY = 2048 };

typedef struct flock_settings {
    render_color color;
    int population; // waves top it up to this
    float speed, size;
    float chase; // 0 follows the flock's goal, 1 hunts the player
} flock_settings;

typedef struct wave_settings {
    int flock; // from 1
    int count;
    float pause; // seconds until the next wave
} wave_settings;

typedef struct cavern_settings {
    int seed;
    float relight_every, relight_ms;
    float survey_every, survey_ms;
} cavern_settings;

typedef struct level {
    char title[32];
    float width, height; // of the arena, which caverns do not have
    render_color background, scenery;
    float grid;   // the spacing of its lines, or 0 for none
    float trails; // the share of glow that is left after 1/60 s
    float bloom;  // 0: draw straight to the window
    float gravity;

    flock_settings flocks[LEVEL_MAX_FLOCKS];
    int flock_count;
    wave_settings waves[LEVEL_MAX_WAVES];
    int wave_count;
    bool has_caverns;
    cavern_settings caverns;

    int update; // registry reference to the per-frame function, or LUA_NOREF
} level;

// On failure the error names the file and the key or line, and `level` holds nothing to free.
bool level_load(level *level, script *script, const char *path, error_message *error);
void level_free(level *level, script *script);

// From 0xRRGGBB.
static inline render_color level_color(uint32_t rgb) {
    return RENDER_RGBA(rgb >> 16 & 255, rgb >> 8 & 255, rgb & 255, 255);
}
