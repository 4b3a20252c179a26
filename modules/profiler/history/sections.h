// The sections of a recording: the levels, menus or tests into which weft_section divides it.
// Any thread may call these.
#pragma once

#include "record/catalog.h"

// Past this many, a running program forgets the older half.
enum { WEFT_MAX_LIVE_SECTIONS = 1 << 16 };

typedef struct weft_section_start {
    uint64_t frame;
    uint32_t name; // a site
} weft_section_start;

typedef struct weft_sections {
    weft_memory *memory;
    const weft_catalog *catalog;
    size_t most; // 0 for no limit
    weft_mutex lock;
    WEFT_ARRAY(weft_section_start) starts; // in order of frame
} weft_sections;

typedef struct weft_section_info {
    uint64_t first_frame; // no two sections share it
    uint64_t end_frame;   // the next one's first, or UINT64_MAX
    const char *name;     // lasts as long as the catalog; "" before the first weft_section
    uint32_t site;        // of the name, or 0
} weft_section_info;

// Allocates nothing.
void weft_sections_init(weft_sections *sections, weft_memory *memory, const weft_catalog *catalog);
void weft_sections_release(weft_sections *sections);

// One that starts no later than the latest takes its place. False when out of memory.
bool weft_sections_add(weft_sections *sections, weft_section_start start);
// Every frame is in one, so `end_frame` leads from each to the next.
weft_section_info weft_sections_at(weft_sections *sections, uint64_t frame);
