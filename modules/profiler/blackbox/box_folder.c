// A file is named blackbox-DATE-TIME-PROCESS-PROGRAM.weft, in UTC, so names sort by age.
#include "blackbox/box_folder.h"

#include "base/error.h"
#include "base/file_system.h"
#include "base/privacy.h"
#include "base/sort.h"
#include "base/text.h"
#include "blackbox/box_system.h"
#include "capture/death_records.h"
#include "capture/machine.h"

enum { BOX_NAME_SIZE = 96, MOST_BOX_FILES = 1000 };

typedef struct box_entry {
    char name[BOX_NAME_SIZE];
    uint64_t bytes;
} box_entry;

typedef struct box_survey {
    const weft_box_folder *folder;
    WEFT_ARRAY(box_entry) files; // oldest first
} box_survey;

bool weft_box_folder_open(weft_box_folder *folder, weft_memory *memory, const char *path,
                          const char *program) {
    folder->memory = memory;
    weft_text_copy(folder->program, sizeof folder->program, program && *program ? program : "run");
    for (char *at = folder->program; *at; at++) {
        const bool is_plain = (unsigned char)*at > 0x7f || weft_secret_span(at);
        *at = (char)(is_plain ? *at : '_');
    }
    if (!weft_folder_create(path) || !weft_box_folder_locate(path, folder->path)) {
        return false;
    }
    return strlen(folder->path) < WEFT_PATH_SIZE - 2 * BOX_NAME_SIZE - 2 ||
           weft_fail("the path is too long: %.80s...", path);
}

static void path_in_box_folder(const weft_box_folder *folder, const char *name, const char *ending,
                               char out[WEFT_PATH_SIZE]) {
    snprintf(out, WEFT_PATH_SIZE, "%.*s/%.*s%.*s", WEFT_PATH_SIZE - 2 * BOX_NAME_SIZE - 2,
             folder->path, BOX_NAME_SIZE, name, BOX_NAME_SIZE, ending);
}

void weft_box_folder_name(const weft_box_folder *folder, char path[WEFT_PATH_SIZE],
                          char spare[WEFT_PATH_SIZE]) {
    weft_details now = {0};
    weft_details_describe_machine(&now);
    const char *spelt = weft_details_get(&now, "date");
    char name[BOX_NAME_SIZE], date[24] = "";
    for (size_t length = 0; spelt && *spelt && length + 1 < sizeof date; spelt++) {
        if (!strchr("-:Z", *spelt)) {
            date[length++] = (char)(*spelt == 'T' ? '-' : *spelt);
        }
    }
    unsigned long process = weft_process_number();
    do { // containers give the same number to many processes
        snprintf(name, sizeof name, "blackbox-%s-%lu-%s", date, process++, folder->program);
        path_in_box_folder(folder, name, ".weft", path);
        path_in_box_folder(folder, name, ".part", spare);
    } while (weft_file_exists(path) || weft_file_exists(spare));
}

// What follows the numbers in a black box's name, or NULL for any other name.
static const char *program_in_box_name(const char *name) {
    if (strncmp(name, "blackbox-", strlen("blackbox-")) != 0 || strlen(name) >= BOX_NAME_SIZE) {
        return NULL;
    }
    name += strlen("blackbox-");
    for (int number = 0; number < 3; number++) {
        const size_t digits = strspn(name, "0123456789");
        if (!digits || name[digits] != '-') {
            return NULL;
        }
        name += digits + 1;
    }
    return name;
}

static void examine_box_file(void *context, const char *name) {
    box_survey *survey = context;
    char path[WEFT_PATH_SIZE];
    box_entry entry;
    path_in_box_folder(survey->folder, name, "", path);
    if (program_in_box_name(name) &&
        weft_file_starts_with(path, WEFT_CAPTURE_MAGIC, &entry.bytes)) {
        weft_text_copy(entry.name, sizeof entry.name, name);
        (void)weft_array_append(survey->folder->memory, &survey->files, entry);
    }
}

static int compare_box_files(const void *a, const void *b, void *context) {
    (void)context;
    return strcmp(((const box_entry *)a)->name, ((const box_entry *)b)->name);
}

static box_survey survey_box_folder(const weft_box_folder *folder) {
    box_survey survey = {.folder = folder};
    weft_folder_list(folder->path, examine_box_file, &survey);
    (void)weft_array_sort(folder->memory, &survey.files, compare_box_files, NULL);
    return survey;
}

static bool box_is_of_death(const char *path) {
    uint64_t size;
    FILE *file = weft_file_open(path, &size);
    const bool has_died = file && !weft_machine_is_writing(file) && !weft_box_was_outlived(file);
    if (file) {
        fclose(file);
    }
    return has_died;
}

// A file lists the deaths that the start before found.
void weft_box_folder_take_death(const weft_box_folder *folder, char out[WEFT_PATH_SIZE]) {
    char list[WEFT_PATH_SIZE], path[WEFT_PATH_SIZE], ending[BOX_NAME_SIZE];
    path_in_box_folder(folder, ".seen-", folder->program, list);
    snprintf(ending, sizeof ending, "%s.weft", folder->program);
    weft_buffer seen = {.memory = folder->memory}, found = seen;
    if (weft_file_exists(list)) {
        weft_file_read(list, (size_t)16 * MOST_BOX_FILES * BOX_NAME_SIZE, &seen);
    }
    box_survey survey = survey_box_folder(folder);
    out[0] = 0;
    for (size_t i = 0; i < survey.files.count; i++) {
        const char *name = survey.files.items[i].name;
        path_in_box_folder(folder, name, "", path);
        const bool is_own = strcmp(program_in_box_name(name), ending) == 0;
        const bool is_new = is_own && !strstr(weft_buffer_text(&seen), name);
        if (!is_own || (is_new && !box_is_of_death(path))) {
            continue;
        }
        weft_buffer_printf(&found, "%s\n", name);
        if (is_new && !(*out && weft_file_is_newer(out, path))) {
            memcpy(out, path, sizeof path);
        }
    }
    if (*out) {
        weft_file_write(list, found.bytes.items, found.bytes.count);
    }
    weft_array_release(folder->memory, &survey.files);
    weft_buffer_release(&seen);
    weft_buffer_release(&found);
}

void weft_box_folder_prune(const weft_box_folder *folder, const char *own, uint64_t bytes) {
    box_survey survey = survey_box_folder(folder);
    const size_t stem = strlen(own) - strlen(".weft");
    uint64_t later_bytes = 0;
    for (size_t i = survey.files.count; i-- > 0;) {
        const box_entry *file = &survey.files.items[i];
        char path[WEFT_PATH_SIZE];
        path_in_box_folder(folder, file->name, "", path);
        if (strncmp(path, own, stem) == 0) {
            continue;
        }
        const bool is_spare = weft_path_ends_in(path, ".part");
        const bool makes_way =
            later_bytes + file->bytes > bytes || survey.files.count - i > MOST_BOX_FILES;
        if (is_spare || (makes_way && weft_path_ends_in(path, ".weft"))) {
            weft_file_prune(path, WEFT_CAPTURE_MAGIC);
        }
        later_bytes += is_spare && !weft_file_exists(path) ? 0 : file->bytes;
    }
    weft_array_release(folder->memory, &survey.files);
}
