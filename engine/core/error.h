// How a function says why it failed.
#pragma once

#include "engine/core/compiler.h"

#include <stdbool.h>

typedef struct error_message {
    char text[512];
} error_message;

// Always returns false, so that a failing function can end with `return error_set(...)`.
bool error_set(error_message *error, const char *format, ...) COMPILER_PRINTF(2, 3);

// The same for a call into base/ that has failed, with its message.
bool error_from_base(error_message *error);

// For when the system has run out of memory or threads: prints the cause and aborts.
_Noreturn void error_fatal(const char *cause);
