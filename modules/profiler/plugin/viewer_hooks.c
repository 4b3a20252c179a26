// The web viewer for the engine: --serve, its console lines, and the log that it shows.
#include "plugin/plugin.h"

#include "base/privacy.h"
#include "engine/core/memory.h"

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

// The length of the part before the first string, or the first word long enough to be a secret.
static size_t length_without_data(const char *line) {
    size_t length = 0;
    while (line[length] && !strchr("\"'[", line[length])) {
        const size_t word = weft_secret_span(line + length);
        if (word >= WEFT_MIN_SECRET) {
            break;
        }
        length += word ? word : 1;
    }
    return length;
}

// The page's console shows the recording's messages, so only the start of the line goes back to it.
static void run_remote_line(void *script, const char *line) {
    const size_t length = length_without_data(line);
    log_format(LOG_INPUT, "web> %s", line);
    WEFT_MESSAGE("web> %.*s%s", (int)length, line, line[length] ? "..." : "");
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

// What is private is hidden before the text is split, which could cut it in two.
void plugin_log_line(void *context, log_severity severity, const char *text) {
    static const uint32_t styles[] = {[LOG_WARNING] = WEFT_WARNING, [LOG_ERROR] = WEFT_ERROR};
    (void)context;
    char *copy = memory_copy_string(text);
    weft_privacy_hide(copy, WEFT_SECRET_SUSPECTED);
    const char *rest = copy;
    do {
        const size_t length = length_of_message(rest);
        WEFT_MESSAGE_STYLED(styles[severity], "%.*s", (int)length, rest);
        rest += length;
        rest += *rest == '\n';
    } while (*rest);
    memory_free(copy);
}
