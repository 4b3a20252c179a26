// The player's ship: flying, shooting, the nova, damage and score.
#pragma once

#include "game/world.h"

// Carries out the world's orders for one frame. The flocks must have been updated.
void combat_update(world *world);
