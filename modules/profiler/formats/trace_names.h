// The categories in exported traces that are not channels. Import knows the first two again.
#pragma once

#define TRACE_FRAME_CATEGORY "weft.frame"     // an instant where each frame ends
#define TRACE_MESSAGE_CATEGORY "weft.message" // an instant named by the message's text
#define TRACE_INSTANT_CATEGORY "weft.instant"
#define TRACE_PLOT_CATEGORY "weft.plot"
#define TRACE_COUNT_CATEGORY "weft.count"
#define TRACE_FLOW_CATEGORY "weft.flow"
#define TRACE_JOB_CATEGORY "weft.job"
