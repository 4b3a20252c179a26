// Zones, places and tracks as text.
#include "reports/cell_text.h"

#include "base/text.h"
#include "query/call.h"

#include <stdio.h>

static weft_cell_text after_channel(const weft_catalog *catalog, uint32_t site, const char *name) {
    const char *channel = weft_catalog_site(catalog, site)->source.channel;
    weft_cell_text out;
    snprintf(out.text, sizeof out.text, site ? "%s/%s" : "%s%s", channel, name);
    return out;
}

weft_cell_text weft_zone_text(const weft_catalog *catalog, uint32_t site) {
    return after_channel(catalog, site, weft_catalog_name(catalog, site));
}

weft_cell_text weft_zone_shown(const weft_catalog *catalog, uint32_t site) {
    return after_channel(catalog, site, weft_catalog_shown(catalog, site));
}

weft_cell weft_name_cell(const weft_catalog *catalog, uint32_t site) {
    return weft_cell_shown_as(weft_text_cell(weft_catalog_name(catalog, site)),
                              weft_catalog_shown(catalog, site));
}

weft_cell_text weft_place_text(const weft_catalog *catalog, uint32_t site) {
    const weft_source *source = &weft_catalog_site(catalog, site)->source;
    weft_cell_text out;
    snprintf(out.text, sizeof out.text, *source->file ? "%s:%u" : "%s",
             weft_short_path(source->file), (unsigned)source->line);
    return out;
}

weft_cell_text weft_track_text(const weft_catalog *catalog, weft_track_tag tag) {
    const weft_track track = {.id = tag.id, .name = tag.name, .kind = tag.kind};
    weft_track_name room;
    weft_cell_text out;
    weft_text_copy(out.text, sizeof out.text,
                   tag.id ? weft_track_label(catalog, &track, &room) : "");
    return out;
}
