// Starts the engine's parts in order, runs the game, and stops them in reverse.
#include "engine/host/host.h"

#include "base/file.h"
#include "engine/core/thread.h"
#include "engine/jobs/job.h"
#include "engine/platform/folders.h"
#include "engine/platform/process.h"
#include "engine/trace.h"

enum { EXIT_FINE, EXIT_FAILED, EXIT_CANNOT_START };

static void forward_log(void *context, log_severity severity, const char *text) {
    host *self = context;
    if (self->console)
        weft_console_log(self->console, (weft_shell_severity)severity, text);
    if (severity == LOG_INPUT)
        return;
    CALL_HOOKS(self, log_line, HOOK_CONTEXT, severity, text)
}

static const engine_module *find_capture_module(const host *self, bool saving) {
    for (const engine_module *const *module = self->modules; *module; module++) {
        if (saving ? (*module)->save_capture : (*module)->open_capture)
            return *module;
    }
    return NULL;
}

static const engine_module *find_serving_module(const host *self) {
    const engine_module *const *module = self->modules;
    while (*module && !(*module)->serve)
        module++;
    return *module;
}

// Everything that can be found wrong before a window opens.
static bool check_options(host *self, error_message *error) {
    options *options = &self->options;
    if (options->capture && !find_capture_module(self, true))
        return error_set(error, "--capture: no module in this build saves captures");
    if (options->opened_capture && !find_capture_module(self, false))
        return error_set(error, "%s: no module in this build opens captures",
                         options->opened_capture);
    if (options->serve && !find_serving_module(self))
        return error_set(error, "--serve: no module in this build serves a viewer");
    if (!options->level)
        options->level = self->game->default_level;
    if (!folders_find_assets(&self->assets_dir, error))
        return false;
    if (!host_check_level(self, options->level, error))
        return false;
    return folders_find_user(&self->user_dir, options->user_dir, error);
}

static bool start_modules(host *self, error_message *error) {
    for (; self->modules[self->module_count]; self->module_count++) {
        const engine_module *module = self->modules[self->module_count];
        self->frame.has_overlay |= module->overlay != NULL;
        if (module->start && !module->start(module->context, error))
            return false;
    }
    return true;
}

static void start_game(host *self) {
    self->script = script_create(NULL);
    host_create_console(self);
    host_add_commands(self);
    self->overlays[0].name = "overlay";
    self->overlays[1].name = "console";
    job_system_start(0);
    self->game_state = self->game->create(self->renderer, self->script);
    self->module_script = (module_script){self->script, script_get_lua(self->script), self->console,
                                          self->user_dir.text, self->assets_dir.text};
    CALL_HOOKS(self, script_ready, HOOK_CONTEXT, &self->module_script)
    CALL_HOOKS(self, renderer_ready, HOOK_CONTEXT, renderer_get_info(self->renderer))
}

static void stop_game(host *self) {
    self->game->destroy(self->game_state);
    job_system_stop();
    renderer_finish(self->renderer);
    CALL_HOOKS(self, renderer_closing, HOOK_CONTEXT)
    for (int i = 0; i < COUNT_OF(self->overlays); i++)
        render_commands_free(&self->overlays[i]);
    weft_console_destroy(self->console);
    self->console = NULL;
    script_destroy(self->script);
}

static void run_autoexec(host *self) {
    file_path path;
    error_message error;
    if (!file_join(&path, self->user_dir.text, "autoexec.lua", &error) ||
        !weft_file_exists(path.text))
        return;
    if (!script_load_file(self->script, path.text, &error) ||
        !script_call(self->script, 0, 0, &error))
        log_text(LOG_ERROR, error.text);
}

static void run_lines(host *self, const option_lines *list) {
    for (int i = 0; i < list->count; i++)
        self->failed |= !script_run_line(self->script, list->lines[i]);
}

// An output that cannot be written is refused before the run, and not after it.
static bool prepare_outputs(host *self, error_message *error) {
    const options *options = &self->options;
    const engine_module *saver = find_capture_module(self, true);
    if (options->screenshot && !host_check_output(self, options->screenshot, error))
        return false;
    if (!options->capture || !saver->begin_capture)
        return true;
    return saver->begin_capture(saver->context, options->capture, error);
}

static void write_outputs(host *self) {
    const options *options = &self->options;
    const engine_module *saver = find_capture_module(self, true);
    error_message error;
    if (options->capture && !saver->save_capture(saver->context, options->capture, &error)) {
        log_text(LOG_ERROR, error.text);
        self->failed = true;
    }
    if (options->screenshot && !host_save_screenshot(self, options->screenshot, &error)) {
        log_text(LOG_ERROR, error.text);
        self->failed = true;
    }
}

// Returns false if the game could not start.
static bool play(host *self, error_message *error) {
    const options *options = &self->options;
    if (!host_load_level(self, options->level, error))
        return false;
    run_autoexec(self);
    const engine_module *opener = find_capture_module(self, false);
    if (options->opened_capture &&
        !opener->open_capture(opener->context, options->opened_capture, error))
        return false;
    const engine_module *server = find_serving_module(self);
    if (options->serve && !server->serve(server->context, error))
        return false;
    if (!prepare_outputs(self, error)) {
        log_text(LOG_ERROR, error->text);
        self->failed = true;
        return true;
    }
    run_lines(self, &options->exec);
    host_run_frames(self);
    run_lines(self, &options->exec_at_exit);
    write_outputs(self);
    return true;
}

static bool run(host *self, error_message *error) {
    TRACE_THREAD("Main", THREAD_GROUP_MAIN);
    log_set_listener(forward_log, self);
    bool started = host_start_renderer(self, error);
    if (started) {
        start_game(self);
        started = play(self, error);
        stop_game(self);
        renderer_destroy(self->renderer);
    }
    if (self->window)
        window_close(self->window);
    log_set_listener(NULL, NULL);
    return started;
}

int engine_main(int argument_count, char **arguments, const engine_game *game,
                const engine_module *const *modules) {
    host self = {.game = game, .modules = modules};
    error_message error;
    bool started = options_parse(&self.options, argument_count, arguments, &error);
    process_prepare(self.options.headless);
    if (started && self.options.help) {
        fputs(options_usage, stdout);
        return EXIT_FINE;
    }
    started = started && check_options(&self, &error);
    started = started && start_modules(&self, &error);
    started = started && run(&self, &error);
    while (self.module_count > 0) {
        const engine_module *module = modules[--self.module_count];
        if (module->stop)
            module->stop(module->context);
        if (module->has_failed)
            self.failed |= module->has_failed(module->context);
    }
    if (!started) {
        fprintf(stderr, "weft-game: %s\n", error.text);
        return EXIT_CANNOT_START;
    }
    return self.failed ? EXIT_FAILED : EXIT_FINE;
}
