// Messages: the program's log, newest first, each with its frame.
#include "overlay/sheet.h"

// The live snapshot holds only the latest frames. What came while the view was closed is older.
static void update_message_log(weft_overlay *overlay) {
    weft_message_log *log = &overlay->views.sheets.log;
    const weft_snapshot *snapshot = &overlay->feed.snapshot;
    if (!overlay->feed.frozen && snapshot->frames.count &&
        snapshot->frames.items[0].number > log->next_frame) {
        weft_snapshot missed = {0};
        weft_snapshot_pin(&missed, snapshot->history, (weft_range){.first_frame = log->next_frame});
        weft_message_log_update(log, overlay->memory, &missed);
        weft_snapshot_release(&missed);
    }
    weft_message_log_update(log, overlay->memory, snapshot);
}

// As an index among the choices of "severity".
static int rank_severity(uint32_t style) {
    const uint32_t severity = style & WEFT_ERROR;
    return severity == WEFT_VERBOSE   ? 0
           : severity == WEFT_WARNING ? 2
           : severity == WEFT_ERROR   ? 3
                                      : 1;
}

static void build_message_row(weft_sheet *sheet, const weft_logged_message *message) {
    weft_overlay *overlay = sheet->overlay;
    if (weft_sheet_clicked(sheet)) {
        weft_set_number(overlay, WEFT_OPTION_FRAME_COUNT, 1);
        weft_set_number(overlay, WEFT_OPTION_FRAME, (double)message->frame);
        weft_set_choice(overlay, WEFT_OPTION_VIEW, WEFT_VIEW_TIMELINE);
    }
    const weft_color color = weft_severity_color(message->style);
    weft_sheet_text(sheet, WEFT_INK_MUTED, weft_show_clock(message->time).text);
    weft_sheet_text(sheet, WEFT_INK_MUTED,
                    weft_show("%llu", (unsigned long long)message->frame).text);
    weft_sheet_text(sheet, WEFT_INK_MUTED, weft_name_track(overlay, &message->track).text);
    weft_sheet_text(sheet, rank_severity(message->style) > 1 ? color : WEFT_INK_FAINT,
                    weft_severity_name(message->style));
    if ((message->stack ||
         weft_text_width(&sheet->ui->canvas, message->text) > weft_rect_width(sheet->rest)) &&
        weft_ui_hovers(sheet->ui, sheet->row)) {
        weft_tip_begin(sheet->ui, color, weft_severity_name(message->style), "");
        weft_tip_add_text(sheet->ui, message->text, WEFT_INK_TEXT);
        weft_tip_add_stack(overlay, message->stack);
    }
    weft_sheet_text(sheet, color, message->text);
}

int weft_messages_build(weft_overlay *overlay, weft_rect area) {
    static const char *const severities[] = {"All", "Info", "Warnings", "Errors"};
    static const weft_sheet_column columns[] = {
        {"Time", -10}, {"frame", 7}, {"on", -12}, {"", -7}, {"message", -1}, {NULL, 0},
    };
    weft_ui *ui = &overlay->ui;
    const weft_message_log *log = &overlay->views.sheets.log;
    update_message_log(overlay);
    weft_rect toolbar = weft_cut_toolbar(ui, &area);
    weft_choice_buttons(overlay, &toolbar, WEFT_OPTION_SEVERITY, severities);
    weft_text_field(overlay, &toolbar, WEFT_OPTION_MESSAGE_FILTER, "Filter");
    weft_write_right(&ui->canvas, toolbar, WEFT_INK_FAINT,
                     "Newest first. Click one to see its frame.");
    if (!log->ring.count) {
        return weft_say_empty(ui, area, "No messages in the history.");
    }
    weft_sheet sheet = weft_sheet_begin(overlay, area);
    weft_sheet_table(&sheet, columns);
    const int top = sheet.y;
    for (size_t i = log->ring.count; i--;) {
        const weft_logged_message *message = weft_message_log_at(log, i);
        if (rank_severity(message->style) >= weft_choice(overlay, WEFT_OPTION_SEVERITY) &&
            weft_search_text(message->text,
                             weft_value(overlay, WEFT_OPTION_MESSAGE_FILTER)->text) &&
            weft_sheet_row(&sheet)) {
            build_message_row(&sheet, message);
        }
    }
    if (sheet.y == top) {
        weft_sheet_remark(&sheet, "No message matches.");
    }
    return weft_sheet_end(&sheet);
}
