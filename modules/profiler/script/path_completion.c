// Offers the paths that a typed one could go on to.
#include "script/completion.h"

#include "base/file.h"
#include "base/path_kind.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

typedef struct path_search {
    const weft_offers *offers;
    int folder_length; // of the typed text, with its slash
} path_search;

static void offer_folder_entry(void *context, const char *name) {
    const path_search *search = context;
    const char *typed = search->offers->typed, *wanted = typed + search->folder_length;
    const bool is_hidden = *name == '.' && *wanted != '.';
    if (is_hidden || strncmp(name, wanted, strlen(wanted)) != 0 || strpbrk(name, "\"'\\\n")) {
        return;
    }
    char path[WEFT_PATH_SIZE];
    const int length = snprintf(path, sizeof path, "%.*s%s/.", search->folder_length, typed, name);
    if (length < (int)sizeof path) {
        path[length - (weft_path_kind_of(path) == WEFT_PATH_FOLDER ? 1 : 2)] = 0;
        search->offers->offer(search->offers->context, path);
    }
}

void weft_offer_paths(const weft_offers *offers) {
    if (!offers->typed) {
        return;
    }
    const char *slash = strrchr(offers->typed, '/');
    path_search search = {offers, slash ? (int)(slash - offers->typed) + 1 : 0};
    char folder[WEFT_PATH_SIZE];
    snprintf(folder, sizeof folder, "%.*s.", search.folder_length, offers->typed);
    weft_folder_list(folder, offer_folder_entry, &search);
}
