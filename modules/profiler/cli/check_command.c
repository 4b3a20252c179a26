// weft check: a capture against its budgets.
#include "base/error.h"
#include "base/privacy.h"
#include "cli/figures.h"
#include "cli/junit.h"
#include "cli/terminal.h"
#include "reports/gate_report.h"
#include "saving/whole_run.h"
#include "script/budget_file.h"

typedef struct checking {
    const arguments *arguments;
    weft_memory memory;
    weft_limit_list limits;
    input input;
    weft_gate gate;
} checking;

static bool print_check(checking *self) {
    weft_json_writer json = {.text.memory = &self->memory};
    if (!self->arguments->given[OPTION_JSON]) {
        weft_gate_print(&self->gate, &json.text);
        return terminal_print(&json.text);
    }
    weft_json_open(&json, NULL, '{');
    weft_gate_as_json(&self->gate, &json);
    return figures_json_print(&json);
}

static bool write_junit_file(checking *self, const char *path) {
    const char *budgets = self->arguments->given[OPTION_BUDGETS];
    weft_buffer xml = {.memory = &self->memory};
    char names[2][WEFT_PATH_SIZE];
    weft_home_find();
    for (int i = 0; i < 2; i++) {
        weft_text_copy(names[i], sizeof names[i], budgets && !i ? budgets : self->input.path);
        weft_privacy_hide(names[i], WEFT_SECRET_CERTAIN);
    }
    junit_write(&xml, names[0], names[1], &self->gate);
    const bool written = xml.failed ? weft_fail("cannot write %s: out of memory", path)
                                    : weft_file_write(path, xml.bytes.items, xml.bytes.count);
    weft_buffer_release(&xml);
    return written;
}

// Sets the error to the first reason why the gate cannot tell.
static void blame_what_was_not_seen(checking *self) {
    const char *budgets = self->arguments->given[OPTION_BUDGETS];
    const weft_gate *gate = &self->gate;
    const weft_gate_row *row = gate->rows.items;
    weft_buffer why = {.memory = &self->memory};
    if (gate->coverage.holes.count) {
        weft_coverage_describe(&gate->coverage, &why);
        weft_fail("cannot tell whether %s passes: %s", self->input.path, weft_buffer_text(&why));
        weft_buffer_release(&why);
        return;
    }
    while (row->verdict == WEFT_GATE_OK) {
        row++;
    }
    if (budgets) {
        weft_buffer_printf(&why, "%s:%d: ", budgets, row->limit.line);
    }
    weft_fail("%sthe budget for %s %s in %s", weft_buffer_text(&why), row->limit.name,
              row->verdict == WEFT_GATE_NO_MATCH ? "matches nothing"
              : row->result.was_muted            ? "had its zone muted"
                                                 : "had its channel off",
              self->input.path);
    weft_buffer_release(&why);
}

static bool check_capture(checking *self) {
    const input *input = &self->input;
    const char *junit = self->arguments->given[OPTION_JUNIT];
    const weft_gate *gate = &self->gate;
    const weft_gate_request request = {input->recording, input->range, input->section,
                                       self->limits.count ? &self->limits : NULL};
    if (!weft_gate_check(&self->gate, &self->memory, &request)) {
        return false;
    }
    if (!gate->rows.count && gate->frames) {
        return weft_fail(
            "%s has no budgets of its own, so check needs --budgets and a file of them",
            input->path);
    }
    if (!gate->rows.count && !gate->coverage.holes.count) {
        return weft_fail("%s has no frame to check; frame 0, excused frames and one that had not "
                         "ended are left out",
                         input->path);
    }
    if (!print_check(self)) {
        return false;
    }
    return !junit || write_junit_file(self, junit);
}

static bool read_budgets(checking *self) {
    const char *path = self->arguments->given[OPTION_BUDGETS];
    const char *junit = self->arguments->given[OPTION_JUNIT];
    if (junit && !output_is_not(junit, self->arguments->files[0])) {
        return false;
    }
    if (junit && !output_is_possible(junit, WEFT_FILE_OTHER)) {
        return false;
    }
    if (!path) {
        return true;
    }
    if (junit && !output_is_not(junit, path)) {
        return false;
    }
    if (!weft_budget_file_load(&self->memory, path, &self->limits)) {
        return false;
    }
    return self->limits.count || weft_fail("%s has no budgets, so nothing would be checked", path);
}

static weft_outcome run_gate(checking *self) {
    if (!read_budgets(self)) {
        return WEFT_CANNOT_TELL;
    }
    if (!weft_whole_run_is_latest(self->arguments->files[0])) {
        return WEFT_CANNOT_TELL;
    }
    if (!input_open(&self->input, self->arguments, self->arguments->files[0])) {
        return WEFT_CANNOT_TELL;
    }
    if (!check_capture(self)) {
        return WEFT_CANNOT_TELL;
    }
    if (self->gate.outcome == WEFT_CANNOT_TELL) {
        blame_what_was_not_seen(self);
    }
    return self->gate.outcome;
}

static int run_check(const arguments *arguments) {
    checking self = {.arguments = arguments};
    weft_memory_init(&self.memory, NULL, SIZE_MAX);
    const weft_outcome outcome = run_gate(&self);
    weft_gate_release(&self.gate, &self.memory);
    input_close(&self.input);
    weft_array_release(&self.memory, &self.limits);
    return (int)outcome;
}

const command check_command = {
    .name = "check",
    .usage = "FILE.weft [--budgets FILE.lua] [OPTIONS]",
    .summary = "test a capture against budgets",
    .description =
        "Tests each section's frames, zones, channels and plots against budgets: those of a file,\n"
        "or else those that the section had when it was recorded. It exits with 0 if all are "
        "kept,\n"
        "with 1 if any is broken, and with 2 if it cannot tell, as when frames are missing or a\n"
        "budget matches nothing. Frame 0 and excused frames are left out. A file looks like "
        "this:\n\n"
        "  return {\n"
        "    version = 1,\n"
        "    frame_ms = { p99 = 16.7, max = 33.3 },\n"
        "    zone_ms = { [\"physics/broadphase\"] = 2 },  -- a number alone is the maximum\n"
        "    channel_ms = { ai = { p95 = 3 } },\n"
        "    plots = { [\"draw calls\"] = 200 },\n"
        "  }",
    .file_count = 1,
    .options = 1 << OPTION_BUDGETS | 1 << OPTION_JUNIT | 1 << OPTION_FRAMES,
    .run = run_check,
};
