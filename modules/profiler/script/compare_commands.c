// prof.compare, and the baseline that it keeps.
#include "base/error.h"
#include "capture/capture.h"
#include "overlay/diagnosis.h"
#include "reports/comparison_report.h"
#include "saving/live_details.h"
#include "saving/whole_run.h"
#include "script/prof.h"

#include <weft/capture.h>

enum { MOST_COMPARED_ROWS = 60 };

static void release_baseline(weft_prof *prof, weft_run_profile *baseline) {
    weft_run_profile_release(baseline);
    weft_memory_release(&prof->memory, baseline, sizeof *baseline);
}

void weft_prof_drop_baseline(weft_prof *prof) {
    if (prof->baseline) {
        if (prof->overlay) {
            weft_overlay_set_baseline(prof->overlay, NULL);
        }
        release_baseline(prof, prof->baseline);
        prof->baseline = NULL;
    }
}

static bool read_baseline(weft_run_profile *baseline, weft_memory *memory, const char *path) {
    if (weft_capture_save_wait() != 0) {
        return false;
    }
    if (!weft_whole_run_is_latest(path)) {
        return false;
    }
    weft_capture *capture = weft_capture_open(path, (weft_capture_options){0});
    if (!capture) {
        return false;
    }
    const bool read =
        weft_run_profile_read(baseline, memory, &capture->recording, (weft_range){0}, NULL);
    baseline->details = capture->details;
    weft_capture_close(capture);
    return read && weft_run_profile_is_long_enough(baseline);
}

// A file that cannot be used leaves the baseline as it was.
static bool load_baseline(weft_prof *prof, const char *path) {
    weft_run_profile *baseline = weft_memory_allocate_zeroed(&prof->memory, sizeof *baseline);
    if (!baseline) {
        return weft_fail("cannot load %s: out of memory", path);
    }
    if (!read_baseline(baseline, &prof->memory, path)) {
        release_baseline(prof, baseline);
        return false;
    }
    weft_prof_drop_baseline(prof);
    prof->baseline = baseline;
    if (prof->overlay) {
        weft_overlay_set_baseline(prof->overlay, baseline);
    }
    return true;
}

// The running program's current section, or all of a capture, as `weft compare` has it.
static bool read_shown_run(weft_prof *prof, weft_run_profile *run) {
    if (prof->capture && !weft_whole_run_is_latest(prof->capture->path)) {
        return false;
    }
    if (prof->capture) {
        run->details = prof->capture->details;
        return weft_run_profile_read(run, &prof->memory, &prof->capture->recording, (weft_range){0},
                                     NULL);
    }
    weft_session *session = weft_live_details_hold();
    if (!session) {
        return false;
    }
    weft_live_details_copy(&run->details);
    const weft_range range = {.first_frame =
                                  weft_recording_current(&session->recording).range.first_frame};
    const bool read = weft_run_profile_read(run, &prof->memory, &session->recording, range, NULL);
    weft_session_let_go();
    return read;
}

// What is being compared is too large for a script's stack.
typedef struct comparing {
    weft_run_profile after;
    weft_compared_runs runs;
} comparing;

static bool print_against_baseline(weft_prof *prof, comparing *self) {
    if (!read_shown_run(prof, &self->after)) {
        return false;
    }
    if (!weft_run_profile_is_long_enough(&self->after)) {
        weft_buffer_printf(&prof->output,
                           "The baseline is loaded. Call prof.compare() once there are %d frames.",
                           WEFT_FEWEST_COMPARED_FRAMES);
        self->runs.outcome = WEFT_CANNOT_TELL;
        return true;
    }
    self->runs = (weft_compared_runs){.runs = {prof->baseline, &self->after},
                                      .run_counts = {1, 1},
                                      .is_one_section = !prof->capture};
    if (!weft_compared_runs_judge(&self->runs, &prof->memory, WEFT_USUAL_CHANGE_PERCENT)) {
        return false;
    }
    weft_compared_runs_print(&self->runs, false, MOST_COMPARED_ROWS, &prof->output);
    return true;
}

static bool compare_with_baseline(weft_prof *prof, weft_outcome *outcome) {
    comparing *self = weft_memory_allocate_zeroed(&prof->memory, sizeof *self);
    if (!self) {
        return weft_fail("cannot compare: out of memory");
    }
    const bool compared = print_against_baseline(prof, self);
    *outcome = self->runs.outcome;
    weft_compared_runs_release(&self->runs);
    weft_run_profile_release(&self->after);
    weft_memory_release(&prof->memory, self, sizeof *self);
    return compared;
}

static int compare_command(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    if (lua_isboolean(lua, 1) && !lua_toboolean(lua, 1)) {
        weft_prof_drop_baseline(prof);
        return 0;
    }
    if (lua_isnoneornil(lua, 1) && !prof->baseline) {
        return luaL_error(lua, "there is no baseline yet; name a capture, as in "
                               "prof.compare(\"before.weft\")");
    }
    weft_outcome outcome = WEFT_CANNOT_TELL;
    if (!lua_isnoneornil(lua, 1) && !load_baseline(prof, weft_prof_check_text(lua, 1))) {
        return weft_prof_raise_last_error(lua);
    }
    if (!compare_with_baseline(prof, &outcome)) {
        return weft_prof_raise_last_error(lua);
    }
    weft_prof_print_output(lua, prof);
    if (outcome == WEFT_CANNOT_TELL) {
        lua_pushnil(lua);
    } else {
        lua_pushboolean(lua, outcome == WEFT_PASSED);
    }
    return 1;
}

const weft_command weft_compare_commands[] = {
    {{"prof.compare", "([path | false])",
      "Compares the frames since the level loaded with a capture.\nThat stays the baseline, for "
      "prof.compare() and a column in bars, until false is given. It returns true if they pass, "
      "false if something is slower, and nil if it cannot tell.",
      "prof.compare(\"run.weft\")"},
     compare_command,
     NULL},
    {{0}, NULL, NULL},
};
