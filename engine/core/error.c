// Error messages.
#include "engine/core/error.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool error_set(error_message *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

bool error_from_base(error_message *error) {
    return error_set(error, "%s", weft_last_error());
}

_Noreturn void error_fatal(const char *cause) {
    fprintf(stderr, "fatal: %s\n", cause);
    abort();
}
