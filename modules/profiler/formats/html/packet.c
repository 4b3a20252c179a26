// Every record but blocks: the results of queries, put into bytes.
#include "formats/html/packet.h"

#include "base/color.h"
#include "base/show.h"
#include "explain/explain.h"
#include "history/thumbnail.h"
#include "query/contents.h"
#include "reports/statistics.h"

#include <math.h>
#include <stdlib.h>

size_t weft_record_open(weft_buffer *out, weft_record_tag tag) {
    const uint8_t head[5] = {(uint8_t)tag};
    weft_buffer_append(out, head, sizeof head);
    return out->bytes.count;
}

void weft_record_close(weft_buffer *out, size_t opened) {
    out->failed |= out->bytes.count - opened > UINT32_MAX;
    if (!out->failed) {
        weft_store_32((uint8_t *)out->bytes.items + opened - 4,
                      (uint32_t)(out->bytes.count - opened));
    }
}

// Twice a whole number, or 1 and then a double's eight bytes.
void weft_put_double(weft_buffer *out, double number) {
    if (number >= 0 && number < 0x1p52 && number == floor(number)) {
        weft_put_number(out, 2 * (uint64_t)number);
        return;
    }
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    weft_put_byte(out, 1);
    for (int i = 0; i < 8; i++) {
        weft_put_byte(out, (uint8_t)(bits >> 8 * i));
    }
}

static void put_color(weft_buffer *out, weft_color color) {
    weft_put_number(out, WEFT_RGB(color) & 0xffffff); // swapping twice gives 0xRRGGBB
}

void weft_pack_about(weft_buffer *out, const weft_page_about *about) {
    const size_t record = weft_record_open(out, WEFT_RECORD_ABOUT);
    weft_put_number(out, about->use);
    weft_put_number(out, about->commands);
    weft_put_number(out, about->images);
    weft_put_string(out, about->name);
    weft_put_string(out, about->warning);
    for (size_t i = 0; i < about->details->count; i++) {
        weft_put_string(out, about->details->items[i].key);
        weft_put_string(out, about->details->items[i].value);
    }
    weft_record_close(out, record);
}

void weft_pack_sites(weft_buffer *out, const weft_catalog *catalog, uint32_t *known) {
    const uint32_t count = weft_catalog_count(catalog);
    if (*known >= count) {
        return;
    }
    const size_t record = weft_record_open(out, WEFT_RECORD_SITES);
    weft_put_number(out, *known);
    for (; *known < count; ++*known) {
        const weft_site *site = weft_catalog_site(catalog, *known);
        weft_put_string(out, site->source.channel);
        weft_put_string(out, site->source.name);
        weft_put_string(out, weft_show_place(&site->source).text);
        put_color(out, site->kind == WEFT_SITE_PLOT ? weft_source_hue(&site->source, 0)
                                                    : weft_source_color(&site->source));
        weft_put_number(out, site->source.style >> 24);
        weft_put_number(out, *known - site->canonical);
    }
    weft_record_close(out, record);
}

void weft_pack_tracks(weft_buffer *out, weft_frames frames) {
    weft_track_list tracks = {0};
    out->failed |= !weft_tracks_list(frames, out->memory, &tracks);
    const size_t record = weft_record_open(out, WEFT_RECORD_TRACKS);
    for (size_t i = 0; i < tracks.count; i++) {
        weft_track_name fallback;
        weft_put_number(out, tracks.items[i].id);
        weft_put_number(out, tracks.items[i].kind);
        weft_put_signed(out, tracks.items[i].group);
        weft_put_string(out,
                        weft_track_label(frames.snapshot->catalog, &tracks.items[i], &fallback));
    }
    weft_record_close(out, record);
    weft_array_release(out->memory, &tracks);
}

void weft_pack_frames(weft_buffer *out, weft_frames frames) {
    const size_t record = weft_record_open(out, WEFT_RECORD_FRAMES);
    weft_frame_info previous = {0};
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        weft_put_number(out, frame->number - previous.number);
        weft_put_signed(out, frame->begin - previous.end);
        weft_put_number(out, (unsigned)frame->gpu_state | (unsigned)frame->open << 2 |
                                 (unsigned)frame->gap << 3);
        weft_put_number(out, frame->dropped);
        weft_put_number(out, (uint64_t)(frame->end - frame->begin));
        weft_put_number(out, (uint64_t)frame->gpu_ns);
        previous = *frame;
    }
    weft_record_close(out, record);
}

static size_t count_messages(weft_blocks blocks) {
    size_t count = 0;
    for (size_t i = 0; i < blocks.count; i++) {
        for (uint32_t event = 0; event < blocks.items[i]->event_count; event++) {
            count += blocks.items[i]->events[event].kind == WEFT_EVENT_MESSAGE;
        }
    }
    return count;
}

void weft_pack_log(weft_buffer *out, const weft_catalog *catalog, weft_blocks blocks,
                   size_t limit) {
    size_t left = count_messages(blocks);
    if (!left) {
        return;
    }
    const size_t record = weft_record_open(out, WEFT_RECORD_LOG);
    weft_put_number(out, left - WEFT_MIN(left, limit));
    int64_t previous = 0;
    for (size_t i = 0; i < blocks.count; i++) {
        const weft_block *block = blocks.items[i];
        for (uint32_t index = 0; index < block->event_count; index++) {
            const weft_event *event = &block->events[index];
            if (event->kind != WEFT_EVENT_MESSAGE || left-- > limit) {
                continue;
            }
            weft_track_name fallback;
            weft_put_signed(out, weft_event_time(block, event) - previous);
            weft_put_number(out, block->frame);
            put_color(out, weft_severity_color((uint32_t)event->a));
            weft_put_string(out,
                            weft_track_label(catalog, &block->tracks[event->track], &fallback));
            weft_put_string(out, weft_event_text(block, event));
            previous = weft_event_time(block, event);
        }
    }
    weft_record_close(out, record);
}

void weft_pack_hitches(weft_buffer *out, const weft_hitch_array *hitches) {
    const size_t record = weft_record_open(out, WEFT_RECORD_HITCHES);
    for (size_t i = 0; i < hitches->count; i++) {
        const weft_hitch *hitch = &hitches->items[i];
        weft_put_number(out, hitch->frame);
        weft_put_signed(out, hitch->begin_ns);
        weft_put_signed(out, hitch->duration_ns);
        weft_put_signed(out, hitch->excess_ns);
        weft_put_string(out, hitch->text);
    }
    weft_record_close(out, record);
}

bool weft_page_hitches(weft_frames frames, const weft_details *details, weft_memory *memory,
                       weft_hitch_array *out) {
    if (!weft_hitches_of(frames, (weft_hitch_config){0}, memory, out)) {
        return false;
    }
    const char *named = weft_details_get(details, "hitch_frame");
    const char *text = weft_details_get(details, "hitch");
    const weft_frame_info *frame =
        named ? weft_snapshot_frame(frames.snapshot, strtoull(named, NULL, 10)) : NULL;
    if (!frame || (size_t)(frame - frames.snapshot->frames.items) - frames.first >= frames.count) {
        return true;
    }
    weft_hitch hitch = {.frame = frame->number,
                        .begin_ns = frame->begin,
                        .duration_ns = frame->end - frame->begin,
                        .excess_ns = frame->end - frame->begin,
                        .reason = WEFT_HITCH_REQUESTED,
                        .slow_frames = 1};
    weft_text_copy(hitch.text, sizeof hitch.text, text ? text : "");
    return weft_hitches_add(out, memory, &hitch);
}

static void put_spread(weft_buffer *out, const weft_spread *spread) {
    const int64_t times[] = {spread->min_ns, spread->average_ns, spread->p50_ns,
                             spread->p95_ns, spread->p99_ns,     spread->max_ns};
    for (size_t i = 0; i < WEFT_COUNT_OF(times); i++) {
        weft_put_signed(out, times[i]);
    }
}

void weft_pack_statistics(weft_buffer *out, weft_frames frames) {
    if (!frames.count) {
        return;
    }
    weft_statistics statistics = {0};
    weft_statistics_start(
        &statistics, out->memory,
        (weft_breakdown_request){.catalog = frames.snapshot->catalog, .calls = true});
    out->failed |= !weft_statistics_of_frames(&statistics, frames);
    const weft_pace *pace = &statistics.pace;
    const weft_frame_info *first = &frames.snapshot->frames.items[frames.first];
    const size_t record = weft_record_open(out, WEFT_RECORD_STATISTICS);
    weft_put_number(out, first->number);
    weft_put_number(out, first[frames.count - 1].number);
    weft_put_number(out, pace->count);
    weft_put_number(out, pace->frames_with_gaps);
    weft_put_number(out, weft_contents_of(frames).zones);
    put_spread(out, &(weft_spread){pace->min_ns, pace->average_ns, pace->median_ns, pace->p95_ns,
                                   pace->p99_ns, pace->max_ns});
    for (size_t i = 1; i < statistics.zones.rows.count; i++) {
        const weft_breakdown_row *row = &statistics.zones.rows.items[i];
        if (row->channel) {
            continue;
        }
        const weft_stats zone = weft_breakdown_stats(&statistics.zones, row->site);
        const weft_spread call = weft_distribution_spread(&statistics.zones.spreads.items[i].calls);
        weft_put_number(out, row->site);
        weft_put_number(out, zone.gpu);
        weft_put_number(out, zone.calls);
        weft_put_signed(out, zone.time.total_ns);
        weft_put_signed(out, zone.self.total_ns);
        weft_put_signed(out, zone.suspended_ns);
        put_spread(out, &call);
    }
    weft_record_close(out, record);
    weft_statistics_release(&statistics);
}

void weft_pack_image(weft_buffer *out, const weft_snapshot *snapshot, size_t frame, uint64_t last) {
    const weft_thumbnail *image = weft_snapshot_image(snapshot, frame);
    if (image) {
        const size_t record = weft_record_open(out, WEFT_RECORD_IMAGE);
        weft_put_number(out, image->frame);
        weft_put_number(out, last);
        weft_put_number(out, image->width);
        weft_put_number(out, image->height);
        weft_buffer_append(out, image->tiles, weft_thumbnail_bytes(image->width, image->height));
        weft_record_close(out, record);
    }
}

// Empties `line`.
static void put_line(weft_buffer *out, weft_buffer *line) {
    weft_put_string(out, line->bytes.count ? weft_buffer_text(line) : "");
    out->failed |= line->failed;
    line->bytes.count = 0;
}

static void put_causes(weft_buffer *out, const weft_findings *findings, weft_buffer *line) {
    weft_put_number(out, findings->cause_count);
    for (size_t i = 0; i < findings->cause_count; i++) {
        const weft_cause *cause = &findings->causes[i];
        const weft_cause_place *place = &findings->places[i];
        weft_put_signed(out, cause->extra_ns);
        weft_put_string(out, cause->channel);
        weft_put_string(out, cause->name);
        weft_put_string(out, cause->text);
        weft_cause_detail(cause, line);
        put_line(out, line);
        weft_put_number(out, place->span.track);
        weft_put_number(out, place->span.depth);
        weft_put_signed(out, place->begin);
        weft_put_signed(out, place->end);
    }
}

static void put_findings(weft_buffer *out, const weft_findings *findings) {
    weft_buffer line = {.memory = out->memory};
    const size_t record = weft_record_open(out, WEFT_RECORD_EXPLANATION);
    weft_put_number(out, findings->frame);
    weft_put_signed(out, findings->begin);
    weft_put_signed(out, findings->end);
    weft_findings_headline(findings, &line);
    put_line(out, &line);
    put_causes(out, findings, &line);
    weft_findings_path_line(findings, &line);
    put_line(out, &line);
    weft_findings_worker_line(findings, &line);
    put_line(out, &line);
    for (unsigned caveat = 1; caveat <= WEFT_CAVEAT_LAST; caveat <<= 1) {
        if (findings->caveats & caveat) {
            weft_put_string(out, weft_caveat_text(caveat));
        }
    }
    weft_record_close(out, record);
    weft_buffer_release(&line);
}

void weft_pack_explanation(weft_buffer *out, const weft_snapshot *snapshot, size_t frame) {
    weft_findings *findings = weft_memory_allocate_zeroed(out->memory, sizeof *findings);
    if (findings && weft_findings_make(findings, out->memory, snapshot, frame)) {
        weft_pack_image(out, snapshot, frame, findings->frame);
        put_findings(out, findings);
    } else {
        out->failed = true;
    }
    if (findings) {
        weft_findings_release(findings, out->memory);
    }
    weft_memory_release(out->memory, findings, sizeof *findings);
}
