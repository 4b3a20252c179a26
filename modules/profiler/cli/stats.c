// weft stats: each zone's calls and time, with percentiles.
#include "cli/figures.h"
#include "cli/terminal.h"
#include "reports/pace_rows.h"

// The last few of each list are only for frames with context switches.
enum { TRACED_JSON_FIELDS = 4, TRACED_TABLE_FIELDS = 3 };

static const weft_field json_fields[] = {
    WEFT_FIELD("channel", TEXT),
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("gpu", FLAG),
    WEFT_FIELD("idle", FLAG),
    WEFT_FIELD("count", COUNT),
    WEFT_FIELD("open", COUNT),
    WEFT_FIELD("total_ns", DURATION),
    WEFT_FIELD("self_ns", DURATION),
    WEFT_FIELD("suspended_ns", DURATION),
    WEFT_FIELD("min_ns", DURATION),
    WEFT_FIELD("average_ns", DURATION),
    WEFT_FIELD("p50_ns", DURATION),
    WEFT_FIELD("p95_ns", DURATION),
    WEFT_FIELD("p99_ns", DURATION),
    WEFT_FIELD("max_ns", DURATION),
    WEFT_FIELD("self_call_ns", DURATION),
    WEFT_FIELD("frame_average_ns", DURATION),
    WEFT_FIELD("frame_min_ns", DURATION),
    WEFT_FIELD("frame_p99_ns", DURATION),
    WEFT_FIELD("frame_max_ns", DURATION),
    WEFT_FIELD("self_average_ns", DURATION),
    WEFT_FIELD("self_max_ns", DURATION),
    WEFT_FIELD("file", TEXT),
    WEFT_FIELD("line", COUNT),
    WEFT_FIELD("on_cpu_ns", DURATION),
    WEFT_FIELD("preempted_ns", DURATION),
    WEFT_FIELD("asleep_ns", DURATION),
    WEFT_FIELD("untraced_ns", DURATION),
    {0},
};

static const weft_field table_fields[] = {
    WEFT_FIELD("label", TEXT, .heading = "zone"),
    WEFT_FIELD("count", COUNT),
    WEFT_FIELD("total_ns", DURATION),
    WEFT_FIELD("self_ns", DURATION, .heading = "total self"),
    WEFT_FIELD("suspended_ns", DURATION),
    WEFT_FIELD("min_ns", DURATION, .heading = "min/call"),
    WEFT_FIELD("average_ns", DURATION, .heading = "average/call"),
    WEFT_FIELD("p50_ns", DURATION, .heading = "p50/call"),
    WEFT_FIELD("p95_ns", DURATION, .heading = "p95/call"),
    WEFT_FIELD("p99_ns", DURATION, .heading = "p99/call"),
    WEFT_FIELD("max_ns", DURATION, .heading = "max/call"),
    WEFT_FIELD("frame_average_ns", DURATION, .heading = "average/frame"),
    WEFT_FIELD("self_average_ns", DURATION, .heading = "self/frame"),
    WEFT_FIELD("frame_max_ns", DURATION, .heading = "max/frame"),
    WEFT_FIELD("on_cpu_ns", DURATION, .heading = "on CPU"),
    WEFT_FIELD("preempted_ns", DURATION),
    WEFT_FIELD("asleep_ns", DURATION),
    {0},
};

typedef struct field_list {
    weft_field items[WEFT_MAX_TABLE_COLUMNS + 1];
} field_list;

static field_list fields_without_last(const weft_field *fields, size_t left_out) {
    field_list list = {0};
    memcpy(list.items, fields, (weft_field_count(fields) - left_out) * sizeof *fields);
    return list;
}

static bool add_zones_and_finish(weft_statistics *statistics, const section_figures *figures,
                                 weft_rows rows) {
    rows.drain = terminal_print;
    rows.failed = !weft_zone_rows_add(statistics, &figures->listing, &rows);
    return weft_rows_finish(&rows);
}

static bool add_statistics_json(weft_statistics *statistics, const section_figures *figures,
                                weft_json_writer *json) {
    const field_list fields =
        fields_without_last(json_fields, statistics->traced ? 0 : TRACED_JSON_FIELDS);
    weft_pace_add_json(&statistics->pace, json);
    weft_json_flag(json, "complete", !*figures->input->recording->cut);
    weft_json_open(json, "zones", '[');
    const bool added =
        add_zones_and_finish(statistics, figures, weft_rows_as_json(fields.items, json));
    weft_json_close(json, ']');
    return added;
}

static bool add_section_json(section_figures *figures, void *json) {
    weft_json_new_line(json);
    weft_json_open(json, NULL, '{');
    weft_json_text(json, "name", figures->listing.part->section.name);
    const bool added = add_statistics_json(&figures->section, figures, json);
    weft_json_close(json, '}');
    return added;
}

// The sections come first, so that none has to be kept.
static bool print_stats_json(section_figures *figures, const input *input,
                             const arguments *arguments, weft_json_writer *json) {
    weft_json_open(json, NULL, '{');
    weft_json_open(json, "sections", '[');
    if (!figures_of_sections(figures, input, arguments, true, add_section_json, json)) {
        return false;
    }
    weft_json_close(json, ']');
    if (!add_statistics_json(figures_of_all(figures), figures, json)) {
        return false;
    }
    return figures_json_print(json);
}

static bool print_section_table(section_figures *figures, void *context) {
    weft_buffer *out = context;
    const weft_part *part = figures->listing.part;
    const weft_pace *pace = &figures->section.pace;
    weft_part first = {0};
    input_next_part(figures->input, &first);
    weft_buffer_printf(out, "%s", part->range.first_frame > first.range.first_frame ? "\n" : "");
    if (*part->section.name) {
        weft_table line = weft_table_start(out->memory, "l");
        weft_table_cell(&line, "Section: %s", part->section.name);
        weft_table_finish(&line, out);
    }
    weft_buffer_printf(out, "Frames: ");
    weft_pace_describe_frames(pace, out);
    if (pace->count) {
        weft_buffer_printf(out, "; ");
        weft_pace_describe_times(pace, out);
    }
    weft_buffer_printf(out, "\n\n");
    const field_list fields =
        fields_without_last(table_fields, figures->section.traced ? 0 : TRACED_TABLE_FIELDS);
    if (!add_zones_and_finish(&figures->section, figures, weft_rows_as_table(fields.items, out))) {
        return false;
    }
    return terminal_print(out);
}

static bool show_stats(const input *input, const arguments *arguments) {
    section_figures figures = {0};
    weft_json_writer json = {.text.memory = input->memory};
    input_warn(input);
    const bool shown = arguments->given[OPTION_JSON]
                           ? print_stats_json(&figures, input, arguments, &json)
                           : figures_of_sections(&figures, input, arguments, false,
                                                 print_section_table, &json.text);
    weft_buffer_release(&json.text);
    figures_release(&figures);
    return shown ? true : figures_name_memory_limit(input);
}

static int run_stats(const arguments *arguments) {
    return input_use(arguments, show_stats);
}

const command stats_command = {
    .name = "stats",
    .usage = "FILE.weft [OPTIONS]",
    .summary = "each zone's calls and time, with percentiles",
    .description = "Lists each zone's calls and time, for a call and for a frame, in a table for "
                   "each section.\n"
                   "Time leaves out the time that a fiber was suspended. Idle zones come last.",
    .file_count = 1,
    .options = 1 << OPTION_FRAMES | 1 << OPTION_CHANNEL | 1 << OPTION_TRACK | 1 << OPTION_SORT |
               1 << OPTION_TOP,
    .run = run_stats,
};
