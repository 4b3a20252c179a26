// Gathering and laying out a block's context switches and samples.
#include "history/system_data.h"

const weft_schedule *weft_system_schedule(const weft_system_data *data, bool is_core, uint32_t id) {
    for (uint32_t i = 0; data && i < data->schedule_count; i++) {
        const weft_schedule *schedule = &weft_system_schedules(data)[i];
        if (schedule->id == id && schedule->is_core == is_core) {
            return schedule;
        }
    }
    return NULL;
}

void weft_system_draft_clear(weft_system_draft *draft) {
    draft->schedules.count = draft->switches.count = draft->samples.count = 0;
}

void weft_system_draft_release(weft_system_draft *draft) {
    weft_array_release(draft->memory, &draft->schedules);
    weft_array_release(draft->memory, &draft->switches);
    weft_array_release(draft->memory, &draft->samples);
}

bool weft_system_draft_begin(weft_system_draft *draft, bool is_core, uint32_t id, weft_switch first,
                             size_t count) {
    const weft_schedule schedule = {id, (uint32_t)draft->switches.count, 1, is_core, {0}};
    if (!weft_array_reserve(draft->memory, &draft->switches, draft->switches.count + count + 1) ||
        !weft_array_append(draft->memory, &draft->schedules, schedule)) {
        return false;
    }
    draft->switches.items[draft->switches.count++] = first;
    return true;
}

void weft_system_draft_switch(weft_system_draft *draft, weft_switch next) {
    weft_schedule *schedule = &draft->schedules.items[draft->schedules.count - 1];
    weft_switch *last = &draft->switches.items[draft->switches.count - 1];
    if (next.time <= last->time) {
        next.time = last->time;
        *last = next;
    } else if (next.state != last->state || next.who != last->who || next.core != last->core) {
        last[1] = next;
        draft->switches.count++;
        schedule->count++;
    }
}

size_t weft_system_draft_size(const weft_system_draft *draft) {
    return draft ? sizeof(weft_system_data) + draft->schedules.count * sizeof(weft_schedule) +
                       draft->switches.count * sizeof(weft_switch) +
                       draft->samples.count * sizeof(weft_sample)
                 : 0;
}

const weft_system_data *weft_system_draft_lay_out(const weft_system_draft *draft, int64_t end,
                                                  void *out) {
    weft_system_data *data = out;
    *data = (weft_system_data){(uint32_t)draft->schedules.count, (uint32_t)draft->switches.count,
                               (uint32_t)draft->samples.count, draft->sample_period_ns};
    weft_schedule *schedules = (weft_schedule *)weft_system_schedules(data);
    weft_switch *switches = (weft_switch *)weft_system_switches(data);
    for (uint32_t i = 0; i < data->schedule_count; i++) {
        weft_schedule *schedule = &schedules[i];
        *schedule = draft->schedules.items[i];
        int64_t until = end;
        for (uint32_t at = schedule->first + schedule->count; at-- > schedule->first;) {
            switches[at] = draft->switches.items[at];
            schedule->state_ns[switches[at].state] += until - switches[at].time;
            until = switches[at].time;
        }
    }
    if (data->sample_count) {
        memcpy((weft_sample *)weft_system_samples(data), draft->samples.items,
               data->sample_count * sizeof(weft_sample));
    }
    return data;
}
