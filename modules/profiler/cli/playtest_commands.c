// weft hitches and weft tables, which read any number of files and folders.
#include "base/error.h"
#include "base/privacy.h"
#include "cli/figures.h"
#include "cli/shell.h"
#include "cli/terminal.h"
#include "formats/export_job.h"
#include "playtest/playtest_report.h"
#include "playtest/tables.h"

#include <inttypes.h>
#include <signal.h>

static void name_bad_file(const char *error) {
    terminal_say("left out: %s", error);
}

static void name_cut_file(const char *path, const char *missing) {
    terminal_say("warning: %s: %s", path, missing);
}

static bool add_to_list(void *list, const char *path) {
    return weft_capture_list_add(list, path);
}

static bool list_captures(const arguments *arguments, weft_capture_list *list) {
    for (int i = 0; i < arguments->path_count; i++) {
        if (!shell_expand(arguments->paths[i], add_to_list, list)) {
            return false;
        }
    }
    return list->files.count ||
           weft_fail("there is no capture to read: no file in %s ends in .weft",
                     arguments->path_count == 1 ? arguments->paths[0] : "those folders");
}

static weft_batch_options batch_options(const arguments *arguments) {
    return (weft_batch_options){.memory_limit = arguments->memory_limit,
                                .threads = arguments->jobs,
                                .progress = terminal_progress};
}

static int use_captures(const arguments *arguments,
                        bool (*use)(const struct arguments *, weft_capture_list *)) {
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    weft_home_find();
    weft_capture_list list = {
        .texts.memory = &memory, .complain = name_bad_file, .warn = name_cut_file};
    const bool used = list_captures(arguments, &list) && use(arguments, &list);
    weft_capture_list_release(&list);
    return used ? STATUS_FINE : STATUS_BAD_INPUT;
}

// ---- weft hitches ----------------------------------------------------------------------------

typedef bool playtest_printer(const weft_playtest *playtest, weft_buffer *out);

static const char *format_of_path(const char *path) {
    return weft_path_is_html(path)            ? "html"
           : weft_path_ends_in(path, ".json") ? "json"
           : weft_path_ends_in(path, ".csv")  ? "csv"
                                              : "table";
}

// NULL on failure.
static playtest_printer *choose_printer(const arguments *arguments) {
    static playtest_printer *const printers[] = {weft_playtest_as_text, weft_playtest_as_json,
                                                 weft_playtest_as_csv, weft_playtest_as_html};
    const char *const *given = arguments->given;
    if (!!given[OPTION_FORMAT] + !!given[OPTION_JSON] + !!given[OPTION_CSV] > 1) {
        weft_fail("give only one of --format, --json and --csv");
        return NULL;
    }
    const char *name = given[OPTION_JSON]     ? "json"
                       : given[OPTION_CSV]    ? "csv"
                       : given[OPTION_FORMAT] ? given[OPTION_FORMAT]
                       : given[OPTION_OUTPUT] ? format_of_path(given[OPTION_OUTPUT])
                                              : "table";
    size_t index;
    return option_choice(OPTION_FORMAT, name, "table|json|csv|html", &index) ? printers[index]
                                                                             : NULL;
}

// Excel reads a file as UTF-8 only if it starts with a byte-order mark.
static bool write_playtest(const char *path, bool is_csv, const weft_buffer *text) {
    weft_new_file file;
    if (!weft_new_file_open(&file, path)) {
        return false;
    }
    const size_t size = text->bytes.count;
    const bool needs_mark =
        is_csv && !file.is_device && weft_text_characters_in(text->bytes.items, size) != size;
    bool written = !needs_mark || weft_new_file_write(&file, "\xef\xbb\xbf", 3);
    written = written && weft_new_file_write(&file, text->bytes.items, size);
    if (!written) {
        weft_new_file_discard(&file);
        return false;
    }
    return weft_new_file_commit(&file);
}

static bool show_playtest(const arguments *arguments, const weft_playtest *playtest,
                          weft_buffer *text) {
    playtest_printer *print = choose_printer(arguments);
    const char *path = arguments->given[OPTION_OUTPUT];
    if (!playtest->files_read) {
        return weft_fail("no capture could be read");
    }
    if (playtest->section && !playtest->has_section) {
        return weft_fail("no capture has a section \"%s\"", playtest->section);
    }
    if (!print(playtest, text)) {
        return false;
    }
    if (!path) {
        return terminal_print(text);
    }
    if (!write_playtest(path, print == weft_playtest_as_csv, text)) {
        return false;
    }
    text->bytes.count = 0;
    weft_playtest_describe(playtest, text);
    terminal_report("wrote %s. %s", path, weft_buffer_text(text));
    return true;
}

static bool rank_captures(const arguments *arguments, weft_capture_list *list) {
    weft_playtest playtest = {.list = list,
                              .options = batch_options(arguments),
                              .section = arguments->given[OPTION_SECTION],
                              .top = arguments->given[OPTION_TOP] ? arguments->top : 0};
    weft_buffer text = {.memory = list->texts.memory};
    const bool shown = weft_playtest_read(&playtest) && show_playtest(arguments, &playtest, &text);
    weft_buffer_release(&text);
    weft_playtest_release(&playtest);
    return shown;
}

static int run_hitches(const arguments *arguments) {
    if (!choose_printer(arguments)) {
        return STATUS_BAD_INPUT;
    }
    if (arguments->given[OPTION_OUTPUT] && !output_check(arguments, WEFT_FILE_OTHER)) {
        return STATUS_BAD_INPUT;
    }
    return use_captures(arguments, rank_captures);
}

#define MEMORY_HELP "leave out a capture that needs more, such as 512M (default: half of RAM)"

const command hitches_command = {
    .name = "hitches",
    .usage = "PATH... [-o OUT.html|OUT.json|OUT.csv] [OPTIONS]",
    .summary = "the causes of many captures' hitches and deaths, worst first",
    .description =
        "Reads captures, and folders of them with the folders below. It explains each hitch, and\n"
        "ranks the root causes by the time that they lost. Deaths are grouped too. A hitch that\n"
        "is in several files counts once, and a bad file is named and left out.",
    .file_count = 1,
    .takes_more_files = true,
    .output_is_optional = true,
    .options = 1 << OPTION_OUTPUT | 1 << OPTION_FORMAT | 1 << OPTION_CSV | 1 << OPTION_SECTION |
               1 << OPTION_TOP | 1 << OPTION_JOBS,
    .option_help = {[OPTION_FORMAT] = "table, json, csv or html, if the file's name does not say",
                    [OPTION_TOP] = "only the first N causes",
                    [OPTION_MEMORY] = MEMORY_HELP},
    .run = run_hitches,
};

// ---- weft tables -----------------------------------------------------------------------------

static atomic_bool is_interrupted;
static atomic_int interruption;

// The threads then delete their unfinished files. A second signal ends the program at once.
static void interrupt_tables(int number) {
    signal(number, SIG_DFL);
    interruption = number;
    atomic_store(&is_interrupted, true);
}

static void catch_interruptions(void) {
    static const int polite[] = {SIGINT, SIGTERM};
#ifdef SIGXFSZ
    signal(SIGXFSZ, SIG_IGN); // so that a limit on file size is an error like any other
#endif
    for (size_t i = 0; i < WEFT_COUNT_OF(polite); i++) {
        if (signal(polite[i], interrupt_tables) == SIG_IGN) {
            signal(polite[i], SIG_IGN);
        }
    }
}

static bool report_tables(const arguments *arguments, const weft_tables_job *job) {
    if (!arguments->given[OPTION_JSON]) {
        terminal_say("wrote the tables of %" PRIu64 " capture%s to %s (%s)", job->captures,
                     job->captures == 1 ? "" : "s", job->folder,
                     weft_format_bytes((double)job->bytes).text);
        return true;
    }
    weft_json_writer json = {.text.memory = job->list->texts.memory};
    weft_json_open(&json, NULL, '{');
    weft_json_text(&json, "output", job->folder);
    weft_json_count(&json, "files", job->captures);
    weft_json_count(&json, "bytes", job->bytes);
    weft_bad_files_write_json(job->list, &json);
    return figures_json_print(&json);
}

static bool write_tables(const arguments *arguments, weft_capture_list *list) {
    weft_tables_job job = {.list = list,
                           .options = batch_options(arguments),
                           .folder = arguments->given[OPTION_OUTPUT]};
    job.options.stop = &is_interrupted;
    catch_interruptions();
    const bool written = weft_tables_write(&job);
    if (interruption) {
        progress_clear();
        raise(interruption);
    }
    if (!written) {
        return false;
    }
    return job.captures ? report_tables(arguments, &job) : weft_fail("no capture could be read");
}

static int run_tables(const arguments *arguments) {
    const char *folder = arguments->given[OPTION_OUTPUT];
    if (!*folder || strcmp(folder, "-") == 0) {
        weft_fail("-o takes a folder's name");
        return STATUS_BAD_INPUT;
    }
    return use_captures(arguments, write_tables);
}

const command tables_command = {
    .name = "tables",
    .usage = "PATH... -o FOLDER [OPTIONS]",
    .summary = "write frames, zones, hitches and runs as tables for SQL",
    .description =
        "Reads captures, and folders of them with the folders below. For each it writes a file of\n"
        "JSON Lines into each of FOLDER/frames, zones, hitches and runs. The files are named "
        "after\n"
        "the capture's run and contents, so many machines can write into one folder.",
    .file_count = 1,
    .takes_more_files = true,
    .options = 1 << OPTION_OUTPUT | 1 << OPTION_JOBS,
    .option_help = {[OPTION_OUTPUT] = "the folder to write into; it is made if need be",
                    [OPTION_MEMORY] = MEMORY_HELP},
    .run = run_tables,
};
