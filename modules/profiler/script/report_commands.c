// The commands that read results: prof.stats, prof.report, prof.read and prof.status.
#include "base/error.h"
#include "base/text.h"
#include "reports/report.h"
#include "reports/table.h"
#include "reports/timer_table.h"
#include "script/lua_rows.h"
#include "script/prof.h"

enum { FRAMES_WITHOUT_OVERLAY = 60, MAX_PRINTED_ROWS = 200 };

// The overlay's "frames" setting, unless the argument is given.
static unsigned check_frames(lua_State *lua, int argument) {
    const weft_overlay *overlay = weft_prof_of(lua)->overlay;
    const double usual = overlay
                             ? weft_overlay_get_value(overlay, weft_setting_find("frames")).number
                             : FRAMES_WITHOUT_OVERLAY;
    const lua_Integer frames = luaL_optinteger(lua, argument, (lua_Integer)usual);
    luaL_argcheck(lua, frames >= 0 && frames <= INT32_MAX, argument,
                  "expected a number of frames, or 0 for all");
    return (unsigned)frames;
}

// Runs `use` on the last frames, or on all that are kept, of what the user is looking at.
// Marks made since the last frame ended are taken in when all frames are asked for.
static bool with_frames(weft_prof *prof, unsigned count, void (*use)(weft_frames, void *),
                        void *context) {
    const weft_recording *recording = weft_prof_hold_recording(prof);
    if (!recording) {
        return false;
    }
    if (!count && recording->live) {
        weft_collect();
    }
    weft_snapshot snapshot = {0};
    const bool pinned = weft_recording_pin(recording, &snapshot, (weft_range){.max_frames = count});
    if (pinned) {
        use(count ? weft_frames_latest(&snapshot, count) : weft_frames_all(&snapshot), context);
    }
    weft_snapshot_release(&snapshot);
    weft_session_let_go();
    return pinned;
}

static void print_timer_table(weft_statistics *statistics, weft_buffer *out) {
    if (statistics->zones.rows.count > 1) {
        weft_timer_table_print(statistics, out);
    } else {
        weft_buffer_printf(out, "No zones have been collected yet.");
    }
    weft_statistics_release(statistics);
}

static void print_stats_of_frames(weft_frames frames, void *output) {
    weft_buffer *out = output;
    weft_statistics statistics = {0};
    weft_statistics_start(&statistics, out->memory,
                          (weft_breakdown_request){.catalog = frames.snapshot->catalog});
    if (!weft_statistics_of_frames(&statistics, frames)) {
        out->failed = true;
        statistics.zones.rows.count = 0;
    }
    print_timer_table(&statistics, out);
}

static bool print_stats_since_reset(weft_buffer *out) {
    weft_session *session = weft_session_hold();
    if (session) {
        weft_statistics statistics = {0};
        statistics.pace =
            weft_since_reset_read(&session->since_reset, out->memory, &statistics.zones);
        out->failed |= !statistics.zones.rows.count;
        print_timer_table(&statistics, out);
        weft_session_let_go();
    }
    return session != NULL;
}

static int print_stats(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    const unsigned frames = check_frames(lua, 1);
    const bool done = frames == WEFT_SINCE_RESET && !prof->capture
                          ? print_stats_since_reset(&prof->output)
                          : with_frames(prof, frames, print_stats_of_frames, &prof->output);
    return done ? weft_prof_print_output(lua, prof) : weft_prof_raise_last_error(lua);
}

static int reset_stats(lua_State *lua) {
    (void)lua;
    weft_stats_reset();
    return 0;
}

static void complete_report(weft_prof *prof, int argument, const weft_offers *offers) {
    (void)prof;
    for (size_t i = 0; argument == 1 && weft_report_at(i); i++) {
        offers->offer(offers->context, weft_report_at(i)->name);
    }
}

static const weft_report *check_report(lua_State *lua) {
    const char *name = weft_prof_check_text(lua, 1);
    const weft_report *report = weft_report_find(name);
    if (!report) {
        weft_prof_fail_unknown(weft_prof_of(lua), "report", name, complete_report);
        weft_prof_raise_last_error(lua);
    }
    return report;
}

static void note_range(weft_frames frames, void *range) {
    *(weft_range *)range = frames.count ? weft_frames_range(frames) : WEFT_NO_FRAMES;
}

static bool run_report(lua_State *lua, weft_rows *rows, unsigned frames,
                       const weft_report *report) {
    weft_prof *prof = weft_prof_of(lua);
    weft_report_request request = {
        .report = report, .memory = &prof->memory, .most_rows = rows ? 0 : MAX_PRINTED_ROWS};
    if (!with_frames(prof, frames, note_range, &request.range) ||
        !(request.recording = weft_prof_hold_recording(prof))) {
        return false;
    }
    const bool done =
        rows ? weft_report_add_rows(&request, rows) : weft_report_print(&request, &prof->output);
    weft_session_let_go();
    return done;
}

static int print_report(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    if (lua_isnone(lua, 1)) {
        weft_table table = weft_table_start(&prof->memory, "ll");
        for (size_t i = 0; weft_report_at(i); i++) {
            weft_table_text(&table, weft_report_at(i)->name);
            weft_table_text(&table, weft_report_at(i)->help);
        }
        weft_table_finish(&table, &prof->output);
        return weft_prof_print_output(lua, prof);
    }
    const weft_report *report = check_report(lua);
    return run_report(lua, NULL, check_frames(lua, 2), report) ? weft_prof_print_output(lua, prof)
                                                               : weft_prof_raise_last_error(lua);
}

static int read_report(lua_State *lua) {
    const weft_report *report = check_report(lua);
    const unsigned frames = check_frames(lua, 2);
    const weft_report_fields fields = weft_report_fields_of(report);
    lua_newtable(lua);
    weft_rows rows = weft_rows_as_lua(fields.items, lua);
    return run_report(lua, &rows, frames, report) ? 1 : weft_prof_raise_last_error(lua);
}

static int read_status(lua_State *lua) {
    weft_status status;
    if (weft_status_get(&status) != 0) {
        return weft_prof_raise_last_error(lua);
    }
    const struct {
        const char *key;
        uint64_t value;
    } fields[] = {
        {"frame", status.frame},
        {"zones_kept", status.zones_kept},
        {"zones_aged_out", status.zones_aged_out},
        {"zones_dropped", status.zones_dropped},
        {"problems", status.problems},
        {"memory_used", status.memory_used},
        {"memory_peak", status.memory_peak},
        {"memory_budget", status.memory_budget},
    };
    lua_newtable(lua);
    for (size_t i = 0; i < WEFT_COUNT_OF(fields); i++) {
        lua_pushinteger(lua, (lua_Integer)fields[i].value);
        lua_setfield(lua, -2, fields[i].key);
    }
    return 1;
}

const weft_command weft_report_commands[] = {
    {{"prof.stats", "([frames])",
      "Prints the timer table.\nIt covers the last frames, as many as the \"frames\" setting "
      "unless given; 0 means since reset.",
      "prof.stats(300)"},
     print_stats,
     NULL},
    {{"prof.reset_stats", "()", "Starts the figures \"since reset\" again.", "prof.reset_stats()"},
     reset_stats,
     NULL},
    {{"prof.report", "([name [, frames]])",
      "Prints a report, such as \"locks\" or \"memory\"; with no name, lists them.\nIt covers "
      "frames as prof.stats does, but 0 means all that are kept.",
      "prof.report(\"locks\", 0)"},
     print_report,
     complete_report},
    {{"prof.read", "(name [, frames])",
      "Returns a report as a list of tables, with times in nanoseconds.",
      "prof.read(\"zones\")[1]"},
     read_report,
     complete_report},
    {{"prof.status", "()",
      "Returns Weft's own counts: zones kept and dropped, problems and memory.", "prof.status()"},
     read_status,
     NULL},
    {{0}, NULL, NULL},
};
