// Tables of zones and of frames as CSV (RFC 4180), in UTF-8.
#include "base/text.h"
#include "cli/export.h"
#include "cli/figures.h"

#include <inttypes.h>

// Looks past apostrophes too, so that a reader can always tell which one was added.
static bool could_be_formula(const char *text) {
    const char *first = text + strspn(text, "' \n");
    return *first && strchr("=+-@\t\r", *first);
}

static void append_text_cell(weft_buffer *out, const char *text) {
    weft_buffer_printf(out, could_be_formula(text) ? "\"'" : "\"");
    for (const char *end = text + strlen(text); text < end;) {
        const char *start = text;
        const uint32_t code = weft_text_next(&text, end);
        if (code == '"' || code == WEFT_REPLACEMENT_CHARACTER) {
            weft_buffer_printf(out, code == '"' ? "\"\"" : "\xef\xbf\xbd");
        } else {
            weft_buffer_append(out, start, (size_t)(text - start));
        }
    }
    weft_buffer_printf(out, "\",");
}

static bool end_row_with_numbers(weft_export *job, weft_buffer *out, const int64_t *numbers,
                                 size_t count) {
    for (size_t i = 0; i < count; i++) {
        weft_buffer_printf(out, "%" PRId64 "%s", numbers[i], i + 1 < count ? "," : "\r\n");
    }
    job->records++;
    return weft_export_write(job, out, false);
}

bool export_zones_csv(weft_export *job, const input *input, const arguments *arguments) {
    weft_zone_summary_list zones = {0};
    weft_buffer out = {.memory = input->memory};
    weft_buffer_printf(&out, "channel,name,count,total_ns,self_ns,suspended_ns,min_ns,average_ns,"
                             "p50_ns,p95_ns,p99_ns,max_ns,open,gpu\r\n");
    bool written = figures_zones(input, arguments, &zones);
    for (size_t i = 0; written && i < zones.count; i++) {
        const weft_zone_summary *zone = &zones.items[i];
        const weft_source *source = &weft_catalog_site(input->snapshot.catalog, zone->site)->source;
        const int64_t numbers[] = {
            (int64_t)zone->count, zone->total_ns,        zone->self_ns,       zone->suspended_ns,
            zone->call.min_ns,    zone->call.average_ns, zone->call.p50_ns,   zone->call.p95_ns,
            zone->call.p99_ns,    zone->call.max_ns,     (int64_t)zone->open, zone->gpu,
        };
        append_text_cell(&out, source->channel);
        append_text_cell(&out, source->name);
        written = end_row_with_numbers(job, &out, numbers, WEFT_COUNT_OF(numbers));
    }
    written = written && weft_export_write(job, &out, true);
    weft_buffer_release(&out);
    weft_array_release(input->memory, &zones);
    return written;
}

bool export_frames_csv(weft_export *job, const input *input, const arguments *arguments) {
    (void)arguments;
    const weft_frames frames = input->frames;
    weft_buffer out = {.memory = input->memory};
    weft_buffer_printf(&out, "frame,begin_ns,duration_ns,gpu_ns,zones,dropped,gap,open\r\n");
    bool written = true;
    for (size_t i = frames.first; written && i < frames.first + frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        const int64_t numbers[] = {
            (int64_t)frame->number,
            frame->begin,
            frame->end - frame->begin,
            frame->gpu_ns,
            (int64_t)weft_overview_count((weft_frames){frames.snapshot, i, 1}).zones,
            (int64_t)frame->dropped,
            frame->gap,
            frame->open,
        };
        written = end_row_with_numbers(job, &out, numbers, WEFT_COUNT_OF(numbers));
    }
    written = written && weft_export_write(job, &out, true);
    weft_buffer_release(&out);
    return written;
}
