// Joins the console to the engine's input, clipboard, font and command buffers.
#include "engine/host/host.h"

#include "engine/core/memory.h"
#include "engine/trace.h"

#include <stddef.h>

_Static_assert(sizeof(weft_console_quad) == sizeof(render_quad) &&
                   offsetof(weft_console_quad, u0) == offsetof(render_quad, u0) &&
                   offsetof(weft_console_quad, color) == offsetof(render_quad, color),
               "quads pass between the console and the engine as they are");
_Static_assert((int)WEFT_SHELL_SHIFT == INPUT_SHIFT && (int)WEFT_SHELL_CONTROL == INPUT_CONTROL &&
                   (int)WEFT_SHELL_ALT == INPUT_ALT && (int)WEFT_SHELL_KEY_COUNT == KEY_COUNT,
               "so do modifiers and keys");

static void run_line(void *script, const char *line) {
    TRACE_BEGIN(zone, "script", "console line");
    script_run_line(script, line);
    TRACE_END(zone);
}

static void set_clipboard(void *script, const char *text) {
    (void)script;
    window_set_clipboard(text);
}

static void ask_clipboard(void *script, weft_console *console) {
    (void)script;
    char *text = window_get_clipboard();
    weft_console_paste(console, text);
    memory_free(text);
}

void host_create_console(host *host) {
    host->console = weft_console_create(&(weft_console_config){
        .shell = script_get_shell(host->script),
        .history_folder = host->user_dir.text,
        .context = host->script,
        .run_line = run_line,
        .set_clipboard = set_clipboard,
        .ask_clipboard = ask_clipboard,
    });
    if (!host->console)
        error_fatal(weft_last_error());
}

weft_console_event host_console_event(const input_event *event) {
    static const weft_console_event_kind kinds[] = {
        [INPUT_KEY_DOWN] = WEFT_CONSOLE_KEY_DOWN,  [INPUT_KEY_UP] = WEFT_CONSOLE_KEY_UP,
        [INPUT_TEXT] = WEFT_CONSOLE_TEXT,          [INPUT_MOUSE_MOVE] = WEFT_CONSOLE_POINTER,
        [INPUT_MOUSE_DOWN] = WEFT_CONSOLE_POINTER, [INPUT_MOUSE_UP] = WEFT_CONSOLE_POINTER,
        [INPUT_MOUSE_WHEEL] = WEFT_CONSOLE_WHEEL,
    };
    return (weft_console_event){.kind = kinds[event->kind],
                                .key = (int)event->key,
                                .modifiers = event->modifiers,
                                .symbol = event->symbol,
                                .text = event->text,
                                .y = event->y,
                                .wheel = event->wheel_y};
}

void host_draw_console(host *host, const engine_frame *frame, render_commands *commands) {
    if (!weft_console_is_open(host->console))
        return;
    TRACE_BEGIN(zone, "engine", "lay out console");
    weft_console_font font = weft_atlas_for_console(renderer_get_font(host->renderer));
    weft_console_screen screen = {frame->width, frame->height, frame->scale, .font = font};
    const weft_console_quad *quads;
    size_t count = weft_console_draw(host->console, &screen, &quads);
    render_quads(commands, (const render_quad *)quads, (int)count);
    TRACE_END(zone);
}
