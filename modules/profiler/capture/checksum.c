// CRC-32, eight bytes at a time. The library cannot count on zlib being there.
#include "capture/checksum.h"

#include "base/prefetch.h"
#include "capture/wire.h"

void weft_checksum_init(weft_checksum_table *table) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t sum = byte;
        for (int bit = 0; bit < 8; bit++) {
            sum = sum >> 1 ^ (sum & 1 ? 0xedb88320u : 0);
        }
        table->slices[0][byte] = sum;
    }
    for (int slice = 1; slice < 8; slice++) {
        for (int byte = 0; byte < 256; byte++) {
            const uint32_t sum = table->slices[slice - 1][byte];
            table->slices[slice][byte] = sum >> 8 ^ table->slices[0][sum & 0xff];
        }
    }
}

uint32_t weft_checksum(const weft_checksum_table *table, const void *bytes, size_t size) {
    const uint32_t(*slices)[256] = table->slices;
    const uint8_t *at = bytes;
    uint32_t sum = UINT32_MAX;
    for (; size >= 8; at += 8, size -= 8) {
        sum ^= weft_load_32(at);
        sum = slices[7][sum & 0xff] ^ slices[6][sum >> 8 & 0xff] ^ slices[5][sum >> 16 & 0xff] ^
              slices[4][sum >> 24] ^ slices[3][at[4]] ^ slices[2][at[5]] ^ slices[1][at[6]] ^
              slices[0][at[7]];
    }
    for (; size; at++, size--) {
        sum = sum >> 8 ^ slices[0][(sum ^ *at) & 0xff];
    }
    return ~sum;
}

void weft_chunk_header_make(uint8_t *out, const weft_checksum_table *table, weft_chunk_head head,
                            const void *stored) {
    weft_prefetch_bytes(table, sizeof *table);
    weft_store_32(out, head.kind);
    weft_store_32(out + 4, head.codec);
    weft_store_32(out + 8, head.stored_size);
    weft_store_32(out + 12, head.plain_size);
    weft_store_32(out + 16, weft_checksum(table, stored, head.stored_size));
    weft_store_32(out + 20, weft_checksum(table, out, 20));
}
