// How many columns of a terminal, or cells of a monospace font, a text takes. wcwidth would follow
// the locale, and Windows has none.
#pragma once

#include <stddef.h>
#include <stdint.h>

// East Asian wide characters and emoji take two, and the common combining marks none.
int weft_character_columns(uint32_t code);
size_t weft_text_columns(const char *text);
