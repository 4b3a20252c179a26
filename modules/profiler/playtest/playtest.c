// Gathers each file's incidents, has them ranked, and goes back for the words on each worst one.
#include "playtest/playtest.h"

#include "base/error.h"
#include "base/sort.h"
#include "playtest/hitch_costs.h"
#include "playtest/run_facts.h"

// One file's share, which joins the rest only once all of it has been read.
typedef struct file_reading {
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
    added = added && weft_name_pool_add(names, cost->section, NULL, &hitch.section);
    weft_batch_unlock(reading->task);
    added = added && weft_array_append(playtest->memory, &reading->hitches, hitch);
    reading->task->is_fatal = !added;
    return added || playtest_lacks_memory();
}

static bool add_death(const file_reading *reading) {
    weft_playtest *playtest = reading->playtest;
    const weft_run_facts *facts = &reading->facts;
    if (facts->death.kind == WEFT_DEATH_NONE || !is_asked_for(playtest, facts->death_section)) {
        return true;
    }
    weft_incident death = {.frame = facts->death.frame, .file = (uint32_t)reading->task->file};
    bool added = weft_name_pool_add(&playtest->names, facts->death_cause, NULL, &death.cause);
    added =
        added && weft_name_pool_add(&playtest->names, facts->death_section, NULL, &death.section);
    return added && weft_array_append(playtest->memory, &playtest->deaths.incidents, death);
}

// The caller holds the lock. False when out of memory.
static bool add_file_to_playtest(const file_reading *reading) {
    weft_playtest *playtest = reading->playtest;
    weft_played_file *file = &playtest->files.items[reading->task->file];
    file->run = reading->facts.run;
    playtest->files_read++;
    bool added = weft_name_pool_add(&playtest->names, reading->facts.build, NULL, &file->build);
    added =
        added && weft_name_pool_add(&playtest->names, reading->facts.machine, NULL, &file->machine);
    for (size_t i = 0; added && i < reading->hitches.count; i++) {
        added = weft_array_append(playtest->memory, &playtest->hitches.incidents,
                                  reading->hitches.items[i]);
    }
    return added && add_death(reading);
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
    task->is_fatal = !add_file_to_playtest(reading);
    weft_batch_unlock(task);
    return !task->is_fatal || playtest_lacks_memory();
}

static bool read_file(void *playtest, weft_batch_task *task) {
    file_reading reading = {.playtest = playtest, .task = task};
    const bool read = gather_file(&reading);
    weft_array_release(reading.playtest->memory, &reading.hitches);
    return read;
}

static int compare_runs(const void *a, const void *b, void *unused) {
    (void)unused;
    return WEFT_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static bool count_runs(weft_playtest *playtest) {
    WEFT_ARRAY(uint64_t) runs = {0};
    if (!weft_array_reserve(playtest->memory, &runs, 2 * playtest->files.count) || !runs.items) {
        return !playtest->files.count;
    }
    for (size_t i = 0; i < playtest->files.count; i++) {
        runs.items[runs.count++] = playtest->files.items[i].run;
    }
    const bool counted = weft_array_sort(playtest->memory, &runs, compare_runs, NULL);
    for (size_t i = 0; counted && i < runs.count; i++) {
        playtest->runs += runs.items[i] != (i ? runs.items[i - 1] : 0);
    }
    weft_array_release(playtest->memory, &runs);
    return counted;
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
                                                        .again = found.files.items,
                                                        .again_count = found.files.count});
    }
    weft_array_release(playtest->memory, &found.all);
    weft_array_release(playtest->memory, &found.files);
    return summarised;
}

bool weft_playtest_read(weft_playtest *playtest) {
    playtest->memory = playtest->list->texts.memory;
    playtest->deaths.is_of_deaths = true;
    weft_name_pool_init(&playtest->names, playtest->memory);
    const size_t count = playtest->list->files.count;
    if (!weft_array_reserve(playtest->memory, &playtest->files, count) ||
        !weft_array_reserve(playtest->memory, &playtest->hitches.incidents, count)) {
        return playtest_lacks_memory();
    }
    playtest->files.count = count;
    if (!weft_batch_run(&(weft_batch_order){.list = playtest->list,
                                            .options = playtest->options,
                                            .activity = "Reading",
                                            .use = read_file,
                                            .context = playtest})) {
        return false;
    }
    if (!weft_playtest_rank(playtest, &playtest->hitches) ||
        !weft_playtest_rank(playtest, &playtest->deaths) || !count_runs(playtest)) {
        return playtest_lacks_memory();
    }
    return summarise_examples(playtest);
}

static void release_ranking(weft_cause_ranking *ranking, weft_memory *memory) {
    weft_array_release(memory, &ranking->incidents);
    weft_array_release(memory, &ranking->groups);
    weft_array_release(memory, &ranking->parts);
}

void weft_playtest_release(weft_playtest *playtest) {
    release_ranking(&playtest->hitches, playtest->memory);
    release_ranking(&playtest->deaths, playtest->memory);
    weft_array_release(playtest->memory, &playtest->files);
    weft_name_pool_release(&playtest->names);
}
