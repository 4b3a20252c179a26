// The console's past output: a ring of lines. The caller does the locking.
#pragma once

#include "console/shell.h"

// Past the first limit the oldest line goes. A longer line than the second continues on the next.
enum { SCROLLBACK_LINES = 2000, SCROLLBACK_LINE_BYTES = 500 };

typedef struct scrollback_line {
    weft_shell_severity severity;
    int length;
    char text[SCROLLBACK_LINE_BYTES + 1];
} scrollback_line;

// Zeroed, it is empty.
typedef struct scrollback {
    scrollback_line lines[SCROLLBACK_LINES];
    int next, count;
} scrollback;

// Splits the text at newlines and expands its tabs.
void weft_scrollback_add(scrollback *scrollback, weft_shell_severity severity, const char *text);

// Age 0 is the newest line.
const scrollback_line *weft_scrollback_get(const scrollback *scrollback, int age);
