// What the commands that print figures share. Functions that fail set the error.
#pragma once

#include "cli/files.h"
#include "reports/zone_rows.h"

// The statistics of each section that was asked for, with the zones that --channel, --track, --sort
// and --top choose.
typedef struct section_figures {
    const input *input;
    weft_zone_listing listing; // its part is the section's
    weft_statistics section;
    weft_statistics all; // of every section together, once it has been asked for and they are done
} section_figures;

// Calls `show` for each section in order. With no frames, that is once, for a section named "".
// `figures` starts zeroed. Release it in any case.
bool figures_of_sections(section_figures *figures, const input *input, const arguments *arguments,
                         bool with_all, bool (*show)(section_figures *figures, void *context),
                         void *context);
// After figures_of_sections with `with_all`.
weft_statistics *figures_of_all(section_figures *figures);
void figures_release(section_figures *figures);

// Reads --channel, --sort and --top, and refuses a --channel or --track that matches none.
bool figures_choose_zones(const input *input, const arguments *arguments, weft_zone_listing *out);
// Refuses a --track that matches none.
bool figures_check_track(const input *input, const char *pattern);

// After a failure: if the memory limit was the cause, the error says how to raise it. Returns
// false.
bool figures_name_memory_limit(const input *input);

// Ends the outermost object, and prints it.
bool figures_json_print(weft_json_writer *json);
