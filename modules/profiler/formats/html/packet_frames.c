// Frames for the page: all of a run, or of many the few that a strip of them would show.
#include "formats/html/packet.h"

enum { SAMPLE_BINS = 4096 };

// After the two bits of its weft_gpu_state.
enum { PACKED_OPEN = 4, PACKED_GAP = 8, PACKED_NAMES_SECTION = 16, PACKED_AFTER_HOLE = 32 };

typedef struct frame_packer {
    weft_buffer *out;
    weft_sections *sections;
    bool has_previous;
    weft_frame_info previous;
} frame_packer;

static void pack_frame(frame_packer *packer, const weft_frame_info *frame, bool after_hole) {
    weft_buffer *out = packer->out;
    const bool names_section = !packer->has_previous || frame->section != packer->previous.section;
    weft_put_number(out, frame->number - packer->previous.number);
    weft_put_signed(out, frame->begin - packer->previous.end);
    weft_put_number(out, (unsigned)frame->gpu_state | (frame->open ? PACKED_OPEN : 0u) |
                             (frame->gap ? PACKED_GAP : 0u) |
                             (names_section ? PACKED_NAMES_SECTION : 0u) |
                             (after_hole ? PACKED_AFTER_HOLE : 0u));
    weft_put_number(out, frame->dropped);
    weft_put_number(out, (uint64_t)(frame->end - frame->begin));
    weft_put_number(out, (uint64_t)frame->gpu_ns);
    if (names_section) {
        weft_put_number(out, frame->section);
        weft_put_string(out, weft_sections_at(packer->sections, frame->section).name);
    }
    packer->previous = *frame;
    packer->has_previous = true;
}

static bool frames_have_hole_between(const weft_frame_info *before, const weft_frame_info *frame) {
    return before->section == frame->section && before->number + 1 < frame->number;
}

void weft_pack_frames(weft_buffer *out, weft_frames frames) {
    const size_t record = weft_record_open(out, WEFT_RECORD_FRAMES);
    frame_packer packer = {.out = out, .sections = &frames.snapshot->history->sections};
    for (size_t i = 0; i < frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[frames.first + i];
        pack_frame(&packer, frame, i && frames_have_hole_between(frame - 1, frame));
    }
    weft_record_close(out, record);
}

// ---- Samples ---------------------------------------------------------------------------------

typedef struct sampled_frame {
    weft_frame_info frame;
    bool exists, after_hole;
} sampled_frame;

// The last two are kept only at the end of a section, and the first only at its start.
enum { PICK_FIRST, PICK_SLOWEST, PICK_GPU, PICK_LOSS, PICK_GPU_LOSS, PICK_ENDED, PICK_LAST, PICKS };

typedef struct frame_sampler {
    frame_packer packer;
    uint64_t step, bin_end;
    sampled_frame picks[PICKS]; // of the bin in hand
} frame_sampler;

// Each goes once, and in order.
static void pack_picks(frame_sampler *sampler, size_t count) {
    frame_packer *packer = &sampler->packer;
    for (;;) {
        const sampled_frame *next = NULL;
        for (const sampled_frame *pick = sampler->picks; pick < sampler->picks + count; pick++) {
            const uint64_t number = pick->frame.number;
            if (pick->exists && (!packer->has_previous || number > packer->previous.number) &&
                (!next || number < next->frame.number)) {
                next = pick;
            }
        }
        if (!next) {
            break;
        }
        pack_frame(packer, &next->frame, next->after_hole);
    }
    for (size_t i = 0; i < count; i++) {
        sampler->picks[i].exists = false;
    }
}

static void consider_frame(frame_sampler *sampler, const weft_frame_info *frame) {
    sampled_frame *picks = sampler->picks;
    const sampled_frame *last = &picks[PICK_LAST];
    const sampled_frame here = {*frame, true,
                                last->exists && frames_have_hole_between(&last->frame, frame)};
    if (last->exists && last->frame.section != frame->section) {
        pack_picks(sampler, PICKS);
    }
    // A frame that has not ended stays in the bin before it, with the last one that has.
    if (frame->number >= sampler->bin_end && !frame->open) {
        pack_picks(sampler, PICK_ENDED);
        sampler->bin_end = frame->number - frame->number % sampler->step + sampler->step;
    }
    const weft_frame_info *slowest = &picks[PICK_SLOWEST].frame;
    const bool better[PICKS] = {
        [PICK_FIRST] = !last->exists,
        [PICK_SLOWEST] =
            !frame->open && (!picks[PICK_SLOWEST].exists ||
                             frame->end - frame->begin > slowest->end - slowest->begin),
        [PICK_GPU] = frame->gpu_ns > (picks[PICK_GPU].exists ? picks[PICK_GPU].frame.gpu_ns : 0),
        [PICK_LOSS] = frame->gap || here.after_hole,
        [PICK_GPU_LOSS] = frame->gpu_state == WEFT_GPU_LOST,
        [PICK_ENDED] = !frame->open,
        [PICK_LAST] = true,
    };
    for (size_t i = 0; i < PICKS; i++) {
        if (better[i]) {
            picks[i] = here;
        }
    }
}

static bool sample_frames(void *sampler, weft_frames frames) {
    for (size_t i = 0; i < frames.count; i++) {
        consider_frame(sampler, &frames.snapshot->frames.items[frames.first + i]);
    }
    return true;
}

bool weft_pack_frame_sample(weft_buffer *out, const weft_page_scope *scope, weft_range range) {
    const weft_range extent = weft_recording_extent(scope->recording);
    weft_page_scope within = *scope;
    const uint64_t first =
        WEFT_MAX(WEFT_MAX(range.first_frame, scope->range.first_frame), extent.first_frame);
    const uint64_t end =
        WEFT_MIN(WEFT_MIN(weft_range_end(range), weft_range_end(scope->range)), extent.end_frame);
    if (first >= end) {
        return true;
    }
    within.range = (weft_range){.first_frame = first, .end_frame = end};
    frame_sampler sampler = {
        .packer = {.out = out, .sections = &scope->recording->history->sections},
        .step = (end - first - 1) / SAMPLE_BINS + 1};
    const size_t record = weft_record_open(out, WEFT_RECORD_SAMPLE);
    weft_put_number(out, first);
    weft_put_number(out, end - 1);
    weft_put_number(out, sampler.step);
    const bool walked = weft_page_walk_outline(&within, sample_frames, &sampler);
    pack_picks(&sampler, PICKS);
    weft_record_close(out, record);
    return walked;
}
