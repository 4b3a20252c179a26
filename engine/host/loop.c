// The frame loop: input, fixed ticks, update, drawing, and the frame limit.
#include "engine/host/host.h"

#include "engine/core/memory.h"
#include "engine/core/thread.h"
#include "engine/trace.h"

#include <math.h>

static void run_binding(host *self, const input_event *event) {
    window_discard_key_text(self->window);
    if (event->repeat)
        return;
    TRACE_BEGIN(zone, "script", "key binding");
    TRACE_LABEL(zone, "%s", event->key_name);
    weft_shell_run_binding(script_get_shell(self->script), (int)event->key, event->modifiers);
    TRACE_END(zone);
}

static bool offer_to_modules(host *self, const input_event *event, bool is_release) {
    for (int i = 0; i < self->module_count; i++) {
        const engine_module *module = self->modules[i];
        if (module->input && module->input(module->context, event) && !is_release)
            return true;
    }
    return false;
}

static void dispatch(host *self, const input_event *event) {
    if (event->kind == INPUT_PAD_DOWN || event->kind == INPUT_PAD_UP) {
        if (!offer_to_modules(self, event, event->kind == INPUT_PAD_UP))
            self->game->input(self->game_state, event);
        return;
    }
    bool is_press = event->kind == INPUT_KEY_DOWN;
    bool is_release = event->kind == INPUT_KEY_UP || event->kind == INPUT_MOUSE_UP;
    weft_console_event typed = host_console_event(event);
    if (is_press && weft_console_yields_key(self->console, &typed)) {
        run_binding(self, event);
        return;
    }
    if (weft_console_input(self->console, &typed) && !is_release)
        return;
    if (event->kind == INPUT_COMPOSITION) // the console draws it, wherever the caret is
        return;
    if (offer_to_modules(self, event, is_release))
        return;
    weft_shell *shell = script_get_shell(self->script);
    if (is_press && weft_shell_is_bound(shell, typed.key, typed.modifiers, NULL))
        run_binding(self, event);
    else
        self->game->input(self->game_state, event);
}

static void measure_window(host *self) {
    window_metrics metrics = window_get_metrics(self->window);
    self->frame.width = metrics.width;
    self->frame.height = metrics.height;
    self->frame.scale = self->options.scale > 0 ? self->options.scale : metrics.scale;
}

static void simulate(host *self) {
    self->busy = true;
    self->unticked_seconds += self->frame.seconds;
    while (self->unticked_seconds >= 1.0F / ENGINE_TICK_RATE) {
        self->unticked_seconds -= 1.0F / ENGINE_TICK_RATE;
        TRACE_BEGIN(tick, "engine", "tick");
        self->game->tick(self->game_state);
        TRACE_END(tick);
        TRACE_FRAME_SET("simulation");
    }
    self->game->update(self->game_state, &self->frame);
    self->busy = false;
}

static void draw_overlays(host *self, const engine_frame *frame) {
    font *font = renderer_get_font(self->renderer);
    for (int i = 0; i < COUNT_OF(self->overlays); i++)
        render_commands_reset(&self->overlays[i]);
    module_overlay overlay = {&self->overlays[0], font,           frame->width,  frame->height,
                              frame->scale,       frame->seconds, self->renderer};
    CALL_HOOKS(self, overlay, HOOK_CONTEXT, &overlay)
    host_draw_console(self, frame, &self->overlays[1]);
    if (self->overlays[0].quad_count + self->overlays[1].quad_count > 0) {
        renderer_submit(self->renderer, &(render_pass){.name = "overlays",
                                                       .buffers = self->overlays,
                                                       .buffer_count = COUNT_OF(self->overlays)});
    }
}

static void draw(host *self, const engine_frame *frame) {
    self->busy = true;
    renderer_begin_frame(self->renderer, frame->width, frame->height);
    self->game->draw(self->game_state, frame);
    draw_overlays(self, frame);
    renderer_end_frame(self->renderer);
    self->busy = false;
}

bool host_check_output(const host *host, const char *path, error_message *error) {
    for (int i = 0; i < host->module_count; i++) {
        const engine_module *module = host->modules[i];
        if (module->check_output && !module->check_output(module->context, path, error))
            return false;
    }
    return true;
}

bool host_save_screenshot(host *host, const char *path, error_message *error) {
    if (host->busy)
        return error_set(error, "a screenshot cannot be taken from a level's script or an overlay");
    if (!host_check_output(host, path, error))
        return false;
    measure_window(host);
    engine_frame still = host->frame;
    still.seconds = 0;
    draw(host, &still);
    if (!renderer_save_screenshot(host->renderer, path, error))
        return false;
    log_format(LOG_INFO, "Saved %s", path);
    return true;
}

static void run_frame(host *self) {
    TRACE_BEGIN(zone, "engine", "input");
    for (input_event event; window_poll(self->window, &event);)
        dispatch(self, &event);
    host_follow_typing(self);
    self->quitting |= window_close_requested(self->window);
    measure_window(self);
    TRACE_NEXT(zone, "engine", "update");
    simulate(self);
    script_collect(self->script);
    TRACE_NEXT(zone, "engine", "draw");
    draw(self, &self->frame);
    TRACE_END(zone);
    renderer_present(self->renderer);
    TRACE_PLOT_BYTES("engine heap", memory_get_usage().live_bytes);
}

// Vsync sets the pace where it works. A software driver has none, and needs its cores left free.
static void limit_frame_rate(const host *self, double frame_start) {
    double period = renderer_get_info(self->renderer)->software ? 1.0 / 60 : 1.0 / 500;
    double spare = frame_start + period - thread_now();
    if (spare > 0) {
        TRACE_BEGIN_IDLE(zone, "engine", "frame limit");
        thread_sleep(spare);
        TRACE_END(zone);
    }
}

void host_run_frames(host *host) {
    bool headless = host->options.headless;
    double previous_start = thread_now();
    while (!host->quitting) {
        double start = thread_now();
        host->frame.seconds = headless ? 1.0F / 60 : fminf((float)(start - previous_start), 0.1F);
        previous_start = start;
        run_frame(host);
        if (!headless)
            limit_frame_rate(host, start);
        CALL_HOOKS(host, frame_end, HOOK_CONTEXT, host->frame.number)
        if (++host->frame.number == host->options.frames) {
            CALL_HOOKS(host, frames_finished, HOOK_CONTEXT)
            host->quitting = true;
        }
    }
    renderer_finish(host->renderer);
}
