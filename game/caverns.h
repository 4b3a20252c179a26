// Endless caves. A streaming thread fills a cache of chunks, and each frame copies the nearby ones
// out of it. The streamer also relights the whole cache under its lock, which is this level's
// deliberate hitch.
#pragma once

#include "game/level.h"
#include "game/vector.h"

enum { CELL_SIZE = 24, CHUNK_CELLS = 12, CHUNK_SIZE = CELL_SIZE * CHUNK_CELLS };
enum { MAP_SIZE = 64, MAP_CELL_SIZE = 56 };

typedef struct caverns caverns;

// A corner of the grid of cells.
typedef struct cavern_point {
    float rock;  // solid above zero
    float light; // 0 to 1
} cavern_point;

typedef struct cavern_map {
    vector centre;
    float open[MAP_SIZE][MAP_SIZE]; // the share of each cell that is not rock, by row
} cavern_map;

// The origin is always in the open, and the chunks around it are ready at once.
caverns *caverns_create(const cavern_settings *settings);
void caverns_destroy(caverns *caverns);

// Starts relighting and surveying when they are due. Main thread, between updates.
void caverns_tick(caverns *caverns, vector centre, float seconds);

// Takes the lock, copies out the chunks around `centre`, and asks for those that are missing.
void caverns_gather(caverns *caverns, vector centre);

// These read what was gathered, from any number of jobs. What was not is solid and dark.
cavern_point caverns_point(const caverns *caverns, int column, int row);
float caverns_rock(const caverns *caverns, vector position);
// The direction in which the rock thins fastest.
vector caverns_way_out(const caverns *caverns, vector position);
const cavern_map *caverns_get_map(const caverns *caverns);
