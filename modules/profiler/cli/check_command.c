// weft check: a capture against its budgets.
#include "base/error.h"
#include "cli/figures.h"
#include "cli/junit.h"
#include "cli/terminal.h"
#include "script/budget_file.h"

#include <inttypes.h>

typedef struct checking {
    const arguments *arguments;
    input input;
    weft_limit_list limits;
    weft_budget_check check;
} checking;

static void json_budget(weft_json_writer *json, const weft_limit *limit,
                        const weft_budget_result *result) {
    const bool plot = limit->kind == WEFT_BUDGET_PLOT;
    weft_json_new_line(json);
    weft_json_open(json, NULL, '{');
    weft_json_text(json, "kind", weft_budget_kind_name(limit->kind));
    weft_json_text(json, "name", limit->name);
    weft_json_count(json, "line", (uint64_t)limit->line);
    weft_json_number(json, "percentile", limit->percentile);
    weft_json_text(json, "result", !result->frames ? "no_match" : result->broken ? "broken" : "ok");
    weft_json_number(json, plot ? "limit" : "limit_ns", limit->limit);
    weft_json_count(json, "frames", result->frames);
    if (result->frames) {
        weft_json_number(json, plot ? "measured" : "measured_ns", result->value);
        weft_json_count(json, "frames_over", result->frames_over);
        weft_json_number(json, plot ? "worst" : "worst_ns", result->worst);
        weft_json_count(json, "worst_frame", result->worst_frame);
    }
    weft_json_close(json, '}');
}

static bool print_check(const checking *self) {
    weft_json_writer json = {.text.memory = self->input.memory};
    if (!self->arguments->given[OPTION_JSON]) {
        weft_budget_check_print(&self->check, &self->limits, &json.text);
        return terminal_print(&json.text);
    }
    weft_json_open(&json, NULL, '{');
    weft_json_flag(&json, "passed", !self->check.broken && !self->check.unmatched);
    weft_json_count(&json, "frames", self->check.frames);
    weft_json_count(&json, "frames_left_out", self->check.frames_left_out);
    weft_json_open(&json, "budgets", '[');
    for (size_t i = 0; i < self->limits.count; i++) {
        json_budget(&json, &self->limits.items[i], &self->check.results.items[i]);
    }
    weft_json_close(&json, ']');
    return figures_json_print(&json);
}

static bool write_junit_file(const checking *self, const char *path) {
    weft_buffer xml = {.memory = self->input.memory};
    junit_write(&xml, self->arguments->given[OPTION_BUDGETS], &self->limits, &self->check);
    const bool written = xml.failed ? input_lacks_memory(&self->input)
                                    : weft_file_write(path, xml.bytes.items, xml.bytes.count);
    weft_buffer_release(&xml);
    return written;
}

static bool all_budgets_match(const checking *self) {
    for (size_t i = 0; i < self->limits.count; i++) {
        const weft_limit *limit = &self->limits.items[i];
        if (!self->check.results.items[i].frames) {
            return weft_fail("%s:%d: the budget for %s matches nothing in %s",
                             self->arguments->given[OPTION_BUDGETS], limit->line, limit->name,
                             self->input.path);
        }
    }
    return true;
}

static bool check_capture(checking *self) {
    const char *junit = self->arguments->given[OPTION_JUNIT];
    if (!weft_budgets_check(&self->check, self->input.memory, self->input.frames, &self->limits)) {
        return input_lacks_memory(&self->input);
    }
    if (!self->check.frames) {
        return weft_fail("%s has no frame to check; frame 0, excused frames and one that had not "
                         "ended are left out",
                         self->input.path);
    }
    input_warn(&self->input);
    const uint64_t first = self->input.snapshot.frames.items[0].number;
    if (first > 1 && !self->arguments->given[OPTION_FRAMES]) {
        terminal_say("warning: %s begins at frame %" PRIu64 ", so earlier frames are not checked",
                     self->input.path, first);
    }
    return print_check(self) && (!junit || write_junit_file(self, junit)) &&
           all_budgets_match(self);
}

static bool read_budgets(checking *self, weft_memory *memory) {
    const char *path = self->arguments->given[OPTION_BUDGETS];
    const char *junit = self->arguments->given[OPTION_JUNIT];
    if (!path) {
        return weft_fail("check needs --budgets and a file of them");
    }
    return (!junit ||
            (output_is_not(junit, path) && output_is_not(junit, self->arguments->files[0]))) &&
           weft_budget_file_load(memory, path, &self->limits) &&
           (self->limits.count ||
            weft_fail("%s has no budgets, so nothing would be checked", path));
}

static int run_check(const arguments *arguments) {
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    checking self = {.arguments = arguments};
    const bool checked = read_budgets(&self, &memory) &&
                         input_open(&self.input, arguments, arguments->files[0]) &&
                         check_capture(&self);
    const bool broken = self.check.broken;
    weft_budget_check_release(&self.check, self.input.memory);
    input_close(&self.input);
    weft_array_release(&memory, &self.limits);
    return !checked ? STATUS_BAD_INPUT : broken ? STATUS_CHECK_FAILED : STATUS_FINE;
}

const command check_command = {
    .name = "check",
    .usage = "FILE.weft --budgets FILE.lua [OPTIONS]",
    .summary = "test a capture against budgets",
    .description =
        "Tests frames, zones, channels and plots against budgets, and exits with 1 if any is\n"
        "broken. A budget that matches nothing is an error, with status 2. Frame 0 and excused\n"
        "frames are left out. A budget file looks like this:\n\n"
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
