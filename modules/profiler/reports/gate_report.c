// A gate's rows, holes and outcome as text and as JSON.
#include "reports/gate_report.h"

#include "reports/rows.h"

#include <inttypes.h>

static const struct {
    const char *name, *shown;
} gate_verdicts[] = {
    [WEFT_GATE_OK] = {"ok", "ok"},
    [WEFT_GATE_BROKEN] = {"broken", "BROKEN"},
    [WEFT_GATE_NO_MATCH] = {"no_match", "NO MATCH"},
    [WEFT_GATE_UNSEEN] = {"cannot_tell", "CANNOT TELL"},
};

const char *weft_gate_verdict_name(weft_gate_verdict verdict) {
    return gate_verdicts[verdict].name;
}

static weft_hole switch_of_row(const weft_gate_row *row) {
    return (weft_hole){row->result.off.first, row->result.off.end,
                       row->result.was_muted ? WEFT_HOLE_MUTED : WEFT_HOLE_CHANNEL_OFF};
}

static void describe_switch(const weft_gate_row *row, weft_buffer *out) {
    const weft_hole hole = switch_of_row(row);
    weft_buffer_printf(out, "%s", row->result.frames ? "; " : "");
    weft_hole_describe(&hole, out);
}

void weft_gate_describe_row(const weft_gate *gate, const weft_gate_row *row, weft_buffer *out) {
    if (row->result.frames || !row->result.off.end) {
        weft_budget_describe(&row->limit, &row->result, out);
    }
    if (row->result.off.end) {
        describe_switch(row, out);
    } else if (row->verdict == WEFT_GATE_UNSEEN) {
        weft_buffer_printf(out, "; but ");
        weft_coverage_describe(&gate->coverage, out);
    }
}

static void note_worst_of_row(const weft_gate_row *row, weft_buffer *note) {
    const weft_budget_result *result = &row->result;
    if (result->frames) {
        weft_buffer_printf(note, "%s in frame %" PRIu64 "%s",
                           weft_budget_format(&row->limit, result->style, result->worst).text,
                           result->worst_frame, result->worst_is_unfinished ? ", unfinished" : "");
        if (result->worst_zone) {
            weft_buffer_printf(note, ", in %s", result->worst_zone);
        }
    } else if (!result->off.end) {
        weft_budget_describe(&row->limit, result, note);
    }
    if (result->off.end) {
        describe_switch(row, note);
    }
}

static void add_gate_table_row(weft_table *table, const weft_gate_row *row) {
    const weft_limit *limit = &row->limit;
    const weft_budget_result *result = &row->result;
    const bool plain = limit->kind != WEFT_BUDGET_CHANNEL && limit->kind != WEFT_BUDGET_PLOT;
    weft_table_text(table, gate_verdicts[row->verdict].shown);
    weft_table_cell(table, "%s%s%s", plain ? "" : weft_budget_kind_name(limit->kind),
                    plain ? "" : " ", limit->name);
    weft_table_text(table, weft_limit_statistic(limit).text);
    weft_table_text(
        table, result->frames ? weft_budget_format(limit, result->style, result->value).text : "-");
    weft_table_text(table, weft_budget_format(limit, result->style, limit->limit).text);
    weft_table_cell(table, result->frames ? "%zu of %zu" : "-", result->frames_over,
                    result->frames);
    weft_buffer note = {.memory = table->cells.memory};
    note_worst_of_row(row, &note);
    weft_table_text(table, weft_buffer_text(&note));
    table->cells.failed |= note.failed;
    weft_buffer_release(&note);
}

// Returns the first row of the next section.
static size_t print_gate_section(const weft_gate *gate, size_t first, weft_buffer *out) {
    const weft_part *part = &gate->rows.items[first].part;
    if (*part->section.name || part->section.first_frame || part->section.end_frame != UINT64_MAX) {
        weft_table title = weft_table_start(out->memory, "l");
        weft_table_cell(&title, "Section \"%s\", frames %" PRIu64 "-%" PRIu64, part->section.name,
                        part->range.first_frame, part->range.end_frame - 1);
        weft_table_finish(&title, out);
    }
    weft_table table = weft_table_start(out->memory, "lllrrrl");
    weft_table_heading(&table, "result|budget|of|measured|limit|frames over|worst");
    size_t end = first;
    for (; end < gate->rows.count &&
           gate->rows.items[end].part.section.first_frame == part->section.first_frame;
         end++) {
        add_gate_table_row(&table, &gate->rows.items[end]);
    }
    weft_table_finish(&table, out);
    weft_buffer_printf(out, "\n");
    return end;
}

void weft_gate_print(const weft_gate *gate, weft_buffer *out) {
    static const char *const outcomes[] = {"Passed", "Failed", "Cannot tell"};
    for (size_t row = 0; row < gate->rows.count;) {
        row = print_gate_section(gate, row, out);
    }
    if (gate->coverage.holes.count) {
        weft_buffer_printf(out, "Not checked: ");
        weft_coverage_describe(&gate->coverage, out);
        weft_buffer_printf(out, ".\n");
    }
    weft_buffer_printf(out, "%s: %zu of %zu budgets broken", outcomes[gate->outcome],
                       gate->verdicts[WEFT_GATE_BROKEN], gate->rows.count);
    if (gate->verdicts[WEFT_GATE_NO_MATCH]) {
        weft_buffer_printf(out, ", and %zu matched nothing,", gate->verdicts[WEFT_GATE_NO_MATCH]);
    }
    weft_buffer_printf(out, " in %zu frame%s", gate->frames, gate->frames == 1 ? "" : "s");
    if (gate->frames_left_out) {
        weft_buffer_printf(out, " (%zu left out as start-up or excused)", gate->frames_left_out);
    }
    if (gate->frames_without_budgets) {
        weft_buffer_printf(out, ", of which %zu had no budgets", gate->frames_without_budgets);
    }
    weft_buffer_printf(out, ".\n");
}

static void add_holes_as_json(weft_json_writer *json, const weft_hole *holes, size_t count) {
    static const weft_field fields[] = {WEFT_FIELD("first_frame", COUNT),
                                        WEFT_FIELD("last_frame", COUNT),
                                        WEFT_FIELD("reason", TEXT),
                                        WEFT_FIELD("text", TEXT),
                                        {0}};
    weft_buffer text = {.memory = json->text.memory};
    weft_json_open(json, "missing", '[');
    weft_rows rows = weft_rows_as_json(fields, json);
    for (size_t i = 0; i < count; i++) {
        const weft_hole *hole = &holes[i];
        text.bytes.count = 0;
        weft_hole_describe(hole, &text);
        WEFT_ADD_ROW(
            &rows, weft_count_cell(hole->first_frame),
            weft_cell_if(hole->end_frame != UINT64_MAX, weft_count_cell(hole->end_frame - 1)),
            weft_text_cell(weft_hole_reason_name(hole->reason)),
            weft_text_cell(weft_buffer_text(&text)));
    }
    json->text.failed |= !weft_rows_finish(&rows) || text.failed;
    weft_json_close(json, ']');
    weft_buffer_release(&text);
}

void weft_coverage_as_json(const weft_coverage *coverage, weft_json_writer *json) {
    add_holes_as_json(json, coverage->holes.items, coverage->holes.count);
}

// A plot's figures are in its own unit, so their keys have no "_ns".
static void add_gate_row_as_json(const weft_gate_row *row, weft_json_writer *json) {
    const weft_limit *limit = &row->limit;
    const weft_budget_result *result = &row->result;
    const bool plot = limit->kind == WEFT_BUDGET_PLOT;
    weft_json_new_line(json);
    weft_json_open(json, NULL, '{');
    weft_json_text(json, "section", row->part.section.name);
    weft_json_count(json, "first_frame", row->part.range.first_frame);
    weft_json_count(json, "last_frame", row->part.range.end_frame - 1);
    weft_json_text(json, "kind", weft_budget_kind_name(limit->kind));
    weft_json_text(json, "name", limit->name);
    weft_json_count(json, "line", (uint64_t)limit->line);
    weft_json_number(json, "percentile", limit->percentile);
    weft_json_text(json, "result", weft_gate_verdict_name(row->verdict));
    weft_json_number(json, plot ? "limit" : "limit_ns", limit->limit);
    weft_json_count(json, "frames", result->frames);
    if (result->frames) {
        weft_json_number(json, plot ? "measured" : "measured_ns", result->value);
        weft_json_count(json, "frames_over", result->frames_over);
        weft_json_number(json, plot ? "worst" : "worst_ns", result->worst);
        weft_json_count(json, "worst_frame", result->worst_frame);
        weft_json_flag(json, "worst_is_unfinished", result->worst_is_unfinished);
    }
    if (result->off.end) {
        const weft_hole hole = switch_of_row(row);
        add_holes_as_json(json, &hole, 1);
    }
    weft_json_close(json, '}');
}

void weft_gate_as_json(const weft_gate *gate, weft_json_writer *json) {
    weft_json_flag(json, "passed", gate->outcome == WEFT_PASSED);
    weft_json_text(json, "outcome", weft_outcome_name(gate->outcome));
    weft_json_count(json, "frames", gate->frames);
    weft_json_count(json, "frames_left_out", gate->frames_left_out);
    weft_coverage_as_json(&gate->coverage, json);
    weft_json_open(json, "budgets", '[');
    for (size_t i = 0; i < gate->rows.count; i++) {
        add_gate_row_as_json(&gate->rows.items[i], json);
    }
    weft_json_close(json, ']');
}
