// Finds the details that differ between runs, and those that make a comparison meaningless.
#include "recording/compared_details.h"

#include <stdio.h>

// A program under another name is taken for the same one while no more of its time is unshared.
static const double most_unshared_when_renamed = 0.1;

void weft_side_details_add(weft_side_details *side, const weft_details *run) {
    for (size_t i = 0; i < run->count; i++) {
        const weft_detail *detail = &run->items[i];
        const char *first = weft_details_get(&side->first, detail->key);
        if (!first) {
            weft_details_set(&side->first, detail->key, detail->value);
        } else if (strcmp(first, detail->value) != 0) {
            weft_details_set(&side->second, detail->key, detail->value);
        }
    }
}

// Whether two runs that both have the key give it different values.
static bool detail_conflicts(const weft_side_details sides[2], const char *key) {
    if (weft_details_get(&sides[0].second, key) || weft_details_get(&sides[1].second, key)) {
        return true;
    }
    const char *before = weft_details_get(&sides[0].first, key);
    const char *after = weft_details_get(&sides[1].first, key);
    return before && after && strcmp(before, after) != 0;
}

static weft_detail_difference difference_in(const weft_side_details sides[2], const char *key) {
    weft_detail_difference difference = {.key = key};
    for (int side = 0; side < 2; side++) {
        const char *first = weft_details_get(&sides[side].first, key);
        const char *second = weft_details_get(&sides[side].second, key);
        snprintf(difference.values[side], sizeof difference.values[side], "%s%s%s",
                 first ? first : "", second ? " | " : "", second ? second : "");
    }
    return difference;
}

bool weft_details_next_difference(const weft_side_details sides[2], size_t *cursor,
                                  weft_detail_difference *out) {
    const weft_details *before = &sides[0].first, *after = &sides[1].first;
    while (*cursor < before->count + after->count) {
        const size_t at = (*cursor)++;
        const bool first_side = at < before->count;
        const char *key = first_side ? before->items[at].key : after->items[at - before->count].key;
        const bool in_both = weft_details_get(first_side ? after : before, key) != NULL;
        const bool always_differs = strcmp(key, "date") == 0 || strcmp(key, "run_id") == 0;
        if (!always_differs && (!in_both || (first_side && detail_conflicts(sides, key)))) {
            *out = difference_in(sides, key);
            return true;
        }
    }
    return false;
}

static void mark_unlike(weft_comparison *comparison, const weft_side_details sides[2],
                        const char *key) {
    const weft_detail_difference difference = difference_in(sides, key);
    weft_comparison_mark_unlike(comparison);
    weft_comparison_add_reason(comparison,
                               "the runs are not of one %s: \"%s\" before, \"%s\" after", key,
                               difference.values[0], difference.values[1]);
}

void weft_comparison_check_program(weft_comparison *comparison, const weft_side_details sides[2]) {
    const double unshared = WEFT_MAX(comparison->unshared[0], comparison->unshared[1]);
    if (detail_conflicts(sides, "program") && unshared > most_unshared_when_renamed) {
        mark_unlike(comparison, sides, "program");
    }
}

bool weft_comparison_check_level(weft_comparison *comparison, const weft_side_details sides[2]) {
    const bool conflicts = detail_conflicts(sides, "level");
    if (conflicts) {
        mark_unlike(comparison, sides, "level");
    }
    return !conflicts;
}
