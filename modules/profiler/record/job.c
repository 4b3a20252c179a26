// Jobs: zones that carry the events which link a submit, a run and a wait.
#include "record/hints.h"
#include "record/short_path.h"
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

// ---- The general path ------------------------------------------------------------------------

static WEFT_NOINLINE weft_job submit_in_general(const char *name) {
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

static WEFT_NOINLINE weft_zone start_in_general(weft_job job) {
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

static WEFT_NOINLINE void end_job_in_general(weft_zone zone, weft_event_kind kind, weft_job job) {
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

// ---- The short path --------------------------------------------------------------------------

// NULL if it cannot be added.
WEFT_ALWAYS_INLINE const weft_site *site_of_name(const weft_thread *thread, const char *name) {
    weft_hint *hint = &weft_hints.jobs[weft_hint_index((uintptr_t)name, WEFT_JOB_HINT_BITS)];
    const weft_site *site = weft_hint_guess(hint);
    if (WEFT_LIKELY(site->id && weft_hint_text_is(site->source.name, name))) {
        return site;
    }
    const weft_source source = {.channel = JOB_CHANNEL, .name = name};
    return weft_hint_learn(hint, thread->recorder, WEFT_SITE_ZONE, &source);
}

WEFT_OUT_OF_LINE weft_job weft_job_submit(const char *name) {
    weft_short_mark mark;
    if (!weft_short_enter(&mark)) {
        return submit_in_general(name);
    }
    const weft_site *site = site_of_name(mark.thread, name);
    if (site && !weft_channels_want(&mark.thread->recorder->channels, site)) {
        weft_thread_leave(mark.thread);
        return (weft_job){0};
    }
    if (!site || !weft_short_tick(&mark)) {
        weft_thread_leave(mark.thread);
        return submit_in_general(name);
    }
    const weft_job job = {weft_thread_new_id(mark.thread, site->id)};
    weft_short_put_event(&mark, 0, weft_short_word_of(&mark, site->id), WEFT_EVENT_JOB_SUBMIT,
                         job.id, 0);
    weft_short_finish(&mark, 3);
    return job;
}

WEFT_OUT_OF_LINE weft_zone weft_job_start(weft_job job) {
    weft_short_mark mark;
    if (!job.id || !weft_short_enter(&mark)) {
        return start_in_general(job);
    }
    weft_thread *thread = mark.thread;
    const uint32_t site = site_of_job(thread, job);
    const bool wanted = site && weft_recorder_wants(thread->recorder, site);
    if (!wanted || thread->top == thread->ceiling || !weft_short_tick(&mark)) {
        weft_thread_leave(thread);
        return start_in_general(job);
    }
    const weft_zone zone =
        weft_short_put_begin(&mark, thread->top, weft_short_begin_word(&mark, site));
    weft_short_put_event(&mark, 1, weft_short_word_of(&mark, site), WEFT_EVENT_JOB_START, job.id,
                         0);
    weft_short_finish(&mark, 4);
    return zone;
}

// The event and the zone's end share one reading of the clock.
WEFT_ALWAYS_INLINE void end_job_zone(weft_zone zone, weft_event_kind kind, weft_job job) {
    weft_short_mark mark;
    if (!weft_short_enter(&mark)) {
        end_job_in_general(zone, kind, job);
        return;
    }
    if (*mark.thread->top != zone.id || !weft_short_tick(&mark)) {
        weft_thread_leave(mark.thread);
        end_job_in_general(zone, kind, job);
        return;
    }
    const uint32_t site = site_of_job(mark.thread, job);
    weft_short_put_event(&mark, 0, weft_short_word_of(&mark, site), kind, site ? job.id : 0, 0);
    mark.cursor[3] = weft_word(mark.stamp, WEFT_OP_END, 0);
    mark.thread->top--;
    weft_short_finish(&mark, 4);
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
