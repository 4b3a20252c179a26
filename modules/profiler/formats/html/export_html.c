// capture/html.h: the page, followed by all the records that it would otherwise ask a server for.
#include "capture/html.h"

#include "base/show.h"
#include "explain/explain.h"
#include "formats/html/inlay.h"
#include "formats/html/packet.h"

#include <inttypes.h>

enum {
    HTML_BATCH_ZONES = 250000,
    HTML_SPACED_IMAGES = 64, // besides those of the frames that it explains
    HTML_FEW_FRAMES = 32,    // a file with no more has each frame's statistics and explanation
};

struct weft_html_saver {
    weft_memory memory; // the history's allocator, outside its budget
    weft_snapshot snapshot;
    weft_frames frames;
    weft_details details;
    weft_hitch_array hitches;
    bool finds_hitches;
    char warning[512];
    weft_buffer packet;
    weft_new_file file;
    weft_inlay inlay;
};

static bool html_lacks_memory(const char *path) {
    return weft_fail("cannot write %s: out of memory", path);
}

static uint64_t count_zones(weft_frames frames) {
    const weft_blocks lists[] = {weft_frames_blocks(frames), weft_frames_gpu_blocks(frames)};
    uint64_t zones = 0;
    for (size_t list = 0; list < WEFT_COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list].count; i++) {
            zones += lists[list].items[i]->zones;
        }
    }
    return zones;
}

static bool choose_html_frames(weft_html_saver *saver, const weft_html_request *request) {
    weft_frames *frames = &saver->frames;
    *frames = weft_frames_all(&saver->snapshot);
    if (!frames->count) {
        return weft_fail("cannot write %s: the history has none of those frames", request->path);
    }
    uint64_t zones = count_zones(*frames);
    while (request->trims && zones > WEFT_HTML_MAX_ZONES &&
           frames->count >
               1u + frames->snapshot->frames.items[saver->snapshot.frames.count - 1].open) {
        zones -= count_zones((weft_frames){frames->snapshot, frames->first++, 1});
        frames->count--;
    }
    if (zones > WEFT_HTML_MAX_ZONES) {
        return weft_fail("cannot write %s: the frames hold %" PRIu64 " zones, and the limit for "
                         "HTML is %d; choose fewer frames, or open a capture with `weft view`",
                         request->path, zones, WEFT_HTML_MAX_ZONES);
    }
    weft_text_copy(saver->warning, sizeof saver->warning,
                   frames->first ? weft_show("Older frames were left out, to keep within %s zones.",
                                             weft_show_count(WEFT_HTML_MAX_ZONES).text)
                                       .text
                   : request->warning ? request->warning
                                      : "");
    return true;
}

static bool copy_html_hitches(weft_html_saver *saver, const weft_hitch_array *hitches) {
    const uint64_t first = saver->snapshot.frames.items[saver->frames.first].number;
    saver->finds_hitches = !hitches;
    for (size_t i = 0; hitches && i < hitches->count; i++) {
        const weft_hitch *hitch = &hitches->items[i];
        if (hitch->frame >= first && weft_snapshot_frame(&saver->snapshot, hitch->frame) &&
            !weft_array_append(&saver->memory, &saver->hitches, *hitch)) {
            return html_lacks_memory(saver->file.path);
        }
    }
    return true;
}

weft_html_saver *weft_html_saver_create(const weft_html_request *request) {
    const weft_allocator *allocator = &request->history->memory->allocator;
    weft_html_saver *saver = allocator->allocate(allocator->context, sizeof *saver);
    if (!saver) {
        html_lacks_memory(request->path);
        return NULL;
    }
    memset(saver, 0, sizeof *saver);
    weft_memory_init(&saver->memory, allocator, SIZE_MAX);
    saver->packet.memory = &saver->memory;
    saver->details = *request->details;
    if (!weft_new_file_open(&saver->file, request->path) ||
        !weft_snapshot_pin(&saver->snapshot, request->history, request->range) ||
        !choose_html_frames(saver, request) || !copy_html_hitches(saver, request->hitches)) {
        weft_html_saver_destroy(saver);
        return NULL;
    }
    return saver;
}

void weft_html_saver_destroy(weft_html_saver *saver) {
    if (!saver) {
        return;
    }
    if (saver->file.is_open) {
        weft_new_file_discard(&saver->file);
    }
    weft_inlay_release(&saver->inlay);
    weft_snapshot_release(&saver->snapshot);
    weft_buffer_release(&saver->packet);
    weft_array_release(&saver->memory, &saver->hitches);
    const weft_allocator allocator = saver->memory.allocator;
    allocator.release(allocator.context, saver, sizeof *saver);
}

const weft_new_file *weft_html_saver_file(const weft_html_saver *saver) {
    return &saver->file;
}

static bool write_html_packet(weft_html_saver *saver) {
    weft_buffer *packet = &saver->packet;
    const size_t size = packet->bytes.count;
    packet->bytes.count = 0;
    return packet->failed ? html_lacks_memory(saver->file.path)
                          : weft_inlay_write(&saver->inlay, packet->bytes.items, size);
}

static void pack_html_figures(weft_html_saver *saver) {
    weft_buffer *out = &saver->packet;
    const weft_frames frames = saver->frames;
    out->failed |= saver->finds_hitches &&
                   !weft_page_hitches(frames, &saver->details, &saver->memory, &saver->hitches);
    weft_pack_hitches(out, &saver->hitches);
    weft_pack_statistics(out, frames);
    const size_t slowest = weft_frames_slowest(frames);
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        if (frames.count <= HTML_FEW_FRAMES || i == slowest ||
            weft_hitches_find(&saver->hitches, saver->snapshot.frames.items[i].number)) {
            weft_pack_statistics(out, (weft_frames){frames.snapshot, i, 1});
            weft_pack_explanation(out, frames.snapshot, i);
        }
    }
}

static void pack_html_images(weft_html_saver *saver) {
    const weft_frames frames = saver->frames;
    const size_t step = (frames.count - 1) / HTML_SPACED_IMAGES + 1,
                 end = frames.first + frames.count;
    for (size_t i = frames.first; frames.count > HTML_FEW_FRAMES && i < end; i += step) {
        weft_pack_image(&saver->packet, frames.snapshot, i,
                        saver->snapshot.frames.items[WEFT_MIN(i + step, end) - 1].number);
    }
}

static bool write_html_blocks(weft_html_saver *saver, weft_blocks blocks, bool unpins) {
    for (size_t first = 0, end = 0; first < blocks.count; first = end) {
        for (uint64_t zones = 0; end < blocks.count && zones < HTML_BATCH_ZONES; end++) {
            zones += blocks.items[end]->zones + 1;
        }
        if (unpins) {
            weft_snapshot_unpin_before(&saver->snapshot, blocks.items[first]);
        }
        weft_pack_blocks(&saver->packet, saver->snapshot.catalog,
                         (weft_blocks){blocks.items + first, end - first});
        if (!write_html_packet(saver)) {
            return false;
        }
    }
    return true;
}

static bool write_html_records(weft_html_saver *saver) {
    weft_buffer *out = &saver->packet;
    const weft_frames frames = saver->frames;
    uint32_t sites = 0;
    weft_pack_about(
        out, &(weft_page_about){WEFT_PAGE_FILE, false, "", saver->warning, &saver->details, false});
    weft_pack_sites(out, saver->snapshot.catalog, &sites);
    weft_pack_tracks(out, frames);
    weft_pack_frames(out, frames);
    weft_pack_log(out, saver->snapshot.catalog, weft_frames_blocks(frames), WEFT_PAGE_MAX_MESSAGES);
    pack_html_images(saver);
    pack_html_figures(saver);
    // The CPU's blocks go last, since nothing older can be read once they are unpinned.
    if (!write_html_blocks(saver, weft_frames_gpu_blocks(frames), false) ||
        !write_html_blocks(saver, weft_frames_blocks(frames), true)) {
        return false;
    }
    weft_snapshot_unpin(&saver->snapshot);
    weft_record_close(out, weft_record_open(out, WEFT_RECORD_END));
    return write_html_packet(saver) && weft_inlay_finish(&saver->inlay);
}

bool weft_html_saver_finish(weft_html_saver *saver, uint64_t *size) {
    static const char closing[] = "</script>\n";
    const weft_line_text opening =
        weft_show("<script id=\"data\" type=\"application/octet-stream\" data-codec=\"%s\">",
                  weft_inlay_codec());
    weft_new_file *file = &saver->file;
    const bool written = weft_new_file_write(file, weft_viewer_page, weft_viewer_page_size) &&
                         weft_new_file_write(file, opening.text, strlen(opening.text)) &&
                         weft_inlay_start(&saver->inlay, file) && write_html_records(saver) &&
                         weft_new_file_write(file, closing, strlen(closing)) &&
                         weft_new_file_commit(file);
    if (size) {
        *size = weft_viewer_page_size + strlen(opening.text) + saver->inlay.size + strlen(closing);
    }
    return written;
}
