// A playtest as text, JSON, CSV or a web page. Each appends to `out`, and sets the error on
// failure.
#pragma once

#include "playtest/playtest.h"
#include "reports/rows.h"

bool weft_playtest_as_text(const weft_playtest *playtest, weft_buffer *out);
bool weft_playtest_as_json(const weft_playtest *playtest, weft_buffer *out);
bool weft_playtest_as_csv(const weft_playtest *playtest, weft_buffer *out);
// It names files with ~ for the home folder, so call weft_home_find first.
bool weft_playtest_as_html(const weft_playtest *playtest, weft_buffer *out);

// {"file", "error"} of each, as the array "bad_files".
void weft_bad_files_write_json(const weft_capture_list *list, weft_json_writer *json);

// ---- For the printers ------------------------------------------------------------------------

// "sections", "builds" and "machines".
extern const char *const weft_facet_names[WEFT_FACETS];
// A sentence or two on what was read, with no newline. It holds nothing from the files.
void weft_playtest_describe(const weft_playtest *playtest, weft_buffer *out);
// The name of a section, build or machine for people, even if it is empty.
const char *weft_facet_label(const weft_playtest *playtest, const weft_incident_sum *part);
// To follow the name of its frame: ", one of 3 slow frames that lost 90.0 ms", or "" for one alone.
typedef struct weft_incident_words {
    char text[80];
} weft_incident_words;
weft_incident_words weft_incident_extent(const weft_incident *incident);
// A group's part of the time lost, or of the deaths, from 0 to 1.
double weft_group_share(const weft_cause_ranking *ranking, const weft_cause_group *group);
