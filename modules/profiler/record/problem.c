// The table of problems, and what each kind is called.
#include "record/problem.h"

#include <string.h>

static const struct {
    const char *name, *meaning;
} problem_kinds[WEFT_PROBLEM_KINDS] = {
    [WEFT_PROBLEM_EXTRA_END] = {"extra_end",
                                "a zone was ended twice, or on another thread or fiber"},
    [WEFT_PROBLEM_MISSING_END] = {"missing_end",
                                  "a zone had no end, and was closed with its parent"},
    [WEFT_PROBLEM_THREAD_EXIT_IN_ZONE] = {"thread_exit_in_zone", "a thread exited inside a zone"},
    [WEFT_PROBLEM_FIBER_DESTROYED_IN_ZONE] = {"fiber_destroyed_in_zone",
                                              "a fiber was destroyed inside a zone"},
    [WEFT_PROBLEM_BAD_FIBER] = {"bad_fiber",
                                "a fiber was used while destroyed or running on another thread"},
    [WEFT_PROBLEM_FRAMES_END_TWICE] =
        {"frames_end_twice",
         "frames end in two places, one in or after this zone, so each frame is cut in two"},
    [WEFT_PROBLEM_CLOCK_BACKWARDS] = {"clock_backwards",
                                      "the clock stepped backwards, and was held still"},
    [WEFT_PROBLEM_UNMATCHED_RELEASE] =
        {"unmatched_release", "a lock was released by a thread or fiber that did not hold it"},
    [WEFT_PROBLEM_UNMATCHED_FREE] = {"unmatched_free",
                                     "memory was freed twice, or allocated before recording began"},
    [WEFT_PROBLEM_REPEATED_ALLOC] = {"repeated_alloc",
                                     "an address was allocated again without being freed"},
    [WEFT_PROBLEM_NOT_FINITE] = {"not_finite",
                                 "a plot or counter was given NaN or infinity, which was left out"},
    [WEFT_PROBLEM_OUT_OF_MEMORY] = {"out_of_memory",
                                    "the budget or the allocator ran out, and events were dropped"},
    [WEFT_PROBLEM_TOO_DEEP] = {"too_deep", "zones nested past the limit were dropped"},
    [WEFT_PROBLEM_TOO_MANY_NAMES] =
        {"too_many_names", "there was no room for another name or channel; a label takes none"},
    [WEFT_PROBLEM_NAME_TOO_LONG] =
        {"name_too_long", "a name was cut, so it is merged with any that starts the same"},
    [WEFT_PROBLEM_TOO_MANY_THREADS] = {"too_many_threads",
                                       "zones of threads past the limit were dropped"},
    [WEFT_PROBLEM_TOO_MANY_FIBERS] = {"too_many_fibers",
                                      "zones of fibers past the limit were dropped"},
    [WEFT_PROBLEM_TOO_MANY_STEP_PLOTS] = {"too_many_step_plots",
                                          "step plots past the limit do not hold their values"},
    [WEFT_PROBLEM_LEDGER_FULL] = {"ledger_full",
                                  "there was no room to follow another allocation or lock"},
    [WEFT_PROBLEM_GPU_QUERIES_FULL] = {"gpu_queries_full",
                                       "every GPU query was in flight, and a zone was dropped"},
    [WEFT_PROBLEM_GPU_RESULT_LOST] = {"gpu_result_lost",
                                      "a GPU zone's timestamps never arrived, or were unsound"},
    [WEFT_PROBLEM_GPU_CLOCK_STOPS] = {"gpu_clock_stops",
                                      "the GPU's clock stood still while it was idle, so zones are "
                                      "placed by their submits, and their latency is not known"},
    [WEFT_PROBLEM_BAD_GPU_LIST] = {"bad_gpu_list",
                                   "a GPU list was closed, of another queue, added to after its "
                                   "submit, or could take no timestamps"},
    [WEFT_PROBLEM_TOO_MANY_GPU_LISTS] = {"too_many_gpu_lists",
                                         "there was no room to open another GPU list"},
    [WEFT_PROBLEM_SYSTEM_RECORDS_LOST] =
        {"system_records_lost",
         "context switches or stack samples came faster than they could be kept"},
    [WEFT_PROBLEM_THREAD_NOT_TRACED] = {"thread_not_traced",
                                        "the system refused to trace one more thread"},
    [WEFT_PROBLEM_TOO_MANY_STACKS] =
        {"too_many_stacks", "there was no room for a call stack, or for its innermost functions"},
};

const char *weft_problem_name(weft_problem_kind kind) {
    return problem_kinds[kind].name;
}

const char *weft_problem_meaning(weft_problem_kind kind) {
    return problem_kinds[kind].meaning;
}

void weft_problems_init(weft_problems *problems) {
    problems->count = 0;
    weft_mutex_init(&problems->lock);
}

void weft_problems_release(weft_problems *problems) {
    weft_mutex_destroy(&problems->lock);
}

static weft_problem *find_problem(weft_problems *problems, weft_problem_kind kind, uint32_t site) {
    for (size_t i = 0; i < problems->count; i++) {
        if (problems->rows[i].kind == kind && problems->rows[i].site == site) {
            return &problems->rows[i];
        }
    }
    return NULL;
}

void weft_problems_add(weft_problems *problems, weft_problem_kind kind, uint32_t site,
                       uint64_t count) {
    weft_mutex_lock(&problems->lock);
    weft_problem *row = find_problem(problems, kind, site);
    if (!row && problems->count >= WEFT_MAX_PROBLEM_SITES) {
        site = 0;
        row = find_problem(problems, kind, site);
    }
    if (!row) {
        row = &problems->rows[problems->count++];
        *row = (weft_problem){kind, site, 0};
    }
    row->count += count;
    weft_mutex_unlock(&problems->lock);
}

size_t weft_problems_list(weft_problems *problems, weft_problem out[WEFT_MAX_PROBLEMS]) {
    weft_mutex_lock(&problems->lock);
    const size_t count = problems->count;
    memcpy(out, problems->rows, count * sizeof *out);
    weft_mutex_unlock(&problems->lock);
    return count;
}
