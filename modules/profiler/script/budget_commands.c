// prof.budget.*, and the budgets that load with a level.
#include "base/error.h"
#include "capture/capture.h"
#include "reports/gate_report.h"
#include "saving/whole_run.h"
#include "script/any_case.h"
#include "script/budget_file.h"
#include "script/prof.h"

static bool set_live_budgets(weft_prof *prof, const weft_limit_list *limits, bool from_file) {
    weft_session *session = weft_session_hold();
    if (!session) {
        return false;
    }
    const bool set = weft_session_set_limits(session, limits);
    weft_session_let_go();
    prof->has_budget_file = set ? from_file : prof->has_budget_file;
    return set;
}

// With a NULL path it clears them. `capture` is NULL for the running program.
static bool use_budget_file(weft_prof *prof, weft_capture *capture, const char *path) {
    weft_limit_list limits = {0};
    bool done = !path || weft_budget_file_load(&prof->memory, path, &limits);
    if (done) {
        done = capture ? weft_keeper_replace_all_limits(&capture->keeper, &limits)
                       : set_live_budgets(prof, &limits, path != NULL);
    }
    weft_array_release(&prof->memory, &limits);
    return done;
}

// In the order of presets: the user's before the shipped, and the level's before those for all.
// With none, `path` is left empty. Sets the error on failure.
static bool find_level_budgets(const weft_presets *presets, char path[WEFT_PATH_SIZE]) {
    const char *names[] = {presets->level_folder, "default"};
    const char *roots[] = {presets->user_dir, presets->assets_dir};
    for (size_t i = 0; i < 4; i++) {
        if (!*roots[i % 2] || !*names[i / 2]) {
            continue;
        }
        snprintf(path, WEFT_PATH_SIZE, "%.3000s/budgets/%.200s.lua", roots[i % 2], names[i / 2]);
        if (!weft_path_take_case(path, 2)) {
            return false;
        }
        if (weft_file_exists(path)) {
            return true;
        }
    }
    *path = 0;
    return true;
}

bool weft_prof_load_level_budgets(weft_prof *prof) {
    char path[WEFT_PATH_SIZE];
    if (prof->has_budget_file && !use_budget_file(prof, NULL, NULL)) {
        return false;
    }
    if (!find_level_budgets(&prof->presets, path)) {
        return false;
    }
    return !*path || use_budget_file(prof, NULL, path);
}

static int load_budgets(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    char found[WEFT_PATH_SIZE];
    const char *path = lua_isnoneornil(lua, 1) ? found : weft_prof_check_text(lua, 1);
    if (path == found && !find_level_budgets(&prof->presets, found)) {
        return weft_prof_raise_last_error(lua);
    }
    if (path == found && !*found) {
        return luaL_error(lua,
                          "this level has no budgets; they go in budgets/%s.lua in the user "
                          "directory",
                          *prof->presets.level_folder ? prof->presets.level_folder : "default");
    }
    if (!use_budget_file(prof, prof->capture, path)) {
        return weft_prof_raise_last_error(lua);
    }
    weft_buffer_printf(&prof->output, "Loaded %s", path);
    return weft_prof_print_output(lua, prof);
}

static int clear_budgets(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    return use_budget_file(prof, prof->capture, NULL) ? 0 : weft_prof_raise_last_error(lua);
}

// The running program's current section, or all of a capture, as `weft check` has it.
static bool print_gate(weft_prof *prof, const weft_recording *recording, weft_outcome *outcome) {
    weft_gate_request request = {.recording = recording};
    if (prof->capture && !weft_whole_run_is_latest(prof->capture->path)) {
        return false;
    }
    if (recording->live) {
        weft_collect();
        request.range.first_frame = weft_recording_current(recording).range.first_frame;
    }
    weft_limit_list limits = {0};
    weft_gate gate = {0};
    weft_memory *memory = recording->history->memory;
    bool checked = weft_recording_limits(recording, UINT64_MAX, memory, &limits);
    if (checked) {
        checked = weft_gate_check(&gate, memory, &request);
    }
    if (checked && !limits.count && !gate.rows.count) {
        checked = weft_fail("%s has no budgets; see prof.budget.load",
                            recording->live ? "this level" : recording->name);
    }
    if (checked) {
        weft_gate_print(&gate, &prof->output);
    }
    *outcome = gate.outcome;
    weft_gate_release(&gate, memory);
    weft_array_release(memory, &limits);
    return checked;
}

static int check_budgets(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    const weft_recording *recording = weft_prof_hold_recording(prof);
    if (!recording) {
        return weft_prof_raise_last_error(lua);
    }
    weft_outcome outcome;
    const bool checked = print_gate(prof, recording, &outcome);
    weft_session_let_go();
    if (!checked) {
        return weft_prof_raise_last_error(lua);
    }
    weft_prof_print_output(lua, prof);
    lua_pushboolean(lua, outcome == WEFT_PASSED);
    lua_pushstring(lua, weft_outcome_name(outcome));
    return 2;
}

const weft_command weft_budget_commands[] = {
    {{"prof.budget.load", "([path])",
      "Loads a budget file, or this level's again.\nA level's is budgets/LEVEL.lua in the user "
      "directory, or else among the assets. While a capture is open, they are for that capture.",
      "prof.budget.load()"},
     load_budgets,
     NULL},
    {{"prof.budget.check", "()",
      "Prints how this level's frames, or an opened capture's, keep to their budgets.\nIt returns "
      "true only if all were seen to be kept, and then \"passed\", \"failed\" or \"cannot_tell\".",
      "prof.budget.check()"},
     check_budgets,
     NULL},
    {{"prof.budget.clear", "()", "Drops the budgets, until they or a level are next loaded.",
      "prof.budget.clear()"},
     clear_budgets,
     NULL},
    {{0}, NULL, NULL},
};
