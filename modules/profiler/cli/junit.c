// JUnit XML, in the form that Jenkins and GitLab read.
#include "cli/junit.h"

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

static void append_test_case(weft_buffer *out, const weft_limit *limit,
                             const weft_budget_result *result, const char *description) {
    const char *element = !result->frames ? "error" : result->broken ? "failure" : "system-out";
    weft_buffer_printf(out, "    <testcase classname=\"budgets.%s\" name=\"",
                       weft_budget_kind_name(limit->kind));
    append_xml_text(out, limit->name);
    weft_buffer_printf(out, " %s\" time=\"0\">\n      <%s", weft_limit_statistic(limit).text,
                       element);
    if (!result->frames || result->broken) {
        weft_buffer_printf(out, " type=\"%s\" message=\"", result->frames ? "broken" : "no_match");
        append_xml_text(out, description);
        weft_buffer_printf(out, "\"");
    }
    weft_buffer_printf(out, ">");
    append_xml_text(out, description);
    weft_buffer_printf(out, "</%s>\n    </testcase>\n", element);
}

void junit_write(weft_buffer *out, const char *suite, const weft_limit_list *limits,
                 const weft_budget_check *check) {
    weft_buffer description = {.memory = out->memory};
    weft_buffer_printf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                            "  <testsuite name=\"");
    append_xml_text(out, suite);
    weft_buffer_printf(out, "\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"0\">\n",
                       limits->count, check->broken, check->unmatched);
    for (size_t i = 0; i < limits->count; i++) {
        description.bytes.count = 0;
        weft_budget_describe(&limits->items[i], &check->results.items[i], &description);
        append_test_case(out, &limits->items[i], &check->results.items[i],
                         weft_buffer_text(&description));
    }
    weft_buffer_printf(out, "  </testsuite>\n</testsuites>\n");
    out->failed |= description.failed;
    weft_buffer_release(&description);
}
