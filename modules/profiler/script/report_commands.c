// The commands that read results: prof.stats, prof.report, prof.read and prof.status.
#include "base/error.h"
#include "base/text.h"
#include "reports/report.h"
#include "reports/timer_table.h"
#include "script/frame_choice.h"
#include "script/lua_rows.h"

enum { MAX_PRINTED_ROWS = 200 };

// Fills in the request's recording and frames. If it succeeds, weft_session_let_go must follow.
static bool hold_chosen_frames(weft_prof *prof, const weft_frame_choice *choice,
                               weft_report_request *request) {
    request->recording = weft_prof_hold_recording(prof);
    request->section = choice->section;
    request->memory = &prof->memory;
    if (!request->recording) {
        return false;
    }
    if (!weft_frame_choice_range(prof, choice, request->recording, &request->range)) {
        weft_session_let_go();
        return false;
    }
    return true;
}

static int print_output_if(lua_State *lua, bool written) {
    weft_prof *prof = weft_prof_of(lua);
    if (!written) {
        weft_buffer_release(&prof->output);
        return weft_prof_raise_last_error(lua);
    }
    return weft_prof_print_output(lua, prof);
}

static void print_timer_table(weft_statistics *statistics, weft_buffer *out) {
    if (statistics->zones.rows.count > 1) {
        weft_timer_table_print(statistics, out);
    } else {
        weft_buffer_printf(out, "No zones have been collected yet.\n");
    }
}

static bool print_stats_of_part(const weft_recording *recording, const weft_part *part,
                                weft_buffer *out) {
    weft_statistics statistics = {0};
    weft_statistics_start(&statistics, out->memory,
                          (weft_breakdown_request){.catalog = recording->history->catalog});
    const bool walked = weft_statistics_of_range(&statistics, recording, part->range);
    if (walked) {
        weft_part_describe(recording, part, out);
        print_timer_table(&statistics, out);
    }
    weft_statistics_release(&statistics);
    return walked;
}

static bool print_stats_of_choice(weft_prof *prof, const weft_frame_choice *choice) {
    weft_report_request asked = {0};
    if (!hold_chosen_frames(prof, choice, &asked)) {
        return false;
    }
    bool printed = true;
    size_t tables = 0;
    weft_part part = {0};
    while (printed &&
           weft_recording_next_part(asked.recording, asked.range, asked.section, &part)) {
        weft_buffer_printf(&prof->output, "%s", tables++ ? "\n" : "");
        printed = print_stats_of_part(asked.recording, &part, &prof->output);
    }
    if (!tables) {
        weft_buffer_printf(&prof->output, "No zones have been collected yet in this section.");
    }
    weft_session_let_go();
    return printed;
}

static bool print_stats_since_reset(weft_buffer *out) {
    weft_session *session = weft_session_hold();
    if (!session) {
        return false;
    }
    weft_statistics statistics = {0};
    statistics.pace = weft_since_reset_read(&session->since_reset, out->memory, &statistics.zones);
    out->failed |= !statistics.zones.rows.count;
    weft_buffer_printf(out, "Since reset.\n");
    print_timer_table(&statistics, out);
    weft_statistics_release(&statistics);
    weft_session_let_go();
    return true;
}

static int print_stats(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    const weft_frame_choice choice = weft_check_frame_choice(lua, 1);
    if (choice.kind == WEFT_CHOICE_SECTION && !choice.section && !prof->capture) {
        return print_output_if(lua, print_stats_since_reset(&prof->output));
    }
    return print_output_if(lua, print_stats_of_choice(prof, &choice));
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

// The last few frames seldom hold a hitch, and the current section is no list of sections.
static weft_frame_choice check_frames_of_report(lua_State *lua, const weft_report *report) {
    const weft_frame_choice choice = weft_check_frame_choice(lua, 2);
    if (!choice.given && report == &weft_report_hitches) {
        return (weft_frame_choice){.kind = WEFT_CHOICE_SECTION};
    }
    if (!choice.given && report == &weft_report_sections) {
        return (weft_frame_choice){.kind = WEFT_CHOICE_RANGE};
    }
    return choice;
}

static int print_report(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    if (lua_isnone(lua, 1)) {
        weft_rows rows = weft_rows_as_table(weft_report_list_fields, &prof->output);
        return print_output_if(lua, weft_reports_add_list(&rows));
    }
    weft_report_request request = {.report = check_report(lua), .most_rows = MAX_PRINTED_ROWS};
    const weft_frame_choice choice = check_frames_of_report(lua, request.report);
    if (!hold_chosen_frames(prof, &choice, &request)) {
        return weft_prof_raise_last_error(lua);
    }
    const bool printed = weft_report_print(&request, &prof->output);
    weft_session_let_go();
    return print_output_if(lua, printed);
}

// Pushes a list for the rows, a table for what they cover, and that table's list of sections. The
// second is reached through the first's metatable, so that `pairs` gives only rows.
static void push_report_tables(lua_State *lua) {
    lua_newtable(lua);
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushvalue(lua, -2);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -3);
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -3, "sections");
}

// Leaves only the list of rows.
static bool fill_report_tables(lua_State *lua, const weft_report_request *request) {
    weft_rows parts = weft_rows_as_lua(weft_part_fields, lua);
    if (!weft_report_add_parts(request, &parts)) {
        return false;
    }
    lua_pop(lua, 1);
    weft_rows extent = weft_row_as_lua_keys(weft_extent_fields, lua);
    if (!weft_report_add_extent(request, &extent)) {
        return false;
    }
    lua_pop(lua, 1);
    const weft_report_fields fields = weft_report_fields_of(request->report);
    weft_rows rows = weft_rows_as_lua(fields.items, lua);
    return weft_report_add_rows(request, &rows);
}

static int read_report(lua_State *lua) {
    weft_report_request request = {.report = check_report(lua)};
    const weft_frame_choice choice = check_frames_of_report(lua, request.report);
    push_report_tables(lua);
    if (!hold_chosen_frames(weft_prof_of(lua), &choice, &request)) {
        return weft_prof_raise_last_error(lua);
    }
    const bool filled = fill_report_tables(lua, &request);
    weft_session_let_go();
    return filled ? 1 : weft_prof_raise_last_error(lua);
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
      "Prints the timer table.\nIt covers the last frames of the current section, as many as the "
      "\"frames\" setting unless given; 0 means since reset.\nA table chooses others: { frames = "
      "\"selected\" } those selected in the overlay, { first = 10, last = 20 } a range, { section "
      "= \"caverns\" } a section, and { frames = \"all\" } all that are kept. Each section gets a "
      "table of its own.",
      "prof.stats(300)"},
     print_stats,
     NULL},
    {{"prof.reset_stats", "()", "Starts the figures \"since reset\" again.", "prof.reset_stats()"},
     reset_stats,
     NULL},
    {{"prof.report", "([name [, frames]])",
      "Prints a report, such as \"locks\" or \"memory\"; with no name, lists them.\nIt covers "
      "frames as prof.stats does, but 0 means all that are kept of the current section. That is "
      "also the default for \"hitches\", while \"sections\" lists them all.",
      "prof.report(\"locks\", 0)"},
     print_report,
     complete_report},
    {{"prof.read", "(name [, frames])",
      "Returns a report as a list of tables, with times in nanoseconds.\nIt takes frames as "
      "prof.report does. The list also has first_frame, last_frame and sections, which say what it "
      "covers.",
      "prof.read(\"zones\")[1]"},
     read_report,
     complete_report},
    {{"prof.status", "()",
      "Returns Weft's own counts: zones kept and dropped, problems and memory.", "prof.status()"},
     read_status,
     NULL},
    {{0}, NULL, NULL},
};
