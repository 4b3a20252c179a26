// Adds the running time of each call to its row of a breakdown.
#include "query/breakdown_rows.h"
#include "query/call.h"

static inline void add_call_length(weft_breakdown *breakdown, uint32_t row, int64_t ns) {
    if (!weft_distribution_add(&breakdown->spreads.items[row].calls, breakdown->memory, ns)) {
        breakdown->incomplete = true;
    }
}

static void add_lengths_of_column(weft_breakdown *breakdown, const weft_block *block,
                                  const weft_track *track, uint32_t depth) {
    const uint32_t partial = WEFT_SPAN_CONTINUED | WEFT_SPAN_CONTINUES;
    const weft_spans spans = weft_block_column(block, track, depth);
    const bool fiber = track->kind == WEFT_TRACK_FIBER;
    for (const weft_span *span = spans.items; span < spans.items + spans.count; span++) {
        const uint32_t row = weft_breakdown_zone_row(breakdown, weft_span_site(span));
        int64_t ns = span->end - span->begin;
        if (WEFT_UNLIKELY(span->what & (partial | WEFT_SPAN_BROKEN))) {
            ns = span->what & partial ? weft_open_calls_follow(&breakdown->open_calls, block, track,
                                                               depth, span, row)
                                      : -1;
        } else if (fiber) {
            ns = weft_track_running_ns(block, track, weft_span_begin(block, span),
                                       weft_span_end(block, span));
        }
        if (ns >= 0) {
            add_call_length(breakdown, row, ns);
        }
    }
}

void weft_call_lengths_add(weft_breakdown *breakdown, const weft_block *block) {
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        const uint32_t end = weft_breakdown_wants_track(breakdown, track) ? track->column_count : 0;
        for (uint32_t depth = 1; depth < end; depth++) {
            add_lengths_of_column(breakdown, block, track, depth);
        }
    }
    if (!(block->flags & WEFT_BLOCK_GPU)) {
        weft_open_calls_reach(&breakdown->open_calls, block);
    }
    breakdown->incomplete |= breakdown->open_calls.failed;
}

void weft_breakdown_add_beginnings(weft_breakdown *breakdown, const weft_open_calls *earlier,
                                   uint64_t frame) {
    weft_open_call *headless = breakdown->open_calls.headless.items;
    size_t kept = 0;
    for (size_t i = 0; i < breakdown->open_calls.headless.count; i++) {
        if (headless[i].frame != frame) {
            headless[kept++] = headless[i];
            continue;
        }
        const weft_open_call *part = weft_open_calls_before(earlier, &headless[i]);
        if (!part) {
            // It may have been parked all through those frames.
            if (earlier->has_blocks && headless[i].since <= earlier->unbroken_since) {
                headless[i].frame = earlier->unbroken_frame;
                headless[kept++] = headless[i];
            }
            continue;
        }
        headless[i].running_ns += part->running_ns;
        headless[i].frame = part->frame;
        headless[i].since = part->since;
        if (part->headless) {
            headless[kept++] = headless[i];
        } else {
            add_call_length(breakdown, headless[i].tag, headless[i].running_ns);
        }
    }
    breakdown->open_calls.headless.count = kept;
    breakdown->incomplete |= earlier->failed;
}

void weft_call_lengths_count_open(weft_breakdown *breakdown) {
    const weft_open_calls *calls = &breakdown->open_calls;
    const weft_open_call *call;
    weft_map_key key;
    for (size_t at = 0; (call = weft_map_next(&calls->open, &at, &key));) {
        breakdown->spreads.items[call->tag].open_calls += weft_call_is_still_open(calls, call);
    }
}
