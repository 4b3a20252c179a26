// The commands that profile a script's functions.
#include "base/error.h"
#include "script/lua_sampler.h"
#include "system/script_samples.h"

static int start_sampling_lua(lua_State *lua) {
    weft_session *session = weft_session_hold();
    const bool is_ready = session && weft_script_samples_prepare(session);
    if (session) {
        weft_session_let_go();
    }
    if (!is_ready || !weft_lua_sampler_start(lua, weft_prof_of(lua), true)) {
        weft_fail("cannot sample Lua: %s", weft_last_error());
        return weft_prof_raise_last_error(lua);
    }
    WEFT_INSTANT("lua sampling starts"); // which also gives a thread with no marks its lane
    return 0;
}

static int stop_sampling_lua(lua_State *lua) {
    weft_lua_sampler_stop(weft_prof_of(lua));
    return 0;
}

const weft_command weft_sampler_commands[] = {
    {{"prof.lua.start", "()",
      "Starts sampling this state's Lua functions, which need no marks.\nThey appear with their "
      "files and lines in the flame graph, prof.report(\"functions\"), captures and explanations.",
      "prof.lua.start()"},
     start_sampling_lua,
     NULL},
    {{"prof.lua.stop", "()", "Stops sampling Lua functions.", "prof.lua.stop()"},
     stop_sampling_lua,
     NULL},
    {{0}, NULL, NULL},
};
