// What stands in the way: the walls of an arena, or the rock of the caverns.
#pragma once

#include "game/caverns.h"

typedef struct terrain {
    vector half_size; // of the arena, which is centred on the origin
    caverns *caverns; // NULL in an arena
} terrain;

// Roughly how far a point is from the nearest wall. It is negative inside one.
float terrain_clearance(const terrain *terrain, vector position);

// The direction away from the nearest wall.
vector terrain_way_out(const terrain *terrain, vector position);
