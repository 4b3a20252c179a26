// The timeline's lanes of zones: threads with the fibers that they ran, fibers, and GPU queues.
#include "overlay/views/timeline.h"

#include <limits.h>

typedef struct zone_row {
    weft_timeline *timeline;
    const weft_stretch_list *list;
    uint32_t depth;
    int y;
    const weft_piece_list *runs; // of a fiber on its own lane; otherwise NULL
    size_t next_run;
} zone_row;

// The place of the track's lane in the plan's order, or SIZE_MAX.
static size_t rank_of_track(const weft_lane_plan *plan, uint32_t track) {
    const weft_lane_member *member = weft_lane_plan_member(plan, track);
    return member ? plan->lanes.items[member->lane].rank : SIZE_MAX;
}

weft_lane *weft_find_lane(const weft_timeline *timeline, uint32_t track) {
    const weft_lane_list *lanes = &timeline->state->lanes;
    const size_t rank = rank_of_track(&timeline->view->feed->tracks.known, track);
    return rank < lanes->count ? &lanes->items[rank] : NULL;
}

void weft_timeline_list_lanes(weft_timeline *timeline) {
    weft_timeline_state *state = timeline->state;
    weft_feed *feed = timeline->view->feed;
    const weft_lane_plan *plan = weft_known_lanes(feed);
    if (state->tracks_version == feed->tracks.version) {
        return;
    }
    weft_lane_list fresh = state->spare_lanes;
    if (!weft_array_reserve(feed->memory, &fresh, plan->order.count)) {
        state->lanes.count = 0;
        return;
    }
    for (fresh.count = 0; fresh.count < plan->order.count; fresh.count++) {
        const uint32_t index = plan->order.items[fresh.count];
        fresh.items[fresh.count] = (weft_lane){.planned = plan->lanes.items[index], .index = index};
    }
    for (size_t i = 0; i < state->lanes.count; i++) {
        const weft_lane *old = &state->lanes.items[i];
        const size_t rank = old->hosted_depth ? rank_of_track(plan, old->planned.latest) : SIZE_MAX;
        if (rank < fresh.count) {
            fresh.items[rank].hosted_depth = old->hosted_depth;
        }
    }
    state->spare_lanes = state->lanes;
    state->lanes = fresh;
    state->tracks_version = feed->tracks.version;
}

static int lane_margin(const weft_ui *ui) {
    return ui->pad / 2 - ui->line;
}

weft_rect weft_timeline_lane(weft_timeline *timeline, int height, const char *title,
                             weft_color color) {
    weft_ui *ui = timeline->ui;
    const int top = timeline->y, y = top + ui->line + lane_margin(ui);
    timeline->y = y + height + lane_margin(ui);
    weft_fill(&ui->canvas, (weft_rect){0, top, ui->screen.x1, top + ui->line}, WEFT_INK_LINE);
    // The title stays in sight while any of the lane is.
    const int title_y =
        WEFT_MAX(y, WEFT_MIN(timeline->area.y0, y + height - timeline->zone_height));
    weft_write(
        &ui->canvas,
        (weft_rect){ui->pad, title_y, timeline->x0 - ui->pad / 2, title_y + ui->canvas.cell_height},
        color, title);
    return (weft_rect){timeline->x0, y, timeline->x1, y + height};
}

static weft_color color_of_site(const weft_timeline *timeline, uint32_t site) {
    weft_timeline_state *state = timeline->state;
    if (site < state->colors.capacity && state->colors.items[site]) {
        return state->colors.items[site];
    }
    const weft_color color = weft_source_color(weft_source_of(timeline->view, site));
    if (weft_array_reserve(timeline->view->memory, &state->colors, site + (size_t)1)) {
        state->colors.items[site] = color;
    }
    return color;
}

// Zones that are not of interest just now are dimmed, and the hovered zone's calls are lit.
static weft_color color_of_piece(const weft_timeline *timeline, const weft_piece *piece) {
    const uint32_t site = piece->what & WEFT_SPAN_SITE_MASK;
    const weft_timeline_state *state = timeline->state;
    const weft_color color = color_of_site(timeline, site);
    if (state->hovered_site &&
        weft_catalog_canonical(timeline->window.snapshot->catalog, site) == state->hovered_site) {
        return weft_mix(color, WEFT_INK_BRIGHT, color == WEFT_INK_IDLE ? 15 : 55);
    }
    if (timeline->searching && !weft_name_filter_has(&state->search, site)) {
        return weft_mix(color, WEFT_INK_PANEL, 80);
    }
    return piece->count > 1 ? weft_mix(color, WEFT_INK_PANEL, 30) : color;
}

// Solid where the fiber ran, and hollow where it was suspended. Returns the widest of either.
static weft_rect fill_fiber_piece(zone_row *row, const weft_piece *piece, weft_rect rect,
                                  weft_color *color) {
    weft_ui *ui = row->timeline->ui;
    const weft_piece *runs = row->runs->items;
    for (; row->next_run < row->runs->count && runs[row->next_run].end <= piece->begin;
         row->next_run++) {
    }
    const weft_color solid = *color, hollow = weft_mix(solid, WEFT_INK_PANEL, 86);
    weft_rect widest = {0};
    for (size_t i = row->next_run; rect.x0 < rect.x1; i++) {
        const weft_rect run =
            i < row->runs->count && runs[i].begin < piece->end
                ? weft_timeline_rect(row->timeline, runs[i].begin, runs[i].end, row->y)
                : (weft_rect){rect.x1, 0, rect.x1, 0};
        weft_rect suspended = weft_cut_left(&rect, run.x0 - rect.x0);
        const weft_rect running = weft_cut_left(&rect, run.x1 - rect.x0);
        weft_fill(&ui->canvas, running, solid);
        if (weft_rect_width(suspended) > weft_rect_width(widest)) {
            widest = suspended;
            *color = hollow;
        }
        if (weft_rect_width(running) > weft_rect_width(widest)) {
            widest = running;
            *color = solid;
        }
        weft_fill(&ui->canvas, weft_cut_bottom(&suspended, 2 * ui->line),
                  weft_mix(solid, hollow, 45));
        weft_fill(&ui->canvas, suspended, hollow);
    }
    return widest;
}

// The length of the piece's call, or -1 if finding it would mean reading other blocks.
static int64_t length_of_call(const zone_row *row, const weft_piece *piece) {
    if (!(piece->what & (WEFT_PIECE_CUT | WEFT_SPAN_CONTINUED | WEFT_SPAN_CONTINUES))) {
        return piece->end - piece->begin;
    }
    const weft_stretch *stretch = &row->list->stretches.items[piece->stretch];
    const weft_span *span =
        &weft_block_column(stretch->block, stretch->track, row->depth).items[piece->index];
    const int64_t begin = weft_span_begin(stretch->block, span),
                  end = weft_span_end(stretch->block, span);
    const bool whole = !(span->what & (WEFT_SPAN_CONTINUED | WEFT_SPAN_CONTINUES)) &&
                       (row->runs || weft_track_running_ns(stretch->block, stretch->track, begin,
                                                           end) == end - begin);
    return whole ? end - begin : -1;
}

static void label_piece(const zone_row *row, const weft_piece *piece, weft_rect box,
                        weft_color background) {
    const weft_timeline *timeline = row->timeline;
    weft_canvas *canvas = &timeline->ui->canvas;
    const weft_color ink = weft_ink_on(background);
    box = weft_rect_inset(box, 3 * timeline->ui->line, 0);
    if (piece->count > 1) {
        weft_short_text count = weft_show_count(piece->count);
        const int width = weft_text_width(canvas, count.text);
        if (width + 6 * canvas->cell_width <= weft_rect_width(box)) {
            box.x0 = weft_write(canvas, box, ink, count.text);
            weft_write(canvas, box, ink, " zones");
        }
        return;
    }
    box.x0 = weft_write(canvas, box, ink,
                        weft_name_of(timeline->view, piece->what & WEFT_SPAN_SITE_MASK));
    box.x0 += canvas->cell_width;
    const int64_t ns =
        weft_rect_width(box) >= 7 * canvas->cell_width ? length_of_call(row, piece) : -1;
    if (ns >= 0) {
        weft_write(canvas, box, weft_mix(ink, background, 24), weft_show_time((double)ns).text);
    }
}

static bool is_marked_piece(const zone_row *row, const weft_piece *piece) {
    const weft_whole_call *marked = &row->timeline->state->marked;
    return marked->site && marked->first.depth == row->depth && piece->count == 1 &&
           piece->begin >= marked->begin && piece->end <= marked->end &&
           row->list->stretches.items[piece->stretch].track->id == marked->first.track;
}

static void draw_piece(zone_row *row, const weft_piece *piece) {
    const weft_timeline *timeline = row->timeline;
    weft_ui *ui = timeline->ui;
    weft_rect rect = weft_timeline_rect(timeline, piece->begin, piece->end, row->y);
    rect.x1 -= weft_rect_width(rect) > 2 * ui->line ? ui->line : 0;
    weft_color color = color_of_piece(timeline, piece);
    weft_rect label = rect;
    if (row->runs && piece->count == 1) {
        label = fill_fiber_piece(row, piece, rect, &color);
    } else {
        weft_fill(&ui->canvas, rect, color);
    }
    if (weft_rect_width(label) > 4 * ui->canvas.cell_width) {
        label_piece(row, piece, label, color);
    }
    if (is_marked_piece(row, piece)) {
        weft_stroke(&ui->canvas, weft_rect_inset(rect, -ui->line, -ui->line), 2 * ui->line,
                    WEFT_INK_BRIGHT);
    } else if (piece->count == 1 &&
               weft_is_chosen(timeline->view, piece->what & WEFT_SPAN_SITE_MASK)) {
        weft_stroke(&ui->canvas, weft_rect_inset(rect, -ui->line, -ui->line), 2 * ui->line,
                    WEFT_INK_ACCENT);
    } else if (piece->what & WEFT_SPAN_BROKEN && piece->count == 1) {
        weft_stroke(&ui->canvas, rect, ui->line, WEFT_INK_ERROR);
    }
}

// The piece under the pointer, or failing that one within a few pixels.
static const weft_piece *piece_near_pointer(const weft_timeline *timeline) {
    const weft_piece_list *pieces = &timeline->state->pieces;
    const double time =
        weft_timeline_time(timeline, timeline->ui->x) + 0.5 / timeline->pixels_per_ns;
    double nearest = 3 * timeline->ui->line / timeline->pixels_per_ns;
    const weft_piece *found = NULL;
    for (size_t i = 0; i < pieces->count; i++) {
        const weft_piece *piece = &pieces->items[i];
        const double distance = WEFT_MAX((double)piece->begin - time, time - (double)piece->end);
        if (distance < nearest) {
            nearest = distance;
            found = piece;
        }
    }
    return found;
}

// A track's own zones, or those of the fibers that it ran.
typedef struct lane_zones {
    const weft_stretch_list *list;
    const weft_distant_zones *distant; // whose list that is, or NULL
} lane_zones;

static void find_row_pieces(const weft_timeline *timeline, lane_zones zones, uint32_t depth,
                            weft_piece_list *out) {
    if (zones.distant) {
        weft_distant_pieces(zones.distant, &timeline->window, depth, timeline->view->memory, out);
    } else {
        weft_pieces_of(&timeline->window, zones.list, depth, timeline->view->memory, out);
    }
}

static void find_lane_zones(weft_timeline *timeline, const weft_lane *lane, lane_zones *own,
                            lane_zones *hosted) {
    weft_view *view = timeline->view;
    weft_timeline_state *state = timeline->state;
    const weft_distant_lane *distant =
        timeline->is_distant ? weft_timeline_distant_lane(timeline, lane) : NULL;
    if (distant) {
        *own = (lane_zones){&distant->own.list, &distant->own};
        *hosted = (lane_zones){&distant->hosted.list, &distant->hosted};
        return;
    }
    *own = (lane_zones){&state->own, NULL};
    *hosted = (lane_zones){&state->hosted, NULL};
    state->hosted.stretches.count = state->hosted.depth = 0;
    weft_stretches_of_lane(&timeline->window, &view->feed->tracks.known, lane->index, view->memory,
                           &state->own);
    if (lane->planned.track.kind == WEFT_TRACK_THREAD &&
        weft_choice(view->options, WEFT_OPTION_FIBERS) == WEFT_FIBERS_ON_WORKERS) {
        weft_stretches_hosted(&timeline->window, &state->own, view->memory, &state->runs,
                              &state->hosted);
    }
}

static void draw_zone_rows(weft_timeline *timeline, lane_zones zones, uint32_t rows, int y,
                           const weft_piece_list *runs) {
    const weft_stretch_list *list = zones.list;
    weft_piece_list *pieces = &timeline->state->pieces;
    for (uint32_t depth = 1; depth <= WEFT_MIN(rows, list->depth) && y < timeline->area.y1;
         depth++, y += timeline->zone_height) {
        const bool hovered = weft_ui_hovers(
            timeline->ui, (weft_rect){timeline->x0, y, timeline->x1, y + timeline->zone_height});
        if (y + timeline->zone_height <= timeline->area.y0 || !(timeline->ui->drawing || hovered)) {
            continue;
        }
        find_row_pieces(timeline, zones, depth, pieces);
        zone_row row = {timeline, list, depth, y, runs, 0};
        for (size_t i = 0; i < pieces->count; i++) {
            draw_piece(&row, &pieces->items[i]);
        }
        const weft_piece *piece = hovered ? piece_near_pointer(timeline) : NULL;
        if (piece) {
            weft_timeline_describe(timeline, list, piece, depth);
        }
    }
}

typedef struct lane_rows {
    uint32_t own, hosted;
} lane_rows;

static lane_rows count_lane_rows(const weft_timeline *timeline, const weft_lane *lane,
                                 bool folded) {
    const bool hosts =
        weft_choice(timeline->view->options, WEFT_OPTION_FIBERS) == WEFT_FIBERS_ON_WORKERS;
    lane_rows rows = {WEFT_MAX(lane->planned.track.column_count, 1) - 1u,
                      hosts ? lane->hosted_depth : 0};
    if (folded) {
        rows = (lane_rows){WEFT_MIN(rows.own, 1), WEFT_MIN(rows.hosted, 1)};
    }
    rows.own += !rows.own && !rows.hosted;
    return rows;
}

static void handle_lane_title(weft_timeline *timeline, const weft_lane *lane, const char *name) {
    weft_ui *ui = timeline->ui;
    const weft_rect title = {0, lane->y, timeline->x0, lane->end_y};
    if (weft_ui_pressed(ui, title, WEFT_MOUSE_LEFT)) {
        weft_toggle_listed(timeline->view, WEFT_OPTION_FOLDED_TRACKS, name);
    } else if (weft_ui_pressed(ui, title, WEFT_MOUSE_RIGHT)) {
        weft_toggle_listed(timeline->view, WEFT_OPTION_HIDDEN_TRACKS, name);
    } else if (weft_ui_hovers(ui, title)) {
        weft_tip_begin(ui, 0, name,
                       weft_track_kind_name((weft_track_kind)lane->planned.track.kind));
        if (lane->planned.members > 1) {
            weft_tip_add(
                ui, "shared by",
                weft_show("%s, one after another", weft_show_count(lane->planned.members).text)
                    .text,
                WEFT_INK_TEXT);
        }
        weft_tip_add(ui, "", "Click to fold it; right-click to hide it", WEFT_INK_FAINT);
    }
}

static void build_track_lane(weft_timeline *timeline, weft_lane *lane, const char *name) {
    weft_view *view = timeline->view;
    weft_timeline_state *state = timeline->state;
    const bool folded = weft_is_listed(view->options, WEFT_OPTION_FOLDED_TRACKS, name);
    lane_rows rows = count_lane_rows(timeline, lane, folded);
    const int bottom = timeline->y + (int)(rows.own + rows.hosted + 1) * timeline->zone_height;
    const bool in_sight = timeline->y < timeline->area.y1 && bottom > timeline->area.y0;
    lane_zones own = {0}, hosted = {0};
    if (in_sight) {
        find_lane_zones(timeline, lane, &own, &hosted);
        lane->hosted_depth = WEFT_MAX(lane->hosted_depth, hosted.list->depth);
        rows = count_lane_rows(timeline, lane, folded);
    }
    const int gap = rows.own && rows.hosted ? lane_margin(timeline->ui) : 0;
    const weft_color colors[] = {WEFT_INK_TEXT, WEFT_INK_MUTED, WEFT_INK_GPU};
    const weft_rect rect =
        weft_timeline_lane(timeline, (int)(rows.own + rows.hosted) * timeline->zone_height + gap,
                           in_sight ? weft_show("%s %s", folded ? "▸" : "▾", name).text : "",
                           colors[lane->planned.track.kind]);
    lane->y = rect.y0;
    lane->hosted_y = rect.y0 + (int)rows.own * timeline->zone_height + gap;
    lane->end_y = rect.y1;
    weft_ui_rows(timeline->ui, (weft_rect){0, rect.y0, timeline->x0, rect.y1}, 1);
    if (!in_sight) {
        return;
    }
    const bool fiber = lane->planned.track.kind == WEFT_TRACK_FIBER;
    if (fiber) {
        find_row_pieces(timeline, own, 0, &state->runs);
    }
    if (gap) {
        const int x = timeline->ui->pad + weft_ui_cells(timeline->ui, 2);
        weft_write(&timeline->ui->canvas,
                   (weft_rect){x, lane->hosted_y, timeline->x0,
                               lane->hosted_y + timeline->ui->canvas.cell_height},
                   WEFT_INK_FAINT,
                   lane->hosted_y > timeline->area.y0 + timeline->zone_height ? "fibers" : "");
    }
    draw_zone_rows(timeline, own, rows.own, lane->y, fiber ? &state->runs : NULL);
    draw_zone_rows(timeline, hosted, rows.hosted, lane->hosted_y, NULL);
    handle_lane_title(timeline, lane, name);
}

// GPU queues come before fibers, of which there may be many.
void weft_timeline_tracks(weft_timeline *timeline) {
    static const weft_track_kind order[] = {WEFT_TRACK_THREAD, WEFT_TRACK_GPU, WEFT_TRACK_FIBER};
    weft_view *view = timeline->view;
    const weft_lane_list *lanes = &timeline->state->lanes;
    const bool fiber_lanes = weft_choice(view->options, WEFT_OPTION_FIBERS) == WEFT_FIBERS_ON_LANES;
    for (size_t turn = 0; turn < WEFT_COUNT_OF(order); turn++) {
        for (size_t i = 0; i < lanes->count; i++) {
            weft_lane *lane = &lanes->items[i];
            if (lane->planned.track.kind != order[turn]) {
                continue;
            }
            lane->y = lane->hosted_y = lane->end_y = 0;
            if (lane->planned.track.kind == WEFT_TRACK_FIBER &&
                (!fiber_lanes || lane->planned.track.column_count <= 1)) {
                continue;
            }
            const weft_lane_name name =
                weft_lane_label(timeline->window.snapshot->catalog, &lane->planned);
            if (!weft_is_listed(view->options, WEFT_OPTION_HIDDEN_TRACKS, name.text)) {
                build_track_lane(timeline, lane, name.text);
                weft_timeline_switches(timeline, lane);
            }
        }
    }
}

int weft_timeline_row_y(weft_timeline *timeline, uint32_t track, uint32_t depth, int64_t time) {
    const weft_lane *lane = weft_find_lane(timeline, track);
    const bool hosted =
        lane && lane->planned.track.kind == WEFT_TRACK_FIBER &&
        weft_choice(timeline->view->options, WEFT_OPTION_FIBERS) == WEFT_FIBERS_ON_WORKERS;
    if (hosted) {
        lane = weft_find_lane(timeline, weft_host_of(timeline->window.snapshot, track, time));
    }
    if (!lane || lane->y == lane->end_y) {
        return INT_MIN;
    }
    const int y =
        (hosted ? lane->hosted_y : lane->y) + (int)(WEFT_MAX(depth, 1) - 1) * timeline->zone_height;
    return WEFT_MIN(y, lane->end_y - timeline->zone_height) + timeline->zone_height / 2;
}
