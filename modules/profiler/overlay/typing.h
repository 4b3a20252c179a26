// For hosts that keep text input off until it is wanted, and that hold the mouse.
#pragma once

#include <weft/overlay.h>

typedef struct weft_overlay_typing {
    bool is_typing;   // in a text field
    bool is_paused;   // and showing something that takes input
    int x, y, height; // of the field's caret, as last drawn
} weft_overlay_typing;

weft_overlay_typing weft_overlay_get_typing(const weft_overlay *overlay);
// Whether this press might give a text field the focus. A game's usual keys never do.
bool weft_overlay_may_begin_typing(const weft_overlay *overlay, const weft_input *input);
