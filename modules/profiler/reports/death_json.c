// The death itself, then the stack, the last messages, and every thread and fiber.
#include "reports/death_json.h"

#include "query/events.h"
#include "recording/last_moments.h"

#include <inttypes.h>
#include <stdio.h>

static void write_death_facts(const weft_death *death, const weft_death_note *note,
                              weft_json_writer *json) {
    char address[24] = "";
    if (note->flags & WEFT_NOTE_HAS_ADDRESS) {
        snprintf(address, sizeof address, "0x%" PRIx64, note->address);
    }
    weft_json_text(json, "kind", weft_death_kind_name(death->kind));
    weft_json_text(json, "text", death->text);
    weft_json_flag(json, "running", death->is_running);
    weft_json_count(json, "frame", death->frame);
    weft_json_integer(json, "time_ns", death->time_ns);
    weft_json_text(json, "signal", death->signal);
    weft_json_text(json, "address", address);
    weft_json_text(json, "thread", death->thread);
    weft_json_text(json, "fiber", note->fiber);
    weft_json_text(json, "channel", death->channel);
    weft_json_text(json, "zone", death->zone);
    weft_json_text(json, "function", death->function);
    weft_json_text(json, "message", note->words);
}

static void write_death_stack(const weft_death_note *note, weft_json_writer *json) {
    weft_json_open(json, "stack", '[');
    for (const weft_death_call *call = note->calls; call < note->calls + note->call_count; call++) {
        weft_json_new_line(json);
        weft_json_open(json, NULL, '{');
        weft_json_text(json, "function", call->function);
        weft_json_text(json, "file", call->file);
        weft_json_count(json, "line", call->line);
        weft_json_text(json, "module", call->module);
        weft_json_count(json, "count", call->repeats + 1);
        weft_json_close(json, '}');
    }
    weft_json_close(json, ']');
}

static void write_last_messages(const weft_last_messages *messages, weft_json_writer *json) {
    weft_json_open(json, "messages", '[');
    for (size_t i = 0; i < weft_last_message_count(messages); i++) {
        const weft_last_message *message = weft_last_message_at(messages, i);
        weft_json_new_line(json);
        weft_json_open(json, NULL, '{');
        weft_json_integer(json, "time_ns", message->time);
        weft_json_count(json, "frame", message->frame);
        weft_json_text(json, "severity", weft_severity_name(message->style));
        weft_json_text(json, "track", message->track);
        weft_json_text(json, "text", message->text);
        weft_json_close(json, '}');
    }
    weft_json_close(json, ']');
}

static void write_last_places(const weft_last_moments *moments, const weft_catalog *catalog,
                              weft_json_writer *json) {
    weft_buffer doing = {.memory = json->text.memory};
    weft_json_open(json, "tracks", '[');
    for (size_t i = 0; i < moments->places.count; i++) {
        const weft_last_place *place = &moments->places.items[i];
        weft_track_name room;
        doing.bytes.count = 0;
        weft_last_place_tell(moments, place, catalog, &doing);
        weft_json_new_line(json);
        weft_json_open(json, NULL, '{');
        weft_json_text(json, "name", weft_track_label(catalog, &place->track, &room));
        weft_json_text(json, "kind", weft_track_kind_name(place->track.kind));
        weft_json_text(json, "zones", place->path);
        weft_json_text(json, "doing", weft_buffer_text(&doing));
        weft_json_close(json, '}');
    }
    weft_json_close(json, ']');
    json->text.failed |= doing.failed;
    weft_buffer_release(&doing);
}

bool weft_death_write_json(const weft_recording *recording, weft_memory *memory,
                           weft_json_writer *json) {
    weft_death death;
    if (!weft_recording_death(recording, &death)) {
        return false;
    }
    if (death.kind == WEFT_DEATH_NONE) {
        return true;
    }
    weft_last_moments moments = {0};
    const bool read = weft_last_moments_read(recording, memory, &moments);
    if (read) {
        weft_json_open(json, "death", '{');
        write_death_facts(&death, &recording->black_box->note, json);
        write_death_stack(&recording->black_box->note, json);
        write_last_messages(&moments.messages, json);
        write_last_places(&moments, recording->history->catalog, json);
        weft_json_close(json, '}');
    }
    weft_last_moments_release(&moments, memory);
    return read;
}
