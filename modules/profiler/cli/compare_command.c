// weft compare: what changed between two captures, or two folders of them.
#include "base/error.h"
#include "cli/compare_sides.h"
#include "cli/figures.h"
#include "cli/shell.h"
#include "cli/terminal.h"
#include "formats/export_job.h"
#include "formats/html/inlay.h"
#include "formats/html/packet_comparison.h"
#include "reports/comparison_report.h"

static bool print_comparison(const weft_compared_runs *runs, const arguments *arguments) {
    weft_json_writer json = {.text.memory = runs->reasons.memory};
    if (!arguments->given[OPTION_JSON]) {
        weft_compared_runs_print(runs, arguments->given[OPTION_ALL], arguments->top, &json.text);
        return terminal_print(&json.text);
    }
    weft_json_open(&json, NULL, '{');
    weft_compared_runs_as_json(runs, arguments->top, &json);
    return figures_json_print(&json);
}

static bool write_page(weft_new_file *file, const weft_buffer *packet) {
    static weft_inlay inlay;
    bool written = !packet->failed || weft_fail("cannot write %s: out of memory", file->path);
    written = written && weft_inlay_start(&inlay, file);
    written = written && weft_inlay_write(&inlay, packet->bytes.items, packet->bytes.count);
    written = written && weft_inlay_finish(&inlay);
    weft_inlay_release(&inlay);
    return written;
}

static bool save_comparison(const weft_compared_runs *runs, const arguments *arguments) {
    weft_new_file file;
    if (!weft_new_file_open(&file, arguments->given[OPTION_OUTPUT])) {
        return false;
    }
    shell_guard_output(&file);
    weft_buffer packet = {.memory = runs->reasons.memory};
    weft_pack_comparison(&packet, runs, arguments->files);
    bool written = write_page(&file, &packet);
    if (written) {
        written = weft_new_file_commit(&file);
    } else {
        weft_new_file_discard(&file);
    }
    shell_guard_output(NULL);
    weft_buffer_release(&packet);
    return written;
}

static int report_comparison(const weft_compared_runs *runs, const arguments *arguments) {
    if (arguments->given[OPTION_OUTPUT] && !save_comparison(runs, arguments)) {
        return STATUS_BAD_INPUT;
    }
    if (!print_comparison(runs, arguments)) {
        return STATUS_BAD_INPUT;
    }
    if (!arguments->given[OPTION_CHECK]) {
        return STATUS_FINE;
    }
    if (runs->outcome == WEFT_CANNOT_TELL) {
        weft_fail("cannot tell: %s", weft_next_reason(&runs->reasons, NULL));
    }
    return (int)runs->outcome;
}

static bool check_page_path(const arguments *arguments) {
    const char *path = arguments->given[OPTION_OUTPUT];
    if (!weft_path_is_html(path)) {
        return weft_fail("-o writes a web page, so its name ends in .html, unlike %s", path);
    }
    return output_is_not(path, arguments->files[1]) && output_check(arguments, WEFT_FILE_OTHER);
}

static int run_compare(const arguments *arguments) {
    if (arguments->given[OPTION_OUTPUT] && !check_page_path(arguments)) {
        return STATUS_BAD_INPUT;
    }
    return compared_sides_use(arguments, report_comparison);
}

const command compare_command = {
    .name = "compare",
    .usage = "BEFORE AFTER [OPTIONS]",
    .summary = "what got slower or faster between two captures, or folders of them",
    .description =
        "Each side is a capture, or a folder of .weft files that are runs of one build. Matches\n"
        "zones by name, and lists those that are new, have vanished, or have changed by more than\n"
        "the noise. Times are a frame's worth. For a gate, record five runs a side, in turns.",
    .file_count = 2,
    .options = 1 << OPTION_FRAMES | 1 << OPTION_TOP | 1 << OPTION_ALL | 1 << OPTION_MIN_CHANGE |
               1 << OPTION_CHECK | 1 << OPTION_OUTPUT,
    .output_is_optional = true,
    .option_help = {[OPTION_OUTPUT] = "also write both sides and the verdicts as one HTML file"},
    .run = run_compare,
};
