// weft info: what a capture holds, where it came from, and what it lacks.
#include "base/text.h"
#include "cli/figures.h"
#include "cli/terminal.h"
#include "history/mutes.h"
#include "query/call.h"
#include "query/contents.h"
#include "reports/cost_summary.h"
#include "reports/death_json.h"
#include "reports/pace_rows.h"
#include "reports/report.h"

#include <inttypes.h>

typedef struct info {
    const input *input;
    weft_pace_meter meter;
    weft_pace pace;
    weft_contents contents;
    weft_breakdown zones;
    weft_cost_sums cost_sums;
    weft_own_cost cost;
    weft_coverage coverage;
    weft_history_counts counts;
    weft_track_list tracks;
    weft_death death;
    uint64_t problems[WEFT_PROBLEM_KINDS];
} info;

// weft_part_fields, with headings.
static const weft_field section_fields[] = {
    WEFT_FIELD("name", TEXT, .heading = "section"),
    WEFT_FIELD("first_frame", COUNT, .heading = "first frame"),
    WEFT_FIELD("last_frame", COUNT, .heading = "last frame"),
    {0},
};

// A failure to grow stays with the rows' buffer.
static void add_section_rows(const info *info, weft_rows rows) {
    const weft_report_request request = {.report = &weft_report_sections,
                                         .recording = info->input->recording,
                                         .memory = info->input->memory};
    if (!weft_recording_extent(request.recording).end_frame) {
        WEFT_ADD_ROW(&rows, weft_text_cell(""), weft_absent_cell(), weft_absent_cell());
    }
    weft_report_add_parts(&request, &rows);
}

static void add_json_frames(weft_json_writer *json, const info *info) {
    weft_json_open(json, "sections", '[');
    add_section_rows(info, weft_rows_as_json(section_fields, json));
    weft_json_close(json, ']');
    weft_json_open(json, "missing_frames", '[');
    for (size_t i = 0; i < info->coverage.holes.count; i++) {
        const weft_hole *hole = &info->coverage.holes.items[i];
        weft_json_open(json, NULL, '{');
        weft_json_count(json, "first_frame", hole->first_frame);
        if (hole->end_frame == UINT64_MAX) {
            weft_json_literal(json, "last_frame", "null");
        } else {
            weft_json_count(json, "last_frame", hole->end_frame - 1);
        }
        weft_json_text(json, "reason", weft_hole_reason_name(hole->reason));
        weft_json_close(json, '}');
    }
    weft_json_close(json, ']');
    weft_json_count(json, "missing_frames_unlisted", info->coverage.unlisted_holes);
}

static void add_muted_to_json(void *json, const char *pattern) {
    weft_json_text(json, NULL, pattern);
}

static void add_json_lists(weft_json_writer *json, const info *info) {
    const weft_catalog *catalog = &info->input->capture->catalog;
    weft_json_open(json, "channels", '[');
    for (uint32_t i = 0; i < weft_catalog_channel_count(catalog); i++) {
        weft_json_text(json, NULL, weft_catalog_channel_name(catalog, i));
    }
    weft_json_close(json, ']');
    weft_json_open(json, "muted", '[');
    weft_mutes_visit(info->input->recording->history, (weft_range){0}, add_muted_to_json, json);
    weft_json_close(json, ']');
    weft_json_open(json, "tracks", '[');
    for (size_t i = 0; i < info->tracks.count; i++) {
        weft_track_name fallback;
        weft_json_open(json, NULL, '{');
        weft_json_text(json, "name", weft_track_label(catalog, &info->tracks.items[i], &fallback));
        weft_json_text(json, "kind", weft_track_kind_name(info->tracks.items[i].kind));
        weft_json_close(json, '}');
    }
    weft_json_close(json, ']');
    weft_json_open(json, "problems", '[');
    for (int kind = 0; kind < WEFT_PROBLEM_KINDS; kind++) {
        if (info->problems[kind]) {
            weft_json_open(json, NULL, '{');
            weft_json_text(json, "kind", weft_problem_name(kind));
            weft_json_count(json, "count", info->problems[kind]);
            weft_json_close(json, '}');
        }
    }
    weft_json_close(json, ']');
}

static bool print_info_json(const info *info) {
    const weft_capture *capture = info->input->capture;
    weft_json_writer json = {.text.memory = info->input->memory};
    weft_json_open(&json, NULL, '{');
    if (!weft_death_write_json(info->input->recording, info->input->memory, &json)) {
        weft_buffer_release(&json.text);
        return false;
    }
    weft_json_count(&json, "version", capture->version);
    weft_json_count(&json, "bytes", capture->file_size);
    weft_pace_add_json(&info->pace, &json);
    weft_json_flag(&json, "complete", !capture->missing[0]);
    weft_json_text(&json, "missing", capture->missing);
    weft_json_count(&json, "frames_with_gaps", info->pace.frames_with_gaps);
    weft_json_count(&json, "zones", info->contents.zones);
    weft_json_count(&json, "open_zones", info->contents.open_zones);
    weft_json_count(&json, "own_zones", info->contents.own_zones);
    weft_json_count(&json, "dropped", info->counts.dropped);
    weft_json_count(&json, "aged_out", info->counts.aged_out);
    weft_json_count(&json, "events", info->contents.events);
    weft_json_count(&json, "skipped_chunks", capture->skipped_chunks);
    weft_json_open(&json, "details", '{');
    for (size_t i = 0; i < capture->details.count; i++) {
        weft_json_text(&json, capture->details.items[i].key, capture->details.items[i].value);
    }
    weft_json_close(&json, '}');
    weft_cost_add_json(&info->cost, &capture->catalog, &json);
    add_json_lists(&json, info);
    add_json_frames(&json, info);
    return figures_json_print(&json);
}

// Adds a row with the text gathered in `value`, and empties that.
static void add_gathered_row(weft_table *table, const char *title, weft_buffer *value) {
    if (value->bytes.count) {
        weft_table_text(table, title);
        weft_table_text(table, weft_buffer_text(value));
    }
    table->cells.failed |= value->failed;
    weft_buffer_release(value);
}

static void add_count_row(weft_table *table, const char *title, uint64_t count,
                          const char *meaning) {
    if (count) {
        weft_table_text(table, title);
        weft_table_cell(table, "%" PRIu64 "%s", count, meaning);
    }
}

static void add_muted_to_text(void *context, const char *pattern) {
    weft_buffer *text = context;
    weft_buffer_printf(text, "%s%s", text->bytes.count ? "  " : "", pattern);
}

static void print_facts(const info *info, weft_buffer *out) {
    const weft_capture *capture = info->input->capture;
    const weft_contents *contents = &info->contents;
    weft_table table = weft_table_start(out->memory, "ll");
    weft_buffer value = {.memory = out->memory};
    weft_buffer_printf(&value, "%s", info->death.text);
    add_gathered_row(&table, info->death.is_running ? "hang" : "death", &value);
    weft_table_text(&table, "file");
    weft_table_cell(&table, "%s (%s, format %" PRIu32 ")", info->input->path,
                    weft_format_bytes((double)capture->file_size).text, capture->version);
    for (size_t i = 0; i < capture->details.count; i++) {
        weft_table_text(&table, capture->details.items[i].key);
        weft_table_text(&table, capture->details.items[i].value);
    }
    weft_pace_describe_frames(&info->pace, &value);
    add_gathered_row(&table, "frames", &value);
    if (info->pace.count) {
        weft_pace_describe_times(&info->pace, &value);
        add_gathered_row(&table, "frame time", &value);
    }
    weft_buffer_printf(&value, "%" PRIu64, contents->zones);
    add_gathered_row(&table, "zones", &value);
    add_count_row(&table, "open zones", contents->open_zones, " had not ended");
    add_count_row(&table, "own zones", contents->own_zones, " more are Weft's");
    weft_buffer_printf(&value, "%" PRIu64, info->counts.dropped);
    add_gathered_row(&table, "dropped", &value);
    add_count_row(&table, "gaps", info->pace.frames_with_gaps, " frames lost events");
    add_count_row(&table, "aged out", info->counts.aged_out, " zones came before these frames");
    add_count_row(&table, "events", contents->events, "");
    weft_cost_describe(&info->cost, &value);
    add_gathered_row(&table, "Weft's cost", &value);
    add_count_row(&table, "skipped", capture->skipped_chunks, " chunks from a newer Weft");
    for (uint32_t i = 0; i < weft_catalog_channel_count(&capture->catalog); i++) {
        weft_buffer_printf(&value, "%s%s", i ? "  " : "",
                           weft_catalog_channel_name(&capture->catalog, i));
    }
    add_gathered_row(&table, "channels", &value);
    weft_mutes_visit(info->input->recording->history, (weft_range){0}, add_muted_to_text, &value);
    add_gathered_row(&table, "muted", &value);
    weft_buffer_printf(&value, "%s", capture->missing);
    add_gathered_row(&table, "incomplete", &value);
    weft_coverage_describe(&info->coverage, &value);
    add_gathered_row(&table, "missing", &value);
    weft_table_finish(&table, out);
}

// Tracks of one name, such as a pool of fibers, share a row.
static void print_tracks(const info *info, weft_buffer *out) {
    const weft_track *tracks = info->tracks.items;
    weft_table table = weft_table_start(out->memory, "llr");
    weft_table_heading(&table, "track|kind|count");
    for (size_t i = 0, count; i < info->tracks.count; i += count) {
        for (count = 1; i + count < info->tracks.count && tracks[i].name &&
                        tracks[i + count].name == tracks[i].name &&
                        tracks[i + count].kind == tracks[i].kind;) {
            count++;
        }
        weft_track_name fallback;
        weft_table_text(&table,
                        weft_track_label(&info->input->capture->catalog, &tracks[i], &fallback));
        weft_table_text(&table, weft_track_kind_name(tracks[i].kind));
        weft_table_cell(&table, "%zu", count);
    }
    weft_buffer_append(out, "\n", 1);
    weft_table_finish(&table, out);
}

static void print_problems(weft_capture *capture, weft_buffer *out) {
    weft_problem problems[WEFT_MAX_PROBLEMS];
    const size_t count = weft_problems_list(&capture->problems, problems);
    if (!count) {
        return;
    }
    weft_table table = weft_table_start(out->memory, "lrlll");
    weft_table_heading(&table, "problem|count|name|place|meaning");
    for (size_t i = 0; i < count; i++) {
        const weft_source *source = &weft_catalog_site(&capture->catalog, problems[i].site)->source;
        weft_table_text(&table, weft_problem_name(problems[i].kind));
        weft_table_cell(&table, "%" PRIu64, problems[i].count);
        weft_table_text(&table, weft_catalog_shown(&capture->catalog, problems[i].site));
        weft_table_cell(&table, source->line ? "%s:%" PRIu32 : "%s", source->file, source->line);
        weft_table_text(&table, weft_problem_meaning(problems[i].kind));
    }
    weft_buffer_append(out, "\n", 1);
    weft_table_finish(&table, out);
}

static bool print_info_tables(const info *info) {
    weft_buffer out = {.memory = info->input->memory};
    print_facts(info, &out);
    const weft_section_info last = weft_recording_current(info->input->recording).section;
    if (last.first_frame || *last.name) {
        weft_buffer_append(&out, "\n", 1);
        add_section_rows(info, weft_rows_as_table(section_fields, &out));
    }
    print_tracks(info, &out);
    weft_cost_print_zones(&info->cost, &info->input->capture->catalog, &out);
    print_problems(info->input->capture, &out);
    return terminal_print(&out);
}

static bool add_frames_to_info(void *context, weft_frames frames) {
    info *info = context;
    weft_memory *memory = info->input->memory;
    weft_contents_add(&info->contents, frames);
    weft_breakdown_add_frames(&info->zones, frames);
    weft_cost_sums_add(&info->cost_sums, frames);
    if (!weft_pace_meter_add(&info->meter, memory, frames) ||
        !weft_tracks_add(&info->tracks, memory, frames)) {
        return input_lacks_memory(info->input);
    }
    return true;
}

static bool gather_info(info *info) {
    const input *input = info->input;
    weft_breakdown_start(&info->zones, input->memory,
                         &(weft_breakdown_request){.catalog = &input->capture->catalog});
    if (!weft_recording_walk(input->recording, (weft_range){0}, add_frames_to_info, info)) {
        return false;
    }
    weft_breakdown_finish(&info->zones);
    info->cost = weft_own_cost_estimate(&info->cost_sums, &info->zones);
    info->pace = weft_pace_meter_read(&info->meter);
    if (!weft_recording_coverage(input->recording, (weft_range){0}, true, input->memory,
                                 &info->coverage)) {
        return false;
    }
    if (!weft_tracks_sort(&info->tracks, input->memory, &input->capture->catalog)) {
        return input_lacks_memory(input);
    }
    weft_problems_by_kind(&input->capture->problems, info->problems);
    return weft_recording_death(input->recording, &info->death);
}

static bool show_info(const input *input, const arguments *arguments) {
    info info = {.input = input, .counts = weft_history_count(&input->capture->history)};
    bool shown = gather_info(&info);
    if (shown) {
        shown = arguments->given[OPTION_JSON] ? print_info_json(&info) : print_info_tables(&info);
    }
    weft_pace_meter_release(&info.meter, input->memory);
    weft_breakdown_release(&info.zones);
    weft_coverage_release(&info.coverage);
    weft_array_release(input->memory, &info.tracks);
    return shown;
}

static int run_info(const arguments *arguments) {
    return input_use(arguments, show_info);
}

const command info_command = {
    .name = "info",
    .usage = "FILE.weft [OPTIONS]",
    .summary = "what a capture holds: frames, sections, tracks, problems",
    .description = "Shows where a capture came from, what it holds, and anything that it lost.",
    .file_count = 1,
    .run = run_info,
};
