// The "frames" report.
#include "query/contents.h"
#include "query/pace.h"
#include "reports/report.h"

static const weft_field frames_fields[] = {
    WEFT_FIELD("frame", COUNT),
    WEFT_FIELD("begin_ns", DURATION),
    WEFT_FIELD("duration_ns", DURATION),
    WEFT_FIELD("gpu_ns", DURATION, .heading = "GPU"),
    WEFT_FIELD("zones", COUNT),
    WEFT_FIELD("dropped", COUNT),
    WEFT_FIELD("gap", FLAG),
    WEFT_FIELD("open", FLAG),
    WEFT_FIELD("cpu_ns", DURATION, .heading = "CPU"),
    WEFT_FIELD("excused", FLAG),
    {0},
};

static bool add_frame_rows(void *rows, weft_frames frames) {
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        const weft_contents contents = weft_contents_of((weft_frames){frames.snapshot, i, 1});
        if (!WEFT_ADD_ROW(rows, weft_count_cell(frame->number), weft_integer_cell(frame->begin),
                          weft_integer_cell(frame->end - frame->begin),
                          weft_integer_cell(frame->gpu_ns), weft_count_cell(contents.zones),
                          weft_count_cell(frame->dropped), weft_flag_cell(frame->gap),
                          weft_flag_cell(frame->open),
                          weft_integer_cell(weft_frame_cpu_ns(frames.snapshot, i)),
                          weft_flag_cell(frame->excused))) {
            return false;
        }
    }
    return true;
}

static bool report_frames(const weft_report_run *run) {
    return weft_recording_walk(run->recording, run->range, add_frame_rows, run->rows);
}

const weft_report weft_report_frames = {
    .name = "frames",
    .help = "Each frame's length, its time on the CPU and the GPU, and how many zones it has.",
    .fields = frames_fields,
    .run = report_frames,
};
