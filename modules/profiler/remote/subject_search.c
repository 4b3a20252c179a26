// Searches all of a capture for zones, by their names and labels, a run of frames at a time.
#include "remote/subject.h"

#include "base/error.h"
#include "base/sort.h"
#include "reports/cell_text.h"

enum { SITE_UNJUDGED, SITE_UNWANTED, SITE_WANTED };

typedef struct found_call {
    uint64_t frame;
    int64_t time;
    uint32_t track, depth;
} found_call;

typedef struct zone_search {
    const weft_question *question;
    const weft_catalog *catalog;
    weft_memory *memory;
    uint8_t *sites;                        // what each has been judged to be
    WEFT_ARRAY(const weft_event *) labels; // the wanted ones of the block in hand
    uint64_t count;
    found_call best; // if `count` is not 0
} zone_search;

static bool site_is_wanted(zone_search *search, uint32_t site) {
    const weft_question *question = search->question;
    if (search->sites[site] == SITE_UNJUDGED) {
        const bool wanted = question->zone
                                ? weft_catalog_canonical(search->catalog, site) == question->zone
                                : weft_text_has_wanted(weft_zone_shown(search->catalog, site).text,
                                                       question->rows.wanted) ||
                                      weft_text_has_wanted(weft_catalog_name(search->catalog, site),
                                                           question->rows.wanted);
        search->sites[site] = wanted ? SITE_WANTED : SITE_UNWANTED;
    }
    return search->sites[site] == SITE_WANTED;
}

static void note_match(zone_search *search, found_call call) {
    const weft_question *question = search->question;
    const bool backwards = question->kind == WEFT_ASK_PREVIOUS;
    if (question->kind != WEFT_ASK_COUNT && backwards == (call.time >= question->time)) {
        return;
    }
    if (!search->count++ ||
        (backwards ? call.time >= search->best.time : call.time < search->best.time)) {
        search->best = call;
    }
}

static void search_spans(zone_search *search, const weft_block *block, const weft_track *track) {
    for (uint32_t depth = 1; depth < track->column_count; depth++) {
        const weft_spans spans = weft_block_column(block, track, depth);
        for (const weft_span *span = spans.items; span < spans.items + spans.count; span++) {
            if (site_is_wanted(search, weft_span_site(span)) &&
                !(span->what & WEFT_SPAN_CONTINUED)) {
                note_match(search, (found_call){block->frame, weft_span_begin(block, span),
                                                track->id, depth});
            }
        }
    }
}

static int compare_labelled_calls(const void *left, const void *right, void *context) {
    (void)context;
    const weft_event *a = *(const weft_event *const *)left, *b = *(const weft_event *const *)right;
    if (a->track != b->track) {
        return WEFT_ORDER(a->track, b->track);
    }
    return a->depth != b->depth ? WEFT_ORDER(a->depth, b->depth) : WEFT_ORDER(a->span, b->span);
}

// A call counts once, whether by its name or by any number of its labels.
static bool search_labels(zone_search *search, const weft_block *block) {
    search->labels.count = 0;
    for (const weft_event *event = block->events; event < block->events + block->event_count;
         event++) {
        if (event->kind == WEFT_EVENT_LABEL && event->depth &&
            !site_is_wanted(search, event->zone) &&
            weft_text_has_wanted(weft_event_text(block, event), search->question->rows.wanted) &&
            !weft_array_append(search->memory, &search->labels, event)) {
            return false;
        }
    }
    if (!weft_array_sort(search->memory, &search->labels, compare_labelled_calls, NULL)) {
        return false;
    }
    for (size_t i = 0; i < search->labels.count; i++) {
        const weft_event *const *label = &search->labels.items[i];
        const weft_track *track = &block->tracks[(*label)->track];
        const weft_spans spans = weft_block_column(block, track, (*label)->depth);
        if ((*label)->span < spans.count &&
            (!i || compare_labelled_calls(label - 1, label, NULL))) {
            const int64_t time = weft_span_begin(block, &spans.items[(*label)->span]);
            note_match(search, (found_call){block->frame, time, track->id, (*label)->depth});
        }
    }
    return true;
}

static bool search_frames(void *context, weft_frames frames) {
    zone_search *search = context;
    const weft_blocks lists[] = {weft_frames_blocks(frames), weft_frames_gpu_blocks(frames)};
    for (size_t list = 0; list < WEFT_COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list].count; i++) {
            const weft_block *block = lists[list].items[i];
            for (uint32_t track = 0; track < block->track_count; track++) {
                search_spans(search, block, &block->tracks[track]);
            }
            if (!search->question->zone && !search_labels(search, block)) {
                return weft_fail("cannot search: out of memory");
            }
        }
    }
    return true;
}

// For the next match or the previous, it reads ever longer stretches, so that one near by is quick.
static bool search_scope(zone_search *search, weft_page_scope scope) {
    const weft_question *question = search->question;
    const bool counts = question->kind == WEFT_ASK_COUNT;
    uint64_t first = WEFT_MAX(question->frame, scope.range.first_frame);
    uint64_t end = WEFT_MIN(question->last_frame + 1, weft_range_end(scope.range));
    for (uint64_t length = 16; first < end && (counts || !search->count); length *= 2) {
        const uint64_t taken = counts ? end - first : WEFT_MIN(length, end - first);
        if (question->kind == WEFT_ASK_PREVIOUS) {
            scope.range = (weft_range){.first_frame = end - taken, .end_frame = end};
            end -= taken;
        } else {
            scope.range = (weft_range){.first_frame = first, .end_frame = first + taken};
            first += taken;
        }
        if (!weft_page_walk(&scope, "Searching", search_frames, search)) {
            return false;
        }
    }
    return true;
}

bool weft_subject_search(const weft_page_scope *scope, const weft_question *question,
                         weft_buffer *out) {
    if (scope->recording->live) {
        return weft_fail("a running program's page searches the frames that it has");
    }
    zone_search search = {question, scope->recording->history->catalog, .memory = out->memory};
    const size_t sites = weft_catalog_count(search.catalog);
    search.sites = weft_memory_allocate_zeroed(out->memory, sites);
    if (!search.sites) {
        return weft_fail("cannot search: out of memory");
    }
    const bool searched = search_scope(&search, *scope);
    const size_t record = weft_record_open(out, WEFT_RECORD_MATCHES);
    weft_put_number(out, search.count);
    weft_put_number(out, search.best.frame);
    weft_put_signed(out, search.best.time);
    weft_put_number(out, search.best.track);
    weft_put_number(out, search.best.depth);
    weft_record_close(out, record);
    weft_array_release(out->memory, &search.labels);
    weft_memory_release(out->memory, search.sites, sites);
    return searched;
}
