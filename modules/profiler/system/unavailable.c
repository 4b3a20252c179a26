// tracer.h, code.h and probe.h for systems that have no files of their own.
#include "base/error.h"
#include "base/os.h"
#include "system/probe.h"

#ifndef __linux__

#ifndef _WIN32
weft_tracer *weft_tracer_open(weft_memory *memory, uint32_t sample_period_ns) {
    (void)memory, (void)sample_period_ns;
    weft_fail("context switches and stack samples are unavailable on this system: Weft records "
              "them only on Linux and Windows");
    return NULL;
}
#endif

#endif
#if !defined(__linux__) && !defined(_WIN32)

void weft_bell_ring(weft_bell *bell) {
    atomic_store(&bell->rung, 1);
}

void weft_bell_wait(weft_bell *bell, int64_t longest_ns) {
    for (; longest_ns > 0 && !atomic_exchange(&bell->rung, 0); longest_ns -= 1000000) {
        weft_os_sleep_us(1000);
    }
}

void weft_alarm_open(void) {
}

void weft_alarm_close(void) {
}

void weft_alarm_wait(int64_t longest_ns) {
    (void)longest_ns;
}

bool weft_alarm_set(int64_t after_ns) {
    (void)after_ns;
    return false;
}

void weft_alarm_ring(void) {
}

#endif
#if !defined(__linux__) && !(defined(_WIN32) && (defined(_M_X64) || defined(__x86_64__)))

void weft_code_backtrace(const void *return_address, weft_raw_stack *out) {
    (void)return_address;
    out->depth = 0;
}

weft_code_version weft_code_current_version(void) {
    return (weft_code_version){0};
}

size_t weft_code_ranges(weft_code_range *out, size_t capacity) {
    (void)out, (void)capacity;
    return 0;
}

void weft_code_name_thread(const char *name) {
    (void)name;
}

weft_symbols *weft_symbols_open(void) {
    return NULL;
}

void weft_symbols_refresh(weft_symbols *symbols) {
    (void)symbols;
}

void weft_symbols_trim(weft_symbols *symbols) {
    (void)symbols;
}

void weft_symbols_close(weft_symbols *symbols) {
    (void)symbols;
}

void weft_symbols_name(weft_symbols *symbols, uint64_t address,
                       void (*visit)(void *, const weft_source *), void *context) {
    (void)symbols, (void)address;
    visit(context, &(weft_source){.name = "[unknown]"});
}

int weft_symbols_return_word(weft_symbols *symbols, uint64_t address) {
    (void)symbols, (void)address;
    return -1;
}

// With this refusal, nothing below it is ever asked for more than to close.
bool weft_probe_is_available(void) {
    return weft_fail("cannot watch: the watcher runs only on Linux, and on Windows for x64");
}

bool weft_probe_program_has_ended(void) {
    return false;
}

void weft_probe_wake_promptly(void) {
}

void weft_stack_copy_unwind(const weft_stack_copy *copy, weft_symbols *symbols,
                            weft_raw_stack *out) {
    (void)copy, (void)symbols;
    out->depth = 0;
}

weft_probe_result weft_probe_thread(uint64_t thread, weft_sleep *out) {
    (void)thread, (void)out;
    return WEFT_PROBE_UNKNOWN;
}

void weft_probe_copy_stack(const weft_sleep *asleep, weft_stack_copy *out) {
    (void)asleep, (void)out;
}

bool weft_probe_waking(uint64_t thread, weft_waking *out) {
    (void)thread, (void)out;
    return false;
}

bool weft_interrupts_open(void) {
    return weft_probe_is_available();
}

bool weft_interrupts_still_work(void) {
    return weft_probe_is_available();
}

void weft_interrupts_close(void) {
}

void weft_interrupts_prepare(unsigned slot) {
    (void)slot;
}

int weft_interrupt_request(unsigned slot, uint64_t thread) {
    (void)slot, (void)thread;
    return -1;
}

const weft_interrupt_answer *weft_interrupt_answer_to(int interrupt) {
    (void)interrupt;
    return NULL;
}

void weft_interrupt_withdraw(int interrupt) {
    (void)interrupt;
}

#endif
