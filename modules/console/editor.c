// Line editing.
#include "console/editor.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

// Returns the length of what is kept, or -1 if that is more than `room`.
static int clean(const char *text, char *kept, int room) {
    int length = 0;
    for (const char *end = text + strlen(text); text < end;) {
        const char *start = text;
        uint32_t codepoint = weft_text_next(&text, end);
        if (codepoint == '\t')
            start = " ";
        else if ((codepoint < ' ' && codepoint != '\n') || codepoint == 0x7F ||
                 codepoint == WEFT_REPLACEMENT_CHARACTER)
            continue;
        int size = codepoint == '\t' ? 1 : (int)(text - start);
        if (length + size > room)
            return -1;
        memcpy(kept + length, start, (size_t)size);
        length += size;
    }
    return length;
}

bool weft_editor_insert(editor *editor, const char *text) {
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

void weft_editor_set(editor *editor, const char *text) {
    editor->anchor = 0;
    editor->cursor = editor->length;
    weft_editor_insert(editor, text);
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
    size_t column = weft_text_characters_in(text + own_start, (size_t)(at - own_start));
    const char *place = text + start, *end = text + line_end(text, start);
    for (; column > 0 && place < end; column--)
        weft_text_next(&place, end);
    return (int)(place - text);
}

static int destination(const char *text, int at, editor_motion motion) {
    int start = line_start(text, at);
    int end = line_end(text, at);
    switch (motion) {
    case EDITOR_LEFT:
        while (at > 0 && weft_text_is_continuation(text[--at])) {
        }
        return at;
    case EDITOR_RIGHT:
        while (text[at] && weft_text_is_continuation(text[++at])) {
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

bool weft_editor_move(editor *editor, editor_motion motion, bool selecting) {
    int from = editor->cursor;
    editor->cursor = destination(editor->text, from, motion);
    if (!selecting)
        editor->anchor = editor->cursor;
    return editor->cursor != from;
}

void weft_editor_erase(editor *editor, editor_motion motion) {
    if (editor->anchor == editor->cursor)
        weft_editor_move(editor, motion, true);
    weft_editor_insert(editor, "");
}
