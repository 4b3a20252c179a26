// What each key does in the console.
#include "engine/console/state.h"

#include "engine/core/memory.h"
#include "engine/platform/window.h"
#include "engine/trace.h"

#include <string.h>

static const char toggle_line[] = "console.toggle()";

static int toggle(lua_State *lua) {
    console *self = script_context(lua);
    self->open = !self->open;
    return 0;
}

static void clear_output(console *self) {
    weft_mutex_lock(&self->output_lock);
    self->output.count = 0;
    weft_mutex_unlock(&self->output_lock);
}

static int clear(lua_State *lua) {
    clear_output(script_context(lua));
    return 0;
}

static int is_open(lua_State *lua) {
    lua_pushboolean(lua, console_is_open(script_context(lua)));
    return 1;
}

console *console_create(script *script, const char *user_dir) {
    static const script_command commands[] = {
        {"console.toggle", "()", "Opens or closes the console.",
         "bind(\"F10\", \"console.toggle()\")", toggle, NULL},
        {"console.clear", "()", "Empties the console.", "console.clear()", clear, NULL},
        {"console.is_open", "()", "Returns whether the console is open.", "console.is_open()",
         is_open, NULL},
    };
    console *self = memory_allocate(sizeof *self);
    self->script = script;
    weft_mutex_init(&self->output_lock);
    if (!console_history_load(&self->history, &memory_for_libraries, user_dir))
        log_text(LOG_WARNING, weft_last_error());
    script_add_commands(script, commands, COUNT_OF(commands), self);
    script_bind(script, input_key_name(KEY_GRAVE), toggle_line);
    console_log(self, LOG_INFO,
                LUA_VERSION ". help() lists the commands, and Tab completes names.");
    return self;
}

void console_destroy(console *console) {
    if (!console_history_close(&console->history))
        log_text(LOG_WARNING, weft_last_error());
    weft_mutex_destroy(&console->output_lock);
    memory_free(console);
}

bool console_is_open(const console *console) {
    return console->open;
}

void console_log(console *console, log_severity severity, const char *text) {
    weft_mutex_lock(&console->output_lock);
    scrollback_add(&console->output, severity, text);
    weft_mutex_unlock(&console->output_lock);
}

static void insert(console *self, const char *text) {
    if (!editor_insert(&self->input, text))
        log_format(LOG_WARNING, "console input is limited to %d bytes", EDITOR_CAPACITY - 1);
}

// An unfinished statement gets another line, until Enter is pressed on an empty one.
static void submit(console *self) {
    editor *input = &self->input;
    if (strspn(input->text, " \n") == (size_t)input->length) {
        editor_set(input, "");
        return;
    }
    if (input->text[input->length - 1] != '\n' && script_is_unfinished(self->script, input->text)) {
        input->cursor = input->anchor = input->length;
        insert(self, "\n");
        return;
    }
    while (input->text[input->length - 1] == '\n')
        input->text[--input->length] = '\0';
    char echo[EDITOR_CAPACITY + 2];
    snprintf(echo, sizeof echo, "> %s", input->text);
    const char *line = echo + 2;
    editor_set(input, "");
    self->history_age = self->scroll = 0;
    log_text(LOG_INPUT, echo);
    TRACE_BEGIN(zone, "script", "console line");
    script_run_line(self->script, line);
    TRACE_END(zone);
    // Running it may have shown that it holds a secret.
    if (!console_history_add(&self->history, line))
        log_text(LOG_WARNING, weft_last_error());
}

static void recall(console *self, int step) {
    int age = self->history_age + step;
    if (age < 0 || age > self->history.count)
        return;
    if (self->history_age == 0)
        memcpy(self->draft, self->input.text, sizeof self->draft);
    self->history_age = age;
    editor_set(&self->input, age ? self->history.entries[self->history.count - age] : self->draft);
}

static void list_matches(console *self) {
    const script_completion *found = &self->completion;
    int kept = found->count < SCRIPT_MAX_MATCHES ? found->count : SCRIPT_MAX_MATCHES;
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
            log_text(LOG_INFO, row);
            length = 0;
        }
    }
    if (found->count > kept)
        log_format(LOG_INFO, "and %d more", found->count - kept);
    self->scroll = 0;
}

static void complete(console *self) {
    script_complete(self->script, self->input.text, self->input.cursor, &self->completion);
    if (self->completion.count == 0)
        return;
    self->input.anchor = self->completion.start;
    insert(self, self->completion.replacement);
    if (self->completion.count > 1)
        list_matches(self);
}

// With nothing selected, takes all of the input.
static void copy(console *self, bool cut) {
    editor *input = &self->input;
    bool selected = input->anchor != input->cursor;
    int begin = selected ? editor_selection_begin(input) : 0;
    int end = selected ? editor_selection_end(input) : input->length;
    char text[EDITOR_CAPACITY];
    snprintf(text, sizeof text, "%.*s", end - begin, input->text + begin);
    if (text[0])
        window_set_clipboard(text);
    if (cut) {
        input->anchor = begin;
        input->cursor = end;
        insert(self, "");
    }
}

static void paste(console *self) {
    char *text = window_get_clipboard();
    insert(self, text);
    memory_free(text);
}

// These follow the letter on the key, and its position only on a layout with no Latin letters.
static void press_control_letter(console *self, uint32_t letter) {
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
        editor_erase(&self->input, EDITOR_LINE_END);
        break;
    case 'u':
        editor_erase(&self->input, EDITOR_LINE_START);
        break;
    case 'w':
        editor_erase(&self->input, EDITOR_WORD_LEFT);
        break;
    case 'l':
        clear_output(self);
        break;
    default:
        break;
    }
}

static void press_key(console *self, const input_event *event) {
    editor *input = &self->input;
    bool shift = event->modifiers & INPUT_SHIFT;
    bool control = event->modifiers & INPUT_CONTROL;
    editor_motion left = control ? EDITOR_WORD_LEFT : EDITOR_LEFT;
    editor_motion right = control ? EDITOR_WORD_RIGHT : EDITOR_RIGHT;
    input_key key = event->key;
    if (key == KEY_RETURN || key == KEY_KEYPAD_ENTER) {
        if (shift)
            insert(self, "\n");
        else
            submit(self);
    } else if (key == KEY_LEFT || key == KEY_RIGHT) {
        editor_move(input, key == KEY_LEFT ? left : right, shift);
    } else if (key == KEY_HOME || key == KEY_END) {
        editor_move(input, key == KEY_HOME ? EDITOR_LINE_START : EDITOR_LINE_END, shift);
    } else if (key == KEY_UP || key == KEY_DOWN) {
        if (!editor_move(input, key == KEY_UP ? EDITOR_LINE_UP : EDITOR_LINE_DOWN, shift))
            recall(self, key == KEY_UP ? 1 : -1);
    } else if (key == KEY_BACKSPACE || key == KEY_DELETE) {
        editor_erase(input, key == KEY_BACKSPACE ? left : right);
    } else if (key == KEY_PAGE_UP || key == KEY_PAGE_DOWN) {
        self->scroll += (key == KEY_PAGE_UP ? 1 : -1) * (self->visible_rows - 1);
    } else if (key == KEY_TAB) {
        complete(self);
    } else if (key == KEY_ESCAPE) {
        self->open = false;
    } else if (key == KEY_INSERT && shift) {
        paste(self);
    } else if (control) {
        bool is_latin = event->symbol < 0x80;
        press_control_letter(self, is_latin ? event->symbol : (uint32_t)('a' + key - KEY_A));
    }
}

static bool is_function_key(input_key key) {
    return key >= KEY_F1 && key <= KEY_F12;
}

bool console_yields_key(const console *console, const input_event *event) {
    bool any_binding = console->open && is_function_key(event->key);
    return script_is_bound(console->script, event, any_binding ? NULL : toggle_line);
}

bool console_input(console *console, const input_event *event) {
    if (!console->open)
        return false;
    switch (event->kind) {
    case INPUT_KEY_DOWN:
        press_key(console, event);
        return true;
    case INPUT_TEXT:
        insert(console, event->text);
        return true;
    case INPUT_KEY_UP:
        return true;
    case INPUT_MOUSE_WHEEL:
        if (event->y < console->bottom)
            console->scroll += (int)(3 * event->wheel_y);
        return event->y < console->bottom;
    default:
        return event->y < console->bottom;
    }
}
