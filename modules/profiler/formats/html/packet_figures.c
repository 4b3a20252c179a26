// Hitches and explanations for the page, as the rows that the command prints.
#include "formats/html/packet.h"

#include "base/error.h"
#include "formats/html/packet_rows.h"
#include "recording/explanation.h"
#include "reports/explanation_rows.h"
#include "reports/report.h"

#include <inttypes.h>

bool weft_pack_hitches(weft_buffer *out, const weft_page_scope *scope) {
    const size_t record = weft_record_open(out, WEFT_RECORD_HITCHES);
    weft_row_packer packer;
    weft_rows *rows =
        weft_row_packer_start(&packer, weft_report_hitches.fields, (weft_row_choice){0}, out);
    const bool listed = weft_report_hitches.run(&(weft_report_run){
        .recording = scope->recording,
        .catalog = scope->recording->history->catalog,
        .range = scope->range,
        .section = scope->section,
        .memory = out->memory,
        .rows = rows,
    });
    weft_rows_finish(rows);
    weft_record_close(out, record);
    return listed;
}

void weft_pack_worst(weft_buffer *out, const weft_recording *recording, uint64_t frame,
                     bool opens) {
    const size_t record = weft_record_open(out, WEFT_RECORD_WORST);
    weft_put_number(out, weft_sections_at(&recording->history->sections, frame).first_frame);
    weft_put_number(out, frame);
    weft_put_number(out, opens);
    weft_record_close(out, record);
}

// ---- Explanations ----------------------------------------------------------------------------

// Empties `line`.
static void put_line(weft_buffer *out, weft_buffer *line) {
    weft_put_string(out, line->bytes.count ? weft_buffer_text(line) : "");
    out->failed |= line->failed;
    line->bytes.count = 0;
}

// What only a page needs of each: its short name, its second line, and its place on the timeline.
static void put_cause_places(weft_buffer *out, const weft_findings *findings, weft_buffer *line) {
    for (size_t i = 0; i < findings->cause_count; i++) {
        const weft_cause_place *place = &findings->places[i];
        weft_put_string(out, place->shown);
        weft_cause_detail(&findings->causes[i], line);
        put_line(out, line);
        weft_put_number(out, place->span.track);
        weft_put_number(out, place->span.depth);
        weft_put_signed(out, place->begin);
        weft_put_signed(out, place->end);
    }
}

static void put_findings(weft_buffer *out, const weft_findings *findings) {
    weft_buffer line = {.memory = out->memory};
    const size_t record = weft_record_open(out, WEFT_RECORD_EXPLANATION);
    weft_row_packer packer;
    weft_rows *rows =
        weft_row_packer_start(&packer, weft_findings_fields, (weft_row_choice){0}, out);
    weft_findings_add_row(findings, rows);
    weft_rows_finish(rows);
    rows = weft_row_packer_start(&packer, weft_cause_fields, (weft_row_choice){0}, out);
    weft_causes_add_rows(findings, rows);
    put_cause_places(out, findings, &line);
    weft_findings_path_line(findings, &line);
    put_line(out, &line);
    weft_findings_worker_line(findings, &line);
    put_line(out, &line);
    if (findings->period.kind != WEFT_PERIOD_NONE) {
        weft_findings_period_line(findings, &line);
        put_line(out, &line);
    }
    for (const char *rest = findings->death; *rest; rest += strcspn(rest, "\n") + 1) {
        weft_buffer_append(&line, rest, strcspn(rest, "\n"));
        put_line(out, &line);
    }
    for (size_t i = 0; !findings->death_says_all && i < findings->note_count; i++) {
        weft_put_string(out, findings->notes[i]);
    }
    weft_record_close(out, record);
    weft_buffer_release(&line);
}

bool weft_pack_explanation(weft_buffer *out, const weft_recording *recording,
                           const weft_snapshot *snapshot, size_t frame) {
    const uint64_t number = snapshot->frames.items[frame].number;
    weft_findings *findings = weft_memory_allocate_zeroed(out->memory, sizeof *findings);
    if (!findings) {
        return weft_fail("cannot explain frame %" PRIu64 ": out of memory", number);
    }
    const bool explained =
        weft_recording_explain(recording, snapshot, frame, out->memory, findings, NULL);
    if (explained) {
        weft_pack_image(out, weft_snapshot_image(snapshot, frame), number);
        put_findings(out, findings);
    }
    weft_findings_release(findings, out->memory);
    weft_memory_release(out->memory, findings, sizeof *findings);
    return explained;
}
