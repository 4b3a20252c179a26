// A playtest's rankings as rows, for a table, JSON and CSV.
#include "playtest/playtest_report.h"

#include "base/error.h"

#include <inttypes.h>

// A table's lines on each cause are for the first few, and name the first few of each facet.
enum { DETAILED_GROUPS = 10, PARTS_IN_A_LINE = 4 };

const char *const weft_facet_names[WEFT_FACETS] = {"sections", "builds", "machines"};

typedef struct group_fields {
    weft_field items[12];
} group_fields;

static group_fields fields_of_groups(const weft_cause_ranking *ranking) {
    const char *of_time = ranking->is_of_deaths ? "" : NULL;
    return (group_fields){{
        WEFT_FIELD("cause", TEXT),
        WEFT_FIELD("lost_ns", DURATION, .heading = of_time),
        WEFT_FIELD("share", NUMBER),
        WEFT_FIELD("count", COUNT, .heading = ranking->is_of_deaths ? "deaths" : "hitches"),
        WEFT_FIELD("runs", COUNT),
        WEFT_FIELD("preempted", COUNT, .heading = ranking->all.preempted ? NULL : ""),
        WEFT_FIELD("worst_lost_ns", DURATION, .heading = of_time ? of_time : "worst"),
        WEFT_FIELD("worst_slow_frames", COUNT, .heading = ""),
        WEFT_FIELD("worst_file", TEXT, .heading = ""),
        WEFT_FIELD("worst_frame", COUNT, .heading = ""),
        WEFT_FIELD("worst_summary", TEXT, .heading = ""),
    }};
}

double weft_group_share(const weft_cause_ranking *ranking, const weft_cause_group *group) {
    if (ranking->is_of_deaths) {
        return (double)group->sum.count / (double)ranking->all.count;
    }
    return (double)group->sum.lost_ns / (double)WEFT_MAX(ranking->all.lost_ns, 1);
}

// `more` has a cell for each field that follows those of fields_of_groups.
static bool add_group_row(weft_rows *rows, const weft_playtest *playtest,
                          const weft_cause_ranking *ranking, const weft_cause_group *group,
                          const weft_cell *more) {
    const bool has_time = !ranking->is_of_deaths;
    const double share = weft_group_share(ranking, group);
    char percent[40];
    snprintf(percent, sizeof percent, "%s%%", weft_format_fixed(100 * share, 1).text);
    const weft_path_text path = weft_capture_list_path(playtest->list, group->worst.file);
    const weft_cell own[] = {
        weft_cell_shown_as(weft_text_cell(weft_name_text(&playtest->names, group->sum.name)),
                           weft_name_shown(&playtest->names, group->sum.name)),
        weft_cell_if(has_time, weft_integer_cell(group->sum.lost_ns)),
        weft_cell_shown_as(weft_number_cell(share), percent),
        weft_count_cell(group->sum.count),
        weft_count_cell(group->sum.runs),
        weft_cell_if(has_time, weft_count_cell(group->sum.preempted)),
        weft_cell_if(has_time, weft_integer_cell(group->worst.lost_ns)),
        weft_cell_if(has_time, weft_count_cell(group->worst.slow_frames)),
        weft_text_cell(path.text),
        weft_count_cell(group->worst.frame),
        weft_text_cell(group->summary),
    };
    weft_cell cells[WEFT_MAX_TABLE_COLUMNS];
    const size_t count = weft_field_count(rows->fields);
    for (size_t i = 0; i < count; i++) {
        cells[i] = i < WEFT_COUNT_OF(own) ? own[i] : more[i - WEFT_COUNT_OF(own)];
    }
    return weft_rows_add(rows, cells, count);
}

const char *weft_facet_label(const weft_playtest *playtest, const weft_incident_sum *part) {
    const char *name = weft_name_text(&playtest->names, part->name);
    return *name ? name : "(unnamed)";
}

weft_incident_words weft_incident_extent(const weft_incident *incident) {
    weft_incident_words words = {""};
    if (incident->slow_frames > 1) {
        snprintf(words.text, sizeof words.text, ", one of %u slow frames that lost %s",
                 (unsigned)incident->slow_frames, weft_format_duration(incident->lost_ns).text);
    }
    return words;
}

// Such as: caverns (12); swarm (3).
static void describe_facet(const weft_playtest *playtest, const weft_incident_sum *parts,
                           size_t count, size_t most, weft_buffer *out) {
    out->bytes.count = 0;
    for (size_t i = 0; i < WEFT_MIN(count, most); i++) {
        weft_buffer_printf(out, "%s%s (%" PRIu64 ")", i ? "; " : "",
                           weft_facet_label(playtest, &parts[i]), parts[i].count);
    }
    if (count > most) {
        weft_buffer_printf(out, "; and %zu more", count - most);
    }
}

static bool printed(const weft_buffer *out) {
    return !out->failed || weft_fail("cannot print the results: out of memory");
}

// ---- Text ------------------------------------------------------------------------------------

static void put_amount(weft_buffer *out, uint64_t count, const char *one, const char *many) {
    weft_buffer_printf(out, "%" PRIu64 " %s", count, count == 1 ? one : many);
}

void weft_playtest_describe(const weft_playtest *playtest, weft_buffer *out) {
    const weft_cause_ranking *hitches = &playtest->hitches;
    put_amount(out, playtest->files_read, "file", "files");
    weft_buffer_printf(out, " of ");
    put_amount(out, playtest->runs, "run", "runs");
    weft_buffer_printf(out, ": ");
    put_amount(out, hitches->all.count, "hitch", "hitches");
    if (hitches->all.count) {
        weft_buffer_printf(out, ", which lost %s,",
                           weft_format_duration(hitches->all.lost_ns).text);
    }
    weft_buffer_printf(out, " and ");
    put_amount(out, playtest->deaths.all.count, "death", "deaths");
    weft_buffer_printf(out, ".");
    if (hitches->repeats) {
        weft_buffer_printf(out, " A hitch that is in several files counts once.");
    }
    if (playtest->list->bad.count) {
        weft_buffer_printf(out, " ");
        put_amount(out, playtest->list->bad.count, "more was", "more were");
        weft_buffer_printf(out, " not read.");
    }
}

static void print_group_lines(const weft_playtest *playtest, const weft_cause_ranking *ranking,
                              const weft_cause_group *group, weft_buffer *out) {
    weft_table title = weft_table_start(out->memory, "l");
    weft_table_text(&title, weft_name_shown(&playtest->names, group->sum.name));
    weft_buffer_printf(out, "\n");
    weft_table_finish(&title, out);
    weft_table lines = weft_table_start(out->memory, "ll");
    weft_buffer text = {.memory = out->memory};
    for (int facet = 0; facet < WEFT_FACETS; facet++) {
        describe_facet(playtest, ranking->parts.items + group->facets[facet].first,
                       group->facets[facet].count, PARTS_IN_A_LINE, &text);
        weft_table_cell(&lines, "  %s", weft_facet_names[facet]);
        weft_table_text(&lines, weft_buffer_text(&text));
    }
    weft_table_text(&lines, ranking->is_of_deaths ? "  example" : "  worst");
    weft_table_cell(&lines, "frame %" PRIu64 " of %s%s", group->worst.frame,
                    weft_capture_list_path(playtest->list, group->worst.file).text,
                    weft_incident_extent(&group->worst).text);
    if (*group->summary) {
        weft_table_text(&lines, "");
        weft_table_text(&lines, group->summary);
    }
    weft_table_finish(&lines, out);
    out->failed |= text.failed;
    weft_buffer_release(&text);
}

static void print_ranking(const weft_playtest *playtest, const weft_cause_ranking *ranking,
                          weft_buffer *out) {
    if (!ranking->groups.count) {
        return;
    }
    const group_fields fields = fields_of_groups(ranking);
    weft_buffer_printf(out, "\n");
    weft_rows rows = weft_rows_as_table(fields.items, out);
    for (size_t i = 0; i < ranking->groups.count; i++) {
        add_group_row(&rows, playtest, ranking, &ranking->groups.items[i], NULL);
    }
    weft_rows_finish(&rows);
    if (ranking->unlisted) {
        weft_buffer_printf(out, "(and %" PRIu64 " more)\n", ranking->unlisted);
    }
    const size_t detailed = playtest->top ? playtest->top : DETAILED_GROUPS;
    for (size_t i = 0; i < WEFT_MIN(ranking->groups.count, detailed); i++) {
        print_group_lines(playtest, ranking, &ranking->groups.items[i], out);
    }
}

bool weft_playtest_as_text(const weft_playtest *playtest, weft_buffer *out) {
    weft_playtest_describe(playtest, out);
    weft_buffer_printf(out, "\n");
    print_ranking(playtest, &playtest->deaths, out);
    print_ranking(playtest, &playtest->hitches, out);
    return printed(out);
}

// ---- CSV -------------------------------------------------------------------------------------

static void add_csv_rows(weft_rows *rows, const weft_playtest *playtest,
                         const weft_cause_ranking *ranking) {
    weft_buffer texts[WEFT_FACETS];
    weft_cell more[WEFT_FACETS + 1];
    for (size_t i = 0; i < ranking->groups.count; i++) {
        const weft_cause_group *group = &ranking->groups.items[i];
        for (int facet = 0; facet < WEFT_FACETS; facet++) {
            texts[facet] = (weft_buffer){.memory = playtest->memory};
            describe_facet(playtest, ranking->parts.items + group->facets[facet].first,
                           group->facets[facet].count, SIZE_MAX, &texts[facet]);
            more[facet] = weft_text_cell(weft_buffer_text(&texts[facet]));
        }
        more[WEFT_FACETS] = weft_text_cell(ranking->is_of_deaths ? "death" : "hitch");
        add_group_row(rows, playtest, ranking, group, more);
        for (int facet = 0; facet < WEFT_FACETS; facet++) {
            rows->out->failed |= texts[facet].failed;
            weft_buffer_release(&texts[facet]);
        }
    }
}

bool weft_playtest_as_csv(const weft_playtest *playtest, weft_buffer *out) {
    weft_field fields[WEFT_MAX_TABLE_COLUMNS + 1] = {0};
    const group_fields own = fields_of_groups(&playtest->hitches);
    size_t count = weft_field_count(own.items);
    memcpy(fields, own.items, count * sizeof *fields);
    for (int facet = 0; facet < WEFT_FACETS; facet++) {
        fields[count++] = (weft_field)WEFT_FIELD(weft_facet_names[facet], TEXT);
    }
    fields[count] = (weft_field)WEFT_FIELD("kind", TEXT);
    weft_rows rows = weft_rows_as_csv(fields, out);
    add_csv_rows(&rows, playtest, &playtest->hitches);
    add_csv_rows(&rows, playtest, &playtest->deaths);
    return weft_rows_finish(&rows);
}

// ---- JSON ------------------------------------------------------------------------------------

static void write_facet_json(const weft_playtest *playtest, const weft_cause_ranking *ranking,
                             const weft_incident_sum *parts, size_t count, weft_json_writer *json) {
    static const weft_field fields[] = {WEFT_FIELD("name", TEXT),
                                        WEFT_FIELD("lost_ns", DURATION),
                                        WEFT_FIELD("count", COUNT),
                                        WEFT_FIELD("runs", COUNT),
                                        {0}};
    weft_rows rows = weft_rows_as_json(fields, json);
    for (const weft_incident_sum *part = parts; part < parts + count; part++) {
        WEFT_ADD_ROW(&rows, weft_text_cell(weft_name_text(&playtest->names, part->name)),
                     weft_cell_if(!ranking->is_of_deaths, weft_integer_cell(part->lost_ns)),
                     weft_count_cell(part->count), weft_count_cell(part->runs));
    }
    weft_rows_finish(&rows);
}

static void write_group_json(const weft_playtest *playtest, const weft_cause_ranking *ranking,
                             const weft_cause_group *group, weft_json_writer *json) {
    const group_fields fields = fields_of_groups(ranking);
    weft_json_new_line(json);
    weft_json_open(json, NULL, '{');
    weft_rows row = weft_row_as_json_keys(fields.items, json);
    add_group_row(&row, playtest, ranking, group, NULL);
    weft_rows_finish(&row);
    for (int facet = 0; facet < WEFT_FACETS; facet++) {
        weft_json_open(json, weft_facet_names[facet], '[');
        write_facet_json(playtest, ranking, ranking->parts.items + group->facets[facet].first,
                         group->facets[facet].count, json);
        weft_json_close(json, ']');
    }
    weft_json_close(json, '}');
}

static void write_ranking_json(const weft_playtest *playtest, const weft_cause_ranking *ranking,
                               weft_json_writer *json) {
    weft_json_open(json, ranking->is_of_deaths ? "deaths" : "hitches", '{');
    weft_json_count(json, "count", ranking->all.count);
    weft_json_count(json, "runs", ranking->all.runs);
    if (!ranking->is_of_deaths) {
        weft_json_integer(json, "lost_ns", ranking->all.lost_ns);
    }
    weft_json_count(json, "repeats", ranking->repeats);
    weft_json_count(json, "causes_unlisted", ranking->unlisted);
    weft_json_open(json, "causes", '[');
    for (size_t i = 0; i < ranking->groups.count; i++) {
        write_group_json(playtest, ranking, &ranking->groups.items[i], json);
    }
    weft_json_close(json, ']');
    weft_json_close(json, '}');
}

void weft_bad_files_write_json(const weft_capture_list *list, weft_json_writer *json) {
    static const weft_field fields[] = {WEFT_FIELD("file", TEXT), WEFT_FIELD("error", TEXT), {0}};
    weft_json_open(json, "bad_files", '[');
    weft_rows rows = weft_rows_as_json(fields, json);
    for (size_t i = 0; i < list->bad.count; i++) {
        WEFT_ADD_ROW(&rows, weft_text_cell(weft_capture_list_text(list, list->bad.items[i].path)),
                     weft_text_cell(weft_capture_list_text(list, list->bad.items[i].error)));
    }
    weft_rows_finish(&rows);
    weft_json_close(json, ']');
}

bool weft_playtest_as_json(const weft_playtest *playtest, weft_buffer *out) {
    weft_json_writer json = {.text = *out};
    weft_json_open(&json, NULL, '{');
    weft_json_count(&json, "files", playtest->files_read);
    weft_json_count(&json, "runs", playtest->runs);
    write_ranking_json(playtest, &playtest->hitches, &json);
    write_ranking_json(playtest, &playtest->deaths, &json);
    weft_bad_files_write_json(playtest->list, &json);
    weft_buffer_printf(&json.text, "}\n");
    *out = json.text;
    return printed(out);
}
