// weft import: turns a Chrome JSON trace into a capture, and reports what became of its events.
#include "base/error.h"
#include "base/text.h"
#include "capture/saver.h"
#include "cli/figures.h"
#include "cli/terminal.h"
#include "cli/trace.h"
#include "reports/table.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

static const struct {
    const char *key, *meaning;
} notes[NOTE_KINDS] = {
    [NOTE_NEVER_ENDED] = {"never_ended", "slices never ended, and stay open to the end"},
    [NOTE_OVERLAPPING] = {"overlapping", "slices did not nest, and went to an extra lane"},
    [NOTE_NAME_CUT] = {"names_cut", "names were cut to 1023 bytes"},
    [NOTE_NAME_MERGED] = {"names_merged", "events share one name, as there were too many names"},
    [NOTE_END_WITHOUT_BEGIN] = {"end_without_begin", "ends with no beginning"},
    [NOTE_NOT_AN_EVENT] = {"not_an_event", "entries with no \"ph\""},
    [NOTE_BAD_TIME] = {"bad_time",
                       "events whose \"ts\" or \"dur\" is missing or not a usable number"},
    [NOTE_COUNTER_WITHOUT_NUMBER] = {"counter_without_number",
                                     "counter values that are not numbers"},
    [NOTE_OTHER_METADATA] = {"other_metadata", "metadata other than names and thread order"},
    [NOTE_SAMPLE] = {"sample", "stack samples"},
    [NOTE_OBJECT] = {"object", "object events"},
    [NOTE_MEMORY_DUMP] = {"memory_dump", "memory dumps"},
    [NOTE_OTHER_PHASE] = {"other_phase", "events of other phases"},
    [NOTE_OVERSIZED] = {"oversized", "events larger than 16 MiB"},
    [NOTE_CUT_OFF] = {"cut_off", "event cut off by the end of the file"},
};

static uint64_t count_skipped(const trace *trace) {
    uint64_t count = 0;
    for (int note = NOTE_FIRST_SKIP; note < NOTE_KINDS; note++) {
        count += trace->notes[note];
    }
    return count;
}

static bool report_as_json(const trace *trace, const char *output) {
    weft_json_writer json = {.text.memory = trace->memory};
    weft_json_open(&json, NULL, '{');
    weft_json_text(&json, "output", output);
    weft_json_count(&json, "events", trace->event_count);
    weft_json_count(&json, "zones", trace->slices.count);
    weft_json_count(&json, "marks", trace->points.count);
    weft_json_flag(&json, "complete", !trace->unclosed);
    for (int note = 0; note < NOTE_FIRST_SKIP; note++) {
        weft_json_count(&json, notes[note].key, trace->notes[note]);
    }
    weft_json_count(&json, "skipped", count_skipped(trace));
    weft_json_open(&json, "skipped_by_cause", '{');
    for (int note = NOTE_FIRST_SKIP; note < NOTE_KINDS; note++) {
        if (trace->notes[note]) {
            weft_json_count(&json, notes[note].key, trace->notes[note]);
        }
    }
    weft_json_close(&json, '}');
    return figures_json_print(&json);
}

static void add_report_row(weft_table *table, uint64_t count, const char *prefix,
                           const char *meaning) {
    weft_table_cell(table, "%" PRIu64, count);
    weft_table_cell(table, "%s%s", prefix, meaning);
}

static bool report_as_table(const trace *trace, const char *output) {
    weft_buffer out = {.memory = trace->memory};
    weft_table table = weft_table_start(trace->memory, "rl");
    add_report_row(&table, trace->event_count, "events read",
                   trace->unclosed ? ", from a trace that was never closed" : "");
    add_report_row(&table, trace->slices.count, "zones written to ", output);
    add_report_row(&table, trace->points.count, "", "instants, counter values and flow points");
    for (int note = 0; note < NOTE_KINDS; note++) {
        if (trace->notes[note]) {
            add_report_row(&table, trace->notes[note],
                           note < NOTE_FIRST_SKIP ? "" : "skipped: ", notes[note].meaning);
        }
    }
    weft_table_finish(&table, &out);
    return terminal_print(&out);
}

static bool save_import(const trace *trace, weft_saver *saver) {
    weft_details *details = &trace->capture->details;
    const char *slash = strrchr(trace->name, '/');
    char skipped[24];
    snprintf(skipped, sizeof skipped, "%" PRIu64, count_skipped(trace));
    weft_details_set(details, "imported from", slash ? slash + 1 : trace->name);
    weft_details_set(details, "events skipped", skipped);
    return weft_capture_write_details(&saver->writer, details) && weft_saver_pin(saver) &&
           weft_saver_finish(saver);
}

static bool import_into(trace *trace, weft_saver *saver, const arguments *arguments) {
    const char *path = arguments->files[0], *output = arguments->given[OPTION_OUTPUT];
    const int descriptor = strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return weft_fail("cannot read %s: %s", path, strerror(errno));
    }
    const bool imported =
        trace_import(trace, descriptor) &&
        (!trace->frame_mark || trace->frame_ends.count ||
         weft_fail("%s has no slice or instant named \"%s\"", trace->name, trace->frame_mark)) &&
        save_import(trace, saver) &&
        (arguments->given[OPTION_JSON] ? report_as_json : report_as_table)(trace, output);
    trace_release(trace);
    return imported;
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
        trace trace = {.name = strcmp(arguments->files[0], "-") == 0 ? "standard input"
                                                                     : arguments->files[0],
                       .frame_mark = arguments->given[OPTION_FRAME_MARK],
                       .capture = capture};
        output_guard(&saver->writer.file);
        imported = import_into(&trace, saver, arguments);
        output_guard(NULL);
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
        "Slices become zones, with their category as the channel. Whatever is skipped is counted.",
    .file_count = 1,
    .options = 1 << OPTION_OUTPUT | 1 << OPTION_FRAME_MARK,
    .run = run_import,
};
