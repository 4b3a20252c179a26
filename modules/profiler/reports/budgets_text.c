// Budgets and their verdicts as text.
#include "query/budgets.h"
#include "reports/table.h"

#include <inttypes.h>
#include <stdio.h>

const char *weft_budget_kind_name(weft_budget_kind kind) {
    static const char *const names[] = {"frame", "gpu", "zone", "channel", "plot"};
    return names[kind];
}

weft_short_text weft_limit_statistic(const weft_limit *limit) {
    weft_short_text name = {"max"};
    if (limit->percentile < 100) {
        const weft_short_text number = weft_format_fixed(limit->percentile, 4);
        int length = (int)strlen(number.text);
        for (; number.text[length - 1] == '0'; length--) {
        }
        length -= number.text[length - 1] == '.';
        snprintf(name.text, sizeof name.text, "p%.*s", WEFT_MIN(length, 8), number.text);
    }
    return name;
}

weft_short_text weft_budget_format(const weft_limit *limit, uint32_t style, double value) {
    return limit->kind == WEFT_BUDGET_PLOT ? weft_format_value(value, style)
                                           : weft_format_duration((int64_t)WEFT_MIN(value, 9e18));
}

void weft_budget_describe(const weft_limit *limit, const weft_budget_result *result,
                          weft_buffer *out) {
    if (!result->frames) {
        const bool gpu = limit->kind == WEFT_BUDGET_GPU, frame = limit->kind == WEFT_BUDGET_FRAME;
        weft_buffer_printf(out, "%s",
                           frame          ? "there is no frame to check"
                           : gpu          ? "these frames have no GPU results"
                           : result->site ? "it does not occur in these frames"
                                          : "nothing of this name was recorded");
        return;
    }
    weft_buffer_printf(out, "%s is %s, %s its budget of %s", weft_limit_statistic(limit).text,
                       weft_budget_format(limit, result->style, result->value).text,
                       result->broken ? "over" : "within",
                       weft_budget_format(limit, result->style, limit->limit).text);
    if (result->frames_over) {
        weft_buffer_printf(out, "; over in %zu of %zu frames, and worst in frame %" PRIu64 " (%s)",
                           result->frames_over, result->frames, result->worst_frame,
                           weft_budget_format(limit, result->style, result->worst).text);
    }
}

static void add_budget_row(weft_table *table, const weft_limit *limit,
                           const weft_budget_result *result, weft_buffer *note) {
    const bool plain = limit->kind != WEFT_BUDGET_CHANNEL && limit->kind != WEFT_BUDGET_PLOT;
    weft_table_text(table, !result->frames ? "NO MATCH" : result->broken ? "BROKEN" : "ok");
    weft_table_cell(table, "%s%s%s", plain ? "" : weft_budget_kind_name(limit->kind),
                    plain ? "" : " ", limit->name);
    weft_table_text(table, weft_limit_statistic(limit).text);
    weft_table_text(
        table, result->frames ? weft_budget_format(limit, result->style, result->value).text : "-");
    weft_table_text(table, weft_budget_format(limit, result->style, limit->limit).text);
    note->bytes.count = 0;
    if (result->frames) {
        weft_table_cell(table, "%zu of %zu", result->frames_over, result->frames);
        weft_buffer_printf(note, "%s in frame %" PRIu64,
                           weft_budget_format(limit, result->style, result->worst).text,
                           result->worst_frame);
    } else {
        weft_table_text(table, "-");
        weft_budget_describe(limit, result, note);
    }
    weft_table_text(table, weft_buffer_text(note));
}

void weft_budget_check_print(const weft_budget_check *check, const weft_limit_list *limits,
                             weft_buffer *out) {
    weft_buffer note = {.memory = out->memory};
    weft_table table = weft_table_start(out->memory, "lllrrrl");
    weft_table_heading(&table, "result|budget|of|measured|limit|frames over|worst");
    for (size_t i = 0; i < check->results.count; i++) {
        add_budget_row(&table, &limits->items[i], &check->results.items[i], &note);
    }
    weft_table_finish(&table, out);
    out->failed |= note.failed;
    weft_buffer_release(&note);
    weft_buffer_printf(out, "\n%zu of %zu budgets broken", check->broken, check->results.count);
    if (check->unmatched) {
        weft_buffer_printf(out, ", and %zu matched nothing,", check->unmatched);
    }
    weft_buffer_printf(out, " in %zu frame%s", check->frames, check->frames == 1 ? "" : "s");
    if (check->frames_left_out) {
        weft_buffer_printf(out, " (%zu left out as start-up or excused)", check->frames_left_out);
    }
    weft_buffer_printf(out, ".\n");
}
