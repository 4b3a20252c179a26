// The list of a capture's details.
#include "recording/details.h"

#include "base/error.h"
#include "base/privacy.h"
#include "base/text.h"

#include <string.h>

static size_t find_detail(const weft_details *details, const char *key) {
    size_t index = 0;
    while (index < details->count && strcmp(details->items[index].key, key) != 0) {
        index++;
    }
    return index;
}

bool weft_details_set(weft_details *details, const char *key, const char *value) {
    if (!*key || strlen(key) > WEFT_MAX_DETAIL_KEY) {
        return weft_fail("a detail's key must have 1 to %d bytes: \"%.80s\"", WEFT_MAX_DETAIL_KEY,
                         key);
    }
    const size_t index = find_detail(details, key);
    if (index == WEFT_MAX_DETAILS) {
        return weft_fail("cannot add \"%s\": a capture holds %d details", key, WEFT_MAX_DETAILS);
    }
    weft_detail *detail = &details->items[index];
    weft_text_copy(detail->key, sizeof detail->key, key);
    weft_text_copy(detail->value, sizeof detail->value, value);
    weft_privacy_hide(detail->value, WEFT_SECRET_CERTAIN);
    details->count += index == details->count;
    return true;
}

const char *weft_details_get(const weft_details *details, const char *key) {
    const size_t index = find_detail(details, key);
    return index < details->count ? details->items[index].value : NULL;
}
