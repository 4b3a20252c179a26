// How `weft run` tells the library that it preloads what the user asked for: in the environment,
// which passes through launcher scripts.
#pragma once

#include <stddef.h>

#define WEFT_RUN_LIBRARY "libweft-run.so"

#define WEFT_RUN_ROOT "WEFT_RUN_ROOT"   // the number of the process that `weft run` became
#define WEFT_RUN_TALLY "WEFT_RUN_TALLY" // a file that gets a byte from each process that draws
#define WEFT_RUN_CAPTURE "WEFT_RUN_CAPTURE"
#define WEFT_RUN_FRAMES "WEFT_RUN_FRAMES"
#define WEFT_RUN_SCREENSHOT "WEFT_RUN_SCREENSHOT"
#define WEFT_RUN_EXEC "WEFT_RUN_EXEC_%d" // from 0, up to the first that is missing

// Why nothing can be preloaded into the program at `path`, as in "it is linked statically"; or
// NULL. A script is judged by its interpreter. It allocates nothing.
const char *weft_run_obstacle(const char *path);
// Finds a program as execvp would. Returns `name`, or `room`, or NULL if there is none.
const char *weft_run_find_program(const char *name, char *room, size_t size);
