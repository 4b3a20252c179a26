// The command line.
#pragma once

#include "engine/render/renderer.h"

#include <stdint.h>

enum { OPTIONS_MAX_LINES = 256, OPTIONS_MIN_SIZE = 64, OPTIONS_MAX_SIZE = 8192 };

typedef struct option_lines {
    const char *lines[OPTIONS_MAX_LINES];
    int count;
} option_lines;

// Strings point into the arguments, and are NULL when not given.
typedef struct options {
    bool help, headless, serve, no_vsync;
    renderer_kind renderer;
    int width, height;
    float scale;     // 0: the display's
    uint64_t frames; // 0: until the user quits
    const char *level, *user_dir, *screenshot, *capture;
    const char *opened_capture;
    option_lines exec, exec_at_exit;
} options;

extern const char options_usage[];

bool options_parse(options *options, int argument_count, char **arguments, error_message *error);
