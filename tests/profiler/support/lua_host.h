// A Lua state with the `prof` table, on the scripted clock, with folders of its own.
// Scripts also get at(ns), frame(), calls() for frame_text(0), write(path, text), read(path), and
// the paths USER and ASSETS. What they print gathers in OUTPUT.
#pragma once

#include "tests/profiler/support/scripted.h"

#include <weft/lua.h>

#include <lua.h>

extern lua_State *host_lua;
extern struct weft_overlay *host_overlay;

int lua_host_setup(void **state);
int lua_host_teardown(void **state);
#define LUA_TEST(test) cmocka_unit_test_setup_teardown(test, lua_host_setup, lua_host_teardown)

// A fresh state and overlay on the same folders, as after a restart. `before` runs before the
// `prof` table is added.
void lua_host_restart(const char *before);

// Fails the test if the script does.
void run_lua(const char *script);
// Fails the test unless the script fails with a message that holds `cause`.
void run_lua_failing(const char *script, const char *cause);
