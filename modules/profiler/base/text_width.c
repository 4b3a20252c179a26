// The widths of characters, by ranges of Unicode.
#include "base/text_width.h"

#include "base/compiler.h"
#include "base/sort.h"
#include "base/text.h"

#include <string.h>

typedef struct width_range {
    uint32_t first, last;
    uint8_t width;
} width_range;

// In order. Any other character takes one column.
// clang-format off
static const width_range unusual_widths[] = {
    // Marks of Latin, Cyrillic, Hebrew and Arabic
    {0x300, 0x36f, 0}, {0x483, 0x489, 0}, {0x591, 0x5bd, 0}, {0x5bf, 0x5bf, 0}, {0x5c1, 0x5c2, 0},
    {0x5c4, 0x5c5, 0}, {0x5c7, 0x5c7, 0}, {0x610, 0x61a, 0}, {0x64b, 0x65f, 0}, {0x670, 0x670, 0},
    // Of Devanagari and Thai
    {0x900, 0x902, 0}, {0x93a, 0x93a, 0}, {0x93c, 0x93c, 0}, {0x941, 0x948, 0}, {0x94d, 0x94d, 0},
    {0x951, 0x957, 0}, {0x962, 0x963, 0}, {0xe31, 0xe31, 0}, {0xe34, 0xe3a, 0}, {0xe47, 0xe4e, 0},
    // Hangul letters, which join into one wide syllable; more marks; joiners and directions
    {0x1100, 0x115f, 2}, {0x1160, 0x11ff, 0}, {0x1ab0, 0x1aff, 0}, {0x1dc0, 0x1dff, 0},
    {0x200b, 0x200f, 0}, {0x202a, 0x202e, 0}, {0x2060, 0x2064, 0}, {0x20d0, 0x20ff, 0},
    // The most used of the emoji that lie among narrow symbols
    {0x231a, 0x231b, 2}, {0x23e9, 0x23ec, 2}, {0x23f0, 0x23f0, 2}, {0x23f3, 0x23f3, 2},
    {0x2614, 0x2615, 2}, {0x26a1, 0x26a1, 2}, {0x26aa, 0x26ab, 2}, {0x26bd, 0x26be, 2},
    {0x26d4, 0x26d4, 2}, {0x2705, 0x2705, 2}, {0x2728, 0x2728, 2}, {0x274c, 0x274c, 2},
    {0x2753, 0x2755, 2}, {0x2757, 0x2757, 2}, {0x2b50, 0x2b50, 2},
    // Chinese, Japanese and Korean, with their marks and full-width forms; variation selectors
    {0x2e80, 0x3029, 2}, {0x302a, 0x302d, 0}, {0x302e, 0x303e, 2}, {0x3041, 0x3096, 2},
    {0x3099, 0x309a, 0}, {0x309b, 0xa4cf, 2}, {0xa960, 0xa97f, 2}, {0xac00, 0xd7a3, 2},
    {0xf900, 0xfaff, 2}, {0xfe00, 0xfe0f, 0}, {0xfe10, 0xfe19, 2}, {0xfe20, 0xfe2f, 0},
    {0xfe30, 0xfe6f, 2}, {0xfeff, 0xfeff, 0}, {0xff01, 0xff60, 2}, {0xffe0, 0xffe6, 2},
    // Emoji, rare ideographs and tags
    {0x1f300, 0x1f64f, 2}, {0x1f680, 0x1f6ff, 2}, {0x1f7e0, 0x1f7f0, 2}, {0x1f90c, 0x1f9ff, 2},
    {0x1fa70, 0x1faff, 2}, {0x20000, 0x3fffd, 2}, {0xe0001, 0xe01ef, 0},
};
// clang-format on

int weft_character_columns(uint32_t code) {
    if (code < unusual_widths[0].first) {
        return 1;
    }
    size_t at;
    WEFT_SEARCH(at, WEFT_COUNT_OF(unusual_widths), unusual_widths[at].last >= code);
    const bool listed = at < WEFT_COUNT_OF(unusual_widths) && unusual_widths[at].first <= code;
    return listed ? unusual_widths[at].width : 1;
}

size_t weft_text_columns(const char *text) {
    size_t width = 0;
    for (const char *end = text + strlen(text); text < end;) {
        width += (size_t)weft_character_columns(weft_text_next(&text, end));
    }
    return width;
}
