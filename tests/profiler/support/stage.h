// Plays scripts for a game's threads and jobs against each other, with real queues, locks and a GPU
// on a simulated clock, and then records what happened through Weft's public calls. How long a wait
// takes is never scripted: it comes out of the simulation.
#pragma once

#include "tests/profiler/support/scripted.h"

#define US ((int64_t)1000)
#define MS ((int64_t)1000000)

typedef struct stage stage;
typedef struct script script;

typedef struct stage_setup {
    int workers;     // named "Worker 1" and up; at most 4
    bool fibers;     // each job runs on a fiber, which a wait suspends
    int64_t wake_ns; // from being woken to running
    bool zones_only; // locks and flows leave no mark, and a job or a wait for jobs is a plain zone
    bool metered;    // each frame has the threads' CPU times, as it does on the system's clock
    int64_t tick_ns; // those go up by a whole tick for a thread that works as one ends; or 0
    bool main_spins; // the main thread keeps its core while it waits for another
} stage_setup;

// Strings must outlast the stage. Locks, counters and signals are numbers below STAGE_OBJECTS.
enum { STAGE_OBJECTS = 8 };
stage *stage_create(stage_setup setup);
void stage_destroy(stage *self);
script *stage_main(stage *self);
// At most 4.
script *stage_thread(stage *self, const char *name);
void stage_name_lock(stage *self, int lock, const char *name);

// Runs until the main thread's script ends.
void stage_simulate(stage *self);
int64_t stage_frame_ns(const stage *self, size_t frame);
// Records the simulated run into the running session, which must be at time 0.
void stage_record(stage *self);
// Simulates, records and destroys.
void stage_play(stage *self);

void do_begin(script *self, const char *channel, const char *name, uint32_t style);
void do_end(script *self);
void do_work(script *self, int64_t ns);
// These two take time, and no CPU time.
void do_sleep(script *self, int64_t ns);
void do_lose_core(script *self, int64_t ns);
void do_mark(script *self, weft_mark_kind kind, const char *name, int64_t value);
void do_message(script *self, uint32_t style, const char *text);
// A zone with nothing inside it.
void do_zone(script *self, const char *channel, const char *name, int64_t ns);
void do_label(script *self, const char *text);
void do_lock(script *self, int lock);
void do_unlock(script *self, int lock);
// Returns the new job's script.
script *do_submit(script *self, const char *name, int counter);
void do_wait(script *self, int counter);
// A signal lets one await through. With a `flow` name, the pair is recorded as a flow.
void do_signal(script *self, int signal, const char *flow);
void do_take(script *self, int signal);
// The same inside a zone "sync/NAME" of this style.
void do_await(script *self, int signal, const char *name, uint32_t style);

// These are for the main thread.
void do_gpu_pass(script *self, const char *name, int64_t ns);
// Waits for the GPU to finish this frame's passes, or an earlier frame's.
void do_await_gpu(script *self, int frames_back);
// Sleeps until the frame is `period` long, or with `vsync` a multiple of that.
void do_pace(script *self, int64_t period, bool vsync);
void do_page_faults(script *self, int count);
void do_frame(script *self);
