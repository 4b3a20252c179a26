// Slow periods as bytes, and the frames from before them.
#pragma once

#include "capture/capture.h"
#include "capture/chunk_reader.h"
#include "capture/wire.h"

void weft_put_periods(weft_buffer *out, const weft_period_list *list);
// It leaves a bad record for the caller to find in `in->failed`.
void weft_take_periods(weft_cursor *in, weft_capture *capture);

// Reads the chunk in hand, which has a period's reference or a kept hitch. Sets the error on
// failure.
bool weft_take_reference(weft_chunk_reader *chunks, weft_cursor *in, weft_capture *capture);
