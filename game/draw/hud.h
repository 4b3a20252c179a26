// The score, the meters, the caverns' map and the line of controls, along the window's lower edge.
#pragma once

#include "engine/engine.h"
#include "game/world.h"

void hud_record(render_commands *commands, font *font, const world *world,
                const engine_frame *frame);
