// Telling hitches from other frames, and the list of the worst.
#include "explain/hitches.h"

#include <stdio.h>

// Just under 2, so that one missed vsync counts.
static const double usual_median_factor = 1.9;

enum {
    FEWEST_MEDIAN_FRAMES = 5,
    // Frames of well under a millisecond double all the time, and nobody can see it.
    LEAST_HITCH_EXCESS_NS = 2000000,
};

static void add_to_running_median(weft_running_median *median, size_t seen, int64_t ns) {
    int64_t *slot = &median->latest[seen % WEFT_RUNNING_MEDIAN_FRAMES];
    const size_t last = WEFT_MIN(seen, WEFT_RUNNING_MEDIAN_FRAMES - 1);
    size_t hole = last;
    for (; seen > last && median->sorted[hole] != *slot; hole--) {
    }
    for (; hole && median->sorted[hole - 1] > ns; hole--) {
        median->sorted[hole] = median->sorted[hole - 1];
    }
    for (; hole < last && median->sorted[hole + 1] < ns; hole++) {
        median->sorted[hole] = median->sorted[hole + 1];
    }
    median->sorted[hole] = *slot = ns;
}

static int64_t read_running_median(const weft_running_median *median, size_t seen) {
    const size_t count = WEFT_MIN(seen, WEFT_RUNNING_MEDIAN_FRAMES);
    return count >= FEWEST_MEDIAN_FRAMES ? median->sorted[(count - 1) / 2] : 0;
}

bool weft_length_is_hitch(int64_t ns, int64_t median_ns) {
    return (double)ns > usual_median_factor * (double)median_ns &&
           ns - median_ns >= LEAST_HITCH_EXCESS_NS;
}

static bool judge_frame_length(const weft_hitch_config *config, int64_t net_ns,
                               int64_t net_median_ns, weft_hitch *hitch) {
    const double ns = (double)net_ns, median = (double)net_median_ns;
    const double factor = config->median_factor != 0 ? config->median_factor : usual_median_factor;
    const int64_t threshold = (int64_t)(config->threshold_ms * 1e6 + 0.5);
    const int64_t over_median = net_median_ns ? net_ns - net_median_ns : 0;
    if (threshold && net_ns > threshold) {
        hitch->reason = WEFT_HITCH_THRESHOLD;
        hitch->excess_ns = WEFT_MAX(over_median, net_ns - threshold);
        snprintf(hitch->text, sizeof hitch->text, "over the threshold of %s",
                 weft_format_duration(threshold).text);
        return true;
    }
    if (factor > 0 && ns > factor * median && over_median >= LEAST_HITCH_EXCESS_NS) {
        hitch->excess_ns = over_median;
        snprintf(hitch->text, sizeof hitch->text, "%s times the running median",
                 weft_format_fixed((double)hitch->duration_ns / (double)hitch->median_ns, 1).text);
        return true;
    }
    return false;
}

bool weft_hitch_watch_net_frame(weft_hitch_watch *watch, const weft_frame_info *frame,
                                int64_t own_ns, weft_hitch *out) {
    if (frame->section != watch->section) {
        watch->section = frame->section;
        watch->seen = 0;
    }
    *out = (weft_hitch){
        .frame = frame->number,
        .begin_ns = frame->begin,
        .duration_ns = frame->end - frame->begin,
        .median_ns = read_running_median(&watch->lengths, watch->seen),
        .slow_frames = 1,
    };
    if (!weft_frame_is_regular(frame)) {
        watch->seen = 0;
        return false;
    }
    const int64_t net_ns = out->duration_ns - WEFT_MIN(own_ns, out->duration_ns);
    const int64_t net_median_ns = read_running_median(&watch->net_lengths, watch->seen);
    if (!frame->gap) {
        add_to_running_median(&watch->lengths, watch->seen, out->duration_ns);
        add_to_running_median(&watch->net_lengths, watch->seen, net_ns);
        watch->seen++;
    }
    return judge_frame_length(&watch->config, net_ns, net_median_ns, out);
}

bool weft_hitch_watch_has_median(const weft_hitch_watch *watch) {
    return watch->seen >= FEWEST_MEDIAN_FRAMES;
}

bool weft_hitch_watch_frame(weft_hitch_watch *watch, const weft_frame_info *frame,
                            weft_hitch *out) {
    return weft_hitch_watch_net_frame(watch, frame, 0, out);
}

int64_t weft_hitch_watch_median(const weft_hitch_watch *watch, uint64_t section) {
    return section == watch->section ? read_running_median(&watch->lengths, watch->seen) : 0;
}

int64_t weft_hitch_watch_net_median(const weft_hitch_watch *watch, uint64_t section) {
    return section == watch->section ? read_running_median(&watch->net_lengths, watch->seen) : 0;
}

static bool apply_one_budget(weft_hitch *hitch, const weft_limit *limit, double value,
                             int64_t own_ns) {
    const double over = value - (double)own_ns - limit->limit;
    if (limit->percentile < 100 || !(over > 0)) {
        return false;
    }
    if (over > (double)hitch->excess_ns) {
        hitch->excess_ns = (int64_t)over;
        hitch->reason = WEFT_HITCH_BUDGET;
        snprintf(hitch->text, sizeof hitch->text, "%.*s took %.16s, over its budget of %.16s",
                 (int)weft_text_length_within(limit->name, 96), limit->name,
                 weft_budget_format(limit, 0, value).text,
                 weft_budget_format(limit, 0, limit->limit).text);
    }
    return true;
}

bool weft_hitch_apply_budgets(weft_hitch *hitch, const weft_limit_list *limits,
                              const double *values, int64_t own_gpu_ns) {
    bool passed = false;
    for (size_t i = 0; i < limits->count; i++) {
        const weft_limit *limit = &limits->items[i];
        if (limit->kind != WEFT_BUDGET_PLOT && limit->kind != WEFT_BUDGET_FRAME) {
            const int64_t own_ns = limit->kind == WEFT_BUDGET_GPU ? own_gpu_ns : 0;
            passed |= apply_one_budget(hitch, limit, values[i], own_ns);
        }
    }
    return passed;
}

bool weft_hitch_apply_frame_budgets(weft_hitch *hitch, const weft_limit_list *limits,
                                    int64_t own_ns) {
    bool passed = false;
    for (size_t i = 0; i < limits->count; i++) {
        if (limits->items[i].kind == WEFT_BUDGET_FRAME) {
            passed |=
                apply_one_budget(hitch, &limits->items[i], (double)hitch->duration_ns, own_ns);
        }
    }
    return passed;
}

static bool hitch_is_requested(const weft_hitch *hitch) {
    return hitch->reason == WEFT_HITCH_REQUESTED;
}

bool weft_hitch_is_worse(const weft_hitch *a, const weft_hitch *b) {
    if (hitch_is_requested(a) != hitch_is_requested(b)) {
        return hitch_is_requested(a);
    }
    return hitch_is_requested(a) || a->excess_ns == b->excess_ns ? a->frame > b->frame
                                                                 : a->excess_ns > b->excess_ns;
}

const weft_hitch *weft_hitches_worst_recent(const weft_hitch_array *list) {
    const weft_hitch *worst = NULL;
    for (size_t i = list->count;
         i-- > 0 &&
         list->items[list->count - 1].begin_ns - list->items[i].begin_ns <= WEFT_RECENT_HITCH_NS;) {
        worst = !worst || list->items[i].excess_ns > worst->excess_ns ? &list->items[i] : worst;
    }
    return worst;
}

const weft_hitch *weft_hitches_find(const weft_hitch_array *list, uint64_t frame) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].frame == frame) {
            return &list->items[i];
        }
    }
    return NULL;
}

static void remove_hitch(weft_hitch_array *list, size_t index) {
    list->count--;
    memmove(list->items + index, list->items + index + 1,
            (list->count - index) * sizeof *list->items);
}

// A frame that was asked for stays itself, and takes in no other.
static bool hitches_merge(const weft_hitch *a, const weft_hitch *b, uint64_t joins) {
    const uint64_t distance = WEFT_MAX(a->frame, b->frame) - WEFT_MIN(a->frame, b->frame);
    const bool close = distance <= WEFT_HITCH_BURST_FRAMES || (joins && a->frame == joins);
    return !distance || (close && !hitch_is_requested(a) && !hitch_is_requested(b));
}

static void drop_mildest_hitch(weft_hitch_array *list) {
    const weft_hitch *spared = weft_hitches_worst_recent(list), *mildest = NULL;
    for (const weft_hitch *hitch = list->items; hitch < list->items + list->count; hitch++) {
        if (hitch != spared && (!mildest || weft_hitch_is_worse(mildest, hitch))) {
            mildest = hitch;
        }
    }
    remove_hitch(list, (size_t)(mildest - list->items));
}

bool weft_hitches_add(weft_hitch_array *list, weft_memory *memory, const weft_hitch *given,
                      uint64_t joins) {
    weft_hitch hitch = *given;
    for (size_t i = list->count; i-- > 0;) {
        weft_hitch *other = &list->items[i];
        if (!hitches_merge(other, &hitch, joins)) {
            continue;
        }
        const uint32_t slow_frames = other->slow_frames + (other->frame != hitch.frame);
        if (hitch_is_requested(other) || other->excess_ns >= hitch.excess_ns) {
            other->slow_frames = slow_frames;
            return true;
        }
        hitch.slow_frames = slow_frames;
        hitch.copied = other->copied && other->frame == hitch.frame;
        remove_hitch(list, i);
        break;
    }
    size_t at = list->count;
    for (; at && list->items[at - 1].frame > hitch.frame; at--) {
    }
    if (!weft_array_insert(memory, list, at, hitch)) {
        return false;
    }
    if (list->count > WEFT_MAX_HITCHES) {
        drop_mildest_hitch(list);
    }
    return true;
}

const char *weft_hitch_reason_name(weft_hitch_reason reason) {
    static const char *const names[] = {"median", "threshold", "budget", "requested"};
    return names[reason];
}
