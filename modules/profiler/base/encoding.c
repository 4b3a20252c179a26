// Reads a byte-order mark, and hands UTF-16 to the system's converter.
#include "base/encoding.h"

#include "base/compiler.h"
#include "base/error.h"

static bool starts_with_bytes(const char *bytes, size_t size, const char *start, size_t length) {
    return size >= length && memcmp(bytes, start, length) == 0;
}

bool weft_encoding_read_mark(const char *name, const char *bytes, size_t size,
                             weft_encoding *encoding, size_t *mark_size) {
    *encoding = WEFT_UTF8;
    *mark_size = 0;
    if (starts_with_bytes(bytes, size, "\xff\xfe\0\0", 4) ||
        starts_with_bytes(bytes, size, "\0\0\xfe\xff", 4)) {
        return weft_fail("%s is UTF-32: save it as UTF-8", name);
    }
    if (starts_with_bytes(bytes, size, "\xef\xbb\xbf", 3)) {
        *mark_size = 3;
    } else if (starts_with_bytes(bytes, size, "\xff\xfe", 2)) {
        *encoding = WEFT_UTF16_LITTLE;
        *mark_size = 2;
    } else if (starts_with_bytes(bytes, size, "\xfe\xff", 2)) {
        *encoding = WEFT_UTF16_BIG;
        *mark_size = 2;
    } else if (size >= 2 && (!bytes[0] || !bytes[1])) {
        return weft_fail("%s has a zero byte at its start, so it is not text, or is UTF-16 with no "
                         "byte-order mark: save it as UTF-8",
                         name);
    }
    return true;
}

// Leaves out an odd byte, and the first half of a surrogate pair.
static size_t whole_utf16(weft_encoding encoding, const char *bytes, size_t size) {
    size -= size % 2;
    const size_t high_byte = size - (encoding == WEFT_UTF16_BIG ? 2 : 1);
    return size && ((unsigned char)bytes[high_byte] & 0xfc) == 0xd8 ? size - 2 : size;
}

bool weft_encoding_convert(const char *name, weft_encoding encoding, const char *bytes, size_t size,
                           size_t *used, weft_buffer *out) {
    for (*used = 0;;) {
        const size_t offered = WEFT_MIN(size - *used, WEFT_CONVERTED_PIECE);
        const size_t piece = whole_utf16(encoding, bytes + *used, offered);
        if (!piece) {
            return true;
        }
        char text[WEFT_CONVERTED_PIECE / 2 * 3];
        const size_t length = weft_encoding_call_system(encoding, bytes + *used, piece, text);
        if (!length) {
            return weft_fail("%s starts as UTF-16, but is not valid UTF-16", name);
        }
        weft_buffer_append(out, text, length);
        if (out->failed) {
            return weft_fail("cannot read %s: out of memory", name);
        }
        *used += piece;
    }
}

bool weft_encoding_decode(const char *name, const char *bytes, size_t size, weft_buffer *out) {
    weft_encoding encoding;
    size_t mark_size;
    if (!weft_encoding_read_mark(name, bytes, size, &encoding, &mark_size)) {
        return false;
    }
    bytes += mark_size;
    size -= mark_size;
    if (encoding == WEFT_UTF8) {
        weft_buffer_append(out, bytes, size);
        return !out->failed || weft_fail("cannot read %s: out of memory", name);
    }
    size_t used;
    if (!weft_encoding_convert(name, encoding, bytes, size, &used, out)) {
        return false;
    }
    return used == size || weft_fail("%s is UTF-16, and ends in the middle of a character", name);
}
