// A walker's moves: taking stretches of time, and following links between tracks.
#include "explain/path_walker.h"

#include "base/sort.h"

void weft_walker_add(weft_path_walker *walker, weft_path_stretch stretch) {
    weft_path *path = walker->path;
    path->state_ns[stretch.state] += stretch.end - stretch.begin;
    if (stretch.state == WEFT_STRETCH_QUEUED && !stretch.delay) {
        path->behind_others_ns += stretch.end - stretch.begin;
    }
    walker->time = stretch.begin;
    const size_t count = path->stretches.count;
    weft_path_stretch *later = count ? &path->stretches.items[count - 1] : NULL;
    if (count && later->track == stretch.track && later->block == stretch.block &&
        later->link == stretch.link && later->site == stretch.site &&
        later->state == stretch.state && later->delay == stretch.delay) {
        later->begin = stretch.begin;
    } else {
        walker->failed |= !weft_array_append(walker->memory, &path->stretches, stretch);
    }
}

void weft_walker_take(weft_path_walker *walker, int64_t begin, weft_stretch_state state,
                      weft_delay delay, uint32_t site) {
    const weft_path_link *link = weft_walker_link(walker);
    begin = WEFT_MAX(begin, link->floor);
    begin = walker->block->begin < walker->time ? WEFT_MAX(begin, walker->block->begin) : begin;
    weft_walker_add(walker, (weft_path_stretch){.begin = begin,
                                                .end = walker->time,
                                                .track = walker->track,
                                                .block = walker->block_index,
                                                .link = walker->link,
                                                .site = site,
                                                .state = link->queued ? WEFT_STRETCH_QUEUED : state,
                                                .delay = (uint8_t)delay});
}

void weft_walker_follow(weft_path_walker *walker, weft_path_link link) {
    const weft_path_link *parent = weft_walker_link(walker);
    link.parent = link.next_link = walker->link;
    link.from = link.next_track = walker->track;
    link.depth = parent->depth + 1;
    link.floor = WEFT_MAX(link.floor, parent->floor);
    link.queued = parent->queued || link.kind == WEFT_LINK_QUEUE;
    if (weft_array_append(walker->memory, &walker->path->links, link)) {
        walker->link = (uint32_t)walker->path->links.count - 1;
        walker->track = link.to;
    } else {
        walker->failed = true;
    }
}

void weft_walker_return(weft_path_walker *walker) {
    walker->track = weft_walker_link(walker)->next_track;
    walker->link = weft_walker_link(walker)->next_link;
}

const weft_span *weft_walker_span_before(const weft_path_walker *walker, uint32_t column,
                                         int64_t time) {
    const weft_spans spans =
        walker->lane ? weft_block_column(walker->block, walker->lane, column) : (weft_spans){0};
    size_t i;
    WEFT_SEARCH(i, spans.count, weft_span_begin(walker->block, &spans.items[i]) >= time);
    return i ? &spans.items[i - 1] : NULL;
}
