// Messages: the program's log, newest first, each with its frame.
#include "overlay/view.h"
#include "query/events.h"
#include "query/message_log.h"
#include "query/search.h"
#include "ui/sheet.h"

enum { MOST_NEW_FRAMES = 4 }; // more than this since the last draw are read as missed ones

typedef struct messages_view_state {
    weft_message_log log;
    weft_memory *memory;
    weft_sweep sweep;    // over frozen frames
    uint64_t next_frame; // while live: the first that has not been read, or had not ended
    weft_range missed;   // and earlier ones that are still to be read
    uint64_t epoch;
    int scroll;
} messages_view_state;

static bool log_swept_messages(void *context, weft_frames frames) {
    messages_view_state *state = context;
    weft_message_log_add(&state->log, state->memory, frames);
    return true;
}

// What came while the view was closed is read from the newest back, until the log is full.
static void log_live_messages(weft_view *view, messages_view_state *state) {
    weft_feed *feed = view->feed;
    const weft_frames all = weft_frames_all(&feed->snapshot);
    weft_range *missed = &state->missed;
    if (!all.count) {
        return;
    }
    const weft_frame_info *last = &feed->snapshot.frames.items[all.count - 1];
    const uint64_t next = WEFT_MAX(state->next_frame, feed->shown.first_frame);
    if (next < feed->snapshot.frames.items[0].number || last->number >= next + MOST_NEW_FRAMES) {
        missed->first_frame = weft_scan_is_over(*missed) ? next : missed->first_frame;
        missed->end_frame = last->number + 1;
    } else {
        weft_message_log_add(&state->log, view->memory,
                             weft_frames_numbered(all.snapshot, next, MOST_NEW_FRAMES));
    }
    state->next_frame = last->number + !last->open;
    missed->first_frame =
        WEFT_MAX(missed->first_frame, weft_recording_extent(feed->recording).first_frame);
    for (weft_frames run; weft_scan_next(feed, missed, true, &run);) {
        weft_message_log_add(&state->log, view->memory, run);
    }
    if (!weft_message_log_wants_before(&state->log, missed->end_frame)) {
        *missed = (weft_range){0};
    }
}

static void log_frozen_messages(weft_feed *feed, messages_view_state *state) {
    weft_sweep_advance(feed, &state->sweep, log_swept_messages, state);
    if (!weft_message_log_wants_before(&state->log,
                                       weft_frames_range(state->sweep.left).end_frame)) {
        state->sweep.left.count = 0;
    }
}

static void update_message_log(weft_view *view) {
    messages_view_state *state = view->state;
    weft_feed *feed = view->feed;
    const uint64_t epoch = feed->frozen ? feed->epoch : 0;
    if (epoch != state->epoch) {
        state->log.messages.count = 0;
        state->next_frame = 0;
        state->missed = (weft_range){0};
        state->epoch = epoch;
        state->memory = view->memory;
        state->sweep =
            feed->frozen ? weft_sweep_of(weft_frames_all(&feed->snapshot)) : (weft_sweep){0};
        state->sweep.from_last = true;
    }
    if (feed->frozen) {
        log_frozen_messages(feed, state);
    } else {
        log_live_messages(view, state);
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
        weft_reveal_view(view, WEFT_VIEW_TIMELINE);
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
        {"Time", -10}, {"frame", 7}, {"on", -12}, {"", -7}, {"message", -36}, {NULL, 0},
    };
    weft_ui *ui = view->ui;
    messages_view_state *state = view->state;
    const weft_message_log *log = &state->log;
    update_message_log(view);
    weft_rect toolbar = weft_cut_toolbar(ui, &area);
    weft_choice_buttons(view, &toolbar, WEFT_OPTION_SEVERITY, severities);
    weft_text_field(view, &toolbar, WEFT_OPTION_MESSAGE_FILTER, "Filter");
    const bool sweeping = state->sweep.left.count || state->sweep.failed;
    const bool reading =
        sweeping || !weft_scan_is_over(state->missed) || weft_feed_is_listing(view->feed);
    const char *hint = "Newest first. Click one to see its frame.";
    const weft_line_text title = weft_feed_shows_all_sections(view->feed)
                                     ? weft_show("%s", hint)
                                     : weft_title_in_section(view->feed, hint);
    weft_write_right(&ui->canvas, toolbar, reading ? WEFT_INK_WARNING : WEFT_INK_FAINT,
                     sweeping  ? weft_sweep_progress(&state->sweep, "Reading").text
                     : reading ? "Reading…"
                               : title.text);
    if (!log->messages.count) {
        return weft_say_empty(ui, area,
                              reading ? "Reading…"
                              : *weft_section_label(view->feed->scope.section).text
                                  ? "No messages in this section."
                                  : "No messages in the history.");
    }
    weft_sheet sheet = weft_sheet_begin(view->ui, area, &state->scroll);
    weft_sheet_table_with_minor(&sheet, columns, 1 << 0 | 1 << 1 | 1 << 2 | 1 << 3);
    const int top = sheet.y;
    for (size_t i = log->messages.count; i--;) {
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
    weft_array_release(memory, &state->log.messages);
}

const weft_view_kind weft_messages_view = {"Messages", sizeof(messages_view_state),
                                           build_messages_view, release_messages_view,
                                           .has_strip = false};
