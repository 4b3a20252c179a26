// weft export: chooses the format, and sees that the file appears whole or not at all.
#include "cli/export.h"

#include "base/error.h"
#include "base/text.h"
#include "capture/html.h"
#include "cli/figures.h"
#include "cli/terminal.h"

#include <inttypes.h>

enum { EXPORT_PIECE_SIZE = 64 << 10 };

typedef struct export_format {
    const char *records; // what it counts
    unsigned options;    // those that mean something for it
    bool (*write)(export_job *job);
} export_format;

#define ZONE_OPTIONS (1 << OPTION_CHANNEL | 1 << OPTION_TRACK | 1 << OPTION_SORT | 1 << OPTION_TOP)
#define STACK_OPTIONS (1 << OPTION_ZONE | 1 << OPTION_STACKS)

static const export_format trace_format = {"events", 0, export_trace};
static const export_format folded_format = {"stacks", 1 << OPTION_TRACK | STACK_OPTIONS,
                                            export_folded};
static const export_format html_format = {"zones", 0, export_html};
static const export_format csv_formats[] = {
    {"zones", 1 << OPTION_TABLE | ZONE_OPTIONS, export_zones_csv},
    {"frames", 1 << OPTION_TABLE, export_frames_csv},
};

bool export_write(export_job *job, weft_buffer *text, bool last) {
    if (text->failed) {
        return input_lacks_memory(job->input);
    }
    const size_t size = text->bytes.count;
    if (size < EXPORT_PIECE_SIZE && !last) {
        return true;
    }
    job->bytes += size;
    text->bytes.count = 0;
    return weft_new_file_write(&job->file, text->bytes.items, size);
}

// An option that the format would ignore is a slip.
static bool check_export_options(const arguments *arguments, const export_format *format) {
    for (int id = 0; id < OPTION_COUNT; id++) {
        if (arguments->given[id] &&
            ((1 << OPTION_TABLE | ZONE_OPTIONS | STACK_OPTIONS) & ~format->options) >> id & 1) {
            return weft_fail("%s",
                             id == OPTION_TABLE ? "--table is only for CSV files"
                             : id == OPTION_TRACK
                                 ? "--track is only for a CSV file of zones, or folded stacks"
                             : STACK_OPTIONS >> id & 1
                                 ? "--zone and --stacks are only for folded stacks"
                                 : "--channel, --sort and --top are only for a CSV file of zones");
        }
    }
    return true;
}

// NULL on failure.
static const export_format *choose_format(const arguments *arguments) {
    static const char *const extensions[] = {".json", ".csv", ".folded", ".html"};
    const char *path = arguments->given[OPTION_OUTPUT];
    const char *name = weft_path_is_html(path) ? ".html" : path;
    size_t kind = 0, table;
    while (kind < WEFT_COUNT_OF(extensions) && !weft_path_ends_in(name, extensions[kind])) {
        kind++;
    }
    if (arguments->given[OPTION_FORMAT]) {
        if (!option_choice(OPTION_FORMAT, arguments->given[OPTION_FORMAT], "json|csv|folded|html",
                           &kind)) {
            return NULL;
        }
    } else if (kind == WEFT_COUNT_OF(extensions)) {
        weft_fail("cannot tell the format of %s: end it in .html, .json, .csv or .folded, or give "
                  "--format",
                  path);
        return NULL;
    }
    if (!option_choice(OPTION_TABLE, arguments->given[OPTION_TABLE], "zones|frames", &table)) {
        return NULL;
    }
    const export_format *formats[] = {&trace_format, &csv_formats[table], &folded_format,
                                      &html_format};
    return check_export_options(arguments, formats[kind]) ? formats[kind] : NULL;
}

static bool report_export(const export_job *job, const export_format *format) {
    const char *path = job->arguments->given[OPTION_OUTPUT];
    if (!job->arguments->given[OPTION_JSON]) {
        terminal_say("wrote %" PRIu64 " %s to %s (%s)", job->records, format->records, path,
                     weft_format_bytes((double)job->bytes).text);
        return true;
    }
    weft_json_writer json = {.text.memory = job->input->memory};
    weft_json_open(&json, NULL, '{');
    weft_json_text(&json, "output", path);
    weft_json_count(&json, "bytes", job->bytes);
    weft_json_count(&json, "records", job->records);
    return figures_json_print(&json);
}

static bool write_export(const input *input, const arguments *arguments) {
    const export_format *format = choose_format(arguments);
    export_job job = {.input = input, .arguments = arguments};
    input_warn(input);
    if (format == &html_format) {
        return export_html(&job) && report_export(&job, format);
    }
    if (!format || !weft_new_file_open(&job.file, arguments->given[OPTION_OUTPUT])) {
        return false;
    }
    output_guard(&job.file);
    bool written = format->write(&job);
    if (written) {
        written = weft_new_file_commit(&job.file);
    } else {
        weft_new_file_discard(&job.file);
    }
    output_guard(NULL);
    return written && report_export(&job, format);
}

static int run_export(const arguments *arguments) {
    return choose_format(arguments) && output_check(arguments, WEFT_FILE_OTHER)
               ? input_use(arguments, write_export)
               : STATUS_BAD_INPUT;
}

const command export_command = {
    .name = "export",
    .usage = "FILE.weft -o OUT.html|OUT.json|OUT.csv|OUT.folded [OPTIONS]",
    .summary = "write a web page, a Chrome trace, a CSV table, or folded stacks",
    .description =
        "Writes the web viewer as one HTML file; Chrome Trace Event JSON, which Perfetto,\n"
        "DevTools and speedscope open; a CSV table of zones or of frames; or folded stacks, for\n"
        "flame graphs. --channel, --track, --sort and --top are for zones in CSV, and --track,\n"
        "--zone and --stacks for folded stacks.",
    .file_count = 1,
    .options = 1 << OPTION_OUTPUT | 1 << OPTION_FORMAT | 1 << OPTION_TABLE | 1 << OPTION_FRAMES |
               ZONE_OPTIONS | STACK_OPTIONS,
    .run = run_export,
};
