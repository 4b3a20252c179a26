// weft-game: the engine, the game and, when it is built in, the profiler.
#include "game/game.h"

#ifdef GAME_WITH_PROFILER
#include "plugin/profiler_module.h"
#endif

int main(int argument_count, char **arguments) {
    const engine_module *modules[] = {
#ifdef GAME_WITH_PROFILER
        profiler_module(NULL),
#endif
        NULL,
    };
    return engine_main(argument_count, arguments, &game_definition, modules);
}
