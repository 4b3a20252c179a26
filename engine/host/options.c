// Parses the command line. A flag's value is the next argument, or follows an equals sign.
#include "engine/host/options.h"

#include "base/spelling.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char options_usage[] =
    "Usage: weft-game [OPTION]... [FILE.weft]\n"
    "\n"
    "  --renderer NAME        gl (the default), vulkan or d3d11, if this build has it\n"
    "  --vsync on|off         whether presenting waits for the display; on by default\n"
    "  --level NAME           a file under assets/levels, without its .lua\n"
    "  --size WxH             of the window; 1280x720 by default\n"
    "  --scale FACTOR         of text and overlays, from 0.5 to 4; the display's by default\n"
    "  --headless             needs no display, and steps 1/60 s a frame with no frame limit\n"
    "  --frames N             quits after N frames\n"
    "  --exec LUA             runs a console line once the level is loaded; may be repeated\n"
    "  --exec-at-exit LUA     runs a console line after the last frame; may be repeated\n"
    "  --user-dir DIR         holds presets, console history and autoexec.lua\n"
    "  --screenshot FILE.png  is written on quitting\n"
    "  --capture FILE.weft    gets the whole run, on quitting\n"
    "  --serve                serves the profiler's web viewer, and prints its address\n"
    "  --help                 prints this\n"
    "  FILE.weft              a capture to open\n"
    "\n"
    "Exit status: 0; 1 if a line of Lua or an output file failed; 2 if the game could not start.\n";

typedef enum flag {
    FLAG_HELP,
    FLAG_HEADLESS,
    FLAG_SERVE,
    FLAG_RENDERER, // this and the rest take a value
    FLAG_VSYNC,
    FLAG_LEVEL,
    FLAG_SIZE,
    FLAG_SCALE,
    FLAG_FRAMES,
    FLAG_EXEC,
    FLAG_EXEC_AT_EXIT,
    FLAG_USER_DIR,
    FLAG_SCREENSHOT,
    FLAG_CAPTURE,
} flag;

static const char *const flag_names[] = {
    "--help",  "--headless", "--serve", "--renderer",     "--vsync",    "--level",      "--size",
    "--scale", "--frames",   "--exec",  "--exec-at-exit", "--user-dir", "--screenshot", "--capture",
};

static bool parse_renderer(options *options, const char *value, error_message *error) {
    for (renderer_kind kind = 0; kind < RENDERER_NULL; kind++) {
        if (strcmp(value, renderer_name(kind)) == 0) {
            options->renderer = kind;
            return renderer_is_built(options->renderer, error);
        }
    }
    return error_set(error, "--renderer is gl, vulkan or d3d11, not '%s'", value);
}

// Reads digits that end at `terminator`. Gives 0 for anything else, or past `largest`.
static uint64_t parse_count(const char *text, char terminator, uint64_t largest) {
    char *end;
    uint64_t count = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && *end == terminator && count <= largest ? count : 0;
}

static bool parse_size(options *options, const char *value, error_message *error) {
    options->width = (int)parse_count(value, 'x', OPTIONS_MAX_SIZE);
    options->height =
        options->width ? (int)parse_count(strchr(value, 'x') + 1, '\0', OPTIONS_MAX_SIZE) : 0;
    if (options->width < OPTIONS_MIN_SIZE || options->height < OPTIONS_MIN_SIZE) {
        return error_set(error, "--size is WIDTHxHEIGHT, each from %d to %d, not '%s'",
                         OPTIONS_MIN_SIZE, OPTIONS_MAX_SIZE, value);
    }
    return true;
}

static bool parse_scale(options *options, const char *value, error_message *error) {
    char *end;
    options->scale = strtof(value, &end);
    return (!*end && options->scale >= 0.5F && options->scale <= 4) ||
           error_set(error, "--scale is a number from 0.5 to 4, not '%s'", value);
}

static bool add_line(option_lines *list, flag given, const char *line, error_message *error) {
    if (list->count == OPTIONS_MAX_LINES)
        return error_set(error, "%s may be given %d times at most", flag_names[given],
                         OPTIONS_MAX_LINES);
    list->lines[list->count++] = line;
    return true;
}

static bool set_text(const char **option, flag given, const char *value, error_message *error) {
    *option = value;
    return value[0] || error_set(error, "%s needs a value that is not empty", flag_names[given]);
}

static bool apply(options *options, flag given, const char *value, error_message *error) {
    switch (given) {
    case FLAG_HELP:
        options->help = true;
        return true;
    case FLAG_HEADLESS:
        options->headless = true;
        return true;
    case FLAG_SERVE:
        options->serve = true;
        return true;
    case FLAG_RENDERER:
        return parse_renderer(options, value, error);
    case FLAG_VSYNC:
        options->no_vsync = strcmp(value, "off") == 0;
        return options->no_vsync || strcmp(value, "on") == 0 ||
               error_set(error, "--vsync is on or off, not '%s'", value);
    case FLAG_SIZE:
        return parse_size(options, value, error);
    case FLAG_SCALE:
        return parse_scale(options, value, error);
    case FLAG_FRAMES:
        options->frames = parse_count(value, '\0', INT64_MAX);
        return options->frames ||
               error_set(error, "--frames is a whole number from 1 up, not '%s'", value);
    case FLAG_EXEC:
        return add_line(&options->exec, given, value, error);
    case FLAG_EXEC_AT_EXIT:
        return add_line(&options->exec_at_exit, given, value, error);
    case FLAG_LEVEL:
        return set_text(&options->level, given, value, error);
    case FLAG_USER_DIR:
        return set_text(&options->user_dir, given, value, error);
    case FLAG_SCREENSHOT:
        return set_text(&options->screenshot, given, value, error);
    case FLAG_CAPTURE:
        return set_text(&options->capture, given, value, error);
    }
    return false;
}

static bool find_flag(const char *argument, flag *found, error_message *error) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(argument, "="), argument);
    weft_spelling suggestion = {.wrong = name};
    for (int i = 0; i < COUNT_OF(flag_names); i++) {
        *found = (flag)i;
        if (strcmp(name, flag_names[i]) == 0)
            return true;
        weft_spelling_consider(&suggestion, flag_names[i]);
    }
    if (suggestion.best[0])
        return error_set(error, "unknown option %s; did you mean %s?", name, suggestion.best);
    return error_set(error, "unknown option %s; --help lists them", name);
}

static bool ends_in_weft(const char *path) {
    const char *extension = strrchr(path, '.'), *wanted = ".weft";
    while (extension && *wanted && tolower((unsigned char)*extension) == *wanted)
        extension++, wanted++;
    return !*wanted && !*extension;
}

static bool parse_file(options *options, const char *argument, error_message *error) {
    if (!ends_in_weft(argument))
        return error_set(error, "'%s' is neither an option nor a .weft file", argument);
    if (options->opened_capture)
        return error_set(error, "only one capture can be opened, and '%s' is a second", argument);
    options->opened_capture = argument;
    return true;
}

bool options_parse(options *options, int argument_count, char **arguments, error_message *error) {
    *options = (struct options){.renderer = RENDERER_GL, .width = 1280, .height = 720};
    for (int i = 1; i < argument_count; i++) {
        if (arguments[i][0] != '-') {
            if (!parse_file(options, arguments[i], error))
                return false;
            continue;
        }
        flag given;
        if (!find_flag(arguments[i], &given, error))
            return false;
        const char *equals = strchr(arguments[i], '=');
        const char *value = equals ? equals + 1 : "";
        if (given < FLAG_RENDERER && equals)
            return error_set(error, "%s takes no value", flag_names[given]);
        if (given >= FLAG_RENDERER && !equals) {
            if (++i == argument_count)
                return error_set(error, "%s needs a value", flag_names[given]);
            value = arguments[i];
        }
        if (!apply(options, given, value, error))
            return false;
    }
    return true;
}
