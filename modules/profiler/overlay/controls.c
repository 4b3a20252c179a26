// Reading and changing settings, from outside and from widgets.
#include "base/error.h"
#include "overlay/state.h"

#include <math.h>

enum { NOTICE_SECONDS = 5, FIELD_CELLS = 24 };

static weft_option option_of(const weft_setting *setting) {
    return (weft_option)(setting - weft_setting_at(0));
}

weft_setting_value weft_overlay_get_value(const weft_overlay *overlay,
                                          const weft_setting *setting) {
    return *weft_value(overlay, option_of(setting));
}

static void reset_option(weft_overlay *overlay, weft_option option) {
    weft_options_store(&overlay->options, option, &weft_setting_at(option)->initial);
}

// Whatever picks out a moment needs the view to hold still, and the other way round.
static void follow_option_change(weft_overlay *overlay, weft_option option) {
    const double number = weft_number(overlay, option);
    const bool selects = (option == WEFT_OPTION_FRAME || option == WEFT_OPTION_FRAME_COUNT) &&
                         weft_number(overlay, WEFT_OPTION_FRAME) >= 0;
    if (selects) {
        reset_option(overlay, WEFT_OPTION_RANGE_MS);
        reset_option(overlay, WEFT_OPTION_ZOOM_MS);
    }
    if (selects ||
        ((option == WEFT_OPTION_ZOOM_MS || option == WEFT_OPTION_RANGE_MS) && number > 0)) {
        overlay->options.stored[WEFT_OPTION_PAUSED].value.flag = true;
    }
    if (option == WEFT_OPTION_PAUSED && !weft_flag(overlay, option)) {
        for (int moment = WEFT_OPTION_FRAME; moment <= WEFT_OPTION_RANGE_MS; moment++) {
            reset_option(overlay, (weft_option)moment);
        }
    }
}

bool weft_overlay_set_value(weft_overlay *overlay, const weft_setting *setting,
                            const weft_setting_value *value) {
    const bool was_paused = weft_flag(overlay, WEFT_OPTION_PAUSED);
    if (!weft_options_store(&overlay->options, option_of(setting), value)) {
        return false;
    }
    follow_option_change(overlay, option_of(setting));
    // A view that is being built is still reading the snapshot.
    if (!overlay->building && was_paused != weft_flag(overlay, WEFT_OPTION_PAUSED)) {
        weft_feed_update(overlay, false);
    }
    if (!overlay->building && !weft_flag(overlay, WEFT_OPTION_VISIBLE)) {
        weft_feed_rest(overlay);
    }
    return true;
}

int weft_overlay_set(weft_overlay *overlay, const char *name, const char *value) {
    const weft_setting *setting = weft_setting_find(name);
    if (weft_session_is_forked()) {
        return -1;
    }
    if (!overlay || !value) {
        weft_fail("weft_overlay_set needs an overlay and a value");
        return -1;
    }
    if (!setting) {
        weft_fail("there is no setting named \"%s\"", name ? name : "");
        return -1;
    }
    const size_t size = strlen(value) + 1;
    char *text = weft_memory_allocate(&overlay->host_memory, size);
    weft_parsed_setting parsed;
    const bool done = text ? weft_setting_parse(setting, memcpy(text, value, size), &parsed) &&
                                 weft_overlay_set_value(overlay, setting, &parsed.value)
                           : weft_fail("cannot set %s: out of memory", name);
    weft_memory_release(&overlay->host_memory, text, size);
    return done ? 0 : -1;
}

void weft_notify(weft_overlay *overlay, weft_color color, const char *text) {
    overlay->notice = weft_show("%s", text);
    overlay->notice_color = color;
    overlay->notice_until = overlay->seconds + NOTICE_SECONDS;
}

static void set_or_notify(weft_overlay *overlay, weft_option option, weft_setting_value value) {
    if (!weft_overlay_set_value(overlay, weft_setting_at(option), &value)) {
        weft_notify(overlay, WEFT_INK_ERROR, weft_last_error());
    }
}

int64_t weft_nanoseconds(const weft_overlay *overlay, weft_option option) {
    return llround(weft_number(overlay, option) * 1e6);
}

void weft_set_flag(weft_overlay *overlay, weft_option option, bool flag) {
    set_or_notify(overlay, option, (weft_setting_value){.flag = flag});
}

void weft_set_number(weft_overlay *overlay, weft_option option, double number) {
    const weft_setting *setting = weft_setting_at(option);
    number = WEFT_MAX(setting->min, WEFT_MIN(number, setting->max));
    set_or_notify(overlay, option, (weft_setting_value){.number = number});
}

void weft_set_text(weft_overlay *overlay, weft_option option, const char *text) {
    set_or_notify(overlay, option, (weft_setting_value){.text = text});
}

void weft_set_choice(weft_overlay *overlay, weft_option option, int choice) {
    weft_set_text(overlay, option, weft_setting_at(option)->choices[choice]);
}

bool weft_is_listed(const weft_overlay *overlay, weft_option option, const char *item) {
    const weft_setting_value *list = weft_value(overlay, option);
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], item) == 0) {
            return true;
        }
    }
    return false;
}

void weft_toggle_listed(weft_overlay *overlay, weft_option option, const char *item) {
    const weft_setting_value *list = weft_value(overlay, option);
    const char *items[WEFT_MAX_LIST_ITEMS + 1];
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        items[count] = list->items[i];
        count += strcmp(list->items[i], item) != 0;
    }
    if (count == list->count) {
        items[count++] = item;
    }
    set_or_notify(overlay, option, (weft_setting_value){.items = items, .count = count});
}

void weft_choice_buttons(weft_overlay *overlay, weft_rect *row, weft_option option,
                         const char *const *labels) {
    for (int i = 0; weft_setting_at(option)->choices[i]; i++) {
        if (weft_ui_button(&overlay->ui, row, labels[i], weft_choice(overlay, option) == i)) {
            weft_set_choice(overlay, option, i);
        }
    }
    weft_cut_left(row, overlay->ui.pad);
}

weft_edit weft_text_field(weft_overlay *overlay, weft_rect *row, weft_option option,
                          const char *hint) {
    weft_ui *ui = &overlay->ui;
    const weft_rect rect = weft_cut_left(row, weft_ui_cells(ui, FIELD_CELLS));
    weft_cut_left(row, ui->pad);
    char text[128];
    weft_text_copy(text, sizeof text, weft_value(overlay, option)->text);
    const weft_edit edit =
        weft_ui_field(ui, weft_value(overlay, option), rect, text, sizeof text, hint);
    if (edit == WEFT_EDIT_CHANGED) {
        weft_set_text(overlay, option, text);
    }
    return edit;
}

weft_zone_path weft_path_of(const weft_source *source) {
    weft_zone_path path;
    const size_t length = weft_text_copy(path.text, WEFT_MAX_TEXT + 1, source->channel);
    path.text[length] = '/';
    weft_text_copy(path.text + length + 1, WEFT_MAX_TEXT + 1, source->name);
    return path;
}
