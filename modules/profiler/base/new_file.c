// Writing files, and the rules for what a new file may replace. Every writer goes through here.
#include "base/error.h"
#include "base/file_system.h"
#include "base/os.h"
#include "base/text.h"

static weft_target claim_target(const char *path) {
    weft_target target = weft_target_claim(path);
    for (int tries = 1; target.state == WEFT_TARGET_HELD && tries < WEFT_CLAIM_TRIES; tries++) {
        weft_os_sleep_us(1000);
        target = weft_target_claim(path);
    }
    return target;
}

static bool target_starts_with(const weft_target *target, const char *start) {
    return strncmp(target->start, start, strlen(start)) == 0;
}

static bool check_target(const weft_target *target, const char *path, weft_file_kind kind) {
    if (target->state == WEFT_TARGET_HELD) {
        return weft_fail("cannot write %s: it is in use, as an open capture or a stream", path);
    }
    if (target->state == WEFT_TARGET_READ_ONLY) {
        return weft_fail("cannot write %s: it is read-only", path);
    }
    if (kind == WEFT_FILE_OTHER && target_starts_with(target, WEFT_CAPTURE_MAGIC)) {
        return weft_fail("cannot write %s: it is a capture, which only a capture may replace",
                         path);
    }
    return target->state != WEFT_TARGET_FAILED;
}

// Finds now what would be refused after a long write.
static bool check_destination(const weft_new_file *file, const char *given) {
    if (file->kind == WEFT_FILE_STREAM || file->kind == WEFT_FILE_NEW_CAPTURE) {
        return true;
    }
    weft_target target = claim_target(file->path);
    weft_file_hold_release(&target.claim);
    if (!check_target(&target, given, file->kind)) {
        return false;
    }
    if (file->kind == WEFT_FILE_OTHER && weft_path_ends_in(given, ".weft")) {
        return weft_fail("cannot write %s: only a capture's name may end in .weft", given);
    }
    return true;
}

static void number_path(char out[WEFT_PATH_SIZE], const char *path, const char *word,
                        unsigned number) {
    char tag[32];
    snprintf(tag, sizeof tag, "%s-%u", word, number);
    weft_path_tag(out, path, tag);
}

static weft_naming create_hidden_file(weft_new_file *file, const char *label) {
    snprintf(file->temporary, sizeof file->temporary, "%.*s.weft-%s.tmp",
             (int)weft_path_folder_length(file->path), file->path, label);
    const weft_naming naming = weft_new_file_create(file);
    file->is_open = naming == WEFT_NAMING_DONE;
    if (!file->is_open) {
        file->temporary[0] = 0;
    }
    return naming;
}

static bool create_temporary(weft_new_file *file) {
    static atomic_uint serial;
    weft_naming naming;
    do {
        char label[48];
        snprintf(label, sizeof label, "%lu-%u", weft_process_number(),
                 atomic_fetch_add(&serial, 1));
        naming = create_hidden_file(file, label);
    } while (naming == WEFT_NAMING_TAKEN);
    return file->is_open;
}

// The temporary file is named for the final one, and so reserves that name against other programs.
// Whoever had it before has put its file in place by the time that it is free again.
static bool reserve_new_name(weft_new_file *file) {
    char wanted[WEFT_PATH_SIZE];
    weft_text_copy(wanted, sizeof wanted, file->path);
    for (unsigned number = 2;; number++) {
        const weft_naming naming =
            create_hidden_file(file, file->path + weft_path_folder_length(file->path));
        if (naming == WEFT_NAMING_FAILED) {
            return false;
        }
        if (naming == WEFT_NAMING_DONE && !weft_file_exists(file->path)) {
            return true;
        }
        weft_new_file_discard(file);
        number_path(file->path, wanted, "", number);
    }
}

static bool locate_new_file(weft_new_file *file, const char *path, weft_file_kind kind) {
    file->kind = kind;
    file->is_open = file->is_device = false;
    file->waiting = 0;
    file->temporary[0] = file->notice[0] = 0;
    if (!*path) {
        return weft_fail("cannot write a file with an empty name");
    }
    return weft_new_file_locate(file, path);
}

static bool open_regular_file(weft_new_file *file, const char *given) {
    if (!check_destination(file, given)) {
        return false;
    }
    return file->kind == WEFT_FILE_NEW_CAPTURE ? reserve_new_name(file) : create_temporary(file);
}

bool weft_new_file_open_as(weft_new_file *file, const char *path, weft_file_kind kind) {
    if (!locate_new_file(file, path, kind)) {
        return false;
    }
    if (!file->is_device) {
        return open_regular_file(file, path);
    }
    file->is_open = weft_new_file_open_device(file);
    return file->is_open;
}

bool weft_new_file_open(weft_new_file *file, const char *path) {
    return weft_new_file_open_as(file, path, WEFT_FILE_OTHER);
}

bool weft_new_file_check(weft_new_file *file, const char *path, weft_file_kind kind) {
    if (!locate_new_file(file, path, kind)) {
        return false;
    }
    const bool possible = file->is_device || open_regular_file(file, path);
    weft_new_file_discard(file);
    return possible;
}

static bool flush_new_file(weft_new_file *file) {
    const size_t size = file->waiting;
    file->waiting = 0;
    return weft_new_file_send(file, file->buffer, size);
}

bool weft_new_file_write(weft_new_file *file, const void *bytes, size_t size) {
    if (size > sizeof file->buffer - file->waiting && !flush_new_file(file)) {
        return false;
    }
    if (size > sizeof file->buffer) {
        return weft_new_file_send(file, bytes, size);
    }
    if (size) {
        memcpy(file->buffer + file->waiting, bytes, size);
        file->waiting += size;
    }
    return true;
}

static bool replace_file(const char *from, const char *to, weft_file_kind kind) {
    for (;;) {
        weft_target target = claim_target(to);
        if (target.state != WEFT_TARGET_ABSENT) {
            const bool replaced =
                check_target(&target, to, kind) && weft_target_replace(&target, from, to);
            weft_file_hold_release(&target.claim);
            return replaced;
        }
        const weft_naming naming = weft_file_move(from, to);
        if (naming != WEFT_NAMING_TAKEN) {
            return naming == WEFT_NAMING_DONE;
        }
    }
}

bool weft_file_replace_capture(const char *from, const char *to) {
    return replace_file(from, to, WEFT_FILE_CAPTURE);
}

// Moves `from` to the first free name like `pattern`, and gives that name in `out`.
static bool move_to_free_name(const char *from, const char *pattern, const char *word,
                              char out[WEFT_PATH_SIZE]) {
    weft_naming naming = WEFT_NAMING_TAKEN;
    for (unsigned number = 1; naming == WEFT_NAMING_TAKEN; number++) {
        number_path(out, pattern, word, number);
        naming = weft_file_move(from, out);
    }
    return naming == WEFT_NAMING_DONE;
}

static void set_file_notice(weft_new_file *file, const char *format, ...) WEFT_PRINTF_(2);
static void set_file_notice(weft_new_file *file, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    weft_text_vformat(file->notice, sizeof file->notice, format, arguments);
    va_end(arguments);
}

static bool place_under_another_name(weft_new_file *file, const char *word, const char *cause) {
    char other[WEFT_PATH_SIZE];
    if (!move_to_free_name(file->temporary, file->path, word, other)) {
        return false;
    }
    set_file_notice(file, "%s is %s, so this recording goes to %s", file->path, cause, other);
    weft_text_copy(file->path, sizeof file->path, other);
    return true;
}

static bool keep_earlier_file(weft_new_file *file) {
    char kept[WEFT_PATH_SIZE];
    if (!move_to_free_name(file->path, file->path, ".earlier", kept)) {
        return false;
    }
    set_file_notice(file, "The earlier %s is kept as %s", file->path, kept);
    return true;
}

static bool place_stream(weft_new_file *file) {
    weft_naming naming;
    while ((naming = weft_file_move(file->temporary, file->path)) == WEFT_NAMING_TAKEN) {
        weft_target target = claim_target(file->path);
        if (target.state == WEFT_TARGET_HELD || target.state == WEFT_TARGET_READ_ONLY) {
            return place_under_another_name(
                file, ".other", target.state == WEFT_TARGET_HELD ? "in use" : "read-only");
        }
        bool cleared = target.state == WEFT_TARGET_ABSENT;
        if (target.state == WEFT_TARGET_CLAIMED) {
            cleared = target.is_empty ? weft_file_remove(file->path) : keep_earlier_file(file);
        }
        weft_file_hold_release(&target.claim);
        if (!cleared) {
            return false;
        }
    }
    return naming == WEFT_NAMING_DONE;
}

static bool place_new_file(weft_new_file *file) {
    if (file->kind == WEFT_FILE_STREAM) {
        return place_stream(file);
    }
    if (file->kind != WEFT_FILE_NEW_CAPTURE) {
        return replace_file(file->temporary, file->path, file->kind);
    }
    const weft_naming naming = weft_file_move(file->temporary, file->path);
    if (naming == WEFT_NAMING_TAKEN) { // by something that was given this very name
        return place_under_another_name(file, "", "taken");
    }
    return naming == WEFT_NAMING_DONE;
}

bool weft_new_file_publish(weft_new_file *file) {
    if (!flush_new_file(file)) {
        return false;
    }
    if (file->temporary[0] && !place_new_file(file)) {
        return false;
    }
    file->temporary[0] = 0;
    return true;
}

static bool complete_new_file(weft_new_file *file) {
    if (!flush_new_file(file)) {
        return false;
    }
    if (!file->is_device && !weft_new_file_sync(file)) {
        return false;
    }
    return weft_new_file_publish(file);
}

bool weft_new_file_commit(weft_new_file *file) {
    const bool completed = complete_new_file(file);
    weft_new_file_discard(file);
    return completed;
}

bool weft_file_write(const char *path, const void *bytes, size_t size) {
    weft_new_file file;
    if (!weft_new_file_open(&file, path)) {
        return false;
    }
    if (!weft_new_file_write(&file, bytes, size)) {
        weft_new_file_discard(&file);
        return false;
    }
    return weft_new_file_commit(&file);
}

bool weft_file_prune(const char *path, const char *start) {
    weft_target target = weft_target_claim(path);
    const bool wanted = target.state == WEFT_TARGET_CLAIMED && target_starts_with(&target, start);
    const bool succeeded = !wanted || weft_file_remove(path) || !weft_file_exists(path);
    weft_file_hold_release(&target.claim);
    return succeeded;
}
