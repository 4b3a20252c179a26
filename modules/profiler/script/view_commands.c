// The commands that drive the overlay and switch channels.
#include "base/text.h"
#include "reports/table.h"
#include "script/prof.h"

static void set_or_raise(lua_State *lua, const weft_setting *setting, weft_setting_value value) {
    if (!weft_overlay_choose_value(weft_prof_check_overlay(lua), setting, &value)) {
        weft_prof_raise_last_error(lua);
    }
}

static int set_flag(lua_State *lua, const char *name, bool flag) {
    set_or_raise(lua, weft_setting_find(name), (weft_setting_value){.flag = flag});
    return 0;
}

static void offer_choices(const weft_setting *setting, const weft_offers *offers) {
    for (const char *const *choice = setting->choices; choice && *choice; choice++) {
        offers->offer(offers->context, *choice);
    }
}

static void complete_view(weft_prof *prof, int argument, const weft_offers *offers) {
    (void)prof;
    if (argument == 1) {
        offer_choices(weft_setting_find("view"), offers);
    }
}

static void complete_setting(weft_prof *prof, int argument, const weft_offers *offers) {
    const weft_setting *named = argument == 2 ? weft_setting_find(offers->first) : NULL;
    if (named) {
        offer_choices(named, offers);
        weft_prof_offer_names(prof, named->names, offers);
        return;
    }
    for (size_t i = 0; i < weft_setting_count(); i++) {
        if (argument == 1) {
            offers->offer(offers->context, weft_setting_at(i)->name);
        } else if (!offers->first) {
            offer_choices(weft_setting_at(i), offers);
        }
    }
}

static void complete_channel(weft_prof *prof, int argument, const weft_offers *offers) {
    weft_prof_offer_names(prof, argument == 1 ? WEFT_NAMES_CHANNELS : WEFT_NAMES_NOTHING, offers);
}

static void complete_pool(weft_prof *prof, int argument, const weft_offers *offers) {
    weft_prof_offer_names(prof, argument == 1 ? WEFT_NAMES_POOLS : WEFT_NAMES_NOTHING, offers);
}

static void complete_graph(weft_prof *prof, int argument, const weft_offers *offers) {
    if (argument == 1) {
        weft_prof_offer_names(prof, WEFT_NAMES_ZONES, offers);
        weft_prof_offer_names(prof, WEFT_NAMES_PLOTS, offers);
    }
}

static int show_overlay(lua_State *lua) {
    if (!lua_isnoneornil(lua, 1)) {
        set_or_raise(lua, weft_setting_find("view"),
                     (weft_setting_value){.text = weft_prof_check_text(lua, 1)});
    }
    return set_flag(lua, "visible", true);
}

static int hide_overlay(lua_State *lua) {
    return set_flag(lua, "visible", false);
}

static int pause_overlay(lua_State *lua) {
    return set_flag(lua, "paused", true);
}

static int resume_overlay(lua_State *lua) {
    return set_flag(lua, "paused", false);
}

static int toggle_overlay(lua_State *lua) {
    weft_overlay_toggle(weft_prof_check_overlay(lua));
    return 0;
}

static int show_next_view(lua_State *lua) {
    weft_overlay_next_view(weft_prof_check_overlay(lua));
    return 0;
}

static int show_previous_view(lua_State *lua) {
    weft_overlay_step_view(weft_prof_check_overlay(lua), -1);
    return 0;
}

static int toggle_navigation(lua_State *lua) {
    weft_overlay_toggle_navigation(weft_prof_check_overlay(lua));
    return 0;
}

static int toggle_pause(lua_State *lua) {
    weft_overlay_toggle_pause(weft_prof_check_overlay(lua));
    return 0;
}

static const weft_setting *check_setting(lua_State *lua) {
    const char *name = weft_prof_check_text(lua, 1);
    const weft_setting *setting = weft_setting_find(name);
    if (!setting) {
        weft_prof_fail_unknown(weft_prof_of(lua), "setting", name, complete_setting);
        weft_prof_raise_last_error(lua);
    }
    return setting;
}

static int set_setting(lua_State *lua) {
    const weft_setting *setting = check_setting(lua);
    luaL_checkany(lua, 2);
    weft_setting_value value = setting->initial;
    if (!lua_isnil(lua, 2) && !weft_setting_from_lua(lua, 2, setting, &value)) {
        return weft_prof_raise_last_error(lua);
    }
    set_or_raise(lua, setting, value);
    return 0;
}

static void push_setting(lua_State *lua, const weft_setting *setting) {
    const weft_setting_value value = weft_overlay_get_value(weft_prof_check_overlay(lua), setting);
    if (setting->type == WEFT_SETTING_FLAG) {
        lua_pushboolean(lua, value.flag);
    } else if (setting->type == WEFT_SETTING_NUMBER || setting->type == WEFT_SETTING_INTEGER) {
        weft_prof_push_number(lua, value.number);
    } else if (setting->type != WEFT_SETTING_LIST) {
        lua_pushstring(lua, value.text ? value.text : "");
    } else {
        lua_createtable(lua, (int)value.count, 0);
        for (size_t i = 0; i < value.count; i++) {
            lua_pushstring(lua, value.items[i]);
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        }
    }
}

static int get_setting(lua_State *lua) {
    if (!lua_isnoneornil(lua, 1)) {
        push_setting(lua, check_setting(lua));
        return 1;
    }
    lua_newtable(lua);
    for (size_t i = 0; i < weft_setting_count(); i++) {
        push_setting(lua, weft_setting_at(i));
        lua_setfield(lua, -2, weft_setting_at(i)->name);
    }
    return 1;
}

static int print_settings(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    weft_table table = weft_table_start(&prof->memory, "lll");
    weft_table_heading(&table, "setting|takes|meaning");
    for (size_t i = 0; i < weft_setting_count(); i++) {
        const weft_setting *setting = weft_setting_at(i);
        static const char *const types[] = {[WEFT_SETTING_FLAG] = "true or false",
                                            [WEFT_SETTING_CHOICE] = "a choice",
                                            [WEFT_SETTING_TEXT] = "text",
                                            [WEFT_SETTING_LIST] = "a list"};
        weft_table_text(&table, setting->name);
        if (types[setting->type]) {
            weft_table_text(&table, types[setting->type]);
        } else {
            weft_table_cell(&table, "%s to %s", weft_format_value(setting->min, 0).text,
                            weft_format_value(setting->max, 0).text);
        }
        weft_table_text(&table, setting->help);
    }
    weft_table_finish(&table, &prof->output);
    return weft_prof_print_output(lua, prof);
}

typedef struct name_search {
    const char *wanted;
    bool is_pattern, found;
} name_search;

static void match_name(void *context, const char *name) {
    name_search *search = context;
    search->found |= search->is_pattern ? weft_text_matches(search->wanted, name)
                                        : strcmp(search->wanted, name) == 0;
}

static bool has_zone(weft_prof *prof, const char *path) {
    const weft_recording *recording = weft_prof_hold_recording(prof);
    if (!recording) {
        return false;
    }
    const bool found = weft_catalog_find_zone(recording->history->catalog, path);
    weft_session_let_go();
    return found;
}

static bool has_appeared(weft_prof *prof, weft_setting_names names, const char *name) {
    name_search search = {name, names == WEFT_NAMES_CHANNELS || names == WEFT_NAMES_POOLS, false};
    weft_prof_offer_names(prof, names, &(weft_offers){match_name, .context = &search});
    return search.found;
}

// Channels, or pools.
typedef struct switch_kind {
    const char *noun, *heading;
    weft_setting_names names;
    void (*complete)(weft_prof *, int, const weft_offers *);
    void (*enable)(const char *pattern, bool enabled);
    bool (*is_enabled)(const char *name);
} switch_kind;

typedef struct switch_listing {
    const switch_kind *kind;
    weft_table table;
} switch_listing;

static void add_switch_row(void *context, const char *name) {
    switch_listing *listing = context;
    weft_table_text(&listing->table, name);
    weft_table_text(&listing->table, listing->kind->is_enabled(name) ? "on" : "off");
}

static int use_switches(lua_State *lua, const switch_kind *kind) {
    weft_prof *prof = weft_prof_of(lua);
    if (lua_isnone(lua, 1)) {
        switch_listing listing = {kind, weft_table_start(&prof->memory, "ll")};
        weft_table_heading(&listing.table, kind->heading);
        weft_prof_offer_names(prof, kind->names,
                              &(weft_offers){add_switch_row, .context = &listing});
        weft_table_finish(&listing.table, &prof->output);
        return weft_prof_print_output(lua, prof);
    }
    const char *pattern = weft_prof_check_text(lua, 1);
    if (lua_isnone(lua, 2)) {
        lua_pushboolean(lua, kind->is_enabled(pattern));
        return 1;
    }
    luaL_checktype(lua, 2, LUA_TBOOLEAN);
    kind->enable(pattern, lua_toboolean(lua, 2));
    return has_appeared(prof, kind->names, pattern)
               ? 0
               : weft_prof_note_unseen(lua, kind->noun, pattern, kind->complete);
}

static int switch_channel(lua_State *lua) {
    return use_switches(lua, &(switch_kind){"channel", "channel|state", WEFT_NAMES_CHANNELS,
                                            complete_channel, weft_channel_enable,
                                            weft_channel_is_enabled});
}

static int switch_pool(lua_State *lua) {
    return use_switches(lua, &(switch_kind){"pool", "pool|state", WEFT_NAMES_POOLS, complete_pool,
                                            weft_pool_enable, weft_pool_is_enabled});
}

// Returns whether the list had the name.
static bool set_listed(lua_State *lua, const char *list, const char *name, bool listed) {
    const weft_setting *setting = weft_setting_find(list);
    const weft_setting_value old = weft_overlay_get_value(weft_prof_check_overlay(lua), setting);
    const char **items = lua_newuserdatauv(lua, (old.count + 1) * sizeof *items, 0);
    size_t count = 0;
    bool had = false;
    for (size_t i = 0; i < old.count; i++) {
        const bool same = strcmp(old.items[i], name) == 0;
        had |= same;
        if (!same || listed) {
            items[count++] = old.items[i];
        }
    }
    if (listed && !had) {
        items[count++] = name;
    }
    set_or_raise(lua, setting, (weft_setting_value){.items = items, .count = count});
    return had;
}

static int graph_zone(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    const char *name = weft_prof_check_text(lua, 1);
    if (!lua_isnone(lua, 2)) {
        luaL_checktype(lua, 2, LUA_TBOOLEAN);
    }
    if (!lua_isnone(lua, 2) && !lua_toboolean(lua, 2)) {
        const bool was_zone = set_listed(lua, "graphs", name, false);
        return set_listed(lua, "plots", name, false) || was_zone
                   ? 0
                   : luaL_error(lua, "\"%s\" is not being graphed", name);
    }
    const bool zone = has_zone(prof, name),
               plot = !zone && has_appeared(prof, WEFT_NAMES_PLOTS, name);
    set_listed(lua, plot || !(zone || strpbrk(name, "/*")) ? "plots" : "graphs", name, true);
    return zone || plot ? 0 : weft_prof_note_unseen(lua, "zone or plot", name, complete_graph);
}

const weft_command weft_view_commands[] = {
    {{"prof.show", "([view])",
      "Shows the overlay. If a view is named, it shows that view, maximised.",
      "prof.show(\"timeline\")"},
     show_overlay,
     complete_view},
    {{"prof.hide", "()", "Hides the overlay. Recording goes on.", "prof.hide()"},
     hide_overlay,
     NULL},
    {{"prof.toggle", "()", "Shows or hides the overlay, as F1 does.", "prof.toggle()"},
     toggle_overlay,
     NULL},
    {{"prof.next_view", "()", "Shows the next view, as F2 does.", "prof.next_view()"},
     show_next_view,
     NULL},
    {{"prof.previous_view", "()", "Shows the view before, as Shift+F2 does.",
      "prof.previous_view()"},
     show_previous_view,
     NULL},
    {{"prof.navigate", "()",
      "Gives the arrow keys to the overlay, or back to the game, as Shift+F1 does.",
      "prof.navigate()"},
     toggle_navigation,
     NULL},
    {{"prof.pause", "()", "Freezes the view. Recording goes on.", "prof.pause()"},
     pause_overlay,
     NULL},
    {{"prof.resume", "()", "Goes back to the live view.", "prof.resume()"}, resume_overlay, NULL},
    {{"prof.toggle_pause", "()", "Pauses or resumes, as F3 does.", "prof.toggle_pause()"},
     toggle_pause,
     NULL},
    {{"prof.set", "(setting, value)", "Changes a view setting; nil puts it back as it starts.",
      "prof.set(\"reference_ms\", 33.3)"},
     set_setting,
     complete_setting},
    {{"prof.get", "([setting])", "Returns a view setting, or a table of them all.",
      "prof.get(\"view\")"},
     get_setting,
     complete_setting},
    {{"prof.settings", "()", "Prints what each view setting means.", "prof.settings()"},
     print_settings,
     NULL},
    {{"prof.channel", "([pattern [, on]])",
      "Switches the channels that match, where * is any text and ? one character.\n"
      "With only a name, returns whether that channel is on. With nothing, lists them.",
      "prof.channel(\"render\", false)"},
     switch_channel,
     complete_channel},
    {{"prof.pool", "([pattern [, on]])",
      "The same for memory pools. One that goes off forgets its live allocations.",
      "prof.pool(\"lua\", false)"},
     switch_pool,
     complete_pool},
    {{"prof.graph", "(name [, on])",
      "Adds a zone or plot to the graphs, or with false takes it away.",
      "prof.graph(\"engine/update\")"},
     graph_zone,
     complete_graph},
    {{0}, NULL, NULL},
};
