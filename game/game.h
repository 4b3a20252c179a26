// The game, as the engine sees it.
#pragma once

#include "engine/engine.h"

extern const engine_game game_definition;
