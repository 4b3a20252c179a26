// A black box's note and its earlier messages as bytes.
#include "capture/death_records.h"

#include "base/text.h"
#include "capture/machine.h"

enum { NOTE_SIZE = WEFT_NOTE_CHUNK_SIZE - WEFT_CHUNK_HEADER_SIZE };

// No field takes more than twice the size of a number, or four bytes more than its string.
_Static_assert(sizeof(weft_death_note) + 128 + 16 * (size_t)WEFT_DEATH_CALLS < NOTE_SIZE,
               "a note must fit, since its buffer cannot grow");

void weft_death_note_pack(const weft_death_note *note, const weft_checksum_table *checksums,
                          uint8_t out[WEFT_NOTE_CHUNK_SIZE]) {
    memset(out, 0, WEFT_NOTE_CHUNK_SIZE);
    weft_buffer room = {.bytes = {(char *)out + WEFT_CHUNK_HEADER_SIZE, 0, NOTE_SIZE}};
    const uint64_t numbers[] = {note->flags, note->kind,  note->address,          note->os_thread,
                                note->track, note->frame, (uint64_t)note->time_ns};
    const char *const texts[] = {note->signal, note->thread, note->fiber, note->channel,
                                 note->zone,   note->path,   note->words};
    for (size_t i = 0; i < WEFT_COUNT_OF(numbers); i++) {
        weft_put_number(&room, numbers[i]);
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(texts); i++) {
        weft_put_string(&room, texts[i]);
    }
    weft_put_number(&room, note->call_count);
    for (const weft_death_call *call = note->calls; call < note->calls + note->call_count; call++) {
        weft_put_string(&room, call->function);
        weft_put_string(&room, call->file);
        weft_put_string(&room, call->module);
        weft_put_number(&room, call->line);
        weft_put_number(&room, call->repeats);
    }
    const weft_chunk_head head = {WEFT_CHUNK_BLACK_BOX, WEFT_CODEC_PLAIN, NOTE_SIZE, NOTE_SIZE};
    weft_chunk_header_make(out, checksums, head, room.bytes.items);
}

// A later release may store longer ones.
static void take_text_cut_to(weft_cursor *in, char *out, size_t size) {
    char whole[WEFT_MAX_TEXT + 1];
    weft_take_string(in, whole, WEFT_MAX_TEXT);
    weft_text_copy(out, size, whole);
}
#define TAKE_TEXT(in, field) take_text_cut_to(in, field, sizeof(field))

static void take_note_fields(weft_cursor *in, weft_death_note *note) {
    note->flags = (uint32_t)weft_take_number(in);
    const uint64_t kind = weft_take_number(in);
    note->kind = kind <= WEFT_DEATH_EXCEPTION ? (weft_death_kind)kind : WEFT_DEATH_FAULT;
    note->address = weft_take_number(in);
    note->os_thread = weft_take_number(in);
    note->track = (uint32_t)weft_take_at_most(in, UINT32_MAX);
    note->frame = weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
    note->time_ns = (int64_t)weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
    TAKE_TEXT(in, note->signal);
    TAKE_TEXT(in, note->thread);
    TAKE_TEXT(in, note->fiber);
    TAKE_TEXT(in, note->channel);
    TAKE_TEXT(in, note->zone);
    TAKE_TEXT(in, note->path);
    TAKE_TEXT(in, note->words);
    const uint64_t calls = weft_take_number(in);
    note->call_count = (size_t)WEFT_MIN(calls, WEFT_DEATH_CALLS);
    for (weft_death_call *call = note->calls; call < note->calls + note->call_count; call++) {
        TAKE_TEXT(in, call->function);
        TAKE_TEXT(in, call->file);
        TAKE_TEXT(in, call->module);
        call->line = (uint32_t)weft_take_at_most(in, UINT32_MAX);
        call->repeats = (uint32_t)weft_take_at_most(in, UINT32_MAX - 1);
    }
}

static weft_black_box *black_box_of(weft_capture *capture) {
    if (!capture->black_box) {
        capture->black_box =
            weft_memory_allocate_zeroed(&capture->memory, sizeof *capture->black_box);
        capture->recording.black_box = capture->black_box;
    }
    return capture->black_box;
}

bool weft_take_death_note(weft_chunk_reader *chunks, weft_capture *capture) {
    weft_black_box *box = black_box_of(capture);
    if (!box) {
        return weft_capture_fail_for_memory(capture, chunks->name);
    }
    box->is_running = weft_machine_is_writing(chunks->stream);
    weft_cursor in;
    // A kill can tear the note as it is rewritten. The frames are no worse for that.
    if (!weft_chunk_reader_contents(chunks, &in)) {
        return !atomic_load(&capture->over_limit) && !ferror(chunks->stream) &&
               !feof(chunks->stream);
    }
    take_note_fields(&in, &box->note);
    return !in.failed || weft_chunk_reader_reject(chunks, "the black box's note is not valid");
}

bool weft_box_was_outlived(FILE *file) {
    uint8_t start[WEFT_CAPTURE_HEADER_SIZE + WEFT_CHUNK_HEADER_SIZE + 1];
    return fread(start, sizeof start, 1, file) && start[sizeof start - 1] & WEFT_NOTE_OUTLIVED;
}

void weft_put_last_messages(weft_buffer *out, const weft_last_messages *messages) {
    for (size_t i = 0; i < weft_last_message_count(messages); i++) {
        const weft_last_message *message = weft_last_message_at(messages, i);
        weft_put_number(out, (uint64_t)message->time);
        weft_put_number(out, message->frame);
        weft_put_number(out, message->style);
        weft_put_string(out, message->track);
        weft_put_string(out, message->text);
    }
}

bool weft_take_last_messages(weft_cursor *in, weft_capture *capture) {
    weft_black_box *box = black_box_of(capture);
    if (box) {
        box->earlier.added = 0;
    }
    while (box && weft_cursor_has_more(in)) {
        weft_last_message *message = &box->earlier.items[box->earlier.added++ % WEFT_LAST_MESSAGES];
        message->time = (int64_t)weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
        message->frame = weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
        message->style = (uint32_t)weft_take_at_most(in, UINT32_MAX);
        TAKE_TEXT(in, message->track);
        TAKE_TEXT(in, message->text);
    }
    return box != NULL;
}

void weft_note_kept_hitches(weft_capture *capture) {
    const weft_keeper *keeper = &capture->keeper;
    for (size_t i = 0; i < keeper->copies.count; i++) {
        const weft_hitch *hitch =
            weft_hitches_find(&keeper->hitches, keeper->copies.items[i].frame);
        if (hitch) {
            keeper->hitches.items[hitch - keeper->hitches.items].copied = true;
        }
    }
}
