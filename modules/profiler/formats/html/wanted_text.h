// What was typed in the page's search box. Only the browser knows the cases of every alphabet, so
// it sends the text in both, with a character of each for every character typed.
#pragma once

#include <stdbool.h>

typedef struct weft_wanted_text {
    const char *lower, *upper; // NULL or empty if nothing is searched for
} weft_wanted_text;

static inline bool weft_text_is_wanted(weft_wanted_text wanted) {
    return wanted.lower && *wanted.lower;
}

bool weft_text_has_wanted(const char *text, weft_wanted_text wanted);
