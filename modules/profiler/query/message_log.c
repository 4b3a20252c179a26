// Copies messages into a ring.
#include "query/message_log.h"

#include "base/sort.h"
#include "base/text.h"
#include "query/flame.h"

static weft_logged_message *next_log_entry(weft_message_log *log, weft_memory *memory) {
    const size_t count = log->ring.count;
    if (!log->oldest && count < WEFT_LOG_MESSAGES &&
        weft_array_reserve(memory, &log->ring, count + 1)) {
        return &log->ring.items[log->ring.count++];
    }
    if (!count) {
        return NULL;
    }
    weft_logged_message *entry = &log->ring.items[log->oldest];
    log->oldest = (log->oldest + 1) % count;
    return entry;
}

static void log_block_messages(weft_message_log *log, weft_memory *memory,
                               const weft_block *block) {
    for (const weft_event *event = block->events; event < block->events + block->event_count;
         event++) {
        weft_logged_message *entry =
            event->kind == WEFT_EVENT_MESSAGE ? next_log_entry(log, memory) : NULL;
        if (entry) {
            *entry = (weft_logged_message){.time = weft_event_time(block, event),
                                           .frame = block->frame,
                                           .style = (uint32_t)event->a,
                                           .stack = weft_event_stack(block, event),
                                           .track = block->tracks[event->track]};
            weft_text_copy(entry->text, sizeof entry->text, weft_event_text(block, event));
        }
    }
}

void weft_message_log_add(weft_message_log *log, weft_memory *memory, weft_frames frames) {
    const weft_blocks blocks = weft_frames_blocks(frames);
    for (size_t i = 0; i < blocks.count; i++) {
        log_block_messages(log, memory, blocks.items[i]);
    }
}

void weft_message_log_update(weft_message_log *log, weft_memory *memory,
                             const weft_snapshot *snapshot) {
    const weft_block *const *blocks = snapshot->blocks.items;
    size_t index;
    WEFT_SEARCH(index, snapshot->blocks.count, blocks[index]->serial >= log->next_serial);
    for (; index < snapshot->blocks.count; index++) {
        const weft_block *block = blocks[index];
        log_block_messages(log, memory, block);
        log->next_serial = block->serial + 1;
        log->next_frame = block->frame + ((block->flags & WEFT_BLOCK_ENDS_FRAME) != 0);
    }
}

void weft_message_log_clear(weft_message_log *log) {
    log->ring.count = log->oldest = 0;
    log->next_serial = log->next_frame = 0;
}
