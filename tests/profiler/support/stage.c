// The stage's scripts, and the simulation that turns them into a record of timed acts.
#include "tests/profiler/support/stage_private.h"

#include <stdlib.h>

#define APPEND(self, array, item) assert_true(weft_array_append(&(self)->memory, array, item))

static script *add_script(stage *self, const char *name, int thread) {
    script *added = calloc(1, sizeof *added);
    *added = (script){.stage = self, .name = name, .thread = thread, .is_job = thread < 0};
    APPEND(self, &self->scripts, added);
    return added;
}

script *stage_thread(stage *self, const char *name) {
    assert_true(self->thread_count < STAGE_THREADS);
    const int thread = self->thread_count++;
    return self->own[thread] = self->running[thread] = add_script(self, name, thread);
}

stage *stage_create(stage_setup setup) {
    static const char *const workers[STAGE_WORKERS] = {"Worker 1", "Worker 2", "Worker 3",
                                                       "Worker 4"};
    stage *self = calloc(1, sizeof *self);
    weft_memory_init(&self->memory, NULL, SIZE_MAX);
    self->setup = setup;
    stage_thread(self, "Main");
    for (int i = 0; i < setup.workers && i < STAGE_WORKERS; i++) {
        self->running[stage_thread(self, workers[i])->thread] = NULL;
    }
    return self;
}

void stage_destroy(stage *self) {
    for (size_t i = 0; i < self->scripts.count; i++) {
        weft_array_release(&self->memory, &self->scripts.items[i]->acts);
        free(self->scripts.items[i]);
    }
    weft_array_release(&self->memory, &self->scripts);
    weft_array_release(&self->memory, &self->record);
    weft_array_release(&self->memory, &self->spells);
    weft_array_release(&self->memory, &self->frame_ends);
    weft_array_release(&self->memory, &self->gpu_ends);
    free(self);
}

script *stage_main(stage *self) {
    return self->own[0];
}

void stage_name_lock(stage *self, int lock, const char *name) {
    self->locks[lock].name = name;
}

static void add_act(script *self, act added) {
    APPEND(self->stage, &self->acts, added);
}

void do_begin(script *self, const char *channel, const char *name, uint32_t style) {
    add_act(self, (act){ACT_BEGIN, .source = {channel, name, "game.c", NULL, 7, style}});
}

void do_end(script *self) {
    add_act(self, (act){.kind = ACT_END});
}

void do_work(script *self, int64_t ns) {
    add_act(self, (act){ACT_WORK, .ns = ns});
}

void do_zone(script *self, const char *channel, const char *name, int64_t ns) {
    do_begin(self, channel, name, 0);
    do_work(self, ns);
    do_end(self);
}

void do_label(script *self, const char *text) {
    add_act(self, (act){ACT_LABEL, .source.name = text});
}

void do_lock(script *self, int lock) {
    add_act(self, (act){ACT_LOCK, .object = lock});
    add_act(self, (act){ACT_ACQUIRED, .object = lock});
}

void do_unlock(script *self, int lock) {
    add_act(self, (act){ACT_UNLOCK, .object = lock});
}

script *do_submit(script *self, const char *name, int counter) {
    script *job = add_script(self->stage, name, -1);
    job->counter = counter;
    add_act(self, (act){ACT_SUBMIT, .job = job});
    return job;
}

void do_wait(script *self, int counter) {
    add_act(self, (act){ACT_WAIT, .object = counter});
    add_act(self, (act){.kind = ACT_WAIT_END});
}

void do_signal(script *self, int signal, const char *flow) {
    add_act(self, (act){ACT_SIGNAL, .object = signal, .source.name = flow});
}

void do_take(script *self, int signal) {
    add_act(self, (act){ACT_AWAIT, .object = signal});
}

void do_await(script *self, int signal, const char *name, uint32_t style) {
    do_begin(self, "sync", name, style);
    do_take(self, signal);
    do_end(self);
}

void do_gpu_pass(script *self, const char *name, int64_t ns) {
    add_act(self, (act){ACT_GPU_PASS, .source = {"gpu", name}, .ns = ns});
}

void do_await_gpu(script *self, int frames_back) {
    add_act(self, (act){ACT_AWAIT_GPU, .object = frames_back});
}

void do_pace(script *self, int64_t period, bool vsync) {
    add_act(self, (act){ACT_PACE, .object = vsync, .ns = period});
}

void do_sleep(script *self, int64_t ns) {
    add_act(self, (act){ACT_SLEEP, .ns = ns});
}

void do_lose_core(script *self, int64_t ns) {
    add_act(self, (act){ACT_LOSE_CORE, .ns = ns});
}

void do_mark(script *self, weft_mark_kind kind, const char *name, int64_t value) {
    add_act(self, (act){ACT_MARK, .object = (int)kind, .source.name = name, .ns = value});
}

void do_message(script *self, uint32_t style, const char *text) {
    add_act(self, (act){ACT_MESSAGE, .source = {.name = text, .style = style}});
}

void do_page_faults(script *self, int count) {
    add_act(self, (act){ACT_FAULTS, .object = count});
}

void do_frame(script *self) {
    add_act(self, (act){.kind = ACT_FRAME});
}

// Returns the act's place in the record, plus 1.
static size_t note(script *actor, act done) {
    done.actor = actor;
    done.thread = actor->thread;
    done.time = actor->time;
    APPEND(actor->stage, &actor->stage->record, done);
    return actor->stage->record.count;
}

static void spend_until(script *actor, act_kind how, int64_t end) {
    const spell spent = {how, actor->thread, actor->time, end};
    if (end > actor->time) {
        APPEND(actor->stage, &actor->stage->spells, spent);
    }
    actor->time = end;
}

static void join_line(script **line, script *joining) {
    while (*line) {
        line = &(*line)->next_waiter;
    }
    joining->next_waiter = NULL;
    *line = joining;
}

static script *leave_line(script **line) {
    script *first = *line;
    *line = first->next_waiter;
    return first;
}

static void start_on_worker(stage *self, script *job, script *worker) {
    job->thread = worker->thread;
    job->time = worker->time;
    job->blocked = false;
    self->running[worker->thread] = job;
    if (self->setup.fibers) {
        while (!job->started && self->fibers[job->fiber].used) {
            assert_true(++job->fiber < STAGE_FIBERS);
        }
        self->fibers[job->fiber].used = true;
        const size_t left = self->fibers[job->fiber].left;
        job->time = WEFT_MAX(job->time, left ? self->record.items[left - 1].time : 0);
        note(job, (act){ACT_ENTER, .object = job->fiber, .after = left});
    }
    if (!job->started) {
        note(job, (act){ACT_START, .after = job->submit});
        job->started = true;
    }
}

// Gives queued jobs to free workers, and puts the rest of those to sleep.
static void dispatch(stage *self, int64_t now) {
    for (int thread = 1; thread <= self->setup.workers; thread++) {
        script *worker = self->own[thread];
        if (self->running[thread]) {
            continue;
        }
        if (self->queue) {
            const int64_t ready = now + (self->sleeping[thread] ? self->setup.wake_ns : 0);
            worker->time = WEFT_MAX(worker->time, ready);
            if (self->sleeping[thread]) {
                note(worker, (act){.kind = ACT_END});
            }
            start_on_worker(self, leave_line(&self->queue), worker);
        } else if (!self->sleeping[thread]) {
            note(worker, (act){ACT_BEGIN, .source = {"engine", "sleep", .style = WEFT_IDLE}});
        }
        self->sleeping[thread] = !self->running[thread];
    }
}

static void give_up_worker(stage *self, script *job) {
    if (self->setup.fibers) {
        self->fibers[job->fiber].left = note(job, (act){.kind = ACT_LEAVE});
    }
    self->own[job->thread]->time = job->time;
    self->running[job->thread] = NULL;
    job->thread = -1;
    dispatch(self, job->time);
}

static void block(stage *self, script *actor, script **line) {
    actor->blocked = true;
    join_line(line, actor);
    if (actor->is_job && self->setup.fibers) {
        give_up_worker(self, actor);
    }
}

// A fiber goes to the front of the queue.
static void wake(stage *self, script *sleeper, int64_t now) {
    if (sleeper->thread >= 0) {
        sleeper->blocked = false;
        const bool spun = self->setup.main_spins && !sleeper->thread;
        spend_until(sleeper, spun ? ACT_WORK : ACT_SLEEP, now + self->setup.wake_ns);
    } else {
        sleeper->next_waiter = self->queue;
        self->queue = sleeper;
        dispatch(self, now);
    }
}

static void finish_job(stage *self, script *job) {
    note(job, (act){ACT_FINISH, .after = job->submit});
    self->fibers[job->fiber].used = false;
    self->counters[job->counter].last = job->submit;
    if (--self->counters[job->counter].pending == 0) {
        while (self->counters[job->counter].waiters) {
            script *waiter = leave_line(&self->counters[job->counter].waiters);
            waiter->woken_by = job->submit;
            wake(self, waiter, job->time);
        }
    }
    give_up_worker(self, job);
}

static void play_signal(stage *self, script *actor, act step) {
    if (step.kind == ACT_SIGNAL) {
        self->signals[step.object].count++;
        self->signals[step.object].last = note(actor, step);
        if (self->signals[step.object].waiters) {
            wake(self, leave_line(&self->signals[step.object].waiters), actor->time);
        }
    } else if (self->signals[step.object].count) {
        self->signals[step.object].count--;
        note(actor, (act){ACT_AWAIT, .after = self->signals[step.object].last});
    } else {
        actor->next--;
        block(self, actor, &self->signals[step.object].waiters);
    }
}

// Unlocking hands the lock to the first in line.
static void play_lock(stage *self, script *actor, act step) {
    note(actor, step);
    if (step.kind == ACT_UNLOCK) {
        self->locks[step.object].held = self->locks[step.object].waiters != NULL;
        if (self->locks[step.object].held) {
            wake(self, leave_line(&self->locks[step.object].waiters), actor->time);
        }
    } else if (self->locks[step.object].held) {
        block(self, actor, &self->locks[step.object].waiters);
    } else {
        self->locks[step.object].held = true;
    }
}

static void play_job_act(stage *self, script *actor, act step) {
    if (step.kind == ACT_SUBMIT) {
        step.job->submit = note(actor, step);
        self->counters[step.job->counter].pending++;
        join_line(&self->queue, step.job);
        dispatch(self, actor->time);
    } else if (step.kind == ACT_WAIT) {
        note(actor, step);
        actor->woken_by = self->counters[step.object].last;
        if (self->counters[step.object].pending) {
            block(self, actor, &self->counters[step.object].waiters);
        }
    } else {
        note(actor, (act){ACT_WAIT_END, .after = actor->woken_by});
    }
}

static void play_frame_act(stage *self, script *actor, act step) {
    const size_t frame = self->frame_ends.count;
    const int64_t begun = frame ? self->frame_ends.items[frame - 1] : 0;
    if (step.kind == ACT_GPU_PASS) {
        const int64_t begin = WEFT_MAX(self->gpu_free, actor->time + self->setup.wake_ns);
        self->gpu_free = begin + step.ns;
        step.handle = (uint64_t)begin;
        note(actor, step);
    } else if (step.kind == ACT_AWAIT_GPU && (size_t)step.object <= frame) {
        const int64_t done =
            step.object ? self->gpu_ends.items[frame - (size_t)step.object] : self->gpu_free;
        spend_until(actor, ACT_SLEEP,
                    done > actor->time ? done + self->setup.wake_ns : actor->time);
    } else if (step.kind == ACT_PACE) {
        const int64_t periods = step.object ? (actor->time - begun + step.ns - 1) / step.ns : 1;
        spend_until(actor, ACT_SLEEP, WEFT_MAX(actor->time, begun + periods * step.ns));
    } else if (step.kind == ACT_FRAME) {
        note(actor, step);
        APPEND(self, &self->frame_ends, actor->time);
        APPEND(self, &self->gpu_ends, self->gpu_free);
    }
}

static void play_act(stage *self, script *actor, act step) {
    switch (step.kind) {
    case ACT_WORK:
    case ACT_SLEEP:
    case ACT_LOSE_CORE:
        spend_until(actor, step.kind, actor->time + step.ns);
        break;
    case ACT_LOCK:
    case ACT_UNLOCK:
        play_lock(self, actor, step);
        break;
    case ACT_SIGNAL:
    case ACT_AWAIT:
        play_signal(self, actor, step);
        break;
    case ACT_SUBMIT:
    case ACT_WAIT:
    case ACT_WAIT_END:
        play_job_act(self, actor, step);
        break;
    case ACT_GPU_PASS:
    case ACT_AWAIT_GPU:
    case ACT_PACE:
    case ACT_FRAME:
        play_frame_act(self, actor, step);
        break;
    default:
        note(actor, step);
        break;
    }
}

// Whoever is furthest behind acts next. The main thread comes last in a tie, so that what happens
// just as a frame ends is part of it.
void stage_simulate(stage *self) {
    dispatch(self, 0);
    while (self->own[0]->next < self->own[0]->acts.count) {
        script *actor = NULL;
        for (int thread = self->thread_count; thread-- > 0;) {
            script *other = self->running[thread];
            if (other && !other->blocked && (other->is_job || other->next < other->acts.count) &&
                (!actor || other->time < actor->time)) {
                actor = other;
            }
        }
        if (!actor) {
            fail_msg("the scripts have deadlocked");
        } else if (actor->next == actor->acts.count) {
            finish_job(self, actor);
        } else {
            play_act(self, actor, actor->acts.items[actor->next++]);
        }
    }
}

int64_t stage_frame_ns(const stage *self, size_t frame) {
    return self->frame_ends.items[frame] - (frame ? self->frame_ends.items[frame - 1] : 0);
}

void stage_play(stage *self) {
    stage_simulate(self);
    stage_record(self);
    stage_destroy(self);
}
