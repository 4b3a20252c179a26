// A ring of lines under a lock that is held only for a copy.
#include "remote/line_queue.h"

#include "base/text.h"

bool weft_line_queue_put(weft_line_queue *queue, const char *line) {
    weft_mutex_lock(&queue->lock);
    const bool fits = queue->count < WEFT_QUEUED_LINES;
    if (fits) {
        weft_text_copy(queue->lines[(queue->oldest + queue->count++) % WEFT_QUEUED_LINES],
                       WEFT_QUEUED_LINE_SIZE, line);
    }
    weft_mutex_unlock(&queue->lock);
    return fits;
}

bool weft_line_queue_take(weft_line_queue *queue, char out[WEFT_QUEUED_LINE_SIZE]) {
    weft_mutex_lock(&queue->lock);
    const bool any = queue->count;
    if (any) {
        weft_text_copy(out, WEFT_QUEUED_LINE_SIZE, queue->lines[queue->oldest]);
        queue->oldest = (queue->oldest + 1) % WEFT_QUEUED_LINES;
        queue->count--;
    }
    weft_mutex_unlock(&queue->lock);
    return any;
}

void weft_line_queue_clear(weft_line_queue *queue) {
    weft_mutex_lock(&queue->lock);
    queue->count = 0;
    weft_mutex_unlock(&queue->lock);
}
