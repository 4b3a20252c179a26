// prof.explain and prof.hitch.*.
#include "base/error.h"
#include "overlay/diagnosis.h"
#include "recording/explanation.h"
#include "reports/explanation_rows.h"
#include "reports/period_rows.h"
#include "reports/report.h"
#include "saving/hitch_saver.h"
#include "script/lua_rows.h"
#include "script/prof.h"

static uint64_t check_frame_to_explain(lua_State *lua) {
    if (lua_isnoneornil(lua, 1)) {
        return WEFT_WORST_FRAME;
    }
    const lua_Integer frame = luaL_checkinteger(lua, 1);
    luaL_argcheck(lua, frame >= 0, 1, "expected a frame's number");
    return (uint64_t)frame;
}

// Pushes the findings as a userdata, without their path's stretches, or raises an error.
static const weft_findings *push_findings(lua_State *lua, uint64_t frame) {
    weft_prof *prof = weft_prof_of(lua);
    weft_findings *findings =
        memset(lua_newuserdatauv(lua, sizeof *findings, 0), 0, sizeof *findings);
    const weft_recording *recording = weft_prof_hold_recording(prof);
    if (!recording) {
        weft_prof_raise_last_error(lua);
    }
    weft_snapshot snapshot = {0};
    size_t index;
    const bool made =
        weft_recording_pin_frame(recording, &snapshot, frame, &index) &&
        weft_recording_explain(recording, &snapshot, index, &prof->memory, findings, NULL);
    weft_findings_release(findings, &prof->memory);
    weft_snapshot_release(&snapshot);
    weft_session_let_go();
    if (!made) {
        weft_prof_raise_last_error(lua);
    }
    return findings;
}

static int explain_frame(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    const uint64_t frame = check_frame_to_explain(lua);
    const bool shown = prof->overlay && weft_overlay_explain(prof->overlay, frame) == 0;
    weft_findings_print(shown ? weft_overlay_findings(prof->overlay) : push_findings(lua, frame),
                        &prof->output);
    return weft_prof_print_output(lua, prof);
}

static int return_causes(lua_State *lua) {
    const weft_findings *findings = push_findings(lua, check_frame_to_explain(lua));
    weft_rows frame = weft_row_as_lua_keys(weft_findings_fields, lua);
    weft_rows causes = weft_rows_as_lua(weft_cause_fields, lua);
    lua_newtable(lua);
    if (!weft_findings_add_row(findings, &frame)) {
        return weft_prof_raise_last_error(lua);
    }
    if (findings->period.kind != WEFT_PERIOD_NONE) {
        weft_rows period = weft_row_as_lua_keys(weft_period_fields, lua);
        lua_newtable(lua);
        if (!weft_period_add_row(findings, &weft_prof_of(lua)->memory, &period)) {
            return weft_prof_raise_last_error(lua);
        }
        lua_setfield(lua, -2, "period");
    }
    return weft_causes_add_rows(findings, &causes) ? 1 : weft_prof_raise_last_error(lua);
}

// Those of every section, of the running program or of the opened capture. It finishes `rows`.
static bool add_all_hitches(weft_prof *prof, weft_rows *rows) {
    const weft_report_request request = {.report = &weft_report_hitches,
                                         .recording = weft_prof_hold_recording(prof),
                                         .memory = &prof->memory};
    if (!request.recording) {
        rows->failed = true;
        return weft_rows_finish(rows);
    }
    const bool added = weft_report_add_rows(&request, rows);
    weft_session_let_go();
    return added;
}

static int print_hitches(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    weft_rows rows = weft_rows_as_table(weft_report_hitches.fields, &prof->output);
    if (!add_all_hitches(prof, &rows)) {
        weft_buffer_release(&prof->output);
        return weft_prof_raise_last_error(lua);
    }
    if (!rows.count) {
        weft_buffer_release(&prof->output);
        weft_buffer_printf(&prof->output, "There has been no hitch.");
    }
    return weft_prof_print_output(lua, prof);
}

static int return_hitches(lua_State *lua) {
    weft_rows rows = weft_rows_as_lua(weft_report_hitches.fields, lua);
    lua_newtable(lua);
    return add_all_hitches(weft_prof_of(lua), &rows) ? 1 : weft_prof_raise_last_error(lua);
}

static int keep_frame(lua_State *lua) {
    const char *note = lua_isnoneornil(lua, 1) ? NULL : weft_prof_check_text(lua, 1);
    return weft_hitch_keep(note) == 0 ? 0 : weft_prof_raise_last_error(lua);
}

static int excuse_frame(lua_State *lua) {
    (void)lua;
    weft_hitch_excuse();
    return 0;
}

static int clear_hitches(lua_State *lua) {
    (void)lua;
    weft_hitch_clear();
    return 0;
}

static uint64_t check_mebibytes(lua_State *lua, int index, const char *what) {
    const double mebibytes = lua_type(lua, index) == LUA_TNUMBER ? lua_tonumber(lua, index) : 0;
    if (!(mebibytes >= 0.001 && mebibytes <= 1e9)) {
        luaL_error(lua, "%s takes a number of MiB, from 0.001 up", what);
    }
    return (uint64_t)(mebibytes * (1 << 20));
}

// The value on top of the stack: a number above 0, or false for `off`.
static double check_hitch_rule(lua_State *lua, const char *key, double off) {
    const bool is_off = lua_isboolean(lua, -1) && !lua_toboolean(lua, -1);
    if (!is_off && (lua_type(lua, -1) != LUA_TNUMBER || !(lua_tonumber(lua, -1) > 0))) {
        luaL_error(lua, "%s takes a number above 0, or false for none", key);
    }
    return is_off ? off : lua_tonumber(lua, -1);
}

static int configure_hitches(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    weft_hitch_config config = {0};
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) {
        const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "a list";
        if (strcmp(key, "threshold_ms") == 0) {
            config.threshold_ms = check_hitch_rule(lua, key, 0);
        } else if (strcmp(key, "median_factor") == 0) {
            config.median_factor = check_hitch_rule(lua, key, -1);
        } else if (strcmp(key, "memory_mib") == 0) {
            const uint64_t bytes = check_mebibytes(lua, -1, key);
            config.memory_budget = (size_t)WEFT_MIN(bytes, SIZE_MAX);
        } else if (strcmp(key, "html") == 0) {
            luaL_argcheck(lua, lua_isboolean(lua, -1), 1, "html takes true or false");
            config.html = lua_toboolean(lua, -1);
        } else {
            luaL_error(lua, "hitches take threshold_ms, median_factor, memory_mib and html, not %s",
                       key);
        }
    }
    return weft_hitch_configure(&config) == 0 ? 0 : weft_prof_raise_last_error(lua);
}

static int start_saving_hitches(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    const char *user_dir = prof->presets.user_dir;
    const uint64_t cap = lua_isnoneornil(lua, 2) ? 0 : check_mebibytes(lua, 2, "the disk budget");
    const char *folder = lua_isnoneornil(lua, 1)
                             ? lua_pushfstring(lua, "%s%shitches", user_dir, *user_dir ? "/" : "")
                             : weft_prof_check_text(lua, 1);
    // Asking twice is an error, but no output is lost by it.
    const bool is_repeat = weft_hitch_save_is_running() && !weft_hitch_saver_is_unasked();
    if (weft_hitch_save_start(folder, cap) != 0) {
        return is_repeat ? weft_prof_raise_last_error(lua) : weft_prof_raise_output_error(lua);
    }
    weft_buffer_printf(&prof->output, "Saving hitches to %s", folder);
    return weft_prof_print_output(lua, prof);
}

static int stop_saving_hitches(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    if (!weft_hitch_saver_stop()) {
        return weft_prof_raise_last_error(lua);
    }
    if (!weft_hitch_saver_take_skip()) {
        return 0;
    }
    weft_buffer_printf(&prof->output, "Warning: %s.", weft_last_error());
    return weft_prof_print_output(lua, prof);
}

const weft_command weft_explain_commands[] = {
    {{"prof.explain", "([frame])",
      "Says why a frame was slow, and shows its critical path on the timeline.\nBy default the "
      "frame is the worst recent hitch, or with none the slowest in the history.",
      "prof.explain()"},
     explain_frame,
     NULL},
    {{"prof.causes", "([frame])",
      "Returns what prof.explain finds, as a list of causes, largest first.\nThe list also has "
      "frame, section, begin_ns, duration_ns, median_ns and verdict. The overlay is left alone.",
      "prof.causes().verdict"},
     return_causes,
     NULL},
    {{"prof.hitches", "()", "Prints the hitches that have been kept, in every section.",
      "prof.hitches()"},
     print_hitches,
     NULL},
    {{"prof.hitch.list", "()", "Returns the hitches that have been kept, oldest first.",
      "#prof.hitch.list()"},
     return_hitches,
     NULL},
    {{"prof.hitch.keep", "([note])", "Keeps this frame as a hitch, however long it takes.",
      "prof.hitch.keep(\"boss spawned\")"},
     keep_frame,
     NULL},
    {{"prof.hitch.excuse", "()",
      "Says that this frame is meant to be slow, as a level load is.\nIt is no hitch, and is left "
      "out of medians, budgets and comparisons.",
      "prof.hitch.excuse()"},
     excuse_frame,
     NULL},
    {{"prof.hitch.clear", "()", "Forgets the hitches that have been kept.", "prof.hitch.clear()"},
     clear_hitches,
     NULL},
    {{"prof.hitch.configure", "(table)",
      "Sets what counts as a hitch; a field that is left out goes back to its default.\nThey are "
      "threshold_ms (false), median_factor (1.9, or false for never), memory_mib (an eighth of "
      "Weft's memory) and html (false; true saves a web page beside each saved hitch).",
      "prof.hitch.configure({ threshold_ms = 25 })"},
     configure_hitches,
     NULL},
    {{"prof.hitch.save.start", "([folder [, mib]])",
      "Saves each hitch as a capture, by default in the user directory's hitches/.\nThe oldest "
      "there are deleted once they take more than `mib`, which is 256 by default.",
      "prof.hitch.save.start()"},
     start_saving_hitches,
     NULL},
    {{"prof.hitch.save.stop", "()", "Saves the hitches that are left, and stops saving.",
      "prof.hitch.save.stop()"},
     stop_saving_hitches,
     NULL},
    {{0}, NULL, NULL},
};
