// The reports on work that one thread hands to another: "jobs" and "flows".
#include "base/map.h"
#include "base/sort.h"
#include "reports/cell_text.h"
#include "reports/report.h"

// ---- Where each job or flow began ------------------------------------------------------------

// At this many, all are forgotten but the latest quarter, and as many again that have not ended.
enum { MOST_ORIGINS = 1 << 17 };

typedef struct link_origin {
    uint64_t id;
    int64_t time; // of a flow's beginning, or of a job's latest step
    weft_track_tag track;
    uint32_t site, zone;
    bool started, ended;
} link_origin;

typedef struct job_sums {
    uint32_t site; // canonical
    uint64_t finished, ended_waits;
    int64_t queued_ns, max_queued_ns, elapsed_ns;
} job_sums;

typedef struct link_walk link_walk;
struct link_walk {
    const weft_report_run *run;
    // These set the error on failure. In each block, all that begins is seen before the rest:
    // events of one time on two tracks come in no particular order.
    weft_event_kind beginning;
    bool (*follow)(link_walk *walk, const weft_event_walk *at);  // every event of the kinds below
    weft_event_kind last_kind;                                   // from `beginning` to this one
    bool (*give_up)(link_walk *walk, const link_origin *origin); // on one that has not ended

    WEFT_ARRAY(link_origin) origins; // oldest first
    weft_map indices;                // into `origins`, by id
    WEFT_ARRAY(job_sums) jobs;       // in order of site
};

static link_origin *find_origin(link_walk *walk, uint64_t id) {
    const size_t *index = weft_map_find(&walk->indices, (weft_map_key){id, 1});
    return index ? &walk->origins.items[*index] : NULL;
}

static bool index_origin(link_walk *walk, size_t index) {
    size_t *slot =
        weft_map_insert(&walk->indices, (weft_map_key){walk->origins.items[index].id, 1});
    if (!slot) {
        return weft_report_lacks_memory();
    }
    *slot = index;
    return true;
}

static bool forget_old_origins(link_walk *walk) {
    link_origin *origins = walk->origins.items;
    const size_t count = walk->origins.count, old = count - MOST_ORIGINS / 4;
    size_t unended = 0;
    for (size_t i = 0; i < old; i++) {
        unended += !origins[i].ended;
    }
    weft_map_clear(&walk->indices);
    walk->origins.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i < old && origins[i].ended) {
            continue;
        }
        if (i < old && unended-- > MOST_ORIGINS / 4) {
            if (!walk->give_up(walk, &origins[i])) {
                return false;
            }
            continue;
        }
        origins[walk->origins.count] = origins[i];
        if (!index_origin(walk, walk->origins.count++)) {
            return false;
        }
    }
    return true;
}

static link_origin origin_at(const link_walk *walk, const weft_event_walk *at) {
    return (link_origin){.id = at->event->a,
                         .time = at->time,
                         .track = weft_event_track(at),
                         .site = weft_catalog_canonical(walk->run->catalog, at->event->site),
                         .zone = at->event->zone};
}

static bool remember_origin(link_walk *walk, link_origin origin) {
    if (walk->origins.count == MOST_ORIGINS && !forget_old_origins(walk)) {
        return false;
    }
    link_origin *room = weft_array_push(walk->run->memory, &walk->origins);
    if (!room) {
        return weft_report_lacks_memory();
    }
    *room = origin;
    return index_origin(walk, walk->origins.count - 1);
}

static bool follow_in_block(link_walk *walk, const weft_block *block, unsigned first_kind,
                            unsigned last_kind) {
    for (weft_event_walk at = {.blocks = {&block, 1}}; weft_events_next(&at);) {
        if (at.event->kind >= first_kind && at.event->kind <= last_kind &&
            !walk->follow(walk, &at)) {
            return false;
        }
    }
    return true;
}

static bool follow_links(void *context, weft_frames frames) {
    link_walk *walk = context;
    const weft_blocks blocks = weft_frames_blocks(frames);
    for (size_t i = 0; i < blocks.count; i++) {
        if (!follow_in_block(walk, blocks.items[i], walk->beginning, walk->beginning)) {
            return false;
        }
        if (!follow_in_block(walk, blocks.items[i], walk->beginning + 1, walk->last_kind)) {
            return false;
        }
    }
    return true;
}

static bool walk_links(link_walk *walk) {
    const weft_report_run *run = walk->run;
    weft_map_init(&walk->indices, run->memory, sizeof(size_t), SIZE_MAX);
    bool walked = weft_recording_walk(run->recording, run->range, follow_links, walk);
    for (size_t i = 0; walked && i < walk->origins.count; i++) {
        if (!walk->origins.items[i].ended) {
            walked = walk->give_up(walk, &walk->origins.items[i]);
        }
    }
    weft_map_release(&walk->indices);
    weft_array_release(run->memory, &walk->origins);
    return walked;
}

// ---- Jobs ------------------------------------------------------------------------------------

static const weft_field job_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("count", COUNT),
    WEFT_FIELD("ended_waits", COUNT),
    WEFT_FIELD("queued_ns", DURATION),
    WEFT_FIELD("max_queued_ns", DURATION),
    WEFT_FIELD("elapsed_ns", DURATION),
    {0},
};

static job_sums *job_sums_for(link_walk *walk, uint32_t site) {
    size_t at;
    WEFT_SEARCH(at, walk->jobs.count, walk->jobs.items[at].site >= site);
    const bool known = at < walk->jobs.count && walk->jobs.items[at].site == site;
    if (!known &&
        !weft_array_insert(walk->run->memory, &walk->jobs, at, (job_sums){.site = site})) {
        return NULL;
    }
    return &walk->jobs.items[at];
}

static bool follow_job_start(link_walk *walk, job_sums *sums, link_origin step) {
    link_origin *job = find_origin(walk, step.id);
    step.started = true;
    if (!job) {
        return remember_origin(walk, step);
    }
    const int64_t queued_ns = job->started ? 0 : WEFT_MAX(0, step.time - job->time);
    sums->queued_ns += queued_ns;
    sums->max_queued_ns = WEFT_MAX(sums->max_queued_ns, queued_ns);
    *job = step;
    return true;
}

static void follow_job_finish(link_walk *walk, job_sums *sums, link_origin step) {
    link_origin *job = find_origin(walk, step.id);
    sums->finished++;
    if (job) {
        sums->elapsed_ns += job->started ? WEFT_MAX(0, step.time - job->time) : 0;
        job->ended = true;
    }
}

static bool follow_job(link_walk *walk, const weft_event_walk *at) {
    const link_origin step = origin_at(walk, at);
    if (!step.id) {
        return true;
    }
    job_sums *sums = job_sums_for(walk, step.site);
    if (!sums) {
        return weft_report_lacks_memory();
    }
    switch (at->event->kind) {
    case WEFT_EVENT_JOB_SUBMIT:
        return remember_origin(walk, step);
    case WEFT_EVENT_JOB_START:
        return follow_job_start(walk, sums, step);
    case WEFT_EVENT_JOB_FINISH:
        follow_job_finish(walk, sums, step);
        return true;
    default:
        sums->ended_waits++;
        return true;
    }
}

static bool pass_over_unfinished_job(link_walk *walk, const link_origin *job) {
    (void)walk, (void)job;
    return true;
}

static bool report_jobs(const weft_report_run *run) {
    link_walk walk = {.run = run,
                      .beginning = WEFT_EVENT_JOB_SUBMIT,
                      .last_kind = WEFT_EVENT_JOB_WAIT_END,
                      .follow = follow_job,
                      .give_up = pass_over_unfinished_job};
    const bool walked = walk_links(&walk);
    for (size_t i = 0; walked && i < walk.jobs.count; i++) {
        const job_sums *sums = &walk.jobs.items[i];
        WEFT_ADD_ROW(run->rows, weft_name_cell(run->catalog, sums->site),
                     weft_count_cell(sums->finished), weft_count_cell(sums->ended_waits),
                     weft_integer_cell(sums->queued_ns), weft_integer_cell(sums->max_queued_ns),
                     weft_integer_cell(sums->elapsed_ns));
    }
    weft_array_release(run->memory, &walk.jobs);
    return walked;
}

const weft_report weft_report_jobs = {
    .name = "jobs",
    .help = "Jobs by name: time in the queue and from start to finish, and waits that they ended.",
    .fields = job_fields,
    .run = report_jobs,
};

// ---- Flows -----------------------------------------------------------------------------------

static const weft_field flow_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("from", TEXT),
    WEFT_FIELD("from_zone", TEXT),
    WEFT_FIELD("to", TEXT),
    WEFT_FIELD("to_zone", TEXT),
    WEFT_FIELD("elapsed_ns", DURATION),
    {0},
};

// An end that lies outside the frames is zeroed.
static bool add_flow_row(const weft_report_run *run, link_origin from, link_origin to) {
    const weft_catalog *catalog = run->catalog;
    const bool whole = from.track.id && to.track.id;
    return WEFT_ADD_ROW(
        run->rows, weft_text_cell(weft_catalog_name(catalog, to.site ? to.site : from.site)),
        weft_text_cell(weft_track_text(catalog, from.track).text),
        WEFT_ZONE_CELL(catalog, from.zone), weft_text_cell(weft_track_text(catalog, to.track).text),
        WEFT_ZONE_CELL(catalog, to.zone),
        weft_integer_cell(whole ? WEFT_MAX(0, to.time - from.time) : 0));
}

static bool follow_flow(link_walk *walk, const weft_event_walk *at) {
    const link_origin here = origin_at(walk, at);
    if (at->event->kind == WEFT_EVENT_FLOW_BEGIN) {
        return remember_origin(walk, here);
    }
    link_origin *from = find_origin(walk, here.id);
    if (!from) {
        return add_flow_row(walk->run, (link_origin){0}, here);
    }
    from->ended = true;
    return add_flow_row(walk->run, *from, here);
}

static bool add_unended_flow_row(link_walk *walk, const link_origin *from) {
    return add_flow_row(walk->run, *from, (link_origin){0});
}

static bool report_flows(const weft_report_run *run) {
    return walk_links(&(link_walk){.run = run,
                                   .beginning = WEFT_EVENT_FLOW_BEGIN,
                                   .last_kind = WEFT_EVENT_FLOW_END,
                                   .follow = follow_flow,
                                   .give_up = add_unended_flow_row});
}

const weft_report weft_report_flows = {
    .name = "flows",
    .help = "Each flow, from the zone that began it to the zone that ended it, in order of ending.",
    .fields = flow_fields,
    .run = report_flows,
};
