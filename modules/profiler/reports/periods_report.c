// The "slow_periods" report.
#include "reports/report.h"

static const weft_field slow_period_fields[] = {
    WEFT_FIELD("kind", TEXT),
    WEFT_FIELD("first_frame", COUNT, .heading = "from frame"),
    WEFT_FIELD("last_frame", COUNT, .heading = "to"),
    WEFT_FIELD("begin_ns", DURATION, .heading = "at"),
    WEFT_FIELD("ongoing", FLAG),
    WEFT_FIELD("usual_ns", DURATION, .heading = "usual frame"),
    WEFT_FIELD("slow_ns", DURATION, .heading = "slow frame"),
    WEFT_FIELD("every", COUNT),
    WEFT_FIELD("every_ns", DURATION, .heading = ""),
    WEFT_FIELD("section", TEXT),
    WEFT_FIELD("section_first_frame", COUNT, .heading = ""),
    {0},
};

// It does not go by the history's frames, since a period outlasts them.
static bool report_slow_periods(const weft_report_run *run) {
    weft_period_list list;
    weft_keeper_periods(run->recording->keeper, &list);
    weft_periods_keep_within(&list, run->range);
    for (const weft_period *period = list.items; period < list.items + list.count; period++) {
        const weft_section_info section =
            weft_sections_at(&run->recording->history->sections, period->first_frame);
        if (run->section && strcmp(run->section, section.name) != 0) {
            continue;
        }
        WEFT_ADD_ROW(run->rows, weft_text_cell(weft_period_kind_name(period->kind)),
                     weft_count_cell(period->first_frame), weft_count_cell(period->last_frame),
                     weft_integer_cell(period->begin_ns), weft_flag_cell(period->ongoing),
                     weft_integer_cell(period->usual_ns), weft_integer_cell(period->slow_ns),
                     weft_cell_shown_as(weft_count_cell(weft_period_every(period)),
                                        period->beats ? NULL : "-"),
                     weft_integer_cell(weft_period_every_ns(period)), weft_text_cell(section.name),
                     weft_count_cell(section.first_frame));
    }
    return true;
}

const weft_report weft_report_slow_periods = {
    .name = "slow_periods",
    .help = "Steps, plateaus, rises and periodic hitches, oldest first.",
    .fields = slow_period_fields,
    .run = report_slow_periods,
    .scope = WEFT_ACROSS_SECTIONS,
};
