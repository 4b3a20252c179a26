// Times are stored as steps from the one before, and nothing that is read is taken on trust.
#include "capture/system_records.h"

enum { STACK_RECORDS_A_CHUNK = 1 << 17 };

static void put_schedule(weft_buffer *out, const weft_block *block, const weft_schedule *schedule) {
    const weft_switch *switches = weft_system_switches(block->system) + schedule->first;
    weft_put_number(out, (uint64_t)schedule->id << 1 | schedule->is_core);
    weft_put_number(out, schedule->count - 1);
    for (uint32_t i = 0; i < schedule->count; i++) {
        if (i) {
            weft_put_number(out, (uint64_t)(switches[i].time - switches[i - 1].time));
        }
        const uint64_t where = schedule->is_core
                                   ? switches[i].who
                                   : (uint64_t)switches[i].who << 16 | switches[i].core;
        weft_put_number(out, where << 2 | switches[i].state);
    }
}

void weft_put_system_data(weft_buffer *out, const weft_block *block) {
    const weft_system_data *data = block->system;
    weft_put_number(out, data->schedule_count);
    for (uint32_t i = 0; i < data->schedule_count; i++) {
        put_schedule(out, block, &weft_system_schedules(data)[i]);
    }
    weft_put_number(out, data->sample_period_ns);
    weft_put_number(out, data->sample_count);
    const weft_sample *samples = weft_system_samples(data);
    for (uint32_t i = 0; i < data->sample_count; i++) {
        const bool follows =
            i && samples[i].track == samples[i - 1].track && samples[i].time >= samples[i - 1].time;
        weft_put_number(out, follows ? 0 : samples[i].track);
        weft_put_number(
            out, (uint64_t)(samples[i].time - (follows ? samples[i - 1].time : block->begin)));
        weft_put_number(out, samples[i].stack);
    }
}

static weft_switch take_stored_switch(weft_cursor *in, const weft_catalog *catalog, bool is_core,
                                      uint32_t id, int64_t time) {
    const int who_shift = is_core ? 2 : 18;
    const uint64_t number = weft_take_at_most(in, (((uint64_t)UINT32_MAX + 1) << who_shift) - 1);
    const weft_switch read = {.time = time,
                              .who = (uint32_t)(number >> who_shift),
                              .core = (uint16_t)(is_core ? id : number >> 2),
                              .state = number & 3};
    const bool names_track = is_core ? read.state == WEFT_RUN_TRACK : read.who & 1;
    const uint32_t site = is_core ? read.who : read.who >> 1;
    in->failed |= !names_track && site >= weft_catalog_count(catalog);
    in->failed |= !is_core && read.who && read.state != WEFT_RUN_ON_CPU;
    return read;
}

static bool take_schedule(weft_cursor *in, const weft_catalog *catalog, int64_t time, int64_t end,
                          weft_system_draft *draft) {
    const uint64_t subject = weft_take_at_most(in, (uint64_t)UINT32_MAX << 1 | 1);
    const bool is_core = subject & 1;
    const uint32_t id = (uint32_t)(subject >> 1);
    const uint64_t count = weft_take_at_most(in, (uint64_t)(in->end - in->at) / 2);
    in->failed |= is_core && id >= WEFT_MAX_CORES;
    if (!weft_system_draft_begin(draft, is_core, id,
                                 take_stored_switch(in, catalog, is_core, id, time), count)) {
        return false;
    }
    for (uint64_t i = 0; i < count && !in->failed; i++) {
        time += (int64_t)weft_take_at_most(in, (uint64_t)(end - time));
        weft_system_draft_switch(draft, take_stored_switch(in, catalog, is_core, id, time));
    }
    return true;
}

bool weft_take_system_data(weft_cursor *in, const weft_catalog *catalog, int64_t begin, int64_t end,
                           weft_system_draft *draft) {
    weft_system_draft_clear(draft);
    for (uint64_t left = weft_take_at_most(in, WEFT_MAX_SCHEDULES); left && !in->failed; left--) {
        if (!take_schedule(in, catalog, begin, end, draft)) {
            return false;
        }
    }
    draft->sample_period_ns = (uint32_t)weft_take_at_most(in, UINT32_MAX);
    weft_sample sample = {.time = begin};
    for (uint64_t left = weft_take_number(in); left && !in->failed; left--) {
        const uint32_t track = (uint32_t)weft_take_at_most(in, UINT32_MAX);
        sample = track ? (weft_sample){.time = begin, .track = track} : sample;
        sample.time += (int64_t)weft_take_at_most(in, (uint64_t)(end - sample.time));
        sample.stack = (uint32_t)weft_take_at_most(in, UINT32_MAX);
        in->failed |= !sample.track;
        if (!weft_array_append(draft->memory, &draft->samples, sample)) {
            return false;
        }
    }
    return true;
}

// In this order, so that every promise counted leads to a frame that is.
weft_stack_counts weft_stacks_to_write(const weft_stacks *stacks, bool waits) {
    const uint32_t promises = waits ? weft_stacks_settle(stacks) : atomic_load(&stacks->kept.count);
    return (weft_stack_counts){atomic_load(&stacks->frames.count), promises};
}

// A frame is its site, and how far back its caller is. A promise is a 0, and its frame.
bool weft_put_stacks(weft_buffer *out, const weft_stacks *stacks, weft_stack_counts *written,
                     weft_stack_counts wanted) {
    size_t count = 0;
    for (; count < STACK_RECORDS_A_CHUNK && written->frames < wanted.frames; count++) {
        const weft_stack_frame frame = weft_stacks_frame(stacks, ++written->frames);
        weft_put_number(out, frame.site);
        weft_put_number(out, written->frames - 1 - frame.caller);
    }
    for (; count < STACK_RECORDS_A_CHUNK && written->promises < wanted.promises; count++) {
        weft_put_number(out, 0);
        weft_put_number(out, weft_stack_top(stacks, 2 * written->promises++ + 1));
    }
    return count > 0;
}

bool weft_take_stacks(weft_cursor *in, weft_history *history) {
    weft_stacks *stacks = &history->catalog->stacks;
    while (weft_cursor_has_more(in)) {
        const uint32_t frames = atomic_load(&stacks->frames.count);
        const uint32_t site =
            (uint32_t)weft_take_at_most(in, weft_catalog_count(history->catalog) - 1);
        const uint32_t number = (uint32_t)weft_take_at_most(in, frames);
        in->failed |= site && weft_catalog_site(history->catalog, site)->kind != WEFT_SITE_CODE;
        if (in->failed) {
            break;
        }
        if (site ? !weft_stacks_add(stacks, history->memory,
                                    (weft_stack_frame){frames - number, site})
                 : !weft_stacks_promise(stacks, history->memory)) {
            return false;
        }
        if (!site) {
            weft_stacks_keep(stacks, number);
        }
    }
    return true;
}
