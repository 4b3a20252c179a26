// Gathers each file's incidents, has them ranked, and goes back for the words on each worst one.
#include "playtest/playtest.h"

#include "base/error.h"
#include "base/sort.h"
#include "playtest/hitch_costs.h"
#include "playtest/run_facts.h"
#include "playtest/run_order.h"

// What has been read of a run whose files have not all ended.
typedef struct open_run {
    weft_incidents hitches, deaths;
    size_t files_read, files_ended;
    int64_t seen_until_ns;
} open_run;

typedef struct playtest_reading {
    weft_playtest *playtest;
    weft_run_order order;
    weft_map open_runs; // by index in `order`. There are no more of them than threads, plus one
} playtest_reading;

// One file's share, which joins the rest only once all of it has been read.
typedef struct file_reading {
    playtest_reading *all;
    weft_playtest *playtest;
    weft_batch_task *task;
    weft_incidents hitches;
    weft_run_facts facts;
} file_reading;

static bool playtest_lacks_memory(void) {
    return weft_fail("cannot rank the hitches: out of memory");
}

static bool is_asked_for(const weft_playtest *playtest, const char *section) {
    return !playtest->section || strcmp(playtest->section, section) == 0;
}

static bool add_hitch(void *context, const weft_hitch_cost *cost) {
    file_reading *reading = context;
    weft_playtest *playtest = reading->playtest;
    if (!is_asked_for(playtest, cost->section)) {
        return true;
    }
    weft_incident hitch = {.begin_ns = cost->hitch->begin_ns,
                           .onset_ns = cost->onset_ns,
                           .lost_ns = cost->lost_ns,
                           .frame = cost->cause_frame,
                           .file = (uint32_t)reading->task->file,
                           .slow_frames =
                               (unsigned)WEFT_MIN(cost->slow_frames, WEFT_MOST_SLOW_FRAMES),
                           .compared_frames = cost->compared_frames,
                           .preempted = cost->preempted};
    weft_name_pool *names = &playtest->names;
    weft_batch_lock(reading->task);
    bool added = weft_name_pool_add(names, cost->cause.text, cost->shown.text, &hitch.cause);
    added = added && weft_name_pool_add(names, cost->section, NULL, &hitch.facets[WEFT_SECTIONS]);
    weft_batch_unlock(reading->task);
    added = added && weft_array_append(playtest->memory, &reading->hitches, hitch);
    reading->task->is_fatal = !added;
    return added || playtest_lacks_memory();
}

// The caller holds the lock. NULL when out of memory.
static open_run *open_run_of(playtest_reading *all, const weft_batch_task *task) {
    const size_t run = weft_run_order_run_at(&all->order, task->place);
    return weft_map_insert(&all->open_runs, (weft_map_key){run, 1});
}

static bool add_death(const file_reading *reading, weft_incident death, open_run *run) {
    weft_playtest *playtest = reading->playtest;
    const weft_run_facts *facts = &reading->facts;
    if (facts->death.kind == WEFT_DEATH_NONE || !is_asked_for(playtest, facts->death.section)) {
        return true;
    }
    death.frame = facts->death.frame;
    death.onset_ns = facts->dead_by_ns;
    bool added = weft_name_pool_add(&playtest->names, facts->death_cause, NULL, &death.cause);
    added = added && weft_name_pool_add(&playtest->names, facts->death.section, NULL,
                                        &death.facets[WEFT_SECTIONS]);
    return added && weft_array_append(playtest->memory, &run->deaths, death);
}

// The caller holds the lock. False when out of memory.
static bool add_file_to_run(const file_reading *reading) {
    weft_playtest *playtest = reading->playtest;
    weft_name_pool *names = &playtest->names;
    weft_incident shared = {.file = (uint32_t)reading->task->file};
    open_run *run = open_run_of(reading->all, reading->task);
    if (!run ||
        !weft_name_pool_add(names, reading->facts.build, NULL, &shared.facets[WEFT_BUILDS]) ||
        !weft_name_pool_add(names, reading->facts.machine, NULL, &shared.facets[WEFT_MACHINES])) {
        return false;
    }
    playtest->files_read++;
    run->seen_until_ns = WEFT_MAX(run->seen_until_ns, reading->facts.end_ns);
    playtest->runs += !run->files_read++;
    for (size_t i = 0; i < reading->hitches.count; i++) {
        weft_incident hitch = reading->hitches.items[i];
        hitch.facets[WEFT_BUILDS] = shared.facets[WEFT_BUILDS];
        hitch.facets[WEFT_MACHINES] = shared.facets[WEFT_MACHINES];
        if (!weft_array_append(playtest->memory, &run->hitches, hitch)) {
            return false;
        }
    }
    return add_death(reading, shared, run);
}

static bool capture_has_section(const weft_capture *capture, const char *name) {
    return strcmp(weft_capture_detail(capture, "level"), name) == 0 ||
           weft_recording_next_part(&capture->recording, (weft_range){0}, name, &(weft_part){0});
}

static bool gather_file(file_reading *reading) {
    weft_playtest *playtest = reading->playtest;
    weft_batch_task *task = reading->task;
    if (!weft_run_facts_read(task->capture, &reading->facts)) {
        return false;
    }
    if (!weft_hitch_costs_visit(task, add_hitch, reading)) {
        return false;
    }
    const bool has_section =
        playtest->section && capture_has_section(task->capture, playtest->section);
    weft_batch_lock(task);
    playtest->has_section |= has_section || reading->hitches.count;
    task->is_fatal = !add_file_to_run(reading);
    weft_batch_unlock(task);
    return !task->is_fatal || playtest_lacks_memory();
}

static bool read_file(void *context, weft_batch_task *task) {
    playtest_reading *all = context;
    file_reading reading = {.all = all, .playtest = all->playtest, .task = task};
    const bool read = gather_file(&reading);
    weft_array_release(reading.playtest->memory, &reading.hitches);
    return read;
}

static void release_open_run(open_run *run, weft_memory *memory) {
    weft_array_release(memory, &run->hitches);
    weft_array_release(memory, &run->deaths);
}

static void drop_outlived_deaths(open_run *run) {
    size_t kept = 0;
    for (size_t i = 0; i < run->deaths.count; i++) {
        if (run->deaths.items[i].onset_ns >= run->seen_until_ns) {
            run->deaths.items[kept++] = run->deaths.items[i];
        }
    }
    run->deaths.count = kept;
}

static bool end_file(void *context, weft_batch_task *task) {
    playtest_reading *all = context;
    weft_playtest *playtest = all->playtest;
    const size_t index = weft_run_order_run_at(&all->order, task->place);
    const uint32_t *ends = all->order.ends.items;
    open_run *run = open_run_of(all, task);
    if (!run) {
        return playtest_lacks_memory();
    }
    if (++run->files_ended < ends[index] - (index ? ends[index - 1] : 0)) {
        return true;
    }
    drop_outlived_deaths(run);
    const bool added = weft_cause_ranking_add_run(playtest, &playtest->hitches, &run->hitches) &&
                       weft_cause_ranking_add_run(playtest, &playtest->deaths, &run->deaths);
    release_open_run(run, playtest->memory);
    weft_map_remove(&all->open_runs, run);
    return added || playtest_lacks_memory();
}

static bool read_runs(weft_playtest *playtest) {
    playtest_reading all = {.playtest = playtest};
    weft_map_init(&all.open_runs, playtest->memory, sizeof(open_run), SIZE_MAX);
    bool read = weft_run_order_find(&all.order, playtest->list, playtest->options);
    read = read && weft_batch_run(&(weft_batch_order){.list = playtest->list,
                                                      .options = playtest->options,
                                                      .activity = "Reading",
                                                      .use = read_file,
                                                      .end = end_file,
                                                      .context = &all,
                                                      .files = all.order.files.items,
                                                      .file_count = all.order.files.count});
    size_t cursor = 0;
    weft_map_key key;
    for (open_run *run; (run = weft_map_next(&all.open_runs, &cursor, &key));) {
        release_open_run(run, playtest->memory);
    }
    weft_map_release(&all.open_runs);
    weft_run_order_release(&all.order, playtest->memory);
    return read;
}

// ---- The worst examples ----------------------------------------------------------------------

typedef struct example {
    uint32_t file;
    bool is_death;
    weft_cause_group *group;
} example;

typedef struct examples {
    WEFT_ARRAY(example) all;    // in order of file
    WEFT_ARRAY(uint32_t) files; // each once
} examples;

static bool summarise_example(weft_capture *capture, const example *example) {
    weft_cause_group *group = example->group;
    if (!example->is_death) {
        return weft_frame_summary(capture, group->worst.frame, group->summary,
                                  sizeof group->summary);
    }
    weft_death death;
    const bool read = weft_recording_death(&capture->recording, &death);
    weft_text_copy(group->summary, sizeof group->summary, read ? death.text : "");
    return read;
}

// A frame that was not saved has no summary, and that is no reason to stop.
static bool summarise_examples_in(void *context, weft_batch_task *task) {
    const examples *found = context;
    size_t at;
    WEFT_SEARCH(at, found->all.count, found->all.items[at].file >= task->file);
    for (; at < found->all.count && found->all.items[at].file == task->file; at++) {
        summarise_example(task->capture, &found->all.items[at]);
    }
    return true;
}

static int compare_examples(const void *left, const void *right, void *unused) {
    const example *a = left, *b = right;
    (void)unused;
    return WEFT_ORDER(a->file, b->file);
}

static bool list_examples(weft_playtest *playtest, examples *out) {
    const weft_cause_ranking *both[] = {&playtest->hitches, &playtest->deaths};
    bool listed = true;
    for (size_t kind = 0; kind < WEFT_COUNT_OF(both); kind++) {
        for (size_t i = 0; listed && i < both[kind]->groups.count; i++) {
            weft_cause_group *group = &both[kind]->groups.items[i];
            const example example = {group->worst.file, both[kind]->is_of_deaths, group};
            listed = weft_array_append(playtest->memory, &out->all, example);
        }
    }
    listed = listed && weft_array_sort(playtest->memory, &out->all, compare_examples, NULL);
    for (size_t i = 0; listed && i < out->all.count; i++) {
        if (!i || out->all.items[i].file != out->all.items[i - 1].file) {
            listed = weft_array_append(playtest->memory, &out->files, out->all.items[i].file);
        }
    }
    return listed || playtest_lacks_memory();
}

// To keep every hitch's sentence in case it is the worst would take five times the memory.
static bool summarise_examples(weft_playtest *playtest) {
    examples found = {0};
    bool summarised = list_examples(playtest, &found);
    if (summarised && found.files.count) {
        summarised = weft_batch_run(&(weft_batch_order){.list = playtest->list,
                                                        .options = playtest->options,
                                                        .activity = "Explaining the worst",
                                                        .use = summarise_examples_in,
                                                        .context = &found,
                                                        .is_again = true,
                                                        .files = found.files.items,
                                                        .file_count = found.files.count});
    }
    weft_array_release(playtest->memory, &found.all);
    weft_array_release(playtest->memory, &found.files);
    return summarised;
}

bool weft_playtest_read(weft_playtest *playtest) {
    playtest->memory = playtest->list->texts.memory;
    weft_name_pool_init(&playtest->names, playtest->memory);
    weft_cause_ranking_init(&playtest->hitches, playtest->memory, false);
    weft_cause_ranking_init(&playtest->deaths, playtest->memory, true);
    if (!read_runs(playtest)) {
        return false;
    }
    if (!weft_cause_ranking_finish(playtest, &playtest->hitches) ||
        !weft_cause_ranking_finish(playtest, &playtest->deaths)) {
        return playtest_lacks_memory();
    }
    return summarise_examples(playtest);
}

void weft_playtest_release(weft_playtest *playtest) {
    weft_cause_ranking_release(&playtest->hitches, playtest->memory);
    weft_cause_ranking_release(&playtest->deaths, playtest->memory);
    weft_name_pool_release(&playtest->names);
}
