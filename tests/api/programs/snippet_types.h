// The program that the snippets of docs/instrumenting.md are taken to be part of.
#include <weft/results.h>

#include <pthread.h>
#include <stdio.h>

typedef struct world {
    int pair_count, island_count;
} world;

typedef struct fiber {
    weft_fiber marked;
} fiber;

typedef struct counter {
    weft_job last;
} counter;

typedef struct job {
    const char *name;
    void (*function)(struct job *job);
    counter *counter;
    weft_job marked;
} job;

typedef struct cache {
    pthread_mutex_t mutex;
    weft_lock marked;
} cache;

void find_pairs(world *world);
void solve(world *world);
void switch_to(fiber *fiber);
void enqueue(job *job);
void count_down(counter *counter);
void sleep_until_zero(counter *counter);
