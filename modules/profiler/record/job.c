// Jobs: zones that carry the events which link a submit, a run and a wait.
#include "record/writer.h"
#include "record/zone.h"

#define JOB_CHANNEL "jobs"

static weft_site_ job_wait_site = {
    .source = {.channel = JOB_CHANNEL, .name = "wait for jobs"},
    .gate = &weft_open_gate_,
    .session = UINT32_MAX,
};

static uint32_t site_of_job(const weft_thread *thread, weft_job job) {
    return weft_id_site(job.id, thread->recorder, WEFT_SITE_ZONE);
}

WEFT_OUT_OF_LINE weft_job weft_job_submit(const char *name) {
    weft_job job = {0};
    weft_thread *thread = weft_thread_enter();
    if (!thread) {
        return job;
    }
    const weft_source source = {.channel = JOB_CHANNEL, .name = name};
    const uint32_t site = weft_recorder_site(thread->recorder, WEFT_SITE_ZONE, &source);
    if (weft_recorder_wants(thread->recorder, site)) {
        job.id = weft_thread_new_id(thread, site);
        weft_writer_event(thread, WEFT_EVENT_JOB_SUBMIT, site, job.id, 0, true);
    }
    weft_thread_leave(thread);
    return job;
}

WEFT_OUT_OF_LINE weft_zone weft_job_start(weft_job job) {
    weft_zone zone = {0};
    weft_thread *thread = job.id ? weft_thread_enter() : NULL;
    if (!thread) {
        return zone;
    }
    const uint32_t site = site_of_job(thread, job);
    zone = site ? weft_zones_begin(thread, site) : zone;
    if (zone.id) {
        weft_writer_event(thread, WEFT_EVENT_JOB_START, site, job.id, 0, false);
    }
    weft_thread_leave(thread);
    return zone;
}

static void end_job_zone(weft_zone zone, weft_event_kind kind, weft_job job) {
    weft_thread *thread = zone.id ? weft_thread_enter() : NULL;
    if (!thread) {
        return;
    }
    const uint32_t depth = weft_thread_find_zone(thread, zone);
    if (depth) {
        const uint32_t site = site_of_job(thread, job);
        weft_zones_unwind(thread, depth, WEFT_PROBLEM_MISSING_END);
        weft_writer_event(thread, kind, site, site ? job.id : 0, 0, true);
    }
    weft_zones_end(thread, zone);
    weft_thread_leave(thread);
}

WEFT_OUT_OF_LINE void weft_job_finish(weft_zone started, weft_job job) {
    end_job_zone(started, WEFT_EVENT_JOB_FINISH, job);
}

weft_zone weft_job_wait_begin(void) {
    return weft_site_is_on_(&job_wait_site) ? weft_zone_begin_(&job_wait_site) : (weft_zone){0};
}

WEFT_OUT_OF_LINE void weft_job_wait_end(weft_zone waiting, weft_job last) {
    end_job_zone(waiting, WEFT_EVENT_JOB_WAIT_END, last);
}
