// Reads and writes a layout's items, and finds room for a new panel.
#include "overlay/layout.h"

#include "base/error.h"
#include "base/spelling.h"
#include "overlay/options.h"

#include <math.h>
#include <stdio.h>

enum { PERCENT = WEFT_WHOLE_SIDE / 100, BOX_NUMBERS = 4 };
enum { NEW_PANEL_WIDTH = 34 * PERCENT, NEW_PANEL_HEIGHT = 30 * PERCENT };

static const char *name_of_view(int view) {
    return weft_setting_at(WEFT_OPTION_VIEW)->choices[view];
}

// It is empty at the end of the text.
static weft_short_text take_panel_word(const char **cursor) {
    static const char spaces[] = " ,\t\r\n";
    *cursor += strspn(*cursor, spaces);
    const size_t length = strcspn(*cursor, spaces);
    weft_short_text word;
    weft_text_copy(word.text, WEFT_MIN(length + 1, sizeof word.text), *cursor);
    *cursor += length;
    return word;
}

static bool refuse_panel_view(const char *item, const char *name) {
    weft_spelling closest = {.wrong = name};
    for (int view = 0; view < WEFT_VIEW_COUNT; view++) {
        weft_spelling_consider(&closest, name_of_view(view));
    }
    if (*closest.best) {
        return weft_fail("the panel \"%.60s\" names no view; did you mean \"%s\"?", item,
                         closest.best);
    }
    return weft_fail("the panel \"%.60s\" must start with a view, as \"bars 0 0 50 30\" does",
                     item);
}

static bool set_panel_box(const char *item, const double *percents, weft_panel *panel) {
    const double right = percents[0] + percents[2], bottom = percents[1] + percents[3];
    const bool inside = percents[0] >= 0 && percents[1] >= 0 && right < 100.005 && bottom < 100.005;
    if (!inside || percents[2] < 0.01 || percents[3] < 0.01) {
        return weft_fail("the panel \"%.60s\" must have a size and lie inside the window: its "
                         "left, top, width and height are percentages",
                         item);
    }
    panel->box = (weft_rect){(int)lround(percents[0] * PERCENT), (int)lround(percents[1] * PERCENT),
                             (int)lround(right * PERCENT), (int)lround(bottom * PERCENT)};
    return true;
}

// One with no numbers is left with no box.
static bool parse_panel(const char *item, weft_panel *panel) {
    const char *cursor = item;
    weft_short_text word = take_panel_word(&cursor);
    *panel =
        (weft_panel){.view = weft_setting_choice(weft_setting_at(WEFT_OPTION_VIEW), word.text)};
    if (panel->view < 0) {
        return refuse_panel_view(item, word.text);
    }
    double percents[BOX_NUMBERS];
    size_t count = 0;
    for (word = take_panel_word(&cursor); *word.text; word = take_panel_word(&cursor)) {
        const size_t last = strlen(word.text) - 1;
        if (word.text[last] == '%') {
            word.text[last] = 0;
        }
        const double number = weft_parse_decimal(word.text);
        if (strcmp(word.text, "fit") == 0) {
            panel->fits = true;
        } else if (strcmp(word.text, "folded") == 0) {
            panel->folded = true;
        } else if (isnan(number)) {
            return weft_fail("the panel \"%.60s\" has \"%s\", which is not a number, \"fit\" or "
                             "\"folded\"",
                             item, word.text);
        } else {
            percents[count++ % BOX_NUMBERS] = number;
        }
    }
    if (count && count != BOX_NUMBERS) {
        return weft_fail("the panel \"%.60s\" needs four numbers or none: left, top, width and "
                         "height",
                         item);
    }
    return !count || set_panel_box(item, percents, panel);
}

static int64_t area_covered_by(const weft_layout *layout, weft_rect box) {
    int64_t area = 0;
    for (size_t i = 0; i < layout->count; i++) {
        const weft_rect common = weft_rect_within(box, layout->panels[i].box);
        area += weft_rect_is_empty(common)
                    ? 0
                    : (int64_t)weft_rect_width(common) * weft_rect_height(common);
    }
    return area;
}

// Tries the right edge, the left one and the middle, at the top and under each panel.
static weft_rect find_room_for_panel(const weft_layout *layout) {
    static const int lefts[] = {WEFT_WHOLE_SIDE - NEW_PANEL_WIDTH, 0,
                                (WEFT_WHOLE_SIDE - NEW_PANEL_WIDTH) / 2};
    weft_rect best = {0};
    int64_t least = INT64_MAX;
    for (size_t column = 0; column < WEFT_COUNT_OF(lefts); column++) {
        for (size_t i = 0; i <= layout->count; i++) {
            const int under = i < layout->count ? layout->panels[i].box.y1 : 0;
            const int x = lefts[column], y = WEFT_MIN(under, WEFT_WHOLE_SIDE - NEW_PANEL_HEIGHT);
            const weft_rect box = {x, y, x + NEW_PANEL_WIDTH, y + NEW_PANEL_HEIGHT};
            const int64_t cost = area_covered_by(layout, box) + y;
            if (cost < least) {
                least = cost;
                best = box;
            }
        }
    }
    return best;
}

bool weft_layout_parse(const char *const *items, size_t count, weft_layout *out) {
    out->count = 0;
    for (size_t i = 0; i < count; i++) {
        weft_panel panel;
        if (!parse_panel(items[i], &panel)) {
            return false;
        }
        if (weft_layout_find(out, panel.view) < out->count) {
            return weft_fail("panels has \"%s\" twice, and a view can have only one panel",
                             name_of_view(panel.view));
        }
        out->panels[out->count++] = panel;
    }
    for (weft_panel *panel = out->panels; panel < out->panels + out->count; panel++) {
        if (weft_rect_is_empty(panel->box)) {
            panel->box = find_room_for_panel(out);
            panel->fits = true;
        }
    }
    return true;
}

static weft_short_text spell_percent(int units) {
    return weft_format_fixed((double)units / PERCENT, units % 10 ? 2 : units % PERCENT ? 1 : 0);
}

weft_line_text weft_panel_spell(const weft_panel *panel) {
    const weft_rect box = panel->box;
    return weft_show("%s %s %s %s %s%s%s", name_of_view(panel->view), spell_percent(box.x0).text,
                     spell_percent(box.y0).text, spell_percent(weft_rect_width(box)).text,
                     spell_percent(weft_rect_height(box)).text, panel->fits ? " fit" : "",
                     panel->folded ? " folded" : "");
}

size_t weft_layout_find(const weft_layout *layout, int view) {
    size_t index = 0;
    while (index < layout->count && layout->panels[index].view != view) {
        index++;
    }
    return index;
}

void weft_layout_open(weft_layout *layout, int view) {
    if (weft_layout_find(layout, view) == layout->count) {
        const weft_panel panel = {view, find_room_for_panel(layout), .fits = true};
        layout->panels[layout->count++] = panel;
    }
}

void weft_layout_close(weft_layout *layout, int view) {
    const size_t index = weft_layout_find(layout, view);
    if (index < layout->count) {
        layout->count--;
        memmove(&layout->panels[index], &layout->panels[index + 1],
                (layout->count - index) * sizeof *layout->panels);
    }
}

void weft_layout_raise(weft_layout *layout, int view) {
    const size_t index = weft_layout_find(layout, view);
    if (index < layout->count) {
        const weft_panel panel = layout->panels[index];
        weft_layout_close(layout, view);
        layout->panels[layout->count++] = panel;
    }
}
