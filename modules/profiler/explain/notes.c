// The sentences that follow an explanation.
#include "explain/notes.h"

#include "base/text.h"
#include "explain/deadlock.h"
#include "history/mutes.h"

enum { FEW_BASELINE_FRAMES = 5, CHANNELS_NAMED = 4, OWN_SHARE_TOLD = 10 };

static const char *text_of_caveat(unsigned caveat) {
    switch (caveat) {
    case WEFT_CAVEAT_GAP:
        return "Events were lost in this frame, so the true cause may be missing.";
    case WEFT_CAVEAT_OPEN:
        return "This frame had not ended.";
    case WEFT_CAVEAT_FEW_FRAMES:
        return "There are fewer than 5 frames to compare with.";
    case WEFT_CAVEAT_GPU_PENDING:
        return "The GPU's results for this frame had not arrived.";
    case WEFT_CAVEAT_GPU_LOST:
        return "Some of the GPU's results for this frame were lost.";
    case WEFT_CAVEAT_UNMARKED:
        return "Over a quarter of the path is outside any zone: mark more of it.";
    case WEFT_CAVEAT_THREAD_GUESSED:
        return "The recording does not say which thread ends frames, so that was inferred.";
    case WEFT_CAVEAT_MUTED:
        return "Zones were muted in this frame or those near it. Their time counts as that of the "
               "zones around them.";
    case WEFT_CAVEAT_UNNAMED:
        return "The watcher's stacks are still being named. Explain it again for their functions.";
    case WEFT_CAVEAT_START_UP:
        return "Frame 0 takes in the program's start-up.";
    default:
        return "This frame was excused, as for a level load or a stop of the whole process.";
    }
}

static unsigned caveats_of(const weft_findings *findings, const weft_frame_info *frame) {
    const bool few = findings->baseline_frames && findings->baseline_frames < FEW_BASELINE_FRAMES;
    const bool unmarked =
        findings->path.state_ns[WEFT_STRETCH_UNKNOWN] > (frame->end - frame->begin) / 4;
    return (frame->gap || frame->headless ? WEFT_CAVEAT_GAP : 0) |
           (frame->open ? WEFT_CAVEAT_OPEN : 0) | (few ? WEFT_CAVEAT_FEW_FRAMES : 0) |
           (frame->gpu_state == WEFT_GPU_PENDING ? WEFT_CAVEAT_GPU_PENDING : 0) |
           (frame->gpu_state == WEFT_GPU_LOST ? WEFT_CAVEAT_GPU_LOST : 0) |
           (unmarked ? WEFT_CAVEAT_UNMARKED : 0) |
           (!frame->track && !frame->open && findings->path.track ? WEFT_CAVEAT_THREAD_GUESSED
                                                                  : 0) |
           (!frame->number ? WEFT_CAVEAT_START_UP : 0) | (frame->excused ? WEFT_CAVEAT_EXCUSED : 0);
}

static bool has_unnamed_stack(const weft_clues *clues) {
    for (size_t i = 0; i < clues->sightings.count; i++) {
        if (weft_stack_is_pending(&clues->snapshot->catalog->stacks,
                                  clues->sightings.items[i].stack)) {
            return true;
        }
    }
    return false;
}

// Empties `text`.
static void add_note(weft_findings *findings, weft_buffer *text) {
    if (text->bytes.count && findings->note_count < WEFT_MAX_NOTES) {
        weft_text_copy(findings->notes[findings->note_count++], sizeof *findings->notes,
                       weft_buffer_text(text));
    }
    text->bytes.count = 0;
}

static void tell_channels_off(const weft_snapshot *snapshot, uint64_t frame, weft_buffer *out) {
    uint32_t named[CHANNELS_NAMED];
    size_t count = 0;
    const uint32_t channels = weft_catalog_channel_count(snapshot->catalog);
    for (uint32_t channel = 0; channel < channels && count <= CHANNELS_NAMED; channel++) {
        if (weft_switches_next_off(&snapshot->history->switches, frame, channel).first != frame ||
            strcmp(weft_catalog_channel_name(snapshot->catalog, channel), WEFT_OWN_CHANNEL) == 0) {
            continue;
        }
        if (count < CHANNELS_NAMED) {
            named[count] = channel;
        }
        count++;
    }
    if (!count) {
        return;
    }
    weft_buffer_printf(out, "The channel%s", count > 1 ? "s" : "");
    for (size_t i = 0; i < WEFT_MIN(count, CHANNELS_NAMED); i++) {
        const char *name = weft_catalog_channel_name(snapshot->catalog, named[i]);
        weft_buffer_printf(out, "%s \"%.*s\"",
                           !i               ? ""
                           : i + 1 == count ? " and"
                                            : ",",
                           (int)weft_text_length_within(name, 48), name);
    }
    weft_buffer_printf(out, "%s off, so the true cause may be missing.",
                       count > CHANNELS_NAMED ? " and others were"
                       : count > 1            ? " were"
                                              : " was");
}

static void add_own_time(weft_findings *findings, const weft_inquiry *inquiry, weft_buffer *text) {
    const bool matters = findings->verdict != WEFT_VERDICT_USUAL && inquiry->own_ns > 0 &&
                         inquiry->own_ns >= inquiry->excess_ns / OWN_SHARE_TOLD;
    findings->own_ns = matters ? inquiry->own_ns : 0;
    findings->own_zone =
        matters ? weft_catalog_site(inquiry->snapshot->catalog, inquiry->own_site) : NULL;
    if (matters) {
        weft_buffer_printf(text, "Weft itself added %s, mostly in " WEFT_OWN_CHANNEL "/%s%s.",
                           weft_format_duration(findings->own_ns).text,
                           weft_site_shown(findings->own_zone),
                           findings->own_zone->kind == WEFT_SITE_GPU_ZONE ? " on the GPU" : "");
    }
    add_note(findings, text);
}

static void add_deadlock(weft_findings *findings, const weft_inquiry *inquiry, weft_buffer *text) {
    findings->deadlocked[0] = 0;
    if (!weft_deadlock_first(&inquiry->inference)) {
        return;
    }
    weft_deadlock_name_threads(&inquiry->inference, text);
    weft_text_copy(findings->deadlocked, sizeof findings->deadlocked, weft_buffer_text(text));
    text->bytes.count = 0;
    if (findings->verdict != WEFT_VERDICT_DEADLOCK) {
        weft_buffer_printf(text, "There is a deadlock: ");
        weft_deadlock_tell(&inquiry->inference, text);
        weft_buffer_printf(text, ".");
    }
    add_note(findings, text);
}

bool weft_findings_add_notes(weft_findings *findings, const weft_inquiry *inquiry) {
    weft_buffer text = {.memory = inquiry->memory};
    weft_track_name room;
    weft_text_copy(findings->thread, sizeof findings->thread,
                   weft_clues_track_name(&inquiry->clues, findings->path.track, &room));
    findings->caveats = caveats_of(findings, inquiry->clues.frame);
    const weft_range compared =
        weft_frames_range(weft_frames_to_explain(inquiry->snapshot, inquiry->clues.index));
    findings->caveats |=
        weft_mutes_any(inquiry->snapshot->history, compared) ? WEFT_CAVEAT_MUTED : 0;
    findings->caveats |= has_unnamed_stack(&inquiry->clues) ? WEFT_CAVEAT_UNNAMED : 0;
    findings->note_count = 0;
    add_deadlock(findings, inquiry, &text);
    for (unsigned caveat = 1; caveat <= WEFT_CAVEAT_LAST; caveat <<= 1) {
        if (findings->caveats & caveat) {
            weft_buffer_printf(&text, "%s", text_of_caveat(caveat));
            add_note(findings, &text);
        }
    }
    tell_channels_off(inquiry->snapshot, findings->frame, &text);
    add_note(findings, &text);
    add_own_time(findings, inquiry, &text);
    weft_findings_headline(findings, &text);
    weft_text_copy(findings->summary, sizeof findings->summary, weft_buffer_text(&text));
    const bool told = !text.failed;
    weft_buffer_release(&text);
    return told;
}
