// Looks for text in either case, a character at a time.
#include "formats/html/wanted_text.h"

#include "base/text.h"

#include <string.h>

static bool starts_with_wanted(const char *text, const char *end, weft_wanted_text wanted,
                               weft_wanted_text wanted_end) {
    while (wanted.lower < wanted_end.lower) {
        if (text == end) {
            return false;
        }
        const uint32_t found = weft_text_next(&text, end);
        const uint32_t lower = weft_text_next(&wanted.lower, wanted_end.lower);
        const uint32_t upper = wanted.upper < wanted_end.upper
                                   ? weft_text_next(&wanted.upper, wanted_end.upper)
                                   : lower;
        if (found != lower && found != upper) {
            return false;
        }
    }
    return true;
}

bool weft_text_has_wanted(const char *text, weft_wanted_text wanted) {
    if (!weft_text_is_wanted(wanted)) {
        return true;
    }
    wanted.upper = wanted.upper ? wanted.upper : "";
    const weft_wanted_text wanted_end = {wanted.lower + strlen(wanted.lower),
                                         wanted.upper + strlen(wanted.upper)};
    for (const char *end = text + strlen(text); text < end; weft_text_next(&text, end)) {
        if (starts_with_wanted(text, end, wanted, wanted_end)) {
            return true;
        }
    }
    return false;
}
