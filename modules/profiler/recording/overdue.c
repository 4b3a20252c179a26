// A frame is overdue a part of the way from the median to the shortest hitch.
#include "recording/overdue.h"

enum { FEWEST_OVERDUE_FRAMES = 3, LEAST_OVERDUE_GAP_NS = 2000000 };

static double shortest_hitch_ns(const weft_hitch_config *config, const weft_limit_list *limits,
                                double median) {
    const double by_median = config->median_factor > 0 ? config->median_factor * median
                                                       : 2 * median; // near enough the default
    const bool has_threshold = config->threshold_ms > 0;
    double shortest = WEFT_MAX(by_median, median + LEAST_OVERDUE_GAP_NS);
    if (has_threshold && (config->median_factor < 0 || config->threshold_ms * 1e6 < shortest)) {
        shortest = config->threshold_ms * 1e6;
    }
    for (size_t i = 0; i < limits->count; i++) {
        const weft_limit *limit = &limits->items[i];
        if (limit->kind == WEFT_BUDGET_FRAME && limit->percentile >= 100) {
            shortest = WEFT_MIN(shortest, limit->limit);
        }
    }
    return shortest;
}

// An eighth of the way, or up to two thirds where that spares more than one usual frame in 32.
// However tight a limit is, the median frame is left alone.
int64_t weft_overdue_after(const weft_hitch_watch *watch, const weft_limit_list *limits) {
    const size_t count = WEFT_MIN(watch->seen, WEFT_RUNNING_MEDIAN_FRAMES);
    if (count < FEWEST_OVERDUE_FRAMES) {
        return 0;
    }
    const size_t middle = (count - 1) / 2, nearly_last = (count - 1) * 31 / 32;
    const double median = (double)watch->lengths.sorted[middle];
    const double slow = (double)watch->lengths.sorted[nearly_last];
    const double shortest = shortest_hitch_ns(&watch->config, limits, median);
    const double gap = WEFT_MAX(shortest - median, WEFT_MAX(median / 4, LEAST_OVERDUE_GAP_NS));
    const double overdue = WEFT_MIN(WEFT_MAX(slow, median + gap / 8), median + 2 * gap / 3);
    return (int64_t)WEFT_MIN(overdue, 1e15);
}
