// prof.budget.* and prof.compare, and the budgets that load with a level.
#include "base/error.h"
#include "capture/capture.h"
#include "overlay/diagnosis.h"
#include "reports/gate_report.h"
#include "script/any_case.h"
#include "script/budget_file.h"
#include "script/prof.h"

#include <weft/capture.h>

enum { MOST_COMPARED_ROWS = 60 };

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

static bool pin_frames_to_judge(const weft_prof *prof, weft_session *session,
                                weft_snapshot *snapshot, weft_frames *frames) {
    const weft_recording *recording =
        prof->capture ? &prof->capture->recording : &session->recording;
    const bool pinned =
        weft_recording_pin(recording, snapshot, weft_recording_current(recording).range);
    *frames = weft_frames_all(snapshot);
    return pinned;
}

// The running program's current section, or all of a capture, as `weft check` has it.
static bool print_gate(weft_prof *prof, const weft_recording *recording, weft_outcome *outcome) {
    weft_gate_request request = {.recording = recording};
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

void weft_prof_drop_baseline(weft_prof *prof) {
    if (prof->baseline) {
        if (prof->overlay) {
            weft_overlay_set_baseline(prof->overlay, NULL);
        }
        weft_profile_release(prof->baseline);
        weft_memory_release(&prof->memory, prof->baseline, sizeof *prof->baseline);
        prof->baseline = NULL;
    }
}

static bool profile_capture_file(weft_profile *profile, weft_memory *memory, const char *path) {
    weft_capture *capture = weft_capture_open(path, (weft_capture_options){0});
    weft_snapshot snapshot = {0};
    const bool made =
        capture && weft_recording_pin(&capture->recording, &snapshot, (weft_range){0}) &&
        weft_profile_make(profile, memory, weft_frames_all(&snapshot)) &&
        (profile->frames[0] >= WEFT_FEWEST_COMPARED_FRAMES ||
         weft_fail("%s has %zu frames to compare, and %d are needed to tell a change from noise",
                   path, profile->frames[0], WEFT_FEWEST_COMPARED_FRAMES));
    weft_snapshot_release(&snapshot);
    weft_capture_close(capture);
    return made;
}

// A file that cannot be used leaves the baseline as it was.
static bool load_baseline(weft_prof *prof, const char *path) {
    weft_profile *profile = weft_memory_allocate_zeroed(&prof->memory, sizeof *profile);
    if (!profile) {
        return weft_fail("cannot load %s: out of memory", path);
    }
    if (weft_capture_save_wait() != 0 || !profile_capture_file(profile, &prof->memory, path)) {
        weft_profile_release(profile);
        weft_memory_release(&prof->memory, profile, sizeof *profile);
        return false;
    }
    weft_prof_drop_baseline(prof);
    prof->baseline = profile;
    if (prof->overlay) {
        weft_overlay_set_baseline(prof->overlay, profile);
    }
    return true;
}

static bool compare_with_baseline(weft_prof *prof, size_t *slower) {
    weft_session *session = weft_session_hold();
    if (!session) {
        return false;
    }
    weft_snapshot snapshot = {0};
    weft_profile now = {0};
    weft_comparison comparison = {0};
    weft_frames frames;
    const bool compared = pin_frames_to_judge(prof, session, &snapshot, &frames) &&
                          weft_profile_make(&now, &prof->memory, frames) &&
                          weft_compare_profiles(&comparison, &prof->memory, prof->baseline, &now,
                                                WEFT_USUAL_CHANGE_PERCENT);
    *slower = weft_comparison_slower(&comparison);
    if (compared && now.frames[0] < WEFT_FEWEST_COMPARED_FRAMES) {
        weft_buffer_printf(&prof->output,
                           "The baseline is loaded. Call prof.compare() once there are %d frames.",
                           WEFT_FEWEST_COMPARED_FRAMES);
        *slower = SIZE_MAX;
    } else if (compared) {
        weft_comparison_print(&comparison, false, MOST_COMPARED_ROWS, &prof->output);
    }
    weft_array_release(&prof->memory, &comparison.zones);
    weft_profile_release(&now);
    weft_snapshot_release(&snapshot);
    weft_session_let_go();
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
    size_t slower;
    if ((!lua_isnoneornil(lua, 1) && !load_baseline(prof, weft_prof_check_text(lua, 1))) ||
        !compare_with_baseline(prof, &slower)) {
        return weft_prof_raise_last_error(lua);
    }
    weft_prof_print_output(lua, prof);
    lua_pushboolean(lua, !slower);
    return slower != SIZE_MAX;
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
    {{"prof.compare", "([path | false])",
      "Compares the frames since the level loaded with a capture.\nThat stays the baseline, for "
      "prof.compare() and a column in bars, until false is given. It returns true if nothing is "
      "slower.",
      "prof.compare(\"run.weft\")"},
     compare_command,
     NULL},
    {{0}, NULL, NULL},
};
