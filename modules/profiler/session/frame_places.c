// Two callers may each end whole frames, as in a loop that the compiler has unrolled. Then some
// zone runs in all of them. Where none does, each has only a part of a frame.
#include "session/frame_places.h"

#include "query/call.h"

enum {
    LONGEST_TURN_FRAMES = 8,
    FEWEST_TURNS = 40, // so that the frames looked at are among them, though collecting may lag
    TURNS_BETWEEN_LOOKS = 512,
    FRAMES_LOOKED_AT = 12,
    DEPTHS_LOOKED_AT = 3,
    SPANS_LOOKED_AT = 64, // at each depth of a block
    ZONE_SET_WORDS = 32,
};

typedef struct zone_set {
    uint64_t bits[ZONE_SET_WORDS];
} zone_set;

// The zone that a frame's end was in, or else the last before it.
typedef struct end_place {
    uint32_t site, open_depth;
    int64_t frame_ns;
} end_place;

static bool is_zone_of_game(const weft_catalog *catalog, const weft_span *span) {
    const weft_site *site = weft_catalog_site(catalog, weft_span_site(span));
    return strcmp(site->source.channel, WEFT_OWN_CHANNEL) != 0;
}

static void add_begun_zones(const weft_catalog *catalog, const weft_block *block,
                            const weft_track *thread, zone_set *zones) {
    for (uint32_t depth = 1; depth <= DEPTHS_LOOKED_AT; depth++) {
        const weft_spans spans = weft_block_column(block, thread, depth);
        for (uint32_t i = 0; i < WEFT_MIN(spans.count, SPANS_LOOKED_AT); i++) {
            const weft_span *span = &spans.items[i];
            const uint32_t site = weft_catalog_canonical(catalog, weft_span_site(span));
            if (!(span->what & WEFT_SPAN_CONTINUED) && is_zone_of_game(catalog, span)) {
                zones->bits[site / 64 % ZONE_SET_WORDS] |= UINT64_C(1) << site % 64;
            }
        }
    }
}

static void find_end_place(const weft_catalog *catalog, const weft_block *block,
                           const weft_track *thread, end_place *place) {
    for (uint32_t depth = 1; depth < thread->column_count; depth++) {
        const weft_spans spans = weft_block_column(block, thread, depth);
        uint32_t count = spans.count;
        while (count && !is_zone_of_game(catalog, &spans.items[count - 1])) {
            count--;
        }
        const weft_span *last = count ? &spans.items[count - 1] : NULL;
        const bool open = last && (last->what & WEFT_SPAN_CONTINUES);
        if (last && (open || depth == 1)) {
            place->site = weft_span_site(last);
            place->open_depth = open ? depth : 0;
        }
    }
}

static end_place read_frame_part(const weft_snapshot *snapshot, size_t index, zone_set *zones) {
    const weft_frame_info *frame = &snapshot->frames.items[index];
    const weft_blocks blocks = weft_frames_blocks((weft_frames){snapshot, index, 1});
    end_place place = {.frame_ns = frame->end - frame->begin};
    for (size_t i = 0; i < blocks.count; i++) {
        const weft_track *thread = weft_block_track(blocks.items[i], frame->track);
        if (thread) {
            add_begun_zones(snapshot->catalog, blocks.items[i], thread, zones);
            find_end_place(snapshot->catalog, blocks.items[i], thread, &place);
        }
    }
    return place;
}

// The stray mark is taken to be the one deeper in zones, or else the one after the shorter part.
static bool is_likelier_stray(end_place a, end_place b) {
    return a.site && (!b.site || a.open_depth > b.open_depth ||
                      (a.open_depth == b.open_depth && a.frame_ns < b.frame_ns));
}

// Returns the zone by the stray mark, or 0 if the latest frames are whole or nothing shows.
static uint32_t find_stray_mark(weft_frames frames) {
    zone_set in_all;
    memset(&in_all, 0xff, sizeof in_all);
    end_place stray = {0};
    for (size_t index = frames.first; index < frames.first + frames.count; index++) {
        zone_set zones = {0};
        const end_place place = read_frame_part(frames.snapshot, index, &zones);
        if (frames.snapshot->frames.items[index].gap) {
            return 0;
        }
        stray = is_likelier_stray(place, stray) ? place : stray;
        for (size_t word = 0; word < ZONE_SET_WORDS; word++) {
            in_all.bits[word] &= zones.bits[word];
        }
    }
    return memcmp(&in_all, &(zone_set){0}, sizeof in_all) == 0 ? stray.site : 0;
}

static uint32_t look_for_stray_mark(weft_history *history) {
    weft_snapshot snapshot = {0};
    uint32_t site = 0;
    if (weft_snapshot_pin(&snapshot, history, (weft_range){.max_frames = FRAMES_LOOKED_AT})) {
        site = find_stray_mark(weft_frames_latest(&snapshot, FRAMES_LOOKED_AT));
    }
    weft_snapshot_release(&snapshot);
    return site;
}

void weft_frame_places_change(weft_frame_places *places, uintptr_t place, weft_history *history) {
    const uintptr_t other =
        atomic_exchange(&places->other, atomic_exchange(&places->latest, place));
    if (atomic_exchange(&places->run, 1) > LONGEST_TURN_FRAMES || place != other) {
        atomic_store(&places->turns, 0);
        atomic_store(&places->blamed, 0);
        return;
    }
    const unsigned turns = atomic_fetch_add(&places->turns, 1) + 1;
    if (turns % TURNS_BETWEEN_LOOKS == FEWEST_TURNS) {
        atomic_store(&places->blamed, look_for_stray_mark(history));
    }
    const uint32_t site = atomic_load(&places->blamed);
    if (site && turns % 2 == 0) {
        weft_problems_add(history->problems, WEFT_PROBLEM_FRAMES_END_TWICE, site, 1);
    }
}
