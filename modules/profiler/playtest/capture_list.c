// Walks folders for captures.
#include "playtest/capture_list.h"

#include "base/error.h"
#include "base/path_kind.h"
#include "base/privacy.h"
#include "base/sort.h"
#include "base/text.h"

typedef WEFT_ARRAY(uint32_t) text_offsets;

typedef struct folder_search {
    weft_capture_list *list;
    uint32_t folder; // its path, with a separator at the end
    text_offsets inner_folders;
    bool failed;
} folder_search;

static bool list_lacks_memory(void) {
    return weft_fail("cannot list the files: out of memory");
}

static bool keep_text(weft_capture_list *list, const char *text, uint32_t *offset) {
    *offset = (uint32_t)list->texts.bytes.count;
    weft_buffer_append(&list->texts, text, strlen(text) + 1);
    return (!list->texts.failed && list->texts.bytes.count < UINT32_MAX) || list_lacks_memory();
}

bool weft_capture_list_reject(weft_capture_list *list, const char *path) {
    if (list->complain) {
        list->complain(weft_last_error());
    }
    weft_bad_file bad;
    if (!keep_text(list, weft_last_error(), &bad.error) || !keep_text(list, path, &bad.path)) {
        return false;
    }
    return weft_array_append(list->texts.memory, &list->bad, bad) || list_lacks_memory();
}

static bool add_file(weft_capture_list *list, uint32_t folder, const char *name) {
    weft_listed_file file = {.folder = folder};
    if (!keep_text(list, name, &file.name)) {
        return false;
    }
    return weft_array_append(list->texts.memory, &list->files, file) || list_lacks_memory();
}

// A link may lead back to a folder above, or out to the whole disk.
static bool add_entry(folder_search *search, const char *name) {
    weft_capture_list *list = search->list;
    char path[WEFT_PATH_SIZE];
    const char *folder = weft_capture_list_text(list, search->folder);
    if (snprintf(path, sizeof path, "%s%s", folder, name) >= (int)sizeof path - 1) {
        weft_fail("the path is too long: %.80s...", path);
        return weft_capture_list_reject(list, path);
    }
    const weft_path_kind kind = weft_path_kind_of(path);
    if (kind == WEFT_PATH_OTHER) {
        return !weft_path_ends_in(name, ".weft") || add_file(list, search->folder, name);
    }
    if (kind == WEFT_PATH_LINKED_FOLDER) {
        weft_fail("%s is a link to a folder, which is followed only when it is named", path);
    }
    if (kind != WEFT_PATH_FOLDER) {
        return weft_capture_list_reject(list, path);
    }
    uint32_t inner;
    if (!keep_text(list, path, &inner)) {
        return false;
    }
    return weft_array_append(list->texts.memory, &search->inner_folders, inner) ||
           list_lacks_memory();
}

// Hidden files are left out, as a shell does: macOS puts a "._NAME" beside each file it copies.
static void visit_entry(void *context, const char *name) {
    folder_search *search = context;
    if (!search->failed && name[0] != '.') {
        search->failed = !add_entry(search, name);
    }
}

static bool search_folder(folder_search *search, const char *path) {
    char prefix[WEFT_PATH_SIZE + 1];
    snprintf(prefix, sizeof prefix, "%s%s", path, weft_path_ends_in(path, "/") ? "" : "/");
    if (!keep_text(search->list, prefix, &search->folder)) {
        return false;
    }
    weft_folder_list(prefix, visit_entry, search);
    return !search->failed;
}

static int compare_texts(const weft_capture_list *list, uint32_t a, uint32_t b) {
    return a == b ? 0 : strcmp(weft_capture_list_text(list, a), weft_capture_list_text(list, b));
}

static int compare_files(const void *left, const void *right, void *list) {
    const weft_listed_file *a = left, *b = right;
    const int by_folder = compare_texts(list, a->folder, b->folder);
    return by_folder ? by_folder : compare_texts(list, a->name, b->name);
}

static bool sort_files_from(weft_capture_list *list, size_t first) {
    const size_t count = list->files.count - first;
    return !count ||
           weft_sort_in(list->texts.memory, list->files.items + first, count,
                        sizeof *list->files.items, compare_files, list) ||
           list_lacks_memory();
}

static bool add_tree(weft_capture_list *list, const char *path) {
    const size_t first = list->files.count;
    folder_search search = {.list = list};
    bool added = search_folder(&search, path);
    while (added && search.inner_folders.count) {
        const uint32_t inner = search.inner_folders.items[--search.inner_folders.count];
        added = search_folder(&search, weft_capture_list_text(list, inner));
    }
    weft_array_release(list->texts.memory, &search.inner_folders);
    return added && sort_files_from(list, first);
}

bool weft_capture_list_add(weft_capture_list *list, const char *path) {
    const weft_path_kind kind = weft_path_kind_of(path);
    if (kind == WEFT_PATH_SHUT_FOLDER) {
        return weft_capture_list_reject(list, path);
    }
    if (kind != WEFT_PATH_OTHER) {
        return add_tree(list, path);
    }
    uint32_t no_folder;
    return keep_text(list, "", &no_folder) && add_file(list, no_folder, path);
}

static int compare_bad_files(const void *left, const void *right, void *list) {
    const weft_bad_file *a = left, *b = right;
    return compare_texts(list, a->path, b->path);
}

bool weft_capture_list_sort_bad(weft_capture_list *list) {
    return weft_array_sort(list->texts.memory, &list->bad, compare_bad_files, list) ||
           list_lacks_memory();
}

void weft_capture_list_release(weft_capture_list *list) {
    weft_array_release(list->texts.memory, &list->files);
    weft_array_release(list->texts.memory, &list->bad);
    weft_buffer_release(&list->texts);
}

weft_path_text weft_capture_list_path(const weft_capture_list *list, size_t file) {
    const weft_listed_file listed = list->files.items[file];
    weft_path_text path;
    snprintf(path.text, sizeof path.text, "%s%s", weft_capture_list_text(list, listed.folder),
             weft_capture_list_text(list, listed.name));
    return path;
}

weft_path_text weft_shared_text(const char *text) {
    weft_path_text shared;
    weft_text_copy(shared.text, sizeof shared.text, text);
    weft_privacy_hide(shared.text, WEFT_SECRET_CERTAIN);
    return shared;
}
