// Hitches as rows.
#pragma once

#include "explain/hitches.h"

// Appends a table of them.
void weft_hitches_print(const weft_hitch_array *list, weft_buffer *out);
