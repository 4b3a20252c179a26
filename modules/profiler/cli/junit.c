// JUnit XML, in the form that Jenkins and GitLab read.
#include "cli/junit.h"

#include "base/map.h"
#include "reports/gate_report.h"

// XML 1.0 has no way to write most control characters, U+FFFE or U+FFFF.
static void append_xml_text(weft_buffer *out, const char *text) {
    for (const char *end = text + strlen(text); text < end;) {
        const char *start = text;
        const uint32_t code = weft_text_next(&text, end);
        if (code < ' ' || (code >= WEFT_REPLACEMENT_CHARACTER && code <= 0xffff)) {
            weft_buffer_printf(out, "&#%d;", WEFT_REPLACEMENT_CHARACTER);
        } else if (code < 0x80 && strchr("<>&\"", (int)code)) {
            weft_buffer_printf(out, "&#%u;", (unsigned)code);
        } else {
            weft_buffer_append(out, start, (size_t)(text - start));
        }
    }
}

// `type` is NULL for a test that passed.
static void close_test_case(weft_buffer *out, const char *element, const char *type,
                            const char *description) {
    weft_buffer_printf(out, "\" time=\"0\">\n      <%s", element);
    if (type) {
        weft_buffer_printf(out, " type=\"%s\" message=\"", type);
        append_xml_text(out, description);
        weft_buffer_printf(out, "\"");
    }
    weft_buffer_printf(out, ">");
    append_xml_text(out, description);
    weft_buffer_printf(out, "</%s>\n    </testcase>\n", element);
}

static void open_test_case(weft_buffer *out, const char *kind, const char *capture) {
    weft_buffer_printf(out, "    <testcase classname=\"budgets.%s\" name=\"", kind);
    append_xml_text(out, capture);
    weft_buffer_printf(out, ": ");
}

// A section that comes again is told apart by a number, which unlike its frames is the same in
// every run.
static void append_budget_case(weft_buffer *out, const char *capture, const weft_gate_row *row,
                               size_t repeat, const char *description) {
    open_test_case(out, weft_budget_kind_name(row->limit.kind), capture);
    append_xml_text(out, row->part.section.name);
    if (repeat > 1) {
        weft_buffer_printf(out, " (%zu)", repeat);
    }
    weft_buffer_printf(out, "%s", *row->part.section.name || repeat > 1 ? ": " : "");
    append_xml_text(out, row->limit.name);
    weft_buffer_printf(out, " %s", weft_limit_statistic(&row->limit).text);
    if (row->verdict == WEFT_GATE_OK) {
        close_test_case(out, "system-out", NULL, description);
    } else {
        close_test_case(out, row->verdict == WEFT_GATE_BROKEN ? "failure" : "error",
                        weft_gate_verdict_name(row->verdict), description);
    }
}

static void append_budget_cases(weft_buffer *out, const char *capture, const weft_gate *gate,
                                weft_buffer *description) {
    weft_map repeats; // by the site of a section's name
    weft_map_init(&repeats, out->memory, sizeof(size_t), SIZE_MAX);
    for (size_t i = 0; i < gate->rows.count; i++) {
        const weft_gate_row *row = &gate->rows.items[i];
        const weft_section_info *section = &row->part.section;
        size_t *repeat =
            weft_map_insert(&repeats, (weft_map_key){*section->name ? section->site : 0, 1});
        if (!repeat) {
            out->failed = true;
            break;
        }
        *repeat +=
            row == gate->rows.items || row[-1].part.section.first_frame != section->first_frame;
        description->bytes.count = 0;
        weft_gate_describe_row(gate, row, description);
        append_budget_case(out, capture, row, *repeat, weft_buffer_text(description));
    }
    weft_map_release(&repeats);
}

void junit_write(weft_buffer *out, const char *suite, const char *capture, const weft_gate *gate) {
    const size_t holes = gate->coverage.holes.count != 0;
    weft_buffer description = {.memory = out->memory};
    weft_buffer_printf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                            "  <testsuite name=\"");
    append_xml_text(out, suite);
    weft_buffer_printf(out, "\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"0\">\n",
                       gate->rows.count + holes, gate->verdicts[WEFT_GATE_BROKEN],
                       gate->verdicts[WEFT_GATE_NO_MATCH] + gate->verdicts[WEFT_GATE_UNSEEN] +
                           holes);
    append_budget_cases(out, capture, gate, &description);
    if (holes) {
        description.bytes.count = 0;
        weft_coverage_describe(&gate->coverage, &description);
        open_test_case(out, "capture", capture);
        weft_buffer_printf(out, "all frames are there");
        close_test_case(out, "error", weft_outcome_name(WEFT_CANNOT_TELL),
                        weft_buffer_text(&description));
    }
    weft_buffer_printf(out, "  </testsuite>\n</testsuites>\n");
    out->failed |= description.failed;
    weft_buffer_release(&description);
}
