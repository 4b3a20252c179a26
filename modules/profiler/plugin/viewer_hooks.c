// The web viewer for the engine: --serve, its console lines, and the log that it shows.
#include "plugin/plugin.h"

#include <weft/viewer.h>

#include <string.h>

enum { LONGEST_MESSAGE = 1000 }; // Weft cuts a message at 1023 bytes

bool plugin_serve(void *context, error_message *error) {
    (void)context;
    weft_viewer_status status;
    weft_viewer_status_get(&status);
    if (status.serving) { // autoexec.lua has started it, with its own options
        return true;
    }
    if (weft_viewer_start(NULL) != 0) {
        return error_set(error, "--serve: %s", weft_last_error());
    }
    weft_viewer_status_get(&status);
    log_format(LOG_INFO, "The viewer is at %s", status.address);
    return true;
}

static void run_remote_line(void *script, const char *line) {
    log_format(LOG_INFO, "web> %s", line);
    script_run_line(script, line);
}

void plugin_run_remote_lines(plugin_state *plugin) {
    if (plugin->script) {
        weft_viewer_run_commands(run_remote_line, plugin->script);
    }
}

// As many whole lines as fit in a message, or else whole characters.
static size_t length_of_message(const char *text) {
    size_t length = strlen(text);
    if (length <= LONGEST_MESSAGE) {
        return length;
    }
    for (length = LONGEST_MESSAGE; length && text[length] != '\n'; length--) {
    }
    size_t cut = LONGEST_MESSAGE;
    for (; cut > LONGEST_MESSAGE - 3 && (text[cut] & 0xc0) == 0x80; cut--) {
    }
    return length ? length : cut;
}

// Messages end up in captures, which get passed around, so the viewer's token is left out.
void plugin_log_line(void *context, log_severity severity, const char *text) {
    static const uint32_t styles[] = {[LOG_WARNING] = WEFT_WARNING, [LOG_ERROR] = WEFT_ERROR};
    static const char token_mark[] = "/?token=";
    (void)context;
    do {
        const char *token = strstr(text, token_mark);
        size_t length = length_of_message(text);
        const bool hides = token && token < text + length;
        length = hides ? (size_t)(token - text) + strlen(token_mark) : length;
        WEFT_MESSAGE_STYLED(styles[severity], "%.*s%s", (int)length, text, hides ? "..." : "");
        text += length;
        text += hides ? strcspn(text, " \t\n") : 0;
        text += *text == '\n';
    } while (*text);
}
