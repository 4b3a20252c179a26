// Messages: the program's log, newest first, each with its frame.
#include "overlay/view.h"
#include "query/events.h"
#include "query/message_log.h"
#include "query/search.h"
#include "ui/sheet.h"

typedef struct messages_view_state {
    weft_message_log log;
    weft_memory *memory;
    weft_sweep sweep; // over a long capture
    uint64_t epoch;
    int scroll;
} messages_view_state;

static bool log_swept_messages(void *context, weft_frames frames) {
    messages_view_state *state = context;
    weft_message_log_add(&state->log, state->memory, frames);
    return true;
}

// The live snapshot holds only the latest frames. What came while the view was closed is older.
static void log_live_messages(weft_view *view, weft_message_log *log) {
    const weft_snapshot *snapshot = &view->feed->snapshot;
    const uint64_t next_frame = WEFT_MAX(log->next_frame, view->feed->shown.first_frame);
    if (snapshot->frames.count && snapshot->frames.items[0].number > next_frame) {
        weft_snapshot missed = {0};
        weft_recording_pin(view->feed->recording, &missed, (weft_range){.first_frame = next_frame});
        weft_message_log_update(log, view->memory, &missed);
        weft_snapshot_release(&missed);
    }
    weft_message_log_update(log, view->memory, snapshot);
}

static void update_message_log(weft_view *view) {
    messages_view_state *state = view->state;
    weft_feed *feed = view->feed;
    const uint64_t epoch = feed->frozen ? feed->epoch : 0;
    if (epoch != state->epoch) {
        weft_message_log_clear(&state->log);
        state->epoch = epoch;
        state->memory = view->memory;
        state->sweep =
            feed->frozen ? weft_sweep_of(weft_frames_all(&feed->snapshot)) : (weft_sweep){0};
    }
    if (feed->frozen) {
        weft_sweep_advance(feed, &state->sweep, log_swept_messages, state);
    } else {
        log_live_messages(view, &state->log);
    }
}

// As an index among the choices of "severity".
static int rank_severity(uint32_t style) {
    const uint32_t severity = style & WEFT_ERROR;
    return severity == WEFT_VERBOSE   ? 0
           : severity == WEFT_WARNING ? 2
           : severity == WEFT_ERROR   ? 3
                                      : 1;
}

static void build_message_row(weft_view *view, weft_sheet *sheet,
                              const weft_logged_message *message) {
    if (weft_sheet_clicked(sheet)) {
        weft_select_frames(view, message->frame, 1);
        weft_set_choice(view, WEFT_OPTION_VIEW, WEFT_VIEW_TIMELINE);
    }
    const weft_color color = weft_severity_color(message->style);
    weft_sheet_text(sheet, WEFT_INK_MUTED, weft_show_clock(message->time).text);
    weft_sheet_text(sheet, WEFT_INK_MUTED,
                    weft_show("%llu", (unsigned long long)message->frame).text);
    weft_sheet_text(sheet, WEFT_INK_MUTED, weft_name_track(view->feed, &message->track).text);
    weft_sheet_text(sheet, rank_severity(message->style) > 1 ? color : WEFT_INK_FAINT,
                    weft_severity_name(message->style));
    if ((message->stack ||
         weft_text_width(&sheet->ui->canvas, message->text) > weft_rect_width(sheet->rest)) &&
        weft_ui_hovers(sheet->ui, sheet->row)) {
        weft_tip_begin(sheet->ui, color, weft_severity_name(message->style), "");
        weft_tip_add_text(sheet->ui, message->text, WEFT_INK_TEXT);
        weft_tip_add_stack(view, message->stack);
    }
    weft_sheet_text(sheet, color, message->text);
}

static int build_messages_view(weft_view *view, weft_rect area) {
    static const char *const severities[] = {"All", "Info", "Warnings", "Errors"};
    static const weft_sheet_column columns[] = {
        {"Time", -10}, {"frame", 7}, {"on", -12}, {"", -7}, {"message", -1}, {NULL, 0},
    };
    weft_ui *ui = view->ui;
    messages_view_state *state = view->state;
    const weft_message_log *log = &state->log;
    update_message_log(view);
    weft_rect toolbar = weft_cut_toolbar(ui, &area);
    weft_choice_buttons(view, &toolbar, WEFT_OPTION_SEVERITY, severities);
    weft_text_field(view, &toolbar, WEFT_OPTION_MESSAGE_FILTER, "Filter");
    const bool reading = state->sweep.left.count || state->sweep.failed;
    const char *hint = "Newest first. Click one to see its frame.";
    const weft_line_text title = weft_feed_shows_all_sections(view->feed)
                                     ? weft_show("%s", hint)
                                     : weft_title_in_section(view->feed, hint);
    weft_write_right(&ui->canvas, toolbar, reading ? WEFT_INK_WARNING : WEFT_INK_FAINT,
                     reading ? weft_sweep_progress(&state->sweep, "Reading").text : title.text);
    if (!log->ring.count) {
        return weft_say_empty(ui, area,
                              reading ? "No messages so far."
                              : *weft_section_label(view->feed->scope.section).text
                                  ? "No messages in this section."
                                  : "No messages in the history.");
    }
    weft_sheet sheet = weft_sheet_begin(view->ui, area, &state->scroll);
    weft_sheet_table(&sheet, columns);
    const int top = sheet.y;
    for (size_t i = log->ring.count; i--;) {
        const weft_logged_message *message = weft_message_log_at(log, i);
        if (rank_severity(message->style) >= weft_choice(view->options, WEFT_OPTION_SEVERITY) &&
            weft_search_text(message->text,
                             weft_value(view->options, WEFT_OPTION_MESSAGE_FILTER)->text) &&
            weft_sheet_row(&sheet)) {
            build_message_row(view, &sheet, message);
        }
    }
    if (sheet.y == top) {
        weft_sheet_remark(&sheet, "No message matches.");
    }
    return weft_sheet_end(&sheet);
}

static void release_messages_view(void *released, weft_memory *memory) {
    messages_view_state *state = released;
    weft_array_release(memory, &state->log.ring);
}

const weft_view_kind weft_messages_view = {"Messages", sizeof(messages_view_state),
                                           build_messages_view, release_messages_view,
                                           .has_strip = false};
