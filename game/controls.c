// WASD flies, the arrows or the mouse fire, and Space sets off the nova.
#include "game/controls.h"

#include <string.h>

static bool is_game_key(input_key key) {
    bool is_arrow = key >= KEY_RIGHT && key <= KEY_UP;
    return is_arrow || key == KEY_W || key == KEY_A || key == KEY_S || key == KEY_D ||
           key == KEY_SPACE;
}

void controls_handle(controls *controls, const input_event *event) {
    controls->pointer = (vector){event->x, event->y};
    if (event->kind == INPUT_KEY_DOWN && !event->repeat && is_game_key(event->key))
        controls->held[event->key] = controls->tapped[event->key] = controls->used = true;
    else if (event->kind == INPUT_KEY_UP && is_game_key(event->key))
        controls->held[event->key] = false;
    else if (event->button == INPUT_LEFT)
        controls->firing = event->kind == INPUT_MOUSE_DOWN;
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
