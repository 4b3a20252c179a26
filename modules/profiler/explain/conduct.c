// A CPU reading covers a whole frame, so it only bounds what went on in one zone. A state is given
// when even the bound that speaks least for it covers half of the time.
#include "explain/conduct.h"

enum { FEWEST_LOOKS = 2, LEAST_MEASURED_NS = 1000000 };

typedef struct usage_sum {
    size_t count;
    int64_t begin, end, span_ns, cpu_ns, ready_ns;
    int64_t least_cpu_ns, most_cpu_ns; // in one reading
    int64_t step_ns;                   // how far `cpu_ns` may be out
    int64_t sleeps, faults, disk_faults;
    bool has_ready, has_counts;
} usage_sum;

static usage_sum sum_usage(const weft_usage_list *list, uint32_t thread, int64_t begin,
                           int64_t end) {
    usage_sum sum = {.has_ready = true, .has_counts = true};
    for (size_t i = 0; i < list->count; i++) {
        const weft_usage *usage = &list->items[i];
        if (usage->track != thread || usage->end <= begin || usage->begin >= end) {
            continue;
        }
        sum.least_cpu_ns = sum.count ? WEFT_MIN(sum.least_cpu_ns, usage->cpu_ns) : usage->cpu_ns;
        sum.most_cpu_ns = WEFT_MAX(sum.most_cpu_ns, usage->cpu_ns);
        sum.begin = sum.count++ ? sum.begin : usage->begin;
        sum.end = usage->end;
        sum.span_ns += usage->end - usage->begin;
        sum.cpu_ns += usage->cpu_ns;
        sum.step_ns = WEFT_MAX(sum.step_ns, usage->step_ns);
        sum.ready_ns += usage->ready_ns;
        sum.sleeps += usage->sleeps;
        sum.faults += usage->faults;
        sum.disk_faults += usage->disk_faults;
        sum.has_ready &= usage->has_ready;
        sum.has_counts &= usage->has_counts;
    }
    return sum;
}

// A reading that spans several frames counts for one frame's share.
static usage_sum usual_usage_of(const weft_clues *clues, uint32_t thread) {
    usage_sum sum = sum_usage(&clues->usual_usage, thread, INT64_MIN, INT64_MAX);
    const double by_time = (double)sum.span_ns / (double)WEFT_MAX(clues->baseline->median_ns, 1);
    const double frames = WEFT_MAX(by_time, (double)WEFT_MAX(clues->baseline->sample_count, 1));
    int64_t *const means[] = {&sum.cpu_ns, &sum.ready_ns, &sum.sleeps, &sum.faults,
                              &sum.disk_faults};
    for (size_t i = 0; i < WEFT_COUNT_OF(means); i++) {
        *means[i] = (int64_t)((double)*means[i] / frames);
    }
    return sum;
}

int64_t weft_usual_cpu_ns(const weft_clues *clues, uint32_t thread) {
    const usage_sum usual = usual_usage_of(clues, thread);
    return usual.count && !usual.step_ns ? usual.cpu_ns : -1;
}

static int64_t within(int64_t value, int64_t most) {
    return WEFT_MAX(0, WEFT_MIN(value, most));
}

// What a reading has of the zone's time in other frames. A thread that spins when it has nothing
// to do may have spent any amount elsewhere.
static int64_t time_elsewhere(const weft_clues *clues, const weft_conduct_question *question,
                              const usage_sum *now, const usage_sum *usual) {
    const weft_frame_info *frame = clues->frame;
    if (10 * usual->cpu_ns >= 9 * clues->baseline->median_ns && usual->count) {
        return now->span_ns;
    }
    const int64_t before = question->begin <= frame->begin ? frame->begin - now->begin : 0;
    const int64_t after = question->end >= frame->end ? now->end - frame->end : 0;
    return question->elsewhere_ns + WEFT_MAX(before, 0) + WEFT_MAX(after, 0);
}

// A coarse clock cannot say what a usual frame takes, so only the slow frame's own totals count: at
// worst, all its CPU time or all the rest was spent in the zone.
static void bound_by_coarse_reading(const usage_sum *now, int64_t extra, weft_conduct *out) {
    out->cpu_ns = within(extra - WEFT_MAX(now->span_ns - now->cpu_ns + now->step_ns, 0), extra);
    out->off_ns = within(extra - now->cpu_ns - now->step_ns, extra);
    out->may_sleep = 2 * out->cpu_ns < extra;
    out->measured = !out->may_sleep || 4 * out->off_ns >= 3 * extra;
}

static void bound_by_readings(const weft_clues *clues, const weft_conduct_question *question,
                              weft_conduct *out) {
    const int64_t extra = question->extra_ns, slack = extra / 8;
    // A reading is taken just before its frame ends, so the next one begins inside this frame.
    const int64_t margin = WEFT_MIN(slack, (question->end - question->begin) / 4);
    const usage_sum now = sum_usage(&clues->usage, question->thread, question->begin + margin,
                                    question->end - margin);
    if (!now.count || now.begin > question->begin + slack || now.end < question->end - slack) {
        return;
    }
    if (now.step_ns) {
        bound_by_coarse_reading(&now, extra, out);
        return;
    }
    const usage_sum usual = usual_usage_of(clues, question->thread);
    const int64_t elsewhere = time_elsewhere(clues, question, &now, &usual);
    const int64_t more_cpu = now.cpu_ns - usual.cpu_ns, off = now.span_ns - now.cpu_ns;
    // The thread's other work varies from frame to frame, and may hide a small cause.
    if (extra < usual.most_cpu_ns - usual.least_cpu_ns || extra < LEAST_MEASURED_NS) {
        out->cpu_ns = within(extra - off, extra);
        out->measured = 2 * out->cpu_ns >= extra;
        out->may_sleep = !out->measured;
        return;
    }
    const int64_t above = WEFT_MAX(usual.most_cpu_ns - usual.cpu_ns, 0) / 2;
    const int64_t below = WEFT_MAX(usual.cpu_ns - usual.least_cpu_ns, 0) / 2;
    out->measured = true;
    out->cpu_ns = within(WEFT_MAX(more_cpu - above - elsewhere, extra - off), extra);
    out->off_ns = within(extra - WEFT_MAX(more_cpu + below, 0), WEFT_MIN(off, extra - out->cpu_ns));
    out->may_sleep = out->cpu_ns <= extra / 8;
    if (now.has_counts) {
        out->sleeps = (uint64_t)WEFT_MAX(now.sleeps - usual.sleeps, 0);
        out->faults = (uint64_t)WEFT_MAX(now.faults - usual.faults, 0);
        out->disk_faults = (uint64_t)WEFT_MAX(now.disk_faults - usual.disk_faults, 0);
    }
    if (!now.has_ready) {
        return;
    }
    out->ready_ns = WEFT_MAX(now.ready_ns - usual.ready_ns, 0);
    out->preempted_ns = within(out->ready_ns - question->elsewhere_ns, extra - out->cpu_ns);
    // A virtual machine's host can take the CPU from a thread that never slept.
    const int64_t slept = now.sleeps ? off - now.ready_ns : 0;
    out->asleep_ns = within(out->off_ns - out->ready_ns, slept);
    out->may_sleep = WEFT_MIN(extra - out->cpu_ns - out->preempted_ns, slept) >= extra / 2;
}

static void take_traced_times(const weft_conduct_question *question, weft_conduct *out) {
    const int64_t *ns = question->traced.ns;
    const int64_t off = ns[WEFT_RUN_PREEMPTED] + ns[WEFT_RUN_ASLEEP];
    if (!weft_run_times_known(&question->traced) ||
        4 * (ns[WEFT_RUN_ON_CPU] + off) < 3 * question->extra_ns) {
        return;
    }
    out->measured = true;
    out->cpu_ns = ns[WEFT_RUN_ON_CPU];
    out->off_ns = off;
    out->preempted_ns = ns[WEFT_RUN_PREEMPTED];
    out->asleep_ns = ns[WEFT_RUN_ASLEEP];
    out->may_sleep = out->asleep_ns >= question->extra_ns / 2;
}

static weft_thread_state state_from_times(const weft_conduct *conduct, int64_t extra) {
    if (!conduct->measured || extra <= 0) {
        return WEFT_THREAD_UNKNOWN;
    }
    if (2 * conduct->cpu_ns >= extra) {
        return WEFT_THREAD_WORKING;
    }
    if (2 * conduct->asleep_ns >= extra) {
        return WEFT_THREAD_ASLEEP;
    }
    if (2 * conduct->preempted_ns >= extra) {
        return WEFT_THREAD_PREEMPTED;
    }
    return 4 * conduct->off_ns >= 3 * extra ? WEFT_THREAD_OFF_CPU : WEFT_THREAD_UNKNOWN;
}

static weft_thread_state state_of_doing(weft_doing doing) {
    return doing <= WEFT_DOING_SPINNING ? WEFT_THREAD_WORKING
           : doing == WEFT_DOING_READY  ? WEFT_THREAD_PREEMPTED
                                        : WEFT_THREAD_ASLEEP;
}

// The watcher sees only the part of the frame that was overdue, so its looks settle what the
// clocks leave open, and never overrule them.
static void add_looks(const weft_conduct_question *question, bool sees_cores, weft_conduct *out) {
    uint32_t all = 0, by_state[WEFT_THREAD_OFF_CPU] = {0};
    weft_doing most = WEFT_DOING_RUNNING;
    for (weft_doing doing = 0; doing < WEFT_DOINGS; doing++) {
        all += question->seen[doing];
        by_state[state_of_doing(doing)] += question->seen[doing];
        most = question->seen[doing] > question->seen[most] ? doing : most;
    }
    const weft_thread_state seen = state_of_doing(most);
    if (all < FEWEST_LOOKS || 3 * by_state[seen] < 2 * all) {
        return;
    }
    if (most == WEFT_DOING_RUNNING && !sees_cores && out->state != WEFT_THREAD_WORKING) {
        return;
    }
    const bool refines = out->state == WEFT_THREAD_OFF_CPU && seen != WEFT_THREAD_WORKING;
    if (out->state == WEFT_THREAD_UNKNOWN || refines) {
        out->state = seen;
        out->may_sleep = seen == WEFT_THREAD_ASLEEP;
    }
    out->doing = out->state == seen ? most : WEFT_DOINGS;
}

weft_conduct weft_conduct_of(const weft_clues *clues, const weft_conduct_question *question) {
    weft_conduct out = {.may_sleep = true, .doing = WEFT_DOINGS};
    bound_by_readings(clues, question, &out);
    take_traced_times(question, &out);
    out.state = state_from_times(&out, question->extra_ns);
    // With a coarse clock, the watcher takes a thread that has no core for one that runs.
    const bool sees_cores = !clues->usage.count || !clues->usage.items[0].step_ns;
    add_looks(question, sees_cores, &out);
    return out;
}
