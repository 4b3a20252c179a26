// Unwinds a copy of a stack by the rules that libdw reads from each library's .eh_frame.
#include "system/libdw.h"
#include "system/probe_private.h"

#include <stdlib.h>

// The namer takes each address for one that a call returns to, and names the byte before it.
static void start_raw_stack(const weft_stack_copy *copy, weft_raw_stack *out) {
    memset(out, 0, offsetof(weft_raw_stack, addresses));
    out->addresses[out->depth++] = copy->instruction + 1;
}

#ifdef WEFT_WITH_LIBDW

typedef struct unwound_frame {
    uint64_t instruction; // in the function: the one that is next, or the end of its call
    uint64_t registers[WEFT_COPIED_REGISTERS];
    uint32_t known;
} unwound_frame;

typedef struct frame_rules {
    weft_symbols *dw;
    Dwarf_Frame *rules;
    const weft_stack_copy *copy;
    const unwound_frame *frame;
    uint64_t top; // DWARF's canonical frame address
} frame_rules;

static bool read_unwound_register(const unwound_frame *frame, uint64_t number, uint64_t offset,
                                  uint64_t *out) {
    if (number >= WEFT_COPIED_REGISTERS || !(frame->known >> number & 1)) {
        return false;
    }
    *out = frame->registers[number] + offset;
    return true;
}

// Compilers use only a register or the frame's top, offsets, and loads.
static bool apply_rule_step(const frame_rules *rules, const Dwarf_Op *step, uint64_t *value) {
    switch (step->atom) {
    case DW_OP_call_frame_cfa:
        *value = rules->top;
        return true;
    case DW_OP_plus_uconst:
        *value += step->number;
        return true;
    case DW_OP_deref:
        return weft_stack_copy_word(rules->copy, *value, value);
    case DW_OP_stack_value:
        return true;
    case DW_OP_regx:
        return read_unwound_register(rules->frame, step->number, 0, value);
    case DW_OP_bregx:
        return read_unwound_register(rules->frame, step->number, step->number2, value);
    default:
        return read_unwound_register(rules->frame, (uint64_t)step->atom - DW_OP_breg0, step->number,
                                     value);
    }
}

static bool apply_rule(const frame_rules *rules, const Dwarf_Op *steps, size_t count,
                       uint64_t *out) {
    *out = 0;
    for (size_t i = 0; i < count; i++) {
        if (!apply_rule_step(rules, &steps[i], out)) {
            return false;
        }
    }
    return count != 0;
}

// A register with no rule is unchanged, unless it holds the return address and is said to be lost.
static bool recover_register(const frame_rules *rules, int number, bool is_return, uint64_t *out) {
    Dwarf_Op room[3], *steps;
    size_t count;
    if (rules->dw->dwarf_frame_register(rules->rules, number, room, &steps, &count) != 0) {
        return false;
    }
    if (!count) {
        return !(is_return && steps) &&
               read_unwound_register(rules->frame, (unsigned)number, 0, out);
    }
    if (!apply_rule(rules, steps, count, out)) {
        return false;
    }
    const bool is_value =
        steps[count - 1].atom == DW_OP_stack_value || steps[count - 1].atom == DW_OP_regx;
    return is_value || weft_stack_copy_word(rules->copy, *out, out);
}

static uint64_t bytes_of_saved_registers(const frame_rules *rules) {
    uint64_t most = 0;
    for (int number = 0; number < WEFT_UNWOUND_REGISTERS; number++) {
        Dwarf_Op room[3], *steps;
        size_t count;
        if (rules->dw->dwarf_frame_register(rules->rules, number, room, &steps, &count) == 0 &&
            count == 2 && steps[1].atom == DW_OP_plus_uconst) {
            most = WEFT_MAX(most, 0 - steps[1].number);
        }
    }
    return most;
}

static bool find_top_of_frame(frame_rules *rules) {
    Dwarf_Op *steps;
    size_t count;
    if (rules->dw->dwarf_frame_cfa(rules->rules, &steps, &count) != 0) {
        return false;
    }
    if (apply_rule(rules, steps, count, &rules->top)) {
        return true;
    }
    if (count != 1 || steps->atom != DW_OP_bregx || steps->number != WEFT_FRAME_REGISTER) {
        return false;
    }
    rules->top = weft_find_frame_top(rules->copy, rules->frame->instruction,
                                     rules->frame->registers[WEFT_STACK_REGISTER],
                                     bytes_of_saved_registers(rules));
    return rules->top != 0;
}

static bool follow_frame_rules(frame_rules *rules, unwound_frame *caller) {
    bool was_interrupted; // the caller was, by a signal, and so made no call
    const int return_register =
        rules->dw->dwarf_frame_info(rules->rules, NULL, NULL, &was_interrupted);
    uint64_t back;
    if (return_register < 0 || !find_top_of_frame(rules) ||
        !recover_register(rules, return_register, true, &back)) {
        return false;
    }
    *caller = (unwound_frame){.instruction = back - !was_interrupted};
#ifdef __aarch64__
    caller->instruction &= (UINT64_C(1) << 48) - 1; // without its signature
#endif
    for (int number = 0; number < WEFT_UNWOUND_REGISTERS; number++) {
        const bool known = number != return_register &&
                           recover_register(rules, number, false, &caller->registers[number]);
        caller->known |= (uint32_t)known << number;
    }
    caller->registers[WEFT_STACK_REGISTER] = rules->top;
    caller->known |= 1u << WEFT_STACK_REGISTER;
    return true;
}

static bool step_to_caller(weft_symbols *dw, const weft_stack_copy *copy, unwound_frame *frame) {
    frame_rules rules = {dw, weft_symbols_frame_rules(dw, frame->instruction), copy, frame, 0};
    unwound_frame caller;
    const bool followed = rules.rules && follow_frame_rules(&rules, &caller);
    free(rules.rules);
    if (!followed || rules.top < frame->registers[WEFT_STACK_REGISTER]) {
        return false;
    }
    *frame = caller;
    return weft_symbols_module_at(dw, frame->instruction) != NULL;
}

void weft_stack_copy_unwind(const weft_stack_copy *copy, weft_symbols *symbols,
                            weft_raw_stack *out) {
    start_raw_stack(copy, out);
    if (!symbols) {
        return;
    }
    if (!weft_symbols_module_at(symbols, copy->instruction)) {
        out->addresses[0] = 1; // all generated code is one "[unknown]"
        return;
    }
    unwound_frame frame = {.instruction = copy->instruction, .known = copy->known};
    memcpy(frame.registers, copy->registers, sizeof frame.registers);
    while (out->depth < WEFT_MAX_STACK_DEPTH && step_to_caller(symbols, copy, &frame)) {
        out->addresses[out->depth++] = frame.instruction + 1;
    }
}

#else

void weft_stack_copy_unwind(const weft_stack_copy *copy, weft_symbols *symbols,
                            weft_raw_stack *out) {
    (void)symbols;
    start_raw_stack(copy, out);
}

#endif
