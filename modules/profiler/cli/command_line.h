// The command line: what a command is, and the options that commands share.
#pragma once

#include "history/snapshot.h"

enum { STATUS_FINE = 0, STATUS_CHECK_FAILED = 1, STATUS_BAD_INPUT = 2 };

typedef enum option_id {
    OPTION_OUTPUT,
    OPTION_FORMAT,
    OPTION_CSV,
    OPTION_TABLE,
    OPTION_FRAMES,
    OPTION_SECTION, // also taken wherever --frames is
    OPTION_CHANNEL,
    OPTION_TRACK,
    OPTION_ZONE,
    OPTION_STACKS,
    OPTION_MIN_DURATION,
    OPTION_SORT,
    OPTION_TOP,
    OPTION_FRAME_MARK,
    OPTION_FRAME,
    OPTION_BUDGETS,
    OPTION_JUNIT,
    OPTION_ALL,
    OPTION_MIN_CHANGE,
    OPTION_CHECK,
    OPTION_HOST,
    OPTION_PORT,
    OPTION_JOBS,
    OPTION_MEMORY,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_COUNT
} option_id;

enum { MAX_COMMAND_FILES = 2 };

typedef struct arguments {
    const char *files[MAX_COMMAND_FILES];
    char *const *paths; // all of them, for a command that takes more
    int path_count;
    const char *given[OPTION_COUNT]; // NULL if absent, and "" for a flag that is present
    uint64_t first_frame, last_frame;
    uint64_t frame, min_change;
    uint32_t port;
    int64_t min_duration_ns;
    size_t top;          // SIZE_MAX for all
    size_t jobs;         // 0 for the default
    size_t memory_limit; // 0 for the default
} arguments;

typedef struct command {
    const char *name;
    const char *usage; // what follows the name
    const char *summary, *description;
    int file_count;
    bool files_are_optional; // those that are not given are NULL
    bool takes_more_files, output_is_optional;
    unsigned options; // 1 << option_id for each that it takes besides --memory, --json and --help
    const char *option_help[OPTION_COUNT]; // where it differs from the usual
    // Returns the exit status. With STATUS_BAD_INPUT, it has set the error.
    int (*run)(const arguments *arguments);
    // In place of those three, for a command that reads no capture. `words[0]` is its name.
    const char *own_options; // their help
    int (*run_words)(int count, char **words);
} command;

extern const command info_command, stats_command, export_command, import_command, view_command;
extern const command report_command, explain_command, check_command, compare_command;
extern const command hitches_command, tables_command, run_program_command;

// `words[0]` is the command's name. Sets the error on failure.
bool arguments_parse(const command *command, int count, char **words, arguments *out);
void command_print_help(const command *command);

// Finds `value` in "a|b|c". With none it gives 0; with another it sets the error.
bool option_choice(option_id option, const char *value, const char *choices, size_t *index);
