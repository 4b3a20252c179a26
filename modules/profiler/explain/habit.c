// Looks through the sampled frames for the same two zones ending together.
#include "explain/habit.h"

#include "explain/zone_words.h"
#include "query/flame.h"
#include "query/rank.h"

enum {
    WAKING_NS = 150000, // a woken thread has ended its zone within this, or a quarter of the wait
    OVERTAKING_NS = 20000, // a zone that signals before it ends may end this long after the waiter
    NO_TIME_NS = 50000,
    FEWEST_FRAMES_OF_HABIT = 3,
    DEPTHS_COMPARED = 8,
    DEPTHS_OF_ANY_ZONE = 2,
    JOBS_COMPARED = 64,
};

// Keeps the frame's longest.
static void offer_piece(weft_usual_pieces *out, size_t first, struct weft_usual_piece piece) {
    if (out->count < first + WEFT_PIECES_A_FRAME) {
        out->items[out->count++] = piece;
        return;
    }
    struct weft_usual_piece *shortest = &out->items[first];
    for (struct weft_usual_piece *kept = shortest; kept < out->items + out->count; kept++) {
        shortest = kept->end - kept->begin < shortest->end - shortest->begin ? kept : shortest;
    }
    *shortest = piece.end - piece.begin > shortest->end - shortest->begin ? piece : *shortest;
}

static uint32_t first_site_from(const weft_catalog *catalog, const weft_block *block,
                                const weft_track *track, uint32_t depth, int64_t time) {
    const weft_spans spans = weft_block_column(block, track, depth);
    const uint32_t at = weft_spans_find(block, spans, time);
    return at < spans.count ? weft_catalog_canonical(catalog, weft_span_site(&spans.items[at])) : 0;
}

// A stall that ended as a zone began inside it is known by that zone, and any other by its own.
static void add_pieces_of_track(const weft_catalog *catalog, const weft_stall *waiter,
                                struct weft_usual_piece piece, const weft_track *track,
                                size_t first, weft_usual_pieces *out) {
    const weft_block *block = piece.block;
    const uint32_t site = waiter->next_site ? waiter->next_site : waiter->site;
    const weft_spans spans =
        weft_block_column(block, track, waiter->depth + (waiter->next_site != 0));
    int64_t previous_end = block->begin;
    piece.track = track->id;
    for (uint32_t i = 0; site && i < spans.count; i++) {
        const weft_span *span = &spans.items[i];
        const int64_t begin = weft_span_begin(block, span), end = weft_span_end(block, span);
        if (weft_catalog_canonical(catalog, weft_span_site(span)) == site) {
            piece.begin = waiter->next_site ? previous_end : begin;
            piece.end = waiter->next_site ? begin : end;
            const bool has_inner = !waiter->next_site && (span->what & WEFT_SPAN_PARENT);
            piece.inner_site =
                has_inner ? first_site_from(catalog, block, track, waiter->depth + 1, begin) : 0;
            offer_piece(out, first, piece);
        }
        previous_end = end;
    }
}

// Whether the last call of `site` in the column ended just before the piece did. With a `site` of
// 0, any zone but an idle one will do, if it ended within the time that waking takes.
static bool ends_before_piece(const weft_catalog *catalog, const struct weft_usual_piece *piece,
                              weft_spans spans, uint32_t site) {
    const weft_block *block = piece->block;
    const uint32_t next = weft_spans_find(block, spans, piece->end + OVERTAKING_NS);
    const uint32_t ended =
        next ? weft_catalog_canonical(catalog, weft_span_site(&spans.items[next - 1])) : 0;
    if (!ended || (site && ended != site) || weft_site_is_idle(catalog, ended)) {
        return false;
    }
    const int64_t end = weft_span_end(block, &spans.items[next - 1]);
    const int64_t soon = WEFT_MAX(WAKING_NS, site ? (piece->end - piece->begin) / 4 : 0);
    if (end <= piece->begin || piece->end - end > soon) {
        return false;
    }
    if (next == spans.count || weft_span_begin(block, &spans.items[next]) >= piece->end) {
        return true;
    }
    const uint32_t begun = weft_catalog_canonical(catalog, weft_span_site(&spans.items[next]));
    return site ? begun != site
                : weft_site_is_idle(catalog, begun) || weft_zone_sense_of(catalog, begun);
}

// Any thread will do, since a pool gives the same job to another worker each time.
static bool piece_follows(const weft_catalog *catalog, const struct weft_usual_piece *piece,
                          const uint32_t *sites) {
    const weft_block *block = piece->block;
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        for (uint32_t i = 0; track->id != piece->track && i < DEPTHS_COMPARED; i++) {
            if (sites ? !sites[i] : i == DEPTHS_OF_ANY_ZONE) {
                break;
            }
            const weft_spans spans = weft_block_column(block, track, i + 1);
            if (ends_before_piece(catalog, piece, spans, sites ? sites[i] : 0)) {
                return true;
            }
        }
    }
    return false;
}

// With `sites` NULL, any zone that is not idle will do.
static bool mostly_follow(const weft_clues *clues, const weft_usual_pieces *pieces,
                          const uint32_t *sites) {
    size_t frames = 0;
    uint32_t counted = UINT32_MAX;
    for (const struct weft_usual_piece *piece = pieces->items;
         piece < pieces->items + pieces->count; piece++) {
        if (piece->sample != counted && piece_follows(clues->snapshot->catalog, piece, sites)) {
            counted = piece->sample;
            frames++;
        }
    }
    return frames >= FEWEST_FRAMES_OF_HABIT && 2 * frames >= clues->baseline->sample_count;
}

void weft_usual_pieces_of(const weft_clues *clues, const weft_stall *waiter,
                          weft_usual_pieces *out) {
    out->count = 0;
    for (uint32_t sample = 0; sample < clues->baseline->sample_count; sample++) {
        const weft_frames frame = {clues->snapshot, clues->baseline->samples[sample], 1};
        const weft_blocks blocks = weft_frames_blocks(frame);
        const size_t first = out->count;
        for (size_t i = 0; i < blocks.count; i++) {
            const weft_block *block = blocks.items[i];
            for (const weft_track *track = block->tracks;
                 track < block->tracks + block->track_count; track++) {
                if (waiter->site || track->id == waiter->track) {
                    const struct weft_usual_piece piece = {.block = block, .sample = sample};
                    add_pieces_of_track(clues->snapshot->catalog, waiter, piece, track, first, out);
                }
            }
        }
    }
    int64_t lengths[WEFT_COUNT_OF(out->items)];
    for (size_t i = 0; i < out->count; i++) {
        lengths[i] = out->items[i].end - out->items[i].begin;
    }
    out->median_ns = weft_percentile(lengths, out->count, 50);
    out->follows_others = mostly_follow(clues, out, NULL);
}

// The zones around the stall's end, outermost first, and for a run its last short one.
static void list_sites_of_stall(const weft_snapshot *snapshot, const weft_stall *stall,
                                uint32_t sites[DEPTHS_COMPARED]) {
    const weft_block *block = snapshot->blocks.items[stall->block];
    const weft_track *track = weft_block_track(block, stall->track);
    for (uint32_t i = 0; i < DEPTHS_COMPARED; i++) {
        const uint32_t site = weft_zone_open_at(block, track, i + 1, stall->end - 1);
        sites[i] = weft_catalog_canonical(snapshot->catalog, site);
    }
}

static bool runs_zone(const weft_catalog *catalog, const weft_block *block, const weft_track *track,
                      uint32_t site) {
    for (uint32_t depth = 1; track && depth <= DEPTHS_OF_ANY_ZONE; depth++) {
        const weft_spans spans = weft_block_column(block, track, depth);
        for (uint32_t i = 0; i < WEFT_MIN(spans.count, JOBS_COMPARED); i++) {
            if (weft_catalog_canonical(catalog, weft_span_site(&spans.items[i])) == site) {
                return true;
            }
        }
    }
    return false;
}

// A thread that runs a pool's jobs while it waits often takes the last itself, and so follows
// nobody.
static bool helps_thread(const weft_clues *clues, const weft_usual_pieces *waiter, uint32_t other) {
    size_t frames = 0;
    uint32_t counted = UINT32_MAX;
    for (const struct weft_usual_piece *piece = waiter->items;
         piece < waiter->items + waiter->count; piece++) {
        const weft_track *track = weft_block_track(piece->block, other);
        if (piece->sample != counted && piece->track != other && piece->inner_site &&
            runs_zone(clues->snapshot->catalog, piece->block, track, piece->inner_site)) {
            counted = piece->sample;
            frames++;
        }
    }
    return frames >= FEWEST_FRAMES_OF_HABIT;
}

weft_habit weft_habit_between(const weft_clues *clues, const weft_usual_pieces *waiter,
                              const weft_stall *other) {
    uint32_t sites[DEPTHS_COMPARED];
    list_sites_of_stall(clues->snapshot, other, sites);
    if (mostly_follow(clues, waiter, sites)) {
        return WEFT_HABIT_FOLLOWS;
    }
    if (helps_thread(clues, waiter, other->track)) {
        return WEFT_HABIT_HELPS;
    }
    bool regular = false;
    for (size_t i = 0; i < DEPTHS_COMPARED && sites[i]; i++) {
        regular |= weft_clues_zone(clues, sites[i])->usual_calls >= 0.9;
    }
    const bool instant = waiter->count >= FEWEST_FRAMES_OF_HABIT && waiter->median_ns <= NO_TIME_NS;
    return regular && instant ? WEFT_HABIT_READY : WEFT_HABIT_NONE;
}
