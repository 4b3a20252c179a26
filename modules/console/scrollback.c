// The ring of output lines.
#include "console/scrollback.h"

#include "base/text.h"
#include "base/text_width.h"

#include <string.h>

enum { TAB_WIDTH = 4 };

static scrollback_line *start_line(scrollback *scrollback, weft_shell_severity severity) {
    scrollback_line *line = &scrollback->lines[scrollback->next];
    scrollback->next = (scrollback->next + 1) % SCROLLBACK_LINES;
    scrollback->count += scrollback->count < SCROLLBACK_LINES;
    *line = (scrollback_line){.severity = severity};
    return line;
}

void weft_scrollback_add(scrollback *scrollback, weft_shell_severity severity, const char *text) {
    scrollback_line *line = start_line(scrollback, severity);
    for (const char *end = text + strlen(text); text < end;) {
        const char *bytes = text;
        uint32_t codepoint = weft_text_next(&text, end);
        int size = (int)(text - bytes);
        if (codepoint == '\t') {
            bytes = "    ";
            size = TAB_WIDTH - (int)weft_text_columns(line->text) % TAB_WIDTH;
        } else if (codepoint < ' ') {
            size = 0;
        }
        if (codepoint == '\n' || line->length + size > SCROLLBACK_LINE_BYTES)
            line = start_line(scrollback, severity);
        memcpy(line->text + line->length, bytes, (size_t)size);
        line->length += size;
    }
}

const scrollback_line *weft_scrollback_get(const scrollback *scrollback, int age) {
    return &scrollback->lines[(scrollback->next - 1 - age + SCROLLBACK_LINES) % SCROLLBACK_LINES];
}
