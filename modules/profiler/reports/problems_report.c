// The "problems" report.
#include "reports/cell_text.h"
#include "reports/report.h"

static const weft_field problem_fields[] = {
    WEFT_FIELD("kind", TEXT),  WEFT_FIELD("count", COUNT),  WEFT_FIELD("name", TEXT),
    WEFT_FIELD("place", TEXT), WEFT_FIELD("meaning", TEXT), {0},
};

static bool report_problems(const weft_report_run *run) {
    weft_problem problems[WEFT_MAX_PROBLEMS];
    const size_t count = weft_problems_list(run->recording->history->problems, problems);
    for (size_t i = 0; i < count; i++) {
        const weft_problem *problem = &problems[i];
        WEFT_ADD_ROW(run->rows, weft_text_cell(weft_problem_name(problem->kind)),
                     weft_count_cell(problem->count), weft_name_cell(run->catalog, problem->site),
                     weft_text_cell(weft_place_text(run->catalog, problem->site).text),
                     weft_text_cell(weft_problem_meaning(problem->kind)));
    }
    return true;
}

const weft_report weft_report_problems = {
    .name = "problems",
    .help = "Misuse that was repaired and limits that were reached.",
    .fields = problem_fields,
    .run = report_problems,
    .scope = WEFT_WHOLE_RECORDING,
};
