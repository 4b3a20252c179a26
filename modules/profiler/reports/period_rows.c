// The period that an explained frame is in, as a row and as JSON.
#include "reports/period_rows.h"

const weft_field weft_period_fields[] = {
    WEFT_FIELD("kind", TEXT),
    WEFT_FIELD("first_frame", COUNT),
    WEFT_FIELD("last_frame", COUNT),
    WEFT_FIELD("every", COUNT),
    WEFT_FIELD("every_ns", DURATION),
    WEFT_FIELD("hitches", COUNT),
    WEFT_FIELD("begin_ns", DURATION),
    WEFT_FIELD("end_ns", DURATION),
    WEFT_FIELD("ongoing", FLAG),
    WEFT_FIELD("usual_ns", DURATION),
    WEFT_FIELD("slow_ns", DURATION),
    WEFT_FIELD("spike", FLAG),
    WEFT_FIELD("first_cause_channel", TEXT),
    WEFT_FIELD("first_cause", TEXT),
    WEFT_FIELD("text", TEXT),
    {0},
};

// That of a hitch's first frame, or of the period under a spike; otherwise the frame's own.
static weft_period_cause first_cause_of_period(const weft_findings *findings) {
    if (findings->story.cause_count) {
        return findings->story.causes[0];
    }
    const weft_period_kind kind = findings->period.kind;
    if (findings->story.spike || findings->verdict != WEFT_VERDICT_FOUND ||
        kind == WEFT_PERIOD_SPIRAL || kind == WEFT_PERIOD_BURST) {
        return (weft_period_cause){.channel = "", .name = ""};
    }
    return (weft_period_cause){.channel = findings->causes->channel,
                               .name = findings->causes->name};
}

bool weft_period_add_row(const weft_findings *findings, weft_memory *memory, weft_rows *rows) {
    const weft_period *period = &findings->period;
    const weft_period_cause cause = first_cause_of_period(findings);
    weft_buffer text = {.memory = memory};
    weft_findings_period_line(findings, &text);
    rows->failed |= text.failed;
    WEFT_ADD_ROW(rows, weft_text_cell(weft_period_kind_name(period->kind)),
                 weft_count_cell(period->first_frame), weft_count_cell(period->last_frame),
                 weft_count_cell(weft_period_every(period)),
                 weft_integer_cell(weft_period_every_ns(period)), weft_count_cell(period->hitches),
                 weft_integer_cell(period->begin_ns), weft_integer_cell(period->end_ns),
                 weft_flag_cell(period->ongoing), weft_integer_cell(period->usual_ns),
                 weft_integer_cell(period->slow_ns), weft_flag_cell(findings->story.spike),
                 weft_text_cell(cause.channel), weft_text_cell(cause.name),
                 weft_text_cell(weft_buffer_text(&text)));
    weft_buffer_release(&text);
    return weft_rows_finish(rows);
}

void weft_period_write_json(const weft_findings *findings, weft_json_writer *json) {
    if (findings->period.kind == WEFT_PERIOD_NONE) {
        return;
    }
    weft_json_open(json, "period", '{');
    weft_rows row = weft_row_as_json_keys(weft_period_fields, json);
    json->text.failed |= !weft_period_add_row(findings, json->text.memory, &row);
    weft_json_close(json, '}');
}
