// How many columns of a terminal a text takes. wcwidth would follow the locale, and Windows has
// none.
#pragma once

#include <stddef.h>

// East Asian wide characters and emoji take two, and the common combining marks none.
size_t weft_terminal_width(const char *text);
