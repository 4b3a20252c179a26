// Each table as a record: what was asked for, the rows, and a line on what they cover.
#include "formats/html/packet_tables.h"

#include "base/error.h"
#include "base/show.h"
#include "reports/cell_text.h"
#include "reports/report.h"
#include "reports/zone_rows.h"

#include <inttypes.h>

// In the order of weft_flame_source.
static const struct {
    const char *name, *help;
} flame_tables[] = {
    {"stacks/samples", "Samples of native and Lua stacks"},
    {"stacks/allocations", "Bytes allocated"},
    {"stacks/live", "Bytes still live"},
    {"stacks/zones", "Stacks of zones"},
    {"stacks/messages", "Stacks of messages"},
    {"stacks/sightings", "The watcher's sightings"},
};

static size_t find_flame_table(const char *name) {
    size_t source = 0;
    while (source < WEFT_COUNT_OF(flame_tables) && strcmp(flame_tables[source].name, name) != 0) {
        source++;
    }
    return source;
}

// The table "statistics" has more of the same.
static bool report_is_listed(const weft_report *report) {
    return report != &weft_report_zones;
}

bool weft_table_is_of_frames(const char *name) {
    const weft_report *report = weft_report_find(name);
    if (report) {
        return report->scope == WEFT_EACH_SECTION;
    }
    return find_flame_table(name) != WEFT_FLAME_LIVE && strcmp(name, "messages") != 0;
}

static void put_listed_table(weft_buffer *out, const char *name, const char *help) {
    weft_put_string(out, name);
    weft_put_string(out, help);
    weft_put_number(out, weft_table_is_of_frames(name));
}

void weft_pack_table_list(weft_buffer *out) {
    const size_t record = weft_record_open(out, WEFT_RECORD_TABLE_LIST);
    for (size_t i = 0; weft_report_at(i); i++) {
        if (report_is_listed(weft_report_at(i))) {
            put_listed_table(out, weft_report_at(i)->name, weft_report_at(i)->help);
        }
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(flame_tables); i++) {
        put_listed_table(out, flame_tables[i].name, flame_tables[i].help);
    }
    weft_record_close(out, record);
}

// ---- The record ------------------------------------------------------------------------------

static size_t open_table_record(weft_buffer *out, const weft_table_request *request) {
    const size_t record = weft_record_open(out, WEFT_RECORD_TABLE);
    const bool of_frames = weft_table_is_of_frames(request->name);
    weft_put_string(out, request->name);
    weft_put_number(out, of_frames ? request->range.first_frame : 0);
    weft_put_number(out, of_frames ? request->range.end_frame - 1 : 0);
    weft_put_number(out, request->is_section);
    weft_put_string(out, request->warning ? request->warning : "");
    return record;
}

// The caption runs to the record's end.
static void caption_frames(weft_buffer *out, weft_history *history, uint64_t first, uint64_t last) {
    const char *section = weft_sections_at(&history->sections, first).name;
    if (first == last) {
        weft_buffer_printf(out, "Frame %" PRIu64, first);
    } else {
        weft_buffer_printf(out, "Frames %" PRIu64 "\xe2\x80\x93%" PRIu64, first, last);
    }
    weft_buffer_printf(out, "%s%s", *section ? " of " : "", section);
}

static void caption_table(weft_buffer *out, const weft_page_scope *scope,
                          const weft_table_request *request) {
    const weft_report *report = weft_report_find(request->name);
    const bool ignores_frames = report ? report->scope == WEFT_WHOLE_RECORDING
                                       : find_flame_table(request->name) == WEFT_FLAME_LIVE;
    const bool is_part = scope->section || scope->range.first_frame || scope->range.end_frame;
    if (weft_table_is_of_frames(request->name)) {
        caption_frames(out, scope->recording->history, request->range.first_frame,
                       request->range.end_frame - 1);
    } else {
        weft_buffer_printf(out, "%s",
                           is_part && !ignores_frames ? "All the frames of this page"
                                                      : "The whole recording");
    }
}

// ---- Statistics ------------------------------------------------------------------------------

static const weft_field page_zone_fields[] = {
    WEFT_FIELD("zone", TEXT),
    WEFT_FIELD("count", COUNT, .heading = "calls\nin all"),
    WEFT_FIELD("total_ns", DURATION, .heading = "time\nin all"),
    WEFT_FIELD("self_ns", DURATION, .heading = "self\nin all"),
    WEFT_FIELD("suspended_ns", DURATION, .heading = "suspended\nin all"),
    WEFT_FIELD("min_ns", DURATION, .heading = "min\n/call"),
    WEFT_FIELD("average_ns", DURATION, .heading = "average\n/call"),
    WEFT_FIELD("p50_ns", DURATION, .heading = "p50\n/call"),
    WEFT_FIELD("p95_ns", DURATION, .heading = "p95\n/call"),
    WEFT_FIELD("p99_ns", DURATION, .heading = "p99\n/call"),
    WEFT_FIELD("max_ns", DURATION, .heading = "max\n/call"),
    WEFT_FIELD("frame_average_ns", DURATION, .heading = "average\n/frame"),
    WEFT_FIELD("self_average_ns", DURATION, .heading = "self\n/frame"),
    WEFT_FIELD("frame_max_ns", DURATION, .heading = "max\n/frame"),
    WEFT_FIELD("site", COUNT, .heading = ""),
    WEFT_FIELD("gpu", FLAG, .heading = ""),
    WEFT_FIELD("idle", FLAG, .heading = ""),
    WEFT_FIELD("own", FLAG, .heading = ""),
    {0},
};

static uint64_t count_program_zones(weft_breakdown *zones) {
    uint64_t calls = 0;
    for (size_t i = 1; i < zones->rows.count; i++) {
        if (!zones->rows.items[i].channel) {
            const weft_stats stats = weft_breakdown_stats(zones, zones->rows.items[i].site);
            calls += strcmp(stats.channel, WEFT_OWN_CHANNEL) == 0 ? 0 : stats.calls;
        }
    }
    return calls;
}

// `last` is the last of the frames asked for, and so the one that had not ended if any had not.
static void caption_statistics(weft_buffer *out, weft_history *history, weft_statistics *statistics,
                               uint64_t last) {
    const weft_pace *pace = &statistics->pace;
    const uint64_t zones = count_program_zones(&statistics->zones), gaps = pace->frames_with_gaps;
    caption_frames(out, history, pace->count ? pace->first_frame : last,
                   pace->unfinished ? last : pace->last_frame);
    weft_buffer_printf(out, ": %s zone%s", weft_show_count(zones).text, zones == 1 ? "" : "s");
    if (pace->count > 1) {
        weft_buffer_printf(
            out, "; median frame %s, p99 %s, max %s", weft_show_time((double)pace->median_ns).text,
            weft_show_time((double)pace->p99_ns).text, weft_show_time((double)pace->max_ns).text);
    }
    if (gaps) {
        weft_buffer_printf(out, "; %s frame%s lost events", weft_show_count(gaps).text,
                           gaps == 1 ? "" : "s");
    }
}

static bool put_statistics(weft_buffer *out, weft_history *history, weft_statistics *statistics,
                           const weft_table_request *request) {
    const weft_zone_listing listing = {.order = WEFT_ZONES_BY_TOTAL, .average_is_of_calls = true};
    const size_t record = open_table_record(out, request);
    weft_row_packer packer;
    weft_rows *rows = weft_row_packer_start(&packer, page_zone_fields, request->choice, out);
    rows->failed = !weft_zone_rows_add(statistics, &listing, rows);
    const bool added = weft_rows_finish(rows);
    caption_statistics(out, history, statistics, request->range.end_frame - 1);
    weft_record_close(out, record);
    return added;
}

static void start_page_statistics(weft_statistics *statistics, weft_memory *memory,
                                  const weft_catalog *catalog) {
    *statistics = (weft_statistics){0};
    weft_statistics_start(statistics, memory,
                          (weft_breakdown_request){.catalog = catalog, .calls = true});
}

static bool pack_statistics(weft_buffer *out, const weft_recording *recording,
                            const weft_table_request *request) {
    weft_statistics statistics;
    start_page_statistics(&statistics, out->memory, recording->history->catalog);
    bool packed = weft_statistics_of_range(&statistics, recording, request->range);
    if (packed && (statistics.pace.count || statistics.pace.unfinished)) {
        packed = put_statistics(out, recording->history, &statistics, request);
    }
    weft_statistics_release(&statistics);
    return packed;
}

bool weft_pack_statistics_of_frames(weft_buffer *out, weft_frames frames) {
    const weft_table_request request = {.name = "statistics", .range = weft_frames_range(frames)};
    weft_statistics statistics;
    start_page_statistics(&statistics, out->memory, frames.snapshot->catalog);
    bool packed = weft_statistics_of_frames(&statistics, frames);
    if (packed) {
        packed = put_statistics(out, frames.snapshot->history, &statistics, &request);
    }
    weft_statistics_release(&statistics);
    return packed;
}

// ---- The others ------------------------------------------------------------------------------

static const weft_field page_message_fields[] = {
    WEFT_FIELD("time", DURATION),
    WEFT_FIELD("frame", COUNT),
    WEFT_FIELD("track", TEXT),
    WEFT_FIELD("text", TEXT),
    WEFT_FIELD("color", COUNT, .heading = ""),
    {0},
};

static bool add_page_message_rows(void *rows, weft_frames frames) {
    for (weft_event_walk at = weft_events_of(frames); weft_events_next(&at);) {
        if (at.event->kind != WEFT_EVENT_MESSAGE) {
            continue;
        }
        const weft_color color = weft_severity_color((uint32_t)at.event->a);
        const weft_cell_text track =
            weft_track_text(frames.snapshot->catalog, weft_event_track(&at));
        if (!WEFT_ADD_ROW(rows, weft_integer_cell(at.time), weft_count_cell(at.block->frame),
                          weft_text_cell(track.text),
                          weft_text_cell(weft_event_text(at.block, at.event)),
                          weft_count_cell(WEFT_RGB(color) & 0xffffff))) {
            return false;
        }
    }
    return true;
}

static bool add_table_rows(const weft_page_scope *scope, const weft_table_request *request,
                           weft_memory *memory, weft_rows *rows) {
    const weft_report *report = weft_report_find(request->name);
    if (rows->fields == page_message_fields) {
        return weft_page_walk(scope, "Reading", add_page_message_rows, rows);
    }
    if (!report) {
        return weft_flame_add_rows(scope->recording, request->range,
                                   (weft_flame_source)find_flame_table(request->name), memory,
                                   rows);
    }
    const bool across = report->scope == WEFT_ACROSS_SECTIONS;
    const weft_range range = report->scope == WEFT_EACH_SECTION ? request->range : (weft_range){0};
    return report->run(&(weft_report_run){.recording = scope->recording,
                                          .catalog = scope->recording->history->catalog,
                                          .range = across ? scope->range : range,
                                          .section = across ? scope->section : NULL,
                                          .memory = memory,
                                          .rows = rows});
}

static const weft_field *fields_of_table(const char *name) {
    const weft_report *report = weft_report_find(name);
    if (report) {
        return report->fields;
    }
    if (strcmp(name, "messages") == 0) {
        return page_message_fields;
    }
    return find_flame_table(name) < WEFT_COUNT_OF(flame_tables) ? weft_flame_fields : NULL;
}

bool weft_pack_table(weft_buffer *out, const weft_page_scope *scope,
                     const weft_table_request *request) {
    if (strcmp(request->name, "statistics") == 0) {
        return pack_statistics(out, scope->recording, request);
    }
    const weft_field *fields = fields_of_table(request->name);
    if (!fields) {
        return weft_fail("there is no table \"%.80s\"", request->name);
    }
    // A graph with some of its rows would have the wrong shape.
    const weft_row_choice choice =
        fields == weft_flame_fields ? (weft_row_choice){0} : request->choice;
    const size_t record = open_table_record(out, request);
    weft_row_packer packer;
    weft_rows *rows = weft_row_packer_start(&packer, fields, choice, out);
    rows->failed = !add_table_rows(scope, request, out->memory, rows);
    const bool added = weft_rows_finish(rows);
    caption_table(out, scope, request);
    weft_record_close(out, record);
    return added;
}

static bool pack_table_if(weft_buffer *out, const weft_page_scope *scope, bool of_frames,
                          const weft_table_request *request) {
    return weft_table_is_of_frames(request->name) != of_frames ||
           weft_pack_table(out, scope, request);
}

bool weft_pack_listed_tables(weft_buffer *out, const weft_page_scope *scope, bool of_frames,
                             weft_table_request request) {
    for (size_t i = 0; weft_report_at(i); i++) {
        request.name = weft_report_at(i)->name;
        if (report_is_listed(weft_report_at(i)) &&
            !pack_table_if(out, scope, of_frames, &request)) {
            return false;
        }
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(flame_tables); i++) {
        request.name = flame_tables[i].name;
        if (!pack_table_if(out, scope, of_frames, &request)) {
            return false;
        }
    }
    return true;
}
