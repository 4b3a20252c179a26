// A ring of lines under a lock that is held only for a copy.
#include "remote/inbox.h"

#include "base/text.h"

bool weft_inbox_put(weft_inbox *inbox, const char *line) {
    weft_mutex_lock(&inbox->lock);
    const bool fits = inbox->count < WEFT_INBOX_LINES;
    if (fits) {
        weft_text_copy(inbox->lines[(inbox->oldest + inbox->count++) % WEFT_INBOX_LINES],
                       WEFT_INBOX_LINE_SIZE, line);
    }
    weft_mutex_unlock(&inbox->lock);
    return fits;
}

bool weft_inbox_take(weft_inbox *inbox, char out[WEFT_INBOX_LINE_SIZE]) {
    weft_mutex_lock(&inbox->lock);
    const bool any = inbox->count;
    if (any) {
        weft_text_copy(out, WEFT_INBOX_LINE_SIZE, inbox->lines[inbox->oldest]);
        inbox->oldest = (inbox->oldest + 1) % WEFT_INBOX_LINES;
        inbox->count--;
    }
    weft_mutex_unlock(&inbox->lock);
    return any;
}

void weft_inbox_clear(weft_inbox *inbox) {
    weft_mutex_lock(&inbox->lock);
    inbox->count = 0;
    weft_mutex_unlock(&inbox->lock);
}
