// UTF-16 to UTF-8 through iconv.
#include "base/encoding.h"

#include <iconv.h>

size_t weft_encoding_call_system(weft_encoding encoding, const char *bytes, size_t size,
                                 char *out) {
    iconv_t converter = iconv_open("UTF-8", encoding == WEFT_UTF16_BIG ? "UTF-16BE" : "UTF-16LE");
    if ((intptr_t)converter == -1) {
        return 0;
    }
    char *in = (char *)bytes, *end = out;
    size_t room = size / 2 * 3;
    const bool converted = iconv(converter, &in, &size, &end, &room) != (size_t)-1;
    iconv_close(converter);
    return converted ? (size_t)(end - out) : 0;
}
