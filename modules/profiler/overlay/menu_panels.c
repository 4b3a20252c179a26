// The Panels menu: which views have a panel.
#include "overlay/state.h"

void weft_fill_panels_menu(weft_menu *menu) {
    weft_overlay *overlay = menu->overlay;
    weft_layout layout = overlay->options.layout;
    const bool maximised = weft_is_maximised(&overlay->options);
    if (layout.count && weft_menu_item(menu, maximised, "One view, maximised", "")) {
        weft_set_flag(&overlay->view, WEFT_OPTION_MAXIMISED, !maximised);
        weft_menu_close(overlay);
    }
    weft_menu_heading(menu, "A panel for");
    for (int view = 0; view < WEFT_VIEW_COUNT; view++) {
        const bool open = weft_layout_find(&layout, view) < layout.count;
        if (weft_menu_item(menu, open, weft_view_kinds[view]->title, "")) {
            (open ? weft_layout_close : weft_layout_open)(&layout, view);
            weft_set_layout(&overlay->view, &layout);
            weft_options_focus(&overlay->options, view);
        }
    }
}
