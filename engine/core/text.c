// UTF-8 decoding and edit distance.
#include "engine/core/text.h"

#include <ctype.h>
#include <string.h>

enum { MAX_NAME = sizeof((text_suggestion){0}.best) };

uint32_t text_decode(const char **cursor) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    uint32_t codepoint = (unsigned char)*(*cursor)++;
    if (codepoint < 0x80)
        return codepoint;
    if (codepoint < 0xC0 || codepoint >= 0xF8)
        return TEXT_REPLACEMENT;
    int following = codepoint >= 0xF0 ? 3 : codepoint >= 0xE0 ? 2 : 1;
    codepoint &= 0x3FU >> following;
    for (int i = 0; i < following; i++) {
        if (!text_is_continuation(**cursor))
            return TEXT_REPLACEMENT;
        codepoint = codepoint << 6 | ((unsigned char)*(*cursor)++ & 0x3FU);
    }
    bool surrogate = codepoint >= 0xD800 && codepoint <= 0xDFFF;
    bool valid = codepoint >= smallest[following] && codepoint <= 0x10FFFF && !surrogate;
    return valid ? codepoint : TEXT_REPLACEMENT;
}

int text_columns(const char *text, int length) {
    int columns = 0;
    for (const char *cursor = text; cursor < text + length; columns++)
        text_decode(&cursor);
    return columns;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

// Insertions, deletions, replacements and swaps of neighbours cost one each. Case is ignored.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[MAX_NAME][MAX_NAME] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            int best = smaller(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = smaller(best, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

void text_consider(text_suggestion *suggestion, const char *candidate) {
    size_t wrong_length = strlen(suggestion->wrong);
    size_t length = strlen(candidate);
    if (wrong_length >= MAX_NAME || length >= MAX_NAME)
        return;
    int distance = edit_distance(suggestion->wrong, (int)wrong_length, candidate, (int)length);
    bool close = distance <= (wrong_length > 4 ? 2 : 1) && distance < (int)wrong_length;
    if (close && (!suggestion->best[0] || distance < suggestion->distance)) {
        memcpy(suggestion->best, candidate, length + 1);
        suggestion->distance = distance;
    }
}
