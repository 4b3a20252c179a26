// Whether the user is typing in the overlay, or may be about to.
#include "overlay/typing.h"

#include "overlay/state.h"

weft_overlay_typing weft_overlay_get_typing(const weft_overlay *overlay) {
    if (!overlay || !overlay->on_screen) {
        return (weft_overlay_typing){0};
    }
    const weft_rect caret = overlay->ui.caret;
    return (weft_overlay_typing){overlay->ui.focus != NULL,
                                 weft_flag(&overlay->options, WEFT_OPTION_PAUSED), caret.x0,
                                 caret.y0, weft_rect_height(caret)};
}

bool weft_overlay_may_begin_typing(const weft_overlay *overlay, const weft_input *input) {
    if (!overlay || !overlay->on_screen || overlay->ui.focus) {
        return false;
    }
    if (input->kind == WEFT_INPUT_MOUSE_DOWN) {
        return input->button == WEFT_MOUSE_LEFT;
    }
    const bool searches = input->key == WEFT_KEY_F && input->modifiers & WEFT_MODIFIER_CONTROL;
    return input->kind == WEFT_INPUT_KEY_DOWN && (searches || input->key == WEFT_KEY_RETURN);
}
