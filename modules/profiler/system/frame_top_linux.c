// Finds a function's frame without its frame pointer, from what its code does to the stack.
#include "system/probe_private.h"

#ifdef __x86_64__

enum { MOST_CODE_READ = 4096, PROLOGUE_BYTES = 96, MOST_PUSHED_ARGUMENTS = 8 };

// The bytes that the prologue's `sub rsp` takes for locals.
static uint64_t size_of_locals(const unsigned char *code, size_t size) {
    for (size_t at = 0; at + 4 <= WEFT_MIN(size, PROLOGUE_BYTES); at++) {
        if (memcmp(code + at, "\x48\x83\xec", 3) == 0) {
            return code[at + 3];
        }
        if (memcmp(code + at, "\x48\x83\xc4\x80", 4) == 0) { // add rsp, -128
            return 128;
        }
        if (memcmp(code + at, "\x48\x81\xec", 3) == 0 && at + 7 <= size) {
            uint32_t bytes;
            memcpy(&bytes, code + at + 3, sizeof bytes);
            return bytes;
        }
    }
    return 0;
}

// Whether it subtracts a register from rsp, moves one there, or aligns it, as alloca does.
static bool may_have_varying_frame(const unsigned char *code, size_t size) {
    for (size_t at = 0; at + 3 <= size; at++) {
        const bool from_register = (code[at] | 4) == 0x4c && (code[at + 2] & 0xc7) == 0xc4 &&
                                   (code[at + 1] == 0x29 || code[at + 1] == 0x89);
        if (from_register || memcmp(code + at, "\x48\x83\xe4", 3) == 0) {
            return true;
        }
    }
    return false;
}

typedef enum call_evidence { NO_CALL, SOME_CALL, CALL_OF_FUNCTION } call_evidence;

// The length of an indirect call that starts here, or 0.
static size_t length_of_indirect_call(const unsigned char *code) {
    const unsigned mode = code[1] >> 6, base = code[1] & 7;
    if (code[0] != 0xff || (code[1] >> 3 & 7) != 2) {
        return 0;
    }
    const bool indexed = mode != 3 && base == 4;
    const bool absolute = mode == 0 && (indexed ? code[2] & 7 : base) == 5;
    return 2 + indexed + (mode == 1 ? 1 : mode == 2 || absolute ? 4 : 0);
}

// What comes just before the address that a frame with this top would return to.
static call_evidence evidence_for_top(const weft_stack_copy *copy, uint64_t top,
                                      uint64_t function) {
    uint64_t back;
    unsigned char code[8];
    if (!weft_stack_copy_word(copy, top - 8, &back) || !weft_code_function_at(back - 1).begin ||
        weft_memory_peek(back - 7, code, sizeof code) != sizeof code) {
        return NO_CALL;
    }
    if (code[2] == 0xe8) {
        int32_t distance;
        memcpy(&distance, code + 3, sizeof distance);
        return back + (uint64_t)(int64_t)distance == function ? CALL_OF_FUNCTION : SOME_CALL;
    }
    for (size_t length = 2; length <= 7; length++) {
        if (length_of_indirect_call(code + 7 - length) == length) {
            return SOME_CALL;
        }
    }
    return NO_CALL;
}

// Locals may hold return addresses left by earlier calls. So any call will do only where the
// prologue puts the top, and elsewhere it must be a call of this very function.
uint64_t weft_find_frame_top(const weft_stack_copy *copy, uint64_t instruction,
                             uint64_t stack_pointer, uint64_t saved) {
    const uint64_t function = weft_code_function_at(instruction).begin;
    unsigned char code[MOST_CODE_READ];
    if (!function) {
        return 0;
    }
    const size_t size =
        weft_memory_peek(function, code, WEFT_MIN(instruction - function, sizeof code));
    const uint64_t least = stack_pointer + saved + size_of_locals(code, size);
    const uint64_t end = copy->address + copy->size;
    const bool is_fixed = !may_have_varying_frame(code, size);
    // The ABI keeps each frame's top on a multiple of 16.
    for (uint64_t top = (least + 15) / 16 * 16; top <= end; top += 16) {
        const bool is_expected = is_fixed && top - least <= 8 * (uint64_t)MOST_PUSHED_ARGUMENTS;
        if (evidence_for_top(copy, top, function) >= (is_expected ? SOME_CALL : CALL_OF_FUNCTION)) {
            return top;
        }
    }
    return 0;
}

#else

uint64_t weft_find_frame_top(const weft_stack_copy *copy, uint64_t instruction,
                             uint64_t stack_pointer, uint64_t saved) {
    (void)copy, (void)instruction, (void)stack_pointer, (void)saved;
    return 0;
}

#endif
