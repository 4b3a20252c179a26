// Private to console/: what its input and its drawing share.
#pragma once

#include "base/os.h"
#include "console/console.h"
#include "console/editor.h"
#include "console/history.h"
#include "console/scrollback.h"
#include "console/shell_state.h"

struct weft_console {
    weft_console_config host;
    weft_shell *shell;
    bool open;

    editor input;
    console_history history;
    int history_age;             // 0: the draft; 1: the newest entry
    char draft[EDITOR_CAPACITY]; // what was being typed before going into the history
    weft_shell_completion completion;
    char composition[256]; // an input method's unfinished text

    weft_mutex output_lock;
    scrollback output;
    int scroll; // rows back from the newest

    // As last drawn.
    WEFT_ARRAY(weft_console_quad) quads;
    weft_console_caret caret;
    float bottom;
    int visible_rows, columns;
};
