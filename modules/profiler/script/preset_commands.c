// prof.preset.*, and the overlay's presets menu.
#include "base/show.h"
#include "script/display_file.h"
#include "script/prof.h"

enum { LISTED_LEVELS = 8 };

static void offer_preset(void *offers, const char *name, weft_preset_place place) {
    (void)place;
    ((const weft_offers *)offers)->offer(((const weft_offers *)offers)->context, name);
}

static void complete_preset(weft_prof *prof, int argument, const weft_offers *offers) {
    if (argument == 1) {
        weft_presets_list(&prof->presets, offer_preset, (void *)offers);
    }
}

static int report_preset(lua_State *lua, bool done, const char *verb) {
    weft_prof *prof = weft_prof_of(lua);
    if (!done) {
        return weft_prof_raise_last_error(lua);
    }
    weft_buffer_printf(&prof->output, "%s %s", verb, prof->presets.path);
    return weft_prof_print_output(lua, prof);
}

static const char *check_existing_preset(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    const char *name = weft_prof_check_text(lua, 1);
    weft_prof_check_overlay(lua);
    if (!weft_presets_exists(&prof->presets, name)) {
        weft_prof_fail_unknown(prof, "preset", name, complete_preset);
        weft_prof_raise_last_error(lua);
    }
    return name;
}

typedef struct outranking_levels {
    weft_buffer *out;
    size_t count;
} outranking_levels;

static void list_outranking_level(void *context, const char *level) {
    outranking_levels *levels = context;
    if (levels->count < LISTED_LEVELS) {
        weft_buffer_printf(
            levels->out, "%s%s",
            levels->count
                ? ", "
                : "\nA level's own preset of that name comes first, so this one will not load in: ",
            level);
    }
    levels->count++;
}

static void say_what_outranks(weft_prof *prof, const char *name) {
    outranking_levels levels = {&prof->output, 0};
    weft_presets_list_levels(&prof->presets, name, list_outranking_level, &levels);
    if (levels.count > LISTED_LEVELS) {
        weft_buffer_printf(&prof->output, " and %zu more", levels.count - LISTED_LEVELS);
    }
    if (levels.count) {
        weft_buffer_printf(
            &prof->output,
            ".\nTo make yours win in such a level, save it there: prof.preset.save(");
        weft_data_write_text(&prof->output, name, strlen(name));
        weft_buffer_printf(&prof->output, ")");
    }
}

static int preset_save(lua_State *lua) {
    static const char *const scopes[] = {"level", "global", NULL};
    const char *name = weft_prof_check_text(lua, 1);
    const bool global = luaL_checkoption(lua, 2, "level", scopes);
    weft_prof *prof = weft_prof_of(lua);
    if (!weft_presets_save(&prof->presets, name, global)) {
        return weft_prof_raise_last_error(lua);
    }
    weft_buffer_printf(&prof->output, "Saved %s", prof->presets.path);
    if (global) {
        say_what_outranks(prof, name);
    }
    return weft_prof_print_output(lua, prof);
}

static int preset_load(lua_State *lua) {
    return report_preset(
        lua, weft_presets_load(&weft_prof_of(lua)->presets, check_existing_preset(lua)), "Loaded");
}

static int preset_delete(lua_State *lua) {
    return report_preset(
        lua, weft_presets_delete(&weft_prof_of(lua)->presets, check_existing_preset(lua)),
        "Deleted");
}

static void append_preset_name(void *buffer, const char *name, weft_preset_place place) {
    (void)place;
    weft_buffer_append(buffer, name, strlen(name) + 1);
}

static int preset_list(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    const bool done = weft_presets_list(&prof->presets, append_preset_name, &prof->output);
    if (prof->output.failed) {
        return weft_prof_print_output(lua, prof);
    }
    const char *name = weft_buffer_text(&prof->output), *end = name + prof->output.bytes.count;
    prof->output.bytes.count = 0;
    if (!done) {
        return weft_prof_raise_last_error(lua);
    }
    lua_newtable(lua);
    for (lua_Integer i = 1; name < end; name += strlen(name) + 1) {
        lua_pushstring(lua, name);
        lua_rawseti(lua, -2, i++);
    }
    return 1;
}

const weft_command weft_preset_commands[] = {
    {{"prof.preset.save", "(name [, \"global\"])",
      "Saves the view's settings, the channels and the mutes as a preset of this level.\n"
      "The one named \"default\" loads with its level. A global preset serves every level.",
      "prof.preset.save(\"ai\")"},
     preset_save,
     complete_preset},
    {{"prof.preset.load", "(name)",
      "Loads a preset: yours for this level, else the level's own, else a global one.",
      "prof.preset.load(\"ai\")"},
     preset_load,
     complete_preset},
    {{"prof.preset.list", "()", "Returns the names of the presets that this level can load.",
      "prof.preset.list()"},
     preset_list,
     NULL},
    {{"prof.preset.delete", "(name)", "Deletes one of your presets.", "prof.preset.delete(\"ai\")"},
     preset_delete,
     complete_preset},
    {{0}, NULL, NULL},
};

typedef struct menu_listing {
    void (*visit)(void *list, const char *name, bool own);
    void *list;
} menu_listing;

static void list_in_menu(void *context, const char *name, weft_preset_place place) {
    const menu_listing *listing = context;
    listing->visit(listing->list, name, weft_preset_is_own(place));
}

static void menu_list(void *presets, void (*visit)(void *, const char *, bool), void *list) {
    weft_presets_list(presets, list_in_menu, &(menu_listing){visit, list});
}

static bool menu_load(void *presets, const char *name) {
    return weft_presets_load(presets, name);
}

static bool menu_save(void *presets, const char *name) {
    return weft_presets_save(presets, name, false);
}

static bool menu_delete(void *presets, const char *name) {
    return weft_presets_delete(presets, name);
}

static void keep_display_setting(void *context, const weft_setting *setting) {
    const weft_presets *presets = context;
    const weft_setting_value value = weft_overlay_get_value(presets->overlay, setting);
    if (!weft_display_file_keep(presets->memory, presets->user_dir, setting, &value)) {
        weft_overlay_notify(
            presets->overlay, WEFT_WARNING,
            weft_show("%s will not outlast this run: %s", setting->name, weft_last_error()).text);
    }
}

static int print_warning(lua_State *lua) {
    lua_getglobal(lua, "print");
    lua_pushstring(lua, lua_touserdata(lua, 1));
    lua_call(lua, 1, 0);
    return 0;
}

// The caller owns C memory, so no Lua error may pass through it.
static void warn_through_lua(void *context, const char *lines) {
    lua_State *lua = context;
    if (lua_checkstack(lua, 2)) {
        lua_pushcfunction(lua, print_warning);
        lua_pushlightuserdata(lua, (void *)lines);
        if (lua_pcall(lua, 1, 0, 0) != LUA_OK) {
            lua_pop(lua, 1);
        }
    }
}

void weft_prof_connect_menu(weft_prof *prof) {
    prof->presets.warn = warn_through_lua;
    prof->presets.warn_context = prof->lua;
    if (!prof->overlay) {
        return;
    }
    weft_overlay_set_preset_menu(prof->overlay, NULL); // or loading the file would write it
    if (!weft_display_file_load(&prof->memory, prof->presets.user_dir, prof->overlay)) {
        const weft_line_text warning =
            weft_show("The display settings were not loaded: %s", weft_last_error());
        weft_overlay_notify(prof->overlay, WEFT_WARNING, warning.text);
        warn_through_lua(prof->lua, warning.text);
    }
    weft_overlay_set_preset_menu(prof->overlay,
                                 &(weft_preset_menu){menu_list, menu_load, menu_save, menu_delete,
                                                     &prof->presets, keep_display_setting});
}
