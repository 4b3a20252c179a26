// The list of where sections start.
#include "history/sections.h"

#include "base/sort.h"

void weft_sections_init(weft_sections *sections, weft_memory *memory, const weft_catalog *catalog) {
    *sections = (weft_sections){.memory = memory, .catalog = catalog};
    weft_mutex_init(&sections->lock);
}

void weft_sections_release(weft_sections *sections) {
    weft_array_release(sections->memory, &sections->starts);
    weft_mutex_destroy(&sections->lock);
}

static void forget_older_sections(weft_sections *sections) {
    const size_t forgotten = sections->starts.count / 2;
    sections->starts.count -= forgotten;
    memmove(sections->starts.items, sections->starts.items + forgotten,
            sections->starts.count * sizeof *sections->starts.items);
}

bool weft_sections_add(weft_sections *sections, weft_section_start start) {
    weft_mutex_lock(&sections->lock);
    const size_t count = sections->starts.count;
    if (count && sections->starts.items[count - 1].frame >= start.frame) {
        start.frame = sections->starts.items[--sections->starts.count].frame;
    } else if (sections->most && count == sections->most) {
        forget_older_sections(sections);
    }
    const bool added = weft_array_append(sections->memory, &sections->starts, start);
    weft_mutex_unlock(&sections->lock);
    return added;
}

weft_section_info weft_sections_at(weft_sections *sections, uint64_t frame) {
    weft_mutex_lock(&sections->lock);
    const weft_section_start *starts = sections->starts.items;
    size_t next;
    WEFT_SEARCH(next, sections->starts.count, starts[next].frame > frame);
    const weft_section_start start = next ? starts[next - 1] : (weft_section_start){0};
    const uint64_t end = next < sections->starts.count ? starts[next].frame : UINT64_MAX;
    weft_mutex_unlock(&sections->lock);
    return (weft_section_info){start.frame, end, weft_catalog_name(sections->catalog, start.name),
                               start.name};
}
