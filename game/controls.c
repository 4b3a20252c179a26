// WASD flies, the arrows or the mouse fire, and Space sets off the nova. A gamepad's
// direction buttons fly, and its lower face button is Space.
#include "game/controls.h"

#include <string.h>

static bool is_game_key(input_key key) {
    bool is_arrow = key >= KEY_RIGHT && key <= KEY_UP;
    return is_arrow || key == KEY_W || key == KEY_A || key == KEY_S || key == KEY_D ||
           key == KEY_SPACE;
}

static input_key key_for_pad_button(input_pad_button button) {
    static const input_key keys[] = {[PAD_SOUTH] = KEY_SPACE,
                                     [PAD_UP] = KEY_W,
                                     [PAD_DOWN] = KEY_S,
                                     [PAD_LEFT] = KEY_A,
                                     [PAD_RIGHT] = KEY_D};
    return button <= PAD_RIGHT ? keys[button] : KEY_NONE;
}

void controls_handle(controls *controls, const input_event *event) {
    controls->pointer = (vector){event->x, event->y};
    bool is_pad = event->kind == INPUT_PAD_DOWN || event->kind == INPUT_PAD_UP;
    input_key key = is_pad ? key_for_pad_button(event->pad_button) : event->key;
    bool is_press = event->kind == INPUT_KEY_DOWN || event->kind == INPUT_PAD_DOWN;
    if (is_press && !event->repeat && is_game_key(key))
        controls->held[key] = controls->tapped[key] = controls->used = true;
    else if (!is_press && is_game_key(key))
        controls->held[key] = false;
    else if (event->button == INPUT_LEFT)
        controls->firing = event->kind == INPUT_MOUSE_DOWN;
    controls->used |= controls->firing;
}

static bool is_down(const controls *self, input_key key) {
    return self->held[key] || self->tapped[key];
}

static vector direction(const controls *self, input_key left, input_key right, input_key up,
                        input_key down) {
    return vector_unit((vector){(float)(is_down(self, right) - is_down(self, left)),
                                (float)(is_down(self, down) - is_down(self, up))});
}

orders controls_take_orders(controls *controls, vector ship) {
    orders given = {
        .move = direction(controls, KEY_A, KEY_D, KEY_W, KEY_S),
        .aim = controls->firing ? vector_subtract(controls->pointer, ship)
                                : direction(controls, KEY_LEFT, KEY_RIGHT, KEY_UP, KEY_DOWN),
        .nova = is_down(controls, KEY_SPACE),
    };
    memset(controls->tapped, 0, sizeof controls->tapped);
    return given;
}
