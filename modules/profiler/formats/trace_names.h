// The categories in exported traces that are not channels.
#pragma once

// Import knows these again:
#define TRACE_FRAME_CATEGORY "weft.frame"     // an instant where each frame ends
#define TRACE_SECTION_CATEGORY "weft.section" // an instant where each begins, with its name
#define TRACE_MESSAGE_CATEGORY "weft.message" // an instant named by the message's text
#define TRACE_ANCHOR_CATEGORY "weft.anchor"   // an empty slice that holds one end of an arrow

#define TRACE_INSTANT_CATEGORY "weft.instant"
#define TRACE_PLOT_CATEGORY "weft.plot"
#define TRACE_COUNT_CATEGORY "weft.count"
#define TRACE_FLOW_CATEGORY "weft.flow"
#define TRACE_JOB_CATEGORY "weft.job"
