// codec.h with zstd and without.
#include "capture/codec.h"

#ifdef WEFT_WITH_ZSTD

#include <zstd.h>

enum { CODEC_ZSTD_LEVEL = 6 };

bool weft_codec_has_zstd(void) {
    return true;
}

void weft_codec_release(weft_codec *codec) {
    ZSTD_freeCCtx(codec->compressor);
    ZSTD_freeDCtx(codec->decompressor);
    *codec = (weft_codec){0};
}

bool weft_codec_compress(weft_codec *codec, const void *bytes, size_t size, weft_buffer *out) {
    const size_t room = ZSTD_compressBound(size);
    codec->compressor = codec->compressor ? codec->compressor : ZSTD_createCCtx();
    if (!codec->compressor ||
        !weft_array_reserve(out->memory, &out->bytes, out->bytes.count + room + 1)) {
        return false;
    }
    const size_t written = ZSTD_compressCCtx(codec->compressor, out->bytes.items + out->bytes.count,
                                             room, bytes, size, CODEC_ZSTD_LEVEL);
    out->bytes.count += ZSTD_isError(written) ? 0 : written;
    return !ZSTD_isError(written);
}

bool weft_codec_claims(const void *bytes, size_t size, size_t plain_size) {
    for (const char *at = bytes; size;) {
        const size_t frame_size = ZSTD_findFrameCompressedSize(at, size);
        // The values for "unknown" and "error" are larger than any chunk.
        const unsigned long long content_size = ZSTD_getFrameContentSize(at, size);
        if (ZSTD_isError(frame_size) || content_size > plain_size) {
            return false;
        }
        plain_size -= (size_t)content_size;
        at += frame_size;
        size -= frame_size;
    }
    return !plain_size;
}

bool weft_codec_expand(weft_codec *codec, const void *bytes, size_t size, void *plain,
                       size_t plain_size) {
    codec->decompressor = codec->decompressor ? codec->decompressor : ZSTD_createDCtx();
    return codec->decompressor &&
           ZSTD_decompressDCtx(codec->decompressor, plain, plain_size, bytes, size) == plain_size;
}

#else

bool weft_codec_has_zstd(void) {
    return false;
}

void weft_codec_release(weft_codec *codec) {
    (void)codec;
}

bool weft_codec_compress(weft_codec *codec, const void *bytes, size_t size, weft_buffer *out) {
    (void)codec, (void)bytes, (void)size, (void)out;
    return false;
}

bool weft_codec_claims(const void *bytes, size_t size, size_t plain_size) {
    (void)bytes, (void)size, (void)plain_size;
    return false;
}

bool weft_codec_expand(weft_codec *codec, const void *bytes, size_t size, void *plain,
                       size_t plain_size) {
    (void)codec, (void)bytes, (void)size, (void)plain, (void)plain_size;
    return false;
}

#endif
