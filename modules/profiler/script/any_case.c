// Names that differ only in the case of ASCII letters.
#include "script/any_case.h"

#include "base/error.h"
#include "base/text.h"

typedef struct case_search {
    const char *wanted;
    size_t length;
    bool exact;
    size_t count;
    char found[2][256];
} case_search;

static char lower_case_of(char letter) {
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

static void consider_case(void *context, const char *name) {
    case_search *search = context;
    if (strlen(name) != search->length || search->length >= sizeof *search->found) {
        return;
    }
    for (size_t i = 0; i < search->length; i++) {
        if (lower_case_of(name[i]) != lower_case_of(search->wanted[i])) {
            return;
        }
    }
    search->exact |= memcmp(name, search->wanted, search->length) == 0;
    weft_text_copy(search->found[search->count++ % 2], sizeof *search->found, name);
}

// `slash` is the one in front of the name.
static bool take_case_of_name(char *path, char *slash) {
    case_search search = {.wanted = slash + 1, .length = strcspn(slash + 1, "/")};
    *slash = 0;
    weft_folder_list(path, consider_case, &search);
    const bool clear = search.exact || search.count < 2 ||
                       weft_fail("%s has both %s and %s, and either could be %.*s", path,
                                 search.found[0], search.found[1], (int)search.length, slash + 1);
    *slash = '/';
    if (!search.exact && search.count == 1) {
        memcpy(slash + 1, search.found[0], search.length);
    }
    return clear;
}

bool weft_path_take_case(char path[WEFT_PATH_SIZE], int parts) {
    if (weft_file_exists(path)) {
        return true;
    }
    char *slash = path + strlen(path);
    while (parts && slash > path) {
        parts -= *--slash == '/';
    }
    for (slash = strchr(slash, '/'); slash; slash = strchr(slash + 1, '/')) {
        if (!take_case_of_name(path, slash)) {
            return false;
        }
    }
    return true;
}
