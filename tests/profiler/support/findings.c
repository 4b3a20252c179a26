// Explains frames of the running session.
#include "tests/profiler/support/findings.h"

#include "session/session.h"

#include <inttypes.h>

static weft_snapshot pinned;
static weft_findings findings;
static weft_buffer findings_buffer;

static void assert_path_covers_frame(void) {
    int64_t time = findings.begin, state_ns[WEFT_STRETCH_STATES] = {0};
    for (size_t i = 0; i < findings.path.stretches.count; i++) {
        const weft_path_stretch *stretch = &findings.path.stretches.items[i];
        assert_int_equal(stretch->begin, time);
        assert_true(stretch->end > time);
        state_ns[stretch->state] += stretch->end - time;
        time = stretch->end;
    }
    assert_int_equal(time, findings.end);
    assert_memory_equal(state_ns, findings.path.state_ns, sizeof state_ns);
}

const weft_findings *findings_of(uint64_t frame) {
    weft_session *session = weft_session_hold();
    weft_session_let_go();
    assert_true(weft_snapshot_pin(&pinned, &session->history, (weft_range){0}));
    const weft_frame_info *info = weft_snapshot_frame(&pinned, frame);
    assert_non_null(info);
    findings_buffer.memory = &session->memory;
    assert_true(weft_findings_make(&findings, &session->memory, &pinned,
                                   (size_t)(info - pinned.frames.items)));
    assert_path_covers_frame();
    return &findings;
}

const char *findings_text(void) {
    findings_buffer.bytes.count = 0;
    weft_findings_print(&findings, &findings_buffer);
    return weft_buffer_text(&findings_buffer);
}

const char *path_text(void) {
    findings_buffer.bytes.count = 0;
    for (size_t i = 0; i < findings.path.stretches.count; i++) {
        const weft_path_stretch *stretch = &findings.path.stretches.items[i];
        const weft_track *track = weft_block_track(
            (stretch->gpu ? pinned.gpu_blocks.items : pinned.blocks.items)[stretch->block],
            stretch->track);
        weft_track_name room;
        weft_buffer_printf(&findings_buffer, "%s %s %" PRId64 "-%" PRId64 ";",
                           track ? weft_track_label(pinned.catalog, track, &room) : "?",
                           weft_stretch_state_name(stretch->state),
                           (stretch->begin - findings.begin) / 1000,
                           (stretch->end - findings.begin) / 1000);
    }
    return weft_buffer_text(&findings_buffer);
}

void forget_findings(void) {
    if (findings_buffer.memory) {
        weft_findings_release(&findings, findings_buffer.memory);
        weft_buffer_release(&findings_buffer);
        weft_snapshot_release(&pinned);
        findings_buffer.memory = NULL;
    }
}
