// Finds a side's captures, and keeps of each only what a comparison needs.
#include "cli/compare_sides.h"

#include "base/error.h"
#include "base/path_kind.h"
#include "base/sort.h"
#include "cli/files.h"
#include "saving/whole_run.h"

typedef WEFT_ARRAY(weft_run_profile) compared_side;

static bool read_run(weft_run_profile *run, weft_memory *memory, const arguments *arguments,
                     input *input) {
    if (arguments->given[OPTION_CHECK] && !weft_whole_run_is_latest(input->path)) {
        return false;
    }
    if (!input_open(input, arguments, input->path)) {
        return false;
    }
    if (!weft_run_profile_read(run, memory, input->recording, input->range, input->section)) {
        return false;
    }
    run->details = input->capture->details;
    input_warn(input);
    return weft_run_profile_is_long_enough(run);
}

static bool load_run(compared_side *side, weft_memory *memory, const arguments *arguments,
                     const char *path) {
    if (!weft_array_append(memory, side, (weft_run_profile){0})) {
        return weft_fail("cannot load %s: out of memory", path);
    }
    input input = {.path = path};
    const bool loaded = read_run(&side->items[side->count - 1], memory, arguments, &input);
    input_close(&input);
    return loaded;
}

typedef struct run_listing {
    const char *folder;
    weft_buffer paths; // each followed by a zero
    WEFT_ARRAY(size_t) offsets;
} run_listing;

// Hidden files are left out, as a shell does: macOS puts a "._NAME" beside each file it copies.
// So are the files that a stream moved out of its way, which may be of any build.
static bool is_capture_name(const char *name) {
    return name[0] != '.' && !strstr(name, ".earlier-") && weft_path_ends_in(name, ".weft");
}

static void list_run(void *context, const char *name) {
    run_listing *listing = context;
    if (!is_capture_name(name)) {
        return;
    }
    if (!weft_array_append(listing->paths.memory, &listing->offsets, listing->paths.bytes.count)) {
        listing->paths.failed = true;
    }
    const bool has_slash = listing->folder[strlen(listing->folder) - 1] == '/';
    weft_buffer_printf(&listing->paths, "%s%s", listing->folder, has_slash ? "" : "/");
    weft_buffer_append(&listing->paths, name, strlen(name) + 1);
}

static int compare_run_paths(const void *a, const void *b, void *paths) {
    return strcmp((char *)paths + *(const size_t *)a, (char *)paths + *(const size_t *)b);
}

static bool list_runs(run_listing *listing) {
    weft_folder_list(listing->folder, list_run, listing);
    if (listing->paths.failed || !weft_array_sort(listing->paths.memory, &listing->offsets,
                                                  compare_run_paths, listing->paths.bytes.items)) {
        return weft_fail("cannot list %s: out of memory", listing->folder);
    }
    return listing->offsets.count ||
           weft_fail("the folder %s has no runs: no file in it ends in .weft", listing->folder);
}

static bool compared_side_load(compared_side *side, weft_memory *memory, const arguments *arguments,
                               const char *path) {
    const weft_path_kind kind = weft_path_kind_of(path);
    if (kind == WEFT_PATH_SHUT_FOLDER) {
        return false;
    }
    if (kind == WEFT_PATH_OTHER) {
        return load_run(side, memory, arguments, path);
    }
    run_listing listing = {.folder = path, .paths.memory = memory};
    bool loaded = list_runs(&listing);
    for (size_t i = 0; loaded && i < listing.offsets.count; i++) {
        const char *run = listing.paths.bytes.items + listing.offsets.items[i];
        loaded = load_run(side, memory, arguments, run);
    }
    weft_array_release(memory, &listing.offsets);
    weft_buffer_release(&listing.paths);
    return loaded;
}

static void compared_side_release(compared_side *side, weft_memory *memory) {
    for (size_t i = 0; i < side->count; i++) {
        weft_run_profile_release(&side->items[i]);
    }
    weft_array_release(memory, side);
}

static bool judge_sides(compared_side sides[2], weft_compared_runs *runs, weft_memory *memory,
                        const arguments *arguments) {
    for (int i = 0; i < 2; i++) {
        if (!compared_side_load(&sides[i], memory, arguments, arguments->files[i])) {
            return false;
        }
        runs->runs[i] = sides[i].items;
        runs->run_counts[i] = sides[i].count;
    }
    const double least_percent = arguments->given[OPTION_MIN_CHANGE] ? (double)arguments->min_change
                                                                     : WEFT_USUAL_CHANGE_PERCENT;
    return weft_compared_runs_judge(runs, memory, least_percent);
}

int compared_sides_use(const arguments *arguments,
                       int (*use)(const weft_compared_runs *, const struct arguments *)) {
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    compared_side sides[2] = {{0}};
    weft_compared_runs runs = {0};
    const bool judged = judge_sides(sides, &runs, &memory, arguments);
    const int status = judged ? use(&runs, arguments) : STATUS_BAD_INPUT;
    weft_compared_runs_release(&runs);
    compared_side_release(&sides[0], &memory);
    compared_side_release(&sides[1], &memory);
    return status;
}
