// Progress, messages and results.
#include "cli/terminal.h"

#include "base/error.h"
#include "base/os.h"
#include "base/text.h"
#include "cli/shell.h"

#include <errno.h>
#include <stdio.h>

enum { PROGRESS_DELAY_NS = 300000000, PROGRESS_PERIOD_NS = 100000000 };

static bool progress_is_shown;
static bool stdout_is_output, stderr_is_output;

void progress_show(void *activity, uint64_t done, uint64_t total) {
    static uint64_t due;
    const uint64_t now = weft_os_monotonic_ns();
    if (!due) {
        due = shell_shows_progress() ? now + PROGRESS_DELAY_NS : UINT64_MAX;
    }
    if (now < due) {
        return;
    }
    due = now + PROGRESS_PERIOD_NS;
    progress_is_shown = true;
    fprintf(stderr, "\r%s %s%s\033[K", (const char *)activity,
            total ? weft_format_fixed(100.0 * (double)done / (double)total, 0).text
                  : weft_format_bytes((double)done).text,
            total ? "%" : "");
}

static void show_format_progress(void *unused, const char *activity, uint64_t done,
                                 uint64_t total) {
    (void)unused;
    progress_show((void *)activity, done, total);
}

const weft_progress terminal_progress = {.show = show_format_progress};

void progress_clear(void) {
    if (progress_is_shown) {
        fputs("\r\033[K", stderr);
        progress_is_shown = false;
    }
}

static void say_line(const char *format, va_list arguments) {
    char line[1024];
    weft_text_vformat(line, sizeof line, format, arguments);
    for (char *at = line; *at; at++) {
        *at = (unsigned char)*at < 0x20 ? '?' : *at;
    }
    progress_clear();
    fprintf(stderr, "weft: %s\n", line);
}

void terminal_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say_line(format, arguments);
    va_end(arguments);
}

void terminal_report(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!stderr_is_output) {
        say_line(format, arguments);
    }
    va_end(arguments);
}

void terminal_avoid(const char *output_path) {
    stdout_is_output = shell_is_stream(output_path, stdout);
    stderr_is_output = shell_is_stream(output_path, stderr);
}

static bool print_results(weft_buffer *text) {
    if (text->failed) {
        return weft_fail("cannot print the results: out of memory");
    }
    if (stdout_is_output && stderr_is_output) {
        return true;
    }
    FILE *stream = stdout_is_output ? stderr : stdout;
    return (fputs(weft_buffer_text(text), stream) >= 0 && fflush(stream) == 0) ||
           weft_fail("cannot print the results: %s", strerror(errno));
}

bool terminal_print(weft_buffer *text) {
    progress_clear();
    const bool printed = print_results(text);
    weft_buffer_release(text);
    return printed;
}
