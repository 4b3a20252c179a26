// Turns the world into render passes.
#pragma once

#include "engine/engine.h"
#include "game/world.h"

typedef struct painter painter;

painter *painter_create(renderer *renderer);
void painter_destroy(painter *painter);

// Drops the trails that the last level left.
void painter_forget(painter *painter);

void painter_draw(painter *painter, const world *world, const engine_frame *frame);
