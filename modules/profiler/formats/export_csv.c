// Tables of zones and of frames as CSV, with each section's rows apart.
#include "formats/export_job.h"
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

// Rows that go to the job's file as they come. Excel reads a file as UTF-8 only if it starts with a
// byte-order mark, which other tools may take for part of the first heading. So only a file that
// has other than ASCII gets one, and a pipe never does.
typedef struct csv_file {
    weft_export *job;
    weft_buffer text;
    weft_rows printer, rows;
    bool undecided; // the text is held, since a row may yet call for the mark
} csv_file;

static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 0x80) {
        text++;
    }
    return !*text;
}

static bool write_byte_order_mark(csv_file *file) {
    file->undecided = false;
    file->job->bytes += 3;
    return weft_new_file_write(file->job->file, "\xef\xbb\xbf", 3);
}

static bool put_row_in_file(weft_rows *rows, const weft_cell *cells) {
    csv_file *file = rows->context;
    const size_t start = file->text.bytes.count;
    if (!weft_rows_add(&file->printer, cells, weft_field_count(rows->fields))) {
        return false;
    }
    file->job->records++;
    if (!file->undecided) {
        return weft_export_write(file->job, &file->text, false);
    }
    if (is_ascii(weft_buffer_text(&file->text) + start)) {
        return true;
    }
    return write_byte_order_mark(file);
}

static bool start_csv_file(csv_file *file, weft_export *job, const weft_field *fields) {
    *file = (csv_file){.job = job, .text.memory = job->memory};
    file->printer = weft_rows_as_csv(fields, &file->text);
    file->rows = (weft_rows){.fields = fields, .put = put_row_in_file, .context = file};
    for (weft_part part = {0}; !job->file->is_device && weft_export_next_part(job, &part);) {
        if (!is_ascii(part.section.name)) {
            return write_byte_order_mark(file);
        }
    }
    return true;
}

static bool finish_csv_file(csv_file *file, bool written) {
    if (written) {
        written = weft_export_write(file->job, &file->text, true);
    }
    weft_buffer_release(&file->text);
    return written;
}

static bool zones_are_ascii(const weft_catalog *catalog) {
    for (uint32_t id = 1; id < weft_catalog_count(catalog); id++) {
        const weft_site *site = weft_catalog_site(catalog, id);
        const bool is_zone = site->kind == WEFT_SITE_ZONE || site->kind == WEFT_SITE_GPU_ZONE;
        if (is_zone && !(is_ascii(site->source.channel) && is_ascii(site->source.name))) {
            return false;
        }
    }
    return true;
}

static bool add_zones_of_sections(csv_file *file, weft_statistics *statistics) {
    const weft_export *job = file->job;
    const weft_export_options *options = &job->options;
    const weft_breakdown_request request = {
        .catalog = job->recording->history->catalog, .calls = true, .track = options->track};
    weft_part part = {0};
    const weft_zone_listing listing = {.order = options->order,
                                       .channel = options->channel,
                                       .top = options->top,
                                       .average_is_of_calls = true,
                                       .part = &part};
    file->undecided = !job->file->is_device && !job->bytes && !zones_are_ascii(request.catalog);
    while (weft_export_next_part(job, &part)) {
        weft_progress_show(options->progress, "Adding up", part.range.first_frame,
                           weft_recording_extent(job->recording).end_frame);
        weft_statistics_start(statistics, job->memory, request);
        if (!weft_statistics_of_range(statistics, job->recording, part.range)) {
            return false;
        }
        if (!weft_zone_rows_add(statistics, &listing, &file->rows)) {
            return false;
        }
    }
    return true;
}

bool weft_export_zones_csv(weft_export *job) {
    csv_file file;
    weft_statistics statistics = {0};
    bool written = start_csv_file(&file, job, zone_csv_fields);
    if (written) {
        written = add_zones_of_sections(&file, &statistics);
    }
    weft_statistics_release(&statistics);
    return finish_csv_file(&file, written);
}

bool weft_export_frames_csv(weft_export *job) {
    const weft_report_request request = {.report = &weft_report_frames,
                                         .recording = job->recording,
                                         .range = job->options.range,
                                         .section = job->options.section,
                                         .memory = job->memory};
    const weft_report_fields fields = weft_report_fields_of(request.report);
    csv_file file;
    bool written = start_csv_file(&file, job, fields.items);
    if (written) {
        written = weft_report_add_rows(&request, &file.rows);
    }
    return finish_csv_file(&file, written);
}
