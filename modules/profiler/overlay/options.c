// Keeps the values of settings, and reads them from text.
#include "overlay/options.h"

#include "base/error.h"

#include <math.h>

void weft_options_init(weft_options *options, weft_memory *memory) {
    *options = (weft_options){.memory = memory};
    for (size_t i = 0; i < WEFT_OPTION_COUNT; i++) {
        const weft_setting *setting = weft_setting_at(i);
        options->stored[i].value = setting->initial;
        options->stored[i].choice = weft_setting_choice(setting, setting->initial.text);
    }
}

void weft_options_release(weft_options *options) {
    for (size_t i = 0; i < WEFT_OPTION_COUNT; i++) {
        weft_memory_release(options->memory, options->stored[i].storage, options->stored[i].size);
    }
}

// One allocation holds the pointers, and then the strings.
static bool copy_option_strings(weft_memory *memory, const char *const *strings, size_t count,
                                weft_stored_option *out) {
    out->size = count * sizeof(char *);
    for (size_t i = 0; i < count; i++) {
        out->size += strlen(strings[i]) + 1;
    }
    char **pointers = out->storage = weft_memory_allocate(memory, out->size);
    if (!pointers) {
        return false;
    }
    char *text = (char *)(pointers + count);
    for (size_t i = 0; i < count; i++) {
        const size_t size = strlen(strings[i]) + 1;
        pointers[i] = memcpy(text, strings[i], size);
        text += size;
    }
    return true;
}

bool weft_options_store(weft_options *options, weft_option option,
                        const weft_setting_value *value) {
    const weft_setting *setting = weft_setting_at(option);
    if (!weft_setting_check(setting, value)) {
        return false;
    }
    weft_stored_option fresh = {0};
    bool copied = true;
    if (setting->type == WEFT_SETTING_FLAG) {
        fresh.value.flag = value->flag;
    } else if (setting->type == WEFT_SETTING_CHOICE) {
        fresh.choice = weft_setting_choice(setting, value->text);
        fresh.value.text = setting->choices[fresh.choice];
    } else if (setting->type == WEFT_SETTING_TEXT) {
        copied = !*value->text || copy_option_strings(options->memory, &value->text, 1, &fresh);
        fresh.value.text = fresh.storage ? *(char **)fresh.storage : "";
    } else if (setting->type == WEFT_SETTING_LIST) {
        copied = !value->count ||
                 copy_option_strings(options->memory, value->items, value->count, &fresh);
        fresh.value = (weft_setting_value){.items = fresh.storage, .count = value->count};
    } else {
        fresh.value.number = value->number;
    }
    if (!copied) {
        return weft_fail("cannot set %s: out of memory", setting->name);
    }
    weft_stored_option *stored = &options->stored[option];
    weft_memory_release(options->memory, stored->storage, stored->size);
    *stored = fresh;
    options->changes += !setting->transient;
    if (option == WEFT_OPTION_PANELS) {
        weft_layout_parse(fresh.value.items, fresh.value.count, &options->layout);
    }
    return true;
}

static void reset_option(weft_options *options, weft_option option) {
    weft_options_store(options, option, &weft_setting_at(option)->initial);
}

static void reset_moment(weft_options *options) {
    for (int option = WEFT_OPTION_FRAME; option <= WEFT_OPTION_RANGE_MS; option++) {
        reset_option(options, (weft_option)option);
    }
}

void weft_options_focus(weft_options *options, int view) {
    if (weft_layout_find(&options->layout, view) == options->layout.count) {
        return;
    }
    options->focus = view;
    if (!weft_is_maximised(options)) {
        const char *name = weft_setting_at(WEFT_OPTION_VIEW)->choices[view];
        weft_options_store(options, WEFT_OPTION_VIEW, &(weft_setting_value){.text = name});
    }
}

bool weft_shows_view(const weft_options *options, int view) {
    if (weft_is_maximised(options)) {
        return weft_choice(options, WEFT_OPTION_VIEW) == view;
    }
    const size_t index = weft_layout_find(&options->layout, view);
    return index < options->layout.count && !options->layout.panels[index].folded;
}

// Giving panels shows them, and naming a view shows that alone.
static void follow_layout_change(weft_options *options, weft_option option) {
    bool *maximised = &options->stored[WEFT_OPTION_MAXIMISED].value.flag;
    int focus = options->focus;
    if (option == WEFT_OPTION_PANELS) {
        *maximised = false;
        focus = options->layout.panels[0].view;
    } else if (option == WEFT_OPTION_VIEW) {
        *maximised = options->layout.count != 0;
        focus = weft_choice(options, option);
    }
    options->resuming_restores = false;
    weft_options_focus(options, focus);
}

// Whatever picks out a moment needs the view to hold still, and the other way round.
static void follow_option_change(weft_options *options, weft_option option) {
    const double number = weft_number(options, option);
    const bool selects = (option == WEFT_OPTION_FRAME || option == WEFT_OPTION_FRAME_COUNT) &&
                         weft_number(options, WEFT_OPTION_FRAME) >= 0;
    if (selects) {
        reset_option(options, WEFT_OPTION_RANGE_MS);
        reset_option(options, WEFT_OPTION_ZOOM_MS);
    }
    if (selects ||
        ((option == WEFT_OPTION_ZOOM_MS || option == WEFT_OPTION_RANGE_MS) && number > 0)) {
        options->stored[WEFT_OPTION_PAUSED].value.flag = true;
    }
    if (option == WEFT_OPTION_PAUSED && !weft_flag(options, option)) {
        reset_option(options, WEFT_OPTION_SECTION);
        reset_moment(options);
        if (options->resuming_restores) {
            reset_option(options, WEFT_OPTION_MAXIMISED);
            follow_layout_change(options, WEFT_OPTION_MAXIMISED);
        }
    }
    if (option <= WEFT_OPTION_MAXIMISED) {
        follow_layout_change(options, option);
    }
    if (option == WEFT_OPTION_SECTION) {
        const char *section = weft_value(options, option)->text;
        options->stored[WEFT_OPTION_PAUSED].value.flag |= *section != 0;
        if (strcmp(section, WEFT_ALL_SECTIONS) != 0) {
            reset_moment(options);
        }
    }
}

bool weft_options_set(weft_options *options, weft_option option, const weft_setting_value *value) {
    if (!weft_options_store(options, option, value)) {
        return false;
    }
    follow_option_change(options, option);
    return true;
}

int64_t weft_nanoseconds(const weft_options *options, weft_option option) {
    return llround(weft_number(options, option) * 1e6);
}

bool weft_is_listed(const weft_options *options, weft_option option, const char *item) {
    const weft_setting_value *list = weft_value(options, option);
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], item) == 0) {
            return true;
        }
    }
    return false;
}

double weft_parse_decimal(const char *text) {
    const double sign = *text == '-' ? -1 : 1;
    text += *text == '-' || *text == '+';
    double digits = 0, divisor = 1;
    bool any = false, fraction = false;
    for (; *text; text++) {
        if (*text == '.' && !fraction) {
            fraction = true;
        } else if (*text >= '0' && *text <= '9') {
            digits = digits * 10 + (*text - '0');
            divisor *= fraction ? 10 : 1;
            any = true;
        } else {
            return NAN;
        }
    }
    return any ? sign * digits / divisor : NAN;
}

bool weft_setting_parse(const weft_setting *setting, char *text, weft_parsed_setting *out) {
    out->value = (weft_setting_value){.text = text, .items = out->items};
    if (setting->type == WEFT_SETTING_FLAG) {
        out->value.flag = strcmp(text, "true") == 0 || strcmp(text, "1") == 0;
        return out->value.flag || strcmp(text, "false") == 0 || strcmp(text, "0") == 0 ||
               weft_fail("%s takes true or false", setting->name);
    }
    out->value.number = weft_parse_decimal(text);
    while (setting->type == WEFT_SETTING_LIST && *(text += strspn(text, "\r\n")) &&
           out->value.count < WEFT_COUNT_OF(out->items)) {
        out->items[out->value.count++] = text;
        text += strcspn(text, "\r\n");
        if (*text) {
            *text++ = 0;
        }
    }
    return true;
}
