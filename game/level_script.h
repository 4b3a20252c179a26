// Runs a level's `update` function, and gives it the `world` table that it reads and acts through.
#pragma once

#include "game/world.h"

typedef struct level_script {
    script *script;
    int table;    // registry reference
    world *world; // only while `update` runs
} level_script;

// It must stay in place for as long as the script lives.
void level_script_init(level_script *runner, script *script);

// A function that fails is reported once, and not called again.
void level_script_update(level_script *runner, world *world, float seconds);
