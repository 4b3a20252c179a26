// The engine's entry point, and what it asks of a game.
#pragma once

#include "engine/module.h"

enum { ENGINE_TICK_RATE = 30 }; // a second

typedef struct engine_frame {
    uint64_t number;
    float seconds;     // since the last frame, at most 0.1; always 1/60 when headless
    int width, height; // drawable pixels
    float scale;       // the display's, or --scale
    bool has_overlay;  // some module can draw one
} engine_frame;

// Every function runs on the main thread, with the job system started.
typedef struct engine_game {
    const char *title;
    const char *default_level;

    void *(*create)(renderer *renderer, script *script);
    void (*destroy)(void *game);
    // On failure the running level must carry on untouched.
    bool (*load_level)(void *game, const char *path, error_message *error);

    // Gets what the console, the modules and the key bindings left.
    void (*input)(void *game, const input_event *event);
    // Runs ENGINE_TICK_RATE times a second, whatever the frame rate.
    void (*tick)(void *game);
    void (*update)(void *game, const engine_frame *frame);
    // Submits passes that cover the window. A screenshot draws again, with no update between.
    void (*draw)(void *game, const engine_frame *frame);
} engine_game;

// Parses the command line and runs the game. `modules` ends with NULL. Returns the exit status:
// 0, or 1 if an --exec line or an output file failed, or 2 if the game could not start.
int engine_main(int argument_count, char **arguments, const engine_game *game,
                const engine_module *const *modules);
