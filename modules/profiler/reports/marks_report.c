// The "marks" report, whose rows go out as they are read.
#include "reports/cell_text.h"
#include "reports/report.h"

static const weft_field mark_fields[] = {
    WEFT_FIELD("frame", COUNT),
    WEFT_FIELD("time_ns", DURATION),
    WEFT_FIELD("track", TEXT),
    WEFT_FIELD("zone", TEXT),
    WEFT_FIELD("kind", TEXT),
    WEFT_FIELD("text", TEXT),
    {0},
};

static bool add_mark_row(const weft_report_run *run, const weft_event_walk *walk, const char *kind,
                         const char *text) {
    const weft_source *source = &weft_catalog_site(run->catalog, walk->event->site)->source;
    const weft_track_tag track =
        source->style & WEFT_PROCESS ? (weft_track_tag){0} : weft_event_track(walk);
    return WEFT_ADD_ROW(run->rows, weft_count_cell(walk->block->frame),
                        weft_integer_cell(walk->time),
                        weft_text_cell(weft_track_text(run->catalog, track).text),
                        WEFT_ZONE_CELL(run->catalog, walk->event->zone), weft_text_cell(kind),
                        weft_text_cell(text));
}

static bool add_row_if_mark(const weft_report_run *run, const weft_event_walk *walk) {
    const weft_event *event = walk->event;
    switch (event->kind) {
    case WEFT_EVENT_LABEL:
        return add_mark_row(run, walk, "label", weft_event_text(walk->block, event));
    case WEFT_EVENT_MESSAGE:
        return add_mark_row(run, walk, weft_severity_name((uint32_t)event->a),
                            weft_event_text(walk->block, event));
    case WEFT_EVENT_VALUE:
        return add_mark_row(run, walk, "value", weft_value_text(event, weft_format_value).text);
    case WEFT_EVENT_INSTANT:
        return add_mark_row(run, walk, "instant", weft_catalog_name(run->catalog, event->site));
    default:
        return true;
    }
}

static bool add_mark_rows(void *run, weft_frames frames) {
    for (weft_event_walk walk = weft_events_of(frames); weft_events_next(&walk);) {
        if (!add_row_if_mark(run, &walk)) {
            return false;
        }
    }
    return true;
}

static bool report_marks(const weft_report_run *run) {
    return weft_recording_walk(run->recording, run->range, add_mark_rows, (void *)run);
}

const weft_report weft_report_marks = {
    .name = "marks",
    .help = "Messages, instants, labels and values, in order.",
    .fields = mark_fields,
    .run = report_marks,
};
