// weft report: any report of prof.report, as a table, JSON or CSV.
#include "base/error.h"
#include "base/spelling.h"
#include "cli/files.h"
#include "cli/terminal.h"
#include "reports/report.h"

typedef enum report_form { REPORT_AS_TABLE, REPORT_AS_JSON, REPORT_AS_CSV } report_form;

static bool choose_form(const arguments *arguments, report_form *form) {
    const char *const *given = arguments->given;
    if (!!given[OPTION_FORMAT] + !!given[OPTION_JSON] + !!given[OPTION_CSV] > 1) {
        return weft_fail("give only one of --format, --json and --csv");
    }
    const char *name = given[OPTION_FORMAT];
    if (!name) {
        name = given[OPTION_JSON] ? "json" : given[OPTION_CSV] ? "csv" : "table";
    }
    size_t index;
    const bool known = option_choice(OPTION_FORMAT, name, "table|json|csv", &index);
    *form = (report_form)index;
    return known;
}

static weft_rows start_rows(report_form form, const weft_field *fields, weft_json_writer *json) {
    if (form == REPORT_AS_JSON) {
        return weft_rows_as_json(fields, json);
    }
    return form == REPORT_AS_CSV ? weft_rows_as_csv(fields, &json->text)
                                 : weft_rows_as_table(fields, &json->text);
}

static bool print_written(report_form form, weft_json_writer *json, bool written) {
    if (!written) {
        weft_buffer_release(&json->text);
        return false;
    }
    if (form == REPORT_AS_JSON) {
        weft_buffer_printf(&json->text, "]}\n");
    }
    return terminal_print(&json->text);
}

static bool list_reports(report_form form) {
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    weft_json_writer json = {.text.memory = &memory};
    if (form == REPORT_AS_JSON) {
        weft_json_open(&json, NULL, '{');
        weft_json_open(&json, "reports", '[');
    }
    weft_rows rows = start_rows(form, weft_report_list_fields, &json);
    return print_written(form, &json, weft_reports_add_list(&rows));
}

// A failure to grow stays with the buffer, and is reported with the rows.
static void open_report_json(const weft_report_request *request, weft_json_writer *json) {
    weft_json_open(json, NULL, '{');
    weft_json_text(json, "report", request->report->name);
    weft_rows extent = weft_row_as_json_keys(weft_extent_fields, json);
    weft_report_add_extent(request, &extent);
    weft_json_flag(json, "complete", !*request->recording->cut);
    weft_json_open(json, "sections", '[');
    weft_rows parts = weft_rows_as_json(weft_part_fields, json);
    weft_report_add_parts(request, &parts);
    weft_json_close(json, ']');
    weft_json_open(json, "rows", '[');
}

static bool write_report(const weft_report_request *request, report_form form,
                         weft_json_writer *json) {
    if (form == REPORT_AS_TABLE) {
        return weft_report_print(request, &json->text);
    }
    if (form == REPORT_AS_JSON) {
        open_report_json(request, json);
    }
    const weft_report_fields fields = weft_report_fields_of(request->report);
    weft_rows rows = start_rows(form, fields.items, json);
    return weft_report_add_rows(request, &rows);
}

static bool show_report(const input *input, const weft_report *report, report_form form) {
    const weft_report_request request = {.report = report,
                                         .recording = input->recording,
                                         .range = input->range,
                                         .section = input->section,
                                         .memory = input->memory,
                                         .drain = terminal_print};
    weft_json_writer json = {.text.memory = input->memory};
    input_warn(input);
    if (print_written(form, &json, write_report(&request, form, &json))) {
        return true;
    }
    return atomic_load(&input->capture->over_limit) ? input_lacks_memory(input) : false;
}

static bool refuse_report_name(const char *name, const char *second) {
    if (second && weft_report_find(second)) {
        return weft_fail("the report's name comes first: weft report %s %s", second, name);
    }
    weft_spelling spelling = {.wrong = name};
    for (size_t i = 0; weft_report_at(i); i++) {
        weft_spelling_consider(&spelling, weft_report_at(i)->name);
    }
    if (*spelling.best) {
        return weft_fail("no report is named \"%s\"; did you mean \"%s\"?", name, spelling.best);
    }
    return weft_fail("no report is named \"%s\"; `weft report` lists them", name);
}

static bool report_as_asked(const arguments *arguments) {
    const char *name = arguments->files[0], *path = arguments->files[1];
    const weft_report *report = name ? weft_report_find(name) : NULL;
    report_form form = REPORT_AS_TABLE;
    if (!choose_form(arguments, &form)) {
        return false;
    }
    if (!name || (!report && !path && weft_file_exists(name))) {
        return list_reports(form);
    }
    if (!report) {
        return refuse_report_name(name, path);
    }
    if (!path) {
        return weft_fail("report needs a file, as in `weft report %s run.weft`", name);
    }
    input input = {0};
    bool shown = input_open(&input, arguments, path);
    if (shown) {
        shown = show_report(&input, report, form);
    }
    input_close(&input);
    return shown;
}

static int run_report(const arguments *arguments) {
    return report_as_asked(arguments) ? STATUS_FINE : STATUS_BAD_INPUT;
}

const command report_command = {
    .name = "report",
    .usage = "[NAME FILE.weft] [OPTIONS]",
    .summary = "locks, memory, jobs, hitches and the other reports",
    .description = "Prints a report of prof.report, with each section apart from the others. With "
                   "no name, it\n"
                   "lists the reports.",
    .file_count = 2,
    .files_are_optional = true,
    .options = 1 << OPTION_FRAMES | 1 << OPTION_FORMAT | 1 << OPTION_CSV,
    .option_help = {[OPTION_FORMAT] = "table (the default), json or csv"},
    .run = run_report,
};
