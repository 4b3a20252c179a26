// Opens a capture: reads each kind of chunk into it, and says what a cut file lacks.
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/author_records.h"
#include "capture/capture_index.h"
#include "capture/death_records.h"
#include "capture/period_records.h"
#include "capture/system_records.h"

#include <inttypes.h>
#include <stdlib.h>

enum { USUAL_MOST_LOADED = 8 << 20 };

typedef struct capture_loader {
    weft_capture *capture;
    weft_chunk_reader *chunks;
    weft_block_replay replay; // unless the capture has an index
    bool follows_outlines;
    uint64_t chunk_count;
    bool ended;
    size_t problem_count; // a later list replaces an earlier one
    weft_problem problems[WEFT_MAX_PROBLEMS];
} capture_loader;

static bool loader_lacks_memory(const capture_loader *loader) {
    return weft_capture_fail_for_memory(loader->capture, loader->chunks->name);
}

static uint32_t take_site(const capture_loader *loader, weft_cursor *in) {
    return (uint32_t)weft_take_at_most(in, weft_catalog_count(&loader->capture->catalog) - 1);
}

static uint32_t take_pool(const capture_loader *loader, weft_cursor *in) {
    const uint32_t pool = take_site(loader, in);
    in->failed |= weft_catalog_site(&loader->capture->catalog, pool)->kind != WEFT_SITE_POOL;
    return pool;
}

// Each of these reads one chunk. It leaves a bad record for the caller to find in `in->failed`,
// and is false only once it has set the error.

static bool load_details(capture_loader *loader, weft_cursor *in) {
    while (weft_cursor_has_more(in)) {
        weft_detail detail;
        weft_take_string(in, detail.key, WEFT_MAX_DETAIL_KEY);
        weft_take_string(in, detail.value, WEFT_MAX_DETAIL_VALUE);
        in->failed =
            in->failed || !weft_details_set(&loader->capture->details, detail.key, detail.value);
    }
    return true;
}

static bool load_sites(capture_loader *loader, weft_cursor *in) {
    weft_catalog *catalog = &loader->capture->catalog;
    char texts[4][WEFT_MAX_TEXT + 1];
    while (weft_cursor_has_more(in)) {
        const uint32_t expected = weft_catalog_count(catalog);
        uint64_t kind = weft_take_number(in);
        for (size_t i = 0; i < WEFT_COUNT_OF(texts); i++) {
            weft_take_string(in, texts[i], WEFT_MAX_TEXT);
        }
        weft_source source = {texts[0], texts[1], texts[2], texts[3], 0, 0};
        source.line = (uint32_t)weft_take_at_most(in, UINT32_MAX);
        source.style = (uint32_t)weft_take_at_most(in, UINT32_MAX);
        if (kind == WEFT_SITE_NONE || kind >= WEFT_SITE_KINDS) { // from a later release
            kind = WEFT_SITE_NONE;
            source.style = expected; // which keeps it distinct, so that it takes up its number
        }
        const uint32_t site = in->failed ? 0 : weft_catalog_add(catalog, kind, &source);
        if (!site && !in->failed && expected < WEFT_MAX_SITES &&
            weft_catalog_channel_count(catalog) < WEFT_MAX_CHANNELS &&
            catalog->pattern_count < WEFT_MAX_PATTERNS) {
            return loader_lacks_memory(loader);
        }
        in->failed |= site != expected;
    }
    return true;
}

static bool load_problems(capture_loader *loader, weft_cursor *in) {
    loader->problem_count = 0;
    while (weft_cursor_has_more(in)) {
        char name[64];
        weft_take_string(in, name, sizeof name - 1);
        weft_problem problem = {.site = take_site(loader, in)};
        problem.count = weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
        while (problem.kind < WEFT_PROBLEM_KINDS &&
               strcmp(weft_problem_name(problem.kind), name) != 0) {
            problem.kind++;
        }
        if (problem.kind < WEFT_PROBLEM_KINDS && loader->problem_count < WEFT_MAX_PROBLEMS) {
            loader->problems[loader->problem_count++] = problem;
        }
    }
    return true;
}

static bool load_accounts(capture_loader *loader, weft_cursor *in) {
    while (weft_cursor_has_more(in)) {
        weft_pool_account account = {.pool = take_pool(loader, in)};
        account.zone = (uint32_t)weft_take_at_most(in, UINT32_MAX);
        in->failed |= account.zone != WEFT_WHOLE_POOL &&
                      account.zone >= weft_catalog_count(&loader->capture->catalog);
        account.live_bytes = weft_take_number(in);
        account.live_count = weft_take_number(in);
        account.peak_bytes = weft_take_number(in);
        account.allocations = weft_take_number(in);
        account.allocated_bytes = weft_take_number(in);
        if (!in->failed &&
            !weft_pool_ledger_restore_account(&loader->capture->history.pools, &account)) {
            return loader_lacks_memory(loader);
        }
    }
    return true;
}

static bool load_pool_states(capture_loader *loader, weft_cursor *in) {
    while (weft_cursor_has_more(in)) {
        const uint32_t pool = take_pool(loader, in);
        const uint64_t stored = weft_take_number(in);
        const weft_pool_state state =
            stored < WEFT_POOL_STATES ? (weft_pool_state)stored : WEFT_POOL_INEXACT;
        if (!in->failed &&
            !weft_pool_ledger_restore_state(&loader->capture->history.pools, pool, state)) {
            return loader_lacks_memory(loader);
        }
    }
    return true;
}

static bool load_allocations(capture_loader *loader, weft_cursor *in) {
    for (weft_allocation live = {0}; weft_cursor_has_more(in);) {
        live.pool = take_pool(loader, in);
        live.zone = take_site(loader, in);
        live.address += weft_take_number(in);
        live.bytes = weft_take_number(in);
        const uint64_t time = (uint64_t)live.time + weft_unzigzag(weft_take_number(in));
        in->failed |= time > WEFT_CAPTURE_MAX_NUMBER;
        live.time = (int64_t)time;
        if (!in->failed &&
            !weft_pool_ledger_restore_allocation(&loader->capture->history.pools, &live)) {
            return loader_lacks_memory(loader);
        }
    }
    return true;
}

static bool load_stacks(capture_loader *loader, weft_cursor *in) {
    return weft_take_stacks(in, &loader->capture->history) || loader_lacks_memory(loader);
}

static bool load_allocation_stacks(capture_loader *loader, weft_cursor *in) {
    while (weft_cursor_has_more(in)) {
        const uint32_t pool = take_pool(loader, in);
        const uint64_t address = weft_take_number(in);
        const uint64_t stack = weft_take_at_most(in, UINT32_MAX);
        const weft_pool_mark mark = {stack, address, .kind = WEFT_POOL_STACK, .site = pool};
        if (!in->failed) {
            weft_pool_ledger_post(&loader->capture->history.pools, 0, &mark, 1);
        }
    }
    return true;
}

static bool load_sections(capture_loader *loader, weft_cursor *in) {
    return weft_take_sections(in, loader->capture) || loader_lacks_memory(loader);
}

static bool load_switches(capture_loader *loader, weft_cursor *in) {
    return weft_take_switches(in, loader->capture) || loader_lacks_memory(loader);
}

static bool load_budget_lists(capture_loader *loader, weft_cursor *in) {
    return weft_take_budgets(in, loader->capture) || loader_lacks_memory(loader);
}

static bool load_hitches(capture_loader *loader, weft_cursor *in) {
    return weft_take_hitches(in, loader->capture) || loader_lacks_memory(loader);
}

static bool load_periods(capture_loader *loader, weft_cursor *in) {
    weft_take_periods(in, loader->capture);
    return true;
}

static bool load_reference(capture_loader *loader, weft_cursor *in) {
    return weft_take_reference(loader->chunks, in, loader->capture);
}

static bool load_held_plots(capture_loader *loader, weft_cursor *in) {
    return weft_take_held_plots(in, loader->capture) || loader_lacks_memory(loader);
}

static bool load_messages(capture_loader *loader, weft_cursor *in) {
    return weft_take_last_messages(in, loader->capture) || loader_lacks_memory(loader);
}

static bool load_ending(capture_loader *loader, weft_cursor *in) {
    weft_history *history = &loader->capture->history;
    if (weft_take_number(in) != loader->chunk_count) {
        return weft_chunk_reader_reject(loader->chunks, "chunks are missing or repeated");
    }
    if (loader->chunks->next_offset != loader->capture->file_size) {
        return weft_chunk_reader_reject(loader->chunks, "other data follows the capture's end");
    }
    history->counts.aged_out = weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
    history->counts.dropped += weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
    atomic_store(&history->gpu_pending_frame, weft_take_number(in) - 1);
    if (weft_cursor_has_more(in)) {
        loader->capture->recording.first_frame_asked =
            weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
    }
    loader->ended = true;
    return true;
}

static const struct {
    uint32_t kind;
    bool (*load)(capture_loader *loader, weft_cursor *in);
    const char *damage;
} chunk_loaders[] = {
    {WEFT_CHUNK_DETAILS, load_details, "a detail is not valid"},
    {WEFT_CHUNK_SITES, load_sites, "a name is not valid, or there are too many"},
    {WEFT_CHUNK_PROBLEMS, load_problems, "the list of problems is not valid"},
    {WEFT_CHUNK_ACCOUNTS, load_accounts, "a memory pool is not valid"},
    {WEFT_CHUNK_POOL_STATES, load_pool_states, "a memory pool is not valid"},
    {WEFT_CHUNK_ALLOCATIONS, load_allocations, "an allocation is not valid"},
    {WEFT_CHUNK_STACKS, load_stacks, "a call stack is not valid"},
    {WEFT_CHUNK_ALLOCATION_STACKS, load_allocation_stacks, "an allocation is not valid"},
    {WEFT_CHUNK_SECTIONS, load_sections, "a section is not valid"},
    {WEFT_CHUNK_SWITCHES, load_switches, "a channel's switch is not valid"},
    {WEFT_CHUNK_BUDGETS, load_budget_lists, "a budget is not valid"},
    {WEFT_CHUNK_HITCHES, load_hitches, "the list of hitches is not valid"},
    {WEFT_CHUNK_PERIODS, load_periods, "the list of slow periods is not valid"},
    {WEFT_CHUNK_REFERENCE, load_reference, "the frames from before a slow period are not valid"},
    {WEFT_CHUNK_KEPT_HITCH, load_reference, "a kept hitch is not valid"},
    {WEFT_CHUNK_MESSAGES, load_messages, "an earlier message is not valid"},
    {WEFT_CHUNK_HELD_PLOTS, load_held_plots, "a step plot's value is not valid"},
    {WEFT_CHUNK_END, load_ending, "its ending is not valid"},
};

static bool load_records(capture_loader *loader) {
    size_t i = 0;
    while (i < WEFT_COUNT_OF(chunk_loaders) && chunk_loaders[i].kind != loader->chunks->kind) {
        i++;
    }
    if (i == WEFT_COUNT_OF(chunk_loaders)) {
        loader->capture->skipped_chunks++;
        return weft_chunk_reader_check(loader->chunks);
    }
    weft_cursor in;
    if (!weft_chunk_reader_contents(loader->chunks, &in)) {
        return false;
    }
    if (!chunk_loaders[i].load(loader, &in)) {
        return false;
    }
    return !in.failed || weft_chunk_reader_reject(loader->chunks, chunk_loaders[i].damage);
}

static bool chunk_has_blocks(const weft_chunk_reader *chunks) {
    return chunks->kind == WEFT_CHUNK_BLOCKS || chunks->kind == WEFT_CHUNK_IMAGES;
}

static bool load_chunk(capture_loader *loader) {
    weft_capture_index *index = loader->capture->index;
    const bool follows_outlines = loader->follows_outlines;
    loader->follows_outlines = loader->chunks->kind == WEFT_CHUNK_OUTLINES;
    if (loader->follows_outlines) {
        return index ? weft_capture_index_add_outlines(index)
                     : weft_chunk_reader_check(loader->chunks);
    }
    if (chunk_has_blocks(loader->chunks)) {
        return index ? weft_capture_index_add_blocks(index, follows_outlines)
                     : weft_chunk_replay(loader->chunks, &loader->replay);
    }
    if (loader->chunks->kind == WEFT_CHUNK_BLACK_BOX) {
        return weft_take_death_note(loader->chunks, loader->capture);
    }
    return load_records(loader);
}

// A crash finishes its file, or says that it could not.
static const char *reason_for_cut(const weft_black_box *box) {
    if (!box || box->note.flags & WEFT_NOTE_OUTLIVED ||
        (box->note.flags & (WEFT_NOTE_HAS_PLACE | WEFT_NOTE_STALLED)) == WEFT_NOTE_HAS_PLACE) {
        return "the file is cut short";
    }
    return box->is_running ? "the program is still running"
                           : "the program died before the file was finished";
}

static bool describe_cut(const capture_loader *loader) {
    weft_capture *capture = loader->capture;
    const weft_capture_index *index = capture->index;
    if (!capture->history.extent.end) {
        return weft_fail("%s is cut short: it ends before its first frame", capture->path);
    }
    snprintf(capture->missing, sizeof capture->missing,
             "%s: everything after %s, in frame %" PRIu64
             ", is missing, and so may be the live allocations; its last %" PRIu64
             " bytes are not a whole chunk",
             reason_for_cut(capture->black_box),
             weft_format_duration(index ? index->next_begin : loader->replay.next_begin).text,
             index ? index->next_frame : loader->replay.next_frame,
             capture->file_size - loader->chunks->next_offset);
    if (capture->file_size == loader->chunks->next_offset) {
        *strrchr(capture->missing, ';') = 0;
    }
    return true;
}

// Skims the headers until it is clear whether the capture is long, and goes back to the first.
static weft_chunk_status index_if_long(capture_loader *loader, uint64_t most_loaded) {
    weft_chunk_reader *chunks = loader->chunks;
    weft_chunk_status status = weft_chunk_reader_next(chunks);
    if (status != WEFT_CHUNK_READ) {
        return status;
    }
    const weft_chunk_place first = chunks->place;
    uint64_t bytes = 0;
    for (; status == WEFT_CHUNK_READ && bytes <= most_loaded;
         status = weft_chunk_reader_next(chunks)) {
        bytes += chunk_has_blocks(chunks) ? chunks->plain_size : 0;
    }
    if (status == WEFT_CHUNK_FAILED || !weft_chunk_reader_return_to(chunks, &first)) {
        return WEFT_CHUNK_FAILED;
    }
    if (bytes > most_loaded && !(loader->capture->index = weft_capture_index_create(chunks))) {
        return WEFT_CHUNK_FAILED;
    }
    return WEFT_CHUNK_READ;
}

static bool load_chunks(capture_loader *loader, const weft_capture_options *options) {
    weft_capture *capture = loader->capture;
    weft_chunk_status status =
        index_if_long(loader, options->most_loaded ? options->most_loaded : USUAL_MOST_LOADED);
    for (; status == WEFT_CHUNK_READ; status = weft_chunk_reader_next(loader->chunks)) {
        if (!load_chunk(loader)) {
            return false;
        }
        loader->chunk_count++;
        if (options->progress) {
            options->progress(options->context, loader->chunks->next_offset, capture->file_size);
        }
    }
    for (size_t i = 0; i < loader->problem_count; i++) {
        const weft_problem *problem = &loader->problems[i];
        weft_problems_add(&capture->problems, problem->kind, problem->site, problem->count);
    }
    return status == WEFT_CHUNK_NONE && (loader->ended || describe_cut(loader));
}

static bool load_only_details(capture_loader *loader) {
    weft_chunk_status status;
    while ((status = weft_chunk_reader_next(loader->chunks)) == WEFT_CHUNK_READ) {
        if (loader->chunks->kind == WEFT_CHUNK_DETAILS && !load_records(loader)) {
            return false;
        }
    }
    return status == WEFT_CHUNK_NONE;
}

static bool load_capture(weft_capture *capture, const weft_capture_options *options) {
    capture_loader *loader = weft_memory_allocate_zeroed(&capture->memory, sizeof *loader);
    if (!loader) {
        return weft_capture_fail_for_memory(capture, capture->path);
    }
    loader->capture = capture;
    loader->chunks = capture->reader;
    const bool loaded = weft_block_replay_init(&loader->replay, &capture->history)
                            ? load_chunks(loader, options)
                            : loader_lacks_memory(loader);
    weft_block_replay_release(&loader->replay);
    weft_memory_release(&capture->memory, loader, sizeof *loader);
    return loaded;
}

static bool read_capture(weft_capture *capture, FILE *stream, const weft_capture_options *options) {
    capture->reader = weft_memory_allocate(&capture->memory, sizeof *capture->reader);
    if (!capture->reader) {
        fclose(stream);
        return weft_capture_fail_for_memory(capture, capture->path);
    }
    if (!weft_chunk_reader_start(capture->reader, capture, stream)) {
        return false;
    }
    if (options->only_details) {
        return load_only_details(&(capture_loader){.capture = capture, .chunks = capture->reader});
    }
    if (!load_capture(capture, options)) {
        return false;
    }
    if (capture->index) {
        weft_capture_index_finish(capture->index);
    } else {
        weft_capture_drop_reader(capture);
    }
    weft_note_kept_hitches(capture);
    const char *named = weft_details_get(&capture->details, "hitch_frame");
    capture->recording.names_a_frame = named != NULL;
    capture->recording.named_frame = named ? strtoull(named, NULL, 10) : 0;
    return capture->lists_hitches || weft_capture_find_hitches(capture);
}

weft_capture *weft_capture_read(FILE *stream, uint64_t size, const char *name,
                                weft_capture_options options) {
    weft_capture *capture = weft_capture_create(options.memory_limit);
    if (!capture) {
        fclose(stream);
        return NULL;
    }
    capture->file_size = size;
    weft_text_copy(capture->path, sizeof capture->path, name);
    if (!read_capture(capture, stream, &options)) {
        weft_capture_close(capture);
        return NULL;
    }
    return capture;
}

weft_capture *weft_capture_open(const char *path, weft_capture_options options) {
    uint64_t size;
    FILE *stream = weft_file_open(path, &size);
    return stream ? weft_capture_read(stream, size, path, options) : NULL;
}
