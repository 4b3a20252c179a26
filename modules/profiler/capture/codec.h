// Compression, in a build that defines WEFT_WITH_ZSTD. Without it, chunks are stored plain.
#pragma once

#include "base/buffer.h"

// A zeroed one is ready. It keeps zstd's working memory, which comes from malloc.
typedef struct weft_codec {
    void *compressor, *decompressor;
} weft_codec;

bool weft_codec_has_zstd(void);
void weft_codec_release(weft_codec *codec);

// Appends one zstd frame. False if it could not, which leaves the caller to store the bytes plain.
bool weft_codec_compress(weft_codec *codec, const void *bytes, size_t size, weft_buffer *out);

// Whether the bytes are whole frames that claim to hold `plain_size` bytes. Allocates nothing.
bool weft_codec_claims(const void *bytes, size_t size, size_t plain_size);
// False unless exactly `plain_size` bytes came out.
bool weft_codec_expand(weft_codec *codec, const void *bytes, size_t size, void *plain,
                       size_t plain_size);
