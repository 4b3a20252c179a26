// Puts the `prof` table in the engine's console, with its help, completion, keys and presets.
#include "plugin/plugin.h"

#include <weft/capture.h>
#include <weft/lua.h>

static const struct {
    const char *key, *line;
} default_keys[] = {
    {"F1", "prof.toggle()"},  {"F2", "prof.next_view()"}, {"F3", "prof.toggle_pause()"},
    {"F4", "prof.explain()"}, {"F5", "prof.save()"},
};

// The engine gives a completer one context, and that is the command.
static lua_State *console_lua;

static void complete_argument(void *command, int argument, const script_candidates *candidates) {
    weft_lua_complete(console_lua, command, argument, candidates->offer, candidates->context);
}

void plugin_script_ready(void *context, const module_script *script) {
    plugin_state *plugin = context;
    const weft_lua_config config = {plugin->overlay, script->user_dir, script->assets_dir};
    if (weft_lua_open(script->lua, &config) != 0) {
        log_text(LOG_ERROR, weft_last_error());
        return;
    }
    plugin->lua = console_lua = script->lua;
    plugin->script = script->script;
    const weft_lua_command *command;
    for (size_t i = 0; (command = weft_lua_command_at(i)); i++) {
        const script_command described = {command->name, command->signature,
                                          command->help, command->example,
                                          NULL,          complete_argument};
        script_add_commands(script->script, &described, 1, (void *)command);
    }
    for (size_t i = 0; i < sizeof default_keys / sizeof *default_keys; i++) {
        script_bind(script->script, default_keys[i].key, default_keys[i].line);
    }
}

void plugin_level_changed(void *context, const char *name) {
    const plugin_state *plugin = context;
    weft_hitch_excuse();
    weft_capture_set_detail("level", name);
    if (plugin->lua && weft_lua_set_level(plugin->lua, name) != 0) {
        log_text(LOG_WARNING, weft_last_error());
    }
}
