// Edit distance, and the closest of several names.
#include "base/spelling.h"

#include "base/compiler.h"

#include <stdbool.h>
#include <string.h>

static int without_case(char byte) {
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

size_t weft_spelling_distance(const char *a, const char *b) {
    const size_t a_length = strlen(a), b_length = strlen(b);
    if (a_length > WEFT_LONGEST_SUGGESTION || b_length > WEFT_LONGEST_SUGGESTION) {
        return SIZE_MAX;
    }
    size_t rows[3][WEFT_LONGEST_SUGGESTION + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++) {
        rows[0][j] = j;
    }
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            const bool differ = without_case(a[i - 1]) != without_case(b[j - 1]);
            row[j] = WEFT_MIN(WEFT_MIN(above[j], row[j - 1]) + 1, above[j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = WEFT_MIN(row[j], two_above[j - 2] + 1);
            }
        }
    }
    return rows[a_length % 3][b_length];
}

void weft_spelling_consider(weft_spelling *spelling, const char *candidate) {
    const size_t length = strlen(spelling->wrong);
    const size_t distance = weft_spelling_distance(spelling->wrong, candidate);
    const bool is_close = distance <= (length > 4 ? 2u : 1u) && distance < length;
    if (is_close && (!spelling->best[0] || distance < spelling->distance)) {
        memcpy(spelling->best, candidate, strlen(candidate) + 1);
        spelling->distance = distance;
    }
}
