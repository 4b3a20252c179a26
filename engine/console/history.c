// The history file has one entry a line. A tab, which the editor never holds, stands for a newline.
#include "engine/console/history.h"

#include "engine/core/log.h"
#include "engine/core/memory.h"

#include <string.h>

static void replace(char *text, char old, char replacement) {
    while ((text = strchr(text, old)) != NULL)
        *text = replacement;
}

static void append(console_history *history, const char *entry) {
    if (history->count == CONSOLE_HISTORY_SIZE) {
        memory_free(history->entries[0]);
        history->count--;
        memmove(history->entries, history->entries + 1, (size_t)history->count * sizeof(char *));
    }
    history->entries[history->count++] = memory_copy_string(entry);
}

void console_history_load(console_history *history, const char *user_dir) {
    *history = (console_history){0};
    error_message error;
    size_t size;
    char *contents = NULL;
    if (file_join(&history->path, user_dir, "console_history.txt", &error)) {
        if (!file_exists(history->path.text))
            return;
        contents = file_read(history->path.text, &size, &error);
    }
    if (!contents) {
        log_text(LOG_WARNING, error.text);
        history->path.text[0] = '\0';
        return;
    }
    for (size_t start = 0, length; start < size; start += length + 1) {
        char *entry = contents + start;
        length = strcspn(entry, "\r\n");
        entry[length] = '\0';
        replace(entry, '\t', '\n');
        if (length > 0)
            append(history, entry);
    }
    memory_free(contents);
}

void console_history_free(console_history *history) {
    while (history->count > 0)
        memory_free(history->entries[--history->count]);
}

static void save(console_history *history) {
    size_t size = 0;
    for (int i = 0; i < history->count; i++)
        size += strlen(history->entries[i]) + 1;
    char *contents = memory_allocate(size);
    char *end = contents;
    for (int i = 0; i < history->count; i++) {
        size_t length = strlen(history->entries[i]);
        replace(memcpy(end, history->entries[i], length + 1), '\n', '\t');
        end += length;
        *end++ = '\n';
    }
    error_message error;
    if (!file_write_atomic(history->path.text, contents, size, &error)) {
        log_format(LOG_WARNING, "%s; history will not be kept", error.text);
        history->path.text[0] = '\0';
    }
    memory_free(contents);
}

void console_history_add(console_history *history, const char *entry) {
    if (history->count > 0 && strcmp(history->entries[history->count - 1], entry) == 0)
        return;
    append(history, entry);
    if (history->path.text[0])
        save(history);
}
