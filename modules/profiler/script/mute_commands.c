// The command that mutes zones.
#include "reports/table.h"
#include "script/prof.h"

static void complete_muted_zone(weft_prof *prof, int argument, const weft_offers *offers) {
    weft_prof_offer_names(prof, argument == 1 ? WEFT_NAMES_ZONES : WEFT_NAMES_NOTHING, offers);
}

static void add_mute_row(void *table, const char *pattern, bool enabled) {
    weft_table_text(table, pattern);
    weft_table_text(table, enabled ? "not muted" : "muted");
}

static int print_mutes(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    weft_table table = weft_table_start(&prof->memory, "ll");
    weft_table_heading(&table, "zones|state");
    weft_recorder *recorder = weft_recorder_hold();
    if (recorder) {
        weft_channels_mutes(&recorder->channels, add_mute_row, &table);
        weft_recorder_let_go();
    }
    weft_table_finish(&table, &prof->output);
    return weft_prof_print_output(lua, prof);
}

static bool some_zone_fits(const char *pattern) {
    const weft_recorder *recorder = weft_recorder_hold();
    if (!recorder) {
        return false;
    }
    const weft_catalog *catalog = &recorder->catalog;
    bool found = weft_catalog_find_whole_zone(catalog, pattern);
    for (uint32_t id = 1, count = weft_catalog_count(catalog); !found && id < count; id++) {
        found = weft_zone_fits(weft_catalog_site(catalog, id), pattern);
    }
    weft_recorder_let_go();
    return found;
}

static int mute_zones(lua_State *lua) {
    if (lua_isnone(lua, 1)) {
        return print_mutes(lua);
    }
    const char *pattern = weft_prof_check_text(lua, 1);
    luaL_argcheck(lua, *pattern, 1, "the pattern is empty");
    if (!lua_isnone(lua, 2)) {
        luaL_checktype(lua, 2, LUA_TBOOLEAN);
    }
    weft_zone_mute(pattern, lua_isnone(lua, 2) || lua_toboolean(lua, 2));
    return some_zone_fits(pattern)
               ? 0
               : weft_prof_note_unseen(lua, "zone", pattern, complete_muted_zone);
}

const weft_command weft_mute_commands[] = {
    {{"prof.mute", "([pattern [, muted]])",
      "Mutes the zones that match \"channel/name\", or a name in any channel, where * is any text "
      "and ? one character.\nWith false, unmutes them. With nothing, lists what is muted.",
      "prof.mute(\"physics/narrow*\")"},
     mute_zones,
     complete_muted_zone},
    {{0}, NULL, NULL},
};
