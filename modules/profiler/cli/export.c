// weft export: chooses the format, and sees that the file appears whole or not at all.
#include "base/error.h"
#include "base/text.h"
#include "cli/figures.h"
#include "cli/shell.h"
#include "cli/terminal.h"
#include "formats/export_job.h"

#include <inttypes.h>

typedef struct export_format {
    const char *name;    // for --format; with a dot in front, it is the extension
    const char *table;   // for --table, or NULL; the first row of a name is its default
    const char *records; // what it counts
    unsigned options;    // those that mean something for it
    bool (*write)(weft_export *job);
} export_format;

#define ZONE_OPTIONS (1 << OPTION_CHANNEL | 1 << OPTION_TRACK | 1 << OPTION_SORT | 1 << OPTION_TOP)
#define STACK_OPTIONS (1 << OPTION_ZONE | 1 << OPTION_STACKS)
#define FORMAT_OPTIONS (1 << OPTION_TABLE | 1 << OPTION_MIN_DURATION | ZONE_OPTIONS | STACK_OPTIONS)

static const export_format formats[] = {
    {"html", NULL, "zones", 0, weft_export_html},
    {"json", NULL, "events", 1 << OPTION_MIN_DURATION, weft_export_trace},
    {"csv", "zones", "zones", 1 << OPTION_TABLE | ZONE_OPTIONS, weft_export_zones_csv},
    {"csv", "frames", "frames", 1 << OPTION_TABLE, weft_export_frames_csv},
    {"folded", NULL, "stacks", 1 << OPTION_TRACK | STACK_OPTIONS, weft_export_folded},
};
#define FORMATS_END (formats + WEFT_COUNT_OF(formats))

static const char *const misplaced_option[OPTION_COUNT] = {
    [OPTION_TABLE] = "--table is only for CSV files",
    [OPTION_MIN_DURATION] = "--min-duration is only for a Chrome trace",
    [OPTION_TRACK] = "--track is only for a CSV file of zones, or folded stacks",
    [OPTION_ZONE] = "--zone is only for folded stacks",
    [OPTION_STACKS] = "--stacks is only for folded stacks",
    [OPTION_CHANNEL] = "--channel is only for a CSV file of zones",
    [OPTION_SORT] = "--sort is only for a CSV file of zones",
    [OPTION_TOP] = "--top is only for a CSV file of zones",
};

// An option that the format would ignore is a slip.
static bool check_export_options(const arguments *arguments, const export_format *format) {
    for (int id = 0; id < OPTION_COUNT; id++) {
        if (arguments->given[id] && (FORMAT_OPTIONS & ~format->options) >> id & 1) {
            return weft_fail("%s", misplaced_option[id]);
        }
    }
    return true;
}

typedef struct choice_list {
    char text[128];
} choice_list;

static void add_choice(choice_list *list, const char *separator, const char *choice) {
    const size_t length = strlen(list->text);
    snprintf(list->text + length, sizeof list->text - length, "%s%s", length ? separator : "",
             choice);
}

static choice_list format_names(const char *separator) {
    choice_list names = {0};
    for (const export_format *format = formats; format < FORMATS_END; format++) {
        if (format == formats || strcmp(format->name, format[-1].name) != 0) {
            add_choice(&names, separator, format->name);
        }
    }
    return names;
}

static bool has_extension(const char *path, const export_format *format) {
    if (format->write == weft_export_html) {
        return weft_path_is_html(path);
    }
    char ending[16];
    snprintf(ending, sizeof ending, ".%s", format->name);
    return weft_path_ends_in(path, ending);
}

// The first row of the format that was asked for, or NULL.
static const export_format *find_format(const arguments *arguments) {
    const char *path = arguments->given[OPTION_OUTPUT], *name = arguments->given[OPTION_FORMAT];
    if (!option_choice(OPTION_FORMAT, name, format_names("|").text, &(size_t){0})) {
        return NULL;
    }
    for (const export_format *format = formats; format < FORMATS_END; format++) {
        if (name ? strcmp(name, format->name) == 0 : has_extension(path, format)) {
            return format;
        }
    }
    weft_fail("cannot tell the format of %s: give --format, or end it in one of .%s", path,
              format_names(", .").text);
    return NULL;
}

// NULL on failure.
static const export_format *choose_format(const arguments *arguments) {
    const export_format *format = find_format(arguments);
    if (!format) {
        return NULL;
    }
    choice_list tables = {0};
    for (const export_format *row = format;
         row < FORMATS_END && row->table && strcmp(row->name, format->name) == 0; row++) {
        add_choice(&tables, "|", row->table);
    }
    size_t table = 0;
    if (format->table &&
        !option_choice(OPTION_TABLE, arguments->given[OPTION_TABLE], tables.text, &table)) {
        return NULL;
    }
    return check_export_options(arguments, format + table) ? format + table : NULL;
}

static bool read_export_options(const input *input, const arguments *arguments,
                                weft_export_options *out) {
    const char *const *given = arguments->given;
    size_t stacks;
    if (!option_choice(OPTION_STACKS, given[OPTION_STACKS], WEFT_FLAME_SOURCES, &stacks)) {
        return false;
    }
    if (stacks == WEFT_FLAME_LIVE &&
        (given[OPTION_TRACK] || given[OPTION_FRAMES] || input->section)) {
        return weft_fail(
            "--stacks live is of the whole recording, and takes no --section, --track or --frames");
    }
    weft_zone_listing zones;
    if (!figures_choose_zones(input, arguments, &zones)) {
        return false;
    }
    *out = (weft_export_options){
        .range = input->range,
        .section = input->section,
        .progress = terminal_progress,
        .details = &input->capture->details,
        .min_duration_ns = arguments->min_duration_ns,
        .stacks = (weft_flame_source)stacks,
        .zone = given[OPTION_ZONE],
        .track = given[OPTION_TRACK],
        .channel = zones.channel,
        .order = zones.order,
        .top = zones.top,
    };
    return true;
}

static bool report_export(const weft_export *job, const export_format *format,
                          const arguments *arguments) {
    const char *path = arguments->given[OPTION_OUTPUT];
    if (!arguments->given[OPTION_JSON]) {
        terminal_report("wrote %" PRIu64 " %s to %s (%s)", job->records, format->records, path,
                        weft_format_bytes((double)job->bytes).text);
        if (job->too_short) {
            terminal_report("left out %" PRIu64 " zones shorter than %s", job->too_short,
                            arguments->given[OPTION_MIN_DURATION]);
        }
        return true;
    }
    weft_json_writer json = {.text.memory = job->memory};
    weft_json_open(&json, NULL, '{');
    weft_json_text(&json, "output", path);
    weft_json_count(&json, "bytes", job->bytes);
    weft_json_count(&json, "records", job->records);
    if (arguments->given[OPTION_MIN_DURATION]) {
        weft_json_count(&json, "too_short", job->too_short);
    }
    return figures_json_print(&json);
}

static bool write_new_file(weft_export *job, const export_format *format,
                           const arguments *arguments) {
    if (!weft_new_file_open(job->file, arguments->given[OPTION_OUTPUT])) {
        return false;
    }
    shell_guard_output(job->file);
    bool written = format->write(job);
    if (written) {
        written = weft_new_file_commit(job->file);
    } else {
        weft_new_file_discard(job->file);
    }
    shell_guard_output(NULL);
    return written;
}

static bool write_export(const input *input, const arguments *arguments) {
    const export_format *format = choose_format(arguments);
    weft_new_file file;
    weft_export job = {.recording = input->recording, .memory = input->memory, .file = &file};
    if (!format || !read_export_options(input, arguments, &job.options)) {
        return false;
    }
    input_warn(input);
    if (!write_new_file(&job, format, arguments)) {
        return figures_name_memory_limit(input);
    }
    return report_export(&job, format, arguments);
}

static int run_export(const arguments *arguments) {
    if (!choose_format(arguments)) {
        return STATUS_BAD_INPUT;
    }
    if (!output_check(arguments, WEFT_FILE_OTHER)) {
        return STATUS_BAD_INPUT;
    }
    return input_use(arguments, write_export);
}

const command export_command = {
    .name = "export",
    .usage = "FILE.weft -o OUT.html|OUT.json|OUT.csv|OUT.folded [OPTIONS]",
    .summary = "write a web page, a Chrome trace, a CSV table, or folded stacks",
    .description =
        "Writes the web viewer as one HTML file; Chrome Trace Event JSON, which Perfetto,\n"
        "DevTools and speedscope open; a CSV table of zones or of frames; or folded stacks, for\n"
        "flame graphs. --channel, --track, --sort and --top are for zones in CSV, --track,\n"
        "--zone and --stacks for folded stacks, and --min-duration for a trace.",
    .file_count = 1,
    .options = 1 << OPTION_OUTPUT | 1 << OPTION_FORMAT | 1 << OPTION_FRAMES | FORMAT_OPTIONS,
    .run = run_export,
};
