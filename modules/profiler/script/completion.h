// What a console of Weft's own can ask of the commands, beyond <weft/lua.h>.
#pragma once

#include <weft/lua.h>

typedef struct weft_offers {
    void (*offer)(void *context, const char *text);
    void *context;
    // Either is NULL if the console does not say.
    const char *typed; // what the argument has so far
    const char *first; // the call's first argument, if that is an earlier string
} weft_offers;

// As weft_lua_complete.
void weft_prof_complete(struct lua_State *lua, const weft_lua_command *command, int argument,
                        const weft_offers *offers);
// The heading that help() lists a command under.
const char *weft_prof_topic(const weft_lua_command *command);

// The files and folders whose paths start as `typed` does. A folder ends in a slash.
void weft_offer_paths(const weft_offers *offers);
