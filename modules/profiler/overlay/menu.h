// The menu bar, and the lists that drop from it.
#pragma once

#include "ui/ui.h"

typedef struct weft_preset_entry {
    char name[256];
    bool own;
} weft_preset_entry;

typedef struct weft_menu_state {
    const struct weft_menu_kind *open; // or NULL
    weft_rect title;                   // of the open menu
    int scroll;
    WEFT_ARRAY(weft_preset_entry) presets; // listed as the menu opens, which reads the disk
    bool presets_listed;
    int pointer_x,
        pointer_y;  // when keys opened it: a pointer at rest on another title means nothing
    bool replacing; // one more yes saves over the preset of `preset_name`
    size_t doomed;  // the preset, from 1, that one more click deletes
    char preset_name[64];
} weft_menu_state;

// A menu's function runs twice: to measure it, and to build it.
typedef struct weft_menu {
    weft_overlay *overlay;
    weft_ui *ui;
    bool measuring;
    int width, y;
    weft_rect rect;
} weft_menu;

typedef struct weft_menu_kind {
    const char *title;
    void (*fill)(weft_menu *menu);
    bool (*is_offered)(const weft_overlay *overlay); // NULL if it always is
} weft_menu_kind;

// The first stands in for the views' tabs on a narrow screen. They end with a NULL title.
extern const weft_menu_kind weft_menu_kinds[];

// Takes room for a row that needs this width. It is empty while measuring, and when out of sight.
weft_rect weft_menu_row(weft_menu *menu, int width);
// Returns whether it was clicked. `aside` may be empty.
bool weft_menu_item(weft_menu *menu, bool ticked, const char *label, const char *aside);
void weft_menu_heading(weft_menu *menu, const char *text);
void weft_menu_close(weft_overlay *overlay);
// For keys and gamepads: opens the presets or closes the open menu, and opens its neighbour.
void weft_menu_toggle(weft_overlay *overlay);
void weft_menu_step(weft_overlay *overlay, int step);

// menu_panels.c
void weft_fill_panels_menu(weft_menu *menu);

// menu_presets.c
void weft_fill_presets_menu(weft_menu *menu);
bool weft_offers_presets_menu(const weft_overlay *overlay);

// menu_sections.c
void weft_fill_sections_menu(weft_menu *menu);
bool weft_offers_sections_menu(const weft_overlay *overlay);

// menu_pools.c
void weft_offer_pool_switches(weft_menu *menu);

// Returns the y at which the bar ends.
int weft_menu_bar_build(weft_overlay *overlay);
void weft_open_menu_build(weft_overlay *overlay);
