// weft import: turns a Chrome JSON trace into a capture, and reports what became of its events.
#include "formats/import.h"
#include "base/error.h"
#include "base/text.h"
#include "capture/saver.h"
#include "cli/figures.h"
#include "cli/shell.h"
#include "cli/terminal.h"
#include "reports/table.h"

#include <inttypes.h>

static bool report_as_json(const weft_import_report *report, weft_memory *memory,
                           const char *output) {
    weft_json_writer json = {.text.memory = memory};
    weft_json_open(&json, NULL, '{');
    weft_json_text(&json, "output", output);
    weft_json_count(&json, "events", report->events);
    weft_json_count(&json, "zones", report->zones);
    weft_json_count(&json, "marks", report->marks);
    weft_json_count(&json, "samples", report->samples);
    weft_json_flag(&json, "complete", !report->unclosed);
    for (int note = 0; note < NOTE_FIRST_SKIP; note++) {
        weft_json_count(&json, weft_import_notes[note].key, report->notes[note]);
    }
    weft_json_count(&json, "skipped", report->skipped);
    weft_json_open(&json, "skipped_by_cause", '{');
    for (int note = NOTE_FIRST_SKIP; note < NOTE_KINDS; note++) {
        if (report->notes[note]) {
            weft_json_count(&json, weft_import_notes[note].key, report->notes[note]);
        }
    }
    weft_json_close(&json, '}');
    weft_json_open(&json, "left_out", '[');
    for (size_t i = 0; i < report->left_out_count; i++) {
        weft_json_text(&json, NULL, report->left_out[i]);
    }
    weft_json_close(&json, ']');
    return figures_json_print(&json);
}

static void add_report_row(weft_table *table, uint64_t count, const char *prefix,
                           const char *meaning) {
    weft_table_cell(table, "%" PRIu64, count);
    weft_table_cell(table, "%s%s", prefix, meaning);
}

static bool report_as_table(const weft_import_report *report, weft_memory *memory,
                            const char *output) {
    weft_buffer out = {.memory = memory};
    weft_table table = weft_table_start(memory, "rl");
    add_report_row(&table, report->events, "events read",
                   report->unclosed ? ", from a trace that was never closed" : "");
    add_report_row(&table, report->zones, "zones written to ", output);
    add_report_row(&table, report->marks, "", "instants, counter values and flow points");
    if (report->samples) {
        add_report_row(&table, report->samples, "", "stack samples");
    }
    for (int note = 0; note < NOTE_KINDS; note++) {
        if (report->notes[note]) {
            add_report_row(&table, report->notes[note], note < NOTE_FIRST_SKIP ? "" : "skipped: ",
                           weft_import_notes[note].meaning);
        }
    }
    for (size_t i = 0; i < report->left_out_count; i++) {
        weft_table_text(&table, "");
        weft_table_cell(&table, "left out: \"%s\"", report->left_out[i]);
    }
    weft_table_finish(&table, &out);
    return terminal_print(&out);
}

static bool import_into(weft_capture *capture, weft_saver *saver, const arguments *arguments) {
    const char *path = arguments->files[0], *output = arguments->given[OPTION_OUTPUT];
    const bool piped = strcmp(path, "-") == 0;
    const weft_import_options options = {
        .descriptor = shell_open_input(path),
        .name = piped ? "standard input" : path,
        .frame_mark = arguments->given[OPTION_FRAME_MARK],
        .saver = saver,
        .progress = terminal_progress,
    };
    if (options.descriptor < 0) {
        return false;
    }
    weft_import_report report;
    if (!weft_import_trace(capture, &options, &report)) {
        return false;
    }
    if (arguments->given[OPTION_JSON]) {
        return report_as_json(&report, &capture->memory, output);
    }
    return report_as_table(&report, &capture->memory, output);
}

static int run_import(const arguments *arguments) {
    weft_capture *capture = output_check(arguments, WEFT_FILE_CAPTURE)
                                ? weft_capture_create(arguments->memory_limit)
                                : NULL;
    // The output is opened first, so that a bad path is found before a long read.
    weft_saver *saver = capture ? weft_saver_create(&capture->history,
                                                    arguments->given[OPTION_OUTPUT], 0, UINT64_MAX)
                                : NULL;
    bool imported = false;
    if (saver) {
        shell_guard_output(&saver->writer.file);
        imported = import_into(capture, saver, arguments);
        shell_guard_output(NULL);
        weft_saver_destroy(saver);
    }
    weft_capture_close(capture);
    return imported ? STATUS_FINE : STATUS_BAD_INPUT;
}

const command import_command = {
    .name = "import",
    .usage = "TRACE.json -o OUT.weft [OPTIONS]",
    .summary = "turn a Chrome JSON trace into a capture",
    .description =
        "Reads Chrome Trace Event JSON, plain or gzipped, from a file or from - for standard "
        "input.\n"
        "Slices become zones, with their category as the channel. Whatever is left out is named.",
    .file_count = 1,
    .options = 1 << OPTION_OUTPUT | 1 << OPTION_FRAME_MARK,
    .run = run_import,
};
