// The layers of the picture. Each is recorded by a job of its own, which only reads the world.
#pragma once

#include "game/draw/canvas.h"
#include "game/world.h"

typedef struct layer {
    const world *world;
    canvas canvas;
    render_material sprites; // the sheet, added to what is there; set when a job starts
} layer;

// Job functions: each takes a layer.
void layer_record_scenery(void *layer);
void layer_record_agents(void *layer);
void layer_record_sparks(void *layer);
void layer_record_ship(void *layer);
// Soft light under the rest, for a small target that keeps some of it from frame to frame.
void layer_record_glow(void *layer);
