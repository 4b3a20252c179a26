// The log. One stdio call an entry keeps the entries of different threads apart.
#include "engine/core/log.h"

#include <stdarg.h>
#include <stdio.h>

static log_listener *current_listener;
static void *listener_context;

void log_set_listener(log_listener *listener, void *context) {
    current_listener = listener;
    listener_context = context;
}

void log_text(log_severity severity, const char *text) {
    static const char *const prefixes[] = {"", "warning: ", "error: ", ""};
    printf("%s%s\n", prefixes[severity], text);
    fflush(stdout);
    if (current_listener)
        current_listener(listener_context, severity, text);
}

void log_format(log_severity severity, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    log_text(severity, text);
}
