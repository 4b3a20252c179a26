// What a capture keeps of its author's view: sections, channel switches, budgets and hitches;
// and the values of step plots that were set before its blocks.
#pragma once

#include "capture/capture.h"
#include "capture/wire.h"

// How much of them a file has. A zeroed one has none.
typedef struct weft_author_progress {
    uint64_t first_frame;             // that was asked for
    weft_section_info section;        // the latest
    weft_channel_switch change, mute; // the latest of each
    uint64_t budget_changes;
    uint64_t budgets_frame; // those of earlier sections will not change again
} weft_author_progress;

// Each appends what the file does not have yet, which may be nothing.
void weft_put_section_of(weft_buffer *out, weft_author_progress *progress, weft_history *history,
                         uint64_t frame);
// Only those of channels and patterns whose sites are among the first `site_count`.
void weft_put_switches(weft_buffer *out, weft_author_progress *progress, weft_history *history,
                       uint32_t site_count);
void weft_put_budgets(weft_buffer *out, weft_author_progress *progress, weft_keeper *keeper);
// Appends the whole list, as far as its frames are in `range`. `with_kept` adds the earlier ones
// that have copies.
void weft_put_hitches(weft_buffer *out, weft_keeper *keeper, weft_range range, bool with_kept);
void weft_put_held_plots(weft_buffer *out, const weft_block *block);

// Each reads one chunk. It leaves a bad record for the caller to find in `in->failed`, and is
// false when out of memory.
bool weft_take_sections(weft_cursor *in, weft_capture *capture);
bool weft_take_switches(weft_cursor *in, weft_capture *capture);
bool weft_take_budgets(weft_cursor *in, weft_capture *capture);
bool weft_take_hitches(weft_cursor *in, weft_capture *capture);
bool weft_take_held_plots(weft_cursor *in, weft_capture *capture);
