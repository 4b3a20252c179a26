// Sealing: clips what is still open, lays the builder's contents out as one block with its
// summaries, and opens the clipped zones and runs again in the next.
#include "base/sort.h"
#include "history/builder.h"
#include "history/totals.h"

#include <string.h>

static void clip_track(weft_builder *builder, weft_open_track *track, int64_t end) {
    weft_builder_settle(track, end);
    if (track->peer) {
        weft_builder_put_run(builder, track, end, WEFT_SPAN_CONTINUES);
    }
    for (uint32_t depth = track->depth; depth; depth--) {
        weft_open_level *level = &track->levels.items[depth];
        level->carried += weft_builder_charge(builder, track, level, end);
        weft_builder_put_span(builder, level, weft_builder_offset(builder, end),
                              WEFT_SPAN_CONTINUES);
    }
}

// So few suspended fibers cost little, and stay in sight in every frame. More are all parked.
enum { MOST_FIBERS_RESTATED = 8 };

// A builder that replays parks them all, and is told which of them each block has.
static void restate_or_park(weft_builder *builder, weft_open_track *suspended, uint32_t count) {
    const bool parks = builder->replays || builder->parked_count + count > MOST_FIBERS_RESTATED;
    for (weft_open_track *fiber = suspended, *next; fiber; fiber = next) {
        next = fiber->next_in_block;
        if (parks) {
            fiber->parked = true;
            builder->parked_count++;
        } else {
            weft_builder_reopen(builder, fiber);
        }
    }
}

static void start_block(weft_builder *builder, int64_t begin) {
    for (size_t i = 1; i < builder->totals.count; i++) {
        builder->sites.items[builder->totals.items[i].site].total = 0;
    }
    builder->totals.items[0] = (weft_total){0};
    builder->totals.count = 1;
    builder->spans.count = builder->events.count = builder->text.count = 0;
    builder->segment_columns.count = 0;
    builder->column_count = builder->track_count = 0;
    builder->dropped = 0;
    builder->has_sightings = false;
    builder->failed = false;
    builder->system = NULL;
    builder->begin = begin;

    weft_open_track *track = builder->first_in_block;
    weft_open_track *suspended = NULL, **suspended_end = &suspended;
    uint32_t suspended_count = 0;
    builder->first_in_block = NULL;
    for (weft_open_track *next; track; track = next) {
        next = track->next_in_block;
        track->levels.count = 0;
        track->info.idle_ns = track->info.parked_ns = 0;
        if (track->info.ended) {
            weft_builder_release_track(builder, track);
        } else if (track->depth && !track->peer && track->info.kind == WEFT_TRACK_FIBER) {
            *suspended_end = track;
            suspended_end = &track->next_in_block;
            suspended_count++;
        } else if (track->depth || track->peer) {
            weft_builder_reopen(builder, track);
        }
    }
    *suspended_end = NULL;
    restate_or_park(builder, suspended, suspended_count);
    builder->restated_columns = builder->column_count;
    for (track = builder->first_in_block; track; track = track->next_in_block) {
        if (track->peer) {
            track->levels.items[0].what = track->peer->index | WEFT_SPAN_CONTINUED;
            track->levels.items[0].begin = 0;
        }
    }
}

static uint32_t count_with_summaries(uint32_t count) {
    uint32_t total = 0;
    for (unsigned level = 0; count; count = weft_summary_count(level++, count)) {
        total += count;
    }
    return total;
}

WEFT_ALWAYS_INLINE weft_span merge_spans(const weft_span *spans, uint32_t count) {
    uint32_t length = spans->end - spans->begin, what = spans->what;
    WEFT_UNROLLED
    for (uint32_t i = 1; i < count; i++) {
        const uint32_t other_length = spans[i].end - spans[i].begin, other = spans[i].what;
        what = other_length > length ? other : what;
        length = WEFT_MAX(length, other_length);
    }
    const weft_span *last = &spans[count - 1];
    return (weft_span){spans->begin, last->end,
                       (what & WEFT_SPAN_SITE_MASK) | WEFT_SPAN_MERGED |
                           (last->what & WEFT_SPAN_CONTINUES)};
}

static weft_span merge_any_spans(const weft_span *spans, uint32_t count) {
    return merge_spans(spans, count);
}

// Writes the next level after the `count` spans. `fan` is a constant, so that each merge unrolls.
WEFT_ALWAYS_INLINE void summarise_level(weft_span *spans, uint32_t count, uint32_t fan) {
    weft_span *summary = spans + count;
    for (const weft_span *stop = summary - count % fan; spans < stop; spans += fan) {
        *summary++ = merge_spans(spans, fan);
    }
    if (count % fan) {
        *summary = merge_any_spans(spans, count % fan);
    }
}

static uint32_t longest_step(const weft_span *spans, uint32_t count) {
    uint32_t longest = spans->end - spans->begin;
    for (uint32_t i = 1; i < count; i++) {
        longest = WEFT_MAX(longest, spans[i].end - spans[i - 1].end);
    }
    return longest;
}

static void summarise_column(weft_column *column, weft_span *spans) {
    uint32_t count = column->count;
    if (!count) {
        return;
    }
    column->coarsest = UINT32_MAX;
    for (unsigned level = 0; weft_summary_count(level, count); level++) {
        if (level) {
            summarise_level(spans, count, WEFT_SUMMARY_FAN);
        } else {
            summarise_level(spans, count, WEFT_FIRST_SUMMARY_FAN);
        }
        spans += count;
        count = weft_summary_count(level, count);
        column->coarsest = level ? column->coarsest : longest_step(spans, count);
    }
    column->coarsest = WEFT_MIN(column->coarsest, longest_step(spans, count));
    column->whole = merge_any_spans(spans, count);
}

static size_t count_spans(const weft_builder *builder) {
    size_t count = 0;
    for (const weft_open_track *track = builder->first_in_block; track;
         track = track->next_in_block) {
        for (size_t depth = 0; depth < track->levels.count; depth++) {
            count += count_with_summaries(weft_level_span_count(&track->levels.items[depth]));
        }
    }
    return count;
}

// In small pieces of fixed size, which compile to plain moves. The slab is not in any cache.
static void copy_segment(weft_column_cursor *cursor, const weft_span *from) {
    enum { PIECE = 4 };
    weft_span *to = cursor->next;
    const uint32_t left = WEFT_MIN(cursor->left, WEFT_SEGMENT_SPANS);
    *cursor = (weft_column_cursor){to + left, cursor->left - left};
    if (left < WEFT_SEGMENT_SPANS) {
        memcpy(to, from, left * sizeof *to);
        return;
    }
    WEFT_UNROLLED
    for (uint32_t i = 0; i < WEFT_SEGMENT_SPANS; i += PIECE) {
        WEFT_PREFETCH(to + i, 1536);
        memcpy(to + i, from + i, PIECE * sizeof *to);
    }
}

static void lay_out_tracks(weft_builder *builder, weft_block *block, weft_track *tracks,
                           weft_column *columns, weft_span *spans) {
    uint32_t column_count = 0, span_count = 0;
    for (const weft_open_track *track = builder->first_in_block; track;
         track = track->next_in_block) {
        tracks[track->index] = track->info;
        tracks[track->index].first_column = column_count;
        tracks[track->index].column_count = (uint16_t)track->levels.count;
        block->busy_ns += track->levels.items[0].children;
        for (size_t depth = 0; depth < track->levels.count; depth++) {
            const weft_open_level *level = &track->levels.items[depth];
            const uint32_t count = weft_level_span_count(level);
            columns[column_count++] = (weft_column){.first = span_count, .count = count};
            builder->cursors.items[level->column] = (weft_column_cursor){spans + span_count, count};
            span_count += count_with_summaries(count);
        }
    }
    for (size_t i = 0; i < builder->segment_columns.count; i++) {
        copy_segment(&builder->cursors.items[builder->segment_columns.items[i]],
                     builder->spans.items + i * WEFT_SEGMENT_SPANS);
    }
    for (uint32_t i = 0; i < column_count; i++) {
        summarise_column(&columns[i], spans + columns[i].first);
    }
}

static int compare_event_times(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(((const weft_event *)a)->time, ((const weft_event *)b)->time);
}

// Takes the next `size` bytes of a block, filled from `source` if there is one.
static void *take_part(char **cursor, const void *source, size_t size) {
    void *part = *cursor;
    *cursor += size;
    return source && size ? memcpy(part, source, size) : part;
}

static void hold_step_plots(weft_builder *builder) {
    weft_history *history = builder->history;
    weft_problems *problems = builder->replays ? NULL : history->problems;
    for (size_t i = 0; i < builder->events.count; i++) {
        const weft_event *event = &builder->events.items[i];
        if (event->kind != WEFT_EVENT_PLOT) {
            continue;
        }
        const weft_held_plot plot = {
            event->number, weft_catalog_canonical(history->catalog, event->site), event->time + 1};
        if (weft_catalog_site(history->catalog, plot.site)->source.style & WEFT_STEP) {
            builder->failed |=
                !weft_held_plots_set(&history->held, builder->memory, plot, problems);
        }
    }
}

// Returns the block reserved but not yet published, or NULL.
static weft_block *lay_out_block(weft_builder *builder, int64_t end, const weft_held_plots *held) {
    const size_t total_count = builder->totals.count - 1, event_count = builder->events.count;
    const size_t totals_size = total_count * sizeof(weft_total);
    const size_t index_size = weft_totals_index_size(total_count);
    const size_t events_size = event_count * sizeof(weft_event);
    const size_t held_size = held->count * sizeof(weft_held_plot);
    const size_t tracks_size = builder->track_count * sizeof(weft_track);
    const size_t columns_size = builder->column_count * sizeof(weft_column);
    const size_t spans_size = count_spans(builder) * sizeof(weft_span);
    const size_t system_size = weft_system_draft_size(builder->system);
    if (!weft_array_reserve(builder->memory, &builder->cursors, builder->column_count)) {
        return NULL;
    }
    weft_block *block = weft_history_reserve(
        builder->history, sizeof *block + system_size + totals_size + index_size + events_size +
                              held_size + tracks_size + columns_size + spans_size +
                              builder->text.count);
    if (!block) {
        return NULL;
    }
    char *cursor = (char *)(block + 1);
    if (system_size) {
        block->system =
            weft_system_draft_lay_out(builder->system, end, take_part(&cursor, NULL, system_size));
    }
    weft_total *totals = take_part(&cursor, builder->totals.items + 1, totals_size);
    take_part(&cursor, NULL, index_size);
    weft_totals_index(builder->history->catalog, totals, total_count);
    block->totals = totals;
    weft_event *events = take_part(&cursor, builder->events.items, events_size);
    block->held = take_part(&cursor, held->items, held_size);
    weft_track *tracks = take_part(&cursor, NULL, tracks_size);
    weft_column *columns = take_part(&cursor, NULL, columns_size);
    weft_span *spans = take_part(&cursor, NULL, spans_size);
    block->text = take_part(&cursor, builder->text.items, builder->text.count);
    lay_out_tracks(builder, block, tracks, columns, spans);
    if (builder->track_count > 1) { // one track's are in order already
        weft_sort(events, builder->events.items, event_count, sizeof *events, compare_event_times,
                  NULL);
    }
    if (builder->posts_to_ledger && event_count) {
        weft_ledger_post(&builder->history->ledger, builder->begin, events, event_count, tracks);
    }
    block->events = events;
    block->tracks = tracks;
    block->columns = columns;
    block->spans = spans;
    block->total_count = (uint32_t)total_count;
    block->event_count = (uint32_t)event_count;
    block->held_count = (uint32_t)held->count;
    block->track_count = builder->track_count;
    return block;
}

bool weft_builder_seal(weft_builder *builder, int64_t end, uint64_t frame, uint32_t flags) {
    for (weft_open_track *track = builder->first_in_block; track; track = track->next_in_block) {
        clip_track(builder, track, end);
    }
    uint64_t zones = 0;
    for (size_t i = 0; i < builder->totals.count; i++) {
        zones += builder->totals.items[i].calls;
    }
    weft_history *history = builder->history;
    weft_held_plots none = {0}, *held = &none;
    if (!(flags & WEFT_BLOCK_GPU)) {
        hold_step_plots(builder);
        held = &history->held;
    }
    weft_block *block = builder->failed ? NULL : lay_out_block(builder, end, held);
    weft_held_plots_end_block(held, flags & WEFT_BLOCK_ENDS_FRAME);
    if (block) {
        block->begin = builder->begin;
        block->end = end;
        block->frame = frame;
        block->flags = flags;
        block->zones = zones;
        block->dropped = builder->dropped;
        block->has_sightings = builder->has_sightings;
        builder->slab_room = weft_history_room_after(block);
        weft_history_publish(history, block);
    } else {
        weft_history_drop(history, zones + builder->dropped);
        weft_problems_add(history->problems, WEFT_PROBLEM_OUT_OF_MEMORY, 0, 1);
        weft_ledger_note_loss(&history->ledger);
    }
    start_block(builder, end);
    return block != NULL;
}
