// Private to console/: what its input and its drawing share.
#pragma once

#include "engine/console/console.h"
#include "engine/console/editor.h"
#include "engine/console/history.h"
#include "engine/console/scrollback.h"
#include "engine/core/thread.h"

struct console {
    script *script;
    bool open;

    editor input;
    console_history history;
    int history_age;             // 0: the draft; 1: the newest entry
    char draft[EDITOR_CAPACITY]; // what was being typed before going into the history
    script_completion completion;

    weft_mutex output_lock;
    scrollback output;
    int scroll; // rows back from the newest

    // As last drawn.
    float bottom;
    int visible_rows, columns;
};
