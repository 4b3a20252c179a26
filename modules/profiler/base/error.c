// The message behind weft_last_error.
#include "base/error.h"

#include "base/compiler.h"
#include "base/text.h"

#include <stdarg.h>
#include <string.h>

// Small, because it shares the reserve that a library opened at run time has for thread-locals.
static WEFT_THREAD_LOCAL char last_error[400];

WEFT_OUT_OF_LINE bool weft_fail(const char *format, ...) {
    char message[sizeof last_error];
    va_list arguments;
    va_start(arguments, format);
    size_t length = weft_text_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(WEFT_OWN_COPY(last_error), message, length + 1);
    return false;
}

WEFT_OUT_OF_LINE const char *weft_last_error(void) {
    return WEFT_OWN_COPY(last_error);
}
