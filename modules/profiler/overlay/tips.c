// What several views add to tooltips: signatures, call stacks and frames' images.
#include "history/thumbnail.h"
#include "overlay/view.h"

enum { TIP_STACK_LINES = 10, TIP_LINES_SPARED = 4 };

void weft_tip_begin_site(weft_view *view, uint32_t site, weft_color swatch, const char *aside) {
    const weft_site *named = weft_catalog_site(view->feed->snapshot.catalog, site);
    weft_tip_begin(view->ui, swatch, weft_site_shown(named), aside);
    weft_tip_add_text(view->ui, named->signature ? named->source.name : "", WEFT_INK_MUTED);
}

void weft_tip_add_stack(weft_view *view, uint64_t stack) {
    weft_ui *ui = view->ui;
    const weft_stacks *stacks = &view->feed->snapshot.catalog->stacks;
    if (weft_stack_is_pending(stacks, stack)) {
        weft_tip_add(ui, "stack", "being named", WEFT_INK_FAINT);
    }
    uint32_t at = weft_stack_top(stacks, stack);
    for (int line = 0; at; line++) {
        if (line == TIP_STACK_LINES || ui->tip.count + TIP_LINES_SPARED >= WEFT_TIP_LINES) {
            weft_tip_add(ui, " ", "and its callers", WEFT_INK_FAINT);
            return;
        }
        const weft_stack_frame frame = weft_stacks_frame(stacks, at);
        const weft_source *code = weft_source_of(view, frame.site);
        weft_tip_add(
            ui, line ? " " : "stack",
            weft_show("%.80s  %s", weft_name_of(view, frame.site), weft_show_place(code).text).text,
            WEFT_INK_TEXT);
        at = frame.caller;
    }
}

_Static_assert((int)WEFT_THUMBNAIL_SIDE <= (int)WEFT_PICTURE_SIDE,
               "a frame's image fits a tooltip");

static void read_image_row(const void *image, uint32_t y, weft_color *pixels) {
    weft_thumbnail_read_row(image, y, pixels);
}

void weft_tip_add_image(weft_ui *ui, const weft_thumbnail *image, uint64_t frame) {
    if (!image) {
        return;
    }
    ui->tip.picture = (weft_picture){image->width, image->height, read_image_row, image};
    if (image->frame != frame) {
        weft_tip_add(ui, "image", weft_show("of frame %llu", (unsigned long long)image->frame).text,
                     WEFT_INK_MUTED);
    }
}
