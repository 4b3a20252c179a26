// Finds the name that a typing mistake was meant to be.
#pragma once

#include <stddef.h>

enum { WEFT_LONGEST_SUGGESTION = 127 }; // bytes; a longer name is close to nothing

// Insertions, deletions, replacements and swaps of neighbours cost one each. The case of ASCII
// letters is ignored. SIZE_MAX if either is too long.
size_t weft_spelling_distance(const char *a, const char *b);

// Set `wrong`, zero the rest, and offer every right name to weft_spelling_consider.
typedef struct weft_spelling {
    const char *wrong;
    char best[WEFT_LONGEST_SUGGESTION + 1]; // empty while nothing is close
    size_t distance;
} weft_spelling;

void weft_spelling_consider(weft_spelling *spelling, const char *candidate);
