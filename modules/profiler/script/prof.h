// What the files behind the `prof` table share.
#pragma once

#include "lua/trip.h"
#include "script/completion.h"
#include "script/preset.h"
#include "session/session.h"

#include <weft/lua.h>

enum { WEFT_SPARE_COROUTINE_FIBERS = 16, WEFT_MAX_ENTERED_COROUTINES = 256 };

// One for each Lua state, and the first upvalue of every command.
typedef struct weft_prof {
    lua_State *lua; // the main thread; before Lua 5.3, an idle one if that is not known
    weft_allocator lua_allocator;
    weft_memory memory; // from Lua's allocator, so it does not depend on a session
    weft_overlay *overlay;
    weft_presets presets;
    struct weft_capture *capture; // that commands read in place of the running program, or NULL
    struct weft_run_profile *baseline; // for prof.compare, or NULL
    bool has_budget_file;              // the budgets are from a file, and so go with the level
    weft_buffer output;                // for a command's text, which an error must not leak
    weft_fiber spare_fibers[WEFT_SPARE_COROUTINE_FIBERS];
    size_t spare_fiber_count;
    // The coroutines that have zones open and were running when last seen. The registry has each
    // under the address of one of these keys.
    struct weft_lua_zones *innermost_coroutine;
    char entered_keys[WEFT_MAX_ENTERED_COROUTINES];
    size_t entered_count;
    struct weft_lua_sampler *sampler; // while prof.lua.start is in force
    weft_lua_trip latest_trip;
    atomic_int is_changing_hooks; // so that the sampler's interrupt leaves them alone
    bool has_pushed, has_wrapped_pcall, has_wrapped_yield;
} weft_prof;

typedef struct weft_command {
    weft_lua_command about; // first, so that a pointer to it is a pointer to the command
    lua_CFunction run;
    void (*complete)(weft_prof *prof, int argument, const weft_offers *offers); // optional
} weft_command;

// Each list ends with a zeroed command.
extern const weft_command weft_view_commands[];
extern const weft_command weft_mute_commands[];
extern const weft_command weft_preset_commands[];
extern const weft_command weft_report_commands[];
extern const weft_command weft_zone_commands[];
extern const weft_command weft_capture_commands[];
extern const weft_command weft_viewer_commands[];
extern const weft_command weft_system_commands[];
extern const weft_command weft_watch_commands[];
extern const weft_command weft_sampler_commands[];
extern const weft_command weft_image_commands[];
extern const weft_command weft_explain_commands[];
extern const weft_command weft_budget_commands[];
extern const weft_command weft_compare_commands[];

static inline weft_prof *weft_prof_of(lua_State *lua) {
    return lua_touserdata(lua, lua_upvalueindex(1));
}

// NULL if the state has no `prof` table.
weft_prof *weft_prof_find(lua_State *lua);

// What the user is looking at: the opened capture, or else the running program. Unless it is NULL,
// with the error set, weft_session_let_go must follow.
const weft_recording *weft_prof_hold_recording(const weft_prof *prof);

// Pushes a whole number as an integer, so that it prints with no ".0".
void weft_prof_push_number(lua_State *lua, double number);

// These raise Lua errors, so no session may be held and no C memory owned when they are called.
int weft_prof_raise_last_error(lua_State *lua);
// The same for a file that could not be started. Unless pcall catches it, it is a failed output.
int weft_prof_raise_output_error(lua_State *lua);
// A string argument with no zero byte in it.
const char *weft_prof_check_text(lua_State *lua, int argument);
weft_overlay *weft_prof_check_overlay(lua_State *lua);
// Prints `prof->output` without its last newline, and empties it.
int weft_prof_print_output(lua_State *lua, weft_prof *prof);

// Sets the error to "no WHAT is named "wrong"", with the closest name that `list` offers.
bool weft_prof_fail_unknown(weft_prof *prof, const char *what, const char *wrong,
                            void (*list)(weft_prof *prof, int argument, const weft_offers *offers));

// A name that has not appeared is not an error, since it may yet. But it may be a slip, so this
// prints a note. Returns what a command should.
int weft_prof_note_unseen(lua_State *lua, const char *what, const char *name,
                          void (*list)(weft_prof *, int, const weft_offers *));

// Offers the names of zones, plots, channels or tracks seen so far.
void weft_prof_offer_names(weft_prof *prof, weft_setting_names names, const weft_offers *offers);

// Makes what the zones of scripts need in the registry.
void weft_prof_open_zones(lua_State *lua);
// Pushes the function of a command that makes a mark, and else returns false.
bool weft_prof_push_mark(lua_State *lua, int prof_index, const weft_command *command);
// Takes over a capture, or NULL for the live history, and closes the one shown before.
void weft_prof_show_capture(weft_prof *prof, struct weft_capture *capture, const char *title);
// Replaces budgets from a file with those of the current level, if any. Sets the error on failure.
bool weft_prof_load_level_budgets(weft_prof *prof);
void weft_prof_drop_baseline(weft_prof *prof);
// Gives the overlay its presets menu.
void weft_prof_connect_menu(weft_prof *prof);
