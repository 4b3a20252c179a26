// Stacks as the rows of a flame graph.
#include "formats/html/packet_tables.h"

#include "base/show.h"
#include "reports/cell_text.h"
#include "reports/report.h"

enum { NARROWEST_FLAME_SHARE = 10000 }; // one part in this many

const weft_field weft_flame_fields[] = {
    WEFT_FIELD("depth", COUNT), WEFT_FIELD("name", TEXT),
    WEFT_FIELD("kind", TEXT),   WEFT_FIELD("place", TEXT),
    WEFT_FIELD("color", COUNT), WEFT_FIELD("total", COUNT),
    WEFT_FIELD("self", COUNT),  {0},
};

typedef struct page_flame {
    const weft_catalog *catalog;
    weft_memory *memory;
    weft_flame_request request;
    weft_flame flame;
} page_flame;

static bool add_run_to_page_flame(void *context, weft_frames frames) {
    page_flame *self = context;
    self->request.frames = frames;
    if (!weft_lanes_add(&self->flame.tracks, self->memory, frames)) {
        return weft_report_lacks_memory();
    }
    return weft_flame_add(&self->flame, self->memory, &self->request) || weft_report_lacks_memory();
}

static weft_line_text show_flame_weight(const page_flame *self, uint64_t weight) {
    const weft_flame_source source = self->request.source;
    const double all = (double)self->flame.nodes.items[0].total;
    const weft_short_text share = weft_format_fixed(100 * (double)weight / all, 1);
    if (source == WEFT_FLAME_ALLOCATIONS || source == WEFT_FLAME_LIVE) {
        return weft_show("%s, %s%%", weft_format_bytes((double)weight).text, share.text);
    }
    if (source != WEFT_FLAME_SAMPLES) {
        return weft_show("%s, %s%%", weft_show_count(weight).text, share.text);
    }
    return weft_show("%s sample%s, %s, %s%%", weft_show_count(weight).text, weight == 1 ? "" : "s",
                     weft_show_time((double)weight * self->flame.ns_per_sample).text, share.text);
}

static weft_cell_text name_flame_node(const weft_catalog *catalog, const weft_flame_node *node) {
    if (node->thread) {
        return weft_track_text(catalog,
                               (weft_track_tag){node->thread, node->site, WEFT_TRACK_THREAD});
    }
    if (weft_catalog_site(catalog, node->site)->kind == WEFT_SITE_ZONE) {
        return weft_zone_shown(catalog, node->site);
    }
    weft_cell_text name;
    weft_text_copy(name.text, sizeof name.text,
                   node->depth ? weft_catalog_shown(catalog, node->site) : "all");
    return name;
}

static bool add_flame_node_row(const page_flame *self, const weft_flame_node *node,
                               weft_rows *rows) {
    const weft_site *site = weft_catalog_site(self->catalog, node->site);
    const bool is_zone = site->kind == WEFT_SITE_ZONE, is_code = site->kind == WEFT_SITE_CODE;
    const char *kind = node->thread ? "thread" : is_zone ? "zone" : node->depth ? "function" : "";
    return WEFT_ADD_ROW(
        rows, weft_count_cell(node->depth),
        weft_text_cell(name_flame_node(self->catalog, node).text), weft_text_cell(kind),
        weft_text_cell(is_code ? site->source.function : ""),
        weft_cell_if(is_zone,
                     weft_count_cell(WEFT_RGB(weft_source_color(&site->source)) & 0xffffff)),
        weft_cell_shown_as(weft_count_cell(node->total), show_flame_weight(self, node->total).text),
        weft_cell_shown_as(weft_count_cell(node->self), show_flame_weight(self, node->self).text));
}

// Children are heaviest first, so the first that is too narrow ends them.
static bool add_flame_node_rows(const page_flame *self, weft_rows *rows) {
    const weft_flame_node *nodes = self->flame.nodes.items;
    const uint64_t least = WEFT_MAX(nodes[0].total / NARROWEST_FLAME_SHARE, 1);
    if (!nodes[0].total) {
        return true;
    }
    uint32_t at = 0;
    do {
        if (!add_flame_node_row(self, &nodes[at], rows)) {
            return false;
        }
        uint32_t next = nodes[at].first_child;
        for (; at && (!next || nodes[next].total < least); at = nodes[at].parent) {
            next = nodes[at].next;
            if (next && nodes[next].total >= least) {
                break;
            }
        }
        at = next && nodes[next].total >= least ? next : 0;
    } while (at);
    return true;
}

static bool make_page_flame(page_flame *self, const weft_recording *recording, weft_range range) {
    if (!weft_flame_start(&self->flame, self->memory, recording->history, &self->request)) {
        return weft_report_lacks_memory();
    }
    if (self->request.source != WEFT_FLAME_LIVE &&
        !weft_recording_walk(recording, range, add_run_to_page_flame, self)) {
        return false;
    }
    return weft_flame_finish(&self->flame, self->memory, self->catalog) ||
           weft_report_lacks_memory();
}

bool weft_flame_add_rows(const weft_recording *recording, weft_range range,
                         weft_flame_source source, weft_memory *memory, weft_rows *rows) {
    page_flame self = {.catalog = recording->history->catalog,
                       .memory = memory,
                       .request = {.source = source, .by_thread = true, .by_zone = true}};
    weft_stacks_settle(&self.catalog->stacks);
    if (!atomic_load(&self.catalog->stacks.frames.count)) {
        return true;
    }
    bool added = make_page_flame(&self, recording, range);
    if (added) {
        added = add_flame_node_rows(&self, rows);
    }
    weft_flame_release(&self.flame, memory);
    return added;
}
