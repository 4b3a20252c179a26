// The WebSocket handshake, with the SHA-1 that it calls for, and the head of a message.
#include "remote/websocket.h"

#include <string.h>

enum { WEBSOCKET_KEY_LENGTH = 24, SHA1_BLOCK_SIZE = 64, SHA1_WORDS = 5 };

static uint32_t rotate_left(uint32_t word, unsigned bits) {
    return word << bits | word >> (32 - bits);
}

static uint32_t sha1_mix(unsigned round, uint32_t b, uint32_t c, uint32_t d) {
    switch (round / 20) {
    case 0:
        return ((b & c) | (~b & d)) + 0x5a827999;
    case 1:
        return (b ^ c ^ d) + 0x6ed9eba1;
    case 2:
        return ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
    default:
        return (b ^ c ^ d) + 0xca62c1d6;
    }
}

static void sha1_add_block(uint32_t hash[SHA1_WORDS], const uint8_t *block) {
    uint32_t words[80] = {0}, state[SHA1_WORDS];
    for (unsigned i = 0; i < SHA1_BLOCK_SIZE; i++) {
        words[i / 4] = words[i / 4] << 8 | block[i];
    }
    for (unsigned i = 16; i < 80; i++) {
        words[i] = rotate_left(words[i - 3] ^ words[i - 8] ^ words[i - 14] ^ words[i - 16], 1);
    }
    memcpy(state, hash, sizeof state);
    for (unsigned i = 0; i < 80; i++) {
        const uint32_t next = rotate_left(state[0], 5) + sha1_mix(i, state[1], state[2], state[3]) +
                              state[4] + words[i];
        state[4] = state[3];
        state[3] = state[2];
        state[2] = rotate_left(state[1], 30);
        state[1] = state[0];
        state[0] = next;
    }
    for (unsigned i = 0; i < SHA1_WORDS; i++) {
        hash[i] += state[i];
    }
}

bool weft_websocket_accept(const char *key, char out[WEFT_WEBSOCKET_ACCEPT_SIZE]) {
    static const char suffix[] = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
    static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if (!key || strlen(key) != WEBSOCKET_KEY_LENGTH) {
        return false;
    }
    // SHA-1 pads its input with a set bit, zeros, and its length in bits.
    const size_t length = WEBSOCKET_KEY_LENGTH + sizeof suffix - 1;
    uint8_t padded[2 * SHA1_BLOCK_SIZE] = {0};
    memcpy(padded, key, WEBSOCKET_KEY_LENGTH);
    memcpy(padded + WEBSOCKET_KEY_LENGTH, suffix, sizeof suffix);
    padded[length] = 0x80;
    padded[sizeof padded - 2] = (uint8_t)(length * 8 >> 8);
    padded[sizeof padded - 1] = (uint8_t)(length * 8);
    // The spare word has the zeros that fill out the last digit.
    uint32_t hash[SHA1_WORDS + 1] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    sha1_add_block(hash, padded);
    sha1_add_block(hash, padded + SHA1_BLOCK_SIZE);
    for (unsigned bit = 0; bit < 32 * SHA1_WORDS; bit += 6) {
        const uint64_t pair = (uint64_t)hash[bit / 32] << 32 | hash[bit / 32 + 1];
        *out++ = base64[pair >> (58 - bit % 32) & 63];
    }
    memcpy(out, "=", sizeof "=");
    return true;
}

size_t weft_websocket_head(weft_websocket_kind kind, uint64_t size,
                           uint8_t out[WEFT_WEBSOCKET_MAX_HEAD]) {
    const unsigned last_fragment = 0x80;
    const size_t size_bytes = size < 126 ? 0 : size <= UINT16_MAX ? 2 : 8;
    out[0] = (uint8_t)(last_fragment | kind);
    out[1] = !size_bytes ? (uint8_t)size : size_bytes == 2 ? 126 : 127;
    for (size_t i = 0; i < size_bytes; i++) {
        out[2 + i] = (uint8_t)(size >> 8 * (size_bytes - 1 - i));
    }
    return 2 + size_bytes;
}
