// How often the first cause is the planted one. WEFT_RUNS sets the runs of each kind, WEFT_SEED the
// first seed, and WEFT_SHOW_MISSES prints the explanations that were wrong.
#include "query/breakdown.h"
#include "session/session.h"
#include "tests/profiler/support/findings.h"
#include "tests/profiler/support/planted.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct score {
    int runs, right, stood_out, right_change, naive, redraws;
} score;

static int setting(const char *name, int otherwise) {
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : otherwise;
}

static bool is_planted(const planted_run *run, const char *name) {
    return strcmp(name, run->names[0]) == 0 || strcmp(name, run->names[1]) == 0;
}

static bool is_told_as_planted(plant_kind kind, const weft_cause *cause) {
    switch (kind) {
    case PLANT_SLOWER_ZONE:
        return cause->change == WEFT_CHANGE_SLOWER_CALLS;
    case PLANT_MORE_CALLS:
        return cause->change == WEFT_CHANGE_MORE_CALLS;
    case PLANT_NEW_WORK:
        return cause->change == WEFT_CHANGE_NEW_WORK;
    case PLANT_GPU_BOUND:
        return cause->bound == WEFT_BOUND_GPU;
    case PLANT_LUA_COLLECTION:
        return cause->bound != WEFT_BOUND_GPU;
    default:
        return cause->bound == WEFT_BOUND_WAITING;
    }
}

// What a table of timers would suggest: the zone, idle ones and waits aside, whose self time is
// furthest above its average. This shows that the decoys do their job.
static bool naive_method_is_right(const planted_run *run) {
    weft_session *session = weft_session_hold();
    weft_snapshot snapshot = {0};
    weft_breakdown all = {0}, slow = {0};
    const weft_breakdown_request request = {.catalog = session->history.catalog};
    weft_breakdown_start(&all, &session->memory, &request);
    weft_breakdown_start(&slow, &session->memory, &request);
    assert_true(weft_snapshot_pin(&snapshot, &session->history, (weft_range){0}));
    weft_breakdown_add_frames(&all, weft_frames_all(&snapshot));
    weft_breakdown_add_frames(&slow, (weft_frames){&snapshot, run->frame, 1});
    int64_t most = 0;
    const char *name = "";
    for (size_t i = 0; i < slow.rows.count; i++) {
        const weft_breakdown_row *row = &slow.rows.items[i];
        const int64_t extra =
            weft_breakdown_stats(&slow, row->site).self.total_ns -
            weft_breakdown_stats(&all, row->site).self.total_ns / (int64_t)snapshot.frames.count;
        if (extra > most && !weft_site_is_idle(snapshot.catalog, row->site) &&
            !weft_site_is_job_wait(snapshot.catalog, row->site)) {
            most = extra;
            name = weft_catalog_name(snapshot.catalog, row->site);
        }
    }
    weft_breakdown_release(&all);
    weft_breakdown_release(&slow);
    weft_snapshot_release(&snapshot);
    weft_session_let_go();
    return is_planted(run, name);
}

static void score_run(plant_kind kind, int seed, bool zones_only, score *out) {
    scripted_start((weft_config){.memory_budget = 16 << 20});
    const planted_run run = record_planted_run(kind, (uint64_t)seed, zones_only);
    const weft_findings *found = findings_of(run.frame);
    const bool right = found->cause_count && is_planted(&run, found->causes[0].name);
    const bool told = right && is_told_as_planted(kind, &found->causes[0]);
    if (!right && setting("WEFT_SHOW_MISSES", 0)) {
        printf("%s, seed %d: %s added %d us\n%s\n", plant_name(kind), seed, run.names[0],
               (int)(run.added_ns / US), findings_text());
    }
    out->runs++;
    out->right += right;
    out->stood_out += right && found->verdict == WEFT_VERDICT_FOUND;
    out->right_change += told;
    out->naive += naive_method_is_right(&run);
    out->redraws += run.redraws;
    forget_findings();
    assert_int_equal(scripted_teardown(NULL), 0);
}

static void print_score(const char *name, score row) {
    printf("%-22s %5d %6d %10d %11d %6d %8d\n", name, row.runs, row.right, row.stood_out,
           row.right_change, row.naive, row.redraws);
}

static score score_every_kind(bool zones_only) {
    const int runs = setting("WEFT_RUNS", 60), first_seed = setting("WEFT_SEED", 1);
    score kinds[PLANT_KINDS] = {0}, all = {0};
    for (int kind = 0; kind < PLANT_KINDS; kind++) {
        for (int seed = first_seed; seed < first_seed + runs; seed++) {
            score_run((plant_kind)kind, seed, zones_only, &kinds[kind]);
        }
    }
    printf("planted                 runs  first  stood out  right kind  naive  redrawn\n");
    for (int kind = 0; kind < PLANT_KINDS; kind++) {
        const score row = kinds[kind];
        print_score(plant_name((plant_kind)kind), row);
        all = (score){all.runs + row.runs,           all.right + row.right,
                      all.stood_out + row.stood_out, all.right_change + row.right_change,
                      all.naive + row.naive,         all.redraws + row.redraws};
    }
    print_score("all", all);
    assert_true(2 * all.naive < all.runs);
    return all;
}

static void with_every_wait_marked_the_first_cause_is_always_the_planted_one(void **state) {
    (void)state;
    const score all = score_every_kind(false);
    assert_int_equal(all.right, all.runs);
    assert_true(100 * all.right_change >= 90 * all.runs);
}

static void with_zones_alone_it_is_nine_times_in_ten(void **state) {
    (void)state;
    const score all = score_every_kind(true);
    assert_true(100 * all.right >= 90 * all.runs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_every_wait_marked_the_first_cause_is_always_the_planted_one),
        cmocka_unit_test(with_zones_alone_it_is_nine_times_in_ten)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
