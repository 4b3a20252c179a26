// What a process of its own costs. The benchmark stays small meanwhile, since a child's peak memory
// starts from its parent's.
#pragma once

typedef struct cost {
    double cpu_ns, peak_bytes;
} cost;

// Runs `body`, or else the program in `words`, whose output is dropped. It must succeed.
cost run_child(void (*body)(int), int argument, char *const *words);
