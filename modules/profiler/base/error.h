// The message behind weft_last_error.
#pragma once

#include <weft/weft.h>

// Sets this thread's message and returns false. An argument may be the current message.
bool weft_fail(const char *format, ...) WEFT_PRINTF_(1);
