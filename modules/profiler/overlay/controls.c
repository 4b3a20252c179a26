// Reading and changing settings, from outside the overlay.
#include "base/error.h"
#include "overlay/state.h"

static weft_option option_of(const weft_setting *setting) {
    return (weft_option)(setting - weft_setting_at(0));
}

weft_setting_value weft_overlay_get_value(const weft_overlay *overlay,
                                          const weft_setting *setting) {
    return *weft_value(&overlay->options, option_of(setting));
}

weft_setting_value weft_overlay_get_own_value(const weft_overlay *overlay,
                                              const weft_setting *setting) {
    return overlay->own_values[option_of(setting)];
}

bool weft_overlay_set_value(weft_overlay *overlay, const weft_setting *setting,
                            const weft_setting_value *value) {
    return weft_view_set(&overlay->view, option_of(setting), value);
}

// A personal setting is a flag or a number, so a copy of its value owns nothing.
bool weft_overlay_choose_value(weft_overlay *overlay, const weft_setting *setting,
                               const weft_setting_value *value) {
    const weft_option option = option_of(setting);
    if (!weft_view_set(&overlay->view, option, value)) {
        return false;
    }
    const weft_setting_value *stored = weft_value(&overlay->options, option);
    weft_setting_value *own = &overlay->own_values[option];
    if (!setting->personal || (own->flag == stored->flag && own->number == stored->number)) {
        return true;
    }
    *own = *stored;
    if (overlay->presets.keep) {
        overlay->presets.keep(overlay->presets.context, setting);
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
                                 weft_overlay_choose_value(overlay, setting, &parsed.value)
                           : weft_fail("cannot set %s: out of memory", name);
    weft_memory_release(&overlay->host_memory, text, size);
    return done ? 0 : -1;
}
