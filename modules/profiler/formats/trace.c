// The steps of an import in order, and the names that they share.
#include "formats/trace.h"

#include "base/error.h"

#include <inttypes.h>

#define MERGED_NAME "(too many names)"

enum { SITES_KEPT_FOR_LANES = TRACE_MAX_LANES + 2 * WEFT_SITE_KINDS };

const weft_note_wording weft_import_notes[NOTE_KINDS] = {
    [NOTE_NEVER_ENDED] = {"never_ended", "slices never ended, and stay open to the end"},
    [NOTE_OVERLAPPING] = {"overlapping", "slices did not nest, and went to an extra lane"},
    [NOTE_ROUNDED] = {"rounded", "slices lost up to 1 us, so that they nest"},
    [NOTE_CLOCK_GAP] = {"clock_gaps",
                        "gaps of over a year, from one clock to another, were closed"},
    [NOTE_SAMPLE_WEIGHT] = {"sample_weights",
                            "samples weigh more or less than the first, but count once"},
    [NOTE_NAME_CUT] = {"names_cut", "names were cut to 1023 bytes"},
    [NOTE_NAME_MERGED] = {"names_merged", "events share one name, as there were too many names"},
    [NOTE_END_WITHOUT_BEGIN] = {"end_without_begin", "ends with no beginning"},
    [NOTE_NOT_AN_EVENT] = {"not_an_event", "entries with no \"ph\""},
    [NOTE_BAD_TIME] = {"bad_time",
                       "events whose \"ts\" or \"dur\" is missing or not a usable number"},
    [NOTE_COUNTER_WITHOUT_NUMBER] = {"counter_without_number",
                                     "counter values that are not numbers"},
    [NOTE_OTHER_METADATA] = {"other_metadata", "metadata other than names and thread order"},
    [NOTE_SAMPLE] = {"sample", "stack samples with no frame in \"stackFrames\""},
    [NOTE_OBJECT] = {"object", "object events"},
    [NOTE_MEMORY_DUMP] = {"memory_dump", "memory dumps"},
    [NOTE_OTHER_PHASE] = {"other_phase", "events of other phases"},
    [NOTE_OVERSIZED] = {"oversized", "events larger than the limit of 16 MiB"},
    [NOTE_CUT_OFF] = {"cut_off", "event cut off by the end of the file"},
};

uint32_t trace_site(trace *trace, weft_site_kind kind, weft_source source) {
    weft_catalog *catalog = &trace->capture->catalog;
    // The last channel, and the last few sites, are kept for what stands for the rest.
    const bool has_room =
        weft_catalog_count(catalog) < WEFT_MAX_SITES - SITES_KEPT_FOR_LANES &&
        (kind != WEFT_SITE_ZONE || weft_catalog_channel_count(catalog) < WEFT_MAX_CHANNELS - 1 ||
         weft_catalog_find(catalog, WEFT_SITE_CHANNEL, NULL, source.channel));
    const uint32_t site = has_room ? weft_catalog_add(catalog, kind, &source)
                                   : weft_catalog_find(catalog, kind, source.channel, source.name);
    if (has_room && !site) {
        return 0;
    }
    trace->report.notes[NOTE_NAME_CUT] += strlen(source.name) > WEFT_MAX_TEXT;
    trace->report.notes[NOTE_NAME_MERGED] += !site;
    return site ? site
                : weft_catalog_add(catalog, kind,
                                   &(weft_source){.channel = MERGED_NAME, .name = MERGED_NAME});
}

static void list_left_out(const weft_import_report *report, weft_buffer *out) {
    for (size_t i = 0; i < report->left_out_count; i++) {
        weft_buffer_printf(out, "%s%s", i ? ", " : "", report->left_out[i]);
    }
}

// Says what the trace had instead.
static bool refuse_empty_trace(trace *trace) {
    const weft_import_report *report = &trace->report;
    weft_buffer *causes = &trace->scratch;
    causes->bytes.count = 0;
    for (int note = NOTE_FIRST_SKIP; note < NOTE_KINDS; note++) {
        if (report->notes[note]) {
            weft_buffer_printf(causes, "; skipped: %" PRIu64 " %s", report->notes[note],
                               weft_import_notes[note].meaning);
        }
    }
    if (report->left_out_count) {
        weft_buffer_printf(causes, "; not read: ");
        list_left_out(report, causes);
    }
    return weft_fail("%s has no slices, instants or counters to import%s", trace->options.name,
                     weft_buffer_text(causes));
}

static bool write_import_details(trace *trace) {
    weft_details *details = &trace->capture->details;
    const char *slash = strrchr(trace->options.name, '/');
    char skipped[24];
    snprintf(skipped, sizeof skipped, "%" PRIu64, trace->report.skipped);
    weft_details_set(details, "imported from", slash ? slash + 1 : trace->options.name);
    weft_details_set(details, "events skipped", skipped);
    if (trace->report.left_out_count) {
        trace->scratch.bytes.count = 0;
        list_left_out(&trace->report, &trace->scratch);
        weft_details_set(details, "left out", weft_buffer_text(&trace->scratch));
    }
    if (!trace->options.saver) {
        return true;
    }
    return weft_capture_write_details(&trace->options.saver->writer, details);
}

static void count_what_was_read(trace *trace) {
    trace->report.zones = trace->slices.count;
    trace->report.samples = trace->samples.count;
    trace->report.marks = trace->points.count;
    for (int note = NOTE_FIRST_SKIP; note < NOTE_KINDS; note++) {
        trace->report.skipped += trace->report.notes[note];
    }
}

static bool run_import_steps(trace *trace) {
    const weft_import_options *options = &trace->options;
    if (!trace_split(trace)) {
        return false;
    }
    if (!trace_resolve_samples(trace)) {
        return false;
    }
    if (!trace_pair(trace)) {
        return false;
    }
    count_what_was_read(trace);
    if (!trace->slices.count && !trace->points.count && !trace->samples.count) {
        return refuse_empty_trace(trace);
    }
    if (options->frame_mark && !trace->frame_ends.count) {
        return weft_fail("%s has no slice or instant named \"%s\"", options->name,
                         options->frame_mark);
    }
    if (!trace_place(trace)) {
        return false;
    }
    if (!trace_set_clock(trace)) {
        return false;
    }
    if (!write_import_details(trace)) {
        return false;
    }
    if (!trace_build(trace)) {
        return false;
    }
    if (!options->saver) {
        return true;
    }
    if (!weft_saver_pin(options->saver)) {
        return false;
    }
    return weft_saver_finish(options->saver);
}

bool weft_import_trace(weft_capture *capture, const weft_import_options *options,
                       weft_import_report *report) {
    weft_memory *memory = &capture->memory;
    trace trace = {.options = *options, .capture = capture, .memory = memory};
    trace.texts.memory = trace.scratch.memory = memory;
    weft_map_init(&trace.known, memory, sizeof(uint64_t), SIZE_MAX);
    weft_map_init(&trace.stack_frames, memory, sizeof(trace_stack_frame), SIZE_MAX);
    weft_buffer_append(&trace.texts, "", 1); // offset 0 stands for no text
    const bool imported = run_import_steps(&trace);
    *report = trace.report;
    weft_buffer_release(&trace.texts);
    weft_buffer_release(&trace.scratch);
    weft_map_release(&trace.known);
    weft_array_release(memory, &trace.owners);
    weft_array_release(memory, &trace.slices);
    weft_array_release(memory, &trace.points);
    weft_array_release(memory, &trace.samples);
    weft_map_release(&trace.stack_frames);
    weft_array_release(memory, &trace.frame_ends);
    weft_array_release(memory, &trace.sections);
    weft_array_release(memory, &trace.lanes);
    weft_array_release(memory, &trace.actions);
    return imported;
}
