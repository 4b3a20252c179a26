// The commands for what the operating system did: prof.system and prof.flame.
#include "script/prof.h"

#include <weft/system.h>

#include <inttypes.h>

static weft_system_config check_system_config(lua_State *lua) {
    weft_system_config config = {0};
    if (lua_isnoneornil(lua, 1)) {
        return config;
    }
    luaL_checktype(lua, 1, LUA_TTABLE);
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) {
        const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "";
        if (strcmp(key, "sample_hz") == 0) {
            int whole;
            const lua_Integer hz = lua_tointegerx(lua, -1, &whole);
            luaL_argcheck(lua, whole && hz >= 0 && hz <= INT32_MAX, 1,
                          "sample_hz must be a whole number, and not negative");
            config.sample_hz = (uint32_t)hz;
        } else {
            luaL_argcheck(lua, strcmp(key, "cores") == 0, 1, "the options are sample_hz and cores");
            luaL_argcheck(lua, lua_isboolean(lua, -1), 1, "cores must be true or false");
            config.cores = lua_toboolean(lua, -1);
        }
    }
    return config;
}

static weft_system_status check_system_status(lua_State *lua) {
    weft_system_status status;
    if (weft_system_status_get(&status) != 0) {
        weft_prof_raise_last_error(lua);
    }
    return status;
}

static void describe_tracing(weft_buffer *out, const weft_system_status *status) {
    if (!status->running) {
        weft_buffer_printf(out, "The system is not being traced.");
    } else {
        weft_buffer_printf(out, "Tracing %" PRIu32 " thread%s", status->threads,
                           status->threads == 1 ? "" : "s");
        if (status->cores) {
            weft_buffer_printf(out, " and %" PRIu32 " core%s", status->cores,
                               status->cores == 1 ? "" : "s");
        }
        if (status->sample_hz) {
            weft_buffer_printf(out, ", with %" PRIu32 " samples a second", status->sample_hz);
        }
        weft_buffer_printf(out, ".");
    }
    if (status->refusal[0]) {
        weft_buffer_printf(out, "\nWeft %s.", status->refusal);
    }
}

// A refusal is not the script's mistake, so it is said once, and the script goes on.
static int start_system(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    const weft_system_config config = check_system_config(lua);
    luaL_argcheck(lua, config.sample_hz <= WEFT_MAX_SAMPLE_HZ, 1, "sample_hz may be at most 10000");
    weft_system_start(&config);
    const weft_system_status status = check_system_status(lua);
    describe_tracing(&prof->output, &status);
    return weft_prof_print_output(lua, prof);
}

static int stop_system(lua_State *lua) {
    (void)lua;
    weft_system_stop();
    return 0;
}

static int push_system_status(lua_State *lua) {
    const weft_system_status status = check_system_status(lua);
    const struct {
        const char *key;
        uint64_t value;
    } counts[] = {{"sample_hz", status.sample_hz}, {"threads", status.threads},
                  {"cores", status.cores},         {"switches", status.switches},
                  {"samples", status.samples},     {"lost", status.lost}};
    lua_newtable(lua);
    for (size_t i = 0; i < WEFT_COUNT_OF(counts); i++) {
        lua_pushinteger(lua, (lua_Integer)counts[i].value);
        lua_setfield(lua, -2, counts[i].key);
    }
    lua_pushboolean(lua, status.running);
    lua_setfield(lua, -2, "running");
    if (status.refusal[0]) {
        lua_pushstring(lua, status.refusal);
        lua_setfield(lua, -2, "refusal");
    }
    return 1;
}

static void complete_flame_zone(weft_prof *prof, int argument, const weft_offers *offers) {
    if (argument == 1) {
        weft_prof_offer_names(prof, WEFT_NAMES_ZONES, offers);
    }
}

static int show_flame(lua_State *lua) {
    weft_overlay *overlay = weft_prof_check_overlay(lua);
    const char *zone = lua_isnoneornil(lua, 1) ? "" : weft_prof_check_text(lua, 1);
    bool shown = weft_overlay_set(overlay, "flame_zone", zone) == 0;
    shown = shown && weft_overlay_set(overlay, "view", "flame") == 0;
    shown = shown && weft_overlay_set(overlay, "visible", "true") == 0;
    return shown ? 0 : weft_prof_raise_last_error(lua);
}

const weft_command weft_system_commands[] = {
    {{"prof.system.start", "([options])",
      "Records when each thread runs, is preempted or sleeps.\nWith sample_hz it samples stacks "
      "too, and with cores = true, which needs a privilege, it shows what else runs on each core. "
      "If the system refuses, it says which setting allows it.",
      "prof.system.start({ sample_hz = 1000 })"},
     start_system,
     NULL},
    {{"prof.system.stop", "()", "Stops recording context switches and stack samples.",
      "prof.system.stop()"},
     stop_system,
     NULL},
    {{"prof.system.status", "()",
      "Returns what is being traced, and how much was lost.\nThe keys are running, sample_hz, "
      "threads, cores, switches, samples, lost, and refusal if there was one.",
      "print(prof.system.status().lost)"},
     push_system_status,
     NULL},
    {{"prof.flame", "([zone])", "Shows the flame graph of one zone, or of everything.",
      "prof.flame(\"physics/broadphase\")"},
     show_flame,
     complete_flame_zone},
    {{0}, NULL, NULL},
};
