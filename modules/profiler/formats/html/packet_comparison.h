// The page of a comparison, which has no frames and asks for nothing.
#pragma once

#include "formats/html/packet.h"
#include "recording/compared_runs.h"

// All its records. `names` are those of the two sides. It calls weft_home_find, to put ~ in them.
void weft_pack_comparison(weft_buffer *out, const weft_compared_runs *runs,
                          const char *const names[2]);
