// Steps through code an instruction at a time, and unwinds a copy of the stack at each. The callers
// that it should find are those that the steps themselves went through.
#include "tests/profiler/support/captured.h"

#include "base/win32.h"
#include "system/probe.h"

#include <stdio.h>
#include <stdlib.h>

enum { TRAP_FLAG = 0x100, DEEPEST = 32 };

static struct {
    uint64_t returns[DEEPEST], places[DEEPEST]; // the return addresses, and where they are kept
    unsigned depth;
    uint64_t instruction, stack_pointer; // of the step before
    uint64_t stack_end;
    size_t most_bytes;
    unsigned steps, whole, wrong;
    uint64_t first_wrong;
    volatile bool is_on;
} stepping;

static weft_stack_copy copy;

// A call pushes the address of the next instruction, and goes elsewhere.
static void follow_calls(const CONTEXT *context) {
    const uint64_t top = *(const uint64_t *)context->Rsp;
    while (stepping.depth && stepping.places[stepping.depth - 1] < context->Rsp) {
        stepping.depth--;
    }
    if (context->Rsp == stepping.stack_pointer - 8 && top - stepping.instruction - 2 < 7 &&
        context->Rip - stepping.instruction > 2) {
        stepping.returns[stepping.depth] = top;
        stepping.places[stepping.depth++] = context->Rsp;
    }
    stepping.instruction = context->Rip;
    stepping.stack_pointer = context->Rsp;
}

static void judge_step(const CONTEXT *context) {
    weft_raw_stack raw;
    copy.instruction = context->Rip;
    copy.address = context->Rsp;
    copy.size = WEFT_MIN(stepping.stack_end - context->Rsp, stepping.most_bytes);
    memcpy(copy.registers, (const char *)context + offsetof(CONTEXT, Rax), 16 * sizeof(uint64_t));
    memcpy(copy.bytes, (const void *)context->Rsp, copy.size);
    weft_stack_copy_unwind(&copy, NULL, &raw);
    bool is_right = raw.addresses[0] == context->Rip;
    for (unsigned i = 1; i < raw.depth && i <= stepping.depth; i++) {
        is_right &= raw.addresses[i] == stepping.returns[stepping.depth - i];
    }
    stepping.steps++;
    stepping.whole += raw.depth > stepping.depth;
    if (!is_right && !stepping.wrong++) {
        stepping.first_wrong = context->Rip;
    }
}

static LONG CALLBACK take_step(EXCEPTION_POINTERS *exception) {
    CONTEXT *context = exception->ContextRecord;
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_SINGLE_STEP) {
        return EXCEPTION_CONTINUE_SEARCH;
    }
    follow_calls(context);
    judge_step(context);
    context->EFlags = stepping.is_on ? context->EFlags | TRAP_FLAG : context->EFlags & ~TRAP_FLAG;
    return EXCEPTION_CONTINUE_EXECUTION;
}

static WEFT_OUT_OF_LINE int compare_numbers(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static WEFT_OUT_OF_LINE double with_large_frame(double kept) {
    int numbers[900];
    for (int i = 0; i < 6; i++) {
        numbers[i] = i * 5 % 6;
    }
    qsort(numbers, 6, sizeof *numbers, compare_numbers);
    return kept * numbers[1];
}

static WEFT_OUT_OF_LINE int with_tail_call(char *text) {
    snprintf(text, 32, "%.2f", with_large_frame(1.5));
    return compare_numbers(text, text);
}

static WEFT_OUT_OF_LINE int with_frame_pointer(size_t size) {
    char text[size];
    return with_tail_call(text) + text[0];
}

static void step_through(size_t most_bytes) {
    ULONG_PTR low, high;
    weft_symbols *symbols = weft_symbols_open();
    void *handler = AddVectoredExceptionHandler(1, take_step);
    GetCurrentThreadStackLimits(&low, &high);
    with_frame_pointer(64); // the first call may set things up
    memset(&stepping, 0, sizeof stepping);
    stepping.stack_end = high;
    stepping.most_bytes = most_bytes;
    stepping.is_on = true;
    __asm__ volatile("pushfq; orq $0x100, (%%rsp); popfq" ::: "memory", "cc");
    const int first = with_frame_pointer(64);
    stepping.is_on = false;
    RemoveVectoredExceptionHandler(handler);
    weft_symbols_close(symbols);
    assert_int_equal(first, '1');
    assert_true(stepping.steps > 1000);
    if (stepping.wrong) {
        fail_msg("%u stacks are wrong, the first at %p", stepping.wrong,
                 (void *)stepping.first_wrong);
    }
}

// The compiler's probe of the stack, and some of the C library, are assembly with no tables.
static void every_instruction_has_its_true_callers(void **state) {
    (void)state;
    step_through(WEFT_STACK_COPY_BYTES);
    print_message("%u of %u stacks are whole\n", stepping.whole, stepping.steps);
    assert_true(stepping.whole > stepping.steps * 0.98);
}

static void a_copy_that_is_cut_short_loses_only_the_outer_callers(void **state) {
    (void)state;
    step_through(400);
    assert_true(stepping.whole < stepping.steps / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_has_its_true_callers),
        cmocka_unit_test(a_copy_that_is_cut_short_loses_only_the_outer_callers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
