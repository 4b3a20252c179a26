// The figures of a run of frames as a whole, in words and as JSON.
#pragma once

#include "query/pace.h"
#include "reports/json_writer.h"

// Adds "frames", "first_frame", "last_frame", "duration_ns", "frame_time" and "cpu_time" to the
// open object.
void weft_pace_add_json(const weft_pace *pace, weft_json_writer *json);

// "300 (0-299) in 5.01 s".
void weft_pace_describe_frames(const weft_pace *pace, weft_buffer *out);
// "median 16.7 ms, ...", for a pace with frames.
void weft_pace_describe_times(const weft_pace *pace, weft_buffer *out);
