// What each key does in the console.
#include "console/state.h"

#include "base/error.h"
#include "base/text.h"
#include "console/key_names.h"
#include "console/keys.h"

#include <string.h>

static const char toggle_line[] = "console.toggle()";

static int toggle(lua_State *lua) {
    weft_console *self = weft_shell_context(lua);
    self->open = !self->open;
    return 0;
}

static void clear_output(weft_console *self) {
    weft_mutex_lock(&self->output_lock);
    self->output.count = 0;
    weft_mutex_unlock(&self->output_lock);
}

static int clear(lua_State *lua) {
    clear_output(weft_shell_context(lua));
    return 0;
}

static int is_open(lua_State *lua) {
    lua_pushboolean(lua, weft_console_is_open(weft_shell_context(lua)));
    return 1;
}

static void warn_unless(const weft_console *self, bool succeeded) {
    if (!succeeded)
        weft_shell_log(self->shell, WEFT_SHELL_WARNING, weft_last_error());
}

weft_console *weft_console_create(const weft_console_config *config) {
    static const weft_shell_command commands[] = {
        {"console.toggle", "()", "Opens or closes the console.",
         "bind(\"F10\", \"console.toggle()\")", toggle, NULL},
        {"console.clear", "()", "Empties the console.", "console.clear()", clear, NULL},
        {"console.is_open", "()", "Returns whether the console is open.", "console.is_open()",
         is_open, NULL},
    };
    weft_shell *shell = config->shell;
    weft_memory *memory = shell->host.memory;
    weft_console *self = weft_memory_allocate_zeroed(memory, sizeof *self);
    if (!self || !weft_shell_add_commands(shell, commands, (int)WEFT_COUNT_OF(commands), self)) {
        weft_memory_release(memory, self, sizeof *self);
        weft_fail("cannot make a console: out of memory");
        return NULL;
    }
    self->host = *config;
    self->shell = shell;
    weft_mutex_init(&self->output_lock);
    warn_unless(self, weft_console_history_load(&self->history, memory, config->history_folder));
    weft_shell_bind(shell, weft_key_name(HID_GRAVE), toggle_line);
    weft_console_log(self, WEFT_SHELL_INFO,
                     LUA_VERSION ". help() lists the topics, and Tab completes names.");
    return self;
}

void weft_console_destroy(weft_console *console) {
    weft_memory *memory = console->shell->host.memory;
    warn_unless(console, weft_console_history_close(&console->history));
    weft_mutex_destroy(&console->output_lock);
    weft_array_release(memory, &console->quads);
    weft_memory_release(memory, console, sizeof *console);
}

bool weft_console_is_open(const weft_console *console) {
    return console->open;
}

void weft_console_log(weft_console *console, weft_shell_severity severity, const char *text) {
    weft_mutex_lock(&console->output_lock);
    weft_scrollback_add(&console->output, severity, text);
    weft_mutex_unlock(&console->output_lock);
}

static void insert(weft_console *self, const char *text) {
    if (weft_editor_insert(&self->input, text))
        return;
    char warning[64];
    snprintf(warning, sizeof warning, "console input is limited to %d bytes", EDITOR_CAPACITY - 1);
    weft_shell_log(self->shell, WEFT_SHELL_WARNING, warning);
}

void weft_console_paste(weft_console *console, const char *text) {
    insert(console, text);
}

// An unfinished statement gets another line, until Enter is pressed on an empty one.
static void submit(weft_console *self) {
    editor *input = &self->input;
    if (strspn(input->text, " \n") == (size_t)input->length) {
        weft_editor_set(input, "");
        return;
    }
    if (input->text[input->length - 1] != '\n' &&
        weft_shell_is_unfinished(self->shell, input->text)) {
        input->cursor = input->anchor = input->length;
        insert(self, "\n");
        return;
    }
    while (input->text[input->length - 1] == '\n')
        input->text[--input->length] = '\0';
    char echo[EDITOR_CAPACITY + 2];
    snprintf(echo, sizeof echo, "> %s", input->text);
    const char *line = echo + 2;
    weft_editor_set(input, "");
    self->history_age = self->scroll = 0;
    weft_shell_log(self->shell, WEFT_SHELL_ECHO, echo);
    if (self->host.run_line)
        self->host.run_line(self->host.context, line);
    else
        weft_shell_run_line(self->shell, line);
    // This comes second, since running it may show that it holds a secret.
    warn_unless(self, weft_console_history_add(&self->history, line));
}

static void recall(weft_console *self, int step) {
    int age = self->history_age + step;
    if (age < 0 || age > self->history.count)
        return;
    if (self->history_age == 0)
        memcpy(self->draft, self->input.text, sizeof self->draft);
    self->history_age = age;
    weft_editor_set(&self->input,
                    age ? self->history.entries[self->history.count - age] : self->draft);
}

static void list_matches(weft_console *self) {
    const weft_shell_completion *found = &self->completion;
    int kept = found->count < WEFT_SHELL_MAX_MATCHES ? found->count : WEFT_SHELL_MAX_MATCHES;
    int width = 0;
    for (int i = 0; i < kept; i++) {
        int needed = (int)strlen(found->matches[i]) + 2;
        width = needed > width ? needed : width;
    }
    char row[SCROLLBACK_LINE_BYTES];
    int length = 0;
    for (int i = 0; i < kept; i++) {
        length +=
            snprintf(row + length, sizeof row - (size_t)length, "%-*s", width, found->matches[i]);
        if (i == kept - 1 || length + width > self->columns || length + width >= (int)sizeof row) {
            weft_shell_log(self->shell, WEFT_SHELL_INFO, row);
            length = 0;
        }
    }
    if (found->count > kept)
        weft_shell_say(self->shell, "and %d more", found->count - kept);
    self->scroll = 0;
}

static void complete(weft_console *self) {
    weft_shell_complete(self->shell, self->input.text, self->input.cursor, &self->completion);
    if (self->completion.count == 0)
        return;
    self->input.anchor = self->completion.start;
    insert(self, self->completion.replacement);
    if (self->completion.count > 1)
        list_matches(self);
}

// With nothing selected, takes all of the input.
static void copy(weft_console *self, bool cut) {
    editor *input = &self->input;
    bool selected = input->anchor != input->cursor;
    int begin = selected ? editor_selection_begin(input) : 0;
    int end = selected ? editor_selection_end(input) : input->length;
    char text[EDITOR_CAPACITY];
    snprintf(text, sizeof text, "%.*s", end - begin, input->text + begin);
    if (text[0] && self->host.set_clipboard)
        self->host.set_clipboard(self->host.context, text);
    if (cut) {
        input->anchor = begin;
        input->cursor = end;
        insert(self, "");
    }
}

static void paste(weft_console *self) {
    if (self->host.ask_clipboard)
        self->host.ask_clipboard(self->host.context, self);
}

// These follow the letter on the key, and its position only on a layout with no Latin letters.
static void press_control_letter(weft_console *self, uint32_t letter) {
    switch (letter) {
    case 'a':
        self->input.anchor = 0;
        self->input.cursor = self->input.length;
        break;
    case 'c':
    case 'x':
        copy(self, letter == 'x');
        break;
    case 'v':
        paste(self);
        break;
    case 'k':
        weft_editor_erase(&self->input, EDITOR_LINE_END);
        break;
    case 'u':
        weft_editor_erase(&self->input, EDITOR_LINE_START);
        break;
    case 'w':
        weft_editor_erase(&self->input, EDITOR_WORD_LEFT);
        break;
    case 'l':
        clear_output(self);
        break;
    default:
        break;
    }
}

static void press_key(weft_console *self, const weft_console_event *event) {
    editor *input = &self->input;
    bool shift = event->modifiers & WEFT_SHELL_SHIFT;
    bool control = event->modifiers & WEFT_SHELL_CONTROL;
    editor_motion left = control ? EDITOR_WORD_LEFT : EDITOR_LEFT;
    editor_motion right = control ? EDITOR_WORD_RIGHT : EDITOR_RIGHT;
    int key = event->key;
    if (key == HID_RETURN || key == HID_KEYPAD_ENTER) {
        if (shift)
            insert(self, "\n");
        else
            submit(self);
    } else if (key == HID_LEFT || key == HID_RIGHT) {
        weft_editor_move(input, key == HID_LEFT ? left : right, shift);
    } else if (key == HID_HOME || key == HID_END) {
        weft_editor_move(input, key == HID_HOME ? EDITOR_LINE_START : EDITOR_LINE_END, shift);
    } else if (key == HID_UP || key == HID_DOWN) {
        if (!weft_editor_move(input, key == HID_UP ? EDITOR_LINE_UP : EDITOR_LINE_DOWN, shift))
            recall(self, key == HID_UP ? 1 : -1);
    } else if (key == HID_BACKSPACE || key == HID_DELETE) {
        weft_editor_erase(input, key == HID_BACKSPACE ? left : right);
    } else if (key == HID_PAGE_UP || key == HID_PAGE_DOWN) {
        self->scroll += (key == HID_PAGE_UP ? 1 : -1) * (self->visible_rows - 1);
    } else if (key == HID_TAB) {
        complete(self);
    } else if (key == HID_ESCAPE) {
        self->open = false;
    } else if (key == HID_INSERT && shift) {
        paste(self);
    } else if (control) {
        bool is_latin = event->symbol < 0x80;
        press_control_letter(self, is_latin ? event->symbol : (uint32_t)('a' + key - HID_A));
    }
}

static bool is_function_key(int key) {
    return key >= HID_F1 && key <= HID_F12;
}

bool weft_console_is_own_key(const weft_console *console, int key, unsigned modifiers) {
    return weft_shell_is_bound(console->shell, key, modifiers, toggle_line);
}

bool weft_console_yields_key(const weft_console *console, const weft_console_event *event) {
    bool any_binding = console->open && is_function_key(event->key);
    return weft_shell_is_bound(console->shell, event->key, event->modifiers,
                               any_binding ? NULL : toggle_line);
}

bool weft_console_input(weft_console *console, const weft_console_event *event) {
    if (event->kind == WEFT_CONSOLE_COMPOSITION || event->kind == WEFT_CONSOLE_TEXT) {
        weft_text_copy(console->composition, sizeof console->composition,
                       event->kind == WEFT_CONSOLE_TEXT ? "" : event->text);
    }
    if (!console->open)
        return false;
    switch (event->kind) {
    case WEFT_CONSOLE_KEY_DOWN:
        press_key(console, event);
        return true;
    case WEFT_CONSOLE_TEXT:
        insert(console, event->text);
        return true;
    case WEFT_CONSOLE_COMPOSITION:
    case WEFT_CONSOLE_KEY_UP:
        return true;
    case WEFT_CONSOLE_WHEEL:
        if (event->y < console->bottom)
            console->scroll += (int)(3 * event->wheel);
        return event->y < console->bottom;
    default:
        return event->y < console->bottom;
    }
}
