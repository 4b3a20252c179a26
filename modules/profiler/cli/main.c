// The `weft` command: finds the command that was asked for, and reports how it went.
#include "capture/format.h"
#include "cli/command_line.h"
#include "cli/shell.h"
#include "cli/terminal.h"

#include <errno.h>
#include <stdio.h>
#include <weft/weft.h>

static const command *const commands[] = {&info_command,       &stats_command,  &report_command,
                                          &explain_command,    &check_command,  &compare_command,
                                          &hitches_command,    &view_command,   &export_command,
                                          &tables_command,     &import_command,
#ifdef __linux__
                                          &run_program_command
#endif
};

static void print_overview(FILE *out) {
    fputs("Usage: weft COMMAND FILE [OPTIONS]\n\n"
          "Reads the captures that the Weft profiler saves.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < WEFT_COUNT_OF(commands); i++) {
        fprintf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\n`weft COMMAND --help` lists a command's options.\n"
          "Exit status: 0 fine, 1 a check failed, 2 bad usage or input.\n",
          out);
}

static int report_status(int status) {
    if (status == STATUS_BAD_INPUT) {
        terminal_say("%s", weft_last_error());
    }
    return status;
}

static int run_command(const command *command, int count, char **words) {
    arguments arguments;
    if (command->run_words) {
        return report_status(command->run_words(count, words));
    }
    if (!arguments_parse(command, count, words, &arguments)) {
        terminal_say("%s; see `weft %s --help`", weft_last_error(), command->name);
        return STATUS_BAD_INPUT;
    }
    if (arguments.given[OPTION_HELP]) {
        command_print_help(command);
        return STATUS_FINE;
    }
    return report_status(command->run(&arguments));
}

static int run_words(int count, char **words) {
    if (count < 2) {
        print_overview(stderr);
        return STATUS_BAD_INPUT;
    }
    const bool asks_for_help =
        !strcmp(words[1], "help") || !strcmp(words[1], "--help") || !strcmp(words[1], "-h");
    if (asks_for_help && count == 2) {
        print_overview(stdout);
        return STATUS_FINE;
    }
    if (!strcmp(words[1], "--version")) {
        printf("weft %d.%d.%d, capture format %d\n", WEFT_VERSION_MAJOR, WEFT_VERSION_MINOR,
               WEFT_VERSION_PATCH, WEFT_CAPTURE_VERSION);
        return STATUS_FINE;
    }
    const char *name = words[asks_for_help ? 2 : 1];
    for (size_t i = 0; i < WEFT_COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) != 0) {
            continue;
        }
        if (asks_for_help) {
            command_print_help(commands[i]);
            return STATUS_FINE;
        }
        return run_command(commands[i], count - 1, words + 1);
    }
    terminal_say("unknown command \"%s\"; see `weft --help`", name);
    return STATUS_BAD_INPUT;
}

int main(int count, char **words) {
    shell_prepare();
    const int status = run_words(count, words);
    if (status != STATUS_BAD_INPUT && (fflush(stdout) != 0 || ferror(stdout))) {
        terminal_say("cannot print the results: %s", strerror(errno));
        return STATUS_BAD_INPUT;
    }
    return status;
}
