// Typed rows, and the printers that every surface shares. Whoever has figures adds rows, and does
// not know whether they become a table, JSON, CSV or Lua tables (script/lua_rows.h):
//   const weft_field fields[] = {WEFT_FIELD("name", TEXT), WEFT_FIELD("wait_ns", DURATION), {0}};
//   weft_rows rows = weft_rows_as_table(fields, &out);
//   WEFT_ADD_ROW(&rows, weft_text_cell(name), weft_integer_cell(wait_ns));
//   if (!weft_rows_finish(&rows)) ...
#pragma once

#include "base/text.h"
#include "reports/json_writer.h"
#include "reports/table.h"

// What a column holds, and so how a table spells it. Any of the numeric ones takes a count, an
// integer or a number.
typedef enum weft_field_type {
    WEFT_AS_TEXT,
    WEFT_AS_FLAG,
    WEFT_AS_COUNT,
    WEFT_AS_INTEGER,
    WEFT_AS_NUMBER,
    WEFT_AS_DURATION, // nanoseconds; its key ends in "_ns"
    WEFT_AS_BYTES,
} weft_field_type;

// A column. A list of them ends with a zeroed one, and has at most WEFT_MAX_TABLE_COLUMNS others.
typedef struct weft_field {
    const char *key;
    weft_field_type type;
    const char *heading; // in a table; NULL for the key without "_ns", and "" to leave it out
} weft_field;
// WEFT_FIELD("total_ns", DURATION), or WEFT_FIELD("total_ns", DURATION, .heading = "in all").
#define WEFT_FIELD(name, ...) \
    { .key = (name), .type = WEFT_AS_##__VA_ARGS__ }

typedef enum weft_cell_kind {
    WEFT_CELL_ABSENT, // "-" in a table, null in JSON, empty in CSV and nil in Lua
    WEFT_CELL_TEXT,
    WEFT_CELL_FLAG,
    WEFT_CELL_COUNT,
    WEFT_CELL_INTEGER,
    WEFT_CELL_NUMBER, // JSON and CSV have only finite ones, and take the others as absent
} weft_cell_kind;

// Its texts need last only until its row has been added.
typedef struct weft_cell {
    weft_cell_kind kind;
    union {
        const char *text;
        bool flag;
        uint64_t count;
        int64_t integer;
        double number;
    };
    const char *shown; // what a table shows in place of the value, or NULL
} weft_cell;

static inline weft_cell weft_absent_cell(void) {
    return (weft_cell){.kind = WEFT_CELL_ABSENT};
}

static inline weft_cell weft_text_cell(const char *text) {
    return (weft_cell){.kind = WEFT_CELL_TEXT, .text = text};
}

static inline weft_cell weft_flag_cell(bool flag) {
    return (weft_cell){.kind = WEFT_CELL_FLAG, .flag = flag};
}

static inline weft_cell weft_count_cell(uint64_t count) {
    return (weft_cell){.kind = WEFT_CELL_COUNT, .count = count};
}

static inline weft_cell weft_integer_cell(int64_t integer) {
    return (weft_cell){.kind = WEFT_CELL_INTEGER, .integer = integer};
}

static inline weft_cell weft_number_cell(double number) {
    return (weft_cell){.kind = WEFT_CELL_NUMBER, .number = number};
}

static inline weft_cell weft_cell_if(bool present, weft_cell cell) {
    return present ? cell : weft_absent_cell();
}

static inline weft_cell weft_cell_shown_as(weft_cell cell, const char *shown) {
    cell.shown = shown;
    return cell;
}

// Writes out and empties a buffer. To stop the rows, it sets the error and is false.
typedef bool weft_drain(weft_buffer *text);

// Where rows go. A printer is `put`, with `end` if it needs one.
typedef struct weft_rows weft_rows;
struct weft_rows {
    const weft_field *fields;
    bool (*put)(weft_rows *rows, const weft_cell *cells); // false, with the error set, to stop
    void (*end)(weft_rows *rows);
    void *context;
    weft_buffer *out; // NULL unless it prints text
    weft_table table; // an aligned table's rows that are not yet in `out`
    // The caller may set these before the first row:
    uint64_t most;     // later rows are only counted; 0 for no limit
    weft_drain *drain; // gets `out` as it fills, so that any number of rows fit in memory
    // And read these:
    uint64_t count; // added so far
    bool failed;
};

// Starts with the headings. It ends with "(none)", or with how many rows were past `most`.
weft_rows weft_rows_as_table(const weft_field *fields, weft_buffer *out);
// Each row is an object, on a line of its own, in the array that is open in `json`.
weft_rows weft_rows_as_json(const weft_field *fields, weft_json_writer *json);
// One row, whose keys go into the object that is open in `json`.
weft_rows weft_row_as_json_keys(const weft_field *fields, weft_json_writer *json);
// RFC 4180, starting with the keys. Flags are 1 or 0. Text that a spreadsheet would run as a
// formula gets an apostrophe in front.
weft_rows weft_rows_as_csv(const weft_field *fields, weft_buffer *out);

// Takes a cell for each field. False, with the error set, once the rows have failed: then the
// caller may stop early, or carry on and leave it to weft_rows_finish.
bool weft_rows_add(weft_rows *rows, const weft_cell *cells, size_t count);
#define WEFT_ADD_ROW(rows, ...)                           \
    weft_rows_add(rows, (const weft_cell[]){__VA_ARGS__}, \
                  sizeof((const weft_cell[]){__VA_ARGS__}) / sizeof(weft_cell))

// Call it in any case. False, with the error set, if the rows failed.
bool weft_rows_finish(weft_rows *rows);

size_t weft_field_count(const weft_field *fields);
// Any numeric cell's value, rounded if it is whole and beyond 2^53.
double weft_cell_number(const weft_cell *cell);
// A numeric cell with all its digits, as JSON and CSV spell it. "" if it is absent or not finite.
weft_short_text weft_cell_digits(const weft_cell *cell);
