// Weft as a module of the engine.
#pragma once

#include "engine/module.h"

const engine_module *profiler_module(void);
