// Reads and writes the user's display settings.
#include "script/display_file.h"

#include "base/error.h"
#include "base/file.h"
#include "script/preset_format.h"

#include <stdio.h>

#define DISPLAY_HEADING "-- Your display settings for Weft's overlay, in every level."

static void name_display_file(const char *user_dir, char path[WEFT_PATH_SIZE]) {
    snprintf(path, WEFT_PATH_SIZE, "%s/display.lua", user_dir);
}

// Without an overlay it only checks them.
static void visit_display_settings(const weft_data *data, weft_overlay *overlay) {
    for (size_t i = 0; i < weft_setting_count(); i++) {
        const weft_setting *setting = weft_setting_at(i);
        const int top = lua_gettop(data->lua);
        lua_getfield(data->lua, 1, setting->name);
        if (setting->personal && !lua_isnil(data->lua, -1)) {
            weft_setting_value value;
            if (!weft_setting_from_lua(data->lua, -1, setting, &value)) {
                weft_data_refuse(data, setting->name, weft_last_error());
            }
            if (overlay) {
                weft_overlay_choose_value(overlay, setting, &value);
            }
        }
        lua_settop(data->lua, top);
    }
}

static void apply_display_settings(const weft_data *data, void *overlay) {
    visit_display_settings(data, NULL);
    visit_display_settings(data, overlay);
}

bool weft_display_file_load(weft_memory *memory, const char *user_dir, weft_overlay *overlay) {
    char path[WEFT_PATH_SIZE];
    name_display_file(user_dir, path);
    if (!*user_dir || !weft_file_exists(path)) {
        return true;
    }
    return weft_data_load(memory, path, apply_display_settings, overlay);
}

typedef struct display_rewrite {
    const weft_setting *setting;
    weft_buffer text, others;
} display_rewrite;

static bool is_other_display_field(const weft_data *data, const char *key, void *context) {
    (void)data;
    return !key || strcmp(key, ((const display_rewrite *)context)->setting->name) != 0;
}

static void copy_rest_of_display_file(const weft_data *data, void *context) {
    display_rewrite *rewrite = context;
    weft_data_write_comments(data, DISPLAY_HEADING, &rewrite->text);
    weft_data_write_fields(data, 1, is_other_display_field, rewrite, &rewrite->others);
}

static bool rewrite_display_file(const char *path, display_rewrite *rewrite,
                                 const weft_setting_value *value) {
    weft_buffer *text = &rewrite->text;
    if (weft_file_exists(path) &&
        !weft_data_load(text->memory, path, copy_rest_of_display_file, rewrite)) {
        return false;
    }
    weft_buffer_printf(text,
                       DISPLAY_HEADING "\nreturn {\n%s  %s = ", weft_buffer_text(&rewrite->others),
                       rewrite->setting->name);
    weft_setting_write(rewrite->setting, value, text);
    weft_buffer_printf(text, ",\n}\n");
    if (text->failed || rewrite->others.failed) {
        return weft_fail("cannot write %s: out of memory", path);
    }
    return weft_file_write(path, text->bytes.items, text->bytes.count);
}

bool weft_display_file_keep(weft_memory *memory, const char *user_dir, const weft_setting *setting,
                            const weft_setting_value *value) {
    if (!*user_dir) {
        return true;
    }
    if (!weft_folder_create(user_dir)) {
        return false;
    }
    char path[WEFT_PATH_SIZE];
    name_display_file(user_dir, path);
    display_rewrite rewrite = {setting, {.memory = memory}, {.memory = memory}};
    const bool done = rewrite_display_file(path, &rewrite, value);
    weft_buffer_release(&rewrite.text);
    weft_buffer_release(&rewrite.others);
    return done;
}

#undef DISPLAY_HEADING
