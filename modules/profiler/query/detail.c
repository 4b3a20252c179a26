// Descends each column's summaries only as far as the grain needs.
#include "query/detail.h"

#include "base/sort.h"
#include "query/pace.h"

enum { MOST_SUMMARY_LEVELS = 16, SPAN_STRIDE = 4, GPU_LAG_FRAMES = 16 };

typedef struct piece_maker {
    weft_memory *memory;
    weft_piece_list *out;
    int64_t grain;
    weft_piece pending; // its count is 0 until there is one
    bool mergeable;     // whether that is several calls, or one shorter than the grain

    const weft_stretch *stretch;
    uint32_t stretch_index;
    const weft_span *levels[MOST_SUMMARY_LEVELS];
    uint32_t span_count;
} piece_maker;

static void flush_piece(piece_maker *maker) {
    if (maker->pending.count) {
        (void)weft_array_append(maker->memory, maker->out, maker->pending);
    }
}

// Whether the column's first span is the rest of the pending piece's last call.
static bool continues_pending(const piece_maker *maker) {
    return maker->pending.what & WEFT_SPAN_CONTINUES &&
           maker->pending.end == maker->stretch->block->begin &&
           maker->pending.end == maker->stretch->begin;
}

// `count` spans from `index` on, of which the last has these flags.
WEFT_ALWAYS_INLINE void add_piece(piece_maker *maker, int64_t begin, int64_t end, uint32_t index,
                                  uint32_t count, uint32_t last_what) {
    weft_piece *pending = &maker->pending;
    const bool mergeable = count > 1 || end - begin < maker->grain;
    const uint32_t continues = last_what & WEFT_SPAN_CONTINUES;
    if (mergeable && maker->mergeable && begin - pending->end < maker->grain) {
        pending->count += count - (!index && continues_pending(maker));
        pending->end = end;
        pending->what = (pending->what & ~(uint32_t)WEFT_SPAN_CONTINUES) | continues;
        return;
    }
    flush_piece(maker);
    const uint32_t what = maker->levels[0][index].what & ~(uint32_t)WEFT_SPAN_CONTINUES;
    *pending = (weft_piece){begin, end, what | continues, count, maker->stretch_index, index};
    maker->mergeable = mergeable;
}

// For a span that the stretch may cut, or that may carry on from the block before.
static void add_edge_span(piece_maker *maker, uint32_t index) {
    const weft_stretch *stretch = maker->stretch;
    const weft_span *span = &maker->levels[0][index];
    const int64_t begin = weft_span_begin(stretch->block, span);
    const int64_t end = weft_span_end(stretch->block, span);
    const uint32_t cut = begin < stretch->begin || end > stretch->end ? WEFT_PIECE_CUT : 0;
    const uint32_t what = end > stretch->end ? 0 : span->what;
    weft_piece *pending = &maker->pending;
    if (!index && pending->count == 1 && span->what & WEFT_SPAN_CONTINUED &&
        continues_pending(maker)) {
        pending->end = WEFT_MIN(end, stretch->end);
        pending->what = (pending->what & ~(uint32_t)WEFT_SPAN_CONTINUES) |
                        (what & (WEFT_SPAN_CONTINUES | WEFT_SPAN_BROKEN));
        maker->mergeable = pending->end - pending->begin < maker->grain;
    } else {
        add_piece(maker, WEFT_MAX(begin, stretch->begin), WEFT_MIN(end, stretch->end), index, 1,
                  what);
    }
    pending->what |= cut;
}

static void add_plain_spans(piece_maker *maker, uint32_t from, uint32_t to) {
    const weft_span *spans = maker->levels[0];
    const int64_t base = maker->stretch->block->begin;
    for (uint32_t i = from, step; i < to; i += step) {
        const bool tight =
            to - i >= SPAN_STRIDE && spans[i + SPAN_STRIDE - 1].end - spans[i].begin < maker->grain;
        step = tight ? SPAN_STRIDE : 1;
        add_piece(maker, base + spans[i].begin, base + spans[i + step - 1].end, i, step, 0);
    }
}

// Adds the spans from `from` up to `to`, none of which continues, by the summaries of `level`.
static void add_summarised_spans(piece_maker *maker, unsigned level, uint32_t from, uint32_t to) {
    if (!level) {
        add_plain_spans(maker, from, to);
        return;
    }
    _Static_assert(WEFT_FIRST_SUMMARY_FAN == 16 && WEFT_SUMMARY_FAN == 4, "the shift assumes so");
    const unsigned shift = 2 + 2 * level;
    const int64_t base = maker->stretch->block->begin;
    for (uint32_t at = from; at < to;) {
        const weft_span *summary = &maker->levels[level][at >> shift];
        const uint32_t first = at >> shift << shift;
        const uint32_t after = WEFT_MIN(first + (1u << shift), maker->span_count);
        if (first == at && after <= to && summary->end - summary->begin < maker->grain) {
            add_piece(maker, base + summary->begin, base + summary->end, at, after - at, 0);
        } else {
            add_summarised_spans(maker, level - 1, at, WEFT_MIN(after, to));
        }
        at = after;
    }
}

// With `fine`, every span and every gap between two is shorter than the grain.
static void add_column_part(piece_maker *maker, weft_spans spans, bool fine) {
    const weft_stretch *stretch = maker->stretch;
    const weft_block *block = stretch->block;
    size_t from = 0, to = spans.count;
    if (stretch->begin > block->begin) {
        from = weft_spans_find(block, spans, stretch->begin);
    }
    if (stretch->end < block->end) {
        WEFT_SEARCH(to, spans.count, weft_span_begin(block, &spans.items[to]) >= stretch->end);
    }
    if (from >= to) {
        return;
    }
    add_edge_span(maker, (uint32_t)from);
    if (to - from > 2 && fine) {
        add_piece(maker, weft_span_begin(block, &spans.items[from + 1]),
                  weft_span_end(block, &spans.items[to - 2]), (uint32_t)from + 1,
                  (uint32_t)(to - from - 2), 0);
    } else if (to - from > 2) {
        unsigned top = 0;
        for (uint32_t count = spans.count; weft_summary_count(top, count); top++) {
            maker->levels[top + 1] = maker->levels[top] + count;
            count = weft_summary_count(top, count);
        }
        maker->span_count = spans.count;
        add_summarised_spans(maker, to - from > WEFT_FIRST_SUMMARY_FAN ? top : 0,
                             (uint32_t)from + 1, (uint32_t)to - 1);
    }
    if (to - from > 1) {
        add_edge_span(maker, (uint32_t)to - 1);
    }
}

static void add_column(piece_maker *maker, uint32_t depth) {
    const weft_stretch *stretch = maker->stretch;
    const weft_block *block = stretch->block;
    const weft_column *column = &block->columns[stretch->track->first_column + depth];
    if (!column->count) {
        return;
    }
    maker->levels[0] = block->spans + column->first;
    const int64_t end = weft_span_end(block, &column->whole);
    const bool fine = column->coarsest < maker->grain && end - block->begin == column->whole.end;
    if (fine && stretch->begin == block->begin && stretch->end == block->end &&
        !(maker->pending.count == 1 && continues_pending(maker))) {
        add_piece(maker, weft_span_begin(block, &column->whole), end, 0, column->count,
                  column->whole.what);
    } else {
        add_column_part(maker, (weft_spans){maker->levels[0], column->count}, fine);
    }
}

// Runs too short to look into are drawn as outermost zones, in the colour of the first.
static void add_merged_runs(piece_maker *maker) {
    const weft_stretch *stretch = maker->stretch;
    const weft_spans spans = weft_block_column(stretch->block, stretch->track, 1);
    if (spans.count) {
        const uint32_t index = weft_spans_find(stretch->block, spans, stretch->begin);
        maker->levels[0] = spans.items;
        add_piece(maker, stretch->begin, stretch->end, WEFT_MIN(index, spans.count - 1),
                  stretch->merged_runs, 0);
    }
}

static void find_pieces(piece_maker *maker, const weft_stretch *stretches, size_t count,
                        uint32_t depth) {
    maker->out->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        maker->stretch = &stretches[i];
        maker->stretch_index = i;
        if (stretches[i].merged_runs && depth == 1) {
            add_merged_runs(maker);
        } else if (!stretches[i].merged_runs && depth < stretches[i].track->column_count) {
            add_column(maker, depth);
        }
    }
    flush_piece(maker);
}

void weft_pieces_of(const weft_window *window, const weft_stretch_list *list, uint32_t depth,
                    weft_memory *memory, weft_piece_list *out) {
    piece_maker maker = {.memory = memory, .out = out, .grain = window->grain};
    find_pieces(&maker, list->stretches.items, list->stretches.count, depth);
}

static void append_detail(weft_stretch_list *list, weft_memory *memory, weft_stretch stretch) {
    if (weft_array_append(memory, &list->stretches, stretch) && stretch.track->column_count) {
        const uint32_t depth = stretch.merged_runs ? 1 : stretch.track->column_count - 1u;
        list->depth = WEFT_MAX(list->depth, depth);
    }
}

void weft_stretches_of(const weft_window *window, const weft_track *track, weft_memory *memory,
                       weft_stretch_list *out) {
    const weft_snapshot *snapshot = window->snapshot;
    out->stretches.count = out->depth = 0;
    weft_frames frames = weft_frames_between(snapshot, window->begin, window->end);
    const bool gpu = track->kind == WEFT_TRACK_GPU;
    if (gpu) {
        const size_t earlier = WEFT_MIN(frames.first, GPU_LAG_FRAMES);
        frames.first -= earlier;
        frames.count += earlier;
    }
    const weft_blocks blocks = gpu ? weft_frames_gpu_blocks(frames) : weft_frames_blocks(frames);
    const weft_block *const *all = gpu ? snapshot->gpu_blocks.items : snapshot->blocks.items;
    uint32_t place = 0; // a track tends to keep its place from block to block
    for (size_t i = 0; i < blocks.count; i++) {
        const weft_block *block = blocks.items[i];
        if (block->end <= window->begin || block->begin >= window->end) {
            continue;
        }
        const weft_track *found = place < block->track_count && block->tracks[place].id == track->id
                                      ? &block->tracks[place]
                                      : weft_block_track(block, track->id);
        if (found) {
            place = (uint32_t)(found - block->tracks);
            append_detail(out, memory,
                          (weft_stretch){block, found, WEFT_MAX(block->begin, window->begin),
                                         WEFT_MIN(block->end, window->end),
                                         (uint32_t)(blocks.items + i - all), 0});
        }
    }
}

void weft_stretches_of_lane(const weft_window *window, const weft_lane_plan *plan, uint32_t lane,
                            weft_memory *memory, weft_stretch_list *out) {
    if (plan->lanes.items[lane].members == 1) {
        weft_stretches_of(window, &plan->lanes.items[lane].track, memory, out);
        return;
    }
    const weft_snapshot *snapshot = window->snapshot;
    out->stretches.count = out->depth = 0;
    for (size_t i = weft_snapshot_block_at(snapshot, window->begin);
         i < snapshot->blocks.count && snapshot->blocks.items[i]->begin < window->end; i++) {
        const weft_block *block = snapshot->blocks.items[i];
        const weft_track *found = weft_lane_plan_track(plan, lane, block);
        if (found) {
            append_detail(out, memory,
                          (weft_stretch){block, found, WEFT_MAX(block->begin, window->begin),
                                         WEFT_MIN(block->end, window->end), (uint32_t)i, 0});
        }
    }
}

void weft_stretches_hosted(const weft_window *window, const weft_stretch_list *thread,
                           weft_memory *memory, weft_piece_list *scratch, weft_stretch_list *out) {
    out->stretches.count = out->depth = 0;
    for (size_t i = 0; i < thread->stretches.count; i++) {
        const weft_stretch *host = &thread->stretches.items[i];
        if (!weft_block_column(host->block, host->track, 0).count) {
            continue;
        }
        piece_maker maker = {.memory = memory, .out = scratch, .grain = window->grain / 2};
        find_pieces(&maker, host, 1, 0);
        for (size_t at = 0; at < scratch->count; at++) {
            const weft_piece *run = &scratch->items[at];
            append_detail(out, memory,
                          (weft_stretch){host->block,
                                         &host->block->tracks[run->what & WEFT_SPAN_SITE_MASK],
                                         run->begin, run->end, host->block_index,
                                         run->count > 1 ? run->count : 0});
        }
    }
}

weft_span_place weft_piece_place(const weft_stretch_list *list, const weft_piece *piece,
                                 uint32_t depth) {
    const weft_stretch *stretch = &list->stretches.items[piece->stretch];
    return (weft_span_place){stretch->block_index, stretch->track->kind == WEFT_TRACK_GPU,
                             stretch->track->id, depth, piece->index};
}

uint32_t weft_host_of(const weft_snapshot *snapshot, uint32_t fiber, int64_t time) {
    const size_t index = weft_snapshot_block_at(snapshot, time);
    const weft_block *block = index < snapshot->blocks.count ? snapshot->blocks.items[index] : NULL;
    const weft_track *track = block ? weft_block_track(block, fiber) : NULL;
    if (!track || track->kind != WEFT_TRACK_FIBER) {
        return 0;
    }
    const weft_spans runs = weft_block_column(block, track, 0);
    const uint32_t at = weft_spans_find(block, runs, time - 1);
    return at < runs.count && weft_span_begin(block, &runs.items[at]) <= time
               ? block->tracks[weft_span_site(&runs.items[at])].id
               : 0;
}
