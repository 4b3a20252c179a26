// weft stats: each zone's calls and time, with percentiles.
#include "base/text.h"
#include "cli/figures.h"
#include "cli/terminal.h"
#include "query/call.h"
#include "query/cpu_time.h"
#include "reports/table.h"

#include <inttypes.h>

// A longer name, such as a C++ template's, would push every figure off the screen.
enum { WIDEST_ZONE_NAME = 60 };

// `cpu` is NULL for a capture with no context switches, here and below.
static bool print_stats_json(const input *input, const weft_overview *overview,
                             const weft_zone_summary_list *zones, const weft_cpu_report *cpu) {
    weft_json_writer json = {.text.memory = input->memory};
    weft_json_open(&json, NULL, '{');
    figures_json_frames(&json, input, overview);
    weft_json_open(&json, "zones", '[');
    for (size_t i = 0; i < zones->count; i++) {
        const weft_zone_summary *zone = &zones->items[i];
        const weft_source *source = &weft_catalog_site(input->snapshot.catalog, zone->site)->source;
        weft_json_new_line(&json);
        weft_json_open(&json, NULL, '{');
        weft_json_text(&json, "channel", source->channel);
        weft_json_text(&json, "name", source->name);
        weft_json_flag(&json, "gpu", zone->gpu);
        weft_json_count(&json, "count", zone->count);
        weft_json_count(&json, "open", zone->open);
        weft_json_integer(&json, "total_ns", zone->total_ns);
        weft_json_integer(&json, "self_ns", zone->self_ns);
        weft_json_integer(&json, "suspended_ns", zone->suspended_ns);
        if (cpu && !zone->gpu) {
            const weft_run_times times = weft_cpu_report_zone(cpu, zone->site);
            weft_json_integer(&json, "on_cpu_ns", times.ns[WEFT_RUN_ON_CPU]);
            weft_json_integer(&json, "preempted_ns", times.ns[WEFT_RUN_PREEMPTED]);
            weft_json_integer(&json, "asleep_ns", times.ns[WEFT_RUN_ASLEEP]);
            weft_json_integer(&json, "untraced_ns", times.ns[WEFT_RUN_UNKNOWN]);
        }
        figures_json_spread(&json, &zone->call);
        weft_json_text(&json, "file", source->file);
        weft_json_count(&json, "line", source->line);
        weft_json_close(&json, '}');
    }
    weft_json_close(&json, ']');
    return figures_json_print(&json);
}

static void add_zone_row(weft_table *table, const weft_source *source,
                         const weft_zone_summary *zone) {
    char path[2 * WEFT_MAX_TEXT + 2];
    const char *end = path + snprintf(path, sizeof path, "%s/%s", source->channel, source->name);
    const char *cut = path;
    for (int i = 0; i < WIDEST_ZONE_NAME && cut < end; i++) {
        weft_text_next(&cut, end);
    }
    weft_table_cell(table, "%.*s%s%s%s", (int)(cut - path), path, cut < end ? "..." : "",
                    zone->gpu ? " (GPU)" : "", zone->open ? " (open)" : "");
    weft_table_cell(table, "%" PRIu64, zone->count);
    const int64_t times[] = {zone->total_ns,    zone->self_ns,         zone->suspended_ns,
                             zone->call.min_ns, zone->call.average_ns, zone->call.p50_ns,
                             zone->call.p95_ns, zone->call.p99_ns,     zone->call.max_ns};
    for (size_t i = 0; i < WEFT_COUNT_OF(times); i++) {
        weft_table_text(table, times[i] ? weft_format_duration(times[i]).text : "-");
    }
}

static void add_cpu_cells(weft_table *table, weft_run_times times) {
    for (int state = WEFT_RUN_ON_CPU; state < WEFT_RUN_STATES; state++) {
        weft_table_text(table, times.ns[state] ? weft_format_duration(times.ns[state]).text : "-");
    }
}

static bool print_stats_table(const input *input, const weft_overview *overview,
                              const weft_zone_summary_list *zones, const weft_cpu_report *cpu) {
    weft_buffer out = {.memory = input->memory};
    weft_buffer_printf(&out, "Frames: ");
    figures_describe_frames(&out, input, overview);
    if (overview->frames) {
        weft_buffer_printf(&out, "; ");
        figures_describe_spread(&out, &overview->frame_time);
    }
    weft_buffer_printf(&out, "\n\n");
    weft_table table = weft_table_start(input->memory, cpu ? "lrrrrrrrrrrrrr" : "lrrrrrrrrrr");
    weft_table_heading(&table, "zone|count|total|self|suspended|min|average|p50|p95|p99|max");
    if (cpu) {
        weft_table_heading(&table, "on CPU|preempted|asleep");
    }
    for (size_t i = 0; i < zones->count; i++) {
        const weft_zone_summary *zone = &zones->items[i];
        add_zone_row(&table, &weft_catalog_site(input->snapshot.catalog, zone->site)->source, zone);
        if (cpu) {
            add_cpu_cells(&table, weft_cpu_report_zone(cpu, zone->site));
        }
    }
    weft_table_finish(&table, &out);
    return terminal_print(&out);
}

typedef struct track_choice {
    const weft_catalog *catalog;
    const char *pattern;
} track_choice;

static bool is_chosen_track(void *context, const weft_track *track) {
    const track_choice *choice = context;
    weft_track_name room;
    return weft_text_matches(choice->pattern, weft_track_label(choice->catalog, track, &room));
}

static bool show_stats(const input *input, const arguments *arguments) {
    weft_overview overview;
    weft_zone_summary_list zones = {0};
    weft_cpu_report cpu = {0};
    track_choice choice = {input->snapshot.catalog, arguments->given[OPTION_TRACK]};
    const bool traced = weft_system_presence_in(input->frames).switches;
    input_warn(input);
    const bool shown =
        (weft_overview_of(input->frames, input->memory, &overview) || input_lacks_memory(input)) &&
        figures_zones(input, arguments, &zones) &&
        (!traced ||
         weft_cpu_report_of_tracks(input->frames, input->memory,
                                   choice.pattern ? is_chosen_track : NULL, &choice, &cpu) ||
         input_lacks_memory(input)) &&
        (arguments->given[OPTION_JSON] ? print_stats_json : print_stats_table)(
            input, &overview, &zones, traced ? &cpu : NULL);
    weft_cpu_report_release(&cpu, input->memory);
    weft_array_release(input->memory, &zones);
    return shown;
}

static int run_stats(const arguments *arguments) {
    return input_use(arguments, show_stats);
}

const command stats_command = {
    .name = "stats",
    .usage = "FILE.weft [OPTIONS]",
    .summary = "each zone's calls and time, with percentiles",
    .description =
        "Lists each zone's calls and time. Total and self time leave out the time that a fiber\n"
        "was suspended. The columns from min to max are of single calls.",
    .file_count = 1,
    .options = 1 << OPTION_FRAMES | 1 << OPTION_CHANNEL | 1 << OPTION_TRACK | 1 << OPTION_SORT |
               1 << OPTION_TOP,
    .run = run_stats,
};
