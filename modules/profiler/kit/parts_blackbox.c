// The black box in the user's folder, and the news of a run that died.
#include "kit/parts.h"

#include "base/text.h"
#include "capture/capture.h"
#include "recording/death.h"

#include <weft/blackbox.h>

#define DEATH_KEY "F6"

static void put_lua_string(weft_buffer *line, const char *text) {
    weft_buffer_append(line, "\"", 1);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        const bool is_plain = *at >= ' ' && *at != '"' && *at != '\\';
        weft_buffer_printf(line, is_plain ? "%c" : "\\%03d", *at);
    }
    weft_buffer_append(line, "\"", 1);
}

static void offer_last_death(weft_parts *parts, const char *path) {
    weft_death death = {0};
    weft_capture *capture = weft_capture_open(path, (weft_capture_options){0});
    const bool is_read = capture && weft_recording_death(&capture->recording, &death);
    weft_capture_close(capture);
    if (!is_read) {
        weft_parts_say(parts, WEFT_SHELL_WARNING, "The last run died, but %s", weft_last_error());
        return;
    }
    weft_buffer line = {.memory = &parts->memory};
    weft_buffer_printf(&line, "prof.open(");
    put_lua_string(&line, path);
    weft_buffer_printf(&line, ") prof.explain()");
    weft_shell_bind(parts->host.shell, DEATH_KEY, weft_buffer_text(&line));
    weft_buffer_release(&line);
    weft_parts_say(parts, WEFT_SHELL_WARNING,
                   "The last run died. Press " DEATH_KEY " to open its capture.");
    weft_parts_say(parts, WEFT_SHELL_INFO, "%s: %s", path, death.text);
}

// One that the host has started keeps the host's folder and settings.
void weft_parts_start_blackbox(weft_parts *parts) {
    weft_blackbox_status status;
    if (weft_blackbox_status_get(&status) != 0) {
        return;
    }
    if (!status.running && parts->host.user_dir && *parts->host.user_dir) {
        char folder[WEFT_PATH_SIZE + sizeof "/blackbox"];
        snprintf(folder, sizeof folder, "%s/blackbox", parts->host.user_dir);
        parts->started_blackbox = weft_blackbox_start(folder, NULL) == 0;
        if (!parts->started_blackbox) {
            weft_parts_say(parts, WEFT_SHELL_WARNING, "The black box is off: %s",
                           weft_last_error());
        }
        weft_blackbox_status_get(&status);
    }
    if (*status.last_death) {
        offer_last_death(parts, status.last_death);
    }
}

void weft_parts_report_blackbox(weft_parts *parts) {
    weft_blackbox_status status;
    if (weft_blackbox_status_get(&status) == 0 && *status.error) {
        weft_parts_say(parts, WEFT_SHELL_WARNING, "The black box is not being kept up: %s",
                       status.error);
    }
}
