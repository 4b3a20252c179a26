// What is inside a preset.
#include "script/preset_format.h"

#include "base/error.h"
#include "record/recorder.h"

enum { MAX_CHANNEL_RULES = 4096, MAX_WARNINGS = 8 };

static bool is_text(lua_State *lua, int index) {
    return lua_type(lua, index) == LUA_TSTRING &&
           strlen(lua_tostring(lua, index)) == lua_rawlen(lua, index);
}

// Pushes the array of pointers. The strings stay alive in the table.
static bool list_from_lua(lua_State *lua, int index, weft_setting_value *out) {
    const size_t count = lua_istable(lua, index) ? lua_rawlen(lua, index) : 0;
    size_t fields = 0;
    if (lua_istable(lua, index)) {
        for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
            fields++;
        }
    }
    bool valid = lua_istable(lua, index) && fields == count;
    const char **items = lua_newuserdatauv(lua, valid ? count * sizeof *items : 0, 0);
    for (size_t i = 0; valid && i < count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, index, (lua_Integer)i + 1);
        valid = is_text(lua, -1);
        items[i] = valid ? lua_tostring(lua, -1) : NULL;
    }
    out->items = items;
    out->count = count;
    return valid;
}

bool weft_setting_from_lua(lua_State *lua, int index, const weft_setting *setting,
                           weft_setting_value *out) {
    index = lua_absindex(lua, index);
    *out = (weft_setting_value){0};
    if (setting->type == WEFT_SETTING_LIST) {
        return list_from_lua(lua, index, out)
                   ? weft_setting_check(setting, out)
                   : weft_fail("%s takes a list of texts, such as { \"a\", \"b\" }", setting->name);
    }
    lua_pushvalue(lua, index);
    const char *wanted = NULL;
    if (setting->type == WEFT_SETTING_FLAG) {
        wanted = lua_isboolean(lua, index) ? NULL : "true or false";
        out->flag = lua_toboolean(lua, index);
    } else if (setting->type == WEFT_SETTING_NUMBER || setting->type == WEFT_SETTING_INTEGER) {
        wanted = lua_type(lua, index) == LUA_TNUMBER ? NULL : "a number";
        out->number = lua_tonumber(lua, index);
    } else {
        wanted = is_text(lua, index) ? NULL : "text in quotes";
        out->text = wanted ? NULL : lua_tostring(lua, index);
    }
    return wanted ? weft_fail("%s takes %s, not a %s", setting->name, wanted,
                              luaL_typename(lua, index))
                  : weft_setting_check(setting, out);
}

static void check_version(const weft_data *data) {
    lua_State *lua = data->lua;
    lua_getfield(lua, 1, "version");
    const lua_Integer version = lua_type(lua, -1) == LUA_TNUMBER ? lua_tointeger(lua, -1) : 0;
    if (version < 1) {
        weft_data_refuse(data, "version", "a preset needs a version, such as version = 1");
    } else if (version > WEFT_PRESET_VERSION) {
        weft_data_refuse(
            data, "version",
            lua_pushfstring(
                lua,
                "this preset is version %s, from a newer Weft; this one reads up to version %d",
                lua_tostring(lua, -1), WEFT_PRESET_VERSION));
    }
}

// Leaves what the result depends on on the stack.
static weft_setting_value read_rules(const weft_data *data, const char *key, const char *example) {
    weft_setting_value rules = {0};
    if (lua_getfield(data->lua, 1, key) == LUA_TNIL) {
        return rules;
    }
    bool valid = list_from_lua(data->lua, lua_gettop(data->lua), &rules);
    for (size_t i = 0; valid && i < rules.count; i++) {
        valid = rules.items[i][0] == '+' || rules.items[i][0] == '-';
    }
    if (!valid || rules.count > MAX_CHANNEL_RULES) {
        weft_data_refuse(
            data, key,
            lua_pushfstring(data->lua,
                            "%s takes a list of up to 4096 patterns, each after + for on or - "
                            "for off, such as { \"%s\" }",
                            key, example));
    }
    return rules;
}

static const weft_setting *saved_setting(const char *name) {
    const weft_setting *setting = name ? weft_setting_find(name) : NULL;
    return setting && !setting->transient ? setting : NULL;
}

typedef struct preset_warnings {
    weft_buffer *text;
    size_t count;
} preset_warnings;

static bool keep_unknown_field(const weft_data *data, const char *key, void *context) {
    preset_warnings *warnings = context;
    if (key && (saved_setting(key) || strcmp(key, "version") == 0 || strcmp(key, "channels") == 0 ||
                strcmp(key, "zones") == 0)) {
        return false;
    }
    if (warnings->count++ < MAX_WARNINGS) {
        weft_buffer_printf(warnings->text,
                           "%s:%d: warning: %.100s is not a setting that presets have; it is "
                           "ignored, and kept when saving\n",
                           data->path, weft_data_line(data, key),
                           key ? key : "a value with no name");
    }
    return true;
}

static void warn_of_repeated_setting(const weft_data *data, const weft_data_repeat *repeat,
                                     void *context) {
    preset_warnings *warnings = context;
    if (warnings->count++ < MAX_WARNINGS) {
        weft_buffer_printf(warnings->text,
                           "%s:%d: warning: %.100s is given twice, on lines %d and %d; the later "
                           "one counts\n",
                           data->path, repeat->line, repeat->key, repeat->earlier_line,
                           repeat->line);
    }
}

static void apply_channel_rules(weft_setting_value rules) {
    weft_recorder *recorder = weft_recorder_hold();
    if (recorder) {
        weft_channels_clear_rules(&recorder->channels);
        weft_recorder_let_go();
    }
    for (size_t i = 0; i < rules.count; i++) {
        weft_channel_enable(rules.items[i] + 1, rules.items[i][0] == '+');
    }
}

static void apply_zone_rules(weft_setting_value rules) {
    weft_recorder *recorder = weft_recorder_hold();
    if (!recorder) {
        return;
    }
    if (weft_channels_has_mutes(&recorder->channels)) {
        weft_zone_mute("*", false);
    }
    weft_recorder_let_go();
    for (size_t i = 0; i < rules.count; i++) {
        weft_zone_mute(rules.items[i] + 1, rules.items[i][0] == '-');
    }
}

// What a setting is when a preset leaves it out. `overlay` may be NULL.
static weft_setting_value unnamed_value(const weft_overlay *overlay, const weft_setting *setting) {
    return overlay && setting->personal ? weft_overlay_get_own_value(overlay, setting)
                                        : setting->initial;
}

void weft_preset_read(const weft_data *data, void *context) {
    weft_preset_reading *reading = context;
    lua_State *lua = data->lua;
    const size_t count = weft_setting_count();
    luaL_checkstack(lua, 2 * (int)count + 16, NULL);
    check_version(data);
    const weft_setting_value rules = read_rules(data, "channels", "-ai*");
    const weft_setting_value zone_rules = read_rules(data, "zones", "-ai/think");
    weft_setting_value *values = lua_newuserdatauv(lua, count * sizeof *values, 0);
    for (size_t i = 0; i < count; i++) {
        const weft_setting *setting = weft_setting_at(i);
        values[i] = unnamed_value(reading->overlay, setting);
        if (!setting->transient && lua_getfield(lua, 1, setting->name) != LUA_TNIL &&
            !weft_setting_from_lua(lua, -1, setting, &values[i])) {
            weft_data_refuse(data, setting->name, weft_last_error());
        }
    }
    preset_warnings warnings = {&reading->warnings, 0};
    weft_data_find_repeats(data, warn_of_repeated_setting, &warnings);
    weft_data_write_fields(data, 1, keep_unknown_field, &warnings, &reading->unknown);
    if (reading->unknown.failed) {
        weft_data_refuse(data, NULL, "out of memory");
    }
    if (!reading->overlay) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const weft_setting *setting = weft_setting_at(i);
        if (!setting->transient && !weft_overlay_set_value(reading->overlay, setting, &values[i])) {
            weft_data_refuse(data, setting->name, weft_last_error());
        }
    }
    apply_channel_rules(rules);
    apply_zone_rules(zone_rules);
    weft_overlay_check_names(reading->overlay);
}

void weft_preset_apply_initial(weft_overlay *overlay) {
    for (size_t i = 0; i < weft_setting_count(); i++) {
        const weft_setting *setting = weft_setting_at(i);
        if (!setting->transient) {
            const weft_setting_value value = unnamed_value(overlay, setting);
            weft_overlay_set_value(overlay, setting, &value);
        }
    }
    apply_channel_rules((weft_setting_value){0});
    apply_zone_rules((weft_setting_value){0});
}

static void write_list_item(weft_buffer *out, const char *text) {
    weft_buffer_printf(out, "    ");
    weft_data_write_text(out, text, strlen(text));
    weft_buffer_printf(out, ",\n");
}

void weft_setting_write(const weft_setting *setting, const weft_setting_value *value,
                        weft_buffer *out) {
    if (setting->type == WEFT_SETTING_FLAG) {
        weft_buffer_printf(out, value->flag ? "true" : "false");
    } else if (setting->type == WEFT_SETTING_NUMBER || setting->type == WEFT_SETTING_INTEGER) {
        weft_data_write_number(out, value->number);
    } else if (setting->type != WEFT_SETTING_LIST) {
        const char *text = value->text ? value->text : "";
        weft_data_write_text(out, text, strlen(text));
    } else {
        weft_buffer_printf(out, value->count ? "{\n" : "{");
        for (size_t i = 0; i < value->count; i++) {
            write_list_item(out, value->items[i]);
        }
        weft_buffer_printf(out, value->count ? "  }" : "}");
    }
}

// Writes the value and then the unnamed one; if their texts are the same, both are taken back.
static void write_if_changed(const weft_overlay *overlay, const weft_setting *setting,
                             weft_buffer *out) {
    const weft_setting_value value = weft_overlay_get_value(overlay, setting);
    const size_t start = out->bytes.count;
    weft_buffer_printf(out, "  %s = ", setting->name);
    const size_t first = out->bytes.count;
    weft_setting_write(setting, &value, out);
    const size_t second = out->bytes.count;
    const weft_setting_value unnamed = unnamed_value(overlay, setting);
    weft_setting_write(setting, &unnamed, out);
    const char *text = weft_buffer_text(out);
    const bool same = out->bytes.count - second == second - first &&
                      memcmp(text + first, text + second, second - first) == 0;
    out->bytes.count = same ? start : second;
    weft_buffer_printf(out, "%s", same ? "" : ",\n");
}

typedef struct rule_writer {
    weft_buffer *out;
    const char *key;
    size_t count;
} rule_writer;

static void write_channel_rule(void *context, const char *pattern, bool enabled) {
    rule_writer *writer = context;
    if (!writer->count++) {
        weft_buffer_printf(writer->out, "  %s = {\n", writer->key);
    }
    weft_buffer rule = {.memory = writer->out->memory};
    weft_buffer_printf(&rule, "%c%s", enabled ? '+' : '-', pattern);
    write_list_item(writer->out, weft_buffer_text(&rule));
    writer->out->failed |= rule.failed;
    weft_buffer_release(&rule);
}

static void write_rules(weft_buffer *out, const char *key,
                        void (*list)(weft_channels *, weft_rule_visitor *, void *)) {
    rule_writer rules = {out, key, 0};
    weft_recorder *recorder = weft_recorder_hold();
    if (recorder) {
        list(&recorder->channels, write_channel_rule, &rules);
        weft_recorder_let_go();
    }
    weft_buffer_printf(out, "%s", rules.count ? "  },\n" : "");
}

void weft_preset_write(const weft_overlay *overlay, const char *unknown, weft_buffer *out) {
    weft_buffer_printf(out, WEFT_PRESET_HEADING "\nreturn {\n  version = %d,\n",
                       WEFT_PRESET_VERSION);
    for (size_t i = 0; i < weft_setting_count(); i++) {
        if (!weft_setting_at(i)->transient) {
            write_if_changed(overlay, weft_setting_at(i), out);
        }
    }
    write_rules(out, "channels", weft_channels_rules);
    write_rules(out, "zones", weft_channels_mutes);
    weft_buffer_printf(out, "%s}\n", unknown);
}
