// Finding a report, and running it for each section that was asked for.
#include "reports/report.h"

#include "base/assert.h"
#include "base/error.h"

#include <inttypes.h>

#define REPORT_ADDRESS(name) &weft_report_##name,
static const weft_report *const all_reports[] = {WEFT_REPORTS(REPORT_ADDRESS)};

const weft_report *weft_report_at(size_t index) {
    return index < WEFT_COUNT_OF(all_reports) ? all_reports[index] : NULL;
}

const weft_report *weft_report_find(const char *name) {
    for (size_t i = 0; i < WEFT_COUNT_OF(all_reports); i++) {
        if (strcmp(all_reports[i]->name, name) == 0) {
            return all_reports[i];
        }
    }
    return NULL;
}

bool weft_report_lacks_memory(void) {
    return weft_fail("cannot make the report: out of memory");
}

weft_report_fields weft_report_fields_of(const weft_report *report) {
    static const weft_field of_section[] = {WEFT_FIELD("section", TEXT),
                                            WEFT_FIELD("section_first_frame", COUNT)};
    const size_t count = weft_field_count(report->fields);
    WEFT_ASSERT(count + WEFT_COUNT_OF(of_section) <= WEFT_MAX_TABLE_COLUMNS);
    weft_report_fields fields = {0};
    memcpy(fields.items, report->fields, count * sizeof *fields.items);
    if (report->scope == WEFT_EACH_SECTION) {
        memcpy(fields.items + count, of_section, sizeof of_section);
    }
    return fields;
}

static bool run_report_on(const weft_report_request *request, const weft_part *part,
                          weft_rows *rows) {
    const weft_report_run run = {request->recording, part->range, part->section, request->memory,
                                 rows};
    return request->report->run(&run) ? !rows->failed : false;
}

static bool next_requested_part(const weft_report_request *request, weft_part *part) {
    return weft_recording_next_part(request->recording, request->range, request->section, part);
}

typedef struct sectioned_rows {
    weft_rows *rows;
    const weft_section_info *section;
} sectioned_rows;

static bool put_with_section(weft_rows *rows, const weft_cell *cells) {
    const sectioned_rows *to = rows->context;
    weft_cell all[WEFT_MAX_TABLE_COLUMNS];
    size_t count = weft_field_count(rows->fields);
    memcpy(all, cells, count * sizeof *all);
    all[count++] = weft_text_cell(to->section->name);
    all[count++] = weft_count_cell(to->section->first_frame);
    return weft_rows_add(to->rows, all, count);
}

static bool add_rows_of_sections(const weft_report_request *request, weft_rows *rows) {
    const weft_report *report = request->report;
    weft_part part = {.section.name = ""};
    if (report->scope == WEFT_WHOLE_RECORDING) {
        return run_report_on(request, &part, rows);
    }
    weft_rows own = {.fields = report->fields,
                     .put = put_with_section,
                     .context = &(sectioned_rows){rows, &part.section}};
    while (next_requested_part(request, &part)) {
        if (!run_report_on(request, &part, report->scope == WEFT_EACH_SECTION ? &own : rows)) {
            return false;
        }
    }
    return true;
}

static void limit_rows(const weft_report_request *request, weft_rows *rows) {
    rows->most = request->most_rows;
    rows->drain = request->drain;
}

// A report that fails has set the error, which finishing must not replace.
static bool finish_report_rows(weft_rows *rows, bool added) {
    rows->failed = !added;
    return weft_rows_finish(rows);
}

bool weft_report_add_rows(const weft_report_request *request, weft_rows *rows) {
    limit_rows(request, rows);
    return finish_report_rows(rows, add_rows_of_sections(request, rows));
}

void weft_part_describe(const weft_part *part, weft_buffer *out) {
    weft_table line = weft_table_start(out->memory, "l");
    const uint64_t first = part->range.first_frame, last = part->range.end_frame - 1;
    if (*part->section.name) {
        weft_table_cell(&line, "Section \"%s\", frames %" PRIu64 "-%" PRIu64 ".",
                        part->section.name, first, last);
    } else {
        weft_table_cell(&line, "Frames %" PRIu64 "-%" PRIu64 ".", first, last);
    }
    weft_table_finish(&line, out);
}

bool weft_report_print(const weft_report_request *request, weft_buffer *out) {
    const weft_report *report = request->report;
    if (report->scope != WEFT_EACH_SECTION) {
        weft_rows rows = weft_rows_as_table(report->fields, out);
        return weft_report_add_rows(request, &rows);
    }
    size_t tables = 0;
    for (weft_part part = {0}; next_requested_part(request, &part); tables++) {
        weft_buffer_printf(out, "%s", tables ? "\n" : "");
        weft_part_describe(&part, out);
        weft_rows rows = weft_rows_as_table(report->fields, out);
        limit_rows(request, &rows);
        if (!finish_report_rows(&rows, run_report_on(request, &part, &rows))) {
            return false;
        }
    }
    if (!tables) {
        weft_buffer_printf(out, "There are no frames to report on.\n");
    }
    return true;
}
