// Scenarios: small games on real threads, with zones only, each with a known reason for a slow
// frame.
#ifndef SCENARIO_H
#define SCENARIO_H

#include <stdbool.h>
#include <stdint.h>
#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

// A zone is written "channel/name", and `|` separates the items of a list. Every zone that is not
// listed here is innocent. With no cause, the frame itself is innocent.
typedef struct truth {
    const char *cause;  // OUTSIDE_ZONES if no zone was open
    const char *state;  // what its thread did: working, asleep or preempted
    const char *track;  // its thread, where several run that zone
    const char *second; // the other cause, where the frame waited twice
    const char *second_state;
    const char *waits;  // zones that slept until the cause ended
    const char *around; // zones that enclose any of those, or that spun until the cause ended
    const char *named;  // counters, plots, labels and warnings that the answer must name
    const char *noise;  // those that it must not, besides GAME_NOISE
    const char *call;   // this and the next two are asked of the watcher only
    const char *call_file;
    const char *function;
    int faults;         // at least so many
    const char *period; // step, plateau, rise, spiral or periodic
    int first_frame;    // of the period; 0 where it has no sharp start
    int every;
    int frames; // how many to play; 0 is 36
    int frame;  // the one to explain; 0 leaves the choice to the game
} truth;

#define OUTSIDE_ZONES "/(unmarked)"
#define GAME_NOISE "draw calls|visible actors|heap MiB|samples mixed|ping ms"

void add_scenario(const char *name, const char *kind, const char *file, void (*play)(void),
                  const truth *declared);

// The body that follows plays the game, with `while (next_frame())`.
#define SCENARIO(name, kind, ...)                               \
    static void name(void);                                     \
    __attribute__((constructor)) static void add_##name(void) { \
        static const truth declared = {__VA_ARGS__};            \
        add_scenario(#name, kind, __FILE__, name, &declared);   \
    }                                                           \
    static void name(void)

// ---- The game --------------------------------------------------------------------------------

// Draws and ends a frame, then begins the next with input and an update. False after the last.
bool next_frame(void);
// Frames sleep in an idle zone up to this length, or not at all for 0. By default some games do.
void cap_frames(double ms);
// On a helper, the frame is the one in which it was kicked.
int frame_now(void);
bool stalls_in(int frames);
bool stalling(void);
// From 30 to 50, by the scenario's name.
double stall_ms(void);
// `usual_ms`, and the stall on top in the frame to explain.
double or_stall(double usual_ms);
double between(double low, double high);

// Burns about this much of the thread's CPU time.
void work(double ms);
void doze(double ms);
int64_t wall_ns(void);
int64_t thread_cpu_ns(void);
// Ends the program if a call that a scenario needs has failed.
void require(bool succeeded, const char *what);

#define WORK(channel, name, ms)   \
    do {                          \
        WEFT_ZONE(channel, name); \
        work(ms);                 \
    } while (0)

#define DOZE(channel, name, ms)   \
    do {                          \
        WEFT_ZONE(channel, name); \
        doze(ms);                 \
    } while (0)

// ---- Helpers: threads that run a task once for each kick -------------------------------------

typedef struct helper helper;
// Where a helper sleeps between tasks.
typedef enum resting { REST_UNMARKED, REST_IN_IDLE_ZONE, REST_IN_PLAIN_ZONE } resting;

helper *start_helper(const char *name, resting rest, void (*task)(void *), void *context);
// Lets it finish the tasks that it was kicked for.
void stop_helper(helper *thread);
void kick(helper *thread);
// Returns once the task has called `ready`, so that who gets a lock first is not left to chance.
void kick_until_ready(helper *thread);
void ready(void);
// Sleeps on a semaphore until one more task has ended.
void await_helper(helper *thread);

// ---- The world outside the game --------------------------------------------------------------

// Writes a byte to `fd` after a while, from a thread that makes no marks.
void answer_later(int fd, double ms);
// Opens a FIFO of this name for reading and writing, to stand for a file on a slow device.
int open_slow_file(const char *name);
// Works as `work` does, while threads that make no marks compete for the same core.
void work_in_a_crowd(double ms);
// Writes to pages that were never touched, for this much CPU time.
void touch_fresh_pages(double ms);

#ifdef __cplusplus
}
#endif

#endif
