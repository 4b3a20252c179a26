// One HTML file: the page, followed by all the records that it would otherwise ask a server for.
#include "formats/export_job.h"

#include "base/error.h"
#include "base/show.h"
#include "formats/html/inlay.h"
#include "formats/html/packet_tables.h"
#include "query/contents.h"
#include "reports/explanation_rows.h"

#include <inttypes.h>

enum {
    HTML_MAX_ZONES = 5000000, // a browser needs about 40 bytes for each
    HTML_BATCH_ZONES = 250000,
    HTML_SPACED_IMAGES = 64, // besides those of the frames that it explains
    HTML_FEW_FRAMES = 32,    // a file with no more has each frame's statistics and explanation
    HTML_EXPLAINED_SECTIONS =
        64,                   // the latest so many have their worst frame explained, and reports
    HTML_SECTION_ROWS = 2000, // in a report
    HTML_FRAME_ROWS = 200,
};

typedef struct html_writer {
    weft_export *job;
    weft_page_scope scope;
    // Of the scope:
    uint64_t zones, frames;
    uint64_t last_ended_frame;
    uint64_t next_image_frame;
    WEFT_ARRAY(uint64_t) explained; // frames
    weft_page_log log;
    weft_buffer packet;
    weft_inlay inlay;
} html_writer;

static bool html_lacks_memory(const weft_export *job) {
    return weft_fail("cannot write %s: out of memory", job->file->path);
}

// ---- Choosing the frames, from their outlines ------------------------------------------------

static uint64_t zones_in_outline(weft_frames frames) {
    const weft_blocks lists[] = {weft_frames_blocks(frames), weft_frames_gpu_blocks(frames)};
    uint64_t zones = 0;
    for (size_t list = 0; list < WEFT_COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list].count; i++) {
            zones += lists[list].items[i]->zones;
        }
    }
    return zones;
}

static bool count_html_frames(void *context, weft_frames frames) {
    html_writer *writer = context;
    const weft_frame_info *last = &frames.snapshot->frames.items[frames.first + frames.count - 1];
    writer->zones += zones_in_outline(frames);
    writer->frames += frames.count;
    writer->last_ended_frame = last->number - (last->open && last->number);
    return true;
}

static bool leave_out_oldest_frames(void *context, weft_frames frames) {
    html_writer *writer = context;
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const uint64_t number = frames.snapshot->frames.items[i].number;
        if (writer->zones <= HTML_MAX_ZONES || number >= writer->last_ended_frame) {
            break;
        }
        writer->zones -= zones_in_outline((weft_frames){frames.snapshot, i, 1});
        writer->frames--;
        writer->scope.range.first_frame = number + 1;
        writer->scope.trimmed = true;
    }
    return true;
}

static bool choose_html_frames(html_writer *writer) {
    const weft_export *job = writer->job;
    const weft_page_scope asked = writer->scope;
    if (!weft_page_walk_outline(&asked, count_html_frames, writer)) {
        return false;
    }
    if (!writer->frames) {
        return weft_fail("%s has no frames", job->recording->name);
    }
    if (writer->zones > HTML_MAX_ZONES && job->options.keeps_newest &&
        !weft_page_walk_outline(&asked, leave_out_oldest_frames, writer)) {
        return false;
    }
    if (writer->zones > HTML_MAX_ZONES) {
        return weft_fail("cannot write %s: the frames hold %s zones, and the limit for HTML is %s; "
                         "export fewer with --frames or --section, or use `weft view`",
                         job->file->path, weft_show_count(writer->zones).text,
                         weft_show_count(HTML_MAX_ZONES).text);
    }
    return true;
}

// ---- Frames and their zones ------------------------------------------------------------------

static bool write_html_packet(html_writer *writer) {
    weft_buffer *packet = &writer->packet;
    const size_t size = packet->bytes.count;
    packet->bytes.count = 0;
    if (packet->failed) {
        return html_lacks_memory(writer->job);
    }
    return weft_inlay_write(&writer->inlay, packet->bytes.items, size);
}

static bool write_html_blocks(html_writer *writer, const weft_catalog *catalog,
                              weft_blocks blocks) {
    for (size_t first = 0, end = 0; first < blocks.count; first = end) {
        for (uint64_t zones = 0; end < blocks.count && zones < HTML_BATCH_ZONES; end++) {
            zones += blocks.items[end]->zones + 1;
        }
        weft_pack_blocks(&writer->packet, catalog,
                         (weft_blocks){blocks.items + first, end - first});
        if (!write_html_packet(writer)) {
            return false;
        }
    }
    return true;
}

static void pack_spaced_images(html_writer *writer, weft_frames frames) {
    const uint64_t step = (writer->frames - 1) / HTML_SPACED_IMAGES + 1;
    weft_sections *sections = &writer->job->recording->history->sections;
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        if (frame->image && frame->number >= writer->next_image_frame) {
            writer->next_image_frame = frame->number + step;
            const uint64_t end = WEFT_MIN(writer->next_image_frame + WEFT_IMAGE_STANDS_FOR_FRAMES,
                                          weft_sections_at(sections, frame->number).end_frame);
            weft_pack_image(&writer->packet, frame->image, end - 1);
        }
    }
}

static bool write_html_run(void *context, weft_frames frames) {
    html_writer *writer = context;
    const weft_catalog *catalog = frames.snapshot->catalog;
    writer->job->records += weft_contents_of(frames).zones;
    weft_pack_tracks(&writer->packet, frames);
    weft_pack_frames(&writer->packet, frames);
    weft_page_log_add(&writer->log, catalog, weft_frames_blocks(frames));
    if (writer->frames > HTML_FEW_FRAMES) {
        pack_spaced_images(writer, frames);
    }
    if (!write_html_blocks(writer, catalog, weft_frames_blocks(frames))) {
        return false;
    }
    return write_html_blocks(writer, catalog, weft_frames_gpu_blocks(frames));
}

// ---- Figures ---------------------------------------------------------------------------------

static bool plan_explanation(html_writer *writer, uint64_t frame) {
    for (size_t i = 0; i < writer->explained.count; i++) {
        if (writer->explained.items[i] == frame) {
            return true;
        }
    }
    if (!weft_array_append(writer->job->memory, &writer->explained, frame)) {
        return html_lacks_memory(writer->job);
    }
    return true;
}

static bool plan_each_explanation(void *writer, weft_frames frames) {
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        if (!plan_explanation(writer, frames.snapshot->frames.items[i].number)) {
            return false;
        }
    }
    return true;
}

static bool plan_hitch_explanations(html_writer *writer) {
    const weft_page_scope *scope = &writer->scope;
    weft_hitch_array hitches = {0};
    bool planned = weft_hitches_asked_for(scope->recording, scope->range, scope->section,
                                          writer->job->memory, &hitches);
    for (size_t i = 0; planned && i < hitches.count; i++) {
        planned = plan_explanation(writer, hitches.items[i].frame);
    }
    weft_array_release(writer->job->memory, &hitches);
    return planned;
}

static bool pack_html_statistics(html_writer *writer, weft_range range, bool is_section) {
    const weft_table_request request = {"statistics", range, .is_section = is_section};
    return weft_pack_table(&writer->packet, &writer->scope, &request);
}

static bool pack_html_reports(html_writer *writer, weft_range range, bool is_section) {
    const weft_table_request request = {.range = range,
                                        .is_section = is_section,
                                        .choice.most =
                                            is_section ? HTML_SECTION_ROWS : HTML_FRAME_ROWS};
    return weft_pack_listed_tables(&writer->packet, &writer->scope, true, request);
}

static bool write_html_section(html_writer *writer, const weft_part *part, bool explains) {
    const size_t before = writer->packet.bytes.count;
    if (!pack_html_statistics(writer, part->range, true)) {
        return false;
    }
    const bool has_frames = writer->packet.bytes.count > before; // a stream may have lost them all
    if (explains && has_frames) {
        if (!pack_html_reports(writer, part->range, true)) {
            return false;
        }
        uint64_t worst;
        if (!weft_page_worst_frame(&writer->scope, part, &worst)) {
            return false;
        }
        weft_pack_worst(&writer->packet, writer->scope.recording, worst, false);
        if (!plan_explanation(writer, worst)) {
            return false;
        }
    }
    return write_html_packet(writer);
}

static bool write_html_sections(html_writer *writer) {
    uint64_t left = 0;
    for (weft_part part = {0}; weft_page_next_part(&writer->scope, &part);) {
        left++;
    }
    for (weft_part part = {0}; weft_page_next_part(&writer->scope, &part); left--) {
        if (!write_html_section(writer, &part, left <= HTML_EXPLAINED_SECTIONS)) {
            return false;
        }
    }
    return true;
}

static bool write_html_explanation(html_writer *writer, uint64_t frame, weft_snapshot *snapshot) {
    const weft_recording *recording = writer->scope.recording;
    const weft_range alone = {.first_frame = frame, .end_frame = frame + 1};
    const size_t before = writer->packet.bytes.count;
    if (!pack_html_statistics(writer, alone, false)) {
        return false;
    }
    if (writer->packet.bytes.count == before) {
        return true; // the hitch is listed, but a stream lost its frame
    }
    if (!pack_html_reports(writer, alone, false)) {
        return false;
    }
    size_t index;
    if (!weft_recording_pin_frame(recording, snapshot, frame, &index)) {
        return false;
    }
    if (!weft_pack_explanation(&writer->packet, recording, snapshot, index)) {
        return false;
    }
    return write_html_packet(writer);
}

static bool write_html_explanations(html_writer *writer) {
    if (!plan_hitch_explanations(writer)) {
        return false;
    }
    if (writer->frames <= HTML_FEW_FRAMES &&
        !weft_page_walk_outline(&writer->scope, plan_each_explanation, writer)) {
        return false;
    }
    weft_snapshot snapshot = {0};
    bool written = true;
    for (size_t i = 0; written && i < writer->explained.count; i++) {
        weft_progress_show(writer->scope.progress, "Explaining", i, writer->explained.count);
        written = write_html_explanation(writer, writer->explained.items[i], &snapshot);
    }
    weft_snapshot_release(&snapshot);
    return written;
}

static bool write_html_figures(html_writer *writer) {
    uint64_t opening;
    if (!weft_pack_hitches(&writer->packet, &writer->scope)) {
        return false;
    }
    weft_pack_table_list(&writer->packet);
    if (!weft_pack_listed_tables(&writer->packet, &writer->scope, false,
                                 (weft_table_request){.choice.most = HTML_SECTION_ROWS})) {
        return false;
    }
    if (!write_html_sections(writer)) {
        return false;
    }
    if (!weft_page_opening_frame(&writer->scope, &opening)) {
        return false;
    }
    weft_pack_worst(&writer->packet, writer->scope.recording, opening, true);
    if (!plan_explanation(writer, opening)) {
        return false;
    }
    return write_html_explanations(writer);
}

// ---- The file --------------------------------------------------------------------------------

static bool write_html_records(html_writer *writer) {
    const weft_export *job = writer->job;
    weft_buffer *out = &writer->packet;
    const weft_line_text trimmed = weft_show("Older frames were left out, to keep within %s zones.",
                                             weft_show_count(HTML_MAX_ZONES).text);
    weft_pack_about(out, &(weft_page_about){
                             .use = WEFT_PAGE_FILE,
                             .name = "",
                             .warning = writer->scope.trimmed ? trimmed.text : job->recording->cut,
                             .details = job->options.details,
                             .recording = job->recording,
                         });
    weft_pack_sites(out, job->recording->history->catalog, &(uint32_t){0});
    const bool walked = weft_page_walk(&writer->scope, "Writing", write_html_run, writer);
    weft_pack_and_release_log(out, &writer->log);
    if (!walked) {
        return false;
    }
    if (!write_html_packet(writer)) {
        return false;
    }
    if (!write_html_figures(writer)) {
        return false;
    }
    weft_record_close(out, weft_record_open(out, WEFT_RECORD_END));
    if (!write_html_packet(writer)) {
        return false;
    }
    return weft_inlay_finish(&writer->inlay);
}

static bool write_html_file(html_writer *writer) {
    if (!choose_html_frames(writer)) {
        return false;
    }
    if (!weft_inlay_start(&writer->inlay, writer->job->file)) {
        return false;
    }
    const bool written = write_html_records(writer);
    writer->job->bytes = writer->inlay.size;
    return written;
}

bool weft_export_html(weft_export *job) {
    // It is too large for the stack of a fiber that saves.
    html_writer *writer = weft_memory_allocate_zeroed(job->memory, sizeof *writer);
    if (!writer) {
        return html_lacks_memory(job);
    }
    writer->job = job;
    writer->scope = (weft_page_scope){.recording = job->recording,
                                      .range = job->options.range,
                                      .section = job->options.section,
                                      .progress = job->options.progress};
    writer->packet.memory = job->memory;
    writer->log = (weft_page_log){.entries.memory = job->memory, .limit = WEFT_PAGE_MAX_MESSAGES};
    const bool written = write_html_file(writer);
    weft_inlay_release(&writer->inlay);
    weft_buffer_release(&writer->packet);
    weft_array_release(job->memory, &writer->explained);
    weft_memory_release(job->memory, writer, sizeof *writer);
    return written;
}
