// A flame graph as lines of folded stacks.
#include "query/flame.h"

#include "base/text.h"

#include <inttypes.h>

// The format has no quoting, so a semicolon becomes a comma, and a line break a space.
static void fold_name(weft_buffer *out, const char *text) {
    for (const char *end = text + strlen(text); text < end;) {
        const char *start = text;
        const uint32_t code = weft_text_next(&text, end);
        const char *instead = code == ';'                          ? ","
                              : code < ' ' || code == 0x7f         ? " "
                              : code == WEFT_REPLACEMENT_CHARACTER ? "\xef\xbf\xbd"
                                                                   : NULL;
        weft_buffer_append(out, instead ? instead : start,
                           instead ? strlen(instead) : (size_t)(text - start));
    }
}

void weft_flame_fold(const weft_flame *flame, const weft_catalog *catalog, uint32_t node,
                     weft_buffer *out) {
    const weft_flame_node *nodes = flame->nodes.items;
    uint32_t path[1 + WEFT_FLAME_MAX_ZONES + WEFT_FLAME_MAX_FUNCTIONS], count = 0;
    for (uint32_t at = node; at; at = nodes[at].parent) {
        path[count++] = at;
    }
    weft_buffer_printf(out, "%s", count ? "" : "[unknown]");
    while (count--) {
        const weft_flame_node *step = &nodes[path[count]];
        const weft_site *site = weft_catalog_site(catalog, step->site);
        weft_track_name room;
        if (site->kind == WEFT_SITE_ZONE) {
            fold_name(out, site->source.channel);
            weft_buffer_printf(out, "/");
        }
        fold_name(out, step->thread
                           ? weft_track_label(catalog,
                                              &(weft_track){.id = step->thread, .name = step->site},
                                              &room)
                           : site->source.name);
        weft_buffer_printf(out, "%s", count ? ";" : "");
    }
    weft_buffer_printf(out, " %" PRIu64 "\n", nodes[node].self);
}
