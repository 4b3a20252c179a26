// A playtest as one web page, which has no script and loads nothing.
#include "base/error.h"
#include "playtest/playtest_report.h"

#include <inttypes.h>

// The colours are those of the viewer.
static const char page_start[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<title>Playtest - Weft</title>\n<style>\n"
    ":root { color-scheme: dark; background: #0f1219; color: #dce2ee;\n"
    "  font: 14px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums }\n"
    "body { max-width: 72rem; margin: 0 auto; padding: 1rem; overflow-wrap: anywhere }\n"
    "h1, h2 { color: #fff; font-weight: 600; margin: 1em 0 .4em }\n"
    "h2 { font-size: 1.2rem }\n"
    ".row { display: grid; grid-template-columns: 1fr repeat(var(--figures), min(6em, 13vw));\n"
    "  padding: .4em .6em .4em 1.8em; text-align: right; position: relative }\n"
    ".row > :first-child { text-align: left }\n"
    ".headings, th, .note { color: #9aa4b8; font-weight: normal }\n"
    "details { border-top: 1px solid #2a3040 }\n"
    "summary { cursor: pointer; background: linear-gradient(var(--bar), var(--bar)) no-repeat;\n"
    "  background-size: var(--share) 100% }\n"
    "summary:hover { background-color: #232938 }\n"
    "summary::before { content: '\\25b8'; position: absolute; left: .6em; top: .4em }\n"
    "[open] > summary::before { content: '\\25be' }\n"
    "#hitches { --figures: 5; --bar: #214463 }\n"
    "#deaths { --figures: 3; --bar: #5a2b26 }\n"
    ".inside { background: #181c27; padding: .1em .6em .8em 1.8em }\n"
    ".inside p { margin: .6em 0 }\n"
    ".facets { display: flex; flex-wrap: wrap; gap: .6em 3em; align-items: start }\n"
    "table { border-collapse: collapse }\n"
    "th, td { padding: 0 0 0 1.2em; text-align: right; white-space: nowrap; vertical-align: top }\n"
    "tr > :first-child { padding: 0; text-align: left; white-space: normal; max-width: 30em }\n"
    "code { color: #5ec8ff }\n"
    "</style>\n<h1>Playtest</h1>\n";

typedef struct page_writer {
    const weft_playtest *playtest;
    const weft_cause_ranking *ranking;
    weft_buffer *out;
} page_writer;

static void put_page_text(weft_buffer *out, const char *text) {
    for (const char *end = text + strlen(text); text < end;) {
        const char *start = text;
        const uint32_t code = weft_text_next(&text, end);
        const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
        if (is_control || code == WEFT_REPLACEMENT_CHARACTER) {
            weft_buffer_printf(out, "&#xfffd;");
        } else if (code < 0x80 && strchr("&<>\"'", (int)code)) {
            weft_buffer_printf(out, "&#%" PRIu32 ";", code);
        } else {
            weft_buffer_append(out, start, (size_t)(text - start));
        }
    }
}

static void put_element(weft_buffer *out, const char *tag, const char *text) {
    weft_buffer_printf(out, "<%s>", tag);
    put_page_text(out, text);
    weft_buffer_printf(out, "</%s>", tag);
}

static void put_figures(const page_writer *page, const char *tag, const weft_incident_sum *sum) {
    if (!page->ranking->is_of_deaths) {
        put_element(page->out, tag, weft_format_duration(sum->lost_ns).text);
    }
    weft_buffer_printf(page->out, "<%s>%" PRIu64 "</%s><%s>%" PRIu64 "</%s>", tag, sum->count, tag,
                       tag, sum->runs, tag);
}

static void put_figure_headings(const page_writer *page, const char *tag) {
    if (!page->ranking->is_of_deaths) {
        put_element(page->out, tag, "lost");
    }
    put_element(page->out, tag, page->ranking->is_of_deaths ? "deaths" : "hitches");
    put_element(page->out, tag, "runs");
}

static void put_facet(const page_writer *page, const weft_cause_group *group, int facet) {
    weft_buffer *out = page->out;
    const weft_incident_sum *parts = page->ranking->parts.items + group->facets[facet].first;
    weft_buffer_printf(out, "<table><tr><th>%s</th>", weft_facet_names[facet]);
    put_figure_headings(page, "th");
    for (size_t i = 0; i < group->facets[facet].count; i++) {
        weft_buffer_printf(out, "\n<tr>");
        put_element(out, "td", weft_facet_label(page->playtest, &parts[i]));
        put_figures(page, "td", &parts[i]);
    }
    weft_buffer_printf(out, "</table>\n");
}

static void put_example(const page_writer *page, const weft_cause_group *group) {
    weft_buffer *out = page->out;
    const weft_path_text path = weft_capture_list_path(page->playtest->list, group->worst.file);
    weft_buffer_printf(out, "<p>%s frame %" PRIu64 " of ",
                       page->ranking->is_of_deaths ? "One is in" : "The worst is",
                       group->worst.frame);
    put_element(out, "code", weft_shared_text(path.text).text);
    weft_buffer_printf(out, "%s.<br>", weft_incident_extent(&group->worst).text);
    put_page_text(out, group->summary);
    weft_buffer_printf(out, "</p>\n");
    if (group->sum.preempted) {
        weft_buffer_printf(out,
                           "<p class=\"note\">In %" PRIu64 " of these, the thread was preempted "
                           "for most of the extra time.</p>\n",
                           group->sum.preempted);
    }
}

static void put_group(const page_writer *page, const weft_cause_group *group) {
    weft_buffer *out = page->out;
    const weft_name_pool *names = &page->playtest->names;
    const weft_short_text share =
        weft_format_fixed(100 * weft_group_share(page->ranking, group), 1);
    weft_buffer_printf(out, "<details%s><summary class=\"row\" style=\"--share: %s%%\" title=\"",
                       group == page->ranking->groups.items ? " open" : "", share.text);
    put_page_text(out, weft_name_text(names, group->sum.name));
    weft_buffer_printf(out, "\">");
    put_element(out, "span", weft_name_shown(names, group->sum.name));
    weft_buffer_printf(out, "<span>%s%%</span>", share.text);
    put_figures(page, "span", &group->sum);
    if (!page->ranking->is_of_deaths) {
        put_element(out, "span", weft_format_duration(group->worst.lost_ns).text);
    }
    weft_buffer_printf(out, "</summary>\n<div class=\"inside\">");
    put_example(page, group);
    weft_buffer_printf(out, "<div class=\"facets\">");
    for (int facet = 0; facet < WEFT_FACETS; facet++) {
        put_facet(page, group, facet);
    }
    weft_buffer_printf(out, "</div></div></details>\n");
}

static void put_ranking(const page_writer *page) {
    const weft_cause_ranking *ranking = page->ranking;
    weft_buffer *out = page->out;
    if (!ranking->groups.count) {
        return;
    }
    weft_buffer_printf(out, ranking->is_of_deaths
                                ? "<section id=\"deaths\"><h2>Deaths</h2>\n"
                                : "<section id=\"hitches\"><h2>Hitches, by time lost</h2>\n");
    weft_buffer_printf(out, "<div class=\"row headings\"><span>cause</span><span>share</span>");
    put_figure_headings(page, "span");
    weft_buffer_printf(out, "%s</div>\n", ranking->is_of_deaths ? "" : "<span>worst</span>");
    for (size_t i = 0; i < ranking->groups.count; i++) {
        put_group(page, &ranking->groups.items[i]);
    }
    if (ranking->unlisted) {
        weft_buffer_printf(out, "<p class=\"note\">And %" PRIu64 " more.</p>\n", ranking->unlisted);
    }
    weft_buffer_printf(out, "</section>\n");
}

static void put_bad_files(const weft_capture_list *list, weft_buffer *out) {
    if (!list->bad.count) {
        return;
    }
    weft_buffer_printf(out, "<section id=\"bad\"><h2>Not read</h2><ul>\n");
    for (size_t i = 0; i < list->bad.count; i++) {
        const char *error = weft_capture_list_text(list, list->bad.items[i].error);
        put_element(out, "li", weft_shared_text(error).text);
    }
    weft_buffer_printf(out, "</ul></section>\n");
}

bool weft_playtest_as_html(const weft_playtest *playtest, weft_buffer *out) {
    weft_buffer_printf(out, "%s<p>", page_start);
    weft_playtest_describe(playtest, out);
    if (playtest->section) {
        weft_buffer_printf(out, " This is for the section ");
        put_element(out, "b", playtest->section);
        weft_buffer_printf(out, " alone.");
    }
    weft_buffer_printf(out, "</p>\n");
    put_ranking(&(page_writer){playtest, &playtest->deaths, out});
    put_ranking(&(page_writer){playtest, &playtest->hitches, out});
    put_bad_files(playtest->list, out);
    weft_buffer_printf(out, "<p class=\"note\">For the whole explanation of a frame, run "
                            "<code>weft explain FILE --frame N</code>.</p>\n");
    return !out->failed || weft_fail("cannot make the page: out of memory");
}
