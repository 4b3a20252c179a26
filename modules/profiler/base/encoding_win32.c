// UTF-16 to UTF-8 through WideCharToMultiByte, which takes aligned units in the machine's order.
#include "base/encoding.h"

#include "base/win32.h"

#include <stdlib.h>

size_t weft_encoding_call_system(weft_encoding encoding, const char *bytes, size_t size,
                                 char *out) {
    wchar_t units[WEFT_CONVERTED_PIECE / 2];
    memcpy(units, bytes, size);
    const int count = (int)(size / 2);
    for (int i = 0; encoding == WEFT_UTF16_BIG && i < count; i++) {
        units[i] = _byteswap_ushort(units[i]);
    }
    return (size_t)WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, units, count, out, 3 * count,
                                       NULL, NULL);
}
