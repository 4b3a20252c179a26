// What every reader takes, whether the program is running or a capture was opened: frames to pin,
// sections, hitches and budgets. Any thread may call these. Those that fail set the error.
#pragma once

#include "query/coverage.h"
#include "recording/keeper.h"

// Gets one run of frames, which lasts only for the call. To stop, it sets the error and is false.
typedef bool weft_frames_visitor(void *context, weft_frames frames);

// Reads the blocks of a capture that is too long to load, or those that are held (held.h).
typedef struct weft_block_source weft_block_source;
struct weft_block_source {
    // Frames of `range` that lie outside `detailed` come in outline.
    bool (*pin)(weft_block_source *source, weft_snapshot *snapshot, weft_range range,
                weft_range detailed);
    bool (*walk)(weft_block_source *source, weft_range range, bool detailed,
                 weft_frames_visitor *visit, void *context);
};

typedef struct weft_recording {
    weft_history *history;      // names, problems, pools, sections and counts
    weft_block_source *source;  // NULL where the history has the blocks too
    weft_keeper *keeper;        // hitches and budgets
    weft_range held;            // the only frames that it has, if it is a weft_held_recording's
    bool live;                  // it is still growing
    const char *name;           // for messages: a path, or "the history"
    uint64_t first_frame_asked; // its author left out the frames before this one on purpose
    const char *cut;            // what a file that was cut short lacks; otherwise ""
    bool names_a_frame;         // it was saved for one hitch,
    uint64_t named_frame;       // which is this one
    const struct weft_black_box *black_box; // NULL unless one wrote it; see death.h
} weft_recording;

// ---- Frames ----------------------------------------------------------------------------------

// Pins frames with all that they hold. Give it a limit, or walk: a capture may not fit in memory.
bool weft_recording_pin(const weft_recording *recording, weft_snapshot *snapshot, weft_range range);
// Pins every frame of `range`, but those outside `detailed` may come in outline.
bool weft_recording_pin_outline(const weft_recording *recording, weft_snapshot *snapshot,
                                weft_range range, weft_range detailed);
// Pins one frame with those that it is explained against, from a kept hitch if need be, and gives
// its index. `frame` may be WEFT_WORST_FRAME, as for weft_recording_worst.
bool weft_recording_pin_frame(const weft_recording *recording, weft_snapshot *snapshot,
                              uint64_t frame, size_t *index);

// Visits all the frames of `range` in order, in bounded memory. A run is not empty and lies in one
// section. Its snapshot need not have any frame before or after it, even where a call reaches
// there.
bool weft_recording_walk(const weft_recording *recording, weft_range range,
                         weft_frames_visitor *visit, void *context);
// The same, and far quicker, for a visitor that frames in outline are enough for.
bool weft_recording_walk_outline(const weft_recording *recording, weft_range range,
                                 weft_frames_visitor *visit, void *context);

// From its first frame to its last, which may not have ended. With no frames, `end_frame` is 0.
weft_range weft_recording_extent(const weft_recording *recording);
// Which of the frames asked for are not all there. Release `out`, which starts zeroed, in any case.
bool weft_recording_coverage(const weft_recording *recording, weft_range asked, bool needs_gpu,
                             weft_memory *memory, weft_coverage *out);
// The same for the frames of `range` in the sections of this name, or with NULL in all.
bool weft_recording_coverage_of_sections(const weft_recording *recording, weft_range range,
                                         const char *name, bool needs_gpu, weft_memory *memory,
                                         weft_coverage *out);

// ---- Sections --------------------------------------------------------------------------------

// The frames of a range that lie in one section.
typedef struct weft_part {
    weft_section_info section;
    weft_range range; // it has both ends
} weft_part;

// The section of the latest frame, which is what the program's user has been looking at.
weft_part weft_recording_current(const weft_recording *recording);
// Steps through the sections that have frames in `range`, and are called `name` unless that is
// NULL.
//   for (weft_part part = {0}; weft_recording_next_part(recording, range, NULL, &part);) ...
bool weft_recording_next_part(const weft_recording *recording, weft_range range, const char *name,
                              weft_part *part);

// Replaces the contents of `out` with the budgets of the frame's section. `memory` must record
// nothing. They change when the keeper's `budget_changes` does.
bool weft_recording_limits(const weft_recording *recording, uint64_t frame, weft_memory *memory,
                           weft_limit_list *out);
// Whether the channel of this number was on when the frame ended, or with UINT64_MAX is now.
bool weft_recording_channel_is_on(const weft_recording *recording, uint64_t frame,
                                  uint32_t channel);

// ---- Hitches ---------------------------------------------------------------------------------

// Replaces the contents of `out` with the hitches in `range`.
bool weft_recording_hitches(const weft_recording *recording, weft_range range, weft_memory *memory,
                            weft_hitch_array *out);
// The frame that F4 explains: the one that the recording was saved for, or else the current
// section's worst recent hitch or slow period, or with neither its slowest frame.
bool weft_recording_worst(const weft_recording *recording, uint64_t *frame);
// Of each section's slowest frame in `range`, the one that is furthest above its section's median;
// or a frame of a slow period that matters more. `name` is as for weft_recording_next_part.
bool weft_recording_slowest(const weft_recording *recording, weft_range range, const char *name,
                            uint64_t *frame);
