// Prints docs/lua.md from the tables of commands, settings and reports. `make docs` runs it.
#include "base/text.h"
#include "overlay/settings.h"
#include "reports/report.h"
#include "script/preset_format.h"

#include <weft/lua.h>

#include <stdio.h>

static void print_commands(void) {
    const weft_lua_command *command;
    for (size_t i = 0; (command = weft_lua_command_at(i)); i++) {
        printf("\n### %s%s\n\n%s\n\n```lua\n%s\n```\n", command->name, command->signature,
               command->help, command->example);
    }
}

static void print_values(const weft_setting *setting) {
    if (setting->type == WEFT_SETTING_LIST) {
        printf("a list of up to %.0f%s", setting->max, setting->choices ? " of " : "");
    } else if (setting->type == WEFT_SETTING_NUMBER || setting->type == WEFT_SETTING_INTEGER) {
        printf("%g to %g", setting->min, setting->max);
    } else if (setting->type != WEFT_SETTING_CHOICE) {
        printf(setting->type == WEFT_SETTING_FLAG ? "true or false" : "text");
    }
    for (const char *const *choice = setting->choices; choice && *choice; choice++) {
        printf("%s`%s`", choice == setting->choices ? "" : ", ", *choice);
    }
}

// On one line, where a preset would give each item of a list its own.
static void print_initial(const weft_setting *setting) {
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    weft_buffer literal = {.memory = &memory};
    weft_setting_write(setting, &setting->initial, &literal);
    for (const char *at = weft_buffer_text(&literal); *at; at++) {
        if (*at == '\n') {
            at += strspn(at + 1, " ");
            putchar(' ');
        } else {
            putchar(*at);
        }
    }
    weft_buffer_release(&literal);
}

static void print_settings(void) {
    puts("\n## Settings\n\n`prof.set` and `prof.get` take these. A [preset](presets.md) keeps all "
         "but those marked †.\n\n| Setting | Takes | At first | Means |\n|---|---|---|---|");
    for (size_t i = 0; i < weft_setting_count(); i++) {
        const weft_setting *setting = weft_setting_at(i);
        printf("| `%s`%s | ", setting->name, setting->transient ? " †" : "");
        print_values(setting);
        printf(" | `");
        print_initial(setting);
        printf("` | %s |\n", setting->help);
    }
}

static void print_reports(void) {
    puts("\n## Reports\n\n`prof.report` prints these, and `prof.read` returns their rows.\n\n"
         "| Report | Holds | Keys |\n|---|---|---|");
    const weft_report *report;
    for (size_t i = 0; (report = weft_report_at(i)); i++) {
        printf("| `%s` | %s | ", report->name, report->help);
        for (const weft_field *field = report->fields; field->key; field++) {
            printf("%s`%s`", field == report->fields ? "" : ", ", field->key);
        }
        puts(" |");
    }
}

int main(void) {
    puts("# Lua reference\n\nThe table `prof`, its [settings](#settings) and its "
         "[reports](#reports). `make docs` writes this page from\nthe same tables as `help()`. "
         "The game's own commands are under [the console](console.md#commands).\n\n## Commands");
    print_commands();
    print_settings();
    print_reports();
    return 0;
}
