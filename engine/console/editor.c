// Line editing.
#include "engine/console/editor.h"

#include "engine/core/text.h"

#include <ctype.h>
#include <string.h>

// Returns the length of what is kept, or -1 if that is more than `room`.
static int clean(const char *text, char *kept, int room) {
    int length = 0;
    while (*text) {
        const char *start = text;
        uint32_t codepoint = text_decode(&text);
        if (codepoint == '\t')
            start = " ";
        else if ((codepoint < ' ' && codepoint != '\n') || codepoint == 0x7F ||
                 codepoint == TEXT_REPLACEMENT)
            continue;
        int size = codepoint == '\t' ? 1 : (int)(text - start);
        if (length + size > room)
            return -1;
        memcpy(kept + length, start, (size_t)size);
        length += size;
    }
    return length;
}

bool editor_insert(editor *editor, const char *text) {
    int begin = editor_selection_begin(editor);
    int end = editor_selection_end(editor);
    int following = editor->length - end;
    char kept[EDITOR_CAPACITY];
    int length = clean(text, kept, EDITOR_CAPACITY - 1 - begin - following);
    if (length < 0)
        return false;
    memmove(editor->text + begin + length, editor->text + end, (size_t)following + 1);
    memcpy(editor->text + begin, kept, (size_t)length);
    editor->cursor = editor->anchor = begin + length;
    editor->length = editor->cursor + following;
    return true;
}

void editor_set(editor *editor, const char *text) {
    editor->anchor = 0;
    editor->cursor = editor->length;
    editor_insert(editor, text);
}

static bool in_word(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

static int line_start(const char *text, int at) {
    while (at > 0 && text[at - 1] != '\n')
        at--;
    return at;
}

static int line_end(const char *text, int at) {
    return at + (int)strcspn(text + at, "\n");
}

// The place on the line starting at `start` that is in the same column as `at`.
static int same_column(const char *text, int at, int start) {
    int own_start = line_start(text, at);
    const char *place = text + start;
    for (int left = text_columns(text + own_start, at - own_start); left > 0; left--) {
        if (*place && *place != '\n')
            text_decode(&place);
    }
    return (int)(place - text);
}

static int destination(const char *text, int at, editor_motion motion) {
    int start = line_start(text, at);
    int end = line_end(text, at);
    switch (motion) {
    case EDITOR_LEFT:
        while (at > 0 && text_is_continuation(text[--at])) {
        }
        return at;
    case EDITOR_RIGHT:
        while (text[at] && text_is_continuation(text[++at])) {
        }
        return at;
    case EDITOR_WORD_LEFT:
        while (at > 0 && !in_word(text[at - 1]))
            at--;
        while (at > 0 && in_word(text[at - 1]))
            at--;
        return at;
    case EDITOR_WORD_RIGHT:
        while (text[at] && !in_word(text[at]))
            at++;
        while (in_word(text[at]))
            at++;
        return at;
    case EDITOR_LINE_START:
        return start;
    case EDITOR_LINE_END:
        return end;
    case EDITOR_LINE_UP:
        return start > 0 ? same_column(text, at, line_start(text, start - 1)) : at;
    case EDITOR_LINE_DOWN:
        return text[end] ? same_column(text, at, end + 1) : at;
    }
    return at;
}

bool editor_move(editor *editor, editor_motion motion, bool selecting) {
    int from = editor->cursor;
    editor->cursor = destination(editor->text, from, motion);
    if (!selecting)
        editor->anchor = editor->cursor;
    return editor->cursor != from;
}

void editor_erase(editor *editor, editor_motion motion) {
    if (editor->anchor == editor->cursor)
        editor_move(editor, motion, true);
    editor_insert(editor, "");
}
