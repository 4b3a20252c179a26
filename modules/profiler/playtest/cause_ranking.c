// Counts each incident once, groups them by cause, and ranks the groups. It sorts their numbers,
// and leaves the incidents where they are.
#include "base/sort.h"
#include "playtest/playtest.h"

typedef enum incident_key {
    BY_SECTION = WEFT_SECTIONS,
    BY_BUILD = WEFT_BUILDS,
    BY_MACHINE = WEFT_MACHINES,
    BY_CAUSE,
    BY_NOTHING,
    BY_BEGIN,
    BY_ONSET,
} incident_key;

typedef struct ranker {
    const weft_playtest *playtest;
    weft_cause_ranking *ranking;
    WEFT_ARRAY(uint32_t) order; // with as much room again
    incident_key key;           // of the latest sort
} ranker;

// Part of `order`.
typedef struct slice {
    size_t first, end;
} slice;

static const weft_incident *incident_at(const ranker *self, size_t place) {
    return &self->ranking->incidents.items[self->order.items[place]];
}

static uint64_t run_of(const ranker *self, const weft_incident *incident) {
    return self->playtest->files.items[incident->file].run;
}

static int64_t key_of(const ranker *self, const weft_incident *incident) {
    const weft_played_file *file = &self->playtest->files.items[incident->file];
    const int64_t keys[] = {
        [BY_SECTION] = incident->section, [BY_BUILD] = file->build, [BY_MACHINE] = file->machine,
        [BY_CAUSE] = incident->cause,     [BY_NOTHING] = 0,         [BY_BEGIN] = incident->begin_ns,
        [BY_ONSET] = incident->onset_ns,
    };
    return keys[self->key];
}

static int first_order_of(const int *orders, size_t count) {
    size_t i = 0;
    while (i + 1 < count && !orders[i]) {
        i++;
    }
    return orders[i];
}

// The file that saw most of a hitch comes first, and then the one with most to compare it with.
// The SQL in docs/tables.md has the same order.
static int compare_accounts(const ranker *self, const weft_incident *a, const weft_incident *b) {
    const weft_name_pool *names = &self->playtest->names;
    const int orders[] = {WEFT_ORDER(b->lost_ns, a->lost_ns),
                          WEFT_ORDER(b->compared_frames, a->compared_frames),
                          weft_names_compare(names, a->cause, b->cause),
                          weft_names_compare(names, a->section, b->section),
                          WEFT_ORDER(a->file, b->file),
                          WEFT_ORDER(a->frame, b->frame)};
    return first_order_of(orders, WEFT_COUNT_OF(orders));
}

static int compare_incidents(const void *left, const void *right, void *context) {
    const ranker *self = context;
    const weft_incident *a = &self->ranking->incidents.items[*(const uint32_t *)left];
    const weft_incident *b = &self->ranking->incidents.items[*(const uint32_t *)right];
    const int by_key = WEFT_ORDER(key_of(self, a), key_of(self, b));
    const int order = by_key ? by_key : WEFT_ORDER(run_of(self, a), run_of(self, b));
    return order ? order : compare_accounts(self, a, b);
}

static void sort_slice(ranker *self, slice slice, incident_key key) {
    self->key = key;
    weft_sort(self->order.items + slice.first, self->order.items + self->order.count,
              slice.end - slice.first, sizeof *self->order.items, compare_incidents, self);
}

static void drop_repeats(ranker *self, incident_key key) {
    sort_slice(self, (slice){0, self->order.count}, key);
    size_t kept = 1;
    for (size_t place = 1; place < self->order.count; place++) {
        const weft_incident *best = incident_at(self, kept - 1), *next = incident_at(self, place);
        if (key_of(self, best) != key_of(self, next) || run_of(self, best) != run_of(self, next)) {
            self->order.items[kept++] = self->order.items[place];
        }
    }
    self->ranking->repeats += self->order.count - kept;
    self->order.count = kept;
}

// Adds up the incidents at the start of a sorted slice that have one key.
static weft_incident_sum sum_first_of(const ranker *self, slice slice) {
    const int64_t key = key_of(self, incident_at(self, slice.first));
    weft_incident_sum sum = {.name = (uint32_t)key};
    for (size_t place = slice.first;
         place < slice.end && key_of(self, incident_at(self, place)) == key; place++) {
        const weft_incident *incident = incident_at(self, place);
        sum.runs +=
            !sum.count || run_of(self, incident) != run_of(self, incident_at(self, place - 1));
        sum.count++;
        sum.preempted += incident->preempted;
        sum.lost_ns += WEFT_MIN(incident->lost_ns, INT64_MAX - sum.lost_ns);
    }
    return sum;
}

// A group starts with its sum.
static int compare_sums(const void *left, const void *right, void *names) {
    const weft_incident_sum *a = left, *b = right;
    const int orders[] = {WEFT_ORDER(b->lost_ns, a->lost_ns), WEFT_ORDER(b->count, a->count),
                          weft_names_compare(names, a->name, b->name)};
    return first_order_of(orders, WEFT_COUNT_OF(orders));
}

static bool add_facet(ranker *self, slice slice, weft_facet facet, weft_cause_group *group) {
    weft_memory *memory = self->playtest->memory;
    weft_cause_ranking *ranking = self->ranking;
    const size_t first = ranking->parts.count;
    sort_slice(self, slice, (incident_key)facet);
    while (slice.first < slice.end) {
        const weft_incident_sum sum = sum_first_of(self, slice);
        if (!weft_array_append(memory, &ranking->parts, sum)) {
            return false;
        }
        slice.first += (size_t)sum.count;
    }
    const size_t count = ranking->parts.count - first;
    if (!weft_array_reserve(memory, &ranking->parts, first + 2 * count)) {
        return false;
    }
    weft_incident_sum *parts = ranking->parts.items + first;
    weft_sort(parts, parts + count, count, sizeof *parts, compare_sums,
              (void *)&self->playtest->names);
    group->facets[facet].first = first;
    group->facets[facet].count = count;
    return true;
}

static bool add_group(ranker *self, size_t first, weft_incident_sum sum) {
    const slice slice = {first, first + (size_t)sum.count};
    weft_cause_group group = {.sum = sum, .worst = *incident_at(self, first)};
    for (size_t place = slice.first; place < slice.end; place++) {
        if (compare_accounts(self, incident_at(self, place), &group.worst) < 0) {
            group.worst = *incident_at(self, place);
        }
    }
    for (int facet = 0; facet < WEFT_FACETS; facet++) {
        if (!add_facet(self, slice, (weft_facet)facet, &group)) {
            return false;
        }
    }
    return weft_array_append(self->playtest->memory, &self->ranking->groups, group);
}

static bool group_by_cause(ranker *self) {
    const slice all = {0, self->order.count};
    sort_slice(self, all, BY_NOTHING);
    self->ranking->all = sum_first_of(self, all);
    sort_slice(self, all, BY_CAUSE);
    for (size_t first = 0; first < all.end;) {
        self->key = BY_CAUSE;
        const weft_incident_sum sum = sum_first_of(self, (slice){first, all.end});
        if (!add_group(self, first, sum)) {
            return false;
        }
        first += (size_t)sum.count;
    }
    return weft_array_sort(self->playtest->memory, &self->ranking->groups, compare_sums,
                           (void *)&self->playtest->names);
}

bool weft_playtest_rank(const weft_playtest *playtest, weft_cause_ranking *ranking) {
    ranker self = {.playtest = playtest, .ranking = ranking};
    const size_t count = ranking->incidents.count;
    if (!count) {
        return true;
    }
    if (count > UINT32_MAX || !weft_array_reserve(playtest->memory, &self.order, 2 * count) ||
        !self.order.items) {
        return false;
    }
    for (; self.order.count < count; self.order.count++) {
        self.order.items[self.order.count] = (uint32_t)self.order.count;
    }
    drop_repeats(&self, BY_BEGIN);
    drop_repeats(&self, BY_ONSET);
    const bool grouped = group_by_cause(&self);
    weft_array_release(playtest->memory, &self.order);
    weft_array_release(playtest->memory, &ranking->incidents);
    if (playtest->top && ranking->groups.count > playtest->top) {
        ranking->unlisted = ranking->groups.count - playtest->top;
        ranking->groups.count = playtest->top;
    }
    return grouped;
}
