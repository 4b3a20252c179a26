// Plays one scenario into a capture, and prints its truth as JSON for judge.sh.
#include "playing.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <weft/watch.h>

enum { MOST_SCENARIOS = 256 };

typedef struct scenario {
    const char *name;
    const char *kind;
    bool aside;
    void (*play)(void);
    const truth *declared;
} scenario;

static scenario scenarios[MOST_SCENARIOS];
static int scenario_count;

void add_scenario(const char *name, const char *kind, const char *file, void (*play)(void),
                  const truth *declared) {
    errno = ERANGE;
    require(scenario_count < MOST_SCENARIOS, "scenarios");
    const char *slash = strrchr(file, '/');
    bool aside = strncmp(slash ? slash + 1 : file, "aside_", 6) == 0;
    scenarios[scenario_count++] = (scenario){name, kind, aside, play, declared};
}

static void list_scenarios(bool aside) {
    for (int i = 0; i < scenario_count; i++) {
        if (scenarios[i].aside == aside) {
            printf("%s %s\n", scenarios[i].name, scenarios[i].kind);
        }
    }
}

static const scenario *find_scenario(const char *name) {
    for (int i = 0; i < scenario_count; i++) {
        if (strcmp(scenarios[i].name, name) == 0) {
            return &scenarios[i];
        }
    }
    return NULL;
}

// No text of a truth needs escaping.
static void print_text(const char *key, const char *text) {
    if (text) {
        printf("  \"%s\": \"%s\",\n", key, text);
    }
}

static void print_number(const char *key, int64_t number) {
    if (number) {
        printf("  \"%s\": %lld,\n", key, (long long)number);
    }
}

static void print_truth(const scenario *played, outcome measured, bool watched) {
    const truth *declared = played->declared;
    puts("{");
    print_text("name", played->name);
    print_text("kind", played->kind);
    print_text("cause", declared->cause);
    print_text("state", declared->state);
    print_text("track", declared->track);
    print_text("second", declared->second);
    print_text("second_state", declared->second_state);
    print_text("waits", declared->waits);
    print_text("around", declared->around);
    print_text("named", declared->named);
    print_text("noise", declared->noise);
    print_text("game_noise", GAME_NOISE);
    print_text("call", declared->call);
    print_text("call_file", declared->call_file);
    print_text("function", declared->function);
    print_number("faults", declared->faults);
    print_text("period", declared->period);
    print_number("first_frame", declared->first_frame);
    print_number("every", declared->every);
    print_number("frame", measured.frame);
    print_number("frame_ns", measured.frame_ns);
    print_number("median_ns", measured.median_ns);
    print_number("lost_ns", measured.lost_ns);
    printf("  \"aside\": %s,\n", played->aside ? "true" : "false");
    printf("  \"watched\": %s\n}\n", watched ? "true" : "false");
}

static int fail(const char *what) {
    fprintf(stderr, "scenarios: %s: %s\n", what, weft_last_error());
    return 2;
}

static int record(const scenario *chosen, const char *path, bool watched) {
    if (weft_init(NULL) != 0) {
        return fail("weft_init");
    }
    if (watched && weft_watch_start(NULL) != 0) {
        return fail("weft_watch_start");
    }
    outcome measured = play_game(chosen->name, chosen->declared, chosen->play);
    if (weft_save(path) != 0) {
        return fail(path);
    }
    weft_shutdown();
    print_truth(chosen, measured, watched);
    return 0;
}

int main(int argc, char **argv) {
    if (argc == 2 && (strcmp(argv[1], "--list") == 0 || strcmp(argv[1], "--list-aside") == 0)) {
        list_scenarios(strcmp(argv[1], "--list-aside") == 0);
        return 0;
    }
    bool watched = argc == 4 && strcmp(argv[3], "--watch") == 0;
    if (argc != 3 && !watched) {
        fputs("Usage: scenarios NAME OUT.weft [--watch] | --list | --list-aside\n", stderr);
        return 2;
    }
    const scenario *chosen = find_scenario(argv[1]);
    if (!chosen) {
        fprintf(stderr, "scenarios: none is named '%s'; --list names them\n", argv[1]);
        return 2;
    }
    return record(chosen, argv[2], watched);
}
