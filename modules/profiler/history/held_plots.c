// Carries the values of step plots from one block to the next.
#include "history/held_plots.h"

#include "base/sort.h"

bool weft_held_plots_set(weft_held_plots *held, weft_memory *memory, weft_held_plot plot,
                         weft_problems *problems) {
    size_t at;
    WEFT_SEARCH(at, held->count, held->items[at].site >= plot.site);
    if (at < held->count && held->items[at].site == plot.site) {
        held->items[at] = plot.set >= held->items[at].set ? plot : held->items[at];
        return true;
    }
    if (held->count < WEFT_MAX_HELD_PLOTS) {
        return weft_array_insert(memory, held, at, plot);
    }
    if (problems) {
        weft_problems_add(problems, WEFT_PROBLEM_TOO_MANY_STEP_PLOTS, 0, 1);
    }
    return true;
}

bool weft_held_plots_copy(weft_held_plots *to, weft_memory *memory, const weft_held_plot *from,
                          size_t count) {
    if (!weft_array_reserve(memory, to, count)) {
        return false;
    }
    for (to->count = 0; to->count < count; to->count++) {
        to->items[to->count] = from[to->count];
    }
    return true;
}

void weft_held_plots_end_block(weft_held_plots *held, bool ends_frame) {
    for (size_t i = 0; i < held->count; i++) {
        held->items[i].set = held->items[i].set && !ends_frame;
    }
}
