// The lines that follow a death's own sentence: the stack, what came before, and the other threads.
#include "recording/last_moments.h"

#include "base/error.h"
#include "base/text.h"
#include "query/events.h"

#include <inttypes.h>

enum { CALLS_TOLD = 8, MESSAGES_TOLD = 5, HITCHES_TOLD = 3, PLACES_TOLD = 16 };

typedef struct death_story {
    const weft_recording *recording;
    weft_death death;
    weft_last_moments moments;
    weft_buffer text;
    size_t line; // where the one in hand begins
} death_story;

// Names and messages are the program's, and must not move a terminal's cursor or break a line.
static void end_story_line(death_story *story) {
    for (size_t i = story->line; i < story->text.bytes.count; i++) {
        char *at = &story->text.bytes.items[i];
        *at = (char)((unsigned char)*at < ' ' || *at == 0x7f ? '?' : *at);
    }
    weft_buffer_append(&story->text, "\n", 1);
    story->line = story->text.bytes.count;
}

static void add_story_line(death_story *story, const char *text) {
    weft_buffer_printf(&story->text, "%s", text);
    end_story_line(story);
}

// Of the calls inside the program's innermost function, only the first and the last are told.
static void tell_crash_stack(death_story *story, const weft_death_note *note) {
    const size_t own = story->death.call;
    size_t told = 0;
    for (size_t i = 0; i < note->call_count && told < CALLS_TOLD; i++) {
        const weft_death_call *call = &note->calls[i];
        if (i && i + 1 < own) {
            continue;
        }
        if (!told++) {
            add_story_line(story, "Stack:");
        }
        weft_buffer_printf(&story->text, "  %s", call->function);
        if (call->line) {
            weft_buffer_printf(&story->text, " (%s:%" PRIu32 ")", weft_short_path(call->file),
                               call->line);
        } else if (*call->module && *call->function != '[') {
            weft_buffer_printf(&story->text, " (%s)", call->module);
        }
        if (call->repeats) {
            weft_buffer_printf(&story->text, ", %" PRIu32 " times", call->repeats + 1);
        }
        weft_buffer_printf(&story->text, "%s", !i && own > 2 ? ", through others from" : "");
        end_story_line(story);
    }
}

static void put_time_before(death_story *story, int64_t time) {
    weft_buffer_printf(&story->text, "  %s before: ",
                       weft_format_duration(WEFT_MAX(story->death.time_ns - time, 0)).text);
}

static void tell_last_messages(death_story *story) {
    const size_t count = weft_last_message_count(&story->moments.messages);
    if (count) {
        add_story_line(story, "Last messages:");
    }
    for (size_t i = count - WEFT_MIN(count, MESSAGES_TOLD); i < count; i++) {
        const weft_last_message *message = weft_last_message_at(&story->moments.messages, i);
        put_time_before(story, message->time);
        weft_buffer_printf(&story->text, "%s [%s, %s]", message->text,
                           weft_severity_name(message->style), message->track);
        end_story_line(story);
    }
}

static void tell_last_hitches(death_story *story) {
    weft_hitch_array hitches = {0};
    story->text.failed |=
        !weft_recording_hitches(story->recording, (weft_range){0}, story->text.memory, &hitches);
    if (hitches.count) {
        add_story_line(story, "Last hitches:");
    }
    for (size_t i = hitches.count - WEFT_MIN(hitches.count, HITCHES_TOLD); i < hitches.count; i++) {
        const weft_hitch *hitch = &hitches.items[i];
        put_time_before(story, hitch->begin_ns + hitch->duration_ns);
        weft_buffer_printf(&story->text, "frame %" PRIu64 " took %s", hitch->frame,
                           weft_format_duration(hitch->duration_ns).text);
        end_story_line(story);
    }
    weft_array_release(story->text.memory, &hitches);
}

static bool place_is_worth_telling(const weft_last_place *place) {
    return place->zone || place->lock || place->was_seen;
}

static void tell_last_places(death_story *story) {
    const weft_catalog *catalog = story->recording->history->catalog;
    size_t count = 0;
    for (size_t i = 0; i < story->moments.places.count; i++) {
        const weft_last_place *place = &story->moments.places.items[i];
        if (!place_is_worth_telling(place) || ++count > PLACES_TOLD) {
            continue;
        }
        if (count == 1) {
            add_story_line(story, "Threads and fibers:");
        }
        weft_track_name room;
        weft_buffer_printf(&story->text, "  %s: %s; ",
                           weft_track_label(catalog, &place->track, &room),
                           place->zone ? place->path : "outside any zone");
        const size_t before = story->text.bytes.count;
        weft_last_place_tell(&story->moments, place, catalog, &story->text);
        story->text.bytes.count -= story->text.bytes.count == before && !story->text.failed ? 2 : 0;
        end_story_line(story);
    }
    if (count > PLACES_TOLD) {
        weft_buffer_printf(&story->text, "  and %zu more, which `weft explain --json` lists",
                           count - PLACES_TOLD);
        end_story_line(story);
    }
}

static void tell_death_story(death_story *story, const weft_findings *findings) {
    const weft_death_note *note = &story->recording->black_box->note;
    if (findings->verdict == WEFT_VERDICT_DEADLOCK) {
        weft_buffer_printf(&story->text, "The cycle: %s.", findings->causes->text);
        end_story_line(story);
    }
    if (strstr(note->path, " > ")) {
        weft_buffer_printf(&story->text, "Zones: %s", note->path);
        end_story_line(story);
    }
    tell_crash_stack(story, note);
    tell_last_messages(story);
    tell_last_hitches(story);
    tell_last_places(story);
}

// Whole lines only, with room left for the frame's own summary.
static void store_death_story(death_story *story, weft_findings *findings) {
    const size_t room = sizeof findings->death - sizeof findings->summary - 1;
    while (
        story->text.bytes.count > room ||
        (story->text.bytes.count && story->text.bytes.items[story->text.bytes.count - 1] != '\n')) {
        story->line = --story->text.bytes.count;
    }
    findings->death_says_all = findings->verdict != WEFT_VERDICT_FOUND;
    if (!findings->death_says_all) {
        add_story_line(story, findings->summary);
    }
    weft_text_copy(findings->death, sizeof findings->death,
                   story->text.failed ? "" : weft_buffer_text(&story->text));
    weft_text_copy(findings->summary, sizeof findings->summary, story->death.text);
}

bool weft_findings_add_death(weft_findings *findings, const weft_recording *recording,
                             weft_memory *memory) {
    if (!recording->black_box ||
        findings->frame + 1 != weft_recording_extent(recording).end_frame) {
        return true;
    }
    death_story story = {.recording = recording, .text.memory = memory};
    bool told = weft_recording_death(recording, &story.death);
    if (!told || story.death.kind == WEFT_DEATH_NONE) {
        return told;
    }
    told = weft_last_moments_read(recording, memory, &story.moments);
    if (told) {
        tell_death_story(&story, findings);
        store_death_story(&story, findings);
        told = !story.text.failed || weft_fail("cannot explain the death: out of memory");
    }
    weft_buffer_release(&story.text);
    weft_last_moments_release(&story.moments, memory);
    return told;
}
