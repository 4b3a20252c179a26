// The bytes of a text file as UTF-8. A byte-order mark says which encoding they are in, and with
// none they are UTF-8 already. Functions that fail set the error, which calls the file `name`.
#pragma once

#include "base/buffer.h"

typedef enum weft_encoding { WEFT_UTF8, WEFT_UTF16_LITTLE, WEFT_UTF16_BIG } weft_encoding;

// Reads the mark, if there is one, from the first bytes of a file.
bool weft_encoding_read_mark(const char *name, const char *bytes, size_t size,
                             weft_encoding *encoding, size_t *mark_size);

// Appends the text of a whole file to `out`, without its mark.
bool weft_encoding_decode(const char *name, const char *bytes, size_t size, weft_buffer *out);

// Appends a piece of UTF-16 to `out` as UTF-8, and sets `used` to the bytes that it took. Those
// that are left over start a character, which the next piece completes.
bool weft_encoding_convert(const char *name, weft_encoding encoding, const char *bytes, size_t size,
                           size_t *used, weft_buffer *out);

// From each system's file: its converter. `out` has 3 bytes for every 2 given.
// Returns the length of the UTF-8, or 0 if the bytes are not whole, valid characters.
size_t weft_encoding_call_system(weft_encoding encoding, const char *bytes, size_t size, char *out);
enum { WEFT_CONVERTED_PIECE = 8192 }; // the most bytes that it is given at once
