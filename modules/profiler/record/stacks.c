// Pages that never move, so that readers need no lock.
#include "record/stacks.h"

#include "base/compiler.h"
#include "base/os.h"

static unsigned stack_page_of(uint32_t index) {
    return weft_highest_bit(index / WEFT_FIRST_STACK_PAGE + 1);
}

static size_t stack_page_size(unsigned page) {
    return sizeof(weft_stack_frame) * WEFT_FIRST_STACK_PAGE << page;
}

static weft_stack_frame *stack_entry(const weft_stack_pages *pages, uint32_t index) {
    const unsigned page = stack_page_of(index);
    return &pages->pages[page][index - WEFT_FIRST_STACK_PAGE * ((1u << page) - 1)];
}

static bool make_stack_entry(weft_stack_pages *pages, weft_memory *memory, uint32_t index) {
    const unsigned page = stack_page_of(index);
    if (page < WEFT_STACK_PAGES && !pages->pages[page]) {
        pages->pages[page] = weft_memory_allocate(memory, stack_page_size(page));
    }
    return page < WEFT_STACK_PAGES && pages->pages[page];
}

void weft_stacks_release(weft_stacks *stacks, weft_memory *memory) {
    for (unsigned page = 0; page < WEFT_STACK_PAGES; page++) {
        weft_memory_release(memory, stacks->frames.pages[page], stack_page_size(page));
        weft_memory_release(memory, stacks->kept.pages[page], stack_page_size(page));
    }
}

uint32_t weft_stacks_add(weft_stacks *stacks, weft_memory *memory, weft_stack_frame frame) {
    const uint32_t index = atomic_load(&stacks->frames.count);
    if (!make_stack_entry(&stacks->frames, memory, index)) {
        return 0;
    }
    *stack_entry(&stacks->frames, index) = frame;
    atomic_store(&stacks->frames.count, index + 1);
    return index + 1;
}

uint32_t weft_stacks_promise(weft_stacks *stacks, weft_memory *memory) {
    return make_stack_entry(&stacks->kept, memory, atomic_load(&stacks->promised))
               ? atomic_fetch_add(&stacks->promised, 1) * 2 + 1
               : 0;
}

void weft_stacks_keep(weft_stacks *stacks, uint32_t frame) {
    const uint32_t index = atomic_load(&stacks->kept.count);
    *stack_entry(&stacks->kept, index) = (weft_stack_frame){.caller = frame};
    atomic_store(&stacks->kept.count, index + 1);
}

uint32_t weft_stacks_settle(const weft_stacks *stacks) {
    const uint32_t promised = atomic_load(&stacks->promised);
    while (atomic_load(&stacks->kept.count) < promised) {
        weft_os_sleep_us(1000);
    }
    return promised;
}

bool weft_stack_is_pending(const weft_stacks *stacks, uint64_t stack) {
    return stack % 2 && stack / 2 >= atomic_load(&stacks->kept.count) &&
           stack / 2 < atomic_load(&stacks->promised);
}

uint32_t weft_stack_top(const weft_stacks *stacks, uint64_t stack) {
    const uint64_t index = stack / 2;
    if (stack % 2 == 0) {
        return index <= atomic_load(&stacks->frames.count) ? (uint32_t)index : 0;
    }
    return index < atomic_load(&stacks->kept.count)
               ? stack_entry(&stacks->kept, (uint32_t)index)->caller
               : 0;
}

weft_stack_frame weft_stacks_frame(const weft_stacks *stacks, uint32_t frame) {
    return *stack_entry(&stacks->frames, frame - 1);
}
