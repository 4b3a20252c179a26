// The life of the shared parts, and their place in a console.
#include "kit/parts.h"

#include "base/error.h"
#include "base/text.h"
#include "overlay/settings.h"
#include "saving/live_capture.h"
#include "script/completion.h"

#include <weft/blackbox.h>
#include <weft/capture.h>
#include <weft/lua.h>
#include <weft/watch.h>

static const struct {
    const char *key, *line;
} default_keys[] = {
    {"F1", "prof.toggle()"},
    {"F2", "prof.next_view()"},
    {"F3", "prof.toggle_pause()"},
    {"F4", "prof.explain()"},
    {"F5", "prof.save()"},
    {"Shift+F1", "prof.navigate()"},
    {"Shift+F2", "prof.previous_view()"},
};

// One that the host has started keeps the host's settings. If it cannot start, Status says why.
static bool start_watcher(void) {
    weft_watch_status status;
    if (weft_watch_status_get(&status) == 0 && status.running) {
        return false;
    }
    return weft_watch_start(NULL) == 0;
}

bool weft_parts_start(weft_parts *parts) {
    parts->overlay = weft_overlay_create();
    if (!parts->overlay) {
        return false;
    }
    weft_memory_init(&parts->memory, NULL, SIZE_MAX);
    weft_mutex_init(&parts->notices_lock);
    parts->failures_seen = weft_output_failures();
    parts->saves_seen = weft_capture_saves_made(NULL);
    parts->started_watcher = start_watcher();
    return true;
}

static void complete_argument(void *context, int argument,
                              const weft_shell_candidates *candidates) {
    const weft_parts_command *command = context;
    const weft_offers offers = {candidates->offer, candidates->context, candidates->typed,
                                candidates->first};
    weft_prof_complete(command->lua, command->about, argument, &offers);
}

static bool describe_commands(weft_parts *parts) {
    const weft_lua_command *about;
    for (size_t i = 0; (about = weft_lua_command_at(i)); i++) {
        const weft_parts_command command = {parts->host.lua, about};
        if (!weft_array_append(&parts->memory, &parts->commands, command)) {
            return weft_fail("cannot add commands: out of memory");
        }
    }
    for (size_t i = 0; i < parts->commands.count; i++) {
        about = parts->commands.items[i].about;
        const weft_shell_command described = {.name = about->name,
                                              .signature = about->signature,
                                              .help = about->help,
                                              .example = about->example,
                                              .complete = complete_argument};
        if (!weft_shell_add_commands(parts->host.shell, &described, 1, &parts->commands.items[i])) {
            return false;
        }
        weft_shell_set_topic(parts->host.shell, about->name, weft_prof_topic(about));
    }
    return true;
}

bool weft_parts_join(weft_parts *parts, const weft_parts_host *host) {
    parts->host = *host;
    const weft_lua_config config = {
        .overlay = parts->overlay, .user_dir = host->user_dir, .assets_dir = host->assets_dir};
    if ((weft_lua_open)(host->lua, &config) != 0 || !describe_commands(parts)) {
        return false;
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(default_keys); i++) {
        weft_shell_bind(host->shell, default_keys[i].key, default_keys[i].line);
    }
    weft_overlay_leave_chords_to_host(parts->overlay);
    parts->has_prof = true;
    // Whatever every host should run, and needs the user's folder or `prof` for, starts here.
    weft_parts_start_blackbox(parts);
    return true;
}

void weft_parts_leave(weft_parts *parts) {
    parts->has_prof = false;
    parts->host = (weft_parts_host){.context = parts->host.context, .log = parts->host.log};
}

void weft_parts_stop(weft_parts *parts, bool ends_session) {
    weft_parts_report_files(parts, ends_session);
    if (parts->started_blackbox && !ends_session) {
        weft_blackbox_stop();
    }
    if (parts->started_watcher && !ends_session) {
        weft_watch_stop();
    }
    weft_overlay_destroy(parts->overlay);
    weft_array_release(&parts->memory, &parts->commands);
    weft_mutex_destroy(&parts->notices_lock);
    *parts = (weft_parts){0};
}

bool weft_parts_set_level(weft_parts *parts, const char *level) {
    weft_hitch_excuse();
    weft_capture_set_detail("level", level);
    if (!parts->has_prof) {
        weft_section(level);
        return true;
    }
    if (weft_lua_set_level(parts->host.lua, level) == 0) {
        return true;
    }
    char cause[1024];
    weft_text_copy(cause, sizeof cause, weft_last_error());
    weft_parts_say(parts, WEFT_SHELL_WARNING, "%s", cause);
    return weft_fail("%s", cause);
}
