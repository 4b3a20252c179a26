// Opening captures, and keeping outputs from doing harm.
#include "cli/files.h"

#include "base/error.h"
#include "capture/format.h"
#include "cli/shell.h"
#include "cli/terminal.h"
#include "query/pace.h"
#include "saving/whole_run.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LONGEST_SECTION_LIST = 160 };

bool input_lacks_memory(const input *input) {
    return weft_capture_fail_for_memory(input->capture, input->path);
}

bool input_next_part(const input *input, weft_part *part) {
    return weft_recording_next_part(input->recording, input->range, input->section, part);
}

weft_range input_one_range(const input *input) {
    weft_range range = input->range;
    size_t count = 0;
    for (weft_part part = {0}; input->section && input_next_part(input, &part); count++) {
        range = part.range;
    }
    if (count > 1) {
        terminal_say("%s has %zu sections called \"%s\"; this is the last, frames %" PRIu64
                     "-%" PRIu64 ", and --frames chooses another",
                     input->path, count, input->section, range.first_frame, range.end_frame - 1);
    }
    return range;
}

static bool refuse_section(const input *input) {
    weft_buffer names = {.memory = input->memory};
    weft_part part = {0};
    while (names.bytes.count < LONGEST_SECTION_LIST &&
           weft_recording_next_part(input->recording, input->range, NULL, &part)) {
        weft_buffer_printf(&names, "%s\"%s\"", names.bytes.count ? ", " : "", part.section.name);
    }
    weft_fail("%s has no section \"%s\"%s, but has %s%s", input->path, input->section,
              input->range.first_frame || input->range.end_frame ? " in those frames" : "",
              weft_buffer_text(&names), names.bytes.count < LONGEST_SECTION_LIST ? "" : ", ...");
    weft_buffer_release(&names);
    return false;
}

// A choice that matches nothing is more likely a slip than a question.
static bool check_choice(const input *input, const char *frames) {
    const weft_range extent = weft_recording_extent(input->recording);
    if (!frames && !input->section) {
        return true;
    }
    if (!extent.end_frame) {
        return weft_fail("%s has no frames", input->path);
    }
    if (!weft_recording_next_part(input->recording, input->range, NULL, &(weft_part){0})) {
        return weft_fail("%s has no frame in %s: its frames are %" PRIu64 "-%" PRIu64, input->path,
                         frames, extent.first_frame, extent.end_frame - 1);
    }
    return input_next_part(input, &(weft_part){0}) || refuse_section(input);
}

bool input_open(input *input, const arguments *arguments, const char *path) {
    input->path = path;
    input->capture =
        weft_capture_open(path, (weft_capture_options){.memory_limit = arguments->memory_limit,
                                                       .progress = progress_show,
                                                       .context = "Reading"});
    if (!input->capture) {
        return false;
    }
    input->capture->hold = weft_file_hold_take(path);
    if (!weft_whole_run_is_latest(path)) {
        terminal_say("warning: %s", weft_last_error());
    }
    input->memory = &input->capture->memory;
    input->recording = &input->capture->recording;
    input->range.first_frame = arguments->first_frame;
    input->range.end_frame = arguments->last_frame + 1; // which wraps to 0, for no end
    input->section = arguments->given[OPTION_SECTION];
    return check_choice(input, arguments->given[OPTION_FRAMES]);
}

void input_close(input *input) {
    weft_capture_close(input->capture);
}

int input_use(const arguments *arguments, bool (*use)(const input *, const struct arguments *)) {
    input input = {0};
    const bool used = input_open(&input, arguments, arguments->files[0]) && use(&input, arguments);
    input_close(&input);
    return used ? STATUS_FINE : STATUS_BAD_INPUT;
}

void input_warn(const input *input) {
    const uint64_t dropped = weft_history_count(&input->capture->history).dropped;
    if (input->capture->missing[0]) {
        terminal_say("warning: %s: %s", input->path, input->capture->missing);
    }
    if (dropped) {
        terminal_say("warning: %s: %" PRIu64 " zones were dropped while it was recorded",
                     input->path, dropped);
    }
}

bool output_check(const arguments *arguments, weft_file_kind kind) {
    const char *path = arguments->given[OPTION_OUTPUT];
    if (strcmp(path, "-") == 0) {
        return weft_fail("-o takes a file's name; for standard output, give /dev/stdout");
    }
    return output_is_not(path, arguments->files[0]) && output_is_possible(path, kind);
}

bool output_is_possible(const char *path, weft_file_kind kind) {
    terminal_avoid(path);
    weft_new_file file;
    return weft_new_file_check(&file, path, kind);
}

bool output_is_not(const char *path, const char *input_path) {
    return !shell_is_same_file(input_path, path) ||
           weft_fail("cannot write %s: it is the file being read", path);
}
