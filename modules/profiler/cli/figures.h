// Figures that several commands show, in the one form that they all use.
#pragma once

#include "cli/files.h"
#include "query/overview.h"
#include "reports/json_writer.h"

// The zones that --channel, --track, --sort and --top ask for. Sets the error on failure.
bool figures_zones(const input *input, const arguments *arguments, weft_zone_summary_list *out);

// Refuses a --track that matches none.
bool figures_check_track(const input *input, const char *pattern);

// Adds "min_ns", "average_ns", "p50_ns", "p95_ns", "p99_ns" and "max_ns" to the open object.
void figures_json_spread(weft_json_writer *json, const weft_spread *spread);
// Adds "frames", "first_frame", "last_frame", "duration_ns", "frame_time" and "complete".
void figures_json_frames(weft_json_writer *json, const input *input, const weft_overview *overview);
// Ends the outermost object, and prints it.
bool figures_json_print(weft_json_writer *json);

// "300 (0-299) in 5.01 s", and "median 16.7 ms, ...".
void figures_describe_frames(weft_buffer *out, const input *input, const weft_overview *overview);
void figures_describe_spread(weft_buffer *out, const weft_spread *spread);
