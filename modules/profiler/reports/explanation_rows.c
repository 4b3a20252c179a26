// An explanation as rows, and as JSON.
#include "reports/explanation_rows.h"

const weft_field weft_findings_fields[] = {
    WEFT_FIELD("frame", COUNT),        WEFT_FIELD("section", TEXT),
    WEFT_FIELD("begin_ns", DURATION),  WEFT_FIELD("duration_ns", DURATION),
    WEFT_FIELD("median_ns", DURATION), WEFT_FIELD("verdict", TEXT),
    WEFT_FIELD("summary", TEXT),       {0},
};

bool weft_findings_add_row(const weft_findings *findings, weft_rows *rows) {
    return WEFT_ADD_ROW(
        rows, weft_count_cell(findings->frame), weft_text_cell(findings->section),
        weft_integer_cell(findings->begin), weft_integer_cell(findings->end - findings->begin),
        weft_integer_cell(findings->median_ns),
        weft_text_cell(weft_verdict_name(findings->verdict)), weft_text_cell(findings->summary));
}

const weft_field weft_cause_fields[] = {
    WEFT_FIELD("channel", TEXT),
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("track", TEXT),
    WEFT_FIELD("extra_ns", DURATION),
    WEFT_FIELD("change", TEXT),
    WEFT_FIELD("bound", TEXT),
    WEFT_FIELD("calls", COUNT),
    WEFT_FIELD("usual_calls", COUNT),
    WEFT_FIELD("preempted_ns", DURATION),
    WEFT_FIELD("asleep_ns", DURATION),
    WEFT_FIELD("label", TEXT),
    WEFT_FIELD("path", TEXT),
    WEFT_FIELD("file", TEXT),
    WEFT_FIELD("line", COUNT),
    WEFT_FIELD("lock_file", TEXT),
    WEFT_FIELD("lock_line", COUNT),
    WEFT_FIELD("text", TEXT),
    WEFT_FIELD("source", TEXT),
    WEFT_FIELD("state", TEXT),
    WEFT_FIELD("cpu_ns", DURATION),
    WEFT_FIELD("faults", COUNT),
    WEFT_FIELD("function", TEXT),
    WEFT_FIELD("call", TEXT),
    WEFT_FIELD("call_file", TEXT),
    WEFT_FIELD("changed", TEXT),
    WEFT_FIELD("observed", TEXT),
    WEFT_FIELD("inferred", TEXT),
    {0},
};

bool weft_causes_add_rows(const weft_findings *findings, weft_rows *rows) {
    for (size_t i = 0; i < findings->cause_count; i++) {
        const weft_cause *cause = &findings->causes[i];
        WEFT_ADD_ROW(rows, weft_text_cell(cause->channel), weft_text_cell(cause->name),
                     weft_text_cell(cause->track), weft_integer_cell(cause->extra_ns),
                     weft_text_cell(weft_change_name(cause->change)),
                     weft_text_cell(weft_bound_name(cause->bound)), weft_count_cell(cause->calls),
                     weft_count_cell(cause->usual_calls), weft_integer_cell(cause->preempted_ns),
                     weft_integer_cell(cause->asleep_ns), weft_text_cell(cause->label),
                     weft_text_cell(cause->path), weft_text_cell(cause->file),
                     weft_count_cell(cause->line), weft_text_cell(cause->lock_file),
                     weft_count_cell(cause->lock_line), weft_text_cell(cause->text),
                     weft_text_cell(weft_basis_name(cause->source)),
                     weft_text_cell(weft_thread_state_name(cause->state)),
                     weft_integer_cell(cause->cpu_ns), weft_count_cell(cause->faults),
                     weft_text_cell(cause->function), weft_text_cell(cause->call),
                     weft_text_cell(cause->call_file), weft_text_cell(cause->changed),
                     weft_text_cell(cause->observed), weft_text_cell(cause->inferred));
    }
    return weft_rows_finish(rows);
}

static void write_critical_path(weft_json_writer *json, const weft_path *path,
                                const weft_snapshot *snapshot) {
    static const char *const keys[] = {"running_ns", "queued_ns", "blocked_ns", "unknown_ns"};
    weft_json_open(json, "critical_path", '{');
    for (int state = 0; state < WEFT_STRETCH_STATES; state++) {
        weft_json_integer(json, keys[state], path->state_ns[state]);
    }
    weft_json_open(json, "stretches", '[');
    for (size_t i = 0; i < path->stretches.count; i++) {
        const weft_path_stretch *stretch = &path->stretches.items[i];
        weft_track_name room;
        weft_json_new_line(json);
        weft_json_open(json, NULL, '{');
        weft_json_integer(json, "begin_ns", stretch->begin);
        weft_json_integer(json, "end_ns", stretch->end);
        weft_json_text(json, "state", weft_stretch_state_name((weft_stretch_state)stretch->state));
        weft_json_text(json, "track", weft_stretch_track_label(snapshot, stretch, &room));
        weft_json_close(json, '}');
    }
    weft_json_close(json, ']');
    weft_json_close(json, '}');
}

void weft_findings_write_json(const weft_findings *findings, const weft_snapshot *snapshot,
                              weft_json_writer *json) {
    weft_rows frame = weft_row_as_json_keys(weft_findings_fields, json);
    weft_findings_add_row(findings, &frame);
    weft_json_open(json, "causes", '[');
    weft_rows causes = weft_rows_as_json(weft_cause_fields, json);
    weft_causes_add_rows(findings, &causes);
    weft_json_close(json, ']');
    weft_json_open(json, "notes", '[');
    for (size_t i = 0; i < findings->note_count; i++) {
        weft_json_text(json, NULL, findings->notes[i]);
    }
    weft_json_close(json, ']');
    weft_json_open(json, "workers", '{');
    weft_json_count(json, "count", findings->workers.workers);
    weft_json_integer(json, "busy_ns", findings->workers.busy_ns);
    weft_json_count(json, "jobs", findings->workers.jobs);
    weft_json_integer(json, "queued_ns", findings->workers.queued_ns);
    weft_json_integer(json, "max_queued_ns", findings->workers.max_queued_ns);
    weft_json_integer(json, "more_cores_save_ns", findings->path.behind_others_ns);
    weft_json_close(json, '}');
    write_critical_path(json, &findings->path, snapshot);
}
