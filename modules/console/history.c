// The history file has one entry a line. A tab, which the editor never holds, stands for a newline.
// Each change starts from what the file holds then, so that other games' entries stay.
#include "console/history.h"

#include "base/error.h"
#include "console/history_file.h"
#include "console/secrets.h"

enum { MAX_FILE_SIZE = 16 << 20 };

static void replace(char *text, char old, char replacement) {
    while ((text = strchr(text, old)) != NULL)
        *text = replacement;
}

static void drop_oldest(console_history *history) {
    weft_memory_release(history->memory, history->entries[0], strlen(history->entries[0]) + 1);
    history->count--;
    memmove(history->entries, history->entries + 1, (size_t)history->count * sizeof(char *));
}

static void drop_all(console_history *history) {
    while (history->count > 0)
        drop_oldest(history);
}

static bool append(console_history *history, const char *entry) {
    size_t size = strlen(entry) + 1;
    char *copy = weft_memory_allocate(history->memory, size);
    if (!copy)
        return weft_fail("out of memory");
    if (history->count == CONSOLE_HISTORY_SIZE)
        drop_oldest(history);
    history->entries[history->count++] = memcpy(copy, entry, size);
    return true;
}

// Sets `has_secrets` if it left any entry out.
static bool read_entries(console_history *history, const char *path, bool *has_secrets) {
    if (!weft_file_exists(path))
        return true;
    weft_buffer contents = {.memory = history->memory};
    bool read = weft_file_read(path, MAX_FILE_SIZE, &contents);
    weft_buffer_text(&contents);
    for (size_t start = 0, length; read && start < contents.bytes.count; start += length + 1) {
        char *entry = contents.bytes.items + start;
        length = strcspn(entry, "\r\n");
        entry[length] = '\0';
        replace(entry, '\t', '\n');
        if (weft_secrets_are_in(entry))
            *has_secrets = true;
        else if (length > 0)
            read = append(history, entry);
    }
    weft_buffer_release(&contents);
    return read;
}

static bool write_entries(const console_history *history, const char *path) {
    weft_buffer contents = {.memory = history->memory};
    for (int i = 0; i < history->count; i++) {
        replace(history->entries[i], '\n', '\t');
        weft_buffer_printf(&contents, "%s\n", history->entries[i]);
    }
    bool written = contents.failed
                       ? weft_fail("cannot write %s: out of memory", path)
                       : weft_file_write(path, contents.bytes.items, contents.bytes.count);
    weft_buffer_release(&contents);
    return written;
}

static bool update_locked_file(console_history *stored, const char *path, const char *entry) {
    bool has_secrets = false;
    if (!read_entries(stored, path, &has_secrets))
        return false;
    bool adds = entry && !weft_secrets_are_in(entry);
    if (adds && !append(stored, entry))
        return false;
    if (!weft_history_file_make_private(path))
        return false;
    return adds || has_secrets ? write_entries(stored, path) : true;
}

// `entry` may be NULL.
static bool update_file(const console_history *history, const char *entry) {
    if (!history->path[0] || (!entry && !weft_file_exists(history->path)))
        return true;
    char lock_path[WEFT_PATH_SIZE + sizeof ".lock"];
    snprintf(lock_path, sizeof lock_path, "%s.lock", history->path);
    intptr_t lock;
    if (!weft_history_file_lock(lock_path, &lock))
        return false;
    console_history stored = {.memory = history->memory};
    bool updated = update_locked_file(&stored, history->path, entry);
    weft_history_file_unlock(lock);
    drop_all(&stored);
    return updated;
}

static bool give_up_file(console_history *history) {
    history->path[0] = '\0';
    return weft_fail("%s; history will not be kept", weft_last_error());
}

bool weft_console_history_load(console_history *history, weft_memory *memory, const char *folder) {
    *history = (console_history){.memory = memory};
    if (!folder)
        return true;
    int length = snprintf(history->path, sizeof history->path, "%s/console_history.txt", folder);
    if (length >= (int)sizeof history->path) {
        weft_fail("the path is too long: %.80s...", folder);
        return give_up_file(history);
    }
    bool has_secrets = false;
    if (!read_entries(history, history->path, &has_secrets))
        return give_up_file(history);
    return update_file(history, NULL) || give_up_file(history);
}

bool weft_console_history_add(console_history *history, const char *entry) {
    if (history->count > 0 && strcmp(history->entries[history->count - 1], entry) == 0)
        return true;
    if (!append(history, entry))
        return give_up_file(history);
    return update_file(history, entry) || give_up_file(history);
}

bool weft_console_history_close(console_history *history) {
    drop_all(history);
    return update_file(history, NULL) || give_up_file(history);
}
