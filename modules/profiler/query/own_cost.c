// Counts marks, and prices them.
#include "query/own_cost.h"

#include "record/cost_report.h"

// A name's first mark in a frame fetches its site, its text and the code around it, one after
// another.
enum { FETCHES_FOR_A_NAME = 3 };
// A processor does a mark's steps alongside the program's own. That hides none of a mark in an
// empty loop, and up to two fifths of one among real work.
static const double unhidden_part_of_mark = 0.8;

static void add_cost_report(weft_cost_sums *sums, const weft_event *event) {
    const weft_cost_report report = weft_cost_report_of(event->a, event->b);
    sums->reports++;
    sums->reported_frames += report.frames;
    sums->collecting_ns += report.collecting_ns;
    sums->other_ns += report.other_ns;
    sums->mark_ns += report.mark_ns_100 / 100.0;
    sums->fetch_ns += report.fetch_ns;
}

static void add_event_to_cost(weft_cost_sums *sums, const weft_event *event) {
    switch (event->kind) {
    case WEFT_EVENT_COST:
        add_cost_report(sums, event);
        break;
    case WEFT_EVENT_ALLOCS:
    case WEFT_EVENT_FREES:
        sums->marks += WEFT_MIN(event->a, UINT32_MAX);
        break;
    // These come with a zone's own marks, or are counted in weft_frame's time.
    case WEFT_EVENT_JOB_START:
    case WEFT_EVENT_JOB_FINISH:
    case WEFT_EVENT_JOB_WAIT_END:
    case WEFT_EVENT_CPU_USED:
    case WEFT_EVENT_SCHEDULED:
    case WEFT_EVENT_SIGHTING:
        break;
    default:
        sums->marks++;
    }
}

static size_t add_block_to_cost(weft_cost_sums *sums, const weft_block *block) {
    sums->marks += 2 * block->zones;
    for (uint32_t i = 0; i < block->event_count; i++) {
        add_event_to_cost(sums, &block->events[i]);
    }
    for (uint32_t i = 0; i < block->track_count; i++) {
        if (block->tracks[i].kind == WEFT_TRACK_FIBER) {
            sums->marks += 2 * (uint64_t)weft_block_column(block, &block->tracks[i], 0).count;
        }
    }
    return 1 + (size_t)block->event_count + block->track_count;
}

// A frame's blocks have much the same names, so the one with most stands for them all.
static size_t add_blocks_to_cost(weft_cost_sums *sums, weft_blocks blocks) {
    size_t work = 0;
    uint32_t names = 0;
    for (size_t i = 0; i < blocks.count; i++) {
        work += add_block_to_cost(sums, blocks.items[i]);
        names = WEFT_MAX(names, blocks.items[i]->total_count);
    }
    sums->names += names;
    return work;
}

size_t weft_cost_sums_add(weft_cost_sums *sums, weft_frames frames) {
    size_t work = 0;
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        const weft_frames one = {frames.snapshot, i, 1};
        if (frame->open || frame->outline) {
            continue;
        }
        sums->frames++;
        sums->duration_ns += frame->end - frame->begin;
        work += add_blocks_to_cost(sums, weft_frames_blocks(one));
        work += add_blocks_to_cost(sums, weft_frames_gpu_blocks(one));
    }
    return work;
}

static void list_costly_zone(weft_own_cost *cost, weft_costly_zone zone) {
    size_t at = cost->costly_count;
    if (at == WEFT_MOST_COSTLY_ZONES) {
        cost->costly_unlisted++;
        if (zone.calls <= cost->costly[--at].calls) {
            return;
        }
    } else {
        cost->costly_count++;
    }
    for (; at && cost->costly[at - 1].calls < zone.calls; at--) {
        cost->costly[at] = cost->costly[at - 1];
    }
    cost->costly[at] = zone;
}

// Collecting is reported in CPU time already, and a wait takes none.
static bool is_other_own_work(const weft_source *source) {
    return strcmp(source->name, "collect") != 0 && strncmp(source->name, "wait ", 5) != 0;
}

static void add_row_to_cost(weft_own_cost *cost, const weft_breakdown *zones, uint32_t index,
                            double mark_ns) {
    const weft_breakdown_row *row = &zones->rows.items[index];
    if (row->channel || row->gpu || row->idle || !row->sum.calls) {
        return;
    }
    const weft_source *source = &weft_catalog_site(zones->catalog, row->site)->source;
    if (strcmp(source->channel, WEFT_OWN_CHANNEL) == 0) {
        const double self_ns = weft_breakdown_measure(zones, index, WEFT_MEASURE_SELF);
        cost->own_zones_ns += is_other_own_work(source) && self_ns > 0 ? self_ns : 0;
        return;
    }
    // A call's time takes in half of each of its two marks.
    const double call_ns = weft_breakdown_measure(zones, index, WEFT_MEASURE_CALL) - mark_ns;
    const double calls = weft_breakdown_measure(zones, index, WEFT_MEASURE_CALLS);
    if (call_ns < cost->zone_ns && calls > 0) {
        list_costly_zone(cost, (weft_costly_zone){row->site, calls, WEFT_MAX(call_ns, 0),
                                                  calls * cost->zone_ns});
    }
}

weft_own_cost weft_own_cost_estimate(const weft_cost_sums *sums, const weft_breakdown *zones) {
    weft_own_cost cost = {.is_known = sums->reported_frames && sums->duration_ns > 0};
    if (!cost.is_known) {
        return cost;
    }
    const double frames = (double)sums->frames, reports = (double)sums->reports;
    const double marks = (double)sums->marks / frames, names = (double)sums->names / frames;
    const double mark_ns = sums->mark_ns / reports, fetch_ns = sums->fetch_ns / reports;
    const double added_ns = mark_ns * unhidden_part_of_mark;
    cost.marks_ns = marks * added_ns + names * FETCHES_FOR_A_NAME * fetch_ns;
    cost.collecting_ns = sums->collecting_ns / (double)sums->reported_frames;
    cost.frame_ns = sums->other_ns / reports;
    // With few marks, most of collecting is for the frame and not for any of them.
    cost.zone_ns = 2 * (added_ns + WEFT_MIN(cost.collecting_ns / WEFT_MAX(marks, 1), mark_ns));
    for (uint32_t row = 1; zones->request.shape == WEFT_BY_CHANNEL && row < zones->rows.count;
         row++) {
        add_row_to_cost(&cost, zones, row, mark_ns);
    }
    cost.total_ns = cost.marks_ns + cost.collecting_ns + cost.frame_ns + cost.own_zones_ns;
    cost.share = cost.total_ns * frames / (double)sums->duration_ns;
    return cost;
}
