// Where presets live, and how a name becomes a file name that is safe on every system.
#include "script/preset.h"

#include "base/error.h"
#include "base/sort.h"
#include "base/text.h"
#include "script/any_case.h"

static const char preset_extension[] = ".lua";

static int hex_digit(char digit) {
    const char *digits = "0123456789ABCDEF", *found = digit ? strchr(digits, digit) : NULL;
    return found ? (int)(found - digits) : -1;
}

static bool is_escape(const char *text) {
    return text[0] == '%' && hex_digit(text[1]) >= 0 && hex_digit(text[2]) >= 0;
}

static bool is_windows_device(const char *name) {
    static const char *const devices[] = {"con", "prn", "aux", "nul", "com?", "lpt?"};
    char stem[5] = {0};
    const size_t length = strcspn(name, ".");
    for (size_t i = 0; length < sizeof stem && i < length; i++) {
        stem[i] = (char)(name[i] | 0x20);
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(devices); i++) {
        if (weft_text_matches(devices[i], stem) &&
            (!stem[3] || (stem[3] >= '0' && stem[3] <= '9'))) {
            return true;
        }
    }
    return false;
}

// Writes as %XX each byte that could leave the folder or that some file system refuses.
static bool encode_name(const char *name, char out[WEFT_FILE_NAME_SIZE]) {
    size_t length = 0;
    for (const char *at = name, *end = name + strlen(name); at < end;) {
        const char *start = at;
        const uint32_t code = weft_text_next(&at, end);
        const bool escaped = code < 0x20 || code == 0x7f || (code >= 0x80 && at == start + 1) ||
                             strchr("/\\:*?\"<>|", *start) || is_escape(start) ||
                             ((start == name || at == end) && (code == '.' || code == ' ')) ||
                             (start == name && is_windows_device(name));
        const size_t room = WEFT_FILE_NAME_SIZE - length;
        length +=
            (size_t)(escaped ? snprintf(out + length, room, "%%%02X", (unsigned char)*start)
                             : snprintf(out + length, room, "%.*s", (int)(at - start), start));
        if (length >= WEFT_FILE_NAME_SIZE) {
            *out = 0;
            return weft_fail("the name \"%.40s...\" is too long: its file name may take %d bytes",
                             name, WEFT_FILE_NAME_SIZE - 1);
        }
    }
    out[length] = 0;
    return true;
}

static void decode_name(const char *file, size_t length, char *out) {
    for (const char *end = file + length; file < end; file += is_escape(file) ? 3 : 1) {
        *out++ = (char)(is_escape(file) ? hex_digit(file[1]) * 16 + hex_digit(file[2]) : *file);
    }
    *out = 0;
}

// False if there is no such place.
static bool folder_of_place(const weft_presets *presets, weft_preset_place place,
                            char out[WEFT_PATH_SIZE]) {
    const char *root = weft_preset_is_own(place) ? presets->user_dir : presets->assets_dir;
    const bool global = place >= WEFT_PRESET_USER_GLOBAL;
    snprintf(out, WEFT_PATH_SIZE, "%s/presets%s%s", root, global ? "" : "/",
             global ? "" : presets->level_folder);
    if (!*root || (!global && !*presets->level_folder)) {
        return false;
    }
    weft_path_take_case(out, global ? 1 : 2); // a name that could be either of two stays as it is
    return true;
}

static void set_preset_path(weft_presets *presets, const char *folder, const char *file) {
    snprintf(presets->path, sizeof presets->path, "%.3000s/%s%s", folder, file, preset_extension);
}

static bool check_preset_name(const weft_presets *presets, const char *name,
                              char file[WEFT_FILE_NAME_SIZE]) {
    if (!presets->overlay) {
        return weft_fail("this program has no overlay, so it has no presets");
    }
    return *name ? encode_name(name, file) : weft_fail("a preset's name cannot be empty");
}

// Sets `path` to the first place that has the preset, and returns it, or WEFT_PRESET_PLACES.
static weft_preset_place find_preset(weft_presets *presets, const char *file, bool only_own) {
    weft_preset_place place = 0;
    for (char folder[WEFT_PATH_SIZE]; place < WEFT_PRESET_PLACES; place++) {
        if ((!only_own || weft_preset_is_own(place)) && folder_of_place(presets, place, folder)) {
            set_preset_path(presets, folder, file);
            if (!only_own && strcmp(file, "default") == 0) { // it is found unasked, or not at all
                weft_path_take_case(presets->path, 1);
            }
            if (weft_file_exists(presets->path)) {
                break;
            }
        }
    }
    return place;
}

bool weft_presets_init(weft_presets *presets, weft_memory *memory, weft_overlay *overlay,
                       const char *user_dir, const char *assets_dir) {
    *presets = (weft_presets){.memory = memory, .overlay = overlay, .unknown.memory = memory};
    user_dir = user_dir ? user_dir : "";
    assets_dir = assets_dir ? assets_dir : "";
    return (weft_text_copy(presets->user_dir, sizeof presets->user_dir, user_dir) ==
                strlen(user_dir) &&
            weft_text_copy(presets->assets_dir, sizeof presets->assets_dir, assets_dir) ==
                strlen(assets_dir)) ||
           weft_fail("a folder's path may take %zu bytes", sizeof presets->user_dir - 1);
}

void weft_presets_release(weft_presets *presets) {
    weft_buffer_release(&presets->unknown);
}

bool weft_presets_exists(weft_presets *presets, const char *name) {
    char file[WEFT_FILE_NAME_SIZE];
    return check_preset_name(presets, name, file) &&
           find_preset(presets, file, false) != WEFT_PRESET_PLACES;
}

// Reads `path`, and applies it if `overlay` is given. On success `*unknown` is replaced.
static bool read_preset_file(weft_presets *presets, weft_overlay *overlay, weft_buffer *unknown) {
    weft_preset_reading reading = {
        overlay, {.memory = presets->memory}, {.memory = presets->memory}};
    const bool done = weft_data_load(presets->memory, presets->path, weft_preset_read, &reading);
    if (done && overlay && reading.warnings.bytes.count && presets->warn) {
        reading.warnings.bytes.count--; // the last newline
        presets->warn(presets->warn_context, weft_buffer_text(&reading.warnings));
    }
    weft_buffer_release(done ? unknown : &reading.unknown);
    *unknown = done ? reading.unknown : *unknown;
    weft_buffer_release(&reading.warnings);
    return done;
}

bool weft_presets_load(weft_presets *presets, const char *name) {
    char file[WEFT_FILE_NAME_SIZE];
    if (!check_preset_name(presets, name, file)) {
        return false;
    }
    if (find_preset(presets, file, false) == WEFT_PRESET_PLACES) {
        return weft_fail("no preset is named \"%s\"", name);
    }
    return read_preset_file(presets, presets->overlay, &presets->unknown);
}

bool weft_presets_enter_level(weft_presets *presets, const char *level) {
    char before[WEFT_FILE_NAME_SIZE];
    memcpy(before, presets->level_folder, sizeof before);
    if (!encode_name(level, presets->level_folder)) {
        return false;
    }
    const bool is_first = !presets->has_entered_level;
    const bool again = !is_first && strcmp(before, presets->level_folder) == 0;
    presets->has_entered_level = true;
    const bool has_default = weft_presets_exists(presets, "default");
    if (again) {
        weft_buffer unknown = {.memory = presets->memory};
        const bool readable = !has_default || read_preset_file(presets, NULL, &unknown);
        weft_buffer_release(&unknown);
        return readable;
    }
    if (has_default) {
        return weft_presets_load(presets, "default");
    }
    if (is_first && presets->keeps_first_view) {
        return true;
    }
    if (presets->overlay) {
        weft_preset_apply_initial(presets->overlay);
    }
    weft_buffer_release(&presets->unknown);
    return true;
}

static void keep_preset_comments(const weft_data *data, void *out) {
    weft_data_write_comments(data, WEFT_PRESET_HEADING, out);
}

static bool write_preset_file(weft_presets *presets, weft_buffer *unknown) {
    weft_buffer text = {.memory = presets->memory};
    if (weft_file_exists(presets->path) &&
        !weft_data_load(presets->memory, presets->path, keep_preset_comments, &text)) {
        weft_buffer_release(&text);
        return false;
    }
    weft_preset_write(presets->overlay, weft_buffer_text(unknown), &text);
    const bool done = text.failed ? weft_fail("cannot write %s: out of memory", presets->path)
                      : text.bytes.count > WEFT_MAX_DATA_FILE
                          ? weft_fail("cannot write %s: a preset may take %d KiB", presets->path,
                                      WEFT_MAX_DATA_FILE >> 10)
                          : weft_file_write(presets->path, text.bytes.items, text.bytes.count);
    weft_buffer_release(&text);
    return done;
}

bool weft_presets_save(weft_presets *presets, const char *name, bool global) {
    char file[WEFT_FILE_NAME_SIZE], folder[WEFT_PATH_SIZE];
    if (!check_preset_name(presets, name, file)) {
        return false;
    }
    global |= !*presets->level_folder;
    if (!folder_of_place(presets, global ? WEFT_PRESET_USER_GLOBAL : WEFT_PRESET_USER_LEVEL,
                         folder)) {
        return weft_fail("this program has no user folder to save presets in");
    }
    set_preset_path(presets, folder, file);
    weft_buffer kept = {.memory = presets->memory};
    if (weft_file_exists(presets->path) && !read_preset_file(presets, NULL, &kept)) {
        return weft_fail(
            "not saved over a file that cannot be read; mend it, or delete it first: %s",
            weft_last_error());
    }
    const bool done = weft_folder_create(folder) &&
                      write_preset_file(presets, kept.bytes.count ? &kept : &presets->unknown);
    weft_buffer_release(&kept);
    return done;
}

bool weft_presets_delete(weft_presets *presets, const char *name) {
    char file[WEFT_FILE_NAME_SIZE];
    if (!check_preset_name(presets, name, file)) {
        return false;
    }
    if (find_preset(presets, file, true) != WEFT_PRESET_PLACES) {
        return weft_file_remove(presets->path);
    }
    return weft_presets_exists(presets, name)
               ? weft_fail("the preset \"%s\" ships with the game, and cannot be deleted", name)
               : weft_fail("no preset is named \"%s\"", name);
}

typedef struct listed_preset {
    char name[WEFT_FILE_NAME_SIZE];
    weft_preset_place place;
} listed_preset;

typedef struct preset_listing {
    weft_memory *memory;
    weft_preset_place place;
    WEFT_ARRAY(listed_preset) found;
    bool failed;
} preset_listing;

static void list_preset_file(void *context, const char *file) {
    preset_listing *listing = context;
    const size_t length = strlen(file) - (sizeof preset_extension - 1); // wraps if it is shorter
    if (length == 0 || length >= WEFT_FILE_NAME_SIZE ||
        strcmp(file + length, preset_extension) != 0) {
        return;
    }
    listed_preset preset = {.place = listing->place};
    char encoded[WEFT_FILE_NAME_SIZE];
    decode_name(file, length, preset.name);
    // A file that no name leads to, such as an editor's hidden copy, is not a preset.
    if (encode_name(preset.name, encoded) && strlen(encoded) == length &&
        strncmp(encoded, file, length) == 0) {
        listing->failed |= !weft_array_append(listing->memory, &listing->found, preset);
    }
}

static int compare_preset_names(const void *a, const void *b, void *context) {
    (void)context;
    return strcmp(((const listed_preset *)a)->name, ((const listed_preset *)b)->name);
}

bool weft_presets_list(weft_presets *presets,
                       void (*visit)(void *, const char *, weft_preset_place), void *context) {
    preset_listing listing = {.memory = presets->memory};
    for (char folder[WEFT_PATH_SIZE]; listing.place < WEFT_PRESET_PLACES; listing.place++) {
        if (folder_of_place(presets, listing.place, folder)) {
            weft_folder_list(folder, list_preset_file, &listing);
        }
    }
    const bool done = !listing.failed &&
                      weft_array_sort(presets->memory, &listing.found, compare_preset_names, NULL);
    for (size_t i = 0; done && i < listing.found.count; i++) {
        const listed_preset *preset = &listing.found.items[i];
        if (i == 0 || strcmp(preset[-1].name, preset->name) != 0) {
            visit(context, preset->name, preset->place);
        }
    }
    weft_array_release(presets->memory, &listing.found);
    return done || weft_fail("cannot list the presets: out of memory");
}

typedef struct level_listing {
    preset_listing levels;
    const char *root, *file;
} level_listing;

static void list_level_folder(void *context, const char *folder) {
    level_listing *listing = context;
    char path[WEFT_PATH_SIZE];
    snprintf(path, sizeof path, "%.3000s/%.300s/%s%s", listing->root, folder, listing->file,
             preset_extension);
    if (*folder != '.' && strlen(folder) < WEFT_FILE_NAME_SIZE && weft_file_exists(path)) {
        listed_preset level = {0};
        decode_name(folder, strlen(folder), level.name);
        (void)weft_array_append(listing->levels.memory, &listing->levels.found, level);
    }
}

void weft_presets_list_levels(weft_presets *presets, const char *name,
                              void (*visit)(void *, const char *), void *context) {
    char file[WEFT_FILE_NAME_SIZE], root[WEFT_PATH_SIZE];
    if (!encode_name(name, file)) {
        return;
    }
    level_listing listing = {{.memory = presets->memory}, root, file};
    for (weft_preset_place place = WEFT_PRESET_USER_GLOBAL; place < WEFT_PRESET_PLACES; place++) {
        if (folder_of_place(presets, place, root)) {
            weft_folder_list(root, list_level_folder, &listing);
        }
    }
    (void)weft_array_sort(presets->memory, &listing.levels.found, compare_preset_names, NULL);
    for (size_t i = 0; i < listing.levels.found.count; i++) {
        const listed_preset *level = &listing.levels.found.items[i];
        if (i == 0 || strcmp(level[-1].name, level->name) != 0) {
            visit(context, level->name);
        }
    }
    weft_array_release(presets->memory, &listing.levels.found);
}
