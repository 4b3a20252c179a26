// The steps of an import in order, and the names that they share.
#include "cli/trace.h"

#include "base/error.h"

#define MERGED_NAME "(too many names)"

enum { SITES_KEPT_FOR_LANES = TRACE_MAX_LANES + 2 * WEFT_SITE_KINDS };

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
    trace->notes[NOTE_NAME_CUT] += strlen(source.name) > WEFT_MAX_TEXT;
    trace->notes[NOTE_NAME_MERGED] += !site;
    return site ? site
                : weft_catalog_add(catalog, kind,
                                   &(weft_source){.channel = MERGED_NAME, .name = MERGED_NAME});
}

static bool check_something_was_read(const trace *trace) {
    return trace->slices.count || trace->points.count ||
           weft_fail("%s has no slices, instants or counters to import%s", trace->name,
                     trace->notes[NOTE_SAMPLE] ? "; stack samples are not read" : "");
}

bool trace_import(trace *trace, int descriptor) {
    trace->memory = trace->texts.memory = trace->scratch.memory = &trace->capture->memory;
    weft_map_init(&trace->known, trace->memory, sizeof(uint64_t), SIZE_MAX);
    weft_buffer_append(&trace->texts, "", 1); // offset 0 stands for no text
    return trace_split(trace, descriptor) && trace_pair(trace) && check_something_was_read(trace) &&
           trace_place(trace) && trace_build(trace);
}

void trace_release(trace *trace) {
    weft_buffer_release(&trace->texts);
    weft_buffer_release(&trace->scratch);
    weft_map_release(&trace->known);
    weft_array_release(trace->memory, &trace->owners);
    weft_array_release(trace->memory, &trace->slices);
    weft_array_release(trace->memory, &trace->points);
    weft_array_release(trace->memory, &trace->frame_ends);
    weft_array_release(trace->memory, &trace->lanes);
    weft_array_release(trace->memory, &trace->actions);
}
