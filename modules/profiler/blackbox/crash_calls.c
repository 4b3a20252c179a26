// The calls on a crashed thread's stack, from addresses to names.
#include "base/privacy.h"
#include "base/text.h"
#include "blackbox/last_words.h"
#include "system/code.h"

bool weft_crash_add_call(weft_crash_findings *findings, uint64_t address) {
    if (findings->depth && findings->calls[findings->depth - 1].address == address) {
        return ++findings->calls[findings->depth - 1].repeats < 1u << 24;
    }
    findings->calls[findings->depth++].address = address;
    return findings->depth < WEFT_DEATH_CALLS;
}

typedef struct full_naming {
    weft_death_note note;
    size_t first; // of the calls for the address in hand
} full_naming;

// Inlined functions come outermost first, and the note has them the other way round.
static void add_named_call(void *context, const weft_source *source) {
    full_naming *naming = context;
    weft_death_note *note = &naming->note;
    weft_death_call *call = &note->calls[naming->first];
    note->call_count += note->call_count < WEFT_DEATH_CALLS;
    memmove(call + 1, call, (note->call_count - 1 - naming->first) * sizeof *call);
    *call = (weft_death_call){.line = source->line};
    const char *file = source->file ? source->file : "";
    file += strlen(file) - WEFT_MIN(strlen(file), sizeof call->file - 1);
    weft_text_copy(call->function, sizeof call->function, source->name);
    weft_text_copy(call->file, sizeof call->file, file);
    weft_text_copy(call->module, sizeof call->module, source->function ? source->function : "");
    weft_privacy_hide(call->file, WEFT_SECRET_CERTAIN);
}

void weft_crash_name_calls(weft_crash_findings *findings) {
    weft_symbols *symbols = weft_symbols_open();
    full_naming naming = {findings->note, 0};
    naming.note.call_count = 0;
    weft_symbols_refresh(symbols);
    for (size_t i = 0; symbols && i < findings->depth && naming.first < WEFT_DEATH_CALLS; i++) {
        weft_symbols_name(symbols, findings->calls[i].address, add_named_call, &naming);
        naming.first = naming.note.call_count;
        naming.note.calls[naming.first - 1].repeats = findings->calls[i].repeats;
    }
    if (symbols) {
        findings->note = naming.note;
    }
    weft_symbols_close(symbols);
}
