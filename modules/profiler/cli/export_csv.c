// Tables of zones and of frames as CSV, with each section's rows apart.
#include "cli/export.h"
#include "cli/figures.h"
#include "reports/report.h"

static const weft_field zone_csv_fields[] = {
    WEFT_FIELD("channel", TEXT),
    WEFT_FIELD("name", TEXT),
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
    WEFT_FIELD("open", COUNT),
    WEFT_FIELD("gpu", FLAG),
    WEFT_FIELD("idle", FLAG),
    WEFT_FIELD("self_call_ns", DURATION),
    WEFT_FIELD("frame_average_ns", DURATION),
    WEFT_FIELD("frame_min_ns", DURATION),
    WEFT_FIELD("frame_max_ns", DURATION),
    WEFT_FIELD("self_average_ns", DURATION),
    WEFT_FIELD("self_max_ns", DURATION),
    WEFT_FIELD("section", TEXT),
    WEFT_FIELD("section_first_frame", COUNT),
    {0},
};

// Rows that go to the job's file as they come.
typedef struct csv_file {
    export_job *job;
    weft_buffer text;
    weft_rows printer, rows;
} csv_file;

static bool put_row_in_file(weft_rows *rows, const weft_cell *cells) {
    csv_file *file = rows->context;
    if (!weft_rows_add(&file->printer, cells, weft_field_count(rows->fields))) {
        return false;
    }
    file->job->records++;
    return export_write(file->job, &file->text, false);
}

static void start_csv_file(csv_file *file, export_job *job, const input *input,
                           const weft_field *fields) {
    *file = (csv_file){.job = job, .text.memory = input->memory};
    file->printer = weft_rows_as_csv(fields, &file->text);
    file->rows = (weft_rows){.fields = fields, .put = put_row_in_file, .context = file};
}

static bool finish_csv_file(csv_file *file, const input *input, bool written) {
    if (written) {
        written = export_write(file->job, &file->text, true);
    }
    weft_buffer_release(&file->text);
    return written ? true : figures_name_memory_limit(input);
}

static bool add_section_zones(section_figures *figures, void *rows) {
    return weft_zone_rows_add(&figures->section, &figures->listing, rows);
}

bool export_zones_csv(export_job *job) {
    const input *input = job->input;
    const arguments *arguments = job->arguments;
    csv_file file;
    section_figures figures = {0};
    start_csv_file(&file, job, input, zone_csv_fields);
    const bool written =
        figures_of_sections(&figures, input, arguments, false, add_section_zones, &file.rows);
    figures_release(&figures);
    return finish_csv_file(&file, input, written);
}

bool export_frames_csv(export_job *job) {
    const input *input = job->input;
    const weft_report_request request = {.report = &weft_report_frames,
                                         .recording = input->recording,
                                         .range = input->range,
                                         .section = input->section,
                                         .memory = input->memory};
    const weft_report_fields fields = weft_report_fields_of(request.report);
    csv_file file;
    start_csv_file(&file, job, input, fields.items);
    return finish_csv_file(&file, input, weft_report_add_rows(&request, &file.rows));
}
