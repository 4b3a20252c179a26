// Messages: the program's log, newest first, each with its frame.
#include "overlay/view.h"
#include "query/events.h"
#include "query/message_log.h"
#include "query/search.h"
#include "ui/sheet.h"

typedef struct messages_view_state {
    weft_message_log log;
    uint64_t kept_epoch; // the feed's, if the log is of a kept hitch; otherwise 0
    int scroll;
} messages_view_state;

// The live snapshot holds only the latest frames. What came while the view was closed is older.
static void update_message_log(weft_view *view) {
    messages_view_state *state = view->state;
    weft_message_log *log = &state->log;
    const uint64_t kept_epoch = weft_feed_shows_kept_hitch(view->feed) ? view->feed->epoch : 0;
    if (kept_epoch != state->kept_epoch) {
        state->kept_epoch = kept_epoch;
        *log = (weft_message_log){.ring = {log->ring.items, 0, log->ring.capacity}};
    }
    const weft_snapshot *snapshot = &view->feed->snapshot;
    if (!view->feed->frozen && snapshot->frames.count &&
        snapshot->frames.items[0].number > log->next_frame) {
        weft_snapshot missed = {0};
        weft_snapshot_pin(&missed, snapshot->history, (weft_range){.first_frame = log->next_frame});
        weft_message_log_update(log, view->memory, &missed);
        weft_snapshot_release(&missed);
    }
    weft_message_log_update(log, view->memory, snapshot);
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
    weft_write_right(&ui->canvas, toolbar, WEFT_INK_FAINT,
                     "Newest first. Click one to see its frame.");
    if (!log->ring.count) {
        return weft_say_empty(ui, area, "No messages in the history.");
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
