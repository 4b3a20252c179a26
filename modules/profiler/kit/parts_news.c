// The log as messages and notices, the news of files being written, and the web viewer's lines.
#include "kit/parts.h"

#include "base/privacy.h"
#include "base/text.h"
#include "overlay/settings.h"
#include "saving/hitch_saver.h"
#include "saving/whole_run.h"

#include <weft/viewer.h>

enum { POLLS_BETWEEN_REPORTS = 16 };
enum { LONGEST_MESSAGE = 1000 }; // Weft cuts a message at 1023 bytes

void weft_parts_say(const weft_parts *parts, weft_shell_severity severity, const char *format,
                    ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    weft_text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    if (parts->host.log) {
        parts->host.log(parts->host.context, severity, text);
    }
}

uint32_t weft_parts_style(weft_shell_severity severity) {
    if (severity == WEFT_SHELL_ERROR) {
        return WEFT_ERROR;
    }
    return severity == WEFT_SHELL_WARNING ? WEFT_WARNING : 0;
}

// As many whole lines as fit in a message, or else whole characters.
static size_t length_of_message(const char *text) {
    const size_t most = weft_text_length_within(text, LONGEST_MESSAGE);
    if (!text[most]) {
        return most;
    }
    size_t length = most;
    while (length && text[length] != '\n') {
        length--;
    }
    return length ? length : most;
}

static void queue_notice(weft_parts *parts, uint32_t severity, const char *text) {
    weft_mutex_lock(&parts->notices_lock);
    const unsigned count = atomic_load(&parts->notice_count);
    if (count < WEFT_WAITING_NOTICES) {
        parts->notices[count].severity = severity;
        weft_text_copy(parts->notices[count].text, sizeof parts->notices[count].text, text);
        atomic_store(&parts->notice_count, count + 1);
    }
    weft_mutex_unlock(&parts->notices_lock);
}

// What is private is hidden before the text is split, which could cut it in two.
void weft_parts_hear(weft_parts *parts, weft_shell_severity severity, const char *text) {
    const size_t size = strlen(text) + 1;
    const bool is_heard = parts->overlay && severity != WEFT_SHELL_ECHO;
    char *copy = is_heard ? weft_memory_allocate(&parts->memory, size) : NULL;
    if (!copy) {
        return;
    }
    memcpy(copy, text, size);
    weft_privacy_hide(copy, WEFT_SECRET_SUSPECTED);
    const uint32_t style = weft_parts_style(severity);
    if (style) {
        queue_notice(parts, style, copy);
    }
    const char *rest = copy;
    do {
        const size_t length = length_of_message(rest);
        WEFT_MESSAGE_STYLED(style, "%.*s", (int)length, rest);
        rest += length;
        rest += *rest == '\n';
    } while (*rest);
    weft_memory_release(&parts->memory, copy, size);
}

static void show_notices(weft_parts *parts) {
    if (!atomic_load(&parts->notice_count)) {
        return;
    }
    const bool are_read = parts->host.console && weft_console_is_open(parts->host.console);
    weft_mutex_lock(&parts->notices_lock);
    const unsigned count = atomic_exchange(&parts->notice_count, 0);
    for (unsigned i = 0; i < count && !are_read; i++) {
        weft_overlay_notify(parts->overlay, parts->notices[i].severity, parts->notices[i].text);
    }
    weft_mutex_unlock(&parts->notices_lock);
}

static void announce_save(weft_parts *parts) {
    if (weft_capture_saves_made(NULL) == parts->saves_seen) {
        return;
    }
    char text[sizeof "Saved " + WEFT_PATH_SIZE] = "Saved ";
    parts->saves_seen = weft_capture_saves_made(text + strlen(text));
    weft_privacy_hide(text, WEFT_SECRET_CERTAIN);
    weft_overlay_notify(parts->overlay, 0, text);
}

// A task reports how it went only once, so one that the host began is left for the host to ask.
static bool has_task_failed(weft_capture_task task, bool completes) {
    if (!completes && (weft_capture_task_is_running(task) || weft_capture_task_is_hosts(task))) {
        return false;
    }
    return !weft_capture_task_finish(task);
}

static void report_failure(const weft_parts *parts, const char *outcome) {
    weft_parts_say(parts, WEFT_SHELL_ERROR, "%s: %s", outcome, weft_last_error());
}

void weft_parts_report_files(weft_parts *parts, bool completes) {
    if (!weft_whole_run_keep_up() && !weft_whole_run_finish()) {
        report_failure(parts, "The run is not being captured");
    }
    if (has_task_failed(WEFT_TASK_SAVE, completes)) {
        report_failure(parts, "The capture was not saved");
    }
    if (has_task_failed(WEFT_TASK_STREAM, completes)) {
        report_failure(parts, "The stream has stopped");
    }
    if ((completes || !weft_hitch_save_is_running()) && !weft_hitch_saver_stop()) {
        report_failure(parts, "Hitches are no longer being saved");
    }
    if (weft_hitch_saver_take_skip()) {
        weft_parts_say(parts, WEFT_SHELL_WARNING, "%s", weft_last_error());
    }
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
static void run_remote_line(void *context, const char *line) {
    const weft_parts *parts = context;
    const size_t length = length_without_data(line);
    weft_parts_say(parts, WEFT_SHELL_ECHO, "web> %s", line);
    WEFT_MESSAGE("web> %.*s%s", (int)length, line, line[length] ? "..." : "");
    parts->host.run_line(parts->host.context, line);
}

static void complete_remote_line(void *context, const char *line, weft_viewer_completion *out) {
    const weft_parts *parts = context;
    weft_shell_completion found;
    weft_shell_complete(parts->host.shell, line, (int)strlen(line), &found);
    if (!found.count) {
        return;
    }
    out->start = (uint32_t)found.start;
    weft_text_copy(out->replacement, sizeof out->replacement, found.replacement);
    size_t used = 0;
    for (int i = 0; found.count > 1 && i < WEFT_MIN(found.count, WEFT_SHELL_MAX_MATCHES); i++) {
        used += weft_text_copy(out->choices + used, sizeof out->choices - used, found.matches[i]);
        used += weft_text_copy(out->choices + used, sizeof out->choices - used, "  ");
    }
}

static void follow_explain_key(weft_parts *parts) {
    const unsigned version = weft_shell_bindings_version(parts->host.shell);
    if (version != parts->bindings_seen) {
        char key[48];
        parts->bindings_seen = version;
        weft_shell_find_key(parts->host.shell, "prof.explain()", key, sizeof key);
        weft_overlay_set_explain_key(parts->overlay, key);
    }
}

void weft_parts_poll(weft_parts *parts) {
    const unsigned failures = weft_output_failures();
    const bool has_stopped = !weft_whole_run_keep_up();
    const bool is_due = parts->polls++ % POLLS_BETWEEN_REPORTS == 0;
    if (failures != parts->failures_seen) {
        weft_parts_report_blackbox(parts);
    }
    if (has_stopped || failures != parts->failures_seen || is_due) {
        parts->failures_seen = failures;
        weft_parts_report_files(parts, false);
    }
    announce_save(parts);
    if (parts->has_prof) {
        weft_viewer_run_commands(run_remote_line, parts);
        weft_viewer_complete(complete_remote_line, parts);
        follow_explain_key(parts);
    }
    show_notices(parts);
}
