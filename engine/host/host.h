// Private to host/: the running engine, which ties the other folders to a game and its modules.
#pragma once

#include "console/console.h"
#include "engine/core/path.h"
#include "engine/engine.h"
#include "engine/host/options.h"

typedef struct host {
    options options;
    const engine_game *game;
    const engine_module *const *modules;
    int module_count; // those that have started
    file_path user_dir, assets_dir;

    script *script;
    module_script module_script;
    weft_console *console;
    weft_console_caret caret; // where the user is typing, or zeroed
    window *window;
    renderer *renderer;
    render_commands overlays[2]; // the modules', then the console's
    void *game_state;

    char level[64];
    engine_frame frame;
    float unticked_seconds;
    bool busy; // inside the game or an overlay, where Lua may not load a level or draw
    bool quitting;
    bool failed; // the exit status will be 1
} host;

// Calls a hook of every module that has it. HOOK_CONTEXT stands for the module's context.
#define HOOK_CONTEXT hooked->context
#define CALL_HOOKS(host, hook, ...)                              \
    for (int index = 0; index < (host)->module_count; index++) { \
        const engine_module *hooked = (host)->modules[index];    \
        if (hooked->hook)                                        \
            hooked->hook(__VA_ARGS__);                           \
    }

// Runs frames until it is time to quit.
void host_run_frames(host *host);
// Draws the game as it stands, with its overlays, and saves that.
bool host_start_renderer(host *host, error_message *error);
bool host_save_screenshot(host *host, const char *path, error_message *error);
// Whether every module lets the engine write a file there.
bool host_check_output(const host *host, const char *path, error_message *error);

bool host_check_level(const host *host, const char *name, error_message *error);
bool host_load_level(host *host, const char *name, error_message *error);
void host_offer_levels(const host *host, const script_candidates *candidates);

void host_add_commands(host *host);

void host_create_console(host *host);
weft_console_event host_console_event(const input_event *event);
// Has text input on while the console or a module is being typed in.
void host_follow_typing(host *host);
void host_draw_console(host *host, const engine_frame *frame, render_commands *commands);
