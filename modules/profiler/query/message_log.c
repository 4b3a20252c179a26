// Copies messages into a list of the latest.
#include "query/message_log.h"

#include "base/sort.h"
#include "base/text.h"
#include "query/flame.h"

static int compare_logged(const weft_logged_message *logged, const weft_block *block,
                          uint32_t index) {
    int order = WEFT_ORDER(logged->frame, block->frame);
    order = order ? order : WEFT_ORDER(logged->serial, block->serial);
    return order ? order : WEFT_ORDER(logged->index, index);
}

// NULL if the message is there already, or is older than all that there is room for.
static weft_logged_message *make_log_entry(weft_message_log *log, weft_memory *memory,
                                           const weft_block *block, uint32_t index) {
    const size_t count = log->messages.count;
    uint16_t *order = log->oldest_first;
    size_t at;
    WEFT_SEARCH(at, count, compare_logged(weft_message_log_at(log, at), block, index) >= 0);
    if (at < count && compare_logged(weft_message_log_at(log, at), block, index) == 0) {
        return NULL;
    }
    if (count < WEFT_LOG_MESSAGES && weft_array_reserve(memory, &log->messages, count + 1)) {
        log->messages.count++;
        memmove(order + at + 1, order + at, (count - at) * sizeof *order);
        order[at] = (uint16_t)count;
        return &log->messages.items[count];
    }
    if (!at) {
        return NULL;
    }
    const uint16_t oldest = order[0];
    memmove(order, order + 1, (at - 1) * sizeof *order);
    order[at - 1] = oldest;
    return &log->messages.items[oldest];
}

static void log_block_messages(weft_message_log *log, weft_memory *memory,
                               const weft_block *block) {
    for (uint32_t i = block->event_count; i-- > 0;) {
        const weft_event *event = &block->events[i];
        weft_logged_message *entry =
            event->kind == WEFT_EVENT_MESSAGE ? make_log_entry(log, memory, block, i) : NULL;
        if (entry) {
            *entry = (weft_logged_message){.time = weft_event_time(block, event),
                                           .frame = block->frame,
                                           .serial = block->serial,
                                           .index = i,
                                           .style = (uint32_t)event->a,
                                           .stack = weft_event_stack(block, event),
                                           .track = block->tracks[event->track]};
            weft_text_copy(entry->text, sizeof entry->text, weft_event_text(block, event));
        }
    }
}

// Newest first, so that none is copied only to make way for another.
void weft_message_log_add(weft_message_log *log, weft_memory *memory, weft_frames frames) {
    const weft_blocks blocks = weft_frames_blocks(frames);
    for (size_t i = blocks.count; i-- > 0;) {
        log_block_messages(log, memory, blocks.items[i]);
    }
}
