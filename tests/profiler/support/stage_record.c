// Records a simulated run, each thread's acts on a real thread. To switch threads seldom, one runs
// ahead until the frame ends or it needs a handle that another has yet to make.
#include "record/usage.h"
#include "record/writer.h"
#include "tests/profiler/support/scripted_gpu.h"
#include "tests/profiler/support/stage_private.h"

#include <stdio.h>

typedef struct recording {
    stage *stage;
    int thread;
    int64_t until; // the end of the frame being recorded
    size_t next[STAGE_THREADS];
    weft_lock locks[STAGE_OBJECTS];
    weft_fiber fibers[STAGE_FIBERS];
    weft_gpu gpu;
    uint32_t tracks[STAGE_THREADS];
    uint64_t faults; // in this frame
} recording;

static void record_gpu_pass(recording *self, const act *step) {
    if (!self->gpu.id) {
        self->gpu = scripted_gpu_create("GPU");
    }
    scripted_gpu_zone(self->gpu, step->source.name, (int64_t)step->handle,
                      (int64_t)step->handle + step->ns);
}

static void enter_fiber(recording *self, int fiber) {
    if (!self->fibers[fiber].id) {
        char name[32];
        snprintf(name, sizeof name, "Fiber %d", fiber + 1);
        self->fibers[fiber] = weft_fiber_create(name, 0);
    }
    weft_fiber_enter(self->fibers[fiber]);
}

// The wait's name says nothing of what it does.
static act_kind as_plain_zone(act *step) {
    switch (step->kind) {
    case ACT_START:
        step->source = (weft_source){.channel = "pool", .name = step->actor->name};
        return ACT_BEGIN;
    case ACT_WAIT:
        step->source = (weft_source){.channel = "pool", .name = "gather"};
        return ACT_BEGIN;
    case ACT_FINISH:
    case ACT_WAIT_END:
        return ACT_END;
    case ACT_LOCK:
    case ACT_ACQUIRED:
    case ACT_UNLOCK:
    case ACT_SUBMIT:
    case ACT_SIGNAL:
    case ACT_AWAIT:
        return ACT_WORK;
    default:
        return step->kind;
    }
}

static void record_act(recording *self, act *step, uint64_t handle) {
    script *actor = step->actor;
    at(step->time);
    switch (self->stage->setup.zones_only ? as_plain_zone(step) : step->kind) {
    case ACT_WORK:
        break;
    case ACT_MARK:
        weft_mark((weft_mark_kind)step->object, &step->source, (double)step->ns);
        break;
    case ACT_MESSAGE:
        WEFT_MESSAGE_STYLED(step->source.style, "%s", step->source.name);
        break;
    case ACT_FAULTS:
        self->faults += (uint64_t)step->object;
        break;
    case ACT_BEGIN:
        actor->open[actor->depth++] = weft_zone_begin(&step->source);
        break;
    case ACT_END:
        weft_zone_end(actor->open[--actor->depth]);
        break;
    case ACT_LABEL:
        WEFT_LABEL("%s", step->source.name);
        break;
    case ACT_LOCK:
        weft_lock_wait(self->locks[step->object]);
        break;
    case ACT_ACQUIRED:
        weft_lock_acquired_at(self->locks[step->object], false, "cache.c", 30);
        break;
    case ACT_UNLOCK:
        weft_lock_released(self->locks[step->object]);
        break;
    case ACT_SUBMIT:
        step->handle = weft_job_submit(step->job->name).id;
        break;
    case ACT_START:
        actor->open[actor->depth++] = weft_job_start((weft_job){handle});
        break;
    case ACT_FINISH:
        weft_job_finish(actor->open[--actor->depth], (weft_job){handle});
        break;
    case ACT_WAIT:
        actor->open[actor->depth++] = weft_job_wait_begin();
        break;
    case ACT_WAIT_END:
        weft_job_wait_end(actor->open[--actor->depth], (weft_job){handle});
        break;
    case ACT_SIGNAL:
        step->handle = step->source.name ? weft_flow_begin(step->source.name).id : 0;
        break;
    case ACT_AWAIT:
        weft_flow_end((weft_flow){handle});
        break;
    case ACT_ENTER:
        enter_fiber(self, step->object);
        break;
    case ACT_LEAVE:
        weft_fiber_leave();
        break;
    default:
        record_gpu_pass(self, step);
        break;
    }
}

// The thread's next act, if it can be recorded now.
static act *due_act(recording *self) {
    act *acts = self->stage->record.items;
    size_t *next = &self->next[self->thread];
    while (*next < self->stage->record.count && acts[*next].thread != self->thread) {
        ++*next;
    }
    act *step = *next < self->stage->record.count ? &acts[*next] : NULL;
    return step && step->kind != ACT_FRAME && step->time <= self->until &&
                   (!step->after || acts[step->after - 1].recorded)
               ? step
               : NULL;
}

static void record_due_acts(void *context) {
    recording *self = context;
    for (act *step; (step = due_act(self)); self->next[self->thread]++) {
        record_act(self, step, step->after ? self->stage->record.items[step->after - 1].handle : 0);
        step->recorded = true;
    }
}

static void name_thread(void *context) {
    recording *self = context;
    weft_thread_name(self->stage->own[self->thread]->name);
    self->tracks[self->thread] = atomic_load(&weft_this_thread->usage.track);
}

static void on_stage_thread(recording *self, void (*step)(void *)) {
    if (self->thread) {
        on_thread(self->thread - 1, step, self);
    } else {
        step(self);
    }
}

static uint64_t charge_for(const recording *self, int64_t begin, int64_t ns) {
    const int64_t tick = self->stage->setup.tick_ns;
    return (uint64_t)(tick ? ((begin + ns) / tick - begin / tick) * tick : ns);
}

// The main thread's comes last, and has the counts.
static void record_cpu_times(recording *self, int64_t since) {
    weft_thread *writer = weft_thread_enter();
    const uint64_t step_us = (uint64_t)self->stage->setup.tick_ns / 1000;
    uint64_t ready_ns = 0, sleeps = 0;
    for (int thread = self->stage->thread_count; thread-- > 0;) {
        uint64_t cpu_ns = 0;
        for (size_t i = 0; i < self->stage->spells.count; i++) {
            const spell *spent = &self->stage->spells.items[i];
            const int64_t ns = WEFT_MIN(spent->end, self->until) - WEFT_MAX(spent->begin, since);
            if (spent->thread == thread && ns > 0) {
                cpu_ns += spent->kind == ACT_WORK
                              ? charge_for(self, WEFT_MAX(spent->begin, since), ns)
                              : 0;
                ready_ns += !thread && spent->kind == ACT_LOSE_CORE ? (uint64_t)ns : 0;
                sleeps += !thread && spent->kind == ACT_SLEEP;
            }
        }
        weft_writer_event(
            writer, WEFT_EVENT_CPU_USED, 0, weft_usage_pair(self->tracks[thread], step_us),
            weft_usage_pair(cpu_ns / 1000, (uint64_t)(self->until - since) / 1000), true);
    }
    if (!step_us) {
        weft_writer_event(writer, WEFT_EVENT_SCHEDULED, 0,
                          weft_usage_pair(1 + ready_ns / 1000, sleeps),
                          weft_usage_pair(self->faults, 0), false);
    }
    self->faults = 0;
    weft_thread_leave(writer);
}

static void record_frame(recording *self, int64_t since) {
    for (bool going = true; going;) {
        going = false;
        for (self->thread = 0; self->thread < self->stage->thread_count; self->thread++) {
            if (due_act(self)) {
                on_stage_thread(self, record_due_acts);
                going = true;
            }
        }
    }
    assert_int_equal(self->stage->record.items[self->next[0]++].kind, ACT_FRAME);
    at(self->until);
    if (self->stage->setup.metered) {
        record_cpu_times(self, since);
    }
    weft_frame();
    weft_gpu_poll(self->gpu);
}

void stage_record(stage *self) {
    recording state = {.stage = self};
    for (int i = 0; i < STAGE_OBJECTS; i++) {
        state.locks[i] = weft_lock_create(self->locks[i].name ? self->locks[i].name : "lock");
    }
    for (; state.thread < self->thread_count; state.thread++) {
        on_stage_thread(&state, name_thread);
    }
    for (size_t frame = 0; frame < self->frame_ends.count; frame++) {
        const int64_t since = state.until;
        state.until = self->frame_ends.items[frame];
        record_frame(&state, since);
    }
    for (int i = 1; i < self->thread_count; i++) {
        end_thread(i - 1);
    }
    for (int i = 0; i < STAGE_FIBERS; i++) {
        weft_fiber_destroy(state.fibers[i]);
    }
    state.until = INT64_MAX;
    weft_gpu_destroy(state.gpu);
}
