// Both sides name the list, and the GPU's events say when the CPU's happened.
#include "query/gpu_link.h"

// How far to look for the other side. A list that is submitted later than this has no link from
// the CPU, and a zone that had been recording for longer has no track.
enum { GPU_LINK_BLOCKS = 64, GPU_LINK_FRAMES = 16 };

// Where the CPU did what `told`, an event on the GPU's track, tells of.
static weft_moment find_cpu_side(const weft_snapshot *snapshot, const weft_event *told,
                                 weft_event_kind kind) {
    weft_moment moment = {.time = (int64_t)told->a, .zone = told->other};
    size_t index =
        WEFT_MIN(weft_snapshot_block_at(snapshot, moment.time) + 1, snapshot->blocks.count);
    for (int left = GPU_LINK_BLOCKS; index && left; left--) {
        const weft_block *block = snapshot->blocks.items[--index];
        for (const weft_event *event = block->events + block->event_count; event > block->events;) {
            event--;
            if (event->kind == kind && event->a == told->b && event->zone == told->other &&
                weft_event_time(block, event) <= moment.time) {
                moment.track = block->tracks[event->track].id;
                moment.depth = event->depth;
                return moment;
            }
        }
    }
    return moment;
}

weft_gpu_link weft_gpu_link_at(const weft_snapshot *snapshot, const weft_block *block,
                               const weft_event *issued) {
    weft_gpu_link link = {.began = {weft_event_time(block, issued), block->tracks[issued->track].id,
                                    issued->zone, issued->depth}};
    link.submitted = link.recorded = find_cpu_side(snapshot, issued, WEFT_EVENT_GPU_RECORDING);
    const weft_event *submit = issued;
    while (submit > block->events && submit->kind != WEFT_EVENT_GPU_SUBMITTED) {
        submit--;
    }
    link.has_submit = submit->kind == WEFT_EVENT_GPU_SUBMITTED && submit->b;
    if (link.has_submit) {
        link.submitted = find_cpu_side(snapshot, submit, WEFT_EVENT_GPU_SUBMIT);
    }
    return link;
}

typedef struct gpu_link_search {
    const weft_block *block;
    const weft_event *event;
} gpu_link_search;

static void note_first_gpu_event(void *context, const weft_block *block, const weft_event *event) {
    gpu_link_search *search = context;
    if (!search->event &&
        (event->kind == WEFT_EVENT_GPU_ISSUED || event->kind == WEFT_EVENT_GPU_RECORDING ||
         event->kind == WEFT_EVENT_GPU_SUBMIT)) {
        *search = (gpu_link_search){block, event};
    }
}

// The first zone of a GPU block that came of a CPU event, which was in a zone that ended at `end`.
static const weft_event *find_gpu_side(const weft_block *block, gpu_link_search cpu, int64_t end) {
    const weft_event_kind kind =
        cpu.event->kind == WEFT_EVENT_GPU_SUBMIT ? WEFT_EVENT_GPU_SUBMITTED : WEFT_EVENT_GPU_ISSUED;
    bool found = false;
    for (uint32_t i = 0; i < block->event_count; i++) {
        const weft_event *event = &block->events[i];
        found |=
            event->kind == kind && event->b == cpu.event->a && event->other == cpu.event->zone &&
            (int64_t)event->a >= weft_event_time(cpu.block, cpu.event) && (int64_t)event->a <= end;
        if (found && event->kind == WEFT_EVENT_GPU_ISSUED) {
            return event;
        }
    }
    return NULL;
}

weft_gpu_link weft_gpu_link_of(const weft_snapshot *snapshot, const weft_whole_call *call) {
    gpu_link_search own = {0};
    if (call->site) {
        weft_call_events(snapshot, call, note_first_gpu_event, &own);
    }
    if (own.event && own.event->kind == WEFT_EVENT_GPU_ISSUED) {
        return weft_gpu_link_at(snapshot, own.block, own.event);
    }
    const weft_frame_info *frame =
        own.event ? weft_snapshot_frame(snapshot, own.block->frame) : NULL;
    for (size_t i = frame ? frame->first_gpu_block : SIZE_MAX; i < snapshot->gpu_blocks.count;
         i++) {
        const weft_block *block = snapshot->gpu_blocks.items[i];
        if (block->frame > frame->number + GPU_LINK_FRAMES) {
            break;
        }
        const weft_event *issued = find_gpu_side(block, own, call->end);
        if (issued) {
            return weft_gpu_link_at(snapshot, block, issued);
        }
    }
    return (weft_gpu_link){0};
}
