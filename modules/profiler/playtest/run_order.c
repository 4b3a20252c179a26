// run_order.h.
#include "playtest/run_order.h"

#include "base/error.h"
#include "base/sort.h"
#include "playtest/run_facts.h"

typedef struct run_search {
    weft_run_order *order;
    WEFT_ARRAY(uint64_t) runs; // as in the list
} run_search;

static bool order_lacks_memory(void) {
    return weft_fail("cannot sort the files: out of memory");
}

static bool note_run_of_file(void *context, weft_batch_task *task) {
    run_search *search = context;
    if (!weft_capture_identify_run(task->capture, &search->runs.items[task->file])) {
        return false;
    }
    weft_batch_lock(task);
    search->order->files.items[search->order->files.count++] = (uint32_t)task->file;
    weft_batch_unlock(task);
    return true;
}

static int compare_by_run(const void *left, const void *right, void *context) {
    const uint64_t *runs = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return runs[a] == runs[b] ? WEFT_ORDER(a, b) : WEFT_ORDER(runs[a], runs[b]);
}

static bool group_by_run(weft_run_order *order, uint64_t *runs, weft_memory *memory) {
    uint32_t *files = order->files.items;
    bool grouped =
        weft_sort_in(memory, files, order->files.count, sizeof *files, compare_by_run, runs);
    for (uint32_t end = 1; grouped && end <= order->files.count; end++) {
        if (end == order->files.count || runs[files[end]] != runs[files[end - 1]]) {
            grouped = weft_array_append(memory, &order->ends, end);
        }
    }
    return grouped || order_lacks_memory();
}

bool weft_run_order_find(weft_run_order *out, weft_capture_list *list, weft_batch_options options) {
    weft_memory *memory = list->texts.memory;
    run_search search = {.order = out};
    *out = (weft_run_order){0};
    const size_t room = list->files.count + 1;
    bool found = (weft_array_reserve(memory, &search.runs, room) &&
                  weft_array_reserve(memory, &out->files, room)) ||
                 order_lacks_memory();
    found = found && weft_batch_run(&(weft_batch_order){.list = list,
                                                        .options = options,
                                                        .activity = "Sorting by run",
                                                        .use = note_run_of_file,
                                                        .context = &search,
                                                        .only_details = true});
    found = found && group_by_run(out, search.runs.items, memory);
    weft_array_release(memory, &search.runs);
    return found;
}

void weft_run_order_release(weft_run_order *order, weft_memory *memory) {
    weft_array_release(memory, &order->files);
    weft_array_release(memory, &order->ends);
}

size_t weft_run_order_run_at(const weft_run_order *order, size_t place) {
    size_t run;
    WEFT_SEARCH(run, order->ends.count, order->ends.items[run] > place);
    return run;
}
