// Calls that reach across blocks.
#include "query/open_calls.h"

#include "query/call.h"

void weft_open_calls_start(weft_open_calls *calls, weft_memory *memory) {
    if (!calls->open.memory) {
        weft_map_init(&calls->open, memory, sizeof(weft_open_call), SIZE_MAX);
    }
    weft_map_clear(&calls->open);
    calls->headless.count = 0;
    calls->failed = calls->has_blocks = false;
}

void weft_open_calls_release(weft_open_calls *calls) {
    if (calls->open.memory) {
        weft_array_release(calls->open.memory, &calls->headless);
        weft_map_release(&calls->open);
    }
    *calls = (weft_open_calls){0};
}

int64_t weft_open_calls_follow(weft_open_calls *calls, const weft_block *block,
                               const weft_track *track, uint32_t depth, const weft_span *span,
                               uint32_t tag) {
    weft_open_call *open = weft_map_insert(&calls->open, (weft_map_key){track->id, depth});
    if (!open) {
        calls->failed = true;
        return -1;
    }
    const bool continued = span->what & WEFT_SPAN_CONTINUED;
    const int64_t since = block->begin - (continued ? track->parked_ns : 0);
    if (!continued || !open->depth || open->until != since) {
        const bool was_parked =
            since < block->begin && calls->has_blocks && calls->until == block->begin;
        const uint64_t frame = was_parked ? calls->unbroken_frame : block->frame;
        *open = (weft_open_call){track->id, depth, tag, continued, frame, .since = since};
    }
    open->until = block->end;
    open->on_fiber = track->kind == WEFT_TRACK_FIBER;
    open->running_ns += weft_track_running_ns(block, track, weft_span_begin(block, span),
                                              weft_span_end(block, span));
    if (span->what & WEFT_SPAN_CONTINUES) {
        return -1;
    }
    const weft_open_call ended = *open;
    weft_map_remove(&calls->open, open);
    if (span->what & WEFT_SPAN_BROKEN) {
        return -1;
    }
    if (ended.headless) {
        calls->failed |= !weft_array_append(calls->open.memory, &calls->headless, ended);
        return -1;
    }
    return ended.running_ns;
}

static void follow_ends_of_column(weft_open_calls *calls, const weft_block *block,
                                  const weft_track *track, uint32_t depth) {
    const weft_spans spans = weft_block_column(block, track, depth);
    if (!spans.count) {
        return;
    }
    const weft_span *first = spans.items, *last = &spans.items[spans.count - 1];
    if (first != last && (first->what & WEFT_SPAN_CONTINUED)) {
        weft_open_calls_follow(calls, block, track, depth, first, 0);
    }
    if (last->what & (WEFT_SPAN_CONTINUED | WEFT_SPAN_CONTINUES)) {
        weft_open_calls_follow(calls, block, track, depth, last, 0);
    }
}

void weft_open_calls_add_frames(weft_open_calls *calls, weft_frames frames) {
    const weft_blocks blocks = weft_frames_blocks(frames);
    for (size_t i = 0; i < blocks.count; i++) {
        const weft_block *block = blocks.items[i];
        for (uint32_t track = 0; track < block->track_count; track++) {
            for (uint32_t depth = 1; depth < block->tracks[track].column_count; depth++) {
                follow_ends_of_column(calls, block, &block->tracks[track], depth);
            }
        }
        weft_open_calls_reach(calls, block);
    }
}

const weft_open_call *weft_open_calls_before(const weft_open_calls *earlier,
                                             const weft_open_call *call) {
    const weft_open_call *part =
        weft_map_find(&earlier->open, (weft_map_key){call->track, call->depth});
    return part && part->until == call->since ? part : NULL;
}
