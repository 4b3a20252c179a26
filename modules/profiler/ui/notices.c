// Notices: a few texts that stand near the bottom of the screen for some seconds.
#include "base/text.h"
#include "ui/ui.h"

enum { NOTICE_SECONDS = 5, NOTICE_CELLS = 100, NOTICE_LINES = 6 };

typedef struct notice_lines {
    char text[NOTICE_LINES][sizeof((weft_notice){0}).text];
    int count, width;
} notice_lines;

static void drop_notice(weft_ui *ui, size_t index) {
    ui->notice_count--;
    memmove(&ui->notices[index], &ui->notices[index + 1],
            (ui->notice_count - index) * sizeof *ui->notices);
}

void weft_notify_on_topic(weft_ui *ui, const void *topic, weft_color color, const char *text) {
    weft_notice notice = {.color = color, .topic = topic, .seconds_left = NOTICE_SECONDS};
    weft_text_copy(notice.text, sizeof notice.text, text);
    for (size_t i = ui->notice_count; i-- > 0;) {
        const weft_notice *other = &ui->notices[i];
        if ((topic && other->topic == topic) || strcmp(other->text, notice.text) == 0) {
            drop_notice(ui, i);
        }
    }
    if (ui->notice_count == WEFT_MOST_NOTICES) {
        drop_notice(ui, 0);
    }
    ui->notices[ui->notice_count++] = notice;
}

void weft_withdraw_notice(weft_ui *ui, const void *topic) {
    for (size_t i = ui->notice_count; i-- > 0;) {
        if (ui->notices[i].topic == topic) {
            drop_notice(ui, i);
        }
    }
}

void weft_notify(weft_ui *ui, weft_color color, const char *text) {
    weft_notify_on_topic(ui, NULL, color, text);
}

// The last line takes all that is left, and so may end in an ellipsis.
static void break_notice(const weft_canvas *canvas, const char *text, int room, notice_lines *out) {
    out->count = out->width = 0;
    while (*text && out->count < NOTICE_LINES) {
        char *line = out->text[out->count++];
        const size_t length =
            out->count < NOTICE_LINES ? weft_line_length(canvas, text, room) : strlen(text);
        weft_text_copy(line, length + 1, text);
        out->width = WEFT_MAX(out->width, WEFT_MIN(weft_text_width(canvas, line), room));
        text += length + strspn(text + length, " \t\r\n");
    }
}

// Returns its top.
static int draw_notice_above(weft_ui *ui, const weft_notice *notice, int bottom) {
    const int room = WEFT_MIN(weft_ui_cells(ui, NOTICE_CELLS), ui->screen.x1 - 4 * ui->pad);
    notice_lines lines;
    break_notice(&ui->canvas, notice->text, room, &lines);
    const int width = lines.width + 2 * ui->pad, x = (ui->screen.x1 - width) / 2;
    const weft_rect rect = {x, bottom - lines.count * ui->row - ui->pad, x + width, bottom};
    weft_ui_popup(ui, rect);
    weft_rect inside = weft_rect_inset(rect, ui->pad, ui->pad / 2);
    for (int i = 0; i < lines.count; i++) {
        weft_write(&ui->canvas, weft_cut_top(&inside, ui->row), notice->color, lines.text[i]);
    }
    return rect.y0;
}

// A notice ages from its first draw, so one from a long load is still seen.
void weft_notice_draw(weft_ui *ui) {
    const weft_rect clip = ui->canvas.clip;
    ui->canvas.clip = ui->screen;
    int bottom = ui->screen.y1 - 5 * ui->row / 2;
    for (size_t i = ui->notice_count; i-- > 0;) {
        weft_notice *notice = &ui->notices[i];
        // A host that gives no time is taken to draw 60 times a second.
        const float elapsed = ui->elapsed > 0 ? ui->elapsed : 1.0f / 60;
        notice->seconds_left -= notice->was_drawn ? elapsed : 0;
        notice->was_drawn = true;
        if (notice->seconds_left > 0) {
            bottom = draw_notice_above(ui, notice, bottom) - ui->pad / 2;
        } else {
            drop_notice(ui, i);
        }
    }
    ui->canvas.clip = clip;
}
