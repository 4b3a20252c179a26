// Checks the options that choose zones, and gathers the statistics that they ask for.
#include "cli/figures.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "query/call.h"

// A pattern that matches nothing is more likely a slip than a question.
static bool check_channel(const input *input, const char *pattern) {
    const weft_catalog *catalog = &input->capture->catalog;
    for (uint32_t i = 0; i < weft_catalog_channel_count(catalog); i++) {
        if (weft_text_matches(pattern, weft_catalog_channel_name(catalog, i))) {
            return true;
        }
    }
    return weft_fail("%s has no channel \"%s\"; `weft info` lists them", input->path, pattern);
}

typedef struct track_search {
    const char *pattern;
    bool found;
} track_search;

static bool block_has_track(const weft_catalog *catalog, const weft_block *block,
                            const char *pattern) {
    for (uint32_t i = 0; i < block->track_count; i++) {
        weft_track_name room;
        if (weft_text_matches(pattern, weft_track_label(catalog, &block->tracks[i], &room))) {
            return true;
        }
    }
    return false;
}

// Stops the walk at the first.
static bool lacks_track(void *context, weft_frames frames) {
    track_search *search = context;
    const weft_blocks both[] = {weft_frames_blocks(frames), weft_frames_gpu_blocks(frames)};
    for (size_t kind = 0; kind < WEFT_COUNT_OF(both); kind++) {
        for (size_t i = 0; !search->found && i < both[kind].count; i++) {
            search->found =
                block_has_track(frames.snapshot->catalog, both[kind].items[i], search->pattern);
        }
    }
    return !search->found;
}

bool figures_check_track(const input *input, const char *pattern) {
    track_search search = {.pattern = pattern};
    if (weft_recording_walk(input->recording, (weft_range){0}, lacks_track, &search)) {
        return weft_fail("%s has no track \"%s\"; `weft info` lists them", input->path, pattern);
    }
    return search.found;
}

bool figures_choose_zones(const input *input, const arguments *arguments, weft_zone_listing *out) {
    const char *channel = arguments->given[OPTION_CHANNEL], *track = arguments->given[OPTION_TRACK];
    size_t order = 0;
    if (!option_choice(OPTION_SORT, arguments->given[OPTION_SORT], WEFT_ZONE_ORDERS, &order)) {
        return false;
    }
    *out = (weft_zone_listing){.order = (weft_zone_order)order,
                               .channel = channel,
                               .top = arguments->top,
                               .average_is_of_calls = true};
    if (channel && !check_channel(input, channel)) {
        return false;
    }
    return track ? figures_check_track(input, track) : true;
}

static size_t count_parts(const input *input) {
    size_t count = 0;
    for (weft_part part = {0}; input_next_part(input, &part);) {
        count++;
    }
    return count;
}

static bool gather_section(section_figures *figures, weft_breakdown_request request,
                           weft_range range) {
    weft_statistics *all = figures->all.zones.memory ? &figures->all : NULL;
    weft_statistics_start(&figures->section, figures->input->memory, request);
    if (!weft_statistics_add_range(&figures->section, all, figures->input->recording, range)) {
        return false;
    }
    return weft_statistics_finish(&figures->section);
}

bool figures_of_sections(section_figures *figures, const input *input, const arguments *arguments,
                         bool with_all, bool (*show)(section_figures *, void *), void *context) {
    figures->input = input;
    if (!figures_choose_zones(input, arguments, &figures->listing)) {
        return false;
    }
    const weft_breakdown_request request = {.catalog = &input->capture->catalog,
                                            .percentiles = arguments->given[OPTION_JSON] != NULL,
                                            .calls = true,
                                            .track = arguments->given[OPTION_TRACK]};
    const size_t count = count_parts(input);
    if (with_all && count > 1) {
        weft_statistics_start(&figures->all, input->memory, request);
    }
    weft_part part = {.section.name = ""};
    bool shown = true;
    figures->listing.part = &part;
    for (size_t i = 0; shown && i < WEFT_MAX(count, 1); i++) {
        input_next_part(input, &part);
        shown = gather_section(figures, request, part.range);
        if (shown) {
            shown = show(figures, context);
        }
    }
    figures->listing.part = NULL;
    if (shown && figures->all.zones.memory) {
        shown = weft_statistics_finish(&figures->all);
    }
    return shown;
}

weft_statistics *figures_of_all(section_figures *figures) {
    return figures->all.zones.memory ? &figures->all : &figures->section;
}

void figures_release(section_figures *figures) {
    weft_statistics_release(&figures->section);
    weft_statistics_release(&figures->all);
}

bool figures_name_memory_limit(const input *input) {
    return atomic_load(&input->capture->over_limit) ? input_lacks_memory(input) : false;
}

bool figures_json_print(weft_json_writer *json) {
    weft_json_close(json, '}');
    weft_buffer_append(&json->text, "\n", 1);
    return terminal_print(&json->text);
}
