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

void terminal_say(const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    weft_text_vformat(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *at = line; *at; at++) {
        *at = (unsigned char)*at < 0x20 ? '?' : *at;
    }
    progress_clear();
    fprintf(stderr, "weft: %s\n", line);
}

bool terminal_print(weft_buffer *text) {
    progress_clear();
    const bool printed =
        text->failed ? weft_fail("cannot print the results: out of memory")
                     : (fputs(weft_buffer_text(text), stdout) >= 0 && fflush(stdout) == 0) ||
                           weft_fail("cannot print the results: %s", strerror(errno));
    weft_buffer_release(text);
    return printed;
}
