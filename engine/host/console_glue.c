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

static bool may_begin_typing(void *context, const input_event *press) {
    const host *self = context;
    if (!self->console)
        return false;
    if (press->kind == INPUT_KEY_DOWN &&
        weft_console_is_own_key(self->console, (int)press->key, press->modifiers))
        return true;
    for (int i = 0; i < self->module_count; i++) {
        const engine_module *module = self->modules[i];
        if (module->may_begin_typing && module->may_begin_typing(module->context, press))
            return true;
    }
    return false;
}

static bool find_caret(const host *self, weft_console_caret *caret) {
    if (weft_console_is_open(self->console)) {
        *caret = weft_console_get_caret(self->console);
        return true;
    }
    for (int i = 0; i < self->module_count; i++) {
        const engine_module *module = self->modules[i];
        if (module->is_typing && module->is_typing(module->context, caret))
            return true;
    }
    return false;
}

void host_follow_typing(host *host) {
    if (find_caret(host, &host->caret)) {
        window_begin_typing(host->window, host->caret.x, host->caret.y, host->caret.height);
    } else {
        host->caret = (weft_console_caret){0};
        weft_console_input(host->console,
                           &(weft_console_event){WEFT_CONSOLE_COMPOSITION, .text = ""});
        window_end_typing(host->window);
    }
}

void host_create_console(host *host) {
    window_set_typing_test(host->window, may_begin_typing, host);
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
        [INPUT_MOUSE_WHEEL] = WEFT_CONSOLE_WHEEL,  [INPUT_COMPOSITION] = WEFT_CONSOLE_COMPOSITION,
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
    if (!weft_console_is_open(host->console) && !host->caret.height)
        return;
    TRACE_BEGIN(zone, "engine", "lay out console");
    weft_console_font font = weft_atlas_for_console(renderer_get_font(host->renderer));
    weft_console_screen screen = {frame->width, frame->height, frame->scale, font, host->caret};
    const weft_console_quad *quads;
    size_t count = weft_console_draw(host->console, &screen, &quads);
    render_quads(commands, (const render_quad *)quads, (int)count);
    TRACE_END(zone);
}
