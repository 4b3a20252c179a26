// Writes a file of each table for each capture, named after its run and its bytes.
#include "playtest/tables.h"

#include "base/error.h"
#include "playtest/hitch_costs.h"
#include "playtest/run_facts.h"
#include "query/breakdown.h"
#include "query/pace.h"

enum { TABLES_VERSION = 1, SENT_AT_BYTES = 1 << 16 };

// In the order that their files appear, so a capture that is in "runs" is in the others.
typedef enum table_id { FRAMES, ZONES, HITCHES, RUNS, TABLE_COUNT } table_id;

static const weft_field frame_columns[] = {
    WEFT_FIELD("frame", COUNT),
    WEFT_FIELD("section", TEXT),
    WEFT_FIELD("begin_ns", DURATION),
    WEFT_FIELD("duration_ns", DURATION),
    WEFT_FIELD("cpu_ns", DURATION),
    WEFT_FIELD("gpu_ns", DURATION),
    WEFT_FIELD("excused", FLAG),
    WEFT_FIELD("gap", FLAG),
    {0},
};

static const weft_field zone_columns[] = {
    WEFT_FIELD("frame", COUNT),
    WEFT_FIELD("zone", TEXT),
    WEFT_FIELD("gpu", FLAG),
    WEFT_FIELD("calls", COUNT),
    WEFT_FIELD("total_ns", DURATION),
    WEFT_FIELD("self_ns", DURATION),
    {0},
};

static const weft_field hitch_columns[] = {
    WEFT_FIELD("frame", COUNT),
    WEFT_FIELD("section", TEXT),
    WEFT_FIELD("begin_ns", DURATION),
    WEFT_FIELD("onset_ns", DURATION),
    WEFT_FIELD("duration_ns", DURATION),
    WEFT_FIELD("slow_frames", COUNT),
    WEFT_FIELD("reason", TEXT),
    WEFT_FIELD("lost_ns", DURATION),
    WEFT_FIELD("cause", TEXT),
    WEFT_FIELD("cause_frame", COUNT),
    WEFT_FIELD("preempted", FLAG),
    WEFT_FIELD("compared_frames", COUNT),
    {0},
};

static const weft_field run_columns[] = {
    WEFT_FIELD("version", COUNT),
    WEFT_FIELD("file", TEXT),
    WEFT_FIELD("program", TEXT),
    WEFT_FIELD("started", TEXT),
    WEFT_FIELD("build", TEXT),
    WEFT_FIELD("machine", TEXT),
    WEFT_FIELD("frames", COUNT),
    WEFT_FIELD("complete", FLAG),
    WEFT_FIELD("for_hitch", FLAG),
    WEFT_FIELD("death", TEXT),
    WEFT_FIELD("death_section", TEXT),
    WEFT_FIELD("details", TEXT),
    {0},
};

static const struct {
    const char *name;
    const weft_field *columns; // after "run" and "capture"
} tables[TABLE_COUNT] = {
    [FRAMES] = {"frames", frame_columns},
    [ZONES] = {"zones", zone_columns},
    [HITCHES] = {"hitches", hitch_columns},
    [RUNS] = {"runs", run_columns},
};

typedef struct table_file {
    struct capture_tables *owner;
    weft_new_file file;
    weft_json_writer json;
    weft_rows rows;
} table_file;

typedef struct capture_tables {
    weft_batch_task *task;
    weft_run_facts facts;
    weft_short_text run, capture;
    table_file files[TABLE_COUNT];
    weft_breakdown zones; // of one frame
    uint64_t frames, bytes;
} capture_tables;

// A failure to write is not the capture's fault, and the next would meet it too.
static bool check_written(capture_tables *self, bool written) {
    self->task->is_fatal |= !written;
    return written;
}

static bool send_lines(table_file *table) {
    weft_buffer *text = &table->json.text;
    const size_t size = text->bytes.count;
    text->bytes.count = 0;
    table->owner->bytes += size;
    return !size ||
           check_written(table->owner, weft_new_file_write(&table->file, text->bytes.items, size));
}

static bool put_line(weft_rows *rows, const weft_cell *cells) {
    table_file *table = rows->context;
    weft_json_writer *json = &table->json;
    json->needs_comma = false;
    weft_json_open(json, NULL, '{');
    weft_json_text(json, "run", table->owner->run.text);
    weft_json_text(json, "capture", table->owner->capture.text);
    weft_rows keys = weft_row_as_json_keys(rows->fields, json);
    weft_rows_add(&keys, cells, weft_field_count(rows->fields));
    weft_buffer_append(&json->text, "}\n", 2);
    if (!weft_rows_finish(&keys)) {
        return false;
    }
    return json->text.bytes.count < SENT_AT_BYTES || send_lines(table);
}

static bool open_table(capture_tables *self, const char *folder, table_id id) {
    table_file *table = &self->files[id];
    table->owner = self;
    table->json.text.memory = &self->task->capture->memory;
    table->rows = (weft_rows){.fields = tables[id].columns, .put = put_line, .context = table};
    char path[WEFT_PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s/%s-%s.jsonl", folder, tables[id].name, self->run.text,
             self->capture.text);
    return check_written(self, weft_new_file_open(&table->file, path));
}

// ---- Rows ------------------------------------------------------------------------------------

static bool add_zone_rows(capture_tables *self, weft_frames frame, uint64_t number) {
    weft_breakdown *zones = &self->zones;
    const weft_catalog *catalog = frame.snapshot->catalog;
    weft_breakdown_start(zones, &self->task->capture->memory,
                         &(weft_breakdown_request){.catalog = catalog, .max_rows = SIZE_MAX});
    weft_breakdown_add_frames(zones, frame);
    weft_breakdown_finish(zones);
    if (zones->incomplete) {
        return weft_fail("cannot add up the frames: out of memory");
    }
    for (size_t i = 1; i < zones->rows.count; i++) {
        const weft_breakdown_row *row = &zones->rows.items[i];
        if (row->channel) {
            continue;
        }
        const weft_stats stats = weft_breakdown_stats(zones, row->site);
        if (!WEFT_ADD_ROW(&self->files[ZONES].rows, weft_count_cell(number),
                          weft_text_cell(weft_zone_text(catalog, row->site).text),
                          weft_flag_cell(stats.gpu), weft_count_cell(stats.calls),
                          weft_integer_cell(stats.time.total_ns),
                          weft_integer_cell(stats.self.total_ns))) {
            return false;
        }
    }
    return true;
}

static bool add_frame_row(capture_tables *self, const weft_snapshot *snapshot, size_t index) {
    const weft_frame_info *frame = &snapshot->frames.items[index];
    weft_sections *sections = &self->task->capture->history.sections;
    self->frames++;
    return WEFT_ADD_ROW(
        &self->files[FRAMES].rows, weft_count_cell(frame->number),
        weft_text_cell(weft_sections_at(sections, frame->number).name),
        weft_integer_cell(frame->begin), weft_integer_cell(frame->end - frame->begin),
        weft_integer_cell(weft_frame_cpu_ns(snapshot, index)), weft_integer_cell(frame->gpu_ns),
        weft_flag_cell(frame->excused), weft_flag_cell(frame->gap));
}

static bool add_frames(void *context, weft_frames frames) {
    capture_tables *self = context;
    const weft_range extent = weft_recording_extent(&self->task->capture->recording);
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        if (frame->open) {
            continue;
        }
        if (!add_frame_row(self, frames.snapshot, i)) {
            return false;
        }
        if (!add_zone_rows(self, (weft_frames){frames.snapshot, i, 1}, frame->number)) {
            return false;
        }
        if (!weft_batch_advance(self->task, frame->number - extent.first_frame,
                                extent.end_frame - extent.first_frame)) {
            return false;
        }
    }
    return true;
}

static bool add_hitch_row(void *rows, const weft_hitch_cost *cost) {
    const weft_hitch *hitch = cost->hitch;
    return WEFT_ADD_ROW(rows, weft_count_cell(hitch->frame), weft_text_cell(cost->section),
                        weft_integer_cell(hitch->begin_ns), weft_integer_cell(cost->onset_ns),
                        weft_integer_cell(hitch->duration_ns), weft_count_cell(cost->slow_frames),
                        weft_text_cell(weft_hitch_reason_name(hitch->reason)),
                        weft_integer_cell(cost->lost_ns), weft_text_cell(cost->cause.text),
                        weft_count_cell(cost->cause_frame), weft_flag_cell(cost->preempted),
                        weft_count_cell(cost->compared_frames));
}

// The details are JSON in a text, since programs choose their keys and a schema cannot list them.
static bool add_run_row(capture_tables *self) {
    weft_capture *capture = self->task->capture;
    const weft_run_facts *facts = &self->facts;
    weft_json_writer details = {.text.memory = &capture->memory};
    weft_json_open(&details, NULL, '{');
    for (size_t i = 0; i < capture->details.count; i++) {
        weft_json_text(&details, capture->details.items[i].key, capture->details.items[i].value);
    }
    weft_json_close(&details, '}');
    const bool died = facts->death.kind != WEFT_DEATH_NONE;
    self->files[RUNS].json.text.failed = details.text.failed;
    const bool added = WEFT_ADD_ROW(
        &self->files[RUNS].rows, weft_count_cell(TABLES_VERSION),
        weft_text_cell(weft_shared_text(capture->path).text),
        weft_text_cell(weft_capture_detail(capture, "program")),
        weft_text_cell(weft_capture_detail(capture, "date")), weft_text_cell(facts->build),
        weft_text_cell(facts->machine), weft_count_cell(self->frames),
        weft_flag_cell(!capture->missing[0]), weft_flag_cell(capture->recording.names_a_frame),
        weft_text_cell(facts->death_cause), weft_text_cell(died ? facts->death.section : ""),
        weft_text_cell(weft_buffer_text(&details.text)));
    weft_buffer_release(&details.text);
    return added;
}

// ---- Files -----------------------------------------------------------------------------------

static bool name_tables(capture_tables *self) {
    uint64_t hash;
    uint64_t run;
    if (!weft_run_facts_read(self->task->capture, &self->facts) ||
        !weft_capture_identify_run(self->task->capture, &run)) {
        return false;
    }
    if (!weft_capture_hash(self->task->capture, &hash)) {
        return false;
    }
    self->run = weft_format_id(run);
    self->capture = weft_format_id(hash);
    return true;
}

static bool fill_tables(capture_tables *self) {
    if (!weft_recording_walk(&self->task->capture->recording, (weft_range){0}, add_frames, self)) {
        return false;
    }
    if (!weft_hitch_costs_visit(self->task, add_hitch_row, &self->files[HITCHES].rows)) {
        return false;
    }
    return add_run_row(self);
}

static bool finish_table(table_file *table, bool keep) {
    bool kept = keep && send_lines(table);
    if (kept) {
        kept = check_written(table->owner, weft_new_file_commit(&table->file));
    } else {
        weft_new_file_discard(&table->file);
    }
    weft_buffer_release(&table->json.text);
    return kept;
}

static bool write_tables_of(void *context, weft_batch_task *task) {
    weft_tables_job *job = context;
    capture_tables self = {.task = task};
    bool written = name_tables(&self);
    int opened = 0;
    while (written && opened < TABLE_COUNT) {
        written = open_table(&self, job->folder, (table_id)opened);
        opened += written;
    }
    written = written && fill_tables(&self);
    for (int id = 0; id < opened; id++) {
        written = finish_table(&self.files[id], written);
    }
    weft_breakdown_release(&self.zones);
    weft_batch_lock(task);
    job->captures += written;
    job->bytes += written ? self.bytes : 0;
    weft_batch_unlock(task);
    return written;
}

bool weft_tables_write(weft_tables_job *job) {
    for (int id = 0; id < TABLE_COUNT; id++) {
        char path[WEFT_PATH_SIZE]; // the dot makes a file in the folder's place an error now
        snprintf(path, sizeof path, "%s/%s/.", job->folder, tables[id].name);
        if (!weft_folder_create(path)) {
            return false;
        }
    }
    return weft_batch_run(&(weft_batch_order){.list = job->list,
                                              .options = job->options,
                                              .activity = "Writing",
                                              .use = write_tables_of,
                                              .context = job});
}
