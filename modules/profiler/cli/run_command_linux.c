// weft run: sets up the environment for libweft-run.so, and then becomes the program. So the
// program's process number, signals and exit status need no passing on.
#include "base/error.h"
#include "base/file.h"
#include "cli/command_line.h"
#include "cli/terminal.h"
#include "run/wishes.h"
#include "saving/whole_run.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, MOST_LINES = 256 };

typedef struct run_wishes {
    const char *capture, *frames, *screenshot;
    const char *lines[MOST_LINES];
    int line_count;
    bool help;
    char **program;
} run_wishes;

static bool take_once(const char **wish, const char *option) {
    if (*wish) {
        return weft_fail("--%s is given twice", option);
    }
    *wish = optarg;
    return *optarg || weft_fail("--%s needs a value", option);
}

static bool take_run_option(int code, const char *word, run_wishes *wishes) {
    switch (code) {
    case 'c':
        return take_once(&wishes->capture, "capture");
    case 'f':
        return take_once(&wishes->frames, "frames");
    case 's':
        return take_once(&wishes->screenshot, "screenshot");
    case 'e':
        if (wishes->line_count == MOST_LINES) {
            return weft_fail("--exec may be given up to %d times", MOST_LINES);
        }
        wishes->lines[wishes->line_count++] = optarg;
        return true;
    case 'h':
        wishes->help = true;
        return true;
    case ':':
        return weft_fail("%s needs a value", word);
    default:
        return weft_fail("unknown option %s; put the program's own options after its name", word);
    }
}

static bool read_wishes(int count, char **words, run_wishes *wishes) {
    static const struct option options[] = {{"capture", required_argument, NULL, 'c'},
                                            {"frames", required_argument, NULL, 'f'},
                                            {"screenshot", required_argument, NULL, 's'},
                                            {"exec", required_argument, NULL, 'e'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int code, at = 1; (code = getopt_long(count, words, "+:h", options, NULL)) != -1;
         at = optind) {
        if (!take_run_option(code, words[at], wishes)) {
            return false;
        }
    }
    wishes->program = words + optind;
    return wishes->help || *wishes->program ||
           weft_fail("run needs a program, as in `weft run -- ./game`");
}

static bool check_wishes(const run_wishes *wishes) {
    static weft_new_file file;
    const char *frames = wishes->frames;
    if (frames) {
        const size_t digits = strspn(frames, "0123456789");
        if (frames[digits] || digits > 18 || !strtoull(frames, NULL, 10)) {
            return weft_fail("--frames takes a number from 1, not \"%.100s\"", frames);
        }
    }
    if (wishes->screenshot && !weft_path_ends_in(wishes->screenshot, ".png")) {
        return weft_fail("--screenshot takes a .png file, not \"%.100s\"", wishes->screenshot);
    }
    if (wishes->screenshot && !weft_new_file_check(&file, wishes->screenshot, WEFT_FILE_OTHER)) {
        return false;
    }
    return !wishes->capture || weft_whole_run_check(wishes->capture);
}

// ---- The environment -------------------------------------------------------------------------

static bool set_variable(const char *name, const char *first, const char *between,
                         const char *second) {
    char *value;
    if (asprintf(&value, "%s%s%s", first, *first && *second ? between : "", second) < 0) {
        return weft_fail("out of memory");
    }
    const bool is_set = setenv(name, value, 1) == 0;
    free(value);
    return is_set || weft_fail("cannot set %s: %s", name, strerror(errno));
}

static const char *variable_or_empty(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static bool append_to_list(const char *name, const char *item) {
    return set_variable(name, variable_or_empty(name), ":", item);
}

static bool set_or_unset(const char *name, const char *value) {
    return value ? set_variable(name, value, "", "") : unsetenv(name) == 0;
}

// The program may change its folder.
static bool set_path(const char *name, const char *path) {
    char here[WEFT_PATH_SIZE];
    if (!path || *path == '/') {
        return set_or_unset(name, path);
    }
    if (!getcwd(here, sizeof here)) {
        return weft_fail("cannot find the current folder: %s", strerror(errno));
    }
    return set_variable(name, here, "/", path);
}

static bool pass_wishes(const run_wishes *wishes) {
    char text[WEFT_PATH_SIZE];
    uint64_t chance = 0;
    bool passed = getrandom(&chance, sizeof chance, 0) > 0 || weft_fail("%s", strerror(errno));
    const char *scratch = variable_or_empty("TMPDIR");
    snprintf(text, sizeof text, "%s/weft-run-%016" PRIx64, *scratch ? scratch : P_tmpdir, chance);
    passed &= set_path(WEFT_RUN_TALLY, text);
    snprintf(text, sizeof text, "%d", (int)getpid());
    passed &= set_or_unset(WEFT_RUN_ROOT, text);
    passed &= set_path(WEFT_RUN_CAPTURE, wishes->capture);
    passed &= set_path(WEFT_RUN_SCREENSHOT, wishes->screenshot);
    passed &= set_or_unset(WEFT_RUN_FRAMES, wishes->frames);
    for (int i = 0; i <= wishes->line_count; i++) {
        snprintf(text, sizeof text, WEFT_RUN_EXEC, i);
        passed &= set_or_unset(text, i < wishes->line_count ? wishes->lines[i] : NULL);
    }
    return passed;
}

// It is beside this program where that was built, and in lib/weft where that is installed.
static bool find_library_folder(char folder[WEFT_PATH_SIZE]) {
    static const char *const places[] = {"run", "../lib/weft"};
    char own[WEFT_PATH_SIZE], path[2 * WEFT_PATH_SIZE];
    if (!realpath("/proc/self/exe", own)) {
        return weft_fail("cannot find where `weft` is: %s", strerror(errno));
    }
    *strrchr(own, '/') = '\0';
    for (size_t i = 0; i < WEFT_COUNT_OF(places); i++) {
        snprintf(path, sizeof path, "%s/%s/" WEFT_RUN_LIBRARY, own, places[i]);
        if (realpath(path, folder)) {
            *strrchr(folder, '/') = '\0';
            return !strpbrk(folder, ":;$") ||
                   weft_fail("the loader cannot take a path with any of :;$ in it, as %s has",
                             folder);
        }
    }
    return weft_fail("cannot find %s", path);
}

// Other preloads keep their place ahead of it. Vulkan's loader finds it as an implicit layer, since
// it warns the program of one that is named in the environment.
static bool pass_library(void) {
    char folder[WEFT_PATH_SIZE], path[WEFT_PATH_SIZE + sizeof WEFT_RUN_LIBRARY];
    if (!find_library_folder(folder)) {
        return false;
    }
    snprintf(path, sizeof path, "%s/" WEFT_RUN_LIBRARY, folder);
    const bool has_space = strchr(folder, ' '); // which would end an item of LD_PRELOAD
    bool passed = append_to_list("LD_PRELOAD", has_space ? WEFT_RUN_LIBRARY : path);
    passed &= !has_space || append_to_list("LD_LIBRARY_PATH", folder);
    const char *shared = variable_or_empty("XDG_DATA_DIRS");
    passed &= set_variable("XDG_DATA_DIRS", *shared ? shared : "/usr/local/share:/usr/share", ":",
                           folder);
    // AddressSanitizer otherwise refuses to start behind any preload.
    passed &= append_to_list("ASAN_OPTIONS", "verify_asan_link_order=0");
    return passed;
}

static int become_program(const run_wishes *wishes) {
    char room[WEFT_PATH_SIZE];
    const char *name = wishes->program[0];
    const char *path = weft_run_find_program(name, room, sizeof room);
    const char *obstacle = path ? weft_run_obstacle(path) : NULL;
    if (obstacle) {
        terminal_say("%s runs without Weft, because %s", name, obstacle);
    } else if (!pass_library() || !pass_wishes(wishes)) {
        return STATUS_BAD_INPUT;
    }
    execvp(name, wishes->program);
    const int failure = errno;
    terminal_say("cannot run %s: %s", name, strerror(failure));
    return failure == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

static int run_program(int count, char **words) {
    run_wishes wishes = {0};
    if (!read_wishes(count, words, &wishes) || !check_wishes(&wishes)) {
        return STATUS_BAD_INPUT;
    }
    if (wishes.help) {
        command_print_help(&run_program_command);
        return STATUS_FINE;
    }
    return become_program(&wishes);
}

const command run_program_command = {
    .name = "run",
    .usage = "[OPTIONS] -- PROGRAM [ARGUMENT]...",
    .summary = "put the overlay, the console and F4 into a program that was not built for Weft",
    .description =
        "Runs a program that draws with SDL2, OpenGL or Vulkan. F1 shows the overlay, F4 "
        "explains\na slow frame, and the key left of 1 opens the console. The exit "
        "status is the program's.",
    .own_options =
        "      --capture FILE     save the whole run, as a .weft file or a web page\n"
        "      --frames N         end the program after N frames\n"
        "      --screenshot FILE  save the last frame, with the overlay, as a .png file\n"
        "      --exec LUA         run a console line at the first frame; may be repeated\n"
        "  -h, --help             show this help\n",
    .run_words = run_program,
};
