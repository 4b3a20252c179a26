// Levels are the Lua files in assets/levels. The engine finds them, and the game reads them.
#include "engine/host/host.h"

#include "base/file.h"
#include "base/spelling.h"
#include "engine/core/memory.h"
#include "engine/trace.h"

#include <stdlib.h>
#include <string.h>

typedef struct level_search {
    weft_spelling suggestion;
    bool found;
    char names[256];
} level_search;

typedef struct level_list {
    char (*names)[sizeof((host *)0)->level];
    int count, capacity;
} level_list;

static void list_file(void *context, const char *file) {
    level_list *list = context;
    const char *extension = strrchr(file, '.');
    if (file[0] == '.' || !extension || strcmp(extension, ".lua") != 0 ||
        extension - file >= (int)sizeof *list->names)
        return;
    list->names =
        memory_reserve(list->names, &list->capacity, list->count + 1, sizeof *list->names);
    snprintf(list->names[list->count++], sizeof *list->names, "%.*s", (int)(extension - file),
             file);
}

static int compare_names(const void *first, const void *second) {
    return strcmp(first, second);
}

void host_offer_levels(const host *host, const script_candidates *candidates) {
    file_path folder;
    error_message ignored;
    level_list list = {0};
    if (file_join(&folder, host->assets_dir.text, "levels", &ignored))
        weft_folder_list(folder.text, list_file, &list);
    if (list.count > 0)
        qsort(list.names, (size_t)list.count, sizeof *list.names, compare_names);
    for (int i = 0; i < list.count; i++)
        script_offer(candidates, list.names[i]);
    memory_free(list.names);
}

static void compare_level(void *context, const char *name) {
    level_search *search = context;
    search->found |= strcmp(name, search->suggestion.wrong) == 0;
    weft_spelling_consider(&search->suggestion, name);
    size_t length = strlen(search->names);
    snprintf(search->names + length, sizeof search->names - length, "%s%s", length ? ", " : "",
             name);
}

bool host_check_level(const host *host, const char *name, error_message *error) {
    level_search search = {.suggestion.wrong = name};
    host_offer_levels(host, &(script_candidates){compare_level, .context = &search});
    if (search.found)
        return true;
    if (search.suggestion.best[0]) {
        return error_set(error, "no level '%s'; did you mean '%s'? The levels are: %s", name,
                         search.suggestion.best, search.names);
    }
    return error_set(error, "no level '%s'; the levels are: %s", name, search.names);
}

bool host_load_level(host *host, const char *name, error_message *error) {
    if (host->busy)
        return error_set(error, "a level cannot be loaded from a level's script or an overlay");
    char file[sizeof host->level + sizeof "levels/.lua"];
    snprintf(file, sizeof file, "levels/%s.lua", name);
    file_path path;
    if (!host_check_level(host, name, error) ||
        !file_join(&path, host->assets_dir.text, file, error))
        return false;

    TRACE_BEGIN(zone, "io", "load level");
    TRACE_LABEL(zone, "%s", name);
    host->busy = true;
    bool loaded = host->game->load_level(host->game_state, path.text, error);
    host->busy = false;
    TRACE_END(zone);
    if (!loaded)
        return false;
    snprintf(host->level, sizeof host->level, "%s", name);
    TRACE_INSTANT("level loaded");
    log_format(LOG_INFO, "Level %s loaded", host->level);
    CALL_HOOKS(host, level_changed, HOOK_CONTEXT, host->level)
    return true;
}
