// The hitches and deaths of many captures, grouped by cause and ranked. It reads the files run by
// run, and keeps a run's hitches only until they have been added up.
#pragma once

#include "playtest/capture_batch.h"
#include "playtest/name_pool.h"

enum { WEFT_MOST_SLOW_FRAMES = (1 << 23) - 1 };

typedef enum weft_facet { WEFT_SECTIONS, WEFT_BUILDS, WEFT_MACHINES, WEFT_FACETS } weft_facet;

// A hitch or a death, as one file has it.
typedef struct weft_incident {
    // In one run, two that share either are the same. A death has 0, and its file's `dead_by_ns`.
    int64_t begin_ns, onset_ns;
    int64_t lost_ns;
    uint64_t frame; // to explain
    uint32_t file;
    uint32_t cause, facets[WEFT_FACETS]; // names
    unsigned slow_frames : 23, compared_frames : 8, preempted : 1;
} weft_incident;

typedef WEFT_ARRAY(weft_incident) weft_incidents;

// The incidents that have one name, be it of a cause, a section, a build or a machine.
typedef struct weft_incident_sum {
    uint32_t name;
    uint64_t count, runs, preempted;
    int64_t lost_ns;
} weft_incident_sum;

typedef struct weft_cause_group {
    weft_incident_sum sum;
    struct {
        size_t first, count; // of the ranking's `parts`, the costliest first
    } facets[WEFT_FACETS];
    weft_incident worst;
    char summary[512]; // of that one; empty if its file could not be read again
} weft_cause_group;

typedef struct weft_cause_ranking {
    bool is_of_deaths;
    weft_map tallies;                    // until they have been ranked
    WEFT_ARRAY(weft_cause_group) groups; // by time lost, and then by number
    WEFT_ARRAY(weft_incident_sum) parts;
    weft_incident_sum all; // of `unlisted` too
    uint64_t unlisted;     // groups past `top`
    uint64_t repeats;      // times that an incident was found again in another file
} weft_cause_ranking;

// Fill in the first four, and zero the rest.
typedef struct weft_playtest {
    weft_capture_list *list;
    weft_batch_options options;
    const char *section; // only the sections of this name; NULL for all
    size_t top;          // the most groups in a ranking; 0 for no limit

    weft_memory *memory;
    weft_name_pool names;
    uint64_t files_read, runs;
    bool has_section; // some file has `section`
    weft_cause_ranking hitches, deaths;
} weft_playtest;

// Sets the error on failure. Release it in any case.
bool weft_playtest_read(weft_playtest *playtest);
void weft_playtest_release(weft_playtest *playtest);

// For weft_playtest_read. Those that return are false when out of memory.
void weft_cause_ranking_init(weft_cause_ranking *ranking, weft_memory *memory, bool is_of_deaths);
// Takes all that the files of one run have, and leaves them in some other order.
bool weft_cause_ranking_add_run(const weft_playtest *playtest, weft_cause_ranking *ranking,
                                weft_incidents *incidents);
bool weft_cause_ranking_finish(const weft_playtest *playtest, weft_cause_ranking *ranking);
void weft_cause_ranking_release(weft_cause_ranking *ranking, weft_memory *memory);
