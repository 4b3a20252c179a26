// Frame times as columns, for the strip and the HUD.
#pragma once

#include "history/snapshot.h"
#include "ui/ui.h"

struct weft_view;

enum { WEFT_SCALE_CELLS = 9, WEFT_FEWEST_SLOTS = 20 };

// The strip and graphs divide their width into slots, with the frames in the last of them.
typedef struct weft_frame_axis {
    weft_frames frames;
    size_t slots;
} weft_frame_axis;

// The width of the labels to the left of the strip and the timeline.
int weft_gutter_width(const weft_ui *ui);
// How many frames the strip spans while live.
size_t weft_strip_capacity(const weft_ui *ui);

// Where the frame at this index in the snapshot begins.
int weft_x_of_frame(weft_frame_axis axis, weft_rect rect, size_t index);
// The frames of the column that has this one.
weft_frames weft_column_of_frames(weft_frame_axis axis, weft_rect rect, size_t index);

// A scale that suits most of the frames. Spikes reach the top, and are marked there.
double weft_frame_time_top(struct weft_view *view, weft_frames frames, double previous);
double weft_gpu_time_top(struct weft_view *view, weft_frames frames, double previous);
// Draws the frames as columns that rise to `top_ns`.
void weft_draw_frame_times(struct weft_view *view, weft_frame_axis axis, weft_rect rect,
                           double top_ns, bool gpu);
// A frame that is off the scale has its time beside it, where that hides no other frame.
void weft_label_spikes(struct weft_view *view, weft_frame_axis axis, weft_rect rect, double top_ns);
