// The table has linear probing, and is half full. A slot holds a total's index plus 1, or 0.
#include "history/totals.h"

// Fewer take no longer to go through than a few cache misses do.
enum { FEWEST_INDEXED_TOTALS = 512 };

static size_t slots_for_totals(size_t count) {
    return count < FEWEST_INDEXED_TOTALS ? 0 : 2 * count;
}

static size_t first_slot_of_site(uint32_t site, size_t slot_count) {
    const uint32_t hash = site * UINT32_C(2654435769);
    return (size_t)((uint64_t)hash * slot_count >> 32);
}

static size_t slot_after(size_t slot, size_t slot_count) {
    return slot + 1 == slot_count ? 0 : slot + 1;
}

size_t weft_totals_index_size(size_t count) {
    return slots_for_totals(count) * sizeof(uint32_t);
}

void weft_totals_index(const weft_catalog *catalog, weft_total *totals, size_t count) {
    const size_t slot_count = slots_for_totals(count);
    if (!slot_count) {
        return;
    }
    uint32_t *slots = (uint32_t *)(void *)(totals + count);
    memset(slots, 0, slot_count * sizeof *slots);
    for (size_t i = 0; i < count; i++) {
        size_t slot =
            first_slot_of_site(weft_catalog_canonical(catalog, totals[i].site), slot_count);
        while (slots[slot]) {
            slot = slot_after(slot, slot_count);
        }
        slots[slot] = (uint32_t)i + 1;
    }
}

weft_totals_search weft_totals_of(const weft_catalog *catalog, const weft_block *block,
                                  uint32_t site) {
    const size_t slot_count = slots_for_totals(block->total_count);
    return (weft_totals_search){.catalog = catalog,
                                .block = block,
                                .site = site,
                                .slot_count = slot_count,
                                .next = first_slot_of_site(site, slot_count)};
}

// NULL when no other total can be the name's.
static const weft_total *next_candidate_total(weft_totals_search *search) {
    const weft_block *block = search->block;
    if (!search->slot_count) {
        return search->next < block->total_count ? &block->totals[search->next++] : NULL;
    }
    const uint32_t *slots = (const uint32_t *)(const void *)(block->totals + block->total_count);
    const uint32_t entry = slots[search->next];
    search->next = slot_after(search->next, search->slot_count);
    return entry ? &block->totals[entry - 1] : NULL;
}

bool weft_totals_next(weft_totals_search *search) {
    while ((search->total = next_candidate_total(search))) {
        if (weft_catalog_canonical(search->catalog, search->total->site) == search->site) {
            return true;
        }
    }
    return false;
}
