// Hands out lanes block by block.
#include "query/lane_plan.h"

#include "base/sort.h"
#include "base/text.h"

// Of the free lanes, only so many of the latest are tried, which bounds the cost of a track.
enum { MOST_LANES_TRIED = 1024 };

void weft_lane_plan_clear(weft_lane_plan *plan) {
    plan->lanes.count = plan->members.count = plan->free.count = plan->order.count = 0;
}

void weft_lane_plan_release(weft_lane_plan *plan, weft_memory *memory) {
    weft_array_release(memory, &plan->lanes);
    weft_array_release(memory, &plan->members);
    weft_array_release(memory, &plan->free);
    weft_array_release(memory, &plan->order);
}

static size_t digits_at(const char *text) {
    return strspn(text, "0123456789");
}

static bool differ_only_in_numbers(const char *a, const char *b) {
    while (*a && *b) {
        const size_t in_a = digits_at(a), in_b = digits_at(b);
        if (!in_a != !in_b || (!in_a && *a != *b)) {
            return false;
        }
        a += WEFT_MAX(in_a, 1);
        b += WEFT_MAX(in_b, 1);
    }
    return *a == *b;
}

static bool tracks_are_alike(const weft_catalog *catalog, const weft_track *a,
                             const weft_track *b) {
    if (a->kind != b->kind || a->group != b->group) {
        return false;
    }
    return a->name == b->name || differ_only_in_numbers(weft_catalog_name(catalog, a->name),
                                                        weft_catalog_name(catalog, b->name));
}

static size_t place_of_member(const weft_lane_plan *plan, uint32_t track) {
    size_t index;
    WEFT_SEARCH(index, plan->members.count, plan->members.items[index].id >= track);
    return index;
}

const weft_lane_member *weft_lane_plan_member(const weft_lane_plan *plan, uint32_t track) {
    const size_t index = place_of_member(plan, track);
    const bool found = index < plan->members.count && plan->members.items[index].id == track;
    return found ? &plan->members.items[index] : NULL;
}

// Sets the member's `lane`. False when out of memory.
static bool join_lane(weft_lane_plan *plan, weft_memory *memory, const weft_catalog *catalog,
                      weft_lane_member *member, const weft_track *track) {
    const size_t last_tried = plan->free.count - WEFT_MIN(plan->free.count, MOST_LANES_TRIED);
    for (size_t i = plan->free.count; i-- > last_tried;) {
        weft_planned_lane *lane = &plan->lanes.items[plan->free.items[i]];
        if (lane->free_after >= member->first_block ||
            !tracks_are_alike(catalog, &lane->track, track)) {
            continue;
        }
        member->lane = plan->free.items[i];
        plan->free.count--;
        memmove(&plan->free.items[i], &plan->free.items[i + 1],
                (plan->free.count - i) * sizeof *plan->free.items);
        lane->members++;
        lane->track.ended = false;
        return true;
    }
    member->lane = (uint32_t)plan->lanes.count;
    weft_planned_lane fresh = {.track = *track, .members = 1};
    fresh.track.ended = false;
    return weft_array_append(memory, &plan->lanes, fresh);
}

static bool leave_lane(weft_lane_plan *plan, weft_memory *memory, uint32_t index) {
    weft_planned_lane *lane = &plan->lanes.items[index];
    if (lane->track.ended) {
        return true;
    }
    lane->track.ended = true;
    lane->free_after = plan->blocks;
    return lane->track.kind == WEFT_TRACK_GPU || weft_array_append(memory, &plan->free, index);
}

// A track that is new, or is no longer like the others of its lane, joins one. NULL on failure.
static weft_lane_member *seat_track(weft_lane_plan *plan, weft_memory *memory,
                                    const weft_catalog *catalog, const weft_track *track) {
    const size_t index = place_of_member(plan, track->id);
    if (index == plan->members.count || plan->members.items[index].id != track->id) {
        weft_lane_member fresh = {.id = track->id, .first_block = plan->blocks};
        const bool seated = join_lane(plan, memory, catalog, &fresh, track) &&
                            weft_array_insert(memory, &plan->members, index, fresh);
        return seated ? &plan->members.items[index] : NULL;
    }
    weft_lane_member *member = &plan->members.items[index];
    const uint32_t old = member->lane;
    if (tracks_are_alike(catalog, &plan->lanes.items[old].track, track)) {
        return member;
    }
    const uint16_t columns = plan->lanes.items[old].track.column_count;
    weft_lane_member moved = *member;
    if (!join_lane(plan, memory, catalog, &moved, track) || !leave_lane(plan, memory, old)) {
        return NULL;
    }
    *member = moved;
    plan->lanes.items[old].members--;
    weft_track *joined = &plan->lanes.items[member->lane].track;
    joined->column_count = WEFT_MAX(joined->column_count, columns);
    return member;
}

static bool plan_track(weft_lane_plan *plan, weft_memory *memory, const weft_catalog *catalog,
                       const weft_track *track) {
    weft_lane_member *member = seat_track(plan, memory, catalog, track);
    if (!member) {
        return false;
    }
    weft_planned_lane *lane = &plan->lanes.items[member->lane];
    if (lane->members == 1) {
        lane->track.id = track->id;
        lane->track.name = track->name;
    }
    lane->names_differ |= lane->track.name != track->name;
    lane->latest = track->id;
    member->name = track->name;
    lane->track.column_count = WEFT_MAX(lane->track.column_count, track->column_count);
    return !track->ended || leave_lane(plan, memory, member->lane);
}

bool weft_lane_plan_add(weft_lane_plan *plan, weft_memory *memory, weft_frames frames) {
    const weft_blocks both[] = {weft_frames_blocks(frames), weft_frames_gpu_blocks(frames)};
    for (size_t kind = 0; kind < WEFT_COUNT_OF(both); kind++) {
        for (size_t i = 0; i < both[kind].count; i++) {
            const weft_block *block = both[kind].items[i];
            plan->blocks++;
            for (uint32_t track = 0; track < block->track_count; track++) {
                if (!plan_track(plan, memory, frames.snapshot->catalog, &block->tracks[track])) {
                    return false;
                }
            }
        }
    }
    return true;
}

typedef struct lane_ordering {
    const weft_lane_plan *plan;
    const weft_catalog *catalog;
} lane_ordering;

// Shared lanes go by their first members, so that they keep their places as others come and go.
static int compare_planned_lanes(const void *left, const void *right, void *context) {
    const lane_ordering *ordering = context;
    const weft_planned_lane *lanes = ordering->plan->lanes.items;
    return weft_tracks_compare(ordering->catalog, &lanes[*(const uint32_t *)left].track,
                               &lanes[*(const uint32_t *)right].track);
}

bool weft_lane_plan_order(weft_lane_plan *plan, weft_memory *memory, const weft_catalog *catalog) {
    plan->order.count = 0;
    if (!weft_array_reserve(memory, &plan->order, plan->lanes.count)) {
        return false;
    }
    for (uint32_t i = 0; i < plan->lanes.count; i++) {
        if (plan->lanes.items[i].members) {
            plan->order.items[plan->order.count++] = i;
        }
    }
    lane_ordering ordering = {plan, catalog};
    const bool sorted = weft_array_sort(memory, &plan->order, compare_planned_lanes, &ordering);
    for (uint32_t rank = 0; rank < plan->order.count; rank++) {
        plan->lanes.items[plan->order.items[rank]].rank = rank;
    }
    return sorted;
}

static bool covers_track(const weft_lane_plan *plan, const weft_track *track) {
    const weft_lane_member *member = weft_lane_plan_member(plan, track->id);
    const weft_track *of_lane = member ? &plan->lanes.items[member->lane].track : NULL;
    return member && member->name == track->name && of_lane->group == track->group &&
           of_lane->column_count >= track->column_count;
}

bool weft_lane_plan_covers(const weft_lane_plan *plan, weft_frames frames) {
    const weft_blocks both[] = {weft_frames_blocks(frames), weft_frames_gpu_blocks(frames)};
    for (size_t kind = 0; kind < WEFT_COUNT_OF(both); kind++) {
        for (size_t i = 0; i < both[kind].count; i++) {
            const weft_block *block = both[kind].items[i];
            for (uint32_t track = 0; track < block->track_count; track++) {
                if (!covers_track(plan, &block->tracks[track])) {
                    return false;
                }
            }
        }
    }
    return true;
}

const weft_track *weft_lane_plan_track(const weft_lane_plan *plan, uint32_t lane,
                                       const weft_block *block) {
    const uint8_t kind = plan->lanes.items[lane].track.kind;
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        const weft_lane_member *member =
            track->kind == kind ? weft_lane_plan_member(plan, track->id) : NULL;
        if (member && member->lane == lane) {
            return track;
        }
    }
    return NULL;
}

weft_lane_name weft_lane_label(const weft_catalog *catalog, const weft_planned_lane *lane) {
    weft_lane_name name;
    weft_track_name fallback;
    const char *text = weft_track_label(catalog, &lane->track, &fallback);
    if (lane->members > 1 && !lane->track.name) {
        text = lane->track.kind == WEFT_TRACK_FIBER ? "Fibers" : "Threads";
    }
    weft_text_copy(name.text, sizeof name.text, text);
    if (lane->members < 2 || !lane->names_differ) {
        return name;
    }
    char *out = name.text;
    for (const char *in = name.text; *in;) {
        const size_t digits = digits_at(in);
        *out++ = digits ? '#' : *in;
        in += WEFT_MAX(digits, 1);
    }
    *out = 0;
    return name;
}
