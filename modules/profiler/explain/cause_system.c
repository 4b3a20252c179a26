// Lays context switches and samples along the critical path, and charges them to its causes.
#include "explain/cause_system.h"

#include "base/text.h"
#include "query/cpu_time.h"
#include "query/flame.h"

enum { FUNCTIONS_WEIGHED = 32, FEWEST_SAMPLES_TOLD = 4 };

typedef struct cause_evidence {
    uint32_t site, depth; // canonical; both 0 outside any zone
    weft_run longest_preemption;
    uint32_t samples;
    struct {
        uint32_t site, count;
    } functions[FUNCTIONS_WEIGHED];
} cause_evidence;

typedef struct system_inquiry {
    weft_findings *findings;
    const weft_catalog *catalog;
    const weft_block *block;
    const weft_track *track;
    bool waiting; // the stretch is a marked wait, in which sleep is no news
    cause_evidence evidence[WEFT_MAX_CAUSES];
} system_inquiry;

// The index of the cause that is the innermost of those open at this time, or their count.
static size_t cause_open_at(const system_inquiry *inquiry, int64_t time) {
    const size_t count = inquiry->findings->cause_count;
    size_t found = count;
    for (size_t i = 0; i < count; i++) {
        const cause_evidence *evidence = &inquiry->evidence[i];
        const uint32_t open =
            weft_zone_open_at(inquiry->block, inquiry->track, WEFT_MAX(evidence->depth, 1), time);
        if (!inquiry->findings->places[i].span.gpu &&
            weft_catalog_canonical(inquiry->catalog, open) == evidence->site &&
            (found == count || evidence->depth > inquiry->evidence[found].depth)) {
            found = i;
        }
    }
    return found;
}

// No zone begins or ends while its thread is off the CPU, so any moment of the run tells its zone.
static void charge_run_to_cause(void *context, const weft_run *run) {
    system_inquiry *inquiry = context;
    const bool preempted = run->how.state == WEFT_RUN_PREEMPTED;
    if (!preempted && (run->how.state != WEFT_RUN_ASLEEP || inquiry->waiting)) {
        return;
    }
    const int64_t ns = run->end - run->begin;
    inquiry->findings->preempted_ns += preempted ? ns : 0;
    const size_t index = cause_open_at(inquiry, run->begin + ns / 2);
    if (index < inquiry->findings->cause_count) {
        weft_cause *cause = &inquiry->findings->causes[index];
        weft_run *longest = &inquiry->evidence[index].longest_preemption;
        *(preempted ? &cause->preempted_ns : &cause->asleep_ns) += ns;
        *longest = preempted && ns > longest->end - longest->begin ? *run : *longest;
    }
}

// With more functions than there is room for, the one with the fewest samples makes way.
static void weigh_function(cause_evidence *evidence, uint32_t site) {
    size_t at = 0;
    for (size_t i = 0; i < FUNCTIONS_WEIGHED && evidence->functions[at].site != site; i++) {
        if (evidence->functions[i].site == site ||
            evidence->functions[i].count < evidence->functions[at].count) {
            at = i;
        }
    }
    evidence->functions[at].count =
        evidence->functions[at].site == site ? evidence->functions[at].count + 1 : 1;
    evidence->functions[at].site = site;
}

static void charge_samples_to_causes(system_inquiry *inquiry, int64_t begin, int64_t end) {
    const weft_system_data *data = inquiry->block->system;
    const weft_stacks *stacks = &inquiry->catalog->stacks;
    for (uint32_t i = 0; i < data->sample_count; i++) {
        const weft_sample *sample = &weft_system_samples(data)[i];
        const size_t index = sample->time >= begin && sample->time < end &&
                                     weft_running_track(inquiry->block, sample->track,
                                                        sample->time) == inquiry->track
                                 ? cause_open_at(inquiry, sample->time)
                                 : WEFT_MAX_CAUSES;
        if (index < inquiry->findings->cause_count) {
            const uint32_t top = weft_stack_top(stacks, sample->stack);
            inquiry->evidence[index].samples++;
            if (top) {
                weigh_function(
                    &inquiry->evidence[index],
                    weft_catalog_canonical(inquiry->catalog, weft_stacks_frame(stacks, top).site));
            }
        }
    }
}

// `usual` is the zone's time in the frame to compare with. Only what goes beyond that is told.
static void tell_time_off_cpu(weft_buffer *out, weft_cause *cause, const cause_evidence *evidence,
                              const weft_snapshot *snapshot, weft_run_times usual) {
    const int64_t preempted = WEFT_MAX(cause->preempted_ns - usual.ns[WEFT_RUN_PREEMPTED], 0);
    const int64_t asleep = WEFT_MAX(cause->asleep_ns - usual.ns[WEFT_RUN_ASLEEP], 0);
    if (preempted > cause->extra_ns / 8) {
        const weft_run *run = &evidence->longest_preemption;
        const char *other = weft_core_occupant(snapshot, run->how.core, run->begin, run->end);
        weft_buffer_printf(out, ", preempted for %s%s%s",
                           weft_format_duration(cause->preempted_ns).text, other ? " by " : "",
                           other ? other : "");
    }
    if (asleep > cause->extra_ns / 8) {
        weft_buffer_printf(out, ", asleep for %s", weft_format_duration(cause->asleep_ns).text);
    }
    if (preempted + asleep > cause->extra_ns / 2) {
        cause->bound = WEFT_BOUND_WAITING;
    }
}

static void tell_hottest_function(weft_buffer *out, const cause_evidence *evidence,
                                  const weft_catalog *catalog) {
    for (size_t i = 0; i < FUNCTIONS_WEIGHED; i++) {
        const uint32_t count = evidence->functions[i].count;
        if (count >= FEWEST_SAMPLES_TOLD && count > evidence->samples / 2) {
            weft_buffer_printf(out, "; %u of %u samples were in %s", (unsigned)count,
                               (unsigned)evidence->samples,
                               weft_catalog_shown(catalog, evidence->functions[i].site));
        }
    }
}

static cause_evidence evidence_of_place(const weft_snapshot *snapshot, weft_span_place place) {
    if (!place.depth || place.gpu) {
        return (cause_evidence){0};
    }
    const weft_block *block = snapshot->blocks.items[place.block];
    const weft_spans spans =
        weft_block_column(block, weft_block_track(block, place.track), place.depth);
    const uint32_t site = weft_span_site(&spans.items[place.index]);
    return (cause_evidence){.site = weft_catalog_canonical(snapshot->catalog, site),
                            .depth = place.depth};
}

// False if no part of the path was traced.
static bool gather_system_evidence(system_inquiry *inquiry, const weft_snapshot *snapshot) {
    const weft_path *path = &inquiry->findings->path;
    bool traced = false;
    for (size_t i = 0; i < inquiry->findings->cause_count; i++) {
        inquiry->evidence[i] = evidence_of_place(snapshot, inquiry->findings->places[i].span);
    }
    for (size_t i = 0; i < path->stretches.count; i++) {
        const weft_path_stretch *stretch = &path->stretches.items[i];
        const weft_block *block = stretch->gpu ? NULL : snapshot->blocks.items[stretch->block];
        if (!block || !block->system) {
            continue;
        }
        // A thread that is outside any zone may have no track in the block.
        const weft_track absent = {.id = stretch->track};
        inquiry->block = block;
        inquiry->track = weft_block_track(block, stretch->track);
        inquiry->waiting = stretch->delay != WEFT_DELAY_NONE;
        weft_track_runs(block, inquiry->track ? inquiry->track : &absent, stretch->begin,
                        stretch->end, charge_run_to_cause, inquiry);
        if (inquiry->track) {
            charge_samples_to_causes(inquiry, stretch->begin, stretch->end);
        }
        traced = true;
    }
    return traced;
}

bool weft_findings_add_system(weft_findings *findings, weft_memory *memory,
                              const weft_snapshot *snapshot, size_t usual_frame) {
    system_inquiry inquiry = {.findings = findings, .catalog = snapshot->catalog};
    findings->preempted_ns = 0;
    if (!gather_system_evidence(&inquiry, snapshot)) {
        return true;
    }
    weft_cpu_report usual = {0};
    weft_buffer text = {.memory = memory};
    const bool compared =
        usual_frame == SIZE_MAX ||
        weft_cpu_report_make((weft_frames){snapshot, usual_frame, 1}, memory, &usual);
    for (size_t i = 0; compared && i < findings->cause_count; i++) {
        weft_cause *cause = &findings->causes[i];
        const cause_evidence *evidence = &inquiry.evidence[i];
        text.bytes.count = 0;
        weft_buffer_printf(&text, "%s", cause->text);
        tell_time_off_cpu(&text, cause, evidence, snapshot,
                          weft_cpu_report_zone(&usual, evidence->site));
        if (cause->bound != WEFT_BOUND_WAITING || !(cause->preempted_ns + cause->asleep_ns)) {
            tell_hottest_function(&text, evidence, snapshot->catalog);
        }
        weft_text_copy(cause->text, sizeof cause->text, weft_buffer_text(&text));
    }
    const bool told = compared && !text.failed;
    weft_buffer_release(&text);
    weft_cpu_report_release(&usual, memory);
    return told;
}
