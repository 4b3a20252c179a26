// Unwinds a copy of a stack by Microsoft's "x64 exception handling". RtlVirtualUnwind cannot: it
// reads wherever the registers point, and the copy is elsewhere, and may be cut short.
#include "system/images.h"

#ifdef WEFT_READS_IMAGES

#include "system/probe.h"

#include <string.h>

enum { X64_STACK_POINTER = 4, X64_REGISTERS = 16, MOST_CHAINED_ENTRIES = 32, ENTRY_IS_CHAINED = 4 };

enum {
    PROLOG_PUSH,
    PROLOG_ALLOCATE_LARGE,
    PROLOG_ALLOCATE_SMALL,
    PROLOG_SET_FRAME,
    PROLOG_SAVE,
    PROLOG_SAVE_FAR,
    PROLOG_MACHINE_FRAME = 10,
};

// UNWIND_INFO. Its codes follow, with the last step of the prolog first.
typedef struct x64_prolog {
    uint8_t version_and_flags, size, code_count, frame;
} x64_prolog;

typedef struct x64_walk {
    const weft_stack_copy *copy;
    uint64_t instruction, registers[X64_REGISTERS];
    bool failed;
} x64_walk;

static uint64_t stack_word_at(x64_walk *walk, uint64_t address) {
    const weft_stack_copy *copy = walk->copy;
    uint64_t word = 0;
    if (copy->size < sizeof word || address - copy->address > copy->size - sizeof word) {
        walk->failed = true;
        return 0;
    }
    memcpy(&word, copy->bytes + (address - copy->address), sizeof word);
    return word;
}

static uint64_t pop_stack_word(x64_walk *walk) {
    const uint64_t word = stack_word_at(walk, walk->registers[X64_STACK_POINTER]);
    walk->registers[X64_STACK_POINTER] += sizeof word;
    return word;
}

static unsigned slots_of_code(uint16_t code) {
    static const uint8_t slots[16] = {1, 2, 1, 1, 2, 3, 1, 3, 2, 3, 1, 1, 1, 1, 1, 1};
    const unsigned step = code >> 8 & 15;
    return slots[step] + (step == PROLOG_ALLOCATE_LARGE && code >> 12);
}

// Saved registers are counted from `base`.
static void undo_prolog_step(x64_walk *walk, const uint16_t *code, uint64_t base) {
    uint64_t *stack = &walk->registers[X64_STACK_POINTER];
    const unsigned detail = *code >> 12, slots = slots_of_code(*code);
    const uint64_t amount = slots == 3   ? (uint64_t)code[2] << 16 | code[1]
                            : slots == 2 ? (uint64_t)code[1] * 8
                                         : 0;
    switch (*code >> 8 & 15) {
    case PROLOG_PUSH:
        walk->registers[detail] = pop_stack_word(walk);
        break;
    case PROLOG_ALLOCATE_LARGE:
        *stack += amount;
        break;
    case PROLOG_ALLOCATE_SMALL:
        *stack += detail * 8 + 8;
        break;
    case PROLOG_SET_FRAME:
        *stack = base;
        break;
    case PROLOG_SAVE:
    case PROLOG_SAVE_FAR:
        walk->registers[detail] = stack_word_at(walk, base + amount);
        break;
    case PROLOG_MACHINE_FRAME: // of an exception or a callback from the kernel; the stack ends here
        walk->failed = true;
        break;
    default: // vector registers, and where the epilogs are
        break;
    }
}

// Undoes the steps that end within the first `done` bytes of the function.
static void undo_prolog(x64_walk *walk, const x64_prolog *prolog, uint64_t done) {
    const uint16_t *codes = (const uint16_t *)(prolog + 1), *end = codes + prolog->code_count;
    bool has_frame = (prolog->frame & 15) != 0;
    for (const uint16_t *code = codes; code < end; code += slots_of_code(*code)) {
        has_frame &= (*code >> 8 & 15) != PROLOG_SET_FRAME || (*code & 255) <= done;
    }
    const uint64_t base = has_frame ? walk->registers[prolog->frame & 15] - (prolog->frame & 0xf0)
                                    : walk->registers[X64_STACK_POINTER];
    for (const uint16_t *code = codes; code < end; code += slots_of_code(*code)) {
        if ((*code & 255) <= done) {
            undo_prolog_step(walk, code, base);
        }
    }
}

// A return, or the jump of a tail call.
static bool leaves_function(const uint8_t *at, const uint8_t *begin, const uint8_t *end) {
    const bool has_prefix = (at[0] & 0xf0) == 0x40 || at[0] == 0xf3 || at[0] == 0xf2;
    if (at[has_prefix] == 0xc3) {
        return true;
    }
    if (at[has_prefix] == 0xff) {
        return (at[has_prefix + 1] & 0x38) == 0x20 && (has_prefix || at[1] == 0x25);
    }
    if (at[0] != 0xe9) {
        return false;
    }
    int32_t distance;
    memcpy(&distance, at + 1, sizeof distance);
    return distance + 5 < begin - at || distance + 5 >= end - at;
}

// Once an epilog has freed the frame, only pops are left before it leaves. This carries them out,
// or returns false. A bare jump is not taken for one, as it may lead to the function's cold part.
static bool finish_epilog(x64_walk *walk, const uint8_t *begin, const uint8_t *end) {
    x64_walk after = *walk;
    const uint8_t *const start = (const uint8_t *)(uintptr_t)walk->instruction, *at = start;
    while (at + 1 < end && (at[at[0] == 0x41] & 0xf8) == 0x58) {
        const bool is_high = at[0] == 0x41;
        after.registers[(at[is_high] & 7) + 8 * is_high] = pop_stack_word(&after);
        at += 1 + is_high;
    }
    if (at >= end || (at == start && *at == 0xe9) || !leaves_function(at, begin, end)) {
        return false;
    }
    *walk = after;
    return true;
}

// Brings the stack pointer back to the return address.
static void undo_function(x64_walk *walk, const weft_code_image *image,
                          const RUNTIME_FUNCTION *function, bool is_innermost) {
    const uint8_t *base = (const uint8_t *)(uintptr_t)image->begin;
    if (is_innermost &&
        finish_epilog(walk, base + function->BeginAddress, base + function->EndAddress)) {
        return;
    }
    uint64_t done = walk->instruction - image->begin - function->BeginAddress;
    for (int i = 0; i < MOST_CHAINED_ENTRIES; i++, done = UINT64_MAX) {
        if (function->UnwindData & 1) { // it shares another's entry
            function = (const RUNTIME_FUNCTION *)(base + function->UnwindData - 1);
            continue;
        }
        const x64_prolog *prolog = (const x64_prolog *)(base + function->UnwindData);
        undo_prolog(walk, prolog, done);
        if (!(prolog->version_and_flags >> 3 & ENTRY_IS_CHAINED)) {
            return;
        }
        const uint16_t *codes = (const uint16_t *)(prolog + 1);
        function = (const RUNTIME_FUNCTION *)(codes + ((prolog->code_count + 1) & ~1));
    }
    walk->failed = true;
}

// Only the innermost function can be a leaf. A call may be the last instruction of its function.
static bool step_to_caller(x64_walk *walk, bool is_innermost) {
    const weft_code_image *image = weft_image_at(walk->instruction);
    const RUNTIME_FUNCTION *function =
        image ? weft_image_function_at(image, walk->instruction - !is_innermost) : NULL;
    if (!image || (!function && !is_innermost)) {
        return false;
    }
    if (function) {
        undo_function(walk, image, function, is_innermost);
    }
    walk->instruction = pop_stack_word(walk);
    return !walk->failed && weft_image_at(walk->instruction);
}

void weft_stack_copy_unwind(const weft_stack_copy *copy, weft_symbols *symbols,
                            weft_raw_stack *out) {
    (void)symbols;
    x64_walk walk = {.copy = copy, .instruction = copy->instruction};
    memcpy(walk.registers, copy->registers, sizeof walk.registers);
    *out = (weft_raw_stack){.sampled = true};
    weft_images_hold();
    do {
        out->addresses[out->depth++] = walk.instruction;
    } while (out->depth < WEFT_MAX_STACK_DEPTH && step_to_caller(&walk, out->depth == 1));
    weft_images_let_go();
}

#else
typedef int weft_unwinding_is_left_out; // a file may not be empty
#endif
