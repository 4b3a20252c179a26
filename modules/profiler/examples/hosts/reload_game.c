// The game that reload_host.c runs. Its zones keep their figures from one build to the next.
//   cc -shared -fPIC -DBUILD=1 reload_game.c $(pkg-config --cflags --libs weft) -o game.so
#include <weft/weft.h>

#ifndef BUILD
#define BUILD 1
#endif

bool game_update(void);

// False to quit, which build 3 does.
bool game_update(void) {
    WEFT_FUNCTION("game");
    WEFT_ZONEF("game", "build %d", BUILD);
    return BUILD < 3;
}
