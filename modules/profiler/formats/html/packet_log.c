// The latest messages of any number of blocks, in bounded memory.
#include "formats/html/packet.h"

#include "base/color.h"
#include "query/call.h"

enum { LOG_MAX_BYTES = 16 << 20 };

static void drop_oldest_messages(weft_page_log *log) {
    const size_t size = log->entries.bytes.count;
    size_t dropped = log->starts.count - WEFT_MIN(log->starts.count, log->limit);
    while (dropped < log->starts.count && size - log->starts.items[dropped] > LOG_MAX_BYTES) {
        dropped++;
    }
    if (!dropped || log->entries.failed) {
        return;
    }
    const size_t cut = dropped < log->starts.count ? log->starts.items[dropped] : size;
    memmove(log->entries.bytes.items, log->entries.bytes.items + cut, size - cut);
    log->entries.bytes.count -= cut;
    log->starts.count -= dropped;
    for (size_t i = 0; i < log->starts.count; i++) {
        log->starts.items[i] = log->starts.items[i + dropped] - cut;
    }
    log->left_out += dropped;
}

static void add_message_to_log(weft_page_log *log, const weft_catalog *catalog,
                               const weft_block *block, const weft_event *event) {
    weft_buffer *out = &log->entries;
    weft_track_name fallback;
    out->failed |= !weft_array_append(out->memory, &log->starts, out->bytes.count);
    weft_put_signed(out, weft_event_time(block, event));
    weft_put_number(out, block->frame);
    weft_put_color(out, weft_severity_color((uint32_t)event->a));
    weft_put_string(out, weft_track_label(catalog, &block->tracks[event->track], &fallback));
    weft_put_string(out, weft_event_text(block, event));
    // Dropping moves what stays, so it waits until it can drop a third.
    if (log->starts.count / 3 > log->limit / 2 || out->bytes.count / 3 > LOG_MAX_BYTES / 2) {
        drop_oldest_messages(log);
    }
}

void weft_page_log_add(weft_page_log *log, const weft_catalog *catalog, weft_blocks blocks) {
    for (size_t i = 0; i < blocks.count; i++) {
        const weft_block *block = blocks.items[i];
        for (uint32_t index = 0; index < block->event_count && !log->entries.failed; index++) {
            if (block->events[index].kind == WEFT_EVENT_MESSAGE) {
                add_message_to_log(log, catalog, block, &block->events[index]);
            }
        }
    }
}

void weft_pack_and_release_log(weft_buffer *out, weft_page_log *log) {
    drop_oldest_messages(log);
    out->failed |= log->entries.failed;
    if (log->starts.count && !out->failed) {
        const size_t record = weft_record_open(out, WEFT_RECORD_LOG);
        weft_put_number(out, log->left_out);
        weft_buffer_append(out, log->entries.bytes.items, log->entries.bytes.count);
        weft_record_close(out, record);
    }
    weft_array_release(log->entries.memory, &log->starts);
    weft_buffer_release(&log->entries);
}
