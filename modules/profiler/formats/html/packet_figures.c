// Hitches, statistics and explanations for the page, as the rows that the command prints.
#include "formats/html/packet.h"

#include "base/error.h"
#include "recording/explanation.h"
#include "reports/explanation_rows.h"
#include "reports/report.h"
#include "reports/zone_rows.h"

#include <inttypes.h>

static bool put_packed_row(weft_rows *rows, const weft_cell *cells) {
    weft_buffer *out = rows->context;
    weft_put_byte(out, 1);
    for (size_t i = 0; rows->fields[i].key; i++) {
        const weft_cell *cell = &cells[i];
        weft_put_byte(out, (uint8_t)cell->kind);
        if (cell->kind == WEFT_CELL_TEXT) {
            weft_put_string(out, cell->text);
        } else if (cell->kind == WEFT_CELL_FLAG) {
            weft_put_byte(out, cell->flag);
        } else if (cell->kind != WEFT_CELL_ABSENT) {
            weft_put_double(out, weft_cell_number(cell));
        }
    }
    return true;
}

static void end_packed_rows(weft_rows *rows) {
    weft_put_byte(rows->context, 0);
}

// The keys; then a 1 and the cells of each row; then a 0. Reader.rows in page/reader.js reads them.
static weft_rows rows_as_packet(const weft_field *fields, weft_buffer *out) {
    weft_put_number(out, weft_field_count(fields));
    for (const weft_field *field = fields; field->key; field++) {
        weft_put_string(out, field->key);
    }
    return (weft_rows){
        .fields = fields, .put = put_packed_row, .end = end_packed_rows, .context = out};
}

bool weft_pack_hitches(weft_buffer *out, const weft_page_scope *scope) {
    const size_t record = weft_record_open(out, WEFT_RECORD_HITCHES);
    weft_rows rows = rows_as_packet(weft_report_hitches.fields, out);
    const bool listed = weft_report_hitches.run(&(weft_report_run){
        .recording = scope->recording,
        .catalog = scope->recording->history->catalog,
        .range = scope->range,
        .section = scope->section,
        .memory = out->memory,
        .rows = &rows,
    });
    weft_rows_finish(&rows);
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

// ---- Statistics ------------------------------------------------------------------------------

static const weft_field page_zone_fields[] = {
    WEFT_FIELD("site", COUNT),
    WEFT_FIELD("gpu", FLAG),
    WEFT_FIELD("idle", FLAG),
    WEFT_FIELD("own", FLAG),
    WEFT_FIELD("count", COUNT),
    WEFT_FIELD("total_ns", DURATION),
    WEFT_FIELD("self_ns", DURATION),
    WEFT_FIELD("suspended_ns", DURATION),
    WEFT_FIELD("min_ns", DURATION),
    WEFT_FIELD("average_ns", DURATION),
    WEFT_FIELD("p50_ns", DURATION),
    WEFT_FIELD("p95_ns", DURATION),
    WEFT_FIELD("p99_ns", DURATION),
    WEFT_FIELD("max_ns", DURATION),
    WEFT_FIELD("frame_average_ns", DURATION),
    WEFT_FIELD("self_average_ns", DURATION),
    WEFT_FIELD("frame_max_ns", DURATION),
    {0},
};

// `last` is the last of the frames asked for, and so the one that had not ended if any had not.
static bool put_statistics(weft_buffer *out, weft_statistics *statistics, uint64_t last) {
    const weft_pace *pace = &statistics->pace;
    const size_t record = weft_record_open(out, WEFT_RECORD_STATISTICS);
    weft_put_number(out, pace->count ? pace->first_frame : last);
    weft_put_number(out, pace->unfinished ? last : pace->last_frame);
    weft_put_number(out, pace->count);
    weft_put_number(out, pace->frames_with_gaps);
    weft_put_signed(out, pace->median_ns);
    weft_put_signed(out, pace->p99_ns);
    weft_put_signed(out, pace->max_ns);
    weft_rows rows = rows_as_packet(page_zone_fields, out);
    const weft_zone_listing listing = {.order = WEFT_ZONES_BY_TOTAL, .average_is_of_calls = true};
    rows.failed = !weft_zone_rows_add(statistics, &listing, &rows);
    const bool added = weft_rows_finish(&rows);
    weft_record_close(out, record);
    return added;
}

static void start_page_statistics(weft_statistics *statistics, weft_memory *memory,
                                  const weft_catalog *catalog) {
    *statistics = (weft_statistics){0};
    weft_statistics_start(statistics, memory,
                          (weft_breakdown_request){.catalog = catalog, .calls = true});
}

bool weft_pack_statistics(weft_buffer *out, const weft_recording *recording, weft_range range) {
    weft_statistics statistics;
    start_page_statistics(&statistics, out->memory, recording->history->catalog);
    bool packed = weft_statistics_of_range(&statistics, recording, range);
    if (packed && (statistics.pace.count || statistics.pace.unfinished)) {
        packed = put_statistics(out, &statistics, range.end_frame - 1);
    }
    weft_statistics_release(&statistics);
    return packed;
}

bool weft_pack_statistics_of_frames(weft_buffer *out, weft_frames frames) {
    weft_statistics statistics;
    start_page_statistics(&statistics, out->memory, frames.snapshot->catalog);
    bool packed = weft_statistics_of_frames(&statistics, frames);
    if (packed) {
        packed = put_statistics(out, &statistics, weft_frames_range(frames).end_frame - 1);
    }
    weft_statistics_release(&statistics);
    return packed;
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
    weft_rows rows = rows_as_packet(weft_findings_fields, out);
    weft_findings_add_row(findings, &rows);
    weft_rows_finish(&rows);
    rows = rows_as_packet(weft_cause_fields, out);
    weft_causes_add_rows(findings, &rows);
    put_cause_places(out, findings, &line);
    weft_findings_path_line(findings, &line);
    put_line(out, &line);
    weft_findings_worker_line(findings, &line);
    put_line(out, &line);
    if (findings->period.kind != WEFT_PERIOD_NONE) {
        weft_findings_period_line(findings, &line);
        put_line(out, &line);
    }
    for (size_t i = 0; i < findings->note_count; i++) {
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
