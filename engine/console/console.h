// The drop-down Lua console. Main thread only, except for console_log.
#pragma once

#include "engine/core/log.h"
#include "engine/render/font.h"
#include "engine/script/script.h"

typedef struct console console;

// Adds the console's commands, and binds the key left of 1.
console *console_create(script *script, const char *user_dir);
void console_destroy(console *console);

bool console_is_open(const console *console);
void console_log(console *console, log_severity severity, const char *text);

// Whether this press should run its key binding ahead of everything else: the console's own key
// always does, and a function key does while the console is open.
bool console_yields_key(const console *console, const input_event *event);

// While open, the console takes all typing, and the mouse where it covers the window.
bool console_input(console *console, const input_event *event);

void console_draw(console *console, render_commands *commands, font *font, int width, int height,
                  float scale);
