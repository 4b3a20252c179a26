// Sorts all rows at once, then threads them under their parents.
#include "query/outline.h"

#include "base/sort.h"

void weft_outline_release(weft_outline *outline, weft_memory *memory) {
    weft_array_release(memory, &outline->lines);
    weft_array_release(memory, &outline->order);
    weft_array_release(memory, &outline->links);
}

static const weft_source *source_of_row(const weft_breakdown *breakdown, uint32_t row) {
    return &weft_catalog_site(breakdown->catalog, breakdown->rows.items[row].site)->source;
}

static const char *shown_name_of_row(const weft_breakdown *breakdown, uint32_t row) {
    return weft_catalog_shown(breakdown->catalog, breakdown->rows.items[row].site);
}

static int compare_row_names(const void *a, const void *b, void *breakdown) {
    return strcmp(shown_name_of_row(breakdown, ((const weft_ranked *)a)->item),
                  shown_name_of_row(breakdown, ((const weft_ranked *)b)->item));
}

static int compare_channel_rows(const void *a, const void *b, void *breakdown) {
    return weft_compare_channels(source_of_row(breakdown, ((const weft_ranked *)a)->item)->name,
                                 source_of_row(breakdown, ((const weft_ranked *)b)->item)->name);
}

static bool is_own_zone(const weft_source *source) {
    return *source->channel == *WEFT_OWN_CHANNEL && strcmp(source->channel, WEFT_OWN_CHANNEL) == 0;
}

static void mark_kept_rows(weft_outline *outline, const weft_breakdown *breakdown,
                           const weft_name_filter *filter) {
    weft_outline_link *links = outline->links.items;
    memset(links, 0, breakdown->rows.count * sizeof *links);
    const bool callers = breakdown->request.shape == WEFT_BOTTOM_UP;
    for (size_t i = 1; i < breakdown->rows.count; i++) {
        const weft_breakdown_row *row = &breakdown->rows.items[i];
        links[i].kept = callers && row->parent
                            ? links[row->parent].kept
                            : !row->channel && (!filter || weft_name_filter_has(filter, row->site));
    }
    for (size_t i = breakdown->rows.count - 1; i; i--) {
        links[breakdown->rows.items[i].parent].kept |= links[i].kept;
    }
}

static void put_row_first(weft_outline *outline, uint32_t parent, uint32_t row) {
    outline->links.items[row].next = outline->links.items[parent].first_child;
    outline->links.items[parent].first_child = row;
}

static void link_zone_rows(weft_outline *outline, const weft_breakdown *breakdown,
                           const weft_outline_request *request) {
    weft_ranked *order = outline->order.items;
    size_t count = 0;
    for (uint32_t row = 1; row < breakdown->rows.count; row++) {
        if (outline->links.items[row].kept && !breakdown->rows.items[row].channel) {
            const double value = weft_breakdown_measure(breakdown, row, request->measure);
            order[count++] = (weft_ranked){~weft_rank_key(value), row};
        }
    }
    if (request->by_name) {
        weft_sort(order, order + count, count, sizeof *order, compare_row_names, (void *)breakdown);
    } else {
        weft_rank_sort(order, order + count, count);
    }
    // Weft's own zones come last, and idle ones before those. Under channels, Weft's own have no
    // other siblings.
    const bool mixed = request->without_channels || breakdown->request.shape != WEFT_BY_CHANNEL;
    for (int place = 1 + mixed; place >= 0; place--) {
        for (size_t i = 0; i < count; i++) {
            const uint32_t row = order[request->reversed ? i : count - 1 - i].item;
            const uint32_t parent = breakdown->rows.items[row].parent;
            const bool own = mixed && is_own_zone(source_of_row(breakdown, row));
            if (place == (own ? 2 : breakdown->rows.items[row].idle && !request->by_name)) {
                put_row_first(outline, request->without_channels ? 0 : parent, row);
            }
        }
    }
}

static void link_channel_rows(weft_outline *outline, const weft_breakdown *breakdown) {
    weft_ranked *order = outline->order.items;
    size_t count = 0;
    for (uint32_t row = 1; row < breakdown->rows.count; row++) {
        if (outline->links.items[row].first_child && breakdown->rows.items[row].channel) {
            order[count++].item = row;
        }
    }
    weft_sort(order, order + count, count, sizeof *order, compare_channel_rows, (void *)breakdown);
    while (count) {
        put_row_first(outline, 0, order[--count].item);
    }
}

bool weft_outline_make(weft_outline *outline, weft_memory *memory, const weft_breakdown *breakdown,
                       const weft_outline_request *request) {
    const size_t count = breakdown->rows.count;
    outline->lines.count = 0;
    if (!count || !weft_array_reserve(memory, &outline->lines, count) ||
        !weft_array_reserve(memory, &outline->order, 2 * count) ||
        !weft_array_reserve(memory, &outline->links, count)) {
        return !count;
    }
    mark_kept_rows(outline, breakdown, request->filter);
    link_zone_rows(outline, breakdown, request);
    link_channel_rows(outline, breakdown);
    const weft_outline_link *links = outline->links.items;
    uint16_t depth = 0;
    for (uint32_t row = links[0].first_child; row;) {
        const bool has_children = links[row].first_child != 0;
        const bool open =
            has_children && (!request->is_open || request->is_open(request->context, row));
        outline->lines.items[outline->lines.count++] =
            (weft_outline_line){row, depth, has_children, open};
        depth += open;
        for (; !open && depth && !links[row].next; depth--) {
            row = breakdown->rows.items[row].parent;
        }
        row = open ? links[row].first_child : links[row].next;
    }
    return true;
}

size_t weft_heaviest_zones(const weft_breakdown *breakdown, uint32_t *out, size_t limit) {
    const weft_breakdown_row *rows = breakdown->rows.items;
    size_t count = 0;
    for (uint32_t row = 1; row < breakdown->rows.count; row++) {
        size_t at = count;
        for (; at && rows[row].sum.self_ns > rows[out[at - 1]].sum.self_ns; at--) {
        }
        const weft_source *source = source_of_row(breakdown, row);
        if (at < limit && !rows[row].channel && !(source->style & WEFT_IDLE) &&
            !is_own_zone(source)) {
            count += count < limit;
            memmove(out + at + 1, out + at, (count - 1 - at) * sizeof *out);
            out[at] = row;
        }
    }
    for (size_t i = 0; i < count; i++) {
        out[i] = rows[out[i]].site;
    }
    return count;
}
