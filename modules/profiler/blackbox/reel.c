// Keeps a list of the file's chunks, so that dropping some is copying the others as they are.
#include "blackbox/reel.h"

#include "base/error.h"

enum { REEL_COPY_BYTES = 256 << 10 };

static bool reel_lacks_memory(const weft_reel *reel) {
    return weft_fail("cannot write %s: out of memory", reel->path);
}

void weft_reel_drop_spare(weft_reel *reel) {
    if (reel->spare.is_open) {
        weft_box_file_close(&reel->spare);
        weft_box_file_delete(reel->spare_path);
    }
}

bool weft_reel_begin_copying(weft_reel *reel, const uint8_t start[WEFT_REEL_START_SIZE],
                             uint64_t waiting_chunks) {
    const size_t size = reel->waiting.bytes.count;
    weft_reel_drop_spare(reel);
    reel->waiting.bytes.count = reel->copied.chunk = 0;
    reel->copied.lead = (weft_reel_lead){size, waiting_chunks};
    reel->copied.from = WEFT_REEL_START_SIZE + reel->lead.size;
    reel->copied.to = WEFT_REEL_START_SIZE + size;
    const bool begun =
        weft_box_file_create(&reel->spare, reel->spare_path) &&
        weft_box_file_write(&reel->spare, 0, start, WEFT_REEL_START_SIZE) &&
        weft_box_file_write(&reel->spare, WEFT_REEL_START_SIZE, reel->waiting.bytes.items, size);
    return begun || weft_box_fail(reel->path);
}

bool weft_reel_begin(weft_reel *reel, const uint8_t start[WEFT_REEL_START_SIZE]) {
    weft_buffer_release(&reel->waiting);
    reel->waiting.memory = reel->memory;
    reel->chunks.count = reel->listed = 0;
    reel->size = 0;
    return weft_reel_begin_copying(reel, start, 0);
}

bool weft_reel_list(weft_reel *reel, weft_reel_cut cut, uint64_t zones) {
    while (reel->listed < reel->waiting.bytes.count) {
        const uint8_t *header = (const uint8_t *)reel->waiting.bytes.items + reel->listed;
        weft_reel_chunk chunk = {.kind = weft_load_32(header),
                                 .size = WEFT_CHUNK_HEADER_SIZE + weft_load_32(header + 8)};
        reel->listed += chunk.size;
        if (weft_reel_chunk_has_frames(&chunk)) {
            chunk.cut = cut;
            chunk.zones = zones;
            cut = (weft_reel_cut){0};
            zones = 0;
        }
        if (!weft_array_append(reel->memory, &reel->chunks, chunk)) {
            return reel_lacks_memory(reel);
        }
    }
    return true;
}

static void write_last_note(const weft_reel *reel) {
    weft_box_file_write(&reel->file, WEFT_CAPTURE_HEADER_SIZE, reel->last_note,
                        sizeof reel->last_note);
}

void weft_reel_disown(const weft_reel *reel) {
    weft_box_file_delete(reel->path);
    write_last_note(reel);
}

static bool change_reel_files(weft_reel *reel, uint64_t size) {
    if (!weft_box_file_replace(reel->spare_path, &reel->file, reel->path)) {
        return weft_box_fail(reel->path);
    }
    write_last_note(reel);
    weft_box_file_close(&reel->file);
    reel->file = reel->spare;
    reel->lead = reel->copied.lead;
    reel->spare.is_open = false;
    reel->size = size;
    return true;
}

bool weft_reel_send(weft_reel *reel) {
    const bool is_first = !reel->size;
    const uint64_t offset = is_first ? WEFT_REEL_START_SIZE : reel->size;
    const size_t size = reel->waiting.bytes.count;
    reel->waiting.bytes.count = reel->listed = 0;
    if (size && !weft_box_file_write(is_first ? &reel->spare : &reel->file, offset,
                                     reel->waiting.bytes.items, size)) {
        return weft_box_fail(reel->path);
    }
    if (is_first) {
        return change_reel_files(reel, offset + size);
    }
    reel->size += size;
    return true;
}

uint64_t weft_reel_disk_use(const weft_reel *reel) {
    return reel->size + (reel->spare.is_open ? reel->copied.to : 0);
}

bool weft_reel_chunk_has_frames(const weft_reel_chunk *chunk) {
    return chunk->kind == WEFT_CHUNK_BLOCKS || chunk->kind == WEFT_CHUNK_IMAGES ||
           chunk->kind == WEFT_CHUNK_OUTLINES || chunk->kind == WEFT_CHUNK_HELD_PLOTS;
}

uint64_t weft_reel_frame_bytes(const weft_reel *reel, size_t first, size_t end) {
    uint64_t bytes = 0;
    for (const weft_reel_chunk *chunk = reel->chunks.items + first;
         chunk < reel->chunks.items + end; chunk++) {
        bytes += weft_reel_chunk_has_frames(chunk) ? chunk->size : 0;
    }
    return bytes;
}

// A frame is cut in two only if it began long before, or does not fit.
size_t weft_reel_find_cut(const weft_reel *reel, int64_t time, uint64_t most_bytes) {
    const int64_t longest_frame_ns = INT64_C(5000000000);
    size_t found = SIZE_MAX;
    uint64_t bytes = 0;
    for (size_t i = reel->chunks.count; i-- > 0;) {
        const weft_reel_cut *cut = &reel->chunks.items[i].cut;
        bytes += weft_reel_frame_bytes(reel, i, i + 1);
        if (!cut->exists) {
            continue;
        }
        if (found != SIZE_MAX && bytes > most_bytes) {
            break;
        }
        found = i;
        if (cut->time <= time - (cut->time == cut->frame_began ? 0 : longest_frame_ns)) {
            break;
        }
    }
    return found == SIZE_MAX ? 0 : found;
}

static bool copy_reel_bytes(weft_reel *reel, char *room, uint64_t size) {
    while (size) {
        const size_t part = (size_t)WEFT_MIN(size, REEL_COPY_BYTES);
        if (!weft_box_file_read(&reel->file, reel->copied.from, room, part) ||
            !weft_box_file_write(&reel->spare, reel->copied.to, room, part)) {
            return weft_box_fail(reel->path);
        }
        reel->copied.from += part;
        reel->copied.to += part;
        size -= part;
    }
    return true;
}

static void forget_dropped_chunks(weft_reel *reel) {
    size_t count = 0;
    for (size_t i = 0; i < reel->chunks.count; i++) {
        if (!reel->chunks.items[i].is_dropped) {
            reel->chunks.items[count++] = reel->chunks.items[i];
        }
    }
    reel->chunks.count = count;
}

bool weft_reel_copy(weft_reel *reel, uint64_t bytes) {
    if (!weft_array_reserve(reel->memory, &reel->waiting.bytes, REEL_COPY_BYTES)) {
        return reel_lacks_memory(reel);
    }
    const weft_reel_chunk *chunks = reel->chunks.items;
    size_t *next = &reel->copied.chunk;
    for (uint64_t done = 0; *next < reel->chunks.count && done < bytes;) {
        for (; *next < reel->chunks.count && chunks[*next].is_dropped; ++*next) {
            reel->copied.from += chunks[*next].size;
        }
        uint64_t run = 0;
        for (; *next < reel->chunks.count && !chunks[*next].is_dropped && done + run < bytes;
             ++*next) {
            run += chunks[*next].size;
        }
        if (!copy_reel_bytes(reel, reel->waiting.bytes.items, run)) {
            return false;
        }
        done += run;
    }
    // On Windows a reader holds up the change, which is then tried again with the next step.
    if (*next == reel->chunks.count && change_reel_files(reel, reel->copied.to)) {
        forget_dropped_chunks(reel);
    }
    return true;
}

void weft_reel_release(weft_reel *reel) {
    weft_reel_drop_spare(reel);
    weft_box_file_close(&reel->file);
    weft_array_release(reel->memory, &reel->chunks);
    weft_buffer_release(&reel->waiting);
}
