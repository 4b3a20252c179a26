// Finding zones by name. A block's totals say whether its spans are worth reading.
#include "query/search.h"

#include "base/sort.h"
#include "base/text.h"

static int fold_letter(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool weft_search_text(const char *text, const char *wanted) {
    do {
        size_t same = 0;
        for (; wanted[same] && fold_letter(text[same]) == fold_letter(wanted[same]); same++) {
        }
        if (!wanted[same]) {
            return true;
        }
    } while (*text++);
    return false;
}

static bool zone_has_text(const weft_site *site, const char *text) {
    if (site->kind != WEFT_SITE_ZONE && site->kind != WEFT_SITE_GPU_ZONE) {
        return false;
    }
    char path[2 * WEFT_MAX_TEXT + 2];
    const size_t length = weft_text_copy(path, WEFT_MAX_TEXT + 1, site->source.channel);
    path[length] = '/';
    weft_text_copy(path + length + 1, WEFT_MAX_TEXT + 1, site->source.name);
    if (weft_search_text(path, text) || weft_zone_matches(site, text)) {
        return true;
    }
    weft_text_copy(path + length + 1, WEFT_MAX_TEXT + 1,
                   site->signature ? site->signature->brief : "");
    return site->signature && weft_search_text(path, text);
}

void weft_name_filter_update(weft_name_filter *filter, const weft_catalog *catalog,
                             weft_memory *memory, const char *text) {
    if (strncmp(filter->text, text, sizeof filter->text - 1) != 0) {
        weft_text_copy(filter->text, sizeof filter->text, text);
        filter->matches.count = 0;
    }
    const uint32_t count = weft_catalog_count(catalog);
    if (!weft_array_reserve(memory, &filter->matches, count)) {
        return;
    }
    for (uint32_t site = (uint32_t)filter->matches.count; site < count; site++) {
        filter->matches.items[site] = zone_has_text(weft_catalog_site(catalog, site), text);
    }
    filter->matches.count = count;
}

static uint64_t count_matching_calls(const weft_block *block, const weft_name_filter *filter) {
    uint64_t calls = 0;
    for (uint32_t i = 0; i < block->total_count; i++) {
        calls += weft_name_filter_has(filter, block->totals[i].site) ? block->totals[i].calls : 0;
    }
    return calls;
}

uint64_t weft_search_count(weft_frames frames, const weft_name_filter *filter) {
    const weft_blocks both[] = {weft_frames_blocks(frames), weft_frames_gpu_blocks(frames)};
    uint64_t calls = 0;
    for (size_t kind = 0; kind < WEFT_COUNT_OF(both); kind++) {
        for (size_t i = 0; i < both[kind].count; i++) {
            calls += count_matching_calls(both[kind].items[i], filter);
        }
    }
    return calls;
}

static int compare_search_cursors(const weft_search_cursor *a, const weft_search_cursor *b) {
    int order = WEFT_ORDER(a->begin, b->begin);
    order = order ? order : WEFT_ORDER(a->place.track, b->place.track);
    order = order ? order : WEFT_ORDER(a->place.depth, b->place.depth);
    order = order ? order : WEFT_ORDER(a->place.block, b->place.block);
    return order ? order : WEFT_ORDER(a->place.index, b->place.index);
}

typedef struct call_search {
    const weft_name_filter *filter;
    int direction; // 1 or -1
    weft_search_cursor from, best;
    bool found;
} call_search;

static void search_block(call_search *search, const weft_block *block, weft_span_place place) {
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        place.track = track->id;
        for (place.depth = 1; place.depth < track->column_count; place.depth++) {
            const weft_spans spans = weft_block_column(block, track, place.depth);
            for (place.index = 0; place.index < spans.count; place.index++) {
                const weft_span *span = &spans.items[place.index];
                if (span->what & WEFT_SPAN_CONTINUED ||
                    !weft_name_filter_has(search->filter, weft_span_site(span))) {
                    continue;
                }
                const weft_search_cursor here = {weft_span_begin(block, span), place};
                if (compare_search_cursors(&here, &search->from) == search->direction &&
                    (!search->found ||
                     compare_search_cursors(&search->best, &here) == search->direction)) {
                    search->best = here;
                    search->found = true;
                }
            }
        }
    }
}

bool weft_search_step(weft_frames frames, const weft_name_filter *filter, bool forward,
                      weft_search_cursor *cursor) {
    call_search search = {.filter = filter, .direction = forward ? 1 : -1, .from = *cursor};
    const weft_blocks both[] = {weft_frames_blocks(frames), weft_frames_gpu_blocks(frames)};
    const weft_block *const *firsts[] = {frames.snapshot->blocks.items,
                                         frames.snapshot->gpu_blocks.items};
    for (size_t kind = 0; kind < WEFT_COUNT_OF(both); kind++) {
        for (size_t step = 0; step < both[kind].count; step++) {
            const size_t index = forward ? step : both[kind].count - 1 - step;
            const weft_block *block = both[kind].items[index];
            const int64_t limit = search.found ? search.best.begin
                                  : forward    ? INT64_MAX
                                               : INT64_MIN;
            if (block->end >= WEFT_MIN(cursor->begin, limit) &&
                block->begin <= WEFT_MAX(cursor->begin, limit) &&
                count_matching_calls(block, filter)) {
                const size_t place = (size_t)(both[kind].items + index - firsts[kind]);
                search_block(&search, block, (weft_span_place){.block = place, .gpu = kind == 1});
            }
        }
    }
    *cursor = search.found ? search.best : *cursor;
    return search.found;
}
