// Hands the engine's input to the overlay, and the overlay's quads to the engine's batcher.
#include "plugin/plugin.h"

#include "overlay/typing.h"

#include <weft/image.h>

_Static_assert(sizeof(weft_quad) == sizeof(render_quad) &&
                   offsetof(weft_quad, u0) == offsetof(render_quad, u0) &&
                   offsetof(weft_quad, color) == offsetof(render_quad, color),
               "quads pass between Weft and the engine as they are");
_Static_assert((int)WEFT_MODIFIER_SHIFT == INPUT_SHIFT &&
                   (int)WEFT_MODIFIER_CONTROL == INPUT_CONTROL &&
                   (int)WEFT_MODIFIER_ALT == INPUT_ALT && (int)WEFT_MOUSE_RIGHT == INPUT_RIGHT &&
                   (int)WEFT_PAD_RIGHT == PAD_RIGHT,
               "so do modifiers and buttons");

static weft_input translate_input(const input_event *event) {
    static const weft_input_kind kinds[] = {
        [INPUT_KEY_DOWN] = WEFT_INPUT_KEY_DOWN,
        [INPUT_KEY_UP] = WEFT_INPUT_KEY_UP,
        [INPUT_TEXT] = WEFT_INPUT_TEXT,
        [INPUT_MOUSE_MOVE] = WEFT_INPUT_MOUSE_MOVE,
        [INPUT_MOUSE_DOWN] = WEFT_INPUT_MOUSE_DOWN,
        [INPUT_MOUSE_UP] = WEFT_INPUT_MOUSE_UP,
        [INPUT_MOUSE_WHEEL] = WEFT_INPUT_WHEEL,
        [INPUT_PAD_DOWN] = WEFT_INPUT_PAD_DOWN,
        [INPUT_PAD_UP] = WEFT_INPUT_PAD_UP,
    };
    const bool is_pad = event->kind == INPUT_PAD_DOWN || event->kind == INPUT_PAD_UP;
    return (weft_input){
        .kind = kinds[event->kind],
        .modifiers = event->modifiers,
        .x = event->x,
        .y = event->y,
        .button = is_pad ? (int)event->pad_button : (int)event->button,
        .wheel_x = event->wheel_x,
        .wheel_y = event->wheel_y,
        .key = (int)event->key,
        .text = event->text,
    };
}

bool plugin_input(void *context, const input_event *event) {
    const weft_input input = translate_input(event);
    return weft_overlay_input(((plugin_state *)context)->parts.overlay, &input);
}

bool plugin_is_typing(void *context, weft_console_caret *caret) {
    const weft_overlay_typing typing =
        weft_overlay_get_typing(((plugin_state *)context)->parts.overlay);
    *caret = (weft_console_caret){typing.x, typing.y, typing.height};
    return typing.is_typing;
}

bool plugin_may_begin_typing(void *context, const input_event *press) {
    const weft_input input = translate_input(press);
    return weft_overlay_may_begin_typing(((plugin_state *)context)->parts.overlay, &input);
}

// The game has been drawn, and the overlay does not yet cover it.
static void exchange_images(renderer *renderer) {
    for (render_thumbnail ready; renderer_take_thumbnail(renderer, &ready);) {
        weft_image_add(
            &(weft_image){ready.tag, ready.pixels, .width = ready.width, .height = ready.height});
    }
    uint64_t frame;
    if (!weft_image_is_wanted(&frame)) {
        return;
    }
    // llvmpipe does the frame's drawing here rather than when presenting.
    const renderer_info *info = renderer_get_info(renderer);
    const bool driver_waits = info->kind == RENDERER_GL && info->software;
    const weft_zone zone = weft_zone_begin(
        driver_waits ? &(weft_source){.channel = "render", .name = "wait for software driver"}
                     : &(weft_source){.channel = "weft", .name = "start image"});
    renderer_start_thumbnail(renderer, frame);
    weft_zone_end(zone);
}

void plugin_draw_overlay(void *context, const module_overlay *target) {
    exchange_images(target->renderer);
    const weft_font font = weft_atlas_for_overlay(target->font);
    const weft_screen screen = {target->width, target->height, target->scale, target->seconds,
                                &font};
    const weft_quad *quads;
    const size_t count =
        weft_overlay_draw(((plugin_state *)context)->parts.overlay, &screen, &quads);
    if (count) {
        render_quads(target->commands, (const render_quad *)quads, (int)count);
    }
}
