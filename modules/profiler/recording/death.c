// Works out a run's death from its black box's note, or with no signal from how its frames end.
#include "recording/death.h"

#include "base/error.h"
#include "base/text.h"
#include "query/common_function.h"
#include "query/flame.h"
#include "query/sightings.h"
#include "recording/hung_frame.h"
#include "recording/last_moments.h"

#include <inttypes.h>
#include <stdio.h>

// A frame that is this long may be in a deadlock.
#define LEAST_DEADLOCK_NS INT64_C(250000000)

enum { DEATH_NAME_BYTES = 80 };

#define COPY_TEXT(field, text) weft_text_copy(field, sizeof(field), text)

typedef struct death_case {
    const weft_recording *recording;
    const weft_death_note *note;
    weft_memory *memory;
    weft_snapshot snapshot;
    size_t index; // of the last frame
    const weft_frame_info *frame;
    const weft_block *last_block;
    char shown_zone[DEATH_NAME_BYTES], deadlocked[128];
    bool is_inferred; // the deadlock is
    bool is_idle;     // the zone is
    weft_death *out;
} death_case;

const char *weft_death_kind_name(weft_death_kind kind) {
    static const char *const names[WEFT_DEATH_KINDS] = {
        "none", "fault", "stack_overflow", "abort", "exception", "killed", "hang", "deadlock"};
    return names[kind];
}

// ---- Where -----------------------------------------------------------------------------------

// A thread with no zone open may have been left out of the last blocks.
static void place_by_blocks(death_case *self, uint32_t thread) {
    const weft_catalog *catalog = self->snapshot.catalog;
    const weft_block *block = self->last_block;
    const weft_track *own = NULL;
    for (size_t i = self->snapshot.blocks.count; i-- > 0 && !own;) {
        own = weft_block_track(self->snapshot.blocks.items[i], thread);
    }
    weft_track_name room;
    COPY_TEXT(self->out->thread, own ? weft_track_label(catalog, own, &room) : "");
    const weft_track *running = weft_running_track(block, thread, block->end - 1);
    own = weft_block_track(block, thread);
    uint32_t zone = running ? weft_zones_left_open(catalog, block, running, NULL, 0) : 0;
    zone = zone || !own ? zone : weft_zones_left_open(catalog, block, own, NULL, 0);
    COPY_TEXT(self->out->channel, weft_catalog_site(catalog, zone)->source.channel);
    COPY_TEXT(self->out->zone, weft_catalog_name(catalog, zone));
    COPY_TEXT(self->shown_zone, weft_catalog_shown(catalog, zone));
    self->is_idle = weft_site_is_idle(catalog, zone);
}

// With no frames, it is the first thread that is in a zone.
static uint32_t thread_of_frames(const death_case *self) {
    for (size_t i = self->index + 1; i-- > 0;) {
        if (self->snapshot.frames.items[i].track) {
            return self->snapshot.frames.items[i].track;
        }
    }
    const weft_block *block = self->last_block;
    uint32_t first = 0;
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        const bool is_in_zone = weft_zones_left_open(self->snapshot.catalog, block, track, NULL, 0);
        if (track->kind == WEFT_TRACK_THREAD && is_in_zone && (!first || track->id < first)) {
            first = track->id;
        }
    }
    return first;
}

static void find_function_of_hang(death_case *self, uint32_t thread) {
    const weft_catalog *catalog = self->snapshot.catalog;
    weft_sighting_list looks = {0};
    uint32_t stack = 0;
    const bool listed =
        weft_sightings_list((weft_frames){&self->snapshot, self->index, 1}, self->memory, &looks);
    for (size_t i = 0; listed && i < looks.count; i++) {
        const weft_sighting *look = &looks.items[i];
        const bool has_stack =
            look->track == thread && weft_stack_top(&catalog->stacks, look->stack);
        stack = has_stack ? look->stack : stack;
    }
    weft_array_release(self->memory, &looks);
    COPY_TEXT(self->out->function,
              weft_catalog_shown(catalog, weft_stacks_common_function(catalog, &stack, 1).site));
}

static bool call_is_programs(const weft_death_call *call) {
    const weft_source source = {
        .name = call->function, .file = call->file, .function = call->module};
    return !weft_code_is_system(&source, call->function) &&
           !strstr(call->file, "modules/profiler/");
}

// Code with no name, as in a driver, gives way to a caller that has a line.
static void find_function_of_crash(death_case *self) {
    const weft_death_note *note = self->note;
    const weft_death_call *found = NULL;
    for (const weft_death_call *call = note->calls; call < note->calls + note->call_count; call++) {
        if (call_is_programs(call) && (!found || (*found->function == '[' && call->line))) {
            found = call;
        }
    }
    found = found ? found : note->calls;
    self->out->call = (size_t)(found - note->calls);
    COPY_TEXT(self->out->function, found->function);
    const char *call = strstr(found->function, "operator()");
    if (found->line && call && (call == found->function || strstr(found->function, "{lambda"))) {
        snprintf(self->out->function, sizeof self->out->function, "a lambda at %s:%" PRIu32,
                 weft_short_path(found->file), found->line);
    }
}

// ---- How -------------------------------------------------------------------------------------

static void read_crash(death_case *self) {
    const weft_death_note *note = self->note;
    weft_death *out = self->out;
    out->kind = note->kind;
    out->is_running = false; // a crash reporter may still be at work
    COPY_TEXT(out->signal, note->signal);
    find_function_of_crash(self);
    place_by_blocks(self, note->track);
    if (*note->thread) {
        COPY_TEXT(out->thread, note->thread);
    }
    if (!*out->thread) {
        snprintf(out->thread, sizeof out->thread, "unnamed thread %" PRIu64, note->os_thread);
    }
    if (!(note->flags & WEFT_NOTE_HAS_PLACE)) { // the blocks end too soon to tell
        out->channel[0] = out->zone[0] = 0;
        return;
    }
    out->frame = note->frame;
    out->time_ns = note->time_ns;
    if (strcmp(out->zone, note->zone) != 0) {
        COPY_TEXT(self->shown_zone, note->zone);
    }
    COPY_TEXT(out->channel, note->channel);
    COPY_TEXT(out->zone, note->zone);
}

static bool look_for_deadlock(death_case *self) {
    weft_findings *findings = weft_memory_allocate_zeroed(self->memory, sizeof *findings);
    if (!findings) {
        return weft_fail("cannot tell how the run died: out of memory");
    }
    const bool made = weft_findings_make(findings, self->memory, &self->snapshot, self->index);
    if (made && findings->verdict == WEFT_VERDICT_DEADLOCK) {
        self->out->kind = WEFT_DEATH_DEADLOCK;
        self->is_inferred = findings->causes->source == WEFT_BASIS_INFERRED;
        COPY_TEXT(self->deadlocked, findings->deadlocked);
    }
    weft_findings_release(findings, self->memory);
    weft_memory_release(self->memory, findings, sizeof *findings);
    return made;
}

static bool read_silence(death_case *self) {
    const weft_frame_info *frame = self->frame;
    const int64_t open_ns = frame->open ? frame->end - frame->begin : 0;
    const uint32_t thread = thread_of_frames(self);
    uint64_t number;
    const bool hung = (frame->number && !frame->excused && open_ns >= WEFT_HUNG_ANYWHERE_NS) ||
                      weft_recording_ends_hung(self->recording, &number);
    place_by_blocks(self, thread);
    self->out->kind = hung && !self->is_idle ? WEFT_DEATH_HANG : WEFT_DEATH_KILLED;
    find_function_of_hang(self, thread);
    return open_ns < LEAST_DEADLOCK_NS || look_for_deadlock(self);
}

// ---- In words --------------------------------------------------------------------------------

static void put_death_name(const char *before, const char *name, weft_buffer *text) {
    const size_t length = weft_text_length_within(name, DEATH_NAME_BYTES);
    if (length) {
        weft_buffer_printf(text, "%s%.*s%s", before, (int)length, name, name[length] ? "..." : "");
    }
}

static void tell_death_place(const death_case *self, bool is_known, weft_buffer *text) {
    const weft_death *death = self->out;
    if (*death->zone) {
        weft_buffer_printf(text, " in %s/%s", death->channel, self->shown_zone);
    } else if (is_known) {
        weft_buffer_printf(text, " outside any zone");
    }
    put_death_name(", in ", death->function, text);
}

static void tell_death_time(const death_case *self, weft_buffer *text) {
    const char *section = self->out->section;
    weft_buffer_printf(text, " frame %" PRIu64, self->out->frame);
    put_death_name(" of section \"", section, text);
    weft_buffer_printf(text, "%s", *section ? "\"" : "");
}

static void tell_crash(const death_case *self, weft_buffer *text) {
    static const char *const causes[] = {"", "a fault", "a stack overflow", "an abort",
                                         "an uncaught exception"};
    const weft_death_note *note = self->note;
    const bool was_sent = note->kind == WEFT_DEATH_FAULT && note->flags & WEFT_NOTE_SENT;
    weft_buffer_printf(text, "The program died of %s (%s",
                       was_sent ? "a signal that was sent to it" : causes[note->kind],
                       note->signal);
    if (note->kind == WEFT_DEATH_FAULT && note->flags & WEFT_NOTE_HAS_ADDRESS) {
        weft_buffer_printf(text, " at address 0x%" PRIx64, note->address);
    }
    weft_buffer_printf(text, ")");
    tell_death_place(self, note->flags & WEFT_NOTE_HAS_PLACE, text);
    put_death_name(*note->fiber ? ", in fiber " : "", note->fiber, text);
    put_death_name(*note->fiber ? " on " : ", on ", self->out->thread, text);
    weft_buffer_printf(text, ", in");
    tell_death_time(self, text);
    weft_buffer_printf(text, "%s%s", *note->words ? ": " : "", note->words);
}

static void tell_hang(const death_case *self, weft_buffer *text) {
    const weft_death *death = self->out;
    weft_buffer_printf(text, "The program %s for %s", death->is_running ? "has hung" : "hung",
                       weft_format_duration(self->frame->end - self->frame->begin).text);
    tell_death_place(self, true, text);
    put_death_name(", on ", death->thread, text);
    weft_buffer_printf(text, ", in");
    tell_death_time(self, text);
    if (death->kind == WEFT_DEATH_DEADLOCK) {
        weft_buffer_printf(text, ", %sbecause of a deadlock of %s",
                           self->is_inferred ? "probably " : "", self->deadlocked);
    }
    weft_buffer_printf(text, ", and %s", death->is_running ? "is still running" : "was killed");
}

static void tell_kill(const death_case *self, weft_buffer *text) {
    weft_buffer_printf(text, "The program was killed with no warning, as by SIGKILL or for lack of "
                             "memory. It was last seen");
    if (*self->out->zone) {
        tell_death_place(self, true, text);
        put_death_name(", on ", self->out->thread, text);
        weft_buffer_printf(text, ",");
    }
    weft_buffer_printf(text, self->frame->open ? " in" : " at the end of");
    tell_death_time(self, text);
    const int64_t ns = self->frame->end - self->frame->begin;
    if (self->frame->open && ns >= WEFT_HUNG_ANYWHERE_NS) {
        weft_buffer_printf(text, ", which had lasted %s", weft_format_duration(ns).text);
    }
}

static bool tell_death(const death_case *self) {
    weft_death *out = self->out;
    weft_buffer text = {.memory = self->memory};
    (out->kind <= WEFT_DEATH_EXCEPTION ? tell_crash
     : out->kind == WEFT_DEATH_KILLED  ? tell_kill
                                       : tell_hang)(self, &text);
    const bool has_stop = text.bytes.count && text.bytes.items[text.bytes.count - 1] == '.';
    weft_buffer_printf(&text, "%s", has_stop ? "" : ".");
    if (self->note->flags & WEFT_NOTE_STALLED) {
        weft_buffer_printf(&text,
                           " The black box had failed to write, so later frames may be missing.");
    }
    COPY_TEXT(out->text, weft_buffer_text(&text));
    for (char *at = out->text; *at; at++) { // names must not move a terminal's cursor
        *at = (char)((unsigned char)*at < ' ' || *at == 0x7f ? '?' : *at);
    }
    const bool told = !text.failed;
    weft_buffer_release(&text);
    return told || weft_fail("cannot tell how the run died: out of memory");
}

static bool read_death(death_case *self) {
    weft_death *out = self->out;
    self->frame = &self->snapshot.frames.items[self->index];
    self->last_block =
        self->snapshot.blocks.items[self->frame->first_block + self->frame->block_count - 1];
    out->is_running = self->recording->black_box->is_running;
    out->frame = self->frame->number;
    out->time_ns = self->frame->end;
    if (self->note->kind != WEFT_DEATH_NONE) {
        read_crash(self);
    } else if (!read_silence(self)) {
        return false;
    }
    if (out->is_running && out->kind == WEFT_DEATH_KILLED) {
        *out = (weft_death){.is_running = true, .section = ""};
        return true;
    }
    if (out->frame <= self->frame->number + 1) { // or another section may have begun unseen
        out->section = weft_sections_at(&self->recording->history->sections, out->frame).name;
    }
    return tell_death(self);
}

bool weft_recording_death(const weft_recording *recording, weft_death *out) {
    const uint64_t end = weft_recording_extent(recording).end_frame;
    *out = (weft_death){.section = ""};
    if (!recording->black_box || recording->black_box->note.flags & WEFT_NOTE_OUTLIVED || !end) {
        return true;
    }
    death_case self = {recording, &recording->black_box->note, recording->history->memory,
                       .out = out};
    const bool read = weft_recording_pin_frame(recording, &self.snapshot, end - 1, &self.index) &&
                      read_death(&self);
    weft_snapshot_release(&self.snapshot);
    return read;
}

bool weft_recording_ends_in_death(const weft_recording *recording, uint64_t *frame) {
    weft_death death;
    if (!weft_recording_death(recording, &death) || death.kind == WEFT_DEATH_NONE) {
        return false;
    }
    *frame = weft_recording_extent(recording).end_frame - 1;
    return true;
}
