// CRC-32, as zlib and PNG compute it.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct weft_checksum_table {
    uint32_t slices[8][256];
} weft_checksum_table;

void weft_checksum_init(weft_checksum_table *table);
uint32_t weft_checksum(const weft_checksum_table *table, const void *bytes, size_t size);

typedef struct weft_chunk_head {
    uint32_t kind, codec, stored_size, plain_size;
} weft_chunk_head;

// Fills in the 24 bytes of a chunk's header, with both its checksums.
void weft_chunk_header_make(uint8_t *out, const weft_checksum_table *table, weft_chunk_head head,
                            const void *stored);
