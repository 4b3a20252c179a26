// The Sections menu.
#include "overlay/state.h"

#include <inttypes.h>

enum { LISTED_SECTIONS = 200 };

bool weft_offers_sections_menu(const weft_overlay *overlay) {
    const weft_feed *feed = &overlay->feed;
    const uint64_t current = weft_recording_current(feed->recording).section.first_frame;
    return current > weft_recording_extent(feed->recording).first_frame ||
           current != feed->scope.section.first_frame;
}

static weft_line_text describe_listed_section(weft_feed *feed, weft_section_info section,
                                              weft_range extent) {
    const uint64_t first = WEFT_MAX(section.first_frame, extent.first_frame);
    const uint64_t end = WEFT_MIN(section.end_frame, extent.end_frame);
    const size_t hitches = weft_hitches_in(feed, weft_section_range(section)).count;
    const weft_line_text aside = weft_show("%zu hitch%s, ", hitches, hitches == 1 ? "" : "es");
    // Text that changed with every frame would make the menu's width jitter.
    if (feed->recording->live && section.end_frame == UINT64_MAX) {
        return weft_show("%sfrom frame %" PRIu64, hitches ? aside.text : "", first);
    }
    return weft_show("%sframes %" PRIu64 " to %" PRIu64, hitches ? aside.text : "", first, end - 1);
}

static void choose_listed_section(weft_overlay *overlay, weft_section_info section) {
    const weft_feed *feed = &overlay->feed;
    const bool home = weft_range_has(weft_section_range(section), feed->home_frame);
    weft_set_text(&overlay->view, WEFT_OPTION_SECTION,
                  home ? "" : weft_section_setting(feed, section).text);
    weft_menu_close(overlay);
}

void weft_fill_sections_menu(weft_menu *menu) {
    weft_overlay *overlay = menu->overlay;
    weft_feed *feed = &overlay->feed;
    const bool all = weft_feed_shows_all_sections(feed);
    if (weft_menu_item(menu, all, "All", "in the strip and the timeline")) {
        weft_set_text(&overlay->view, WEFT_OPTION_SECTION, all ? "" : WEFT_ALL_SECTIONS);
        weft_menu_close(overlay);
    }
    weft_menu_heading(menu, "Latest first");
    const weft_range extent = weft_recording_extent(feed->recording);
    weft_section_info section = weft_recording_current(feed->recording).section;
    for (int listed = 0; listed < LISTED_SECTIONS; listed++) {
        const bool shown = !all && section.first_frame == feed->scope.section.first_frame;
        if (weft_menu_item(menu, shown, weft_section_label(section).text,
                           describe_listed_section(feed, section, extent).text)) {
            choose_listed_section(overlay, section);
        }
        if (section.first_frame <= extent.first_frame) {
            return;
        }
        section = weft_feed_section_at(feed, section.first_frame - 1);
    }
    weft_menu_heading(menu, "The setting \"section\" reaches earlier ones");
}
