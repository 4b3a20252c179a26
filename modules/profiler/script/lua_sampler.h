// Samples the functions of a Lua state. A hook that stayed set would halve Lua's speed, so there is
// none between samples: a tick of system/ticker.h sets a trip on the threads that are running, and
// the first to fire reads the stack. LuaJIT's own profiler stands in for the trips there.
#pragma once

#include "script/prof.h"

enum { WEFT_MAX_SAMPLED_STATES = 8 };

// It may raise a Lua error, and sets Weft's on any other failure. With no timer, the caller ticks.
bool weft_lua_sampler_start(lua_State *lua, weft_prof *prof, bool with_timer);
void weft_lua_sampler_stop(weft_prof *prof);
// What the timer does, for a test to call on the state's thread.
void weft_lua_sampler_tick(weft_prof *prof, uint32_t weight_ns);
// Takes the sampler's trip off a thread, if it has one.
void weft_lua_sampler_release(weft_prof *prof, lua_State *thread);
