// Weft as a module of the engine.
#pragma once

#include "engine/module.h"

#include <weft/weft.h>

// `config` may be NULL, and must last until the module has started.
const engine_module *profiler_module(const weft_config *config);
