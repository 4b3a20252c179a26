// jolt_hooks.h on Linux, and the same for a Jolt that is a shared library.
#include "compat/hooks/jolt_hooks.h"

// A host's own definitions win, and each library has its own copy.
#define HOOK __attribute__((weak, visibility("hidden")))

WEFT_JOLT_MEMBERS(HOOK, 1)
WEFT_JOLT_MEMBERS(HOOK, 2)

// The package asks the linker for this, so the order of the libraries does not matter.
HOOK const char weft_jolt_hooks_ = 0;

// Built as a shared library, Jolt calls through these instead.
extern void (*jolt_start)(const char *, uint32_t,
                          uint8_t *) __asm__("_ZN3JPH23ProfileStartMeasurementE")
    __attribute__((weak));
extern void (*jolt_end)(uint8_t *) __asm__("_ZN3JPH21ProfileEndMeasurementE") __attribute__((weak));

static void (*jolt_own_start)(const char *, uint32_t, uint8_t *), (*jolt_own_end)(uint8_t *);

__attribute__((constructor(101))) static void install_jolt_hooks(void) {
    weft_jolt_module_arrives_((uintptr_t)install_jolt_hooks);
    if (&jolt_start && &jolt_end && jolt_start != weft_jolt_begin) {
        jolt_own_start = jolt_start;
        jolt_own_end = jolt_end;
        weft_jolt_module_arrives_((uintptr_t)jolt_own_start);
        jolt_start = weft_jolt_begin;
        jolt_end = weft_jolt_end;
    }
}

__attribute__((destructor(101))) static void remove_jolt_hooks(void) {
    if (jolt_own_start && jolt_start == weft_jolt_begin) {
        jolt_start = jolt_own_start;
        jolt_end = jolt_own_end;
    }
    weft_jolt_module_leaves_();
}
