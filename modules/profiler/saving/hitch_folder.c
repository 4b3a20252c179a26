// hitch_folder.h: a list that follows this program's own saves, and is checked against the disk
// now and then for those of others.
#include "saving/hitch_folder.h"

#include "base/compiler.h"
#include "base/error.h"
#include "base/sort.h"
#include "base/text.h"

#include <stdlib.h>

// A survey of n files comes after n / 8 saves or n milliseconds, so its cost for each save, and its
// share of the time, do not grow with the folder.
enum { FILES_SURVEYED_A_SAVE = 8, SURVEY_PAUSE_A_FILE_NS = 1000000 };

// "hitch-000017-frame2000-86ms.weft" gives 17. Any other form, such as a file that somebody has
// renamed in order to keep it, gives 0.
static uint64_t number_of_hitch_file(const char *name) {
    static const char *const parts[] = {"hitch-", "-frame", "-"};
    const char *rest = name;
    for (size_t i = 0; i < WEFT_COUNT_OF(parts); i++) {
        const size_t length = strlen(parts[i]);
        const size_t digits =
            strncmp(rest, parts[i], length) ? 0 : strspn(rest + length, "0123456789");
        if (!digits || digits > 18) {
            return 0;
        }
        rest += length + digits;
    }
    return strcmp(rest, "ms.weft") == 0 || strcmp(rest, "ms.html") == 0
               ? strtoull(name + strlen(parts[0]), NULL, 10)
               : 0;
}

static const char *start_of_hitch_file(const char *name) {
    return weft_path_ends_in(name, ".weft") ? WEFT_CAPTURE_MAGIC : "<!doctype html>";
}

static void path_of_hitch_file(const weft_hitch_folder *folder, const char *name,
                               char out[WEFT_PATH_SIZE]) {
    snprintf(out, WEFT_PATH_SIZE, "%s/%s", folder->path, name);
}

static void list_hitch_file(weft_hitch_folder *folder, const char *name, uint64_t bytes) {
    weft_hitch_file file = {.number = number_of_hitch_file(name), .bytes = bytes};
    weft_text_copy(file.name, sizeof file.name, name);
    folder->lacks_memory |= !weft_array_append(folder->memory, &folder->files, file);
    folder->bytes += bytes;
    folder->newest_number = WEFT_MAX(folder->newest_number, file.number);
}

static void examine_hitch_file(void *context, const char *name) {
    weft_hitch_folder *folder = context;
    if (!number_of_hitch_file(name)) {
        return;
    }
    char path[WEFT_PATH_SIZE];
    uint64_t bytes;
    path_of_hitch_file(folder, name, path);
    folder->files_examined++;
    if (weft_file_starts_with(path, start_of_hitch_file(name), &bytes)) {
        list_hitch_file(folder, name, bytes);
    }
}

// A page goes before its capture, and programs that share the folder agree on the order.
static int compare_hitch_files(const void *a, const void *b, void *context) {
    (void)context;
    const weft_hitch_file *first = a, *second = b;
    return first->number != second->number ? WEFT_ORDER(first->number, second->number)
                                           : strcmp(first->name, second->name);
}

static bool check_hitch_list(const weft_hitch_folder *folder) {
    return !folder->lacks_memory || weft_fail("cannot list %s: out of memory", folder->path);
}

bool weft_hitch_folder_refresh(weft_hitch_folder *folder, uint64_t now_ns) {
    if (folder->additions_left && now_ns < folder->survey_due_ns) {
        return true;
    }
    folder->files.count = folder->first = 0;
    folder->bytes = 0;
    weft_folder_list(folder->path, examine_hitch_file, folder);
    folder->lacks_memory |=
        !weft_array_sort(folder->memory, &folder->files, compare_hitch_files, NULL);
    folder->additions_left = folder->files.count / FILES_SURVEYED_A_SAVE;
    folder->survey_due_ns = now_ns + (uint64_t)folder->files.count * SURVEY_PAUSE_A_FILE_NS;
    return check_hitch_list(folder);
}

bool weft_hitch_folder_add(weft_hitch_folder *folder, const char *name, uint64_t bytes) {
    list_hitch_file(folder, name, bytes);
    folder->has_additions = true;
    folder->additions_left -= folder->additions_left != 0;
    return check_hitch_list(folder);
}

bool weft_hitch_folder_prune(weft_hitch_folder *folder) {
    while (folder->bytes > folder->disk_budget && folder->first < folder->files.count) {
        const weft_hitch_file *oldest = &folder->files.items[folder->first++];
        char path[WEFT_PATH_SIZE];
        path_of_hitch_file(folder, oldest->name, path);
        folder->bytes -= oldest->bytes;
        if (!weft_file_prune(path, start_of_hitch_file(oldest->name))) {
            return false;
        }
    }
    return true;
}

void weft_hitch_folder_release(weft_hitch_folder *folder) {
    weft_array_release(folder->memory, &folder->files);
}
