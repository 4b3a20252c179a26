// The text being typed into the console: UTF-8, on one or more lines, with a selection.
#pragma once

#include <stdbool.h>

enum { EDITOR_CAPACITY = 4096 }; // bytes, with the final zero

// Zeroed, it is empty. The selection lies between the anchor and the cursor.
typedef struct editor {
    char text[EDITOR_CAPACITY];
    int length;
    int cursor, anchor; // byte offsets, at the start of a character
} editor;

typedef enum editor_motion {
    EDITOR_LEFT,
    EDITOR_RIGHT,
    EDITOR_WORD_LEFT,
    EDITOR_WORD_RIGHT,
    EDITOR_LINE_START,
    EDITOR_LINE_END,
    EDITOR_LINE_UP,
    EDITOR_LINE_DOWN,
} editor_motion;

// Replaces the selection. Tabs become spaces, and control characters other than newlines and
// malformed bytes are left out. Returns false, changing nothing, if the text does not fit.
bool weft_editor_insert(editor *editor, const char *text);
void weft_editor_set(editor *editor, const char *text);

// Returns false if there was nowhere to go.
bool weft_editor_move(editor *editor, editor_motion motion, bool selecting);

// Erases the selection or, with none, as far as the motion goes.
void weft_editor_erase(editor *editor, editor_motion motion);

static inline int editor_selection_begin(const editor *editor) {
    return editor->anchor < editor->cursor ? editor->anchor : editor->cursor;
}

static inline int editor_selection_end(const editor *editor) {
    return editor->anchor < editor->cursor ? editor->cursor : editor->anchor;
}
