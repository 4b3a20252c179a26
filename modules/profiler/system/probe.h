// What the watcher asks of an operating system. Threads are known as weft_os_thread_id has them.
// Nothing here disturbs a thread that is asleep. Calls take turns, unless they say otherwise.
#pragma once

#include "history/sighting_queue.h"
#include "system/code.h"

// False, with the error set, if this process cannot see what its threads are doing.
bool weft_probe_is_available(void);
// Whether main has called pthread_exit, and every thread but Weft's own has ended since.
bool weft_probe_program_has_ended(void);
// Asks that the calling thread get a core promptly when it wakes, as far as any user may.
void weft_probe_wake_promptly(void);

// ---- The alarm -------------------------------------------------------------------------------
// What the watcher's thread sleeps on. Another thread can put it off without waking that one.

// The watcher's thread calls these three. A ring that comes before a wait ends it.
void weft_alarm_open(void);
void weft_alarm_close(void);
void weft_alarm_wait(int64_t longest_ns);
// Any thread may call these at any time, and neither waits. Setting replaces the earlier time, and
// is false if it was not done. A signal handler may ring.
bool weft_alarm_set(int64_t after_ns);
void weft_alarm_ring(void);

// ---- Stacks ----------------------------------------------------------------------------------

enum { WEFT_STACK_COPY_BYTES = 64 << 10, WEFT_COPIED_REGISTERS = 32 };

// Enough of a thread to unwind it later.
typedef struct weft_stack_copy {
    uint64_t instruction;
    uint64_t registers[WEFT_COPIED_REGISTERS]; // by DWARF's numbers
    uint32_t known;                            // a bit for each of them
    uint64_t address;                          // of the first byte
    size_t size;
    unsigned char bytes[WEFT_STACK_COPY_BYTES];
} weft_stack_copy;

// Goes as far out as it can, which with no `symbols` is the innermost function.
void weft_stack_copy_unwind(const weft_stack_copy *copy, weft_symbols *symbols,
                            weft_raw_stack *out);

// ---- A thread that is asleep -----------------------------------------------------------------

typedef struct weft_sleep {
    weft_doing doing;
    uint64_t owner; // the thread that holds the lock that it waits for, or 0
    uint64_t instruction, stack_pointer;
    char call[32];
    char file[WEFT_MAX_TEXT + 1];
} weft_sleep;

typedef enum weft_probe_result {
    WEFT_PROBE_UNKNOWN, // it has gone, or the system does not say
    WEFT_PROBE_AWAKE,
    WEFT_PROBE_ASLEEP, // and `out` is filled in
} weft_probe_result;

// If the thread runs meanwhile, what these two store may be wrong, but they cannot fault.
weft_probe_result weft_probe_thread(uint64_t thread, weft_sleep *out);
void weft_probe_copy_stack(const weft_sleep *asleep, weft_stack_copy *out);

// ---- A thread that is awake ------------------------------------------------------------------

typedef struct weft_waking {
    uint64_t sleeps; // since the thread began
    bool is_idle;    // it is asleep after all, and not for a disk or a page
    bool blocks_interrupts;
    uint64_t blocked_signals; // from bit 0 for signal 1
} weft_waking;

bool weft_probe_waking(uint64_t thread, weft_waking *out);

// Interrupts have a running thread copy its own stack. Each that is under way has a number.
enum { WEFT_INTERRUPTS = 16 };

typedef struct weft_interrupt_answer {
    uint64_t ticks; // from weft_cpu_ticks
    bool spinning;
    weft_stack_copy stack;
} weft_interrupt_answer;

// The alarm rings with each answer. False, with the error set, if interrupts would not be safe.
bool weft_interrupts_open(void);
// False, with the error set, if the program has since made them unsafe.
bool weft_interrupts_still_work(void);
// Withdraws every request. Once it returns, no thread is answering one.
void weft_interrupts_close(void);
// A thread calls this to be ready for them, at any time. `slot` is its place in weft_thread_slots.
void weft_interrupts_prepare(unsigned slot);

// Returns the interrupt's number. -1 if all are in use, or the thread is not ready.
int weft_interrupt_request(unsigned slot, uint64_t thread);
// NULL until there is one. It lasts until the interrupt is withdrawn.
const weft_interrupt_answer *weft_interrupt_answer_to(int interrupt);
void weft_interrupt_withdraw(int interrupt);
