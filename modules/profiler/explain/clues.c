// Gathers the usual frames' figures, the CPU readings and the watcher's looks.
#include "explain/clues.h"

#include "base/sort.h"
#include "query/events.h"

enum {
    // Frames besides the samples are taken until they have this many totals and events.
    USUAL_FRAMES_WORK = 30000,
    // A call on another thread may end a few frames after the one that it held up.
    USAGE_REACH_FRAMES = 4,
};

static bool is_sample(const weft_baseline *baseline, size_t index) {
    for (size_t i = 0; i < baseline->sample_count; i++) {
        if (baseline->samples[i] == index) {
            return true;
        }
    }
    return false;
}

static bool is_usual_frame(const weft_clues *clues, size_t index) {
    const weft_frame_info *frame = &clues->snapshot->frames.items[index];
    if (!weft_frame_is_regular(frame) || frame->gap || frame->headless || frame->outline) {
        return false;
    }
    const int64_t median = clues->baseline->median_ns;
    return frame->section == clues->frame->section &&
           frame->end - frame->begin <= median + median / 4;
}

static void list_usual_frames(weft_clues *clues) {
    const weft_baseline *baseline = clues->baseline;
    const weft_frames reach = weft_frames_to_explain(clues->snapshot, clues->index);
    memcpy(clues->usual, baseline->samples, baseline->sample_count * sizeof *baseline->samples);
    clues->usual_count = baseline->sample_count;
    size_t work = 0;
    for (size_t step = 2; baseline->sample_count && step < 2 * reach.count + 2; step++) {
        const size_t index = step % 2 ? clues->index + step / 2 : clues->index - step / 2;
        if (clues->usual_count == WEFT_MAX_USUAL_FRAMES || work >= USUAL_FRAMES_WORK) {
            return;
        }
        if (index - reach.first >= reach.count || is_sample(baseline, index)) {
            continue;
        }
        if (is_usual_frame(clues, index)) {
            clues->usual[clues->usual_count++] = index;
            work += weft_frame_work(clues->snapshot, index);
        }
    }
}

bool weft_clues_gather(weft_clues *clues, weft_memory *memory, const weft_snapshot *snapshot,
                       size_t frame, const weft_baseline *baseline) {
    *clues = (weft_clues){.memory = memory,
                          .snapshot = snapshot,
                          .frame = &snapshot->frames.items[frame],
                          .index = frame,
                          .baseline = baseline};
    weft_map_init(&clues->zones, memory, sizeof(weft_zone_habits), SIZE_MAX);
    list_usual_frames(clues);
    for (size_t i = 0; i < baseline->sample_count; i++) {
        const weft_frames sample = {snapshot, baseline->samples[i], 1};
        if (!weft_usage_add(sample, memory, &clues->usual_usage)) {
            return false;
        }
    }
    const size_t count = WEFT_MIN(snapshot->frames.count - frame, USAGE_REACH_FRAMES);
    if (!weft_usage_add((weft_frames){snapshot, frame, count}, memory, &clues->usage)) {
        return false;
    }
    return weft_sightings_list((weft_frames){snapshot, frame, 1}, memory, &clues->sightings);
}

void weft_clues_release(weft_clues *clues) {
    weft_array_release(clues->memory, &clues->usage);
    weft_array_release(clues->memory, &clues->usual_usage);
    weft_array_release(clues->memory, &clues->sightings);
    weft_map_release(&clues->zones);
}

typedef enum frame_role { ROLE_SLOW, ROLE_NEXT, ROLE_USUAL } frame_role;

static void add_total_to_habits(weft_zone_habits *zone, const weft_total *total, frame_role role,
                                double weight) {
    const int64_t longest = total->min_call_ns <= total->max_call_ns ? total->max_call_ns : 0;
    if (role != ROLE_USUAL) {
        zone->self_ns += role == ROLE_SLOW ? total->self_ns : 0;
        zone->total_ns += role == ROLE_SLOW ? total->total_ns : 0;
        zone->calls += role == ROLE_SLOW ? total->calls : 0;
        zone->longest_ns = WEFT_MAX(zone->longest_ns, longest);
        return;
    }
    zone->usual_self_ns += weight * (double)total->self_ns;
    zone->usual_total_ns += weight * (double)total->total_ns;
    zone->usual_calls += weight * total->calls;
    int64_t *two = zone->usual_longest_ns;
    two[1] = WEFT_MAX(two[1], WEFT_MIN(two[0], longest));
    two[0] = WEFT_MAX(two[0], longest);
}

static bool add_frame_to_habits(weft_clues *clues, size_t index, frame_role role) {
    const weft_blocks blocks = weft_frames_blocks((weft_frames){clues->snapshot, index, 1});
    const double weight = 1 / (double)WEFT_MAX(clues->usual_count, 1);
    for (size_t i = 0; i < blocks.count; i++) {
        const weft_block *block = blocks.items[i];
        for (const weft_total *total = block->totals; total < block->totals + block->total_count;
             total++) {
            const weft_map_key key = {weft_catalog_canonical(clues->snapshot->catalog, total->site),
                                      1};
            weft_zone_habits *zone = role == ROLE_SLOW ? weft_map_insert(&clues->zones, key)
                                                       : weft_map_find(&clues->zones, key);
            if (zone) {
                add_total_to_habits(zone, total, role, weight);
            } else if (role == ROLE_SLOW) {
                return false;
            }
        }
    }
    return true;
}

bool weft_clues_learn_zones(weft_clues *clues) {
    if (!add_frame_to_habits(clues, clues->index, ROLE_SLOW)) {
        return false;
    }
    const size_t next = clues->index + 1;
    if (next < clues->snapshot->frames.count) {
        add_frame_to_habits(clues, next, ROLE_NEXT);
    }
    for (size_t i = 0; i < clues->usual_count; i++) {
        add_frame_to_habits(clues, clues->usual[i], ROLE_USUAL);
    }
    return true;
}

const weft_zone_habits *weft_clues_zone(const weft_clues *clues, uint32_t site) {
    static const weft_zone_habits none;
    const weft_map_key key = {weft_catalog_canonical(clues->snapshot->catalog, site), 1};
    const weft_zone_habits *zone = weft_map_find(&clues->zones, key);
    return zone ? zone : &none;
}

int64_t weft_zone_growth(const weft_zone_habits *zone, bool whole) {
    const int64_t grown = whole ? zone->total_ns - (int64_t)zone->usual_total_ns
                                : zone->self_ns - (int64_t)zone->usual_self_ns;
    return WEFT_MAX(grown, 0);
}

// That is what its calls gained by being slower, or else by coming faster than usual. One long call
// in the usual frames may be another of the same fault, so it takes two to make a length usual.
int64_t weft_zone_unusual_growth(const weft_clues *clues, const weft_zone_habits *zone,
                                 bool whole) {
    const int64_t usual_call = zone->usual_longest_ns[1];
    const double usual = whole ? zone->usual_total_ns : zone->usual_self_ns;
    const double frames = (double)(clues->frame->end - clues->frame->begin) /
                          (double)WEFT_MAX(clues->baseline->median_ns, 1);
    double expected = WEFT_MAX(frames * usual, (double)usual_call);
    if (zone->longest_ns > usual_call + usual_call / 2) {
        const double calls = (double)zone->calls / WEFT_MAX(zone->usual_calls, 1);
        expected = usual * WEFT_MAX(WEFT_MIN(calls, frames), 1);
    }
    const double grown = (double)(whole ? zone->total_ns : zone->self_ns) - expected;
    return (int64_t)WEFT_MAX(grown, 0);
}

static size_t first_look_from(const weft_sighting_list *list, uint32_t thread, int64_t time) {
    size_t i;
    WEFT_SEARCH(i, list->count,
                list->items[i].track > thread ||
                    (list->items[i].track == thread && list->items[i].time >= time));
    return i;
}

weft_looks weft_clues_looks(const weft_clues *clues, uint32_t thread, int64_t begin, int64_t end) {
    const size_t first = first_look_from(&clues->sightings, thread, begin);
    const size_t last = first_look_from(&clues->sightings, thread, end);
    return last > first ? (weft_looks){clues->sightings.items + first, last - first}
                        : (weft_looks){0};
}

const char *weft_clues_track_name(const weft_clues *clues, uint32_t track, weft_track_name *room) {
    const weft_snapshot *snapshot = clues->snapshot;
    for (size_t i = clues->frame->first_block + clues->frame->block_count; track && i-- > 0;) {
        const weft_track *found = weft_block_track(snapshot->blocks.items[i], track);
        if (found) {
            return weft_track_label(snapshot->catalog, found, room);
        }
    }
    return "an unknown thread";
}
