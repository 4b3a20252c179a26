// Explains a hitch, and keeps only a line of it.
#include "overlay/hitch_summary.h"

#include "recording/explanation.h"

bool weft_hitch_is_settled(const weft_recording *recording, const weft_hitch *hitch) {
    return !recording->live || hitch->copied ||
           weft_recording_extent(recording).end_frame > hitch->frame + WEFT_FRAMES_AWAITING_GPU;
}

static weft_line_text first_cause_line(const weft_findings *findings) {
    const weft_cause *cause = findings->causes;
    if (weft_findings_name_a_cause(findings)) {
        return weft_show("+%s %s%s%s on %s", weft_show_time((double)cause->extra_ns).text,
                         cause->channel, *cause->channel ? "/" : "", findings->places->shown,
                         cause->track);
    }
    return weft_show("%s", findings->verdict == WEFT_VERDICT_USUAL  ? "no slower than usual"
                           : findings->verdict == WEFT_VERDICT_IDLE ? "it idled longer"
                                                                    : "none stands out");
}

weft_hitch_summary weft_summarise_hitch(const weft_feed *feed, const weft_snapshot *snapshot,
                                        size_t frame) {
    weft_hitch_summary summary = {.text = "no memory to explain it"};
    weft_findings *findings = weft_memory_allocate_zeroed(feed->memory, sizeof *findings);
    if (!findings) {
        return summary;
    }
    findings->causes_only = true;
    if (weft_recording_explain(feed->recording, snapshot, frame, feed->memory, findings, NULL)) {
        summary.found = weft_findings_name_a_cause(findings);
        weft_text_copy(summary.text, sizeof summary.text, first_cause_line(findings).text);
    }
    weft_findings_release(findings, feed->memory);
    weft_memory_release(feed->memory, findings, sizeof *findings);
    return summary;
}
