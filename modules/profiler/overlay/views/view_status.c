// Status: what Weft itself costs, what it has lost, and what is wrong with the instrumentation.
#include "history/mutes.h"
#include "overlay/view.h"
#include "query/own_cost.h"
#include "session/session.h"
#include "ui/sheet.h"

#include <weft/watch.h>

typedef struct status_view_state {
    int scroll;
} status_view_state;

enum { MOST_ESTIMATED_FRAMES = 240, WORK_FOR_AN_ESTIMATE = 20000 };

// From the latest frames that a draw can afford, and at least as many as have one report.
static weft_own_cost estimate_whole_cost(weft_view *view) {
    const weft_breakdown *figures = weft_feed_figures(view->feed, (weft_breakdown_request){0});
    const weft_frames frames = view->feed->scope.loaded;
    weft_cost_sums sums = {0};
    size_t work = 0;
    for (size_t taken = 1; taken <= WEFT_MIN(frames.count, MOST_ESTIMATED_FRAMES); taken++) {
        const weft_frames one = {frames.snapshot, frames.first + frames.count - taken, 1};
        work += weft_cost_sums_add(&sums, one);
        if (work > WORK_FOR_AN_ESTIMATE && sums.frames >= WEFT_FRAMES_A_COST_REPORT) {
            break;
        }
    }
    return weft_own_cost_estimate(&sums, figures);
}

static void list_whole_cost(weft_sheet *sheet, const weft_own_cost *cost) {
    static const weft_sheet_column columns[] = {
        {"Weft's cost, estimated", -26}, {"a frame", 11}, {"of a frame", 11}, {"", -1}, {NULL, 0}};
    const struct {
        const char *name;
        double ns;
    } rows[] = {{"in all", cost->total_ns},
                {"  marks", cost->marks_ns},
                {"  collecting", cost->collecting_ns},
                {"  ending frames, watching", cost->frame_ns},
                {"  overlay, images, GPU", cost->own_zones_ns}};
    weft_sheet_table(sheet, columns);
    if (!cost->is_known) {
        weft_sheet_remark(sheet, "Not known: these frames have no measurements of it.");
        return;
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(rows); i++) {
        const double share = cost->share * rows[i].ns / WEFT_MAX(cost->total_ns, 1);
        if (weft_sheet_row(sheet)) {
            weft_sheet_text(sheet, WEFT_INK_TEXT, rows[i].name);
            weft_sheet_time(sheet, rows[i].ns);
            weft_sheet_text(sheet, WEFT_INK_TEXT,
                            weft_show("%s%%", weft_format_fixed(100 * share, 2).text).text);
            weft_sheet_meter(sheet, share, WEFT_INK_CPU);
        }
    }
}

static void list_costly_zones(weft_view *view, weft_sheet *sheet, const weft_own_cost *cost) {
    if (!cost->costly_count) {
        return;
    }
    const weft_line_text title =
        weft_show("Shorter than timing them (%s)", weft_show_time(cost->zone_ns).text);
    const weft_sheet_column columns[] = {
        {title.text, -38}, {"calls/frame", 13}, {"a call", 11}, {"cost/frame", 12}, {NULL, 0}};
    weft_sheet_table(sheet, columns);
    for (const weft_costly_zone *zone = cost->costly; zone < cost->costly + cost->costly_count;
         zone++) {
        if (weft_sheet_row(sheet)) {
            weft_offer_zone_row(view, zone->site, sheet->row);
            weft_sheet_text(sheet, WEFT_INK_TEXT,
                            weft_zone_shown(view->feed->snapshot.catalog, zone->site).text);
            weft_sheet_text(sheet, WEFT_INK_TEXT, weft_show_value(zone->calls, 0).text);
            weft_sheet_time(sheet, zone->call_ns);
            weft_sheet_time(sheet, zone->cost_ns);
        }
    }
    if (cost->costly_unlisted) {
        weft_sheet_remark(sheet, weft_show("and %zu more", cost->costly_unlisted).text);
    }
}

static void list_own_cost(weft_view *view, weft_sheet *sheet) {
    const weft_breakdown *figures = weft_feed_figures(view->feed, (weft_breakdown_request){0});
    const weft_line_text title = weft_figures_title(view->feed);
    const weft_sheet_column columns[] = {
        {"Weft's own time", -26}, {"average", 11},  {"max", 11},
        {"of a frame", 11},       {title.text, -1}, {NULL, 0},
    };
    const double frame_ns = (double)WEFT_MAX(
        weft_peak_average(weft_feed_peak(view->feed, view->feed->scope.loaded)), 1);
    weft_sheet_table(sheet, columns);
    const int top = sheet->y;
    for (uint32_t row = 1; row < figures->rows.count && figures->request.shape == WEFT_BY_CHANNEL;
         row++) {
        const weft_source *source = weft_source_of(view, figures->rows.items[row].site);
        if (figures->rows.items[row].channel || strcmp(source->channel, WEFT_OWN_CHANNEL) != 0 ||
            !weft_sheet_row(sheet)) {
            continue;
        }
        const double average = weft_breakdown_measure(figures, row, WEFT_MEASURE_AVERAGE);
        weft_sheet_text(sheet, WEFT_INK_TEXT, source->name);
        weft_sheet_time(sheet, average);
        weft_sheet_time(sheet, weft_breakdown_measure(figures, row, WEFT_MEASURE_MAX));
        weft_sheet_text(
            sheet, WEFT_INK_TEXT,
            weft_show("%s%%", weft_format_fixed(100 * average / frame_ns, 2).text).text);
        weft_sheet_meter(sheet, average / frame_ns, WEFT_INK_CPU);
    }
    if (sheet->y == top) {
        weft_sheet_remark(sheet, "Not measured: the channel \"" WEFT_OWN_CHANNEL
                                 "\" has no zones in these frames.");
    }
}

static void list_memory_use(weft_view *view, weft_sheet *sheet, const weft_history_counts *counts) {
    static const weft_sheet_column columns[] = {
        {"Weft's memory", -26}, {"", 11}, {"", -1}, {NULL, 0}};
    const weft_memory *memory = view->memory;
    const struct {
        const char *name;
        size_t bytes;
    } rows[] = {{"in use", atomic_load(&memory->used)},
                {view->feed->recording->live ? "  for history" : "this capture", counts->bytes},
                {"peak", atomic_load(&memory->peak)},
                {"budget", memory->budget}};
    weft_sheet_table(sheet, columns);
    for (size_t i = 0; i < WEFT_COUNT_OF(rows); i++) {
        if (weft_sheet_row(sheet)) {
            weft_sheet_text(sheet, WEFT_INK_TEXT, rows[i].name);
            weft_sheet_bytes(sheet, (double)rows[i].bytes);
            if (i + 1 < WEFT_COUNT_OF(rows)) {
                weft_sheet_meter(sheet, (double)rows[i].bytes / (double)memory->budget,
                                 WEFT_INK_CPU);
            }
        }
    }
}

static void list_zone_counts(weft_view *view, weft_sheet *sheet,
                             const weft_history_counts *counts) {
    static const weft_sheet_column columns[] = {{"Zones", -22}, {"", 15}, {"", -1}, {NULL, 0}};
    const uint64_t uncollected =
        view->feed->recording->live ? atomic_load(&view->feed->session->recorder.dropped_zones) : 0;
    const struct {
        const char *name;
        uint64_t count;
        const char *meaning;
    } rows[] = {
        {"dropped", counts->dropped + uncollected, "lost for want of memory, or past a limit"},
        {"kept", counts->kept, "in the history"},
        {"aged out", counts->aged_out, "made way for newer ones"}};
    weft_sheet_table(sheet, columns);
    for (size_t i = 0; i < WEFT_COUNT_OF(rows); i++) {
        if (weft_sheet_row(sheet)) {
            weft_sheet_text(sheet, !i && rows[i].count ? WEFT_INK_ERROR : WEFT_INK_TEXT,
                            rows[i].name);
            weft_sheet_count(sheet, (double)rows[i].count);
            weft_sheet_text(sheet, WEFT_INK_FAINT, rows[i].meaning);
        }
    }
}

enum { LISTED_BUFFERS = 128 };

typedef struct thread_buffers {
    weft_track threads[LISTED_BUFFERS];
    size_t bytes[LISTED_BUFFERS];
    size_t count, total_bytes;
} thread_buffers;

// It runs under the collector's lock, so it only copies.
static void note_thread_buffer(void *context, const weft_track *thread, size_t bytes) {
    thread_buffers *buffers = context;
    buffers->total_bytes += bytes;
    if (buffers->count < LISTED_BUFFERS) {
        buffers->threads[buffers->count] = *thread;
        buffers->bytes[buffers->count++] = bytes;
    }
}

static void list_thread_buffers(weft_view *view, weft_sheet *sheet) {
    static const weft_sheet_column columns[] = {
        {"Event buffers", -26}, {"", 11}, {"", -1}, {NULL, 0}};
    thread_buffers buffers;
    buffers.count = buffers.total_bytes = 0;
    weft_collector_buffers(&view->feed->session->collector, note_thread_buffer, &buffers);
    weft_sheet_table(sheet, columns);
    for (size_t i = 0; i < buffers.count; i++) {
        if (weft_sheet_row(sheet)) {
            weft_sheet_text(sheet, WEFT_INK_TEXT,
                            weft_name_track(view->feed, &buffers.threads[i]).text);
            weft_sheet_bytes(sheet, (double)buffers.bytes[i]);
            weft_sheet_meter(sheet,
                             (double)buffers.bytes[i] / (double)WEFT_MAX(buffers.total_bytes, 1),
                             WEFT_INK_CPU);
        }
    }
}

static void describe_watcher(const weft_view *view, weft_sheet *sheet) {
    static const weft_sheet_column columns[] = {{"Watcher", -1}, {NULL, 0}};
    int (*get_status)(weft_watch_status *) = atomic_load(&view->feed->session->watch_status);
    weft_watch_status status = {0};
    if (get_status) {
        get_status(&status);
    }
    weft_sheet_table(sheet, columns);
    if (status.running && weft_sheet_row(sheet)) {
        weft_sheet_text(
            sheet, WEFT_INK_TEXT,
            weft_show("It looks once a frame passes %s. Frames watched: %s. Sightings: %s.",
                      weft_show_time((double)status.overdue_ns).text,
                      weft_show_count(status.frames).text, weft_show_count(status.sightings).text)
                .text);
    }
    if (status.refusal[0]) {
        weft_sheet_remark(sheet, weft_show("Weft %s.", status.refusal).text);
    } else if (!status.running) {
        weft_sheet_remark(
            sheet, "Off. prof.watch.start() has it look at threads while a frame is overdue.");
    }
}

static void list_problems(weft_view *view, weft_sheet *sheet) {
    static const weft_sheet_column columns[] = {
        {"Problems", -26}, {"times", 11}, {"site", -24}, {"source", -22}, {"", -1}, {NULL, 0},
    };
    weft_problem problems[WEFT_MAX_PROBLEMS];
    const size_t count = weft_problems_list(view->feed->snapshot.history->problems, problems);
    weft_sheet_table(sheet, columns);
    for (size_t i = 0; i < count; i++) {
        const weft_source *source = weft_source_of(view, problems[i].site);
        if (!weft_sheet_row(sheet)) {
            continue;
        }
        weft_sheet_text(sheet, WEFT_INK_WARNING, weft_problem_name(problems[i].kind));
        weft_sheet_count(sheet, (double)problems[i].count);
        weft_sheet_text(sheet, WEFT_INK_TEXT,
                        *source->channel
                            ? weft_zone_shown(view->feed->snapshot.catalog, problems[i].site).text
                            : source->name);
        weft_sheet_text(sheet, WEFT_INK_MUTED, weft_show_place(source).text);
        weft_sheet_text(sheet, WEFT_INK_FAINT, weft_problem_meaning(problems[i].kind));
        if (weft_ui_hovers(sheet->ui, sheet->row)) {
            weft_tip_begin(sheet->ui, 0, weft_problem_name(problems[i].kind), "");
            weft_tip_add_text(sheet->ui, weft_problem_meaning(problems[i].kind), WEFT_INK_TEXT);
        }
    }
    if (!count) {
        weft_sheet_remark(sheet, "None: every mark is matched, and no limit was reached.");
    }
}

static void list_muted_zones(weft_view *view, weft_sheet *sheet) {
    static const weft_sheet_column columns[] = {{"Muted zones", -48}, {"", -1}, {NULL, 0}};
    const weft_feed *feed = view->feed;
    const bool fixed = weft_feed_is_fixed(feed);
    weft_history *history = feed->recording->history;
    weft_mute_list mutes;
    weft_mutes_list(
        history, fixed ? weft_frames_range(feed->scope.frames).end_frame - 1 : UINT64_MAX, &mutes);
    if (mutes.count) {
        weft_sheet_table(sheet, columns);
    }
    for (size_t i = 0; i < mutes.count; i++) {
        const char *pattern = weft_catalog_name(history->catalog, mutes.rules[i].pattern);
        const bool muted = mutes.rules[i].muted;
        if (!weft_sheet_row(sheet)) {
            continue;
        }
        if (!fixed && weft_sheet_clicked(sheet)) {
            weft_zone_mute(pattern, !muted);
        }
        weft_sheet_text(sheet, WEFT_INK_TEXT, pattern);
        weft_sheet_text(sheet, WEFT_INK_FAINT,
                        weft_show("%s%s", muted ? "not recorded" : "recorded all the same",
                                  fixed   ? ""
                                  : muted ? "; click to unmute"
                                          : "; click to mute")
                            .text);
    }
}

static int build_status_view(weft_view *view, weft_rect area) {
    status_view_state *state = view->state;
    const weft_history_counts counts = weft_history_count(view->feed->snapshot.history);
    weft_sheet sheet = weft_sheet_begin(view->ui, area, &state->scroll);
    list_problems(view, &sheet);
    const weft_own_cost cost = estimate_whole_cost(view);
    list_whole_cost(&sheet, &cost);
    list_costly_zones(view, &sheet, &cost);
    list_own_cost(view, &sheet);
    list_muted_zones(view, &sheet);
    if (view->feed->recording->live) {
        describe_watcher(view, &sheet);
    }
    list_zone_counts(view, &sheet, &counts);
    list_memory_use(view, &sheet, &counts);
    if (view->feed->recording->live) {
        list_thread_buffers(view, &sheet);
    }
    return weft_sheet_end(&sheet);
}

const weft_view_kind weft_status_view = {"Status", sizeof(status_view_state), build_status_view,
                                         NULL, .has_strip = false};
