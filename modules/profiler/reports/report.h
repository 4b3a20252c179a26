// Reports: named tables of figures, which the console, Lua and the command all print from the same
// rows. docs/developing.md shows how to add one.
#pragma once

#include "recording/recording.h"
#include "reports/rows.h"

// What a report's function is given.
typedef struct weft_report_run {
    const weft_recording *recording;
    const weft_catalog *catalog; // the recording's
    weft_range range;
    const char *section; // the name that was asked for, or NULL
    weft_memory *memory;
    weft_rows *rows;
} weft_report_run;

typedef enum weft_report_scope {
    // It runs for each section, which gets a table of its own. Its range has both ends.
    WEFT_EACH_SECTION,
    // It runs once, with the range and the name that were asked for. Its rows name their section.
    WEFT_ACROSS_SECTIONS,
    // It is not about frames, so it runs once, with a zeroed range.
    WEFT_WHOLE_RECORDING,
} weft_report_scope;

typedef struct weft_report {
    const char *name;
    const char *help;
    const weft_field *fields;
    // Adds the rows. It walks the range, which may not fit in memory. Sets the error on failure.
    bool (*run)(const weft_report_run *run);
    weft_report_scope scope;
} weft_report;

// Every report, in the order that they are listed. X(locks) stands for `weft_report_locks`.
// clang-format off
#define WEFT_REPORTS(X) \
    X(zones) \
    X(frames) \
    X(hitches) \
    X(slow_periods) \
    X(sections) \
    X(counters) \
    X(plots) \
    X(frame_sets) \
    X(marks) \
    X(locks) \
    X(blocked) \
    X(memory) \
    X(allocations) \
    X(jobs) \
    X(flows) \
    X(thread_use) \
    X(parallelism) \
    X(serial_phases) \
    X(cpu_time) \
    X(threads) \
    X(functions) \
    X(problems)
// clang-format on

#define WEFT_DECLARE_REPORT(name) extern const weft_report weft_report_##name;
WEFT_REPORTS(WEFT_DECLARE_REPORT)

// NULL past the last, or for an unknown name.
const weft_report *weft_report_at(size_t index);
const weft_report *weft_report_find(const char *name);

// Sets the error, and returns false.
bool weft_report_lacks_memory(void);

// ---- Printing one ----------------------------------------------------------------------------

// The functions that take one set the error on failure.
typedef struct weft_report_request {
    const weft_report *report;
    const weft_recording *recording;
    weft_range range;    // by its ends; zeroed for every frame
    const char *section; // only the sections of this name; NULL for all
    weft_memory *memory;
    uint64_t most_rows; // in each table; 0 for no limit
    weft_drain *drain;  // or NULL
} weft_report_request;

// A report's fields as data. With WEFT_EACH_SECTION, "section" and "section_first_frame" follow its
// own: the section's name, and the frame that tells it from others of that name.
typedef struct weft_report_fields {
    weft_field items[WEFT_MAX_TABLE_COLUMNS + 1];
} weft_report_fields;
weft_report_fields weft_report_fields_of(const weft_report *report);

// Adds the rows of every section to `rows`, which has those fields, and finishes it.
bool weft_report_add_rows(const weft_report_request *request, weft_rows *rows);
// Appends the tables, each under a line on what it covers.
bool weft_report_print(const weft_report_request *request, weft_buffer *out);

// Adds "name", "first_frame" and "last_frame" of each section that the request covers, and finishes
// `rows`.
extern const weft_field weft_part_fields[];
bool weft_report_add_parts(const weft_report_request *request, weft_rows *rows);
// One row, with "first_frame" and "last_frame" of them all, which are absent with no frames.
extern const weft_field weft_extent_fields[];
bool weft_report_add_extent(const weft_report_request *request, weft_rows *rows);

// A row for each report, with its "name" and "help". It finishes `rows`.
extern const weft_field weft_report_list_fields[];
bool weft_reports_add_list(weft_rows *rows);

// One past the last frame that has ended.
uint64_t weft_end_of_ended_frames(const weft_recording *recording);
// The last frame of a range that has both ends. One that has not ended counts only if it is alone.
uint64_t weft_last_frame_of(const weft_recording *recording, weft_range range);
// Appends a line such as: Section "caverns", frames 120-299.
void weft_part_describe(const weft_recording *recording, const weft_part *part, weft_buffer *out);
