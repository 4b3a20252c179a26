// Context switches on the timeline: a strip under each thread and fiber, and a lane for each core.
#include "overlay/views/timeline.h"

#include <math.h>

static void add_times_to_tip(weft_ui *ui, const weft_run_times *times, bool is_core) {
    static const char *const labels[][WEFT_RUN_STATES] = {
        {"not traced", "on the CPU", "preempted", "asleep"},
        {"not traced", "this program", "others", "idle"}};
    for (int turn = 1; turn <= WEFT_RUN_STATES; turn++) {
        const int state = turn % WEFT_RUN_STATES;
        if (times->ns[state]) {
            weft_tip_add(ui, labels[is_core][state], weft_show_time((double)times->ns[state]).text,
                         state == WEFT_RUN_PREEMPTED ? WEFT_INK_ERROR : WEFT_INK_TEXT);
        }
    }
}

void weft_tip_add_cpu_time(weft_view *view, uint32_t track, int64_t begin, int64_t end) {
    const weft_run_times times = weft_run_times_between(&view->feed->snapshot, track, begin, end);
    if (weft_run_times_known(&times)) {
        add_times_to_tip(view->ui, &times, false);
    }
}

static weft_system_presence shown_presence(weft_view *view) {
    return weft_flag(view->options, WEFT_OPTION_SWITCHES) ? weft_feed_presence(view->feed)
                                                          : (weft_system_presence){0};
}

// Where there are samples, pinning a call chooses its zone for the flame graph.
static void follow_pinned_call(weft_timeline *timeline) {
    weft_view *view = timeline->view;
    const weft_whole_call *call = &timeline->state->marked;
    const int64_t pinned = timeline->ui->pinned.shown && call->site && !call->first.gpu
                               ? call->begin + call->first.depth
                               : 0;
    if (pinned && pinned != timeline->state->followed_call &&
        weft_feed_presence(view->feed).samples) {
        weft_set_text(view, WEFT_OPTION_FLAME_ZONE,
                      weft_zone_shown(view->feed->snapshot.catalog, call->site).text);
    }
    timeline->state->followed_call = pinned;
}

// Neighbouring cores differ in shade, so that a move between them shows.
static weft_color color_of_running(uint32_t core) {
    static const weft_color shades[] = {WEFT_RGB(0x4fb583u), WEFT_RGB(0x48aec4u),
                                        WEFT_RGB(0x8fbd52u), WEFT_RGB(0x7f96e8u)};
    return shades[core % WEFT_COUNT_OF(shades)];
}

// On a core, other processes are only the background to the program's own threads.
static weft_color color_of_waiting(bool is_core, uint32_t process) {
    return is_core ? weft_mix(WEFT_INK_IDLE, WEFT_INK_FAINT, process * 13 % 40) : WEFT_INK_ERROR;
}

static const char *name_of_state(weft_run_state state) {
    return state == WEFT_RUN_ON_CPU      ? "On the CPU"
           : state == WEFT_RUN_PREEMPTED ? "Preempted"
                                         : "Asleep";
}

static weft_line_text name_occupant(weft_view *view, weft_switch how) {
    return how.state == WEFT_RUN_TRACK
               ? weft_name_track_id(view->feed, how.who)
               : weft_show("%s", weft_occupant_name(&view->feed->snapshot, how));
}

// Each state takes its share of the height, and a preemption at least a line of it.
static void draw_merged_runs(weft_ui *ui, const weft_run_piece *piece, weft_rect rect,
                             bool is_core) {
    const double scale = weft_rect_height(rect) / (double)(piece->run.end - piece->run.begin);
    const int running = (int)ceil((double)piece->times.ns[WEFT_RUN_ON_CPU] * scale);
    const int preempted = (int)ceil((double)piece->times.ns[WEFT_RUN_PREEMPTED] * scale);
    weft_fill(&ui->canvas, weft_cut_top(&rect, preempted), color_of_waiting(is_core, 0));
    weft_fill(&ui->canvas, weft_cut_bottom(&rect, running), color_of_running(piece->run.how.core));
}

static void draw_run(weft_timeline *timeline, const weft_run_piece *piece, weft_rect rect,
                     bool is_core) {
    weft_ui *ui = timeline->ui;
    const weft_switch how = piece->run.how;
    const bool resting = how.state == WEFT_RUN_ASLEEP;
    const weft_color color = resting                        ? WEFT_INK_PANEL
                             : how.state == WEFT_RUN_ON_CPU ? color_of_running(how.core)
                                                            : color_of_waiting(is_core, how.who);
    rect.x1 -= weft_rect_width(rect) > 2 * ui->line ? ui->line : 0;
    if (resting) {
        weft_fill(&ui->canvas, (weft_rect){rect.x0, rect.y1 - ui->line, rect.x1, rect.y1},
                  WEFT_INK_BORDER);
    } else {
        weft_fill(&ui->canvas, rect, color);
    }
    rect = weft_rect_inset(rect, 3 * ui->line, 0);
    if (weft_rect_width(rect) < weft_ui_cells(ui, is_core ? 4 : 6)) {
        return;
    }
    const weft_color ink = resting ? WEFT_INK_FAINT : weft_ink_on(color);
    const weft_line_text label = is_core ? name_occupant(timeline->view, how)
                                 : how.state == WEFT_RUN_ON_CPU
                                     ? weft_show("core %u", (unsigned)how.core)
                                     : weft_show("%s", resting ? "asleep" : "preempted");
    rect.x0 = weft_write(&ui->canvas, rect, ink, label.text) + ui->canvas.cell_width;
    if (weft_rect_width(rect) >= weft_ui_cells(ui, 7) &&
        piece->run.begin > timeline->window.begin && piece->run.end < timeline->window.end) {
        weft_write(&ui->canvas, rect, ink,
                   weft_show_time((double)(piece->run.end - piece->run.begin)).text);
    }
}

static void describe_run(weft_timeline *timeline, const weft_run_piece *piece, bool is_core) {
    weft_ui *ui = timeline->ui;
    const weft_run *run = &piece->run;
    timeline->target_begin = run->begin;
    timeline->target_end = run->end;
    if (piece->merged) {
        weft_tip_begin(ui, 0, "Several switches", "");
        add_times_to_tip(ui, &piece->times, is_core);
        weft_tip_add(ui, "", "Zoom in to tell them apart", WEFT_INK_FAINT);
        return;
    }
    const bool cut = run->begin <= timeline->window.begin || run->end >= timeline->window.end;
    weft_tip_begin(
        ui, 0,
        is_core ? name_occupant(timeline->view, run->how).text : name_of_state(run->how.state), "");
    weft_tip_add(ui, cut ? "for at least" : "for",
                 weft_show_time((double)(run->end - run->begin)).text, WEFT_INK_BRIGHT);
    weft_tip_add(ui, is_core || run->how.state == WEFT_RUN_ON_CPU ? "on" : "last on",
                 weft_show("core %u", (unsigned)run->how.core).text, WEFT_INK_TEXT);
    const char *other =
        !is_core && run->how.state == WEFT_RUN_PREEMPTED
            ? weft_core_occupant(timeline->window.snapshot, run->how.core, run->begin, run->end)
            : NULL;
    if (other) {
        weft_tip_add(ui, "by", other, WEFT_INK_TEXT);
    }
    const char *waker = weft_waker_name(timeline->window.snapshot, run);
    if (waker) {
        weft_tip_add(ui, "woken by", waker, WEFT_INK_TEXT);
    }
}

static bool hovers_run_row(const weft_timeline *timeline, int y) {
    return weft_ui_hovers(timeline->ui,
                          (weft_rect){timeline->x0, y, timeline->x1, y + timeline->zone_height});
}

static bool needs_run_row(const weft_timeline *timeline, int y) {
    const bool in_sight = y + timeline->zone_height > timeline->area.y0 && y < timeline->area.y1;
    return in_sight && (timeline->ui->drawing || hovers_run_row(timeline, y));
}

static void build_run_row(weft_timeline *timeline, const weft_window *window, int y, bool is_core,
                          uint32_t id) {
    weft_view *view = timeline->view;
    weft_ui *ui = timeline->ui;
    if (!needs_run_row(timeline, y)) {
        return;
    }
    const bool hovered = hovers_run_row(timeline, y);
    weft_run_piece_list *pieces = &timeline->state->run_pieces;
    if (timeline->is_distant) {
        weft_timeline_distant_runs(timeline, is_core, id);
    } else {
        weft_run_pieces_of(&(weft_run_request){window->snapshot, window->begin, window->end,
                                               window->grain, is_core, id},
                           view->memory, pieces);
    }
    const weft_run_piece *pointed = NULL;
    for (size_t i = 0; i < pieces->count; i++) {
        const weft_run_piece *piece = &pieces->items[i];
        const weft_rect rect = weft_timeline_rect(timeline, piece->run.begin, piece->run.end, y);
        if (piece->merged) {
            draw_merged_runs(ui, piece, rect, is_core);
        } else {
            draw_run(timeline, piece, rect, is_core);
        }
        pointed = hovered && ui->x >= rect.x0 && ui->x < rect.x1 ? piece : pointed;
    }
    if (pointed) {
        describe_run(timeline, pointed, is_core);
    }
}

// Each member has the row from the first block that it is in to the last.
static void build_shared_run_row(weft_timeline *timeline, const weft_lane *lane, int y) {
    weft_view *view = timeline->view;
    weft_stretch_list *list = &timeline->state->own;
    weft_stretches_of_lane(&timeline->window, &view->feed->tracks.known, lane->index, view->memory,
                           list);
    const weft_stretch *stretches = list->stretches.items;
    weft_window window = timeline->window;
    for (size_t first = 0, end; first < list->stretches.count; first = end) {
        const uint32_t id = stretches[first].track->id;
        for (end = first + 1; end < list->stretches.count && stretches[end].track->id == id;) {
            end++;
        }
        window.begin = stretches[first].begin;
        window.end = stretches[end - 1].end;
        build_run_row(timeline, &window, y, false, id);
    }
}

void weft_timeline_switches(weft_timeline *timeline, const weft_lane *lane) {
    const weft_track *track = &lane->planned.track;
    if (track->kind == WEFT_TRACK_GPU || !shown_presence(timeline->view).switches) {
        return;
    }
    weft_ui *ui = timeline->ui;
    const int y = timeline->y;
    timeline->y += timeline->zone_height + ui->line;
    if (y >= timeline->area.y0 + timeline->zone_height) {
        weft_write(&ui->canvas,
                   (weft_rect){ui->pad + weft_ui_cells(ui, 2), y, timeline->x0,
                               y + ui->canvas.cell_height},
                   WEFT_INK_FAINT, "cpu");
    }
    if (lane->planned.members == 1) {
        build_run_row(timeline, &timeline->window, y, false, track->id);
    } else if (needs_run_row(timeline, y) && !timeline->is_distant) {
        build_shared_run_row(timeline, lane, y);
    }
}

void weft_timeline_cores(weft_timeline *timeline) {
    weft_view *view = timeline->view;
    follow_pinned_call(timeline);
    for (uint32_t core = 0, count = shown_presence(view).cores; core < count; core++) {
        const weft_line_text name = weft_show("Core %u", (unsigned)core);
        if (weft_is_listed(view->options, WEFT_OPTION_HIDDEN_TRACKS, name.text)) {
            continue;
        }
        const weft_rect rect =
            weft_timeline_lane(timeline, timeline->zone_height, name.text, WEFT_INK_MUTED);
        build_run_row(timeline, &timeline->window, rect.y0, true, core);
    }
}
