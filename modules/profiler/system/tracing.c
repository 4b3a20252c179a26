// <weft/system.h>: starting and stopping a tracer, and joining it to the session.
#include <weft/system.h>

#include "base/error.h"
#include "base/text.h"
#include "query/cpu_time.h"
#include "record/rest.h"
#include "record/thread.h"
#include "system/code.h"
#include "system/inbox.h"
#include "system/script_samples.h"

enum { LONGEST_WAIT_FOR_RECORDS_NS = 250000000 };

// Locks are taken in this order: `control`, the collector's, `lock`, the namer's.
static struct {
    weft_mutex control; // for starting and stopping
    weft_attachment attachment;
    atomic_bool takes_scripts; // the inbox is ready for their samples
    weft_os_thread reader;
    atomic_bool stopping;

    weft_mutex lock;     // for all below
    weft_tracer *tracer; // NULL while stopped
    weft_inbox inbox;    // has a session once attached
    uint32_t sample_hz, cores;
    char refusal[256];
} tracing = {.control = WEFT_MUTEX_INIT, .lock = WEFT_MUTEX_INIT};

// The caller holds the lock. Only the first is kept, since one cause tends to refuse many things.
static void note_refusal(void) {
    if (!tracing.refusal[0]) {
        weft_text_copy(tracing.refusal, sizeof tracing.refusal, weft_last_error());
    }
}

// It runs on each thread as that makes its first mark.
static void trace_thread(uint64_t thread) {
    weft_mutex_lock(&tracing.lock);
    weft_tracer *tracer = tracing.tracer;
    weft_inbox_lane *lane = tracer ? weft_inbox_lane_for(&tracing.inbox, false, thread) : NULL;
    if (tracer && (!lane || !lane->followed)) {
        const weft_follow_result result =
            lane ? tracer->follow(tracer, thread)
                 : (weft_fail("cannot trace a thread: out of memory"), WEFT_FOLLOW_REFUSED);
        if (result == WEFT_FOLLOWING) {
            lane->followed = true;
        } else if (result == WEFT_FOLLOW_REFUSED) {
            note_refusal();
            weft_recorder_problem(&tracing.inbox.session->recorder, WEFT_PROBLEM_THREAD_NOT_TRACED,
                                  0);
        }
    }
    weft_mutex_unlock(&tracing.lock);
}

// A sealed block cannot change, so collections wait for records that come late. The caller holds
// the lock.
static void hold_back_collector(void) {
    const weft_inbox *inbox = &tracing.inbox;
    const int64_t oldest = inbox->later.ns - LONGEST_WAIT_FOR_RECORDS_NS;
    atomic_store(&inbox->session->collector.waits_from,
                 inbox->known_until ? WEFT_MAX(inbox->known_until, oldest) : 0);
}

static void add_system_data(weft_builder *builder, int64_t end) {
    weft_mutex_lock(&tracing.lock);
    if (tracing.tracer && end >= tracing.inbox.later.ns) {
        weft_inbox_read(&tracing.inbox, tracing.tracer);
    }
    weft_inbox_deliver(&tracing.inbox, tracing.tracer, builder, end);
    weft_mutex_unlock(&tracing.lock);
}

// Each block's sealing reads the tracer. This is for when blocks are few, as during a load.
static void run_reader(void *argument) {
    weft_tracer *tracer = argument;
    weft_session *session = tracing.inbox.session;
    weft_thread_mute();
    weft_code_name_thread("weft-tracing");
    atomic_fetch_add(&session->batch.followers, 1);
    for (tracer->wait(tracer); !atomic_load(&tracing.stopping); tracer->wait(tracer)) {
        weft_mutex_lock(&tracing.lock);
        weft_inbox_read(&tracing.inbox, tracer);
        hold_back_collector();
        const bool filling = weft_inbox_is_filling(&tracing.inbox);
        weft_mutex_unlock(&tracing.lock);
        if (filling && session->mode == WEFT_COLLECT_AT_FRAME && weft_recorder_hold()) {
            weft_collector_run(&session->collector, tracer->known_until ? WEFT_COLLECT_WHAT_IS_DUE
                                                                        : WEFT_COLLECT_EVERYTHING);
            weft_recorder_let_go();
        }
    }
    atomic_fetch_sub(&session->batch.followers, 1);
}

// The caller holds `control`, or is weft_shutdown, after whose last collection nothing is `read`.
static void stop_tracer(bool read) {
    weft_tracer *tracer = tracing.tracer;
    if (!tracer) {
        return;
    }
    atomic_store(&tracing.stopping, true);
    tracer->wake(tracer);
    weft_os_thread_join(&tracing.reader);
    weft_mutex_lock(&tracing.lock);
    if (read) {
        weft_inbox_part(&tracing.inbox, tracer);
    }
    atomic_store(&tracing.inbox.session->collector.waits_from, 0);
    tracing.tracer = NULL;
    tracing.sample_hz = tracing.cores = 0;
    weft_mutex_unlock(&tracing.lock);
    tracer->close(tracer);
}

static void close_tracing(weft_attachment *attachment) {
    (void)attachment;
    stop_tracer(false);
    atomic_store(&tracing.takes_scripts, false);
    weft_mutex_lock(&tracing.lock);
    weft_inbox_release(&tracing.inbox);
    tracing.inbox = (weft_inbox){0};
    tracing.refusal[0] = 0;
    weft_mutex_unlock(&tracing.lock);
}

// Attachments close newest first, and the reader must stop before the namer does.
static void attach_tracing(weft_session *session) {
    if (!tracing.inbox.session) {
        weft_mutex_lock(&tracing.lock);
        tracing.inbox = (weft_inbox){.session = session, .draft.memory = &session->memory};
        weft_mutex_unlock(&tracing.lock);
        tracing.attachment.close = close_tracing;
    }
    weft_session_detach(session, &tracing.attachment);
    weft_session_attach(session, &tracing.attachment);
}

// Streams opened from here on call the hook, and those before are in one of the two lists.
static void trace_known_threads(weft_session *session) {
    atomic_store(&session->recorder.thread_began, trace_thread);
    weft_collector *collector = &session->collector;
    weft_mutex_lock(&collector->lock);
    collector->before_seal = add_system_data;
    weft_stream **end = &collector->streams;
    while (*end) {
        end = &(*end)->next;
    }
    weft_pool_end_rests(&session->recorder.pool);
    *end = weft_pool_take_streams(&session->recorder.pool);
    for (const weft_stream *stream = collector->streams; stream; stream = stream->next) {
        if (!stream->reader.finished) {
            trace_thread(stream->os_thread);
        }
    }
    weft_mutex_unlock(&collector->lock);
}

static bool start_tracer(weft_session *session, weft_tracer_opener *open,
                         weft_system_config config) {
    const uint32_t period_ns = config.sample_hz ? 1000000000u / config.sample_hz : 0;
    weft_tracer *tracer = open(&session->memory, period_ns);
    weft_namer *namer = tracer && period_ns ? weft_namer_of(session) : NULL;
    attach_tracing(session);
    // A block has one period, so samples at another rate go into a block before it.
    if (period_ns && tracing.inbox.namer && period_ns != tracing.inbox.draft.sample_period_ns) {
        weft_collector_run(&session->collector, WEFT_COLLECT_EVERYTHING);
    }
    weft_mutex_lock(&tracing.lock);
    atomic_store(&tracing.stopping, false);
    tracing.refusal[0] = 0;
    const bool started = tracer && (namer || !period_ns) &&
                         weft_os_thread_start(&tracing.reader, run_reader, tracer, 0);
    if (started) {
        weft_inbox_meet(&tracing.inbox, tracer);
        hold_back_collector();
        tracing.tracer = tracer;
        tracing.sample_hz = config.sample_hz;
        tracing.cores = config.cores ? tracer->follow_cores(tracer) : 0;
    }
    if (started && namer) {
        tracing.inbox.namer = namer;
        tracing.inbox.draft.sample_period_ns = period_ns;
    }
    if (!started || (config.cores && !tracing.cores)) {
        note_refusal();
    }
    weft_mutex_unlock(&tracing.lock);
    if (started) {
        trace_known_threads(session);
    } else if (tracer) {
        tracer->close(tracer);
    }
    return started;
}

// These two are muted: starting a thread calls malloc, and a mark there would need the locks held.
bool weft_system_start_with(weft_tracer_opener *open, weft_system_config config) {
    if (config.sample_hz > WEFT_MAX_SAMPLE_HZ) {
        return weft_fail("sample_hz is %u, and may be at most %d", (unsigned)config.sample_hz,
                         WEFT_MAX_SAMPLE_HZ);
    }
    weft_session *session = weft_session_hold();
    if (!session) {
        return false;
    }
    weft_thread *muted = weft_thread_mute();
    weft_mutex_lock(&tracing.control);
    stop_tracer(true);
    const bool started = start_tracer(session, open, config);
    weft_mutex_unlock(&tracing.control);
    weft_thread_unmute(muted);
    weft_session_let_go();
    return started;
}

void weft_system_stop(void) {
    if (weft_recorder_hold()) {
        weft_thread *muted = weft_thread_mute();
        weft_mutex_lock(&tracing.control);
        stop_tracer(true);
        weft_mutex_unlock(&tracing.control);
        weft_thread_unmute(muted);
        weft_recorder_let_go();
    }
}

bool weft_script_samples_prepare(weft_session *session) {
    if (atomic_load(&tracing.takes_scripts)) {
        return true;
    }
    weft_thread *muted = weft_thread_mute();
    weft_mutex_lock(&tracing.control);
    weft_namer *namer = weft_namer_of(session);
    if (namer) {
        attach_tracing(session);
        weft_mutex_lock(&session->collector.lock);
        session->collector.before_seal = add_system_data;
        weft_mutex_unlock(&session->collector.lock);
        weft_mutex_lock(&tracing.lock);
        tracing.inbox.namer = namer;
        weft_mutex_unlock(&tracing.lock);
        atomic_store(&tracing.takes_scripts, true);
    }
    weft_mutex_unlock(&tracing.control);
    weft_thread_unmute(muted);
    return namer != NULL;
}

void weft_script_samples_add(weft_session *session, const weft_script_sample *sample) {
    if (!weft_script_samples_prepare(session)) {
        return;
    }
    weft_thread *muted = weft_thread_mute();
    weft_mutex_lock(&tracing.lock);
    weft_inbox *inbox = &tracing.inbox;
    if (!inbox->draft.sample_period_ns || (!tracing.sample_hz && !inbox->waiting)) {
        inbox->draft.sample_period_ns = sample->period_ns;
    }
    const uint32_t stack = weft_namer_stack_of_sites(inbox->namer, sample->sites, sample->depth);
    weft_inbox_add_sample(inbox, weft_os_thread_id(),
                          (weft_sample){.time = sample->time, .stack = stack}, sample->weight_ns);
    weft_mutex_unlock(&tracing.lock);
    weft_thread_unmute(muted);
}

int weft_system_start(const weft_system_config *given) {
    weft_system_config config = given ? *given : (weft_system_config){0};
    return weft_system_start_with(weft_tracer_open, config) ? 0 : -1;
}

int weft_system_status_get(weft_system_status *out) {
    if (!weft_session_hold()) {
        return -1;
    }
    weft_mutex_lock(&tracing.lock);
    const weft_inbox *inbox = &tracing.inbox;
    weft_system_status status = {.running = tracing.tracer != NULL,
                                 .sample_hz = tracing.sample_hz,
                                 .cores = tracing.cores,
                                 .switches = inbox->switches,
                                 .samples = inbox->samples,
                                 .lost = inbox->lost};
    for (size_t i = 0; i < inbox->lanes.count; i++) {
        status.threads += inbox->lanes.items[i].followed && !inbox->lanes.items[i].is_core;
    }
    weft_text_copy(status.refusal, sizeof status.refusal, tracing.refusal);
    weft_mutex_unlock(&tracing.lock);
    weft_session_let_go();
    if (out) {
        *out = status;
    }
    return 0;
}

static bool sum_cpu_time(weft_session *session, uint32_t site, unsigned frames,
                         weft_cpu_time *out) {
    weft_snapshot snapshot = {0};
    weft_cpu_report report = {0};
    const uint64_t first =
        frames ? weft_recording_current(&session->recording).range.first_frame : 0;
    const weft_range range = {.first_frame = first, .max_frames = frames};
    const bool summed = weft_snapshot_pin(&snapshot, &session->history, range) &&
                        (weft_cpu_report_make(frames ? weft_frames_latest(&snapshot, frames)
                                                     : weft_frames_all(&snapshot),
                                              &session->memory, &report) ||
                         weft_fail("cannot read the history: out of memory"));
    const weft_run_times times = weft_cpu_report_zone(&report, site);
    *out = (weft_cpu_time){times.ns[WEFT_RUN_ON_CPU], times.ns[WEFT_RUN_PREEMPTED],
                           times.ns[WEFT_RUN_ASLEEP], times.ns[WEFT_RUN_UNKNOWN]};
    weft_cpu_report_release(&report, &session->memory);
    weft_snapshot_release(&snapshot);
    return summed;
}

int weft_cpu_time_get(const char *zone, unsigned frames, weft_cpu_time *out) {
    weft_session *session = weft_session_hold();
    if (!session) {
        return -1;
    }
    const uint32_t site = zone ? weft_catalog_find_zone(&session->recorder.catalog, zone) : 0;
    weft_cpu_time time;
    const bool found = site ? sum_cpu_time(session, site, frames, &time)
                            : (weft_fail("no zone is named \"%s\"", zone ? zone : ""), false);
    weft_session_let_go();
    if (found) {
        if (out) {
            *out = time;
        }
    }
    return found ? 0 : -1;
}
