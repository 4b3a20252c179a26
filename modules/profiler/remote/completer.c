// Hands a line over by stages, so that neither thread takes a lock.
#include "remote/completer.h"

#include "base/text.h"

#include <string.h>

enum { COMPLETER_FREE, COMPLETER_FILLING, COMPLETER_ASKED, COMPLETER_WORKING, COMPLETER_ANSWERED };
enum { COMPLETER_PATIENCE_MS = 3000 };

static bool advance_completer(weft_completer *completer, int from, int to) {
    return atomic_compare_exchange_strong(&completer->stage, &from, to);
}

bool weft_completer_ask(weft_completer *completer, const char *line, weft_viewer_completion *out) {
    if (!advance_completer(completer, COMPLETER_FREE, COMPLETER_FILLING)) {
        return false;
    }
    weft_text_copy(completer->line, sizeof completer->line, line);
    atomic_store(&completer->stage, COMPLETER_ASKED);
    for (int waited = 0; atomic_load(&completer->stage) != COMPLETER_ANSWERED; waited++) {
        if (waited >= COMPLETER_PATIENCE_MS &&
            advance_completer(completer, COMPLETER_ASKED, COMPLETER_FREE)) {
            return false;
        }
        weft_os_sleep_us(1000);
    }
    *out = completer->answer;
    atomic_store(&completer->stage, COMPLETER_FREE);
    return true;
}

void weft_completer_serve(weft_completer *completer,
                          void (*complete)(void *, const char *, weft_viewer_completion *),
                          void *context) {
    if (atomic_load(&completer->stage) != COMPLETER_ASKED ||
        !advance_completer(completer, COMPLETER_ASKED, COMPLETER_WORKING)) {
        return;
    }
    completer->answer = (weft_viewer_completion){.start = (uint32_t)strlen(completer->line)};
    complete(context, completer->line, &completer->answer);
    atomic_store(&completer->stage, COMPLETER_ANSWERED);
}
