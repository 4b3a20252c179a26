// What Linux's handler of a crash shares with the copies of the process that it makes.
#pragma once

#include "blackbox/last_words.h"

#include <signal.h>
#include <ucontext.h>

// They map what the copies share, and look up what a handler could not. The first may set the
// error.
bool weft_crash_copies_prepare(void);
void weft_crash_names_prepare(void);

// For the handler, with every signal blocked. It takes the steps of last_words.h after the first.
void weft_crash_record(int number, const siginfo_t *about, ucontext_t *context);

// These run in copies. The first runs on the handler's stack, and only the last calls malloc.
void weft_crash_unwind(weft_crash_findings *findings, ucontext_t *context);
void weft_crash_name_plainly(weft_crash_findings *findings);
void weft_crash_read_words(weft_crash_findings *findings);
void weft_crash_name_fully(weft_crash_findings *findings);

#if defined(__x86_64__)
#define WEFT_CRASH_INSTRUCTION(context) ((context)->uc_mcontext.gregs[REG_RIP])
#define WEFT_CRASH_STACK_POINTER(context) ((context)->uc_mcontext.gregs[REG_RSP])
#else
#define WEFT_CRASH_INSTRUCTION(context) ((context)->uc_mcontext.pc)
#define WEFT_CRASH_STACK_POINTER(context) ((context)->uc_mcontext.sp)
#endif
