// One view of both kinds of wall.
#include "game/terrain.h"

// Near a cave wall, the rock value changes by about one in this many units.
static const float units_per_rock = 650;

static vector arena_gaps(const terrain *terrain, vector position) {
    return vector_subtract(terrain->half_size, (vector){fabsf(position.x), fabsf(position.y)});
}

float terrain_clearance(const terrain *terrain, vector position) {
    if (terrain->caverns)
        return -caverns_rock(terrain->caverns, position) * units_per_rock;
    vector gaps = arena_gaps(terrain, position);
    return gaps.x < gaps.y ? gaps.x : gaps.y;
}

vector terrain_way_out(const terrain *terrain, vector position) {
    if (terrain->caverns)
        return caverns_way_out(terrain->caverns, position);
    vector gaps = arena_gaps(terrain, position);
    return gaps.x < gaps.y ? (vector){-copysignf(1, position.x), 0}
                           : (vector){0, -copysignf(1, position.y)};
}
