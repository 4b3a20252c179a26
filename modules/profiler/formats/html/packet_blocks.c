// Blocks for the page: each track's begins and ends in order, then what tooltips say of its zones,
// then the block's plots and instants. page/blocks.js reads them. Like goes with like, in sections,
// which is what lets a file compress.
#include "formats/html/packet.h"

#include "base/compiler.h"
#include "base/sort.h"
#include "history/tree.h"
#include "query/call.h"
#include "query/events.h"

#include <math.h>

// A step is `argument << 3 | kind`.
enum {
    PACKED_STOP,
    PACKED_BEGIN, // site << 2 | continued << 1 | broken
    PACKED_END,   // the flags below
    PACKED_ENTER, // the id of the thread that the fiber runs on
    PACKED_LEAVE,
    PACKED_PLOT,    // site
    PACKED_INSTANT, // site
    PACKED_HELD,    // the site of a step plot that was set before the record's first block
};

// A zone's running time is its length, and its self time is that less its children's, unless these
// say by how much they are shorter.
enum { PACKED_CONTINUES = 1, PACKED_SUSPENDED = 2, PACKED_HOSTED = 4 };

enum { PACKED_HEADS, PACKED_STEPS, PACKED_WIDTHS, PACKED_BITS, PACKED_FACTS, PACKED_SECTIONS };

enum { PACKED_CONTEXTS = 4093 };

enum {
    FACT_LABEL,
    FACT_VALUE,
    FACT_INTEGER, // a value that a double would round, as text
    FACT_WAITED_FOR,
    FACT_ISSUED_IN,
    FACT_COUNT, // this and the rest are added up
    FACT_ALLOCATED,
    FACT_LOCK_WAIT
};

// Taking a free lock lasts a few dozen nanoseconds, which is not worth a line in a tooltip.
enum { SHORTEST_LOCK_WAIT_NS = 1000 };

typedef struct packed_fact {
    const weft_event *event;
    uint32_t kind, site;
    double number;
} packed_fact;

typedef struct packed_level {
    const weft_span *span;
    uint32_t index;
    int64_t children_ns;
} packed_level;

typedef struct block_packer {
    weft_memory *memory;
    const weft_catalog *catalog;
    weft_buffer sections[PACKED_SECTIONS];
    uint8_t widths[PACKED_CONTEXTS]; // of the last time in each context
    uint32_t last_step;              // that had a time
    uint64_t waiting_bits;           // that do not yet fill a byte
    unsigned waiting_bit_count;
    bool failed;
    WEFT_ARRAY(packed_fact) facts;
    WEFT_ARRAY(packed_level) levels;
    WEFT_ARRAY(uint32_t) room;
    // For the track in hand:
    const weft_block *block;
    const weft_track *track;
    int64_t time;
    weft_spans runs; // of a fiber, that are still to end
    bool running;
} block_packer;

static void pack_step(block_packer *packer, unsigned kind, uint64_t argument) {
    weft_put_number(&packer->sections[PACKED_STEPS], argument << 3 | kind);
}

// A time's width in bits is much as it was when this step last followed the same one, so the change
// compresses well. The bits below its highest are noise, and are kept apart.
static void pack_time(block_packer *packer, unsigned kind, uint32_t site, int64_t time) {
    const unsigned width = time > 0 ? weft_highest_bit((uint64_t)time) + 1 : 0;
    const uint32_t step = site << 3 | kind;
    uint8_t *expected =
        &packer->widths[(packer->last_step % PACKED_CONTEXTS * 61 + step) % PACKED_CONTEXTS];
    packer->last_step = step;
    weft_put_byte(&packer->sections[PACKED_WIDTHS], (uint8_t)(width - *expected));
    *expected = (uint8_t)width;
    for (unsigned done = 0, part; done + 1 < width; done += part) {
        part = WEFT_MIN(width - 1 - done, 16);
        packer->waiting_bits |= ((uint64_t)time >> done & ((1u << part) - 1))
                                << packer->waiting_bit_count;
        for (packer->waiting_bit_count += part; packer->waiting_bit_count >= 8;
             packer->waiting_bit_count -= 8) {
            weft_put_byte(&packer->sections[PACKED_BITS], (uint8_t)packer->waiting_bits);
            packer->waiting_bits >>= 8;
        }
    }
}

static void pack_wait(block_packer *packer, unsigned kind, uint32_t site, int64_t time) {
    pack_time(packer, kind, site, time - packer->time);
    packer->time = WEFT_MAX(time, packer->time);
}

static void pack_runs_until(block_packer *packer, int64_t limit) {
    while (packer->runs.count) {
        const weft_span *run = packer->runs.items;
        const int64_t time = packer->running ? weft_span_end(packer->block, run)
                                             : weft_span_begin(packer->block, run);
        if (time > limit) {
            return;
        }
        if (packer->running) {
            pack_step(packer, PACKED_LEAVE, 0);
            packer->runs = (weft_spans){run + 1, packer->runs.count - 1};
        } else {
            pack_step(packer, PACKED_ENTER, packer->block->tracks[weft_span_site(run)].id);
        }
        pack_wait(packer, packer->running ? PACKED_LEAVE : PACKED_ENTER, 0, time);
        packer->running = !packer->running;
    }
}

// The part of a call that is in this block. The page joins the parts.
static weft_whole_call call_in_block(const block_packer *packer, uint32_t depth, uint32_t index) {
    const weft_block *block = packer->block;
    const weft_snapshot alone = {.blocks = {&block, 1, 1}};
    return weft_call_at(
        &alone, (weft_span_place){.track = packer->track->id, .depth = depth, .index = index});
}

static void pack_end(block_packer *packer, uint32_t depth) {
    packed_level *level = &packer->levels.items[depth];
    const int64_t end = weft_span_end(packer->block, level->span);
    const int64_t length = end - weft_span_begin(packer->block, level->span);
    int64_t suspended = 0, hosted = 0;
    if (packer->track->kind == WEFT_TRACK_FIBER ||
        weft_block_column(packer->block, packer->track, 0).count) {
        const weft_whole_call call = call_in_block(packer, depth, level->index);
        suspended = length - call.running_ns;
        hosted = call.running_ns - level->children_ns - call.self_ns;
    }
    level[-1].children_ns += length - suspended;
    const bool continues = level->span->what & WEFT_SPAN_CONTINUES;
    pack_runs_until(packer, end);
    pack_step(packer, PACKED_END,
              (continues ? PACKED_CONTINUES : 0) | (suspended ? PACKED_SUSPENDED : 0) |
                  (hosted ? PACKED_HOSTED : 0));
    if (!continues) {
        pack_wait(packer, PACKED_END, weft_span_site(level->span), end);
    }
    if (suspended) {
        pack_time(packer, PACKED_STOP, weft_span_site(level->span), suspended);
    }
    if (hosted) {
        weft_put_signed(&packer->sections[PACKED_FACTS], hosted);
    }
}

static void pack_zones(block_packer *packer) {
    const weft_block *block = packer->block;
    const weft_track *track = packer->track;
    packer->time = block->begin;
    packer->running = false;
    packer->runs =
        track->kind == WEFT_TRACK_FIBER ? weft_block_column(block, track, 0) : (weft_spans){0};
    packer->levels.items[0].children_ns = 0;
    uint32_t depth = 0;
    for (weft_tree_walk walk = weft_tree_start(block, track, packer->room.items);
         weft_tree_next(&walk);) {
        for (; depth >= walk.depth; depth--) {
            pack_end(packer, depth);
        }
        const uint32_t what = walk.span->what;
        pack_runs_until(packer, weft_span_begin(block, walk.span));
        pack_step(packer, PACKED_BEGIN,
                  weft_span_site(walk.span) << 2 | (what & WEFT_SPAN_CONTINUED ? 2 : 0) |
                      (what & WEFT_SPAN_BROKEN ? 1 : 0));
        pack_wait(packer, PACKED_BEGIN, weft_span_site(walk.span),
                  weft_span_begin(block, walk.span));
        packer->levels.items[++depth] = (packed_level){walk.span, walk.index, 0};
    }
    for (; depth; depth--) {
        pack_end(packer, depth);
    }
    pack_runs_until(packer, INT64_MAX);
    pack_step(packer, PACKED_STOP, 0);
}

// Its `event` is NULL if tooltips have no use for it.
static packed_fact fact_of_event(const weft_catalog *catalog, const weft_event *event) {
    switch (event->kind) {
    case WEFT_EVENT_LABEL:
        return (packed_fact){event, FACT_LABEL, 0, 0};
    case WEFT_EVENT_VALUE:
        return (packed_fact){event, event->b ? FACT_INTEGER : FACT_VALUE, 0, event->number};
    case WEFT_EVENT_JOB_WAIT_END:
        return (packed_fact){event->site ? event : NULL, FACT_WAITED_FOR, event->site, 0};
    case WEFT_EVENT_GPU_ISSUED:
        return (packed_fact){event->other ? event : NULL, FACT_ISSUED_IN, event->other, 0};
    case WEFT_EVENT_COUNT:
        return (packed_fact){event, FACT_COUNT, weft_catalog_canonical(catalog, event->site),
                             event->number};
    case WEFT_EVENT_ALLOC:
    case WEFT_EVENT_ALLOCS:
        return (packed_fact){event, FACT_ALLOCATED, 0, (double)event->b};
    case WEFT_EVENT_LOCK_ACQUIRED:
    case WEFT_EVENT_LOCK_SHARED:
    case WEFT_EVENT_LOCK_FAILED:
        return (packed_fact){event->b >= SHORTEST_LOCK_WAIT_NS ? event : NULL, FACT_LOCK_WAIT, 0,
                             (double)event->b};
    default:
        return (packed_fact){0};
    }
}

static int compare_facts(const void *first, const void *second, void *context) {
    (void)context;
    const packed_fact *a = first, *b = second;
    const uint32_t keys[][2] = {{a->event->track, b->event->track},
                                {a->event->depth, b->event->depth},
                                {a->event->span, b->event->span},
                                {a->kind, b->kind},
                                {a->site, b->site}};
    for (size_t i = 0; i < WEFT_COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1]) {
            return WEFT_ORDER(keys[i][0], keys[i][1]);
        }
    }
    return 0;
}

static void gather_facts(block_packer *packer) {
    packer->facts.count = 0;
    for (uint32_t i = 0; i < packer->block->event_count; i++) {
        const packed_fact fact = fact_of_event(packer->catalog, &packer->block->events[i]);
        if (fact.event && fact.event->depth) {
            packer->failed |= !weft_array_append(packer->memory, &packer->facts, fact);
        }
    }
    packer->failed |= !weft_array_sort(packer->memory, &packer->facts, compare_facts, NULL);
}

// Those of one track, from `*next` on. A depth of 0 ends them.
static void pack_facts(block_packer *packer, uint32_t track, size_t *next) {
    weft_buffer *out = &packer->sections[PACKED_FACTS];
    const packed_fact *facts = packer->facts.items;
    uint32_t span = 0;
    while (*next < packer->facts.count && facts[*next].event->track == track) {
        packed_fact fact = facts[(*next)++];
        while (fact.kind >= FACT_COUNT && *next < packer->facts.count &&
               !compare_facts(&fact, &facts[*next], NULL)) {
            fact.number += facts[(*next)++].number;
        }
        weft_put_number(out, fact.event->depth);
        weft_put_signed(out, (int64_t)fact.event->span - span);
        weft_put_number(out, (uint64_t)fact.site << 3 | fact.kind);
        if (fact.kind == FACT_LABEL) {
            weft_put_string(out, weft_event_text(packer->block, fact.event));
        } else if (fact.kind == FACT_INTEGER) {
            weft_put_string(out, weft_value_text(fact.event, weft_format_value).text);
        } else {
            weft_put_double(out, fact.number);
        }
        span = fact.event->span;
    }
    weft_put_number(out, 0);
}

static void pack_held_plots(block_packer *packer) {
    const weft_block *block = packer->block;
    for (uint32_t i = 0; i < block->held_count; i++) {
        if (!block->held[i].set) {
            pack_step(packer, PACKED_HELD, block->held[i].site);
            weft_put_double(&packer->sections[PACKED_FACTS], block->held[i].value);
        }
    }
}

static void pack_plots_and_instants(block_packer *packer) {
    const weft_block *block = packer->block;
    packer->time = block->begin;
    for (uint32_t i = 0; i < block->event_count; i++) {
        const weft_event *event = &block->events[i];
        const bool plot = event->kind == WEFT_EVENT_PLOT && isfinite(event->number);
        if (plot || event->kind == WEFT_EVENT_INSTANT) {
            const unsigned kind = plot ? PACKED_PLOT : PACKED_INSTANT;
            const uint32_t site = weft_catalog_canonical(packer->catalog, event->site);
            pack_step(packer, kind, site);
            pack_wait(packer, kind, site, weft_event_time(block, event));
        }
        if (plot) {
            weft_put_double(&packer->sections[PACKED_FACTS], event->number);
        }
    }
    pack_step(packer, PACKED_STOP, 0);
}

static void pack_block(block_packer *packer, const weft_block *block) {
    weft_buffer *heads = &packer->sections[PACKED_HEADS];
    weft_put_signed(heads, block->begin - (packer->block ? packer->block->end : 0));
    pack_time(packer, PACKED_STOP, 0, block->end - block->begin);
    weft_put_signed(heads, (int64_t)(block->frame - (packer->block ? packer->block->frame : 0)));
    weft_put_number(heads, block->track_count);
    const bool is_first = !packer->block;
    packer->block = block;
    gather_facts(packer);
    size_t next_fact = 0;
    for (uint32_t i = 0; i < block->track_count; i++) {
        packer->track = &block->tracks[i];
        const size_t room = packer->track->column_count + (size_t)1;
        if (!weft_array_reserve(packer->memory, &packer->room, room) ||
            !weft_array_reserve(packer->memory, &packer->levels, room)) {
            packer->failed = true;
            return;
        }
        weft_put_number(heads, packer->track->id);
        weft_put_number(heads, (uint64_t)packer->track->parked_ns);
        pack_zones(packer);
        pack_facts(packer, i, &next_fact);
    }
    if (is_first) {
        pack_held_plots(packer);
    }
    pack_plots_and_instants(packer);
}

void weft_pack_blocks(weft_buffer *out, const weft_catalog *catalog, weft_blocks blocks) {
    if (!blocks.count) {
        return;
    }
    block_packer packer = {.memory = out->memory, .catalog = catalog};
    for (int i = 0; i < PACKED_SECTIONS; i++) {
        packer.sections[i].memory = out->memory;
    }
    for (size_t i = 0; i < blocks.count && !packer.failed; i++) {
        pack_block(&packer, blocks.items[i]);
    }
    weft_put_byte(&packer.sections[PACKED_BITS], (uint8_t)packer.waiting_bits);
    const size_t record = weft_record_open(out, WEFT_RECORD_BLOCKS);
    for (int i = 0; i < PACKED_SECTIONS; i++) {
        weft_buffer *section = &packer.sections[i];
        weft_put_number(out, section->bytes.count);
        weft_buffer_append(out, section->bytes.items, section->bytes.count);
        out->failed |= section->failed || packer.failed;
        weft_buffer_release(section);
    }
    weft_record_close(out, record);
    weft_array_release(out->memory, &packer.facts);
    weft_array_release(out->memory, &packer.levels);
    weft_array_release(out->memory, &packer.room);
}
