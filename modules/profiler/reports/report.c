// Finding a report, and running it for each section that was asked for.
#include "reports/report.h"

#include "base/assert.h"
#include "base/error.h"

#include <inttypes.h>
#include <stdio.h>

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

const weft_field weft_report_list_fields[] = {
    WEFT_FIELD("name", TEXT, .heading = "report"),
    WEFT_FIELD("help", TEXT, .heading = "holds"),
    {0},
};

bool weft_reports_add_list(weft_rows *rows) {
    for (size_t i = 0; i < WEFT_COUNT_OF(all_reports); i++) {
        WEFT_ADD_ROW(rows, weft_text_cell(all_reports[i]->name),
                     weft_text_cell(all_reports[i]->help));
    }
    return weft_rows_finish(rows);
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

static bool run_report_on(const weft_report_request *request, weft_range range, weft_rows *rows) {
    const weft_report_run run = {.recording = request->recording,
                                 .catalog = request->recording->history->catalog,
                                 .range = range,
                                 .section = request->section,
                                 .memory = request->memory,
                                 .rows = rows};
    if (!request->report->run(&run)) {
        return false;
    }
    return !rows->failed;
}

// What the request comes to for its report.
static weft_report_request request_in_scope(const weft_report_request *asked) {
    weft_report_request request = *asked;
    if (request.report->scope == WEFT_WHOLE_RECORDING) {
        request.range = (weft_range){0};
        request.section = NULL;
    }
    return request;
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
    if (report->scope != WEFT_EACH_SECTION) {
        const weft_report_request once = request_in_scope(request);
        return run_report_on(&once, once.range, rows);
    }
    weft_part part = {0};
    weft_rows own = {.fields = report->fields,
                     .put = put_with_section,
                     .context = &(sectioned_rows){rows, &part.section}};
    while (next_requested_part(request, &part)) {
        if (!run_report_on(request, part.range, &own)) {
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

static bool note_unended_frame(void *open, weft_frames frames) {
    *(bool *)open = frames.snapshot->frames.items[frames.first + frames.count - 1].open;
    return true;
}

// If the last frame cannot be read, it is taken to have ended, and whoever walks to it fails too.
uint64_t weft_end_of_ended_frames(const weft_recording *recording) {
    const uint64_t end = weft_recording_extent(recording).end_frame;
    bool open = false;
    if (end) {
        const weft_range last = {.first_frame = end - 1, .end_frame = end};
        weft_recording_walk_outline(recording, last, note_unended_frame, &open);
    }
    return end - open;
}

uint64_t weft_last_frame_of(const weft_recording *recording, weft_range range) {
    const bool reaches_the_end = range.end_frame >= weft_recording_extent(recording).end_frame;
    if (!reaches_the_end || range.end_frame - range.first_frame <= 1) {
        return range.end_frame - 1;
    }
    return WEFT_MIN(range.end_frame, weft_end_of_ended_frames(recording)) - 1;
}

const weft_field weft_part_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("first_frame", COUNT),
    WEFT_FIELD("last_frame", COUNT),
    {0},
};

bool weft_report_add_parts(const weft_report_request *asked, weft_rows *rows) {
    const weft_report_request request = request_in_scope(asked);
    for (weft_part part = {0}; next_requested_part(&request, &part);) {
        WEFT_ADD_ROW(rows, weft_text_cell(part.section.name),
                     weft_count_cell(part.range.first_frame),
                     weft_count_cell(weft_last_frame_of(request.recording, part.range)));
    }
    return weft_rows_finish(rows);
}

// From the first frame that it covers to the last, and the name of its sections if they have one in
// common. With no frames, `end_frame` is 0.
static weft_part extent_of_request(const weft_report_request *asked) {
    const weft_report_request request = request_in_scope(asked);
    weft_part all = {0};
    for (weft_part part = {0}; next_requested_part(&request, &part);) {
        if (!all.range.end_frame) {
            all = part;
        } else if (!request.section) {
            all.section.name = "";
        }
        all.range.end_frame = part.range.end_frame;
    }
    return all;
}

const weft_field weft_extent_fields[] = {
    WEFT_FIELD("first_frame", COUNT),
    WEFT_FIELD("last_frame", COUNT),
    {0},
};

bool weft_report_add_extent(const weft_report_request *request, weft_rows *rows) {
    const weft_range range = extent_of_request(request).range;
    if (!range.end_frame) {
        return WEFT_ADD_ROW(rows, weft_absent_cell(), weft_absent_cell());
    }
    return WEFT_ADD_ROW(rows, weft_count_cell(range.first_frame),
                        weft_count_cell(weft_last_frame_of(request->recording, range)));
}

// The line goes through a table, which keeps a name from moving a terminal's cursor.
void weft_part_describe(const weft_recording *recording, const weft_part *part, weft_buffer *out) {
    const uint64_t first = part->range.first_frame;
    const uint64_t last = weft_last_frame_of(recording, part->range);
    const char *rest = last + 1 < part->range.end_frame ? " and one unfinished" : "";
    char frames[48];
    snprintf(frames, sizeof frames, first == last ? " %" PRIu64 : "s %" PRIu64 "-%" PRIu64, first,
             last);
    weft_table line = weft_table_start(out->memory, "l");
    if (*part->section.name) {
        weft_table_cell(&line, "Section \"%s\", frame%s%s.", part->section.name, frames, rest);
    } else {
        weft_table_cell(&line, "Frame%s%s.", frames, rest);
    }
    weft_table_finish(&line, out);
}

static void describe_request(const weft_report_request *asked, weft_buffer *out) {
    const weft_report_request request = request_in_scope(asked);
    weft_part all = extent_of_request(&request);
    if (!request.range.first_frame && !request.range.end_frame && !request.section) {
        weft_buffer_printf(out, "The whole recording.\n");
    } else if (all.range.end_frame) {
        // A running program's hitches outlast their frames.
        if (request.recording->live && request.report == &weft_report_hitches) {
            all.range.first_frame = WEFT_MAX(request.range.first_frame, all.section.first_frame);
        }
        weft_part_describe(request.recording, &all, out);
    }
}

bool weft_report_print(const weft_report_request *request, weft_buffer *out) {
    const weft_report *report = request->report;
    if (report->scope != WEFT_EACH_SECTION) {
        describe_request(request, out);
        weft_rows rows = weft_rows_as_table(report->fields, out);
        return weft_report_add_rows(request, &rows);
    }
    size_t tables = 0;
    for (weft_part part = {0}; next_requested_part(request, &part); tables++) {
        weft_buffer_printf(out, "%s", tables ? "\n" : "");
        weft_part_describe(request->recording, &part, out);
        weft_rows rows = weft_rows_as_table(report->fields, out);
        limit_rows(request, &rows);
        if (!finish_report_rows(&rows, run_report_on(request, part.range, &rows))) {
            return false;
        }
    }
    if (!tables) {
        weft_buffer_printf(out, "There are no frames to report on.\n");
    }
    return true;
}
