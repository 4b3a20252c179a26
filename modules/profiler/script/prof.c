// <weft/lua.h>: makes the `prof` table from the lists of commands.
#include "script/prof.h"

#include "base/error.h"
#include "base/text.h"
#include "capture/capture.h"
#include "script/lua_sampler.h"

#include <stdio.h>

static const struct {
    const char *topic;
    const weft_command *commands;
} command_lists[] = {
    {"overlay", weft_view_commands},    {"overlay", weft_mute_commands},
    {"presets", weft_preset_commands},  {"figures", weft_report_commands},
    {"marks", weft_zone_commands},      {"captures", weft_capture_commands},
    {"system", weft_system_commands},   {"captures", weft_image_commands},
    {"hitches", weft_explain_commands}, {"budgets", weft_budget_commands},
    {"budgets", weft_compare_commands}, {"viewer", weft_viewer_commands},
    {"system", weft_watch_commands},    {"system", weft_sampler_commands},
};

static const char prof_registry_key = 0;

static const weft_command *command_at(size_t index) {
    for (size_t list = 0; list < WEFT_COUNT_OF(command_lists); list++) {
        for (const weft_command *command = command_lists[list].commands; command->run; command++) {
            if (index-- == 0) {
                return command;
            }
        }
    }
    return NULL;
}

const weft_lua_command *weft_lua_command_at(size_t index) {
    return (const weft_lua_command *)command_at(index);
}

const char *weft_prof_topic(const weft_lua_command *about) {
    for (size_t list = 0; list < WEFT_COUNT_OF(command_lists); list++) {
        for (const weft_command *command = command_lists[list].commands; command->run; command++) {
            if (&command->about == about) {
                return command_lists[list].topic;
            }
        }
    }
    return NULL;
}

weft_prof *weft_prof_find(lua_State *lua) {
    if (!lua || weft_lua_linked() == WEFT_LUA_UNSUPPORTED) {
        return NULL;
    }
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &prof_registry_key);
    weft_prof *prof = lua_touserdata(lua, -1);
    lua_pop(lua, 1);
    return prof;
}

static void *allocate_from_lua(void *lua, size_t size) {
    void *context;
    return lua_getallocf(lua, &context)(context, NULL, 0, size);
}

static void release_to_lua(void *lua, void *memory, size_t size) {
    void *context;
    lua_getallocf(lua, &context)(context, memory, size, 0);
}

static int close_prof(lua_State *lua) {
    weft_prof *prof = lua_touserdata(lua, 1);
    weft_lua_sampler_stop(prof);
    weft_prof_show_capture(prof, NULL, NULL);
    weft_prof_drop_baseline(prof);
    if (prof->overlay) {
        weft_overlay_set_preset_menu(prof->overlay, NULL);
    }
    while (prof->spare_fiber_count) {
        weft_fiber_destroy(prof->spare_fibers[--prof->spare_fiber_count]);
    }
    weft_presets_release(&prof->presets);
    weft_buffer_release(&prof->output);
    if (prof->overlay) {
        weft_overlay_release(prof->overlay);
        prof->overlay = NULL;
    }
    return 0;
}

// Lua tells of a finalizer from release 5.4.4 on, and 5.3 stops its collector for one.
static bool may_be_in_finalizer(lua_State *lua) {
    if (weft_lua_has_old_api()) {
        return true;
    }
    return lua_gc(lua, LUA_GCISRUNNING, 0) < (weft_lua_linked() == WEFT_LUA_53);
}

// Any allocation may run a finalizer, and a command there could free what an outer one is reading.
static int run_guarded_command(lua_State *lua) {
    if (weft_session_is_forked()) {
        return weft_prof_raise_last_error(lua);
    }
    const bool in_finalizer = may_be_in_finalizer(lua);
    weft_lua_frame frame;
    for (int level = 1; in_finalizer && weft_lua_frame_at(lua, level, &frame); level++) {
        weft_lua_frame_describe(lua, "f", &frame);
        if (lua_tocfunction(lua, -1) == run_guarded_command) {
            return luaL_error(lua, "a command cannot run in a finalizer that interrupted another");
        }
        lua_pop(lua, 1);
    }
    const weft_command *command = lua_touserdata(lua, lua_upvalueindex(2));
    return command->run(lua);
}

// Lua 5.1 has no way to reach the main thread from another.
static lua_State *find_lasting_thread(lua_State *lua) {
    static const char idle_thread_key = 0;
    enum { MAIN_THREAD_SLOT = 1 };
    if (!weft_lua_has_old_api()) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, MAIN_THREAD_SLOT);
    } else if (!lua_pushthread(lua)) {
        lua_pop(lua, 1);
        lua_newthread(lua);
    }
    lua_State *thread = lua_tothread(lua, -1);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &idle_thread_key);
    return thread;
}

// Stores the function on top of the stack under a dotted name, making tables on the way.
static void store_command(lua_State *lua, const char *name) {
    lua_pushglobaltable(lua);
    for (const char *dot; (dot = strchr(name, '.')); name = dot + 1) {
        const char *part = lua_pushlstring(lua, name, (size_t)(dot - name));
        luaL_getsubtable(lua, -2, part);
        lua_replace(lua, -3);
        lua_pop(lua, 1);
    }
    lua_insert(lua, -2);
    lua_setfield(lua, -2, name);
    lua_pop(lua, 1);
}

static int open_prof(lua_State *lua) {
    const weft_lua_config *config = lua_touserdata(lua, 1);
    weft_prof *prof = lua_newuserdata(lua, sizeof *prof);
    *prof = (weft_prof){.overlay = config->overlay, .output.memory = &prof->memory};
    prof->lua = find_lasting_thread(lua);
    prof->lua_allocator = (weft_allocator){allocate_from_lua, release_to_lua, prof->lua};
    const weft_allocator muted = weft_muted_allocator(&prof->lua_allocator);
    weft_memory_init(&prof->memory, &muted, SIZE_MAX);
    if (!weft_presets_init(&prof->presets, &prof->memory, config->overlay, config->user_dir,
                           config->assets_dir)) {
        return weft_prof_raise_last_error(lua);
    }
    lua_newtable(lua);
    lua_pushcfunction(lua, close_prof);
    lua_setfield(lua, -2, "__gc");
    lua_setmetatable(lua, -2);
    if (prof->overlay) {
        weft_overlay_retain(prof->overlay);
    }
    lua_pushvalue(lua, -1);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &prof_registry_key);
    const weft_command *command;
    for (size_t i = 0; (command = command_at(i)); i++) {
        // Marks free nothing, and must be quick.
        if (!weft_prof_push_mark(lua, lua_gettop(lua), command)) {
            lua_pushvalue(lua, -1);
            lua_pushlightuserdata(lua, (void *)command);
            lua_pushcclosure(lua, run_guarded_command, 2);
        }
        store_command(lua, command->about.name);
    }
    weft_prof_open_zones(lua);
    weft_prof_connect_menu(prof);
    return 0;
}

int(weft_lua_open)(lua_State *lua, const weft_lua_config *config) {
    return weft_lua_open_for_(0, lua, config);
}

int weft_lua_open_for_(int version, lua_State *lua, const weft_lua_config *given) {
    if (!weft_lua_has_headers_of(version)) {
        return -1;
    }
    weft_lua_config config = given ? *given : (weft_lua_config){0};
    if (!lua || weft_prof_find(lua)) {
        weft_fail(lua ? "this Lua state already has the prof table"
                      : "weft_lua_open needs a Lua state");
        return -1;
    }
    lua_pushcfunction(lua, open_prof);
    lua_pushlightuserdata(lua, &config);
    if (lua_pcall(lua, 1, 0, 0) != LUA_OK) {
        weft_fail("cannot add the prof table: %s",
                  lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "a script failed");
        lua_pop(lua, 1);
        return -1;
    }
    return 0;
}

int weft_lua_set_level(lua_State *lua, const char *level) {
    if (weft_session_is_forked()) {
        return -1;
    }
    weft_prof *prof = weft_prof_find(lua);
    if (!prof) {
        weft_fail("this Lua state has no prof table: call weft_lua_open first");
        return -1;
    }
    weft_section(level);
    char preset_error[WEFT_MAX_TEXT + 1] = "";
    if (!weft_presets_enter_level(&prof->presets, level ? level : "")) {
        snprintf(preset_error, sizeof preset_error, "The default preset was not loaded: %s",
                 weft_last_error());
    }
    if (!weft_prof_load_level_budgets(prof)) {
        weft_fail("%s%sThe budgets were not loaded: %s", preset_error, *preset_error ? "\n" : "",
                  weft_last_error());
        return -1;
    }
    return !*preset_error || weft_fail("%s", preset_error) ? 0 : -1;
}

static bool takes_path_first(const weft_lua_command *about) {
    const char *name = about->signature + strspn(about->signature, "([");
    return strncmp(name, "path", 4) == 0 || strncmp(name, "folder", 6) == 0;
}

void weft_prof_complete(lua_State *lua, const weft_lua_command *about, int argument,
                        const weft_offers *offers) {
    const weft_command *command = (const weft_command *)about;
    weft_prof *prof = weft_prof_find(lua);
    if (!prof || !offers->offer || !command || weft_session_is_forked()) {
        return;
    }
    if (command->complete) {
        command->complete(prof, argument, offers);
    } else if (argument == 1 && takes_path_first(about)) {
        weft_offer_paths(offers);
    }
}

void weft_lua_complete(lua_State *lua, const weft_lua_command *about, int argument,
                       void (*offer)(void *, const char *), void *context) {
    weft_prof_complete(lua, about, argument, &(weft_offers){offer, .context = context});
}

const weft_recording *weft_prof_hold_recording(const weft_prof *prof) {
    const weft_session *session = weft_session_hold();
    if (!session) {
        return NULL;
    }
    return prof->capture ? &prof->capture->recording : &session->recording;
}

void weft_prof_push_number(lua_State *lua, double number) {
    if (number > -9e18 && number < 9e18 && number == (double)(lua_Integer)number) {
        lua_pushinteger(lua, (lua_Integer)number);
    } else {
        lua_pushnumber(lua, number);
    }
}

int weft_prof_raise_last_error(lua_State *lua) {
    lua_pushstring(lua, weft_last_error());
    return lua_error(lua);
}

const char *weft_prof_check_text(lua_State *lua, int argument) {
    size_t length;
    const char *text = luaL_checklstring(lua, argument, &length);
    luaL_argcheck(lua, strlen(text) == length, argument, "it holds a zero byte");
    return text;
}

weft_overlay *weft_prof_check_overlay(lua_State *lua) {
    weft_overlay *overlay = weft_prof_of(lua)->overlay;
    if (!overlay) {
        luaL_error(lua, "this program has no overlay");
    }
    return overlay;
}

int weft_prof_print_output(lua_State *lua, weft_prof *prof) {
    const bool failed = prof->output.failed;
    const char *text = weft_buffer_text(&prof->output);
    const size_t length = prof->output.bytes.count;
    prof->output.bytes.count = 0;
    prof->output.failed = false;
    if (failed) {
        return luaL_error(lua, "cannot make the text: out of memory");
    }
    lua_getglobal(lua, "print");
    lua_pushlstring(lua, text, length - (length && text[length - 1] == '\n'));
    lua_call(lua, 1, 0);
    return 0;
}
