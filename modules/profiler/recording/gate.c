// Checking each section of a recording, and the outcome of them all.
#include "recording/gate.h"

#include "base/error.h"
#include "base/map.h"

typedef struct gate_work {
    weft_gate *gate;
    weft_memory *memory;
    const weft_gate_request *request;
    weft_limit_list own_limits;
    weft_budget_check check;
    bool needs_gpu;
} gate_work;

static bool gate_lacks_memory(void) {
    return weft_fail("cannot check the budgets: out of memory");
}

static bool channel_has_gpu_zones(const weft_catalog *catalog, uint32_t channel) {
    for (uint32_t site = 1, count = weft_catalog_count(catalog); site < count; site++) {
        const weft_site *zone = weft_catalog_site(catalog, site);
        if (zone->kind == WEFT_SITE_GPU_ZONE && zone->channel == channel) {
            return true;
        }
    }
    return false;
}

static bool row_needs_gpu(const weft_catalog *catalog, const weft_gate_row *row) {
    const weft_site *site = weft_catalog_site(catalog, row->result.site);
    return row->limit.kind == WEFT_BUDGET_GPU || row->result.names_gpu_zone ||
           (site->kind == WEFT_SITE_CHANNEL && channel_has_gpu_zones(catalog, site->channel));
}

static bool add_to_check(void *check, weft_frames frames) {
    return weft_budget_check_add(check, frames);
}

static bool check_part(gate_work *work, weft_part part) {
    const weft_recording *recording = work->request->recording;
    const weft_limit_list *limits = work->request->limits;
    weft_budget_check *check = &work->check;
    if (!limits) {
        limits = &work->own_limits;
        if (!weft_recording_limits(recording, part.range.first_frame, work->memory,
                                   &work->own_limits)) {
            return false;
        }
    }
    if (!weft_budget_check_start(check, work->memory, limits)) {
        return false;
    }
    check->still_running = recording->live;
    if (!weft_recording_walk(recording, part.range, add_to_check, check)) {
        return false;
    }
    if (!weft_budget_check_finish(check)) {
        return false;
    }
    work->gate->frames += check->frames;
    work->gate->frames_without_budgets += limits->count ? 0 : check->frames;
    work->gate->frames_left_out += check->frames_left_out;
    for (size_t i = 0; i < limits->count; i++) {
        const weft_gate_row row = {part, limits->items[i], check->results.items[i], WEFT_GATE_OK};
        if (!check->frames && !row.result.frames) {
            continue;
        }
        work->needs_gpu = work->needs_gpu || row_needs_gpu(recording->history->catalog, &row);
        if (!weft_array_append(work->memory, &work->gate->rows, row)) {
            return gate_lacks_memory();
        }
    }
    return true;
}

static weft_map_key key_of_limit(const weft_limit *limit) {
    const uint64_t percentile = (uint64_t)(limit->percentile * 1e6);
    return (weft_map_key){weft_text_hash(limit->name, strlen(limit->name)),
                          percentile << 8 | (limit->kind + 1)};
}

static bool row_says_something(const weft_gate_row *row) {
    return row->result.frames || row->result.off.end;
}

// A menu need not run the zones of a level. A budget that matches nowhere keeps one row.
static bool drop_rows_of_other_sections(weft_gate *gate, weft_memory *memory) {
    weft_map listed;
    weft_map_init(&listed, memory, 0, SIZE_MAX);
    bool done = true;
    for (size_t i = 0; done && i < gate->rows.count; i++) {
        const weft_gate_row *row = &gate->rows.items[i];
        done = !row_says_something(row) || weft_map_insert(&listed, key_of_limit(&row->limit));
    }
    size_t kept = 0;
    for (size_t i = 0; done && i < gate->rows.count; i++) {
        const weft_gate_row *row = &gate->rows.items[i];
        if (row_says_something(row) || !weft_map_find(&listed, key_of_limit(&row->limit))) {
            done = weft_map_insert(&listed, key_of_limit(&row->limit)) != NULL;
            gate->rows.items[kept++] = *row;
        }
    }
    gate->rows.count = kept;
    weft_map_release(&listed);
    return done || gate_lacks_memory();
}

static weft_gate_verdict verdict_of_row(const weft_gate *gate, const weft_gate_row *row) {
    if (row->result.broken) {
        return WEFT_GATE_BROKEN;
    }
    if (!row_says_something(row)) {
        return WEFT_GATE_NO_MATCH;
    }
    const weft_section_info *section = &row->part.section;
    const weft_range frames = {.first_frame = section->first_frame,
                               .end_frame = section->end_frame};
    const bool unseen = row->result.off.end || weft_coverage_lacks(&gate->coverage, frames);
    return unseen ? WEFT_GATE_UNSEEN : WEFT_GATE_OK;
}

static void come_to_outcome(weft_gate *gate) {
    for (size_t i = 0; i < gate->rows.count; i++) {
        weft_gate_row *row = &gate->rows.items[i];
        row->verdict = verdict_of_row(gate, row);
        gate->verdicts[row->verdict]++;
    }
    const bool all_seen = gate->rows.count && gate->verdicts[WEFT_GATE_OK] == gate->rows.count &&
                          !gate->coverage.holes.count;
    gate->outcome = gate->verdicts[WEFT_GATE_BROKEN] ? WEFT_FAILED
                    : all_seen                       ? WEFT_PASSED
                                                     : WEFT_CANNOT_TELL;
}

static bool check_all_parts(gate_work *work) {
    const weft_gate_request *request = work->request;
    weft_part part = {0};
    while (weft_recording_next_part(request->recording, request->range, request->section, &part)) {
        if (!check_part(work, part)) {
            return false;
        }
    }
    if (!drop_rows_of_other_sections(work->gate, work->memory)) {
        return false;
    }
    return weft_recording_coverage_of_sections(request->recording, request->range, request->section,
                                               work->needs_gpu, work->memory,
                                               &work->gate->coverage);
}

bool weft_gate_check(weft_gate *gate, weft_memory *memory, const weft_gate_request *request) {
    gate_work work = {.gate = gate, .memory = memory, .request = request};
    const bool checked = check_all_parts(&work);
    weft_budget_check_release(&work.check, memory);
    weft_array_release(memory, &work.own_limits);
    if (checked) {
        come_to_outcome(gate);
    }
    return checked;
}

void weft_gate_release(weft_gate *gate, weft_memory *memory) {
    weft_array_release(memory, &gate->rows);
    weft_coverage_release(&gate->coverage);
    *gate = (weft_gate){0};
}
