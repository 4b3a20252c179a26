// The log: lines go to standard output and to one listener. Any thread may write.
#pragma once

#include "engine/core/compiler.h"

// LOG_INPUT is the echo of a line that was typed. It may hold a secret, so no module hears it.
typedef enum log_severity { LOG_INFO, LOG_WARNING, LOG_ERROR, LOG_INPUT } log_severity;

// Runs on the writer's thread. `text` may hold several lines, and has no final newline.
typedef void log_listener(void *context, log_severity severity, const char *text);

// Call only while no other thread runs. NULL removes the listener.
void log_set_listener(log_listener *listener, void *context);

// Writes text of any length.
void log_text(log_severity severity, const char *text);

// Cuts the formatted text at 1023 bytes.
void log_format(log_severity severity, const char *format, ...) COMPILER_PRINTF(2, 3);
