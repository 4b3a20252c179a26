// A .weft file's header and chunks.
#include "capture/chunk_reader.h"

#include "base/assert.h"
#include "base/error.h"
#include "capture/format.h"

#include <errno.h>
#include <inttypes.h>

bool weft_chunk_reader_reject(const weft_chunk_reader *reader, const char *damage) {
    return weft_fail("%s is corrupt: %s (in the chunk at byte %" PRIu64 ")", reader->name, damage,
                     reader->place.offset);
}

static bool read_exactly(const weft_chunk_reader *reader, void *out, size_t size) {
    return fread(out, 1, size, reader->stream) == size ||
           weft_fail("cannot read %s: %s", reader->name,
                     ferror(reader->stream) ? strerror(errno) : "it shrank while being read");
}

static bool reject_other_format(const weft_chunk_reader *reader, const uint8_t *start) {
    const char *text = (const char *)start + (memcmp(start, "\xef\xbb\xbf", 3) ? 0 : 3);
    text += strspn(text, " \t\r\n");
    const bool trace = *text == '{' || *text == '[' || memcmp(start, "\x1f\x8b", 2) == 0;
    if (memcmp(start + 1, "WEFT", 4) == 0) {
        return weft_fail("%s is corrupt: its first bytes were changed, as by a transfer as text",
                         reader->name);
    }
    return weft_fail("%s is not a Weft capture%s", reader->name,
                     trace ? "; if it is a JSON trace, convert it with `weft import`" : "");
}

static bool read_file_header(weft_chunk_reader *reader) {
    uint8_t header[WEFT_CAPTURE_HEADER_SIZE + 1] = {0};
    const size_t size = (size_t)WEFT_MIN(reader->capture->file_size, WEFT_CAPTURE_HEADER_SIZE);
    if (!size) {
        return weft_fail("%s is empty", reader->name);
    }
    if (!read_exactly(reader, header, size)) {
        return false;
    }
    if (memcmp(header, WEFT_CAPTURE_MAGIC, WEFT_MIN(size, WEFT_CAPTURE_MAGIC_SIZE)) != 0) {
        return reject_other_format(reader, header);
    }
    if (size < WEFT_CAPTURE_HEADER_SIZE) {
        return weft_fail("%s is cut short: it ends inside its header", reader->name);
    }
    const uint32_t version = reader->capture->version =
        weft_load_32(header + WEFT_CAPTURE_MAGIC_SIZE);
    if (version > WEFT_CAPTURE_VERSION) {
        return weft_fail("%s is from a newer Weft: it has format version %" PRIu32
                         ", and this release reads up to %d",
                         reader->name, version, WEFT_CAPTURE_VERSION);
    }
    reader->next_offset = size;
    return version || weft_fail("%s is corrupt: its format version is 0", reader->name);
}

static bool fail_to_seek(const weft_chunk_reader *reader) {
    return weft_fail("cannot read %s: %s", reader->name, strerror(errno));
}

static weft_chunk_status read_chunk_header(weft_chunk_reader *reader) {
    static const uint8_t zeros[WEFT_CHUNK_HEADER_SIZE];
    uint8_t header[WEFT_CHUNK_HEADER_SIZE];
    const uint64_t left = reader->capture->file_size - reader->next_offset;
    reader->place.offset = reader->next_offset;
    reader->at_contents = false;
    if (left < sizeof header) {
        return WEFT_CHUNK_NONE;
    }
    if (!read_exactly(reader, header, sizeof header)) {
        return WEFT_CHUNK_FAILED;
    }
    if (memcmp(header, zeros, sizeof header) == 0) {
        return WEFT_CHUNK_NONE; // what a file system leaves of data that never reached the disk
    }
    reader->kind = weft_load_32(header);
    reader->codec_used = weft_load_32(header + 4);
    reader->stored_size = weft_load_32(header + 8);
    reader->plain_size = weft_load_32(header + 12);
    reader->checksum = weft_load_32(header + 16);
    const char *damage = weft_load_32(header + 20) != weft_checksum(&reader->checksums, header, 20)
                             ? "a header's checksum does not match"
                         : WEFT_MAX(reader->stored_size, reader->plain_size) > WEFT_MAX_CHUNK_SIZE
                             ? "a chunk claims to be larger than the limit of 64 MiB"
                             : NULL;
    if (damage) {
        weft_chunk_reader_reject(reader, damage);
        return WEFT_CHUNK_FAILED;
    }
    if (reader->stored_size > left - sizeof header) {
        return WEFT_CHUNK_NONE;
    }
    reader->next_offset += sizeof header + reader->stored_size;
    reader->at_contents = true;
    return WEFT_CHUNK_READ;
}

bool weft_chunk_reader_start(weft_chunk_reader *reader, weft_capture *capture, FILE *stream) {
    *reader = (weft_chunk_reader){.capture = capture, .stream = stream, .name = capture->path};
    reader->stored.memory = reader->plain.memory = &capture->memory;
    weft_checksum_init(&reader->checksums);
    return read_file_header(reader);
}

void weft_chunk_reader_release(weft_chunk_reader *reader) {
    fclose(reader->stream);
    weft_buffer_release(&reader->stored);
    weft_buffer_release(&reader->plain);
    weft_codec_release(&reader->codec);
}

weft_chunk_status weft_chunk_reader_next(weft_chunk_reader *reader) {
    const long unread = reader->at_contents ? (long)reader->stored_size : 0;
    if ((unread && fseek(reader->stream, unread, SEEK_CUR) != 0) ||
        fgetpos(reader->stream, &reader->place.position) != 0) {
        fail_to_seek(reader);
        return WEFT_CHUNK_FAILED;
    }
    return read_chunk_header(reader);
}

bool weft_chunk_reader_return_to(weft_chunk_reader *reader, const weft_chunk_place *place) {
    reader->place = *place;
    reader->next_offset = place->offset;
    if (fsetpos(reader->stream, &reader->place.position) != 0) {
        return fail_to_seek(reader);
    }
    const weft_chunk_status status = read_chunk_header(reader);
    if (status == WEFT_CHUNK_NONE) {
        return weft_fail("cannot read %s: it changed while being read", reader->name);
    }
    return status == WEFT_CHUNK_READ;
}

static bool make_chunk_room(const weft_chunk_reader *reader, weft_buffer *buffer, size_t size) {
    return weft_array_reserve(buffer->memory, &buffer->bytes, size + sizeof(uint64_t)) ||
           weft_capture_fail_for_memory(reader->capture, reader->name);
}

bool weft_chunk_reader_check(weft_chunk_reader *reader) {
    const size_t size = reader->stored_size;
    WEFT_ASSERT(reader->at_contents);
    reader->at_contents = false;
    if (!make_chunk_room(reader, &reader->stored, size)) {
        return false;
    }
    if (!read_exactly(reader, reader->stored.bytes.items, size)) {
        return false;
    }
    return weft_checksum(&reader->checksums, reader->stored.bytes.items, size) ==
               reader->checksum ||
           weft_chunk_reader_reject(reader, "its checksum does not match");
}

static bool expand_chunk(weft_chunk_reader *reader) {
    const char *stored = reader->stored.bytes.items;
    if (reader->codec_used != WEFT_CODEC_ZSTD) {
        return weft_fail("%s is from a newer Weft: it uses compression method %" PRIu32,
                         reader->name, reader->codec_used);
    }
    if (!weft_codec_has_zstd()) {
        return weft_fail("%s is compressed, and this build of Weft has no zstd", reader->name);
    }
    if (!weft_codec_claims(stored, reader->stored_size, reader->plain_size)) {
        return weft_chunk_reader_reject(reader, "its sizes disagree");
    }
    return make_chunk_room(reader, &reader->plain, reader->plain_size) &&
           (weft_codec_expand(&reader->codec, stored, reader->stored_size,
                              reader->plain.bytes.items, reader->plain_size) ||
            weft_chunk_reader_reject(reader, "it does not decompress"));
}

bool weft_chunk_reader_contents(weft_chunk_reader *reader, weft_cursor *out) {
    const bool plain = reader->codec_used == WEFT_CODEC_PLAIN;
    if (!weft_chunk_reader_check(reader)) {
        return false;
    }
    if (plain && reader->stored_size != reader->plain_size) {
        return weft_chunk_reader_reject(reader, "its sizes disagree");
    }
    if (!plain && !expand_chunk(reader)) {
        return false;
    }
    const uint8_t *bytes = (const uint8_t *)(plain ? &reader->stored : &reader->plain)->bytes.items;
    *out = (weft_cursor){bytes, bytes + reader->plain_size, false};
    return true;
}
