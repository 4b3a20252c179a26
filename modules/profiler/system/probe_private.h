// What Linux's side of the watcher shares: the processor's registers, and reading memory safely.
#pragma once

#include "system/probe.h"

#include <signal.h>

// DWARF's numbers.
#if defined(__x86_64__)
enum { WEFT_FRAME_REGISTER = 6, WEFT_STACK_REGISTER = 7, WEFT_UNWOUND_REGISTERS = 17 };
#else
enum { WEFT_FRAME_REGISTER = 29, WEFT_STACK_REGISTER = 31, WEFT_UNWOUND_REGISTERS = 32 };
#endif

// Its default is to be ignored, so a stray one harms nothing, and debuggers pass it on in silence.
#define WEFT_INTERRUPT_SIGNAL SIGURG

// Copies this process's memory up to the first page that cannot be read, and returns how many bytes
// that was. A signal handler may call these two.
size_t weft_memory_peek(uint64_t address, void *out, size_t size);
// Fills in the bytes, from the stack pointer among the registers.
void weft_stack_copy_fill(weft_stack_copy *copy);

static inline bool weft_stack_copy_word(const weft_stack_copy *copy, uint64_t address,
                                        uint64_t *out) {
    if (copy->size < sizeof *out || address - copy->address > copy->size - sizeof *out) {
        return false;
    }
    memcpy(out, copy->bytes + (address - copy->address), sizeof *out);
    return true;
}

// The kernel does not tell a sleeping thread's frame pointer. For a function that needs it, this
// finds the top of the frame from the code, or returns 0. `saved` bytes there hold registers.
uint64_t weft_find_frame_top(const weft_stack_copy *copy, uint64_t instruction,
                             uint64_t stack_pointer, uint64_t saved);

// Fills in all but the registers, for a thread that is asleep in a system call.
void weft_describe_system_call(long number, const uint64_t arguments[6], weft_sleep *out);

// The first comes before the others. The last gives the calling thread an alternate signal stack
// until it exits, unless the program has, and says whether the one that it then has is roomy.
void weft_signal_stacks_open(void);
bool weft_signal_stack_is_roomy(const stack_t *stack);
bool weft_signal_stack_set_up(void);

// Whether a timer on a thread's CPU clock would cut no call short. If it might, sets the error.
bool weft_cpu_timers_are_harmless(void);

// The kernel's timers, which send one thread a signal that carries `value`. Each fires once.
bool weft_timer_create(int32_t clock, uint64_t thread, int signal_number, void *value, int *out);
void weft_timer_set(int timer, int64_t after_ns);
void weft_timer_delete(int timer);
