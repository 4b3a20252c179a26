// UTF-8, and finding the name that a typing mistake was meant to be.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TEXT_REPLACEMENT = 0xFFFD };

// Reads one codepoint and steps over it. A malformed sequence reads as TEXT_REPLACEMENT.
uint32_t text_decode(const char **cursor);

// The number of codepoints in the first `length` bytes.
int text_columns(const char *text, int length);

static inline bool text_is_continuation(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

// Set `wrong`, zero the rest, and offer every right name to text_consider.
typedef struct text_suggestion {
    const char *wrong;
    char best[64]; // empty while nothing is close
    int distance;
} text_suggestion;

void text_consider(text_suggestion *suggestion, const char *candidate);
