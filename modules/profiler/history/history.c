// The ring of slabs that holds a recording's blocks.
#include "history/history.h"

typedef struct weft_slab {
    struct weft_slab *next;
    size_t size, used;  // both take in this header
    uint64_t end_frame; // past that of every block in it
    uint64_t end_serial;
    uint64_t zones;
    const weft_block *last_cpu_block; // or NULL
    weft_block lead; // of its first CPU block, which is `previous`, if that is in mid-frame
    size_t pins;
    bool evicted; // the last unpin makes it a spare
} weft_slab;

enum { SMALLEST_SLAB = 16 << 10, LARGEST_SLAB = 4 << 20, SLABS_IN_BUDGET = 32 };

// This share of the budget stays free, so that recording carries on while old blocks are pinned.
enum { PIN_RESERVE_DIVISOR = 8 };

void weft_history_init(weft_history *history, weft_memory *memory, weft_catalog *catalog,
                       weft_problems *problems) {
    const size_t share = memory->budget / SLABS_IN_BUDGET;
    *history = (weft_history){
        .memory = memory,
        .catalog = catalog,
        .problems = problems,
        .slab_size = WEFT_MAX(SMALLEST_SLAB, WEFT_MIN(share, LARGEST_SLAB)),
        .gpu_pending_frame = UINT64_MAX,
    };
    weft_ledger_init(&history->ledger, memory, problems);
    weft_pool_ledger_init(&history->pools, memory, catalog, problems);
    weft_sections_init(&history->sections, memory, catalog);
    weft_switches_init(&history->switches, memory);
    weft_switches_init(&history->mutes, memory);
    weft_mutex_init(&history->append_lock);
    weft_mutex_init(&history->lock);
}

static void release_slab(weft_history *history, weft_slab *slab) {
    if (slab) {
        weft_memory_release(history->memory, slab, slab->size);
    }
}

static void release_slabs(weft_history *history, weft_slab *first) {
    for (weft_slab *slab = first, *next; slab; slab = next) {
        next = slab->next;
        release_slab(history, slab);
    }
}

void weft_history_release(weft_history *history) {
    release_slabs(history, history->oldest);
    release_slabs(history, history->spare);
    weft_ledger_release(&history->ledger);
    weft_pool_ledger_release(&history->pools);
    weft_sections_release(&history->sections);
    weft_switches_release(&history->switches);
    weft_switches_release(&history->mutes);
    weft_array_release(history->memory, &history->held);
    weft_mutex_destroy(&history->append_lock);
    weft_mutex_destroy(&history->lock);
}

static weft_block *block_at(weft_slab *slab, size_t offset) {
    return (weft_block *)(void *)((char *)slab + offset);
}

static size_t room_of_block(const weft_block *block) {
    return block->flags & WEFT_BLOCK_OUTLINE ? sizeof *block : block->size;
}

static void start_extent_after(weft_history *history, const weft_block *block) {
    history->extent.first = block->frame + ((block->flags & WEFT_BLOCK_ENDS_FRAME) != 0);
    history->extent.first_whole = block->frame + 1;
}

// Part of a frame that did not fit the budget is a loss, not old age. Returns how many zones.
static uint64_t drop_young_blocks(weft_history *history, weft_slab *slab) {
    uint64_t zones = 0;
    for (size_t at = sizeof *slab; at < slab->used; at += room_of_block(block_at(slab, at))) {
        const weft_block *block = block_at(slab, at);
        if (block->frame + 2 >= history->extent.end) {
            zones += block->zones;
            history->evicted_drops += block->zones + block->dropped;
            history->overflowed_end = WEFT_MAX(history->overflowed_end, block->frame + 1);
        }
    }
    return zones;
}

static void forget_slab(weft_history *history, weft_slab *slab) {
    const bool young = slab->end_frame + 1 >= history->extent.end;
    const uint64_t dropped = young ? drop_young_blocks(history, slab) : 0;
    if (dropped) {
        weft_problems_add(history->problems, WEFT_PROBLEM_OUT_OF_MEMORY, 0, 1);
    }
    history->first_serial = slab->end_serial;
    history->counts.bytes -= slab->size;
    history->counts.kept -= slab->zones;
    history->counts.dropped += dropped;
    history->counts.aged_out += slab->zones - dropped;
    if (slab->last_cpu_block) {
        start_extent_after(history, slab->last_cpu_block);
    }
    slab->evicted = true;
}

// Evicts up to and including the oldest unpinned slab, and returns that one. The newest stays.
// The caller holds the lock.
static weft_slab *evict_to_unpinned(weft_history *history) {
    weft_slab *unpinned = history->oldest;
    while (unpinned != history->newest && unpinned->pins) {
        unpinned = unpinned->next;
    }
    if (unpinned == history->newest) {
        return NULL;
    }
    for (weft_slab *slab = NULL; slab != unpinned;) {
        slab = history->oldest;
        history->oldest = slab->next;
        forget_slab(history, slab);
    }
    return unpinned;
}

static weft_slab *evict(weft_history *history, bool past_pinned) {
    weft_mutex_lock(&history->lock);
    const bool allowed = history->oldest && (past_pinned || !history->oldest->pins);
    weft_slab *slab = allowed ? evict_to_unpinned(history) : NULL;
    weft_mutex_unlock(&history->lock);
    return slab;
}

static weft_slab *take_spare_slab(weft_history *history) {
    weft_mutex_lock(&history->lock);
    weft_slab *slab = history->spare;
    history->spare = slab ? slab->next : NULL;
    weft_mutex_unlock(&history->lock);
    return slab;
}

bool weft_history_reclaim(void *history) {
    weft_slab *slab = take_spare_slab(history);
    if (!slab) {
        slab = evict(history, true);
    }
    release_slab(history, slab);
    return slab != NULL;
}

static bool oldest_slab_ends_before(weft_history *history, uint64_t frame) {
    weft_mutex_lock(&history->lock);
    const weft_slab *slab = history->oldest;
    const bool ends =
        slab && slab->end_frame <= frame && slab->end_frame + 2 <= history->extent.end;
    weft_mutex_unlock(&history->lock);
    return ends;
}

void weft_history_forget_before(weft_history *history, uint64_t frame) {
    while (oldest_slab_ends_before(history, frame) && weft_history_reclaim(history)) {
    }
}

static bool would_use_reserve(const weft_history *history, size_t size) {
    const weft_memory *memory = history->memory;
    return atomic_load(&memory->used) + size >
           memory->budget - memory->budget / PIN_RESERVE_DIVISOR;
}

// Prefers to reuse a spare or the oldest slab: their pages are already mapped. Slabs that take up
// the reserve give it back one at a time.
static weft_slab *obtain_slab(weft_history *history, size_t size) {
    if (would_use_reserve(history, 0)) {
        release_slab(history, take_spare_slab(history));
    }
    weft_slab *slab;
    while ((slab = take_spare_slab(history))) {
        if (slab->size == size) {
            return slab;
        }
        release_slab(history, slab);
    }
    bool gave_back = false;
    while (would_use_reserve(history, size) && (slab = evict(history, false))) {
        if (slab->size == size && (gave_back || !would_use_reserve(history, 0))) {
            return slab;
        }
        release_slab(history, slab);
        gave_back = true;
    }
    return weft_memory_allocate(history->memory, size);
}

weft_block *weft_history_reserve(weft_history *history, size_t size) {
    size = (size + 7) / 8 * 8;
    weft_mutex_lock(&history->append_lock);
    weft_slab *slab = history->newest;
    if (!slab || size > slab->size - slab->used) {
        const size_t slab_size = WEFT_MAX(history->slab_size, sizeof *slab + size);
        slab = obtain_slab(history, slab_size);
        if (!slab) {
            weft_mutex_unlock(&history->append_lock);
            return NULL;
        }
        *slab = (weft_slab){.size = slab_size, .used = sizeof *slab};
        weft_mutex_lock(&history->lock);
        *(history->newest ? &history->newest->next : &history->oldest) = slab;
        history->newest = slab;
        history->counts.bytes += slab_size;
        weft_mutex_unlock(&history->lock);
    }
    weft_block *block = block_at(slab, slab->used);
    *block = (weft_block){.size = size, .slab = slab};
    return block;
}

size_t weft_history_room_after(const weft_block *block) {
    return block->slab->size - block->slab->used - block->size;
}

void weft_history_extend(weft_history *history, uint64_t frame) {
    if (!history->extent.end) {
        history->extent.first = history->extent.first_whole = frame;
    }
    history->extent.end = frame + 1;
}

static void follow_frame_begin(weft_history *history, const weft_block *block) {
    if (history->extent.end != block->frame + 1) {
        history->frame_begin = block->begin;
    }
    if (block->slab->last_cpu_block || history->frame_begin == block->begin) {
        return;
    }
    block->slab->lead = (weft_block){.begin = history->frame_begin,
                                     .end = block->begin,
                                     .frame = block->frame,
                                     .flags = WEFT_BLOCK_LEAD,
                                     .size = sizeof *block,
                                     .previous = block,
                                     .slab = block->slab};
}

const weft_block *weft_block_lead(const weft_block *block) {
    return block->slab->lead.previous == block ? &block->slab->lead : NULL;
}

void weft_history_publish(weft_history *history, weft_block *block) {
    weft_mutex_lock(&history->lock);
    history->counts.kept += block->zones;
    history->counts.dropped += block->dropped;
    block->inherited_drops = 0;
    if (!(block->flags & WEFT_BLOCK_GPU)) {
        block->inherited_drops = history->evicted_drops;
        block->dropped += history->unreported_drops;
        history->unreported_drops = history->evicted_drops = 0;
        follow_frame_begin(history, block);
        weft_history_extend(history, block->frame);
        block->slab->last_cpu_block = block;
    }
    block->has_own_gap = block->dropped || (block->flags & WEFT_BLOCK_GAP);
    block->dropped += block->inherited_drops;
    block->flags |= block->dropped ? WEFT_BLOCK_GAP : 0;
    block->serial = history->next_serial++;
    block->previous = history->newest_block;
    weft_chain_link(&history->runs, block);
    block->slab->end_serial = history->next_serial;
    block->slab->zones += block->zones;
    block->slab->used += room_of_block(block);
    block->slab->end_frame = WEFT_MAX(block->slab->end_frame, block->frame + 1);
    history->newest_block = block;
    weft_mutex_unlock(&history->lock);
    if (history->observe && !(block->flags & WEFT_BLOCK_IMAGE)) {
        history->observe(history->observe_context, block);
    }
    weft_mutex_unlock(&history->append_lock);
}

bool weft_history_add_outline(weft_history *history, const weft_block *outline) {
    weft_block *block = weft_history_reserve(history, sizeof *block);
    if (!block) {
        return false;
    }
    weft_slab *slab = block->slab;
    *block = *outline;
    block->slab = slab;
    weft_history_publish(history, block);
    return true;
}

void weft_history_drop(weft_history *history, uint64_t zones) {
    weft_mutex_lock(&history->lock);
    history->counts.dropped += zones;
    history->unreported_drops += zones;
    weft_mutex_unlock(&history->lock);
}

weft_history_counts weft_history_count(weft_history *history) {
    weft_mutex_lock(&history->lock);
    const weft_history_counts counts = history->counts;
    weft_mutex_unlock(&history->lock);
    return counts;
}

weft_history_extent weft_history_frames(weft_history *history) {
    weft_mutex_lock(&history->lock);
    const weft_history_extent extent = history->extent;
    weft_mutex_unlock(&history->lock);
    return extent;
}

bool weft_history_half_fills_from(weft_history *history, uint64_t serial) {
    const size_t budget = history->memory->budget, usable = budget - budget / PIN_RESERVE_DIVISOR;
    size_t used = atomic_load(&history->memory->used);
    weft_mutex_lock(&history->lock);
    for (const weft_slab *slab = history->spare; slab; slab = slab->next) {
        used -= WEFT_MIN(used, slab->size);
    }
    const size_t half = (history->counts.bytes + (usable - WEFT_MIN(used, usable))) / 2;
    size_t bytes = 0;
    for (const weft_slab *slab = history->oldest; slab; slab = slab->next) {
        bytes += slab->end_serial > serial ? slab->used : 0;
    }
    weft_mutex_unlock(&history->lock);
    return bytes > half;
}

// Leaves out the oldest slabs, as far as the order allows.
static void trim_hold(weft_hold *hold, weft_hold_order order) {
    size_t later_bytes = 0; // in the slabs between the oldest and the newest
    for (const weft_slab *slab = hold->oldest; slab != hold->newest; slab = slab->next) {
        later_bytes += slab->used;
    }
    for (; hold->oldest != hold->newest; hold->oldest = hold->oldest->next) {
        const weft_slab *slab = hold->oldest;
        later_bytes -= slab->used;
        const bool early = slab->end_frame <= order.first_frame;
        const bool too_many = order.max_bytes && later_bytes > order.max_bytes;
        if (!early && !too_many && slab->end_serial > order.first_serial) {
            return;
        }
        hold->zones_before += early ? slab->zones : 0;
    }
}

weft_hold weft_hold_take(weft_history *history, weft_hold_order order) {
    weft_hold hold = {.history = history,
                      .blocks = weft_history_chain(history),
                      .end_frame = history->extent.end,
                      .gpu_pending_frame = atomic_load(&history->gpu_pending_frame)};
    weft_chain_seek(&hold.blocks, order.end_frame);
    if (!hold.blocks.count || hold.blocks.block->serial < order.first_serial) {
        hold.blocks = (weft_chain){0};
        return hold;
    }
    hold.oldest = history->oldest;
    hold.newest = hold.blocks.block->slab;
    trim_hold(&hold, order);
    hold.has_oldest = hold.oldest == history->oldest;
    hold.oldest_block = block_at(hold.oldest, sizeof *hold.oldest);
    const uint64_t first_serial = WEFT_MAX(hold.oldest_block->serial, order.first_serial);
    hold.blocks.count = hold.blocks.block->serial + 1 - first_serial;
    for (weft_slab *slab = hold.oldest; slab != hold.newest; slab = slab->next) {
        weft_slab_pin(slab);
    }
    weft_slab_pin(hold.newest);
    return hold;
}

const weft_block *weft_hold_last_block(const weft_hold *hold, uint64_t end_frame) {
    weft_chain chain = hold->blocks;
    weft_chain_seek(&chain, end_frame);
    while (chain.count && chain.block->flags & WEFT_BLOCK_GPU) {
        weft_chain_step(&chain);
        weft_chain_seek(&chain, end_frame);
    }
    return chain.count ? chain.block : NULL;
}

bool weft_hold_has_frames(const weft_hold *hold, uint64_t first_frame, uint64_t end_frame) {
    const weft_block *last = weft_hold_last_block(hold, end_frame);
    return last && last->frame >= first_frame;
}

// An evicted slab leads to the next for as long as it is pinned. Only the newest's link may be
// changing.
void weft_hold_let_go(weft_hold *hold) {
    for (weft_slab *slab = hold->oldest, *next; slab; slab = next) {
        next = slab == hold->newest ? NULL : slab->next;
        weft_slab_unpin(hold->history, slab);
    }
    *hold = (weft_hold){0};
}

void weft_slab_pin(weft_slab *slab) {
    slab->pins++;
}

void weft_slab_unpin(weft_history *history, weft_slab *slab) {
    weft_mutex_lock(&history->lock);
    if (--slab->pins == 0 && slab->evicted) {
        slab->next = history->spare;
        history->spare = slab;
    }
    weft_mutex_unlock(&history->lock);
}
