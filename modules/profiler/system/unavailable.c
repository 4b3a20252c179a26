// tracer.h and code.h for systems that have no files of their own.
#include "base/error.h"
#include "system/code.h"

#ifndef __linux__

weft_tracer *weft_tracer_open(weft_memory *memory, uint32_t sample_period_ns) {
    (void)memory, (void)sample_period_ns;
    weft_fail("context switches and stack samples are unavailable on this system: Weft records "
              "them only on Linux");
    return NULL;
}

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

void weft_symbols_refresh(weft_symbols *symbols, bool unloaded) {
    (void)symbols, (void)unloaded;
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

#endif
