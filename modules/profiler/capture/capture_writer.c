// Chunks, and the records of every kind of chunk but blocks.
#include "capture/capture_writer.h"

#include "base/error.h"
#include "history/excerpt.h"
#include "history/thumbnail.h"
#include "query/pools.h"

// Large enough to compress well, and small enough to stay in the cache.
enum { WRITER_CHUNK_TARGET = 1 << 20, WRITER_OUTLINE_WEIGHT = 8 };

static bool writer_lacks_memory(const weft_capture_writer *writer) {
    return weft_fail("cannot write %s: out of memory", writer->file.path);
}

void weft_capture_writer_init(weft_capture_writer *writer, weft_memory *memory,
                              weft_history *history) {
    memset(writer, 0, sizeof *writer);
    writer->history = history;
    writer->compresses = weft_codec_has_zstd();
    writer->sites_written = 1;
    writer->plain.memory = writer->stored.memory = writer->images.memory = memory;
    writer->sections.memory = writer->outlines[0].memory = writer->outlines[1].memory = memory;
    writer->held.memory = memory;
    writer->chunk_bytes = WRITER_CHUNK_TARGET;
    weft_checksum_init(&writer->checksums);
    weft_block_encoder_init(&writer->encoder, memory);
}

bool weft_capture_writer_open(weft_capture_writer *writer, weft_memory *memory,
                              weft_history *history, const char *path, weft_file_kind kind) {
    weft_capture_writer_init(writer, memory, history);
    uint8_t header[WEFT_CAPTURE_HEADER_SIZE] = WEFT_CAPTURE_MAGIC;
    weft_store_32(header + WEFT_CAPTURE_MAGIC_SIZE, WEFT_CAPTURE_VERSION);
    return weft_new_file_open_as(&writer->file, path, kind) &&
           weft_new_file_write(&writer->file, header, sizeof header);
}

void weft_capture_writer_close(weft_capture_writer *writer) {
    if (writer->file.is_open) {
        weft_new_file_discard(&writer->file);
    }
    weft_buffer_release(&writer->sections);
    weft_buffer_release(&writer->held);
    weft_buffer_release(&writer->outlines[0]);
    weft_buffer_release(&writer->outlines[1]);
    weft_buffer_release(&writer->plain);
    weft_buffer_release(&writer->stored);
    weft_buffer_release(&writer->images);
    weft_codec_release(&writer->codec);
    weft_block_encoder_release(&writer->encoder);
}

// Fills `stored`, and returns the codec that it used.
static uint32_t pack_chunk(weft_capture_writer *writer, const weft_buffer *parts, size_t part_count,
                           size_t plain_size) {
    weft_buffer *stored = &writer->stored;
    bool compressed = writer->compresses;
    stored->bytes.count = 0;
    for (size_t i = 0; compressed && i < part_count; i++) {
        compressed =
            !parts[i].bytes.count ||
            weft_codec_compress(&writer->codec, parts[i].bytes.items, parts[i].bytes.count, stored);
    }
    if (compressed && stored->bytes.count < plain_size) {
        return WEFT_CODEC_ZSTD;
    }
    stored->bytes.count = 0;
    for (size_t i = 0; i < part_count; i++) {
        weft_buffer_append(stored, parts[i].bytes.items, parts[i].bytes.count);
    }
    return WEFT_CODEC_PLAIN;
}

bool weft_capture_write_chunk(weft_capture_writer *writer, uint32_t kind, const weft_buffer *parts,
                              size_t part_count) {
    weft_buffer *stored = &writer->stored;
    size_t plain_size = 0;
    for (size_t i = 0; i < part_count; i++) {
        plain_size += parts[i].bytes.count;
        stored->failed |= parts[i].failed;
    }
    if (plain_size > WEFT_MAX_CHUNK_SIZE) {
        return weft_fail("cannot write %s: one block takes %zu bytes, and the limit is %d",
                         writer->file.path, plain_size, WEFT_MAX_CHUNK_SIZE);
    }
    const uint32_t codec = pack_chunk(writer, parts, part_count, plain_size);
    if (stored->failed) {
        return writer_lacks_memory(writer);
    }
    const size_t size = stored->bytes.count;
    uint8_t header[WEFT_CHUNK_HEADER_SIZE];
    weft_chunk_header_make(header, &writer->checksums,
                           (weft_chunk_head){kind, codec, (uint32_t)size, (uint32_t)plain_size},
                           stored->bytes.items);
    writer->chunk_count++;
    if (writer->output) {
        weft_buffer_append(writer->output, header, sizeof header);
        weft_buffer_append(writer->output, stored->bytes.items, size);
        return !writer->output->failed || writer_lacks_memory(writer);
    }
    return weft_new_file_write(&writer->file, header, sizeof header) &&
           weft_new_file_write(&writer->file, stored->bytes.items, size);
}

// Writes the records that have been gathered, if there are any, and empties the buffer.
static bool write_gathered(weft_capture_writer *writer, uint32_t kind, weft_buffer *records) {
    const bool written = (!records->bytes.count && !records->failed) ||
                         weft_capture_write_chunk(writer, kind, records, 1);
    records->bytes.count = 0;
    return written;
}

static bool write_records(weft_capture_writer *writer, uint32_t kind) {
    return write_gathered(writer, kind, &writer->plain);
}

static bool write_records_if_many(weft_capture_writer *writer, uint32_t kind) {
    return writer->plain.bytes.count < WRITER_CHUNK_TARGET || write_records(writer, kind);
}

bool weft_capture_write_details(weft_capture_writer *writer, const weft_details *details) {
    for (size_t i = 0; i < details->count; i++) {
        weft_put_string(&writer->plain, details->items[i].key);
        weft_put_string(&writer->plain, details->items[i].value);
    }
    return write_records(writer, WEFT_CHUNK_DETAILS);
}

// Call it after gathering whatever refers to sites, since other threads go on adding them.
static bool write_new_sites(weft_capture_writer *writer) {
    const weft_catalog *catalog = writer->history->catalog;
    weft_buffer *out = &writer->plain;
    for (const uint32_t count = weft_catalog_count(catalog); writer->sites_written < count;) {
        const weft_site *site = weft_catalog_site(catalog, writer->sites_written++);
        weft_put_number(out, site->kind);
        weft_put_string(out, site->source.channel);
        weft_put_string(out, site->source.name);
        weft_put_string(out, site->source.file);
        weft_put_string(out, site->source.function);
        weft_put_number(out, site->source.line);
        weft_put_number(out, site->source.style);
        if (!write_records_if_many(writer, WEFT_CHUNK_SITES)) {
            return false;
        }
    }
    return write_records(writer, WEFT_CHUNK_SITES);
}

// The same for whatever refers to stacks, with the sites that they need.
bool weft_capture_write_stacks(weft_capture_writer *writer) {
    const weft_stacks *stacks = &writer->history->catalog->stacks;
    const weft_stack_counts wanted = weft_stacks_to_write(stacks, !writer->output);
    bool written = write_new_sites(writer);
    while (written && weft_put_stacks(&writer->plain, stacks, &writer->stacks_written, wanted)) {
        written = write_records(writer, WEFT_CHUNK_STACKS);
    }
    return written;
}

static weft_history *whole_history_of(const weft_capture_writer *writer) {
    return writer->history->excerpt ? writer->history->excerpt->source : writer->history;
}

// The sites that they name have been written.
static bool write_new_author_records(weft_capture_writer *writer) {
    if (!write_gathered(writer, WEFT_CHUNK_SECTIONS, &writer->sections)) {
        return false;
    }
    weft_put_switches(&writer->plain, &writer->progress, whole_history_of(writer),
                      writer->sites_written);
    if (!write_records(writer, WEFT_CHUNK_SWITCHES)) {
        return false;
    }
    if (writer->keeper) {
        weft_put_budgets(&writer->plain, &writer->progress, writer->keeper);
    }
    return write_records(writer, WEFT_CHUNK_BUDGETS);
}

// A list is written again until the frames of all its hitches are in the file.
static bool write_changed_hitches(weft_capture_writer *writer) {
    const uint64_t changes = writer->keeper ? atomic_load(&writer->keeper->hitch_changes) + 1 : 0;
    if (changes == writer->hitch_changes || !writer->frames.end_frame) {
        return true;
    }
    weft_hitch later;
    if (!weft_keeper_worst_recent(writer->keeper, writer->frames.end_frame, &later)) {
        writer->hitch_changes = changes;
    }
    weft_put_hitches(&writer->plain, writer->keeper, writer->frames, writer->output != NULL);
    return write_records(writer, WEFT_CHUNK_HITCHES);
}

static bool write_waiting_outlines(weft_capture_writer *writer, bool of_images) {
    writer->outline_models[of_images] = (weft_outline_model){0};
    return write_gathered(writer, WEFT_CHUNK_OUTLINES, &writer->outlines[of_images]);
}

static bool write_waiting_images(weft_capture_writer *writer) {
    if (!write_waiting_outlines(writer, true)) {
        return false;
    }
    return write_gathered(writer, WEFT_CHUNK_IMAGES, &writer->images);
}

bool weft_capture_write_encoded(weft_capture_writer *writer, uint32_t kind) {
    weft_block_encoder *encoder = &writer->encoder;
    weft_buffer parts[2 + WEFT_PARTS];
    for (int i = 0; i < WEFT_PARTS; i++) {
        parts[1 + i] = encoder->parts[i];
        weft_put_number(&writer->plain, encoder->parts[i].bytes.count);
    }
    parts[0] = writer->plain;
    parts[1 + WEFT_PARTS] = encoder->system;
    const bool written = weft_capture_write_chunk(writer, kind, parts, WEFT_COUNT_OF(parts));
    writer->plain.bytes.count = 0;
    weft_block_encoder_restart(encoder);
    return written;
}

static bool write_waiting_blocks(weft_capture_writer *writer) {
    weft_block_encoder *encoder = &writer->encoder;
    if (!weft_block_encoder_finish(encoder)) {
        return writer_lacks_memory(writer);
    }
    if (!weft_block_encoder_size(encoder)) {
        return write_waiting_images(writer);
    }
    if (!weft_capture_write_stacks(writer)) {
        return false;
    }
    if (!write_new_author_records(writer)) {
        return false;
    }
    writer->cpu_block_waits = false;
    if (!write_gathered(writer, WEFT_CHUNK_HELD_PLOTS, &writer->held)) {
        return false;
    }
    if (!write_waiting_outlines(writer, false)) {
        return false;
    }
    return weft_capture_write_encoded(writer, WEFT_CHUNK_BLOCKS) && write_waiting_images(writer);
}

static void put_image(weft_buffer *out, const weft_thumbnail *image) {
    weft_put_number(out, image->frame);
    weft_put_number(out, image->width);
    weft_put_number(out, image->height);
    weft_buffer_append(out, image->tiles, weft_thumbnail_bytes(image->width, image->height));
}

// A reader follows step plots from the start of a chunk, so a new one starts after lost blocks.
static bool restate_held_plots(weft_capture_writer *writer, const weft_block *block) {
    const bool follows_loss = block->begin != writer->cpu_end;
    if (follows_loss && block->held_count && !write_waiting_blocks(writer)) {
        return false;
    }
    if (!writer->cpu_block_waits) {
        weft_put_held_plots(&writer->held, block);
    }
    writer->cpu_block_waits = true;
    writer->cpu_end = block->end;
    return true;
}

bool weft_capture_write_block(weft_capture_writer *writer, const weft_block *block,
                              uint32_t flags) {
    if (!(block->flags & WEFT_BLOCK_GPU) && !restate_held_plots(writer, block)) {
        return false;
    }
    const bool image = block->flags & WEFT_BLOCK_IMAGE;
    weft_put_block_outline(&writer->outlines[image], &writer->outline_models[image], block, flags);
    if (image) {
        put_image(&writer->images, weft_block_thumbnail(block));
    } else {
        weft_block_encoder_add(&writer->encoder, block, flags);
    }
    if (!(block->flags & WEFT_BLOCK_GPU)) {
        weft_put_section_of(&writer->sections, &writer->progress, whole_history_of(writer),
                            block->frame);
        writer->frames.first_frame =
            writer->frames.end_frame ? writer->frames.first_frame : block->frame;
        writer->frames.end_frame = block->frame + 1;
    }
    // A block takes some memory however little it holds, so a chunk of many counts as full sooner.
    const size_t waiting = weft_block_encoder_size(&writer->encoder) + writer->images.bytes.count +
                           WRITER_OUTLINE_WEIGHT * writer->outlines[false].bytes.count;
    return waiting < writer->chunk_bytes || write_waiting_blocks(writer);
}

bool weft_capture_write_lost_time(weft_capture_writer *writer, uint64_t frame, int64_t begin,
                                  int64_t end) {
    const weft_block lost = {.begin = begin, .end = end, .frame = frame, .size = sizeof lost};
    weft_put_block_outline(writer->outlines, writer->outline_models, &lost, WEFT_BLOCK_GAP);
    weft_block_encoder_add(&writer->encoder, &lost, WEFT_BLOCK_GAP);
    if (!weft_block_encoder_finish(&writer->encoder)) {
        return writer_lacks_memory(writer);
    }
    return write_waiting_outlines(writer, false) &&
           weft_capture_write_encoded(writer, WEFT_CHUNK_BLOCKS);
}

static bool write_changed_problems(weft_capture_writer *writer) {
    weft_problem problems[WEFT_MAX_PROBLEMS];
    const size_t count = weft_problems_list(writer->history->problems, problems);
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += problems[i].count;
    }
    if (sum == writer->problems_written) {
        return true;
    }
    writer->problems_written = sum;
    if (!write_new_sites(writer)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        weft_put_string(&writer->plain, weft_problem_name(problems[i].kind));
        weft_put_number(&writer->plain, problems[i].site);
        weft_put_number(&writer->plain, problems[i].count);
    }
    return write_records(writer, WEFT_CHUNK_PROBLEMS);
}

static bool write_accounts(weft_capture_writer *writer, const weft_pool_list *pools) {
    for (size_t i = 0; i < pools->count; i++) {
        const weft_pool_account *account = &pools->items[i].account;
        const uint64_t fields[] = {
            account->pool,
            account->zone,
            account->live_bytes,
            account->live_count,
            account->peak_bytes,
            account->allocations,
            account->allocated_bytes,
        };
        for (size_t field = 0; field < WEFT_COUNT_OF(fields); field++) {
            weft_put_number(&writer->plain, fields[field]);
        }
        if (!write_records_if_many(writer, WEFT_CHUNK_ACCOUNTS)) {
            return false;
        }
    }
    return write_records(writer, WEFT_CHUNK_ACCOUNTS);
}

static bool write_pool_states(weft_capture_writer *writer, const weft_pool_list *pools) {
    for (size_t i = 0; i < pools->count; i++) {
        const weft_pool_account *account = &pools->items[i].account;
        if (account->zone == WEFT_WHOLE_POOL && account->state != WEFT_POOL_EXACT) {
            weft_put_number(&writer->plain, account->pool);
            weft_put_number(&writer->plain, account->state);
        }
    }
    return write_records(writer, WEFT_CHUNK_POOL_STATES);
}

static bool write_pools(weft_capture_writer *writer) {
    weft_pool_list pools = {0};
    bool written = weft_pools_start(writer->history, writer->plain.memory, &pools) ||
                   writer_lacks_memory(writer);
    written = written && write_new_sites(writer);
    written = written && write_accounts(writer, &pools);
    written = written && write_pool_states(writer, &pools);
    weft_array_release(writer->plain.memory, &pools);
    return written;
}

static bool write_allocations(weft_capture_writer *writer, const weft_allocation *allocations,
                              size_t count) {
    weft_buffer *out = &writer->plain;
    for (size_t i = 0; i < count; i++) {
        const weft_allocation *allocation = &allocations[i];
        const weft_allocation previous = i ? allocation[-1] : (weft_allocation){0};
        weft_put_number(out, allocation->pool);
        weft_put_number(out, allocation->zone);
        weft_put_number(out, allocation->address - previous.address);
        weft_put_number(out, allocation->bytes);
        weft_put_number(out, weft_zigzag((uint64_t)(allocation->time - previous.time)));
    }
    if (!write_records(writer, WEFT_CHUNK_ALLOCATIONS)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (allocations[i].stack) {
            weft_put_number(out, allocations[i].pool);
            weft_put_number(out, allocations[i].address);
            weft_put_number(out, allocations[i].stack);
        }
    }
    return write_records(writer, WEFT_CHUNK_ALLOCATION_STACKS);
}

// They are copied a few at a time, because the ledger's lock holds up the collector.
static bool write_live_allocations(weft_capture_writer *writer) {
    enum { AT_A_TIME = 2048 };
    weft_allocation *some = weft_memory_allocate(writer->plain.memory, AT_A_TIME * sizeof *some);
    weft_allocation_cursor cursor = {0};
    if (!some) {
        return writer_lacks_memory(writer);
    }
    bool written = true;
    for (size_t count = 1; written && count;) {
        count = weft_pool_ledger_list(&writer->history->pools, &cursor, some, AT_A_TIME);
        written = weft_capture_write_stacks(writer) && write_allocations(writer, some, count);
    }
    weft_memory_release(writer->plain.memory, some, AT_A_TIME * sizeof *some);
    return written;
}

bool weft_capture_write_all_so_far(weft_capture_writer *writer) {
    if (!write_waiting_blocks(writer)) {
        return false;
    }
    if (!write_new_author_records(writer)) {
        return false;
    }
    if (!write_changed_hitches(writer)) {
        return false;
    }
    if (!weft_capture_write_periods(writer)) {
        return false;
    }
    return write_changed_problems(writer);
}

bool weft_capture_writer_publish(weft_capture_writer *writer) {
    if (!weft_capture_write_all_so_far(writer)) {
        return false;
    }
    return weft_new_file_publish(&writer->file);
}

bool weft_capture_write_ending(weft_capture_writer *writer, const weft_capture_ending *ending) {
    if (!weft_capture_write_all_so_far(writer) || !write_pools(writer) ||
        !write_live_allocations(writer)) {
        return false;
    }
    weft_put_number(&writer->plain, writer->chunk_count);
    weft_put_number(&writer->plain, ending->aged_out);
    weft_put_number(&writer->plain, ending->dropped);
    weft_put_number(&writer->plain, ending->gpu_pending_frame + 1);
    weft_put_number(&writer->plain, ending->first_frame_asked);
    return write_records(writer, WEFT_CHUNK_END);
}

bool weft_capture_writer_finish(weft_capture_writer *writer, const weft_capture_ending *ending) {
    return weft_capture_write_ending(writer, ending) && weft_new_file_commit(&writer->file);
}
