// A process that becomes another program, as a launcher does, or a game that restarts itself.
#include "base/compiler.h"
#include "base/file.h"
#include "run/hooks.h"
#include "run/outputs.h"
#include "run/process.h"
#include "run/wishes.h"

#include <errno.h>
#include <stdarg.h>
#include <unistd.h>

// Returns whether it ended a recording.
static bool prepare_for_exec(const char *path) {
    if (!path || access(path, X_OK) != 0) {
        return false;
    }
    weft_run_judge_successor(path);
    return weft_run_outputs_rescue(true);
}

static int exec_failed(bool has_ended, int result) {
    if (has_ended) {
        weft_run_say("%s goes on without Weft, which had stopped for an exec that then failed",
                     program_invocation_short_name);
    }
    return result;
}

static bool prepare_for_search(const char *name) {
    char room[WEFT_PATH_SIZE];
    return prepare_for_exec(weft_run_find_program(name, room, sizeof room));
}

WEFT_RUN_WRAP(int, execve, (const char *path, char *const words[], char *const variables[]),
              (path, words, variables)) {
    const bool has_ended = prepare_for_exec(path);
    return exec_failed(has_ended, real(path, words, variables));
}

WEFT_RUN_WRAP(int, execvpe, (const char *name, char *const words[], char *const variables[]),
              (name, words, variables)) {
    const bool has_ended = prepare_for_search(name);
    return exec_failed(has_ended, real(name, words, variables));
}

WEFT_RUN_WRAP(int, execv, (const char *path, char *const words[]), (path, words)) {
    const bool has_ended = prepare_for_exec(path);
    return exec_failed(has_ended, real(path, words));
}

WEFT_RUN_WRAP(int, execvp, (const char *name, char *const words[]), (name, words)) {
    const bool has_ended = prepare_for_search(name);
    return exec_failed(has_ended, real(name, words));
}

// The C library's forms with a list do not go through those above.
static int exec_list(execve_function *exec, bool has_variables, const char *path, const char *first,
                     va_list rest) {
    size_t count = 0;
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, const char *)) {
        count++;
    }
    va_end(counted);
    char *words[count + 1];
    words[0] = (char *)first;
    for (size_t i = 1; i <= count; i++) {
        words[i] = va_arg(rest, char *);
    }
    return exec(path, words, has_variables ? va_arg(rest, char **) : environ);
}

#define WRAP_LIST(name, exec, has_variables)                                  \
    __attribute__((visibility("default"))) int weft_run_##name(               \
        const char *path, const char *first, ...) __asm__(#name);             \
    int weft_run_##name(const char *path, const char *first, ...) {           \
        va_list rest;                                                         \
        va_start(rest, first);                                                \
        const int result = exec_list(exec, has_variables, path, first, rest); \
        va_end(rest);                                                         \
        return result;                                                        \
    }
WRAP_LIST(execl, execve_entry_0, false)
WRAP_LIST(execle, execve_entry_0, true)
WRAP_LIST(execlp, execvpe_entry_0, false)

// Looking these up is not safe where they may be called: in a signal handler, or after fork.
WEFT_AT_LOAD static void bind_exec_hooks(void) {
    weft_run_bind(execve_reals, "execve");
    weft_run_bind(execvpe_reals, "execvpe");
    weft_run_bind(execv_reals, "execv");
    weft_run_bind(execvp_reals, "execvp");
}
