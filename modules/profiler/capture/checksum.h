// CRC-32, as zlib and PNG compute it.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct weft_checksum_table {
    uint32_t slices[8][256];
} weft_checksum_table;

void weft_checksum_init(weft_checksum_table *table);
uint32_t weft_checksum(const weft_checksum_table *table, const void *bytes, size_t size);
