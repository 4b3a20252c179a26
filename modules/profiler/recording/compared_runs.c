// Finds each section's partners, compares them, and gathers the reasons against a pass.
#include "recording/compared_runs.h"

#include "base/error.h"

static size_t earlier_visits(const weft_run_profile *run, size_t index) {
    const char *name = weft_run_section_name(run, &run->sections.items[index]);
    size_t earlier = 0;
    for (size_t i = 0; i < index; i++) {
        earlier += strcmp(weft_run_section_name(run, &run->sections.items[i]), name) == 0;
    }
    return earlier;
}

// Sections of one name go in order. One that is past the other run's last goes with that, so that a
// level that was reloaded is compared with the level as it was.
static const weft_run_section *partner_in(const weft_compared_runs *self,
                                          const weft_run_profile *run, size_t index) {
    const weft_run_profile *lead = self->runs[1];
    const weft_run_section *section = &lead->sections.items[index];
    const char *name = weft_run_section_name(lead, section);
    if (run == lead) {
        return section;
    }
    if (lead->sections.count == 1 && run->sections.count == 1) {
        return run->sections.items;
    }
    if (lead->sections.count == 1 && !*name) {
        return run->sections.count ? &run->sections.items[run->sections.count - 1] : NULL;
    }
    return weft_run_profile_find(run, name,
                                 self->is_one_section ? SIZE_MAX : earlier_visits(lead, index));
}

static void end_reason(weft_compared_runs *self) {
    weft_buffer_append(&self->reasons, "", 1);
}

static void doubt_section(weft_compared_runs *self, const weft_run_profile *run, const char *name) {
    weft_buffer_printf(&self->reasons, "%s has no frames of the section \"%s\"",
                       weft_run_profile_name(run), name);
    end_reason(self);
}

// Sections of one name are of one level, whichever level a run ended in.
static void check_names(weft_compared_runs *self, weft_compared_section *section,
                        const char *other_name) {
    weft_comparison *comparison = &section->comparison;
    weft_comparison_check_program(comparison, self->details);
    if (!other_name && *section->name) {
        return;
    }
    if (!weft_comparison_check_level(comparison, self->details)) {
        return;
    }
    if (other_name && *other_name && *section->name) {
        weft_comparison_mark_unlike(comparison);
        weft_comparison_add_reason(comparison, "the runs are not of one section: \"%s\" and \"%s\"",
                                   other_name, section->name);
    }
}

static bool every_run_has_partner(weft_compared_runs *self, size_t index) {
    const weft_run_profile *lead = self->runs[1];
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < self->run_counts[side]; i++) {
            if (!partner_in(self, &self->runs[side][i], index)) {
                doubt_section(self, &self->runs[side][i],
                              weft_run_section_name(lead, &lead->sections.items[index]));
                return false;
            }
        }
    }
    return true;
}

static bool compare_section(weft_compared_runs *self, size_t index, double least_percent) {
    weft_memory *memory = self->reasons.memory;
    const weft_run_profile *lead = self->runs[1];
    const weft_compared_section empty = {
        .name = weft_run_section_name(lead, &lead->sections.items[index])};
    if (!weft_array_append(memory, &self->sections, empty)) {
        return weft_fail("cannot compare: out of memory");
    }
    weft_compared_section *section = &self->sections.items[self->sections.count - 1];
    const char *other_name = NULL;
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < self->run_counts[side]; i++) {
            const weft_run_section *partner = partner_in(self, &self->runs[side][i], index);
            const char *name = weft_run_section_name(&self->runs[side][i], partner);
            other_name = strcmp(name, section->name) == 0 ? other_name : name;
            section->ranges[side] = i ? section->ranges[side] : partner->range;
            if (!weft_array_append(memory, &section->profiles, partner->profile)) {
                return weft_fail("cannot compare: out of memory");
            }
        }
    }
    const weft_runs before = {section->profiles.items, self->run_counts[0]};
    const weft_runs after = {before.items + before.count, self->run_counts[1]};
    if (!weft_compare_runs(&section->comparison, memory, before, after, least_percent)) {
        return false;
    }
    check_names(self, section, other_name);
    return true;
}

static bool lacks_frames_asked_for(const weft_compared_runs *self, const weft_run_profile *run) {
    const weft_run_section *partner =
        self->is_one_section && run != self->runs[1] ? partner_in(self, run, 0) : NULL;
    return partner ? weft_coverage_lacks(&run->coverage, partner->whole)
                   : run->coverage.holes.count > 0;
}

// Frames that the run lacks, and sections of it that nothing is compared with.
static void doubt_run(weft_compared_runs *self, const weft_run_profile *run) {
    const weft_run_profile *lead = self->runs[1];
    if (lacks_frames_asked_for(self, run)) {
        weft_buffer_printf(&self->reasons, "in %s, ", weft_run_profile_name(run));
        weft_coverage_describe(&run->coverage, &self->reasons);
        end_reason(self);
    }
    if (self->is_one_section || run->sections.count == 1) {
        return;
    }
    const bool is_undivided = lead->sections.count == 1 && weft_run_profile_find(lead, "", 0);
    for (size_t i = 0; i < run->sections.count; i++) {
        const char *name = weft_run_section_name(run, &run->sections.items[i]);
        const size_t earlier = earlier_visits(run, i);
        const weft_run_section *partner = weft_run_profile_find(lead, name, earlier);
        if (is_undivided ? i + 1 < run->sections.count : !partner && !earlier) {
            doubt_section(self, lead, name);
        } else if (!is_undivided && partner &&
                   earlier_visits(lead, (size_t)(partner - lead->sections.items)) + 1 == earlier) {
            weft_buffer_printf(&self->reasons, "%s has fewer sections called \"%s\" than %s has",
                               weft_run_profile_name(lead), name, weft_run_profile_name(run));
            end_reason(self);
        }
    }
}

static int severity_of(weft_outcome outcome) {
    return outcome == WEFT_FAILED ? 2 : outcome == WEFT_CANNOT_TELL;
}

static void conclude_section(weft_compared_runs *self, size_t index) {
    const weft_compared_section *section = &self->sections.items[index];
    const weft_buffer *reasons = &section->comparison.reasons;
    const weft_outcome outcome = weft_comparison_outcome_of(&section->comparison);
    if (severity_of(outcome) >= severity_of(self->outcome)) {
        self->outcome = outcome;
        self->deciding = index;
    }
    self->reasons.failed |= reasons->failed;
    for (const char *reason = NULL; (reason = weft_next_reason(reasons, reason));) {
        if (self->runs[1]->sections.count > 1) {
            weft_buffer_printf(&self->reasons, "in \"%s\", ", section->name);
        }
        weft_buffer_append(&self->reasons, reason, strlen(reason) + 1);
    }
}

bool weft_compared_runs_judge(weft_compared_runs *self, weft_memory *memory, double least_percent) {
    self->reasons.memory = memory;
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < self->run_counts[side]; i++) {
            weft_side_details_add(&self->details[side], &self->runs[side][i].details);
            doubt_run(self, &self->runs[side][i]);
        }
    }
    for (size_t i = 0; i < self->runs[1]->sections.count; i++) {
        if (!every_run_has_partner(self, i)) {
            continue;
        }
        if (!compare_section(self, i, least_percent)) {
            return false;
        }
        conclude_section(self, self->sections.count - 1);
    }
    if (self->outcome == WEFT_PASSED && self->reasons.bytes.count) {
        self->outcome = WEFT_CANNOT_TELL;
    }
    return !self->reasons.failed || weft_fail("cannot compare: out of memory");
}

void weft_compared_runs_release(weft_compared_runs *self) {
    for (size_t i = 0; i < self->sections.count; i++) {
        weft_comparison_release(&self->sections.items[i].comparison);
        weft_array_release(self->reasons.memory, &self->sections.items[i].profiles);
    }
    weft_array_release(self->reasons.memory, &self->sections);
    weft_buffer_release(&self->reasons);
}
