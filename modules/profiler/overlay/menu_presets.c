// The Presets menu. It asks before it deletes or replaces one.
#include "base/spelling.h"
#include "overlay/state.h"

enum { PRESET_NAME_CELLS = 26 };

// A name too long to keep whole could not be loaded, so it is left out.
static void note_preset(void *list, const char *name, bool own) {
    weft_overlay *overlay = list;
    weft_preset_entry entry = {.own = own};
    if (weft_text_copy(entry.name, sizeof entry.name, name) == strlen(name)) {
        (void)weft_array_append(overlay->memory, &overlay->menu.presets, entry);
    }
}

static void act_on_preset(weft_overlay *overlay, bool (*action)(void *, const char *),
                          const char *done, const char *name) {
    if (action && action(overlay->presets.context, name)) {
        weft_notify(&overlay->ui, WEFT_INK_TEXT,
                    weft_show("%s the preset \"%s\"", done, name).text);
    } else if (action) {
        weft_notify(&overlay->ui, WEFT_INK_ERROR, weft_last_error());
    }
    weft_menu_close(overlay);
}

static void build_preset_item(weft_menu *menu, size_t index) {
    weft_overlay *overlay = menu->overlay;
    weft_menu_state *state = &overlay->menu;
    const weft_preset_entry *preset = &state->presets.items[index];
    const bool doomed = state->doomed == index + 1;
    const char *aside = !preset->own ? "shipped" : doomed ? "really?" : "delete";
    if (!weft_menu_item(menu, false, preset->name, aside)) {
        return;
    }
    if (!preset->own || menu->ui->x < menu->rect.x1 - weft_ui_button_width(menu->ui, aside)) {
        act_on_preset(overlay, overlay->presets.load, "Loaded", preset->name);
    } else if (doomed) {
        act_on_preset(overlay, overlay->presets.remove, "Deleted", preset->name);
    } else {
        state->doomed = index + 1;
    }
}

// Some file systems take names that differ only in case for one.
static bool has_own_preset(const weft_menu_state *state, const char *name) {
    bool found = false;
    for (size_t i = 0; i < state->presets.count; i++) {
        const weft_preset_entry *preset = &state->presets.items[i];
        found |= preset->own && weft_spelling_distance(preset->name, name) == 0;
    }
    return found;
}

static void save_named_preset(weft_overlay *overlay) {
    weft_menu_state *state = &overlay->menu;
    if (!state->replacing && has_own_preset(state, state->preset_name)) {
        state->replacing = true;
        overlay->navigation.menu_rows.row = 0;
        return;
    }
    act_on_preset(overlay, overlay->presets.save, "Saved", state->preset_name);
    *state->preset_name = 0;
}

static void ask_before_replacing(weft_menu *menu) {
    weft_menu_state *state = &menu->overlay->menu;
    weft_menu_heading(menu, weft_show("You have a preset \"%s\"", state->preset_name).text);
    if (weft_menu_item(menu, false, "Keep it", "")) {
        state->replacing = false;
        *state->preset_name = 0;
    }
    if (weft_menu_item(menu, false, "Replace it", "")) {
        save_named_preset(menu->overlay);
    }
}

static void offer_to_save(weft_menu *menu) {
    weft_menu_state *state = &menu->overlay->menu;
    weft_ui *ui = menu->ui;
    weft_menu_heading(menu, "Save as");
    const weft_rect row = weft_menu_row(menu, weft_ui_cells(ui, PRESET_NAME_CELLS) + 4 * ui->pad);
    if (row.x1 &&
        weft_ui_field(ui, state, weft_rect_inset(row, ui->pad, 0), state->preset_name,
                      sizeof state->preset_name, "Type a name, then Return") == WEFT_EDIT_ENTERED &&
        *state->preset_name) {
        save_named_preset(menu->overlay);
    }
    if (weft_menu_item(menu, false, "default", "loads with the level")) {
        weft_text_copy(state->preset_name, sizeof state->preset_name, "default");
        save_named_preset(menu->overlay);
    }
}

void weft_fill_presets_menu(weft_menu *menu) {
    weft_overlay *overlay = menu->overlay;
    weft_menu_state *state = &overlay->menu;
    if (state->replacing) {
        ask_before_replacing(menu);
        return;
    }
    if (!state->presets_listed && overlay->presets.list) {
        state->presets.count = 0;
        state->presets_listed = true;
        overlay->presets.list(overlay->presets.context, note_preset, overlay);
    }
    weft_menu_heading(menu, state->presets.count ? "Load" : "No presets yet");
    for (size_t i = 0; i < state->presets.count; i++) {
        build_preset_item(menu, i);
    }
    offer_to_save(menu);
}

bool weft_offers_presets_menu(const weft_overlay *overlay) {
    return overlay->presets.list != NULL;
}
