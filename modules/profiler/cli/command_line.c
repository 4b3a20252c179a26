// One table of options, from which both parsing and help come.
#include "cli/command_line.h"

#include "base/error.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    char letter;
    const char *value; // NULL for a flag
    const char *help;
} known_options[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE", "the file to write; it appears whole or not at all"},
    [OPTION_FORMAT] = {"format", 0, "KIND",
                       "html, json, csv or folded, if the file's name does not say"},
    [OPTION_CSV] = {"csv", 0, NULL, "print CSV instead of tables"},
    [OPTION_TABLE] = {"table", 0, "KIND", "what a CSV file lists: zones (the default) or frames"},
    [OPTION_FRAMES] = {"frames", 0, "RANGE", "only these frames: 120, 100-200 or 100-"},
    [OPTION_SECTION] = {"section", 0, "NAME", "only the sections of this name, such as a level"},
    [OPTION_CHANNEL] = {"channel", 0, "NAME", "only zones of this channel; * and ? are wildcards"},
    [OPTION_TRACK] = {"track", 0, "NAME",
                      "only zones on this thread, fiber or GPU queue; likewise"},
    [OPTION_ZONE] = {"zone", 0, "NAME", "only stacks inside this channel/name"},
    [OPTION_STACKS] = {"stacks", 0, "KIND",
                       "samples (the default), allocations, live, zones or messages"},
    [OPTION_MIN_DURATION] = {"min-duration", 0, "TIME",
                             "leave out shorter zones, such as 50us or 0.5ms"},
    [OPTION_SORT] = {"sort", 0, "KEY",
                     "total (the default), self, count, average, p50, p95, p99, max or name"},
    [OPTION_TOP] = {"top", 0, "N", "only the first N zones"},
    [OPTION_FRAME_MARK] = {"frame-mark", 0, "NAME",
                           "begin a frame at each slice or instant of this name"},
    [OPTION_FRAME] = {"frame", 0, "N", "the frame to explain"},
    [OPTION_BUDGETS] = {"budgets", 0, "FILE", "the budgets, as a Lua table"},
    [OPTION_JUNIT] = {"junit", 0, "FILE", "also write the results as JUnit XML"},
    [OPTION_ALL] = {"all", 0, NULL, "also list the zones that have not changed"},
    [OPTION_MIN_CHANGE] = {"min-change", 0, "N",
                           "flag no change of less than N percent (default: 5)"},
    [OPTION_CHECK] = {"check", 0, NULL,
                      "exit with 1 if anything is slower, or 2 if it cannot tell"},
    [OPTION_HOST] = {"host", 0, "ADDRESS", "the IPv4 address to listen on (default: 127.0.0.1)"},
    [OPTION_PORT] = {"port", 0, "N", "the port to listen on (default: any free one)"},
    [OPTION_JOBS] = {"jobs", 0, "N", "read N files at a time (default: one for each core)"},
    [OPTION_MEMORY] = {"memory", 0, "SIZE",
                       "refuse to use more, such as 512M or 8G (default: half of RAM)"},
    [OPTION_JSON] = {"json", 0, NULL, "print JSON instead of tables"},
    [OPTION_HELP] = {"help", 'h', NULL, "show this help"},
};

enum { FIRST_LONG_CODE = 256 };

static bool takes_option(const command *command, int id) {
    return id >= OPTION_MEMORY || (command->options >> id & 1) ||
           (id == OPTION_SECTION && command->options >> OPTION_FRAMES & 1);
}

static int option_code(int id) {
    return known_options[id].letter ? known_options[id].letter : FIRST_LONG_CODE + id;
}

void command_print_help(const command *command) {
    printf("Usage: weft %s %s\n\n%s\n\nOptions:\n", command->name, command->usage,
           command->description);
    if (command->own_options) {
        fputs(command->own_options, stdout);
        return;
    }
    for (int id = 0; id < OPTION_COUNT; id++) {
        if (takes_option(command, id)) {
            const char letter[] = {'-', known_options[id].letter, ',', 0};
            char form[32];
            snprintf(form, sizeof form, "--%s %s", known_options[id].name,
                     known_options[id].value ? known_options[id].value : "");
            const char *help = command->option_help[id];
            printf("  %3s %-18s %s\n", letter[1] ? letter : "", form,
                   help ? help : known_options[id].help);
        }
    }
}

static bool reject_value(option_id id, const char *value, const char *wanted) {
    return weft_fail("--%s takes %s, not \"%.100s\"", known_options[id].name, wanted, value);
}

bool option_choice(option_id option, const char *value, const char *choices, size_t *index) {
    const char *choice = choices;
    for (*index = 0; value; ++*index) {
        const size_t length = strcspn(choice, "|");
        if (strlen(value) == length && strncmp(value, choice, length) == 0) {
            break;
        }
        if (!choice[length]) {
            return reject_value(option, value, choices);
        }
        choice += length + 1;
    }
    return true;
}

// Returns what follows the digits, or NULL if there are none or too many.
static const char *read_digits(const char *text, uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !errno ? end : NULL;
}

static bool read_frame_range(const char *text, arguments *out) {
    const char *rest = read_digits(text, &out->first_frame);
    if (rest && *rest == '-') {
        rest = rest[1] ? read_digits(rest + 1, &out->last_frame) : "";
    } else {
        out->last_frame = out->first_frame;
    }
    return (rest && !*rest && out->first_frame <= out->last_frame) ||
           reject_value(OPTION_FRAMES, text, "a frame or a range, such as 120, 100-200 or 100-");
}

static bool read_memory_size(const char *text, size_t *size) {
    uint64_t number;
    const char *unit = read_digits(text, &number);
    const int shift = !unit || strlen(unit) != 1 ? 0
                      : strchr("Mm", *unit)      ? 20
                      : strchr("Gg", *unit)      ? 30
                                                 : 0;
    *size = (size_t)(number << shift);
    return (shift && number && number <= SIZE_MAX >> shift) ||
           reject_value(OPTION_MEMORY, text, "a size such as 512M or 8G");
}

static bool read_min_duration(const char *text, int64_t *ns) {
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"\xc2\xb5s", 1e3}, {"ms", 1e6}, {"s", 1e9}};
    char *unit;
    const double number = strtod(text, &unit);
    for (size_t i = 0; unit != text && i < WEFT_COUNT_OF(units); i++) {
        const double length = number * units[i].ns;
        if (strcmp(unit + (*unit == ' '), units[i].name) == 0 && length >= 0 && length < 1e18) {
            *ns = (int64_t)(length + 0.5);
            return true;
        }
    }
    return reject_value(OPTION_MIN_DURATION, text, "a time with its unit, such as 50us or 0.5ms");
}

static bool read_count(option_id id, const char *text, size_t *count) {
    uint64_t number;
    const char *rest = read_digits(text, &number);
    *count = (size_t)number;
    return (rest && !*rest && number) || reject_value(id, text, "a number from 1");
}

static bool read_whole_number(const arguments *parsed, option_id id, uint64_t *number) {
    const char *rest = parsed->given[id] ? read_digits(parsed->given[id], number) : "";
    return (rest && !*rest) || reject_value(id, parsed->given[id], "a whole number");
}

static bool read_port(const char *text, uint32_t *port) {
    uint64_t number;
    const char *rest = read_digits(text, &number);
    *port = (uint32_t)number;
    return (rest && !*rest && number <= UINT16_MAX) ||
           reject_value(OPTION_PORT, text, "a number up to 65535");
}

static bool read_options(const command *command, int count, char **words, arguments *out) {
    struct option table[OPTION_COUNT + 1] = {{0}}, *entry = table;
    for (int id = 0; id < OPTION_COUNT; id++) {
        *entry++ = (struct option){known_options[id].name, known_options[id].value != NULL, NULL,
                                   option_code(id)};
    }
    for (int code; (code = getopt_long(count, words, ":ho:", table, NULL)) != -1;) {
        int id = 0;
        while (id < OPTION_COUNT && option_code(id) != code) {
            id++;
        }
        if (code == ':') {
            return weft_fail("%s needs a value", words[optind - 1]);
        }
        if (id == OPTION_COUNT) {
            const char letter[] = {'-', (char)optopt, 0};
            return weft_fail("unknown option %s",
                             optopt && optopt < FIRST_LONG_CODE ? letter : words[optind - 1]);
        }
        if (!takes_option(command, id)) {
            return weft_fail("%s does not take --%s", command->name, known_options[id].name);
        }
        if (out->given[id] && known_options[id].value) {
            return weft_fail("--%s is given twice", known_options[id].name);
        }
        out->given[id] = known_options[id].value ? optarg : "";
    }
    return true;
}

bool arguments_parse(const command *command, int count, char **words, arguments *out) {
    *out = (arguments){.last_frame = UINT64_MAX, .top = SIZE_MAX};
    const char *const *given = out->given;
    if (!read_options(command, count, words, out)) {
        return false;
    }
    if (given[OPTION_HELP]) {
        return true;
    }
    if (count - optind < command->file_count && !command->files_are_optional) {
        return weft_fail("%s needs %s", command->name,
                         command->takes_more_files ? "a file or a folder"
                         : command->file_count > 1 ? "two files"
                                                   : "a file");
    }
    if (count - optind > command->file_count && !command->takes_more_files) {
        return weft_fail("unexpected argument \"%s\"", words[optind + command->file_count]);
    }
    if (takes_option(command, OPTION_OUTPUT) && !given[OPTION_OUTPUT] &&
        !command->output_is_optional) {
        return weft_fail("%s needs -o and the %s to write", command->name,
                         command->takes_more_files ? "folder" : "file");
    }
    out->paths = words + optind;
    out->path_count = count - optind;
    for (int i = 0; i < out->path_count && i < MAX_COMMAND_FILES; i++) {
        out->files[i] = words[optind + i];
    }
    if (given[OPTION_MIN_DURATION] &&
        !read_min_duration(given[OPTION_MIN_DURATION], &out->min_duration_ns)) {
        return false;
    }
    if (given[OPTION_FRAMES] && !read_frame_range(given[OPTION_FRAMES], out)) {
        return false;
    }
    if (given[OPTION_PORT] && !read_port(given[OPTION_PORT], &out->port)) {
        return false;
    }
    if (given[OPTION_MEMORY] && !read_memory_size(given[OPTION_MEMORY], &out->memory_limit)) {
        return false;
    }
    if (!read_whole_number(out, OPTION_FRAME, &out->frame)) {
        return false;
    }
    if (!read_whole_number(out, OPTION_MIN_CHANGE, &out->min_change)) {
        return false;
    }
    if (given[OPTION_JOBS] && !read_count(OPTION_JOBS, given[OPTION_JOBS], &out->jobs)) {
        return false;
    }
    return !given[OPTION_TOP] || read_count(OPTION_TOP, given[OPTION_TOP], &out->top);
}
