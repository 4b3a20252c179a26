// What the engine's and the game's tests share: cmocka, a captured log and scratch files.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#define assert_contains(text, part)                              \
    do {                                                         \
        if (!strstr((text), (part)))                             \
            fail_msg("\"%s\" is not in \"%s\"", (part), (text)); \
    } while (0)

// Starts collecting the log afresh. Only the main thread may log meanwhile.
void capture_log(void);
// The lines since then, each ending in a newline.
const char *captured_log(void);

// A folder that is removed at exit. The paths are valid until the next call.
const char *scratch_folder(void);
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *contents);
