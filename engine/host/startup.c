// Opens the window and its renderer. If that fails, it finds out which other renderers would start.
#include "engine/host/host.h"

#include <stdio.h>
#include <string.h>

static bool open_renderer(host *self, window_config window, renderer_config renderer,
                          error_message *error) {
    window.api = renderer.kind == RENDERER_GL                           ? WINDOW_GL
                 : renderer.kind == RENDERER_VULKAN && !window.headless ? WINDOW_VULKAN
                                                                        : WINDOW_NATIVE;
    renderer.window = self->window = window_open(&window, error);
    self->renderer = self->window ? renderer_create(&renderer, error) : NULL;
    if (self->window && !self->renderer) {
        window_close(self->window);
        self->window = NULL;
    }
    return self->renderer != NULL;
}

static bool can_start(window_config window, renderer_kind kind) {
    host trial = {0};
    error_message ignored;
    window.hidden = true;
    if (!renderer_is_built(kind, &ignored) ||
        !open_renderer(&trial, window, (renderer_config){.kind = kind}, &ignored))
        return false;
    renderer_destroy(trial.renderer);
    window_close(trial.window);
    return true;
}

static void forward_render_event(void *context, const render_event *event) {
    host *self = context;
    CALL_HOOKS(self, render_event, HOOK_CONTEXT, event)
}

bool host_start_renderer(host *host, error_message *error) {
    const options *options = &host->options;
    window_config window = {host->game->title, options->width, options->height, options->headless,
                            .no_vsync = options->no_vsync};
    renderer_config renderer = {options->renderer, NULL, forward_render_event, host};
    error_message cause;
    if (open_renderer(host, window, renderer, &cause))
        return true;
    char others[64] = "";
    for (renderer_kind kind = 0; kind < RENDERER_NULL; kind++) {
        size_t used = strlen(others);
        if (kind != options->renderer && can_start(window, kind))
            snprintf(others + used, sizeof others - used, "%s--renderer %s", used ? " or " : "",
                     renderer_name(kind));
    }
    return error_set(error, "%.400s\nweft-game: %s starts here", cause.text,
                     others[0] ? others : "no other renderer");
}
