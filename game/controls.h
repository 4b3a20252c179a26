// Turns keys and the mouse into orders for the ship.
#pragma once

#include "engine/platform/input.h"
#include "game/world.h"

// Zeroed, nothing is held and nobody has played.
typedef struct controls {
    bool held[KEY_COUNT];
    bool tapped[KEY_COUNT]; // since the last orders, so that a press shorter than a frame counts
    bool firing;
    vector pointer; // pixels
    bool used;      // a game key has been pressed
} controls;

void controls_handle(controls *controls, const input_event *event);

// `ship` is where the ship is in the window, in pixels.
orders controls_take_orders(controls *controls, vector ship);
