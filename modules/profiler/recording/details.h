// What a capture says about its level, build and machine: a short list of keys and values.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { WEFT_MAX_DETAILS = 64, WEFT_MAX_DETAIL_KEY = 31, WEFT_MAX_DETAIL_VALUE = 255 };

typedef struct weft_detail {
    char key[WEFT_MAX_DETAIL_KEY + 1], value[WEFT_MAX_DETAIL_VALUE + 1];
} weft_detail;

// A zeroed list is empty.
typedef struct weft_details {
    size_t count;
    weft_detail items[WEFT_MAX_DETAILS];
} weft_details;

// Replaces or adds the key's value, which is cut to fit. Sets the error on failure.
bool weft_details_set(weft_details *details, const char *key, const char *value);
// NULL if there is no such key.
const char *weft_details_get(const weft_details *details, const char *key);
