// weft view: serves a capture, or a comparison, to a browser until it is interrupted.
#include "base/error.h"
#include "cli/compare_sides.h"
#include "cli/figures.h"
#include "cli/shell.h"
#include "cli/terminal.h"
#include "formats/html/packet_comparison.h"
#include "remote/web_server.h"

static bool announce_address(weft_memory *memory, const arguments *arguments, const char *address) {
    if (arguments->given[OPTION_JSON]) {
        weft_json_writer json = {.text.memory = memory};
        weft_json_open(&json, NULL, '{');
        weft_json_text(&json, "address", address);
        return figures_json_print(&json);
    }
    weft_buffer out = {.memory = memory};
    weft_buffer_printf(&out, "%s\n", address);
    terminal_say("serving %s; open this address in a browser, and press Ctrl+C to stop",
                 arguments->files[1] ? "the comparison" : arguments->files[0]);
    return terminal_print(&out);
}

static bool serve_subject(const arguments *arguments, weft_subject *subject) {
    static weft_server server = {.inbox.lock = WEFT_MUTEX_INIT};
    const weft_viewer_config config = {.host = arguments->given[OPTION_HOST],
                                       .port = arguments->port};
    shell_hold_interruption();
    if (!weft_server_start(&server, subject, &config)) {
        return false;
    }
    const bool announced = announce_address(&subject->memory, arguments, server.address);
    if (announced) {
        shell_await_interruption();
    }
    // Stopping waits for the answer in hand, which a second Ctrl+C need not.
    shell_release_interruption();
    weft_server_stop(&server);
    return announced;
}

static bool serve_capture(const input *input, const arguments *arguments) {
    const weft_page_scope scope = {
        .recording = input->recording, .range = input->range, .section = input->section};
    weft_subject subject;
    input_warn(input);
    bool served = weft_subject_open(&subject, &scope, &input->capture->details);
    if (served) {
        served = serve_subject(arguments, &subject);
    } else {
        figures_name_memory_limit(input);
    }
    weft_subject_close(&subject);
    return served;
}

static int serve_comparison(const weft_compared_runs *runs, const arguments *arguments) {
    weft_subject subject;
    weft_subject_open_plain(&subject);
    weft_pack_comparison(&subject.overview, runs, arguments->files);
    const bool served = subject.overview.failed ? weft_fail("cannot compare: out of memory")
                                                : serve_subject(arguments, &subject);
    weft_subject_close(&subject);
    return served ? STATUS_FINE : STATUS_BAD_INPUT;
}

static int run_view(const arguments *arguments) {
    if (arguments->files[1]) {
        return compared_sides_use(arguments, serve_comparison);
    }
    if (!arguments->files[0]) {
        weft_fail("view needs a file");
        return STATUS_BAD_INPUT;
    }
    if (arguments->given[OPTION_MIN_CHANGE]) {
        weft_fail("--min-change is only for comparing two runs");
        return STATUS_BAD_INPUT;
    }
    return input_use(arguments, serve_capture);
}

const command view_command = {
    .name = "view",
    .usage = "FILE.weft | BEFORE AFTER [OPTIONS]",
    .summary = "show a capture, or two runs side by side, in a web browser",
    .description =
        "Serves the web viewer, and prints its address. The address holds a token that "
        "lets\nwhoever has it read the capture. It runs until it is interrupted. With two "
        "captures or\nfolders, it shows what `weft compare` finds.",
    .file_count = 2,
    .files_are_optional = true,
    .options = 1 << OPTION_FRAMES | 1 << OPTION_HOST | 1 << OPTION_PORT | 1 << OPTION_MIN_CHANGE,
    .run = run_view,
};
