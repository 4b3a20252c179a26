// The figures that follow from a breakdown's rows.
#include "base/assert.h"
#include "query/breakdown_rows.h"

#include <math.h>

int weft_compare_channels(const char *a, const char *b) {
    const int own = (strcmp(a, WEFT_OWN_CHANNEL) == 0) - (strcmp(b, WEFT_OWN_CHANNEL) == 0);
    return own ? own : strcmp(a, b);
}

uint32_t weft_breakdown_find(const weft_breakdown *breakdown, uint32_t site) {
    site = weft_catalog_canonical(breakdown->catalog, site);
    return site < breakdown->row_of_site.capacity ? breakdown->row_of_site.items[site] : 0;
}

// An average is a sum and what it is shared among. C's results round it, and the overlay's do not.
typedef struct quotient {
    int64_t amount;
    uint64_t among;
} quotient;

// `among` is 0 where the row has no such figure.
static quotient measure_row(const weft_breakdown *breakdown, const weft_breakdown_row *row,
                            unsigned measure) {
    const uint64_t frames =
        WEFT_MAX(row->gpu ? breakdown->gpu_frame_count : breakdown->frame_count, 1);
    const uint64_t calls = row->channel ? 0 : row->sum.calls + row->open.calls;
    const bool ran = row->min_ns != INT64_MAX;
    switch (measure) {
    case WEFT_MEASURE_LAST:
        return (quotient){row->last.time_ns, 1};
    case WEFT_MEASURE_AVERAGE:
        return (quotient){row->sum.time_ns, frames};
    case WEFT_MEASURE_MIN:
        return (quotient){row->min_ns, ran};
    case WEFT_MEASURE_MAX:
        return (quotient){row->max_ns, ran};
    case WEFT_MEASURE_SELF_LAST:
        return (quotient){row->last.self_ns, 1};
    case WEFT_MEASURE_SELF:
        return (quotient){row->sum.self_ns, frames};
    case WEFT_MEASURE_SELF_MIN:
        return (quotient){row->self_min_ns, ran};
    case WEFT_MEASURE_SELF_MAX:
        return (quotient){row->self_max_ns, ran};
    case WEFT_MEASURE_CALLS:
        return (quotient){(int64_t)row->sum.calls, frames};
    case WEFT_MEASURE_CALL:
        return (quotient){row->sum.time_ns + row->open.time_ns + row->reentered_ns, calls};
    case WEFT_MEASURE_SELF_CALL:
        return (quotient){row->sum.self_ns + row->open.self_ns, calls};
    case WEFT_MEASURE_SUSPENDED:
        return (quotient){row->suspended_ns, row->suspended_ns ? frames : 0};
    default:
        WEFT_ASSERT(measure == WEFT_MEASURE_TOTAL);
        return (quotient){row->sum.time_ns + row->open.time_ns, 1};
    }
}

double weft_breakdown_measure(const weft_breakdown *breakdown, uint32_t index, unsigned measure) {
    WEFT_ASSERT(breakdown->done && index < breakdown->rows.count);
    if (measure >= WEFT_MEASURE_COUNTER) {
        const size_t slot = measure - WEFT_MEASURE_COUNTER;
        if (slot >= breakdown->counter_count) {
            return NAN;
        }
        return breakdown->counter_sums.items[index * WEFT_BREAKDOWN_COUNTERS + slot] /
               (double)WEFT_MAX(breakdown->frame_count, 1);
    }
    if (measure >= WEFT_MEASURE_P50 && measure <= WEFT_MEASURE_P99) {
        if (!breakdown->request.percentiles || !breakdown->spreads.items[index].frames.count) {
            return NAN;
        }
        return (double)breakdown->spreads.items[index]
            .frame_percentiles[measure - WEFT_MEASURE_P50];
    }
    const quotient found = measure_row(breakdown, &breakdown->rows.items[index], measure);
    return found.among ? (double)found.amount / (double)found.among : NAN;
}

static int64_t whole_measure(const weft_breakdown *breakdown, const weft_breakdown_row *row,
                             unsigned measure) {
    const quotient found = measure_row(breakdown, row, measure);
    return found.among ? found.amount / (int64_t)found.among : 0;
}

weft_stats weft_breakdown_stats(const weft_breakdown *breakdown, uint32_t site) {
    const weft_site *known =
        weft_catalog_site(breakdown->catalog, weft_catalog_canonical(breakdown->catalog, site));
    const uint32_t index = weft_breakdown_find(breakdown, site);
    weft_breakdown_row row = {.gpu = known->kind == WEFT_SITE_GPU_ZONE};
    if (index) {
        row = breakdown->rows.items[index];
    }
    if (row.frame < weft_breakdown_open_frame(breakdown, &row)) {
        weft_row_move_to_frame(&row, weft_breakdown_open_frame(breakdown, &row));
    }
    return (weft_stats){
        .channel = known->source.channel,
        .name = known->source.name,
        .gpu = row.gpu,
        .frames = row.gpu ? breakdown->gpu_frame_count : breakdown->frame_count,
        .calls = row.sum.calls + row.open.calls,
        .last_calls = row.last.calls,
        .time = {.last_ns = row.last.time_ns,
                 .average_ns = whole_measure(breakdown, &row, WEFT_MEASURE_AVERAGE),
                 .frame_min_ns = whole_measure(breakdown, &row, WEFT_MEASURE_MIN),
                 .frame_max_ns = row.max_ns,
                 .call_ns = whole_measure(breakdown, &row, WEFT_MEASURE_CALL),
                 .total_ns = row.sum.time_ns + row.open.time_ns},
        .self = {.last_ns = row.last.self_ns,
                 .average_ns = whole_measure(breakdown, &row, WEFT_MEASURE_SELF),
                 .frame_min_ns = whole_measure(breakdown, &row, WEFT_MEASURE_SELF_MIN),
                 .frame_max_ns = row.self_max_ns,
                 .call_ns = whole_measure(breakdown, &row, WEFT_MEASURE_SELF_CALL),
                 .total_ns = row.sum.self_ns + row.open.self_ns},
        .suspended_ns = row.suspended_ns,
        .min_call_ns = row.min_call_ns == INT64_MAX ? 0 : row.min_call_ns,
        .max_call_ns = row.max_call_ns,
    };
}
