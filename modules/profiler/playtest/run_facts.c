// Reads a run's identity, build and machine from a capture's details.
#include "playtest/run_facts.h"

#include "base/error.h"
#include "recording/death_note.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ID_DIGITS = 16 };

const char *weft_capture_detail(const weft_capture *capture, const char *key) {
    const char *value = weft_details_get(&capture->details, key);
    return value ? value : "";
}

weft_short_text weft_format_id(uint64_t id) {
    weft_short_text out;
    snprintf(out.text, sizeof out.text, "%016" PRIx64, id);
    return out;
}

static uint64_t hash_more(uint64_t hash, const char *bytes, size_t size) {
    const uint64_t both[] = {hash, weft_text_hash(bytes, size)};
    return weft_text_hash((const char *)both, sizeof both);
}

// A stream may have grown since it was opened.
bool weft_capture_hash(const weft_capture *capture, uint64_t *out) {
    FILE *file = weft_file_open(capture->path, &(uint64_t){0});
    if (!file) {
        return false;
    }
    char bytes[1 << 16];
    uint64_t left = capture->file_size;
    for (*out = 0; left;) {
        const size_t size = (size_t)WEFT_MIN(left, sizeof bytes);
        if (fread(bytes, 1, size, file) != size) {
            break;
        }
        *out = hash_more(*out, bytes, size);
        left -= size;
    }
    fclose(file);
    return !left || weft_fail("cannot read %s again: it has changed", capture->path);
}

// Release 1.0 wrote no id, but took the date once in a run. An imported capture has neither.
bool weft_capture_identify_run(const weft_capture *capture, uint64_t *run) {
    static const char *const lasting[] = {"run_id", "date",  "program", "system",
                                          "cpu",    "cores", "compiler"};
    const char *id = weft_capture_detail(capture, "run_id");
    if (strlen(id) == ID_DIGITS && strspn(id, "0123456789abcdef") == ID_DIGITS) {
        *run = strtoull(id, NULL, 16);
        return true;
    }
    if (!*weft_capture_detail(capture, "date")) {
        return weft_capture_hash(capture, run);
    }
    *run = 0;
    for (size_t i = 0; i < WEFT_COUNT_OF(lasting); i++) {
        const char *value = weft_capture_detail(capture, lasting[i]);
        *run = hash_more(*run, value, strlen(value));
    }
    return true;
}

// A capture has no host's name unless the program gives one, so like machines count as one.
static void describe_machine(const weft_capture *capture, char *out, size_t size) {
    static const char *const parts[] = {"cpu", "cores", "gpu", "system"};
    size_t length = weft_text_copy(out, size, weft_capture_detail(capture, "machine"));
    if (length) {
        return;
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(parts); i++) {
        const char *value = weft_capture_detail(capture, parts[i]);
        const bool is_count = strcmp(parts[i], "cores") == 0;
        const char *unit = !is_count ? "" : strcmp(value, "1") == 0 ? " core" : " cores";
        if (*value) {
            length += (size_t)snprintf(out + length, size - length, "%s%s%s", length ? ", " : "",
                                       value, unit);
        }
    }
}

// A kill from outside comes at any moment, so where it found the program is no cause.
static void name_death(const weft_death *death, char *out, size_t size) {
    const bool has_place = death->kind != WEFT_DEATH_KILLED;
    const bool has_zone = has_place && *death->zone;
    const bool has_function = has_place && *death->function;
    const bool is_fault = death->kind == WEFT_DEATH_FAULT && *death->signal;
    snprintf(out, size, "%s%s%s%s%s%s%s%s",
             is_fault ? death->signal : weft_death_kind_name(death->kind), has_zone ? " in " : "",
             has_zone ? death->channel : "", has_zone ? "/" : "", has_zone ? death->zone : "",
             has_function ? " (" : "", has_function ? death->function : "",
             has_function ? ")" : "");
}

static bool read_death(const weft_capture *capture, weft_run_facts *out) {
    if (!weft_recording_death(&capture->recording, &out->death)) {
        return false;
    }
    out->death_cause[0] = 0;
    if (out->death.is_running) {
        out->death.kind = WEFT_DEATH_NONE;
    }
    if (out->death.kind != WEFT_DEATH_NONE) {
        name_death(&out->death, out->death_cause, sizeof out->death_cause);
    }
    return true;
}

static bool read_ending(const weft_capture *capture, weft_run_facts *out) {
    const int64_t most_lost_to_kill_ns = 1000000000;
    const weft_recording *recording = &capture->recording;
    const uint64_t end = weft_recording_extent(recording).end_frame;
    const weft_range last = {.first_frame = end - (end > 0), .end_frame = end};
    weft_snapshot snapshot = {0};
    const bool pinned = weft_recording_pin_outline(recording, &snapshot, last, WEFT_NO_FRAMES);
    out->end_ns = snapshot.frames.count ? snapshot.frames.items->end : 0;
    weft_snapshot_release(&snapshot);
    const bool may_be_copy = out->death.kind >= WEFT_DEATH_KILLED &&
                             !(capture->black_box->note.flags & WEFT_NOTE_STALLED);
    out->dead_by_ns = may_be_copy ? out->end_ns + most_lost_to_kill_ns : INT64_MAX;
    return pinned;
}

bool weft_run_facts_read(const weft_capture *capture, weft_run_facts *out) {
    out->build = weft_capture_detail(capture, "build");
    describe_machine(capture, out->machine, sizeof out->machine);
    return read_death(capture, out) && read_ending(capture, out);
}
