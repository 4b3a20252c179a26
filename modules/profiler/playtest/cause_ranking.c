// Counts each incident of a run once, adds it to its cause's tallies, and ranks the causes.
#include "base/sort.h"
#include "playtest/playtest.h"

enum { WHOLE_CAUSE = WEFT_FACETS };

// The incidents of one cause: all of them, or those that have one name for one facet.
typedef struct cause_tally {
    weft_incident_sum sum;
    uint32_t cause, facet;
    uint64_t latest_run; // that has added to it, from 1
    weft_incident worst;
} cause_tally;

typedef WEFT_ARRAY(cause_tally) cause_tallies;

static int first_order_of(const int *orders, size_t count) {
    size_t i = 0;
    while (i + 1 < count && !orders[i]) {
        i++;
    }
    return orders[i];
}

// The file that saw most of a hitch comes first, and then the one with most to compare it with.
// The SQL in docs/tables.md has the same order.
static int compare_accounts(const weft_name_pool *names, const weft_incident *a,
                            const weft_incident *b) {
    const int orders[] = {
        WEFT_ORDER(b->lost_ns, a->lost_ns),
        WEFT_ORDER(b->compared_frames, a->compared_frames),
        weft_names_compare(names, a->cause, b->cause),
        weft_names_compare(names, a->facets[WEFT_SECTIONS], b->facets[WEFT_SECTIONS]),
        WEFT_ORDER(a->file, b->file),
        WEFT_ORDER(a->frame, b->frame)};
    return first_order_of(orders, WEFT_COUNT_OF(orders));
}

// ---- Adding a run ----------------------------------------------------------------------------

typedef struct repeat_search {
    const weft_name_pool *names;
    bool is_by_onset;
} repeat_search;

static int64_t time_of_incident(const repeat_search *search, const weft_incident *incident) {
    return search->is_by_onset ? incident->onset_ns : incident->begin_ns;
}

static int compare_incidents(const void *a, const void *b, void *context) {
    const repeat_search *search = context;
    const int by_time = WEFT_ORDER(time_of_incident(search, a), time_of_incident(search, b));
    return by_time ? by_time : compare_accounts(search->names, a, b);
}

static bool drop_repeats(const weft_playtest *playtest, weft_incidents *incidents,
                         bool is_by_onset) {
    repeat_search search = {&playtest->names, is_by_onset};
    if (!weft_array_sort(playtest->memory, incidents, compare_incidents, &search)) {
        return false;
    }
    weft_incident *items = incidents->items;
    size_t kept = 0;
    for (size_t i = 0; i < incidents->count; i++) {
        if (!kept ||
            time_of_incident(&search, &items[kept - 1]) != time_of_incident(&search, &items[i])) {
            items[kept++] = items[i];
        }
    }
    incidents->count = kept;
    return true;
}

static void add_to_sum(weft_incident_sum *sum, const weft_incident *incident) {
    sum->count++;
    sum->preempted += incident->preempted;
    sum->lost_ns += WEFT_MIN(incident->lost_ns, INT64_MAX - sum->lost_ns);
}

static bool add_to_tally(const weft_playtest *playtest, weft_cause_ranking *ranking,
                         const weft_incident *incident, uint32_t facet) {
    const uint32_t name = facet == WHOLE_CAUSE ? incident->cause : incident->facets[facet];
    const weft_map_key key = {(uint64_t)incident->cause << 32 | name, facet + 1};
    cause_tally *tally = weft_map_insert(&ranking->tallies, key);
    if (!tally) {
        return false;
    }
    if (!tally->sum.count) {
        *tally = (cause_tally){{.name = name}, incident->cause, facet, 0, *incident};
    } else if (facet == WHOLE_CAUSE &&
               compare_accounts(&playtest->names, incident, &tally->worst) < 0) {
        tally->worst = *incident;
    }
    tally->sum.runs += tally->latest_run != ranking->all.runs;
    tally->latest_run = ranking->all.runs;
    add_to_sum(&tally->sum, incident);
    return true;
}

bool weft_cause_ranking_add_run(const weft_playtest *playtest, weft_cause_ranking *ranking,
                                weft_incidents *incidents) {
    const size_t found = incidents->count;
    bool added =
        drop_repeats(playtest, incidents, false) && drop_repeats(playtest, incidents, true);
    ranking->repeats += found - incidents->count;
    ranking->all.runs += found > 0;
    for (size_t i = 0; added && i < incidents->count; i++) {
        add_to_sum(&ranking->all, &incidents->items[i]);
        for (uint32_t facet = 0; added && facet <= WHOLE_CAUSE; facet++) {
            added = add_to_tally(playtest, ranking, &incidents->items[i], facet);
        }
    }
    return added;
}

// ---- Ranking ---------------------------------------------------------------------------------

// A group starts with its sum.
static int compare_sums(const void *left, const void *right, void *names) {
    const weft_incident_sum *a = left, *b = right;
    const int orders[] = {WEFT_ORDER(b->lost_ns, a->lost_ns), WEFT_ORDER(b->count, a->count),
                          weft_names_compare(names, a->name, b->name)};
    return first_order_of(orders, WEFT_COUNT_OF(orders));
}

static int compare_tallies(const void *left, const void *right, void *names) {
    const cause_tally *a = left, *b = right;
    const int orders[] = {WEFT_ORDER(a->cause, b->cause), WEFT_ORDER(a->facet, b->facet),
                          compare_sums(&a->sum, &b->sum, names)};
    return first_order_of(orders, WEFT_COUNT_OF(orders));
}

static bool list_tallies(const weft_playtest *playtest, const weft_map *map, cause_tallies *out) {
    size_t cursor = 0;
    weft_map_key key;
    for (const cause_tally *tally; (tally = weft_map_next(map, &cursor, &key));) {
        if (!weft_array_append(playtest->memory, out, *tally)) {
            return false;
        }
    }
    return weft_array_sort(playtest->memory, out, compare_tallies, (void *)&playtest->names);
}

// Each cause has its parts, facet by facet, and then its whole.
static bool make_groups(weft_memory *memory, weft_cause_ranking *ranking, cause_tallies tallies) {
    weft_cause_group group = {0};
    bool made = true;
    for (size_t i = 0; made && i < tallies.count; i++) {
        const cause_tally *tally = &tallies.items[i];
        if (tally->facet == WHOLE_CAUSE) {
            group.sum = tally->sum;
            group.worst = tally->worst;
            made = weft_array_append(memory, &ranking->groups, group);
            group = (weft_cause_group){0};
            continue;
        }
        if (!group.facets[tally->facet].count++) {
            group.facets[tally->facet].first = ranking->parts.count;
        }
        made = weft_array_append(memory, &ranking->parts, tally->sum);
    }
    return made;
}

bool weft_cause_ranking_finish(const weft_playtest *playtest, weft_cause_ranking *ranking) {
    weft_memory *memory = playtest->memory;
    cause_tallies tallies = {0};
    bool ranked = list_tallies(playtest, &ranking->tallies, &tallies);
    ranked = ranked && make_groups(memory, ranking, tallies);
    weft_array_release(memory, &tallies);
    weft_map_release(&ranking->tallies);
    ranked =
        ranked && weft_array_sort(memory, &ranking->groups, compare_sums, (void *)&playtest->names);
    if (playtest->top && ranking->groups.count > playtest->top) {
        ranking->unlisted = ranking->groups.count - playtest->top;
        ranking->groups.count = playtest->top;
    }
    return ranked;
}

void weft_cause_ranking_init(weft_cause_ranking *ranking, weft_memory *memory, bool is_of_deaths) {
    *ranking = (weft_cause_ranking){.is_of_deaths = is_of_deaths};
    weft_map_init(&ranking->tallies, memory, sizeof(cause_tally), SIZE_MAX);
}

void weft_cause_ranking_release(weft_cause_ranking *ranking, weft_memory *memory) {
    weft_map_release(&ranking->tallies);
    weft_array_release(memory, &ranking->groups);
    weft_array_release(memory, &ranking->parts);
}
