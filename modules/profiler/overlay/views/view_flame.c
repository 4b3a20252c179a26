// Flame: the stacks of the frames in scope, callers above callees, beside their zones and
// functions.
#include "overlay/view.h"
#include "query/flame.h"

enum { SIDE_CELLS = 36, SIDE_ROWS = 9, NARROWEST_WITH_SIDE = 100, FLAME_FOCUS_DEPTH = 256 };

typedef struct flame_view_state {
    weft_scope_scan scan;
    weft_flame flame, adding;
    bool of_sightings, adds_sightings;
    // The node that is zoomed in on, as the sites that lead to it, since each refresh renumbers.
    uint32_t focus[FLAME_FOCUS_DEPTH];
    uint32_t focus_depth;
    uint32_t hovered_site;
    int scroll;
} flame_view_state;

typedef struct flame_page {
    weft_view *view;
    weft_ui *ui;
    flame_view_state *state;
    const weft_flame_node *nodes;
    uint32_t zone;
    weft_rect graph;
    int top, row_height, bottom; // `bottom` is of the deepest row drawn
    uint32_t hovered_site;
} flame_page;

static bool weighs_bytes(const weft_view *view) {
    const int source = weft_choice(view->options, WEFT_OPTION_FLAME_SOURCE);
    return source == WEFT_FLAME_ALLOCATIONS || source == WEFT_FLAME_LIVE;
}

static weft_short_text show_weight(const flame_page *page, uint64_t weight) {
    return weighs_bytes(page->view) ? weft_format_bytes((double)weight) : weft_show_count(weight);
}

static weft_line_text show_share(uint64_t weight, uint64_t whole) {
    return weft_show("%s%%",
                     weft_format_fixed(100 * (double)weight / (double)WEFT_MAX(whole, 1), 1).text);
}

// "12.5%, 250 samples, about 250 ms".
static weft_line_text describe_weight(const flame_page *page, uint64_t weight) {
    if (page->state->of_sightings) {
        return weft_show("%s, %s sighting%s", show_share(weight, page->nodes[0].total).text,
                         show_weight(page, weight).text, weight == 1 ? "" : "s");
    }
    const double ns = (double)weight * page->state->flame.ns_per_sample;
    return weft_show("%s, %s%s%s", show_share(weight, page->nodes[0].total).text,
                     show_weight(page, weight).text,
                     !ns           ? ""
                     : weight == 1 ? " sample, about "
                                   : " samples, about ",
                     ns ? weft_show_time(ns).text : "");
}

// Reads as many frames as this build can. False when out of memory.
static bool read_more_stacks(weft_view *view, flame_view_state *state, weft_flame_request request) {
    if (state->adds_sightings) { // they are of sleeping threads too, so each thread has its own box
        request.source = WEFT_FLAME_SIGHTINGS;
        request.by_thread = true;
    }
    weft_flame *flame = &state->adding;
    if (!flame->nodes.count &&
        !weft_flame_start(flame, view->memory, view->feed->snapshot.history, &request)) {
        return false;
    }
    while (weft_scan_next(view->feed, &state->scan.left, false, &request.frames)) {
        if ((request.by_thread && !weft_lanes_add(&flame->tracks, view->memory, request.frames)) ||
            !weft_flame_add(flame, view->memory, &request)) {
            return false;
        }
    }
    return true;
}

static void start_flame_pass(flame_view_state *state, weft_flame_source source) {
    state->adding.nodes.count = 0;
    state->adds_sightings = source == WEFT_FLAME_SIGHTINGS;
    state->scan.left = source == WEFT_FLAME_LIVE ? (weft_range){0} : state->scan.frames;
}

// Sightings stand in for samples where there are none.
static void add_up_flame(weft_view *view, flame_view_state *state, weft_flame_request request) {
    bool read = read_more_stacks(view, state, request);
    if (read && weft_scan_is_over(state->scan.left) && request.source == WEFT_FLAME_SAMPLES &&
        !state->adds_sightings && !state->adding.samples) {
        start_flame_pass(state, WEFT_FLAME_SIGHTINGS);
        read = read_more_stacks(view, state, request);
    }
    if (read && !weft_scan_is_over(state->scan.left)) {
        return;
    }
    if (!read || !weft_flame_finish(&state->adding, view->memory, view->feed->snapshot.catalog)) {
        state->adding.nodes.count = 0;
    }
    const weft_flame shown = state->flame;
    state->flame = state->adding;
    state->adding = shown;
    state->of_sightings = state->adds_sightings;
    state->scan.running = false;
}

// Stacks that are still being named keep it due, even while the view is paused.
static void refresh_flame(flame_page *page) {
    weft_view *view = page->view;
    const weft_flame_request request = {
        .begin = view->feed->scope.begin,
        .end = view->feed->scope.end,
        .source = (weft_flame_source)weft_choice(view->options, WEFT_OPTION_FLAME_SOURCE),
        .zone = page->zone,
        .by_zone = weft_flag(view->options, WEFT_OPTION_FLAME_BY_ZONE),
        .inverted = weft_flag(view->options, WEFT_OPTION_FLAME_INVERTED)};
    const uint64_t key = (uint64_t)request.zone << 8 | request.source << 3 | request.by_zone << 2 |
                         request.inverted << 1 | 1;
    flame_view_state *state = page->state;
    if (state->flame.pending) {
        state->scan.refresh.pin = view->feed->pin - 1;
    }
    if (weft_scope_scan_restarts(view->feed, &state->scan, key)) {
        start_flame_pass(state, request.source);
    }
    if (state->scan.running) {
        add_up_flame(view, state, request);
    }
    page->nodes = state->flame.nodes.items;
}

static void build_flame_toolbar(flame_page *page, weft_rect row) {
    static const char *const sources[] = {"Samples", "Allocations", "Live",
                                          "Zones",   "Messages",    "Sightings"};
    static const struct {
        weft_option option;
        const char *label;
    } toggles[] = {{WEFT_OPTION_FLAME_BY_ZONE, "By zone"},
                   {WEFT_OPTION_FLAME_INVERTED, "Inverted"}};
    weft_view *view = page->view;
    weft_ui *ui = page->ui;
    row.x1 = weft_write_scope_title(view, row, view->feed->scope.loaded) - ui->pad;
    weft_choice_buttons(view, &row, WEFT_OPTION_FLAME_SOURCE, sources);
    for (size_t i = 0; i < WEFT_COUNT_OF(toggles); i++) {
        const bool on = weft_flag(view->options, toggles[i].option);
        if (weft_ui_button(ui, &row, toggles[i].label, on)) {
            weft_set_flag(view, toggles[i].option, !on);
        }
    }
    weft_cut_left(&row, ui->pad);
    const char *zone = weft_value(view->options, WEFT_OPTION_FLAME_ZONE)->text;
    if (*zone && weft_ui_button(ui, &row, weft_show("%.40s ×", zone).text, true)) {
        weft_set_text(view, WEFT_OPTION_FLAME_ZONE, "");
    }
}

// ---- The lists at the side -------------------------------------------------------------------

static weft_rect cut_side_heading(const flame_page *page, weft_rect *side, const char *title) {
    const weft_rect row = weft_cut_top(side, page->ui->row);
    weft_fill(&page->ui->canvas, row, weft_with_alpha(WEFT_INK_RAISED, 170));
    weft_write(&page->ui->canvas, weft_rect_inset(row, page->ui->pad, 0), WEFT_INK_ACCENT, title);
    return row;
}

static void draw_side_row(const flame_page *page, weft_rect row, const char *name, bool lit,
                          uint64_t weight, uint64_t whole) {
    weft_ui *ui = page->ui;
    if (lit || weft_ui_hovers(ui, row)) {
        weft_fill(&ui->canvas, row, lit ? WEFT_INK_CHOSEN : WEFT_INK_HOVER);
    }
    row = weft_rect_inset(row, ui->pad, 0);
    weft_ui_figure(ui, weft_cut_right(&row, weft_ui_cells(ui, 7)), WEFT_INK_TEXT,
                   show_share(weight, whole).text);
    weft_write(&ui->canvas, row, WEFT_INK_TEXT, name);
}

static void list_flame_zones(const flame_page *page, weft_rect *side, size_t rows) {
    const weft_flame_rows *zones = &page->state->flame.zones;
    uint64_t whole = 0;
    for (size_t i = 0; i < zones->count; i++) {
        whole += zones->items[i].weight;
    }
    cut_side_heading(page, side, "Innermost zone");
    for (size_t i = 0; i < WEFT_MIN(zones->count, rows); i++) {
        const uint32_t site = zones->items[i].site;
        const weft_cell_text path = weft_zone_shown(page->view->feed->snapshot.catalog, site);
        const weft_rect row = weft_cut_top(side, page->ui->row);
        weft_ui_rows(page->ui, row, 1);
        weft_mark_if_chosen(page->view, site, row);
        draw_side_row(page, row, site ? path.text : "outside any zone", site && site == page->zone,
                      zones->items[i].weight, whole);
        if (weft_ui_pressed(page->ui, row, WEFT_MOUSE_LEFT)) {
            weft_choose_zone(page->view, site);
            weft_set_text(page->view, WEFT_OPTION_FLAME_ZONE,
                          site && site != page->zone ? path.text : "");
        }
    }
}

static void list_flame_functions(flame_page *page, weft_rect *side, size_t rows) {
    const weft_flame_rows *functions = &page->state->flame.functions;
    cut_side_heading(page, side, "Innermost function");
    for (size_t i = 0; i < WEFT_MIN(functions->count, rows); i++) {
        const weft_flame_row *function = &functions->items[i];
        const weft_source *line = weft_source_of(page->view, function->line);
        const weft_rect row = weft_cut_top(side, page->ui->row);
        draw_side_row(page, row, weft_name_of(page->view, function->line), false, function->weight,
                      page->nodes[0].total);
        if (weft_ui_hovers(page->ui, row)) {
            page->hovered_site = function->site;
            weft_tip_begin_site(page->view, function->line, 0, line->function);
            weft_tip_add(page->ui, "self", describe_weight(page, function->weight).text,
                         WEFT_INK_BRIGHT);
            if (line->line) {
                weft_tip_add(page->ui, "busiest line",
                             weft_show("%s, %s", weft_show_place(line).text,
                                       show_share(function->line_weight, function->weight).text)
                                 .text,
                             WEFT_INK_TEXT);
            }
        }
    }
}

// Returns the y at which they end.
static int build_flame_side(flame_page *page, weft_rect side) {
    const int fitting = (weft_rect_height(side) / page->ui->row - 3) / 2;
    const size_t rows = (size_t)WEFT_MAX(0, WEFT_MIN(fitting, SIDE_ROWS));
    list_flame_zones(page, &side, rows);
    weft_cut_top(&side, page->ui->pad);
    list_flame_functions(page, &side, rows);
    return side.y0;
}

// ---- The graph -------------------------------------------------------------------------------

// Functions are warm, and zones keep their own colours. Code with no name is grey.
static weft_color color_of_node(const flame_page *page, const weft_site *site) {
    const char *name = site->source.name;
    const unsigned shade = (unsigned)(weft_text_hash(name, strlen(name)) >> 20) % 100;
    const weft_color color = site->kind == WEFT_SITE_ZONE ? weft_source_color(&site->source)
                             : site->kind != WEFT_SITE_CODE || *name == '['
                                 ? WEFT_INK_BORDER
                                 : weft_mix(WEFT_RGB(0xd9704au), WEFT_RGB(0xe6b450u), shade);
    return site->canonical && site->canonical == page->state->hovered_site
               ? weft_mix(color, WEFT_INK_BRIGHT, 55)
               : color;
}

// Threads may share a name, or have none.
static uint32_t focus_key(const weft_flame_node *node) {
    return node->thread ? WEFT_MAX_SITES + node->thread : node->site;
}

static void focus_on_node(const flame_page *page, uint32_t node) {
    for (; page->nodes[node].depth > FLAME_FOCUS_DEPTH; node = page->nodes[node].parent) {
    }
    page->state->focus_depth = page->nodes[node].depth;
    for (; node; node = page->nodes[node].parent) {
        page->state->focus[page->nodes[node].depth - 1] = focus_key(&page->nodes[node]);
    }
}

static void describe_node(flame_page *page, const weft_flame_node *node, const weft_site *site,
                          const char *name) {
    weft_ui *ui = page->ui;
    page->hovered_site = node->site;
    weft_tip_begin(ui, 0, name,
                   site->kind == WEFT_SITE_CODE ? site->source.function : site->source.channel);
    weft_tip_add_text(ui, site->signature ? site->source.name : "", WEFT_INK_MUTED);
    weft_tip_add(ui, "in all", describe_weight(page, node->total).text, WEFT_INK_BRIGHT);
    if (node->self) {
        weft_tip_add(ui, "self", describe_weight(page, node->self).text, WEFT_INK_TEXT);
    }
    if (site->source.line) {
        weft_tip_add(ui, "near", weft_show_place(&site->source).text, WEFT_INK_MUTED);
    }
    weft_tip_add(ui, "", "Click to zoom in; right-click to zoom out", WEFT_INK_FAINT);
}

static void build_flame_box(flame_page *page, uint32_t index, double x0, double x1, bool dimmed) {
    weft_ui *ui = page->ui;
    const weft_flame_node *node = &page->nodes[index];
    const int y = page->top + (int)node->depth * page->row_height;
    weft_rect rect = {(int)x0, y, (int)x1, y + page->row_height};
    page->bottom = WEFT_MAX(page->bottom, rect.y1);
    if (x0 <= page->graph.x0) {
        weft_ui_rows(ui, rect, 1);
    }
    if (rect.y1 <= page->graph.y0 || rect.y0 >= page->graph.y1) {
        return;
    }
    const weft_site *site = weft_catalog_site(page->view->feed->snapshot.catalog, node->site);
    weft_track_name room;
    const weft_track thread = {.id = node->thread, .name = node->site};
    const char *name = node->thread
                           ? weft_track_label(page->view->feed->snapshot.catalog, &thread, &room)
                       : index ? weft_site_shown(site)
                               : "all";
    if (weft_ui_hovers(ui, rect)) {
        describe_node(page, node, site, name);
    }
    if (weft_ui_pressed(ui, rect, WEFT_MOUSE_LEFT)) {
        focus_on_node(page, index);
        if (site->kind == WEFT_SITE_ZONE && !node->thread) {
            weft_choose_zone(page->view, node->site);
        }
    }
    rect.y1 -= ui->line;
    rect.x1 -= weft_rect_width(rect) > 2 * ui->line ? ui->line : 0;
    const weft_color color = weft_mix(color_of_node(page, site), WEFT_INK_PANEL, dimmed ? 60 : 0);
    weft_fill(&ui->canvas, rect, color);
    if (weft_is_chosen(page->view, node->site)) {
        weft_stroke(&ui->canvas, rect, 2 * ui->line, WEFT_INK_ACCENT);
    }
    rect = weft_rect_inset(rect, 3 * ui->line, 0);
    if (weft_rect_width(rect) >= weft_ui_cells(ui, 3)) {
        rect.x0 = weft_write(&ui->canvas, rect, weft_ink_on(color), name) + ui->canvas.cell_width;
    }
    if (weft_rect_width(rect) >= weft_ui_cells(ui, 6)) {
        weft_write(&ui->canvas, rect, weft_mix(weft_ink_on(color), color, 32),
                   (index ? show_share(node->total, page->nodes[0].total)
                          : describe_weight(page, node->total))
                       .text);
    }
}

// Children are heaviest first, so the first that is too narrow to see ends them.
static void build_flame_subtree(flame_page *page, uint32_t index, double x, double scale) {
    build_flame_box(page, index, x, x + (double)page->nodes[index].total * scale + 0.001, false);
    for (uint32_t child = page->nodes[index].first_child;
         child && (double)page->nodes[child].total * scale >= 1; child = page->nodes[child].next) {
        build_flame_subtree(page, child, x, scale);
        x += (double)page->nodes[child].total * scale;
    }
}

// Returns the height of the whole graph.
static int build_flame_graph(flame_page *page) {
    flame_view_state *state = page->state;
    const weft_rect clip = weft_canvas_clip(&page->ui->canvas, page->graph);
    page->bottom = page->top = page->graph.y0 - state->scroll;
    uint32_t path[FLAME_FOCUS_DEPTH + 1] = {0}, depth = 0;
    for (; depth < state->focus_depth; depth++) {
        uint32_t child = page->nodes[path[depth]].first_child;
        while (child && focus_key(&page->nodes[child]) != state->focus[depth]) {
            child = page->nodes[child].next;
        }
        if (!child || !page->nodes[child].total) {
            break;
        }
        path[depth + 1] = child;
    }
    for (uint32_t i = 0; i < depth; i++) {
        build_flame_box(page, path[i], page->graph.x0, page->graph.x1, true);
    }
    build_flame_subtree(page, path[depth], page->graph.x0,
                        weft_rect_width(page->graph) / (double)page->nodes[path[depth]].total);
    if (weft_ui_pressed(page->ui, page->graph, WEFT_MOUSE_RIGHT)) {
        state->focus_depth = 0;
    }
    page->ui->canvas.clip = clip;
    return page->bottom - page->top + page->ui->pad;
}

static const char *why_flame_is_empty(const flame_page *page) {
    const weft_flame *flame = &page->state->flame;
    const int source = weft_choice(page->view->options, WEFT_OPTION_FLAME_SOURCE);
    return !flame->nodes.count  ? "The memory budget has no room for this view."
           : flame->pending     ? "Reading symbols..."
           : flame->zones.count ? "Nothing in this zone, in these frames."
           : source == WEFT_FLAME_SIGHTINGS
               ? "No sightings in these frames. The watcher takes them while a frame is overdue."
           : source == WEFT_FLAME_SAMPLES
               ? "No samples in these frames. prof.system.start({ sample_hz = 1000 }) takes them."
               : "None asked for a call stack, as the WITH_STACK marks of <weft/system.h> do.";
}

static int build_flame_view(weft_view *view, weft_rect area) {
    weft_ui *ui = view->ui;
    flame_page page = {.view = view,
                       .ui = ui,
                       .state = view->state,
                       .row_height = ui->canvas.cell_height + ui->line};
    build_flame_toolbar(&page, weft_cut_toolbar(ui, &area));
    const char *zone = weft_value(view->options, WEFT_OPTION_FLAME_ZONE)->text;
    if (!view->feed->snapshot.frames.count) {
        return weft_say_empty(ui, area, "Nothing has been recorded yet.");
    }
    page.zone = weft_catalog_find_zone(view->feed->snapshot.catalog, zone);
    if (*zone && !page.zone) {
        return weft_say_empty(ui, area, weft_show("No zone is named \"%s\".", zone).text);
    }
    refresh_flame(&page);
    if (page.state->scan.running && page.state->scan.urgent) {
        return weft_say_empty(ui, area, "Adding up…");
    }
    if (!page.state->flame.nodes.count || !page.nodes[0].total) {
        return weft_say_empty(ui, area, why_flame_is_empty(&page));
    }
    int bottom = area.y0;
    if (weft_rect_width(area) >= weft_ui_cells(ui, NARROWEST_WITH_SIDE)) {
        bottom = build_flame_side(&page, weft_cut_left(&area, weft_ui_cells(ui, SIDE_CELLS)));
    }
    page.graph = weft_rect_inset(area, ui->pad, 0);
    const int height = build_flame_graph(&page);
    area.y1 = WEFT_MIN(area.y1, WEFT_MAX(bottom + ui->pad, area.y0 + height));
    weft_ui_scroll(ui, area, height, &page.state->scroll);
    page.state->hovered_site = page.hovered_site;
    return area.y1;
}

static void release_flame_view(void *released, weft_memory *memory) {
    flame_view_state *state = released;
    weft_flame_release(&state->flame, memory);
    weft_flame_release(&state->adding, memory);
}

const weft_view_kind weft_flame_view = {"Flame", sizeof(flame_view_state), build_flame_view,
                                        release_flame_view, .has_strip = true};
