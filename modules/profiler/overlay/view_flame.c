// Flame: the stacks of the frames in scope, callers above callees, beside their zones and
// functions.
#include "overlay/state.h"

enum { SIDE_CELLS = 36, SIDE_ROWS = 9, NARROWEST_WITH_SIDE = 100 };

typedef struct flame_view {
    weft_overlay *overlay;
    weft_ui *ui;
    weft_system_views *state;
    const weft_flame_node *nodes;
    uint32_t zone;
    weft_rect graph;
    int top, row_height, bottom; // `bottom` is of the deepest row drawn
    uint32_t hovered_site;
} flame_view;

static bool weighs_bytes(const weft_overlay *overlay) {
    const int source = weft_choice(overlay, WEFT_OPTION_FLAME_SOURCE);
    return source == WEFT_FLAME_ALLOCATIONS || source == WEFT_FLAME_LIVE;
}

static weft_short_text show_weight(const flame_view *view, uint64_t weight) {
    return weighs_bytes(view->overlay) ? weft_format_bytes((double)weight)
                                       : weft_show_count(weight);
}

static weft_line_text show_share(uint64_t weight, uint64_t whole) {
    return weft_show("%s%%",
                     weft_format_fixed(100 * (double)weight / (double)WEFT_MAX(whole, 1), 1).text);
}

// "12.5%, 250 samples, about 250 ms".
static weft_line_text describe_weight(const flame_view *view, uint64_t weight) {
    const double ns = (double)weight * view->state->flame.ns_per_sample;
    return weft_show("%s, %s%s%s", show_share(weight, view->nodes[0].total).text,
                     show_weight(view, weight).text,
                     !ns           ? ""
                     : weight == 1 ? " sample, about "
                                   : " samples, about ",
                     ns ? weft_show_time(ns).text : "");
}

// Stacks that are still being named keep it due, even while the view is paused.
static void refresh_flame(flame_view *view) {
    weft_overlay *overlay = view->overlay;
    const weft_flame_request request = {
        .frames = overlay->feed.scope.frames,
        .begin = overlay->feed.scope.begin,
        .end = overlay->feed.scope.end,
        .source = (weft_flame_source)weft_choice(overlay, WEFT_OPTION_FLAME_SOURCE),
        .zone = view->zone,
        .by_zone = weft_flag(overlay, WEFT_OPTION_FLAME_BY_ZONE),
        .inverted = weft_flag(overlay, WEFT_OPTION_FLAME_INVERTED)};
    const uint64_t key = (uint64_t)request.zone << 8 | request.source << 3 | request.by_zone << 2 |
                         request.inverted << 1 | 1;
    weft_system_views *state = view->state;
    if (state->flame.pending) {
        state->flame_refresh.pin = overlay->feed.pin - 1;
    }
    if (weft_feed_due(overlay, &state->flame_refresh, key)) {
        weft_flame_make(&state->flame, overlay->memory, &request);
    }
    view->nodes = state->flame.nodes.items;
}

static void build_flame_toolbar(flame_view *view, weft_rect row) {
    static const char *const sources[] = {"Samples", "Allocations", "Live", "Zones", "Messages"};
    static const struct {
        weft_option option;
        const char *label;
    } toggles[] = {{WEFT_OPTION_FLAME_BY_ZONE, "By zone"},
                   {WEFT_OPTION_FLAME_INVERTED, "Inverted"}};
    weft_overlay *overlay = view->overlay;
    weft_ui *ui = view->ui;
    row.x1 = weft_write_right(&ui->canvas, row, WEFT_INK_MUTED, weft_scope_title(overlay).text) -
             ui->pad;
    weft_choice_buttons(overlay, &row, WEFT_OPTION_FLAME_SOURCE, sources);
    for (size_t i = 0; i < WEFT_COUNT_OF(toggles); i++) {
        const bool on = weft_flag(overlay, toggles[i].option);
        if (weft_ui_button(ui, &row, toggles[i].label, on)) {
            weft_set_flag(overlay, toggles[i].option, !on);
        }
    }
    weft_cut_left(&row, ui->pad);
    const char *zone = weft_value(overlay, WEFT_OPTION_FLAME_ZONE)->text;
    if (*zone && weft_ui_button(ui, &row, weft_show("%.40s ×", zone).text, true)) {
        weft_set_text(overlay, WEFT_OPTION_FLAME_ZONE, "");
    }
}

// ---- The lists at the side -------------------------------------------------------------------

static weft_rect cut_side_heading(const flame_view *view, weft_rect *side, const char *title) {
    const weft_rect row = weft_cut_top(side, view->ui->row);
    weft_fill(&view->ui->canvas, row, weft_with_alpha(WEFT_INK_RAISED, 170));
    weft_write(&view->ui->canvas, weft_rect_inset(row, view->ui->pad, 0), WEFT_INK_ACCENT, title);
    return row;
}

static void draw_side_row(const flame_view *view, weft_rect row, const char *name, bool lit,
                          uint64_t weight, uint64_t whole) {
    weft_ui *ui = view->ui;
    if (lit || weft_ui_hovers(ui, row)) {
        weft_fill(&ui->canvas, row, lit ? WEFT_INK_CHOSEN : WEFT_INK_HOVER);
    }
    row = weft_rect_inset(row, ui->pad, 0);
    weft_ui_figure(ui, weft_cut_right(&row, weft_ui_cells(ui, 7)), WEFT_INK_TEXT,
                   show_share(weight, whole).text);
    weft_write(&ui->canvas, row, WEFT_INK_TEXT, name);
}

static void list_flame_zones(const flame_view *view, weft_rect *side, size_t rows) {
    const weft_flame_rows *zones = &view->state->flame.zones;
    uint64_t whole = 0;
    for (size_t i = 0; i < zones->count; i++) {
        whole += zones->items[i].weight;
    }
    cut_side_heading(view, side, "Innermost zone");
    for (size_t i = 0; i < WEFT_MIN(zones->count, rows); i++) {
        const uint32_t site = zones->items[i].site;
        const weft_zone_path path = weft_path_of(weft_source_of(view->overlay, site));
        const weft_rect row = weft_cut_top(side, view->ui->row);
        draw_side_row(view, row, site ? path.text : "outside any zone", site && site == view->zone,
                      zones->items[i].weight, whole);
        if (weft_ui_pressed(view->ui, row, WEFT_MOUSE_LEFT)) {
            weft_set_text(view->overlay, WEFT_OPTION_FLAME_ZONE,
                          site && site != view->zone ? path.text : "");
        }
    }
}

static void list_flame_functions(flame_view *view, weft_rect *side, size_t rows) {
    const weft_flame_rows *functions = &view->state->flame.functions;
    cut_side_heading(view, side, "Innermost function");
    for (size_t i = 0; i < WEFT_MIN(functions->count, rows); i++) {
        const weft_flame_row *function = &functions->items[i];
        const weft_source *line = weft_source_of(view->overlay, function->line);
        const weft_rect row = weft_cut_top(side, view->ui->row);
        draw_side_row(view, row, line->name, false, function->weight, view->nodes[0].total);
        if (weft_ui_hovers(view->ui, row)) {
            view->hovered_site = function->site;
            weft_tip_begin(view->ui, 0, line->name, line->function);
            weft_tip_add(view->ui, "self", describe_weight(view, function->weight).text,
                         WEFT_INK_BRIGHT);
            if (line->line) {
                weft_tip_add(view->ui, "busiest line",
                             weft_show("%s, %s", weft_show_place(line).text,
                                       show_share(function->line_weight, function->weight).text)
                                 .text,
                             WEFT_INK_TEXT);
            }
        }
    }
}

// Returns the y at which they end.
static int build_flame_side(flame_view *view, weft_rect side) {
    const int fitting = (weft_rect_height(side) / view->ui->row - 3) / 2;
    const size_t rows = (size_t)WEFT_MAX(0, WEFT_MIN(fitting, SIDE_ROWS));
    list_flame_zones(view, &side, rows);
    weft_cut_top(&side, view->ui->pad);
    list_flame_functions(view, &side, rows);
    return side.y0;
}

// ---- The graph -------------------------------------------------------------------------------

// Functions are warm, and zones keep their own colours. Code with no name is grey.
static weft_color color_of_node(const flame_view *view, const weft_site *site) {
    const char *name = site->source.name;
    const unsigned shade = (unsigned)(weft_text_hash(name, strlen(name)) >> 20) % 100;
    const weft_color color = site->kind == WEFT_SITE_ZONE ? weft_source_color(&site->source)
                             : site->kind != WEFT_SITE_CODE || *name == '['
                                 ? WEFT_INK_BORDER
                                 : weft_mix(WEFT_RGB(0xd9704au), WEFT_RGB(0xe6b450u), shade);
    return site->canonical && site->canonical == view->state->hovered_site
               ? weft_mix(color, WEFT_INK_BRIGHT, 55)
               : color;
}

static void focus_on_node(const flame_view *view, uint32_t node) {
    for (; view->nodes[node].depth > WEFT_FLAME_FOCUS_DEPTH; node = view->nodes[node].parent) {
    }
    view->state->focus_depth = view->nodes[node].depth;
    for (; node; node = view->nodes[node].parent) {
        view->state->focus[view->nodes[node].depth - 1] = view->nodes[node].site;
    }
}

static void describe_node(flame_view *view, const weft_flame_node *node, const weft_site *site,
                          const char *name) {
    weft_ui *ui = view->ui;
    view->hovered_site = node->site;
    weft_tip_begin(ui, 0, name,
                   site->kind == WEFT_SITE_CODE ? site->source.function : site->source.channel);
    weft_tip_add(ui, "in all", describe_weight(view, node->total).text, WEFT_INK_BRIGHT);
    if (node->self) {
        weft_tip_add(ui, "self", describe_weight(view, node->self).text, WEFT_INK_TEXT);
    }
    if (site->source.line) {
        weft_tip_add(ui, "near", weft_show_place(&site->source).text, WEFT_INK_MUTED);
    }
    weft_tip_add(ui, "", "Click to zoom in; right-click to zoom out", WEFT_INK_FAINT);
}

static void build_flame_box(flame_view *view, uint32_t index, double x0, double x1, bool dimmed) {
    weft_ui *ui = view->ui;
    const weft_flame_node *node = &view->nodes[index];
    const int y = view->top + (int)node->depth * view->row_height;
    weft_rect rect = {(int)x0, y, (int)x1, y + view->row_height};
    view->bottom = WEFT_MAX(view->bottom, rect.y1);
    if (rect.y1 <= view->graph.y0 || rect.y0 >= view->graph.y1) {
        return;
    }
    const weft_site *site = weft_catalog_site(view->overlay->feed.snapshot.catalog, node->site);
    const char *name = index ? site->source.name : "all";
    if (weft_ui_hovers(ui, rect)) {
        describe_node(view, node, site, name);
    }
    if (weft_ui_pressed(ui, rect, WEFT_MOUSE_LEFT)) {
        focus_on_node(view, index);
    }
    rect.y1 -= ui->line;
    rect.x1 -= weft_rect_width(rect) > 2 * ui->line ? ui->line : 0;
    const weft_color color = weft_mix(color_of_node(view, site), WEFT_INK_PANEL, dimmed ? 60 : 0);
    weft_fill(&ui->canvas, rect, color);
    rect = weft_rect_inset(rect, 3 * ui->line, 0);
    if (weft_rect_width(rect) >= weft_ui_cells(ui, 3)) {
        rect.x0 = weft_write(&ui->canvas, rect, weft_ink_on(color), name) + ui->canvas.cell_width;
    }
    if (weft_rect_width(rect) >= weft_ui_cells(ui, 6)) {
        weft_write(&ui->canvas, rect, weft_mix(weft_ink_on(color), color, 32),
                   (index ? show_share(node->total, view->nodes[0].total)
                          : describe_weight(view, node->total))
                       .text);
    }
}

// Children are heaviest first, so the first that is too narrow to see ends them.
static void build_flame_subtree(flame_view *view, uint32_t index, double x, double scale) {
    build_flame_box(view, index, x, x + (double)view->nodes[index].total * scale + 0.001, false);
    for (uint32_t child = view->nodes[index].first_child;
         child && (double)view->nodes[child].total * scale >= 1; child = view->nodes[child].next) {
        build_flame_subtree(view, child, x, scale);
        x += (double)view->nodes[child].total * scale;
    }
}

// Returns the height of the whole graph.
static int build_flame_graph(flame_view *view) {
    weft_system_views *state = view->state;
    const weft_rect clip = weft_canvas_clip(&view->ui->canvas, view->graph);
    view->bottom = view->top = view->graph.y0 - state->flame_scroll;
    uint32_t path[WEFT_FLAME_FOCUS_DEPTH + 1] = {0}, depth = 0;
    for (; depth < state->focus_depth; depth++) {
        uint32_t child = view->nodes[path[depth]].first_child;
        while (child && view->nodes[child].site != state->focus[depth]) {
            child = view->nodes[child].next;
        }
        if (!child || !view->nodes[child].total) {
            break;
        }
        path[depth + 1] = child;
    }
    for (uint32_t i = 0; i < depth; i++) {
        build_flame_box(view, path[i], view->graph.x0, view->graph.x1, true);
    }
    build_flame_subtree(view, path[depth], view->graph.x0,
                        weft_rect_width(view->graph) / (double)view->nodes[path[depth]].total);
    if (weft_ui_pressed(view->ui, view->graph, WEFT_MOUSE_RIGHT)) {
        state->focus_depth = 0;
    }
    view->ui->canvas.clip = clip;
    return view->bottom - view->top + view->ui->pad;
}

static const char *why_flame_is_empty(const flame_view *view) {
    const weft_flame *flame = &view->state->flame;
    return !flame->nodes.count  ? "The memory budget has no room for this view."
           : flame->pending     ? "Reading symbols..."
           : flame->zones.count ? "Nothing in this zone, in these frames."
           : weft_choice(view->overlay, WEFT_OPTION_FLAME_SOURCE) == WEFT_FLAME_SAMPLES
               ? "No samples in these frames. prof.system.start({ sample_hz = 1000 }) takes them."
               : "None asked for a call stack, as the WITH_STACK marks of <weft/system.h> do.";
}

int weft_flame_build(weft_overlay *overlay, weft_rect area) {
    weft_ui *ui = &overlay->ui;
    flame_view view = {.overlay = overlay,
                       .ui = ui,
                       .state = &overlay->views.system,
                       .row_height = ui->canvas.cell_height + ui->line};
    build_flame_toolbar(&view, weft_cut_toolbar(ui, &area));
    const char *zone = weft_value(overlay, WEFT_OPTION_FLAME_ZONE)->text;
    if (!overlay->feed.snapshot.frames.count) {
        return weft_say_empty(ui, area, "Nothing has been recorded yet.");
    }
    view.zone = weft_catalog_find_zone(overlay->feed.snapshot.catalog, zone);
    if (*zone && !view.zone) {
        return weft_say_empty(ui, area, weft_show("No zone is named \"%s\".", zone).text);
    }
    refresh_flame(&view);
    if (!view.state->flame.nodes.count || !view.nodes[0].total) {
        return weft_say_empty(ui, area, why_flame_is_empty(&view));
    }
    int bottom = area.y0;
    if (weft_rect_width(area) >= weft_ui_cells(ui, NARROWEST_WITH_SIDE)) {
        bottom = build_flame_side(&view, weft_cut_left(&area, weft_ui_cells(ui, SIDE_CELLS)));
    }
    view.graph = weft_rect_inset(area, ui->pad, 0);
    const int height = build_flame_graph(&view);
    area.y1 = WEFT_MIN(area.y1, WEFT_MAX(bottom + ui->pad, area.y0 + height));
    weft_ui_scroll(ui, area, height, &view.state->flame_scroll);
    view.state->hovered_site = view.hovered_site;
    return area.y1;
}
