// prof.budget.* and prof.compare, and the budgets that load with a level.
#include "base/error.h"
#include "capture/capture.h"
#include "capture/compared_details.h"
#include "capture/live_details.h"
#include "overlay/diagnosis.h"
#include "script/budget_file.h"
#include "script/prof.h"

#include <weft/capture.h>

enum { MOST_COMPARED_ROWS = 60 };

// With a NULL path it clears them.
static bool use_budget_file(weft_prof *prof, const char *path) {
    weft_limit_list limits = {0};
    weft_session *session = NULL;
    const bool done = (!path || weft_budget_file_load(&prof->memory, path, &limits)) &&
                      (session = weft_session_hold()) &&
                      weft_keeper_set_limits(&session->keeper, &limits);
    if (session) {
        weft_session_let_go();
    }
    weft_array_release(&prof->memory, &limits);
    prof->has_budget_file = done ? path != NULL : prof->has_budget_file;
    return done;
}

// In the order of presets: the user's before the shipped, and the level's before those for all.
static bool find_level_budgets(const weft_presets *presets, char path[WEFT_PATH_SIZE]) {
    const char *names[] = {presets->level_folder, "default"};
    const char *roots[] = {presets->user_dir, presets->assets_dir};
    for (size_t i = 0; i < 4; i++) {
        snprintf(path, WEFT_PATH_SIZE, "%.3000s/budgets/%.200s.lua", roots[i % 2], names[i / 2]);
        if (*roots[i % 2] && *names[i / 2] && weft_file_exists(path)) {
            return true;
        }
    }
    return false;
}

bool weft_prof_load_level_budgets(weft_prof *prof) {
    char path[WEFT_PATH_SIZE];
    return (!prof->has_budget_file || use_budget_file(prof, NULL)) &&
           (!find_level_budgets(&prof->presets, path) || use_budget_file(prof, path));
}

static int load_budgets(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    char found[WEFT_PATH_SIZE];
    const char *path = lua_isnoneornil(lua, 1) ? found : weft_prof_check_text(lua, 1);
    if (path == found && !find_level_budgets(&prof->presets, found)) {
        return luaL_error(lua,
                          "this level has no budgets; they go in budgets/%s.lua in the user "
                          "directory",
                          *prof->presets.level_folder ? prof->presets.level_folder : "default");
    }
    if (!use_budget_file(prof, path)) {
        return weft_prof_raise_last_error(lua);
    }
    weft_buffer_printf(&prof->output, "Loaded %s", path);
    return weft_prof_print_output(lua, prof);
}

static int clear_budgets(lua_State *lua) {
    return use_budget_file(weft_prof_of(lua), NULL) ? 0 : weft_prof_raise_last_error(lua);
}

// The whole of an opened capture, or the live frames since the latest level load or other excuse.
static bool pin_frames_to_judge(const weft_prof *prof, weft_session *session,
                                weft_snapshot *snapshot, weft_frames *frames) {
    if (!weft_snapshot_pin(snapshot, prof->opened ? prof->opened : &session->history,
                           (weft_range){0})) {
        return false;
    }
    size_t first = prof->opened ? 0 : snapshot->frames.count;
    for (; first && !snapshot->frames.items[first - 1].excused; first--) {
    }
    *frames = (weft_frames){snapshot, first, snapshot->frames.count - first};
    return true;
}

static int check_budgets(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    weft_session *session = weft_session_hold();
    if (!session) {
        return weft_prof_raise_last_error(lua);
    }
    weft_limit_list limits = {0};
    weft_budget_check check = {0};
    weft_snapshot snapshot = {0};
    weft_frames frames;
    const bool checked =
        weft_keeper_limits(&session->keeper, &session->memory, &limits) &&
        (limits.count || weft_fail("there are no budgets; see prof.budget.load")) &&
        pin_frames_to_judge(prof, session, &snapshot, &frames) &&
        weft_budgets_check(&check, &prof->memory, frames, &limits);
    const bool passed = !check.broken && !check.unmatched;
    if (checked) {
        weft_budget_check_print(&check, &limits, &prof->output);
    }
    weft_budget_check_release(&check, &prof->memory);
    weft_snapshot_release(&snapshot);
    weft_array_release(&session->memory, &limits);
    weft_session_let_go();
    if (!checked) {
        return weft_prof_raise_last_error(lua);
    }
    weft_prof_print_output(lua, prof);
    lua_pushboolean(lua, passed);
    return 1;
}

typedef struct weft_baseline {
    weft_profile profile;
    weft_side_details details[2]; // its own, and those of what it was last compared with
} weft_baseline;

static void release_baseline(weft_prof *prof, weft_baseline *baseline) {
    weft_profile_release(&baseline->profile);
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

static bool read_baseline(weft_baseline *baseline, weft_memory *memory, const char *path) {
    weft_capture *capture = weft_capture_open(path, (weft_capture_options){0});
    weft_profile *profile = &baseline->profile;
    weft_snapshot snapshot = {0};
    const bool made =
        capture && weft_snapshot_pin(&snapshot, &capture->history, (weft_range){0}) &&
        weft_profile_make(profile, memory, weft_frames_all(&snapshot)) &&
        (profile->frames[0] >= WEFT_FEWEST_COMPARED_FRAMES ||
         weft_fail("%s has %zu frames to compare, and %d are needed to tell a change from noise",
                   path, profile->frames[0], WEFT_FEWEST_COMPARED_FRAMES));
    if (made) {
        baseline->details[0].first = capture->details;
    }
    weft_snapshot_release(&snapshot);
    weft_capture_close(capture);
    return made;
}

// A file that cannot be used leaves the baseline as it was.
static bool load_baseline(weft_prof *prof, const char *path) {
    weft_baseline *baseline = weft_memory_allocate_zeroed(&prof->memory, sizeof *baseline);
    if (!baseline) {
        return weft_fail("cannot load %s: out of memory", path);
    }
    if (weft_capture_save_wait() != 0 || !read_baseline(baseline, &prof->memory, path)) {
        release_baseline(prof, baseline);
        return false;
    }
    weft_prof_drop_baseline(prof);
    prof->baseline = baseline;
    if (prof->overlay) {
        weft_overlay_set_baseline(prof->overlay, &baseline->profile);
    }
    return true;
}

static bool profile_shown_frames(weft_prof *prof, weft_profile *out, weft_details *details) {
    weft_session *session = weft_live_details_hold();
    if (!session) {
        return false;
    }
    if (prof->capture) {
        *details = prof->capture->details;
    } else {
        weft_live_details_copy(details);
    }
    weft_snapshot snapshot = {0};
    weft_frames frames;
    const bool made = pin_frames_to_judge(prof, session, &snapshot, &frames) &&
                      weft_profile_make(out, &prof->memory, frames);
    weft_snapshot_release(&snapshot);
    weft_session_let_go();
    return made;
}

static bool print_comparison_with_baseline(weft_prof *prof, const weft_profile *now,
                                           weft_comparison_outcome *outcome) {
    if (now->frames[0] < WEFT_FEWEST_COMPARED_FRAMES) {
        weft_buffer_printf(&prof->output,
                           "The baseline is loaded. Call prof.compare() once there are %d frames.",
                           WEFT_FEWEST_COMPARED_FRAMES);
        *outcome = WEFT_COMPARISON_CANNOT_TELL;
        return true;
    }
    const weft_side_details *details = prof->baseline->details;
    weft_comparison comparison = {0};
    const bool compared =
        weft_compare_runs(&comparison, &prof->memory, (weft_runs){&prof->baseline->profile, 1},
                          (weft_runs){now, 1}, WEFT_USUAL_CHANGE_PERCENT);
    if (compared) {
        weft_comparison_check_details(&comparison, details);
        weft_details_print_differences(details, &prof->output);
        weft_comparison_print(&comparison, false, MOST_COMPARED_ROWS, &prof->output);
        *outcome = weft_comparison_outcome_of(&comparison);
    }
    weft_comparison_release(&comparison);
    return compared;
}

static bool compare_with_baseline(weft_prof *prof, weft_comparison_outcome *outcome) {
    weft_profile now = {0};
    const bool compared = profile_shown_frames(prof, &now, &prof->baseline->details[1].first) &&
                          print_comparison_with_baseline(prof, &now, outcome);
    weft_profile_release(&now);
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
    weft_comparison_outcome outcome = WEFT_COMPARISON_CANNOT_TELL;
    if ((!lua_isnoneornil(lua, 1) && !load_baseline(prof, weft_prof_check_text(lua, 1))) ||
        !compare_with_baseline(prof, &outcome)) {
        return weft_prof_raise_last_error(lua);
    }
    weft_prof_print_output(lua, prof);
    lua_pushboolean(lua, outcome == WEFT_COMPARISON_PASSED);
    return outcome != WEFT_COMPARISON_CANNOT_TELL;
}

const weft_command weft_budget_commands[] = {
    {{"prof.budget.load", "([path])",
      "Loads a budget file, or this level's again.\nA level's is budgets/LEVEL.lua in the user "
      "directory, or else among the assets.",
      "prof.budget.load()"},
     load_budgets,
     NULL},
    {{"prof.budget.check", "()",
      "Prints how the frames since the level loaded keep to the budgets.\nIt returns true if none "
      "is broken and each matches something.",
      "prof.budget.check()"},
     check_budgets,
     NULL},
    {{"prof.budget.clear", "()", "Drops the budgets, until they or a level are next loaded.",
      "prof.budget.clear()"},
     clear_budgets,
     NULL},
    {{"prof.compare", "([path | false])",
      "Compares the frames since the level loaded with a capture.\nThat stays the baseline, for "
      "prof.compare() and a column in bars, until false is given. It returns true if they pass, "
      "false if something is slower, and nil if it cannot tell.",
      "prof.compare(\"run.weft\")"},
     compare_command,
     NULL},
    {{0}, NULL, NULL},
};
