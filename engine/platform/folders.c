// Finds the assets and the user's folder.
#include "engine/platform/folders.h"

#include "base/file.h"
#include "engine/platform/process.h"

#include <SDL.h>

static bool is_separator(char character) {
    return character == '/' || character == '\\';
}

static bool set_folder(file_path *path, const char *folder, error_message *error) {
    size_t length = SDL_strlcpy(path->text, folder, sizeof path->text);
    if (length >= sizeof path->text)
        return error_set(error, "path too long: %s", folder);
    while (length > 1 && is_separator(path->text[length - 1]))
        path->text[--length] = '\0';
    return true;
}

static bool holds_levels(const file_path *assets) {
    file_path levels;
    error_message ignored;
    return file_join(&levels, assets->text, "levels", &ignored) && weft_file_exists(levels.text);
}

// Shortens `folder` as it climbs.
static bool search_upwards(file_path *path, char *folder, error_message *error) {
    for (size_t end = SDL_strlen(folder); end-- > 0;) {
        if (!is_separator(folder[end]))
            continue;
        folder[end] = '\0';
        if (file_join(path, folder, "share/weft/assets", error) && holds_levels(path))
            return true;
        if (file_join(path, folder, "assets", error) && holds_levels(path))
            return true;
    }
    return false;
}

bool folders_find_assets(file_path *path, error_message *error) {
    const char *chosen = process_get_variable("WEFT_ASSETS");
    if (chosen && chosen[0]) {
        return set_folder(path, chosen, error) &&
               (holds_levels(path) ||
                error_set(error, "WEFT_ASSETS is %s, which has no levels folder", chosen));
    }
    char *program_folder = SDL_GetBasePath();
    bool found = program_folder && search_upwards(path, program_folder, error);
    SDL_free(program_folder);
    return found || error_set(error, "cannot find the game's assets; set WEFT_ASSETS");
}

static bool make_folder(const file_path *folder, error_message *error) {
    if (!weft_folder_create(folder->text))
        return error_from_base(error);
    file_path inside;
    if (!file_join(&inside, folder->text, ".", error))
        return false;
    return weft_file_exists(inside.text) || error_set(error, "%s is not a folder", folder->text);
}

bool folders_find_user(file_path *path, const char *chosen, error_message *error) {
    if (chosen)
        return set_folder(path, chosen, error) && make_folder(path, error);
    char *preferred = SDL_GetPrefPath("", "weft");
    if (!preferred)
        return error_set(error, "no folder for settings (%s); pass --user-dir", SDL_GetError());
    bool found = set_folder(path, preferred, error);
    SDL_free(preferred);
    return found;
}
