// Sums of time on and off the CPU over some frames.
#include "base/sort.h"
#include "base/text.h"
#include "query/call.h"
#include "query/cpu_time.h"

enum { CPU_ROW_ZONE = 1, CPU_ROW_THREAD, CPU_ROW_CORE, CPU_ROW_PROCESS };

typedef struct cpu_summing {
    const weft_catalog *catalog;
    weft_map *rows; // by id and one of the kinds above
    bool failed;
    weft_cpu_row spare; // stands in when there is no memory
    const weft_block *block;
    const weft_track *track;
} cpu_summing;

static weft_cpu_row *cpu_row_for(cpu_summing *summing, unsigned kind, uint32_t id) {
    weft_cpu_row *row = weft_map_insert(summing->rows, (weft_map_key){id, kind});
    summing->failed |= !row;
    summing->spare = (weft_cpu_row){0};
    row = row ? row : &summing->spare;
    row->id = id;
    return row;
}

static weft_cpu_row *cpu_row_of_zone(cpu_summing *summing, uint32_t site) {
    return cpu_row_for(summing, CPU_ROW_ZONE, weft_catalog_canonical(summing->catalog, site));
}

static void charge_run_to_zones(void *context, const weft_run *run) {
    cpu_summing *summing = context;
    const weft_block *block = summing->block;
    bool found = true;
    for (uint32_t depth = 1; found; depth++) {
        const weft_spans spans = weft_block_column(block, summing->track, depth);
        found = false;
        for (uint32_t i = weft_spans_find(block, spans, run->begin);
             i < spans.count && weft_span_begin(block, &spans.items[i]) < run->end; i++) {
            const int64_t ns = WEFT_MIN(run->end, weft_span_end(block, &spans.items[i])) -
                               WEFT_MAX(run->begin, weft_span_begin(block, &spans.items[i]));
            found = true;
            if (spans.items[i].what & WEFT_SPAN_REENTERED) {
                continue;
            }
            weft_cpu_row *row = cpu_row_of_zone(summing, weft_span_site(&spans.items[i]));
            row->times.ns[run->how.state] += ns;
            if (run->how.state == WEFT_RUN_PREEMPTED) {
                row->longest_preempted_ns = WEFT_MAX(row->longest_preempted_ns, ns);
            }
        }
    }
}

// Nearly every zone is on the CPU throughout, so only the others are visited.
static void charge_run_unless_on_cpu(void *context, const weft_run *run) {
    if (run->how.state != WEFT_RUN_ON_CPU) {
        charge_run_to_zones(context, run);
    }
}

static void sum_thread_schedule(weft_cpu_row *row, const weft_switch *switches, uint32_t count,
                                int64_t end) {
    for (uint32_t i = 0; i < count; i++) {
        const int64_t ns = (i + 1 < count ? switches[i + 1].time : end) - switches[i].time;
        if (switches[i].state == WEFT_RUN_PREEMPTED) {
            row->longest_preempted_ns = WEFT_MAX(row->longest_preempted_ns, ns);
        }
        if (i && switches[i - 1].state != WEFT_RUN_UNKNOWN) {
            row->preemptions += switches[i].state == WEFT_RUN_PREEMPTED;
            row->sleeps += switches[i].state == WEFT_RUN_ASLEEP;
            row->moves +=
                switches[i].state == WEFT_RUN_ON_CPU && switches[i].core != switches[i - 1].core;
        }
    }
}

static void sum_schedule(cpu_summing *summing, const weft_schedule *schedule) {
    const weft_switch *switches = weft_system_switches(summing->block->system) + schedule->first;
    weft_cpu_row *row =
        cpu_row_for(summing, schedule->is_core ? CPU_ROW_CORE : CPU_ROW_THREAD, schedule->id);
    for (int state = 0; state < WEFT_RUN_STATES; state++) {
        row->times.ns[state] += schedule->state_ns[state];
    }
    if (!schedule->is_core) {
        sum_thread_schedule(row, switches, schedule->count, summing->block->end);
    }
    for (uint32_t i = 0; schedule->is_core && i < schedule->count; i++) {
        if (switches[i].state == WEFT_RUN_OTHER) {
            const int64_t end =
                i + 1 < schedule->count ? switches[i + 1].time : summing->block->end;
            cpu_row_for(summing, CPU_ROW_PROCESS, switches[i].who)->times.ns[WEFT_RUN_OTHER] +=
                end - switches[i].time;
        }
    }
}

static int64_t off_cpu_ns(const weft_cpu_row *row) {
    return row->times.ns[WEFT_RUN_PREEMPTED] + row->times.ns[WEFT_RUN_ASLEEP];
}

// With a catalog the rows are of sites, and go by time.
static int compare_cpu_rows(const void *left, const void *right, void *catalog) {
    const weft_cpu_row *a = left, *b = right;
    int order = catalog ? WEFT_ORDER(weft_catalog_site(catalog, a->id)->source.style & WEFT_IDLE,
                                     weft_catalog_site(catalog, b->id)->source.style & WEFT_IDLE)
                        : 0;
    order = order || !catalog ? order : WEFT_ORDER(off_cpu_ns(b), off_cpu_ns(a));
    return order ? order : WEFT_ORDER(a->id, b->id);
}

// With every track wanted, a zone's whole time is put down as on the CPU until the report is
// finished.
static void sum_cpu_block(cpu_summing *summing, const char *pattern) {
    const weft_block *block = summing->block;
    for (uint32_t i = 0; !pattern && i < block->total_count; i++) {
        int64_t *ns = cpu_row_of_zone(summing, block->totals[i].site)->times.ns;
        ns[WEFT_RUN_ON_CPU] += block->totals[i].total_ns;
        ns[WEFT_RUN_UNKNOWN] += block->system ? 0 : block->totals[i].total_ns;
    }
    for (uint32_t i = 0; (pattern || block->system) && i < block->track_count; i++) {
        weft_track_name room;
        summing->track = &block->tracks[i];
        if (!pattern ||
            weft_text_matches(pattern, weft_track_label(summing->catalog, summing->track, &room))) {
            weft_track_runs(block, summing->track, block->begin, block->end,
                            pattern ? charge_run_to_zones : charge_run_unless_on_cpu, summing);
        }
    }
    for (uint32_t i = 0; block->system && i < block->system->schedule_count; i++) {
        sum_schedule(summing, &weft_system_schedules(block->system)[i]);
    }
}

bool weft_cpu_report_add(weft_frames frames, weft_memory *memory, weft_cpu_report *report) {
    cpu_summing summing = {.catalog = frames.snapshot->catalog, .rows = &report->sums};
    if (!report->sums.memory) {
        weft_map_init(&report->sums, memory, sizeof(weft_cpu_row), SIZE_MAX);
    }
    const weft_blocks blocks = weft_frames_blocks(frames);
    for (size_t i = 0; i < blocks.count; i++) {
        summing.block = blocks.items[i];
        sum_cpu_block(&summing, report->track);
    }
    return !summing.failed;
}

bool weft_cpu_report_finish(const weft_catalog *catalog, weft_cpu_report *report) {
    weft_memory *memory = report->sums.memory;
    weft_cpu_rows *lists[] = {&report->zones, &report->threads, &report->cores, &report->processes};
    weft_map_key key;
    weft_cpu_row *row;
    for (size_t at = 0; (row = weft_map_next(&report->sums, &at, &key));) {
        if (key.tag == CPU_ROW_ZONE && !report->track) {
            row->times.ns[WEFT_RUN_ON_CPU] -= off_cpu_ns(row) + row->times.ns[WEFT_RUN_UNKNOWN];
        }
        if (!weft_array_append(memory, lists[key.tag - 1], *row)) {
            return false;
        }
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(lists); i++) {
        const bool of_sites = lists[i] == &report->zones || lists[i] == &report->processes;
        if (!weft_array_sort(memory, lists[i], compare_cpu_rows,
                             of_sites ? (void *)catalog : NULL)) {
            return false;
        }
    }
    return true;
}

void weft_cpu_report_clear(weft_cpu_report *report) {
    weft_map_clear(&report->sums);
    report->zones.count = report->threads.count = 0;
    report->cores.count = report->processes.count = 0;
}

bool weft_cpu_report_make(weft_frames frames, weft_memory *memory, weft_cpu_report *out) {
    weft_cpu_report_clear(out);
    if (!weft_cpu_report_add(frames, memory, out)) {
        return false;
    }
    return weft_cpu_report_finish(frames.snapshot->catalog, out);
}

void weft_cpu_report_release(weft_cpu_report *report, weft_memory *memory) {
    weft_map_release(&report->sums);
    weft_array_release(memory, &report->zones);
    weft_array_release(memory, &report->threads);
    weft_array_release(memory, &report->cores);
    weft_array_release(memory, &report->processes);
}

weft_run_times weft_cpu_report_zone(const weft_cpu_report *report, uint32_t site) {
    const weft_cpu_row *row = weft_map_find(&report->sums, (weft_map_key){site, CPU_ROW_ZONE});
    return row ? row->times : (weft_run_times){{0}};
}
