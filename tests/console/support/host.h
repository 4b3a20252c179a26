// A host for the console that has nothing of the engine: plain Lua, a log and four named keys.
#pragma once

#include "console/console.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define assert_contains(text, part)                              \
    do {                                                         \
        if (!strstr((text), (part)))                             \
            fail_msg("\"%s\" is not in \"%s\"", (part), (text)); \
    } while (0)

enum { TEST_KEY_W = 26, TEST_KEY_SPACE = 44 };

extern weft_memory test_memory;

weft_shell *open_shell(void);
// As a cmocka teardown's result: not 0 if anything is left on Lua's stack, or allocated.
int close_shell(weft_shell *shell);

// Starts collecting the shell's log afresh.
void capture_log(void);
// The lines since then, each ending in a newline.
const char *captured_log(void);
